/* A distance from a point is a cone. No polynomial through a step shows its tip, so a motion could
 * pass through a small disc unseen. The distance's square has no tip. */
#ifndef PD_MODEL_CONES_H
#define PD_MODEL_CONES_H

#include "model/graph.h"

/* A value with the same sign as `node`, and the same slope where it is 0. In it, sqrt(A) - R with a
 * fixed R has become (A - R^2) / 2R. */
pd_node pd_without_cones(pd_graph *graph, pd_node node);

#endif
