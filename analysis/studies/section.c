#include "analysis/studies/section.h"

static double crossings_of(const void *context, size_t member)
{
    const pd_slice *times = context;
    const pd_result *result = times->variable->result;
    if (pd_member_fate(result, member) == PD_FATE_NO_INITIAL_STATE)
        return NAN;
    const size_t most = times->count / result->member_count;
    size_t count = 0;
    while (count < most && !isnan(pd_slice_at(times, member * most + count)))
        count++;
    return (double)count;
}

pd_status pd_summarise_section(pd_summary *summary, const void *variant, pd_error *error)
{
    (void)variant;
    pd_result *result = summary->result;
    pd_variable *variable = NULL;
    PD_TRY(pd_result_require_over(result, "crossing_time", "* crossing", &variable, error));
    const pd_slice times = pd_slice_of(variable);
    const char *section = pd_result_text(result, "section");
    pd_spread counts;
    pd_summary_add_text(summary, "section", section);
    PD_TRY(pd_summary_add_quantiles(summary, "crossings",
                                    (pd_series){crossings_of, &times, 0, result->member_count},
                                    &counts, error));
    pd_text_print(summary->prose, "section %s; crossings for each member: ", section);
    pd_summary_say_spread(summary, counts, "");
    pd_text_add(summary->prose, "\n");
    return PD_OK;
}
