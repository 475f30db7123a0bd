/* One sampled quantity against another, with a line for each member of a cast. */
#ifndef PD_ANALYSIS_CURVES_H
#define PD_ANALYSIS_CURVES_H

#include "analysis/data/slice.h"
#include "analysis/plots/cast.h"

typedef struct {
    pd_slice x, y;
    pd_colour colour;
} pd_curve;

/* The contents of one panel. */
typedef struct {
    size_t count;
    pd_curve curves[PD_MOST_SHOWN];
} pd_curves;

/* `x` may be `time` itself. Where each sample of `y` has several values, `part` picks one. */
pd_curves pd_cast_curves(const pd_cast *shown, pd_variable *x, pd_variable *y, size_t part);

typedef enum { PD_ACROSS, PD_UP } pd_direction;

pd_extent pd_curves_extent(const pd_curves *curves, pd_direction direction);
void pd_curves_paint(const pd_curves *curves, const pd_panel *panel);

void pd_paint_line(const pd_panel *panel, pd_series x, pd_series y, pd_colour colour);
/* Tints what lies between two lines, wherever both have values. */
void pd_paint_band(const pd_panel *panel, pd_series x, pd_series low, pd_series high,
                   pd_colour colour);

#endif
