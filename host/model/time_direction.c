/* Restates the equations in the duration s since the start, which is the kernels' clock.
 *
 * Forwards, t = t0 + s. Backwards, t = t0 - s, and the momenta are replaced by their opposites:
 * H(q, -p, t0 - s) then generates the motion in s. Merely negating the flow would make the mass
 * matrix negative, which the contacts' solver does not allow. */
#include "model/dynamics.h"

#include "symbolic/walk.h"

void pd_restate_in_duration(pd_graph *graph, pd_time_frame frame, pd_node *nodes, size_t count)
{
    if (frame.start == 0 && !frame.is_backward)
        return;
    const pd_node time = (frame.is_backward ? pd_sub : pd_add)(
        graph, pd_literal(graph, frame.start), pd_input(graph, PD_TIME, 0));
    pd_substitute(graph, nodes, count, PD_TIME, &time);
    if (!frame.is_backward)
        return;
    pd_node opposite[PD_MAX_COORDINATES];
    for (int k = 0; k < PD_MAX_COORDINATES; k++)
        opposite[k] = pd_neg(graph, pd_input(graph, PD_MOMENTUM, k));
    pd_substitute(graph, nodes, count, PD_MOMENTUM, opposite);
}

/* As pd_restate_in_duration, for time derivatives of quantities that keep their sign. */
static void restate_rates(pd_graph *graph, pd_time_frame frame, pd_node *rates, size_t count)
{
    pd_restate_in_duration(graph, frame, rates, count);
    for (size_t i = 0; frame.is_backward && i < count; i++)
        rates[i] = pd_neg(graph, rates[i]);
}

static void restate_flow(pd_graph *graph, pd_time_frame frame, size_t n, pd_vector_field *flow)
{
    restate_rates(graph, frame, flow->dq, n);
    pd_restate_in_duration(graph, frame, flow->dp, n);
}

static void restate_velocities(pd_graph *graph, pd_time_frame frame, pd_constraints *constraints)
{
    pd_node opposite[PD_MAX_COORDINATES];
    for (int k = 0; frame.is_backward && k < PD_MAX_COORDINATES; k++)
        opposite[k] = pd_neg(graph, pd_input(graph, PD_RATE, k));
    if (frame.is_backward)
        pd_substitute(graph, constraints->velocity, (size_t)constraints->count, PD_RATE, opposite);
    restate_rates(graph, frame, constraints->velocity, (size_t)constraints->count);
}

pd_dynamics pd_dynamics_in_duration(pd_graph *graph, const pd_dynamics *dynamics,
                                    pd_time_frame frame)
{
    pd_dynamics result = *dynamics;
    const size_t n = (size_t)result.count;
    pd_restate_in_duration(graph, frame, &result.energy, 1);
    restate_rates(graph, frame, &result.power, 1);
    restate_flow(graph, frame, n, &result.physical);
    restate_flow(graph, frame, n, &result.transformed.flow);
    pd_restate_in_duration(graph, frame, result.transformed.on_shell_dp, n);
    pd_restate_in_duration(graph, frame, result.switches.function, (size_t)result.switches.count);
    pd_restate_in_duration(graph, frame, result.constraints.value,
                           (size_t)result.constraints.count);
    restate_velocities(graph, frame, &result.constraints);
    return result;
}
