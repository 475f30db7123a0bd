/* An axis of the grid, as the horizontal axis of a curve. A map gives each listed value a cell of
 * the same width. A curve would then have the wrong shape, so here they lie at their true
 * positions. */
#ifndef PD_ANALYSIS_PLOT_SWEEP_H
#define PD_ANALYSIS_PLOT_SWEEP_H

#include "analysis/plot/context.h"

typedef struct {
    size_t index;  /* along the grid's axis */
    double across; /* as a fraction of the panel */
} pd_sweep_point;

typedef struct {
    pd_axis axis;
    size_t count;
    pd_stretch cells; /* that the axis shows, if the values are evenly spaced */
    /* These live as long as the result. Both are NULL if the values are evenly spaced. */
    const double *values;
    const pd_sweep_point *points; /* from left to right */
} pd_sweep;

/* The result records any failure. */
pd_sweep pd_sweep_along(const pd_plot_context *plot, size_t axis);

/* Where the value of that index lies, as a fraction of the panel. */
double pd_sweep_across(const pd_sweep *sweep, size_t index);
/* The point that has `rank` others to its left. */
pd_sweep_point pd_sweep_point_at(const pd_sweep *sweep, size_t rank);

#endif
