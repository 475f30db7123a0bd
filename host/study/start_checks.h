/* Tries a sample of a study's starts, to refuse a mistake in all of them before any work. */
#ifndef PD_STUDY_START_CHECKS_H
#define PD_STUDY_START_CHECKS_H

#include "study/plan.h"

/* Refuses if all have values that the model does not allow, all are flawed, or all are singular. */
pd_status pd_check_starts(const pd_study *study, pd_error *error);

#endif
