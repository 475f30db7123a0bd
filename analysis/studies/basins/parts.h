/* What the files of the basins study share: fractions.c, map.c and study.c. */
#ifndef PD_ANALYSIS_STUDIES_BASINS_PARTS_H
#define PD_ANALYSIS_STUDIES_BASINS_PARTS_H

#include "analysis/plot/context.h"

enum { PD_MOST_NAMED_BASINS = 12 };

typedef struct {
    pd_result *result;
    size_t count;           /* of attractors */
    pd_variable *attractor; /* by member */
    pd_variable *kind, *period;
    pd_variable *exit; /* NULL without exits */
} pd_basins_table;

pd_status pd_find_basins(pd_result *result, pd_basins_table *basins, pd_error *error);
/* Such as "2: period 9.425 s", for the attractor that has `index` others before it. */
pd_label pd_basin_name(const pd_basins_table *basins, size_t index);

/* The number of the grid's axis that is a parameter, if just one is; otherwise -1. */
int pd_parameter_axis(const pd_result *result);
pd_status pd_derive_basin_fractions(const pd_basins_table *basins, pd_error *error);
/* Against the parameter's axis, or else as one bar for each attractor. */
pd_status pd_draw_basin_fractions(pd_plot_context *plot, const pd_basins_table *basins,
                                  pd_error *error);

/* Needs a grid with one member in each cell. */
pd_status pd_draw_basin_map(pd_plot_context *plot, const pd_basins_table *basins, pd_error *error);

#endif
