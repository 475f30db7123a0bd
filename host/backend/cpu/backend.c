/* The CPU back end. Each part of a program is a shared library, and a queue executes each command
 * at once on the calling thread. Threads wait for each other only over a compilation: each has its
 * own queue, whose small pool stays in its core's cache. */
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/module.h"
#include "backend/cpu/processor.h"
#include "base/clock.h"

enum { ALIGNMENT = 64 }; /* a cache line, and the widest vector */

typedef struct {
    pd_queue base;
    void *buffers[PD_BUFFER_COUNT];
    double seconds[PD_MAX_TIMERS];
} cpu_queue;

static void close_queue(pd_queue *queue)
{
    for (size_t i = 0; i < PD_BUFFER_COUNT; i++)
        free(((cpu_queue *)queue)->buffers[i]);
    free(queue->staging);
}

static pd_status allocate_aligned(void **memory, size_t bytes, pd_error *error)
{
    return posix_memalign(memory, ALIGNMENT, bytes) == 0 ? PD_OK : pd_out_of_memory(error);
}

static pd_status allocate(pd_queue *queue, pd_buffer buffer, size_t bytes, pd_error *error)
{
    return allocate_aligned(&((cpu_queue *)queue)->buffers[buffer], bytes, error);
}

static pd_status allocate_staging(pd_queue *queue, size_t bytes, pd_error *error)
{
    return allocate_aligned(&queue->staging, bytes, error);
}

static char *address_of(pd_queue *queue, pd_region region)
{
    return (char *)((cpu_queue *)queue)->buffers[region.buffer] + region.offset;
}

static pd_status write_region(pd_queue *queue, pd_region to, const void *from, pd_error *error)
{
    (void)error;
    memcpy(address_of(queue, to), from, to.bytes);
    return PD_OK;
}

static pd_status read_region(pd_queue *queue, pd_region from, void *to, bool concurrently,
                             pd_error *error)
{
    (void)concurrently, (void)error;
    memcpy(to, address_of(queue, from), from.bytes);
    return PD_OK;
}

static pd_status fill_region(pd_queue *queue, pd_region to, unsigned char byte, pd_error *error)
{
    (void)error;
    memset(address_of(queue, to), byte, to.bytes);
    return PD_OK;
}

static pd_status launch(pd_queue *queue, pd_kernel_call call, pd_error *error)
{
    cpu_queue *self = (cpu_queue *)queue;
    pd_cpu_module *module = (pd_cpu_module *)queue->module;
    pd_cpu_kernel *kernel = NULL;
    PD_TRY(pd_cpu_module_kernel(module, call.kernel, &kernel, error));
    void *const *b = self->buffers;
    const pd_launch with = call.arguments;
    const double began = pd_seconds();
    for (unsigned item = 0; item < call.items; item++)
        kernel(b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8], b[9], b[10], with.capacity,
               with.count, with.chunk_size, with.argument, item);
    self->seconds[call.timer] = pd_seconds() - began;
    pd_cpu_module_count_time(module, self->seconds[call.timer]);
    return PD_OK;
}

static pd_status time_launch(pd_queue *queue, unsigned timer, double *seconds, pd_error *error)
{
    (void)error;
    *seconds = ((const cpu_queue *)queue)->seconds[timer];
    return PD_OK;
}

const pd_backend pd_cpu_backend = {
    .name = PD_PROCESSOR_ID,
    .module_size = sizeof(pd_cpu_module),
    .queue_size = sizeof(cpu_queue),
    .open = pd_cpu_module_open,
    .reuse = pd_cpu_module_reuse,
    .precompile = pd_cpu_module_precompile,
    .close = pd_cpu_module_close,
    .close_queue = close_queue,
    .allocate = allocate,
    .allocate_staging = allocate_staging,
    .write = write_region,
    .read = read_region,
    .fill = fill_region,
    .launch = launch,
    .time = time_launch,
};
