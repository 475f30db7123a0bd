/* The text that the library's calls return. */
#ifndef PD_RUN_REPORT_H
#define PD_RUN_REPORT_H

#include "base/text.h"

/* Gives the text to the caller, or frees it. */
static inline pd_status pd_hand_over(pd_status status, pd_text *text, char **report,
                                     pd_error *error)
{
    pd_text_add(text, "");
    if (status == PD_OK && text->failed)
        status = pd_out_of_memory(error);
    if (status != PD_OK)
        pd_text_free(text);
    *report = text->data;
    return status;
}

#endif
