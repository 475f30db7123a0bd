/* Writes the source of a pass's kernels: macros, an #include of kernels/entry.h, and the model's
 * functions. */
#ifndef PD_STUDY_KERNEL_SOURCE_H
#define PD_STUDY_KERNEL_SOURCE_H

#include "study/layout.h"

/* The text depends on the study's structure but not on its values, so that a change of parameters
 * or grid reuses the compiled kernels. */
void pd_program_source(const pd_pass *pass, pd_text *source);
/* Only the first part of that text: the macros that specialise the kernels. */
void pd_program_definitions(const pd_pass *pass, pd_text *source);

#endif
