/* The integrator's state for one member, and operations on that state that all methods share.
 * Between steps the stepper holds the latest step, from `from` to `to`, so that event location can
 * still search the step and cut it short. */
#ifndef PD_KERNELS_INTEGRATORS_STEPPER_H
#define PD_KERNELS_INTEGRATORS_STEPPER_H

#include "../constraints/solve.h"
#include "../friction/reactions.h"

/* The variables: q, then p, then the quadrature variables, which are the time and the work done on
 * the system. */
#define PD_CLOCK PD_STATES
#define PD_WORK (PD_STATES + PD_HAS_WORK)
#define PD_VARIABLES (PD_STATES + 1 + PD_HAS_WORK)

/* Within a step, event functions are known at these nodes: the two ends and each stage. */
#define PD_NODES (PD_STAGES + 2)
/* Constraint impulses act at the Lobatto nodes. */
#define PD_LOBATTO_NODES (PD_STAGES + 1)

/* The augmented state has this many rows: the state (q, p), then each tangent vector. */
#define PD_AUGMENTED (1 + PD_VECTORS)

/* A point of the orbit. Each variable is y + carry, where the carry is the low-order part of a
 * compensated sum. */
typedef struct {
    real y[PD_VARIABLES], carry[PD_VARIABLES];
#if PD_VECTORS
    real vector[PD_VECTORS][PD_STATES];
#endif
#ifdef PD_TAO
    real copy_offset[PD_AUGMENTED][PD_STATES]; /* the second copy minus the first */
#endif
} pd_point;

/* What a method keeps of a step's interior, by variable and stage. For Gauss, these are the stage
 * increments L_i = h b_i f(Y_i) of collocation.h. */
typedef struct {
    real of[PD_VARIABLES][PD_STAGES];
#if PD_VECTORS
    real of_vector[PD_VECTORS][PD_STATES][PD_STAGES];
#endif
#if PD_CONSTRAINTS
    real impulse[PD_LOBATTO_NODES][PD_CONSTRAINTS];
#endif
} pd_increments;

/* A number beyond the range of reals: mantissa * PD_QR_UNIT^units. */
typedef struct {
    real mantissa, units;
} pd_scaled_real;

/* The QR accumulator, laid out as protocol.h says. tangent_vectors.h updates it. */
typedef struct {
    real moment, sum_of_megno;
    pd_scaled_real diagonal[PD_ROOM(PD_VECTORS)];
#if PD_TRIANGLE
    struct {
        real units, entry[PD_VECTORS];
    } column[PD_VECTORS];
#endif
} pd_qr;

/* An event function's values at the nodes of the latest step. */
typedef struct {
    real value[PD_NODES];
    real low, high; /* thresholds: an event is the value leaving this interval */
} pd_event_function;

/* What adaptive_control.h keeps of a member. */
typedef struct {
    real varies; /* 1 once the member takes adaptive steps */
    real tolerance, next_step, ideal_step, most_growth;
    real natural_step;            /* the time scale of the member's start */
    real rounding[PD_STATES + 1]; /* from pd_model_rounding, at the latest accepted step's end */
} pd_adaptive_state;

/* The squared lengths of a tangent vector's two halves, as natural_units.h measures them. */
typedef struct {
    real displacement, velocity;
} pd_vector_size;

/* Of the followed observables. An integral is a compensated sum. */
typedef struct {
    real integral[PD_ROOM(PD_INTEGRANDS)], carry[PD_ROOM(PD_INTEGRANDS)];
    real greatest[PD_ROOM(PD_EXTREMES)];
} pd_running_totals;

/* What observables/ keeps of a member. */
typedef struct {
    pd_running_totals totals; /* from the time `since`, up to the latest step's start */
    real since;
    real max_coefficient[2], max_difference; /* the bounds of quadrature.h */
} pd_observer;

#define PD_ALL_COORDINATES (0xffffffffU >> (32 - PD_COORDINATES))
#define PD_ALL_PERIODIC (PD_PERIODIC == PD_ALL_COORDINATES)
#define PD_MIXED_UNITS (PD_ANGLES != 0 && PD_ANGLES != PD_ALL_COORDINATES)

/* Holds only reals, so that one lane can be stored and loaded as an array of numbers. Checkpoints
 * hold that array: see version.h before changing the fields. */
typedef struct {
    real steps, review_at; /* counted since the latest review, and up to this launch */
    pd_params params;
    real step, output_time;
#if PD_SINGLE
    real output_carry;
#endif
    pd_point from, to;
    pd_increments increments;
    pd_event_function events[PD_ROOM(PD_EVENT_FUNCTIONS)];
    real energy_drift;               /* H - H(0) - work, at `to` */
    real energy_error, energy_scale; /* the largest drift and energy, up to `from` */
#if PD_TRANSFORMED
    real clock;     /* dt/dtau, where the drift was measured */
    real max_drift; /* beyond which a step is rejected */
#endif
#if PD_VECTORS
    real since; /* the time at which the tangent vectors started */
    pd_qr qr;
#endif
#if PD_FOLLOWED
    real at_nodes[PD_NODE_VALUES][PD_NODES];
    pd_observer observer;
#endif
#ifdef PD_TAO
    real coupling;
#endif
#if PD_ITERATIONS == 0
    real iterations, evaluations; /* in this launch, and before it */
#endif
    /* These belong to step_control.h. */
    real predictor_error, residual, energy_change;
    real predictor_tolerance, residual_tolerance, energy_tolerance, min_duration;
    real energy_noise;
    real origin[PD_COORDINATES], error_scale[PD_COORDINATES];
#if PD_DAMPED
    real speed_scale[PD_COORDINATES];
#endif
#if PD_MIXED_UNITS
    real radius;
#endif

    /* Constant steps of a conservative system of angles need no more, so pd_advance need not load
     * the rest: see PD_HOT_FIELDS. */
    real latest_energy_scale; /* what the latest step would raise the energy scale to */
    real inverse_mass[PD_COORDINATES];

    /* No constant steps need these. */
    real rejections, min_step;
#if PD_VECTORS
    real start_frequency;
    pd_vector_size start_size; /* of the first vector */
#endif
#if PD_MAY_VARY
    pd_adaptive_state adaptive;
#endif
} pd_stepper;

/* Whether constant steps may leave the scales of the errors and of the energy as they began. */
#define PD_FIXED_SCALES (PD_ALL_PERIODIC && !PD_HAS_WORK)

/* The stepper's fields that constant steps use. Any more would take up a GPU's registers. */
#define PD_HOT_FIELDS(stepper)                                               \
    ((int)((PD_FIXED_SCALES && !PD_VECTORS ? &(stepper)->latest_energy_scale \
                                           : &(stepper)->rejections) -       \
           (real *)(stepper)))

/* The first so many of those fields are all that constant steps change. */
#define PD_CHANGING_FIELDS(stepper)                                               \
    (PD_FIXED_SCALES ? (int)(&(stepper)->predictor_tolerance - (real *)(stepper)) \
                     : PD_HOT_FIELDS(stepper))

/* The lanes that take adaptive steps. */
#if defined(PD_ADAPTIVE)
#define pd_varies(stepper) PD_ALL_LANES
#elif PD_MAY_VARY
#define pd_varies(stepper) ((stepper)->adaptive.varies > 0)
#else
#define pd_varies(stepper) PD_NO_LANES
#endif

/* The number of iterations that gauss_fixed_count.h makes. A step that is solved to round-off
 * (PD_ITERATIONS = 0) may begin with such iterations too: an automatic step in double precision
 * always needs more than PD_STAGES - 2. */
#if PD_ITERATIONS == 0 && PD_AUTOMATIC && !PD_SINGLE && PD_STAGES > 4
#define PD_FIXED_COUNT (PD_STAGES - 2)
#else
#define PD_FIXED_COUNT PD_ITERATIONS
#endif

/* The interleave factor: how many steppers, each a SIMD vector of members, take their steps
 * together. */
#if (defined(PD_ADAPTIVE) || (defined(PD_GAUSS) && PD_FIXED_COUNT > 0 && PD_CONSTRAINTS == 0)) && \
    PD_LANES > 1 && (PD_SINGLE_ITERATIONS == 0 || PD_PACKED == 2)
#define PD_INTERLEAVE 2
#define PD_EACH_INTERLEAVED(m, size) \
    PD_ROLLED                        \
    for (int m = 0; m < (size); m = pd_hidden(m + 1))
#else
#define PD_INTERLEAVE 1
/* Not PD_EACH: this loop opens the loop over steps, and GCC would apply its pragma to that one. */
#define PD_EACH_INTERLEAVED(m, size) for (int m = 0; m < 1; m++)
#endif

/* The number of reals in a struct of reals. */
#define PD_FIELDS(type) ((int)(sizeof(type) / sizeof(real)))

/* Copies `count` reals in the chosen lanes only. */
PD_INLINE void pd_blend(mask chosen, void *to, const void *from, int count)
{
    for (int i = 0; i < count; i++)
        ((real *)to)[i] = pd_select(chosen, ((const real *)from)[i], ((real *)to)[i]);
}

/* pd_blend for the whole of the struct `*from`. */
#define PD_BLEND(chosen, to, from) pd_blend(chosen, to, from, PD_FIELDS(*(from)))

/* Where to do work that is meant for some lanes of `*original` and spoils the others: in `*copy`,
 * from which PD_BLEND then takes those lanes. A lone lane needs no copy, which shortens a GPU's
 * stack. */
#if PD_LANES == 1
#define pd_working_copy(copy, original) ((void)(copy), (original))
#else
#define pd_working_copy(copy, original) (*(copy) = *(original), (copy))
#endif

/* *to = *from, for a struct of reals in a hot loop. GCC would call memcpy, which spills every
 * register, and whose narrower stores stall the loads that follow. */
#if PD_IN_C
#define PD_COPY(to, from)                                          \
    do {                                                           \
        PD_UNROLL_SMALL                                            \
        for (int field = 0; field < PD_FIELDS(*(from)); field++)   \
            ((real *)(to))[field] = ((const real *)(from))[field]; \
    } while (0)
#else
#define PD_COPY(to, from) (*(to) = *(from))
#endif

/* to = from + increment in variable v, by Kahan's compensated summation. */
PD_INLINE void pd_point_add(const pd_point *from, int v, real increment, pd_point *to)
{
    const real y = from->y[v], full = increment + from->carry[v];
    to->y[v] = y + full;
    to->carry[v] = (y - to->y[v]) + full;
}

/* Knuth's TwoSum: returns the rounded a + b, and adds the rounding error to `dropped`. */
PD_INLINE real pd_two_sum(real a, real b, real *dropped)
{
    const real sum = a + b, part = sum - a;
    *dropped += (a - (sum - part)) + (b - part);
    return sum;
}

PD_INLINE pd_double_word pd_time_of_point(const pd_point *point)
{
    const pd_double_word time = {point->y[PD_CLOCK], point->carry[PD_CLOCK]};
    return time;
}

PD_INLINE pd_double_word pd_time_after(const pd_point *point, real elapsed)
{
    const pd_double_word time = {point->y[PD_CLOCK], point->carry[PD_CLOCK] + elapsed};
    return time;
}

PD_INLINE void pd_config_at(const pd_point *point, pd_config *config)
{
    pd_config_set(config, point->y, pd_time_of_point(point));
}

#define pd_eval_at_point(params, point, eval) \
    pd_eval_at(params, (point)->y, pd_time_of_point(point), eval)

PD_INLINE real pd_point_energy(const pd_params *params, const pd_point *point,
                               const pd_config *config)
{
    real energy;
    pd_model_energy(params, config, point->y + PD_COORDINATES, &energy);
    return energy;
}

/* H - H(0) - work */
PD_INLINE real pd_energy_drift(const pd_params *params, const pd_point *point, real energy)
{
    const real change = energy - params->initial_energy;
    return PD_HAS_WORK ? (change - point->y[PD_WORK]) - point->carry[PD_WORK] : change;
}

PD_OUTLINE real pd_drift_at(const pd_params *params, const pd_point *point)
{
    pd_config config;
    pd_config_at(point, &config);
    return pd_energy_drift(params, point, pd_point_energy(params, point, &config));
}

/* dt/dtau. Fills the configuration's cache. */
PD_INLINE real pd_clock_at(const pd_params *params, const pd_point *point, pd_config *config)
{
    real quadratures[2];
    pd_fill_cache(params, config);
    pd_model_quadratures(params, config, point->y + PD_COORDINATES, quadratures);
    return quadratures[0];
}

/* The size of the energy's terms before they cancel, which sets its rounding error. */
PD_OUTLINE real pd_energy_magnitude(const pd_params *params, const pd_point *point)
{
    pd_config config;
    real rounding[PD_STATES + 1];
    pd_config_at(point, &config);
    pd_model_rounding(params, &config, point->y + PD_COORDINATES, rounding);
    return pd_select(rounding[PD_STATES] < PD_INFINITY, rounding[PD_STATES], PD_REAL(0.0));
}

PD_INLINE real pd_time_between(const pd_point *from, const pd_point *to)
{
    return (to->y[PD_CLOCK] - from->y[PD_CLOCK]) + (to->carry[PD_CLOCK] - from->carry[PD_CLOCK]);
}

/* The time that the latest step took. */
PD_INLINE real pd_step_duration(const pd_stepper *stepper)
{
    return PD_TRANSFORMED ? pd_time_between(&stepper->from, &stepper->to) : stepper->step;
}

/* The point's time minus `time`. */
PD_INLINE real pd_time_past(const pd_point *point, real time)
{
    return (point->y[PD_CLOCK] - time) + point->carry[PD_CLOCK];
}

/* The point's time minus the output time. */
PD_INLINE real pd_time_past_output(const pd_stepper *stepper, const pd_point *point)
{
#if PD_SINGLE
    return pd_time_past(point, stepper->output_time) - stepper->output_carry;
#else
    return pd_time_past(point, stepper->output_time);
#endif
}

/* The length that one unit of coordinate k stands for, so that angles and lengths can be compared.
 */
PD_INLINE real pd_length_of_unit(const pd_stepper *stepper, int k)
{
#if PD_MIXED_UNITS
    if (PD_IN(PD_ANGLES, k))
        return stepper->radius;
#endif
    return PD_ONES;
}

/* The maximum norm of a change in q, as a length. */
PD_INLINE real pd_coordinate_norm(const pd_stepper *stepper, const real *change)
{
    real norm = pd_abs(change[0]) * pd_length_of_unit(stepper, 0);
    PD_EACH (k, PD_COORDINATES - 1)
        norm = pd_max(pd_abs(change[k + 1]) * pd_length_of_unit(stepper, k + 1), norm);
    return norm;
}

/* A trial substep: a true step of the method over a fraction of the latest step, from the same
 * start. It leaves the stepper unchanged. */
typedef struct {
    real fraction;
    pd_point point;
    pd_increments increments; /* a guess for the next substep */
} pd_substep;

PD_INLINE void pd_substep_init(const pd_stepper *stepper, pd_substep *substep)
{
    substep->fraction = PD_ONES;
    substep->point = stepper->to;
    substep->increments = stepper->increments;
}

#if PD_CONTACTS && !PD_FRICTION
/* The event function of an active contact is its force, which turns negative at a release. This
 * puts that force in place of the gap. */
PD_OUTLINE void pd_replace_gaps_by_forces(const pd_params *params, const pd_config *config,
                                          const real *p, real *values)
{
    mask persistent = PD_NO_LANES;
    PD_EACH_CONTACT (r)
        persistent |= params->active_set[r] > 0;
    if (!pd_any(persistent))
        return;
    pd_constraint_eval eval;
    real flow[PD_STATES], lambda[PD_CONSTRAINTS];
    pd_eval_at(params, config->q, config->time, &eval);
    pd_constrained_flow(&eval, p, flow, lambda);
    PD_EACH_CONTACT (r) {
        real *value = &values[PD_GAP_FUNCTION(r)];
        *value = pd_select(params->active_set[r] > 0, lambda[r], *value);
    }
}
#endif

PD_INLINE void pd_event_values(const pd_params *params, const pd_config *config, const real *p,
                               real *values)
{
    pd_model_event_functions(params, config, p, values);
#if PD_FRICTION
    pd_watch_held_rows(params, config, p, values);
#elif PD_CONTACTS
    pd_replace_gaps_by_forces(params, config, p, values);
#endif
}

/* Stores the event functions and the followed observables at a node of the step. */
PD_INLINE void pd_store_event_values(pd_stepper *stepper, int node, const pd_config *config,
                                     const real *p)
{
    real values[PD_ROOM(PD_EVENT_FUNCTIONS)];
    pd_event_values(&stepper->params, config, p, values);
    PD_EACH (j, PD_EVENT_FUNCTIONS)
        stepper->events[j].value[node] = values[j];
#if PD_FOLLOWED
    real observed[PD_NODE_VALUES];
    pd_model_at_node(&stepper->params, config, p, observed);
    PD_UNROLL_SMALL
    for (int j = 0; j < PD_NODE_VALUES; j++)
        stepper->at_nodes[j][node] = observed[j];
#endif
}

/* Copies what pd_store_event_values has stored from one node to another, in the chosen lanes. */
PD_INLINE void pd_copy_node(pd_stepper *stepper, int from, int to, mask chosen)
{
    PD_EACH (j, PD_EVENT_FUNCTIONS) {
        real *value = stepper->events[j].value;
        value[to] = pd_select(chosen, value[from], value[to]);
    }
#if PD_FOLLOWED
    PD_UNROLL_SMALL
    for (int j = 0; j < PD_NODE_VALUES; j++)
        stepper->at_nodes[j][to] =
            pd_select(chosen, stepper->at_nodes[j][from], stepper->at_nodes[j][to]);
#endif
}

/* Moves whole turns out of the periodic coordinates into params.turns, so that an angle keeps its
 * precision however long it spins. */
PD_INLINE void pd_reduce_angles(pd_stepper *stepper)
{
    PD_EACH (k, PD_COORDINATES) {
        if (!PD_IN(PD_PERIODIC, k))
            continue;
        const real turns = pd_round(stepper->from.y[k] * (1 / PD_TWO_PI));
        stepper->from.y[k] = pd_fma(turns, -PD_TWO_PI, stepper->from.y[k]); /* exact */
        stepper->from.carry[k] = pd_fma(turns, -PD_TWO_PI_LOW, stepper->from.carry[k]);
        stepper->params.turns[k] += turns;
    }
}

#endif
