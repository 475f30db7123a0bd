/* The variables that a study's result has for each member, and which of them `keep` retains. */
#ifndef PD_STUDY_VARIABLES_H
#define PD_STUDY_VARIABLES_H

#include "study/type.h"

/* The size of the inner dimensions: the values of one member, in one sample of one pass. */
static inline size_t pd_inner_count(const pd_variable_plan *variable)
{
    return (variable->outer.name ? variable->outer.count : 1) *
           (variable->inner.name ? variable->inner.count : 1);
}

static inline size_t pd_values_per_member(const pd_study *study, const pd_variable_plan *variable)
{
    if (variable->list) /* an upper bound */
        return variable->list->capacity;
    return (variable->per_sample ? study->sample_count : 1) * pd_inner_count(variable);
}

/* The names of the codes of pd_member_status, and of pd_failure. */
extern const char *const pd_member_status_names[PD_STATUS_COUNT];
extern const char *const pd_failure_names[PD_FAILURE_COUNT];

/* The variables that every study has: one for each number in a row's head. */
typedef struct {
    pd_variable_plan at[PD_ROW_HEAD];
} pd_common_plans;

pd_common_plans pd_common_variables(const pd_study *study);

typedef struct {
    char text[256];
} pd_variable_name;

/* Whether the name is that of any variable, dimension or statistic that is planned so far, or one
 * of those that every result or folder has. */
bool pd_is_name_in_use(const pd_study *study, const char *name);

/* The name of the variable that holds ensemble.varied[which]. */
pd_variable_name pd_name_of_varied(const pd_study *study, size_t which);

typedef struct {
    char text[256];
} pd_member_name;

/* For messages: the member's axis values, and its number within the cell if that has several. Such
 * as "q1 = 0.5, q2 = 1" or "energy = 3, member 12". */
pd_member_name pd_name_of_member(const pd_study *study, uint64_t member);

/* Reads `keep`, once the study's variables are planned. */
pd_status pd_read_keep(pd_study *study, pd_error *error);
void pd_print_keep(const pd_study *study, pd_text *text);

typedef enum {
    PD_DISCARDED,
    PD_FOR_STATISTICS, /* kept only until the statistics have been computed from it */
    PD_STORED
} pd_retention;

pd_retention pd_retention_of(const pd_study *study, const char *variable);

#endif
