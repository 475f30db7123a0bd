/* Keeps computed tiles, and drops the least recently used once they take too much memory. */
#ifndef PD_EXPLORER_TILE_CACHE_H
#define PD_EXPLORER_TILE_CACHE_H

#include <sys/queue.h>

#include "explorer/lattice.h"

typedef struct pd_map_tile {
    TAILQ_ENTRY(pd_map_tile) by_use;
    uint64_t variant; /* the serial number of the settings that it was computed with */
    pd_cell_block block;
    size_t bytes;
    uint16_t *outcomes; /* by cell; they follow the values */
    double values[];    /* layer by layer */
} pd_map_tile;

typedef struct {
    TAILQ_HEAD(pd_map_tile_list, pd_map_tile) tiles; /* the most recently used first */
    size_t bytes, most_bytes;
} pd_tile_cache;

void pd_tile_cache_init(pd_tile_cache *cache, size_t most_bytes);
void pd_tile_cache_free(pd_tile_cache *cache);

/* NULL if there is none. A tile is valid until the next is added. */
const pd_map_tile *pd_tile_cache_find(pd_tile_cache *cache, uint64_t variant,
                                      const pd_cell_block *block);
/* Adds a tile for the caller to fill in. NULL when memory runs out. */
pd_map_tile *pd_tile_cache_add(pd_tile_cache *cache, uint64_t variant, const pd_cell_block *block,
                               size_t layer_count);

#endif
