/* The film of a dive into a result's first map, and its sheet of stills. */
#ifndef PD_ANALYSIS_ZOOM_FILM_H
#define PD_ANALYSIS_ZOOM_FILM_H

#include "analysis/analysis.h"
#include "analysis/zoom/dive.h"

#define PD_ZOOM_STEM "zoom"

typedef struct {
    pd_dive dive;
    pd_video_format format;
    size_t columns, rows; /* of each scale's cells */
    /* Computes the result of the same study over pd_dive_cells. It is called for each scale after
     * the first, in order. The result starts as {0}, and is closed even after a failure. */
    pd_status (*compute)(void *context, size_t scale, pd_result *result, pd_error *error);
    void *context;
} pd_zoom_film;

/* Writes zoom.png, and zoom.mp4 or zoom.gif. The plot is one that pd_analysis_open_plot has
 * prepared, and the drawing's progress has begun. */
pd_status pd_draw_zoom_film(const pd_analysis *analysis, pd_plot_context *plot,
                            const pd_zoom_film *film, pd_error *error);

#endif
