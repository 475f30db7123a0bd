/* The dimensions, variables and attributes of result.nc, as docs/results.md describes them. */
#ifndef PD_STORE_SCHEMA_H
#define PD_STORE_SCHEMA_H

#include "study/type.h"

enum { PD_MAX_RANK = PD_MAX_AXES + 4 };

/* A variable over the ensemble: from the rows, or else one of the varied quantities. */
typedef struct {
    int id, rank;
    size_t lengths[PD_MAX_RANK];
    pd_variable_plan plan; /* its name is NULL for a varied quantity, whose number is `at` */
} pd_column;

typedef struct {
    const pd_study *study;
    pd_digits numerics;
    int file;
    int problem; /* NetCDF's code for the first thing that went wrong */

    int rank, dimensions[PD_MAX_AXES + 1]; /* of the ensemble */
    size_t list_lengths[PD_MAX_LISTS];
    int pass_dimension, sample_dimension, list_dimensions[PD_MAX_LISTS];
    int axis_ids[PD_MAX_AXES], time_id;
    size_t column_count;
    pd_column columns[PD_ROW_HEAD + PD_MAX_PARAMETERS + 3 * PD_MAX_OUTPUTS + 16];
} pd_schema;

static inline void pd_schema_note(pd_schema *schema, int code)
{
    if (!schema->problem)
        schema->problem = code;
}

/* How many values a member has in a variable: in one sample, and in one pass. */
static inline size_t pd_inner_count(const pd_variable_plan *variable)
{
    return variable->inner.name ? variable->inner.count : 1;
}

static inline size_t pd_values_per_member(const pd_study *study, const pd_variable_plan *variable)
{
    if (variable->list) /* at most */
        return variable->list->capacity;
    return (variable->per_sample ? study->sample_count : 1) * pd_inner_count(variable);
}

/* The variables that every study has. */
typedef struct {
    pd_variable_plan at[PD_ROW_HEAD];
} pd_common_plans;

pd_common_plans pd_common_variables(const pd_study *study);

/* Defines everything in the open file, given `study`, `numerics`, `file` and `list_lengths`. */
void pd_schema_define(pd_schema *schema);

/* About the size of the file. */
double pd_result_bytes(const pd_study *study);

#endif
