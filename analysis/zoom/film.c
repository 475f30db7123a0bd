/* Steps through a dive's scales, holding two at a time, and draws the frames between them.
 *
 * Every frame has the titles, colour bar and legend of the study's own map. Its axes have no ticks,
 * whose labels would jump as they changed their steps and offsets. */
#include "analysis/zoom/film.h"

#include <stdlib.h>

#include "analysis/drawing/text.h"
#include "analysis/zoom/blend.h"

static const double USUAL_FPS = 30, VIDEO_DPI = 144;
static const double STILL_SIDE = 130, STILL_GAP = 2, LABEL_SIZE = 10; /* in points */
enum { COLUMNS = 4, ROWS = 2, STILL_COUNT = COLUMNS * ROWS, STILL_PIXELS = 512 };

typedef struct {
    const pd_analysis *analysis;
    const pd_zoom_film *film;
    pd_plot_context *plot;
    const pd_taken_map *map; /* the study's own */
    size_t scale;            /* that `coarse` holds; `fine` holds the next */
    pd_bitmap coarse, fine, stills[STILL_COUNT];
    size_t first_frame; /* of those between these two scales */
} zoom_drawing;

/* The depth of one of `count` frames, which are spread evenly over the dive. */
static double depth_of(const zoom_drawing *self, size_t frame, size_t count)
{
    return (double)(frame * pd_dive_steps(&self->film->dive)) / (double)(count - 1);
}

/* How many of `count` frames lie before a scale. The last frame counts as before the last scale. */
static size_t count_before(const zoom_drawing *self, size_t scale, size_t count)
{
    const size_t steps = pd_dive_steps(&self->film->dive);
    return scale == steps ? count : (scale * (count - 1) + steps - 1) / steps;
}

static pd_blend blend_at(const zoom_drawing *self, double depth, double width, double height)
{
    return (pd_blend){&self->film->dive,
                      self->scale,
                      &self->coarse,
                      &self->fine,
                      depth,
                      (size_t)fmax(round(width), 1),
                      (size_t)fmax(round(height), 1)};
}

/* ---- The magnification ---- */

/* Such as ×1.0, ×250 or ×3.0·10⁶. A final 0 stays, so that the label's width does not flicker. */
static pd_label magnification_label(double magnification)
{
    if (magnification >= 9.95 && magnification < 999.5)
        return pd_label_print("×%ld", lround(magnification));
    const int exponent = (int)floor(log10(magnification / 0.995));
    const long tenths = lround(10 * (magnification / pow(10, exponent)));
    return pd_label_join(pd_label_print("×%ld.%ld", tenths / 10, tenths % 10).text, "·",
                         exponent > 0 ? pd_label_power(exponent).text : "");
}

static void label_view(const zoom_drawing *self, double depth, pd_canvas *canvas, pd_box box,
                       double size)
{
    const pd_label label = magnification_label(pd_dive_magnification(&self->film->dive, depth));
    const double width = pd_measure_text(canvas, label.text, size);
    pd_canvas_fill(canvas, (pd_box){box.x, box.y, width + size, 1.6 * size}, PD_WHITE);
    pd_draw_text(canvas, label.text, (pd_text_style){.size = size}, box.x + size / 2,
                 box.y + 0.8 * size);
}

/* ---- Frames ---- */

static pd_axis axis_in_view(const pd_axis *whole, pd_extent first, pd_extent view)
{
    pd_axis axis = *whole;
    axis.from = pd_axis_value(whole, view.from - first.from);
    axis.to = pd_axis_value(whole, view.to - first.from);
    return axis;
}

static void paint_overlay(const zoom_drawing *self, double depth, pd_panel panel)
{
    const pd_figure *map = self->map->figure, *overlay = self->map->overlay;
    const pd_view first = pd_dive_view(&self->film->dive, 0),
                  view = pd_dive_view(&self->film->dive, depth);
    const pd_axis x = axis_in_view(&map->x, first.along[0], view.along[0]),
                  y = axis_in_view(map->y, first.along[1], view.along[1]);
    panel.x = &x;
    panel.y = &y;
    overlay->paint(overlay->context, &panel);
}

static void paint_frame(const void *context, const pd_panel *panel)
{
    const zoom_drawing *self = context;
    const size_t frame = self->first_frame + panel->frame, count = self->film->dive.frame_count;
    const double depth = depth_of(self, frame, count), pixels = panel->canvas->paper.scale;
    pd_progress_at_part(pd_label_print(PD_ZOOM_STEM ", frame %zu of %zu", frame + 1, count).text,
                        (double)frame / (double)count);
    const pd_blend blend =
        blend_at(self, depth, panel->box.width * pixels, panel->box.height * pixels);
    const pd_raster raster = pd_blend_raster(&blend);
    pd_canvas_paint(panel->canvas, panel->box, &raster);
    if (self->map->overlay)
        paint_overlay(self, depth, *panel);
    label_view(self, depth, panel->canvas, panel->box, LABEL_SIZE);
}

static pd_status add_frames(zoom_drawing *self, pd_figure figure, pd_video *video, pd_error *error)
{
    const size_t count = self->film->dive.frame_count;
    pd_axis y = *figure.y;
    figure.x.spacing = y.spacing = PD_NO_TICKS;
    figure.y = &y;
    figure.dpi = VIDEO_DPI;
    figure.paint = paint_frame;
    self->first_frame = count_before(self, self->scale, count);
    return pd_plot_add_frames(self->plot, PD_ZOOM_STEM, &figure,
                              count_before(self, self->scale + 1, count) - self->first_frame, video,
                              error);
}

/* ---- Stills ---- */

static pd_status keep_stills(zoom_drawing *self, pd_error *error)
{
    const pd_figure *map = self->map->figure;
    const double pixels = STILL_PIXELS / fmax(map->width, map->height);
    for (size_t i = count_before(self, self->scale, STILL_COUNT);
         i < count_before(self, self->scale + 1, STILL_COUNT); i++) {
        const pd_blend blend = blend_at(self, depth_of(self, i, STILL_COUNT), map->width * pixels,
                                        map->height * pixels);
        const pd_raster raster = pd_blend_raster(&blend);
        PD_TRY(pd_bitmap_copy(&self->stills[i], &raster, error));
    }
    return PD_OK;
}

static void paint_stills(const void *context, const pd_panel *panel)
{
    const zoom_drawing *self = context;
    const double across = (panel->box.width + STILL_GAP) / COLUMNS,
                 down = (panel->box.height + STILL_GAP) / ROWS;
    for (size_t i = 0; i < STILL_COUNT; i++) {
        const size_t row = i / COLUMNS;
        const pd_box box = {panel->box.x + (double)(i % COLUMNS) * across,
                            panel->box.y + (double)row * down, across - STILL_GAP,
                            down - STILL_GAP};
        const pd_raster raster = pd_bitmap_raster(&self->stills[i]);
        pd_canvas_paint(panel->canvas, box, &raster);
        label_view(self, depth_of(self, i, STILL_COUNT), panel->canvas, box, 0.8 * LABEL_SIZE);
    }
}

static pd_status draw_stills(const zoom_drawing *self, pd_figure figure, pd_error *error)
{
    const pd_axis no_ticks = {.unit = "", .spacing = PD_NO_TICKS};
    const double factor = STILL_SIDE / sqrt(figure.width * figure.height);
    figure.x = no_ticks;
    figure.y = &no_ticks;
    figure.width *= factor * COLUMNS;
    figure.height *= factor * ROWS;
    figure.dpi = 0;
    figure.paint = paint_stills;
    return pd_save_figure(self->plot, PD_ZOOM_STEM, &figure, error);
}

/* ---- Scales ---- */

static pd_status keep_as_fine(void *context, const pd_taken_map *map, pd_error *error)
{
    zoom_drawing *self = context;
    const pd_resampling resampling = {map->cells, self->film->columns, self->film->rows};
    const pd_raster raster = pd_resampled(&resampling);
    return pd_bitmap_copy(&self->fine, &raster, error);
}

static pd_status colour_scale(zoom_drawing *self, pd_result *result, pd_error *error)
{
    pd_plot_context plot = *self->plot;
    plot.result = result;
    pd_map_taker taker = {keep_as_fine, self, .like = self->map};
    PD_TRY(pd_analysis_take_map(self->analysis, &plot, &taker, error));
    return taker.has_taken
               ? PD_OK
               : pd_fail(error, PD_FAILED, "a scale of the zoom has no map of %s", self->map->name);
}

/* Makes the fine scale the coarse one, and computes the next. */
static pd_status descend(zoom_drawing *self, pd_error *error)
{
    free(self->coarse.shades);
    self->coarse = self->fine;
    self->fine = (pd_bitmap){0};
    pd_result result = {0};
    pd_status status = self->film->compute(self->film->context, self->scale + 1, &result, error);
    if (status == PD_OK)
        status = colour_scale(self, &result, error);
    pd_result_close(&result);
    return status;
}

static pd_status draw_scales(zoom_drawing *self, const pd_figure *figure, pd_video *video,
                             pd_error *error)
{
    PD_TRY(keep_as_fine(self, self->map, error));
    for (; self->scale < pd_dive_steps(&self->film->dive); self->scale++) {
        PD_TRY(descend(self, error));
        PD_TRY(keep_stills(self, error));
        PD_TRY(add_frames(self, *figure, video, error));
    }
    return draw_stills(self, *figure, error);
}

/* ---- The film ---- */

/* Such as "q1 = π/2", with the digits that the last frame resolves. */
static pd_label coordinate_label(const pd_dive *dive, const pd_axis *axis, double value)
{
    const int digits = (int)fmin(log10(dive->by) + 4, 16);
    return pd_label_print("%s = %s%s", axis->name.text,
                          pd_label_angle(value, axis->angle_unit, digits).text,
                          axis->angle_unit == PD_DEGREES ? "°" : "");
}

static pd_status film_map(void *context, const pd_taken_map *map, pd_error *error)
{
    zoom_drawing *self = context;
    const pd_dive *dive = &self->film->dive;
    pd_figure figure = *map->figure;
    const pd_label aim =
        pd_label_print("Diving in at %s, %s", coordinate_label(dive, &figure.x, dive->at[0]).text,
                       coordinate_label(dive, figure.y, dive->at[1]).text);
    const pd_label caption = pd_label_join(aim.text, "\n", figure.caption ? figure.caption : "");
    figure.caption = caption.text;
    figure.context = self;
    self->map = map;
    self->plot->options.animation = self->film->format;
    pd_video video = pd_plot_begin_video(self->plot, PD_ZOOM_STEM, USUAL_FPS);
    return pd_plot_end_video(self->plot, &video, draw_scales(self, &figure, &video, error), error);
}

pd_status pd_draw_zoom_film(const pd_analysis *analysis, pd_plot_context *plot,
                            const pd_zoom_film *film, pd_error *error)
{
    zoom_drawing self = {analysis, film, .plot = plot};
    pd_fonts fonts;
    pd_fonts_init(&fonts);
    plot->fonts = &fonts;
    pd_progress_at_picture(PD_ZOOM_STEM);
    const pd_status status =
        pd_analysis_take_map(analysis, plot, &(pd_map_taker){film_map, .context = &self}, error);
    pd_progress_end_frames();
    plot->fonts = NULL;
    pd_fonts_free(&fonts);
    free(self.coarse.shades);
    free(self.fine.shades);
    for (size_t i = 0; i < STILL_COUNT; i++)
        free(self.stills[i].shades);
    return status;
}
