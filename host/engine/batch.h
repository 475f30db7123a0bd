/* Integrates batches of starts for a study that goes on from its members' results. Each batch is
 * the list of an inner study, which has the outer one's model, parameters and integrator. */
#ifndef PD_ENGINE_BATCH_H
#define PD_ENGINE_BATCH_H

#include "backend/devices.h"
#include "study/type.h"

/* Set the first three fields, and the rest to 0. */
typedef struct {
    const pd_study *outer;
    const pd_run_options *options;
    const char *activity; /* for the caller's on_progress */

    pd_study *study; /* its `time` and the layout of its rows may be changed between batches */
    pd_device_set devices;
    double *rows; /* of the latest batch */
} pd_batch;

typedef struct {
    const pd_study_type *type;
    const char *keys;      /* of the inner study: its `time`, and those of its type */
    const double *example; /* the quantities of a valid start */
    int also_varied;       /* a parameter that only the batches vary, or -1 */
    size_t members;        /* in a usual batch, by which the device is chosen */
} pd_batch_request;

/* Appends the outer study's own `key`, if it has one, as a line of YAML. */
void pd_copy_key(const pd_study *study, const char *key, pd_text *text);

/* The batch is to be closed even after a failure. */
pd_status pd_batch_open(pd_batch *batch, pd_batch_request request, pd_error *error);
void pd_batch_close(pd_batch *batch);

/* Tells the caller of the activity, and returns PD_STOPPED if it asks for that. */
pd_status pd_batch_goes_on(pd_batch *batch, pd_error *error);

/* Integrates from each of `count` arrays of quantities. */
pd_status pd_batch_run(pd_batch *batch, const double *const *starts, size_t count, pd_error *error);

#endif
