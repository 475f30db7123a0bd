/* One spell of work by all of a desk's devices that have not failed. */
#ifndef PD_RUN_SHIFT_H
#define PD_RUN_SHIFT_H

#include "run/desk.h"

/* Unless this fails, the shift must be ended. */
pd_status pd_shift_begin(pd_desk *desk, pd_error *error);
/* Waits that long, or until a device ends or asks. Tells whether any is still working. */
bool pd_shift_wait(pd_desk *desk, double seconds);
void pd_shift_stop(pd_desk *desk);
/* A device that has failed, each one once; or NULL. */
const pd_seat *pd_shift_casualty(pd_desk *desk);
/* Once none is working. If the tiles cannot be written, all the devices are out. */
pd_status pd_shift_end(pd_desk *desk, bool durably, pd_error *error);

typedef struct {
    unsigned survivors;
    bool compiled;
    double seconds; /* of the longest, without building */
    double gain, began;
} pd_shift_record;

/* A device adds its `compiled` and `seconds` once it has ended. */
pd_shift_record pd_shift_review(pd_desk *desk);

#endif
