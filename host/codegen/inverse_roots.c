#include "codegen/inverse_roots.h"

#include "symbolic/walk.h"

static bool is_root_of(const pd_graph *graph, pd_node root, pd_node square)
{
    return pd_is(graph, root, PD_SQRT) && graph->at[root].operand[0] == square;
}

static pd_node replace_reciprocal(pd_graph *graph, pd_node node, const pd_node operand[3],
                                  void *context)
{
    (void)context;
    if (!pd_is(graph, node, PD_DIV) || operand[0] != PD_ONE || !pd_depends(graph, node, PD_MOVING))
        return pd_rebuild(graph, node, operand);
    const pd_vertex divisor = graph->at[operand[1]];
    if (divisor.operation == PD_SQRT)
        return pd_call(graph, PD_RSQRT, divisor.operand[0]);
    for (int i = 0; i < 2 && divisor.operation == PD_MUL; i++)
        if (is_root_of(graph, divisor.operand[1 - i], divisor.operand[i])) {
            const pd_node inverse = pd_call(graph, PD_RSQRT, divisor.operand[i]);
            return pd_mul(graph, inverse, pd_mul(graph, inverse, inverse));
        }
    return pd_rebuild(graph, node, operand);
}

void pd_use_inverse_roots(pd_graph *graph, pd_node *roots, size_t count)
{
    pd_rewrite(graph, roots, count, replace_reciprocal, NULL);
}
