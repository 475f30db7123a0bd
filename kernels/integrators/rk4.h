/* The classical Runge-Kutta method of order 4. It is not symplectic, and is here for comparison. */
#ifndef PD_KERNELS_RK4_H
#define PD_KERNELS_RK4_H

#include "rows.h"

#define PD_EVALUATIONS_PER_STEP 4

PD_INLINE void pd_move_all(pd_rows *change, real span, const pd_rows *rates)
{
    pd_move_half(change, 0, span, rates);
    pd_move_half(change, PD_COORDINATES, span, rates);
    change->work = pd_fma(span, rates->work, change->work);
}

PD_INLINE void pd_explicit_change(const pd_motion *motion, real step, pd_rows *change, pd_point *to)
{
    const pd_rows none = {0};
    pd_rows probe = none, rates;
    for (int stage = 0; stage < 4; stage++) {
        pd_rates_at(&motion->setting, &motion->from, &probe, &rates);
        pd_move_all(change, step * (stage % 3 ? PD_REAL(1.0) / 3 : PD_REAL(1.0) / 6), &rates);
        probe = none;
        pd_move_all(&probe, step * (stage < 2 ? PD_REAL(0.5) : PD_REAL(1.0)), &rates);
    }
}

#endif
