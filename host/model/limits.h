/* A model's `constraints` and `contacts`, which together are its limits. */
#ifndef PD_MODEL_LIMITS_H
#define PD_MODEL_LIMITS_H

#include "model/model.h"

/* Fills in the limits of `mechanics`, and the model's record of where they were written. */
pd_status pd_read_limits(pd_model *model, const pd_entry *root, pd_mechanics *mechanics,
                         pd_error *error);

/* Adds w (dg/dt)^2 / 2 to the Lagrangian for each constraint g. This changes no motion and no
 * force, but gives a mass to coordinates that only the constraints move. */
void pd_stiffen_constraints(pd_graph *graph, pd_mechanics *mechanics);

/* Refuses limits on a Hamiltonian that has no mass matrix. */
pd_status pd_check_mobility(pd_model *model, pd_error *error);

#endif
