/* pd_admit takes this round's entries of `starts`. Each member gets a slot, or has its row finished
 * at once if it needs no integration. */
#ifndef PD_KERNELS_POOL_ADMIT_H
#define PD_KERNELS_POOL_ADMIT_H

#include "record.h"

#define PD_ENTRY_SIZE (PD_ENTRY_HEAD + PD_START_SIZE)

/* The lists of a member from a checkpoint already have their counts. */
PD_INLINE void pd_begin_lists(pd_pool_buffers pool, PD_GLOBAL stored *row)
{
    if (PD_RECORDING != PD_RECORD_STATES || PD_CONTACTS == 0)
        return;
    for (int which = 0; which < PD_MAX_LISTS; which++)
        if (!(row[pool.plan->list_at[which]] >= 0))
            row[pool.plan->list_at[which]] = 0;
}

PD_INLINE void pd_finish_at_start(pd_pool_buffers pool, PD_GLOBAL const stored *entry,
                                  PD_GLOBAL stored *row)
{
    switch ((int)entry[PD_ENTRY_CLASS]) {
    case PD_MIRROR_IMAGE:
        row[PD_ROW_STATUS] = PD_AS_MIRROR;
        break;
    case PD_FORBIDDEN:
        row[PD_ROW_ENERGY_ERROR] = 0;
        pd_set_status(row, PD_STATUS_CANNOT_FLIP, PD_NO_FAILURE);
        break;
    case PD_ALREADY_OUT:
        row[PD_ROW_ENERGY_ERROR] = 0;
        pd_begin_lists(pool, row);
        pd_set_exit(pool, row, (int)entry[PD_ENTRY_EXIT], 0);
        pd_set_status(row, PD_STATUS_OK, PD_NO_FAILURE);
        break;
    case PD_UNREACHABLE:
        pd_set_status(row, PD_STATUS_NO_INITIAL_STATE, PD_NO_FAILURE);
        break;
    case PD_UNDEFINED:
        pd_set_status(row, PD_STATUS_FAILED, PD_UNDEFINED_CONDITION);
        break;
    default:
        pd_set_status(row, PD_STATUS_FAILED, PD_SINGULARITY);
    }
}

PD_INLINE void pd_keep_initial_state(pd_pool_buffers pool, PD_GLOBAL const stored *entry,
                                     PD_GLOBAL stored *row)
{
    if (pool.plan->initial_state_at > 0 && pd_has_start(entry[PD_ENTRY_CLASS], 1))
        for (unsigned v = 0; v < PD_STATES; v++)
            row[pool.plan->initial_state_at + v] = entry[PD_ENTRY_HEAD + PD_START_STATE + v];
}

PD_INLINE void pd_load_start(pd_pool_buffers pool, unsigned slot, PD_GLOBAL const stored *entry)
{
    PD_GLOBAL stored *row = pd_row_of(pool, slot);
    row[PD_ROW_SLOT] = (stored)slot;
    pd_begin_lists(pool, row);
    if (PD_RECORDING == PD_RECORD_SETTLING)
        pd_begin_settling(row);
    if (pd_is_stroboscopic(pool))
        row[pool.plan->trailer_at + PD_TRAILER_STROBE] = entry[PD_ENTRY_STROBE];
    for (int field = 0; field < PD_FIELDS(pd_member); field++)
        *pd_field_of(pool, slot, field) = 0;
    for (int i = 0; i < PD_START_SIZE; i++)
        *pd_field_of(pool, slot, PD_REPORT_SIZE + i) = (scalar)entry[PD_ENTRY_HEAD + i];
}

/* `slots` lists the free slots, of which there are at least `count`. `argument` is the host's
 * clock. A row from a checkpoint or a previous result may already be partly or wholly filled in. */
PD_KERNEL(pd_admit)
{
    const pd_pool_buffers pool = PD_POOL;
    const pd_span span = PD_CHUNK_OF(count);
    for (unsigned i = span.first; i < span.end; i++) {
        PD_GLOBAL const pd_member_range *range = pd_range_of(control, i);
        PD_GLOBAL const stored *entry = starts + (unsigned long)i * PD_ENTRY_SIZE;
        const pd_slot_state state = {range->first_row + (i - range->first_entry),
                                     (unsigned)entry[PD_ENTRY_WEIGHT], 0, argument, 0};
        PD_GLOBAL stored *row = pd_row_at(pool, state.row);
        const int is_finished = row[PD_ROW_STATUS] >= PD_AS_MIRROR;
        if (!is_finished && !(row[PD_ROW_ATTEMPTS] >= 0)) {
            row[PD_ROW_ENERGY_SCALE] = entry[PD_ENTRY_ENERGY_SCALE];
            row[PD_ROW_ATTEMPTS] = 0;
            row[PD_ROW_STEPPING] = PD_CONSTANT_STEP;
            pd_keep_initial_state(pool, entry, row);
        }
        if (!is_finished && entry[PD_ENTRY_CLASS] == PD_TO_INTEGRATE) {
            const unsigned slot = slots[pd_atomic_add(&control->counts.admitted, 1U)];
            slot_states[slot] = state;
            phases[slot] = PD_PHASE_STARTING;
            pd_load_start(pool, slot, entry);
            continue;
        }
        if (!is_finished)
            pd_finish_at_start(pool, entry, row);
        pd_count_row(pool, state.row, state.weight);
    }
}

#endif
