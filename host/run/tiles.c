#include "run/tiles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/protocol.h"

/* One long-lived member keeps its whole tile open. */
enum { MOST_OPEN_BYTES = 1 << 28 };

void pd_tiles_init(pd_tiles *tiles, pd_seat *seat, uint32_t capacity, uint64_t program,
                   size_t record_bytes)
{
    const pd_tiling *tiling = &seat->desk->work->tiling;
    const pd_request request = {(uint32_t)pd_tile_pass(tiling, seat->deal.grants[0].piece.tile),
                                (uint32_t)(capacity / tiling->size + 1), .taken = seat->deal.count};
    *tiles = (pd_tiles){seat, tiling, program, sizeof(pd_flight) + (record_bytes + 7) / 8 * 8,
                        .request = request};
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
    pd_text_free(&tile->contents);
    free(tile);
}

void pd_tiles_free(pd_tiles *tiles)
{
    while (tiles->newest)
        close_tile(tiles, tiles->newest);
}

static bool has_unissued(const pd_tiles *tiles)
{
    return tiles->newest && tiles->newest->issued < tiles->newest->members;
}

bool pd_tiles_remain(const pd_tiles *tiles)
{
    const pd_deal *deal = &tiles->seat->deal;
    return has_unissued(tiles) || tiles->next_grant < deal->count || deal->has_more;
}

bool pd_tiles_can_issue(pd_tiles *tiles, uint32_t busy)
{
    const pd_deal *deal = &tiles->seat->deal;
    if (has_unissued(tiles))
        return true;
    if (tiles->open_count * pd_tile_bytes(tiles->tiling, 0) >= MOST_OPEN_BYTES)
        return false;
    if (tiles->next_grant == deal->count && deal->has_more) {
        tiles->request.busy = busy;
        pd_seat_ask(tiles->seat, tiles->request);
        tiles->request.taken += deal->count;
        tiles->next_grant = 0;
    }
    return tiles->next_grant < deal->count;
}

/* Another program lays its records out in another way, so their members start again. */
static size_t find_flights(const pd_tiles *tiles, const pd_tile *tile)
{
    const size_t rows = pd_tile_bytes(tiles->tiling, tile->piece.tile);
    const size_t first = rows + sizeof tiles->program, end = tile->contents.length;
    return end >= first && (end - first) % tiles->flight_bytes == 0 &&
                   memcmp(tile->contents.data + rows, &tiles->program, sizeof tiles->program) == 0
               ? first
               : end;
}

static pd_status open_tile(pd_tiles *tiles, pd_error *error)
{
    const pd_grant *grant = &tiles->seat->deal.grants[tiles->next_grant++];
    const size_t members = pd_tile_members(tiles->tiling, grant->piece.tile);
    pd_tile *tile = malloc(sizeof *tile + members * sizeof *tile->slots);
    if (!tile)
        return pd_out_of_memory(error);
    *tile = (pd_tile){.older = tiles->newest,
                      .piece = {.tile = grant->piece.tile, .version = grant->piece.version},
                      .members = members,
                      .unfilled = members};
    if (tiles->newest)
        tiles->newest->newer = tile;
    tiles->newest = tile;
    tiles->open_count++;
    tiles->credit += grant->piece.done;
    PD_TRY(pd_seat_fetch(tiles->seat, grant, &tile->contents, error));
    tile->next_flight = find_flights(tiles, tile);
    return PD_OK;
}

static const pd_flight *take_flight(const pd_tiles *tiles, pd_tile *tile, uint32_t index)
{
    const pd_flight *flight = (const pd_flight *)(tile->contents.data + tile->next_flight);
    if (tile->next_flight == tile->contents.length || flight->index != index)
        return NULL;
    tile->next_flight += tiles->flight_bytes;
    const uint64_t samples = tiles->seat->desk->work->study->sample_count;
    const bool is_sound = flight->phase > PD_PHASE_FREE && flight->phase < PD_PHASE_FAILED &&
                          (flight->samples < samples || flight->samples == 0);
    return is_sound ? flight : NULL;
}

pd_status pd_tiles_issue(pd_tiles *tiles, pd_ticket *ticket, pd_error *error)
{
    if (!has_unissued(tiles))
        PD_TRY(open_tile(tiles, error));
    pd_tile *tile = tiles->newest;
    const size_t row_size = tiles->tiling->row_size;
    const uint32_t index = (uint32_t)tile->issued++;
    double *row = (double *)tile->contents.data + index * row_size;
    *ticket = (pd_ticket){pd_tile_first(tiles->tiling, tile->piece.tile) + index, row, tile, index,
                          take_flight(tiles, tile, index)};
    tile->slots[index] = PD_NO_SLOT;
    if (!ticket->flight && isnan(row[PD_ROW_STATUS]))
        for (size_t i = 0; i < row_size; i++)
            row[i] = NAN;
    return PD_OK;
}

pd_status pd_tiles_redeem(pd_tiles *tiles, const pd_ticket *ticket, unsigned weight,
                          pd_error *error)
{
    pd_tile *tile = ticket->tile;
    tile->slots[ticket->index] = PD_NO_SLOT;
    tile->piece.done += weight;
    if (--tile->unfilled > 0)
        return PD_OK;
    const pd_status status = pd_seat_file(tiles->seat, tile->piece.tile, tile->piece.done,
                                          (const double *)tile->contents.data, error);
    close_tile(tiles, tile);
    return status;
}
