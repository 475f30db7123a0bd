/* The polynomial through a value at the nodes of a step, over the fraction of the step. It shows
 * where to look; its order is lower than the method's, so real side steps have the last word. */
#ifndef PD_KERNELS_CURVE_H
#define PD_KERNELS_CURVE_H

#include "../integrator.h"

typedef struct {
    real difference[PD_NODES]; /* Newton's divided differences */
} pd_curve;

PD_INLINE void pd_curve_fit(const real *value, pd_curve *curve)
{
    PD_EACH (i, PD_NODES)
        curve->difference[i] = value[i];
    PD_EACH (order, PD_NODES - 1)
        PD_EACH (back, PD_NODES - 1 - order) {
            const int i = PD_NODES - 1 - back;
            const scalar inverse = 1 / (pd_nodes[i] - pd_nodes[i - order - 1]);
            curve->difference[i] = (curve->difference[i] - curve->difference[i - 1]) * inverse;
        }
}

PD_INLINE real pd_curve_at(const pd_curve *curve, real x, real *slope)
{
    real value = curve->difference[PD_NODES - 1];
    *slope = pd_splat(PD_REAL(0.0));
    PD_EACH (back, PD_NODES - 1) {
        const int i = PD_NODES - 2 - back;
        *slope = pd_fma(*slope, x - pd_nodes[i], value);
        value = pd_fma(value, x - pd_nodes[i], curve->difference[i]);
    }
    return value;
}

/* Where the curve turns, given that it rises at `low` and falls at `high`. */
PD_INLINE real pd_curve_peak(const pd_curve *curve, real low, real high)
{
    for (int round = 0; round < 20; round++) {
        const real middle = PD_REAL(0.5) * (low + high);
        real slope;
        pd_curve_at(curve, middle, &slope);
        low = pd_select(slope > 0, middle, low);
        high = pd_select(slope > 0, high, middle);
    }
    return low;
}

/* Where the curve rises through zero between `low` and `high`: by bisection, then by Newton. */
PD_INLINE real pd_curve_root(const pd_curve *curve, real low, real high)
{
    real x, slope;
    /* A rebound can be a billion times shorter than the step. */
    mask is_far = PD_CONTACTS > 0 ? PD_ALL_LANES : PD_NO_LANES;
    for (int round = 0; round < 16 && pd_any(is_far); round++) {
        x = pd_fma(PD_REAL(0.125), high - low, low);
        is_far &= pd_curve_at(curve, x, &slope) > 0;
        high = pd_select(is_far, x, high);
    }
    x = PD_REAL(0.5) * (low + high);
    for (int round = 0; round < 12; round++) {
        const real value = pd_curve_at(curve, x, &slope);
        low = pd_select(value > 0, low, x);
        high = pd_select(value > 0, x, high);
        x = round < 10 ? PD_REAL(0.5) * (low + high) : pd_min(pd_max(x - value / slope, low), high);
    }
    return x;
}

#endif
