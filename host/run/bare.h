/* A run that writes only result.nc. */
#ifndef PD_RUN_BARE_H
#define PD_RUN_BARE_H

#include "run/leader.h"

/* Counts the steps in `tally`, unless that is NULL; there must then be only one device. */
pd_status pd_run_bare(const pd_study *study, const pd_run_options *options, pd_step_count *tally,
                      pd_outcome *outcome, pd_error *error);

#endif
