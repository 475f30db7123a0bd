/* Completes the result of a basins study: finds its attractors, numbers them, and stores them. */
#ifndef PD_BASINS_BASINS_H
#define PD_BASINS_BASINS_H

#include "basins/census.h"

pd_status pd_find_attractors(const pd_study *study, const pd_run_options *options,
                             pd_result *result, pd_error *error);

/* For a map that is computed piece by piece, with one set of parameters. Adds only the variable
 * `attractor`. Attractors that the census knows keep their labels, and new ones get the next. */
pd_status pd_label_further_members(const pd_study *study, const pd_run_options *options,
                                   pd_result *result, pd_census *census, pd_error *error);
/* Then adds the table of all attractors that have labels, so that the piece can be drawn. */
pd_status pd_store_known_attractors(const pd_study *study, pd_census *census, pd_result *result,
                                    pd_error *error);

#endif
