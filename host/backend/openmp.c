/* The OpenMP back end: the kernels are a shared library, and the threads are the host's. */
#include <dlfcn.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "backend/library.h"
#include "backend/operations.h"
#include "backend/processor.h"
#include "backend/stacks.h"

enum {
    ALIGNMENT = 64, /* a cache line, and the widest vector */
    /* More gain nothing, and OpenMP ends the process when it cannot start a thread. */
    MOST_THREADS_PER_CORE = 16,
};

/* PD_KERNEL in kernels/prelude.h. */
typedef void kernel_function(void *records, const void *slots, void *exchange, void *phases,
                             unsigned capacity, unsigned count, unsigned share, unsigned budget,
                             unsigned item);

typedef struct {
    pd_backend base;
    void *library;
    kernel_function **kernels;
    void *buffers[PD_BUFFER_COUNT];
} openmp_backend;

static pd_status find_kernels(openmp_backend *self, const pd_program *program, pd_error *error)
{
    self->kernels = calloc(program->kernel_count, sizeof *self->kernels);
    if (!self->kernels)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < program->kernel_count; i++) {
        self->kernels[i] = (kernel_function *)dlsym(self->library, program->kernel_names[i]);
        if (!self->kernels[i])
            return pd_fail(error, PD_FAILED, PD_NO_SUCH_KERNEL, program->kernel_names[i]);
    }
    return PD_OK;
}

static pd_status specialise(pd_backend *backend, const pd_program *program, unsigned vector_bytes,
                            pd_text *source, pd_error *error)
{
    const unsigned scalar_bytes = program->single ? sizeof(float) : sizeof(double);
    return pd_backend_specialise(backend, program, vector_bytes / scalar_bytes, source, error);
}

static pd_status start(pd_backend *backend, const pd_device *device, const pd_program *program,
                       pd_error *error)
{
    openmp_backend *self = (openmp_backend *)backend;
    const unsigned wanted = program->threads ? program->threads : device->compute_units;
    const unsigned most = MOST_THREADS_PER_CORE * (unsigned)omp_get_num_procs();
    backend->shape.workers = wanted < most ? wanted : most;
    backend->shape.max_buffer_bytes = device->memory_bytes ? device->memory_bytes : SIZE_MAX;
    pd_enlarge_thread_stacks();

    pd_text source = {0};
    pd_status status = specialise(backend, program, pd_processor_vector_bytes(), &source, error);
    if (status == PD_OK)
        status = pd_library_open(&source, program->stopping, &self->library,
                                 &backend->shape.compiled, error);
    pd_text_free(&source);
    return status == PD_OK ? find_kernels(self, program, error) : status;
}

static void stop(pd_backend *backend)
{
    openmp_backend *self = (openmp_backend *)backend;
    for (size_t i = 0; i < PD_BUFFER_COUNT; i++)
        free(self->buffers[i]);
    free(self->kernels);
    if (self->library)
        dlclose(self->library);
}

static pd_status allocate(pd_backend *backend, pd_buffer buffer, size_t bytes, pd_error *error)
{
    openmp_backend *self = (openmp_backend *)backend;
    return posix_memalign(&self->buffers[buffer], ALIGNMENT, bytes) == 0 ? PD_OK
                                                                         : pd_out_of_memory(error);
}

static pd_status write_buffer(pd_backend *backend, pd_buffer buffer, const void *from, size_t bytes,
                              pd_error *error)
{
    (void)error;
    memcpy(((openmp_backend *)backend)->buffers[buffer], from, bytes);
    return PD_OK;
}

static pd_status read_buffer(pd_backend *backend, pd_buffer buffer, void *to, size_t bytes,
                             pd_error *error)
{
    (void)error;
    memcpy(to, ((openmp_backend *)backend)->buffers[buffer], bytes);
    return PD_OK;
}

static void run_item(const openmp_backend *self, size_t kernel, pd_launch launch, unsigned item)
{
    void *const *buffers = self->buffers;
    self->kernels[kernel](buffers[PD_RECORDS], buffers[PD_SLOTS], buffers[PD_EXCHANGE],
                          buffers[PD_PHASES], launch.capacity, launch.count, launch.share,
                          launch.budget, item);
}

static pd_status launch_items(pd_backend *backend, size_t kernel, pd_launch launch, unsigned items,
                              pd_error *error)
{
    (void)error;
    const openmp_backend *self = (const openmp_backend *)backend;
    if (items == 1) {
        run_item(self, kernel, launch, 0);
        return PD_OK;
    }
#pragma omp parallel for schedule(dynamic) num_threads(backend->shape.workers)
    for (unsigned item = 0; item < items; item++)
        run_item(self, kernel, launch, item);
    return PD_OK;
}

/* A cluster's nodes need not have the processor of the machine that compiles for them. */
static pd_status stock(pd_backend *backend, const pd_program *program, pd_error *error)
{
    const unsigned own = pd_processor_vector_bytes();
    pd_status status = PD_OK;
    for (unsigned bytes = own < 32 ? own : 32; bytes <= PD_WIDEST_VECTOR && status == PD_OK;
         bytes *= 2) {
        pd_text source = {0};
        status = specialise(backend, program, bytes, &source, error);
        if (status == PD_OK)
            status = pd_library_stock(&source, bytes, &backend->shape.compiled, error);
        pd_text_free(&source);
    }
    return status;
}

const pd_operations pd_openmp_operations = {
    .size = sizeof(openmp_backend),
    .start = start,
    .stop = stop,
    .allocate = allocate,
    .write = write_buffer,
    .read = read_buffer,
    .launch = launch_items,
    .stock = stock,
};
