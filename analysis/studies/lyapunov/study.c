/* The Lyapunov study: figures of each indicator over the ensemble and of its convergence for a few
 * members, and the summary. */
#include "analysis/analysis.h"
#include "analysis/drawing/pen.h"
#include "analysis/plot/curves.h"
#include "analysis/plot/limits.h"
#include "analysis/plot/quantity.h"
#include "analysis/stats/elapsed.h"
#include "analysis/studies/lyapunov/chaotic.h"
#include "analysis/studies/lyapunov/dimension.h"

/* On a chaotic orbit SALI and GALI decay exponentially to 0. Their axis stops at this value. */
static const double LEAST_ALIGNMENT = 1e-16;
static const double LEAST_MEGNO = 1, REGULAR_MEGNO = 2;
enum { MOST_PANELS = 5, FEW_MEMBERS = 16 };

static pd_axis axis_of(const pd_plot_context *plot, const pd_chaos_indicator *indicator)
{
    const double floors[] = {
        [PD_EXPONENT] = 0, [PD_ALIGNMENT] = LEAST_ALIGNMENT, [PD_GROWTH_FACTOR] = LEAST_MEGNO};
    return (pd_axis){.name = pd_plot_label(plot, indicator->name, indicator->symbol),
                     .unit = indicator->units,
                     .spacing = indicator->kind == PD_EXPONENT ? PD_LINEAR : PD_LOGARITHMIC,
                     .floor = floors[indicator->kind]};
}

static pd_label part_name(const pd_plot_context *plot, const pd_chaos_indicator *indicator,
                          size_t part)
{
    return pd_label_subscript(axis_of(plot, indicator).name.text, indicator->first_number + part);
}

/* ---- At the end ---- */

static pd_status draw_values(pd_plot_context *plot, const pd_chaos_indicators *found, size_t index,
                             pd_error *error)
{
    const pd_chaos_indicator *indicator = &found->each[index];
    const size_t count = indicator->part_count;
    pd_slice *slices = pd_result_alloc(plot->result, count, sizeof *slices);
    pd_part *parts = pd_result_alloc(plot->result, count, sizeof *parts);
    if (!slices || !parts)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        slices[i] = pd_indicator_part(indicator, i);
        parts[i].values = pd_slice_series(&slices[i]);
        parts[i].tag = pd_label_print("%zu", indicator->first_number + i);
        if (indicator->numbered)
            parts[i].name = part_name(plot, indicator, i);
    }
    const size_t members = plot->result->member_count;
    const bool is_sample = found->chaotic && plot->result->axis_count == 0 && members > FEW_MEMBERS;
    const pd_estimate fraction =
        is_sample ? pd_chaotic_fraction(found->chaotic, 0, members) : (pd_estimate){NAN, NAN};
    const pd_label subtitle =
        pd_label_print("chaotic fraction %s", pd_label_estimate(fraction).text);
    const pd_label marked = pd_label_print("chaotic: %s", pd_labelled_rule(plot, found));
    const pd_plot_quantity quantity = {.plot = plot,
                                       .title = indicator->title,
                                       .subtitle = isfinite(fraction.value) ? subtitle.text : NULL,
                                       .axis = axis_of(plot, indicator),
                                       .name = indicator->name,
                                       .is_main = index == 0,
                                       .includes_zero = true,
                                       .parts = parts,
                                       .part_count = count,
                                       .missing[PD_STATUS_FAILED] =
                                           pd_no_verdict_legend(plot->result),
                                       .marks = found->chaotic,
                                       .marked = marked.text,
                                       .unmarked = "regular"};
    return pd_draw_quantity(&quantity, indicator->name, error);
}

/* ---- Against time ---- */

typedef struct {
    const pd_selection *shown;
    const pd_chaos_indicator *indicator;
    double transient;
    size_t parts_in_panel;
} convergence;

static pd_curves curves_of(const convergence *self, size_t part)
{
    pd_curves lines = pd_selection_curves(self->shown, self->shown->plot->result->time,
                                          self->indicator->history, part);
    for (size_t i = 0; i < lines.count; i++)
        lines.curves[i].x = pd_slice_of_elapsed(lines.curves[i].x.variable, self->transient);
    return lines;
}

/* The reference line for a regular orbit: MEGNO tends to 2, and an exponent falls as ln(1 + t) / t.
 * NaN where no line is drawn. */
static double regular_value(const convergence *self, const pd_axis *y, double time)
{
    if (self->indicator->kind == PD_GROWTH_FACTOR)
        return REGULAR_MEGNO;
    const bool falls = self->indicator->kind == PD_EXPONENT && y->spacing == PD_LOGARITHMIC;
    return falls ? log1p(time) / time : NAN;
}

static void paint_convergence(const void *context, const pd_panel *panel)
{
    enum { GUIDE_POINTS = 100 };
    const convergence *self = context;
    pd_pen guide = pd_guide_pen(panel);
    for (int i = 0; i <= GUIDE_POINTS; i++) {
        const double time = pd_axis_value(panel->x, (double)i / GUIDE_POINTS);
        pd_pen_plot(&guide, time, regular_value(self, panel->y, time));
    }
    pd_pen_lift(&guide);
    for (size_t i = 0; i < self->parts_in_panel; i++) {
        const pd_curves lines = curves_of(self, panel->index * self->parts_in_panel + i);
        pd_curves_paint(&lines, panel);
    }
}

static pd_axis convergence_axis(const convergence *self, size_t panel, bool is_main)
{
    const pd_chaos_indicator *indicator = self->indicator;
    const pd_plot_context *plot = self->shown->plot;
    pd_axis axis = axis_of(plot, indicator);
    pd_bounds bounds = PD_NO_BOUNDS;
    bool ends_positive = true;
    for (size_t i = 0; i < self->parts_in_panel; i++) {
        const pd_curves lines = curves_of(self, panel * self->parts_in_panel + i);
        for (const pd_plot_curve *at = lines.curves; at < lines.curves + lines.count; at++) {
            pd_bounds_add_series(&bounds, pd_slice_series(&at->y));
            ends_positive &= !(pd_slice_at(&at->y, at->y.count - 1) <= 0);
        }
    }
    if (indicator->numbered && self->parts_in_panel == 1)
        axis.name = part_name(plot, indicator, panel);
    if (indicator->kind == PD_EXPONENT && ends_positive)
        axis.spacing = PD_LOGARITHMIC;
    if (indicator->kind == PD_GROWTH_FACTOR) {
        axis.floor = LEAST_MEGNO / 10;
        pd_bounds_add(&bounds, REGULAR_MEGNO);
    }
    if (!(is_main ? pd_apply_user_scale(plot, indicator->name, axis.spacing, &axis)
                  : pd_apply_limits(plot, indicator->name, &axis)))
        pd_cover_bounds(&axis, bounds, 0.05);
    return axis;
}

static pd_status draw_convergence(const pd_selection *shown, const pd_chaos_indicator *indicator,
                                  bool is_main, pd_error *error)
{
    pd_result *result = shown->plot->result;
    /* Exponents share one panel, which shows that they come in pairs of opposite sign. */
    const bool has_panels = indicator->kind == PD_ALIGNMENT && indicator->part_count <= MOST_PANELS;
    const convergence self = {shown, indicator, fmax(pd_result_number(result, "transient"), 0),
                              has_panels ? 1 : indicator->part_count};
    pd_axis y[MOST_PANELS];
    pd_figure figure = pd_default_figure(indicator->title, y, paint_convergence, &self);
    pd_stack_panels(&figure, indicator->part_count / self.parts_in_panel);
    for (size_t i = 0; i < figure.panel_count; i++)
        y[i] = convergence_axis(&self, i, is_main);
    figure.x = (pd_axis){.name = pd_elapsed_label(shown->plot, "time", NULL),
                         .unit = result->time_unit,
                         .spacing = PD_LOGARITHMIC};
    if (self.transient > 0)
        figure.x.name =
            pd_label_print("%s since the transient", pd_plot_label(shown->plot, "time", NULL).text);
    const pd_slice times = pd_slice_of_elapsed(result->time, self.transient);
    pd_axis_cover(&figure.x, pd_slice_at(&times, 0), result->time_limit - self.transient, 0);
    pd_apply_limits(shown->plot, "time", &figure.x);

    pd_legend_entry legend[PD_MOST_SHOWN + 1];
    figure.legend = legend;
    figure.legend_break = figure.legend_count = pd_selection_legend(shown, legend);
    if (!isnan(regular_value(&self, y, 1)))
        legend[figure.legend_count++] =
            pd_guide_legend(indicator->kind == PD_EXPONENT ? "ln(1 + t) / t, as on a regular orbit"
                                                           : "2, the limit on a regular orbit");
    figure.caption = shown->note.text;
    return pd_save_figure(shown->plot, indicator->history->name, &figure, error);
}

static pd_status draw_histories(pd_plot_context *plot, const pd_chaos_indicators *found,
                                pd_error *error)
{
    pd_selection shown;
    pd_select_members(&shown, plot);
    for (size_t i = 0; i < found->count; i++)
        if (found->each[i].history)
            PD_TRY(draw_convergence(&shown, &found->each[i], i == 0, error));
    return PD_OK;
}

/* The figure that best suits the ensemble is drawn first, and so becomes the main figure. */
static pd_status draw(pd_plot_context *plot, pd_error *error)
{
    const pd_result *result = plot->result;
    pd_chaos_indicators found;
    PD_TRY(pd_find_indicators(plot->result, &found, error));
    const bool are_few = result->axis_count == 0 && result->member_count <= FEW_MEMBERS;
    const bool has_fractions = result->axis_count > 0 && result->has_member_dimension;
    if (result->time && are_few)
        PD_TRY(draw_histories(plot, &found, error));
    if (has_fractions)
        PD_TRY(pd_draw_chaotic_fraction(plot, &found, error));
    for (size_t i = 0; i < found.count; i++)
        if (found.each[i].values)
            PD_TRY(draw_values(plot, &found, i, error));
    if (result->axis_count > 0 && !has_fractions && found.chaotic)
        PD_TRY(pd_draw_chaotic_cells(plot, &found, error));
    return result->time && !are_few ? draw_histories(plot, &found, error) : PD_OK;
}

/* ---- The summary ---- */

/* Parts are named as `chaotic_if` names them, such as gali3. */
static pd_status summarise_indicator(pd_summary *summary, const pd_chaos_indicator *indicator,
                                     pd_error *error)
{
    for (size_t part = 0; indicator->values && part < indicator->part_count; part++) {
        const pd_label name =
            pd_label_print("%s%.0zu", indicator->name, indicator->first_number + part);
        const pd_slice values = pd_indicator_part(indicator, part);
        pd_spread spread;
        PD_TRY(
            pd_summary_add_quantiles(summary, name.text, pd_slice_series(&values), &spread, error));
        pd_text_print(summary->prose, "%s: ", name.text);
        pd_summary_say_spread(summary, spread, indicator->values->units);
        pd_text_add(summary->prose, "\n");
    }
    return PD_OK;
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    pd_chaos_indicators found;
    PD_TRY(pd_find_indicators(summary->result, &found, error));
    for (size_t i = 0; i < found.count; i++)
        PD_TRY(summarise_indicator(summary, &found.each[i], error));
    pd_chaos_indicator dimension = {PD_KAPLAN_YORKE, .part_count = 1};
    if (pd_result_find(summary->result, PD_KAPLAN_YORKE))
        PD_TRY(pd_result_require(summary->result, PD_KAPLAN_YORKE, PD_PER_MEMBER, &dimension.values,
                                 error));
    PD_TRY(summarise_indicator(summary, &dimension, error));
    if (!found.chaotic)
        return PD_OK;

    const pd_estimate fraction = pd_chaotic_fraction(found.chaotic, 0, found.chaotic->count);
    pd_json_set_text(summary->json, "chaotic_if", found.rule);
    pd_text_print(summary->prose, "chaotic if %s: ", found.rule);
    pd_summary_add_counts(summary, "chaotic", pd_slice_of(found.chaotic), 0);
    pd_summary_add_estimate(summary, "chaotic_fraction", fraction);
    if (found.chaotic->count > 1 && isfinite(fraction.value))
        pd_summary_say_estimate(summary, "; chaotic fraction ", fraction);
    pd_text_add(summary->prose, "\n");
    return PD_OK;
}

static pd_status derive(pd_result *result, pd_error *error)
{
    PD_TRY(pd_derive_chaotic_fraction(result, error));
    return pd_derive_kaplan_yorke(result, error);
}

const pd_analysis pd_lyapunov_analysis = {
    derive,
    summarise,
    draw,
    .picture_stems = "lyapunov lyapunov_history spectrum spectrum_history ftle ftle_history sali "
                     "sali_history gali gali_history megno megno_history chaotic "
                     "chaotic_fraction " PD_EXIT_STEMS,
    .names.further = "chaotic_fraction " PD_KAPLAN_YORKE,
    .names.logarithmic = "time sali gali megno"};
