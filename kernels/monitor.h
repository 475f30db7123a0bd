/* Chooses each member's step, and watches that it stays short enough.
 *
 * Changing the step along the way would spoil the long-term energy behaviour. So a member keeps one
 * step, and runs again from its start if that proves too long. Three measures of each step decide:
 *   the kick       the change of the energy: sharp, but blind to linear motion and to light parts
 *   the roughness  by which the predictor missed the stages: blunt, but blind to nothing
 *   the residual   which the last sweep corrected */
#ifndef PD_KERNELS_MONITOR_H
#define PD_KERNELS_MONITOR_H

#include "functions/exponential.h"
#include "motion.h"

/* What rounding alone may put into each measure, for coordinates of size 1. */
#define PD_CORRECTION_NOISE (2 * PD_EPSILON)
#define PD_PREDICTOR_NOISE (PD_EPSILON * (4 << PD_STAGES))

#define PD_MOST_ATTEMPTS 100
/* A step that lasts so many steps is viable. A member fails rather than go this far below it. */
#define PD_VIABLE_STEPS 16
#define PD_LEAST_SHARE PD_REAL(0x1p-14)

/* A retry aims this far below the limit, to leave room for rougher spots to come. */
#define PD_MARGIN PD_REAL(0.78)

/* The size of a change in the coordinates. Under a sine, 1 is the natural unit. For the others it
 * is their reach: how far they have been from their start. Sums, unlike maxima, pass on a NaN. */
PD_INLINE real pd_relative_size(const pd_motion *motion, const real *change, scalar noise)
{
    real angular = pd_splat(PD_REAL(0.0)), linear = angular;
    PD_EACH (k, PD_COORDINATES) {
        if (PD_IN(PD_WAVED, k))
            angular += pd_abs(change[k]);
        else
            linear += pd_abs(change[k]) - noise * (1 + pd_abs(motion->from.y[k]));
    }
    if (PD_WAVED == (~0U >> (32 - PD_COORDINATES)))
        return angular;
    return angular + pd_select(linear <= 0, PD_REAL(0.0), linear / motion->reach);
}

PD_INLINE void pd_note_reach(pd_motion *motion)
{
    PD_EACH (k, PD_COORDINATES)
        if (!PD_IN(PD_WAVED, k))
            motion->reach = pd_max(pd_abs(motion->to.y[k] - motion->origin[k]), motion->reach);
}

/* A very smooth step cannot be blamed for a change of the energy: that is the rounding of H. */
PD_INLINE void pd_note_kick(pd_motion *motion, real change)
{
    const mask is_rough = motion->roughness > PD_REAL(0x1p-7) * motion->roughness_limit;
    motion->kick = pd_select(is_rough, pd_abs(change), PD_REAL(0.0));
}

PD_INLINE mask pd_step_is_sound(const pd_motion *motion)
{
    const mask converged = motion->residual <= motion->residual_limit;
    const mask smooth = motion->roughness <= motion->roughness_limit;
    return PD_AUTOMATIC ? converged & smooth & (motion->kick <= motion->kick_limit) : converged;
}

PD_INLINE real pd_coordinate_norm(const real *vector)
{
    real norm = pd_abs(vector[0]);
    PD_EACH (k, PD_COORDINATES - 1)
        norm = pd_max(pd_abs(vector[k + 1]), norm);
    return norm;
}

/* Replaces `variation` by the flow's Jacobian times it. */
PD_OUTLINE void pd_apply_jacobian(const pd_motion *motion, const pd_pose *pose, real *variation)
{
    real arguments[PD_COORDINATES + PD_STATES];
    PD_EACH (k, PD_COORDINATES)
        arguments[k] = motion->from.y[PD_COORDINATES + k];
    PD_EACH (v, PD_STATES)
        arguments[PD_COORDINATES + v] = variation[v];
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

/* How fast things happen at the start: small oscillations, the drive, and the motion itself. Also
 * sets the reach to what that motion promises. */
PD_INLINE real pd_starting_frequency(pd_motion *motion, const pd_pose *pose, real clock)
{
    const real *p = motion->from.y + PD_COORDINATES;
    real rate[PD_STATES], change[PD_STATES], drive;
    pd_model_dq(&motion->setting, pose, p, rate);
    pd_model_dp(&motion->setting, pose, p, rate + PD_COORDINATES);
    pd_model_drive(&motion->setting, pose, p, &drive);
    PD_EACH (v, PD_STATES)
        change[v] = rate[v];
    pd_apply_jacobian(motion, pose, change);

    real size = pd_splat(PD_REAL(1.0)), fastest = drive * drive;
    PD_EACH (k, PD_COORDINATES)
        if (!PD_IN(PD_WAVED, k))
            size = pd_max(pd_abs(motion->from.y[k]), size);
    PD_EACH (k, PD_COORDINATES) {
        const real unit = PD_IN(PD_WAVED, k) ? pd_splat(PD_REAL(1.0)) : size;
        fastest = pd_max(pd_fma(rate[k], rate[k] / unit, pd_abs(change[k])) / unit, fastest);
    }
    fastest = pd_max(pd_linear_frequency_squared(motion, pose), fastest);
    const real frequency = pd_select(fastest > 0, pd_sqrt(fastest), clock);
    motion->reach =
        pd_max(pd_coordinate_norm(change) / frequency, pd_coordinate_norm(rate)) / frequency;
    return frequency;
}

/* By how much to shorten a step that proved unsound, given the order of each measure. */
PD_INLINE real pd_shortening(const pd_motion *motion)
{
    const real by_roughness = pd_log(motion->roughness_limit / motion->roughness) / (PD_STAGES + 1);
    const real by_residual =
        pd_log(motion->residual_limit / motion->residual) / (PD_STAGES + PD_SWEEPS);
    const real by_kick = pd_log(motion->kick_limit / motion->kick) / (2 * PD_STAGES + 1);
    const real factor =
        pd_exp(pd_min(by_kick, pd_min(by_residual, pd_min(by_roughness, pd_splat(PD_REAL(0.0))))));
    const mask measured = (motion->roughness < PD_INFINITY) & (motion->residual < PD_INFINITY);
    const real bounded = pd_max(factor, pd_splat(PD_REAL(0.25)));
    return pd_select(measured, PD_MARGIN * bounded, PD_REAL(0.25));
}

#endif
