/* What the elementary functions share: the fields of a number, and numbers kept in two parts. */
#ifndef PD_KERNELS_ARITHMETIC_H
#define PD_KERNELS_ARITHMETIC_H

#include "../prelude.h"

#if defined(PD_QUAD)
#define PD_FRACTION_BITS 112
#define PD_EXPONENT_BITS 15
#elif PD_SINGLE
#define PD_FRACTION_BITS 23
#define PD_EXPONENT_BITS 8
#else
#define PD_FRACTION_BITS 52
#define PD_EXPONENT_BITS 11
#endif
#define PD_EXPONENT_BIAS ((1 << (PD_EXPONENT_BITS - 1)) - 1)
#define PD_SIGN_POSITION (PD_FRACTION_BITS + PD_EXPONENT_BITS)

/* Adding this rounds to an integer, and leaves that integer in the sum's lowest bits. */
#define PD_SHIFTER (PD_REAL(1.5) / PD_EPSILON)

PD_INLINE bits pd_sign_bit(bits pattern)
{
    return pattern & ((word)1 << PD_SIGN_POSITION);
}

/* x, negated where the highest bit of `pattern` is set. */
PD_INLINE real pd_flip_sign(real x, bits pattern)
{
    return pd_real_of(pd_bits_of(x) ^ pd_sign_bit(pattern));
}

/* The number high + low, where low is far the smaller. */
typedef struct {
    real high, low;
} pd_twofold;

/* a + b exactly, if a is a multiple of b's last place: for instance, if |a| >= |b| or a is 0. */
PD_INLINE pd_twofold pd_twofold_sum(real a, real b)
{
    const real high = a + b;
    const pd_twofold sum = {high, (a - high) + b};
    return sum;
}

/* a (high + low), to twice the working precision. */
PD_INLINE pd_twofold pd_twofold_product(real a, real high, real low)
{
    const real rounded = a * high;
    const pd_twofold product = {rounded, pd_fma(a, low, pd_fma(a, high, -rounded))};
    return product;
}

#endif
