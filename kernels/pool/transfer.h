/* Copies members between their records and the lanes of SIMD vectors. */
#ifndef PD_KERNELS_POOL_TRANSFER_H
#define PD_KERNELS_POOL_TRANSFER_H

#include "../dialect/lanes.h"
#include "slots.h"

/* ---- One lane's stepper, for the hot loop ---- */

/* With a single lane, unrolling lets a GPU keep the stepper in its registers. Clang unrolls in time
 * for that only if the loop's bound is a plain constant. */
#if PD_LANES == 1
#define PD_UNROLL_FIELDS PD_UNROLL_SMALL
#define PD_FIELD_BOUND(count) PD_FIELDS(pd_stepper)
#else
#define PD_UNROLL_FIELDS PD_UNROLL_BY_8
#define PD_FIELD_BOUND(count) (count)
#endif

PD_INLINE void pd_load_stepper(pd_pool_buffers pool, unsigned slot, pd_stepper *stepper, int lane,
                               int varies)
{
    /* The substeps that locate an extreme need all fields. */
    const int count = varies || PD_EXTREMES ? PD_FIELDS(pd_stepper) : PD_HOT_FIELDS(stepper);
    PD_UNROLL_FIELDS
    for (int i = 0; i < PD_FIELD_BOUND(count); i++)
        if (i < count)
            PD_LANE(stepper, i, lane) = *pd_field_of(pool, slot, PD_STEPPER_AT + i);
}

/* A GPU leaves out the model's constants, so that it need not keep those that it has rounded to
 * single precision. */
PD_INLINE void pd_store_stepper(pd_pool_buffers pool, unsigned slot, pd_stepper *stepper, int lane,
                                int varies)
{
    const int constants = (int)(stepper->params.constants - (real *)stepper);
    const int count = varies ? PD_FIELDS(pd_stepper) : PD_CHANGING_FIELDS(stepper);
    PD_UNROLL_FIELDS
    for (int i = 0; i < PD_FIELD_BOUND(count); i++)
        if (i < count && (PD_LANES > 1 || i < constants || i >= constants + PD_CONSTANTS))
            *pd_field_of(pool, slot, PD_STEPPER_AT + i) = PD_LANE(stepper, i, lane);
}

/* ---- Whole records, one in each lane, for pd_begin and pd_settle ---- */

typedef union {
    real fields[PD_FIELDS(pd_member)];
    pd_member member;
} pd_member_vector;

/* Fields are copied in blocks of PD_LANES. The last block may overlap the one before it. */
PD_INLINE int pd_block_at(int field)
{
    return (int)pd_lesser((unsigned)field, PD_FIELDS(pd_member) - PD_LANES);
}

/* Loads the span's next PD_LANES members, and sets `slot` to their slots. Spare lanes repeat the
 * last member. */
PD_INLINE void pd_gather_members(pd_pool_buffers pool, PD_GLOBAL const unsigned *slots,
                                 pd_span span, unsigned *slot, pd_member_vector *members)
{
    PD_EACH (lane, PD_LANES)
        slot[lane] = slots[pd_lesser(span.first + (unsigned)lane, span.end - 1)];
    for (int field = 0; field < PD_FIELDS(pd_member); field += PD_LANES) {
        real block[PD_LANES];
        PD_EACH (lane, PD_LANES)
            block[lane] = pd_load_lanes(pd_field_of(pool, slot[lane], pd_block_at(field)));
        pd_transpose(block);
        PD_EACH (i, PD_LANES)
            members->fields[pd_block_at(field) + i] = block[i];
    }
}

/* Stores the members again. A spare lane writes the same values as the lane that it repeats. */
PD_INLINE void pd_scatter_members(pd_pool_buffers pool, const unsigned *slot,
                                  const pd_member_vector *members)
{
    for (int field = 0; field < PD_FIELDS(pd_member); field += PD_LANES) {
        real block[PD_LANES];
        PD_EACH (i, PD_LANES)
            block[i] = members->fields[pd_block_at(field) + i];
        pd_transpose(block);
        PD_EACH (lane, PD_LANES)
            pd_store_lanes(block[lane], pd_field_of(pool, slot[lane], pd_block_at(field)));
    }
}

#endif
