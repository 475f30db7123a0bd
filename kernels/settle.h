/* Deals with what a parked member's step holds: an event, a break or a deadline. The host defines
 * PD_RECURRING: whether the member goes on after its event, as through a section. */
#ifndef PD_KERNELS_SETTLE_H
#define PD_KERNELS_SETTLE_H

#include "interrupt.h"

/* In the `due` lanes, ends the step at the transient's end and restarts the tangent vectors. */
PD_INLINE real pd_end_transient(pd_member *member, real deadline, mask due)
{
    pd_motion motion = member->motion;
    pd_find_deadline(&member->motion, due, &motion.from);
    const mask lost = pd_start_vectors(member->start, &motion);
#if PD_VECTORS
    motion.since = member->start[PD_START_TRANSIENT];
#endif
    motion.deadline = deadline;
    motion.steps += 1;
    const real phase = pd_set_off(&motion);
    pd_blend(due, &member->motion, &motion, PD_FIELDS(pd_motion));
    return pd_phase_where(lost, PD_FAILED_BY(PD_NO_TANGENT_MAP), phase);
}

/* Deals with whatever comes first in a parked member's step. */
PD_INLINE real pd_settle_member(pd_member *member, real deadline)
{
    pd_motion *motion = &member->motion;
    pd_event event;
    const mask in_transient = pd_set_deadline(member->start, deadline, motion);
    const real halvings = pd_find_first_event(motion, member->searched, &event);
#if PD_CONTACTS
    pd_back_up(motion, &event);
#endif
    const mask due = pd_overdue(&event.point, motion->deadline) > 0;
    const mask broken = pd_not(due) & (event.watch >= PD_EVENTS);
    const mask happened = pd_not(due) & (event.watch >= 0) & (event.watch < PD_EVENTS);
    pd_write_report(member, &event, due);

    if (PD_RECURRING) {
        pd_pass_threshold(&motion->watch[0], event.direction, happened);
        member->searched =
            pd_select(happened, event.fraction, pd_select(due, member->searched, PD_REAL(0.0)));
    }
    real phase = pd_phase_where(due | happened, PD_PHASE_REPORTING, (scalar)PD_PHASE_RUNNING);
    if (PD_BREAKS > 0 && pd_any(broken))
        phase = pd_select(broken, pd_interrupt(member, &event, broken), phase);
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
