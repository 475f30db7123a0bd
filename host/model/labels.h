/* Labels: the texts by which figures show names, such as θ₁ for q1. They decide no number. */
#ifndef PD_MODEL_LABELS_H
#define PD_MODEL_LABELS_H

#include "model/model.h"

enum { PD_MAX_LABEL_BYTES = 100 };

/* Refuses `labels` unless it maps each key to a short text. NULL passes. */
pd_status pd_expect_labels(const pd_entry *labels, pd_error *error);

/* Appends the model's names that a figure may show, separated by spaces. */
void pd_list_model_names(const pd_model *model, pd_text *names);
/* Refuses a key of `mapping` that is not among `names`, which spaces separate. NULL passes. */
pd_status pd_expect_names(const pd_entry *mapping, const pd_text *names, pd_error *error);

/* Fills in the model's `labels` and `unlabelled_text`. Call it once all names are read. */
pd_status pd_read_labels(pd_model *model, const pd_entry *root, pd_error *error);

#endif
