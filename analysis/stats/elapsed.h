/* A result holds values of t, which may start anywhere and run backwards. Logarithmic axes and fits
 * need positive times, and so use the time elapsed since the start. */
#ifndef PD_ANALYSIS_STATS_ELAPSED_H
#define PD_ANALYSIS_STATS_ELAPSED_H

#include <string.h>

#include "analysis/stats/slice.h"

static inline bool pd_runs_backward(const pd_result *result)
{
    return strcmp(pd_result_text(result, "time_direction"), "backward") == 0;
}

/* The value of t when so much time has elapsed. */
static inline double pd_result_time_after(const pd_result *result, double elapsed)
{
    const double start = pd_result_number(result, "start_time");
    return (isfinite(start) ? start : 0) + (pd_runs_backward(result) ? -elapsed : elapsed);
}

static inline bool pd_elapsed_is_t(const pd_result *result)
{
    return pd_result_time_after(result, 0) == 0 && !pd_runs_backward(result);
}

/* A variable of times, as the time that has elapsed beyond the first `skipped`. An infinite time
 * stays +inf. */
static inline pd_slice pd_slice_of_elapsed(pd_variable *times, double skipped)
{
    pd_slice slice = pd_slice_of(times);
    slice.origin = pd_result_time_after(times->result, skipped);
    slice.drops_sign = pd_runs_backward(times->result);
    return slice;
}

#endif
