/* Passes over the part of a graph that some roots reach. */
#ifndef PD_MODEL_WALK_H
#define PD_MODEL_WALK_H

#include "model/graph.h"

typedef struct {
    pd_node count;
    pd_node *order; /* the nodes reached, operands first */
    pd_node *uses; /* by node, for all that existed: how many roots and reached nodes refer to it */
} pd_walk;

/* When memory runs out, the graph fails and the walk is empty. */
pd_walk pd_walk_from(pd_graph *graph, const pd_node *roots, size_t count);
void pd_walk_free(pd_walk *walk);
/* Puts operands first. */
void pd_sort_nodes(pd_node *nodes, size_t count);

/* A zeroed item for each node so far, for the caller to free; or NULL, as the graph fails. */
void *pd_per_node(pd_graph *graph, size_t size);

/* Gives the node that takes the place of `node`, whose operands have become `operand`. */
typedef pd_node pd_rule(pd_graph *graph, pd_node node, const pd_node operand[3], void *context);

/* The rule that changes nothing but the operands. */
pd_node pd_rebuild(pd_graph *graph, pd_node node, const pd_node operand[3]);
void pd_rewrite(pd_graph *graph, pd_node *roots, size_t count, pd_rule *rule, void *context);

/* Replaces input i of one kind by values[i], or by zero if `values` is NULL. */
void pd_substitute(pd_graph *graph, pd_node *roots, size_t count, pd_input_kind kind,
                   const pd_node *values);

/* The operations that evaluating the roots takes, less those that are fixed for a member. */
size_t pd_cost(pd_graph *graph, const pd_node *roots, size_t count);

#endif
