/* Writes a study file that differs from a loaded study in a few keys. The file stands alone: it
 * holds any model that is not shipped, and names any list file by its full path. */
#ifndef PD_STUDY_DRAFT_H
#define PD_STUDY_DRAFT_H

#include "study/plan.h"

/* The first failure sticks, and pd_draft_finish returns it. */
typedef struct {
    const pd_study *study;
    pd_arena arena;
    pd_entry *root;
    pd_status status;
    pd_error *error;
} pd_draft;

/* Begins with the study's keys, except those that belong to its present view: `zoom` and
 * `picture.limits`. */
void pd_draft_begin(pd_draft *draft, const pd_study *study, pd_error *error);
/* Begins a trajectory study with the same ensemble, time and integrator. */
void pd_draft_begin_trajectories(pd_draft *draft, const pd_study *study, pd_error *error);

/* Applies a setting of the form KEY=VALUE, as --set does. */
void pd_draft_set(pd_draft *draft, const char *format, ...) PD_PRINTF(2, 3);
/* Gives a parameter or an initial value one number, in place of any axis of the grid. */
void pd_draft_fix(pd_draft *draft, int quantity, double value);
/* Replaces an axis by one whose values are spaced evenly, or evenly in their logarithms. */
void pd_draft_set_range(pd_draft *draft, const pd_varied *axis);
/* Makes that file the study's `list`, by its full path. */
void pd_draft_set_list_file(pd_draft *draft, const char *path);

/* Appends the study file, and frees the draft. */
pd_status pd_draft_finish(pd_draft *draft, pd_text *text);
/* Likewise for the trajectories of one cell, with samples enough for a film. */
pd_status pd_draft_finish_cell(pd_draft *draft, pd_text *text);
/* Loads the study, with the caller's arrays as keys of its own, and frees the draft. */
pd_status pd_draft_load(pd_draft *draft, const pd_study_array *arrays, size_t array_count,
                        pd_study **study);

/* Loads a finished draft's text once, under the name `path`, to refuse what `run` would refuse. */
pd_status pd_check_study_text(const char *path, const char *text, const pd_listener *listener,
                              pd_error *error);

/* Appends the study's model as one YAML mapping, on one line. */
pd_status pd_print_model(const pd_study *study, pd_text *text, pd_error *error);

#endif
