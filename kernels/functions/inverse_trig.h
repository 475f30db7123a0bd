/* The inverse trigonometric functions, all by atan2. docs/functions.md has the measured errors. */
#ifndef PD_KERNELS_INVERSE_TRIG_H
#define PD_KERNELS_INVERSE_TRIG_H

#include "../prelude.h"
#include "arithmetic.h"
#include "coefficients.h"

/* The angle of (run, rise), neither negative, is n pi/2 + atan t, with |t| <= 1/2 and n one of
 * 0, 1/2 and 1. Returns t. */
PD_INLINE real pd_atan_reduce(real rise, real run, real *n)
{
    /* Doubling a side could overflow, and halving one could round. Subtracting does neither. */
    const mask shallow = (run - rise > rise) | (rise == PD_REAL(0.0));
    const mask steep = rise - run > run;
    *n = pd_select(shallow, PD_REAL(0.0), pd_select(steep, PD_REAL(1.0), PD_REAL(0.5)));

    /* In between, t = (rise - run) / (rise + run), scaled so that the sum stays finite. */
    const real scale = pd_select(run > PD_REAL(1.0), PD_REAL(0.5), PD_REAL(1.0));
    const real above = pd_select(shallow, rise, pd_select(steep, -run, scale * (rise - run)));
    const real below =
        pd_select(shallow, run, pd_select(steep, rise, pd_fma(scale, rise, scale * run)));
    return pd_select(rise == run, PD_REAL(0.0), above / below); /* two zeros, or two infinities */
}

/* Under 2 ulp. */
PD_INLINE real pd_atan2(real y, real x)
{
    real n;
    const real t = pd_flip_sign(pd_atan_reduce(pd_abs(y), pd_abs(x), &n), pd_bits_of(x));
    n = pd_select(pd_sign_bit(pd_bits_of(x)) == (word)0, n, PD_REAL(2.0) - n);
    const real square = t * t;
    const real rest = t + pd_fma(t * square, pd_atan_series(square), n * PD_QUADRANT_LOW);
    return pd_flip_sign(pd_fma(n, PD_QUADRANT, rest), pd_bits_of(y));
}

/* Under 2 ulp. */
PD_INLINE real pd_atan(real x)
{
    return pd_atan2(x, pd_splat(PD_REAL(1.0)));
}

/* sqrt(1 - x^2), which is NaN for |x| > 1. */
PD_INLINE real pd_other_leg(real x)
{
    return pd_sqrt(pd_fma(-x, x, PD_REAL(1.0)));
}

/* Under 3 ulp. */
PD_INLINE real pd_asin(real x)
{
    return pd_atan2(x, pd_other_leg(x));
}

/* Under 3 ulp. */
PD_INLINE real pd_acos(real x)
{
    return pd_atan2(pd_other_leg(x), x);
}

#endif
