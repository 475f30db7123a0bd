/* Saves all that one device has under way. */
#ifndef PD_RUN_CHECKPOINT_H
#define PD_RUN_CHECKPOINT_H

#include "run/occupant.h"
#include "run/pool.h"

/* Between rounds: puts the finished tiles on the disk, and then replaces the seat's file of open
 * ones. */
pd_status pd_checkpoint(pd_tiles *tiles, pd_pool *pool, const pd_occupant *occupants,
                        pd_error *error);

#endif
