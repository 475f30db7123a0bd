/* An event is a watched value leaving its window: an arm passing the top, an exit condition coming
 * true, a switch changing sides, or a contact closing or letting go. The deadline is found in the
 * same way. */
#ifndef PD_KERNELS_EVENTS_H
#define PD_KERNELS_EVENTS_H

#include "crossing.h"

/* The host defines PD_EVENT_PERIOD, the distance between a study's thresholds: a turn, or none. */

/* Bounds on a value throughout the step: its ends, widened by twice its bulge from the chord. */
PD_INLINE void pd_watch_bounds(const pd_watch *watch, real *least, real *most)
{
    const real first = watch->value[0], last = watch->value[PD_NODES - 1];
    real bulge = pd_splat(PD_REAL(0.0));
    PD_EACH (i, PD_STAGES)
        bulge = pd_max(pd_abs(watch->value[i + 1] - pd_fma(pd_nodes[i + 1], last - first, first)),
                       bulge);
    *least = pd_fma(PD_REAL(-2.0), bulge, pd_min(first, last));
    *most = pd_fma(PD_REAL(2.0), bulge, pd_max(first, last));
}

/* The cheap test, made after every step. */
PD_INLINE mask pd_may_hold_event(const pd_motion *motion)
{
    mask may = pd_overdue(&motion->to, motion->deadline) > 0;
    PD_EACH (j, PD_WATCHES) {
        real least, most;
        pd_watch_bounds(&motion->watch[j], &least, &most);
        may |= (least < motion->watch[j].low) | (most > motion->watch[j].high);
    }
    return may;
}

/* A value that starts on a threshold, as an upright arm does, has a window of no width. Leaving is
 * no event: the window opens to the side that the value takes. Returns the lanes whose window is
 * open. */
PD_INLINE mask pd_open_window(pd_watch *watch)
{
    const real top = watch->low, rounding = 2 * PD_EPSILON * pd_abs(top);
    PD_EACH (i, PD_NODES - 1) {
        const mask shut = watch->low == watch->high;
        const real offset = watch->value[i + 1] - top;
        watch->high = pd_select(shut & (offset > rounding), top + PD_EVENT_PERIOD, watch->high);
        watch->low = pd_select(shut & (offset < -rounding), top - PD_EVENT_PERIOD, watch->low);
    }
    return watch->low != watch->high;
}

/* Each watch has two edges, numbered 2 j for high and 2 j + 1 for low. Aims each lane at the first
 * edge after `*edge` that it may have crossed, and returns the lanes that have one. */
PD_INLINE mask pd_aim_at_next_edge(pd_motion *motion, real *edge, pd_target *target)
{
    const real before = *edge;
    *edge = pd_splat(PD_INFINITY);
    for (int e = 2 * PD_WATCHES - 1; e >= 0; e--) {
        pd_watch *watch = &motion->watch[e / 2];
        const mask open = pd_open_window(watch);
        real least, most;
        pd_watch_bounds(watch, &least, &most);
        const mask near = e % 2 ? least < watch->low : most > watch->high;
        const mask chosen = open & near & (before < (scalar)e);

        pd_target aim = {0};
        aim.watch = pd_splat((scalar)(e >> 1));
        aim.direction = pd_splat((scalar)(e % 2 ? -1 : 1));
        aim.threshold = e % 2 ? watch->low : watch->high;
        PD_EACH (i, PD_NODES)
            aim.gap[i] = aim.direction * (watch->value[i] - aim.threshold);
        pd_blend(chosen, target, &aim, PD_FIELDS(pd_target));
        *edge = pd_select(chosen, (scalar)e, *edge);
    }
    return *edge < PD_INFINITY;
}

typedef struct {
    real watch; /* -1: there is no event, and the point is the step's end */
    real direction, fraction;
    pd_point point;
} pd_event;

/* How often a member should have halved its step before this search is believed: once if a peak
 * came so near one of the study's thresholds that the integration's own error might decide the
 * side, and many times if the value wiggles too fast for its curve to follow. */
PD_INLINE real pd_halvings_wanted(const pd_target *target)
{
    pd_curve curve;
    pd_curve_fit(target->gap, &curve);
    real span = pd_splat(PD_REAL(0.0));
    PD_EACH (i, PD_NODES)
        span = pd_max(pd_abs(target->gap[i]), span);
    const real wiggle = pd_abs(curve.difference[PD_NODES - 1]) / (2 << 2 * PD_STAGES);
    /* A gap that rests at 0 shows only the stages' own errors. Its threshold is a few roundings. */
    const mask is_noise = (target->watch >= PD_WATCHES - PD_CONTACTS) &
                          (span < -PD_REAL(0x1p-18) / PD_EPSILON * target->threshold);
    const mask unresolved =
        PD_STAGES > 2 ? (wiggle > PD_REAL(0x1p-5) * span) & pd_not(is_noise) : PD_NO_LANES;
    const mask close = (target->watch < (PD_RECURRING ? 0 : PD_EVENTS)) &
                       (target->clearance < PD_REAL(0x1p-7) * span);
    return pd_select(unresolved, PD_REAL(10.0), pd_select(close, PD_REAL(1.0), PD_REAL(0.0)));
}

/* A tie goes to the earlier watch. Returns the most halvings that any search wanted. */
PD_INLINE real pd_find_first_event(pd_motion *motion, real after, pd_event *first)
{
    first->watch = pd_splat(PD_REAL(-1.0));
    first->direction = pd_splat(PD_REAL(0.0));
    first->fraction = pd_splat(PD_INFINITY);
    first->point = motion->to;
    pd_target target = {0};
    real halvings = pd_splat(PD_REAL(0.0));
    for (real edge = first->watch; PD_WATCHES > 0;) {
        const mask aimed = pd_aim_at_next_edge(motion, &edge, &target);
        if (!pd_any(aimed))
            break;
        pd_side side;
        target.after = after;
        const mask found = pd_find_crossing(motion, &target, aimed, &side);
        const pd_event event = {target.watch, target.direction, side.fraction, side.point};
        pd_blend(found & (side.fraction < first->fraction), first, &event, PD_FIELDS(pd_event));
        halvings = pd_select(aimed, pd_max(pd_halvings_wanted(&target), halvings), halvings);
    }
    return halvings;
}

/* Moves a window on to the far side of the threshold that its value has just crossed. */
PD_INLINE void pd_pass_threshold(pd_watch *watch, real direction, mask crossed)
{
    const real passed = pd_select(direction > 0, watch->high, watch->low);
    real next = direction * PD_EVENT_PERIOD;
    if (PD_EVENT_PERIOD < PD_INFINITY) /* a multiple, since a sum would gather rounding */
        next *= pd_round(passed / next) + 1;
    watch->low = pd_select(crossed, pd_min(passed, next), watch->low);
    watch->high = pd_select(crossed, pd_max(passed, next), watch->high);
}

/* Sets `point` to the state at the deadline in the `due` lanes, whose latest step passes it. */
PD_INLINE void pd_find_deadline(const pd_motion *motion, mask due, pd_point *point)
{
    pd_target target = {0};
    target.watch = pd_splat((scalar)PD_WATCHES);
    target.direction = pd_splat(PD_REAL(1.0));
    target.threshold = motion->deadline;
    pd_elapsed_at_nodes(motion, target.gap);
    PD_EACH (i, PD_NODES - 1)
        target.gap[i] += pd_overdue(&motion->from, motion->deadline);
    target.gap[PD_NODES - 1] = pd_overdue(&motion->to, motion->deadline);
    pd_side side;
    pd_find_crossing(motion, &target, due, &side);
    pd_blend(due, point, &side.point, PD_FIELDS(pd_point));
}

#endif
