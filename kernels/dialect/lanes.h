/* Moves numbers between the lanes of SIMD vectors and arrays of scalars. */
#ifndef PD_KERNELS_DIALECT_LANES_H
#define PD_KERNELS_DIALECT_LANES_H

#include "prelude.h"

/* One lane of the real at `index`, in a struct or an array of reals. */
#define PD_LANE(reals, index, lane) (((scalar *)(reals))[(index)*PD_LANES + (lane)])

#if PD_LANES == 1

#define pd_load_lanes(from) (*(from))
#define pd_store_lanes(x, to) (*(to) = (x))
#define pd_transpose(rows) ((void)0)

#else

/* PD_LANES consecutive scalars, at any alignment. */
#if PD_IN_C
typedef real pd_unaligned __attribute__((aligned(sizeof(scalar)), may_alias));
#define pd_load_lanes(from) (*(const pd_unaligned *)(from))
#define pd_store_lanes(x, to) (*(pd_unaligned *)(to) = (x))
#else
#define pd_load_lanes(from) PD_WIDE(vload)(0, from)
#define pd_store_lanes(x, to) PD_WIDE(vstore)(x, 0, to)
#endif

/* The even lanes (first = 0) or the odd lanes of a, and then those of b. */
PD_PRIMITIVE real pd_unzip(real a, real b, int first)
{
#if !PD_IN_C
    return first ? (real)(a.odd, b.odd) : (real)(a.even, b.even);
#elif defined(__clang__)
    real chosen;
    PD_EACH (lane, PD_LANES)
        chosen[lane] = (lane < PD_LANES / 2 ? a : b)[(2 * lane + first) % PD_LANES];
    return chosen;
#else
    static const union {
        word all[16];
        bits used;
    } evens = {{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30}};
    return __builtin_shuffle(a, b, evens.used + (word)first);
#endif
}

/* Transposes a square of PD_LANES reals. Each round rotates the bits of a number's position, its
 * row and its lane together, by one. */
PD_INLINE void pd_transpose(real *rows)
{
    PD_EACH (round, (PD_LANES >= 2) + (PD_LANES >= 4) + (PD_LANES >= 8) + (PD_LANES >= 16)) {
        real next[PD_LANES];
        PD_EACH (i, PD_LANES)
            next[i] =
                pd_unzip(rows[2 * i % PD_LANES], rows[2 * i % PD_LANES + 1], i >= PD_LANES / 2);
        PD_EACH (i, PD_LANES)
            rows[i] = next[i];
    }
}

#endif

#endif
