/* The film of a study's `zoom`. Its scales are integrated in memory, after the study's own map. */
#ifndef PD_API_ZOOM_H
#define PD_API_ZOOM_H

#include "cluster/job.h"

/* Makes the film, if the study wants one, in a folder whose result and pictures are written. */
pd_status pd_make_zoom_film(pd_job *job, pd_text *report, pd_error *error);

/* Adds a dry run's line on what the film costs, if the study wants one. */
void pd_describe_zoom(const pd_study *study, pd_text *text);

/* For the commands that integrate no maps: if the folder's study has a `zoom`, tells how to make
 * its film. */
void pd_note_unmade_film(const char *folder, const pd_listener *listener);

#endif
