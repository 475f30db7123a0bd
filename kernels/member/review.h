/* Decides how a member goes on when its step was rejected, and reviews its progress now and then.
 *
 * A member never goes back further than its latest step, and no decision depends on the study's
 * `time` or on its samples. So a longer run repeats a shorter one bit for bit. */
#ifndef PD_KERNELS_MEMBER_REVIEW_H
#define PD_KERNELS_MEMBER_REVIEW_H

#include "../integrators/initial_step.h"
#include "budget.h"

/* A step size is viable once the member has lasted PD_VIABLE_STEPS. One step cannot serve a member
 * that needs less than PD_LEAST_STEP_RATIO of its viable step, or more than PD_MAX_ATTEMPTS sizes.
 * The ratio is far smaller where the study or the model's clock asks for symplectic steps. */
#define PD_VIABLE_STEPS 16
#define PD_LEAST_STEP_RATIO (PD_MAY_VARY && !PD_HAS_CLOCK ? PD_REAL(0x1p-3) : PD_REAL(0x1p-14))
#define PD_MAX_ATTEMPTS 100

/* ---- Failures ---- */

#if PD_SINGLE
#define PD_HUGE PD_REAL(0x1p96)
#else
#define PD_HUGE PD_REAL(0x1p768)
#endif

/* Why no step will do, if the member's state tells; and otherwise `usual`. A member that escapes
 * still covers a good part of its whole distance in a step, while in a collision it covers next to
 * none. `travel` is each coordinate's speed times the step. */
PD_INLINE real pd_cause_of_failure(const pd_stepper *stepper, const real *travel, real usual)
{
    real largest = stepper->energy_scale;
    mask escapes = PD_NO_LANES;
    PD_EACH (v, PD_STATES)
        largest = pd_max(stepper->from.y[v] * stepper->from.y[v], largest);
    PD_EACH (k, PD_COORDINATES)
        if (!PD_IN(PD_PERIODIC, k))
            escapes |=
                (travel[k] > PD_REAL(0x1p-14) * stepper->error_scale[k]) &
                (pd_abs(stepper->from.y[k] - stepper->origin[k]) > stepper->error_scale[k] / 2);
    escapes &= pd_varies(stepper);
    return pd_select(largest > PD_HUGE, (scalar)PD_OVERFLOW,
                     pd_select(escapes, (scalar)PD_ESCAPE_TO_INFINITY, usual));
}

/* ---- A rejected step of constant size ---- */

/* The errors of a constant step largely cancel over a passage, and no longer do once the step has
 * changed on the way. The tolerances of the `chosen` lanes are lowered to make up for that. */
PD_INLINE void pd_tighten_tolerances(pd_stepper *stepper, mask chosen)
{
    if (PD_ITERATIONS == 0 || PD_SINGLE) /* there is no room above round-off */
        return;
    if (PD_TRANSFORMED) /* the step suits the whole orbit nearly as well as any part */
        return;
    const real factor = pd_select(chosen, PD_REAL(0x1p-4), PD_REAL(1.0));
    stepper->residual_tolerance *= factor;
    stepper->energy_tolerance *= factor;
}

/* A shorter step slows the drift, but cannot undo it, so the bound makes room for half as much
 * again. After a few reductions what is left may be round-off, and the bound is dropped. */
PD_INLINE void pd_raise_drift_bound(pd_member *member, mask chosen)
{
#if PD_BOUNDS_DRIFT
    pd_stepper *stepper = &member->stepper;
    const real raised = PD_REAL(1.5) * pd_min(pd_abs(stepper->energy_drift), stepper->max_drift);
    const real bound =
        pd_select(member->attempts > 4, PD_INFINITY, pd_max(raised, stepper->max_drift));
    stepper->max_drift = pd_select(chosen, bound, stepper->max_drift);
#endif
}

/* Shortens the step in the `chosen` lanes: by half if event location asked for that, and not at all
 * if only the energy's rounding or single precision was at fault. Returns the lanes that one step
 * cannot serve. */
PD_INLINE mask pd_shorten_step(pd_member *member, mask chosen)
{
    pd_stepper *stepper = &member->stepper;
    const mask halves = member->wants_halving > 0;
    const real noise = 16 * PD_EPSILON * pd_energy_magnitude(&stepper->params, &stepper->from);
    stepper->energy_noise =
        pd_select(chosen, pd_max(noise, stepper->energy_noise), stepper->energy_noise);
    if (PD_SINGLE_ITERATIONS > 0)
        chosen &= stepper->residual != PD_NEEDS_DOUBLE;
    const mask shortens = chosen & (halves | pd_not(pd_is_accepted(stepper)));
    const mask was_viable = shortens & (member->viable_step == 0) &
                            (pd_steps_of(member) - stepper->rejections > PD_VIABLE_STEPS);
    member->viable_step = pd_select(was_viable, stepper->step, member->viable_step);
    const mask is_under_way = shortens & (stepper->from.y[PD_CLOCK] > 0);
    pd_tighten_tolerances(stepper, is_under_way & (member->stepping == PD_CONSTANT_STEP));
    const real factor = pd_select(halves, PD_REAL(0.5), pd_step_reduction(stepper));
    stepper->step *= pd_select(shortens, factor, PD_REAL(1.0));
    member->attempts += pd_flag(shortens);
    pd_raise_drift_bound(member, shortens);
    member->stepping = pd_select(is_under_way, (scalar)PD_SHORTENED_STEP, member->stepping);
    return shortens & ((member->attempts >= PD_MAX_ATTEMPTS) |
                       pd_not(stepper->step > PD_LEAST_STEP_RATIO * member->viable_step) |
                       (stepper->step < stepper->min_step));
}

/* Whether the motion has slowed so far that the member's step is a waste. Where it could not go on
 * by the adaptive method, or a clock asks for symplectic steps, the waste must be far greater.
 * Under damping there is no symplectic structure to keep, and a step in which the member hardly
 * moves is a waste too: the adaptive method is stable at far longer ones. */
PD_INLINE mask pd_is_step_too_short(const pd_member *member, const pd_time_scales *scales)
{
    const pd_stepper *stepper = &member->stepper;
    const real ratio = scales->nearby_frequency * stepper->step / member->start[PD_START_STEP];
    if (!PD_MAY_VARY || PD_HAS_CLOCK)
        return scales->is_known & (ratio < PD_REAL(0x1p-14)) &
               (pd_steps_of(member) > PD_REAL(0x1p23)) & (member->start[PD_START_MAX_STEPS] == 0);
    real travel[PD_COORDINATES];
    PD_EACH (k, PD_COORDINATES)
        travel[k] = stepper->to.y[k] - stepper->from.y[k];
    const mask is_stiff =
        PD_DAMPED ? pd_scaled_norm(stepper, travel, 0) < PD_REAL(0x1p-16) : PD_NO_LANES;
    return scales->is_known & (is_stiff | (ratio < PD_REAL(0x1p-8)));
}

/* ---- The review ---- */

/* Attends to the `chosen` lanes, whose members are under way. Sets `restarts` to the lanes whose
 * latest step is to be taken again, and returns each lane's failure, or 0. */
PD_OUTLINE real pd_review_member(pd_member *member, mask chosen, mask *restarts)
{
    pd_stepper *stepper = &member->stepper;
    const mask varied = pd_varies(stepper), halves = chosen & (member->wants_halving > 0);
    const mask rejected = halves | (chosen & pd_not(varied | pd_is_accepted(stepper)));
    const mask undefined = halves & pd_has_undefined_event(stepper);
    const mask due = chosen & pd_not(rejected) & (stepper->steps >= stepper->review_at);
    const real failure = pd_check_budget(member, due);
    *restarts = rejected;
    if (!PD_AUTOMATIC) {
        const real usual = pd_splat((scalar)PD_REJECTION_FAILURE);
        return pd_select(rejected, pd_select(undefined, (scalar)PD_UNDEFINED_CONDITION, usual),
                         failure);
    }

    pd_time_scales scales;
    pd_find_time_scales(stepper, &scales);
    stepper->rejections += pd_flag(rejected);
    mask is_stuck = pd_shorten_step(member, rejected & pd_not(varied));
    member->wants_halving = PD_ZEROS;
    is_stuck |= due & pd_not(varied) & pd_is_step_too_short(member, &scales);
#if PD_MAY_VARY
    pd_adaptive_state *state = &stepper->adaptive;
    state->next_step = pd_select(halves & varied, stepper->step / 2, state->next_step);
    pd_start_varying(member, stepper, is_stuck);
    is_stuck = chosen & pd_varies(stepper) & pd_is_stuck(stepper);
    PD_EACH (k, PD_COORDINATES)
        scales.speed[k] *= pd_min(state->next_step, stepper->min_step);
#endif
    const mask never_moved = stepper->from.y[PD_CLOCK] == 0;
    real usual = pd_select(pd_varies(stepper) | never_moved, (scalar)PD_SINGULARITY,
                           (scalar)PD_NEEDS_VARYING_STEP);
#if PD_HAS_SLIPS /* the normal force has a pole where friction cancels a contact's own response */
    PD_EACH_CONTACT (r)
        usual =
            pd_select(pd_is_held(&stepper->params, r) & (stepper->params.mode[PD_SLIP_OF(r)] != 0),
                      (scalar)PD_PAINLEVE, usual);
#endif
    const real cause = pd_select(undefined, (scalar)PD_UNDEFINED_CONDITION,
                                 pd_cause_of_failure(stepper, scales.speed, usual));
    return pd_select(is_stuck, cause, failure);
}

#endif
