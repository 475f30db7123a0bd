/* The kernels that integrate: pd_begin, pd_advance, pd_adapt and pd_settle. They load members from
 * the pool into SIMD lanes, call member/ to do the work, and store the members again. pool/ has the
 * other kernels of a round, and protocol.h shows their order. */
#ifndef PD_KERNELS_ENTRY_H
#define PD_KERNELS_ENTRY_H

#include "member/begin.h"
#include "member/settle.h"
#include "pool/admit.h"
#include "pool/checkpoint.h"
#include "pool/record.h"
#include "pool/transfer.h"
#include "pool/wells.h"

/* Each lane's next output time, which single precision could not hold in one number. */
PD_INLINE pd_double_word pd_output_times(pd_pool_buffers pool, const unsigned *slot)
{
    pd_double_word times;
    PD_EACH (lane, PD_LANES) {
        const stored time = pd_output_time(pool, slot[lane]);
        PD_LANE(&times.high, 0, lane) = (scalar)time;
        PD_LANE(&times.low, 0, lane) = (scalar)(time - (scalar)time);
    }
    return times;
}

/* The host launches pd_adapt only once a member has been counted here. */
PD_INLINE void pd_note_stepping(pd_pool_buffers pool, unsigned slot, pd_member *member, int lane,
                                PD_GLOBAL pd_control *control)
{
    PD_GLOBAL stored *row = pd_row_of(pool, slot);
    row[PD_ROW_ATTEMPTS] = PD_LANE(&member->attempts, 0, lane);
    row[PD_ROW_STEPPING] = PD_LANE(&member->stepping, 0, lane);
    if (PD_MAY_VARY && row[PD_ROW_STEPPING] == PD_VARYING_STEP)
        (void)pd_atomic_add(&control->counts.varying, 1U);
}

PD_KERNEL(pd_begin)
{
    const pd_pool_buffers pool = PD_POOL;
    for (pd_span span = PD_CHUNK_OF_LIST(PD_PHASE_STARTING); span.first < span.end;
         span.first += PD_LANES) {
        unsigned slot[PD_LANES];
        pd_member_vector members;
        pd_gather_members(pool, slots, span, slot, &members);
        real phase = pd_begin_member(&members.member, pd_output_times(pool, slot));
        pd_scatter_members(pool, slot, &members);
        for (int lane = 0; lane < PD_LANES && span.first + (unsigned)lane < span.end; lane++) {
            phases[slot[lane]] = (int)PD_LANE(&phase, 0, lane);
            pd_note_stepping(pool, slot[lane], &members.member, lane, control);
        }
    }
}

PD_KERNEL(pd_settle)
{
    const pd_pool_buffers pool = PD_POOL;
    for (pd_span span = PD_CHUNK_OF_LIST(PD_PHASE_LOCATING); span.first < span.end;
         span.first += PD_LANES) {
        unsigned slot[PD_LANES];
        pd_member_vector members;
        pd_gather_members(pool, slots, span, slot, &members);
        PD_EACH (lane, PD_LANES)
            pd_skip_missed_looks(pool, slot[lane]);
        real phase = pd_settle_member(&members.member, pd_output_times(pool, slot));
        phase = pd_report_if_trapped(pool, &members.member, phase);
        pd_scatter_members(pool, slot, &members);
        PD_EACH (lane, PD_LANES)
            phases[slot[lane]] = (int)PD_LANE(&phase, 0, lane);
        for (int lane = 0; PD_FRICTION && lane < PD_LANES && span.first + (unsigned)lane < span.end;
             lane++)
            pd_note_stepping(pool, slot[lane], &members.member, lane, control);
    }
}

/* The members in the lanes of pd_advance or pd_adapt. `entry` is each lane's position in the list
 * of slots, and the positions from `next` to `end` are still waiting. */
typedef struct {
    pd_stepper stepper[PD_INTERLEAVE];
    real phase[PD_INTERLEAVE];
    real taken[PD_INTERLEAVE]; /* steps in this launch; -infinity in an empty lane */
    unsigned entry[PD_INTERLEAVE][PD_LANES], next, end;
} pd_lane_set;

PD_INLINE void pd_fill_lane(pd_pool_buffers pool, PD_GLOBAL const unsigned *slots,
                            pd_lane_set *lanes, int m, int lane, int varies)
{
    const int is_exhausted = lanes->next == lanes->end;
    PD_LANE(lanes->taken, m, lane) = is_exhausted ? -PD_INFINITY : 0;
    if (is_exhausted && PD_LANES == 1)
        return;
    /* An empty lane still takes steps, so it gets a copy of the last member. */
    lanes->entry[m][lane] = is_exhausted ? lanes->end - 1 : lanes->next++;
    pd_load_stepper(pool, slots[lanes->entry[m][lane]], &lanes->stepper[m], lane, varies);
}

PD_INLINE mask pd_has_to_stop(const pd_lane_set *lanes, int m, unsigned max_steps, int varies)
{
    const pd_stepper *stepper = &lanes->stepper[m];
    const real most = pd_min(stepper->review_at - stepper->steps, pd_splat((scalar)max_steps));
    const scalar running = varies ? PD_PHASE_VARYING : PD_PHASE_RUNNING;
    return (lanes->taken[m] > 0) & ((lanes->phase[m] != running) | (lanes->taken[m] >= most));
}

/* Takes a step in every lane, and sets its phase. */
PD_INLINE void pd_step_lanes(pd_lane_set *lanes, int size, int varies)
{
    PD_EACH_INTERLEAVED (m, size) {
        pd_count_step(&lanes->stepper[m], PD_ONES, lanes->taken[m] >= 0);
        pd_commit_step(&lanes->stepper[m], varies);
    }
#if PD_MAY_VARY
    if (varies) {
        pd_adaptive_steps(lanes->stepper, size);
        PD_EACH_INTERLEAVED (m, size)
            lanes->phase[m] = pd_check_adaptive_step(&lanes->stepper[m]);
    }
#endif
#ifndef PD_ADAPTIVE
    if (!varies) {
        pd_next_steps(lanes->stepper, size);
        PD_EACH_INTERLEAVED (m, size)
            lanes->phase[m] = pd_check_step(&lanes->stepper[m]);
    }
#endif
}

PD_INLINE void pd_step_until_one_stops(pd_pool_buffers pool, pd_lane_set *lanes, int size,
                                       unsigned max_steps, int varies)
{
    for (mask stopping = PD_NO_LANES; !pd_any(stopping);) {
        real next_look[PD_INTERLEAVE];
        PD_EACH_INTERLEAVED (m, PD_HAS_WELLS ? size : 0) {
            next_look[m] = lanes->stepper[m].output_time;
            lanes->stepper[m].output_time = pd_time_to_stop(pool, &lanes->stepper[m]);
        }
        pd_step_lanes(lanes, size, varies);
        PD_EACH_INTERLEAVED (m, size) {
            if (PD_HAS_WELLS)
                lanes->stepper[m].output_time = next_look[m];
            lanes->phase[m] = pd_stop_if_trapped(pool, &lanes->stepper[m], lanes->phase[m]);
            lanes->taken[m] += 1;
            stopping |= pd_has_to_stop(lanes, m, max_steps, varies);
        }
    }
}

/* Adds this launch's work to the totals of the lanes that leave, and returns their steps. */
PD_INLINE real pd_count_work(pd_stepper *stepper, real taken, mask leaving)
{
    const real steps = pd_select(leaving, taken, PD_REAL(0.0));
    stepper->steps += steps;
#if PD_ITERATIONS == 0
    stepper->evaluations += pd_select(leaving, PD_STAGES * stepper->iterations, PD_REAL(0.0));
    stepper->iterations = pd_select(leaving, PD_REAL(0.0), stepper->iterations);
#endif
    return steps;
}

/* The hot loop: up to `max_steps` steps for each member of the span. A lane whose member stops
 * loads the next member from the list. If the list was longer than the lanes, all lanes stop
 * together once it is exhausted, and leave the rest to the next launch, so that no lane idles. */
PD_INLINE void pd_run_members(pd_pool_buffers pool, PD_GLOBAL const unsigned *slots,
                              PD_GLOBAL int *phases, pd_span span, unsigned max_steps, int varies)
{
    pd_lane_set lanes;
    lanes.next = span.first;
    lanes.end = span.end;
    if (lanes.next >= lanes.end)
        return;
    const int size =
        PD_INTERLEAVE > 1 && lanes.end - lanes.next >= PD_INTERLEAVE * PD_LANES ? PD_INTERLEAVE : 1;
    const int stops_together = lanes.end - lanes.next > (unsigned)size * PD_LANES;
    PD_EACH_INTERLEAVED (m, size)
        for (int lane = 0; lane < PD_LANES; lane++)
            pd_fill_lane(pool, slots, &lanes, m, lane, varies);

    for (mask busy = PD_ALL_LANES; pd_any(busy);) {
        pd_step_until_one_stops(pool, &lanes, size, max_steps, varies);
        const int all_leave = stops_together && lanes.next == lanes.end;
        busy = PD_NO_LANES;
        PD_EACH_INTERLEAVED (m, size) {
            pd_stepper *stepper = &lanes.stepper[m];
            const mask leaving =
                all_leave ? lanes.taken[m] > 0 : pd_has_to_stop(&lanes, m, max_steps, varies);
            real steps = pd_count_work(stepper, lanes.taken[m], leaving);
            const mask is_due =
                (lanes.phase[m] <= PD_PHASE_VARYING) & (stepper->steps >= stepper->review_at);
            real phase = pd_phase_where(is_due, PD_PHASE_STARTING, lanes.phase[m]);
            for (int lane = 0; lane < PD_LANES; lane++) {
                if (PD_LANE(&steps, 0, lane) == 0)
                    continue;
                const unsigned slot = slots[lanes.entry[m][lane]];
                pd_store_stepper(pool, slot, stepper, lane, varies);
                phases[slot] = (int)PD_LANE(&phase, 0, lane);
                pool.states[slot].steps = (unsigned)PD_LANE(&steps, 0, lane);
                pd_fill_lane(pool, slots, &lanes, m, lane, varies);
            }
            busy |= lanes.taken[m] >= 0;
        }
    }
}

/* Takes up to `argument` constant steps for each member. */
PD_KERNEL(pd_advance)
{
#ifndef PD_ADAPTIVE
    const pd_pool_buffers pool = PD_POOL;
    pd_run_members(pool, slots, phases, PD_CHUNK_OF_LIST(PD_PHASE_RUNNING), argument, 0);
#endif
}

/* Takes up to `argument` adaptive steps for each member. */
PD_KERNEL(pd_adapt)
{
#if PD_MAY_VARY
    const pd_pool_buffers pool = PD_POOL;
    pd_run_members(pool, slots, phases, PD_CHUNK_OF_LIST(PD_PHASE_VARYING), argument, 1);
#endif
}

/* Counts the steps of the members that are listed for the phase `argument`, for benchmarks. A
 * work-item takes `chunk` entries: the lanes that a GPU steps together. */
PD_KERNEL(pd_tally)
{
    const pd_span span = PD_CHUNK_OF(pd_lesser(control->counts.listed[argument], count));
    unsigned total = 0, longest = 0;
    for (unsigned entry = span.first; entry < span.end; entry++) {
        const unsigned steps = slot_states[slots[entry]].steps;
        total += steps;
        longest = steps > longest ? steps : longest;
    }
    if (total > 0) {
        (void)pd_atomic_add(&control->counts.steps, total);
        (void)pd_atomic_add(&control->counts.lane_steps, chunk * longest);
    }
}

#endif
