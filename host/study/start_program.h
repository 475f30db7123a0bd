/* Writes the kernel that finds a pass's initial states on a device, and that kernel's argument. */
#ifndef PD_STUDY_START_PROGRAM_H
#define PD_STUDY_START_PROGRAM_H

#include "study/plan.h"

/* Initialise to {0}. */
typedef struct {
    pd_text source; /* holds the model's structure, and none of the study's values */
    pd_text plan;   /* the contents of the buffer `start_plan` */
} pd_start_program;

/* Leaves the source empty if the host is to find the initial states instead: with constraints or
 * contacts, on a shell, with long lists, a very large model, or very long formulas. */
pd_status pd_start_program_write(const pd_pass *pass, pd_start_program *program, pd_error *error);
void pd_start_program_free(pd_start_program *program);

/* Writes only the source, even if the study's ensemble or formulas would not fit into a plan. */
pd_status pd_start_source_write(const pd_pass *pass, pd_text *source, pd_error *error);

#endif
