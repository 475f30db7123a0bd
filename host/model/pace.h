/* How soon a motion will meet the features of a model's functions, which the first step must not
 * leap over: the next wiggle of a sine, the flank of a distant exponential, a quotient's pole. */
#ifndef PD_MODEL_PACE_H
#define PD_MODEL_PACE_H

#include "model/graph.h"

/* Raises the two results of pd_model_pace (kernels/model.h) for all the functions in the flow and
 * in the watched values, whose waves have been expanded. */
void pd_derive_pace(pd_graph *graph, int coordinate_count, const pd_node *flow, size_t flow_count,
                    const pd_node *watches, size_t watch_count, pd_node pace[2]);

#endif
