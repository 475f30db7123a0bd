/* The text by which figures show a name: its label under `picture`, or else in the model. */
#ifndef PD_ANALYSIS_LABELS_H
#define PD_ANALYSIS_LABELS_H

#include "analysis/picture_options.h"
#include "model/model.h"

/* The two `labels` entries, either of which may be NULL. */
typedef struct {
    const pd_entry *of_picture, *of_model;
} pd_labels;

/* Finds the labels of a result, from its parsed study and the text of its model. They live as long
 * as `arena` and `study`. */
pd_status pd_stored_labels(pd_arena *arena, const pd_entry *study, const char *model,
                           pd_labels *labels, pd_error *error);

/* The label of `name`, or else `usual`. NAME_dot and initial_NAME follow the label of NAME unless
 * they have their own, and t and time stand for each other. */
pd_label pd_label_or(pd_labels labels, const char *name, const char *usual);

/* The label of `name` in a loaded study, or else the name. */
pd_label pd_label_of(const pd_model *model, const pd_picture_options *picture, const char *name);

/* Appends a formula with each name replaced by its label, and each hyphen by a minus sign. */
void pd_add_labelled_formula(pd_labels labels, const char *formula, pd_text *text);

#endif
