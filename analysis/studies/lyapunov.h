/* The study of how nearby trajectories part. It has no variants. */
#ifndef PD_ANALYSIS_LYAPUNOV_H
#define PD_ANALYSIS_LYAPUNOV_H

#include "analysis/data/fit.h"
#include "analysis/data/result.h"

pd_status pd_complete_lyapunov(pd_result *result, pd_error *error);

/* ---- Shared by its parts ---- */

/* The codes of the variable `chaotic`. */
enum { PD_REGULAR, PD_CHAOTIC };

/* Among the members from `first` on that are known to be one or the other. */
pd_estimate pd_chaotic_fraction(pd_variable *chaotic, size_t first, size_t count);

#endif
