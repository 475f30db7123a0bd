/* Chooses the frames and the view of an animation. Every frame shows a stored sample, since an
 * interpolated state could lie inside a wall. */
#include "analysis/studies/trajectory/animation.h"

#include "analysis/drawing/text.h"
#include "analysis/plot/limits.h"
#include "analysis/progress.h"
#include "analysis/studies/trajectory/scene.h"
#include "input/fields.h"

/* In seconds of video. */
static const double SHORTEST = 1, LONGEST = 60, TRAIL = 2;
static const double MOST_HELD_FRAMES = 1 << 16;
static const double USUAL_FPS = 30, VIDEO_DPI = 144, MARGIN = 0.1;
/* In points. */
static const double STILL_SIDE = 130, CLOCK_SIZE = 10;
enum { COLUMNS = 4, ROWS = 2, STILL_COUNT = COLUMNS * ROWS, LEAST_TRAIL = 8 };

typedef struct {
    const pd_plot_context *plot;
    pd_playback playback;
    pd_variable *times;
    bool is_uneven; /* the study lists the times of its samples */
    size_t frame_count, trail;
    pd_axis x, y;
} animation;

/* The time from the first sample to this one. */
static double time_until(const animation *self, size_t sample)
{
    return fabs(pd_value(self->times, sample) - pd_value(self->times, 0));
}

static size_t nearest_sample(const animation *self, double time)
{
    size_t before = 0, after = self->times->count - 1;
    while (after - before > 1) {
        const size_t middle = before + (after - before) / 2;
        *(time_until(self, middle) <= time ? &before : &after) = middle;
    }
    return time - time_until(self, before) < time_until(self, after) - time ? before : after;
}

/* The scene of one of `count` frames, which are spread evenly from the first sample to the last. */
static pd_scene scene_at(const animation *self, size_t frame, size_t count, double zoom)
{
    const double share = count > 1 ? (double)frame / (double)(count - 1) : 0;
    const size_t last = self->times->count - 1;
    const size_t sample = self->is_uneven ? nearest_sample(self, share * time_until(self, last))
                                          : (size_t)llround(share * (double)last);
    return (pd_scene){&self->playback, sample, self->trail, zoom};
}

/* Sets the number of frames and the length of the trail. Even samples get at most one frame each;
 * uneven ones are held for as many as keep the film's speed steady. Without `speed`, the video runs
 * in real time, but lasts from SHORTEST to LONGEST. */
static void set_timing(animation *self, const pd_plot_context *plot, double fps)
{
    const double samples = (double)self->times->count, speed = plot->options.speed;
    const double time =
        self->is_uneven ? time_until(self, self->times->count - 1) : plot->result->time_limit;
    const double length = speed > 0 ? time / speed : fmax(SHORTEST, fmin(time, LONGEST));
    const double most = self->is_uneven ? fmax(samples, MOST_HELD_FRAMES) : samples;
    const double frames = fmin(fmax(round(length * fps), 2), most);
    self->frame_count = (size_t)frames;
    self->trail = (size_t)fmin(fmax(TRAIL * fps * samples / frames, LEAST_TRAIL), samples);
}

/* Sets the axes to contain the mechanism in every frame and every still. */
static pd_status set_view(animation *self, pd_figure *figure, pd_error *error)
{
    pd_bounds x = PD_NO_BOUNDS, y = PD_NO_BOUNDS;
    const size_t counts[] = {self->frame_count, STILL_COUNT};
    for (size_t i = 0; i < PD_COUNT(counts); i++)
        for (size_t frame = 0; frame < counts[i]; frame++) {
            const pd_scene scene = scene_at(self, frame, counts[i], 1);
            pd_scene_measure(&scene, &x, &y);
            PD_TRY(pd_progress_poll(error));
        }
    const char *frame = self->playback.model->drawing.follows ? ", from the followed point" : "";
    figure->x = (pd_axis){
        .name = pd_label_print("%s%s", pd_plot_label(self->plot, "trace_x", "x").text, frame),
        .unit = ""};
    self->y = (pd_axis){
        .name = pd_label_print("%s%s", pd_plot_label(self->plot, "trace_y", "y").text, frame),
        .unit = ""};
    pd_cover_plane(self->plot, figure, &self->y, x, y, MARGIN);
    self->x = figure->x;
    return PD_OK;
}

/* The time shown in a frame. With even samples, all frames have the same number of decimals, enough
 * to tell consecutive frames apart. */
static pd_label clock_label(const animation *self, size_t sample)
{
    const pd_result *result = self->times->result;
    const pd_label t = pd_plot_label(self->plot, "t", NULL);
    const double time = pd_value(self->times, sample);
    const int decimals = (int)fmax(ceil(log10((double)self->frame_count / result->time_limit)), 0);
    if (self->is_uneven || decimals > 9 || !(fabs(time) < 1e9))
        return pd_label_print("%s = %s", t.text, pd_time_label(result, time).text);
    const long long unit = llround(pow(10, decimals)), ticks = llround(fabs(time) * (double)unit);
    const pd_label digits =
        pd_label_print("%s%lld%s%.*lld", time < 0 && ticks > 0 ? "−" : "", ticks / unit,
                       decimals ? "." : "", decimals, ticks % unit);
    return pd_label_print("%s = %s", t.text,
                          pd_label_with_unit(digits.text, result->time_unit).text);
}

static void paint_scene(const animation *self, pd_scene scene, const pd_panel *panel)
{
    pd_scene_paint(&scene, panel);
    const double size = CLOCK_SIZE * sqrt(scene.zoom);
    pd_draw_text(panel->canvas, clock_label(self, scene.sample).text,
                 (pd_text_style){.size = size, .max_width = panel->box.width - size},
                 panel->box.x + size / 2, panel->box.y + size);
}

static void paint_frame(const void *context, const pd_panel *panel)
{
    const animation *self = context;
    paint_scene(self, scene_at(self, panel->frame, self->frame_count, 1), panel);
}

static void paint_stills(const void *context, const pd_panel *panel)
{
    const animation *self = context;
    const double width = panel->box.width / COLUMNS, height = panel->box.height / ROWS;
    for (size_t i = 0; i < STILL_COUNT; i++) {
        const size_t row = i / COLUMNS;
        const pd_box box = {panel->box.x + (double)(i % COLUMNS) * width,
                            panel->box.y + (double)row * height, width, height};
        pd_canvas_clip(panel->canvas, box);
        paint_scene(self, scene_at(self, i, STILL_COUNT, 0.55),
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
}

static pd_status draw_stills(pd_plot_context *plot, pd_figure figure, pd_error *error)
{
    const pd_axis no_ticks = {.unit = "", .spacing = PD_NO_TICKS};
    const double zoom = STILL_SIDE / sqrt(figure.width * figure.height);
    figure.x = no_ticks;
    figure.y = &no_ticks;
    figure.width *= zoom * COLUMNS;
    figure.height *= zoom * ROWS;
    figure.paint = paint_stills;
    return pd_save_figure(plot, "animation", &figure, error);
}

static pd_status draw_stills_and_video(animation *self, const pd_selection *shown, pd_error *error)
{
    pd_plot_context *plot = shown->plot;
    pd_video video = pd_plot_begin_video(plot, "animation", USUAL_FPS);
    set_timing(self, plot, video.fps);
    pd_figure figure = pd_default_figure(NULL, &self->y, paint_frame, self);
    figure.caption = shown->note.text;
    figure.legend = shown->legend;
    figure.legend_count = pd_selection_legend_count(shown);
    PD_TRY(set_view(self, &figure, error));
    PD_TRY(draw_stills(plot, figure, error));
    figure.dpi = VIDEO_DPI;
    return pd_plot_end_video(
        plot, &video,
        pd_plot_add_frames(plot, "animation", &figure, self->frame_count, &video, error), error);
}

pd_status pd_draw_animation(const pd_selection *shown, pd_error *error)
{
    animation self = {shown->plot, .times = shown->plot->result->time,
                      .is_uneven = pd_field(shown->plot->study, "times") != NULL};
    pd_status status = pd_playback_open(&self.playback, shown, error);
    if (status == PD_OK)
        status = draw_stills_and_video(&self, shown, error);
    pd_playback_close(&self.playback);
    return status;
}
