/* The tiles that one device has open. It hands out members with a place for their row, and files
 * each tile once its rows are filled. */
#ifndef PD_RUN_TILES_H
#define PD_RUN_TILES_H

#include "run/desk.h"

#define PD_NO_SLOT UINT32_MAX

/* The state of an open tile is its rows, the hash of the kernels' program, and then for each member
 * that is under way, in order, this and its record. */
typedef struct {
    uint32_t index; /* in its tile */
    uint32_t phase;
    uint64_t samples;
    double time;
} pd_flight;

typedef struct pd_tile {
    struct pd_tile *older, *newer;
    pd_piece piece; /* `done` counts its finished members */
    size_t members, issued, unfilled;
    pd_text contents;
    size_t next_flight; /* in the contents */
    uint32_t slots[];   /* of its members */
} pd_tile;

/* The duty to fill in one member's row. That is NaNs, unless the member is finished or has a
 * flight. */
typedef struct {
    uint64_t member;
    double *row;
    pd_tile *tile;
    uint32_t index;
    const pd_flight *flight; /* lasts until the ticket is redeemed */
} pd_ticket;

typedef struct {
    pd_seat *seat;
    const pd_tiling *tiling;
    uint64_t program;
    size_t flight_bytes; /* with its record */
    pd_request request;
    uint32_t next_grant; /* in the seat's deal */
    pd_tile *newest;     /* of those that are open */
    size_t open_count;
    double credit; /* the work that they came with */
} pd_tiles;

/* Goes on from the seat's deal, in the pass of its first tile. */
void pd_tiles_init(pd_tiles *tiles, pd_seat *seat, uint32_t capacity, uint64_t program,
                   size_t record_bytes);
void pd_tiles_free(pd_tiles *tiles);

/* Whether any member may still come. */
bool pd_tiles_remain(const pd_tiles *tiles);
/* Whether one can come now, to join the `busy` ones. Asks for tiles if need be. */
bool pd_tiles_can_issue(pd_tiles *tiles, uint32_t busy);
pd_status pd_tiles_issue(pd_tiles *tiles, pd_ticket *ticket, pd_error *error);
/* The member counts for `weight` in the progress. */
pd_status pd_tiles_redeem(pd_tiles *tiles, const pd_ticket *ticket, unsigned weight,
                          pd_error *error);

#endif
