#include "model/switches.h"

#include <float.h>

#include "model/memo.h"

/* How far cancel and freeze_peaks descend. Shared subexpressions could otherwise take for ever. */
enum { MOST_DEPTH = 8 };

static pd_node mode_for(pd_graph *graph, pd_node margin, pd_switches *switches)
{
    if (pd_is(graph, margin, PD_INPUT) && graph->at[margin].kind == PD_MODE)
        return margin;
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

/* ---- A frozen branch runs a little past its switch, so it must have a value there ---- */

static pd_node replace(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    const pd_node *pair = context;
    return node == pair[0] ? pair[1] : pd_rebuild(graph, node, operand);
}

typedef struct {
    pd_switches *switches;
    bool has_roots;
    pd_memo replacements, reflections; /* each root is tried against each switch */
} freezer;

/* A sign is shared out among a node's users, so it is the node under the sign that is sought. */
static pd_node replaced(pd_graph *graph, freezer *f, pd_node node, pd_node from, pd_node to)
{
    const bool is_signed = pd_is(graph, from, PD_NEG);
    pd_node *pair = f->replacements.topic;
    pair[0] = is_signed ? pd_neg(graph, from) : from;
    pair[1] = is_signed ? pd_neg(graph, to) : to;
    return pd_memo_rewrite(graph, &f->replacements, node, replace, pair);
}

static bool vanishes_with(pd_graph *graph, freezer *f, pd_node node, pd_node margin)
{
    return replaced(graph, f, node, margin, PD_ZERO) == PD_ZERO;
}

static bool is_root(const pd_graph *graph, pd_node node)
{
    return pd_is(graph, node, PD_SQRT) || pd_is(graph, node, PD_POW);
}

/* On its own side the margin is its size. The offset keeps the slope finite at the switch. */
static pd_node reflect_root(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    freezer *f = context;
    const pd_node margin = f->reflections.topic[0];
    if (!is_root(graph, node) || !vanishes_with(graph, f, operand[0], margin))
        return pd_rebuild(graph, node, operand);
    const pd_node size = pd_call(graph, PD_ABS, margin), offset = pd_literal(graph, FLT_MIN);
    const pd_node base = replaced(graph, f, operand[0], margin, pd_add(graph, size, offset));
    return pd_rebuild(graph, node, (pd_node[]){base, operand[1], PD_ZERO});
}

/* `branch`, which holds where `margin` is positive. */
static pd_node continued(pd_graph *graph, freezer *f, pd_node branch, pd_node margin)
{
    f->reflections.topic[0] = margin;
    return f->has_roots ? pd_memo_rewrite(graph, &f->reflections, branch, reflect_root, f) : branch;
}

static pd_node choose(pd_graph *graph, freezer *f, pd_node margin, pd_node above, pd_node below)
{
    if (!pd_depends(graph, margin, PD_MOVING) || f->switches->too_many)
        return pd_apply(graph, PD_IF, margin, above, below);
    above = continued(graph, f, above, margin);
    below = continued(graph, f, below, pd_neg(graph, margin));
    return pd_apply(graph, PD_IF, mode_for(graph, margin, f->switches), above, below);
}

/* A root that reaches zero at a switch, such as max(x, 0)^1.5, moves into its branches. */
static pd_node freeze_root(pd_graph *graph, freezer *f, pd_node node, const pd_node operand[3])
{
    f->has_roots = true;
    for (int j = 0; j < f->switches->count && pd_depends(graph, operand[0], PD_ON(PD_MODE)); j++) {
        const pd_node mode = pd_input(graph, PD_MODE, j), margin = f->switches->margin[j];
        pd_node above[3] = {replaced(graph, f, operand[0], mode, PD_ONE), operand[1]};
        pd_node below[3] = {replaced(graph, f, operand[0], mode, PD_ZERO), operand[1]};
        if (above[0] == below[0] || !vanishes_with(graph, f, above[0], margin) ||
            !vanishes_with(graph, f, below[0], margin))
            continue;
        above[0] = pd_rebuild(graph, node, above);
        return choose(graph, f, margin, above[0], pd_rebuild(graph, node, below));
    }
    return pd_rebuild(graph, node, operand);
}

/* The product `node` with `factor` taken out, or PD_NO_NODE if that is none of its factors. */
static pd_node cancel(pd_graph *graph, pd_node node, pd_node factor, int depth)
{
    if (node == factor)
        return PD_ONE;
    const pd_vertex vertex = graph->at[node];
    const int factors =
        vertex.operation == PD_MUL ? 2 : vertex.operation == PD_NEG || vertex.operation == PD_DIV;
    for (int i = 0; i < factors && depth < MOST_DEPTH; i++) {
        pd_node operand[3] = {vertex.operand[0], vertex.operand[1]};
        operand[i] = cancel(graph, operand[i], factor, depth + 1);
        if (operand[i] != PD_NO_NODE)
            return pd_rebuild(graph, node, operand);
    }
    return PD_NO_NODE;
}

/* x/abs(x) is the usual way to write a sign, and would be 0/0 just where it switches. */
static pd_node freeze_quotient(pd_graph *graph, pd_node node, const pd_node operand[3])
{
    const pd_vertex divisor = graph->at[operand[1]];
    if (pd_is(graph, graph->at[node].operand[1], PD_ABS) && divisor.operation == PD_IF) {
        const pd_node rest = cancel(graph, operand[0], divisor.operand[1], 0);
        if (rest != PD_NO_NODE)
            return pd_apply(graph, PD_IF, divisor.operand[0], rest, pd_neg(graph, rest));
    }
    return pd_rebuild(graph, node, operand);
}

static pd_node freeze(pd_graph *graph, pd_node node, const pd_node operand[3], void *f)
{
    const pd_node a = operand[0], b = operand[1];
    if (!pd_depends(graph, node, PD_MOVING))
        return node;
    switch (graph->at[node].operation) {
    case PD_ABS:
        return choose(graph, f, a, a, pd_neg(graph, a));
    case PD_MIN:
        return choose(graph, f, pd_sub(graph, a, b), b, a);
    case PD_MAX:
        return choose(graph, f, pd_sub(graph, a, b), a, b);
    case PD_IF:
        return choose(graph, f, a, b, operand[2]);
    case PD_SQRT:
    case PD_POW:
        return freeze_root(graph, f, node, operand);
    case PD_DIV:
        return freeze_quotient(graph, node, operand);
    default:
        return pd_rebuild(graph, node, operand);
    }
}

pd_node pd_freeze_branches(pd_graph *graph, pd_node node, pd_switches *switches)
{
    freezer f = {.switches = switches};
    pd_rewrite(graph, &node, 1, freeze, &f);
    pd_memo_free(&f.replacements);
    pd_memo_free(&f.reflections);
    return node;
}

/* ---- Conditions ---- */

static pd_node freeze_peaks(pd_graph *graph, pd_node node, bool negated, int depth,
                            pd_switches *switches)
{
    const pd_vertex vertex = graph->at[node];
    const pd_operation operation = vertex.operation;
    if (operation == PD_ABS && !negated)
        return pd_call(graph, PD_ABS, pd_freeze_branches(graph, vertex.operand[0], switches));
    const bool keeps_valleys = operation == PD_NEG || operation == PD_ADD || operation == PD_SUB ||
                               operation == (negated ? PD_MIN : PD_MAX);
    if (!keeps_valleys || depth == MOST_DEPTH)
        return pd_freeze_branches(graph, node, switches);

    pd_node operand[3] = {PD_ZERO};
    for (int i = 0; i < pd_operations[operation].operands; i++) {
        const bool flips = operation == PD_NEG || (operation == PD_SUB && i == 1);
        operand[i] = freeze_peaks(graph, vertex.operand[i], negated != flips, depth + 1, switches);
    }
    return pd_rebuild(graph, node, operand);
}

pd_node pd_freeze_peaks(pd_graph *graph, pd_node margin, pd_switches *switches)
{
    return freeze_peaks(graph, margin, false, 0, switches);
}
