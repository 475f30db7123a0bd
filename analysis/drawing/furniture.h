/* What surrounds a figure's panels. Each function draws its part and returns the room that it
 * takes, so laying a page out is drawing it on a canvas that has no paper yet. */
#ifndef PD_ANALYSIS_FURNITURE_H
#define PD_ANALYSIS_FURNITURE_H

#include "analysis/drawing/figure.h"

/* How far something reaches beyond each side of a box. */
typedef struct {
    double left, right, top, bottom;
} pd_margins;

pd_margins pd_margins_join(pd_margins a, pd_margins b);

/* The box of one of the figure's panels, which together fill `area`. */
pd_box pd_panel_box(const pd_figure *figure, pd_box area, size_t index);

/* The panels' frames and axes, and the colour bar. */
pd_margins pd_draw_axes(pd_canvas *canvas, const pd_figure *figure, pd_box area);

/* These are centred in `column`, begin at its top, ignore its height and return their own. */
double pd_draw_heading(pd_canvas *canvas, const pd_figure *figure, pd_box column);
double pd_draw_footing(pd_canvas *canvas, const pd_figure *figure, pd_box column);

#endif
