/* 1 / sqrt(x) by multiplications alone. A CPU's square roots and divisions share one slow unit,
 * which would set the speed of any model with inverse distances. */
#ifndef PD_KERNELS_MATH_INVERSE_ROOT_H
#define PD_KERNELS_MATH_INVERSE_ROOT_H

#include "arithmetic.h"

/* Under 1.5 ulp. The bits of a positive number are nearly linear in its logarithm, which gives a
 * guess y to 3.5%. With e = 1 - x y^2, the result is y (1 - e)^(-1/2), by the binomial series. */
PD_INLINE real pd_rsqrt(real x)
{
#ifdef PD_QUAD
    return 1 / pd_sqrt(x);
#else
    const bits offset = pd_bits_of(pd_splat(PD_REAL(0.9662))) + (pd_bits_of(PD_ONES) >> 1);
    real y = pd_real_of(offset - (pd_bits_of(x) >> 1));
    real e = pd_fma(-(x * y), y, PD_ONES);
    const mask is_unusual =
        pd_not(pd_abs(e) < PD_REAL(0.07)); /* 0, subnormal, negative, infinite */
    const real square = e * e;
    const real high =
        pd_fma(PD_REAL(63.0) / 256, square, pd_fma(PD_REAL(35.0) / 128, e, PD_REAL(5.0) / 16));
    y = pd_fma(y * e, pd_fma(high, square, pd_fma(PD_REAL(0.375), e, PD_REAL(0.5))), y);
    if (!PD_SINGLE) {
        e = pd_fma(-(x * y), y, PD_ONES);
        y = pd_fma(y * e, pd_fma(PD_REAL(0.375), e, PD_REAL(0.5)), y);
    }
    return pd_any(is_unusual) ? pd_select(is_unusual, 1 / pd_sqrt(x), y) : y;
#endif
}

#endif
