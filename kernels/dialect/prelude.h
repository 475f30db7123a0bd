/* The kernels are written once, in the common subset of C, OpenCL C and CUDA C++. This file holds
 * every difference between those languages, and between scalars and SIMD vectors.
 *
 * The includer defines PD_LANES (1, 2, 4, 8 or 16) and PD_SINGLE (0 or 1), and PD_NO_DOUBLES for a
 * device without doubles. Tests may also define PD_QUAD, for one lane of 113-bit numbers.
 *
 *   scalar  one number
 *   stored  a number in a row of the result: a double, if the device has doubles
 *   real    one number for each lane; a lane holds one member of the ensemble
 *   mask    a comparison of reals; combine masks with & and |, and negate them with pd_not
 *   bits    the bit pattern of a real, as unsigned integers
 *
 * Kernels use only + - * / sqrt and fma, which IEEE 754 rounds correctly, and the compiler may not
 * contract a * b + c. Every device therefore gives the same bits. */
#ifndef PD_KERNELS_DIALECT_PRELUDE_H
#define PD_KERNELS_DIALECT_PRELUDE_H

#define PD_PASTE(a, b) a##b
#define PD_JOIN(a, b) PD_PASTE(a, b)

/* A PD_INLINE function is inlined into every caller. GCC does that a fifth faster if asked from the
 * caller's side, since it otherwise optimises a function again at each level of the calls. A
 * quick build, for a small run on a CPU, neither inlines nor unrolls. */
#if defined(PD_QUICK_BUILD)
#define PD_INLINE static __attribute__((unused))
#define PD_INLINES_CALLS
#elif defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC_RTC__)
#define PD_INLINE static inline __attribute__((unused))
#define PD_INLINES_CALLS __attribute__((flatten))
#else
#define PD_INLINE static inline __attribute__((always_inline, unused))
#define PD_INLINES_CALLS
#endif
/* For an instruction or two, which even a quick build inlines. */
#define PD_PRIMITIVE static inline __attribute__((always_inline, unused))
/* For code that runs seldom: compiled once, however many callers there are. */
#define PD_OUTLINE static PD_INLINES_CALLS __attribute__((noinline, unused))

/* Every kernel takes the same arguments. protocol.h describes them. If the host defines
 * PD_IN_PARTS, it appends a PD_EXPORT for each kernel that it wants compiled. */
#define PD_PARAMETERS                                                                        \
    PD_GLOBAL scalar *records, PD_GLOBAL unsigned *slots, PD_GLOBAL scalar *exchange,        \
        PD_GLOBAL int *phases, PD_GLOBAL struct pd_slot_state *slot_states,                  \
        PD_GLOBAL struct pd_control *control, PD_GLOBAL struct pd_tile_count *tile_counts,   \
        PD_GLOBAL stored *rows, PD_GLOBAL stored *starts,                                    \
        PD_GLOBAL const struct pd_row_plan *row_plan,                                        \
        PD_GLOBAL const struct pd_start_plan *start_plan, unsigned capacity, unsigned count, \
        unsigned chunk, unsigned argument
struct pd_slot_state;
struct pd_control;
struct pd_tile_count;
struct pd_row_plan;
struct pd_start_plan;

#ifdef __OPENCL_C_VERSION__ /* ---------------------------------------------------- OpenCL C */

#pragma OPENCL FP_CONTRACT OFF
#ifndef PD_NO_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if PD_SINGLE
#define PD_SCALAR_NAME float
#define PD_WORD_NAME uint
#define PD_SIGNED_NAME int
#else
#define PD_SCALAR_NAME double
#define PD_WORD_NAME ulong
#define PD_SIGNED_NAME long
#endif

#if PD_LANES == 1
#define PD_WIDE(name) name
typedef int mask;
#else
#define PD_WIDE(name) PD_JOIN(name, PD_LANES)
typedef PD_WIDE(PD_SIGNED_NAME) mask;
#define pd_any(condition) any(condition)
#endif

typedef PD_SCALAR_NAME scalar;
typedef PD_WORD_NAME word;
typedef PD_WIDE(PD_SCALAR_NAME) real;
typedef PD_WIDE(PD_WORD_NAME) bits;

#define PD_GLOBAL __global
#define PD_TABLE __constant
#define PD_KERNEL(name) __kernel void name(PD_PARAMETERS)
#define pd_atomic_add atomic_add
#define PD_ITEM ((unsigned)get_global_id(0))

#define pd_bits_of(x) PD_JOIN(as_, PD_WIDE(PD_WORD_NAME))(x)
#define pd_real_of(x) PD_JOIN(as_, PD_WIDE(PD_SCALAR_NAME))(x)
#define PD_IN_C 0

#elif defined(__CUDACC_RTC__) /* ------------------------------------------------------ CUDA */

/* The host turns contraction off, with --fmad=false. A thread has one lane. */
#if PD_SINGLE
typedef float scalar;
typedef unsigned word;
#define pd_bits_of(x) __float_as_uint(x)
#define pd_real_of(x) __uint_as_float(x)
#else
typedef double scalar;
typedef unsigned long long word;
#define pd_bits_of(x) ((word)__double_as_longlong(x))
#define pd_real_of(x) __longlong_as_double((long long)(x))
#endif
typedef scalar real;
typedef word bits;
typedef int mask;

#define PD_GLOBAL
#define PD_TABLE static __constant__ const
#ifdef PD_IN_PARTS
#define PD_KERNEL(name) PD_INLINE void name##_body(PD_PARAMETERS)
#define PD_EXPORT(name)                                                                        \
    extern "C" __global__ void name(PD_PARAMETERS)                                             \
    {                                                                                          \
        name##_body(records, slots, exchange, phases, slot_states, control, tile_counts, rows, \
                    starts, row_plan, start_plan, capacity, count, chunk, argument);           \
    }
#else
#define PD_KERNEL(name) extern "C" __global__ void name(PD_PARAMETERS)
#endif
#define pd_atomic_add atomicAdd
#define PD_ITEM (blockIdx.x * blockDim.x + threadIdx.x)

#define PD_IN_C 0
#define PD_INFINITY ((scalar)__uint_as_float(0x7f800000))
#define PD_NAN ((scalar)__uint_as_float(0x7fc00000))

#else /* --------------------------------------------------------------------------------- C */

#if defined(PD_QUAD)
typedef _Float128 scalar;
typedef unsigned __int128 word;
#define PD_BUILTIN(name) __builtin_##name##f128
#elif PD_SINGLE
typedef float scalar;
typedef __UINT32_TYPE__ word;
#define PD_BUILTIN(name) __builtin_##name##f
#else
typedef double scalar;
typedef __UINT64_TYPE__ word;
#define PD_BUILTIN(name) __builtin_##name
#endif

#define PD_GLOBAL
#define PD_TABLE static const
#ifdef PD_IN_PARTS
#define PD_KERNEL(name) \
    static PD_INLINES_CALLS __attribute__((unused)) void name##_body(PD_PARAMETERS, unsigned item)
#define PD_EXPORT(name) \
    void name(PD_PARAMETERS, unsigned item) __attribute__((alias(#name "_body")))
#else
#define PD_KERNEL(name) PD_INLINES_CALLS void name(PD_PARAMETERS, unsigned item)
#endif
/* Work-items that share buffers run one after another on one thread, so a plain sum is enough. */
#define pd_atomic_add(counter, amount) ((*(counter) += (amount)) - (amount))
#define PD_ITEM item
#define pd_floor __builtin_floor
#define PD_IN_C 1

/* Subtracting zero changes nothing, not even -0, and spreads a scalar over the lanes. */
#define pd_splat(x) ((x) - (real){0})

#if PD_LANES == 1
typedef scalar real;
typedef word bits;
typedef int mask;
typedef union {
    real value;
    bits pattern;
} pd_pun;

#define pd_bits_of(x) ((pd_pun){.value = (x)}.pattern)
#define pd_real_of(x) ((pd_pun){.pattern = (x)}.value)
#define pd_fused PD_BUILTIN(fma)
#define pd_sqrt PD_BUILTIN(sqrt)
#define pd_abs PD_BUILTIN(fabs)
#else

/* SIMD vectors, by the vector extensions of GCC and Clang. */
#define PD_VECTOR_BYTES (PD_LANES * (PD_SINGLE ? 4 : 8))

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

#if defined(__AVX512F__) && PD_VECTOR_BYTES == 64 && !defined(__clang__)
#define PD_X86_EXTREME(name, a, b) PD_X86(name, 512_mask)(a, b, a, -1, 4)
#elif defined(__AVX__) && PD_VECTOR_BYTES == 32
#define PD_X86_EXTREME(name, a, b) PD_X86(name, 256)(a, b)
#endif

#if defined(__FMA__) && !defined(__clang__) && __GNUC__ >= 9
#define PD_X86_NEGATES
#endif

#if defined(__aarch64__) && !defined(__clang__) && PD_VECTOR_BYTES == 16
#if PD_SINGLE
#define PD_NEON(name) __builtin_aarch64_##name##v4sf
#else
#define PD_NEON(name) __builtin_aarch64_##name##v2df
#endif
#endif

/* GCC turns a loop over the lanes into one instruction slowly, and not always, so the built-ins
 * are called by name. Including <immintrin.h> would add half a second to every compilation. */
PD_PRIMITIVE real pd_fused(real a, real b, real c)
{
#if defined(__AVX512F__) && PD_VECTOR_BYTES == 64
    return PD_X86(vfmadd, 512_mask)(a, b, c, -1, 4 /* the current rounding mode */);
#elif defined(__FMA__) && PD_VECTOR_BYTES == 32
    return PD_X86(vfmadd, 256)(a, b, c);
#elif defined(PD_NEON)
    return PD_NEON(fma)(a, b, c);
#else
    for (int lane = 0; lane < PD_LANES; lane++)
        a[lane] = PD_BUILTIN(fma)(a[lane], b[lane], c[lane]);
    return a;
#endif
}

PD_PRIMITIVE real pd_sqrt(real x)
{
#if defined(__AVX512F__) && PD_VECTOR_BYTES == 64 && !defined(__clang__)
    return PD_X86(sqrt, 512_mask)(x, x, -1, 4);
#elif defined(__AVX__) && PD_VECTOR_BYTES == 32
    return PD_X86(sqrt, 256)(x);
#elif defined(PD_NEON)
    return PD_NEON(sqrt)(x);
#else
    for (int lane = 0; lane < PD_LANES; lane++)
        x[lane] = PD_BUILTIN(sqrt)(x[lane]);
    return x;
#endif
}

PD_PRIMITIVE real pd_abs(real x)
{
    return (real)((bits)x & (~(word)0 >> 1));
}

PD_PRIMITIVE real pd_choose(mask condition, real a, real b)
{
#if defined(__AVX512F__) && PD_VECTOR_BYTES == 64 && !defined(__clang__)
    /* GCC would make three instructions of the formula below. 0xca is its truth table. */
    typedef long long words __attribute__((vector_size(64)));
    return (real)__builtin_ia32_pternlogq512_mask((words)condition, (words)a, (words)b, 0xca, -1);
#else
    return (real)((condition & (mask)a) | (~condition & (mask)b));
#endif
}

PD_PRIMITIVE int pd_any(mask condition)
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

#endif /* ----------------------------------------------------------------------------- all */

#if !PD_IN_C
#define pd_splat(x) ((real)(x))
#define pd_fused fma
#define pd_sqrt sqrt
#define pd_abs fabs
#define pd_floor floor
#endif
#if !PD_IN_C || PD_LANES == 1
#define pd_choose(condition, a, b) ((condition) ? (a) : (b))
#endif
#if PD_LANES == 1
#define pd_any(condition) ((condition) != 0)
#endif

/* Oclgrind cannot run a function with restricted pointers once it is inlined. */
#if PD_IN_C || PD_LANES > 1
#define PD_RESTRICT __restrict
#else
#define PD_RESTRICT
#endif

#ifdef PD_NO_DOUBLES
typedef float stored;
#else
typedef double stored;
#endif

#if defined(PD_QUICK_BUILD)
#define PD_UNROLL
#define PD_UNROLL_BY_8
#define PD_ROLLED
#elif defined(__clang__) || !PD_IN_C
#define PD_UNROLL _Pragma("unroll")
#define PD_UNROLL_BY_8 _Pragma("unroll 8")
#define PD_ROLLED _Pragma("unroll 1")
#else
#define PD_UNROLL _Pragma("GCC unroll 128")
#define PD_UNROLL_BY_8 _Pragma("GCC unroll 8")
#define PD_ROLLED _Pragma("GCC unroll 1")
#endif
/* An unrolled loop, so that the arrays it indexes can live in registers. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is being declared */
#define PD_EACH(index, count) \
    PD_UNROLL                 \
    for (int index = 0; index < (count); index++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* PD_REAL(0.5) is a constant of type scalar. The literal needs a point or an exponent. */
#if defined(PD_QUAD)
#define PD_REAL(digits) digits##f128
#define PD_EPSILON PD_REAL(0x1p-112)
#elif PD_SINGLE
#define PD_REAL(digits) digits##f
#define PD_EPSILON PD_REAL(0x1p-23)
#else
#define PD_REAL(digits) digits
#define PD_EPSILON PD_REAL(0x1p-52)
#endif
/* Negligible in any unit, yet far from subnormal. */
#define PD_TINY PD_REAL(0x1p-96)
#ifndef PD_INFINITY
#define PD_INFINITY ((scalar)__builtin_inff())
#define PD_NAN ((scalar)__builtin_nanf(""))
#endif

/* Any of a, b and c may be a scalar. */
#define pd_fma(a, b, c) pd_fused(pd_splat(a), pd_splat(b), pd_splat(c))
#define pd_select(condition, a, b) pd_choose(condition, pd_splat(a), pd_splat(b))
#define pd_not(condition) ((condition) == 0)
#define PD_ZEROS pd_splat(PD_REAL(0.0))
#define PD_ONES pd_splat(PD_REAL(1.0))
/* A mask as 1 or 0, which can be stored and counted. */
#define pd_flag(condition) pd_select(condition, PD_REAL(1.0), PD_REAL(0.0))
#define PD_NO_LANES (PD_ONES < 0)
#define PD_ALL_LANES (PD_ONES > 0)

/* c - a b. Where an a occurs twice, GCC would spend an instruction on negating it. */
PD_PRIMITIVE real pd_fused_negated(real a, real b, real c)
{
#if defined(PD_X86_NEGATES) && defined(__AVX512F__) && PD_VECTOR_BYTES == 64
    return PD_X86(vfnmadd, 512_mask)(a, b, c, -1, 4);
#elif defined(PD_X86_NEGATES) && PD_VECTOR_BYTES == 32
    return PD_X86(vfnmadd, 256)(a, b, c);
#else
    return pd_fused(-a, b, c);
#endif
}

/* pd_max and pd_min return b if either argument is NaN, as x86's instructions do. */
PD_PRIMITIVE real pd_max(real a, real b)
{
#ifdef PD_X86_EXTREME
    return PD_X86_EXTREME(max, a, b);
#else
    return pd_select(a > b, a, b);
#endif
}

PD_PRIMITIVE real pd_min(real a, real b)
{
#ifdef PD_X86_EXTREME
    return PD_X86_EXTREME(min, a, b);
#else
    return pd_select(a < b, a, b);
#endif
}

/* Returns the index, hidden from GCC's optimiser. GCC would otherwise unroll a loop of two
 * iterations, whatever the pragma says. */
PD_PRIMITIVE int pd_hidden(int index)
{
#if PD_IN_C && !defined(__clang__)
    __asm__("" : "+r"(index));
#endif
    return index;
}

/* The pointer, hidden likewise. GCC then reads through it afresh, where it would otherwise copy
 * what it read before to the stack. */
#if PD_IN_C && !defined(__clang__)
#define pd_reloaded(pointer)                 \
    __extension__({                          \
        __auto_type hidden = (pointer);      \
        __asm__ volatile("" : "+r"(hidden)); \
        hidden;                              \
    })
#else
#define pd_reloaded(pointer) (pointer)
#endif

/* x + PD_SHIFTER rounds x to an integer, and has that integer in its lowest bits. */
#define PD_SHIFTER (PD_REAL(1.5) / PD_EPSILON)

/* The nearest integer, ties to even, for |x| < 0.5 / PD_EPSILON. Far faster than PoCL's rint. */
PD_INLINE real pd_round(real x)
{
    return (x + PD_SHIFTER) - PD_SHIFTER;
}

#endif
