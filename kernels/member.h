/* A member's life: beginning, judging each step, and settling what a step may hold. */
#ifndef PD_KERNELS_MEMBER_H
#define PD_KERNELS_MEMBER_H

#include "guess.h"
#include "observers/events.h"
#include "protocol.h"

/* The clock of a transformed flow stops at a singular mass matrix, and would never pass it. */
#define PD_SLOWEST_CLOCK PD_REAL(0x1p-32)
#define PD_FAINTEST PD_REAL(0x1p-96)
/* So many switches in a row with no time between them are sticking, which no step can follow. */
#define PD_MOST_STALLS (8 + 4 * PD_SWITCHES)
#define PD_STALL_FRACTION (PD_SINGLE ? PD_REAL(0x1p-12) : PD_REAL(0x1p-24))

#define PD_START_STATE PD_START_HEAD
#define PD_START_WINDOWS (PD_START_STATE + PD_STATES)
#define PD_START_MODES (PD_START_WINDOWS + 2 * PD_EVENTS)
#define PD_START_CONSTANTS (PD_START_MODES + PD_SWITCHES)
#define PD_START_SIZE (PD_START_CONSTANTS + PD_CONSTANTS)
#define PD_REPORT_SIZE (PD_REPORT_HEAD + PD_OUTPUTS)

typedef struct {
    real report[PD_REPORT_SIZE];
    real start[PD_START_SIZE];
    real attempts, viable_step, stalls;
    real doubts; /* attempts that were sound, but given up for what a search found */
    pd_motion motion;
} pd_member;

#define pd_phase_where(condition, phase, otherwise) pd_select(condition, (scalar)(phase), otherwise)

/* The phase that the latest step leads to. */
PD_INLINE real pd_judge_step(pd_motion *motion)
{
    pd_pose pose;
    pd_point_pose(&motion->to, &pose);
    pd_note_watches(motion, PD_NODES - 1, &pose, motion->to.y + PD_COORDINATES);
    const real energy = pd_point_energy(&motion->setting, &motion->to, &pose);
    const real drift = pd_energy_drift(&motion->setting, &motion->to, energy),
               error = pd_abs(drift);
    pd_note_growth(motion, energy);
    pd_note_kick(motion, drift - motion->energy_drift);
    motion->energy_drift = drift;
    motion->energy_error = pd_max(motion->energy_error, error);

    real phase =
        pd_phase_where(pd_may_hold_event(motion), PD_PHASE_PARKED, (scalar)PD_PHASE_RUNNING);
    if (PD_TRANSFORMED)
        phase = pd_phase_where(pd_step_duration(motion) < motion->least_advance, PD_PHASE_FAILED,
                               phase);
    const mask sound = pd_step_is_sound(motion) & (error < PD_INFINITY);
    return pd_phase_where(pd_not(sound), PD_AUTOMATIC ? PD_PHASE_STARTING : PD_PHASE_FAILED, phase);
}

/* Takes a step from motion->from, after a start or a switch. */
PD_OUTLINE real pd_set_off(pd_motion *motion)
{
    pd_pose pose;
    pd_point_pose(&motion->from, &pose);
    pd_note_watches(motion, 0, &pose, motion->from.y + PD_COORDINATES);
    for (int j = 0; j < PD_SWITCHES; j++) {
        const mask above = motion->setting.mode[j] > 0;
        motion->watch[PD_EVENTS + j].low = pd_select(above, PD_REAL(0.0), -PD_INFINITY);
        motion->watch[PD_EVENTS + j].high = pd_select(above, PD_INFINITY, PD_REAL(0.0));
    }
    pd_first_step(motion);
    return pd_judge_step(motion);
}

PD_INLINE void pd_read_start(const real *start, pd_motion *motion)
{
    const pd_motion blank = {0};
    *motion = blank;
    motion->step = start[PD_START_STEP];
    motion->deadline = start[PD_START_DEADLINE];
    motion->roughness_limit = start[PD_START_ROUGHNESS_LIMIT];
    motion->residual_limit = start[PD_START_RESIDUAL_LIMIT];
    motion->kick_limit = start[PD_START_KICK_LIMIT];
    motion->energy_scale = start[PD_START_ENERGY_SCALE];
    for (int v = 0; v < PD_STATES; v++)
        motion->from.y[v] = start[PD_START_STATE + v];
    for (int j = 0; j < PD_EVENTS; j++) {
        motion->watch[j].low = start[PD_START_WINDOWS + 2 * j];
        motion->watch[j].high = start[PD_START_WINDOWS + 2 * j + 1];
    }
    for (int j = 0; j < PD_SWITCHES; j++)
        motion->setting.mode[j] = start[PD_START_MODES + j];
    for (int i = 0; i < PD_CONSTANTS; i++)
        motion->setting.fixed[i] = start[PD_START_CONSTANTS + i];

    pd_unwind(motion);
    for (int k = 0; k < PD_COORDINATES; k++) {
        pd_point_add(&motion->from, k, pd_splat(PD_REAL(0.0)), &motion->from);
        motion->origin[k] = motion->from.y[k];
    }
}

/* Sets the step for the first attempt, or to `shorter` for a later one. */
PD_INLINE void pd_choose_step(pd_motion *motion, pd_pose *pose, mask is_first, real shorter)
{
    real tallies[2];
    pd_tempo tempo;
    pd_pose_shape(&motion->setting, pose);
    pd_model_tallies(&motion->setting, pose, motion->from.y + PD_COORDINATES, tallies);
    pd_find_tempo(motion, pose, tallies[0], &tempo);
    const real pace = motion->step;
    motion->step = pd_select(is_first, pace / tempo.frequency, shorter);
    motion->least_advance = PD_SLOWEST_CLOCK * motion->step * tallies[0];

    /* Until it has gone anywhere, a coordinate's reach is what the start promises in one natural
     * time. One that only the others will set moving gets a small share of theirs. */
    const real natural_time = motion->step / pace;
    PD_EACH (k, PD_COORDINATES)
        motion->reach[k] =
            natural_time * pd_max(natural_time * tempo.acceleration[k], tempo.speed[k]);
    const real least_reach = PD_REAL(0x1p-12) * pd_coordinate_norm(motion->reach);
    PD_EACH (k, PD_COORDINATES)
        motion->reach[k] = pd_max(least_reach, motion->reach[k]);
    if (PD_SINGLE && PD_TRANSFORMED) /* forces so faint would lose digits to underflow, unnoticed */
        motion->step =
            pd_select(tallies[0] * motion->energy_scale < PD_FAINTEST, PD_NAN, motion->step);
}

/* Runs a member's first step: for the first time, or again with a shorter one. */
PD_INLINE real pd_begin_member(pd_member *member)
{
    pd_motion *motion = &member->motion;
    const mask was_doubted = pd_step_is_sound(motion) & (motion->energy_error < PD_INFINITY);
    const real shorter = motion->step * pd_select(was_doubted, PD_REAL(0.5), pd_shortening(motion));
    const mask was_smooth_kick = pd_is_very_smooth(motion) & (motion->kick > pd_kick_limit(motion));
    const real smooth_kicks =
        motion->smooth_kicks + pd_select(was_smooth_kick, PD_REAL(1.0), PD_REAL(0.0));
    const mask was_viable = (motion->steps >= PD_VIABLE_STEPS) & (member->viable_step == 0);
    member->viable_step = pd_select(was_viable, motion->step, member->viable_step);
    member->attempts += 1;
    member->stalls = pd_splat(PD_REAL(0.0));

    pd_read_start(member->start, motion);
    pd_pose pose;
    pd_point_pose(&motion->from, &pose);
    motion->setting.level = pd_point_energy(&motion->setting, &motion->from, &pose);
    motion->smooth_kicks = smooth_kicks;
    motion->steps = pd_splat(PD_REAL(1.0));
    if (PD_AUTOMATIC)
        pd_choose_step(motion, &pose, member->attempts == 1, shorter);
    const mask hopeless = (member->attempts > PD_MOST_ATTEMPTS) |
                          pd_not(motion->step > PD_LEAST_SHARE * member->viable_step);
    return pd_phase_where(hopeless, PD_PHASE_FAILED, pd_set_off(motion));
}

/* Ends the step at a switch, and sets off again on its other side, in the `switching` lanes. */
PD_INLINE real pd_throw_switch(pd_member *member, const pd_event *event, mask switching)
{
    pd_motion motion = member->motion;
    pd_pose pose;
    real timed[PD_ROOM(PD_SWITCHES)];
    motion.from = event->point;
    pd_point_pose(&motion.from, &pose);
    pd_model_timed_switches(&motion.setting, &pose, pose.q, timed);

    const real energy_before = pd_point_energy(&motion.setting, &motion.from, &pose);
    mask by_time = PD_NO_LANES;
    for (int j = 0; j < PD_SWITCHES; j++) {
        const mask thrown = event->watch == (scalar)(PD_EVENTS + j);
        motion.setting.mode[j] = pd_select(thrown, -motion.setting.mode[j], motion.setting.mode[j]);
        by_time |= thrown & (timed[j] > 0);
    }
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
    const real phase = pd_set_off(&motion);
    pd_blend(switching, &member->motion, &motion, PD_FIELDS(pd_motion));
    return pd_phase_where(broken | (stalls > PD_MOST_STALLS), PD_PHASE_FAILED, phase);
}

PD_INLINE void pd_write_report(pd_member *member, const pd_event *event, mask due)
{
    const pd_motion *motion = &member->motion;
    real *report = member->report;
    report[PD_REPORT_EVENT] = pd_select(due, PD_REAL(0.0), event->watch + 1);
    report[PD_REPORT_TIME] = event->point.y[PD_CLOCK];
    report[PD_REPORT_TIME_CARRY] = event->point.carry[PD_CLOCK];
    report[PD_REPORT_ENERGY_ERROR] = motion->energy_error;
    report[PD_REPORT_ENERGY_SCALE] = motion->energy_scale;
    report[PD_REPORT_MEAN_STEP] =
        PD_TRANSFORMED ? motion->to.y[PD_CLOCK] / motion->steps : motion->step;
    if (PD_OUTPUTS > 0 && pd_any(due)) {
        pd_point point;
        pd_pose pose;
        pd_find_deadline(motion, due, &point);
        pd_point_pose(&point, &pose);
        pd_model_outputs(&motion->setting, &pose, point.y + PD_COORDINATES,
                         report + PD_REPORT_HEAD);
        report[PD_REPORT_ENERGY_DRIFT] = pd_energy_drift(
            &motion->setting, &point, pd_point_energy(&motion->setting, &point, &pose));
    }
}

/* Deals with whatever comes first in a parked member's step. */
PD_INLINE real pd_settle_member(pd_member *member)
{
    pd_event event;
    const real halvings = pd_find_first_event(&member->motion, &event);
    const mask due = pd_overdue(&event.point, member->motion.deadline) > 0;
    const mask switching = pd_not(due) & (event.watch >= PD_EVENTS);
    pd_write_report(member, &event, due);

    real phase =
        pd_phase_where(due | (event.watch >= 0), PD_PHASE_REPORTING, (scalar)PD_PHASE_RUNNING);
    if (PD_SWITCHES > 0 && pd_any(switching))
        phase = pd_select(switching, pd_throw_switch(member, &event, switching), phase);
    if (!PD_AUTOMATIC)
        return phase;
    const mask doubted = member->doubts < halvings;
    member->doubts += pd_select(doubted, PD_REAL(1.0), PD_REAL(0.0));
    return pd_phase_where(doubted, PD_PHASE_STARTING, phase);
}

#endif
