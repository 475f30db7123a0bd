/* The kernels' view of the pool: access to records and rows, and pd_list, which lists the slots in
 * a phase. */
#ifndef PD_KERNELS_POOL_SLOTS_H
#define PD_KERNELS_POOL_SLOTS_H

#include "../member/member.h"
#include "../row.h"
#include "work_items.h"

typedef char pd_record_fits[PD_FIELDS(pd_member) <= PD_RECORD_SIZE ? 1 : -1];

/* The stepper's offset in a record, whose last part it is. */
#define PD_STEPPER_AT (PD_FIELDS(pd_member) - PD_FIELDS(pd_stepper))

typedef struct {
    PD_GLOBAL scalar *records;
    PD_GLOBAL pd_slot_state *states;
    PD_GLOBAL pd_tile_count *tile_counts;
    PD_GLOBAL stored *rows;
    PD_GLOBAL const pd_row_plan *plan;
    unsigned capacity;
} pd_pool_buffers;

/* The initialiser of a pd_pool_buffers, within a kernel. */
#define PD_POOL                                                     \
    {                                                               \
        records, slot_states, tile_counts, rows, row_plan, capacity \
    }

/* One number of a slot's record. For a CPU each record is contiguous. For a GPU each field is, so
 * that neighbouring threads read neighbouring addresses. */
PD_INLINE PD_GLOBAL scalar *pd_field_of(pd_pool_buffers pool, unsigned slot, int field)
{
    if (PD_LANES > 1)
        return pool.records + slot * PD_RECORD_SIZE + field;
    return pool.records + ((unsigned)field * pool.capacity + slot);
}

/* The time that the member has reached. */
PD_INLINE scalar pd_time_of(pd_pool_buffers pool, unsigned slot)
{
    pd_member member;
    return *pd_field_of(pool, slot, (int)(&member.stepper.to.y[PD_CLOCK] - (real *)&member));
}

PD_INLINE stored pd_planned_time(pd_pool_buffers pool, unsigned which)
{
    return ((PD_GLOBAL const stored *)(pool.plan + 1))[which];
}

PD_INLINE PD_GLOBAL stored *pd_row_at(pd_pool_buffers pool, unsigned row)
{
    return pool.rows + (unsigned long)row * pool.plan->row_size;
}

PD_INLINE PD_GLOBAL stored *pd_row_of(pd_pool_buffers pool, unsigned slot)
{
    return pd_row_at(pool, pool.states[slot].row);
}

/* Tells the host of a row that is finished. */
PD_INLINE void pd_count_row(pd_pool_buffers pool, unsigned row, unsigned weight)
{
    PD_GLOBAL pd_tile_count *tile = &pool.tile_counts[row / pool.plan->tile_size];
    (void)pd_atomic_add(&tile->finished, 1U);
    (void)pd_atomic_add(&tile->weight, weight);
}

/* A work-item's part of a list. The host cannot know the list's length, so it launches enough
 * work-items for `count` entries, and these divide the actual entries in whole SIMD vectors.
 * Entries beyond `count` wait for a later round, which bounds a launch's duration. */
PD_INLINE pd_span pd_chunk_of_list(unsigned listed, unsigned count, unsigned chunk, unsigned item)
{
    const unsigned length = pd_lesser(listed, count), items = count ? (count - 1) / chunk + 1 : 1;
    const unsigned vectors = (length + PD_LANES - 1) / PD_LANES;
    return pd_chunk_of(length, PD_LANES * ((vectors + items - 1) / items), item);
}

#define PD_CHUNK_OF_LIST(phase) \
    pd_chunk_of_list(control->counts.listed[phase], count, chunk, PD_ITEM)

/* Lists the slots whose phase is `argument`. Each work-item's slots stay in order, so that a GPU's
 * neighbouring lanes mostly get neighbouring records. */
PD_KERNEL(pd_list)
{
    const pd_span span = PD_CHUNK_OF(count);
    unsigned found = 0;
    for (unsigned slot = span.first; slot < span.end; slot++)
        found += phases[slot] == (int)argument;
    if (found == 0)
        return;
    unsigned entry = pd_atomic_add(&control->counts.listed[argument], found);
    for (unsigned slot = span.first; slot < span.end; slot++)
        if (phases[slot] == (int)argument)
            slots[entry++] = slot;
}

#endif
