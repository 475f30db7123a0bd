/* Pictures and statistics of the quantities that any study records. */
#ifndef PD_ANALYSIS_STUDIES_MEASURE_RECORDED_H
#define PD_ANALYSIS_STUDIES_MEASURE_RECORDED_H

#include "analysis/plot/context.h"
#include "analysis/summary.h"

/* The pictures that are not named after one quantity. */
#define PD_RECORDED_STEMS "recorded angles"

/* The user's scale applies to the first picture, unless the study has drawn one of its own. */
pd_status pd_draw_recorded(pd_plot_context *plot, pd_error *error);
pd_status pd_summarise_recorded(pd_summary *summary, pd_error *error);

/* A name without the number at its end. It names the axis that E1 and E2 share. */
pd_label pd_recorded_stem(const char *name);

#endif
