/* Differentiates the constraints, and augments the mass matrix with them. */
#include "model/constraints.h"

#include "symbolic/walk.h"

static bool is_rolling(const pd_constraints *constraints, int r)
{
    return constraints->rolling >> r & 1;
}

void pd_derive_constraint_gradients(pd_graph *graph, const pd_dynamics *dynamics, pd_node *roots)
{
    const pd_constraints *constraints = &dynamics->constraints;
    for (int r = 0; r < constraints->count; r++) {
        const pd_node value = roots[PD_CONSTRAINT_VALUE] = constraints->value[r];
        pd_node *at_rest = roots + PD_CONSTRAINT_TIME_DERIVATIVE,
                *gradient = roots + PD_CONSTRAINT_GRADIENT;
        if (is_rolling(constraints, r)) {
            *at_rest = constraints->velocity[r];
            pd_partials(graph, *at_rest, PD_RATE, dynamics->count, gradient);
            pd_substitute(graph, at_rest, 1, PD_RATE, NULL);
        } else {
            pd_partials(graph, value, PD_TIME, 1, at_rest);
            pd_partials(graph, value, PD_COORDINATE, dynamics->count, gradient);
        }
        roots += PD_CONSTRAINT_GRADIENT + dynamics->count;
    }
}

void pd_derive_constraint_rates(pd_graph *graph, const pd_dynamics *dynamics, pd_node *roots)
{
    const pd_constraints *constraints = &dynamics->constraints;
    const pd_node one = PD_ONE;
    const pd_input_direction motion = {{[PD_COORDINATE] = dynamics->physical.dq, [PD_TIME] = &one}};
    pd_differentiate(graph, constraints->value, (size_t)constraints->count, &motion, roots);
    for (int r = 0; r < constraints->bilateral; r++)
        if (is_rolling(constraints, r))
            roots[r] = pd_without_rates(graph, dynamics, constraints->velocity[r]);
}

/* dq/dt = M^-1 (p - a), so its derivative with respect to the momenta, in the direction p, is M^-1
 * p. */
void pd_derive_inverse_mass_product(pd_graph *graph, const pd_dynamics *dynamics, pd_node *roots)
{
    pd_node momenta[PD_MAX_COORDINATES];
    for (int k = 0; k < dynamics->count; k++)
        momenta[k] = pd_input(graph, PD_MOMENTUM, k);
    pd_differentiate(graph, dynamics->physical.dq, (size_t)dynamics->count,
                     &(pd_input_direction){{[PD_MOMENTUM] = momenta}}, roots);
}

/* G' lambda, with the multipliers as inputs. */
static void derive_constraint_force(pd_graph *graph, const pd_dynamics *dynamics, pd_node *force)
{
    const pd_constraints *constraints = &dynamics->constraints;
    pd_node of_values = PD_ZERO, of_velocities = PD_ZERO, by_rate[PD_MAX_COORDINATES];
    for (int r = 0; r < constraints->count; r++) {
        const pd_node multiplier = pd_input(graph, PD_VARIATION, 2 * dynamics->count + 1 + r);
        of_values = pd_add_product(graph, of_values, multiplier, constraints->value[r]);
        if (is_rolling(constraints, r))
            of_velocities =
                pd_add_product(graph, of_velocities, multiplier, constraints->velocity[r]);
    }
    pd_partials(graph, of_values, PD_COORDINATE, dynamics->count, force);
    pd_partials(graph, of_velocities, PD_RATE, dynamics->count, by_rate);
    for (int k = 0; k < dynamics->count; k++)
        force[k] = pd_add(graph, force[k], by_rate[k]);
}

void pd_derive_force_variation(pd_graph *graph, const pd_dynamics *dynamics,
                               const pd_input_direction *variation, pd_node *roots)
{
    derive_constraint_force(graph, dynamics, roots);
    pd_differentiate(graph, roots, (size_t)dynamics->count, variation, roots);
}

void pd_derive_acceleration_variation(pd_graph *graph, const pd_dynamics *dynamics,
                                      const pd_input_direction *variation, pd_node *roots)
{
    const size_t count = (size_t)dynamics->constraints.count;
    const pd_node one = PD_ONE;
    pd_node force[PD_MAX_COORDINATES];
    derive_constraint_force(graph, dynamics, force);
    for (int k = 0; k < dynamics->count; k++)
        force[k] = pd_add(graph, force[k], dynamics->physical.dp[k]);
    const pd_input_direction motion = {
        {[PD_COORDINATE] = dynamics->physical.dq, [PD_MOMENTUM] = force, [PD_TIME] = &one}};
    pd_derive_constraint_rates(graph, dynamics, roots);
    pd_differentiate(graph, roots, count, &motion, roots);
    pd_differentiate(graph, roots, count, variation, roots);
}

void pd_derive_contact_properties(pd_graph *graph, const pd_constraints *constraints,
                                  pd_node *roots)
{
    for (int r = constraints->bilateral; r < constraints->count; r++) {
        *roots++ = pd_magnitude(graph, constraints->value[r]);
        *roots++ = constraints->restitution[r];
    }
}

/* A scale of the expression that depends only on the parameters: its magnitude with q, t and the
 * modes set to 1. */
static pd_node typical_size(pd_graph *graph, pd_node node)
{
    pd_node ones[PD_MAX_SWITCHES];
    for (size_t i = 0; i < PD_COUNT(ones); i++)
        ones[i] = PD_ONE;
    node = pd_magnitude(graph, node);
    pd_substitute(graph, &node, 1, PD_COORDINATE, ones);
    pd_substitute(graph, &node, 1, PD_TIME, ones);
    pd_substitute(graph, &node, 1, PD_MODE, ones);
    return node;
}

/* Any w > 0 is valid. The choice w = trace M / |dg/dq|^2, in typical sizes, keeps M well
 * conditioned. */
void pd_augment_mass_matrix(pd_graph *graph, pd_mechanics *mechanics)
{
    pd_node mass = PD_ZERO;
    for (int k = 0; k < mechanics->count && mechanics->constraints.bilateral > 0; k++)
        mass = pd_add(graph, mass, typical_size(graph, mechanics->mass[k][k]));
    for (int r = 0; r < mechanics->constraints.bilateral; r++) {
        if (is_rolling(&mechanics->constraints, r))
            continue;
        pd_node gradient[PD_MAX_COORDINATES], norm_squared = PD_ZERO;
        pd_partials(graph, mechanics->constraints.value[r], PD_COORDINATE, mechanics->count,
                    gradient);
        for (int k = 0; k < mechanics->count; k++) {
            const pd_node size = typical_size(graph, gradient[k]);
            norm_squared = pd_add_product(graph, norm_squared, size, size);
        }
        const pd_node weight = pd_div(graph, mass, norm_squared);
        const pd_node is_valid = pd_div(graph, weight, weight); /* NaN if w is 0 or infinite */
        pd_add_inertia(graph, pd_apply(graph, PD_IF, is_valid, weight, PD_ONE),
                       mechanics->constraints.value[r], mechanics);
    }
}
