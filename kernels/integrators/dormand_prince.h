/* A step of the adaptive method: Dormand and Prince's explicit Runge-Kutta pair 8(5,3) (Hairer,
 * Norsett and Wanner, Solving Ordinary Differential Equations I, II.10). It is not symplectic.
 *
 *   k_i = f(y + h sum_j a_ij k_j)        y_next = y + h sum_i b_i k_i
 *
 * With constraints, f includes the forces that keep d2g/dt2 = 0, and the step's end is projected
 * onto g = 0 and dg/dt = 0. adaptive_control.h chooses h. */
#ifndef PD_KERNELS_INTEGRATORS_DORMAND_PRINCE_H
#define PD_KERNELS_INTEGRATORS_DORMAND_PRINCE_H

#include "../friction/stick_slip.h"
#include "augmented_state.h"
#include "dormand_prince_tables.h"
#include "gauss_tables.h"

#if PD_MAY_VARY

enum { PD_PAIR_STAGES = 12, PD_CONTINUOUS_ORDER = 5 };
/* The rows of pd_pair_weights. */
enum { PD_SOLUTION, PD_ERROR_OF_ORDER_5, PD_ERROR_OF_ORDER_3 };

/* The rates k_i. */
typedef pd_augmented pd_pair_stages[PD_PAIR_STAGES];

#define PD_EACH_RATE(v) \
    PD_UNROLL_SMALL     \
    for (int v = 0; v < PD_FIELDS(pd_augmented); v++)

/* A GPU needs the stages unrolled to keep them in registers. That triples the time to compile,
 * which is not worth it where the method is only a fallback. */
#ifdef PD_ADAPTIVE
#define PD_UNROLL_PAIR PD_UNROLL_SMALL
#else
#define PD_UNROLL_PAIR PD_ROLLED
#endif

/* Whether field v of a pd_augmented is a momentum that the model does not have. */
#define PD_IS_ABSENT(v) \
    (PD_FIRST_ORDER && (v) < PD_AUGMENTED * PD_STATES && (v) % PD_STATES >= PD_COORDINATES)

/* sum = h sum_j weights[j] k_j, over the first `count` stages. `weights` is a row of a table. */
#define PD_COMBINE(weights, count, step, stages, sum)                                              \
    do {                                                                                           \
        PD_EACH_RATE (v)                                                                           \
            ((real *)(sum))[v] = (weights)[0] * ((const real *)&(stages)[0])[v];                   \
        PD_UNROLL_PAIR                                                                             \
        for (int j = 1; j < (count); j++)                                                          \
            if ((weights)[j] != 0)                                                                 \
                PD_EACH_RATE (v)                                                                   \
                    if (!PD_IS_ABSENT(v))                                                          \
                        ((real *)(sum))[v] = pd_fma((weights)[j], ((const real *)&(stages)[j])[v], \
                                                    ((real *)(sum))[v]);                           \
        PD_EACH_RATE (v)                                                                           \
            ((real *)(sum))[v] = PD_IS_ABSENT(v) ? PD_ZEROS : ((real *)(sum))[v] * (step);         \
    } while (0)

PD_INLINE void pd_weighted_sum(int row, real step, const pd_augmented *stages, pd_augmented *sum)
{
    PD_COMBINE(pd_pair_weights[row], PD_PAIR_STAGES, step, stages, sum);
}

/* The change from the step's start to stage i, given the stages before it. */
PD_INLINE void pd_change_to_stage(real step, int i, const pd_augmented *stages,
                                  pd_augmented *change)
{
    pd_augmented sum = {0};
    if (i > 0)
        PD_COMBINE(pd_pair_matrix[i], i, step, stages, &sum);
    PD_UNROLL_SMALL
    for (int v = 0; v < PD_AUGMENTED * PD_STATES; v++)
        ((real *)change)[v] = ((const real *)&sum)[v];
    change->time = sum.time; /* no rate depends on the work */
}

/* Evaluates k_i for `size` steppers. */
PD_INLINE void pd_pair_stage(const pd_stepper *steppers, int size, int i, pd_pair_stages *stages)
{
    pd_augmented changes[PD_INTERLEAVE];
    PD_EACH_INTERLEAVED (m, size)
        pd_change_to_stage(steppers[m].step, i, stages[m], &changes[m]);
#if PD_INTERLEAVE > 1 && defined(PD_ADAPTIVE) && PD_SMALL
    if (size > 1) {
        pd_interleaved_rates(steppers, changes, &stages[0][i], &stages[1][i]);
        return;
    }
#endif
    PD_EACH_INTERLEAVED (m, size)
        pd_rates_at(&steppers[m].params, &steppers[m].from, &changes[m], &stages[m][i]);
}

#if PD_CONSTRAINTS
/* Moves a point that is within the tolerance of its active constraints onto them, by the least
 * change in the metric of the mass matrix. */
PD_OUTLINE void pd_project_point(const pd_params *params, pd_point *point)
{
    const mask constrained = pd_is_constrained(params);
    if (!pd_any(constrained))
        return;
    pd_point moved = *point;
    pd_constraint_eval eval;
    pd_delassus delassus;
    real excess[PD_CONSTRAINTS], x[PD_CONSTRAINTS], change[PD_COORDINATES];
    pd_eval_at_point(params, &moved, &eval);
    pd_factorise(&eval, params->active_set, &delassus);
    PD_EACH_CONSTRAINT (r)
        excess[r] = eval.g[r].value;
    pd_solve_multipliers(&delassus, excess, x);
    pd_response(&eval, x, change);
    PD_EACH (k, PD_COORDINATES)
        pd_point_add(&moved, k, change[k], &moved);

    pd_eval_rotate(moved.y, 4, &eval);
    pd_fill_cache(params, &eval.config);
    pd_constraint_rates(&eval, moved.y + PD_COORDINATES, change, excess);
    pd_solve_multipliers(&delassus, excess, x);
    pd_constraint_force(&eval, x, change);
    PD_EACH (k, PD_COORDINATES)
        pd_point_add(&moved, PD_COORDINATES + k, change[k], &moved);
#if PD_VECTORS
    for (int j = 0; j < PD_VECTORS; j++)
        pd_project_vector(&eval, params->active_set, moved.y + PD_COORDINATES, moved.vector[j]);
#endif
    PD_BLEND(constrained, point, &moved);
}
#endif

/* Sets `to` to the step's end, and `change` to its distance from the start. */
PD_INLINE void pd_finish_pair_step(const pd_stepper *stepper, real step, const pd_augmented *stages,
                                   pd_augmented *change, pd_point *to)
{
    pd_weighted_sum(PD_SOLUTION, step, stages, change);
    pd_add_change(&stepper->from, change, PD_TRANSFORMED ? change->time : step, to);
#if PD_CONSTRAINTS
    pd_project_point(&stepper->params, to);
#endif
#if PD_FRICTION
    pd_project_onto_rows(&stepper->params, to);
#endif
}

/* Evaluates the event functions at the nodes inside the step, on the continuous extension. In
 * transformed time, also keeps the time that has elapsed at each node. */
PD_OUTLINE_ON_CPU void pd_store_continuous_events(pd_stepper *stepper, const pd_augmented *stages)
{
    if (PD_EVENT_FUNCTIONS + PD_FOLLOWED == 0 && !PD_TRANSFORMED)
        return;
    PD_UNROLL_PAIR
    for (int node = 1; node <= PD_STAGES; node++) {
        scalar weights[PD_PAIR_STAGES];
        PD_EACH (j, PD_PAIR_STAGES) {
            weights[j] = 0;
            PD_EACH (m, PD_CONTINUOUS_ORDER)
                weights[j] = (weights[j] + pd_pair_continuous[j][PD_CONTINUOUS_ORDER - 1 - m]) *
                             pd_nodes[node];
        }
        pd_augmented change;
        real y[PD_STATES];
        pd_config config;
        PD_COMBINE(weights, PD_PAIR_STAGES, stepper->step, stages, &change);
        pd_config_after(&stepper->from, &change, y, &config);
        pd_store_event_values(stepper, node, &config, y + PD_COORDINATES);
        if (PD_TRANSFORMED)
            stepper->increments.of[PD_CLOCK][node - 1] = change.time;
    }
}

/* A trial substep, as integrator.h describes it. */
PD_OUTLINE void pd_pair_substep(const pd_stepper *stepper, real fraction, mask active,
                                pd_substep *substep)
{
    pd_pair_stages stages;
    pd_augmented change;
    pd_point point = substep->point;
    const real step = fraction * stepper->step;
    PD_ROLLED
    for (int i = 0; i < PD_PAIR_STAGES; i++) {
        pd_change_to_stage(step, i, stages, &change);
        pd_rates_at(&stepper->params, &stepper->from, &change, &stages[i]);
    }
    pd_finish_pair_step(stepper, step, stages, &change, &point);
    PD_BLEND(active, &substep->point, &point);
    substep->fraction = pd_select(active, fraction, substep->fraction);
}

#endif

#endif
