/* The periodic-orbit study: its summary, and its descriptor. */
#include "analysis/analysis.h"
#include "analysis/studies/periodic_orbits/figures.h"

enum { DIGITS = 8, MOST_NAMED_CHANGES = 24 };

/* The figure of what the study asked for beyond the orbits comes first. */
static pd_status draw(pd_plot_context *plot, pd_error *error)
{
    pd_orbit_table orbits = {.plot = plot};
    PD_TRY(pd_find_orbit_table(plot->result, &orbits, error));
    const char *followed = pd_result_text(plot->result, "followed");
    const bool section_leads = orbits.count == 0 || pd_result_find(plot->result, "manifold_kind");
    if (followed[0] && orbits.count > 0)
        PD_TRY(pd_draw_branches(&orbits, followed, error));
    if (section_leads)
        PD_TRY(pd_draw_orbit_section(&orbits, error));
    if (orbits.count > 0)
        PD_TRY(pd_draw_orbit_paths(&orbits, error));
    return section_leads ? PD_OK : pd_draw_orbit_section(&orbits, error);
}

/* ---- The summary ---- */

static const char *code_name(pd_variable *codes, size_t index)
{
    const size_t code = pd_code(codes, index);
    return code < codes->code_count ? codes->code_names[code] : "unknown";
}

static pd_status say_orbits(pd_summary *summary, const pd_orbit_table *orbits, pd_error *error)
{
    pd_variable *axes[2], *residuals = NULL;
    for (size_t i = 0; i < 2; i++)
        PD_TRY(pd_orbit_variable(summary->result, "", orbits->axes[i], "orbit", &axes[i], error));
    PD_TRY(pd_orbit_variable(summary->result, "", "residual", "orbit", &residuals, error));
    pd_text_print(summary->prose, "%zu periodic orbit%s, %zu stable\n", orbits->count,
                  orbits->count == 1 ? "" : "s",
                  pd_count_code(orbits->stable, 0, orbits->count, 1));
    for (size_t i = 0; i < orbits->count && i < PD_MOST_NAMED_ORBITS; i++)
        pd_text_print(summary->prose, "  %zu: period %s, %s, at %s = %s, %s = %s; closes to %s\n",
                      i + 1,
                      pd_label_with_unit(pd_rounded(pd_value(orbits->period, i), DIGITS).text,
                                         summary->result->time_unit)
                          .text,
                      code_name(orbits->stable, i), orbits->axes[0],
                      pd_rounded(pd_value(axes[0], i), DIGITS).text, orbits->axes[1],
                      pd_rounded(pd_value(axes[1], i), DIGITS).text,
                      pd_rounded(pd_value(residuals, i), 1).text);
    if (orbits->count > PD_MOST_NAMED_ORBITS)
        pd_text_print(summary->prose, "  and %zu more\n", orbits->count - PD_MOST_NAMED_ORBITS);
    return PD_OK;
}

static pd_status say_branches(pd_summary *summary, const char *followed, pd_error *error)
{
    enum { ORBIT, KIND, STABLE, VALUE, PARTS };
    const char *const names[PARTS] = {"orbit", "kind", "stable", followed};
    pd_variable *of[PARTS], *ends = NULL;
    for (size_t i = 0; i < PARTS; i++)
        PD_TRY(pd_orbit_variable(summary->result, "change_", names[i], "change", &of[i], error));
    PD_TRY(pd_orbit_variable(summary->result, "branch_", "end", "orbit", &ends, error));
    const size_t count = of[KIND]->count;
    pd_text_print(summary->prose, "branches in %s: ", followed);
    pd_summary_add_counts(summary, "branch_end", pd_slice_of(ends), 0);
    pd_text_print(summary->prose, "%s; %zu change%s of stability\n", ends->count ? "" : "none",
                  count, count == 1 ? "" : "s");
    for (size_t i = 0; i < count && i < MOST_NAMED_CHANGES; i++)
        pd_text_print(summary->prose, "  orbit %s: %s at %s = %s, then %s\n",
                      pd_number(pd_value(of[ORBIT], i)).text, code_name(of[KIND], i), followed,
                      pd_rounded(pd_value(of[VALUE], i), DIGITS - 2).text,
                      code_name(of[STABLE], i));
    if (count > MOST_NAMED_CHANGES)
        pd_text_print(summary->prose, "  and %zu more\n", count - MOST_NAMED_CHANGES);
    pd_summary_add_table(summary, "changes", "change", "change_");
    return PD_OK;
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    pd_result *result = summary->result;
    pd_orbit_table orbits = {0};
    pd_variable *outcomes = NULL;
    PD_TRY(pd_find_orbit_table(result, &orbits, error));
    PD_TRY(pd_result_require(result, "guess_outcome", PD_CODE_PER_MEMBER, &outcomes, error));
    pd_json_set_text(summary->json, "section", pd_result_text(result, "section"));
    pd_text_print(summary->prose, "section %s; guesses: ", pd_result_text(result, "section"));
    pd_summary_add_counts(summary, "guess_outcome", pd_slice_of(outcomes), 0);
    pd_text_add(summary->prose, "\n");
    PD_TRY(say_orbits(summary, &orbits, error));
    pd_summary_add_table(summary, "orbits", "orbit", "");
    const char *followed = pd_result_text(result, "followed");
    return followed[0] ? say_branches(summary, followed, error) : PD_OK;
}

const pd_analysis pd_periodic_orbits_analysis = {.summarise = summarise,
                                                 .draw = draw,
                                                 .picture_stems =
                                                     "branches section paths " PD_EXIT_STEMS,
                                                 .names.further = "period largest_multiplier"};
