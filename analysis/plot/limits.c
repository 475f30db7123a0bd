#include "analysis/plot/limits.h"

#include "analysis/stats/elapsed.h"

const pd_limits *pd_use_limits(const pd_plot_context *plot, const char *name)
{
    const pd_limits *limits = pd_find_limits(&plot->options, name);
    if (limits)
        plot->use_of_limits->is_used[limits - plot->options.each_limits] = true;
    return limits;
}

static void set_ends(pd_axis *axis, double low, double high)
{
    axis->from = low;
    axis->to = high;
    if (low <= 0)
        axis->spacing = PD_LINEAR;
}

bool pd_apply_limits(const pd_plot_context *plot, const char *name, pd_axis *axis)
{
    const pd_limits *limits = pd_use_limits(plot, name);
    if (limits)
        set_ends(axis, limits->low, limits->high);
    return limits != NULL;
}

bool pd_apply_user_scale(const pd_plot_context *plot, const char *name, pd_spacing usual,
                         pd_axis *axis)
{
    const pd_picture_options *options = &plot->options;
    axis->spacing = options->has_scale ? options->scale : usual;
    if (pd_apply_limits(plot, name, axis)) {
        if (options->has_scale && axis->spacing != options->scale)
            plot->use_of_limits->refused = *pd_find_limits(options, name);
        return true;
    }
    if (options->has_range)
        set_ends(axis, options->range[0], options->range[1]);
    return options->has_range;
}

pd_axis pd_time_axis(const pd_plot_context *plot)
{
    const pd_result *result = plot->result;
    const double start = pd_result_time_after(result, 0),
                 end = pd_result_time_after(result, result->time_limit);
    pd_axis axis = {.name = pd_plot_label(plot, "time", NULL),
                    .unit = result->time_unit,
                    .from = fmin(start, end),
                    .to = fmax(start, end)};
    pd_apply_limits(plot, "time", &axis);
    return axis;
}

/* Centres the axis on `bounds`, makes it at least `length` long plus the margins, and returns its
 * length. */
static double cover_length(pd_axis *axis, pd_bounds bounds, double length, double margin)
{
    const bool is_known = bounds.least <= bounds.most;
    const double middle = is_known ? bounds.least / 2 + bounds.most / 2 : 0;
    length = fmax(bounds.most - bounds.least, length) + 2 * margin;
    axis->from = middle - length / 2;
    axis->to = middle + length / 2;
    return length;
}

void pd_cover_plane(const pd_plot_context *plot, pd_figure *figure, pd_axis *y, pd_bounds across,
                    pd_bounds up, double margin)
{
    static const double SIDE = 320; /* in points */
    double longer = fmax(across.most - across.least, up.most - up.least);
    if (!(longer > 0))
        longer = 1;
    double width = cover_length(&figure->x, across, longer / 2, margin * longer);
    double height = cover_length(y, up, longer / 2, margin * longer);
    if (pd_apply_limits(plot, "trace_x", &figure->x))
        width = figure->x.to - figure->x.from;
    if (pd_apply_limits(plot, "trace_y", y))
        height = y->to - y->from;
    figure->width = SIDE * (width / fmax(width, height));
    figure->height = SIDE * (height / fmax(width, height));
    if (!(figure->width >= 1 && figure->height >= 1)) /* the lengths overflowed or vanished */
        figure->width = figure->height = SIDE;
    figure->keeps_shape = true;
}

double pd_middle_of_turn(const pd_plot_context *plot, const char *name, double usual)
{
    const pd_limits *limits = pd_find_limits(&plot->options, name);
    return limits ? limits->low / 2 + limits->high / 2 : usual;
}

void pd_report_unused_limits(const pd_plot_context *plot)
{
    for (size_t i = 0; i < pd_limits_count(&plot->options); i++) {
        const char *name = plot->options.each_limits[i].entry->key;
        if (plot->use_of_limits->is_used[i])
            continue;
        pd_notify(plot->listener, PD_WARNING,
                  "picture.limits.%s has no effect, since no figure has an axis or a colour bar "
                  "of %s",
                  name, name);
    }
}
