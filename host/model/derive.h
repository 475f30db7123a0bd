/* Exact derivatives. Applying them twice gives second derivatives. */
#ifndef PD_MODEL_DERIVE_H
#define PD_MODEL_DERIVE_H

#include "model/memo.h"

/* How the inputs change: input i of a kind by along[kind][i]. A NULL row stays put. */
typedef struct {
    const pd_node *along[PD_INPUT_KINDS];
} pd_direction;

/* The derivative of each root in one direction. */
void pd_differentiate(pd_graph *graph, const pd_node *roots, size_t count,
                      const pd_direction *direction, pd_node *derivatives);

/* Likewise for one root at a time. `changes` keeps to one direction, and spares what they share. */
pd_node pd_derivative(pd_graph *graph, pd_memo *changes, pd_node root,
                      const pd_direction *direction);

/* The derivatives of `root` by the first `count` inputs of one kind. */
void pd_partials(pd_graph *graph, pd_node root, pd_input_kind kind, int count, pd_node *gradient);

#endif
