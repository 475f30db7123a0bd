/* Expressions as Fourier series in the coordinates. That form is unique, so sin^2 + cos^2 turns
 * into 1 and c1 c2 + s1 s2 into cos(q1 - q2) without any rule that knows them. */
#ifndef PD_MODEL_HARMONICS_H
#define PD_MODEL_HARMONICS_H

#include "model/graph.h"

/* Replaces each root by its series, where that is cheaper to evaluate. */
void pd_simplify_harmonics(pd_graph *graph, pd_node *roots, size_t count);

/* What is fixed for a member of a function that stays within `swing` of `mean`. */
typedef struct {
    pd_node mean, swing;
} pd_range;

/* False if no bounds are known. For the potential of a chain of pendulums they are exact. */
bool pd_find_range(pd_graph *graph, pd_node node, pd_range *range);

/* A lower bound, fixed for a member, on `potential` wherever `angle` is an odd multiple of pi; or
 * PD_NO_NODE if none is known. For a chain of pendulums it is the exact minimum. */
pd_node pd_upright_floor(pd_graph *graph, pd_node potential, pd_node angle);

#endif
