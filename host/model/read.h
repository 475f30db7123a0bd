/* Private to host/model: the stages in which read_model.c reads a model file. `root` is the file's
 * top-level mapping. */
#ifndef PD_MODEL_READ_H
#define PD_MODEL_READ_H

#include "model/model.h"

/* Stage 1, read_names.c: fills in the model's quantities and both of its scopes. */
pd_status pd_read_names(pd_model *model, const pd_entry *root, pd_error *error);

/* Stage 2, read_dynamics.c: fills in the formulation, the constraints and the equations. */
pd_status pd_read_dynamics(pd_model *model, const pd_entry *root, pd_error *error);

/* Stage 3, read_drawing.c: fills in the drawing and the trace. */
pd_status pd_read_drawing(pd_model *model, const pd_entry *root, pd_error *error);

/* In read_equations.c. The first tells a first-order system from a mechanism, before the names are
 * read. For such a system the second takes the place of pd_read_dynamics. */
pd_status pd_read_kind_of_system(pd_model *model, const pd_entry *root, pd_error *error);
pd_status pd_read_equations(pd_model *model, const pd_entry *root, pd_error *error);

#endif
