/* Event location: finds the first event in the latest step, or the state at an output time.
 *
 * An event is an event function leaving the interval between its low and high thresholds: an arm
 * passing the top, an exit condition becoming true, a switching function changing sign, or a
 * contact closing or releasing. The host defines PD_EVENT_PERIOD, the distance between the
 * thresholds of the study's events, which is infinite if they do not repeat. */
#ifndef PD_KERNELS_EVENTS_LOCATION_H
#define PD_KERNELS_EVENTS_LOCATION_H

#include "root_finding.h"

/* Estimated bounds on a function over the step: its end values, widened by twice its largest
 * distance from the chord. */
PD_INLINE void pd_bounds_from_nodes(const real *value, real *least, real *most)
{
    const real first = value[0], last = value[PD_NODES - 1];
    real bulge = PD_ZEROS;
    PD_EACH (i, PD_STAGES)
        bulge = pd_max(pd_abs(value[i + 1] - pd_fma(pd_nodes[i + 1], last - first, first)), bulge);
    *least = pd_fma(PD_REAL(-2.0), bulge, pd_min(first, last));
    *most = pd_fma(PD_REAL(2.0), bulge, pd_max(first, last));
}

/* Whether the step may contain an event or the output time, or ends with a NaN in one of the
 * study's event functions: the cheap test after every step. */
PD_INLINE mask pd_may_have_event(const pd_stepper *stepper)
{
    mask may = pd_time_past_output(stepper, &stepper->to) > 0;
    PD_EACH (j, PD_EVENT_FUNCTIONS) {
        real least, most;
        pd_bounds_from_nodes(stepper->events[j].value, &least, &most);
        const real low = stepper->events[j].low;
        may |=
            (j < PD_EVENTS ? pd_not(least >= low) : least < low) | (most > stepper->events[j].high);
    }
    return may;
}

PD_INLINE mask pd_has_undefined_event(const pd_stepper *stepper)
{
    mask undefined = PD_NO_LANES;
    PD_EACH (j, PD_EVENTS)
        undefined |= pd_not(stepper->events[j].value[PD_NODES - 1] >= -PD_INFINITY);
    return undefined;
}

/* A function that starts on a threshold, as an upright arm's does, has low = high. Leaving that
 * threshold is no event, so the interval is opened on the side to which the function moves. Returns
 * the lanes that now have low < high. */
PD_INLINE mask pd_separate_thresholds(pd_event_function *function, mask active)
{
    const real top = function->low, rounding = 2 * PD_EPSILON * pd_abs(top);
    PD_EACH (i, PD_NODES - 1) {
        const mask coincide = active & (function->low == function->high);
        const real offset = function->value[i + 1] - top;
        function->high =
            pd_select(coincide & (offset > rounding), top + PD_EVENT_PERIOD, function->high);
        function->low =
            pd_select(coincide & (offset < -rounding), top - PD_EVENT_PERIOD, function->low);
    }
    return function->low != function->high;
}

/* Event function j has the thresholds numbered 2 j (high) and 2 j + 1 (low). Sets up each lane's
 * root problem for the first threshold after number `*threshold` that may have been crossed, and
 * returns the lanes that have one. */
PD_INLINE mask pd_next_candidate(pd_stepper *stepper, real *threshold, pd_root_problem *problem)
{
    const real before = *threshold;
    const mask has_step = stepper->step > 0; /* an empty step has no values at its inner nodes */
    *threshold = pd_splat(PD_INFINITY);
    for (int e = 2 * PD_EVENT_FUNCTIONS - 1; e >= 0; e--) {
        pd_event_function *function = &stepper->events[e / 2];
        const mask open = has_step & pd_separate_thresholds(function, has_step);
        real least, most;
        pd_bounds_from_nodes(function->value, &least, &most);
        const mask near = e % 2 ? least < function->low : most > function->high;
        const mask chosen = open & near & (before < (scalar)e);

        pd_root_problem candidate = {0};
        candidate.function = pd_splat((scalar)(e >> 1));
        candidate.direction = pd_splat((scalar)(e % 2 ? -1 : 1));
        candidate.threshold = e % 2 ? function->low : function->high;
        PD_EACH (i, PD_NODES)
            candidate.excess[i] = candidate.direction * (function->value[i] - candidate.threshold);
        PD_BLEND(chosen, problem, &candidate);
        *threshold = pd_select(chosen, (scalar)e, *threshold);
    }
    return *threshold < PD_INFINITY;
}

typedef struct {
    real function; /* -1 if there is no event; the point is then the step's end */
    real direction, fraction;
    real residual; /* the function's distance from its threshold */
    real is_jump; /* 1 if the function passed its threshold by a jump or a pole, without touching it
                   */
    pd_point point;
} pd_event;

/* The largest distance from the threshold at any node. */
PD_INLINE real pd_span_of(const pd_root_problem *problem)
{
    real span = PD_ZEROS;
    PD_EACH (i, PD_NODES)
        span = pd_max(pd_abs(problem->excess[i]), span);
    return span;
}

/* Whether the function varies too fast for the interpolant, as its leading term shows. The search
 * is then not to be trusted. */
PD_INLINE mask pd_is_unresolved(const pd_root_problem *problem)
{
    pd_interpolant interpolant;
    pd_interpolate(problem->excess, &interpolant);
    const real span = pd_span_of(problem);
    const real leading_term = pd_abs(interpolant.difference[PD_NODES - 1]) / (2 << 2 * PD_STAGES);
    /* A gap that rests at 0 shows only the stages' errors, which are no oscillation. The gap's
     * threshold, a few rounding errors, gives the scale. */
    const mask is_noise = (problem->function >= PD_EVENT_FUNCTIONS - PD_CONTACTS) &
                          (span < -PD_REAL(0x1p-18) / PD_EPSILON * problem->threshold);
    return PD_STAGES > 2 ? pd_not(leading_term <= PD_REAL(0x1p-5) * span) & pd_not(is_noise)
                         : PD_NO_LANES;
}

/* Whether the function is far from its threshold at what the search took for a root. */
PD_INLINE mask pd_is_jump(const pd_root_problem *problem)
{
    const real rounding = PD_REAL(0x1p10) * PD_EPSILON * pd_abs(problem->threshold);
    const scalar share = PD_SINGLE ? PD_REAL(0x1p-6) : PD_REAL(0x1p-12);
    return pd_not(problem->residual <= pd_fma(share, pd_span_of(problem), rounding));
}

/* Finds the first event after the fraction `after`. A tie goes to the event function with the lower
 * number. The first function must pass a threshold by more than `margin` to return within the step,
 * so that a root which was found a little early is not found again. Returns the lanes in which a
 * function was unresolved. */
PD_INLINE mask pd_locate_first_event(pd_stepper *stepper, real after, real margin, pd_event *first)
{
    first->function = pd_splat(PD_REAL(-1.0));
    first->direction = first->residual = first->is_jump = PD_ZEROS;
    first->fraction = pd_splat(PD_INFINITY);
    first->point = stepper->to;
    pd_root_problem problem = {0};
    mask unresolved = PD_NO_LANES;
    for (real threshold = first->function; PD_EVENT_FUNCTIONS > 0;) {
        const mask searched = pd_next_candidate(stepper, &threshold, &problem);
        if (!pd_any(searched))
            break;
        pd_substep substep;
        problem.after = after;
        problem.margin = pd_select(problem.function == 0, margin, PD_REAL(0.0));
        const mask found = pd_find_root(stepper, &problem, searched, &substep);
        const pd_event event = {problem.function,
                                problem.direction,
                                substep.fraction,
                                problem.residual,
                                pd_flag(pd_is_jump(&problem)),
                                substep.point};
        PD_BLEND(found & (substep.fraction < first->fraction), first, &event);
        unresolved |= searched & pd_is_unresolved(&problem);
    }
    return unresolved;
}

/* Moves the thresholds on, to the interval that the function has just entered. */
PD_INLINE void pd_pass_threshold(pd_event_function *function, real direction, mask crossed)
{
    const real passed = pd_select(direction > 0, function->high, function->low);
    real next = direction * PD_EVENT_PERIOD;
    if (PD_EVENT_PERIOD < PD_INFINITY) /* multiply, since repeated sums would accumulate rounding */
        next *= pd_round(passed / next) + 1;
    function->low = pd_select(crossed, pd_min(passed, next), function->low);
    function->high = pd_select(crossed, pd_max(passed, next), function->high);
}

/* Sets `point` to the state at the output time in the `due` lanes, whose latest step passes that
 * time. Returns its fraction of the step. */
PD_INLINE real pd_locate_output_time(const pd_stepper *stepper, mask due, pd_point *point)
{
    const real at_start = pd_time_past_output(stepper, &stepper->from);
    pd_substep substep;
    if (PD_TRANSFORMED) {
        pd_root_problem problem = {0};
        problem.function = pd_splat((scalar)PD_EVENT_FUNCTIONS);
        problem.direction = PD_ONES;
        pd_elapsed_at_nodes(stepper, problem.excess);
        PD_EACH (i, PD_NODES - 1)
            problem.excess[i] += at_start;
        problem.excess[PD_NODES - 1] = pd_time_past_output(stepper, &stepper->to);
        pd_find_root(stepper, &problem, due, &substep);
    } else {
        pd_substep_init(stepper, &substep);
        pd_take_substep(stepper, pd_min(pd_max(-at_start / stepper->step, PD_ZEROS), PD_ONES), due,
                        &substep);
    }
    PD_BLEND(due, point, &substep.point);
    return substep.fraction;
}

#endif
