/* Completes the result of a basins study: finds its attractors, numbers them, and stores them. */
#ifndef PD_BASINS_BASINS_H
#define PD_BASINS_BASINS_H

#include "result/result.h"
#include "study/plan.h"

pd_status pd_find_attractors(const pd_study *study, const pd_run_options *options,
                             pd_result *result, pd_error *error);

#endif
