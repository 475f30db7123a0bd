#include "run/pool.h"

#include <string.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/whole.h"
#include "run/program.h"
#include "study/starter.h"

enum {
    /* On a CPU. Many items even out the threads, and many members in each keep its lanes full. */
    ITEMS_PER_WORKER = 16,
    VECTORS_PER_ITEM = 24,
    /* On a GPU, each item is one member. Several waves of them hide the last, partial one. */
    GPU_WAVES = 4,
    MOST_POOL_BYTES = 1 << 29,
    FIRST_BUDGET = 64,
    USUAL_BUDGET = 256,
    MOST_BUDGET = 1 << 20,
};

/* Display watchdogs end long launches, and signals and progress wait for them. */
#define LONGEST_GPU_LAUNCH 0.03
#define LONGEST_CPU_LAUNCH 0.2

static uint32_t rounded_up(uint32_t dividend, uint32_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static size_t number_size(const pd_pool *pool)
{
    return pool->pass->study->single ? sizeof(float) : sizeof(double);
}

static pd_program program_of(const pd_pass *pass, pd_text *source)
{
    static const char *const names[] = {"pd_load",    "pd_begin", "pd_advance", "pd_settle",
                                        "pd_collect", "pd_save",  "pd_restore"};
    pd_program_source(pass, source);
    return (pd_program){source->data, names, PD_COUNT(names), .single = pass->study->single};
}

static pd_status build(pd_pool *pool, const pd_device *device, unsigned threads,
                       const atomic_bool *stopping, pd_error *error)
{
    pd_text source = {0};
    pd_program program = program_of(pool->pass, &source);
    program.threads = threads;
    program.stopping = stopping;
    pool->program = XXH3_64bits(source.data, source.length);
    const pd_status status = source.failed
                                 ? pd_out_of_memory(error)
                                 : pd_backend_create(device, &program, &pool->backend, error);
    pd_text_free(&source);
    return status;
}

pd_status pd_pool_stock(const pd_pass *pass, const pd_device *device, bool *compiled,
                        pd_error *error)
{
    pd_text source = {0};
    const pd_program program = program_of(pass, &source);
    const pd_status status = source.failed ? pd_out_of_memory(error)
                                           : pd_backend_stock(device, &program, compiled, error);
    pd_text_free(&source);
    return status;
}

pd_status pd_pool_init(pd_pool *pool, const pd_pass *pass, const pd_device *device,
                       unsigned threads, const atomic_bool *stopping, pd_error *error)
{
    const pd_study *study = pass->study;
    *pool = (pd_pool){.pass = pass, .budget = FIRST_BUDGET};
    PD_TRY(build(pool, device, threads, stopping, error));
    const pd_backend_shape shape = pool->shape = pd_backend_describe(pool->backend);
    const size_t record = pd_record_size(pass), record_bytes = record * number_size(pool);
    const uint64_t wanted = (uint64_t)shape.workers * shape.lanes *
                            (shape.is_gpu ? GPU_WAVES : ITEMS_PER_WORKER * VECTORS_PER_ITEM);
    const size_t capacity =
        pd_least(pd_least(wanted, study->ensemble.count),
                 pd_least(shape.max_buffer_bytes, MOST_POOL_BYTES) / record_bytes);
    pool->capacity = (uint32_t)capacity;

    const size_t start = pd_start_size(pass), report = pd_report_size(study);
    const size_t messages = capacity * (start > report ? start : report);
    const size_t exchanged = messages > record ? messages : record;
    pool->record_bytes = record_bytes;
    pool->record_batch = (uint32_t)(exchanged / record);
    pool->records = pd_arena_take(&pool->arena, pool->record_batch, record_bytes);
    pool->restored = pd_arena_take(&pool->arena, pool->record_batch, sizeof *pool->restored);
    pool->phase = pd_arena_take(&pool->arena, capacity, sizeof *pool->phase);
    pool->failure = pd_arena_take(&pool->arena, capacity, sizeof *pool->failure);
    pool->list = pd_arena_take(&pool->arena, capacity, sizeof *pool->list);
    pool->new_phases = pd_arena_take(&pool->arena, capacity, sizeof *pool->new_phases);
    pool->exchange = pd_arena_take(&pool->arena, exchanged, sizeof *pool->exchange);
    pool->singles = pd_arena_take(&pool->arena, exchanged, sizeof *pool->singles);
    if (!pool->phase || !pool->failure || !pool->list || !pool->new_phases || !pool->exchange ||
        !pool->singles || !pool->records || !pool->restored)
        return pd_out_of_memory(error);

    PD_TRY(pd_backend_allocate(pool->backend, PD_RECORDS, capacity * record_bytes, error));
    PD_TRY(pd_backend_allocate(pool->backend, PD_SLOTS, capacity * sizeof *pool->list, error));
    PD_TRY(
        pd_backend_allocate(pool->backend, PD_PHASES, capacity * sizeof *pool->new_phases, error));
    return pd_backend_allocate(pool->backend, PD_EXCHANGE, exchanged * number_size(pool), error);
}

void pd_pool_free(pd_pool *pool)
{
    pd_backend_free(pool->backend);
    pd_arena_free(&pool->arena);
}

uint32_t pd_pool_list(pd_pool *pool, int phase)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < pool->capacity; slot++) {
        pool->list[count] = slot;
        count += pool->phase[slot] == phase;
    }
    return pool->count = count;
}

static pd_status send(pd_pool *pool, size_t each, pd_error *error)
{
    const size_t count = pool->count * each;
    if (!pool->pass->study->single)
        return pd_backend_write(pool->backend, PD_EXCHANGE, pool->exchange, count * sizeof(double),
                                error);
    for (size_t i = 0; i < count; i++)
        pool->singles[i] = (float)pool->exchange[i];
    return pd_backend_write(pool->backend, PD_EXCHANGE, pool->singles, count * sizeof(float),
                            error);
}

static pd_status receive(pd_pool *pool, size_t each, pd_error *error)
{
    const size_t count = pool->count * each;
    if (!pool->pass->study->single)
        return pd_backend_read(pool->backend, PD_EXCHANGE, pool->exchange, count * sizeof(double),
                               error);
    PD_TRY(
        pd_backend_read(pool->backend, PD_EXCHANGE, pool->singles, count * sizeof(float), error));
    for (size_t i = 0; i < count; i++)
        pool->exchange[i] = pool->singles[i];
    return PD_OK;
}

/* Entries per work-item. Copying is too quick to be worth waking more of a CPU for. */
static uint32_t share_for(const pd_pool *pool, pd_kernel kernel, uint32_t count)
{
    const pd_backend_shape *shape = &pool->shape;
    if (shape->is_gpu)
        return shape->lanes;
    if (kernel != PD_BEGIN && kernel != PD_ADVANCE && kernel != PD_SETTLE)
        return count > 4096 ? rounded_up(count, shape->workers) : count;
    const uint32_t items =
        shape->workers == 1 ? 1 : shape->workers * (kernel == PD_ADVANCE ? ITEMS_PER_WORKER : 2);
    return shape->lanes * rounded_up(rounded_up(count, shape->lanes), items);
}

/* Long launches save overhead while few members stop. But a lane that is not refilled idles from
 * its member's stop to the launch's end. Results do not depend on any of this. */
static void adapt_budget(pd_pool *pool, uint32_t stopped, double seconds)
{
    const double longest = pool->shape.is_gpu ? LONGEST_GPU_LAUNCH : LONGEST_CPU_LAUNCH;
    const uint32_t usual = pool->shape.is_gpu ? FIRST_BUDGET : USUAL_BUDGET;
    if (seconds > longest || (pool->budget > usual && stopped > pool->count / 4))
        pool->budget = rounded_up(pool->budget, 2);
    else if (seconds < longest / 2 && (pool->budget < usual || stopped <= pool->count / 16))
        pool->budget = (uint32_t)pd_least(2 * (uint64_t)pool->budget, MOST_BUDGET);
}

static pd_status launch_over(pd_pool *pool, pd_kernel kernel, const uint32_t *slots, uint32_t count,
                             pd_error *error)
{
    const pd_launch launch = {pool->capacity, count, share_for(pool, kernel, count), pool->budget};
    PD_TRY(pd_backend_write(pool->backend, PD_SLOTS, slots, count * sizeof *slots, error));
    return pd_backend_launch(pool->backend, kernel, launch, error);
}

pd_status pd_pool_launch(pd_pool *pool, pd_kernel kernel, pd_error *error)
{
    if (pool->count == 0)
        return PD_OK;
    const double started = pd_seconds();
    if (kernel == PD_LOAD || kernel == PD_SETTLE)
        PD_TRY(send(pool, kernel == PD_LOAD ? pd_start_size(pool->pass) : 1, error));
    PD_TRY(launch_over(pool, kernel, pool->list, pool->count, error));
    if (kernel == PD_COLLECT)
        return receive(pool, pd_report_size(pool->pass->study), error);
    if (kernel == PD_LOAD)
        return PD_OK;

    PD_TRY(pd_backend_read(pool->backend, PD_PHASES, pool->new_phases,
                           pool->count * sizeof *pool->new_phases, error));
    uint32_t stopped = 0;
    for (uint32_t i = 0; i < pool->count; i++) {
        const int32_t phase = pool->new_phases[i];
        if (phase <= PD_PHASE_FREE || phase >= PD_FAILED_BY(PD_FAILURE_COUNT))
            return pd_fail(error, PD_FAILED, "the device returned nonsense; try --device cpu");
        pool->phase[pool->list[i]] = (uint8_t)(phase < PD_PHASE_FAILED ? phase : PD_PHASE_FAILED);
        pool->failure[pool->list[i]] = (uint8_t)(phase - pool->phase[pool->list[i]]);
        stopped += phase != PD_PHASE_RUNNING;
    }
    if (kernel == PD_ADVANCE)
        adapt_budget(pool, stopped, pd_seconds() - started);
    return PD_OK;
}

pd_status pd_pool_read_times(pd_pool *pool, pd_error *error)
{
    return pool->count ? receive(pool, 1, error) : PD_OK;
}

pd_status pd_pool_tally(pd_pool *pool, pd_step_count *tally, pd_error *error)
{
    enum { WARP = 32 };
    if (pool->count > 0)
        PD_TRY(receive(pool, 2, error));
    const double *taken = pool->exchange + pool->count;
    for (uint32_t first = 0; first < pool->count; first += WARP) {
        double longest = 0;
        for (uint32_t i = first; i < first + WARP && i < pool->count; i++) {
            tally->steps += taken[i];
            longest = taken[i] > longest ? taken[i] : longest;
        }
        tally->lane_steps += pool->shape.is_gpu ? WARP * longest : 0;
    }
    return PD_OK;
}

pd_status pd_pool_save(pd_pool *pool, pd_error *error)
{
    if (pool->count == 0)
        return PD_OK;
    PD_TRY(launch_over(pool, PD_SAVE, pool->list, pool->count, error));
    return pd_backend_read(pool->backend, PD_EXCHANGE, pool->records,
                           pool->count * pool->record_bytes, error);
}

pd_status pd_pool_end_restoring(pd_pool *pool, pd_error *error)
{
    const uint32_t count = pool->restored_count;
    pool->restored_count = 0;
    if (count == 0)
        return PD_OK;
    PD_TRY(pd_backend_write(pool->backend, PD_EXCHANGE, pool->records, count * pool->record_bytes,
                            error));
    return launch_over(pool, PD_RESTORE, pool->restored, count, error);
}

pd_status pd_pool_restore(pd_pool *pool, uint32_t slot, const void *record, pd_error *error)
{
    memcpy(pool->records + pool->restored_count * pool->record_bytes, record, pool->record_bytes);
    pool->restored[pool->restored_count++] = slot;
    return pool->restored_count < pool->record_batch ? PD_OK : pd_pool_end_restoring(pool, error);
}
