/* Carries tangent vectors across a switch. A neighbouring orbit meets it earlier, by the margin's
 * variation over its rate, and follows the other side's flow for that much longer. */
#ifndef PD_KERNELS_SALTATION_H
#define PD_KERNELS_SALTATION_H

#include "../motion.h"

#if PD_VECTORS && PD_SWITCHES

PD_INLINE void pd_flow_at(const pd_setting *setting, pd_pose *pose, const real *p, real *rate)
{
    pd_pose_shape(setting, pose);
    pd_model_dq(setting, pose, p, rate);
    pd_model_dp(setting, pose, p, rate + PD_COORDINATES);
}

/* How the margin of the switch `thrown` changes with the state and the time. */
PD_INLINE real pd_margin_change(const pd_setting *setting, const pd_pose *pose, const real *p,
                                real thrown, const real *change, scalar time)
{
    real arguments[PD_COORDINATES + PD_STATES + 1], slopes[PD_SWITCHES];
    for (int i = 0; i < PD_COORDINATES + PD_STATES; i++)
        arguments[i] = i < PD_COORDINATES ? p[i] : change[i - PD_COORDINATES];
    arguments[PD_COORDINATES + PD_STATES] = pd_splat(time);
    pd_model_switch_slopes(setting, pose, arguments, slopes);
    real slope = slopes[0];
    for (int j = 1; j < PD_SWITCHES; j++)
        slope = pd_select(thrown == (scalar)j, slopes[j], slope);
    return slope;
}

/* The motion is at the switch, and already has the other side's modes. */
PD_INLINE void pd_carry_across(const pd_setting *before, real thrown, pd_pose *pose,
                               pd_motion *motion)
{
    const real *p = motion->from.y + PD_COORDINATES;
    real rate_before[PD_STATES], rate_after[PD_STATES];
    pd_flow_at(before, pose, p, rate_before);
    pd_flow_at(&motion->setting, pose, p, rate_after);
    const real speed = pd_margin_change(before, pose, p, thrown, rate_before, 1);
    for (int j = 0; j < PD_VECTORS; j++) {
        real *vector = motion->from.vector[j];
        const real lead = pd_margin_change(before, pose, p, thrown, vector, 0) / speed;
        for (int v = 0; v < PD_STATES; v++) {
            const real jump = rate_after[v] - rate_before[v];
            vector[v] =
                pd_select((jump == 0) | (speed == 0), vector[v], pd_fma(lead, jump, vector[v]));
        }
    }
}

#else
#define pd_carry_across(before, thrown, pose, motion) ((void)0)
#endif

#endif
