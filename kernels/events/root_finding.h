/* Finds where, within the latest step, a function first passes a threshold, even if it does so only
 * briefly. Positions are fractions of the step, from 0 to 1.
 *
 * The polynomial through the function's values at the step's nodes shows where to look. Its order
 * is lower than the method's, so trial substeps give the values that decide. */
#ifndef PD_KERNELS_EVENTS_ROOT_FINDING_H
#define PD_KERNELS_EVENTS_ROOT_FINDING_H

#include "../integrators/integrator.h"

/* ---- The interpolant ---- */

typedef struct {
    real difference[PD_NODES]; /* Newton's divided differences */
} pd_interpolant;

PD_INLINE void pd_interpolate(const real *value, pd_interpolant *interpolant)
{
    PD_EACH (i, PD_NODES)
        interpolant->difference[i] = value[i];
    PD_EACH (order, PD_NODES - 1)
        PD_EACH (back, PD_NODES - 1 - order) {
            const int i = PD_NODES - 1 - back;
            const scalar inverse = 1 / (pd_nodes[i] - pd_nodes[i - order - 1]);
            interpolant->difference[i] =
                (interpolant->difference[i] - interpolant->difference[i - 1]) * inverse;
        }
}

/* Returns the value at x, and sets the derivative. */
PD_INLINE real pd_interpolant_at(const pd_interpolant *interpolant, real x, real *slope)
{
    real value = interpolant->difference[PD_NODES - 1];
    *slope = PD_ZEROS;
    PD_EACH (back, PD_NODES - 1) {
        const int i = PD_NODES - 2 - back;
        *slope = pd_fma(*slope, x - pd_nodes[i], value);
        value = pd_fma(value, x - pd_nodes[i], interpolant->difference[i]);
    }
    return value;
}

/* The interpolant's maximum, by bisection, given that it rises at `low` and falls at `high`. */
PD_INLINE real pd_interpolant_peak(const pd_interpolant *interpolant, real low, real high)
{
    for (int round = 0; round < 20; round++) {
        const real middle = PD_REAL(0.5) * (low + high);
        real slope;
        pd_interpolant_at(interpolant, middle, &slope);
        low = pd_select(slope > 0, middle, low);
        high = pd_select(slope > 0, high, middle);
    }
    return low;
}

/* Where the interpolant rises through zero between `low` and `high`: by bisection, then by Newton's
 * method. */
PD_INLINE real pd_interpolant_root(const pd_interpolant *interpolant, real low, real high)
{
    real x, slope;
    /* A rebound can be a billion times shorter than the step, so first shrink the bracket towards
     * `low` by factors of 8. */
    mask is_far = PD_CONTACTS > 0 ? PD_ALL_LANES : PD_NO_LANES;
    for (int round = 0; round < 16 && pd_any(is_far); round++) {
        x = pd_fma(PD_REAL(0.125), high - low, low);
        is_far &= pd_interpolant_at(interpolant, x, &slope) > 0;
        high = pd_select(is_far, x, high);
    }
    x = PD_REAL(0.5) * (low + high);
    for (int round = 0; round < 12; round++) {
        const real value = pd_interpolant_at(interpolant, x, &slope);
        low = pd_select(value > 0, low, x);
        high = pd_select(value > 0, x, high);
        x = round < 10 ? PD_REAL(0.5) * (low + high) : pd_min(pd_max(x - value / slope, low), high);
    }
    return x;
}

/* ---- The root ---- */

#define PD_SCAN_INTERVALS 16
#define PD_MAX_ROOT_ITERATIONS 250
/* A Newton correction below this fraction of x that does not halve the excess is taken for rounding
 * noise. */
#define PD_ROOT_NOISE (PD_EPSILON * (PD_SINGLE ? 0x400 : 0x1000000))

/* The equation excess = direction * (value - threshold) = 0, where the excess turns positive at the
 * root. Each lane has its own `function`: an event function's number, or PD_EVENT_FUNCTIONS for the
 * time. */
typedef struct {
    real function, direction, threshold;
    real after; /* roots up to this fraction of the step are already reported */
    real excess[PD_NODES];
    real margin;   /* a local maximum must exceed this to count */
    real residual; /* set by the search: |excess| at the root */
} pd_root_problem;

/* The excess at a fraction of the step, by a trial substep. */
PD_OUTLINE real pd_excess_at(const pd_stepper *stepper, const pd_root_problem *problem,
                             real fraction, mask active, pd_substep *substep)
{
    pd_take_substep(stepper, fraction, active, substep);
    pd_config config;
    real values[PD_ROOM(PD_EVENT_FUNCTIONS)];
    pd_config_at(&substep->point, &config);
    pd_event_values(&stepper->params, &config, substep->point.y + PD_COORDINATES, values);
    real excess = pd_time_past_output(stepper, &substep->point);
    PD_EACH (j, PD_EVENT_FUNCTIONS)
        excess = pd_select(problem->function == (scalar)j, values[j] - problem->threshold, excess);
    return problem->direction * excess;
}

/* Brackets the first root. Tests the interpolant's maxima in order, and then the step's end, until
 * the true excess is positive. The first root is then the only one between `low` and `high`.
 * Returns the lanes that have a root. */
PD_INLINE mask pd_bracket(const pd_stepper *stepper, pd_root_problem *problem,
                          const pd_interpolant *interpolant, mask active, pd_substep *substep,
                          real *low, real *high)
{
    mask searching = active;
    real before = problem->after, slope_before;
    pd_interpolant_at(interpolant, before, &slope_before);
    *low = before;
    *high = PD_ONES;
    for (int interval = 1; interval <= PD_SCAN_INTERVALS; interval++) {
        const real x =
            pd_fma(1 - problem->after, (scalar)interval / PD_SCAN_INTERVALS, problem->after);
        real slope;
        pd_interpolant_at(interpolant, x, &slope);
        const mask turns = searching & (slope_before > 0) & (slope <= 0);
        if (pd_any(turns)) {
            const real peak = pd_interpolant_peak(interpolant, before, x);
            const real excess = pd_excess_at(stepper, problem, peak, turns, substep);
            const mask over = turns & (excess > problem->margin);
            *high = pd_select(over, peak, *high);
            *low = pd_select(turns & pd_not(over), peak, *low);
            searching &= pd_not(over);
        }
        before = x;
        slope_before = slope;
    }
    return active & (pd_not(searching) | (problem->excess[PD_NODES - 1] > 0));
}

/* Returns the active lanes that have a root, and leaves `substep` at that root. Newton's method
 * uses the true excess and the interpolant's derivative. Bisection takes over when Newton's step
 * leaves the bracket or fails to halve the excess. */
PD_OUTLINE mask pd_find_root(const pd_stepper *stepper, pd_root_problem *problem, mask active,
                             pd_substep *substep)
{
    pd_interpolant interpolant;
    real low, high;
    pd_interpolate(problem->excess, &interpolant);
    pd_substep_init(stepper, substep);
    /* A discontinuity may have carried one of the study's event functions across its threshold, and
     * a member with observables starts even if an exit holds. The root is then at the step's start.
     */
    const mask jumped =
        PD_SWITCHES + PD_CONTACTS + PD_FOLLOWED + PD_FINALS + PD_SAMPLED + PD_WHOLE_JACOBIAN > 0
            ? active & (problem->function < PD_EVENTS) & (problem->after == 0) &
                  (problem->excess[0] > 0)
            : PD_NO_LANES;
    if (pd_any(jumped))
        pd_take_substep(stepper, PD_ZEROS, jumped, substep);
    const mask found =
        pd_bracket(stepper, problem, &interpolant, active & pd_not(jumped), substep, &low, &high);

    real x = pd_interpolant_root(&interpolant, low, high), excess_before = pd_splat(PD_INFINITY);
    /* A touching contact's threshold is a few rounding errors below 0, so half of that distance is
     * accurate enough. */
    const mask is_contact = (problem->function >= PD_EVENT_FUNCTIONS - PD_CONTACTS) &
                            (problem->function < PD_EVENT_FUNCTIONS);
    const real near =
        pd_select(is_contact, pd_max(problem->threshold, problem->excess[0]) / -2, PD_REAL(0.0));
    problem->residual = pd_abs(problem->excess[0]);
    mask iterating = found;
    for (int round = 0; round < PD_MAX_ROOT_ITERATIONS && pd_any(iterating); round++) {
        const real excess = pd_excess_at(stepper, problem, x, iterating, substep);
        problem->residual = pd_select(iterating, pd_abs(excess), problem->residual);
        real slope;
        pd_interpolant_at(&interpolant, x, &slope);
        const real move = excess / slope, newton = x - move;
        low = pd_select(excess > 0, low, x);
        high = pd_select(excess > 0, x, high);

        const mask gains = pd_abs(excess) < PD_REAL(0.5) * excess_before;
        const real enough = pd_select(gains, 4 * PD_EPSILON, PD_ROOT_NOISE);
        iterating &= pd_not((pd_abs(excess) <= near) | (pd_abs(move) <= enough * x) |
                            (high - low <= PD_EPSILON * high));
        x = pd_select(gains & (newton > low) & (newton < high), newton,
                      PD_REAL(0.5) * (low + high));
        excess_before = pd_abs(excess);
    }
    return found | jumped;
}

#endif
