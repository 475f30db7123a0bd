/* The measure study: the stability chart. recorded.c draws the study's own quantities. */
#include "analysis/analysis.h"
#include "analysis/plot/quantity.h"

enum { KINDS = 3 }; /* the codes of `stable`, other than `unknown` */

static void read_kinds(const void *codes, size_t first, size_t count, double *kinds)
{
    pd_slice_read(codes, first, count, kinds);
    for (size_t i = 0; i < count; i++)
        kinds[i] = kinds[i] >= 0 && kinds[i] < KINDS ? kinds[i] : NAN;
}

static pd_status draw_chart(pd_plot_context *plot, pd_variable *stable, pd_error *error)
{
    const pd_slice codes = pd_slice_of(stable);
    const pd_legend_entry kinds[KINDS] = {{{"unstable"}, pd_distinct_colour(1), PD_LEGEND_PATCH},
                                          {{"stable"}, pd_distinct_colour(0), PD_LEGEND_PATCH},
                                          {{"not back at its start"}, PD_WHITE, PD_LEGEND_PATCH}};
    pd_cell_values cells = pd_cells_of(plot, (pd_series){read_kinds, &codes, 0, codes.count});
    return pd_draw_kinds(plot, "stable",
                         (pd_figure){.title = "Stability chart",
                                     .subtitle = "by the Floquet multipliers",
                                     .legend = kinds,
                                     .legend_count = KINDS},
                         &cells, error);
}

static pd_status draw(pd_plot_context *plot, pd_error *error)
{
    pd_result *result = plot->result;
    pd_variable *stable = NULL, *multipliers = NULL;
    if (!pd_result_attribute(result, "stability_bound"))
        return PD_OK;
    PD_TRY(pd_if_kept(pd_result_require(result, "stable", PD_CODE_PER_MEMBER, &stable, error)));
    const bool is_periodic =
        !stable ||
        pd_count_code(stable, 0, stable->count, 0) + pd_count_code(stable, 0, stable->count, 1) > 0;
    if (!is_periodic && pd_result_text(result, "recorded")[0] &&
        !pd_asks_for_map(plot->taker, "stable"))
        return PD_OK;
    if (stable && result->axis_count > 0 && result->members_per_cell == 1)
        PD_TRY(draw_chart(plot, stable, error));
    PD_TRY(pd_result_require(result, "largest_multiplier", PD_PER_MEMBER, &multipliers, error));
    const pd_slice values = pd_slice_of(multipliers);
    const pd_plot_quantity quantity = {
        plot,
        "Largest Floquet multiplier",
        .axis = {pd_plot_label(plot, multipliers->name, "modulus"), .unit = "", PD_LOGARITHMIC},
        .name = multipliers->name,
        .is_main = true,
        .parts = &(pd_part){.values = pd_slice_series(&values)},
        .part_count = 1,
        .missing[PD_STATUS_FAILED] = {
            {"failed, or not back at its start"}, PD_WHITE, PD_LEGEND_PATCH}};
    return pd_draw_quantity(&quantity, multipliers->name, error);
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    pd_variable *stable = NULL;
    if (!pd_result_attribute(summary->result, "stability_bound"))
        return PD_OK;
    PD_TRY(pd_result_require(summary->result, "stable", PD_CODE_PER_MEMBER, &stable, error));
    pd_text_add(summary->prose, "stability: ");
    pd_summary_add_counts(summary, "stable", pd_slice_of(stable), 0);
    pd_text_add(summary->prose, "\n");
    return PD_OK;
}

const pd_analysis pd_measure_analysis = {.summarise = summarise,
                                         .draw = draw,
                                         .picture_stems =
                                             "stable largest_multiplier " PD_EXIT_STEMS,
                                         .names.logarithmic = "largest_multiplier"};
