/* How fast things happen at a member's start, from which its first step is guessed. No unit of
 * length or mass enters. A guess that is too long costs a retry, but one too short is never
 * corrected. */
#ifndef PD_KERNELS_GUESS_H
#define PD_KERNELS_GUESS_H

#include "monitor.h"

/* Replaces `variation` by the flow's Jacobian times it. */
PD_OUTLINE void pd_apply_jacobian(const pd_motion *motion, const pd_pose *pose, real *variation)
{
    real arguments[PD_ARGUMENTS];
    pd_pack_variation(motion->from.y + PD_COORDINATES, variation, pd_splat(PD_REAL(0.0)),
                      arguments);
    pd_model_tangent(&motion->setting, pose, arguments, variation);
}

/* The square of the highest frequency of the linearised flow, by power iteration. Two applications
 * lead from coordinates to coordinates, so the units of the momenta drop out. */
PD_INLINE real pd_linear_frequency_squared(const pd_motion *motion, const pd_pose *pose)
{
    real variation[PD_STATES], growth = pd_splat(PD_REAL(0.0)), growth_before = growth;
    PD_EACH (v, PD_STATES) /* alternating, as the fastest modes do, and with no symmetry */
        variation[v] =
            pd_splat(v >= PD_COORDINATES ? 0 : (scalar)(v % 2 ? -7 : 7) / (scalar)(7 + v));
    for (int round = 0; round < 4; round++) {
        pd_apply_jacobian(motion, pose, variation);
        pd_apply_jacobian(motion, pose, variation);
        growth_before = growth;
        growth = pd_coordinate_norm(variation);
        const real inverse = 1 / growth;
        PD_EACH (v, PD_STATES)
            variation[v] *= inverse;
    }
    const real mean = pd_sqrt(growth) * pd_sqrt(growth_before);
    return pd_select(mean < PD_INFINITY, mean, PD_REAL(0.0));
}

/* How fast the arguments of the model's functions change, in the two senses of pd_model_pace. */
PD_OUTLINE void pd_argument_paces(const pd_motion *motion, const pd_pose *pose, const real *change,
                                  real clock, real *pace)
{
    real arguments[PD_ARGUMENTS];
    pd_pack_variation(motion->from.y + PD_COORDINATES, change, clock, arguments);
    pd_model_pace(&motion->setting, pose, arguments, pace);
}

/* For a start that shows no frequency, as at the flat bottom of x^4: the inverse of the time after
 * which the way ahead shows one. 0 if it never does. */
PD_OUTLINE real pd_frequency_ahead(const pd_motion *motion, const real *rate, const real *change,
                                   mask looking)
{
    real frequency = pd_splat(PD_REAL(0.0));
    scalar time = 1;
    for (int round = 0; round < (PD_SINGLE ? 8 : 32) && pd_any(looking); round++, time *= 16) {
        real q[PD_COORDINATES];
        pd_pose pose;
        PD_EACH (k, PD_COORDINATES)
            q[k] = motion->from.y[k] + time * pd_fma(time / 2, change[k], rate[k]);
        pd_pose_place(&pose, q, motion->from.y[PD_CLOCK]);
        const mask found = looking & (pd_linear_frequency_squared(motion, &pose) * time * time > 1);
        frequency = pd_select(found, 1 / time, frequency);
        looking &= pd_not(found);
    }
    return frequency;
}

typedef struct {
    real frequency;
    real speed[PD_COORDINATES], acceleration[PD_COORDINATES];
} pd_tempo;

/* The fastest of the small oscillations, the angles' motion, and what lies ahead in the model's
 * functions. Where nothing at all happens, it is 1. */
PD_INLINE void pd_find_tempo(const pd_motion *motion, const pd_pose *pose, real clock,
                             pd_tempo *tempo)
{
    const real *p = motion->from.y + PD_COORDINATES;
    real rate[PD_STATES], change[PD_STATES], by_rate[2], by_change[2];
    pd_model_dq(&motion->setting, pose, p, rate);
    pd_model_dp(&motion->setting, pose, p, rate + PD_COORDINATES);
    PD_EACH (v, PD_STATES)
        change[v] = rate[v];
    pd_apply_jacobian(motion, pose, change);
    pd_argument_paces(motion, pose, rate, clock, by_rate);
    pd_argument_paces(motion, pose, change, pd_splat(PD_REAL(0.0)), by_change);

    real fastest = pd_max(by_rate[0], by_change[1]);
    PD_EACH (k, PD_COORDINATES)
        if (PD_IN(PD_WAVED, k))
            fastest = pd_max(pd_fma(rate[k], rate[k], pd_abs(change[k])), fastest);
    fastest = pd_max(pd_linear_frequency_squared(motion, pose), fastest);
#ifdef PD_TAO
    fastest = pd_max(motion->binding * motion->binding, fastest);
#endif
    tempo->frequency = pd_sqrt(fastest);
    if (!PD_ALL_PERIODIC)
        tempo->frequency += pd_frequency_ahead(motion, rate, change, fastest == 0);
    tempo->frequency = pd_select(tempo->frequency > 0, tempo->frequency, clock);
    PD_EACH (k, PD_COORDINATES) {
        tempo->speed[k] = pd_abs(rate[k]);
        tempo->acceleration[k] = pd_abs(change[k]);
    }
}

#endif
