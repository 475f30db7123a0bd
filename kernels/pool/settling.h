/* Tells when a member of a basins study has settled: when its state, or its returns to a section,
 * stop changing. row.h has the layout, and host/basins/ finds what it has settled on.
 *
 * A driven model returns once a period. An autonomous one is looked at at times that grow
 * geometrically, and if it can have limit cycles, it also returns whenever its first event function
 * changes sign. Each test compares over a fixed share of the time so far, so that a slow drift does
 * not pass for rest. */
#ifndef PD_KERNELS_POOL_SETTLING_H
#define PD_KERNELS_POOL_SETTLING_H

#include "slots.h"

enum { PD_LOOKS_AT_REST = 3 };
/* A return within this many tolerances of the anchor gives a period that is worth watching. */
#define PD_NEAR_ANCHOR 8

PD_INLINE stored pd_size(stored x)
{
    return x < 0 ? -x : x;
}

PD_INLINE stored pd_larger(stored a, stored b)
{
    return a > b ? a : b;
}

PD_INLINE PD_GLOBAL stored *pd_kept_state(PD_GLOBAL stored *row, int which)
{
    return row + PD_ROW_KEPT_STATES + which * PD_OUTPUTS;
}

PD_INLINE void pd_keep_state(PD_GLOBAL stored *row, PD_GLOBAL stored *to)
{
    for (int v = 0; v < PD_OUTPUTS; v++)
        to[v] = pd_kept_state(row, PD_LATEST_STATE)[v];
}

PD_INLINE int pd_wraps(pd_pool_buffers pool, int v)
{
    return v < PD_COORDINATES && PD_IN(pool.plan->wrapped, v);
}

/* Updates the scale of each variable. It is about the size of the motion so far, but neither a far
 * start nor a far origin may hide what happens on the attractor. An angle's is 1.
 *
 * A mechanism's coordinates share the largest of their scales, and so do its momenta; and a
 * momentum that would not move q by its scale in the time so far is small. A first-order system's
 * variables may be in any units, so they share only enough for one that is mere rounding. */
PD_INLINE void pd_update_settling_scales(pd_pool_buffers pool, unsigned slot, stored elapsed)
{
    pd_member member;
    const int start = (int)(member.start - (real *)&member) + PD_START_STATE;
    const int masses = (int)(member.stepper.inverse_mass - (real *)&member);
    PD_GLOBAL stored *row = pd_row_of(pool, slot);
    PD_GLOBAL stored *range = pd_kept_state(row, PD_RANGES_FROM_START),
                     *scale = pd_kept_state(row, PD_SETTLING_SCALES);
    stored largest[2] = {0, 0};
    for (int v = 0; v < PD_OUTPUTS; v++) {
        const stored value = pd_kept_state(row, PD_LATEST_STATE)[v], size = pd_size(value);
        range[v] = pd_larger(
            range[v], pd_size(value - *pd_field_of(pool, slot, start + v))); /* NaN at first */
#if PD_HAS_WELLS /* no look sees the fast part of the motion */
        if (v >= PD_COORDINATES) {
            const int k = v - PD_COORDINATES;
            const int speed = (int)(&member.stepper.speed_scale[k] - (real *)&member);
            range[v] = pd_larger(
                *pd_field_of(pool, slot, speed) / *pd_field_of(pool, slot, masses + k), range[v]);
        }
#endif
        const stored own = v < PD_COORDINATES
                               ? pd_larger(size < range[v] ? size : range[v], range[v] / 64)
                               : range[v];
        scale[v] = pd_wraps(pool, v) ? 1 : pd_larger(own, size / 1024);
        if (!pd_wraps(pool, v))
            largest[v >= PD_COORDINATES] = pd_larger(scale[v], largest[v >= PD_COORDINATES]);
    }
    for (int v = 0; v < PD_OUTPUTS; v++) {
        if (!pd_wraps(pool, v))
            scale[v] =
                pd_larger(largest[v >= PD_COORDINATES] / (PD_FIRST_ORDER ? 1 << 26 : 1), scale[v]);
        if (v >= PD_COORDINATES)
            scale[v] =
                pd_larger(scale[v - PD_COORDINATES] /
                              (elapsed * *pd_field_of(pool, slot, masses + v - PD_COORDINATES)),
                          scale[v]);
    }
}

/* Whether the latest state is within `tolerance` of a kept one. That may still be NaN. */
PD_INLINE int pd_is_near_kept(pd_pool_buffers pool, PD_GLOBAL stored *row, int which,
                              stored tolerance)
{
    int is_near = 1;
    for (int v = 0; v < PD_OUTPUTS; v++) {
        stored gap = pd_kept_state(row, PD_LATEST_STATE)[v] - pd_kept_state(row, which)[v];
        const stored turn = (stored)PD_TWO_PI + (stored)PD_TWO_PI_LOW;
        if (pd_wraps(pool, v))
            gap -= turn * (stored)pd_floor(gap / turn + (stored)0.5f);
        is_near &= pd_size(gap) <= tolerance * pd_kept_state(row, PD_SETTLING_SCALES)[v];
    }
    return is_near;
}

/* Takes a look at a set time. Returns whether the member is at rest. */
PD_INLINE int pd_has_come_to_rest(pd_pool_buffers pool, PD_GLOBAL stored *row, stored time,
                                  stored tolerance)
{
    if (!pd_is_near_kept(pool, row, PD_REST_ANCHOR, tolerance)) {
        pd_keep_state(row, pd_kept_state(row, PD_REST_ANCHOR));
        row[PD_ROW_REST_SINCE] = time;
        row[PD_ROW_LOOKS_AT_REST] = 0;
        return 0;
    }
    /* The very same state twice is no coincidence: the member is stuck. */
    if (++row[PD_ROW_LOOKS_AT_REST] < PD_LOOKS_AT_REST &&
        !pd_is_near_kept(pool, row, PD_REST_ANCHOR, 0))
        return 0;
    row[PD_ROW_SETTLING_TIME] = row[PD_ROW_REST_SINCE];
    row[PD_ROW_CYCLE] = 0;
    return 1;
}

/* Takes a return, and tells whether the member is on a cycle. As in Brent's method, each return is
 * compared with an anchor, which moves on at intervals that grow. */
PD_INLINE int pd_has_reached_cycle(pd_pool_buffers pool, PD_GLOBAL stored *row, stored time,
                                   stored tolerance)
{
    const unsigned long returns = (unsigned long)row[PD_ROW_RETURNS]++;
    PD_GLOBAL stored *kept =
        pd_kept_state(row, PD_KEPT_RETURNS) + returns % pool.plan->kept_returns * (1 + PD_OUTPUTS);
    kept[0] = time;
    pd_keep_state(row, kept + 1);

    const unsigned long since = (unsigned long)++row[PD_ROW_SINCE_ANCHOR];
    const int is_near = pd_is_near_kept(pool, row, PD_CYCLE_ANCHOR, PD_NEAR_ANCHOR * tolerance);
    if (is_near && row[PD_ROW_CYCLE] == 0)
        row[PD_ROW_CYCLE] = (stored)since;
    const unsigned long cycle = (unsigned long)row[PD_ROW_CYCLE];
    const int is_late = since >= 4 && 6 * since >= returns;
    if (cycle == 0 ? returns > 0 && !is_late && since < PD_LONGEST_CYCLE
                   : since % cycle != 0 || (is_near && !(is_late && since > cycle)))
        return 0;
    if (cycle > 0 && pd_is_near_kept(pool, row, PD_CYCLE_ANCHOR, tolerance)) {
        row[PD_ROW_SETTLING_TIME] = row[PD_ROW_CYCLE_SINCE];
        return 1;
    }
    pd_keep_state(row, pd_kept_state(row, PD_CYCLE_ANCHOR));
    row[PD_ROW_CYCLE_SINCE] = time;
    row[PD_ROW_CYCLE] = row[PD_ROW_SINCE_ANCHOR] = 0;
    return 0;
}

/* The outputs of the member's report are its state. */
PD_INLINE void pd_take_latest_state(pd_pool_buffers pool, unsigned slot, stored time)
{
    PD_GLOBAL stored *latest = pd_kept_state(pd_row_of(pool, slot), PD_LATEST_STATE);
    for (int v = 0; v < PD_OUTPUTS; v++)
        latest[v] = *pd_field_of(pool, slot, PD_REPORT_HEAD + v);
    pd_update_settling_scales(pool, slot, time);
}

/* Takes the member's report as a return or as a look. */
PD_INLINE int pd_has_settled(pd_pool_buffers pool, unsigned slot, int is_return, stored time,
                             stored tolerance)
{
    PD_GLOBAL stored *row = pd_row_of(pool, slot);
    pd_take_latest_state(pool, slot, time);
    return is_return ? pd_has_reached_cycle(pool, row, time, tolerance)
                     : pd_has_come_to_rest(pool, row, time, tolerance);
}

/* The counts of a member from a checkpoint are there already. */
PD_INLINE void pd_begin_settling(PD_GLOBAL stored *row)
{
    for (int i = PD_ROW_LOOKS_AT_REST; i < PD_ROW_KEPT_STATES; i++)
        row[i] = row[i] >= 0 ? row[i] : 0;
}

#endif
