/* Pictures, statistics and tables of a finished run. Each reads nothing but FOLDER/result.nc, in
 * bounded memory, and refuses one that is missing, foreign, damaged or too new as PD_BAD_INPUT. */
#ifndef PD_ANALYSIS_ANALYSIS_H
#define PD_ANALYSIS_ANALYSIS_H

#include "base/text.h"

/* Adds the statistics over members to the finished but unpublished result at `path`, if its study
 * has any. They have the same bits on every machine. After a failure the file is unfit for use. */
pd_status pd_complete_result(const char *path, pd_error *error);

/* Draws with the study's `picture` options, changed by `settings` of the form "picture.KEY=VALUE"
 * or "animation=FORMAT". Appends the name of each file written, and a newline, to `written`: the
 * main figure first, and after a failure those that were finished. */
pd_status pd_draw_result(const char *folder, const char *const *settings, size_t setting_count,
                         const pd_listener *listener, pd_text *written, pd_error *error);

/* Whether drawing a study of that type might write a file of this name. */
bool pd_is_picture_name(const char *study_type, const char *name);
/* Whether such a file is an animation. */
bool pd_is_film_name(const char *name);

/* Appends the contents of summary.json to `json`, and a few lines for a person to `prose`. */
pd_status pd_summarise_result(const char *folder, pd_text *json, pd_text *prose, pd_error *error);

#endif
