#include "analysis/studies/measure/recorded.h"

#include <string.h>

#include "analysis/plot/curves.h"
#include "analysis/plot/limits.h"
#include "analysis/plot/quantity.h"
#include "analysis/studies/measure/angles.h"

enum { MOST_PASSES = 16, MOST_CURVES = 64 };
static const double MARGIN = 0.06;

/* The recorded variables that were kept. An energy study has their values for each integrator. */
typedef struct {
    pd_variable **at;
    size_t count, passes;
    const char **pass_names;
} recorded_variables;

static pd_status find_recorded(pd_result *result, recorded_variables *found, pd_error *error)
{
    size_t count = 0;
    const char **names = pd_result_words(result, pd_result_text(result, "recorded"), &count);
    pd_variable *passes = result->method[0] ? NULL : pd_result_find(result, "integrator");
    *found = (recorded_variables){
        (pd_variable **)pd_result_alloc(result, count + 1, sizeof(pd_variable *)), 0,
        passes ? passes->count : 1, passes && count ? pd_variable_texts(passes) : NULL};
    PD_TRY(pd_result_check(result, error));
    for (size_t i = 0; i < count; i++) {
        pd_variable *variable = found->at[found->count] = pd_result_find(result, names[i]);
        if (!variable)
            continue;
        if (strpbrk(names[i], "./") || found->passes - 1 >= MOST_PASSES ||
            variable->type == PD_AS_TEXT ||
            variable->count % (found->passes * result->member_count) != 0)
            return pd_result_refuse(result, "variable", names[i], error);
        found->count++;
    }
    return PD_OK;
}

static bool is_per_member(const recorded_variables *found, const pd_variable *variable)
{
    return variable->rank == variable->result->status->rank + (found->pass_names != NULL) &&
           variable->count == found->passes * variable->result->member_count;
}

static pd_slice values_in_pass(pd_variable *variable, size_t pass)
{
    const size_t members = variable->result->member_count;
    return pd_slice_part(variable, pass * members, 1, members);
}

/* ---- One number for each member ---- */

static pd_status draw_quantity(pd_plot_context *plot, const recorded_variables *found,
                               pd_variable *variable, pd_error *error)
{
    pd_slice slices[MOST_PASSES];
    pd_part parts[MOST_PASSES] = {0};
    for (size_t pass = 0; pass < found->passes; pass++) {
        slices[pass] = values_in_pass(variable, pass);
        parts[pass].values = pd_slice_series(&slices[pass]);
        parts[pass].tag = pd_label_print("%zu", pass + 1);
        if (found->pass_names)
            parts[pass].name = pd_label_print("%s", found->pass_names[pass]);
    }
    pd_legend_entry undefined = pd_status_legend(PD_STATUS_FAILED);
    undefined.label = (pd_label){"failed, or undefined"};
    const pd_axis axis = pd_variable_axis(plot, variable);
    const pd_label formula = pd_label_print("%s", pd_plot_formula(plot, variable->long_name));
    const pd_plot_quantity quantity = {plot,
                                       axis.name.text,
                                       formula.text,
                                       axis,
                                       variable->name,
                                       .is_main = plot->written->length == 0,
                                       .parts = parts,
                                       .part_count = found->passes,
                                       .missing[PD_STATUS_FAILED] = undefined};
    return pd_draw_quantity(&quantity, variable->name, error);
}

/* ---- Against time ---- */

typedef struct {
    pd_curves curves[MOST_CURVES];
    size_t count;
    bool shares_panel;
} histories;

static void paint_histories(const void *context, const pd_panel *panel)
{
    const histories *self = context;
    for (size_t i = 0; i < self->count; i++)
        if (self->shares_panel || i == panel->index)
            pd_curves_paint(&self->curves[i], panel);
}

pd_label pd_recorded_stem(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && strchr("0123456789", name[length - 1]))
        length--;
    return pd_label_print("%.*s", (int)length, name);
}

/* One member's quantities share a panel if they are numbered alike, as E1 and E2 are. */
static pd_status draw_histories(pd_plot_context *plot, pd_variable *const *variables, size_t count,
                                pd_error *error)
{
    pd_selection shown;
    pd_select_members(&shown, plot);
    histories *self = pd_result_alloc(plot->result, 1, sizeof *self);
    if (!self)
        return pd_out_of_memory(error);
    const pd_label stem = pd_recorded_stem(variables[0]->name);
    self->count = count;
    self->shares_panel = shown.count == 1 && count > 1;
    for (size_t i = 1; i < count; i++)
        self->shares_panel &= strcmp(pd_recorded_stem(variables[i]->name).text, stem.text) == 0;

    pd_axis axes[MOST_CURVES];
    pd_legend_entry legend[MOST_CURVES];
    pd_bounds all = PD_NO_BOUNDS;
    pd_figure figure = pd_default_figure("Recorded quantities", axes, paint_histories, self);
    figure.legend = legend;
    figure.legend_count = self->shares_panel ? count : pd_selection_legend(&shown, legend);
    for (size_t i = 0; i < count; i++) {
        self->curves[i] = pd_selection_curves(&shown, plot->result->time, variables[i], 0);
        const pd_bounds bounds = pd_curves_bounds(&self->curves[i], PD_UP);
        pd_bounds_join(&all, bounds);
        axes[i] = pd_variable_axis(plot, variables[i]);
        pd_axis_cover(&axes[i], bounds.least, bounds.most, MARGIN);
        if (self->shares_panel)
            legend[i] = (pd_legend_entry){axes[i].name,
                                          self->curves[i].curves->colour = pd_distinct_colour(i),
                                          PD_LEGEND_LINE};
        else
            pd_apply_limits(plot, variables[i]->name, &axes[i]);
    }
    if (self->shares_panel) {
        axes->name = pd_plot_label(plot, stem.text, NULL);
        pd_axis_cover(axes, all.least, all.most, MARGIN);
        pd_apply_limits(plot, stem.text, axes);
    }
    pd_stack_panels(&figure, self->shares_panel ? 1 : count);
    figure.x = pd_time_axis(plot);
    figure.caption = shown.note.text;
    return pd_save_figure(plot, "recorded", &figure, error);
}

pd_status pd_draw_recorded(pd_plot_context *plot, pd_error *error)
{
    pd_result *result = plot->result;
    recorded_variables found;
    PD_TRY(find_recorded(result, &found, error));
    pd_variable *angles[2] = {NULL}, *sampled[MOST_CURVES];
    size_t sampled_count = 0;
    for (size_t i = 0; i < found.count; i++) {
        pd_variable *variable = found.at[i];
        if (is_per_member(&found, variable)) {
            PD_TRY(draw_quantity(plot, &found, variable, error));
            if (strcmp(variable->units, "rad") == 0 &&
                strncmp(variable->long_name, "final ", strlen("final ")) == 0 && !angles[1])
                angles[angles[0] != NULL] = variable;
        } else if (result->time && variable->count == result->member_count * result->time->count &&
                   sampled_count < MOST_CURVES) {
            sampled[sampled_count++] = variable;
        }
    }
    if (angles[1] && result->axis_count >= 2 && found.passes == 1 && result->members_per_cell == 1)
        PD_TRY(pd_draw_two_angles(plot, angles, error));
    return sampled_count > 0 ? draw_histories(plot, sampled, sampled_count, error) : PD_OK;
}

pd_status pd_summarise_recorded(pd_summary *summary, pd_error *error)
{
    recorded_variables found;
    PD_TRY(find_recorded(summary->result, &found, error));
    pd_summary section = {0};
    for (size_t i = 0; i < found.count; i++)
        for (size_t pass = 0; is_per_member(&found, found.at[i]) && pass < found.passes; pass++) {
            if (!section.json)
                section = pd_summary_section(summary, "recorded");
            const pd_label name = pd_label_join(found.at[i]->name, " by ",
                                                found.pass_names ? found.pass_names[pass] : "");
            pd_slice values = values_in_pass(found.at[i], pass);
            pd_spread spread;
            PD_TRY(pd_summary_add_quantiles(&section, name.text, pd_slice_series(&values), &spread,
                                            error));
            pd_text_print(summary->prose, "%s: ", name.text);
            pd_summary_say_spread(summary, spread, found.at[i]->units);
            if (spread.count > 0 && spread.count < values.count)
                pd_text_print(summary->prose, "; no value for %zu", values.count - spread.count);
            pd_text_add(summary->prose, "\n");
        }
    return PD_OK;
}
