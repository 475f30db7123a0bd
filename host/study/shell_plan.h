/* The part of loading a study that `within: shell` adds. */
#ifndef PD_STUDY_SHELL_PLAN_H
#define PD_STUDY_SHELL_PLAN_H

#include "study/plan.h"

/* Plans the variables of the initial states, once the rest of the row is laid out. */
pd_status pd_plan_shell(pd_study *study, pd_error *error);

/* Derives the shell's equations, after the other start equations. Then surveys a sample of the
 * cells. It refuses an unbounded shell, and shells that are all empty. */
pd_status pd_check_shells(pd_study *study, pd_model *model, const pd_listener *listener,
                          pd_error *error);

#endif
