/* The study that compares integrators by their energy errors. It has no variants. */
#ifndef PD_ANALYSIS_ENERGY_H
#define PD_ANALYSIS_ENERGY_H

#include "analysis/data/result.h"

pd_status pd_complete_energy(pd_result *result, pd_error *error);

#endif
