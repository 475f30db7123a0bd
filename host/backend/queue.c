/* The pd_queue functions of backend.h. They check each command, group commands into batches and
 * remember the first failure, so that the back ends need not. */
#include <assert.h>
#include <omp.h>
#include <stdlib.h>

#include "backend/descriptor.h"
#include "base/integer.h"

/* ---- Threads ---- */

unsigned pd_queue_count(const pd_device *device, unsigned threads)
{
    /* More threads gain nothing, and OpenMP ends the process if it cannot start one. */
    enum { MAX_THREADS_PER_CORE = 16 };
    if (pd_backend_index(device->id) != PD_CPU_BACKEND)
        return 1;
    return (unsigned)pd_least(threads ? threads : device->compute_units,
                              MAX_THREADS_PER_CORE * (uint64_t)omp_get_num_procs());
}

/* ---- Queues ---- */

pd_status pd_queue_create(pd_module *module, pd_queue **queue, pd_error *error)
{
    pd_queue *created = *queue = calloc(1, module->backend->queue_size);
    if (!created)
        return pd_out_of_memory(error);
    created->module = module;
    const pd_status status =
        module->backend->open_queue ? module->backend->open_queue(created, error) : PD_OK;
    if (status != PD_OK) {
        pd_queue_free(created);
        *queue = NULL;
    }
    return status;
}

void pd_queue_free(pd_queue *queue)
{
    if (queue)
        queue->module->backend->close_queue(queue);
    free(queue);
}

pd_status pd_queue_allocate(pd_queue *queue, pd_buffer buffer, size_t bytes, pd_error *error)
{
    const pd_module *module = queue->module;
    if (queue->buffer_bytes[buffer] != 0)
        return pd_fail(error, PD_FAILED, "internal error: buffer %d is allocated twice", buffer);
    if (bytes > module->info.max_buffer_bytes)
        return pd_fail(error, PD_FAILED,
                       "a buffer of %zu MiB is needed, but the device allows %zu MiB; take fewer "
                       "samples, or choose another --device",
                       bytes >> 20, module->info.max_buffer_bytes >> 20);
    if (bytes > 0) /* OpenCL has no empty buffers; kernels get a null pointer */
        PD_TRY(module->backend->allocate(queue, buffer, bytes, error));
    queue->buffer_bytes[buffer] = bytes;
    return PD_OK;
}

pd_status pd_queue_allocate_staging(pd_queue *queue, size_t bytes, void **memory, pd_error *error)
{
    assert(!queue->staging && bytes > 0);
    PD_TRY(queue->module->backend->allocate_staging(queue, bytes, error));
    *memory = queue->staging;
    return PD_OK;
}

/* Whether to execute a copy: no command has failed, and the region is not empty. A region outside
 * its buffer fails the queue. */
static bool should_copy(pd_queue *queue, pd_region region)
{
    const size_t size = queue->buffer_bytes[region.buffer];
    if (queue->status == PD_OK && (region.bytes > size || region.offset > size - region.bytes))
        queue->status = pd_fail(&queue->failure, PD_FAILED,
                                "internal error: copying %zu bytes at %zu, but buffer %d has %zu",
                                region.bytes, region.offset, region.buffer, size);
    return queue->status == PD_OK && region.bytes > 0;
}

void pd_queue_write(pd_queue *queue, pd_region to, const void *from)
{
    if (should_copy(queue, to))
        queue->status = queue->module->backend->write(queue, to, from, &queue->failure);
}

void pd_queue_read(pd_queue *queue, pd_region from, void *to)
{
    if (should_copy(queue, from))
        queue->status = queue->module->backend->read(queue, from, to, false, &queue->failure);
}

void pd_queue_read_concurrently(pd_queue *queue, pd_region from, void *to)
{
    if (should_copy(queue, from))
        queue->status = queue->module->backend->read(queue, from, to, true, &queue->failure);
}

void pd_queue_fill(pd_queue *queue, pd_region to, unsigned char byte)
{
    if (should_copy(queue, to))
        queue->status = queue->module->backend->fill(queue, to, byte, &queue->failure);
}

void pd_queue_launch(pd_queue *queue, size_t kernel, pd_launch launch, double *seconds)
{
    if (launch.count == 0 || queue->status != PD_OK)
        return;
    const unsigned batch = (unsigned)(queue->submitted % PD_MAX_BATCHES);
    const unsigned position = queue->batches[batch].launches++;
    assert(kernel < queue->module->kernel_count && launch.chunk_size > 0 &&
           position < PD_MAX_LAUNCHES);
    queue->batches[batch].seconds[position] = seconds;
    const pd_kernel_call call = {kernel, launch, (launch.count - 1) / launch.chunk_size + 1,
                                 batch * PD_MAX_LAUNCHES + position};
    queue->status = queue->module->backend->launch(queue, call, &queue->failure);
}

static pd_status first_failure(const pd_queue *queue, pd_error *error)
{
    if (queue->status != PD_OK)
        *error = queue->failure;
    return queue->status;
}

pd_status pd_queue_submit(pd_queue *queue, pd_error *error)
{
    const pd_backend *backend = queue->module->backend;
    assert(queue->submitted - queue->completed < PD_MAX_BATCHES);
    const unsigned batch = (unsigned)(queue->submitted++ % PD_MAX_BATCHES);
    if (queue->status == PD_OK && backend->submit)
        queue->status = backend->submit(queue, batch, &queue->failure);
    return first_failure(queue, error);
}

pd_status pd_queue_wait(pd_queue *queue, pd_error *error)
{
    const pd_backend *backend = queue->module->backend;
    assert(queue->completed < queue->submitted);
    const unsigned batch = (unsigned)(queue->completed++ % PD_MAX_BATCHES);
    if (queue->status == PD_OK && backend->wait)
        queue->status = backend->wait(queue, batch, &queue->failure);
    for (unsigned i = 0; i < queue->batches[batch].launches && queue->status == PD_OK; i++) {
        double ignored = 0, *seconds = queue->batches[batch].seconds[i];
        queue->status = backend->time(queue, batch * PD_MAX_LAUNCHES + i,
                                      seconds ? seconds : &ignored, &queue->failure);
    }
    queue->batches[batch].launches = 0;
    return first_failure(queue, error);
}

pd_status pd_queue_finish(pd_queue *queue, pd_error *error)
{
    PD_TRY(pd_queue_submit(queue, error));
    while (queue->completed < queue->submitted)
        PD_TRY(pd_queue_wait(queue, error));
    return PD_OK;
}
