/* The derivatives of constraint impulses, which tangent vectors need, and the projection of a
 * tangent vector onto the constraints. */
#ifndef PD_KERNELS_CONSTRAINTS_TANGENT_H
#define PD_KERNELS_CONSTRAINTS_TANGENT_H

#include "solve.h"

#if PD_CONSTRAINTS && PD_VECTORS

/* The variation of G' x, where x varies by `x_change`, q by `change` and the time by `time`. */
PD_OUTLINE void pd_force_variation(const pd_constraint_eval *eval, const real *x,
                                   const real *x_change, const real *change, real time, real *force)
{
    real arguments[PD_ARGUMENTS + PD_CONSTRAINTS], variation[PD_COORDINATES];
    pd_pack_variation(change, change, time, arguments);
    PD_EACH_CONSTRAINT (r)
        arguments[PD_ARGUMENTS + r] = x[r];
    pd_model_force_variation(eval->params, &eval->config, arguments, variation);
    pd_constraint_force(eval, x_change, force);
    pd_add_to(force, variation);
}

/* The variation of the force G' lambda that keeps d2g/dt2 = 0 for the factorised constraints, when
 * (q, p) varies by `change`. */
PD_OUTLINE void pd_reaction_variation(const pd_constraint_eval *eval, const pd_delassus *delassus,
                                      const real *p, const real *lambda, const real *change,
                                      real *force)
{
    real arguments[PD_ARGUMENTS + PD_CONSTRAINTS], excess[PD_CONSTRAINTS],
        lambda_change[PD_CONSTRAINTS];
    pd_pack_variation(p, change, PD_ZEROS, arguments);
    PD_EACH_CONSTRAINT (r)
        arguments[PD_ARGUMENTS + r] = lambda[r];
    pd_model_acceleration_variation(eval->params, &eval->config, arguments, excess);
    pd_solve_multipliers(delassus, excess, lambda_change);
    pd_force_variation(eval, lambda, lambda_change, change, PD_ZEROS, force);
}

/* An impulse x of the factorised constraints, which multiplied their dg/dt by -restitution. */
typedef struct {
    const pd_constraint_eval *eval;
    const pd_delassus *delassus;
    const real *x, *p_before, *p_after;
    real restitution;
} pd_impulse;

/* The variation of the impulse G' x, for a neighbouring orbit that receives it `time` later and
 * whose state differs by `change`. The variation of x follows from that of the impact law: (dg/dt
 * after) + restitution (dg/dt before) = 0. */
PD_OUTLINE void pd_impulse_variation(const pd_impulse *impulse, const real *change, real time,
                                     real *force)
{
    const pd_constraint_eval *eval = impulse->eval;
    real before[PD_CONSTRAINTS], excess[PD_CONSTRAINTS], varied[PD_STATES];
    real x_change[PD_CONSTRAINTS] = {0};
    pd_force_variation(eval, impulse->x, x_change, change, time, force);
    PD_EACH (v, PD_STATES)
        varied[v] = v < PD_COORDINATES ? change[v] : change[v] + force[v - PD_COORDINATES];
    pd_rate_variation(eval, impulse->p_before, change, time, before);
    pd_rate_variation(eval, impulse->p_after, varied, time, excess);
    PD_EACH_CONTACT (r)
        excess[r] = pd_fma(impulse->restitution, before[r], excess[r]);
    pd_solve_multipliers(impulse->delassus, excess, x_change);
    pd_force_variation(eval, impulse->x, x_change, change, time, force);
}

/* Projects a tangent vector so that the variations of g and of dg/dt vanish for the chosen
 * constraints. The correction is the least in the metric of the mass matrix. */
PD_OUTLINE void pd_project_vector(const pd_constraint_eval *eval, const real *chosen, const real *p,
                                  real *vector)
{
    real excess[PD_CONSTRAINTS], x[PD_CONSTRAINTS], force[PD_COORDINATES], move[PD_COORDINATES];
    pd_delassus delassus;
    PD_EACH_CONSTRAINT (r) /* a constraint on the rates leaves q free */
        x[r] = PD_IN(PD_ROLLING, r) ? PD_ZEROS : chosen[r];
    pd_factorise(eval, x, &delassus);
    PD_EACH_CONSTRAINT (r)
        excess[r] = pd_gradient_dot(&eval->g[r], vector);
    pd_solve_multipliers(&delassus, excess, x);
    pd_response(eval, x, move);
    pd_add_to(vector, move);

    if (PD_ROLLING)
        pd_factorise(eval, chosen, &delassus);
    pd_rate_variation(eval, p, vector, PD_ZEROS, excess);
    pd_solve_multipliers(&delassus, excess, x);
    pd_constraint_force(eval, x, force);
    pd_add_to(vector + PD_COORDINATES, force);
}

#endif

#endif
