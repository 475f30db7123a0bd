/* Follows the maxima of observables. The host negates one whose minimum is wanted.
 *
 * The dense output shows where in a step a maximum lies, and a trial substep gives its value, with
 * the method's own order. */
#ifndef PD_KERNELS_OBSERVABLES_EXTREMES_H
#define PD_KERNELS_OBSERVABLES_EXTREMES_H

#include "switching_points.h"

#if PD_EXTREMES

/* Raises `greatest` to `value` in the `active` lanes. A NaN in either stays. */
PD_INLINE void pd_raise(real *greatest, real value, mask active)
{
    *greatest = pd_select(active & (*greatest >= -PD_INFINITY) & pd_not(value <= *greatest), value,
                          *greatest);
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
 * halving the interval about the best point. The scan also looks just inside the part's ends, since
 * a sharp peak may lie before the first of its even points. */
PD_OUTLINE void pd_find_peak(const pd_stepper *stepper, int j, pd_step_part part, mask active,
                             real *greatest)
{
    pd_dense_output dense;
    pd_dense_output_of(stepper, &dense);
    real width = (part.last - part.first) / PD_SCAN_INTERVALS, best = part.first;
    real top = pd_splat(-PD_INFINITY), bottom = pd_splat(PD_INFINITY);
    for (int i = 0; i <= PD_SCAN_INTERVALS; i++)
        bottom = pd_min(
            pd_try_peak(stepper, &dense, j,
                        i < PD_SCAN_INTERVALS ? pd_fma((scalar)i, width, part.first) : part.last,
                        &best, &top),
            bottom);
    const real inset = pd_sqrt(pd_splat(PD_EPSILON)) * (part.last - part.first);
    pd_try_peak(stepper, &dense, j, part.first + inset, &best, &top);
    pd_try_peak(stepper, &dense, j, part.last - inset, &best, &top);
    active &= (best > 0) & (best < 1) & (top + (top - bottom) / 8 > *greatest);
    if (!pd_any(active))
        return;
    /* A smooth peak's value is quadratic in its place, and that at a kink is linear. */
    for (int round = 0; round < PD_FRACTION_BITS / (PD_OBSERVED_SWITCHES ? 1 : 2); round++) {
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
    /* At the edge of a jump, the substep may land on the lower side. */
    if (PD_OBSERVED_SWITCHES > 0)
        values[j] = pd_select(top - values[j] > PD_REAL(0x1p-14) * (pd_abs(top) + pd_abs(bottom)),
                              top, values[j]);
    pd_raise(greatest, values[j], active);
}

/* Searches each smooth piece of the part by itself. */
PD_INLINE void pd_find_peaks(const pd_stepper *stepper, int j, pd_step_part part, mask active,
                             real *greatest)
{
    real zeros[PD_ROOM(PD_OBSERVED_SWITCHES)];
    for (int k = 0; k < PD_OBSERVED_SWITCHES; k++)
        zeros[k] = pd_splat(PD_REAL(-1.0));
    while (pd_any(active)) {
        const pd_step_part piece = {
            part.first, pd_min(pd_first_switch(stepper, part.first, active, zeros), part.last)};
        pd_find_peak(stepper, j, piece, active, greatest);
        part.first = piece.last;
        active &= part.first < part.last;
    }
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
        real least, most;
        pd_bounds_from_nodes(value, &least, &most);
        const mask may_peak =
            (part.first > 0) | (part.last < 1) | (most > *greatest) | pd_may_any_switch(stepper);
        pd_find_peaks(stepper, j, part, active & may_peak, greatest);
    }
}

#endif

#endif
