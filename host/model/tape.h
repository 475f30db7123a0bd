/* Evaluates expressions on the host, again and again. */
#ifndef PD_MODEL_TAPE_H
#define PD_MODEL_TAPE_H

#include "model/graph.h"
#include "model/twofold.h"

/* The values of the inputs: input i of a kind is of[kind][i]. */
typedef struct {
    const double *of[PD_INPUT_KINDS];
} pd_inputs;

typedef struct pd_tape pd_tape;

/* NULL when memory runs out. The tape does not refer to the graph, and serves one thread. */
pd_tape *pd_tape_create(pd_graph *graph, const pd_node *roots, size_t count);
void pd_tape_free(pd_tape *tape);

/* Returns the roots' values, which last until the next call. What depends on quantities alone is
 * computed again only when one of them has changed. */
const double *pd_tape_run(pd_tape *tape, const pd_inputs *inputs);

/* The first root's value to some 30 digits, where each input is the sum of its two parts. A kind
 * that `low` lacks has no second part. */
pd_twofold pd_tape_run_twofold(pd_tape *tape, const pd_inputs *high, const pd_inputs *low);

#endif
