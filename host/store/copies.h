/* A study as files that stand on their own. */
#ifndef PD_STORE_COPIES_H
#define PD_STORE_COPIES_H

#include "study/plan.h"

#define PD_STUDY_NAME "study.yaml"

/* Writes study.yaml in `folder`, which it creates, after the model and list files that it names.
 * A file that is already right is left alone, so that many processes may do this at once. */
pd_status pd_copy_study(const pd_study *study, const char *folder, pd_error *error);

#endif
