/* Draws a grid as a map, or as a sequence of frames if it has more than two axes. */
#include "analysis/plot/map.h"

#include <string.h>

#include "analysis/plot/limits.h"
#include "analysis/progress.h"
#include "base/integer.h"

static const double LONG_SIDE = 320, STRIP_HEIGHT = 60; /* in points */
static const double MOST_OBLONG = 3;
static const double LEAST_DPI = 170, MOST_DPI = 340, USUAL_FPS = 10;

/* ---- Frames ---- */

size_t pd_frame_count(const pd_result *result)
{
    size_t count = 1;
    for (size_t i = 2; i < result->axis_count; i++)
        count *= result->axes[i]->count;
    return count;
}

static pd_label frame_values(const pd_plot_context *plot, const char *before, size_t index)
{
    const pd_result *result = plot->result;
    pd_label values = pd_label_print("%s", before ? before : "");
    for (size_t i = 2; i < result->axis_count; i++) {
        pd_variable *axis = result->axes[i];
        values = pd_label_join(values.text, ", ",
                               pd_assignment_label(plot, axis, index % axis->count).text);
        index /= axis->count;
    }
    return values;
}

/* Frame numbers are padded to one length, so that the file names sort. */
static pd_label frame_name(const pd_result *result, const char *name, size_t index)
{
    if (result->axis_count <= 2)
        return pd_label_print("%s", name);
    const size_t digits = strlen(pd_label_print("%03zu", pd_frame_count(result) - 1).text);
    return pd_label_print("%s.%0*zu", name, (int)digits, index);
}

static pd_status draw_frame(pd_plot_context *plot, const char *stem, const pd_figure *figure,
                            pd_frames frames, size_t index, pd_video *video, pd_error *error)
{
    const pd_label name = frame_name(plot->result, stem, index),
                   values = frame_values(plot, figure->subtitle, index);
    pd_figure shown = *figure;
    shown.subtitle = values.text;
    pd_progress_at_frame(stem, index, pd_frame_count(plot->result));
    frames.select(frames.context, index, &shown);
    PD_TRY(pd_save_figure(plot, name.text, &shown, error));
    if (frames.raw)
        PD_TRY(pd_save_raw_map(plot, name.text, frames.raw, error));
    if (video->format == PD_NO_VIDEO)
        return PD_OK;
    shown.x = figure->x;
    shown.y = figure->y;
    return pd_plot_add_frames(plot, stem, &shown, 1, video, error);
}

pd_status pd_draw_frames(pd_plot_context *plot, const char *name, const pd_figure *figure,
                         pd_frames frames, pd_error *error)
{
    pd_video video = pd_plot_begin_video(plot, name, USUAL_FPS);
    pd_status status = PD_OK;
    for (size_t i = 0; i < pd_frame_count(plot->result) && status == PD_OK; i++)
        status = draw_frame(plot, name, figure, frames, i, &video, error);
    pd_progress_end_frames();
    return pd_plot_end_video(plot, &video, status, error);
}

/* ---- Maps ---- */

static void list_values(pd_variable *variable, pd_axis *axis)
{
    const double *values = pd_variable_values(variable);
    axis->spacing = values ? PD_LISTED : PD_NO_TICKS;
    axis->listed = values;
    axis->listed_count = variable->count;
}

pd_spacing pd_spacing_of(const pd_variable *axis)
{
    return strcmp(axis->scale, "listed") == 0 ? PD_LISTED
           : strcmp(axis->scale, "log") == 0  ? PD_LOGARITHMIC
                                              : PD_LINEAR;
}

void pd_cover_cells(pd_axis *axis, double first, double last, size_t count)
{
    const double half_cell = 0.5 / (double)(count - 1);
    if (axis->spacing == PD_LOGARITHMIC) {
        axis->from = first / pow(last / first, half_cell);
        axis->to = last * pow(last / first, half_cell);
    } else {
        axis->from = first - (last - first) * half_cell;
        axis->to = last + (last - first) * half_cell;
    }
}

pd_axis pd_map_axis(const pd_plot_context *plot, size_t index)
{
    pd_variable *variable = plot->result->axes[index];
    pd_axis axis = pd_variable_axis(plot, variable);
    const double first = pd_value(variable, 0), last = pd_value(variable, variable->count - 1);
    axis.spacing = pd_spacing_of(variable);
    if (first == last || axis.spacing == PD_LISTED)
        list_values(variable, &axis);
    else
        pd_cover_cells(&axis, first, last, variable->count);
    return axis;
}

pd_stretch pd_stretch_of(const pd_axis *whole, size_t count, const pd_axis *shown)
{
    return (pd_stretch){(double)count * pd_axis_fraction(whole, shown->from),
                        (double)count * pd_axis_fraction(whole, shown->to)};
}

/* Keeps the cells from the first to the last whose value lies within the limits. */
static pd_stretch crop_listed(const pd_limits *limits, pd_axis *axis)
{
    size_t first = 0, end = axis->listed_count;
    while (first + 1 < end && !pd_limits_hold(limits, axis->listed[first]))
        first++;
    while (first + 1 < end && !pd_limits_hold(limits, axis->listed[end - 1]))
        end--;
    axis->listed += first;
    axis->listed_count = end - first;
    return (pd_stretch){(double)first, (double)end};
}

pd_stretch pd_crop_map_axis(const pd_plot_context *plot, size_t index, pd_axis *axis)
{
    const pd_variable *variable = plot->result->axes[index];
    const pd_limits *limits = pd_use_limits(plot, variable->name);
    if (!limits || axis->spacing == PD_NO_TICKS)
        return (pd_stretch){0, (double)variable->count};
    if (axis->spacing == PD_LISTED)
        return crop_listed(limits, axis);
    const pd_axis whole = *axis;
    axis->from = fmin(fmax(whole.from, limits->low), limits->high);
    axis->to = fmin(fmax(whole.to, limits->low), limits->high);
    return pd_stretch_of(&whole, variable->count, axis);
}

/* The cells along the first two axes, at one value of each of the others. */
typedef struct {
    const pd_result *result;
    pd_cell_colours cells;
    size_t columns, rows, index;
    pd_stretch across, up;    /* the cells that the figure shows */
    const pd_figure *overlay; /* whose `paint` goes over the cells; may be NULL */
} grid_frame;

static grid_frame first_frame(const pd_result *result, pd_cell_colours cells)
{
    const size_t columns = result->axes[0]->count,
                 rows = result->axis_count > 1 ? result->axes[1]->count : 1;
    return (grid_frame){
        result, cells, columns, rows, .across = {0, (double)columns}, .up = {0, (double)rows}};
}

static void select_frame(void *shown, size_t frame, pd_figure *figure)
{
    (void)figure;
    ((grid_frame *)shown)->index = frame;
}

static pd_status fill_rows(const void *context, size_t top, size_t count, pd_shade *shades,
                           pd_error *error)
{
    const grid_frame *self = context;
    for (size_t row = top; row < top + count; row++, shades += self->columns) {
        const size_t first = ((self->index + 1) * self->rows - 1 - row) * self->columns;
        for (size_t i = 0; i < self->columns; i += PD_BLOCK)
            self->cells.shade(self->cells.context, first + i, pd_least(self->columns - i, PD_BLOCK),
                              shades + i);
    }
    return pd_result_check(self->result, error);
}

static pd_raster raster_of(const grid_frame *shown)
{
    return (pd_raster){shown->columns, shown->rows, fill_rows, shown};
}

static bool is_whole(pd_stretch stretch, size_t count)
{
    return stretch.from == 0 && stretch.to == (double)count;
}

/* A stretch is sampled at each pixel, or at each cell if those are more, for the canvas to average.
 */
static size_t count_samples(pd_stretch stretch, size_t cells, double pixels)
{
    return (size_t)lround(fmax(fmin(stretch.to - stretch.from, (double)cells), fmax(pixels, 1)));
}

static void paint_frame(const void *context, const pd_panel *panel)
{
    const grid_frame *frame = context;
    const pd_raster raster = raster_of(frame);
    const double scale = panel->canvas->paper.scale, rows = (double)frame->rows;
    const pd_cropping cropping = {
        &raster,
        frame->across,
        {rows - frame->up.to, rows - frame->up.from},
        count_samples(frame->across, frame->columns, scale * panel->box.width),
        count_samples(frame->up, frame->rows, scale * panel->box.height)};
    const pd_raster part = pd_cropped(&cropping);
    const bool shows_all =
        is_whole(frame->across, frame->columns) && is_whole(frame->up, frame->rows);
    pd_canvas_paint(panel->canvas, panel->box, shows_all ? &raster : &part);
    if (frame->overlay)
        frame->overlay->paint(frame->overlay->context, panel);
}

void pd_map_paint_strip(const pd_plot_context *plot, pd_cell_colours cells, pd_stretch across,
                        const pd_panel *panel)
{
    grid_frame strip = first_frame(plot->result, cells);
    strip.across = across;
    paint_frame(&strip, panel);
}

/* Linear axes in the same unit get the same scale, unless the aspect ratio would exceed
 * MOST_OBLONG. */
static void choose_shape(pd_figure *figure)
{
    const pd_axis *x = &figure->x, *y = figure->y;
    const double ratio = fabs((x->to - x->from) / (y->to - y->from));
    figure->keeps_shape = x->spacing == PD_LINEAR && y->spacing == PD_LINEAR &&
                          strcmp(x->unit, y->unit) == 0 && ratio <= MOST_OBLONG &&
                          ratio >= 1 / MOST_OBLONG;
    figure->width = LONG_SIDE * (figure->keeps_shape ? fmin(ratio, 1) : 1);
    figure->height = LONG_SIDE * (figure->keeps_shape ? fmin(1 / ratio, 1) : 1);
    if (y->spacing == PD_NO_TICKS)
        figure->height = STRIP_HEIGHT;
}

/* The dpi at which a cell is a whole number of pixels along the more finely divided axis, limited
 * to MOST_DPI. */
static double matching_dpi(const pd_figure *figure, const grid_frame *shown)
{
    const double cells_per_inch =
        PD_POINTS_PER_INCH * fmax((shown->across.to - shown->across.from) / figure->width,
                                  (shown->up.to - shown->up.from) / figure->height);
    return fmin(cells_per_inch * ceil(LEAST_DPI / cells_per_inch), MOST_DPI);
}

static pd_status offer(pd_map_taker *taker, pd_taken_map map, pd_error *error)
{
    if (taker->like && !pd_asks_for_map(taker, map.name))
        return PD_OK;
    map.colour_axis = taker->colour_axis;
    taker->has_taken = true;
    PD_TRY(taker->take(taker->context, &map, error));
    return PD_MAP_TAKEN;
}

pd_status pd_map_draw(pd_plot_context *plot, const char *name, const pd_figure *figure,
                      pd_cell_colours cells, pd_error *error)
{
    const size_t axis_count = plot->result->axis_count;
    grid_frame shown = first_frame(plot->result, cells);
    shown.overlay = figure->paint ? figure : NULL;
    const pd_raster raster = raster_of(&shown);
    pd_axis y =
        axis_count > 1 ? pd_map_axis(plot, 1) : (pd_axis){.unit = "", .spacing = PD_NO_TICKS};
    pd_figure map = *figure;
    map.x = pd_map_axis(plot, 0);
    map.y = &y;
    if (!plot->taker) /* which gets all the cells */
        shown.across = pd_crop_map_axis(plot, 0, &map.x);
    if (!plot->taker && axis_count > 1)
        shown.up = pd_crop_map_axis(plot, 1, &y);
    map.panel_count = 1;
    map.paint = paint_frame;
    map.context = &shown;
    choose_shape(&map);
    map.dpi = matching_dpi(&map, &shown);

    if (plot->taker)
        return offer(plot->taker, (pd_taken_map){name, &map, shown.overlay, .cells = &raster},
                     error);
    return pd_draw_frames(plot, name, &map,
                          (pd_frames){select_frame, &shown, axis_count > 1 ? &raster : NULL},
                          error);
}
