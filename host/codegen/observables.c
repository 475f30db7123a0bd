#include "codegen/observables.h"

#include <math.h>
#include <string.h>

#include "symbolic/walk.h"

static void add_switch(const pd_graph *graph, pd_node function, pd_observable_roots *roots)
{
    const pd_node *known = roots->at_node + roots->at_node_count - roots->switch_count;
    for (size_t i = 0; i < roots->switch_count; i++)
        if (known[i] == function)
            return;
    if (roots->switch_count == PD_MAX_OBSERVED_SWITCHES ||
        !pd_depends(graph, function, PD_MOVING & ~PD_ON(PD_MODE)) ||
        pd_is(graph, function, PD_AND) || pd_is(graph, function, PD_OR))
        return;
    roots->at_node[roots->at_node_count++] = function;
    roots->switch_count++;
}

/* Appends functions that are 0 wherever one of the first `count` observables may jump or have a
 * kink. */
static void add_switches(pd_graph *graph, size_t count, pd_observable_roots *roots)
{
    pd_walk walk = pd_walk_from(graph, roots->at_node, count);
    for (pd_node i = 0; i < walk.count; i++) {
        const pd_vertex vertex = graph->at[walk.order[i]];
        const pd_operation operation = vertex.operation;
        const pd_node a = vertex.operand[0], b = vertex.operand[1];
        if (operation == PD_ABS || operation == PD_SIGN || operation == PD_IF ||
            operation == PD_CBRT || operation == PD_ATAN2) {
            add_switch(graph, a, roots);
        } else if (operation == PD_MIN || operation == PD_MAX) {
            add_switch(graph, pd_sub(graph, a, b), roots);
        } else if (operation == PD_FLOOR) {
            add_switch(graph, pd_call(graph, PD_SIN, pd_scale(graph, M_PI, a)), roots);
        } else if (operation == PD_AND || operation == PD_OR) {
            add_switch(graph, a, roots);
            add_switch(graph, b, roots);
        }
    }
    pd_walk_free(&walk);
}

/* Makes an argument of each coordinate, momentum and rate that the observables use, and appends it
 * to the node values. Argument 0 is left for the time. */
static pd_node make_argument(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    pd_observable_roots *roots = context;
    const pd_input_kind kind = graph->at[node].kind;
    if (!pd_is(graph, node, PD_INPUT) || kind < PD_COORDINATE || kind > PD_RATE)
        return pd_rebuild(graph, node, operand);
    roots->at_node[roots->at_node_count++] = node;
    return pd_input(graph, PD_VARIATION, (int)roots->argument_count++);
}

static void restate(pd_graph *graph, const pd_dynamics *dynamics, pd_time_frame frame,
                    pd_node *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        nodes[i] = pd_without_rates(graph, dynamics, nodes[i]);
    pd_restate_in_duration(graph, frame, nodes, count);
}

void pd_derive_observables(pd_graph *graph, const pd_dynamics *dynamics, pd_time_frame frame,
                           pd_node clock, const pd_observables *observables,
                           pd_observable_roots *roots)
{
    const size_t integrands = pd_observables_before(observables, PD_MAXIMUM);
    const size_t followed = pd_observables_before(observables, PD_FINAL);
    *roots = (pd_observable_roots){.at_report_count = observables->count[PD_FINAL] +
                                                      observables->count[PD_AT_SAMPLES]};
    memcpy(roots->at_report, observables->nodes + followed,
           roots->at_report_count * sizeof(pd_node));
    if (roots->at_report_count > 0)
        restate(graph, dynamics, frame, roots->at_report, roots->at_report_count);
    if (followed == 0)
        return;

    pd_node *outer = roots->from_arguments;
    for (size_t j = 0; j < followed; j++)
        outer[j] = roots->at_node[roots->at_node_count++] =
            j < pd_observables_before(observables, PD_MINIMUM)
                ? observables->nodes[j]
                : pd_neg(graph, observables->nodes[j]);
    add_switches(graph, followed, roots);
    const size_t time_at = roots->at_node_count++;
    roots->argument_count = 1;
    pd_rewrite(graph, outer, followed, make_argument, roots);
    restate(graph, dynamics, frame, roots->at_node, roots->at_node_count);
    roots->at_node[time_at] = pd_input(graph, PD_TIME, 0);
    pd_substitute(graph, &clock, 1, PD_WEIGHT, &(pd_node){PD_ONE});
    roots->at_node[roots->at_node_count++] = clock;

    pd_restate_in_duration(graph, frame, outer, followed);
    pd_substitute(graph, outer, followed, PD_TIME, &(pd_node){pd_input(graph, PD_VARIATION, 0)});
    for (size_t j = 0; j < integrands; j++)
        outer[followed + j] = pd_magnitude(graph, outer[j]);
    roots->from_arguments_count = followed + integrands;
}
