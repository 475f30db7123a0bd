/* The search for periodic orbits. search.h lists its parts. */
#ifndef PD_ORBITS_ORBITS_H
#define PD_ORBITS_ORBITS_H

#include "study/plan.h"

/* Adds the orbits, their branches and their manifolds to the result of a periodic-orbit study's
 * guesses. It uses the options' device, threads, listener and on_progress. */
pd_status pd_find_orbits(const pd_study *study, const pd_run_options *options, pd_result *result,
                         pd_error *error);

#endif
