/* Pictures of a grid, in which each cell has a colour. */
#ifndef PD_ANALYSIS_PLOT_MAP_H
#define PD_ANALYSIS_PLOT_MAP_H

#include "analysis/plot/context.h"

/* The source of a map's colours. Cells are numbered with the first axis fastest. `shade` is called
 * as a pd_series's `read` is: in blocks, and by several threads. */
typedef struct {
    void (*shade)(const void *context, size_t first, size_t count, pd_shade *shades);
    const void *context;
} pd_cell_colours;

/* How the values of a grid's axis are spaced. */
pd_spacing pd_spacing_of(const pd_variable *axis);
/* Sets the ends of a linear or logarithmic axis to the outer edges of `count` cells, given the
 * centres of the first and the last. */
void pd_cover_cells(pd_axis *axis, double first, double last, size_t count);

/* Axis `index` of the grid, from the outer edge of its first cell to that of its last. */
pd_axis pd_map_axis(const pd_plot_context *plot, size_t index);

/* Narrows such an axis to its limits, if it has any. Returns the cells that it then shows. */
pd_stretch pd_crop_map_axis(const pd_plot_context *plot, size_t index, pd_axis *axis);
/* The cells that `shown` covers, among the `count` of the axis `whole`. Neither may be listed. */
pd_stretch pd_stretch_of(const pd_axis *whole, size_t count, const pd_axis *shown);

/* Fills the panel with that stretch of a grid that has one axis. */
void pd_map_paint_strip(const pd_plot_context *plot, pd_cell_colours cells, pd_stretch across,
                        const pd_panel *panel);

/* Draws a map. Only the titles, caption, bar and legend of `figure` are used, and any `paint`, over
 * the cells. One axis gives a strip, NAME.png. Two give NAME.png and NAME.raw.png. More give that
 * pair for each frame, from NAME.000.png on. Limits crop the figures, and not the raw maps. */
pd_status pd_map_draw(pd_plot_context *plot, const char *name, const pd_figure *figure,
                      pd_cell_colours cells, pd_error *error);

/* A grid has a frame for each combination of the values of its axes after the first two. */
size_t pd_frame_count(const pd_result *result);

typedef struct {
    /* Prepares the figure's context and `raw` for a frame. It may also change `figure`, a copy, to
     * suit that frame. */
    void (*select)(void *context, size_t frame, pd_figure *figure);
    void *context;
    const pd_raster *raw; /* may be NULL */
} pd_frames;

/* Saves the figure and the raw map of each frame. The files are NAME.000 and so on, or just NAME
 * with at most two axes. If the study has an `animation`, the frames also make a video. That keeps
 * the axes of `figure` throughout, so that what moves in it is the data. */
pd_status pd_draw_frames(pd_plot_context *plot, const char *name, const pd_figure *figure,
                         pd_frames frames, pd_error *error);

#endif
