/* `exits`: named conditions that end a member, in any type of study. */
#ifndef PD_STUDY_EXITS_H
#define PD_STUDY_EXITS_H

#include "study/plan.h"

#define PD_EXITS_EXAMPLE "exits: {top: q2 > 2, right: q1 > 2}"

/* Sets study->exit_count, which the type's `read` needs for the layout of a row. */
pd_status pd_count_exits(pd_study *study, pd_error *error);
/* Adds the exits to the study's events, after those that it has. */
pd_status pd_add_exit_events(pd_study *study, pd_model *model, pd_error *error);
/* In a study that is not about its exits, adds them to its events and to its result. Follows the
 * type's `read`. */
pd_status pd_append_exits(pd_study *study, pd_model *model, pd_error *error);
/* Prints the key, if there are exits. */
void pd_print_exits(const pd_study *study, pd_text *text);

/* `box`: the side of the boxes for the basin entropy, which is only printed if it is given. */
pd_status pd_read_box(pd_study *study, pd_error *error);
void pd_print_box(const pd_study *study, pd_text *text);

#endif
