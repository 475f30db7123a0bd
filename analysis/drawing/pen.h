/* Curves and scattered points in a panel, from any number of points and in bounded memory. */
#ifndef PD_ANALYSIS_PEN_H
#define PD_ANALYSIS_PEN_H

#include "analysis/drawing/figure.h"

/* Starts with its first five fields set and the rest 0. */
typedef struct {
    const pd_panel *panel;
    pd_colour colour;
    double line_width;    /* 0 for no line */
    double dot_radius;    /* 0 for no dots */
    pd_key_shape pattern; /* dashes or dots; anything else is a solid line */

    size_t path_length;
    bool is_down;
    double run_x, run_top, run_bottom, last_x, last_y; /* of the latest points, on the canvas */
} pd_pen;

/* Goes on to a point, given in fractions of the panel's axes. A NaN breaks the line. */
void pd_pen_move(pd_pen *pen, double across, double up);
/* Likewise, in the values of linear or logarithmic axes. */
void pd_pen_plot(pd_pen *pen, double x, double y);
/* Ends the line. A panel can have only one pen down at a time. */
void pd_pen_lift(pd_pen *pen);

/* Adds a closed outline through these values to the canvas's path, unless one of them is NaN. */
void pd_add_outline(const pd_panel *panel, const double *x, const double *y, size_t count);

/* A dot with a bar through it. `across` is a fraction of the panel, and the rest are values. */
void pd_draw_error_bar(const pd_panel *panel, pd_colour colour, double across, double low,
                       double middle, double high);

/* For a line that is no data, but something to compare them with. */
pd_pen pd_guide_pen(const pd_panel *panel);
pd_key pd_guide_key(const char *text);

#endif
