/* Ends a member of a basins study as soon as it is trapped in a well of the potential.
 * host/study/wells.h gives the reasoning. If the host defines PD_HAS_WELLS as 1, the model only
 * loses energy, has at most two coordinates, and has no event functions.
 *
 * Such a member can settle only by coming to rest, so settling.h need not look at it while it moves
 * fast. It then stays in the hot loop. */
#ifndef PD_KERNELS_POOL_WELLS_H
#define PD_KERNELS_POOL_WELLS_H

#include "slots.h"

#if PD_HAS_WELLS

PD_INLINE scalar pd_of_well(pd_pool_buffers pool, unsigned well, unsigned what)
{
    return (scalar)pd_planned_time(pool, pool.plan->wells_at + well * PD_WELL_SIZE + what);
}

/* The lanes whose latest step ends trapped in that well. */
PD_INLINE mask pd_is_in_well(pd_pool_buffers pool, unsigned well, const pd_stepper *stepper)
{
    const real energy =
        stepper->params.initial_energy + stepper->to.y[PD_WORK] + stepper->energy_drift;
    const mask is_low = energy < pd_of_well(pool, well, PD_WELL_LEVEL);
    if (!pd_any(is_low))
        return is_low;
    real offset[] = {PD_ZEROS, PD_ZEROS};
    PD_EACH (k, PD_COORDINATES) {
        offset[k] = stepper->to.y[k] - pd_of_well(pool, well, PD_WELL_X + (unsigned)k);
        const real turns = PD_IN(pool.plan->wrapped, k) ? -pd_round(offset[k] * (1 / PD_TWO_PI))
                                                        : stepper->params.turns[k];
        offset[k] = pd_fma(turns, PD_TWO_PI, offset[k]);
    }
    const real x = pd_fma(pd_of_well(pool, well, PD_WELL_A), offset[0],
                          pd_of_well(pool, well, PD_WELL_B) * offset[1]);
    const real y = pd_of_well(pool, well, PD_WELL_C) * offset[1];
    const scalar radius = pd_of_well(pool, well, PD_WELL_RADIUS);
    return is_low & (pd_fma(x, x, y * y) < radius * radius);
}

PD_INLINE mask pd_goes_on(real phase)
{
    return (phase == PD_PHASE_RUNNING) | (phase == PD_PHASE_VARYING);
}

/* The output time for the next step: the study's end if the member moves fast, and otherwise the
 * time of its next look. */
PD_INLINE real pd_time_to_stop(pd_pool_buffers pool, const pd_stepper *stepper)
{
    real speed[PD_COORDINATES];
    PD_EACH (k, PD_COORDINATES)
        speed[k] = stepper->to.y[PD_COORDINATES + k] * stepper->inverse_mass[k];
    const mask is_fast =
        16 * pd_coordinate_norm(stepper, speed) > pd_coordinate_norm(stepper, stepper->speed_scale);
    return pd_select(is_fast, (scalar)pd_planned_time(pool, PD_TIME_LIMIT), stepper->output_time);
}

/* Completes the phase after a step, so that a trapped member leaves the hot loop. */
PD_INLINE real pd_stop_if_trapped(pd_pool_buffers pool, const pd_stepper *stepper, real phase)
{
    mask is_trapped = PD_NO_LANES;
    for (unsigned well = 0; well < pool.plan->well_count; well++)
        is_trapped |= pd_is_in_well(pool, well, stepper);
    return pd_phase_where(is_trapped & pd_goes_on(phase), PD_PHASE_LOCATING, phase);
}

/* Makes the member's next look the first one that its latest step has not left behind. */
PD_INLINE void pd_skip_missed_looks(pd_pool_buffers pool, unsigned slot)
{
    pd_member member;
    const scalar time =
        *pd_field_of(pool, slot, (int)(&member.stepper.from.y[PD_CLOCK] - (real *)&member));
    unsigned look = pool.states[slot].samples;
    while (look + 1 < pool.plan->sample_count &&
           pd_planned_time(pool, PD_TIME_OF_SAMPLES + look) < time)
        look++;
    pool.states[slot].samples = look;
}

/* Completes the phase that pd_settle_member has returned, along with a report on the step's end. */
PD_INLINE real pd_report_if_trapped(pd_pool_buffers pool, pd_member *member, real phase)
{
    real *state = member->report + PD_REPORT_HEAD, *event = &member->report[PD_REPORT_EVENT];
    for (unsigned well = 0; well < pool.plan->well_count; well++) {
        const mask is_trapped = pd_goes_on(phase) & pd_is_in_well(pool, well, &member->stepper);
        PD_EACH (v, PD_STATES) {
            const scalar at_rest =
                v < PD_COORDINATES ? pd_of_well(pool, well, PD_WELL_X + (unsigned)v) : 0;
            state[v] = pd_select(is_trapped, at_rest, state[v]);
        }
        *event = pd_select(is_trapped, (scalar)PD_IN_WELL, *event);
        phase = pd_phase_where(is_trapped, PD_PHASE_REPORTING, phase);
    }
    return phase;
}

#else
#define pd_time_to_stop(pool, stepper) ((stepper)->output_time)
#define pd_stop_if_trapped(pool, stepper, phase) (phase)
#define pd_skip_missed_looks(pool, slot) ((void)0)
#define pd_report_if_trapped(pool, member, phase) (phase)
#endif

#endif
