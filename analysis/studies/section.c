#include "analysis/studies/section.h"

pd_status pd_summarise_section(pd_summary *summary, const void *variant, pd_error *error)
{
    (void)variant;
    pd_result *result = summary->result;
    pd_variable *variable = NULL;
    PD_TRY(pd_result_require_over(result, "crossing_time", "* crossing", &variable, error));
    const char *section = pd_result_text(result, "section");
    pd_summary_add_text(summary, "section", section);
    pd_text_print(summary->prose, "section %s; ", section);
    return pd_summary_add_tally(summary, "crossings", variable, error);
}
