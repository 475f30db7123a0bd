/* Writes result.nc from the spooled tiles. */
#ifndef PD_STORE_WRITER_H
#define PD_STORE_WRITER_H

#include "store/spool.h"

/* `path` is a temporary name, for the caller to publish. After a failure there is no such file. */
pd_status pd_write_result(pd_spool *spool, const char *path, pd_error *error);

#endif
