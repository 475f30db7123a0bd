/* For H = T(p) + V(q): leapfrog, as drift, kick, drift, composed to PD_ORDER. */
#ifndef PD_KERNELS_SPLITTING_H
#define PD_KERNELS_SPLITTING_H

#include "rows.h"

#define PD_EVALUATIONS_PER_STEP PD_PARTS

/* T may depend on the time, and is taken at the drift's middle to keep the method symmetric. */
PD_INLINE void pd_drift(const pd_motion *motion, real span, pd_rows *change)
{
    pd_rows middle = *change, rates;
    middle.time = pd_fma(PD_REAL(0.5), span, middle.time);
    pd_rates_at(&motion->setting, &motion->from, &middle, &rates);
    pd_move_half(change, 0, span, &rates);
}

/* Likewise, the power is taken at the kick's middle. */
PD_INLINE void pd_kick(const pd_motion *motion, real span, pd_rows *change)
{
    pd_rows middle = *change, rates;
    pd_rates_at(&motion->setting, &motion->from, change, &rates);
    pd_move_half(change, PD_COORDINATES, span, &rates);
    if (PD_WORKED) {
        pd_move_half(&middle, PD_COORDINATES, PD_REAL(0.5) * span, &rates);
        pd_rates_at(&motion->setting, &motion->from, &middle, &rates);
        change->work = pd_fma(span, rates.work, change->work);
    }
}

PD_INLINE void pd_explicit_change(const pd_motion *motion, real step, pd_rows *change, pd_point *to)
{
    for (int part = 0; part < PD_PARTS; part++) {
        const real span = step * pd_parts[part];
        pd_drift(motion, PD_REAL(0.5) * span, change);
        pd_kick(motion, span, change);
        pd_drift(motion, PD_REAL(0.5) * span, change);
    }
}

#endif
