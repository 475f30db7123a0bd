/* Takes members through one device's pool, and files their rows. */
#ifndef PD_RUN_ENGINE_H
#define PD_RUN_ENGINE_H

#include "run/desk.h"

/* Returns once no tile is left to take, or with a checkpoint once the run is stopping. */
pd_status pd_integrate(pd_seat *seat, pd_error *error);

#endif
