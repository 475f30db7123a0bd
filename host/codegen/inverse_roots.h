/* Writes 1 / sqrt(x) and x^(-3/2) with pd_rsqrt, which is several times as fast. */
#ifndef PD_CODEGEN_INVERSE_ROOTS_H
#define PD_CODEGEN_INVERSE_ROOTS_H

#include "symbolic/graph.h"

/* Comes after pd_hoist_invariants, which turns quotients into reciprocals. Values change by
 * rounding only. */
void pd_use_inverse_roots(pd_graph *graph, pd_node *roots, size_t count);

#endif
