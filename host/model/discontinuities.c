/* Freezes branches, and regularises event functions. */
#include "model/discontinuities.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "symbolic/factors.h"
#include "symbolic/memo.h"
#include "symbolic/overflow.h"

/* The depth of the recursive searches here, which are exponential in shared subexpressions. */
enum { MAX_DEPTH = 8 };

typedef struct {
    pd_switches *switches;
    pd_node written[PD_MAX_SWITCHES]; /* the switching functions, before pd_avoid_overflow */
    bool has_roots;
    pd_memo replacements, reflections; /* memoised: each root is tested against each switch */
} freezer;

/* Returns the mode input of a switching function, and registers the function if it is new. */
static pd_node mode_for(pd_graph *graph, freezer *f, pd_node written, bool is_floor)
{
    if (pd_is(graph, written, PD_INPUT) && graph->at[written].kind == PD_MODE)
        return written;
    pd_switches *switches = f->switches;
    const pd_node function = pd_avoid_overflow(graph, written);
    int found = 0;
    while (found < switches->count &&
           (switches->function[found] != function || pd_is_floor(switches, found) != is_floor ||
            switches->slips >> found & 1))
        found++;
    if (found == PD_MAX_SWITCHES) {
        switches->too_many = true;
        return PD_ONE;
    }
    if (found == switches->count)
        switches->function[switches->count++] = function;
    switches->floors |= (uint64_t)is_floor << found;
    f->written[found] = written;
    return pd_input(graph, PD_MODE, found);
}

/* ---- A frozen branch is evaluated slightly past its switch, so it must be defined there ---- */

static pd_node replace(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    const pd_node *pair = context;
    return node == pair[0] ? pair[1] : pd_rebuild(graph, node, operand);
}

/* Returns `node` with `from` replaced by `to`. The graph moves negations outwards, so for from = -x
 * it is x that must be replaced, by -to. */
static pd_node replaced(pd_graph *graph, freezer *f, pd_node node, pd_node from, pd_node to)
{
    const bool is_signed = pd_is(graph, from, PD_NEG);
    pd_node *pair = f->replacements.topic;
    pair[0] = is_signed ? pd_neg(graph, from) : from;
    pair[1] = is_signed ? pd_neg(graph, to) : to;
    return pd_memo_rewrite(graph, &f->replacements, node, replace, pair);
}

static bool vanishes_with(pd_graph *graph, freezer *f, pd_node node, pd_node function)
{
    return replaced(graph, f, node, function, PD_ZERO) == PD_ZERO;
}

static bool is_root(const pd_graph *graph, pd_node node)
{
    return pd_is(graph, node, PD_SQRT) || pd_is(graph, node, PD_POW);
}

/* In a root whose base vanishes with the switching function s, replaces s by |s| + FLT_MIN. On the
 * branch's own side s = |s|, and past the switch the root stays real. The offset keeps the
 * derivative finite at s = 0. */
static pd_node reflect_root(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    freezer *f = context;
    const pd_node function = f->reflections.topic[0];
    if (!is_root(graph, node) || !vanishes_with(graph, f, operand[0], function))
        return pd_rebuild(graph, node, operand);
    const pd_node size = pd_call(graph, PD_ABS, function), offset = pd_literal(graph, FLT_MIN);
    const pd_node base = replaced(graph, f, operand[0], function, pd_add(graph, size, offset));
    return pd_rebuild(graph, node, (pd_node[]){base, operand[1], PD_ZERO});
}

/* Continues `branch`, which is valid where function > 0, to the other side. */
static pd_node continued(pd_graph *graph, freezer *f, pd_node branch, pd_node function)
{
    f->reflections.topic[0] = function;
    return f->has_roots ? pd_memo_rewrite(graph, &f->reflections, branch, reflect_root, f) : branch;
}

/* The conditions v > 0 and v < 0 on a velocity share one switch, so that the motion can stick to
 * it.
 */
static bool opposes_known_velocity(pd_graph *graph, const pd_switches *switches, pd_node function)
{
    if (!pd_depends(graph, function, PD_ON(PD_RATE) | PD_ON(PD_MOMENTUM)))
        return false;
    for (int j = 0; j < switches->count; j++)
        if (!((switches->floors | switches->slips) >> j & 1) &&
            switches->function[j] == pd_neg(graph, function))
            return true;
    return false;
}

/* function > 0 ? above : below, selected by a mode if the function varies along the motion. */
static pd_node choose(pd_graph *graph, freezer *f, pd_node function, pd_node above, pd_node below)
{
    if (!pd_depends(graph, function, PD_MOVING) || f->switches->too_many)
        return pd_apply(graph, PD_IF, function, above, below);
    above = continued(graph, f, above, function);
    below = continued(graph, f, below, pd_neg(graph, function));
    if (opposes_known_velocity(graph, f->switches, function))
        return pd_apply(graph, PD_IF, mode_for(graph, f, pd_neg(graph, function), false), below,
                        above);
    return pd_apply(graph, PD_IF, mode_for(graph, f, function, false), above, below);
}

/* Moves a root or power into the branches of its base, if the base vanishes at their switch: max(x,
 * 0)^1.5 becomes if(x > 0, x^1.5, 0). Each branch can then be continued. */
static pd_node freeze_root(pd_graph *graph, freezer *f, pd_node node, const pd_node operand[3])
{
    f->has_roots = true;
    for (int j = 0; j < f->switches->count && pd_depends(graph, operand[0], PD_ON(PD_MODE)); j++) {
        if (pd_is_floor(f->switches, j))
            continue;
        const pd_node mode = pd_input(graph, PD_MODE, j), function = f->written[j];
        pd_node above[3] = {replaced(graph, f, operand[0], mode, PD_ONE), operand[1]};
        pd_node below[3] = {replaced(graph, f, operand[0], mode, PD_ZERO), operand[1]};
        if (above[0] == below[0] || !vanishes_with(graph, f, above[0], function) ||
            !vanishes_with(graph, f, below[0], function))
            continue;
        above[0] = pd_rebuild(graph, node, above);
        return choose(graph, f, function, above[0], pd_rebuild(graph, node, below));
    }
    return pd_rebuild(graph, node, operand);
}

/* Cancels x in x/abs(x), the usual way to write a sign, which would be 0/0 at the switch. */
static pd_node freeze_quotient(pd_graph *graph, pd_node node, const pd_node operand[3])
{
    const pd_vertex divisor = graph->at[operand[1]];
    if (pd_is(graph, graph->at[node].operand[1], PD_ABS) && divisor.operation == PD_IF) {
        const pd_node rest = pd_cancel(graph, operand[0], divisor.operand[1]);
        if (rest != PD_NO_NODE)
            return pd_apply(graph, PD_IF, divisor.operand[0], rest, pd_neg(graph, rest));
    }
    return pd_rebuild(graph, node, operand);
}

/* Whether the node is constant from one discontinuity to the next. */
static bool is_stepwise(const pd_graph *graph, pd_node node)
{
    return !pd_depends(graph, node, PD_MOVING & ~PD_ON(PD_MODE));
}

/* A mode has only two sides, and so no 0 for an argument that rests there. The sign is therefore
 * moved inwards to the parts that can rest, as in max(x, 0), floor(t) or k x. */
static pd_node freeze_sign(pd_graph *graph, freezer *f, pd_node node, int depth)
{
    if (is_stepwise(graph, node))
        return pd_call(graph, PD_SIGN, node);
    const pd_vertex vertex = graph->at[node];
    const pd_node *operand = vertex.operand;
    const bool has_factor = vertex.operation == PD_MUL &&
                            (is_stepwise(graph, operand[0]) || is_stepwise(graph, operand[1]));
    if (depth == MAX_DEPTH ||
        !(has_factor || vertex.operation == PD_NEG || vertex.operation == PD_IF))
        return choose(graph, f, node, PD_ONE, pd_literal(graph, -1));
    pd_node signs[3] = {operand[0]};
    for (int i = vertex.operation == PD_IF; i < pd_operations[vertex.operation].operands; i++)
        signs[i] = freeze_sign(graph, f, operand[i], depth + 1);
    return pd_rebuild(graph, node, signs);
}

/* `node` where the condition holds, and NaN elsewhere. */
static pd_node only_where(pd_graph *graph, pd_node condition, pd_node node)
{
    return pd_pick(graph, condition, node, pd_literal(graph, NAN));
}

/* Freezes `and` as min, and `or` as max. While an operand is NaN, the mode selects it, and the
 * exact form gives the value. Where a guard such as x > 0 turns true, the mode is then already on
 * the guarded comparison, and the guard's own zero is no event. */
static pd_node freeze_logic(pd_graph *graph, freezer *f, pd_node node, const pd_node operand[3])
{
    const pd_node a = operand[0], b = operand[1];
    const bool is_or = pd_is(graph, node, PD_OR);
    const pd_node towards_a = pd_literal(graph, is_or ? 1 : -1);
    pd_node function = pd_pick(graph, pd_is_defined(graph, a), pd_sub(graph, a, b), towards_a);
    function = pd_pick(graph, pd_is_defined(graph, b), function, pd_neg(graph, towards_a));
    const pd_node frozen = choose(graph, f, function, is_or ? a : b, is_or ? b : a);
    if (!graph->at[node].may_be_nan)
        return frozen;
    const pd_node with_a = only_where(graph, pd_is_defined(graph, a), frozen);
    const pd_node with_both = only_where(graph, pd_is_defined(graph, b), with_a);
    return pd_apply(graph, PD_FALLBACK, with_both, pd_rebuild(graph, node, operand), PD_ZERO);
}

static pd_node freeze(pd_graph *graph, pd_node node, const pd_node operand[3], void *f)
{
    const pd_node a = operand[0], b = operand[1];
    if (!pd_depends(graph, node, PD_MOVING))
        return node;
    switch (graph->at[node].operation) {
    case PD_ABS:
        return choose(graph, f, a, a, pd_neg(graph, a));
    case PD_SIGN:
        return freeze_sign(graph, f, a, 0);
    case PD_FLOOR:
        return mode_for(graph, f, a, true);
    case PD_MIN:
        return choose(graph, f, pd_sub(graph, a, b), b, a);
    case PD_MAX:
        return choose(graph, f, pd_sub(graph, a, b), a, b);
    case PD_IF:
        return choose(graph, f, a, b, operand[2]);
    case PD_AND:
    case PD_OR:
        return freeze_logic(graph, f, node, operand);
    case PD_SQRT:
    case PD_POW:
        return freeze_root(graph, f, node, operand);
    case PD_DIV:
        return freeze_quotient(graph, node, operand);
    default:
        return pd_rebuild(graph, node, operand);
    }
}

static pd_node freeze_all(pd_graph *graph, pd_node node, pd_switches *switches)
{
    freezer f = {.switches = switches};
    memcpy(f.written, switches->function, sizeof f.written);
    pd_rewrite(graph, &node, 1, freeze, &f);
    pd_memo_free(&f.replacements);
    pd_memo_free(&f.reflections);
    return node;
}

typedef pd_node freezing(pd_graph *graph, pd_node node, pd_switches *switches);

/* Freezes the roots of squares too, if there is room for their switches. Otherwise they are left to
 * the error control. */
static pd_node with_roots_of_squares(pd_graph *graph, pd_node node, pd_switches *switches,
                                     freezing *method)
{
    const pd_switches before = *switches;
    const pd_node with_abs = pd_reveal_abs(graph, node), frozen = method(graph, with_abs, switches);
    if (!switches->too_many || with_abs == node)
        return frozen;
    *switches = before;
    return method(graph, node, switches);
}

pd_node pd_freeze_branches(pd_graph *graph, pd_node node, pd_switches *switches)
{
    return pd_avoid_overflow(graph, with_roots_of_squares(graph, node, switches, freeze_all));
}

/* ---- Event functions ---- */

/* `negated` says that the node enters the event function with a minus sign, which turns its valleys
 * into peaks. */
static pd_node freeze_peaks(pd_graph *graph, pd_node node, bool negated, int depth,
                            pd_switches *switches)
{
    const pd_vertex vertex = graph->at[node];
    const pd_operation operation = vertex.operation;
    if (operation == PD_ABS && !negated)
        return pd_call(graph, PD_ABS, freeze_all(graph, vertex.operand[0], switches));
    const bool keeps_valleys = operation == PD_NEG || operation == PD_ADD || operation == PD_SUB ||
                               operation == (negated ? PD_MIN : PD_MAX) ||
                               operation == (negated ? PD_AND : PD_OR);
    if (!keeps_valleys || depth == MAX_DEPTH)
        return freeze_all(graph, node, switches);

    pd_node operand[3] = {PD_ZERO};
    for (int i = 0; i < pd_operations[operation].operands; i++) {
        const bool flips = operation == PD_NEG || (operation == PD_SUB && i == 1);
        operand[i] = freeze_peaks(graph, vertex.operand[i], negated != flips, depth + 1, switches);
    }
    return pd_rebuild(graph, node, operand);
}

static pd_node freeze_all_peaks(pd_graph *graph, pd_node node, pd_switches *switches)
{
    return freeze_peaks(graph, node, false, 0, switches);
}

/* Makes if, min and max NaN where the operand that would decide them is. pd_min and pd_max already
 * keep a NaN in their second operand. */
static pd_node spread_nan(pd_graph *graph, pd_node node, const pd_node operand[3], void *context)
{
    (void)context;
    const pd_node rebuilt = pd_rebuild(graph, node, operand);
    if (!pd_is(graph, node, PD_IF) && !pd_is(graph, node, PD_MIN) && !pd_is(graph, node, PD_MAX))
        return rebuilt;
    return pd_pick(graph, pd_is_defined(graph, operand[0]), rebuilt, operand[0]);
}

/* A mode, or the squaring of a root, hides a NaN. And a frozen branch, such as the first of if(x >
 * 0, log(x), 0), may be NaN past its switch. So the function as written decides what is NaN. */
static pd_node freeze_event(pd_graph *graph, pd_node event, pd_switches *switches, freezing *method)
{
    const pd_node frozen =
        pd_avoid_overflow(graph, with_roots_of_squares(graph, event, switches, method));
    if (!graph->at[event].may_be_nan)
        return frozen;
    pd_rewrite(graph, &event, 1, spread_nan, NULL);
    return pd_apply(graph, PD_FALLBACK, frozen, pd_avoid_overflow(graph, event), PD_ZERO);
}

pd_node pd_freeze_peaks(pd_graph *graph, pd_node event, pd_switches *switches)
{
    return freeze_event(graph, event, switches, freeze_all_peaks);
}

pd_node pd_freeze_surface(pd_graph *graph, pd_node surface, pd_switches *switches)
{
    const pd_node frozen = freeze_event(graph, surface, switches, freeze_all);
    if (!pd_is(graph, frozen, PD_FALLBACK))
        return frozen;
    /* The motion goes on after a crossing, so no root in the exact form may be squared. */
    const pd_node smooth = graph->at[frozen].operand[0], exact = graph->at[frozen].operand[1];
    const pd_node kept = only_where(graph, pd_is_defined(graph, exact), exact);
    return pd_apply(graph, PD_FALLBACK, smooth, kept, PD_ZERO);
}

/* rest + root, or rest - root. */
typedef struct {
    pd_node root, rest;
    bool is_subtracted;
} sum_of_root;

/* Adds the node to `sum`, or subtracts it if `minus`. Returns false unless every term but one
 * square root is constant for a member. */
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
    if (depth == MAX_DEPTH)
        return false;
    if (vertex.operation == PD_NEG)
        return gather(graph, vertex.operand[0], !minus, depth + 1, sum);
    return (vertex.operation == PD_ADD || vertex.operation == PD_SUB) &&
           gather(graph, vertex.operand[0], minus, depth + 1, sum) &&
           gather(graph, vertex.operand[1], minus != (vertex.operation == PD_SUB), depth + 1, sum);
}

/* The smooth replacement of rest + root or rest - root, or PD_NO_NODE if the node is neither. */
static pd_node without_root(pd_graph *graph, pd_node node, bool only_subtracted)
{
    sum_of_root sum = {PD_NO_NODE, PD_ZERO, false};
    if (!gather(graph, node, false, 0, &sum) || sum.root == PD_NO_NODE ||
        (only_subtracted && !sum.is_subtracted))
        return PD_NO_NODE;
    const pd_node radius = sum.is_subtracted ? sum.rest : pd_neg(graph, sum.rest);
    const pd_node square = graph->at[sum.root].operand[0];
    const pd_node excess = pd_sub(graph, square, pd_mul(graph, radius, radius));
    const pd_node smooth = pd_div(graph, excess, pd_scale(graph, 2, radius));
    return pd_apply(graph, PD_IF, radius, sum.is_subtracted ? pd_neg(graph, smooth) : smooth, node);
}

/* The exact form of a PD_FALLBACK keeps its NaNs, except in an exit sqrt(A) < R. That holds before
 * A turns negative, and must not be lost if both happen in one step. */
static pd_node regularise_exact_form(pd_graph *graph, pd_node node, int depth)
{
    const pd_vertex vertex = graph->at[node];
    if (vertex.operation == PD_OR && depth < MAX_DEPTH) {
        const pd_node first = regularise_exact_form(graph, vertex.operand[0], depth + 1);
        return pd_apply(graph, PD_OR, first,
                        regularise_exact_form(graph, vertex.operand[1], depth + 1), PD_ZERO);
    }
    const pd_node smooth = without_root(graph, node, true);
    return smooth == PD_NO_NODE ? node : smooth;
}

static pd_node regularise(pd_graph *graph, pd_node node, int depth)
{
    const pd_node smooth = without_root(graph, node, false);
    if (smooth != PD_NO_NODE)
        return smooth;
    /* The sign of -a, or of a choice, follows from the signs of its branches, so those can be
     * regularised separately. */
    const pd_operation operation = graph->at[node].operation;
    pd_node operand[3];
    memcpy(operand, graph->at[node].operand, sizeof operand);
    if (operation == PD_FALLBACK) {
        operand[0] = regularise(graph, operand[0], depth);
        operand[1] = regularise_exact_form(graph, operand[1], depth);
    } else if (operation == PD_SELECT && isnan(graph->at[operand[2]].value)) { /* only_where */
        operand[1] = regularise(graph, operand[1], depth);
    } else if (depth < MAX_DEPTH &&
               (operation == PD_NEG || (operation >= PD_MIN && operation <= PD_OR))) {
        for (int i = operation == PD_IF; i < pd_operations[operation].operands; i++)
            operand[i] = regularise(graph, operand[i], depth + 1);
    }
    return pd_rebuild(graph, node, operand);
}

pd_node pd_regularise_event_function(pd_graph *graph, pd_node node)
{
    return regularise(graph, node, 0);
}
