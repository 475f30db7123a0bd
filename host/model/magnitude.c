#include "model/magnitude.h"

#include "model/walk.h"

static pd_node magnitude(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    (void)context;
    switch (graph->at[node].operation) {
    case PD_ADD:
    case PD_SUB:
        return pd_add(graph, operand[0], operand[1]);
    case PD_MUL:
        if (graph->at[node].operand[0] != graph->at[node].operand[1])
            return pd_mul(graph, operand[0], operand[1]);
        return node;
    case PD_NEG:
        return operand[0];
    case PD_SIN:
    case PD_COS:
        return PD_ONE;
    default:
        return pd_call(graph, PD_ABS, node);
    }
}

pd_node pd_magnitude(pd_graph *graph, pd_node node)
{
    pd_rewrite(graph, &node, 1, magnitude, NULL);
    return node;
}
