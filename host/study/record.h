/* A study's `record` and `jacobian`: its own quantities along the orbit. */
#ifndef PD_STUDY_RECORD_H
#define PD_STUDY_RECORD_H

#include "study/type.h"

#define PD_RECORD_EXAMPLE "record: {turns: {final: q2/(2*pi)}}"

/* Reads both keys, before the type's own. */
pd_status pd_read_record(pd_study *study, pd_model *model, pd_error *error);

/* Adds a final value that has no variable, and returns its position among a row's observables. */
size_t pd_observe_final(pd_study *study, pd_node node);

/* Extends a sample by the plain expressions. A type whose result has samples calls this once their
 * size and dimension are set. In any other study a plain expression gives its final value. */
void pd_record_in_samples(pd_study *study);

/* Refuses a name that the result has already. */
pd_status pd_check_recorded_name(const pd_study *study, const pd_recorded *recorded,
                                 pd_error *error);

/* Plans the variables, once the rest of the row is laid out. */
pd_status pd_plan_record(pd_study *study, pd_model *model, pd_error *error);

void pd_print_record(const pd_study *study, pd_text *text);

#endif
