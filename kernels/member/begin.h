/* The work of pd_begin: starts a new member, or lets one go on after review.h has seen it. */
#ifndef PD_KERNELS_MEMBER_BEGIN_H
#define PD_KERNELS_MEMBER_BEGIN_H

#include "review.h"

/* A member has met a singularity if its step falls below this fraction of its first. */
#define PD_MIN_STEP_RATIO (PD_SINGLE ? PD_REAL(0x1p-40) : PD_REAL(0x1p-70))
/* The same for a step's duration in transformed time. dt/dtau falls to 0 at a singular mass matrix,
 * so such a flow would never get past one. */
#define PD_MIN_CLOCK_RATIO (PD_HAS_CLOCK ? PD_MIN_STEP_RATIO : PD_REAL(0x1p-32))

/* Resets the stepper to the start, which protocol.h lays out. */
PD_INLINE void pd_read_start(const real *start, pd_stepper *stepper)
{
    for (int i = 0; i < PD_FIELDS(pd_stepper); i++)
        ((real *)stepper)[i] = PD_ZEROS;
    stepper->step = start[PD_START_STEP];
#if PD_MAY_VARY
    stepper->adaptive.tolerance = start[PD_START_ADAPTIVE_TOLERANCE];
#endif
    stepper->predictor_tolerance = start[PD_START_PREDICTOR_TOLERANCE];
    stepper->residual_tolerance = start[PD_START_RESIDUAL_TOLERANCE];
    stepper->energy_tolerance = start[PD_START_ENERGY_TOLERANCE];
    stepper->energy_scale = start[PD_START_ENERGY_SCALE];
    for (int v = 0; v < PD_STATES; v++)
        stepper->from.y[v] = pd_reversed(v, start[PD_START_STATE + v]);
    for (int j = 0; j < PD_EVENTS; j++) {
        stepper->events[j].low = start[PD_START_THRESHOLDS + 2 * j];
        stepper->events[j].high = start[PD_START_THRESHOLDS + 2 * j + 1];
    }
    for (int j = 0; j < PD_SWITCHES; j++)
        stepper->params.mode[j] = start[PD_START_MODES + j];
    for (int i = 0; i < PD_CONSTANTS; i++)
        stepper->params.constants[i] = start[PD_START_CONSTANTS + i];
#if PD_CONSTRAINTS
    pd_bilateral_set(stepper->params.active_set);
#endif
    pd_method_start(start, stepper);
    pd_start_observer(start, &stepper->observer);

    pd_reduce_angles(stepper);
    for (int k = 0; k < PD_COORDINATES; k++) {
        pd_point_add(&stepper->from, k, PD_ZEROS, &stepper->from);
        stepper->origin[k] = stepper->from.y[k];
    }
}

/* Sets an automatic step from the start's frequency, and the error scales. */
PD_INLINE void pd_choose_step(pd_stepper *stepper)
{
    pd_time_scales scales;
    pd_find_time_scales(stepper, &scales);
    const real natural_time = 1 / scales.frequency;
    stepper->step *= natural_time;
#if PD_BOUNDS_DRIFT
    stepper->max_drift = PD_DRIFT_ALLOWANCE * pd_max_energy_change(stepper);
#endif
    /* The motion of a length can speed up without limit, so its step will seldom stay the first. */
    if (!PD_ALL_PERIODIC && PD_CONSTRAINTS == 0)
        pd_tighten_tolerances(stepper, PD_ALL_LANES);
    stepper->min_step = PD_MIN_STEP_RATIO * stepper->step;
#if PD_MAY_VARY
    stepper->adaptive.natural_step = natural_time / 2;
#endif

    /* The initial error scale of a coordinate is max(|q'| T, |q''| T^2), with T = 1 / frequency. A
     * coordinate that starts at rest with no force gets a small fraction of the largest scale. */
    PD_EACH (k, PD_COORDINATES)
        stepper->error_scale[k] =
            natural_time * pd_max(natural_time * scales.acceleration[k], scales.speed[k]);
    pd_raise_small_scales(stepper, PD_REAL(0x1p-12), stepper->error_scale);
    if (PD_SINGLE && PD_TRANSFORMED) /* fail rather than lose digits to underflow */
        stepper->step =
            pd_select(scales.clock * stepper->energy_scale < PD_TINY, PD_NAN, stepper->step);
}

/* Activates the contacts on which the start rests. A contact that is closing is left to event
 * location in the first step. Also finds the switches that stick. Returns the failure, or 0. */
PD_INLINE real pd_start_contacts(pd_stepper *stepper)
{
    real failure = PD_ZEROS;
#if PD_CONTACTS
    const real none = pd_splat(PD_REAL(-1.0));
    const pd_saltation at_once = {0};
    pd_contact_set contacts;
    pd_detect_contacts(stepper, none, &contacts);
    failure = pd_choose_active_set(&contacts, none, none, &at_once, stepper);
    pd_set_contact_thresholds(&contacts, stepper);
#elif PD_FRICTION
    failure = pd_choose_stick_or_slip(0, pd_splat(PD_REAL(-1.0)), stepper);
#endif
    return failure;
}

/* Prepares a new member's stepper for its first step. Returns each lane's failure, or 0. */
PD_INLINE real pd_start_stepper(const real *start, pd_double_word output_time, pd_stepper *stepper)
{
    pd_config config;
    pd_read_start(start, stepper);
    pd_set_output_time(start, output_time, stepper);
    pd_config_at(&stepper->from, &config);
    stepper->params.initial_energy = pd_point_energy(&stepper->params, &stepper->from, &config);
    const real clock = pd_clock_at(&stepper->params, &stepper->from, &config);
    pd_find_masses(stepper, &config, clock);
    if (PD_AUTOMATIC)
        pd_choose_step(stepper);
    const real duration = stepper->step * clock;
    stepper->min_duration = PD_MIN_CLOCK_RATIO * duration;
    real failure = pd_start_contacts(stepper);
    failure = pd_select(pd_start_vectors(start, stepper), (scalar)PD_NO_TANGENT_MAP, failure);
    return pd_select(duration > 0, failure, (scalar)PD_SINGULARITY);
}

/* Returns the member's next phase. */
PD_INLINE real pd_begin_member(pd_member *member, pd_double_word output_time)
{
    const mask is_new = member->attempts == 0;
    mask restarts = PD_NO_LANES;
    real failure = PD_ZEROS, phase = pd_splat((scalar)PD_PHASE_RUNNING);
    pd_stepper copy;
    if (pd_any(pd_not(is_new)))
        failure = pd_review_member(member, pd_not(is_new), &restarts);
    if (pd_any(is_new)) {
        pd_stepper *stepper = PD_LANES == 1 ? &member->stepper : &copy;
        failure = pd_select(is_new, pd_start_stepper(member->start, output_time, stepper), failure);
        PD_BLEND(is_new, &member->stepper, stepper);
        member->attempts += pd_flag(is_new);
        pd_schedule_review(member, is_new);
#ifdef PD_ADAPTIVE
        pd_start_varying(member, &member->stepper, is_new);
#else
        pd_start_varying(member, &member->stepper, is_new & pd_needs_varying(&member->stepper));
#endif
    }
    restarts = (restarts | is_new) & (failure == 0);
    if (pd_any(restarts)) {
        pd_stepper *stepper = pd_working_copy(&copy, &member->stepper);
        phase = pd_select(restarts, pd_restart(stepper, restarts), phase);
        PD_BLEND(restarts, &member->stepper, stepper);
    }
    return pd_select(failure > 0, (scalar)PD_PHASE_FAILED + failure,
                     pd_onward_phase(&member->stepper, phase));
}

#endif
