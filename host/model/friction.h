/* Derives what kernels/friction/ needs of the switches to which a motion can stick. */
#ifndef PD_MODEL_FRICTION_H
#define PD_MODEL_FRICTION_H

#include "model/dynamics.h"

/* The set of the contacts' slips, and of the switches at which the flow's jump changes the rate of
 * their own function. */
uint64_t pd_sticky_switches(pd_graph *graph, const pd_dynamics *dynamics);

/* The roots of one switch: its reaction's direction in (q, p), its coefficient of friction, and
 * pd_magnitude of its function. */
static inline size_t pd_switch_force_size(const pd_dynamics *dynamics)
{
    return 2 * (size_t)dynamics->count + 2;
}

/* For each switch. One that is not in `sticky` has zeros. */
void pd_derive_switch_forces(pd_graph *graph, const pd_dynamics *dynamics, uint64_t sticky,
                             pd_node *roots);

#endif
