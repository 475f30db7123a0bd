/* Computes the tiles of the map, with the ordinary engine. One thread may use a map at a time. */
#ifndef PD_EXPLORER_MAP_H
#define PD_EXPLORER_MAP_H

#include "backend/devices.h"
#include "basins/census.h"
#include "explorer/layers.h"
#include "explorer/subject.h"
#include "explorer/tile_cache.h"

enum { PD_KEPT_VARIANTS = 8 };

/* The study at some settings, as a list whose members each batch replaces. */
typedef struct {
    pd_settings settings;
    pd_study *study;
    pd_census census; /* the attractors that are known so far */
    uint64_t serial, last_use;
} pd_variant;

typedef struct {
    const pd_subject *subject;
    pd_device_set devices;
    pd_result overview; /* of the study's own range, at its own settings */
    pd_layers layers;
    pd_variant variants[PD_KEPT_VARIANTS];
    uint64_t uses;
    pd_tile_cache cache;
    double batch_cells; /* how many the next batch may have */
} pd_map;

/* Computes the overview, which also builds the kernels. The map must be {0} on entry, and is to be
 * closed even after a failure. */
pd_status pd_map_open(pd_map *map, const pd_subject *subject, const pd_run_options *options,
                      pd_error *error);
void pd_map_close(pd_map *map);

/* A cell's outcome holds its status, its failure, and whether `verify` distrusts it. */
enum { PD_OUTCOME_FAILURE = 1 << 4, PD_OUTCOME_UNTRUSTED = 1 << 12 };

/* Answers a request for `cells`, a list of blocks with the most urgent first, in one or two
 * `layers`. If any of them are in the cache, the reply has those. Otherwise it has as many of the
 * first as take about a quarter of a second, and the page asks again for the rest. So the server
 * keeps no queue that could grow or go stale.
 *
 * For each tile, the reply has these doubles: its index in the request, its values along each axis,
 * and each layer's cells. Then come the outcomes, of 16 bits each, padded to a multiple of 8 bytes.
 */
pd_status pd_answer_tiles(pd_map *map, pd_query query, const pd_run_options *options,
                          pd_text *reply, pd_error *error);

/* pd_run_in_memory, which the options' on_progress can stop. */
pd_status pd_run_for_page(const pd_study *study, const pd_device_set *devices,
                          const pd_run_options *options, pd_result *result, pd_error *error);

#endif
