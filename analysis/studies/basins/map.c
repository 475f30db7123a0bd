/* The map of the basins. Each has a hue, which darkens with the time that a member took to settle.
 */
#include <stdlib.h>
#include <string.h>

#include "analysis/drawing/pen.h"
#include "analysis/plot/map.h"
#include "analysis/stats/basin_boundary.h"
#include "analysis/stats/slice.h"
#include "analysis/studies/basins/parts.h"
#include "base/integer.h"
#include "base/sort.h"

enum { UNSETTLED_COLOUR = PD_WHITE, EXIT_COLOUR = 0x707070, TIME_SAMPLES = 4096 };
static const double DARKEST = 0.35;

typedef struct {
    const pd_basins_table *basins;
    pd_variable *times; /* NULL if they were not kept */
    double soonest, latest;
    pd_variable
        *marked[2]; /* the attractors' places along the two axes, if those are of the state */
} basin_map;

/* The shading spans all but the soonest and the latest hundredth of a sample. */
static void find_time_range(basin_map *self, pd_map_taker *taker)
{
    double times[TIME_SAMPLES];
    size_t count = 0;
    const size_t stride = self->times ? self->times->count / TIME_SAMPLES + 1 : 1;
    for (size_t i = 0; self->times && i < self->times->count; i += stride)
        if ((times[count] = pd_value(self->times, i)) > 0)
            count++;
    pd_sort_numbers(times, count);
    const pd_axis range =
        pd_colour_axis_for(taker, (pd_axis){.from = count ? times[count / 100] : NAN,
                                            .to = count ? times[count - 1 - count / 100] : NAN});
    self->soonest = range.from;
    self->latest = range.to;
}

static pd_colour colour_without_attractor(const pd_basins_table *basins, size_t member)
{
    const pd_member_status status = pd_status_of_member(basins->result, member);
    if (status > PD_STATUS_TIME_REACHED)
        return pd_status_legend(status).colour;
    return basins->exit && pd_value(basins->exit, member) > 0 ? EXIT_COLOUR : UNSETTLED_COLOUR;
}

static void shade_cells(const void *context, size_t first, size_t count, pd_shade *shades)
{
    const basin_map *self = context;
    double labels[PD_BLOCK], times[PD_BLOCK];
    const bool is_shaded = self->latest > self->soonest;
    pd_values(self->basins->attractor, first, count, labels);
    if (is_shaded)
        pd_values(self->times, first, count, times);
    for (size_t i = 0; i < count; i++) {
        if (!(labels[i] >= 1)) {
            shades[i] = pd_shade_of(colour_without_attractor(self->basins, first + i));
            continue;
        }
        const double lateness =
            is_shaded ? log(times[i] / self->soonest) / log(self->latest / self->soonest) : 0;
        const double light = 1 - (1 - DARKEST) * fmin(fmax(lateness, 0), 1);
        shades[i] = pd_shade_of(pd_distinct_colour((size_t)labels[i] - 1));
        for (int c = 0; c < 3; c++)
            shades[i].channels[c] = (uint16_t)(light * shades[i].channels[c]);
    }
}

static void mark_attractors(const void *context, const pd_panel *panel)
{
    const basin_map *self = context;
    for (size_t i = 0; i < self->basins->count; i++) {
        const double radii[] = {4.2, 3.4, 2.2};
        const pd_colour colours[] = {PD_BLACK, PD_WHITE, pd_distinct_colour(i)};
        for (size_t ring = 0; ring < PD_COUNT(radii); ring++) {
            pd_pen dot = {.panel = panel, .colour = colours[ring], .dot_radius = radii[ring]};
            pd_pen_plot(&dot, pd_value(self->marked[0], i), pd_value(self->marked[1], i));
            pd_pen_lift(&dot);
        }
    }
}

/* With a parameter among the axes, the attractors move from cell to cell. */
static bool find_marks(basin_map *self)
{
    const pd_result *result = self->basins->result;
    if (result->axis_count != 2 || !pd_has_plane(result))
        return false;
    for (size_t i = 0; i < 2; i++) {
        self->marked[i] = pd_result_find(
            result, pd_label_print("attractor_%s", pd_varied_name(result->axes[i])).text);
        if (!self->marked[i] || self->marked[i]->count != self->basins->count ||
            strcmp(result->axes[i]->long_name, "parameter") == 0)
            return false;
    }
    return true;
}

static size_t write_legend(const pd_basins_table *basins, pd_legend_entry *legend)
{
    const pd_status_counts statuses = pd_count_statuses(basins->result);
    size_t count = pd_least(basins->count, PD_MOST_NAMED_BASINS), unsettled = 0, exited = 0;
    for (size_t i = 0; i < count; i++)
        legend[i] =
            (pd_legend_entry){pd_basin_name(basins, i), pd_distinct_colour(i), PD_LEGEND_PATCH};
    for (size_t member = 0; member < basins->result->member_count; member++)
        if (pd_value(basins->attractor, member) == 0 &&
            pd_status_of_member(basins->result, member) <= PD_STATUS_TIME_REACHED)
            ++*(colour_without_attractor(basins, member) == EXIT_COLOUR ? &exited : &unsettled);
    if (unsettled)
        legend[count++] =
            (pd_legend_entry){{"no attractor reached"}, UNSETTLED_COLOUR, PD_LEGEND_PATCH};
    if (exited)
        legend[count++] = (pd_legend_entry){{"left by an exit"}, EXIT_COLOUR, PD_LEGEND_PATCH};
    for (pd_member_status status = PD_STATUS_NO_INITIAL_STATE; status < PD_STATUS_COUNT; status++)
        if (statuses.of[status])
            legend[count++] = pd_status_legend(status);
    return count;
}

pd_status pd_draw_basin_map(pd_plot_context *plot, const pd_basins_table *basins, pd_error *error)
{
    basin_map self = {.basins = basins};
    PD_TRY(pd_if_kept(
        pd_result_require(plot->result, "settling_time", PD_PER_MEMBER, &self.times, error)));
    find_time_range(&self, plot->taker);
    pd_legend_entry legend[PD_MOST_NAMED_BASINS + 2 + PD_STATUS_COUNT];
    const bool has_marks = find_marks(&self);
    const pd_label shading = self.latest > self.soonest
                                 ? pd_label_print("Darker cells settled later, from %s to %s.",
                                                  pd_time_label(plot->result, self.soonest).text,
                                                  pd_time_label(plot->result, self.latest).text)
                                 : (pd_label){""};
    const pd_label caption = pd_label_join(
        shading.text, " ", has_marks ? "A ring marks a state on each attractor." : "");
    const pd_figure figure = {.title = "Basins of attraction",
                              .caption = caption.text,
                              .legend = legend,
                              .legend_count = write_legend(basins, legend),
                              .paint = has_marks ? mark_attractors : NULL,
                              .context = &self};
    return pd_map_draw(plot, "basins", &figure, (pd_cell_colours){shade_cells, &self}, error);
}
