/* Recognises an expression whose terms cancel, such as the power of a Coriolis force. */
#ifndef PD_SYMBOLIC_CANCELLATION_H
#define PD_SYMBOLIC_CANCELLATION_H

#include "symbolic/graph.h"

/* Whether the node is 0, or else comes to rounding error at each of some scattered points, while
 * its terms do not. That is strong evidence, but no proof. */
bool pd_cancels(pd_graph *graph, pd_node node);

#endif
