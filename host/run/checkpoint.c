#include "run/checkpoint.h"

#include <unistd.h>

#include "base/clock.h"

/* A GPU's pool takes hundreds of megabytes. In a map, most of its members have only just begun, and
 * are cheaper to begin again than to save. */
#define YOUNG_SHARE 0.1  /* of the time since the last checkpoint */
#define OLDEST_YOUNG 1.0 /* seconds */

typedef struct {
    pd_tiles *tiles;
    pd_pool *pool;
    const pd_occupant *occupants;
    double young_since;
    pd_text state; /* of one tile */
} snapshot;

/* Adds the members on the pool's list, and empties that. */
static pd_status add_flights(snapshot *s, pd_piece *piece, pd_error *error)
{
    pd_pool *pool = s->pool;
    PD_TRY(pd_pool_save(pool, error));
    for (uint32_t i = 0; i < pool->count; i++) {
        const pd_occupant *member = &s->occupants[pool->list[i]];
        const pd_flight flight = {member->ticket.index, pool->phase[pool->list[i]],
                                  member->course.samples, member->time};
        pd_text_add_bytes(&s->state, &flight, sizeof flight);
        pd_text_add_bytes(&s->state, pool->records + i * pool->record_bytes, pool->record_bytes);
        pd_text_add_bytes(&s->state, &(uint64_t){0},
                          s->tiles->flight_bytes - sizeof flight - pool->record_bytes);
        piece->done += pd_share_done(pool->pass->study, member);
    }
    pool->count = 0;
    return PD_OK;
}

static pd_status save_tile(snapshot *s, pd_tile *tile, pd_journal *journal, pd_error *error)
{
    pd_pool *pool = s->pool;
    const pd_text *contents = &tile->contents;
    tile->piece.version += tile->piece.version + 1 < PD_FINISHED;
    pd_piece piece = tile->piece;
    s->state.length = pool->count = 0;
    pd_text_add_bytes(&s->state, contents->data, pd_tile_bytes(s->tiles->tiling, piece.tile));
    pd_text_add_bytes(&s->state, &s->tiles->program, sizeof s->tiles->program);
    for (size_t i = 0; i < tile->issued; i++) {
        const uint32_t slot = tile->slots[i];
        if (slot != PD_NO_SLOT && s->occupants[slot].admitted <= s->young_since)
            pool->list[pool->count++] = slot;
        if (pool->count == pool->record_batch || i + 1 == tile->issued)
            PD_TRY(add_flights(s, &piece, error));
    }
    /* Those that came with the tile, and are still waiting for a slot. */
    pd_text_add_bytes(&s->state, contents->data + tile->next_flight,
                      contents->length - tile->next_flight);
    return s->state.failed ? pd_out_of_memory(error)
                           : pd_journal_add(journal, &piece, s->state.data, s->state.length, error);
}

static pd_status save_tiles(snapshot *s, const char *path, pd_error *error)
{
    pd_journal journal;
    pd_error later;
    pd_status status = pd_journal_open(&journal, path, &s->tiles->seat->desk->work->stamp, error);
    for (pd_tile *tile = s->tiles->newest; tile && status == PD_OK; tile = tile->older)
        status = save_tile(s, tile, &journal, error);
    const pd_status closed = pd_journal_close(&journal, status == PD_OK ? error : &later);
    return status == PD_OK ? closed : status;
}

pd_status pd_checkpoint(pd_tiles *tiles, pd_pool *pool, const pd_occupant *occupants,
                        pd_error *error)
{
    pd_seat *seat = tiles->seat;
    const double now = pd_seconds();
    const double youth = fmin(YOUNG_SHARE * (now - seat->last_checkpoint), OLDEST_YOUNG);
    PD_TRY(pd_seat_sync(seat, error));

    snapshot s = {tiles, pool, occupants, .young_since = now - youth};
    const pd_path partial = pd_path_partial(seat->state_path.text);
    const pd_status status = save_tiles(&s, partial.text, error);
    pd_text_free(&s.state);
    if (status != PD_OK) {
        unlink(partial.text);
        return status;
    }
    PD_TRY(pd_file_publish(partial.text, seat->state_path.text, error));
    seat->has_state_file = true;
    seat->last_checkpoint = pd_seconds();
    return PD_OK;
}
