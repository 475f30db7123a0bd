/* The three ways to state a model's dynamics: `hamiltonian`, `lagrangian` and `bodies`. */
#ifndef PD_MODEL_FORMS_H
#define PD_MODEL_FORMS_H

#include "model/model.h"

/* Fills in the model's form and dynamics. */
pd_status pd_read_dynamics(pd_model *model, const pd_entry *root, pd_error *error);

/* Reads [x, y], two expressions in the coordinates and time. */
pd_status pd_read_point(pd_model *model, const pd_entry *entry, pd_node point[2], pd_error *error);

#endif
