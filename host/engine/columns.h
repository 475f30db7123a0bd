/* Takes the values of one of a result's variables out of members' rows. */
#ifndef PD_ENGINE_COLUMNS_H
#define PD_ENGINE_COLUMNS_H

#include "engine/schema.h"
#include "engine/section_rates.h"

static inline size_t pd_passes_in(const pd_study *study, const pd_result_column *column)
{
    return column->plan.per_pass ? study->pass_count : 1;
}

/* The values that a member has in the column, in one pass. */
static inline size_t pd_member_length(const pd_study *study, const pd_result_column *column)
{
    return column->variable->count / pd_passes_in(study, column) / study->ensemble.count;
}

/* The length of a member's list. That of a member that never started is NaN. */
static inline uint64_t pd_entries_in(const pd_list_plan *list, const double *row)
{
    return row[list->count_at] > 0 ? (uint64_t)row[list->count_at] : 0;
}

/* Writes what pd_variable_store takes, from the rows of `count` members that start with `first`. */
void pd_gather(const pd_study *study, const pd_section_rates *rates, const pd_result_column *column,
               const double *rows, uint64_t first, size_t count, char *to);

/* Reverses the order of `count` values, each of `size` bytes. */
void pd_reverse_values(char *values, size_t count, size_t size);

#endif
