/* Joins the embedded kernel files into one text, since no compiler on a device can open them. */
#ifndef PD_BACKEND_SOURCE_H
#define PD_BACKEND_SOURCE_H

#include "base/text.h"

/* Appends `code` with each `#include "FILE"` replaced by that file of kernels/, once only. */
void pd_source_expand(const char *code, pd_text *source);

#endif
