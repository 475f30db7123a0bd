/* How large an expression is before its terms cancel: the scale of its rounding. */
#ifndef PD_MODEL_MAGNITUDE_H
#define PD_MODEL_MAGNITUDE_H

#include "model/graph.h"

/* Sines and cosines count at their peak. */
pd_node pd_magnitude(pd_graph *graph, pd_node node);

#endif
