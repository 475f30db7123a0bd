/* Tangent vectors: their variational equations, and their QR factorisation after every step
 * (Benettin, Galgani, Giorgilli and Strelcyn, 1980).
 *
 * With Phi the Jacobian of the flow map and V the initial vectors, Phi V = Q R. The stepper keeps Q
 * as its vectors, and accumulates R. R's entries are split into a mantissa and an exponent, so
 * nothing overflows however long the run. The host defines
 *
 *   PD_TRIANGLE   whether all of R is kept, or only its diagonal
 *   PD_MEGNO      whether MEGNO's integrals are kept */
#ifndef PD_KERNELS_INTEGRATORS_TANGENT_VECTORS_H
#define PD_KERNELS_INTEGRATORS_TANGENT_VECTORS_H

#include "../protocol.h"
#include "step_control.h"

#if PD_VECTORS

/* ---- The variational equations ---- */

#define PD_EACH_STATE(v) \
    PD_UNROLL_SMALL      \
    for (int v = 0; v < PD_STATES; v++)

typedef struct {
    real column[PD_STATES][PD_STATES];
} pd_jacobian;

/* A vector v obeys dv/dtau = (dt/dtau) J v, with J the Jacobian of the physical flow. So v is a
 * tangent vector of the physical flow, even in transformed time. This gives weight (dt/dtau) J. */
PD_INLINE void pd_jacobian_at(const pd_params *params, const pd_config *config, const real *p,
                              pd_jacobian *jacobian)
{
#if PD_HAS_JACOBIAN
    pd_model_jacobian(params, config, p, (real *)jacobian);
#else
    real arguments[PD_COORDINATES + PD_STATES];
    for (int column = 0; column < PD_STATES; column++) {
        for (int i = 0; i < PD_COORDINATES + PD_STATES; i++)
            arguments[i] =
                i < PD_COORDINATES ? p[i] : pd_splat((scalar)(i == PD_COORDINATES + column));
        pd_model_tangent(params, config, arguments, jacobian->column[column]);
    }
#endif
}

/* One component of the Jacobian times a vector. */
PD_INLINE real pd_jacobian_row(const pd_jacobian *jacobian, int row, const real *vector)
{
    real sum = jacobian->column[0][row] * vector[0];
    PD_EACH (v, PD_STATES - 1)
        sum = pd_fma(jacobian->column[v + 1][row], vector[v + 1], sum);
    return sum;
}

/* ---- The QR factorisation ---- */

/* An entry of R this small, relative to its column, is dropped before it turns subnormal. */
#if PD_SINGLE
#define PD_NEGLIGIBLE PD_REAL(0x1p-80)
#else
#define PD_NEGLIGIBLE PD_REAL(0x1p-900)
#endif

/* Enough passes of Gram-Schmidt for any vector whose squared length does not overflow. */
#define PD_MAX_PASSES_OF_QR 12

PD_INLINE void pd_qr_init(pd_qr *qr)
{
    const pd_qr blank = {0};
    *qr = blank;
    for (int j = 0; j < PD_VECTORS; j++) {
        qr->diagonal[j].mantissa += 1;
#if PD_TRIANGLE
        qr->column[j].entry[j] += 1;
#endif
    }
}

/* Returns a power of PD_QR_UNIT that brings `size` back towards 1, and updates the exponent `units`
 * to make up for it. */
PD_INLINE real pd_rescaling(real size, real *units)
{
    const scalar unit = PD_QR_UNIT;
    const mask large = size > unit, small = size < 1 / unit;
    *units += pd_select(large, PD_REAL(1.0), pd_select(small, PD_REAL(-1.0), PD_REAL(0.0)));
    return pd_select(large, 1 / unit, pd_select(small, unit, PD_REAL(1.0)));
}

/* Vector j becomes keep * vector j + take * vector i. The method's own data on the vectors get the
 * same combination. */
PD_INLINE void pd_mix_vectors(pd_point *point, pd_increments *increments, int j, real keep, int i,
                              real take)
{
    PD_EACH (v, PD_STATES) {
        point->vector[j][v] = pd_fma(take, point->vector[i][v], keep * point->vector[j][v]);
#if defined(PD_TAO)
        point->copy_offset[1 + j][v] =
            pd_fma(take, point->copy_offset[1 + i][v], keep * point->copy_offset[1 + j][v]);
#endif
#ifndef PD_ADAPTIVE
        PD_EACH (m, PD_STAGES)
            increments->of_vector[j][v][m] =
                pd_fma(take, increments->of_vector[i][v][m], keep * increments->of_vector[j][v][m]);
#endif
    }
}

/* R becomes r R, where factor[j][i] is r's entry in column j and row i. */
PD_INLINE void pd_extend_triangle(real factor[PD_VECTORS][PD_VECTORS], pd_qr *qr)
{
#if PD_TRIANGLE
    for (int j = 0; j < PD_VECTORS; j++) {
        real *entry = qr->column[j].entry, size = PD_ZEROS;
        for (int i = 0; i <= j; i++) {
            entry[i] *= factor[i][i];
            for (int m = i + 1; m <= j; m++)
                entry[i] = pd_fma(factor[m][i], entry[m], entry[i]);
            size += pd_abs(entry[i]);
        }
        const real rescaling = pd_rescaling(size, &qr->column[j].units);
        for (int i = 0; i <= j; i++)
            entry[i] =
                pd_select(pd_abs(entry[i]) < PD_NEGLIGIBLE, PD_REAL(0.0), entry[i] * rescaling);
    }
#endif
}

/* MEGNO (Cincotta and Simo, 2000) is the time average of Y(t) = (2 / t) integral of s d(ln d(s)),
 * where d is the first vector's length. `moment` is that integral, by the midpoint rule, and
 * sum_of_megno is the integral of Y, by the trapezoidal rule. */
PD_INLINE void pd_extend_megno(const pd_stepper *stepper, const pd_point *point, real growth,
                               pd_qr *qr)
{
    const real before = pd_time_past(&stepper->from, stepper->since),
               now = pd_time_past(point, stepper->since);
    const real span = pd_time_between(&stepper->from, point);
    const real half_before = pd_select(before > 0, qr->moment / before, PD_REAL(0.0));
    qr->moment = pd_fma(PD_REAL(0.5) * (before + now), pd_log(growth), qr->moment);
    const real half_now = pd_select(now > 0, qr->moment / now, PD_REAL(0.0));
    qr->sum_of_megno = pd_fma(span, half_before + half_now, qr->sum_of_megno);
}

/* Whether a vector of length 1 has collapsed in one step, which left it `length` across the earlier
 * vectors. Persistent contact maps neighbouring orbits onto one, so the tangent map loses rank, and
 * only rounding is left of some vector. That vector stays zero from then on, and its Lyapunov
 * exponent is minus infinity. */
PD_INLINE mask pd_has_collapsed(real length)
{
    return length <= (PD_SINGLE ? PD_REAL(0x1p-16) : PD_REAL(0x1p-36));
}

/* Removes from vector j, in the `active` lanes, its parts along the earlier vectors, and adds them
 * to `factor`. Returns the sum of their sizes. A part below the rounding error of that sum is left,
 * since it may be noise, and yet far larger than what is to remain of the vector. */
PD_INLINE real pd_remove_earlier_vectors(pd_point *point, pd_increments *increments, int j,
                                         mask active, real *factor)
{
    real removed = PD_ZEROS;
    for (int i = 0; i < j; i++) {
        real along = pd_dot_product(point->vector[i], point->vector[j], PD_STATES);
        along = pd_select(active & (pd_abs(along) >= PD_EPSILON * removed), along, PD_REAL(0.0));
        pd_mix_vectors(point, increments, j, PD_ONES, i, -along);
        factor[i] += along;
        removed += pd_abs(along);
    }
    return removed;
}

/* Makes vector j orthogonal to the earlier ones, and sets `factor` to its column of R.
 *
 * If q and p differ greatly in size, as with a star's mass in kilograms, one step turns all vectors
 * nearly into the larger one's subspace. Rounding errors are then most of what Gram-Schmidt leaves.
 * So it is repeated for as long as it removes nearly all of the vector (Daniel, Gragg, Kaufman and
 * Stewart, Math. Comp. 30, 1976). Each pass gains as many digits as a real has. */
PD_INLINE void pd_orthogonalise(pd_point *point, pd_increments *increments, int j, real *factor)
{
    const scalar share = PD_SINGLE ? PD_REAL(0x1p-6) : PD_REAL(0x1p-16);
    mask repeats = PD_ALL_LANES;
    for (int i = 0; i < j; i++)
        factor[i] = PD_ZEROS;
    PD_ROLLED
    for (int pass = 0; pass < PD_MAX_PASSES_OF_QR && pd_any(repeats); pass++) {
        const real removed = pd_remove_earlier_vectors(point, increments, j, repeats, factor);
        factor[j] = pd_sqrt(pd_dot_product(point->vector[j], point->vector[j], PD_STATES));
        repeats = j > 0 ? factor[j] < share * removed : PD_NO_LANES;
    }
}

/* Orthonormalises the vectors at `point`, the end of a step from stepper->from, by modified
 * Gram-Schmidt, and accumulates the factor in `qr`. The vectors' increments are transformed too,
 * since they predict the next step. Only the first `collapsible` vectors may collapse. */
PD_INLINE void pd_orthonormalise(const pd_stepper *stepper, pd_point *point, int collapsible,
                                 pd_increments *increments, pd_qr *qr)
{
    real factor[PD_VECTORS][PD_VECTORS];
    for (int j = 0; j < PD_VECTORS; j++) {
        pd_orthogonalise(point, increments, j, factor[j]);
        real inverse = 1 / factor[j][j];
        if (PD_CONSTRAINTS > 0 && j < collapsible) {
            const mask collapsed = pd_has_collapsed(factor[j][j]);
            factor[j][j] = pd_select(collapsed, PD_REAL(0.0), factor[j][j]);
            inverse = pd_select(collapsed, PD_REAL(0.0), inverse);
        }
        pd_mix_vectors(point, increments, j, inverse, j, PD_ZEROS);
        pd_scaled_real *entry = &qr->diagonal[j];
        entry->mantissa *= factor[j][j];
        entry->mantissa *= pd_rescaling(entry->mantissa, &entry->units);
    }
    pd_extend_triangle(factor, qr);
    if (PD_MEGNO)
        pd_extend_megno(stepper, point, factor[0][0], qr);
}

/* The columns of the Jacobian are not orthonormalised, and are only kept in range by exact
 * factors. The exponents of R's diagonal count those. */
PD_INLINE void pd_rescale_vectors(pd_stepper *stepper)
{
    for (int j = 0; j < PD_VECTORS; j++) {
        real size = PD_ZEROS;
        PD_EACH_STATE (v)
            size += pd_abs(stepper->to.vector[j][v]);
        const real factor =
            pd_rescaling(pd_select(size > 0, size, PD_REAL(1.0)), &stepper->qr.diagonal[j].units);
        if (pd_any(factor != 1))
            pd_mix_vectors(&stepper->to, &stepper->increments, j, factor, j, PD_ZEROS);
    }
}

#endif

/* Makes the latest step's end the start of the next. `may_vary` is 0 if all lanes are known to take
 * constant steps. */
PD_INLINE void pd_commit_step(pd_stepper *stepper, int may_vary)
{
    pd_update_scales(stepper, may_vary);
#if PD_WHOLE_JACOBIAN
    pd_rescale_vectors(stepper);
#elif PD_VECTORS
    pd_orthonormalise(stepper, &stepper->to, PD_VECTORS, &stepper->increments, &stepper->qr);
#endif
    PD_COPY(&stepper->from, &stepper->to);
    pd_reduce_angles(stepper);
    pd_copy_node(stepper, PD_NODES - 1, 0, PD_ALL_LANES);
}

#endif
