#include "model/cones.h"

enum { MOST_DEPTH = 8 };

/* root + rest, or rest - root. */
typedef struct {
    pd_node root, rest;
    bool is_subtracted;
} sum_of_root;

/* False unless all of the sum is fixed but one square root. */
static bool gather(pd_graph *graph, pd_node node, bool minus, int depth, sum_of_root *sum)
{
    const pd_vertex vertex = graph->at[node];
    if (!pd_depends(graph, node, PD_MOVING)) {
        sum->rest = (minus ? pd_sub : pd_add)(graph, sum->rest, node);
        return true;
    }
    if (vertex.operation == PD_SQRT && sum->root == PD_NO_NODE) {
        sum->root = node;
        sum->is_subtracted = minus;
        return true;
    }
    if (depth == MOST_DEPTH)
        return false;
    if (vertex.operation == PD_NEG)
        return gather(graph, vertex.operand[0], !minus, depth + 1, sum);
    return (vertex.operation == PD_ADD || vertex.operation == PD_SUB) &&
           gather(graph, vertex.operand[0], minus, depth + 1, sum) &&
           gather(graph, vertex.operand[1], minus != (vertex.operation == PD_SUB), depth + 1, sum);
}

static pd_node rewritten(pd_graph *graph, pd_node node, int depth)
{
    sum_of_root sum = {PD_NO_NODE, PD_ZERO, false};
    if (gather(graph, node, false, 0, &sum) && sum.root != PD_NO_NODE) {
        const pd_node radius = sum.is_subtracted ? sum.rest : pd_neg(graph, sum.rest);
        const pd_node square = graph->at[sum.root].operand[0];
        const pd_node excess = pd_sub(graph, square, pd_mul(graph, radius, radius));
        const pd_node smooth = pd_div(graph, excess, pd_scale(graph, 2, radius));
        return pd_apply(graph, PD_IF, radius, sum.is_subtracted ? pd_neg(graph, smooth) : smooth,
                        node);
    }
    /* The sign of these follows from the signs of their branches. */
    pd_vertex vertex = graph->at[node];
    const pd_operation operation = vertex.operation;
    if (depth == MOST_DEPTH ||
        (operation != PD_NEG && operation != PD_MIN && operation != PD_MAX && operation != PD_IF))
        return node;
    for (int i = operation == PD_IF; i < pd_operations[operation].operands; i++)
        vertex.operand[i] = rewritten(graph, vertex.operand[i], depth + 1);
    return pd_apply(graph, operation, vertex.operand[0], vertex.operand[1], vertex.operand[2]);
}

pd_node pd_without_cones(pd_graph *graph, pd_node node)
{
    return rewritten(graph, node, 0);
}
