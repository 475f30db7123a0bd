/* Deals with what a parked member's step holds: an event, a switch or a deadline. The host defines
 *   PD_RECURRING   whether the member goes on after its event, as through a section
 *   PD_RAW         whether reports hold the raw point */
#ifndef PD_KERNELS_SETTLE_H
#define PD_KERNELS_SETTLE_H

#include "member.h"
#include "observers/saltation.h"

/* So many switches in a row with no time between them are sticking, which no step can follow. */
#define PD_MOST_STALLS (8 + 4 * PD_SWITCHES)
#define PD_STALL_FRACTION (PD_SINGLE ? PD_REAL(0x1p-12) : PD_REAL(0x1p-24))

/* Ends the step at a switch, and sets off again on its other side, in the `switching` lanes. */
PD_INLINE real pd_throw_switch(pd_member *member, const pd_event *event, mask switching)
{
    pd_motion motion = member->motion;
    pd_pose pose;
    real timed[PD_ROOM(PD_SWITCHES)];
    motion.to = event->point;
    /* The whole step was judged with the mode frozen past its switch, where a force such as
     * max(x, 0)^1.5 need not even be smooth. Its part up to the switch must be sound too. */
    motion.energy_drift = pd_drift_at(&motion.setting, &motion.to);
    motion.energy_error = pd_max(pd_abs(motion.energy_drift), motion.energy_error);
    pd_note_kick(&motion, motion.energy_drift - pd_drift_at(&motion.setting, &motion.from));
    const mask rough = PD_AUTOMATIC ? pd_not(pd_step_is_sound(&motion)) : PD_NO_LANES;
    const pd_motion cut = motion;
    pd_move_on(&motion);
    pd_point_pose(&motion.from, &pose);
    pd_model_timed_switches(&motion.setting, &pose, pose.q, timed);

    const real energy_before = pd_point_energy(&motion.setting, &motion.from, &pose);
    mask by_time = PD_NO_LANES;
    for (int j = 0; j < PD_SWITCHES; j++) {
        const mask thrown = event->watch == (scalar)(PD_EVENTS + j);
        motion.setting.mode[j] = pd_select(thrown, -motion.setting.mode[j], motion.setting.mode[j]);
        by_time |= thrown & (timed[j] > 0);
    }
    pd_carry_across(&cut.setting, event->watch - PD_EVENTS, &pose, &motion);
    /* A jump of the energy at a set time is work. One at a set place would need an impulse. */
    const real jump = pd_point_energy(&motion.setting, &motion.from, &pose) - energy_before;
    const real scale = motion.energy_scale;
    const mask broken = pd_not(by_time) & (pd_abs(jump) > PD_POLISH_NOISE * scale);
    if (PD_WORKED)
        pd_point_add(&motion.from, PD_WORK, pd_select(by_time, jump, PD_REAL(0.0)), &motion.from);

    const real stalls =
        pd_select(event->fraction < PD_STALL_FRACTION, member->stalls + 1, PD_REAL(0.0));
    member->stalls = pd_select(switching, stalls, member->stalls);
    motion.steps += 1;
    real phase = pd_select(rough, (scalar)PD_PHASE_STARTING, pd_set_off(&motion));
    pd_blend(rough, &motion, &cut, PD_FIELDS(pd_motion));
    pd_blend(switching, &member->motion, &motion, PD_FIELDS(pd_motion));
    phase = pd_phase_where(stalls > PD_MOST_STALLS, PD_FAILED_BY(PD_STICKING), phase);
    return pd_phase_where(broken, PD_FAILED_BY(PD_ENERGY_JUMP), phase);
}

/* Ends the step at the transient's end, and starts the tangent vectors afresh, in the `due` lanes.
 */
PD_INLINE real pd_end_transient(pd_member *member, real deadline, mask due)
{
    pd_motion motion = member->motion;
    pd_find_deadline(&member->motion, due, &motion.from);
    pd_start_vectors(member->start, &motion);
#if PD_VECTORS
    motion.since = member->start[PD_START_TRANSIENT];
#endif
    motion.deadline = deadline;
    motion.steps += 1;
    const real phase = pd_set_off(&motion);
    pd_blend(due, &member->motion, &motion, PD_FIELDS(pd_motion));
    return phase;
}

PD_INLINE void pd_report_point(const pd_motion *motion, pd_point *point, real *report)
{
    const pd_setting *setting = &motion->setting;
    pd_pose pose;
    pd_point_pose(point, &pose);
    pd_model_outputs(setting, &pose, point->y + PD_COORDINATES, report + PD_REPORT_HEAD);
    report[PD_REPORT_ENERGY_DRIFT] = pd_drift_at(setting, point);
#if PD_RAW
    for (int v = 0; v < PD_VARIABLES; v++) {
        report[PD_REPORT_RAW + 2 * v] = point->y[v];
        report[PD_REPORT_RAW + 2 * v + 1] = point->carry[v];
    }
    for (int j = 0; j < PD_SWITCHES; j++)
        report[PD_REPORT_RAW + PD_RAW_SIZE(PD_COORDINATES, j)] = setting->mode[j];
#endif
#if PD_VECTORS
    pd_stretch stretch = motion->stretch;
    pd_slopes unused = motion->slopes;
    pd_renormalise(motion, point, &unused, &stretch);
    pd_blend(PD_ALL_LANES, report + PD_REPORT_STRETCH, &stretch, PD_FIELDS(pd_stretch));
#endif
}

PD_INLINE void pd_write_report(pd_member *member, const pd_event *event, mask due)
{
    const pd_motion *motion = &member->motion;
    real *report = member->report;
    report[PD_REPORT_EVENT] = pd_select(due, PD_REAL(0.0), event->watch + 1);
    report[PD_REPORT_DIRECTION] = event->direction;
    report[PD_REPORT_TIME] = event->point.y[PD_CLOCK];
    report[PD_REPORT_TIME_CARRY] = event->point.carry[PD_CLOCK];
    report[PD_REPORT_ENERGY_ERROR] = motion->energy_error;
    report[PD_REPORT_ENERGY_SCALE] = motion->energy_scale;
    report[PD_REPORT_MEAN_STEP] =
        PD_TRANSFORMED ? motion->to.y[PD_CLOCK] / motion->steps : motion->step;
    report[PD_REPORT_EVALUATIONS] =
        pd_fma(motion->steps, (scalar)PD_EVALUATIONS_PER_STEP, motion->evaluations);
    if (PD_REPORT_SIZE == PD_REPORT_HEAD)
        return;
    pd_point point = event->point;
    if (pd_any(due))
        pd_find_deadline(motion, due, &point);
    pd_report_point(motion, &point, report);
}

/* Deals with whatever comes first in a parked member's step. */
PD_INLINE real pd_settle_member(pd_member *member, real deadline)
{
    pd_motion *motion = &member->motion;
    pd_event event;
    const mask in_transient = pd_set_deadline(member->start, deadline, motion);
    const real halvings = pd_find_first_event(motion, member->searched, &event);
    const mask due = pd_overdue(&event.point, motion->deadline) > 0;
    const mask switching = pd_not(due) & (event.watch >= PD_EVENTS);
    const mask happened = pd_not(due) & (event.watch >= 0) & (event.watch < PD_EVENTS);
    pd_write_report(member, &event, due);

    if (PD_RECURRING) {
        pd_pass_threshold(&motion->watch[0], event.direction, happened);
        member->searched =
            pd_select(happened, event.fraction, pd_select(due, member->searched, PD_REAL(0.0)));
    }
    real phase = pd_phase_where(due | happened, PD_PHASE_REPORTING, (scalar)PD_PHASE_RUNNING);
    if (PD_SWITCHES > 0 && pd_any(switching))
        phase = pd_select(switching, pd_throw_switch(member, &event, switching), phase);
    if (PD_VECTORS > 0 && pd_any(due & in_transient))
        phase = pd_select(due & in_transient,
                          pd_end_transient(member, deadline, due & in_transient), phase);
    if (!PD_AUTOMATIC)
        return phase;
    const mask doubted = member->doubts < halvings;
    member->doubts += pd_select(doubted, PD_REAL(1.0), PD_REAL(0.0));
    return pd_phase_where(doubted, PD_PHASE_STARTING, phase);
}

#endif
