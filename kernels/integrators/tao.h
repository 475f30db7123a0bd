/* Tao's explicit method for any H (Physical Review E 94, 043303, 2016). Two copies, (q, p) and (x,
 * y), follow H(q, y) + H(x, p) + omega (|q - x|^2 + |p - y|^2) / 2, each of whose three terms has
 * an exact flow. It is symplectic in that doubled space only. */
#ifndef PD_KERNELS_TAO_H
#define PD_KERNELS_TAO_H

#include "rows.h"

#define PD_EVALUATIONS_PER_STEP (4 * PD_PARTS)

/* The flow of H(coordinates of `one`, momenta of `other`), which moves the two halves it leaves
 * out. Each of the two such flows tallies half of the work. */
PD_INLINE void pd_cross_flow(const pd_motion *motion, real span, pd_rows *one, pd_rows *other,
                             real *work)
{
    pd_rows mixed = *one, rates;
    PD_EACH_ROW (r)
        PD_EACH (k, PD_COORDINATES)
            mixed.of[r][PD_COORDINATES + k] = other->of[r][PD_COORDINATES + k];
    pd_rates_at(&motion->setting, &motion->from, &mixed, &rates);
    pd_move_half(one, PD_COORDINATES, span, &rates);
    pd_move_half(other, 0, span, &rates);
    *work = pd_fma(PD_REAL(0.5) * span, rates.work, *work);
}

/* The binding keeps the copies' mean, and turns their difference by `angle`. */
PD_INLINE void pd_turn_copies(real angle, pd_rows *first, pd_rows *second)
{
    real sine, cosine;
    pd_sincos_any(angle, &sine, &cosine);
    PD_EACH_ROW (r)
        PD_EACH (k, PD_COORDINATES) {
            real *q = &first->of[r][k], *p = q + PD_COORDINATES;
            real *x = &second->of[r][k], *y = x + PD_COORDINATES;
            const real apart_q = *q - *x, apart_p = *p - *y;
            const real move_q = PD_REAL(0.5) * pd_fma(sine, apart_p, (cosine - 1) * apart_q);
            const real move_p = PD_REAL(0.5) * pd_fma(-sine, apart_q, (cosine - 1) * apart_p);
            *q += move_q;
            *x -= move_q;
            *p += move_p;
            *y -= move_p;
        }
}

/* How far the copies' coordinates are apart. Once that is large, neither is the mechanism's. */
PD_INLINE real pd_parting(const pd_point *point)
{
    real parting = pd_splat(PD_REAL(0.0));
    PD_EACH (k, PD_COORDINATES)
        parting += pd_abs(point->twin[0][k]) / (1 + pd_abs(point->y[k]));
    return parting;
}

PD_INLINE void pd_explicit_change(const pd_motion *motion, real step, pd_rows *change, pd_point *to)
{
    pd_rows twin = *change;
    PD_EACH_ROW (r)
        PD_EACH (v, PD_STATES)
            twin.of[r][v] = motion->from.twin[r][v];
    for (int part = 0; part < PD_PARTS; part++) {
        const real span = step * pd_parts[part], half_span = PD_REAL(0.5) * span;
        pd_cross_flow(motion, half_span, change, &twin, &change->work);
        pd_cross_flow(motion, half_span, &twin, change, &change->work);
        pd_turn_copies(2 * motion->binding * span, change, &twin);
        pd_cross_flow(motion, half_span, &twin, change, &change->work);
        pd_cross_flow(motion, half_span, change, &twin, &change->work);
    }
    PD_EACH_ROW (r)
        PD_EACH (v, PD_STATES)
            to->twin[r][v] = twin.of[r][v] - change->of[r][v];
}

#endif
