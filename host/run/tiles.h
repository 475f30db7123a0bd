/* Hands out members with a place for their row, and spools each tile once its rows are filled. */
#ifndef PD_RUN_TILES_H
#define PD_RUN_TILES_H

#include "store/spool.h"

typedef struct pd_tile pd_tile;

/* The duty to fill in one member's row, which starts as NaNs. */
typedef struct {
    uint64_t member;
    double *row;
    pd_tile *tile;
} pd_ticket;

typedef struct {
    pd_spool *spool;
    size_t pass;
    uint64_t opened, next, stride; /* of tiles */
    pd_tile *newest;               /* of those that are open */
    size_t open_count, unissued;
} pd_tiles;

void pd_tiles_init(pd_tiles *tiles, pd_spool *spool, size_t pass);
void pd_tiles_free(pd_tiles *tiles);

/* False when no member is left, and also while the open tiles take all the memory allowed. */
bool pd_tiles_can_issue(const pd_tiles *tiles);
pd_status pd_tiles_issue(pd_tiles *tiles, pd_ticket *ticket, pd_error *error);
pd_status pd_tiles_redeem(pd_tiles *tiles, const pd_ticket *ticket, pd_error *error);

#endif
