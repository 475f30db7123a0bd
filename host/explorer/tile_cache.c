#include "explorer/tile_cache.h"

#include <stdlib.h>

void pd_tile_cache_init(pd_tile_cache *cache, size_t most_bytes)
{
    *cache = (pd_tile_cache){.most_bytes = most_bytes};
    TAILQ_INIT(&cache->tiles);
}

static void shrink_to(pd_tile_cache *cache, size_t bytes)
{
    pd_map_tile *tile = TAILQ_LAST(&cache->tiles, pd_map_tile_list);
    while (tile && cache->bytes > bytes) {
        pd_map_tile *newer = TAILQ_PREV(tile, pd_map_tile_list, by_use);
        TAILQ_REMOVE(&cache->tiles, tile, by_use);
        cache->bytes -= tile->bytes;
        free(tile);
        tile = newer;
    }
}

void pd_tile_cache_free(pd_tile_cache *cache)
{
    if (cache->bytes > 0) /* or it may never have been initialised */
        shrink_to(cache, 0);
}

static bool is_same_block(const pd_cell_block *a, const pd_cell_block *b)
{
    return a->level == b->level && a->first[0] == b->first[0] && a->first[1] == b->first[1] &&
           a->count[0] == b->count[0] && a->count[1] == b->count[1];
}

const pd_map_tile *pd_tile_cache_find(pd_tile_cache *cache, uint64_t variant,
                                      const pd_cell_block *block)
{
    pd_map_tile *tile = TAILQ_FIRST(&cache->tiles);
    while (tile && !(tile->variant == variant && is_same_block(&tile->block, block)))
        tile = TAILQ_NEXT(tile, by_use);
    if (tile) {
        TAILQ_REMOVE(&cache->tiles, tile, by_use);
        TAILQ_INSERT_HEAD(&cache->tiles, tile, by_use);
    }
    return tile;
}

/* A tile counts as at least this large, which bounds their number, and so the time of a search. */
enum { LEAST_BYTES = 32 << 10 };

pd_map_tile *pd_tile_cache_add(pd_tile_cache *cache, uint64_t variant, const pd_cell_block *block,
                               size_t layer_count)
{
    const size_t cells = pd_cells_in(block);
    const size_t size =
        sizeof(pd_map_tile) + cells * (layer_count * sizeof(double) + sizeof(uint16_t));
    const size_t bytes = size > LEAST_BYTES ? size : LEAST_BYTES;
    shrink_to(cache, cache->most_bytes > bytes ? cache->most_bytes - bytes : 0);
    pd_map_tile *tile = malloc(size);
    if (!tile)
        return NULL;
    *tile = (pd_map_tile){
        .variant = variant, *block, bytes, (uint16_t *)(tile->values + layer_count * cells)};
    TAILQ_INSERT_HEAD(&cache->tiles, tile, by_use);
    cache->bytes += bytes;
    return tile;
}
