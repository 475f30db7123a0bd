/* A map in which each colour stands for two angles at once. */
#ifndef PD_ANALYSIS_STUDIES_MEASURE_ANGLES_H
#define PD_ANALYSIS_STUDIES_MEASURE_ANGLES_H

#include "analysis/plot/context.h"

/* Each variable has one value for each cell of the grid. */
pd_status pd_draw_two_angles(pd_plot_context *plot, pd_variable *const angles[2], pd_error *error);

#endif
