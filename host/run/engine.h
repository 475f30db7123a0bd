/* Takes every member of a study through a device's pool, and spools the rows. */
#ifndef PD_RUN_ENGINE_H
#define PD_RUN_ENGINE_H

#include "store/spool.h"

typedef struct {
    double seconds;
    bool compiled;
} pd_outcome;

pd_status pd_integrate(pd_spool *spool, const pd_device *device, const pd_run_options *options,
                       pd_outcome *outcome, pd_error *error);

#endif
