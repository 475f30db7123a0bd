/* The fraction of members that the study's `chaotic_if` rule calls chaotic, and its pictures. */
#ifndef PD_ANALYSIS_STUDIES_LYAPUNOV_CHAOTIC_H
#define PD_ANALYSIS_STUDIES_LYAPUNOV_CHAOTIC_H

#include "analysis/plot/context.h"
#include "analysis/studies/lyapunov/indicators.h"

/* The codes of the variable `chaotic`. */
enum { PD_REGULAR, PD_CHAOTIC };

/* The chaotic fraction of `count` members from `first` on, without those that are neither regular
 * nor chaotic. */
pd_estimate pd_chaotic_fraction(pd_variable *chaotic, size_t first, size_t count);

/* Adds chaotic_fraction and chaotic_fraction_error to a new result. */
pd_status pd_derive_chaotic_fraction(pd_result *result, pd_error *error);

/* The legend entry for a member that had an initial state, and yet has no indicators. */
pd_legend_entry pd_no_verdict_legend(const pd_result *result);

/* The first function is for a grid with one member a cell, and the second for a grid with
 * several. */
pd_status pd_draw_chaotic_cells(pd_plot_context *plot, const pd_chaos_indicators *found,
                                pd_error *error);
pd_status pd_draw_chaotic_fraction(pd_plot_context *plot, const pd_chaos_indicators *found,
                                   pd_error *error);

/* The rule for chaos as figures show it. It lives as long as the result. */
const char *pd_labelled_rule(const pd_plot_context *plot, const pd_chaos_indicators *found);

#endif
