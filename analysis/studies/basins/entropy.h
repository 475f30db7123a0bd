/* The entropies and the boundary of a map of attractors or of exits, in a study of any type. */
#ifndef PD_ANALYSIS_STUDIES_BASINS_ENTROPY_H
#define PD_ANALYSIS_STUDIES_BASINS_ENTROPY_H

#include "analysis/summary.h"

/* Adds `basin_entropy` and `boundary_entropy`, for each frame. Both functions do nothing without
 * such a map. */
pd_status pd_derive_basin_entropy(pd_result *result, pd_error *error);
/* Only for a single frame. Adds the uncertainty exponent. */
pd_status pd_summarise_basin_entropy(pd_summary *summary, pd_error *error);

#endif
