/* The derivative of each operation, and the forward and reverse passes that chain them. */
#include "symbolic/derivatives.h"

#include <math.h>

static pd_node one_minus_square(pd_graph *graph, pd_node x)
{
    return pd_mul(graph, pd_sub(graph, PD_ONE, x), pd_add(graph, PD_ONE, x));
}

static pd_node power_partial(pd_graph *graph, pd_node node, pd_node a, pd_node b, int which)
{
    if (which == 1)
        return pd_mul(graph, node, pd_call(graph, PD_LOG, a));
    return pd_mul(graph, b, pd_apply(graph, PD_POW, a, pd_sub(graph, b, PD_ONE), PD_ZERO));
}

/* The derivative of a smooth node with respect to its operand 0 or 1. */
static pd_node partial(pd_graph *graph, pd_node node, int which)
{
    const pd_node a = graph->at[node].operand[0], b = graph->at[node].operand[1];
    const pd_operation operation = graph->at[node].operation;
    switch (operation) {
    case PD_ADD:
        return PD_ONE;
    case PD_SUB:
        return pd_literal(graph, which ? -1 : 1);
    case PD_NEG:
        return pd_literal(graph, -1);
    case PD_MUL:
        return which ? a : b;
    case PD_DIV:
        return pd_mul(graph, which ? pd_neg(graph, node) : PD_ONE, pd_div(graph, PD_ONE, b));
    case PD_POW:
        return power_partial(graph, node, a, b, which);
    case PD_SIN:
        return pd_call(graph, PD_COS, a);
    case PD_COS:
        return pd_neg(graph, pd_call(graph, PD_SIN, a));
    case PD_TAN:
        return pd_add_product(graph, PD_ONE, node, node);
    case PD_ASIN:
    case PD_ACOS: {
        const pd_node root = pd_call(graph, PD_SQRT, one_minus_square(graph, a));
        return pd_div(graph, pd_literal(graph, operation == PD_ASIN ? 1 : -1), root);
    }
    case PD_ATAN:
        return pd_div(graph, PD_ONE, pd_add_product(graph, PD_ONE, a, a));
    case PD_ATAN2: {
        const pd_node squares = pd_add_product(graph, pd_mul(graph, a, a), b, b);
        return pd_div(graph, which ? pd_neg(graph, a) : b, squares);
    }
    case PD_EXP:
        return node;
    case PD_LOG:
        return pd_div(graph, PD_ONE, a);
    case PD_SQRT:
        return pd_scale(graph, 0.5, pd_div(graph, PD_ONE, node));
    case PD_RSQRT:
        return pd_scale(graph, -0.5, pd_mul(graph, node, pd_mul(graph, node, node)));
    case PD_TANH:
        return one_minus_square(graph, node);
    case PD_SINH:
        return pd_call(graph, PD_COSH, a);
    case PD_COSH:
        return pd_call(graph, PD_SINH, a);
    case PD_ASINH:
        return pd_div(graph, PD_ONE, pd_call(graph, PD_SQRT, pd_add_product(graph, PD_ONE, a, a)));
    case PD_ACOSH:
        return pd_div(graph, PD_ONE,
                      pd_call(graph, PD_SQRT, pd_neg(graph, one_minus_square(graph, a))));
    case PD_ATANH:
        return pd_div(graph, PD_ONE, one_minus_square(graph, a));
    case PD_ERF:
        return pd_scale(graph, M_2_SQRTPI,
                        pd_call(graph, PD_EXP, pd_neg(graph, pd_mul(graph, a, a))));
    case PD_LOG2:
    case PD_LOG10:
        return pd_div(graph, pd_literal(graph, operation == PD_LOG2 ? M_LOG2E : M_LOG10E), a);
    case PD_CBRT:
        return pd_div(graph, PD_ONE, pd_scale(graph, 3, pd_mul(graph, node, node)));
    default: /* sign and floor are constant between their jumps */
        return PD_ZERO;
    }
}

/* The chain rule's factor for one operand. A square x*x gives 2x for operand 0 and nothing for
 * operand 1, which saves an addition. */
static pd_node chain_factor(pd_graph *graph, pd_node node, int which)
{
    const pd_vertex vertex = graph->at[node];
    if (vertex.operation == PD_MUL && vertex.operand[0] == vertex.operand[1])
        return which ? PD_ZERO : pd_scale(graph, 2, vertex.operand[0]);
    return partial(graph, node, which);
}

static bool is_branch(const pd_graph *graph, pd_node node)
{
    return graph->at[node].operation >= PD_ABS;
}

/* `both` where operands 0 and 1 are numbers, and otherwise the derivative of the one that is. */
static pd_node beside_nan(pd_graph *graph, pd_node node, const pd_node derivative[3], pd_node both)
{
    const pd_node a = graph->at[node].operand[0], b = graph->at[node].operand[1];
    const pd_node with_b = pd_pick(graph, pd_is_defined(graph, a), both, derivative[1]);
    return pd_pick(graph, pd_is_defined(graph, b), with_b, derivative[0]);
}

/* The derivative of abs, min, max, if and the like. It selects between the operands' derivatives,
 * rather than multiplying them by 0 and 1, so a NaN in the branch not taken cannot spread. */
static pd_node branch_derivative(pd_graph *graph, pd_node node, const pd_node derivative[3])
{
    const pd_node a = graph->at[node].operand[0], b = graph->at[node].operand[1];
    switch (graph->at[node].operation) {
    case PD_ABS:
        return pd_apply(graph, PD_IF, a, derivative[0], pd_neg(graph, derivative[0]));
    case PD_MIN:
        return pd_apply(graph, PD_IF, pd_sub(graph, b, a), derivative[0], derivative[1]);
    case PD_MAX:
        return pd_apply(graph, PD_IF, pd_sub(graph, a, b), derivative[0], derivative[1]);
    case PD_AND:
        return beside_nan(graph, node, derivative,
                          pd_pick(graph, pd_sub(graph, b, a), derivative[0], derivative[1]));
    case PD_OR:
        return beside_nan(graph, node, derivative,
                          pd_pick(graph, pd_sub(graph, a, b), derivative[0], derivative[1]));
    case PD_FALLBACK:
        return beside_nan(graph, node, derivative, derivative[0]);
    default:
        return pd_apply(graph, graph->at[node].operation, a, derivative[1], derivative[2]);
    }
}

static pd_node chain_rule(pd_graph *graph, pd_node node, const pd_node derivative[3], void *context)
{
    const pd_input_direction *direction = context;
    const pd_vertex vertex = graph->at[node];
    if (vertex.operation == PD_INPUT && direction->along[vertex.kind])
        return direction->along[vertex.kind][vertex.index];
    if (is_branch(graph, node))
        return branch_derivative(graph, node, derivative);
    pd_node sum = PD_ZERO;
    for (int i = 0; i < 2; i++)
        if (derivative[i] != PD_ZERO)
            sum = pd_add_product(graph, sum, chain_factor(graph, node, i), derivative[i]);
    return sum;
}

void pd_differentiate(pd_graph *graph, const pd_node *roots, size_t count,
                      const pd_input_direction *direction, pd_node *derivatives)
{
    pd_input_direction own = *direction;
    for (size_t i = 0; i < count; i++)
        derivatives[i] = roots[i];
    pd_rewrite(graph, derivatives, count, chain_rule, &own);
}

pd_node pd_derivative(pd_graph *graph, pd_memo *memo, pd_node root,
                      const pd_input_direction *direction)
{
    pd_input_direction own = *direction;
    return pd_memo_rewrite(graph, memo, root, chain_rule, &own);
}

/* max(|candidate|, size), or `size` if the candidate is NaN. */
static pd_node larger_size(pd_graph *graph, pd_node candidate, pd_node size)
{
    if (candidate == PD_ZERO)
        return size;
    candidate = pd_call(graph, PD_ABS, candidate);
    return size == PD_ZERO ? candidate : pd_apply(graph, PD_MAX, candidate, size, PD_ZERO);
}

/* A stored sine or cosine also carries the rounding of its angle. */
static pd_node rounding_of_input(pd_graph *graph, pd_node node)
{
    const pd_vertex input = graph->at[node];
    const pd_node size = pd_call(graph, PD_ABS, node);
    if (input.kind != PD_SINE && input.kind != PD_COSINE)
        return size;
    const pd_node slope = pd_input(graph, input.kind == PD_SINE ? PD_COSINE : PD_SINE, input.index);
    return larger_size(graph, pd_mul(graph, slope, pd_input(graph, PD_COORDINATE, input.index)),
                       size);
}

/* A running error bound (Wilkinson), with maxima in place of sums. It is then an estimate and no
 * bound, but does not grow with the length of the formula. */
static pd_node rounding_rule(pd_graph *graph, pd_node node, const pd_node error[3], void *context)
{
    (void)context;
    const pd_vertex vertex = graph->at[node];
    const unsigned rounded = PD_ON(PD_COORDINATE) | PD_ON(PD_MOMENTUM) | PD_ON(PD_TIME) |
                             PD_ON(PD_SINE) | PD_ON(PD_COSINE);
    if (!pd_depends(graph, node, rounded))
        return PD_ZERO;
    if (vertex.operation == PD_NEG || vertex.operation == PD_ABS)
        return error[0];
    if (is_branch(graph, node))
        return branch_derivative(graph, node, error);
    if (vertex.operation == PD_INPUT)
        return rounding_of_input(graph, node);
    /* A product's own rounding is no larger than what its factors bring. */
    pd_node largest = vertex.operation == PD_MUL ? PD_ZERO : pd_call(graph, PD_ABS, node);
    for (int i = 0; i < 2; i++)
        if (error[i] != PD_ZERO)
            largest =
                larger_size(graph, pd_mul(graph, chain_factor(graph, node, i), error[i]), largest);
    return largest;
}

void pd_estimate_rounding(pd_graph *graph, pd_node *roots, size_t count)
{
    pd_rewrite(graph, roots, count, rounding_rule, NULL);
}

/* One forward pass for each input. Used where there are branches, since reverse mode would multiply
 * a NaN in the branch not taken by 0. */
static void forward_gradient(pd_graph *graph, pd_node root, pd_input_kind kind, int count,
                             pd_node *gradient)
{
    for (int i = 0; i < count; i++) {
        pd_node unit[PD_MAX_COORDINATES] = {PD_ZERO};
        unit[i] = PD_ONE;
        pd_input_direction direction = {0};
        direction.along[kind] = unit;
        pd_memo memo = {0};
        gradient[i] = pd_derivative(graph, &memo, root, &direction);
        pd_memo_free(&memo);
    }
}

/* Reverse mode: one pass from the root down gives all partial derivatives, at a small multiple of
 * the cost of the root. */
static void reverse_gradient(pd_graph *graph, const pd_memo *adjoints, pd_node root,
                             pd_input_kind kind, pd_node *gradient)
{
    *pd_memo_at(adjoints, root) = PD_ONE;
    for (size_t i = adjoints->fresh_count; i-- > 0;) {
        const pd_node node = adjoints->fresh[i], adjoint = *pd_memo_at(adjoints, node);
        const pd_vertex vertex = graph->at[node];
        if (vertex.operation == PD_INPUT && vertex.kind == kind)
            gradient[vertex.index] = adjoint;
        for (int which = 0; which < 2; which++) {
            if (!pd_depends(graph, vertex.operand[which], PD_ON(kind)))
                continue;
            pd_node *sum = pd_memo_at(adjoints, vertex.operand[which]);
            *sum = pd_add_product(graph, *sum, adjoint, chain_factor(graph, node, which));
        }
    }
}

void pd_partials(pd_graph *graph, pd_node root, pd_input_kind kind, int count, pd_node *gradient)
{
    for (int i = 0; i < count; i++)
        gradient[i] = PD_ZERO;
    if (!pd_depends(graph, root, PD_ON(kind)))
        return;
    pd_memo adjoints = {0};
    pd_memo_visit(graph, &adjoints, root);
    bool smooth = true;
    for (size_t i = 0; i < adjoints.fresh_count; i++)
        if (is_branch(graph, adjoints.fresh[i]) &&
            pd_depends(graph, adjoints.fresh[i], PD_ON(kind)))
            smooth = false;
    if (!smooth)
        forward_gradient(graph, root, kind, count, gradient);
    else if (!graph->failed)
        reverse_gradient(graph, &adjoints, root, kind, gradient);
    pd_memo_free(&adjoints);
}

pd_node pd_time_partial(pd_graph *graph, pd_node root)
{
    pd_node derivative = PD_ZERO;
    pd_partials(graph, root, PD_TIME, 1, &derivative);
    return derivative;
}
