/* The share of the members in each basin: over the whole ensemble, and along a parameter's axis. */
#include <string.h>

#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"
#include "analysis/plot/sweep.h"
#include "analysis/stats/fit.h"
#include "analysis/stats/slice.h"
#include "analysis/studies/basins/parts.h"
#include "base/integer.h"

enum { MOST_ERROR_BARS = 60 };

int pd_parameter_axis(const pd_result *result)
{
    int found = -1, count = 0;
    for (size_t i = 0; i < result->axis_count; i++)
        if (strcmp(result->axes[i]->long_name, "parameter") == 0) {
            found = (int)i;
            count++;
        }
    return count == 1 ? found : -1;
}

/* For each value along `axis`, or once if that is -1: how many members have started, and then how
 * many are in each basin. */
static size_t *count_members(const pd_basins_table *basins, int axis)
{
    pd_result *result = basins->result;
    const size_t places = axis < 0 ? 1 : result->axes[axis]->count, width = 1 + basins->count;
    size_t *counts = pd_result_alloc(result, places * width, sizeof *counts),
           stride = result->members_per_cell;
    for (int i = 0; i < axis; i++)
        stride *= result->axes[i]->count;
    for (size_t first = 0; counts && first < result->member_count; first += PD_BLOCK) {
        double labels[PD_BLOCK];
        const size_t count = pd_least(result->member_count - first, PD_BLOCK);
        pd_values(basins->attractor, first, count, labels);
        for (size_t i = 0; i < count; i++) {
            size_t *own = counts + (first + i) / stride % places * width;
            own[0] += labels[i] > 0 || pd_has_started(result, first + i);
            if (labels[i] > 0)
                own[(size_t)labels[i]]++;
        }
    }
    return counts;
}

static void store_fractions(const pd_basins_table *basins, int axis, const char *name,
                            const char *of_error)
{
    pd_result *result = basins->result;
    const size_t *counts = count_members(basins, axis), width = 1 + basins->count;
    pd_variable plan = {name, "fraction of the members in the basin", .rank = 0};
    if (axis >= 0)
        plan.dimensions[plan.rank++] = result->axes[axis]->dimensions[0];
    plan.dimensions[plan.rank++] = basins->kind->dimensions[0];
    pd_variable *fractions = pd_result_add(result, plan);
    plan.name = of_error;
    plan.long_name = "standard error of that fraction";
    pd_variable *errors = pd_result_add(result, plan);
    for (size_t i = 0; counts && fractions && i < fractions->count; i++) {
        const size_t *own = counts + i / basins->count * width;
        const pd_estimate share =
            pd_binomial_share((double)own[1 + i % basins->count], (double)own[0]);
        pd_variable_write(fractions, i, 1, &share.value);
        pd_variable_write(errors, i, 1, &share.error);
    }
}

pd_status pd_derive_basin_fractions(const pd_basins_table *basins, pd_error *error)
{
    const int axis = pd_parameter_axis(basins->result);
    store_fractions(basins, -1, "basin_fraction", "basin_fraction_error");
    if (axis >= 0)
        store_fractions(basins, axis, "basin_fraction_along", "basin_fraction_along_error");
    pd_result_allocate_values(basins->result);
    return pd_result_check(basins->result, error);
}

/* ---- The picture ---- */

typedef struct {
    size_t count, places; /* basins, and values of the parameter */
    pd_variable *fractions, *errors;
    const pd_sweep *sweep; /* NULL without a parameter */
} share_plot;

static void paint_fractions(const void *context, const pd_panel *panel)
{
    const share_plot *self = context;
    for (size_t basin = 0; basin < self->count; basin++) {
        pd_pen line = {.panel = panel, .colour = pd_distinct_colour(basin), .line_width = 1};
        for (size_t rank = 0; self->sweep && rank < self->places; rank++) {
            const pd_sweep_point point = pd_sweep_point_at(self->sweep, rank);
            pd_pen_move(&line, point.across,
                        pd_axis_fraction(panel->y, pd_value(self->fractions,
                                                            point.index * self->count + basin)));
        }
        pd_pen_lift(&line);
        for (size_t place = 0; place < self->places; place += 1 + self->places / MOST_ERROR_BARS) {
            const double value = pd_value(self->fractions, place * self->count + basin);
            const double spread = pd_value(self->errors, place * self->count + basin);
            const double across = self->sweep ? pd_sweep_across(self->sweep, place)
                                              : pd_axis_fraction(panel->x, (double)basin + 1);
            if (value > 0)
                pd_draw_error_bar(panel, line.colour, across, fmax(value - spread, 0), value,
                                  fmin(value + spread, 1));
        }
    }
}

pd_status pd_draw_basin_fractions(pd_plot_context *plot, const pd_basins_table *basins,
                                  pd_error *error)
{
    const pd_result *result = plot->result;
    const int axis = pd_parameter_axis(result);
    const char *name = axis < 0 ? "basin_fraction" : "basin_fraction_along";
    const pd_sweep sweep = axis < 0 ? (pd_sweep){.count = 1} : pd_sweep_along(plot, (size_t)axis);
    const share_plot self = {basins->count, sweep.count, pd_result_find(result, name),
                             pd_result_find(result, pd_label_print("%s_error", name).text),
                             axis < 0 ? NULL : &sweep};
    if (!self.fractions || !self.errors || self.fractions->count != self.count * self.places ||
        self.errors->count != self.fractions->count)
        return pd_result_refuse(result, "variable", name, error);
    pd_axis y = {.name = pd_plot_label(plot, "basin_fraction", "fraction of the members"),
                 .unit = ""};
    pd_axis_cover(&y, 0, 1, 0.04);
    pd_apply_limits(plot, "basin_fraction", &y);
    pd_figure figure = pd_default_figure("Basin fractions", &y, paint_fractions, &self);
    figure.x = axis < 0 ? (pd_axis){.name = pd_plot_label(plot, "attractor", NULL), .unit = ""}
                        : sweep.axis;
    if (axis < 0)
        pd_axis_cover(&figure.x, 0, (double)self.count + 1, 0);
    pd_legend_entry legend[PD_MOST_NAMED_BASINS];
    figure.legend = legend;
    figure.legend_count = pd_least(self.count, PD_MOST_NAMED_BASINS);
    for (size_t i = 0; i < figure.legend_count; i++)
        legend[i] =
            (pd_legend_entry){pd_basin_name(basins, i), pd_distinct_colour(i), PD_LEGEND_DOT};
    figure.caption = axis < 0 ? "Bars are one standard error"
                              : "Bars are one standard error. The legend describes each attractor "
                                "where it first appears.";
    return pd_save_figure(plot, "basin_fraction", &figure, error);
}
