/* Takes one map out of a study's drawing, with the colours and decorations that its figure would
 * have. Each type of study thus says only once how its maps look. */
#ifndef PD_ANALYSIS_PLOT_TAKEN_MAP_H
#define PD_ANALYSIS_PLOT_TAKEN_MAP_H

#include "analysis/drawing/figure.h"

/* It lives only during the call that it is given to. */
typedef struct {
    const char *name; /* of its file, without the extension */
    const pd_figure *figure;
    const pd_figure *overlay; /* whose `paint` goes over the cells; may be NULL */
    const pd_raster *cells;
    pd_axis colour_axis; /* the values that its colours span, if they depend on the result */
} pd_taken_map;

typedef struct {
    pd_status (*take)(void *context, const pd_taken_map *map, pd_error *error);
    void *context;
    /* A map of another result, whose name and colours this one is to have. NULL takes the first. */
    const pd_taken_map *like;

    /* The drawing fills in these. */
    pd_axis colour_axis;
    bool has_taken;
} pd_map_taker;

/* Ends the drawing once the map is taken. */
#define PD_MAP_TAKEN ((pd_status)4)

/* Every map whose colours span the result's values passes their axis through this. Returns the axis
 * to use. The taker may be NULL. */
static inline pd_axis pd_colour_axis_for(pd_map_taker *taker, pd_axis fitted)
{
    if (!taker)
        return fitted;
    return taker->colour_axis = taker->like ? taker->like->colour_axis : fitted;
}

/* Whether the taker, which may be NULL, asks for this map by its name. */
static inline bool pd_asks_for_map(const pd_map_taker *taker, const char *name)
{
    return taker && taker->like && strcmp(taker->like->name, name) == 0;
}

#endif
