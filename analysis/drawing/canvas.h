/* A page to draw on, which becomes a PNG, PDF or SVG file.
 *
 * Lengths are in the page's own units, from its top left corner. As in Cairo, a failure sticks and
 * is reported at the end, by pd_canvas_pixels or pd_canvas_save. */
#ifndef PD_ANALYSIS_CANVAS_H
#define PD_ANALYSIS_CANVAS_H

#include <cairo.h>

#include "analysis/drawing/page.h"
#include "analysis/drawing/raster.h"
#include "base/text.h"

enum { PD_POINTS_PER_INCH = 72 };
enum { PD_MOST_IN_BAND = 1 << 24 }; /* pixels; a larger PNG is drawn a band at a time */

typedef struct {
    double x, y, width, height;
} pd_box;

typedef struct {
    pd_format format;
    double width, height; /* in whole pixels, for which vector formats are laid out too */
    double dpi;
    double scale; /* pixels in a unit */
} pd_paper;

typedef struct {
    cairo_t *cairo;
    pd_paper paper;
    bool has_paper;
    size_t band_top, band_height; /* in pixels */
    pd_text bytes;                /* of a vector format */
    pd_text letters;              /* scratch space for lettering */
} pd_canvas;

/* A new canvas only measures text, so that its size can depend on that. It must not move. */
void pd_canvas_init(pd_canvas *canvas);
/* Gives it a white page, of which a PNG holds only the rows from `top` on that fit a band. */
pd_status pd_canvas_start(pd_canvas *canvas, pd_paper paper, size_t top, pd_error *error);
/* That band, once it is drawn. */
pd_status pd_canvas_pixels(pd_canvas *canvas, const pd_colour **pixels, pd_error *error);
/* For a vector format. Replaces `path` in one step, and nothing more can be drawn. */
pd_status pd_canvas_save(pd_canvas *canvas, const char *path, pd_error *error);
void pd_canvas_free(pd_canvas *canvas);

void pd_canvas_set_colour(pd_canvas *canvas, pd_colour colour);
void pd_canvas_set_ink(pd_canvas *canvas, pd_colour colour, double opacity);
/* Fills the path so far, and lets what is under it show through. */
void pd_canvas_tint(pd_canvas *canvas, pd_colour colour, double opacity);
void pd_canvas_dot(pd_canvas *canvas, double x, double y, double radius, pd_colour colour);
/* These put edges between pixels, so that they are sharp, and cover at least one pixel. */
void pd_canvas_fill(pd_canvas *canvas, pd_box box, pd_colour colour);
void pd_canvas_frame(pd_canvas *canvas, pd_box inside, double thickness, pd_colour colour);
pd_status pd_canvas_paint(pd_canvas *canvas, pd_box box, const pd_raster *raster, pd_error *error);
/* Confines drawing to `box` until the next cairo_restore. */
void pd_canvas_clip(pd_canvas *canvas, pd_box box);

/* The pixels of a box, as far as the band shows them: `row_count` rows from `first_row` on. */
typedef struct {
    pd_box box;
    size_t width, height, first_row, row_count;
    cairo_surface_t *image;
    uint32_t *pixels; /* as Cairo has them, and at first clear; NULL if there are none */
} pd_inset;

pd_inset pd_inset_begin(const pd_canvas *canvas, pd_box box, cairo_format_t format);
/* Must follow, and paints it. The canvas keeps any failure. */
void pd_inset_end(pd_inset *inset, pd_canvas *canvas);

#endif
