/* A labelled figure: panels that share a horizontal axis, with a title above them, a colour bar
 * beside them, and a legend and a caption below. Its user paints only the panels' contents. */
#ifndef PD_ANALYSIS_FIGURE_H
#define PD_ANALYSIS_FIGURE_H

#include "analysis/drawing/canvas.h"
#include "analysis/drawing/film.h"

typedef enum {
    PD_KEY_PATCH,
    PD_KEY_LINE,
    PD_KEY_DASHES,
    PD_KEY_DOTS,
    PD_KEY_DOT,
    PD_KEY_TICK,
    PD_KEY_HEADING
} pd_key_shape;

/* An entry of a legend. */
typedef struct {
    pd_label label;
    pd_colour colour;
    pd_key_shape shape;
} pd_key;

typedef struct {
    pd_canvas *canvas;
    pd_box box;
    size_t index; /* from the top */
    const pd_axis *x, *y;
    size_t frame; /* of a film */
} pd_panel;

/* How far from a panel to draw, in panels. Beyond, Cairo's fixed-point coordinates overflow. */
enum { PD_FURTHEST = 100 };

typedef struct {
    const char *title, *subtitle, *caption; /* each may be NULL */
    pd_axis x;
    const pd_axis *y; /* one for each panel */
    size_t panel_count;
    const pd_colour_scale *bar; /* may be NULL */
    const pd_key *keys;
    size_t key_count;
    size_t key_break; /* the keys from this one on begin a new row */

    double width, height; /* that the panels like to have together, in points */
    bool keeps_shape;     /* whether they keep those proportions on a page of a given size */
    double dpi;           /* that suits the contents; may be 0 */

    pd_status (*paint)(const void *context, const pd_panel *panel, pd_error *error);
    const void *context;
} pd_figure;

/* Replaces `path` in one step. */
pd_status pd_figure_write(const pd_figure *figure, const pd_page_request *request, const char *path,
                          pd_error *error);
/* Adds `count` frames to the film, which differ only within the panels. */
pd_status pd_figure_film(const pd_figure *figure, const pd_page_request *request, size_t count,
                         pd_film *film, pd_error *error);

#endif
