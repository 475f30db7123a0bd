#include "model/switches.h"

#include "model/walk.h"

static pd_node mode_for(pd_graph *graph, pd_node margin, pd_switches *switches)
{
    int found = 0;
    while (found < switches->count && switches->margin[found] != margin)
        found++;
    if (found == PD_MAX_SWITCHES) {
        switches->too_many = true;
        return PD_ONE;
    }
    if (found == switches->count)
        switches->margin[switches->count++] = margin;
    return pd_input(graph, PD_MODE, found);
}

static pd_node choose(pd_graph *graph, pd_node margin, pd_node above, pd_node below,
                      pd_switches *switches)
{
    if (pd_depends(graph, margin, PD_MOVING))
        margin = mode_for(graph, margin, switches);
    return pd_apply(graph, PD_IF, margin, above, below);
}

static pd_node freeze(pd_graph *graph, pd_node node, const pd_node operand[3], void *switches)
{
    const pd_node a = operand[0], b = operand[1];
    if (!pd_depends(graph, node, PD_MOVING))
        return node;
    switch (graph->at[node].operation) {
    case PD_ABS:
        return choose(graph, a, a, pd_neg(graph, a), switches);
    case PD_MIN:
        return choose(graph, pd_sub(graph, a, b), b, a, switches);
    case PD_MAX:
        return choose(graph, pd_sub(graph, a, b), a, b, switches);
    case PD_IF:
        return choose(graph, a, b, operand[2], switches);
    default:
        return pd_rebuild(graph, node, operand);
    }
}

pd_node pd_freeze_branches(pd_graph *graph, pd_node node, pd_switches *switches)
{
    pd_rewrite(graph, &node, 1, freeze, switches);
    return node;
}
