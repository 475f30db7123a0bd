/* Expressions as one graph, in which equal subexpressions are the same node.
 *
 * A node's operands always have smaller numbers than the node, so a loop over the numbers visits
 * operands first, and no pass needs recursion. Once the graph is full or memory runs out, `failed`
 * stays set and every new node is zero: builders check only at their end. */
#ifndef PD_MODEL_GRAPH_H
#define PD_MODEL_GRAPH_H

#include "base/error.h"
#include "model/operations.h"

typedef int32_t pd_node;
enum { PD_NO_NODE = -1, PD_ZERO = 0, PD_ONE = 1 };
enum { PD_MAX_COORDINATES = 32, PD_MAX_NODES = 1 << 20 };

typedef enum {
    PD_QUANTITY, /* fixed for a member: a parameter or a starting value */
    PD_COORDINATE,
    PD_MOMENTUM,
    PD_RATE,
    PD_TIME,
    PD_LEVEL,  /* the starting energy */
    PD_MODE,   /* +1 or -1: which side of a switch the motion is on */
    PD_TURNS,  /* whole turns taken out of a coordinate */
    PD_SINE,   /* of a coordinate */
    PD_COSINE, /* likewise */
    PD_WEIGHT, /* a stage's share of the step, by which the kernel's rates are multiplied */
    PD_VARIATION,
    PD_INPUT_KINDS
} pd_input_kind;

/* Sets of input kinds. */
#define PD_ON(kind) (1U << (kind))
#define PD_MOVING (~PD_ON(PD_QUANTITY))

typedef struct {
    pd_operation operation;
    pd_node operand[3];
    double value;       /* of a number */
    pd_input_kind kind; /* of an input */
    int index;
    unsigned depends; /* the kinds of input below it */
} pd_vertex;

typedef struct {
    pd_vertex *at;
    pd_node count, capacity;
    uint32_t *table; /* open addressing, of size 2 * capacity */
    bool failed;
} pd_graph;

/* Returns false when memory runs out. */
bool pd_graph_init(pd_graph *graph);
void pd_graph_free(pd_graph *graph);

pd_node pd_literal(pd_graph *graph, double value);
pd_node pd_input(pd_graph *graph, pd_input_kind kind, int index);
/* Folds numbers and drops what does nothing. Unused operands are PD_ZERO. */
pd_node pd_apply(pd_graph *graph, pd_operation operation, pd_node a, pd_node b, pd_node c);

static inline pd_node pd_call(pd_graph *graph, pd_operation operation, pd_node a)
{
    return pd_apply(graph, operation, a, PD_ZERO, PD_ZERO);
}

static inline pd_node pd_neg(pd_graph *graph, pd_node a)
{
    return pd_call(graph, PD_NEG, a);
}

static inline pd_node pd_add(pd_graph *graph, pd_node a, pd_node b)
{
    return pd_apply(graph, PD_ADD, a, b, PD_ZERO);
}

static inline pd_node pd_sub(pd_graph *graph, pd_node a, pd_node b)
{
    return pd_apply(graph, PD_SUB, a, b, PD_ZERO);
}

static inline pd_node pd_mul(pd_graph *graph, pd_node a, pd_node b)
{
    return pd_apply(graph, PD_MUL, a, b, PD_ZERO);
}

static inline pd_node pd_div(pd_graph *graph, pd_node a, pd_node b)
{
    return pd_apply(graph, PD_DIV, a, b, PD_ZERO);
}

static inline pd_node pd_scale(pd_graph *graph, double factor, pd_node a)
{
    return pd_mul(graph, pd_literal(graph, factor), a);
}

/* sum + a b */
static inline pd_node pd_add_product(pd_graph *graph, pd_node sum, pd_node a, pd_node b)
{
    return pd_add(graph, sum, pd_mul(graph, a, b));
}

static inline bool pd_depends(const pd_graph *graph, pd_node node, unsigned kinds)
{
    return (graph->at[node].depends & kinds) != 0;
}

static inline bool pd_is(const pd_graph *graph, pd_node node, pd_operation operation)
{
    return graph->at[node].operation == operation;
}

/* Whether a node takes an operation of its own in the kernel. A sign is folded into its user. */
static inline bool pd_is_computed(const pd_graph *graph, pd_node node)
{
    return pd_depends(graph, node, PD_MOVING) && !pd_is(graph, node, PD_INPUT) &&
           !pd_is(graph, node, PD_NEG);
}

#endif
