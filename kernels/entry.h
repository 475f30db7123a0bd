/* The kernels that the host launches: they move members between the pool and the lanes.
 * protocol.h shows how they follow each other. */
#ifndef PD_KERNELS_ENTRY_H
#define PD_KERNELS_ENTRY_H

#include "begin.h"
#include "settle.h"

typedef char pd_record_fits[PD_FIELDS(pd_member) <= PD_RECORD_SIZE ? 1 : -1];

#define PD_MOTION_AT (PD_FIELDS(pd_member) - PD_FIELDS(pd_motion))

typedef struct {
    PD_GLOBAL scalar *records;
    unsigned capacity;
} pd_pool;

/* A CPU wants each record in one piece. A GPU wants neighbours to read neighbouring numbers. */
PD_INLINE PD_GLOBAL scalar *pd_field_of(pd_pool pool, unsigned slot, int field)
{
    if (PD_LANES > 1)
        return pool.records + slot * PD_RECORD_SIZE + field;
    return pool.records + ((unsigned)field * pool.capacity + slot);
}

#define PD_LANE(reals, index, lane) (((scalar *)(reals))[(index)*PD_LANES + (lane)])

/* With a single lane, unrolling lets a GPU keep the motion in its registers. */
#if PD_LANES == 1
#define PD_UNROLL_FIELDS PD_UNROLL_SMALL
#else
#define PD_UNROLL_FIELDS
#endif

PD_INLINE void pd_load_motion(pd_pool pool, unsigned slot, pd_motion *motion, int lane)
{
    PD_UNROLL_FIELDS
    for (int i = 0; i < PD_FIELDS(pd_motion); i++)
        PD_LANE(motion, i, lane) = *pd_field_of(pool, slot, PD_MOTION_AT + i);
}

PD_INLINE void pd_store_motion(pd_pool pool, unsigned slot, pd_motion *motion, int lane)
{
    PD_UNROLL_FIELDS
    for (int i = 0; i < PD_FIELDS(pd_motion); i++)
        *pd_field_of(pool, slot, PD_MOTION_AT + i) = PD_LANE(motion, i, lane);
}

/* This work-item's part of the list runs from PD_FIRST up to PD_END. */
#define PD_FIRST (PD_ITEM * share)
#define PD_END (PD_FIRST + share < count ? PD_FIRST + share : count)

PD_KERNEL(pd_load)
{
    const pd_pool pool = {records, capacity};
    for (unsigned entry = PD_FIRST; entry < PD_END; entry++) {
        for (int field = 0; field < PD_FIELDS(pd_member); field++)
            *pd_field_of(pool, slots[entry], field) = 0;
        for (int i = 0; i < PD_START_SIZE; i++)
            *pd_field_of(pool, slots[entry], PD_REPORT_SIZE + i) =
                exchange[entry * PD_START_SIZE + (unsigned)i];
    }
}

PD_KERNEL(pd_collect)
{
    const pd_pool pool = {records, capacity};
    for (unsigned entry = PD_FIRST; entry < PD_END; entry++)
        for (int i = 0; i < PD_REPORT_SIZE; i++)
            exchange[entry * PD_REPORT_SIZE + (unsigned)i] = *pd_field_of(pool, slots[entry], i);
}

/* Whole records, for checkpoints: each in one piece, whatever the pool's layout. */
PD_KERNEL(pd_save)
{
    const pd_pool pool = {records, capacity};
    for (unsigned entry = PD_FIRST; entry < PD_END; entry++)
        for (int i = 0; i < PD_RECORD_SIZE; i++)
            exchange[entry * PD_RECORD_SIZE + (unsigned)i] =
                i < PD_FIELDS(pd_member) ? *pd_field_of(pool, slots[entry], i) : 0;
}

PD_KERNEL(pd_restore)
{
    const pd_pool pool = {records, capacity};
    for (unsigned entry = PD_FIRST; entry < PD_END; entry++)
        for (int i = 0; i < PD_FIELDS(pd_member); i++)
            *pd_field_of(pool, slots[entry], i) = exchange[entry * PD_RECORD_SIZE + (unsigned)i];
}

/* The rare work, a vector of members at a time. Spare lanes repeat the last member. */
PD_INLINE void pd_serve(pd_pool pool, PD_GLOBAL const unsigned *slots, unsigned first, unsigned end,
                        PD_GLOBAL const scalar *deadlines, PD_GLOBAL int *phases, int settling)
{
    for (; first < end; first += PD_LANES) {
        union {
            real row[PD_FIELDS(pd_member)];
            pd_member member;
        } held;
        real deadline;
        for (int lane = 0; lane < PD_LANES; lane++) {
            const unsigned entry = first + (unsigned)lane < end ? first + (unsigned)lane : end - 1;
            for (int i = 0; i < PD_FIELDS(pd_member); i++)
                PD_LANE(held.row, i, lane) = *pd_field_of(pool, slots[entry], i);
            PD_LANE(&deadline, 0, lane) = settling ? deadlines[entry] : 0;
        }
        real phase =
            settling ? pd_settle_member(&held.member, deadline) : pd_begin_member(&held.member);
        for (int lane = 0; lane < PD_LANES && first + (unsigned)lane < end; lane++) {
            const unsigned entry = first + (unsigned)lane;
            for (int i = 0; i < PD_FIELDS(pd_member); i++)
                *pd_field_of(pool, slots[entry], i) = PD_LANE(held.row, i, lane);
            phases[entry] = (int)PD_LANE(&phase, 0, lane);
        }
    }
}

PD_KERNEL(pd_begin)
{
    const pd_pool pool = {records, capacity};
    pd_serve(pool, slots, PD_FIRST, PD_END, exchange, phases, 0);
}

/* The exchange holds each member's deadline. */
PD_KERNEL(pd_settle)
{
    const pd_pool pool = {records, capacity};
    pd_serve(pool, slots, PD_FIRST, PD_END, exchange, phases, 1);
}

/* The members that pd_advance has in its lanes, and where in its list it goes on. */
typedef struct {
    pd_motion motion[PD_CREW];
    real phase[PD_CREW];
    real taken[PD_CREW]; /* steps in this launch; -infinity in an empty lane */
    unsigned entry[PD_CREW][PD_LANES], next, end;
} pd_crew;

PD_INLINE void pd_fill_lane(pd_pool pool, PD_GLOBAL const unsigned *slots, pd_crew *crew, int m,
                            int lane)
{
    const int is_dry = crew->next == crew->end;
    PD_LANE(crew->taken, m, lane) = is_dry ? -PD_INFINITY : 0;
    if (is_dry && PD_LANES == 1)
        return;
    /* An empty lane still takes steps, so it gets some member's copy. */
    crew->entry[m][lane] = is_dry ? crew->end - 1 : crew->next++;
    pd_load_motion(pool, slots[crew->entry[m][lane]], &crew->motion[m], lane);
}

PD_INLINE mask pd_has_to_stop(const pd_crew *crew, int m, unsigned budget)
{
    return (crew->taken[m] > 0) &
           ((crew->phase[m] != PD_PHASE_RUNNING) | (crew->taken[m] >= (scalar)budget));
}

PD_INLINE void pd_step_until_one_stops(pd_crew *crew, int size, unsigned budget)
{
    for (mask stopping = PD_NO_LANES; !pd_any(stopping);) {
        PD_EACH_IN_CREW (m, size)
            pd_move_on(&crew->motion[m]);
        pd_next_steps(crew->motion, size);
        PD_EACH_IN_CREW (m, size) {
            crew->phase[m] = pd_judge_step(&crew->motion[m]);
            crew->taken[m] += 1;
            stopping |= pd_has_to_stop(crew, m, budget);
        }
    }
}

/* Adds this launch's work to the totals of the lanes that leave, and returns their steps. */
PD_INLINE real pd_book_work(pd_motion *motion, real taken, mask leaving)
{
    const real steps = pd_select(leaving, taken, PD_REAL(0.0));
    motion->steps += steps;
#if PD_SWEEPS == 0
    motion->evaluations += pd_select(leaving, PD_STAGES * motion->sweeps, PD_REAL(0.0));
    motion->sweeps = pd_select(leaving, PD_REAL(0.0), motion->sweeps);
#endif
    return steps;
}

/* The common work: up to `budget` steps for each member. A lane whose member stops takes the next
 * from the list. Once a list that was longer than the crew runs dry, all lanes stop together and
 * leave the rest to the next launch, so none idles. The exchange gets each member's time, and then
 * the steps that each took. */
PD_KERNEL(pd_advance)
{
    const pd_pool pool = {records, capacity};
    pd_crew crew;
    crew.next = PD_FIRST;
    crew.end = PD_END;
    if (crew.next >= crew.end)
        return;
    const int size = PD_CREW > 1 && crew.end - crew.next >= PD_CREW * PD_LANES ? PD_CREW : 1;
    const int stops_together = crew.end - crew.next > (unsigned)size * PD_LANES;
    PD_EACH_IN_CREW (m, size)
        for (int lane = 0; lane < PD_LANES; lane++)
            pd_fill_lane(pool, slots, &crew, m, lane);

    for (mask busy = PD_ALL_LANES; pd_any(busy);) {
        pd_step_until_one_stops(&crew, size, budget);
        const int all_leave = stops_together && crew.next == crew.end;
        busy = PD_NO_LANES;
        PD_EACH_IN_CREW (m, size) {
            pd_motion *motion = &crew.motion[m];
            const mask leaving = all_leave ? crew.taken[m] > 0 : pd_has_to_stop(&crew, m, budget);
            real steps = pd_book_work(motion, crew.taken[m], leaving);
            for (int lane = 0; lane < PD_LANES; lane++) {
                const unsigned entry = crew.entry[m][lane];
                if (PD_LANE(&steps, 0, lane) == 0)
                    continue;
                pd_store_motion(pool, slots[entry], motion, lane);
                phases[entry] = (int)PD_LANE(crew.phase, m, lane);
                exchange[entry] = PD_LANE(motion->to.y, PD_CLOCK, lane);
                exchange[count + entry] = PD_LANE(&steps, 0, lane);
                pd_fill_lane(pool, slots, &crew, m, lane);
            }
            busy |= crew.taken[m] >= 0;
        }
    }
}

#endif
