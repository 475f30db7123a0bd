/* Evenly spaced values of a variable, such as one member's samples or each one's exponent. */
#ifndef PD_ANALYSIS_SLICE_H
#define PD_ANALYSIS_SLICE_H

#include "analysis/data/result.h"
#include "analysis/data/statistics.h"

typedef struct {
    pd_variable *variable;
    size_t first, stride, count;
    double divisor, origin; /* the second is taken off first */
    pd_variable *divisors;  /* a further one for each value; may be NULL */
    bool drops_sign;
    pd_variable *fates; /* laid out as the variable; all but `ok` drop a value. May be NULL. */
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

/* `context` is a slice. */
static inline double pd_slice_at(const void *context, size_t index)
{
    const pd_slice *slice = context;
    const size_t place = slice->first + index * slice->stride;
    if (slice->fates && pd_value(slice->fates, place) != PD_FATE_OK)
        return NAN;
    const double value =
        (pd_value(slice->variable, place) - slice->origin) /
        (slice->divisor * (slice->divisors ? pd_value(slice->divisors, index) : 1));
    return slice->drops_sign ? fabs(value) : value;
}

/* Valid as long as the slice is. */
static inline pd_series pd_slice_series(const pd_slice *slice)
{
    return (pd_series){pd_slice_at, slice, 0, slice->count};
}

#endif
