/* The equations of motion as expressions, and the steps that derive them:
 *
 *   model file -> pd_mechanics -> Legendre transform -> pd_dynamics -> time transformation */
#ifndef PD_MODEL_DYNAMICS_H
#define PD_MODEL_DYNAMICS_H

#include "model/discontinuities.h"

enum { PD_MAX_CONSTRAINTS = 64 };
/* With more coordinates, the adjugate of M costs more than a time transformation saves. */
enum { PD_MAX_TRANSFORMED_COORDINATES = 3 };

/* Functions g(q, t): first the `bilateral` constraints g = 0, then the contacts' gaps g >= 0. Only
 * contacts have a restitution and a friction.
 *
 * A `velocity` is affine in the rates. A contact's is its slip. A constraint in the set `rolling`
 * holds its velocity at 0, and has the value 0. */
typedef struct {
    int bilateral, count;
    pd_node value[PD_MAX_CONSTRAINTS], restitution[PD_MAX_CONSTRAINTS];
    pd_node velocity[PD_MAX_CONSTRAINTS], friction[PD_MAX_CONSTRAINTS];
    uint64_t rolling;
} pd_constraints;

static inline int pd_contact_count(const pd_constraints *constraints)
{
    return constraints->count - constraints->bilateral;
}

/* The system as its model file states it, with branches frozen: a Hamiltonian, or, with v = dq/dt,
 *
 *   L = v' mass v / 2 + linear . v - potential */
typedef struct {
    int count;           /* of coordinates */
    pd_node hamiltonian; /* or PD_NO_NODE */
    pd_node mass[PD_MAX_COORDINATES][PD_MAX_COORDINATES];
    pd_node linear[PD_MAX_COORDINATES];
    pd_node potential;
    pd_node force[PD_MAX_COORDINATES]; /* generalised applied forces */
    pd_switches switches;
    pd_constraints constraints;
} pd_mechanics;

/* The derivatives of q, p and t with respect to the independent variable tau.
 * In physical time, tau = t and dt = 1. */
typedef struct {
    pd_node dq[PD_MAX_COORDINATES], dp[PD_MAX_COORDINATES], dt;
} pd_vector_field;

/* The equations in the fictitious time of poincare_time_transformation.c. `flow` and `on_shell_dp`
 * include the factor PD_WEIGHT. */
typedef struct {
    bool exists;
    bool is_clock;          /* dt/dtau is the model's own `clock` */
    bool has_energy_factor; /* steps also shorten where the kinetic energy is large */
    pd_node determinant;    /* of the mass matrix */
    pd_vector_field flow;
    pd_node min_frequency_squared; /* for the initial step selection: a lower bound, or 0 */
    pd_node on_shell_dp[PD_MAX_COORDINATES]; /* flow.dp less a term that is 0 where H = E */
    pd_node factor, k0; /* K = factor * k0, except with a clock; `factor` includes PD_WEIGHT */
} pd_time_transformation;

/* The transformed equations in units of a member's own mass and energy, in which no term is far
 * above 1. They are polynomials in the momenta, the sines and the cosines. */
typedef struct {
    pd_time_transformation transformed; /* `exists` only for some models with the energy factor */
    pd_node momentum_unit, time_unit;
    pd_node largest_determinant; /* small if some mass is */
    pd_node step_factor;         /* a step in these units is this many times as long */
} pd_dimensionless_dynamics;

/* Hamilton's equations and their properties. The nodes are functions of q, p, t and the modes. */
typedef struct {
    int count;
    pd_node energy;
    pd_node power; /* dH/dt, due to applied forces and explicit time */
    pd_vector_field physical;
    pd_time_transformation transformed;
    pd_dimensionless_dynamics dimensionless;
    pd_switches switches;
    pd_constraints constraints;
    pd_node potential; /* PD_NO_NODE if a Hamiltonian was given; the next two are then unset */
    pd_node pivot[PD_MAX_COORDINATES];    /* D in the factorisation M = L D L' */
    pd_node diagonal[PD_MAX_COORDINATES]; /* of M */
    bool is_first_order;                  /* dq/dt is given, and H, p and dp/dt are 0 */
    bool never_gains_energy;              /* no explicit time, applied forces or discontinuities */
    bool is_conservative;                 /* never_gains_energy, and no contacts */
    bool has_velocity_forces; /* an applied force depends on rates or momenta; or is_first_order */
    bool is_separable;        /* H = T(p) + V(q) */
} pd_dynamics;

/* ---- legendre_transform.c ---- */

/* Fills in mass, linear and potential. Returns false if L is not quadratic in the rates. */
bool pd_split_lagrangian(pd_graph *graph, pd_node lagrangian, pd_mechanics *mechanics);

/* Adds inertia * (dx/dt)^2 / 2 to the Lagrangian, for a position or angle x(q, t). */
void pd_add_inertia(pd_graph *graph, pd_node inertia, pd_node x, pd_mechanics *mechanics);

/* The kinetic momenta M v = p - linear. */
void pd_kinetic_momenta(pd_graph *graph, const pd_mechanics *mechanics, pd_node *kinetic);

/* Simplifies the Lagrangian in place, and derives H, dq/dt, dp/dt and dH/dt from it, without
 * applied forces. dp/dt and dH/dt still contain the rates as inputs. */
void pd_legendre_transform(pd_graph *graph, pd_mechanics *mechanics, pd_dynamics *dynamics);

/* ---- dynamics.c ---- */

/* Fills in all of `dynamics` but the time transformation. */
void pd_derive_dynamics(pd_graph *graph, pd_mechanics *mechanics, pd_dynamics *dynamics);

/* Whether constraint or contact r may move a body that is at rest, and so do work. */
bool pd_does_constraint_move(pd_graph *graph, const pd_constraints *constraints, int r);

/* Returns `node` with the rates expressed in terms of the momenta. */
pd_node pd_without_rates(pd_graph *graph, const pd_dynamics *dynamics, pd_node node);

/* ---- poincare_time_transformation.c ---- */

/* Fills in dynamics->transformed, if the transformation applies and saves work. `initial_energy` is
 * the quantity that holds a member's energy. */
void pd_transform_time(pd_graph *graph, pd_mechanics *mechanics, pd_node initial_energy,
                       pd_dynamics *dynamics);

typedef pd_node pd_hessian[2 * PD_MAX_TRANSFORMED_COORDINATES][2 * PD_MAX_TRANSFORMED_COORDINATES];

/* The Hessian in (q, p), where H = E, of K; or, if `is_physical`, that of H times dt/dtau. */
void pd_derive_hessian(pd_graph *graph, int n, const pd_time_transformation *transformed,
                       bool is_physical, pd_hessian hessian);

/* Fills in dynamics->transformed for dt = clock dtau, in a system whose energy is conserved. */
void pd_transform_by_clock(pd_graph *graph, pd_node clock, pd_dynamics *dynamics);

/* ---- time_direction.c ---- */

typedef struct {
    double start;
    bool is_backward;
} pd_time_frame;

/* Rewrites functions of (q, p, t) in the variables of pd_dynamics_in_duration. */
void pd_restate_in_duration(pd_graph *graph, pd_time_frame frame, pd_node *nodes, size_t count);
/* The equations in the duration since the start. Backwards, their momenta have the opposite sign.
 */
pd_dynamics pd_dynamics_in_duration(pd_graph *graph, const pd_dynamics *dynamics,
                                    pd_time_frame frame);

/* ---- mirror_symmetry.c ---- */

/* Whether negating the initial (q, p) provably negates the whole computed motion and the `count`
 * `angles`, bit for bit, and leaves the energy unchanged. */
bool pd_is_mirror_symmetric(pd_graph *graph, const pd_dynamics *dynamics, const pd_node *angles,
                            size_t count);

#endif
