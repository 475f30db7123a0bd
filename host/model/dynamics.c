/* Hamilton's equations with applied forces Q, from either a Hamiltonian or a Lagrangian:
 *
 *   dq/dt = dH/dp,    dp/dt = -dH/dq + Q,    power = (partial dH/dt) + Q . dq/dt */
#include "model/dynamics.h"

#include "symbolic/derivatives.h"
#include "symbolic/matrix.h"
#include "symbolic/walk.h"

static void hamiltons_equations(pd_graph *graph, pd_node hamiltonian, pd_dynamics *dynamics)
{
    dynamics->energy = hamiltonian;
    dynamics->potential = PD_NO_NODE;
    pd_partials(graph, hamiltonian, PD_MOMENTUM, dynamics->count, dynamics->physical.dq);
    pd_partials(graph, pd_neg(graph, hamiltonian), PD_COORDINATE, dynamics->count,
                dynamics->physical.dp);
    dynamics->power = pd_time_partial(graph, hamiltonian);
}

pd_node pd_without_rates(pd_graph *graph, const pd_dynamics *dynamics, pd_node node)
{
    pd_substitute(graph, &node, 1, PD_RATE, dynamics->physical.dq);
    return node;
}

bool pd_does_constraint_move(pd_graph *graph, const pd_constraints *constraints, int r)
{
    pd_node at_rest = constraints->velocity[r];
    pd_substitute(graph, &at_rest, 1, PD_RATE, NULL);
    return at_rest != PD_ZERO || pd_depends(graph, constraints->value[r], PD_ON(PD_TIME));
}

void pd_derive_dynamics(pd_graph *graph, pd_mechanics *mechanics, pd_dynamics *dynamics)
{
    const int n = mechanics->count;
    *dynamics = (pd_dynamics){
        .count = n, .switches = mechanics->switches, .constraints = mechanics->constraints};
    pd_vector_field *flow = &dynamics->physical;
    if (mechanics->hamiltonian == PD_NO_NODE)
        pd_legendre_transform(graph, mechanics, dynamics);
    else
        hamiltons_equations(graph, mechanics->hamiltonian, dynamics);

    for (int i = 0; i < n; i++)
        flow->dp[i] = pd_add(graph, flow->dp[i], mechanics->force[i]);
    flow->dt = PD_ONE;
    pd_substitute(graph, flow->dp, (size_t)n, PD_RATE, flow->dq);
    pd_substitute(graph, dynamics->switches.function, (size_t)dynamics->switches.count, PD_RATE,
                  flow->dq);
    const pd_node applied_power = pd_dot_of(graph, n, mechanics->force, flow->dq);
    dynamics->power =
        pd_without_rates(graph, dynamics, pd_add(graph, dynamics->power, applied_power));

    dynamics->never_gains_energy = dynamics->power == PD_ZERO && dynamics->switches.count == 0;
    for (int r = 0; r < dynamics->constraints.count; r++)
        dynamics->never_gains_energy &= !pd_does_constraint_move(graph, &dynamics->constraints, r);
    dynamics->is_separable = true;
    for (int i = 0; i < n; i++) {
        dynamics->never_gains_energy &= mechanics->force[i] == PD_ZERO;
        dynamics->has_velocity_forces |=
            pd_depends(graph, mechanics->force[i], PD_ON(PD_RATE) | PD_ON(PD_MOMENTUM));
        dynamics->is_separable &= !pd_depends(graph, flow->dq[i], PD_ON(PD_COORDINATE)) &&
                                  !pd_depends(graph, flow->dp[i], PD_ON(PD_MOMENTUM));
    }
    dynamics->is_conservative =
        dynamics->never_gains_energy && pd_contact_count(&dynamics->constraints) == 0;
}
