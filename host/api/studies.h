/* Finds the analysis that belongs to a result's type of study, and applies it. */
#ifndef PD_API_STUDIES_H
#define PD_API_STUDIES_H

#include "analysis/analysis.h"

/* Adds what follows from all members to a new result: its statistics, or its periodic orbits. Only
 * those need the `study` and the `options`. */
pd_status pd_derive_statistics(const pd_study *study, const pd_run_options *options,
                               pd_result *result, pd_error *error);

/* As pd_analysis_summarise, of an open result and of FOLDER/result.nc. */
pd_status pd_summarise(pd_result *result, pd_text *json, pd_text *prose, pd_error *error);
pd_status pd_summarise_result(const char *folder, pd_text *json, pd_text *prose, pd_error *error);

/* As pd_analysis_draw, of an open result and of FOLDER/result.nc. */
pd_status pd_draw(pd_result *result, pd_picture_folder folder, const char *const *settings,
                  size_t setting_count, const pd_listener *listener, pd_text *written,
                  pd_error *error);
pd_status pd_draw_result(const char *folder, const char *const *settings, size_t setting_count,
                         const pd_listener *listener, pd_text *written, pd_error *error);

/* NULL for a type that this release does not know. */
const pd_analysis *pd_analysis_of(const char *study_type);

#endif
