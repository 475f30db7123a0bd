#include "analysis/studies/trajectory.h"

#include <float.h>

#include "analysis/drawing/pen.h"
#include "analysis/plots/curves.h"

static const double MARGIN = 0.06;
static const double PANEL_HEIGHT = 85, TRACE_SIDE = 320; /* in points */

static pd_figure figure_against_time(const char *title, const pd_cast *shown,
                                     const pd_curves *plots, const pd_axis *y)
{
    const pd_result *result = shown->gallery->result;
    pd_figure figure = pd_cast_figure(shown, title, y, plots);
    figure.x = (pd_axis){.name = {"time"}, .unit = result->time_unit, .to = result->time_limit};
    return figure;
}

static pd_status draw_coordinates(const pd_cast *shown, pd_error *error)
{
    pd_result *result = shown->gallery->result;
    size_t count = 0;
    const char **names = pd_result_words(result, result->coordinates, &count);
    pd_curves *plots = pd_result_take(result, count, sizeof *plots);
    pd_axis *axes = pd_result_take(result, count, sizeof *axes);
    if (!names || !plots || !axes)
        return pd_out_of_memory(error);
    if (count == 0)
        return pd_result_refuse(result, "attribute", "coordinates_of_model", error);
    for (size_t i = 0; i < count; i++) {
        pd_variable *coordinate = NULL;
        PD_TRY(pd_result_require(result, names[i], PD_PER_SAMPLE, &coordinate, error));
        plots[i] = pd_cast_curves(shown, result->time, coordinate, 0);
        const pd_extent values = pd_curves_extent(&plots[i], PD_UP);
        axes[i] = pd_gallery_axis(shown->gallery, coordinate);
        pd_axis_cover(&axes[i], values.least, values.most, MARGIN);
    }
    pd_figure figure = figure_against_time("Coordinates", shown, plots, axes);
    figure.panel_count = count;
    figure.height = fmax(figure.height, PANEL_HEIGHT * (double)count);
    return pd_gallery_add_figure(shown->gallery, "coordinates", &figure, error);
}

static pd_status draw_energy_error(const pd_cast *shown, pd_error *error)
{
    const pd_result *result = shown->gallery->result;
    pd_variable *history = NULL, *scales = NULL;
    PD_TRY(pd_result_require(result, "energy_error_history", PD_PER_SAMPLE, &history, error));
    PD_TRY(pd_result_require(result, "energy_scale", PD_PER_MEMBER, &scales, error));
    pd_axis y = {.name = {"relative energy error"}, .unit = ""};
    const bool has_ends = pd_gallery_apply_scale(shown->gallery, PD_LINEAR, &y);
    const bool drops_sign = y.spacing == PD_LOGARITHMIC;
    pd_curves errors = pd_cast_curves(shown, result->time, history, 0);
    for (size_t i = 0; i < errors.count; i++) {
        errors.curves[i].y.divisor = pd_value(scales, shown->members[i]);
        errors.curves[i].y.drops_sign = drops_sign;
    }
    if (drops_sign)
        y.name = (pd_label){"size of the relative energy error"};
    pd_extent values = pd_curves_extent(&errors, PD_UP);
    const bool is_zero = values.least == 0 && values.most == 0;
    if (!has_ends && is_zero)
        values = (pd_extent){-DBL_EPSILON, DBL_EPSILON, DBL_EPSILON};
    if (!has_ends)
        pd_axis_cover(&y, drops_sign ? values.least_positive : values.least, values.most, MARGIN);
    pd_figure figure = figure_against_time("Energy error", shown, &errors, &y);
    figure.subtitle = is_zero ? "exactly 0 at every sample" : NULL;
    return pd_gallery_add_figure(shown->gallery, "energy_error", &figure, error);
}

/* Lengthens the axis about its middle, to at least `length`, and returns its length. */
static double widen(pd_axis *axis, double length)
{
    const double more = fmax(length - (axis->to - axis->from), 0) / 2;
    axis->from -= more;
    axis->to += more;
    return axis->to - axis->from;
}

static pd_status paint_trace(const void *context, const pd_panel *panel, pd_error *error)
{
    (void)error;
    const pd_curves *trace = context;
    pd_curves_paint(trace, panel);
    for (const pd_curve *at = trace->curves; at < trace->curves + trace->count; at++) {
        pd_pen mark = {.panel = panel, .colour = PD_BLACK, .dot_radius = 3};
        pd_pen_plot(&mark, pd_slice_at(&at->x, 0), pd_slice_at(&at->y, 0));
    }
    return PD_OK;
}

static pd_status draw_trace(const pd_cast *shown, pd_error *error)
{
    const pd_result *result = shown->gallery->result;
    pd_variable *trace_x = NULL, *trace_y = NULL;
    PD_TRY(pd_result_require(result, "trace_x", PD_PER_SAMPLE, &trace_x, error));
    PD_TRY(pd_result_require(result, "trace_y", PD_PER_SAMPLE, &trace_y, error));
    const pd_curves trace = pd_cast_curves(shown, trace_x, trace_y, 0);
    pd_axis y = {.name = {"y"}, .unit = trace_y->units};
    pd_figure figure = figure_against_time("Trace", shown, &trace, &y);
    figure.x = (pd_axis){.name = {"x"}, .unit = trace_x->units};
    const pd_extent across = pd_curves_extent(&trace, PD_ACROSS),
                    up = pd_curves_extent(&trace, PD_UP);
    pd_axis_cover(&figure.x, across.least, across.most, MARGIN);
    pd_axis_cover(&y, up.least, up.most, MARGIN);

    const double longer = fmax(figure.x.to - figure.x.from, y.to - y.from);
    figure.width = TRACE_SIDE * widen(&figure.x, longer / 2) / longer;
    figure.height = TRACE_SIDE * widen(&y, longer / 2) / longer;
    if (!(figure.width >= 1 && figure.height >= 1)) /* the lengths overflowed or vanished */
        figure.width = figure.height = TRACE_SIDE;
    figure.keeps_shape = true;
    figure.paint = paint_trace;
    pd_key keys[PD_MOST_SHOWN + 1];
    figure.keys = keys;
    figure.key_count = pd_cast_add_keys(shown, keys);
    keys[figure.key_count++] = (pd_key){{"start"}, PD_BLACK, PD_KEY_DOT};
    return pd_gallery_add_figure(shown->gallery, "trace", &figure, error);
}

pd_status pd_draw_trajectories(pd_gallery *gallery, const void *variant, pd_error *error)
{
    (void)variant;
    pd_cast shown;
    pd_cast_choose(&shown, gallery);
    PD_TRY(draw_coordinates(&shown, error));
    PD_TRY(draw_energy_error(&shown, error));
    return pd_result_find(gallery->result, "trace_x") ? draw_trace(&shown, error) : PD_OK;
}

pd_status pd_summarise_trajectories(pd_summary *summary, const void *variant, pd_error *error)
{
    (void)variant;
    const pd_result *result = summary->result;
    if (!result->time)
        return pd_result_refuse(result, "variable", "time", error);
    pd_summary_add_number(summary, "samples", (double)result->time->count);
    pd_text_print(summary->prose, "%zu samples of %s\n", result->time->count, result->coordinates);
    return PD_OK;
}
