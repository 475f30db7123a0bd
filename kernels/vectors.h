/* The prelude's vectors in C, by the vector extensions of GCC and Clang. */
#ifndef PD_KERNELS_VECTORS_H
#define PD_KERNELS_VECTORS_H

#define PD_VECTOR_BYTES (PD_LANES * (PD_SINGLE ? 4 : 8))
#define PD_VECTOR_OPERATION static inline __attribute__((always_inline, unused))

typedef scalar real __attribute__((vector_size(PD_VECTOR_BYTES)));
typedef word bits __attribute__((vector_size(PD_VECTOR_BYTES)));
typedef __typeof__((real){0} < (real){0}) mask;

#define pd_bits_of(x) ((bits)(x))
#define pd_real_of(x) ((real)(x))

#if PD_SINGLE
#define PD_X86(name, width) __builtin_ia32_##name##ps##width
#else
#define PD_X86(name, width) __builtin_ia32_##name##pd##width
#endif

#if defined(__AVX__) && PD_VECTOR_BYTES == 32
#define PD_X86_EXTREME(name, a, b) PD_X86(name, 256)(a, b)
#endif

/* GCC does not reliably turn a loop over the lanes into one instruction, so x86 names its own.
 * <immintrin.h> would add half a second to every compilation. */
PD_VECTOR_OPERATION real pd_fused(real a, real b, real c)
{
#if defined(__AVX512F__) && PD_VECTOR_BYTES == 64
    return PD_X86(vfmadd, 512_mask)(a, b, c, -1, 4 /* the current rounding mode */);
#elif defined(__FMA__) && PD_VECTOR_BYTES == 32
    return PD_X86(vfmadd, 256)(a, b, c);
#else
    for (int lane = 0; lane < PD_LANES; lane++)
        a[lane] = PD_BUILTIN(fma)(a[lane], b[lane], c[lane]);
    return a;
#endif
}

PD_VECTOR_OPERATION real pd_sqrt(real x)
{
#if defined(__AVX512F__) && PD_VECTOR_BYTES == 64 && !defined(__clang__)
    return PD_X86(sqrt, 512_mask)(x, x, -1, 4);
#elif defined(__AVX__) && PD_VECTOR_BYTES == 32
    return PD_X86(sqrt, 256)(x);
#else
    for (int lane = 0; lane < PD_LANES; lane++)
        x[lane] = PD_BUILTIN(sqrt)(x[lane]);
    return x;
#endif
}

PD_VECTOR_OPERATION real pd_abs(real x)
{
    return (real)((bits)x & (~(word)0 >> 1));
}

PD_VECTOR_OPERATION real pd_choose(mask condition, real a, real b)
{
    return (real)((condition & (mask)a) | (~condition & (mask)b));
}

PD_VECTOR_OPERATION int pd_any(mask condition)
{
#if defined(__AVX512F__) && PD_VECTOR_BYTES == 64
    typedef int words __attribute__((vector_size(64)));
    return __builtin_ia32_cmpd512_mask((words)condition, (words){0}, 4 /* not equal */, -1) != 0;
#elif defined(__AVX__) && PD_VECTOR_BYTES == 32
    return PD_X86(movmsk, 256)((real)condition) != 0;
#else
    word found = 0;
    for (int lane = 0; lane < PD_LANES; lane++)
        found |= (word)condition[lane];
    return found != 0;
#endif
}

#endif
