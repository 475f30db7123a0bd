/* The trajectory study: figures of the selected members against time, their trace, and the
 * summary. */

#include <float.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/drawing/pen.h"
#include "analysis/plot/curves.h"
#include "analysis/plot/limits.h"
#include "analysis/studies/trajectory/animation.h"
#include "analysis/studies/trajectory/impacts.h"
#include "model/dynamics.h"

static const double MARGIN = 0.06;
enum { MOST_PANELS = PD_MAX_CONSTRAINTS }; /* also at least the number of coordinates */

/* Panels against time, one below the other. */
typedef struct {
    const pd_selection *shown;
    pd_impacts impacts;
    size_t count;
    pd_curves *contents;
    pd_axis *axes;
} time_panels;

static void paint_history(const void *context, const pd_panel *panel)
{
    const time_panels *self = context;
    pd_mark_impacts(&self->impacts, self->shown, panel);
    pd_curves_paint(&self->contents[panel->index], panel);
}

/* Adds a panel of the variable against time, in multiples of `unit`. */
static void add_panel(time_panels *self, pd_variable *variable, size_t part, pd_axis axis,
                      double unit)
{
    pd_curves *lines = &self->contents[self->count];
    *lines = pd_selection_curves(self->shown, variable->result->time, variable, part);
    for (size_t i = 0; i < lines->count; i++)
        lines->curves[i].y.divisor = unit;
    const pd_bounds values = pd_curves_bounds(lines, PD_UP);
    pd_axis_cover(&axis, values.least, values.most, MARGIN);
    if (pd_apply_limits(self->shown->plot, variable->name, &axis)) {
        axis.from /= unit;
        axis.to /= unit;
    }
    self->axes[self->count++] = axis;
}

/* Draws the panels that were added, and removes them. */
static pd_status draw_panels(time_panels *self, const char *name, const char *title,
                             const char *subtitle, pd_error *error)
{
    pd_legend_entry legend[PD_MOST_SHOWN + 1];
    pd_figure figure = pd_default_figure(title, self->axes, paint_history, self);
    figure.subtitle = subtitle;
    figure.x = pd_time_axis(self->shown->plot);
    pd_stack_panels(&figure, self->count);
    const pd_label note = pd_note_on_impacts(&self->impacts, self->shown);
    figure.caption = note.text;
    figure.legend = legend;
    figure.legend_count = pd_selection_legend(self->shown, legend);
    if (pd_selection_has_impacts(&self->impacts, self->shown))
        legend[figure.legend_count++] = (pd_legend_entry){{"impact"}, PD_BLACK, PD_LEGEND_TICK};
    self->count = 0;
    return pd_save_figure(self->shown->plot, name, &figure, error);
}

/* If the coordinate was not kept, its unit is inferred from the rate's. */
static const char *unit_of_coordinate(const pd_result *result, const pd_variable *rate,
                                      const char *name)
{
    const pd_variable *coordinate = pd_result_find(result, name);
    return coordinate                                        ? coordinate->units
           : strncmp(rate->units, "rad", strlen("rad")) == 0 ? "rad"
                                                             : "";
}

static pd_status add_rate(time_panels *self, const char *name, pd_error *error)
{
    const pd_plot_context *plot = self->shown->plot;
    pd_result *result = plot->result;
    pd_variable *rate = NULL;
    PD_TRY(pd_result_require(result, pd_label_print("%s_dot", name).text, PD_PER_SAMPLE, &rate,
                             error));
    pd_label *unit = pd_result_alloc(result, 1, sizeof *unit);
    if (!unit)
        return pd_out_of_memory(error);
    const char *units = unit_of_coordinate(result, rate, name);
    const bool in_degrees = strcmp(units, "rad") == 0 && plot->options.angle_unit == PD_DEGREES;
    if (units[0])
        *unit = pd_label_print("%s/%s", in_degrees ? "deg" : units,
                               result->time_unit[0] ? result->time_unit : "time");
    add_panel(self, rate, 0, (pd_axis){pd_plot_label(plot, rate->name, NULL), .unit = unit->text},
              in_degrees ? M_PI / 180 : 1);
    return PD_OK;
}

static pd_status add_coordinate(time_panels *self, const char *name, pd_error *error)
{
    const pd_plot_context *plot = self->shown->plot;
    pd_variable *coordinate = NULL;
    PD_TRY(pd_result_require(plot->result, name, PD_PER_SAMPLE, &coordinate, error));
    add_panel(self, coordinate, 0, pd_variable_axis(plot, coordinate), 1);
    return PD_OK;
}

static pd_status draw_state(time_panels *self, pd_error *error)
{
    pd_result *result = self->shown->plot->result;
    size_t count = 0;
    const char **names = pd_result_words(result, result->coordinates, &count);
    if (count == 0 || count > MOST_PANELS)
        return pd_result_refuse(result, "attribute", "coordinates_of_model", error);
    for (size_t i = 0; i < count; i++)
        PD_TRY(pd_if_kept(add_coordinate(self, names[i], error)));
    if (self->count > 0)
        PD_TRY(draw_panels(self, "coordinates", "Coordinates", NULL, error));
    for (size_t i = 0; i < count; i++)
        PD_TRY(pd_if_kept(add_rate(self, names[i], error)));
    return self->count > 0 ? draw_panels(self, "rates", "Rates", NULL, error) : PD_OK;
}

static pd_status draw_energy_error(time_panels *self, pd_error *error)
{
    const pd_selection *shown = self->shown;
    const pd_result *result = shown->plot->result;
    pd_variable *signed_errors = NULL, *scales = NULL;
    PD_TRY(pd_result_require(result, "energy_error_history", PD_PER_SAMPLE, &signed_errors, error));
    PD_TRY(pd_result_require(result, "energy_scale", PD_PER_MEMBER, &scales, error));
    const pd_label name = pd_plot_label(shown->plot, "energy_error", "relative energy error");
    add_panel(self, signed_errors, 0, (pd_axis){name, .unit = ""}, 1);
    pd_curves *errors = self->contents;
    pd_axis *y = self->axes;
    const bool has_ends = pd_apply_user_scale(shown->plot, "energy_error", PD_LINEAR, y);
    const bool drops_sign = y->spacing == PD_LOGARITHMIC;
    for (size_t i = 0; i < errors->count; i++) {
        errors->curves[i].y.divisor = pd_value(scales, shown->members[i]);
        errors->curves[i].y.drops_sign = drops_sign;
    }
    if (drops_sign)
        y->name = pd_label_print(
            "size of %s",
            pd_plot_label(shown->plot, "energy_error", "the relative energy error").text);
    pd_bounds values = pd_curves_bounds(errors, PD_UP);
    const bool is_zero = values.least == 0 && values.most == 0;
    if (!has_ends && is_zero)
        values = (pd_bounds){-DBL_EPSILON, DBL_EPSILON, DBL_EPSILON};
    if (!has_ends)
        pd_axis_cover(y, drops_sign ? values.least_positive : values.least, values.most, MARGIN);
    return draw_panels(self, "energy_error", "Energy error",
                       is_zero ? "exactly 0 at every sample" : NULL, error);
}

/* A panel for each constraint or contact whose values are not all 0. */
static pd_status draw_constraints(time_panels *self, const char *name, const char *title,
                                  pd_error *error)
{
    const pd_plot_context *plot = self->shown->plot;
    const pd_result *result = plot->result;
    const pd_label kind = pd_label_print("%.*s", (int)strcspn(name, "_"), name);
    pd_variable *values = NULL, *labels = NULL;
    if (!pd_result_find(result, name))
        return PD_OK;
    PD_TRY(pd_result_require_over(result, name, pd_label_print("* time %s", kind.text).text,
                                  &values, error));
    PD_TRY(pd_result_require_over(result, kind.text, kind.text, &labels, error));
    const char **names = pd_variable_texts(labels);
    for (size_t i = 0; names && i < labels->count && self->count < MOST_PANELS; i++) {
        const pd_curves curves = pd_selection_curves(self->shown, result->time, values, i);
        const pd_bounds bounds = pd_curves_bounds(&curves, PD_UP);
        if (bounds.least < 0 || bounds.most > 0)
            add_panel(self, values, i,
                      (pd_axis){pd_plot_label(plot, names[i], NULL), .unit = values->units}, 1);
    }
    return self->count > 0
               ? draw_panels(self, name, pd_plot_label(plot, name, title).text, NULL, error)
               : pd_result_check(result, error);
}

static void paint_trace(const void *context, const pd_panel *panel)
{
    const pd_curves *trace = context;
    pd_curves_paint(trace, panel);
    for (const pd_plot_curve *at = trace->curves; at < trace->curves + trace->count; at++) {
        pd_pen mark = {.panel = panel, .colour = PD_BLACK, .dot_radius = 3};
        pd_pen_plot(&mark, pd_slice_at(&at->x, 0), pd_slice_at(&at->y, 0));
    }
}

static pd_status draw_trace(const pd_selection *shown, pd_error *error)
{
    const pd_result *result = shown->plot->result;
    pd_variable *trace_x = NULL, *trace_y = NULL;
    PD_TRY(pd_result_require(result, "trace_x", PD_PER_SAMPLE, &trace_x, error));
    PD_TRY(pd_result_require(result, "trace_y", PD_PER_SAMPLE, &trace_y, error));
    const pd_curves trace = pd_selection_curves(shown, trace_x, trace_y, 0);
    pd_axis y = {.name = pd_plot_label(shown->plot, trace_y->name, "y"), .unit = trace_y->units};
    pd_figure figure = pd_default_figure("Trace", &y, paint_trace, &trace);
    figure.caption = shown->note.text;
    figure.x =
        (pd_axis){.name = pd_plot_label(shown->plot, trace_x->name, "x"), .unit = trace_x->units};
    pd_cover_plane(shown->plot, &figure, &y, pd_curves_bounds(&trace, PD_ACROSS),
                   pd_curves_bounds(&trace, PD_UP), MARGIN);
    pd_legend_entry legend[PD_MOST_SHOWN + 1];
    figure.legend = legend;
    figure.legend_count = pd_selection_legend(shown, legend);
    legend[figure.legend_count++] = (pd_legend_entry){{"start"}, PD_BLACK, PD_LEGEND_DOT};
    return pd_save_figure(shown->plot, "trace", &figure, error);
}

static pd_status draw(pd_plot_context *plot, pd_error *error)
{
    pd_selection shown;
    pd_select_members(&shown, plot);
    pd_result *result = plot->result;
    time_panels self = {&shown, .contents = pd_result_alloc(result, MOST_PANELS, sizeof(pd_curves)),
                        .axes = pd_result_alloc(result, MOST_PANELS, sizeof(pd_axis))};
    if (!self.contents || !self.axes)
        return pd_out_of_memory(error);
    PD_TRY(pd_find_impacts(result, &self.impacts, error));
    PD_TRY(draw_state(&self, error));
    PD_TRY(pd_if_kept(draw_energy_error(&self, error)));
    if (pd_result_find(result, "trace_x"))
        PD_TRY(pd_if_kept(draw_trace(&shown, error)));
    PD_TRY(draw_constraints(&self, "constraint_force", "Constraint forces", error));
    PD_TRY(draw_constraints(&self, "constraint_residual", "Constraint residuals", error));
    PD_TRY(draw_constraints(&self, "contact_force", "Forces of lasting contacts", error));
    PD_TRY(pd_draw_impulses(&self.impacts, &shown, error));
    const pd_status status =
        plot->options.animation == PD_NO_VIDEO ? PD_OK : pd_draw_animation(&shown, error);
    if (status == PD_NOT_KEPT)
        pd_notify(plot->listener, PD_WARNING, "there is no animation: %s", error->message);
    return pd_if_kept(status);
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    const pd_result *result = summary->result;
    if (!result->time)
        return pd_result_refuse(result, "variable", "time", error);
    pd_json_set_number(summary->json, "samples", (double)result->time->count);
    pd_text_print(summary->prose, "%zu sample%s of %s\n", result->time->count,
                  result->time->count == 1 ? "" : "s", result->coordinates);
    return pd_summarise_impacts(summary, error);
}

const pd_analysis pd_trajectory_analysis = {
    .summarise = summarise,
    .draw = draw,
    .picture_stems = "coordinates rates energy_error trace constraint_force constraint_residual "
                     "contact_force impact_impulse animation " PD_EXIT_STEMS,
    .animates_model = true};
