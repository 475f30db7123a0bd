/* Finds where in a step an observable may jump or have a kink: at the zeros of its switching
 * functions, such as the argument of abs. */
#ifndef PD_KERNELS_OBSERVABLES_SWITCHING_POINTS_H
#define PD_KERNELS_OBSERVABLES_SWITCHING_POINTS_H

#include "dense_output.h"

#if PD_FOLLOWED

PD_INLINE mask pd_may_switch(const pd_stepper *stepper, int k)
{
    real least, most;
    pd_bounds_from_nodes(stepper->at_nodes[PD_FOLLOWED + k], &least, &most);
    return (least <= 0) & (most >= 0) & (least < most);
}

PD_INLINE mask pd_may_any_switch(const pd_stepper *stepper)
{
    mask may = PD_NO_LANES;
    for (int k = 0; k < PD_OBSERVED_SWITCHES; k++)
        may |= pd_may_switch(stepper, k);
    return may;
}

/* The zero of switching function k in the first of the step's scan intervals that begins beyond
 * `after` and has a change of sign; or infinity. */
PD_OUTLINE real pd_next_switch(const pd_stepper *stepper, int k, real after)
{
    const scalar width = PD_REAL(1.0) / PD_SCAN_INTERVALS;
    pd_interpolant interpolant;
    pd_interpolate(stepper->at_nodes[PD_FOLLOWED + k], &interpolant);
    real low = pd_splat(PD_INFINITY), sign = PD_ONES, right = pd_value_of(&interpolant, PD_ONES);
    for (int i = PD_SCAN_INTERVALS - 1; i >= 0; i--) {
        const real x = pd_splat((scalar)i * width), left = pd_value_of(&interpolant, x);
        const mask changes =
            (x > after) & (((left > 0) & (right <= 0)) | ((left <= 0) & (right > 0)));
        low = pd_select(changes, x, low);
        sign = pd_select(changes, pd_select(right > 0, PD_REAL(1.0), PD_REAL(-1.0)), sign);
        right = left;
    }
    const mask found = low < PD_INFINITY;
    if (!pd_any(found))
        return low;
    PD_EACH (i, PD_NODES)
        interpolant.difference[i] *= sign;
    const real from = pd_select(found, low, PD_REAL(0.0));
    const real root = pd_interpolant_root(&interpolant, from, from + width);
    return pd_select(found, pd_min(root, from + width * (1 - PD_SCAN_INTERVALS * PD_EPSILON)), low);
}

/* The first zero beyond `reached`, or infinity. `zeros` holds the next of each switching function,
 * and starts as -1. */
PD_INLINE real pd_first_switch(const pd_stepper *stepper, real reached, mask active, real *zeros)
{
    real first = pd_splat(PD_INFINITY);
    for (int k = 0; k < PD_OBSERVED_SWITCHES; k++) {
        zeros[k] = pd_select(pd_may_switch(stepper, k), zeros[k], PD_INFINITY);
        for (mask passed = active & (zeros[k] <= reached); pd_any(passed);
             passed &= zeros[k] <= reached)
            zeros[k] = pd_select(passed, pd_next_switch(stepper, k, zeros[k]), zeros[k]);
        first = pd_min(zeros[k], first);
    }
    return first;
}

#endif

#endif
