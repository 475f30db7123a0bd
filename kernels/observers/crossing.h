/* Finds where, within the latest step, a value first passes a threshold, if only for a moment. */
#ifndef PD_KERNELS_CROSSING_H
#define PD_KERNELS_CROSSING_H

#include "curve.h"

#define PD_SCAN_INTERVALS 16
#define PD_MOST_POLISHES 250
/* A polish that gains nothing, and is this small a part of the fraction, has met the noise. */
#define PD_POLISH_NOISE (PD_EPSILON * (PD_SINGLE ? 0x400 : 0x1000000))

/* The gap is direction * (value - threshold), and turns positive at the crossing. Each lane has its
 * own: a watch, by its number, or PD_WATCHES for the time. */
typedef struct {
    real watch, direction, threshold;
    real after; /* the fraction of the step that has been dealt with */
    real gap[PD_NODES];
    real clearance; /* found by the search: the smallest size of the gap at any of its peaks */
} pd_target;

PD_OUTLINE real pd_gap_at(const pd_motion *motion, const pd_target *target, real fraction,
                          mask active, pd_side *side)
{
    pd_side_step(motion, fraction, active, side);
    pd_pose pose;
    real values[PD_ROOM(PD_WATCHES)];
    pd_point_pose(&side->point, &pose);
    pd_watch_values(&motion->setting, &pose, side->point.y + PD_COORDINATES, values);
    real excess = pd_overdue(&side->point, target->threshold);
    PD_EACH (j, PD_WATCHES)
        excess = pd_select(target->watch == (scalar)j, values[j] - target->threshold, excess);
    return target->direction * excess;
}

/* Visits the curve's peaks in order, then the step's end, until the gap is really positive. The
 * first crossing is then the only one between `low` and `high`. Returns the lanes that have one. */
PD_INLINE mask pd_bracket(const pd_motion *motion, pd_target *target, const pd_curve *curve,
                          mask active, pd_side *side, real *low, real *high)
{
    mask searching = active;
    real before = target->after, slope_before;
    pd_curve_at(curve, before, &slope_before);
    target->clearance = pd_splat(PD_INFINITY);
    *low = before;
    *high = pd_splat(PD_REAL(1.0));
    for (int interval = 1; interval <= PD_SCAN_INTERVALS; interval++) {
        const real x =
            pd_fma(1 - target->after, (scalar)interval / PD_SCAN_INTERVALS, target->after);
        real slope;
        pd_curve_at(curve, x, &slope);
        const mask turns = searching & (slope_before > 0) & (slope <= 0);
        if (pd_any(turns)) {
            const real peak = pd_curve_peak(curve, before, x);
            const real gap = pd_gap_at(motion, target, peak, turns, side);
            const mask over = turns & (gap > 0);
            target->clearance =
                pd_select(turns, pd_min(pd_abs(gap), target->clearance), target->clearance);
            *high = pd_select(over, peak, *high);
            *low = pd_select(turns & pd_not(over), peak, *low);
            searching &= pd_not(over);
        }
        before = x;
        slope_before = slope;
    }
    return active & (pd_not(searching) | (target->gap[PD_NODES - 1] > 0));
}

/* Returns the active lanes that cross, and leaves `side` at their crossing. Newton's method takes
 * real gaps and the curve's slopes; bisection steps in wherever that does not gain. */
PD_OUTLINE mask pd_find_crossing(const pd_motion *motion, pd_target *target, mask active,
                                 pd_side *side)
{
    pd_curve curve;
    real low, high;
    pd_curve_fit(target->gap, &curve);
    pd_side_init(motion, side);
    /* An impact may have carried the value of one of the study's events across. */
    const mask leapt = PD_CONTACTS > 0 ? active & (target->watch < PD_EVENTS) &
                                             (target->after == 0) & (target->gap[0] > 0)
                                       : PD_NO_LANES;
    if (pd_any(leapt))
        pd_side_step(motion, pd_splat(PD_REAL(0.0)), leapt, side);
    const mask found =
        pd_bracket(motion, target, &curve, active & pd_not(leapt), side, &low, &high);

    real x = pd_curve_root(&curve, low, high), gap_before = pd_splat(PD_INFINITY);
    mask polishing = found;
    for (int round = 0; round < PD_MOST_POLISHES && pd_any(polishing); round++) {
        const real gap = pd_gap_at(motion, target, x, polishing, side);
        real slope;
        pd_curve_at(&curve, x, &slope);
        const real move = gap / slope, newton = x - move;
        low = pd_select(gap > 0, low, x);
        high = pd_select(gap > 0, x, high);

        const mask gains = pd_abs(gap) < PD_REAL(0.5) * gap_before;
        const real enough = pd_select(gains, 4 * PD_EPSILON, PD_POLISH_NOISE);
        polishing &=
            pd_not((gap == 0) | (pd_abs(move) <= enough * x) | (high - low <= PD_EPSILON * high));
        x = pd_select(gains & (newton > low) & (newton < high), newton,
                      PD_REAL(0.5) * (low + high));
        gap_before = pd_abs(gap);
    }
    return found | leapt;
}

#endif
