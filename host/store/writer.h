/* Writes result.nc from the finished tiles. */
#ifndef PD_STORE_WRITER_H
#define PD_STORE_WRITER_H

#include "kernels/protocol.h"
#include "store/work.h"

/* How many members have no numbers, and whether lists were cut short. */
typedef struct {
    uint64_t without_start, failed[PD_FAILURE_COUNT];
    uint64_t longest[PD_MAX_LISTS]; /* the most entries that any member would have had */
} pd_losses;

/* `path` is a temporary name, for the caller to publish. After a failure there is no such file. */
pd_status pd_write_result(pd_work *work, const char *path, pd_losses *losses, pd_error *error);

#endif
