#include "run/tiles.h"

#include <math.h>
#include <stdlib.h>

#include "base/whole.h"

/* One long-lived member keeps its whole tile open. */
enum { MOST_OPEN_BYTES = 1 << 28 };

struct pd_tile {
    pd_tile *older, *newer;
    uint64_t number;
    size_t unfilled;
    double rows[];
};

/* Tiles go in golden-ratio order: the work so far is then a fair sample of the work to come, and
 * the time left can be told. */
void pd_tiles_init(pd_tiles *tiles, pd_spool *spool, size_t pass)
{
    const uint64_t count = pd_tile_count(spool->study);
    *tiles = (pd_tiles){.spool = spool, .pass = pass, .stride = (uint64_t)(0.618 * (double)count)};
    while (pd_common_divisor(tiles->stride, count) != 1)
        tiles->stride++;
}

static void close_tile(pd_tiles *tiles, pd_tile *tile)
{
    if (tile->older)
        tile->older->newer = tile->newer;
    if (tile == tiles->newest)
        tiles->newest = tile->older;
    else
        tile->newer->older = tile->older;
    tiles->open_count--;
    free(tile);
}

void pd_tiles_free(pd_tiles *tiles)
{
    while (tiles->newest)
        close_tile(tiles, tiles->newest);
}

bool pd_tiles_can_issue(const pd_tiles *tiles)
{
    const pd_study *study = tiles->spool->study;
    return tiles->unissued > 0 ||
           (tiles->opened < pd_tile_count(study) &&
            tiles->open_count * pd_tile_size(study) * pd_row_size(study) * sizeof(double) <
                MOST_OPEN_BYTES);
}

static pd_status open_tile(pd_tiles *tiles, pd_error *error)
{
    const pd_study *study = tiles->spool->study;
    const size_t members = pd_members_in_tile(study, tiles->next),
                 values = members * pd_row_size(study);
    pd_tile *tile = malloc(sizeof *tile + values * sizeof(double));
    if (!tile)
        return pd_out_of_memory(error);
    *tile = (pd_tile){.older = tiles->newest, .number = tiles->next, .unfilled = members};
    for (size_t i = 0; i < values; i++)
        tile->rows[i] = NAN;
    if (tiles->newest)
        tiles->newest->newer = tile;
    tiles->newest = tile;
    tiles->next = (tiles->next + tiles->stride) % pd_tile_count(study);
    tiles->opened++;
    tiles->open_count++;
    tiles->unissued = members;
    return PD_OK;
}

pd_status pd_tiles_issue(pd_tiles *tiles, pd_ticket *ticket, pd_error *error)
{
    const pd_study *study = tiles->spool->study;
    if (tiles->unissued == 0)
        PD_TRY(open_tile(tiles, error));
    pd_tile *tile = tiles->newest;
    const size_t i = pd_members_in_tile(study, tile->number) - tiles->unissued--;
    *ticket = (pd_ticket){tile->number * pd_tile_size(study) + i,
                          tile->rows + i * pd_row_size(study), tile};
    return PD_OK;
}

pd_status pd_tiles_redeem(pd_tiles *tiles, const pd_ticket *ticket, pd_error *error)
{
    pd_tile *tile = ticket->tile;
    if (--tile->unfilled > 0)
        return PD_OK;
    const pd_status status =
        pd_spool_put(tiles->spool, tiles->pass, tile->number, tile->rows, error);
    close_tile(tiles, tile);
    return status;
}
