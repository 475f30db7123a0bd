/* Makes an integrator of an explicit method, which need only give pd_explicit_change: how the rows
 * change in a step from motion->from. Inside a step, observers see Hermite's cubic. The two slopes
 * are the step times the rates at its two ends. */
#ifndef PD_KERNELS_EXPLICIT_H
#define PD_KERNELS_EXPLICIT_H

#include "../monitor.h"
#include "gauss_tables.h"
#include "rows.h"

#if defined(PD_TAO)
#include "tao.h"
#elif defined(PD_SPLITTING)
#include "splitting.h"
#else
#include "rk4.h"
#endif

PD_INLINE void pd_explicit_step(const pd_motion *motion, real step, pd_rows *change, pd_point *to)
{
    const pd_rows none = {0};
    *change = none;
    pd_explicit_change(motion, step, change, to);
    PD_EACH (v, PD_STATES)
        pd_point_add(&motion->from, v, change->of[0][v], to);
    pd_point_add(&motion->from, PD_CLOCK, step, to);
    if (PD_WORKED)
        pd_point_add(&motion->from, PD_WORK, change->work, to);
#if PD_VECTORS
    for (int j = 0; j < PD_VECTORS; j++)
        PD_EACH (v, PD_STATES)
            to->vector[j][v] = motion->from.vector[j][v] + change->of[1 + j][v];
#endif
}

/* Shifts the slopes along, and takes the new one where the rows have changed by `change`. */
PD_INLINE void pd_take_slope(pd_motion *motion, const pd_rows *change)
{
    pd_rows rates;
    pd_rates_at(&motion->setting, &motion->from, change, &rates);
    PD_EACH (v, PD_STATES) {
        motion->slopes.of[v][0] = motion->slopes.of[v][1];
        motion->slopes.of[v][1] = motion->step * rates.of[0][v];
    }
}

PD_INLINE void pd_note_cubic(pd_motion *motion, const real *change)
{
    PD_EACH (i, PD_STAGES) {
        const scalar x = pd_nodes[i + 1];
        real y[PD_STATES];
        PD_EACH (v, PD_STATES) {
            const real *slope = motion->slopes.of[v];
            const real bulge = (1 - x) * (slope[0] - change[v]) - x * (slope[1] - change[v]);
            y[v] = motion->from.y[v] + x * pd_fma(1 - x, bulge, change[v]);
        }
        pd_pose pose;
        pd_pose_place(&pose, y, pd_fma(x, motion->step, motion->from.y[PD_CLOCK]));
        pd_note_watches(motion, i + 1, &pose, y + PD_COORDINATES);
    }
}

PD_INLINE void pd_next_step(pd_motion *motion)
{
    pd_rows change;
    pd_explicit_step(motion, motion->step, &change, &motion->to);
#ifdef PD_TAO
    motion->residual = pd_parting(&motion->to);
#endif
    if (PD_WATCHES == 0 && !PD_AUTOMATIC)
        return;
    pd_take_slope(motion, &change);
    pd_note_cubic(motion, change.of[0]);
    real miss[PD_COORDINATES]; /* of the trapezoidal rule */
    PD_EACH (k, PD_COORDINATES)
        miss[k] =
            change.of[0][k] - PD_REAL(0.5) * (motion->slopes.of[k][0] + motion->slopes.of[k][1]);
    motion->roughness = pd_relative_size(motion, miss, PD_CORRECTION_NOISE);
}

#define pd_next_steps(crew, size) pd_next_step(crew)

PD_OUTLINE void pd_first_step(pd_motion *motion)
{
    const pd_rows none = {0};
    pd_take_slope(motion, &none);
    pd_next_step(motion);
}

PD_OUTLINE void pd_side_step(const pd_motion *motion, real fraction, mask active, pd_side *side)
{
    pd_side next = *side;
    pd_rows change;
    next.fraction = fraction;
    pd_explicit_step(motion, fraction * motion->step, &change, &next.point);
    pd_blend(active, side, &next, PD_FIELDS(pd_side));
}

PD_INLINE void pd_elapsed_at_nodes(const pd_motion *motion, real *elapsed)
{
    PD_EACH (i, PD_NODES)
        elapsed[i] = pd_nodes[i] * motion->step;
}

#endif
