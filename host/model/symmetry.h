/* Proves that negating every coordinate and momentum negates the motion, bit for bit. */
#ifndef PD_MODEL_SYMMETRY_H
#define PD_MODEL_SYMMETRY_H

#include "model/dynamics.h"

/* True if the equations are odd and the energy is even operation by operation, and if the `count`
 * `angles` are odd too. Rounding is symmetric, so the computed values then are as well. */
bool pd_is_mirror_symmetric(pd_graph *graph, const pd_dynamics *dynamics, const pd_node *angles,
                            size_t count);

#endif
