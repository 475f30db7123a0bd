/* The same motion in a fictitious time, whose steps shorten where the mechanism whips or races. */
#ifndef PD_MODEL_TRANSFORM_H
#define PD_MODEL_TRANSFORM_H

#include "model/dynamics.h"

/* Sets dynamics->transformed, where that works and pays. `start_energy` is the quantity that holds
 * a member's energy. */
void pd_transform_time(pd_graph *graph, pd_mechanics *mechanics, pd_node start_energy,
                       pd_dynamics *dynamics);

#endif
