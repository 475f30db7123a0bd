/* Sine, cosine and tangent, exactly odd or even. docs/functions.md has the measured errors.
 * This also brings PD_PI, and 2 pi as PD_TWO_PI + PD_TWO_PI_LOW. */
#ifndef PD_KERNELS_TRIG_H
#define PD_KERNELS_TRIG_H

#include "../prelude.h"
#include "arithmetic.h"
#include "coefficients.h"

/* Beyond this, the rounded 2 / pi would leave a remainder outside the polynomials' interval. */
#if PD_SINGLE
#define PD_TRIG_LIMIT PD_REAL(0x1p17)
#else
#define PD_TRIG_LIMIT PD_REAL(0x1p40)
#endif

#ifdef PD_QUAD

/* From libm: GCC has no built-in for these. */
scalar sinf128(scalar x);
scalar cosf128(scalar x);

PD_INLINE void pd_sincos(real x, real *sine, real *cosine)
{
    *sine = sinf128(x);
    *cosine = cosf128(x);
}
#define pd_sincos_any pd_sincos

#else

/* The sine and cosine of n pi/2 + r, where shifted = n + PD_SHIFTER and r = head - tail.
 *
 * Rounding r would move every angle of a binade by the same amount: a bias of up to half an ulp.
 * So the leading terms, r in the sine and r^2 in the cosine, are built from the two parts. */
PD_INLINE void pd_sincos_reduced(real shifted, real head, real tail, real *sine, real *cosine)
{
    const real r = head - tail;
    const real square = pd_fma(head, head, -(tail * (head + r)));
    const real s = head - pd_fma(r * square, pd_sine_series(square), tail);
    const real c = pd_fma(square, pd_cosine_series(square), PD_REAL(1.0));

    /* As n mod 4 runs from 0 to 3, the answer is (s, c), (c, -s), (-s, -c), (-c, s). */
    const bits odd = pd_bits_of(shifted) << PD_SIGN_POSITION;
    const bits opposite = pd_bits_of(shifted) << (PD_SIGN_POSITION - 1);
    const mask even = odd == (word)0;
    *sine = pd_flip_sign(pd_select(even, s, c), opposite);
    *cosine = pd_flip_sign(pd_select(even, c, s), opposite ^ odd);
}

/* For angles known to lie within PD_TRIG_LIMIT; nothing checks that they do. The error is under
 * 1 ulp plus |x| PD_EPSILON^2 / 2, and the second term shows only right beside a zero. */
PD_INLINE void pd_sincos(real x, real *sine, real *cosine)
{
    const real shifted = pd_fma(x, PD_PER_QUADRANT, PD_SHIFTER);
    const real n = shifted - PD_SHIFTER;
    const real head = pd_fma(n, -PD_QUADRANT, x); /* exact */
    pd_sincos_reduced(shifted, head, n * PD_QUADRANT_LOW, sine, cosine);
}

/* For any argument: under 1 ulp within PD_TRIG_LIMIT, beside the zeros too, and NaN beyond. */
PD_INLINE void pd_sincos_any(real x, real *sine, real *cosine)
{
    const real shifted = pd_fma(x, PD_PER_QUADRANT, PD_SHIFTER);
    const real n = pd_select(pd_abs(x) <= PD_TRIG_LIMIT, shifted - PD_SHIFTER, PD_NAN);
    const pd_twofold rest =
        pd_twofold_product(n, pd_splat(PD_QUADRANT_LOW), pd_splat(PD_QUADRANT_LOWER));
    const pd_twofold r = pd_twofold_sum(pd_fma(n, -PD_QUADRANT, x), -rest.high);
    pd_sincos_reduced(shifted, r.high, rest.low - r.low, sine, cosine);
}

#endif

/* Under 2.5 ulp within PD_TRIG_LIMIT, and NaN beyond. */
PD_INLINE real pd_tan(real x)
{
    real sine, cosine;
    pd_sincos_any(x, &sine, &cosine);
    return sine / cosine;
}

#endif
