/* The path of a dive into a map, and the scales that cover it.
 *
 * Positions are offsets from the point that the dive ends on, in widths of the first view. They
 * thus keep their precision at any depth. The depth runs from 0 to pd_dive_steps, and scale k is
 * the view at depth k. Each view lies within all earlier ones. */
#ifndef PD_ANALYSIS_ZOOM_DIVE_H
#define PD_ANALYSIS_ZOOM_DIVE_H

#include <stddef.h>

typedef struct {
    double from, to;
} pd_extent;

/* A rectangle of the map: along its first axis, and along its second. */
typedef struct {
    pd_extent along[2];
} pd_view;

typedef struct {
    double at[2]; /* the point, as values of the two axes */
    double by;    /* the last frame's magnification */
    size_t frame_count;
    /* Where cells may be computed. It lies in the middle of the first view, and holds the last. */
    pd_view range;
} pd_dive;

/* The number of scales after the first. Each magnifies by the same factor, which is at most 2. */
size_t pd_dive_steps(const pd_dive *dive);
double pd_dive_magnification(const pd_dive *dive, double depth);
pd_view pd_dive_view(const pd_dive *dive, double depth);
/* What the cells of a scale cover. After the first, that is the part of its view within `range`. */
pd_view pd_dive_cells(const pd_dive *dive, size_t scale);

#endif
