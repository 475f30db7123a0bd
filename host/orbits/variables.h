/* Stores what the search has found in the result, as docs/orbits.md describes it. */
#ifndef PD_ORBITS_VARIABLES_H
#define PD_ORBITS_VARIABLES_H

#include "orbits/continuation.h"

/* It also integrates each orbit once more, for its path and for what the study records. */
pd_status pd_store_orbits(pd_orbit_search *search, const pd_catalogue *catalogue, pd_result *result,
                          pd_error *error);
/* These follow pd_store_orbits. */
pd_status pd_store_branches(pd_orbit_search *search, const pd_continuation *found,
                            pd_result *result, pd_error *error);
pd_status pd_store_manifolds(pd_orbit_search *search, const pd_text *points, pd_result *result,
                             pd_error *error);

#endif
