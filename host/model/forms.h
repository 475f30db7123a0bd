/* The three ways to state a model's dynamics: `hamiltonian`, `lagrangian` and `bodies`. */
#ifndef PD_MODEL_FORMS_H
#define PD_MODEL_FORMS_H

#include "model/model.h"

/* Fills in the model's form and dynamics. */
pd_status pd_read_dynamics(pd_model *model, const pd_entry *root, pd_error *error);

/* Reads an expression of the `allowed` kinds, with its branches frozen. An absent one is zero. */
pd_status pd_read_smooth(pd_model *model, const pd_entry *entry, unsigned allowed,
                         pd_switches *switches, pd_node *node, pd_error *error);

/* Reads [x, y], two expressions in the coordinates and time. */
pd_status pd_read_point(pd_model *model, const pd_entry *entry, pd_node point[2], pd_error *error);

#endif
