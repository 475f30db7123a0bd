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

/* The common work: up to `budget` steps for each member. A lane whose member stops takes the next
 * from the list. Once a list that was longer than the vector runs dry, all lanes stop together and
 * leave the rest to the next launch, so none idles. The exchange gets each member's time, and then
 * the steps that each took. */
PD_KERNEL(pd_advance)
{
    const pd_pool pool = {records, capacity};
    const unsigned end = PD_END;
    unsigned next = PD_FIRST, entry[PD_LANES];
    if (next >= end)
        return;
    const int stops_together = end - next > PD_LANES;

    pd_motion motion;
    real taken; /* steps in this launch; -infinity in an empty lane */
    for (int lane = 0; lane < PD_LANES; lane++) {
        PD_LANE(&taken, 0, lane) = next < end ? 0 : -PD_INFINITY;
        entry[lane] = next < end ? next++ : end - 1;
        pd_load_motion(pool, slots[entry[lane]], &motion, lane);
    }

    while (pd_any(taken >= 0)) {
        real phase;
        mask stopping;
        do {
            pd_move_on(&motion);
            pd_next_step(&motion);
            phase = pd_judge_step(&motion);
            taken += 1;
            stopping = (taken > 0) & ((phase != PD_PHASE_RUNNING) | (taken >= (scalar)budget));
        } while (!pd_any(stopping));

        if (stops_together && next == end)
            stopping = taken > 0;
        real leaving = pd_select(stopping, taken, PD_REAL(0.0));
        motion.steps += leaving;
#if PD_SWEEPS == 0
        motion.evaluations += pd_select(stopping, PD_STAGES * motion.sweeps, PD_REAL(0.0));
        motion.sweeps = pd_select(stopping, PD_REAL(0.0), motion.sweeps);
#endif
        for (int lane = 0; lane < PD_LANES; lane++) {
            if (PD_LANE(&leaving, 0, lane) == 0)
                continue;
            pd_store_motion(pool, slots[entry[lane]], &motion, lane);
            phases[entry[lane]] = (int)PD_LANE(&phase, 0, lane);
            exchange[entry[lane]] = PD_LANE(&motion.to.y[PD_CLOCK], 0, lane);
            exchange[count + entry[lane]] = PD_LANE(&leaving, 0, lane);
            PD_LANE(&taken, 0, lane) = next < end ? 0 : -PD_INFINITY;
            if (next < end) {
                entry[lane] = next++;
                pd_load_motion(pool, slots[entry[lane]], &motion, lane);
            }
        }
    }
}

#endif
