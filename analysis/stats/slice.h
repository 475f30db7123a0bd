/* A strided view of a result's variable, such as one member's samples or every member's first
 * exponent. */
#ifndef PD_ANALYSIS_STATS_SLICE_H
#define PD_ANALYSIS_STATS_SLICE_H

#include "analysis/stats/series.h"
#include "result/result.h"

typedef struct {
    pd_variable *variable;
    size_t first, stride, count;
    double divisor, origin;       /* a value is read as (stored - origin) / divisor */
    pd_variable *divisors;        /* a further divisor for each value; may be NULL */
    pd_variable *statuses;        /* in the variable's layout; may be NULL */
    pd_member_status last_status; /* a member with a greater status reads as NaN */
    bool drops_sign;
} pd_slice;

static inline pd_slice pd_slice_part(pd_variable *variable, size_t first, size_t stride,
                                     size_t count)
{
    return (pd_slice){variable, first, stride, count, .divisor = 1};
}

static inline pd_slice pd_slice_of(pd_variable *variable)
{
    return pd_slice_part(variable, 0, 1, variable->count);
}

/* The whole variable, with NaN for members that were not integrated to their end. */
static inline pd_slice pd_slice_of_integrated(pd_variable *variable)
{
    pd_slice slice = pd_slice_of(variable);
    slice.statuses = variable->result->status;
    slice.last_status = PD_STATUS_TIME_REACHED;
    return slice;
}

/* The `read` function of a pd_series whose `context` is a slice. */
void pd_slice_read(const void *context, size_t first, size_t count, double *values);

/* The series points to the slice, which must outlive it. */
static inline pd_series pd_slice_series(const pd_slice *slice)
{
    return (pd_series){pd_slice_read, slice, 0, slice->count};
}

static inline double pd_slice_at(const pd_slice *slice, size_t index)
{
    return pd_series_at(pd_slice_series(slice), index);
}

/* Counts how often each of the variable's codes occurs. One more element counts all other values.
 * `counts` must start at 0. */
void pd_count_codes(pd_slice codes, size_t *counts);
/* How many of the `count` values from `first` on equal `code`. */
size_t pd_count_code(pd_variable *codes, size_t first, size_t count, size_t code);

typedef struct {
    size_t of[PD_STATUS_COUNT];
} pd_status_counts;

pd_status_counts pd_count_statuses(pd_result *result);

/* Whether a member had an initial state, and is not still to come. */
static inline bool pd_has_started(const pd_result *result, size_t member)
{
    const pd_member_status status = pd_status_of_member(result, member);
    return status != PD_STATUS_NO_INITIAL_STATE && status != PD_STATUS_UNFINISHED;
}

/* How many members pd_has_started holds for. */
size_t pd_count_started(const pd_result *result);

#endif
