/* Every frame shows a stored sample. One made up between two could be inside a wall. */
#include "analysis/motion/animation.h"

#include "analysis/drawing/lettering.h"
#include "analysis/motion/scene.h"

/* In seconds of film. */
static const double SHORTEST = 1, LONGEST = 60, TRAIL = 2;
static const double USUAL_FPS = 30, FILM_DPI = 144, MARGIN = 0.1;
/* In points. */
static const double TILE_SIDE = 130, CLOCK_SIZE = 10;
enum { COLUMNS = 4, ROWS = 2, TILE_COUNT = COLUMNS * ROWS, LEAST_TRAIL = 8 };

typedef struct {
    pd_replay replay;
    pd_variable *times;
    size_t frame_count, trail;
    pd_axis x, y;
} show;

/* Spreads `count` frames evenly over the samples, from the first to the last. */
static pd_scene scene_at(const show *self, size_t frame, size_t count, double zoom)
{
    const double share = count > 1 ? (double)frame / (double)(count - 1) : 0;
    return (pd_scene){&self->replay, (size_t)llround(share * (double)(self->times->count - 1)),
                      self->trail, zoom};
}

static void set_pace(show *self, const pd_gallery *gallery, double fps)
{
    const double time = gallery->result->time_limit, samples = (double)self->times->count;
    const double speed = gallery->options.speed;
    const double length = speed > 0 ? time / speed : fmax(SHORTEST, fmin(time, LONGEST));
    const double frames = fmin(fmax(round(length * fps), 2), samples);
    self->frame_count = (size_t)frames;
    self->trail = (size_t)fmin(fmax(TRAIL * fps * samples / frames, LEAST_TRAIL), samples);
}

static void set_view(show *self, pd_figure *figure)
{
    pd_extent x = PD_NO_EXTENT, y = PD_NO_EXTENT;
    const size_t counts[] = {self->frame_count, TILE_COUNT};
    for (size_t i = 0; i < PD_COUNT(counts); i++)
        for (size_t frame = 0; frame < counts[i]; frame++) {
            const pd_scene scene = scene_at(self, frame, counts[i], 1);
            pd_scene_measure(&scene, &x, &y);
        }
    const char *frame = self->replay.model->drawing.follows ? ", from the followed point" : "";
    figure->x = (pd_axis){.name = pd_label_print("x%s", frame), .unit = ""};
    self->y = (pd_axis){.name = pd_label_print("y%s", frame), .unit = ""};
    pd_cover_plane(figure, &self->y, x, y, MARGIN);
    self->x = figure->x;
}

/* The decimals are the same in every frame, and enough to tell it from the next. */
static pd_label read_clock(const show *self, size_t sample)
{
    const pd_result *result = self->times->result;
    const double time = pd_value(self->times, sample);
    const int decimals = (int)fmax(ceil(log10((double)self->frame_count / result->time_limit)), 0);
    if (decimals > 9 || !(time >= 0 && time < 1e9))
        return pd_label_print("t = %s", pd_time_label(result, time).text);
    const long long unit = llround(pow(10, decimals)), ticks = llround(time * (double)unit);
    const pd_label digits =
        pd_label_print("%lld%s%.*lld", ticks / unit, decimals ? "." : "", decimals, ticks % unit);
    return pd_label_print("t = %s", pd_label_with_unit(digits.text, result->time_unit).text);
}

static void paint_scene(const show *self, pd_scene scene, const pd_panel *panel)
{
    pd_scene_paint(&scene, panel);
    const double size = CLOCK_SIZE * sqrt(scene.zoom);
    pd_letter(panel->canvas, read_clock(self, scene.sample).text,
              (pd_type){.size = size, .room = panel->box.width - size}, panel->box.x + size / 2,
              panel->box.y + size);
}

static pd_status paint_frame(const void *context, const pd_panel *panel, pd_error *error)
{
    (void)error;
    const show *self = context;
    paint_scene(self, scene_at(self, panel->frame, self->frame_count, 1), panel);
    return PD_OK;
}

static pd_status paint_strip(const void *context, const pd_panel *panel, pd_error *error)
{
    (void)error;
    const show *self = context;
    const double width = panel->box.width / COLUMNS, height = panel->box.height / ROWS;
    for (size_t i = 0; i < TILE_COUNT; i++) {
        const size_t row = i / COLUMNS;
        const pd_box box = {panel->box.x + (double)(i % COLUMNS) * width,
                            panel->box.y + (double)row * height, width, height};
        pd_canvas_clip(panel->canvas, box);
        paint_scene(self, scene_at(self, i, TILE_COUNT, 0.55),
                    &(pd_panel){panel->canvas, box, .x = &self->x, .y = &self->y});
        cairo_restore(panel->canvas->cairo);
    }
    for (size_t i = 1; i < COLUMNS; i++)
        pd_canvas_fill(
            panel->canvas,
            (pd_box){panel->box.x + (double)i * width, panel->box.y, 0.5, panel->box.height},
            PD_BLACK);
    for (size_t i = 1; i < ROWS; i++)
        pd_canvas_fill(
            panel->canvas,
            (pd_box){panel->box.x, panel->box.y + (double)i * height, panel->box.width, 0.5},
            PD_BLACK);
    return PD_OK;
}

static pd_status draw_strip(pd_gallery *gallery, pd_figure figure, pd_error *error)
{
    const pd_axis blank = {.unit = "", .spacing = PD_BLANK};
    const double zoom = TILE_SIDE / sqrt(figure.width * figure.height);
    figure.x = blank;
    figure.y = &blank;
    figure.width *= zoom * COLUMNS;
    figure.height *= zoom * ROWS;
    figure.paint = paint_strip;
    return pd_gallery_add_figure(gallery, "animation", &figure, error);
}

static pd_status perform(show *self, const pd_cast *shown, pd_error *error)
{
    pd_gallery *gallery = shown->gallery;
    pd_film film = pd_gallery_film(gallery, "animation", USUAL_FPS);
    set_pace(self, gallery, film.fps);
    pd_figure figure = pd_plot_figure(NULL, &self->y, paint_frame, self);
    figure.caption = shown->note.text;
    figure.keys = shown->keys;
    figure.key_count = pd_cast_key_count(shown);
    set_view(self, &figure);
    PD_TRY(draw_strip(gallery, figure, error));
    figure.dpi = FILM_DPI;
    return pd_gallery_add_film(
        gallery, &film, pd_gallery_shoot(gallery, &figure, self->frame_count, &film, error), error);
}

pd_status pd_draw_animation(const pd_cast *shown, pd_error *error)
{
    show self = {.times = shown->gallery->result->time};
    pd_status status = pd_replay_open(&self.replay, shown, error);
    if (status == PD_OK)
        status = perform(&self, shown, error);
    pd_replay_close(&self.replay);
    return status;
}
