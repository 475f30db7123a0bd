/* Sorts members into sections by their parameters and energy, and colours and names those. */
#include "analysis/studies/poincare/overlay.h"

#include <string.h>

#include "analysis/plot/limits.h"

/* The lightest colours of a map do not show on white, so the scale goes on beyond the values by
 * this share of their range. */
static const double UNUSED_LIGHT_END = 0.2;

bool pd_changes_the_map(const pd_variable *varied)
{
    return strcmp(varied->long_name, "parameter") == 0 ||
           strcmp(pd_varied_name(varied), "energy") == 0;
}

/* Where an axis of the grid, or a variable over all members, has the member's value. */
static size_t index_in(const pd_variable *varied, size_t member)
{
    const pd_result *result = varied->result;
    size_t cell = member / result->members_per_cell;
    for (size_t i = 0; i < result->axis_count; cell /= result->axes[i++]->count)
        if (result->axes[i] == varied)
            return cell % varied->count;
    return member;
}

static double value_of(pd_variable *varied, size_t member)
{
    return pd_value(varied, index_in(varied, member));
}

static void set_scale(pd_overlay *self, pd_variable *varied, pd_bounds bounds)
{
    pd_axis axis = pd_variable_axis(self->plot, varied);
    axis.name = pd_plot_label(self->plot, pd_varied_name(varied), NULL);
    axis.spacing =
        strcmp(varied->scale, "log") == 0 && bounds.least > 0 ? PD_LOGARITHMIC : PD_LINEAR;
    pd_axis_cover(&axis, bounds.least, bounds.most, 0);
    self->scale = (pd_colour_scale){.gradient = self->plot->options.colormap, .axis = axis};
    if (self->scale.gradient.reversed)
        self->scale.axis.from = pd_axis_value(&axis, -UNUSED_LIGHT_END);
    else
        self->scale.axis.to = pd_axis_value(&axis, 1 + UNUSED_LIGHT_END);
    pd_apply_limits(self->plot, pd_varied_name(varied), &self->scale.axis);
    self->scale.clips_below = bounds.least < self->scale.axis.from;
    self->scale.clips_above = bounds.most > self->scale.axis.to;
}

static void add_if_varied(pd_overlay *self, pd_variable *variable)
{
    if (!pd_changes_the_map(variable))
        return;
    const pd_slice values = pd_slice_of(variable);
    pd_bounds bounds = PD_NO_BOUNDS;
    pd_bounds_add_series(&bounds, pd_slice_series(&values));
    if (!(bounds.least < bounds.most))
        return;
    if (self->varied_count == 0)
        set_scale(self, variable, bounds);
    self->varied[self->varied_count++] = variable;
}

pd_status pd_overlay_init(pd_overlay *overlay, const pd_plot_context *plot,
                          const pd_variable *apart, pd_error *error)
{
    pd_result *result = plot->result;
    *overlay = (pd_overlay){plot, .varied = (pd_variable **)pd_result_alloc(
                                      result, result->variable_count + 2, sizeof(pd_variable *))};
    if (!overlay->varied)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < result->axis_count && i < 2; i++)
        if (result->axes[i] != apart)
            add_if_varied(overlay, result->axes[i]);
    for (size_t i = 0; i < result->variable_count; i++)
        if (pd_variable_is_initial(&result->variables[i]))
            add_if_varied(overlay, &result->variables[i]);
    return PD_OK;
}

static bool share_a_section(const pd_overlay *self, size_t one, size_t other)
{
    for (size_t i = 0; i < self->varied_count; i++)
        if (value_of(self->varied[i], one) != value_of(self->varied[i], other))
            return false;
    return true;
}

size_t pd_overlay_section(const pd_overlay *overlay, size_t member)
{
    size_t section = 0;
    while (section < overlay->count && !share_a_section(overlay, overlay->members[section], member))
        section++;
    return section;
}

void pd_overlay_select(pd_overlay *overlay, size_t first, size_t end)
{
    overlay->count = 0;
    for (size_t member = first; member < end; member++) {
        if (pd_overlay_section(overlay, member) < overlay->count)
            continue;
        if (overlay->count == PD_MOST_NAMED_SECTIONS) {
            overlay->count = 0;
            return;
        }
        overlay->members[overlay->count++] = member;
    }
}

pd_colour pd_overlay_colour(const pd_overlay *overlay, size_t member)
{
    if (overlay->count > 0)
        return pd_distinct_colour(pd_overlay_section(overlay, member));
    const double value = value_of(overlay->varied[0], member);
    return pd_gradient_colour(overlay->scale.gradient,
                              pd_axis_fraction(&overlay->scale.axis, value));
}

pd_legend_entry pd_overlay_legend(const pd_overlay *overlay, size_t section)
{
    pd_legend_entry entry = {.colour = pd_distinct_colour(section), .shape = PD_LEGEND_DOT};
    for (size_t i = 0; i < overlay->varied_count; i++) {
        pd_variable *varied = overlay->varied[i];
        const size_t index = index_in(varied, overlay->members[section]);
        entry.label = pd_label_join(entry.label.text, ", ",
                                    pd_assignment_label(overlay->plot, varied, index).text);
    }
    return entry;
}

pd_label pd_overlay_note(const pd_overlay *overlay)
{
    pd_label names = {""};
    for (size_t i = 1; overlay->count == 0 && i < overlay->varied_count; i++)
        names = pd_label_join(
            names.text, ", ",
            pd_plot_label(overlay->plot, pd_varied_name(overlay->varied[i]), NULL).text);
    return names.text[0] ? pd_label_print("Each colour overlays several values of %s", names.text)
                         : names;
}
