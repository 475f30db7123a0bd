/* The rows of finished work, in any order and with mirror images filled in. */
#ifndef PD_STORE_ROWS_H
#define PD_STORE_ROWS_H

#include "store/work.h"

/* Starts with only `work`, all of whose tiles are finished. */
typedef struct {
    pd_work *work;
    /* For each pass, the tile that is being read, and the last two that mirror images were read
     * from: a tile's images straddle two. */
    struct pd_cached_tile {
        pd_text rows;
        uint64_t tile;
    } cached[PD_MAX_PASSES][3];
} pd_rows;

void pd_rows_free(pd_rows *rows);
pd_status pd_rows_get(pd_rows *rows, size_t pass, uint64_t first, size_t count, double *to,
                      pd_error *error);

#endif
