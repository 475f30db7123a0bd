/* For passes that are made again and again over one graph. Those of walk.h take time in proportion
 * to the whole graph, and these only to the nodes that they have not met before. */
#ifndef PD_MODEL_MEMO_H
#define PD_MODEL_MEMO_H

#include "model/walk.h"

/* A node for each node that was met. Starts as {0}. */
typedef struct {
    struct pd_memo_slot *slots;
    size_t count, capacity;
    pd_node topic[2]; /* may be changed between calls: each topic has values of its own */
    pd_node *met;     /* the latest nodes to be met, operands first */
    size_t met_count;
} pd_memo;

/* Leaves it empty, with the same topic. */
void pd_memo_free(pd_memo *memo);

/* Meets the new nodes that `root` reaches, whose values start as PD_ZERO. When memory runs out, the
 * graph fails and none is listed. */
void pd_memo_meet(pd_graph *graph, pd_memo *memo, pd_node root);
/* The value of a node that has been met. */
pd_node *pd_memo_at(const pd_memo *memo, pd_node node);

/* As pd_rewrite. A topic must keep to one rule and context, and the rule must not use this memo. */
pd_node pd_memo_rewrite(pd_graph *graph, pd_memo *memo, pd_node root, pd_rule *rule, void *context);

#endif
