/* A member's record, the check that follows each of its steps, and its restart. */
#ifndef PD_KERNELS_MEMBER_MEMBER_H
#define PD_KERNELS_MEMBER_MEMBER_H

#include "../events/impact.h"
#include "../observables/observer.h"
#include "../protocol.h"
#include "../system/floors.h"

#define PD_START_STATE PD_START_HEAD
#define PD_START_THRESHOLDS (PD_START_STATE + PD_AUGMENTED * PD_STATES)
#define PD_START_MODES (PD_START_THRESHOLDS + 2 * PD_EVENTS)
#define PD_START_CONSTANTS (PD_START_MODES + PD_SWITCHES)
#define PD_START_SIZE (PD_START_CONSTANTS + PD_CONSTANTS)
#define PD_REPORT_RAW (PD_REPORT_HEAD + PD_OUTPUTS)
#define PD_REPORT_QR (PD_REPORT_RAW + PD_RAW * PD_RAW_SIZE(PD_COORDINATES, PD_SWITCHES))
#define PD_REPORT_LOG (PD_REPORT_QR + PD_QR_SIZE(PD_VECTORS, PD_TRIANGLE))
#define PD_REPORT_OBSERVED (PD_REPORT_LOG + PD_LOGS * PD_LOG_SIZE(PD_COORDINATES, PD_CONSTRAINTS))
#define PD_REPORT_SIZE (PD_REPORT_OBSERVED + PD_OBSERVED_SIZE)

typedef struct {
    real report[PD_REPORT_SIZE];
    real start[PD_START_SIZE];
    real attempts, stepping; /* as in the row */
    real viable_step;
    real earlier_steps;     /* up to the latest review */
    real switches, impacts; /* so far */
    real pace;              /* the least mean work for each unit of time, at any review */
    real chatter_count, zeno_count;
    real wants_halving;         /* 1 if event location has rejected the latest step */
    real halvings, halving_end; /* how many it has asked for, and for a step that ended when */
    real searched;      /* the fraction of the latest step whose events have been reported */
    real root_residual; /* bounds the distance from the threshold at that fraction */
    pd_stepper stepper;
} pd_member;

#define pd_phase_where(condition, phase, otherwise) pd_select(condition, (scalar)(phase), otherwise)

PD_INLINE real pd_steps_of(const pd_member *member)
{
    return member->earlier_steps + member->stepper.steps;
}

/* Whether dt/dtau has vanished, in transformed time. The method conserves dt/dtau times the
 * energy's error, so with the model's own clock that error may show it first. */
PD_INLINE mask pd_has_clock_stopped(const pd_stepper *stepper)
{
    if (!PD_TRANSFORMED)
        return PD_NO_LANES;
    const mask stands_still = pd_step_duration(stepper) <= stepper->min_duration;
    if (!PD_HAS_CLOCK || !PD_AUTOMATIC)
        return stands_still;
    const real share = pd_fma(PD_REAL(0x1p10), stepper->energy_tolerance, PD_REAL(0x1p-10));
    const real scale = pd_max(stepper->latest_energy_scale, stepper->energy_scale);
    return stands_still | (pd_abs(stepper->energy_drift) > share * scale);
}

/* Updates the energy and the event functions at the end of the latest constant step, and returns
 * the member's next phase. */
PD_OUTLINE_ON_CPU real pd_check_step(pd_stepper *stepper)
{
    pd_config config;
    pd_config_at(&stepper->to, &config);
    pd_store_event_values(stepper, PD_NODES - 1, &config, stepper->to.y + PD_COORDINATES);
    const real energy = pd_measure_energy(stepper, &stepper->to, &config);
    if (!PD_FIXED_SCALES)
        stepper->latest_energy_scale = pd_max(pd_kinetic_energy(stepper), pd_abs(energy));

    real phase =
        pd_phase_where(pd_may_have_event(stepper), PD_PHASE_LOCATING, (scalar)PD_PHASE_RUNNING);
    if (PD_TRANSFORMED)
        phase = pd_phase_where(pd_has_clock_stopped(stepper), PD_FAILED_BY(PD_SINGULARITY), phase);
    return pd_phase_where(pd_not(pd_is_accepted(stepper)), PD_PHASE_STARTING, phase);
}

#if PD_MAY_VARY
/* Whether the adaptive method can go no further. Either its step has vanished; or the member is so
 * near a singularity that the rounding of q alone changes the energy in its third digit. */
PD_INLINE mask pd_is_stuck(const pd_stepper *stepper)
{
    const real scale = stepper->energy_scale;
    const mask stands_still = (stepper->step > 0) & pd_has_clock_stopped(stepper);
    return pd_not(stepper->adaptive.next_step > stepper->min_step) | stands_still |
           (PD_EPSILON * stepper->adaptive.rounding[PD_STATES] >
            (PD_SINGLE ? PD_REAL(0x1p-4) : PD_REAL(0x1p-20)) * scale);
}

/* The phase after an adaptive step. */
PD_INLINE real pd_check_adaptive_step(const pd_stepper *stepper)
{
    const real phase =
        pd_phase_where(pd_is_stuck(stepper), PD_PHASE_STARTING, (scalar)PD_PHASE_VARYING);
    return pd_phase_where((stepper->step > 0) & pd_may_have_event(stepper), PD_PHASE_LOCATING,
                          phase);
}
#endif

/* Hands the `chosen` lanes to the adaptive method, from the end of their latest good step on.
 * `stepper` is the member's, or a working copy. */
PD_INLINE void pd_start_varying(pd_member *member, pd_stepper *stepper, mask chosen)
{
#if PD_MAY_VARY
    pd_adaptive_state state = stepper->adaptive;
    state.varies = state.most_growth = PD_ONES;
    state.next_step = state.ideal_step = stepper->step;
    PD_BLEND(chosen, &stepper->adaptive, &state);
    /* Constant steps count the whole kinetic energy in the scale, and adaptive ones do not. */
    const real scale = pd_min(member->start[PD_START_ENERGY_SCALE], stepper->energy_scale);
    stepper->energy_scale = pd_select(
        chosen, pd_max(PD_KINETIC_SHARE * stepper->energy_scale, scale), stepper->energy_scale);
    stepper->latest_energy_scale =
        pd_select(chosen, stepper->energy_scale, stepper->latest_energy_scale);
    member->stepping = pd_select(chosen, (scalar)PD_VARYING_STEP, member->stepping);
#endif
}

/* The lanes with a constant step that stick to a switch, which only the adaptive method follows. */
PD_INLINE mask pd_needs_varying(const pd_stepper *stepper)
{
#if PD_FRICTION
    return pd_holds_any(&stepper->params, PD_CONSTRAINTS) & pd_not(pd_varies(stepper));
#else
    return PD_NO_LANES;
#endif
}

/* Completes a phase that has been found to be RUNNING or VARYING, which here mean the same: a
 * member goes on by its own method, unless it is first due for review. */
PD_INLINE real pd_onward_phase(const pd_stepper *stepper, real phase)
{
    const mask varies = pd_varies(stepper);
    mask is_due = stepper->steps >= stepper->review_at;
#if PD_MAY_VARY
    is_due |= varies & pd_is_stuck(stepper);
#endif
    const real onward = pd_phase_where(varies, PD_PHASE_VARYING, (scalar)PD_PHASE_RUNNING);
    return pd_select((phase == PD_PHASE_RUNNING) | (phase == PD_PHASE_VARYING),
                     pd_phase_where(is_due, PD_PHASE_STARTING, onward), phase);
}

/* Starts the `active` lanes from stepper->from, and spoils the others. A method of constant step
 * takes and checks its first step, while the adaptive method is left with an empty one. */
PD_OUTLINE real pd_restart(pd_stepper *stepper, mask active)
{
    pd_config config;
    pd_config_at(&stepper->from, &config);
    pd_store_event_values(stepper, 0, &config, stepper->from.y + PD_COORDINATES);
    for (int j = 0; j < PD_SWITCHES; j++) {
        if (PD_IN(PD_STICKY, j)) /* pd_choose_stick_or_slip has set its thresholds */
            continue;
        const mask above = stepper->params.mode[j] > 0;
        stepper->events[PD_EVENTS + j].low = pd_select(above, PD_REAL(0.0), -PD_INFINITY);
        stepper->events[PD_EVENTS + j].high = pd_select(above, PD_INFINITY, PD_REAL(0.0));
        if (PD_IN(PD_FLOORS, j)) {
            stepper->events[PD_EVENTS + j].low = pd_floor_threshold(j, stepper->params.mode[j]);
            stepper->events[PD_EVENTS + j].high =
                pd_floor_threshold(j, stepper->params.mode[j] + 1);
        }
    }
    pd_measure_energy_at(stepper, &stepper->from);
    const real drift = stepper->energy_drift;
    const mask takes_step = active & pd_not(pd_varies(stepper));
    real phase = pd_splat((scalar)PD_PHASE_RUNNING);
    stepper->latest_energy_scale = stepper->energy_scale;
#ifndef PD_ADAPTIVE
    if (pd_any(takes_step)) {
        stepper->step = pd_select(takes_step, stepper->step, PD_REAL(0.0)); /* solved at once */
        stepper->steps += pd_flag(takes_step);
        pd_first_step(stepper);
        phase = pd_select(takes_step, pd_check_step(stepper), phase);
    }
#endif
#if PD_MAY_VARY
    pd_discard_step(stepper, pd_not(takes_step));
    stepper->energy_drift = pd_select(takes_step, stepper->energy_drift, drift);
    stepper->latest_energy_scale =
        pd_select(takes_step, stepper->latest_energy_scale, stepper->energy_scale);
#endif
    return phase;
}

#if PD_VECTORS && PD_CONSTRAINTS
/* Projects the tangent vectors onto the bilateral constraints, orthonormalises them, and then
 * projects them onto the active contacts. Returns the lanes whose first vector has no component
 * along the bilateral constraints. */
PD_OUTLINE mask pd_project_vectors(pd_stepper *stepper)
{
    pd_point *point = &stepper->from;
    pd_constraint_eval eval;
    real constraints[PD_CONSTRAINTS];
    pd_eval_at_point(&stepper->params, point, &eval);
    pd_bilateral_set(constraints);
    for (int j = 0; j < PD_VECTORS; j++)
        pd_project_vector(&eval, constraints, point->y + PD_COORDINATES, point->vector[j]);
    pd_qr unused = stepper->qr;
    /* The later vectors are in general position, however little the model's units leave of them. */
    if (!PD_WHOLE_JACOBIAN)
        pd_orthonormalise(stepper, point, 1, &stepper->increments, &unused);
    for (int j = 0; j < PD_VECTORS; j++)
        pd_project_vector(&eval, stepper->params.active_set, point->y + PD_COORDINATES,
                          point->vector[j]);
    return unused.diagonal[0].mantissa == 0;
}
#endif

/* Starts the tangent vectors at stepper->from. Returns the lanes in which the constraints leave
 * nothing of the first vector. */
PD_INLINE mask pd_start_vectors(const real *start, pd_stepper *stepper)
{
    mask lost = PD_NO_LANES;
#if PD_VECTORS
    for (int j = 0; j < PD_VECTORS; j++)
        for (int v = 0; v < PD_STATES; v++)
            stepper->from.vector[j][v] =
                pd_reversed(v, start[PD_START_STATE + (1 + j) * PD_STATES + v]);
    const real frequency = pd_natural_frequency(&stepper->params, &stepper->from);
    stepper->start_frequency = pd_select(frequency > 0, frequency, PD_REAL(1.0));
    if (PD_NATURAL_TANGENT)
        pd_convert_from_natural_units(stepper);
    pd_method_start_vectors(stepper);
    pd_qr_init(&stepper->qr);
#if PD_CONSTRAINTS
    lost = pd_project_vectors(stepper);
#endif
    stepper->start_size = pd_size_of_vector(stepper, stepper->from.vector[0]);
#endif
    return lost;
}

/* Sets the time at which the stepper stops next: the transient's end until that has passed, and
 * then `output_time`. Returns the lanes that are still in the transient. */
PD_INLINE mask pd_set_output_time(const real *start, pd_double_word output_time,
                                  pd_stepper *stepper)
{
#if PD_VECTORS && !PD_WHOLE_JACOBIAN
    const mask in_transient = stepper->since < start[PD_START_TRANSIENT];
#else
    const mask in_transient = PD_NO_LANES;
#endif
    stepper->output_time = pd_select(in_transient, start[PD_START_TRANSIENT], output_time.high);
#if PD_SINGLE
    stepper->output_carry = pd_select(in_transient, PD_REAL(0.0), output_time.low);
#endif
    return in_transient;
}

#endif
