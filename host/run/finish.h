/* From finished tiles to all that a folder holds in the end. */
#ifndef PD_RUN_FINISH_H
#define PD_RUN_FINISH_H

#include "store/folder.h"
#include "store/work.h"

/* Writes result.nc, and warns of members that have no numbers. */
pd_status pd_publish(pd_work *work, pd_folder *folder, const pd_listener *listener,
                     pd_error *error);

/* Writes all that goes with result.nc, and removes the `work` unless that is NULL. */
pd_status pd_finish(const pd_study *study, const pd_work *work, pd_folder *folder,
                    const pd_listener *listener, pd_text *report, pd_error *error);

#endif
