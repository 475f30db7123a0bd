/* What the explicit methods share. They integrate an augmented state, whose rows are the state (q,
 * p) and each tangent vector. All rows are treated alike, so a vector undergoes exactly the
 * derivative of the step. */
#ifndef PD_KERNELS_INTEGRATORS_AUGMENTED_STATE_H
#define PD_KERNELS_INTEGRATORS_AUGMENTED_STATE_H

#include "../constraints/tangent.h"
#include "tangent_vectors.h"

#define PD_EACH_AUGMENTED(r) \
    PD_UNROLL_SMALL          \
    for (int r = 0; r < PD_AUGMENTED; r++)

/* The change of the augmented state since a step's start, or its rate of change. */
typedef struct {
    real of[PD_AUGMENTED][PD_STATES];
    real time, work;
} pd_augmented;

/* The state y and its configuration at from + change. Working with changes keeps their low digits
 * until the one compensated sum at the step's end. */
PD_INLINE void pd_config_after(const pd_point *from, const pd_augmented *change, real *y,
                               pd_config *config)
{
    PD_EACH (v, PD_STATES)
        y[v] = from->y[v] + (from->carry[v] + change->of[0][v]);
    pd_config_set(config, y, pd_time_after(from, change->time));
}

/* An evaluation of the rates at from + change. */
typedef struct {
    const pd_params *params;
    const pd_point *from;
    const pd_augmented *change;
    pd_augmented *rates;
} pd_evaluation;

/* An evaluation is one long chain of dependent operations, which would leave a CPU mostly waiting.
 * So the functions below take `count` of them, and work on each in turn for a few operations. */
#define PD_EACH_EVALUATION(m)  \
    PD_EACH (m, PD_INTERLEAVE) \
        if (m < count)

#if PD_CONSTRAINTS && !PD_FRICTION
/* Adds the active constraints' forces to the rates, and their variations to the vectors' rates.
 * `at` is the augmented state. */
PD_CONSTRAINT_ALGEBRA void pd_add_constraint_forces(const pd_evaluation *evaluations, int count,
                                                    const pd_config *configs,
                                                    const pd_augmented *at)
{
    pd_constraint_eval evals[PD_INTERLEAVE];
    pd_delassus delassus[PD_INTERLEAVE];
    real acceleration[PD_INTERLEAVE][PD_CONSTRAINTS], lambda[PD_INTERLEAVE][PD_CONSTRAINTS];
    PD_EACH_EVALUATION (m) {
        evals[m].params = evaluations[m].params;
        evals[m].config = configs[m];
        pd_model_constraints(evals[m].params, &configs[m], at[m].of[0], (real *)evals[m].g);
        pd_factorise(&evals[m], evals[m].params->active_set, &delassus[m]);
    }
    PD_EACH_EVALUATION (m)
        pd_rate_variation(&evals[m], at[m].of[0] + PD_COORDINATES, evaluations[m].rates->of[0],
                          PD_ONES, acceleration[m]);
    PD_EACH_EVALUATION (m)
        pd_solve_multipliers(&delassus[m], acceleration[m], lambda[m]);
    PD_EACH_EVALUATION (m) {
        const mask constrained = PD_BILATERAL ? PD_ALL_LANES : pd_is_constrained(evals[m].params);
        pd_augmented *rates = evaluations[m].rates;
        real force[PD_COORDINATES];
        PD_EACH_AUGMENTED (r) {
            if (r == 0)
                pd_constraint_force(&evals[m], lambda[m], force);
#if PD_VECTORS
            else
                pd_reaction_variation(&evals[m], &delassus[m], at[m].of[0] + PD_COORDINATES,
                                      lambda[m], at[m].of[r], force);
#endif
            real *rate = rates->of[r] + PD_COORDINATES;
            PD_EACH (k, PD_COORDINATES)
                rate[k] = pd_select(constrained, rate[k] + force[k], rate[k]);
        }
        PD_EACH_CONSTRAINT (r)
            if (PD_CONSTRAINTS_MOVE)
                rates->work = pd_select(lambda[m][r] == 0, rates->work,
                                        rates->work - lambda[m][r] * evals[m].g[r].partial_t);
    }
}
#endif

PD_INLINE void pd_evaluate_rates(const pd_evaluation *evaluations, int count)
{
    pd_augmented at[PD_INTERLEAVE];
    pd_config configs[PD_INTERLEAVE];
    PD_EACH_EVALUATION (m)
        pd_config_after(evaluations[m].from, evaluations[m].change, at[m].of[0], &configs[m]);
    PD_EACH_EVALUATION (m)
        pd_fill_cache(evaluations[m].params, &configs[m]);
    PD_EACH_EVALUATION (m)
        pd_model_dq(evaluations[m].params, &configs[m], at[m].of[0] + PD_COORDINATES,
                    evaluations[m].rates->of[0]);
    PD_EACH_EVALUATION (m) {
        const pd_evaluation *e = &evaluations[m];
        const real *p = at[m].of[0] + PD_COORDINATES;
        real quadratures[2];
        pd_model_dp(e->params, &configs[m], p, e->rates->of[0] + PD_COORDINATES);
        pd_model_quadratures(e->params, &configs[m], p, quadratures);
        e->rates->time = quadratures[0];
        e->rates->work = quadratures[1];
#if PD_VECTORS
        pd_jacobian jacobian;
        pd_jacobian_at(e->params, &configs[m], p, &jacobian);
        for (int j = 0; j < PD_VECTORS; j++) {
            PD_EACH (v, PD_STATES)
                at[m].of[1 + j][v] = e->from->vector[j][v] + e->change->of[1 + j][v];
            PD_EACH_STATE (v)
                e->rates->of[1 + j][v] = pd_jacobian_row(&jacobian, v, at[m].of[1 + j]);
        }
#endif
    }
#if PD_FRICTION
    PD_EACH_EVALUATION (m)
        pd_add_reactions(evaluations[m].params, &configs[m], at[m].of[0] + PD_COORDINATES,
                         evaluations[m].rates->of[0], &evaluations[m].rates->work);
#elif PD_CONSTRAINTS && PD_INLINES_CONSTRAINTS
    pd_add_constraint_forces(evaluations, count, configs, at);
#elif PD_CONSTRAINTS
    PD_EACH_EVALUATION (m)
        if (pd_any(pd_is_constrained(evaluations[m].params)))
            pd_add_constraint_forces(&evaluations[m], 1, &configs[m], &at[m]);
#endif
}

/* The rates at from + change. */
PD_OUTLINE_ON_CPU void pd_rates_at(const pd_params *params, const pd_point *from,
                                   const pd_augmented *change, pd_augmented *PD_RESTRICT rates)
{
    const pd_evaluation evaluation = {params, from, change, rates};
    pd_evaluate_rates(&evaluation, 1);
}

#if PD_INTERLEAVE > 1
/* The same for two steppers, each from its own step's start. */
PD_OUTLINE void pd_interleaved_rates(const pd_stepper *steppers, const pd_augmented *changes,
                                     pd_augmented *PD_RESTRICT first,
                                     pd_augmented *PD_RESTRICT second)
{
    const pd_evaluation evaluations[] = {
        {&steppers[0].params, &steppers[0].from, &changes[0], first},
        {&steppers[1].params, &steppers[1].from, &changes[1], second}};
    pd_evaluate_rates(evaluations, 2);
}
#endif

/* to = from + change, where `duration` takes the place of the change's time. */
PD_INLINE void pd_add_change(const pd_point *from, const pd_augmented *change, real duration,
                             pd_point *to)
{
    PD_EACH (v, PD_STATES)
        pd_point_add(from, v, change->of[0][v], to);
    pd_point_add(from, PD_CLOCK, duration, to);
    if (PD_HAS_WORK)
        pd_point_add(from, PD_WORK, change->work, to);
#if PD_VECTORS
    for (int j = 0; j < PD_VECTORS; j++)
        PD_EACH (v, PD_STATES)
            to->vector[j][v] = from->vector[j][v] + change->of[1 + j][v];
#endif
}

/* change += span * rates, for the coordinates and the time (first = 0), or for the momenta (first =
 * PD_COORDINATES). */
PD_INLINE void pd_move_half(pd_augmented *change, int first, real span, const pd_augmented *rates)
{
    PD_EACH_AUGMENTED (r)
        PD_EACH (k, PD_COORDINATES)
            change->of[r][first + k] =
                pd_fma(span, rates->of[r][first + k], change->of[r][first + k]);
    if (first == 0)
        change->time += span;
}

/* Composing a symmetric method of order 2 over these fractions of the step gives order PD_ORDER
 * (Yoshida, 1990). */
#if PD_ORDER == 2
PD_TABLE scalar pd_yoshida_weights[] = {PD_REAL(1.0)};
#elif PD_ORDER == 4
PD_TABLE scalar pd_yoshida_weights[] = {PD_REAL(1.35120719195965763405),
                                        PD_REAL(-1.70241438391931526810),
                                        PD_REAL(1.35120719195965763405)};
#else
PD_TABLE scalar pd_yoshida_weights[] = {
    PD_REAL(0.78451361047755726382),  PD_REAL(0.23557321335935813368),
    PD_REAL(-1.17767998417887100695), PD_REAL(1.31518632068391121888),
    PD_REAL(-1.17767998417887100695), PD_REAL(0.23557321335935813368),
    PD_REAL(0.78451361047755726382)};
#endif
#define PD_COMPOSED ((int)(sizeof pd_yoshida_weights / sizeof pd_yoshida_weights[0]))

#endif
