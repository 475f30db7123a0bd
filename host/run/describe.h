/* A study's plan, in words. */
#ifndef PD_RUN_DESCRIBE_H
#define PD_RUN_DESCRIBE_H

#include "store/folder.h"

void pd_describe_plan(const pd_study *study, const pd_device *device, const char *folder,
                      pd_standing standing, pd_text *text);

#endif
