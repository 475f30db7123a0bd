/* Follows the maxima of observables. The host negates one whose minimum is wanted.
 *
 * The dense output shows where in a step a maximum lies, and a trial substep gives its value, with
 * the method's own order. */
#ifndef PD_KERNELS_OBSERVABLES_EXTREMES_H
#define PD_KERNELS_OBSERVABLES_EXTREMES_H

#include "dense_output.h"

#if PD_EXTREMES

/* Raises `greatest` to `value` in the `active` lanes. A NaN in either stays. */
PD_INLINE void pd_raise(real *greatest, real value, mask active)
{
    *greatest = pd_select(active & (*greatest >= -PD_INFINITY) & pd_not(value <= *greatest), value,
                          *greatest);
}

/* Whether the step may hold a value above `greatest` and above its ends. A function that is close
 * to its chord does not turn. */
PD_INLINE mask pd_may_peak(const real *value, real greatest)
{
    real least, most;
    pd_bounds_from_nodes(value, &least, &most);
    const real first = value[0], last = value[PD_NODES - 1];
    return (most > greatest) & (6 * (most - pd_max(first, last)) > pd_abs(last - first));
}

/* Moves `best` to x if observable j is greater there than `top`. Returns its value at x. */
PD_OUTLINE real pd_try_peak(const pd_stepper *stepper, const pd_dense_output *dense, int j, real x,
                            real *best, real *top)
{
    pd_observation seen;
    pd_observe_within(stepper, dense, x, &seen);
    *best = pd_select(seen.value[j] > *top, x, *best);
    *top = pd_max(seen.value[j], *top);
    return seen.value[j];
}

/* Raises `greatest` to the maximum of observable j in a part of the step: by a scan, and then by
 * halving the interval about the best point. */
PD_OUTLINE void pd_find_peak(const pd_stepper *stepper, int j, pd_step_part part, mask active,
                             real *greatest)
{
    pd_dense_output dense;
    pd_dense_output_of(stepper, &dense);
    real width = (part.last - part.first) / PD_SCAN_INTERVALS, best = part.first;
    real top = pd_splat(-PD_INFINITY), bottom = pd_splat(PD_INFINITY);
    for (int i = 0; i <= PD_SCAN_INTERVALS; i++)
        bottom = pd_min(
            pd_try_peak(stepper, &dense, j, pd_fma((scalar)i, width, part.first), &best, &top),
            bottom);
    active &= top + (top - bottom) / 8 > *greatest;
    if (!pd_any(active))
        return;
    for (int round = 0; round < PD_FRACTION_BITS / 2; round++) {
        const real middle = best;
        width /= 2;
        pd_try_peak(stepper, &dense, j, pd_max(middle - width, part.first), &best, &top);
        pd_try_peak(stepper, &dense, j, pd_min(middle + width, part.last), &best, &top);
    }
    pd_substep substep;
    real values[PD_NODE_VALUES];
    pd_substep_init(stepper, &substep);
    pd_take_substep(stepper, best, active, &substep);
    pd_observe_at(stepper, &substep.point, values);
    pd_raise(greatest, values[j], active);
}

/* Raises the maxima to cover a part of the step, in the `active` lanes. */
PD_INLINE void pd_raise_maxima(const pd_stepper *stepper, pd_step_part part, mask active,
                               pd_running_totals *totals)
{
    for (int j = PD_INTEGRANDS; j < PD_FOLLOWED; j++) {
        real *greatest = &totals->greatest[j - PD_INTEGRANDS];
        const real *value = stepper->at_nodes[j];
        pd_raise(greatest, value[0], active & (part.first == 0));
        pd_raise(greatest, value[PD_NODES - 1], active & (part.last == 1));
        const mask searches =
            active & ((part.first > 0) | (part.last < 1) | pd_may_peak(value, *greatest));
        if (pd_any(searches))
            pd_find_peak(stepper, j, part, searches, greatest);
    }
}

#endif

#endif
