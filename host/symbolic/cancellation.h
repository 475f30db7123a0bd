/* Tests an expression at scattered points, which gives strong evidence but no proof. */
#ifndef PD_SYMBOLIC_CANCELLATION_H
#define PD_SYMBOLIC_CANCELLATION_H

#include "symbolic/graph.h"

/* What rounding may leave of terms that cancel, relative to their size. */
#define PD_CANCELLED 0x1p-44

/* Whether the node is 0, or else always below that `share` of its terms, as the power of a Coriolis
 * force is. */
bool pd_cancels(pd_graph *graph, pd_node node, double share);
/* Whether it is clearly above 0 anywhere, for inputs of either sign and of many sizes. */
bool pd_may_be_positive(pd_graph *graph, pd_node node);

#endif
