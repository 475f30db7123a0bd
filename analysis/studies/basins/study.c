/* The basins study: its table of attractors, its summary and its pictures. */
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/plot/quantity.h"
#include "analysis/studies/basins/parts.h"
#include "base/json.h"

enum { PERIODIC = 1, DIGITS = 6 };
static const char PREFIX[] = "attractor_";

pd_status pd_find_basins(pd_result *result, pd_basins_table *basins, pd_error *error)
{
    *basins = (pd_basins_table){result, .kind = pd_result_find(result, "attractor_kind"),
                                .period = pd_result_find(result, "attractor_period")};
    PD_TRY(pd_result_require(result, "attractor", PD_PER_MEMBER, &basins->attractor, error));
    if (!basins->kind || !basins->period || basins->kind->rank != 1 ||
        basins->kind->code_count == 0 || basins->period->count != basins->kind->count)
        return pd_result_refuse(result, "variable", "attractor_kind", error);
    basins->count = basins->kind->count;
    if (pd_result_find(result, "exit"))
        PD_TRY(pd_result_require(result, "exit", PD_CODE_PER_MEMBER, &basins->exit, error));
    return PD_OK;
}

pd_label pd_basin_name(const pd_basins_table *basins, size_t index)
{
    const size_t kind = pd_code(basins->kind, index);
    if (kind == PERIODIC)
        return pd_label_print("%zu: period %s", index + 1,
                              pd_time_label(basins->result, pd_value(basins->period, index)).text);
    return pd_label_print("%zu: %s", index + 1, kind < PERIODIC ? "fixed point" : "aperiodic");
}

static pd_status derive(pd_result *result, pd_error *error)
{
    pd_basins_table basins;
    PD_TRY(pd_find_basins(result, &basins, error));
    return pd_derive_basin_fractions(&basins, error);
}

/* ---- Pictures ---- */

static pd_status draw_times(pd_plot_context *plot, pd_error *error)
{
    pd_variable *times = NULL;
    PD_TRY(pd_result_require(plot->result, "settling_time", PD_PER_MEMBER, &times, error));
    const pd_slice values = pd_slice_of(times);
    const pd_legend_entry unsettled = {{"on no fixed point or cycle"}, PD_WHITE, PD_LEGEND_PATCH};
    const pd_plot_quantity quantity = {
        .plot = plot,
        .title = "Settling time",
        .axis = {.name = pd_plot_label(plot, times->name, "settling time"),
                 .unit = times->units,
                 .spacing = PD_LOGARITHMIC},
        .name = times->name,
        .is_main = true,
        .parts = &(pd_part){.values = pd_slice_series(&values)},
        .part_count = 1,
        .missing = {[PD_STATUS_OK] = unsettled, [PD_STATUS_TIME_REACHED] = unsettled}};
    return pd_draw_quantity(&quantity, "settling_time", error);
}

static pd_status draw(pd_plot_context *plot, pd_error *error)
{
    pd_basins_table basins;
    PD_TRY(pd_find_basins(plot->result, &basins, error));
    if (plot->result->axis_count > 0 && plot->result->members_per_cell == 1)
        PD_TRY(pd_draw_basin_map(plot, &basins, error));
    PD_TRY(pd_draw_basin_fractions(plot, &basins, error));
    return draw_times(plot, error);
}

/* ---- The summary ---- */

static void say_attractor(pd_summary *summary, const pd_basins_table *basins, size_t index,
                          pd_estimate fraction)
{
    const pd_result *result = summary->result;
    const char *separator = ", at ";
    pd_text_print(summary->prose, "  %s", pd_basin_name(basins, index).text);
    for (pd_variable *at = result->variables; at < result->variables + result->variable_count;
         at++) {
        if (at == basins->kind || at == basins->period || at->rank != 1 ||
            at->dimensions[0] != basins->kind->dimensions[0] ||
            strncmp(at->name, PREFIX, strlen(PREFIX)) != 0)
            continue;
        pd_text_print(summary->prose, "%s%s = %s", separator, at->name + strlen(PREFIX),
                      pd_rounded(pd_value(at, index), DIGITS).text);
        separator = ", ";
    }
    pd_summary_say_estimate(summary, "; fraction ", fraction);
    pd_text_add(summary->prose, "\n");
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    pd_result *result = summary->result;
    pd_basins_table basins;
    PD_TRY(pd_find_basins(result, &basins, error));
    size_t unsettled = 0;
    for (size_t member = 0; member < result->member_count; member++)
        unsettled += pd_value(basins.attractor, member) == 0 &&
                     pd_status_of_member(result, member) <= PD_STATUS_TIME_REACHED &&
                     !(basins.exit && pd_value(basins.exit, member) > 0);
    pd_summary_add_table(summary, "attractors", "basin", PREFIX);
    pd_json_set_number(summary->json, "unsettled", (double)unsettled);
    pd_text_print(summary->prose, "%zu attractor%s", basins.count, basins.count == 1 ? "" : "s");
    if (unsettled)
        pd_text_print(summary->prose, "; %zu member%s reached none", unsettled,
                      unsettled == 1 ? " has" : "s have");
    pd_text_add(summary->prose, "\n");
    pd_variable *fractions = NULL, *errors = NULL;
    if (basins.count == 0)
        return PD_OK;
    PD_TRY(pd_result_require_over(result, "basin_fraction", "basin", &fractions, error));
    PD_TRY(pd_result_require_over(result, "basin_fraction_error", "basin", &errors, error));
    for (size_t i = 0; i < basins.count && i < PD_MOST_NAMED_BASINS; i++)
        say_attractor(summary, &basins, i,
                      (pd_estimate){pd_value(fractions, i), pd_value(errors, i)});
    return PD_OK;
}

const pd_analysis pd_basins_analysis = {derive,
                                        summarise,
                                        draw,
                                        .picture_stems =
                                            "basins basin_fraction settling_time " PD_EXIT_STEMS,
                                        .names.further = "attractor basin_fraction settling_time",
                                        .names.logarithmic = "settling_time"};
