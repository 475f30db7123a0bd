/* Creates the workers, and starts, watches and joins their threads. */
#include "engine/engine.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/clock.h"
#include "base/integer.h"
#include "base/large_stack.h"
#include "base/parallel.h"
#include "engine/worker.h"

/* ---- Creating ---- */

static unsigned workers_of(const pd_engine_options *options, size_t device)
{
    const unsigned queues = pd_queue_count(&options->devices[device], options->threads);
    return pd_limit_pools(options->study,
                          (unsigned)pd_least(queues, pd_tiling_of(options->study).count));
}

unsigned pd_count_workers(const pd_engine_options *options)
{
    unsigned count = 0;
    for (size_t i = 0; i < options->device_count; i++)
        count += workers_of(options, i);
    return count;
}

static void add_device(pd_engine *engine, size_t number)
{
    pd_device_state *device = &engine->devices[number];
    device->engine = engine;
    device->workers = engine->workers + engine->worker_count;
    device->worker_count = workers_of(&engine->options, number);
    for (size_t pass = 0; pass < PD_MAX_PASSES; pass++)
        pthread_mutex_init(&device->passes[pass].lock, NULL);
    for (unsigned i = 0; i < device->worker_count; i++)
        device->workers[i] = (pd_worker){engine, &engine->options, engine->worker_count++, number,
                                         .device_workers = device->worker_count};
}

pd_status pd_engine_create(const pd_engine_options *options, pd_engine **engine, pd_error *error)
{
    pd_engine *self = *engine = malloc(sizeof *self);
    if (!self)
        return pd_out_of_memory(error);
    *self = (pd_engine){*options, .devices = calloc(options->device_count, sizeof *self->devices),
                        .workers = calloc(pd_count_workers(options) + 1, sizeof *self->workers),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .checkpoint_lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    if (!self->devices || !self->workers) {
        pd_engine_free(self);
        *engine = NULL;
        return pd_out_of_memory(error);
    }
    for (size_t i = 0; i < options->device_count; i++)
        add_device(self, i);
    self->progress.workers = self->worker_count;
    return PD_OK;
}

void pd_engine_free(pd_engine *engine)
{
    if (!engine)
        return;
    free(engine->devices);
    free(engine->workers);
    free(engine);
}

/* ---- Threads ---- */

static void *run_worker(void *context)
{
    pd_worker *worker = context;
    pd_device_state *device = &worker->engine->devices[worker->device];
    pd_error error;
    worker->seconds = 0;
    worker->kernels = (pd_kernel_work){0};
    pd_note_device_failure(device, pd_worker_run(worker, &error), &error);
    if (device->has_failed)
        pd_worker_abandon_tiles(worker);
    return NULL;
}

/* OpenMP places the processor's workers, as OMP_PROC_BIND and OMP_PLACES say. */
static void run_workers(pd_device_state *device)
{
#pragma omp parallel for num_threads(device->worker_count) schedule(static, 1)
    for (unsigned i = 0; i < device->worker_count; i++) {
        pd_error error;
        pd_note_device_failure(
            device, pd_call_with_large_stack(run_worker, &device->workers[i], &error), &error);
    }
}

/* Runs a device that has a single worker. GPUs get equal shares of the host's threads, to find
 * initial states and to store finished tiles. A CPU device, such as PoCL, gets one thread, since
 * its kernels use the cores. */
static void drive(pd_device_state *device)
{
    const pd_engine_options *options = &device->engine->options;
    const unsigned all = options->threads ? options->threads : (unsigned)omp_get_max_threads();
    const bool is_gpu = strcmp(options->devices[device->workers->device].type, "cpu") != 0;
    pd_threads helpers;
    pd_threads_begin(&helpers, is_gpu && all > options->device_count
                                   ? all / (unsigned)options->device_count
                                   : 1);
    run_worker(device->workers);
    pd_threads_end(&helpers);
}

static void add_totals(const pd_worker *worker, pd_engine_progress *progress)
{
    progress->seconds = fmax(progress->seconds, worker->seconds);
    progress->kernels.seconds += worker->kernels.seconds;
    progress->kernels.advancing_seconds += worker->kernels.advancing_seconds;
    progress->kernels.steps += worker->kernels.steps;
    progress->kernels.lane_steps += worker->kernels.lane_steps;
}

static void *run_device(void *context)
{
    pd_device_state *device = context;
    pd_engine *engine = device->engine;
    if (device->worker_count == 1)
        drive(device);
    else
        run_workers(device);
    for (size_t pass = 0; pass < PD_MAX_PASSES; pass++)
        pd_kernels_free(&device->passes[pass].kernels, !device->has_failed);

    pthread_mutex_lock(&engine->lock);
    for (unsigned i = 0; i < device->worker_count; i++)
        add_totals(&device->workers[i], &engine->progress);
    device->is_working = false;
    engine->is_woken = true;
    pthread_cond_broadcast(&engine->changed);
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

static void start_device(pd_device_state *device)
{
    device->status = pd_start_with_large_stack(&device->thread, run_device, device, &device->error);
    device->has_thread = device->is_working = device->status == PD_OK;
}

void pd_engine_start(pd_engine *engine)
{
    engine->checkpoint_due = pd_seconds() + engine->options.checkpoint_every;
    engine->has_saved_tiles = false;
    for (unsigned i = 0; i < engine->worker_count; i++)
        engine->workers[i].has_saved = false;
    pthread_mutex_lock(&engine->lock);
    engine->progress.done = engine->progress.seconds = 0;
    for (size_t i = 0; i < engine->options.device_count; i++)
        if (engine->devices[i].status == PD_OK)
            start_device(&engine->devices[i]);
    pthread_mutex_unlock(&engine->lock);
}

static bool is_any_working(const pd_engine *engine)
{
    for (size_t i = 0; i < engine->options.device_count; i++)
        if (engine->devices[i].is_working)
            return true;
    return false;
}

bool pd_engine_wait(pd_engine *engine, double seconds)
{
    const double end = pd_seconds() + seconds;
    const struct timespec until = {(time_t)end, (long)(1e9 * (end - floor(end)))};
    pthread_mutex_lock(&engine->lock);
    if (is_any_working(engine) && !engine->is_woken)
        pthread_cond_timedwait(&engine->changed, &engine->lock, &until);
    engine->is_woken = false;
    const bool working = is_any_working(engine);
    pthread_mutex_unlock(&engine->lock);
    return working;
}

void pd_engine_wake(pd_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    engine->is_woken = true;
    pthread_cond_broadcast(&engine->changed);
    pthread_mutex_unlock(&engine->lock);
}

void pd_engine_stop(pd_engine *engine)
{
    engine->stopping = true;
}

pd_status pd_engine_join(pd_engine *engine, pd_error *error)
{
    for (size_t i = 0; i < engine->options.device_count; i++) {
        if (engine->devices[i].has_thread)
            pthread_join(engine->devices[i].thread, NULL);
        engine->devices[i].has_thread = false;
    }
    return engine->stopping ? pd_commit_checkpoint(engine, error) : PD_OK;
}

pd_device_failure pd_engine_next_failure(pd_engine *engine)
{
    pd_device_failure failure = {0};
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < engine->options.device_count && !failure.device; i++) {
        pd_device_state *device = &engine->devices[i];
        if (device->status == PD_OK || device->is_out)
            continue;
        device->is_out = true;
        engine->progress.workers -= device->worker_count;
        failure =
            (pd_device_failure){&engine->options.devices[i], device->status, device->error.message};
    }
    pthread_mutex_unlock(&engine->lock);
    return failure;
}

pd_engine_progress pd_progress_of_engine(pd_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    pd_engine_progress progress = engine->progress;
    for (unsigned i = 0; i < engine->worker_count; i++)
        pd_join_slow_members(&progress.slow, &engine->workers[i].slow);
    pthread_mutex_unlock(&engine->lock);
    return progress;
}
