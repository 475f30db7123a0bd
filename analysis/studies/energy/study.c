/* The energy study, which compares integrators: figures of the energy error against time, over the
 * members and against cost, and the summary. */
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/drawing/pen.h"
#include "analysis/plot/curves.h"
#include "analysis/plot/limits.h"
#include "analysis/plot/quantity.h"
#include "analysis/stats/elapsed.h"
#include "analysis/studies/energy/integrators.h"

static const double GUIDE_OFFSET = 4; /* a reference line ends this factor below its curve */
enum { GUIDE_COUNT = 2 };

typedef struct {
    pd_plot_context *plot;
    pd_integrator_errors *each;
    size_t count;
    pd_slice times;          /* elapsed */
    pd_legend_entry *legend; /* space for each integrator and each reference line */
} comparison;

static const char *growth_name(pd_growth_kind kind)
{
    static const char *const names[] = {"undetermined", "bounded", "random walk", "drift"};
    return names[kind];
}

static pd_axis time_axis(const comparison *self)
{
    pd_axis axis = {.name = pd_elapsed_label(self->plot, "time", NULL),
                    .unit = self->plot->result->time_unit,
                    .spacing = PD_LOGARITHMIC};
    pd_axis_cover(&axis, pd_slice_at(&self->times, 0), self->plot->result->time_limit, 0);
    pd_apply_limits(self->plot, "time", &axis);
    return axis;
}

/* Saves a figure whose caption gives each integrator's settings, and then `note`. */
static pd_status add_figure(const comparison *self, const char *name, pd_figure *figure,
                            const char *note, pd_error *error)
{
    pd_text caption = {0};
    for (const pd_integrator_errors *at = self->each; at < self->each + self->count; at++) {
        const size_t failed = !at->statuses.variable
                                  ? 0
                                  : pd_count_code(at->statuses.variable, at->statuses.first,
                                                  at->statuses.count, PD_STATUS_FAILED);
        pd_text_print(&caption, "%s%s: %s", at > self->each ? "; " : "", at->label,
                      at->description);
        if (failed > 0)
            pd_text_print(&caption, " (%zu failed)", failed);
    }
    pd_text_print(&caption, "\n%s", note);
    figure->caption = pd_text_string(&caption);
    const pd_status status =
        caption.failed ? pd_out_of_memory(error) : pd_save_figure(self->plot, name, figure, error);
    pd_text_free(&caption);
    return status;
}

/* ---- The size against time ---- */

/* NaN in place of 0, which a logarithmic axis cannot show. */
static double root_mean_square(const pd_integrator_errors *integrator, size_t sample)
{
    const double size = hypot(pd_slice_at(&integrator->means, sample),
                              pd_slice_at(&integrator->deviations, sample));
    return size > 0 ? size : NAN;
}

static void read_sizes(const void *integrator, size_t first, size_t count, double *sizes)
{
    for (size_t i = 0; i < count; i++)
        sizes[i] = root_mean_square(integrator, first + i);
}

static pd_series sizes_of(const pd_integrator_errors *integrator)
{
    return (pd_series){read_sizes, integrator, 0, integrator->means.count};
}

/* A reference line: last (t / time_limit)^exponent. */
typedef struct {
    double exponent, last;
    pd_legend_entry entry;
} power_law;

/* The final value of a reference line, below the least final error among integrators with that kind
 * of growth. If there are none, an optional line gets NaN, and another goes below the least error
 * of all. */
static double guide_end(const comparison *self, pd_growth_kind kind, bool is_optional)
{
    double of_kind = NAN, of_all = NAN;
    for (const pd_integrator_errors *at = self->each; at < self->each + self->count; at++) {
        const double last = root_mean_square(at, at->means.count - 1);
        of_kind = at->growth.kind == kind ? fmin(of_kind, last) : of_kind;
        of_all = fmin(of_all, last);
    }
    return (isnan(of_kind) && !is_optional ? of_all : of_kind) / GUIDE_OFFSET;
}

static void place_guides(const comparison *self, power_law *guides)
{
    guides[0] =
        (power_law){0.5, guide_end(self, PD_GROWTH_RANDOM_WALK, false), pd_guide_legend("∝ √t")};
    guides[1] = (power_law){1, guide_end(self, PD_GROWTH_DRIFT, true), pd_guide_legend("∝ t")};
    guides[1].entry.shape = PD_LEGEND_DOTS;
}

static void paint_sizes(const void *context, const pd_panel *panel)
{
    enum { GUIDE_POINTS = 64 };
    const comparison *self = context;
    const pd_series times = pd_slice_series(&self->times);
    for (size_t i = 0; i < self->count; i++)
        pd_paint_band(panel, times, sizes_of(&self->each[i]),
                      pd_slice_series(&self->each[i].largest), pd_distinct_colour(i));
    for (size_t i = 0; i < self->count; i++)
        pd_paint_line(panel, times, sizes_of(&self->each[i]), pd_distinct_colour(i));

    power_law guides[GUIDE_COUNT];
    place_guides(self, guides);
    for (const power_law *at = guides; at < guides + GUIDE_COUNT; at++) {
        pd_pen pen = pd_guide_pen(panel);
        pen.pattern = at->entry.shape;
        for (int i = GUIDE_POINTS / 4; i <= GUIDE_POINTS; i++) {
            const double time = pd_axis_value(panel->x, (double)i / GUIDE_POINTS);
            pd_pen_plot(&pen, time,
                        at->last * pow(time / self->plot->result->time_limit, at->exponent));
        }
        pd_pen_lift(&pen);
    }
}

static pd_label describe_growth(const pd_integrator_errors *integrator)
{
    const pd_growth growth = integrator->growth;
    if (growth.kind == PD_GROWTH_UNDETERMINED)
        return pd_label_print("%s", integrator->label);
    const pd_label exponent = pd_label_print(" (%s)", pd_label_estimate(growth.exponent).text);
    return pd_label_print("%s: %s%s", integrator->label, growth_name(growth.kind),
                          growth.kind == PD_GROWTH_BOUNDED ? "" : exponent.text);
}

static pd_status draw_sizes(const comparison *self, pd_error *error)
{
    pd_axis y = {.name = pd_plot_label(self->plot, "energy_error", "relative energy error"),
                 .unit = ""};
    pd_figure figure = pd_default_figure("Growth of the energy error", &y, paint_sizes, self);
    pd_bounds bounds = PD_NO_BOUNDS;
    for (size_t i = 0; i < self->count; i++) {
        pd_bounds_add_series(&bounds, sizes_of(&self->each[i]));
        pd_bounds_add_series(&bounds, pd_slice_series(&self->each[i].largest));
        self->legend[i] = (pd_legend_entry){describe_growth(&self->each[i]), pd_distinct_colour(i),
                                            PD_LEGEND_LINE};
    }
    figure.legend_break = figure.legend_count = self->count;
    power_law guides[GUIDE_COUNT];
    place_guides(self, guides);
    for (const power_law *at = guides; at < guides + GUIDE_COUNT; at++)
        if (isfinite(at->last)) {
            self->legend[figure.legend_count++] = at->entry;
            pd_bounds_add(&bounds, at->last);
        }
    if (!pd_apply_user_scale(self->plot, "energy_error", PD_LOGARITHMIC, &y))
        pd_cover_bounds(&y, bounds, 0.06);
    figure.x = time_axis(self);
    figure.height = 270;
    figure.legend = self->legend;
    figure.subtitle = bounds.most == 0 ? "exactly 0 at every sample" : NULL;
    const size_t members = pd_count_started(self->plot->result);
    const pd_label note = pd_label_print(
        "Lines: root mean square over %zu members. Shading: up to the largest", members);
    return add_figure(self, "energy_error", &figure, members > 1 ? note.text : "", error);
}

/* ---- The signed error against time ---- */

static void paint_quantiles(const void *context, const pd_panel *panel)
{
    const comparison *self = context;
    const pd_integrator_errors *integrator = &self->each[panel->index];
    const pd_series times = pd_slice_series(&self->times);
    const pd_colour colour = pd_distinct_colour(panel->index);
    for (size_t i = 0; i < PD_ERROR_LEVELS / 2; i++)
        pd_paint_band(panel, times, pd_slice_series(&integrator->quantiles[i]),
                      pd_slice_series(&integrator->quantiles[PD_ERROR_LEVELS - 1 - i]), colour);
    pd_paint_line(panel, times, pd_slice_series(&integrator->means), colour);
}

static pd_status draw_quantiles(const comparison *self, pd_error *error)
{
    pd_axis *y = pd_result_alloc(self->plot->result, self->count, sizeof *y);
    if (!y)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < self->count; i++) {
        pd_bounds bounds = PD_NO_BOUNDS;
        pd_bounds_add(&bounds, 0);
        pd_bounds_add_series(&bounds, pd_slice_series(&self->each[i].means));
        for (size_t level = 0; level < PD_ERROR_LEVELS; level++)
            pd_bounds_add_series(&bounds, pd_slice_series(&self->each[i].quantiles[level]));
        y[i] = (pd_axis){.name = pd_label_print("%s", self->each[i].label), .unit = ""};
        pd_cover_bounds(&y[i], bounds, 0.08);
        pd_apply_limits(self->plot, "energy_error_quantile", &y[i]);
    }
    const pd_label title =
        pd_plot_label(self->plot, "energy_error_quantile", "Signed relative energy error");
    pd_figure figure = pd_default_figure(title.text, y, paint_quantiles, self);
    figure.x = time_axis(self);
    pd_stack_panels(&figure, self->count);
    const size_t members = pd_count_started(self->plot->result);
    const pd_label note = pd_label_print(
        "Lines: mean over %zu members. Shading: the middle 50%% and 90%% of them", members);
    return add_figure(self, "energy_error_quantile", &figure, members > 1 ? note.text : "", error);
}

/* ---- Against cost ---- */

typedef struct {
    double cost, errors[3]; /* the median cost; the least, median and greatest error */
} cost_point;

typedef struct {
    size_t count;
    cost_point *each;
} cost_points;

static void paint_costs(const void *context, const pd_panel *panel)
{
    const cost_points *all = context;
    for (size_t i = 0; i < all->count; i++) {
        const cost_point *at = &all->each[i];
        pd_draw_error_bar(panel, pd_distinct_colour(i), pd_axis_fraction(panel->x, at->cost),
                          at->errors[0], at->errors[1], at->errors[2]);
    }
}

static pd_status draw_costs(const comparison *self, pd_error *error)
{
    const cost_points all = {self->count,
                             pd_result_alloc(self->plot->result, self->count, sizeof(cost_point))};
    if (!all.each)
        return pd_out_of_memory(error);
    pd_bounds costs = PD_NO_BOUNDS, errors = PD_NO_BOUNDS;
    for (size_t i = 0, present = 0; i < self->count; i++) {
        PD_TRY(pd_quantiles(pd_slice_series(&self->each[i].evaluations), (double[]){0.5}, 1,
                            &all.each[i].cost, &present, error));
        PD_TRY(pd_quantiles(pd_slice_series(&self->each[i].largest_errors), (double[]){0, 0.5, 1},
                            3, all.each[i].errors, &present, error));
        pd_bounds_add(&costs, all.each[i].cost);
        pd_bounds_add_series(&errors, pd_series_of(all.each[i].errors, 3));
        self->legend[i] = (pd_legend_entry){pd_label_print("%s", self->each[i].label),
                                            pd_distinct_colour(i), PD_LEGEND_DOT};
    }
    pd_axis y = {
        .name = pd_plot_label(self->plot, "largest_energy_error", "largest relative energy error"),
        .unit = "",
        .spacing = PD_LOGARITHMIC};
    pd_figure figure = pd_default_figure("Energy error against cost", &y, paint_costs, &all);
    figure.x = (pd_axis){
        .name = pd_plot_label(self->plot, "evaluations", "evaluations of the forces, per member"),
        .unit = "",
        .spacing = PD_LOGARITHMIC};
    pd_cover_bounds(&figure.x, costs, 0.15);
    pd_cover_bounds(&y, errors, 0.1);
    pd_apply_limits(self->plot, "evaluations", &figure.x);
    pd_apply_limits(self->plot, "largest_energy_error", &y);
    figure.legend = self->legend;
    figure.legend_count = self->count;
    const pd_label note = {"Dots: medians over the members. Bars: from the least to the greatest"};
    return add_figure(
        self, "energy_cost", &figure,
        pd_note_on_floor(pd_count_started(self->plot->result) > 1 ? note : (pd_label){""}, &y,
                         errors)
            .text,
        error);
}

/* ---- Over the members ---- */

/* The integrator's part of a file name: its label, or its number if the label has unsafe characters
 * such as a slash. */
static pd_label tag_of(const pd_integrator_errors *integrator, size_t index)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    const char *label = integrator->label;
    return label[0] && !label[strspn(label, plain)] ? pd_label_print("%s", label)
                                                    : pd_label_print("+%zu", index + 1);
}

static pd_part part_of(const comparison *self, size_t index, const pd_slice *values)
{
    return (pd_part){pd_slice_series(values), pd_label_print("%s", self->each[index].label),
                     tag_of(&self->each[index], index)};
}

/* Signed errors of very different sizes cannot share a linear axis. So each integrator gets its own
 * histogram, and one logarithmic histogram compares the absolute errors. */
static pd_status draw_final_errors(const comparison *self, pd_part *parts, pd_error *error)
{
    pd_slice *sizes = pd_result_alloc(self->plot->result, self->count, sizeof *sizes);
    if (!sizes)
        return pd_out_of_memory(error);
    static const char variable[] = "final_energy_error";
    pd_plot_quantity quantity = {
        .plot = self->plot,
        .title = "Energy error at the end",
        .axis = {.name = pd_plot_label(self->plot, variable, "relative energy error"), .unit = ""},
        .name = variable,
        .part_count = 1};
    for (size_t i = 0; i < self->count; i++) {
        const pd_part part = part_of(self, i, &self->each[i].final_errors);
        const pd_label name = pd_label_print("final_energy_error%s%s", self->count > 1 ? "." : "",
                                             self->count > 1 ? part.tag.text : "");
        quantity.parts = &part;
        quantity.subtitle = self->each[i].description;
        PD_TRY(pd_draw_distribution(&quantity, name.text, error));
        sizes[i] = self->each[i].final_errors;
        sizes[i].drops_sign = true;
        parts[i] = part_of(self, i, &sizes[i]);
    }
    quantity.axis.name = pd_label_print(
        "size of %s", pd_plot_label(self->plot, variable, "the relative energy error").text);
    quantity.name = ""; /* the limits are those of the signed errors */
    quantity.axis.spacing = PD_LOGARITHMIC;
    quantity.subtitle = NULL;
    quantity.parts = parts;
    quantity.part_count = self->count;
    return self->count > 1 ? pd_draw_distribution(&quantity, "final_energy_error", error) : PD_OK;
}

static pd_status draw_grid(const comparison *self, pd_part *parts, pd_error *error)
{
    for (size_t i = 0; i < self->count; i++) {
        parts[i] = part_of(self, i, &self->each[i].largest_errors);
        parts[i].name = pd_label_print("%s: %s", self->each[i].label, self->each[i].description);
    }
    const pd_plot_quantity quantity = {
        .plot = self->plot,
        .title = "Largest energy error",
        .axis = {.name = pd_plot_label(self->plot, "largest_energy_error", "relative energy error"),
                 .unit = "",
                 .spacing = PD_LOGARITHMIC},
        .name = "largest_energy_error",
        .is_main = true,
        .parts = parts,
        .part_count = self->count};
    return pd_draw_quantity(&quantity, "largest_energy_error", error);
}

static pd_status draw(pd_plot_context *plot, pd_error *error)
{
    pd_result *result = plot->result;
    comparison self = {.plot = plot};
    PD_TRY(pd_find_integrator_errors(result, &self.each, &self.count, error));
    self.times = pd_slice_of_elapsed(result->time, 0);
    self.legend = pd_result_alloc(result, self.count + GUIDE_COUNT, sizeof *self.legend);
    pd_part *parts = pd_result_alloc(result, self.count, sizeof *parts);
    if (!self.legend || !parts)
        return pd_out_of_memory(error);
    PD_TRY(draw_sizes(&self, error));
    PD_TRY(draw_quantiles(&self, error));
    const bool has_largest = self.each->largest_errors.variable;
    if (has_largest && self.each->evaluations.variable)
        PD_TRY(draw_costs(&self, error));
    if (self.each->final_errors.variable)
        PD_TRY(draw_final_errors(&self, parts, error));
    return has_largest && result->axis_count > 0 ? draw_grid(&self, parts, error) : PD_OK;
}

/* ---- The summary ---- */

static pd_status add_spread(pd_summary *summary, const char *key, const pd_slice *values,
                            pd_spread *spread, pd_error *error)
{
    *spread = (pd_spread){0};
    return values->variable
               ? pd_summary_add_quantiles(summary, key, pd_slice_series(values), spread, error)
               : PD_OK;
}

static pd_status summarise_integrator(pd_summary *summary, const pd_integrator_errors *integrator,
                                      pd_error *error)
{
    pd_spread steps, errors, unused;
    pd_json_set_text(summary->json, "description", integrator->description);
    pd_text_print(summary->prose, "%s (%s): ", integrator->label, integrator->description);
    if (integrator->statuses.variable)
        pd_summary_add_counts(summary, "status", integrator->statuses, 0);
    PD_TRY(add_spread(summary, "step", &integrator->steps, &steps, error));
    PD_TRY(add_spread(summary, "evaluations", &integrator->evaluations, &unused, error));
    PD_TRY(add_spread(summary, "final_relative_error", &integrator->final_errors, &unused, error));
    PD_TRY(
        add_spread(summary, "largest_relative_error", &integrator->largest_errors, &errors, error));
    pd_summary_add_estimate(summary, "growth_exponent", integrator->growth.exponent);
    pd_json_set_text(summary->json, "growth", integrator->growth_code);

    if (steps.count > 0)
        pd_summary_say_time(summary, steps.least < steps.most ? "; median step " : "; step ",
                            steps.median);
    pd_text_print(summary->prose, "\n    %s", growth_name(integrator->growth.kind));
    if (isfinite(integrator->growth.exponent.value))
        pd_summary_say_estimate(summary, ", with growth exponent ", integrator->growth.exponent);
    if (errors.count > 0)
        pd_text_print(summary->prose, "; largest relative error %s",
                      pd_rounded(errors.most, 2).text);
    pd_text_add(summary->prose, "\n");
    return PD_OK;
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    pd_integrator_errors *integrators = NULL;
    size_t count = 0;
    PD_TRY(pd_find_integrator_errors(summary->result, &integrators, &count, error));
    const pd_summary all = pd_summary_section(summary, "integrators");
    for (size_t i = 0; i < count; i++) {
        pd_summary one = pd_summary_section(&all, integrators[i].label);
        PD_TRY(summarise_integrator(&one, &integrators[i], error));
    }
    return PD_OK;
}

const pd_analysis pd_energy_analysis = {
    pd_derive_energy_statistics,
    summarise,
    draw,
    .picture_stems = "energy_error energy_error_quantile energy_cost final_energy_error* "
                     "largest_energy_error* " PD_EXIT_STEMS,
    .names.further = "energy_error_quantile",
    .names.logarithmic = "time energy_error largest_energy_error evaluations"};
