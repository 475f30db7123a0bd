#include "model/friction.h"

#include <string.h>

#include "symbolic/derivatives.h"
#include "symbolic/walk.h"

static void flow_on_side(pd_graph *graph, const pd_dynamics *dynamics, int j, double side,
                         pd_node *flow)
{
    const size_t n = (size_t)dynamics->count;
    pd_node modes[PD_MAX_SWITCHES];
    for (int i = 0; i < dynamics->switches.count; i++)
        modes[i] = i == j ? pd_literal(graph, side) : pd_input(graph, PD_MODE, i);
    memcpy(flow, dynamics->physical.dq, n * sizeof *flow);
    memcpy(flow + n, dynamics->physical.dp, n * sizeof *flow);
    pd_substitute(graph, flow, 2 * n, PD_MODE, modes);
}

/* The flow below switch j, less that above it. */
static void derive_jump(pd_graph *graph, const pd_dynamics *dynamics, int j, pd_node *jump)
{
    pd_node above[2 * PD_MAX_COORDINATES];
    flow_on_side(graph, dynamics, j, -1, jump);
    flow_on_side(graph, dynamics, j, 1, above);
    for (int v = 0; v < 2 * dynamics->count; v++)
        jump[v] = pd_sub(graph, jump[v], above[v]);
}

/* In a mechanism, only a force may jump. */
static bool can_stick(pd_graph *graph, const pd_dynamics *dynamics, int j)
{
    const pd_node function = dynamics->switches.function[j];
    const pd_input_kind moved = dynamics->is_first_order ? PD_COORDINATE : PD_MOMENTUM;
    if (pd_is_floor(&dynamics->switches, j) || !pd_depends(graph, function, PD_ON(moved)))
        return false;
    pd_node jump[2 * PD_MAX_COORDINATES], effect = PD_ZERO;
    derive_jump(graph, dynamics, j, jump);
    for (int k = 0; k < dynamics->count && !dynamics->is_first_order; k++)
        if (jump[k] != PD_ZERO)
            return false;
    const pd_input_direction along = {
        {[PD_COORDINATE] = jump, [PD_MOMENTUM] = jump + dynamics->count}};
    pd_differentiate(graph, &function, 1, &along, &effect);
    return effect != PD_ZERO;
}

uint64_t pd_sticky_switches(pd_graph *graph, const pd_dynamics *dynamics)
{
    uint64_t sticky = dynamics->switches.slips;
    for (int j = 0; j < dynamics->switches.count; j++)
        sticky |= (uint64_t)can_stick(graph, dynamics, j) << j;
    return sticky;
}

void pd_derive_switch_forces(pd_graph *graph, const pd_dynamics *dynamics, uint64_t sticky,
                             pd_node *roots)
{
    const pd_constraints *constraints = &dynamics->constraints;
    const size_t n = (size_t)dynamics->count, size = pd_switch_force_size(dynamics);
    for (int j = 0, r = constraints->bilateral; j < dynamics->switches.count; j++, roots += size) {
        for (size_t i = 0; i < size; i++)
            roots[i] = PD_ZERO;
        if (!(sticky >> j & 1))
            continue;
        roots[2 * n + 1] = pd_magnitude(graph, dynamics->switches.function[j]);
        if (!(dynamics->switches.slips >> j & 1)) {
            derive_jump(graph, dynamics, j, roots);
            continue;
        }
        pd_partials(graph, constraints->velocity[r], PD_RATE, dynamics->count, roots + n);
        roots[2 * n] = constraints->friction[r++];
    }
}
