/* Takes a member across a discontinuity: a switch, an impact, or the release of a contact. The step
 * is cut short there, the state and the modes are reset, and the integration restarts. */
#ifndef PD_KERNELS_MEMBER_DISCONTINUITY_H
#define PD_KERNELS_MEMBER_DISCONTINUITY_H

#include "budget.h"
#include "report.h"

/* Chattering: after this many switches in a row, each within PD_CHATTER_FRACTION of a step from the
 * last, the orbit sticks to the switching surface in a way that friction/ cannot follow, and the
 * member fails. */
#define PD_MAX_CHATTER (8 + 4 * PD_SWITCHES)
#define PD_CHATTER_FRACTION (PD_SINGLE ? PD_REAL(0x1p-12) : PD_REAL(0x1p-24))
/* The same test for impacts (Zeno behaviour). Rebounds normally turn into persistent contact long
 * before they are this short. */
#define PD_MAX_ZENO 1000
#define PD_ZENO_FRACTION (PD_SINGLE ? PD_REAL(0x1p-16) : PD_REAL(0x1p-40))

/* Ends the latest step at `end`, and returns the lanes that reject the shortened step. The whole
 * step was checked with the mode frozen beyond its switch, where a force such as max(x, 0)^1.5 need
 * not even be smooth. So the part up to the discontinuity is checked too. */
PD_INLINE mask pd_truncate_step(pd_stepper *stepper, const pd_point *end)
{
    stepper->to = *end;
    pd_measure_energy_at(stepper, &stepper->from);
    pd_measure_energy_at(stepper, &stepper->to);
    return PD_AUTOMATIC ? pd_not(pd_varies(stepper) | pd_is_accepted(stepper)) : PD_NO_LANES;
}

/* Flips the mode of event function `function`, if that is a switch; a floor's moves by
 * `direction`. A jump of the energy counts as
 * work if time alone decides the switch. Otherwise the jump would need an impulse, and those lanes
 * are returned. */
PD_INLINE mask pd_flip_mode(pd_stepper *stepper, real function, real direction)
{
    pd_config config;
    real timed[PD_ROOM(PD_SWITCHES)];
    pd_config_at(&stepper->from, &config);
    pd_model_timed_switches(&stepper->params, &config, config.q, timed);
    const real energy_before = pd_point_energy(&stepper->params, &stepper->from, &config);
    const real *p = stepper->from.y + PD_COORDINATES;
    real was[PD_ROOM(PD_EVENT_FUNCTIONS)];
    if (PD_FLOORS)
        pd_model_event_functions(&stepper->params, &config, p, was);
    mask by_time = PD_NO_LANES;
    for (int j = 0; j < PD_SWITCHES; j++) {
        const mask flips = function == (scalar)(PD_EVENTS + j);
        real *mode = &stepper->params.mode[j];
        *mode = pd_select(flips, PD_IN(PD_FLOORS, j) ? *mode + direction : -*mode, *mode);
        by_time |= flips & (timed[j] > 0);
    }
    if (PD_FLOORS)
        pd_follow_jumps(&stepper->params, &config, p, was);
    const real jump = pd_point_energy(&stepper->params, &stepper->from, &config) - energy_before;
    if (PD_HAS_WORK)
        pd_point_add(&stepper->from, PD_WORK, pd_select(by_time, jump, PD_REAL(0.0)),
                     &stepper->from);
    return pd_not(by_time) & (pd_abs(jump) > PD_ROOT_NOISE * stepper->energy_scale);
}

#if PD_CONTACTS

/* The constraint that caused the event, if it is a contact whose flag in the active set equals
 * `is_active`; otherwise -1. */
PD_INLINE real pd_contact_found(const pd_stepper *stepper, const pd_event *event, scalar is_active)
{
    real found = pd_splat(PD_REAL(-1.0));
    PD_EACH_CONTACT (r)
        found = pd_select((event->function == (scalar)PD_GAP_FUNCTION(r)) &
                              (stepper->params.active_set[r] == is_active),
                          (scalar)r, found);
    return found;
}

/* Event location finds where a gap passes its threshold, which may lie a few rounding errors inside
 * the wall. One Newton step moves the event back to the wall. Otherwise each rebound would gain
 * that depth. */
PD_INLINE void pd_refine_impact(const pd_stepper *stepper, pd_event *event)
{
    const real struck = pd_contact_found(stepper, event, 0);
    if (!pd_any(struck >= 0))
        return;
    pd_constraint_eval eval;
    real v[PD_COORDINATES], rate[PD_CONSTRAINTS], back = PD_ZEROS;
    pd_eval_at_point(&stepper->params, &event->point, &eval);
    pd_constraint_rates(&eval, event->point.y + PD_COORDINATES, v, rate);
    PD_EACH_CONTACT (r)
        back = pd_select((struck == (scalar)r) & (stepper->events[PD_GAP_FUNCTION(r)].low < 0),
                         eval.g[r].value / (rate[r] * stepper->step), back);
    const mask helps = (back > 0) & (2 * back < event->fraction);
    if (!pd_any(helps))
        return;
    pd_substep substep;
    pd_substep_init(stepper, &substep);
    pd_take_substep(stepper, event->fraction - back, helps, &substep);
    PD_BLEND(helps, &event->point, &substep.point);
}

/* Updates the modes after an impact, which may change the sign of a switching function such as
 * friction's. A function that the impact left unchanged keeps its mode, as its sign may be only
 * rounding. */
PD_INLINE void pd_update_modes(const pd_config *config, const pd_point *before, pd_stepper *stepper)
{
    real was[PD_EVENT_FUNCTIONS], is[PD_EVENT_FUNCTIONS];
    pd_model_event_functions(&stepper->params, config, before->y + PD_COORDINATES, was);
    if (PD_FLOORS) {
        pd_follow_jumps(&stepper->params, config, stepper->from.y + PD_COORDINATES, was);
        return;
    }
    for (int pass = 0; pass < PD_SWITCHES; pass++) {
        pd_model_event_functions(&stepper->params, config, stepper->from.y + PD_COORDINATES, is);
        for (int j = PD_EVENTS; j < PD_EVENTS + PD_SWITCHES; j++) {
            real *mode = &stepper->params.mode[j - PD_EVENTS];
            *mode = pd_select((is[j] != was[j]) & (*mode * is[j] < 0), -*mode, *mode);
        }
    }
}

/* Whether a switch has moved a wall so that a gap is now negative. */
PD_INLINE mask pd_is_penetrating(const pd_contact_set *contacts, const pd_stepper *stepper)
{
    mask penetrating = PD_NO_LANES;
    PD_EACH_CONTACT (r)
        penetrating |= contacts->eval.g[r].value < stepper->events[PD_GAP_FUNCTION(r)].low -
                                                       PD_ACTIVE_TOUCH * contacts->gap_noise[r];
    return penetrating;
}

/* Applies the impact law, renews the active set, and writes the report's constraint log. Sets
 * `failure` where the contacts cannot be resolved. Returns the lanes that had an impact or a
 * release. */
PD_INLINE mask pd_resolve_contacts(pd_stepper *stepper, real struck, real released, real reached,
                                   const pd_saltation *saltation, mask active, real *report,
                                   real *failure)
{
    const pd_params before = stepper->params;
    const pd_point arrival = stepper->from;
    pd_contact_set contacts;
    pd_detect_contacts(stepper, struck, &contacts);
    if (PD_SWITCHES > 0)
        contacts.jammed |= (struck < 0) & pd_is_penetrating(&contacts, stepper);
    pd_resolve_impact(&contacts, saltation, active, &stepper->from);
    real new_impacts = PD_ZEROS;
    mask hit = PD_NO_LANES, has_released = hit;
    PD_EACH_CONTACT (r) {
        hit |= contacts.impulse[r] > 0;
        new_impacts += pd_flag((contacts.impulse[r] > 0) & (before.active_set[r] == 0));
    }
    if (PD_SWITCHES > 0)
        pd_update_modes(&contacts.eval.config, &arrival, stepper);
    const real unsolved = pd_choose_active_set(
        &contacts, released, pd_select(hit, PD_REAL(-1.0), reached), saltation, stepper);
    pd_set_contact_thresholds(&contacts, stepper);
    PD_EACH_CONTACT (r)
        has_released |= before.active_set[r] > stepper->params.active_set[r];
    pd_report_contacts(&contacts, &before, stepper, report);

    const mask not_smooth = contacts.not_smooth | (new_impacts != pd_flag(struck >= 0));
    if (PD_VECTORS > 0)
        *failure = pd_select(not_smooth, (scalar)PD_NO_TANGENT_MAP, *failure);
    *failure = pd_select(unsolved > 0, unsolved, *failure);
    *failure = pd_select(contacts.jammed, (scalar)PD_JAMMED, *failure);
    return hit | has_released;
}

#endif

/* In the `counted` lanes, adds 1 to the count if the step was short, and otherwise resets the
 * count. */
PD_INLINE real pd_count_in_a_row(real *count, mask counted, mask is_short)
{
    return *count = pd_select(counted, pd_select(is_short, *count + 1, PD_REAL(0.0)), *count);
}

/* Resets the state and the modes at the end of the truncated step, and restarts from there. Returns
 * the phase of the `active` lanes, and spoils the others. */
PD_INLINE real pd_reset_and_restart(pd_member *member, pd_stepper *stepper, const pd_event *event,
                                    mask active)
{
    real failure = pd_splat((scalar)PD_NO_FAILURE), cause = event->function;
#if PD_CONTACTS
    const real struck = pd_contact_found(stepper, event, 0),
               released = pd_contact_found(stepper, event, 1);
    cause = pd_select(released < 0, cause, PD_REAL(-1.0)); /* the flow has no jump at a release */
#endif
    pd_count_step(stepper, event->fraction, active);
    pd_commit_step(stepper, PD_MAY_VARY);

    pd_saltation saltation;
    mask is_logged = PD_NO_LANES;
    pd_saltation_begin(stepper, cause, &saltation);
    if (PD_SWITCHES > 0)
        failure = pd_select(pd_flip_mode(stepper, cause, event->direction), (scalar)PD_ENERGY_JUMP,
                            failure);
#if PD_CONTACTS
    is_logged = pd_resolve_contacts(stepper, struck, released, cause, &saltation, active,
                                    member->report, &failure);
#elif PD_FRICTION
    failure = pd_max(pd_choose_stick_or_slip(0, cause, stepper), failure);
#endif
    pd_saltation_apply(&saltation, stepper);

    pd_start_varying(member, stepper, active & pd_needs_varying(stepper));
    stepper->review_at -= PD_DISCONTINUITY_WORK;
    real phase = pd_restart(stepper, active);
    if (PD_LOGS)
        phase = pd_phase_where(is_logged & (phase < PD_PHASE_FAILED), PD_PHASE_REPORTING, phase);
    return pd_select(failure > 0, (scalar)PD_PHASE_FAILED + failure, phase);
}

/* Crosses the discontinuity at `event` in the `active` lanes, and returns their next phase. */
PD_INLINE real pd_cross_discontinuity(pd_member *member, const pd_event *event, mask active)
{
    pd_stepper copy, *stepper = pd_working_copy(&copy, &member->stepper);
    /* A step whose earlier crossings are already reported cannot be taken again. */
    const mask rejected =
        active & pd_truncate_step(stepper, &event->point) & (member->searched == 0);
    const mask crosses = active & pd_not(rejected);
    /* The end of a contact's slip counts with the impacts, since it may accumulate as they do. */
    const mask is_slip = (event->function >= PD_EVENTS + PD_FIRST_SLIP) &
                         (event->function < PD_EVENTS + PD_FIRST_SLIP + PD_HAS_SLIPS * PD_CONTACTS);
    const mask switching = active & (event->function < PD_EVENTS + PD_SWITCHES) & pd_not(is_slip);
    real phase = pd_splat((scalar)PD_PHASE_STARTING);
    if (pd_any(rejected))
        PD_BLEND(rejected, &member->stepper, stepper);
    if (pd_any(crosses)) {
        phase = pd_select(crosses, pd_reset_and_restart(member, stepper, event, crosses), phase);
        PD_BLEND(crosses, &member->stepper, stepper);
    }
    member->switches += pd_flag(switching);
    member->impacts += pd_flag(active & pd_not(switching));

    /* The member may never again take a step without an event, so its review cannot wait for one.
     */
    const real spent =
        pd_check_budget(member, crosses & (member->stepper.steps >= member->stepper.review_at));
    const real chatter_count =
        pd_count_in_a_row(&member->chatter_count, switching, event->fraction < PD_CHATTER_FRACTION);
    const real zeno_count = pd_count_in_a_row(&member->zeno_count, active & pd_not(switching),
                                              event->fraction < PD_ZENO_FRACTION);
    real failure = pd_select(chatter_count > PD_MAX_CHATTER, (scalar)PD_STICKING, PD_REAL(0.0));
    failure = pd_select(zeno_count > PD_MAX_ZENO, (scalar)PD_JAMMED, failure);
    failure = pd_select(spent > 0, spent, failure);
    return pd_select((failure > 0) & (phase < PD_PHASE_FAILED), (scalar)PD_PHASE_FAILED + failure,
                     phase);
}

#endif
