/* The copy of a study's list that a run's folder holds. */
#ifndef PD_STUDY_LIST_COPY_H
#define PD_STUDY_LIST_COPY_H

#include "study/ensemble.h"

/* Appends the CSV file of a list that came from arrays. */
void pd_print_list_arrays(const pd_ensemble *ensemble, const pd_model *model, pd_text *text);

/* The list's part in the study's identity: a hash of its file; or, for arrays and the file that was
 * printed from them, a hash of their names and values. So a run from arrays can be resumed from its
 * folder, and one without a folder need not print them. */
uint64_t pd_hash_list(const pd_ensemble *ensemble, const pd_model *model);

#endif
