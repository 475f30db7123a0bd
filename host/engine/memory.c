#include "engine/memory.h"

#include <stdlib.h>
#include <string.h>

#include "engine/pool.h"
#include "engine/scheduler.h"
#include "engine/schema.h"
#include "engine/unset_samples.h"

#define SECONDS_BETWEEN_REPORTS 0.05

typedef struct {
    pd_scheduler scheduler;
    double *rows; /* of every pass */
} all_tiles;

static void assign(void *context, unsigned worker, pd_tile_request request, pd_tile_batch *batch)
{
    (void)worker;
    pd_scheduler_assign(&((all_tiles *)context)->scheduler, request, batch);
}

static double *rows_of(const all_tiles *all, uint64_t tile)
{
    const pd_tiling *tiling = &all->scheduler.tiling;
    return all->rows +
           (pd_tile_pass(tiling, tile) * tiling->members + pd_tile_first(tiling, tile)) *
               tiling->row_size;
}

static pd_status keep_tile(void *context, const pd_tile *tile, pd_error *error)
{
    (void)error;
    const all_tiles *all = context;
    pd_tile kept = *tile;
    kept.rows.data = (char *)rows_of(all, tile->number);
    if (tile->rows.length > 0) /* those of a tile of mirror images are never read */
        memcpy(kept.rows.data, tile->rows.data, tile->rows.length);
    pd_set_samples(&all->scheduler.tiling, &kept, 0);
    return PD_OK;
}

static pd_status read_tile(void *context, unsigned thread, pd_tile *tile, pd_error *error)
{
    (void)thread;
    const all_tiles *all = context;
    tile->numerics = PD_OUR_NUMERICS;
    tile->rows.length = 0;
    pd_text_add_bytes(&tile->rows, rows_of(all, tile->number),
                      pd_tile_bytes(&all->scheduler.tiling, tile->number));
    return tile->rows.failed ? pd_out_of_memory(error) : PD_OK;
}

static pd_status refuse_tile(void *context, uint64_t tile, pd_error *error)
{
    (void)context, (void)tile;
    return pd_fail(error, PD_FAILED, PD_DEVICE_NONSENSE);
}

/* Returns when the devices have ended, or one has failed, or the caller wants to stop. */
static pd_status supervise(pd_engine *engine, const pd_memory_run *run, pd_error *error)
{
    for (bool is_working = true; is_working;) {
        is_working = pd_engine_wait(engine, SECONDS_BETWEEN_REPORTS);
        const pd_device_failure failure = pd_engine_next_failure(engine);
        if (failure.device)
            return pd_fail(error, failure.status, "%s", failure.cause);
        const pd_engine_progress progress = pd_progress_of_engine(engine);
        if (is_working && run->on_progress && !run->on_progress(run->context, &progress))
            return pd_fail(error, PD_STOPPED, "stopped");
    }
    return PD_OK;
}

static pd_status integrate(const pd_engine_options *options, pd_memory_run *run, pd_error *error)
{
    pd_engine *engine = NULL;
    PD_TRY(pd_engine_create(options, &engine, error));
    pd_engine_start(engine);
    const pd_status status = supervise(engine, run, error);
    pd_engine_stop(engine);
    (void)pd_engine_join(engine, error); /* only a checkpoint could fail */
    run->work = pd_progress_of_engine(engine);
    pd_engine_free(engine);
    return status;
}

double pd_bytes_of_run_in_memory(const pd_study *study)
{
    const double rows = (double)study->pass_count * (double)study->ensemble.count;
    return rows * (double)(pd_row_size(study) * sizeof(double)) +
           pd_result_bytes_while_writing(study);
}

/* The caller frees all->rows, even after a failure. */
static pd_status compute_rows(pd_engine_options options, pd_memory_run *run, all_tiles *all,
                              pd_error *error)
{
    const pd_study *study = options.study;
    all->rows =
        calloc(study->pass_count * study->ensemble.count, pd_row_size(study) * sizeof(double));
    pd_scheduler_init(&all->scheduler, (pd_schedule){study, .workers = pd_count_workers(&options)});
    options.source = (pd_tile_source){all, .assign = assign};
    options.sink = (pd_row_sink){all, .finish = keep_tile};
    return all->rows ? integrate(&options, run, error) : pd_out_of_memory(error);
}

pd_status pd_rows_in_memory(pd_engine_options options, pd_memory_run *run, double **rows,
                            pd_error *error)
{
    all_tiles all = {0};
    const pd_status status = compute_rows(options, run, &all, error);
    *rows = all.rows;
    return status;
}

pd_status pd_run_in_memory(pd_engine_options options, pd_memory_run *run, pd_result *result,
                           pd_error *error)
{
    const pd_study *study = options.study;
    all_tiles all = {0};
    pd_result_init_for(result, study);
    pd_status status = compute_rows(options, run, &all, error);
    if (status == PD_OK)
        status = pd_fill_result(study, (pd_finished_tiles){&all, read_tile, refuse_tile}, result,
                                &run->counts, error);
    free(all.rows);
    return status;
}
