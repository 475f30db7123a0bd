/* Turns finished tiles into result.nc, its summary and its pictures. */
#ifndef PD_API_FINISH_H
#define PD_API_FINISH_H

#include "analysis/plot/context.h"
#include "store/folder.h"
#include "store/store.h"

/* Writes result.nc and all that goes with it, warns of members that have no numbers, and removes
 * the working files. */
pd_status pd_finish(const pd_store *store, pd_folder *folder, const pd_run_options *options,
                    pd_text *report, pd_error *error);

/* Likewise where result.nc is already there. `store` may be NULL. */
pd_status pd_finish_existing(const pd_study *study, const pd_store *store, pd_folder *folder,
                             const pd_listener *listener, pd_text *report, pd_error *error);

/* Pictures that are drawn there get listed as the folder's own. */
pd_picture_folder pd_pictures_in(pd_folder *folder);

/* Opens the study's result with the labels that its model has now, which may be newer than the
 * result. That is to be closed even after a failure. */
pd_status pd_open_result_to_draw(const pd_study *study, const pd_folder *folder, pd_result *result,
                                 pd_error *error);

/* Draws `result`, or else the folder's result.nc. Lists the pictures as the folder's own, and names
 * them in the report. */
pd_status pd_draw_in_folder(pd_result *result, pd_folder *folder, const char *const *settings,
                            size_t setting_count, const pd_listener *listener, pd_text *report,
                            pd_error *error);

#endif
