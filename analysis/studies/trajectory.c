#include "analysis/studies/trajectory.h"

#include <float.h>

#include "analysis/drawing/pen.h"

enum { MOST_SHOWN = 6, MOST_VALUES_IN_KEY = 3, MOST_DOTS = 40 };
static const double MARGIN = 0.06;
static const double PANEL_HEIGHT = 85, TRACE_SIDE = 320; /* in points */

/* The members that the figures show. */
typedef struct {
    pd_gallery *gallery;
    size_t count;
    size_t members[MOST_SHOWN];
    pd_key keys[MOST_SHOWN];
    pd_label note;
} cast;

/* One quantity against another, with a line for each member. */
typedef struct {
    const cast *shown;
    pd_variable *x, *y;
    pd_variable *divisor; /* of y, for each member; may be NULL */
    bool drops_sign;
} plot;

/* ---- Choosing members ---- */

static pd_label join(pd_label list, pd_label item)
{
    return pd_label_print("%s%s%s", list.text, list.text[0] ? ", " : "", item.text);
}

/* By what is varied, if that is short enough, and otherwise by number. */
static pd_label name_member(const pd_gallery *gallery, size_t member)
{
    const pd_result *result = gallery->result;
    pd_label name = {""};
    size_t cell = member / result->members_per_cell, value_count = result->axis_count;
    for (size_t i = 0; i < result->axis_count; i++) {
        name = join(name,
                    pd_gallery_assignment(gallery, result->axes[i], cell % result->axes[i]->count));
        cell /= result->axes[i]->count;
    }
    const pd_label cell_name = name;
    for (size_t i = 0; i < result->variable_count; i++)
        if (pd_variable_is_initial(&result->variables[i])) {
            name = join(name, pd_gallery_assignment(gallery, &result->variables[i], member));
            value_count++;
        }
    if (result->has_member_dimension &&
        (value_count > MOST_VALUES_IN_KEY || value_count == result->axis_count))
        name = join(cell_name, pd_label_print("member %zu", member % result->members_per_cell));
    return name;
}

static void add_member(cast *shown, size_t member)
{
    pd_label name = name_member(shown->gallery, member);
    if (pd_member_fate(shown->gallery->result, member) == PD_FATE_FAILED)
        name = pd_label_with_unit(name.text, name.text[0] ? "(failed)" : "failed");
    shown->keys[shown->count] = (pd_key){name, pd_distinct_colour(shown->count), PD_KEY_LINE};
    shown->members[shown->count++] = member;
}

/* Spreads them evenly over the members that had a start. */
static void choose_members(cast *shown)
{
    const pd_result *result = shown->gallery->result;
    size_t started = 0;
    for (size_t member = 0; member < result->member_count; member++)
        started += pd_member_fate(result, member) != PD_FATE_NO_INITIAL_STATE;
    const size_t wanted = started < MOST_SHOWN ? started : MOST_SHOWN;
    for (size_t member = 0, rank = 0; member < result->member_count && shown->count < wanted;
         member++)
        if (pd_member_fate(result, member) != PD_FATE_NO_INITIAL_STATE &&
            rank++ * (wanted - 1) >= shown->count * (started - 1))
            add_member(shown, member);

    const pd_label aside =
        pd_label_print("; %zu had no initial state", result->member_count - started);
    if (wanted < result->member_count)
        shown->note = pd_label_print("Members shown: %zu of %zu%s", wanted, result->member_count,
                                     started < result->member_count ? aside.text : "");
}

/* ---- Plots ---- */

typedef struct {
    double x, y;
} point;

static point point_of(const plot *self, size_t member, size_t sample)
{
    const pd_variable *time = self->shown->gallery->result->time;
    const size_t index = member * time->count + sample;
    const double y =
        pd_value(self->y, index) / (self->divisor ? pd_value(self->divisor, member) : 1);
    return (point){pd_value(self->x, self->x == time ? sample : index),
                   self->drops_sign ? fabs(y) : y};
}

static void measure(const plot *self, pd_extent *x, pd_extent *y)
{
    *x = *y = PD_NO_EXTENT;
    for (size_t i = 0; i < self->shown->count; i++)
        for (size_t sample = 0; sample < self->shown->gallery->result->time->count; sample++) {
            const point at = point_of(self, self->shown->members[i], sample);
            pd_extent_add(x, at.x);
            pd_extent_add(y, at.y);
        }
}

/* `context` is an array, with a plot for each panel. */
static pd_status paint_plot(const void *context, const pd_panel *panel, pd_error *error)
{
    (void)error;
    const plot *self = (const plot *)context + panel->index;
    const size_t sample_count = self->shown->gallery->result->time->count;
    for (size_t i = 0; i < self->shown->count; i++) {
        pd_pen pen = {.panel = panel,
                      .colour = self->shown->keys[i].colour,
                      .line_width = sample_count > 5000 ? 0.5 : 1,
                      .dot_radius = sample_count <= MOST_DOTS ? 1.8 : 0};
        for (size_t sample = 0; sample < sample_count; sample++) {
            const point at = point_of(self, self->shown->members[i], sample);
            /* A logarithmic axis has no place for an error of exactly 0. */
            pd_pen_plot(&pen, at.x, self->drops_sign && at.y == 0 ? NAN : at.y);
        }
        pd_pen_lift(&pen);
    }
    return PD_OK;
}

static pd_figure figure_against_time(const char *title, const plot *plots, const pd_axis *y)
{
    const cast *shown = plots->shown;
    const pd_result *result = shown->gallery->result;
    pd_figure figure = pd_plot_figure(title, y, paint_plot, plots);
    figure.x = (pd_axis){.name = {"time"}, .unit = result->time_unit, .to = result->time_limit};
    figure.caption = shown->note.text;
    figure.keys = shown->keys;
    figure.key_count = shown->keys[0].label.text[0] ? shown->count : 0;
    return figure;
}

static pd_status draw_coordinates(const cast *shown, pd_error *error)
{
    pd_result *result = shown->gallery->result;
    size_t count = 0;
    const char **names = pd_result_words(result, result->coordinates, &count);
    plot *plots = pd_result_take(result, count, sizeof *plots);
    pd_axis *axes = pd_result_take(result, count, sizeof *axes);
    if (!names || !plots || !axes)
        return pd_out_of_memory(error);
    if (count == 0)
        return pd_result_refuse(result, "attribute", "coordinates_of_model", error);
    for (size_t i = 0; i < count; i++) {
        plots[i] = (plot){.shown = shown, .x = result->time};
        PD_TRY(pd_result_require(result, names[i], PD_PER_SAMPLE, &plots[i].y, error));
        pd_extent times, values;
        measure(&plots[i], &times, &values);
        axes[i] = pd_gallery_axis(shown->gallery, plots[i].y);
        pd_axis_cover(&axes[i], values.least, values.most, MARGIN);
    }
    pd_figure figure = figure_against_time("Coordinates", plots, axes);
    figure.panel_count = count;
    figure.height = fmax(figure.height, PANEL_HEIGHT * (double)count);
    return pd_gallery_add_figure(shown->gallery, "coordinates", &figure, error);
}

static pd_status draw_energy_error(const cast *shown, pd_error *error)
{
    const pd_result *result = shown->gallery->result;
    plot errors = {.shown = shown, .x = result->time};
    PD_TRY(pd_result_require(result, "energy_error_history", PD_PER_SAMPLE, &errors.y, error));
    PD_TRY(pd_result_require(result, "energy_scale", PD_PER_MEMBER, &errors.divisor, error));
    pd_axis y = {.name = {"relative energy error"}, .unit = ""};
    const bool has_ends = pd_gallery_apply_scale(shown->gallery, PD_LINEAR, &y);
    errors.drops_sign = y.spacing == PD_LOGARITHMIC;
    if (errors.drops_sign)
        y.name = (pd_label){"size of the relative energy error"};
    pd_extent times, values;
    measure(&errors, &times, &values);
    const bool is_zero = values.least == 0 && values.most == 0;
    if (!has_ends && is_zero)
        values = (pd_extent){-DBL_EPSILON, DBL_EPSILON, DBL_EPSILON};
    if (!has_ends)
        pd_axis_cover(&y, errors.drops_sign ? values.least_positive : values.least, values.most,
                      MARGIN);
    pd_figure figure = figure_against_time("Energy error", &errors, &y);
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

static pd_status draw_trace(const cast *shown, pd_error *error)
{
    const pd_result *result = shown->gallery->result;
    plot trace = {.shown = shown};
    PD_TRY(pd_result_require(result, "trace_x", PD_PER_SAMPLE, &trace.x, error));
    PD_TRY(pd_result_require(result, "trace_y", PD_PER_SAMPLE, &trace.y, error));
    pd_axis y = {.name = {"y"}, .unit = trace.y->units};
    pd_figure figure = figure_against_time("Trace", &trace, &y);
    figure.x = (pd_axis){.name = {"x"}, .unit = trace.x->units};
    pd_extent across, up;
    measure(&trace, &across, &up);
    pd_axis_cover(&figure.x, across.least, across.most, MARGIN);
    pd_axis_cover(&y, up.least, up.most, MARGIN);

    const double longer = fmax(figure.x.to - figure.x.from, y.to - y.from);
    figure.width = TRACE_SIDE * widen(&figure.x, longer / 2) / longer;
    figure.height = TRACE_SIDE * widen(&y, longer / 2) / longer;
    if (!(figure.width >= 1 && figure.height >= 1)) /* the lengths overflowed or vanished */
        figure.width = figure.height = TRACE_SIDE;
    figure.keeps_shape = true;
    return pd_gallery_add_figure(shown->gallery, "trace", &figure, error);
}

pd_status pd_draw_trajectories(pd_gallery *gallery, const void *variant, pd_error *error)
{
    (void)variant;
    cast shown = {.gallery = gallery};
    choose_members(&shown);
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
