/* A pd_dataset, with the result that holds its memory. */
#ifndef PD_API_DATASET_H
#define PD_API_DATASET_H

#include "result/result.h"

typedef struct {
    pd_dataset dataset; /* first, so that a pointer to it points to the whole */
    pd_result result;
} pd_owned_dataset;

/* Takes the `status` of making the result. If that is PD_OK, describes the result and hands it over
 * as `*dataset`. Otherwise, or if that fails, it frees `owned`. */
pd_status pd_dataset_finish(pd_status status, pd_owned_dataset *owned, pd_dataset **dataset,
                            pd_error *error);

#endif
