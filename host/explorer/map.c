#include "explorer/map.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/studies/event_time/events.h"
#include "base/clock.h"
#include "base/integer.h"
#include "basins/basins.h"
#include "engine/memory.h"

enum { CACHE_BYTES = 192 << 20, BATCH_BYTES = 128 << 20, MOST_TILE_BYTES = 1 << 30 };
enum { MOST_REQUESTED = 128, LARGEST_TILE = PD_LATTICE_SIDE * PD_LATTICE_SIDE };
#define BATCH_SECONDS 0.25
/* The overview has too many members for a quick build, and so gets the optimised kernels. */
enum { OVERVIEW_SIDE = 66, OVERVIEW_CELLS = OVERVIEW_SIDE * OVERVIEW_SIDE };

/* ---- Integrating a list ---- */

static bool goes_on(void *context, const pd_engine_progress *work)
{
    (void)work;
    const pd_run_options *options = context;
    return !options->on_progress ||
           options->on_progress(options->progress_context, &(pd_progress){0});
}

pd_status pd_run_for_page(const pd_study *study, const pd_device_set *devices,
                          const pd_run_options *options, pd_result *result, pd_error *error)
{
    return pd_run_in_memory(
        (pd_engine_options){study, devices->at, devices->count, .threads = options->threads},
        &(pd_memory_run){goes_on, .context = (void *)options}, result, error);
}

/* The result is to be closed even after a failure. */
static pd_status integrate(const pd_map *map, pd_variant *variant, const pd_run_options *options,
                           pd_result *result, pd_error *error)
{
    PD_TRY(pd_run_for_page(variant->study, &map->devices, options, result, error));
    return variant->study->type->finds_attractors
               ? pd_label_further_members(variant->study, options, result, &variant->census, error)
               : PD_OK;
}

/* ---- Variants ---- */

static void free_variant(pd_variant *variant)
{
    pd_study_free(variant->study);
    pd_census_free(&variant->census);
    *variant = (pd_variant){0};
}

/* The study's first members are those of the overview. */
static pd_status load_variant(const pd_subject *subject, pd_variant *variant, pd_error *error)
{
    double(*starts)[OVERVIEW_CELLS] = malloc(2 * sizeof *starts);
    if (!starts)
        return pd_out_of_memory(error);
    for (size_t k = 0; k < 2; k++)
        for (size_t cell = 0; cell < OVERVIEW_CELLS; cell++) {
            const pd_lattice_axis *axis = &subject->axes[k];
            const size_t i = k == 0 ? cell % OVERVIEW_SIDE : cell / OVERVIEW_SIDE;
            const double share = ((double)i + 0.5) / OVERVIEW_SIDE;
            starts[k][cell] =
                pd_lattice_value_at(axis, axis->from + share * (axis->to - axis->from));
        }
    pd_draft draft;
    pd_draft_map(subject, &variant->settings, &draft, error);
    const pd_status status = pd_load_as_list(&draft, (const double *[]){starts[0], starts[1]},
                                             OVERVIEW_CELLS, &variant->study);
    free(starts);
    return status;
}

/* Attractors are numbered in the overview, so that their labels do not depend on the view. */
static pd_status open_variant(const pd_map *map, pd_variant *variant, const pd_run_options *options,
                              pd_error *error)
{
    PD_TRY(load_variant(map->subject, variant, error));
    if (!variant->study->type->finds_attractors)
        return PD_OK;
    pd_result result;
    const pd_status status = integrate(map, variant, options, &result, error);
    pd_result_close(&result);
    return status;
}

/* Finds the variant with these settings, or opens it in place of the least recently used. */
static pd_status take_variant(pd_map *map, const pd_settings *settings,
                              const pd_run_options *options, pd_variant **found, pd_error *error)
{
    pd_variant *oldest = map->variants;
    map->uses++;
    for (pd_variant *at = map->variants; at < map->variants + PD_KEPT_VARIANTS; at++) {
        if (at->study && pd_same_settings(map->subject, &at->settings, settings)) {
            at->last_use = map->uses;
            *found = at;
            return PD_OK;
        }
        oldest = at->last_use < oldest->last_use ? at : oldest;
    }
    free_variant(oldest);
    *oldest = (pd_variant){*settings, .serial = map->uses, map->uses};
    *found = oldest;
    const pd_status status = open_variant(map, oldest, options, error);
    if (status != PD_OK)
        free_variant(oldest);
    return status;
}

static double bytes_per_cell(const pd_study *study)
{
    return pd_bytes_of_run_in_memory(study) / (double)study->ensemble.count;
}

pd_status pd_map_open(pd_map *map, const pd_subject *subject, const pd_run_options *options,
                      pd_error *error)
{
    pd_variant *usual = map->variants;
    map->subject = subject;
    pd_tile_cache_init(&map->cache, CACHE_BYTES);
    usual->settings = pd_usual_settings(subject);
    PD_TRY(load_variant(subject, usual, error));
    if (bytes_per_cell(usual->study) * LARGEST_TILE > MOST_TILE_BYTES)
        return pd_fail(error, PD_BAD_INPUT,
                       "each member stores %s, which is too much for a map's tiles; give the study "
                       "fewer 'samples'",
                       pd_byte_count(bytes_per_cell(usual->study)).text);
    PD_TRY(pd_devices_choose((pd_device_request){options->device, !usual->study->single,
                                                 .listener = &options->listener,
                                                 .threads = options->threads},
                             &map->devices, error));
    PD_TRY(integrate(map, usual, options, &map->overview, error));
    pd_find_layers(&map->overview, &map->layers);
    map->batch_cells = LARGEST_TILE;
    return pd_result_check(&map->overview, error);
}

void pd_map_close(pd_map *map)
{
    for (size_t i = 0; i < PD_KEPT_VARIANTS; i++)
        free_variant(&map->variants[i]);
    pd_tile_cache_free(&map->cache);
    pd_result_close(&map->overview);
}

/* ---- Tiles ---- */

typedef struct {
    pd_variant *variant;
    size_t count, layer_count;
    pd_cell_block blocks[MOST_REQUESTED];
    double layers[2];
} tile_request;

static void write_tile(const pd_map *map, const tile_request *request, size_t index,
                       const pd_map_tile *tile, pd_text *reply)
{
    const size_t cells = pd_cells_in(&tile->block);
    pd_text_add_bytes(reply, &(double){(double)index}, sizeof(double));
    for (size_t k = 0; k < 2; k++)
        for (size_t i = 0; i < tile->block.count[k]; i++)
            pd_text_add_bytes(reply,
                              &(double){pd_cell_value(map->subject->axes, &tile->block, k, i)},
                              sizeof(double));
    for (size_t i = 0; i < request->layer_count; i++)
        pd_text_add_bytes(reply, tile->values + (size_t)request->layers[i] * cells,
                          cells * sizeof(double));
    pd_text_add_bytes(reply, tile->outcomes, cells * sizeof *tile->outcomes);
    pd_text_add_bytes(reply, &(double){0}, pd_round_up(reply->length, 8) - reply->length);
}

/* Fills in the tile from the result's members, from `first` on. */
static void fill_tile(const pd_map *map, const pd_variant *variant, const pd_result *result,
                      size_t first, pd_map_tile *tile)
{
    const size_t cells = pd_cells_in(&tile->block);
    for (size_t i = 0; i < map->layers.count; i++)
        pd_read_layer(&map->layers.at[i], result, first, cells, tile->values + i * cells);
    pd_variable *failures = pd_result_find(result, "failure");
    const pd_label name = pd_label_print("%s_error", map->layers.at[0].variable->name);
    pd_variable *differences =
        variant->settings.verifies ? pd_result_find(result, name.text) : NULL;
    const double bound = pd_trust_bound(result);
    for (size_t i = 0; i < cells; i++) {
        const bool is_untrusted = differences && pd_value(differences, first + i) >= bound;
        tile->outcomes[i] = (uint16_t)(pd_status_of_member(result, first + i) +
                                       PD_OUTCOME_FAILURE * pd_code(failures, first + i) +
                                       (is_untrusted ? PD_OUTCOME_UNTRUSTED : 0U));
    }
}

/* A batch has tiles of one level, so that a coarse view does not wait for finer tiles. */
static size_t count_in_batch(const pd_map *map, const tile_request *request, size_t *cells)
{
    const double most =
        fmin(map->batch_cells, BATCH_BYTES / bytes_per_cell(request->variant->study));
    size_t count = 1;
    *cells = pd_cells_in(request->blocks);
    while (count < request->count && request->blocks[count].level == request->blocks[0].level &&
           (double)(*cells + pd_cells_in(&request->blocks[count])) <= most)
        *cells += pd_cells_in(&request->blocks[count++]);
    return count;
}

static void list_starts(const pd_map *map, const pd_cell_block *blocks, size_t count,
                        double *starts)
{
    for (const pd_cell_block *block = blocks; block < blocks + count; block++)
        for (size_t j = 0; j < block->count[1]; j++)
            for (size_t i = 0; i < block->count[0]; i++) {
                *starts++ = pd_cell_value(map->subject->axes, block, 0, i);
                *starts++ = pd_cell_value(map->subject->axes, block, 1, j);
            }
}

static pd_status keep_tiles(pd_map *map, const tile_request *request, size_t count,
                            const pd_result *result, pd_text *reply, pd_error *error)
{
    for (size_t i = 0, first = 0; i < count; first += pd_cells_in(&request->blocks[i++])) {
        pd_map_tile *tile = pd_tile_cache_add(&map->cache, request->variant->serial,
                                              &request->blocks[i], map->layers.count);
        if (!tile)
            return pd_out_of_memory(error);
        fill_tile(map, request->variant, result, first, tile);
        write_tile(map, request, i, tile, reply);
    }
    return pd_result_check(result, error);
}

/* The cost of a cell varies widely over a map, so a batch grows at most fourfold on the last. */
static pd_status compute_batch(pd_map *map, const tile_request *request,
                               const pd_run_options *options, pd_text *reply, pd_error *error)
{
    size_t cells = 0;
    const size_t count = count_in_batch(map, request, &cells);
    double *starts = malloc(2 * cells * sizeof *starts);
    if (!starts)
        return pd_out_of_memory(error);
    list_starts(map, request->blocks, count, starts);
    pd_replace_list(&request->variant->study->ensemble, starts, cells);
    const double began = pd_seconds();
    pd_result result;
    pd_status status = integrate(map, request->variant, options, &result, error);
    if (status == PD_OK) {
        map->batch_cells = (double)cells * fmin(4, BATCH_SECONDS / (pd_seconds() - began));
        status = keep_tiles(map, request, count, &result, reply, error);
    }
    pd_result_close(&result);
    free(starts);
    return status;
}

static pd_status read_request(const pd_map *map, pd_query query, tile_request *request,
                              pd_error *error)
{
    double numbers[PD_NUMBERS_IN_BLOCK * MOST_REQUESTED];
    PD_TRY(pd_query_numbers(query, (pd_argument){"cells", PD_NUMBERS_IN_BLOCK, 1, MOST_REQUESTED},
                            numbers, &request->count, error));
    for (size_t i = 0; i < request->count; i++)
        PD_TRY(pd_cell_block_read(numbers + i * PD_NUMBERS_IN_BLOCK, PD_LATTICE_SIDE,
                                  &request->blocks[i], error));
    PD_TRY(pd_query_numbers(query, (pd_argument){"layers", 1, 1, PD_COUNT(request->layers)},
                            request->layers, &request->layer_count, error));
    for (size_t i = 0; i < request->layer_count; i++)
        PD_TRY(
            pd_expect_whole("layers", request->layers[i], 0, (double)map->layers.count - 1, error));
    return PD_OK;
}

pd_status pd_answer_tiles(pd_map *map, pd_query query, const pd_run_options *options,
                          pd_text *reply, pd_error *error)
{
    tile_request request = {0};
    pd_settings settings;
    PD_TRY(read_request(map, query, &request, error));
    PD_TRY(pd_settings_read(map->subject, query, &settings, error));
    PD_TRY(take_variant(map, &settings, options, &request.variant, error));
    for (size_t i = 0; i < request.count; i++) {
        const pd_map_tile *tile =
            pd_tile_cache_find(&map->cache, request.variant->serial, &request.blocks[i]);
        if (tile)
            write_tile(map, &request, i, tile, reply);
    }
    return reply->length > 0 ? PD_OK : compute_batch(map, &request, options, reply, error);
}
