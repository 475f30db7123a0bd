/* Keeps finished tiles on disk until the result is written, so that memory does not grow with the
 * ensemble. Its file has no name, and so vanishes however the process ends. */
#ifndef PD_STORE_SPOOL_H
#define PD_STORE_SPOOL_H

#include "study/row.h"

typedef struct {
    const pd_study *study;
    const char *folder;
    int file;
    /* The last two tiles that mirror images were read from: a tile's images straddle two. */
    struct pd_cached_tile {
        double *rows;
        uint64_t tile;
    } cached[PD_MAX_PASSES][2];
} pd_spool;

/* The spool is to be closed even after a failure. */
pd_status pd_spool_open(pd_spool *spool, const pd_study *study, const char *folder,
                        pd_error *error);
void pd_spool_close(pd_spool *spool);

pd_status pd_spool_put(pd_spool *spool, size_t pass, uint64_t tile, const double *rows,
                       pd_error *error);
/* Fills in mirror images. All tiles must have been put. */
pd_status pd_spool_get(pd_spool *spool, size_t pass, uint64_t tile, double *rows, pd_error *error);

#endif
