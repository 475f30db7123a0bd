/* Evaluates the constraints at a configuration, and applies their gradients.
 *
 * Bilateral constraints g(q, t) = 0 come first, and then the contacts, g(q, t) >= 0. With G = dg/dq
 * and one multiplier for each constraint in x, the constraint force (or impulse) is G' x. The
 * active set holds every bilateral constraint and the contacts that are in persistent contact. */
#ifndef PD_KERNELS_CONSTRAINTS_EVALUATION_H
#define PD_KERNELS_CONSTRAINTS_EVALUATION_H

#include "../system/model.h"

#define PD_EACH_CONTACT(r) for (int r = PD_BILATERAL; r < PD_CONSTRAINTS; r++)

/* One constraint, as pd_model_constraints writes it: g, dg/dt at fixed q, and the row of G. */
typedef struct {
    real value, partial_t, gradient[PD_COORDINATES];
} pd_constraint_row;

#if PD_CONSTRAINTS

/* The adaptive method solves for the constraint forces in every stage. With a few bilateral
 * constraints on a small model, that work belongs in the hot loop's registers. */
#if defined(PD_ADAPTIVE) && PD_SMALL && PD_CONTACTS == 0 && !PD_FRICTION
#define PD_INLINES_CONSTRAINTS 1
#define PD_CONSTRAINT_ALGEBRA PD_INLINE
#define PD_UNROLL_CONSTRAINTS PD_UNROLL
#else
#define PD_INLINES_CONSTRAINTS 0
#define PD_CONSTRAINT_ALGEBRA PD_OUTLINE
#define PD_UNROLL_CONSTRAINTS
#endif

#define PD_EACH_CONSTRAINT(r) \
    PD_UNROLL_CONSTRAINTS     \
    for (int r = 0; r < PD_CONSTRAINTS; r++)

/* A configuration, with every constraint evaluated there. */
typedef struct {
    const pd_params *params;
    pd_config config;
    pd_constraint_row g[PD_CONSTRAINTS];
} pd_constraint_eval;

/* Evaluates the constraints without filling the configuration's cache. That is enough for g and G,
 * but not for M^-1 or the flow. */
PD_OUTLINE void pd_eval_set(const pd_params *params, const real *q, pd_double_word time,
                            pd_constraint_eval *eval)
{
    eval->params = params;
    pd_config_set(&eval->config, q, time);
    pd_model_constraints(params, &eval->config, q, (real *)eval->g);
}

/* As pd_eval_set, by incremental rotation to a nearby q. */
PD_INLINE void pd_eval_rotate(const real *q, int degree, pd_constraint_eval *eval)
{
    pd_config_rotate(&eval->config, q, degree);
    pd_model_constraints(eval->params, &eval->config, q, (real *)eval->g);
}

/* Evaluates the constraints and fills the cache. */
PD_INLINE void pd_eval_at(const pd_params *params, const real *q, pd_double_word time,
                          pd_constraint_eval *eval)
{
    pd_eval_set(params, q, time, eval);
    pd_fill_cache(params, &eval->config);
}

/* G v */
PD_INLINE real pd_gradient_dot(const pd_constraint_row *g, const real *v)
{
    return pd_dot_product(g->gradient, v, PD_COORDINATES);
}

/* The sum of |G_k v_k|, which is the scale of the rounding error in G v. */
PD_INLINE real pd_abs_dot(const pd_constraint_row *g, const real *v)
{
    real sum = PD_ZEROS;
    PD_EACH (k, PD_COORDINATES)
        sum += pd_abs(g->gradient[k] * v[k]);
    return sum;
}

/* G' x. A contact with x = 0 is skipped, because its gradient may be NaN. */
PD_INLINE void pd_constraint_force(const pd_constraint_eval *eval, const real *x, real *force)
{
    real sum[PD_COORDINATES];
    PD_EACH (k, PD_COORDINATES)
        sum[k] = PD_ZEROS;
    PD_EACH_CONSTRAINT (r) {
        const mask acts = r < PD_BILATERAL ? PD_ALL_LANES : x[r] != 0;
        if (r < PD_BILATERAL || pd_any(acts))
            PD_EACH (k, PD_COORDINATES)
                sum[k] = pd_select(acts, pd_fma(eval->g[r].gradient[k], x[r], sum[k]), sum[k]);
    }
    PD_EACH (k, PD_COORDINATES)
        force[k] = sum[k];
}

/* M^-1 p */
PD_CONSTRAINT_ALGEBRA void pd_inverse_mass_times(const pd_constraint_eval *eval, const real *p,
                                                 real *v)
{
    pd_model_inverse_mass(eval->params, &eval->config, p, v);
}

/* v = M^-1 G' x: the change of velocity that the impulses x cause. */
PD_INLINE void pd_response(const pd_constraint_eval *eval, const real *x, real *v)
{
    real force[PD_COORDINATES];
    pd_constraint_force(eval, x, force);
    pd_inverse_mass_times(eval, force, v);
}

/* sum += term, for a number per coordinate. */
PD_INLINE void pd_add_to(real *sum, const real *term)
{
    PD_EACH (k, PD_COORDINATES)
        sum[k] += term[k];
}

/* v = dq/dt, and for each constraint dg/dt = G v + (dg/dt at fixed q). */
PD_OUTLINE void pd_constraint_rates(const pd_constraint_eval *eval, const real *p, real *v,
                                    real *rate)
{
    pd_model_dq(eval->params, &eval->config, p, v);
    PD_EACH_CONSTRAINT (r)
        rate[r] = pd_gradient_dot(&eval->g[r], v) + eval->g[r].partial_t;
}

/* The variation of each dg/dt, when (q, p) varies by `change` and t by `time`. */
PD_CONSTRAINT_ALGEBRA void pd_rate_variation(const pd_constraint_eval *eval, const real *p,
                                             const real *change, real time, real *rate_change)
{
    real arguments[PD_ARGUMENTS];
    pd_pack_variation(p, change, time, arguments);
    pd_model_rate_variation(eval->params, &eval->config, arguments, rate_change);
}

/* The flow (dq/dt, dp/dt) without constraint forces, and the resulting d2g/dt2. */
PD_OUTLINE void pd_free_flow(const pd_constraint_eval *eval, const real *p, real *flow,
                             real *acceleration)
{
    pd_model_dq(eval->params, &eval->config, p, flow);
    pd_model_dp(eval->params, &eval->config, p, flow + PD_COORDINATES);
    pd_rate_variation(eval, p, flow, PD_ONES, acceleration);
}

/* Sets `set` to the bilateral constraints. A set of constraints is an array of flags, 1 or 0. */
PD_INLINE void pd_bilateral_set(real *set)
{
    PD_EACH_CONSTRAINT (r)
        set[r] = pd_splat((scalar)(r < PD_BILATERAL));
}

/* The lanes whose active set is not empty. */
PD_INLINE mask pd_is_constrained(const pd_params *params)
{
    mask constrained = PD_NO_LANES;
    PD_EACH_CONSTRAINT (r)
        constrained |= params->active_set[r] > 0;
    return constrained;
}

#endif

#endif
