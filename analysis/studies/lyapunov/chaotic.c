/* Computes, stores and draws the chaotic fraction. */
#include "analysis/studies/lyapunov/chaotic.h"

#include <math.h>

#include "analysis/drawing/pen.h"
#include "analysis/plot/cells.h"
#include "analysis/plot/limits.h"
#include "analysis/studies/event_time/events.h"
#include "base/integer.h"
#include "input/fields.h"

pd_estimate pd_chaotic_fraction(pd_variable *chaotic, size_t first, size_t count)
{
    const double k = (double)pd_count_code(chaotic, first, count, PD_CHAOTIC);
    const double n = k + (double)pd_count_code(chaotic, first, count, PD_REGULAR);
    return pd_binomial_share(k, n);
}

enum { CELLS_IN_TASK = 1024 };

typedef struct {
    pd_variable *chaotic, *fractions, *errors;
} fraction_variables;

static pd_status write_fractions(void *context, size_t task, unsigned thread, pd_error *error)
{
    (void)thread;
    const fraction_variables *self = context;
    const size_t first = task * CELLS_IN_TASK, each = self->chaotic->count / self->fractions->count;
    const size_t count = pd_least(self->fractions->count - first, CELLS_IN_TASK);
    double fractions[CELLS_IN_TASK], errors[CELLS_IN_TASK];
    for (size_t i = 0; i < count; i++) {
        const pd_estimate found = pd_chaotic_fraction(self->chaotic, (first + i) * each, each);
        fractions[i] = found.value;
        errors[i] = found.error;
    }
    pd_variable_write(self->fractions, first, count, fractions);
    pd_variable_write(self->errors, first, count, errors);
    return pd_result_check(self->chaotic->result, error);
}

/* Adds a variable with a value for each cell if cells have several members, and otherwise a
 * scalar. */
static pd_variable *add_per_cell(pd_result *result, const char *name, const char *long_name)
{
    pd_variable variable = {name, long_name,
                            .rank = result->has_member_dimension ? (int)result->axis_count : 0};
    for (int i = 0; i < variable.rank; i++)
        variable.dimensions[i] = result->status->dimensions[i];
    return pd_result_add(result, variable);
}

pd_status pd_derive_chaotic_fraction(pd_result *result, pd_error *error)
{
    fraction_variables self;
    PD_TRY(pd_result_require(result, "chaotic", PD_CODE_PER_MEMBER, &self.chaotic, error));
    self.fractions = add_per_cell(result, "chaotic_fraction", "fraction of chaotic members");
    self.errors =
        add_per_cell(result, "chaotic_fraction_error", "standard error of chaotic_fraction");
    pd_result_allocate_values(result);
    PD_TRY(pd_result_check(result, error));
    return pd_parallel_for((self.fractions->count - 1) / CELLS_IN_TASK + 1, write_fractions, &self,
                           error);
}

/* ---- Pictures ---- */

enum { MOST_ERROR_BARS = 100 };

const char *pd_labelled_rule(const pd_plot_context *plot, const pd_chaos_indicators *found)
{
    const bool is_formula = pd_field(plot->study, "chaotic_if") != NULL;
    return is_formula ? pd_plot_formula(plot, found->rule) : found->rule;
}

static pd_label describe_rule(const pd_plot_context *plot, const pd_chaos_indicators *found)
{
    return pd_label_print("chaotic if %s", pd_labelled_rule(plot, found));
}

pd_legend_entry pd_no_verdict_legend(const pd_result *result)
{
    pd_legend_entry entry = pd_status_legend(PD_STATUS_FAILED);
    if (pd_has_added_exits(result))
        entry.label = (pd_label){"failed, or left too early"};
    return entry;
}

static void read_codes(const void *chaotic, size_t first, size_t count, double *codes)
{
    pd_slice_read(chaotic, first, count, codes);
    for (size_t i = 0; i < count; i++)
        codes[i] = codes[i] == PD_REGULAR || codes[i] == PD_CHAOTIC ? codes[i] : NAN;
}

pd_status pd_draw_chaotic_cells(pd_plot_context *plot, const pd_chaos_indicators *found,
                                pd_error *error)
{
    const pd_slice codes = pd_slice_of(found->chaotic);
    const pd_legend_entry kinds[] = {
        [PD_REGULAR] = {{"regular"}, pd_distinct_colour(0), PD_LEGEND_PATCH},
        [PD_CHAOTIC] = {{"chaotic"}, pd_distinct_colour(1), PD_LEGEND_PATCH}};
    const pd_label rule = describe_rule(plot, found);
    pd_cell_values cells = pd_cells_of(plot, (pd_series){read_codes, &codes, 0, codes.count});
    cells.missing[PD_STATUS_FAILED] = pd_no_verdict_legend(plot->result);
    return pd_draw_kinds(plot, "chaotic",
                         (pd_figure){.title = "Order and chaos",
                                     .subtitle = rule.text,
                                     .legend = kinds,
                                     .legend_count = PD_COUNT(kinds)},
                         &cells, error);
}

typedef struct {
    pd_cell_values cells;
    pd_variable *errors;
} fraction_plot;

static void paint_fractions(const void *context, const pd_panel *panel)
{
    const fraction_plot *self = context;
    const pd_series values = self->cells.values;
    pd_cells_paint_background(&self->cells, panel);
    pd_cells_paint_curve(&self->cells, panel, pd_distinct_colour(0));
    const size_t stride = (values.count + MOST_ERROR_BARS - 1) / MOST_ERROR_BARS;
    for (size_t cell = 0; cell < values.count; cell += stride) {
        const double value = pd_series_at(values, cell), spread = pd_value(self->errors, cell);
        if (isfinite(value))
            pd_draw_error_bar(panel, pd_distinct_colour(0),
                              pd_sweep_across(&self->cells.sweep, cell), fmax(value - spread, 0),
                              value, fmin(value + spread, 1));
    }
}

static pd_label describe_members(const pd_result *result, pd_variable *chaotic)
{
    if (!chaotic)
        return pd_label_print("Each value is of up to %zu members", result->members_per_cell);
    size_t least = SIZE_MAX, most = 0;
    for (size_t first = 0; first < chaotic->count; first += result->members_per_cell) {
        const size_t count = pd_count_code(chaotic, first, result->members_per_cell, PD_REGULAR) +
                             pd_count_code(chaotic, first, result->members_per_cell, PD_CHAOTIC);
        least = count < least ? count : least;
        most = count > most ? count : most;
    }
    const pd_label counted =
        least < most ? pd_label_print("%zu to %zu", least, most) : pd_label_print("%zu", most);
    return pd_label_print(
        "Each value is of %s members%s%s", counted.text,
        least < result->members_per_cell
            ? pd_label_print(", those of %zu that have a verdict", result->members_per_cell).text
            : "",
        result->axis_count == 1 ? "; bars are one standard error" : "");
}

static pd_status require_per_cell(const pd_result *result, const char *name, pd_variable **variable,
                                  pd_error *error)
{
    *variable = pd_result_find(result, name);
    if (*variable && (*variable)->count == result->cell_count)
        return PD_OK;
    return pd_result_refuse(result, "variable", name, error);
}

pd_status pd_draw_chaotic_fraction(pd_plot_context *plot, const pd_chaos_indicators *found,
                                   pd_error *error)
{
    const pd_result *result = plot->result;
    pd_variable *variable = NULL;
    fraction_plot self;
    PD_TRY(require_per_cell(result, "chaotic_fraction", &variable, error));
    PD_TRY(require_per_cell(result, "chaotic_fraction_error", &self.errors, error));
    const pd_slice values = pd_slice_of(variable);
    self.cells = pd_cells_of(plot, pd_slice_series(&values));
    self.cells.missing[PD_STATUS_FAILED] = pd_no_verdict_legend(result);
    pd_cells_scan(&self.cells);

    pd_axis axis = {.name = pd_plot_label(plot, variable->name, "chaotic fraction"), .unit = ""};
    pd_axis_cover(&axis, 0, 1, result->axis_count == 1 ? 0.04 : 0);
    pd_apply_limits(plot, variable->name, &axis);
    const pd_label rule = describe_rule(plot, found),
                   note = describe_members(result, found->chaotic);
    pd_legend_entry legend[PD_MISSING_COUNT];
    pd_figure figure = pd_default_figure("Chaotic fraction", &axis, paint_fractions, &self);
    figure.subtitle = rule.text;
    figure.caption = note.text;
    figure.legend = legend;
    if (result->axis_count == 1) {
        figure.x = self.cells.sweep.axis;
        figure.legend_count = pd_cells_background_legend(&self.cells, legend);
        return pd_save_figure(plot, variable->name, &figure, error);
    }
    pd_cells_set_scale(&self.cells, axis);
    figure.paint = NULL;
    figure.bar = &self.cells.scale;
    figure.legend_count = pd_cells_legend(&self.cells, legend);
    return pd_map_draw(plot, variable->name, &figure, pd_cells_by_scale(&self.cells), error);
}
