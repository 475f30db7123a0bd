/* The OpenCL back end: one context, queue and program on one device. */
#include <stdlib.h>
#include <string.h>

#include "backend/opencl_program.h"
#include "backend/operations.h"
#include "base/environment.h"

enum {
    GPU_GROUP_SIZE = 64,      /* two NVIDIA warps, or one AMD wavefront */
    GPU_ITEMS_PER_UNIT = 512, /* as many as fit with 128 registers each; ours take more */
};

typedef struct {
    cl_kernel handle;
    size_t group_size; /* fixed, because PoCL compiles anew for each size */
} opencl_kernel;

typedef struct {
    pd_backend base;
    bool throttled; /* fewer threads are wanted than a CPU has */
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    opencl_kernel *kernels;
    cl_mem buffers[PD_BUFFER_COUNT];
} opencl_backend;

static void count_workers(opencl_backend *self, const pd_device *device, unsigned threads)
{
    pd_backend_shape *shape = &self->base.shape;
    shape->is_gpu = strcmp(device->type, "cpu") != 0 || pd_environment("PENDULA_AS_GPU");
    self->throttled = !shape->is_gpu && threads > 0 && threads < device->compute_units;
    if (shape->is_gpu)
        shape->workers = device->compute_units * GPU_ITEMS_PER_UNIT;
    else
        shape->workers = self->throttled ? threads : device->compute_units;
}

static pd_status open_device(opencl_backend *self, const pd_opencl_device *device, pd_error *error)
{
    cl_ulong largest = 0;
    PD_TRY(PD_OPENCL_ASK(error, device->handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest));
    self->base.shape.max_buffer_bytes = largest;

    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int code = CL_SUCCESS;
    self->context = clCreateContext(properties, 1, &device->handle, NULL, NULL, &code);
    PD_TRY(pd_opencl_check(code, "clCreateContext", error));
    self->queue = clCreateCommandQueue(self->context, device->handle, 0, &code);
    return pd_opencl_check(code, "clCreateCommandQueue", error);
}

static pd_status build(opencl_backend *self, const pd_opencl_device *device,
                       const pd_program *program, pd_error *error)
{
    pd_backend_shape *shape = &self->base.shape;
    const cl_device_info width = program->single ? CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT
                                                 : CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE;
    cl_uint lanes = 1;
    if (!shape->is_gpu)
        PD_TRY(PD_OPENCL_ASK(error, device->handle, width, lanes));

    pd_text source = {0};
    pd_status status = pd_backend_specialise(&self->base, program, lanes, &source, error);
    if (status == PD_OK)
        status = pd_opencl_build(self->context, device, &source, program->single, &self->program,
                                 &shape->compiled, error);
    pd_text_free(&source);
    return status;
}

static pd_status create_kernel(const opencl_backend *self, cl_device_id device, const char *name,
                               opencl_kernel *kernel, pd_error *error)
{
    cl_int code = CL_SUCCESS;
    kernel->handle = clCreateKernel(self->program, name, &code);
    if (code == CL_INVALID_KERNEL_NAME)
        return pd_fail(error, PD_FAILED, PD_NO_SUCH_KERNEL, name);
    PD_TRY(pd_opencl_check(code, "clCreateKernel", error));

    /* A CPU runtime spreads groups over its cores, so there each work-item is a group. */
    size_t allowed = 1;
    if (self->base.shape.is_gpu)
        PD_TRY(PD_OPENCL(error, clGetKernelWorkGroupInfo, kernel->handle, device,
                         CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, NULL));
    kernel->group_size = allowed < GPU_GROUP_SIZE ? allowed : GPU_GROUP_SIZE;
    return PD_OK;
}

static pd_status start(pd_backend *backend, const pd_device *description, const pd_program *program,
                       pd_error *error)
{
    opencl_backend *self = (opencl_backend *)backend;
    pd_opencl_inventory inventory;
    pd_opencl_survey(&inventory);
    const pd_opencl_device *device = pd_opencl_find(&inventory, description->id);
    if (!device)
        return pd_fail(error, PD_FAILED, "the device %s has disappeared", description->id);

    count_workers(self, &device->description, program->threads);
    PD_TRY(open_device(self, device, error));
    PD_TRY(build(self, device, program, error));

    self->kernels = calloc(program->kernel_count, sizeof *self->kernels);
    if (!self->kernels)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < program->kernel_count; i++)
        PD_TRY(create_kernel(self, device->handle, program->kernel_names[i], &self->kernels[i],
                             error));
    return PD_OK;
}

/* Nothing could be done about a release that fails. */
static void stop(pd_backend *backend)
{
    opencl_backend *self = (opencl_backend *)backend;
    for (size_t i = 0; self->kernels && i < backend->kernel_count; i++)
        if (self->kernels[i].handle)
            clReleaseKernel(self->kernels[i].handle);
    free(self->kernels);
    for (size_t i = 0; i < PD_BUFFER_COUNT; i++)
        if (self->buffers[i])
            clReleaseMemObject(self->buffers[i]);
    if (self->program)
        clReleaseProgram(self->program);
    if (self->queue)
        clReleaseCommandQueue(self->queue);
    if (self->context)
        clReleaseContext(self->context);
}

static pd_status allocate(pd_backend *backend, pd_buffer buffer, size_t bytes, pd_error *error)
{
    opencl_backend *self = (opencl_backend *)backend;
    cl_int code = CL_SUCCESS;
    self->buffers[buffer] = clCreateBuffer(self->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    return pd_opencl_check(code, "clCreateBuffer", error);
}

static pd_status write_buffer(pd_backend *backend, pd_buffer buffer, const void *from, size_t bytes,
                              pd_error *error)
{
    const opencl_backend *self = (const opencl_backend *)backend;
    return PD_OPENCL(error, clEnqueueWriteBuffer, self->queue, self->buffers[buffer], CL_TRUE, 0,
                     bytes, from, 0, NULL, NULL);
}

static pd_status read_buffer(pd_backend *backend, pd_buffer buffer, void *to, size_t bytes,
                             pd_error *error)
{
    const opencl_backend *self = (const opencl_backend *)backend;
    return PD_OPENCL(error, clEnqueueReadBuffer, self->queue, self->buffers[buffer], CL_TRUE, 0,
                     bytes, to, 0, NULL, NULL);
}

static pd_status set_arguments(const opencl_backend *self, cl_kernel kernel, pd_launch launch,
                               pd_error *error)
{
    const cl_uint numbers[] = {launch.capacity, launch.count, launch.share, launch.budget};
    for (cl_uint i = 0; i < PD_BUFFER_COUNT; i++)
        PD_TRY(PD_OPENCL(error, clSetKernelArg, kernel, i, sizeof(cl_mem), &self->buffers[i]));
    for (cl_uint i = 0; i < PD_COUNT(numbers); i++)
        PD_TRY(PD_OPENCL(error, clSetKernelArg, kernel, PD_BUFFER_COUNT + i, sizeof(cl_uint),
                         &numbers[i]));
    return PD_OK;
}

static pd_status run_items(const opencl_backend *self, const opencl_kernel *kernel, size_t first,
                           size_t count, pd_error *error)
{
    /* PoCL compiles one kernel for a zero offset and another for the rest. The offset in a second,
     * unused dimension makes every launch one of the rest. */
    const size_t group = kernel->group_size;
    const size_t offset[] = {first, 1}, local[] = {group, 1};
    const size_t global[] = {(count + group - 1) / group * group, 1};
    cl_event done = NULL;
    PD_TRY(PD_OPENCL(error, clEnqueueNDRangeKernel, self->queue, kernel->handle, 2, offset, global,
                     local, 0, NULL, &done));
    /* Unlike clFinish, this must report a kernel that was aborted, as by a display's watchdog. */
    const pd_status status = PD_OPENCL(error, clWaitForEvents, 1, &done);
    clReleaseEvent(done);
    return status;
}

/* A throttled device gets one work-item for each thread at a time. Sub-devices would be the proper
 * way, but they crash PoCL 3.1. */
static pd_status launch_items(pd_backend *backend, size_t kernel, pd_launch launch, unsigned items,
                              pd_error *error)
{
    const opencl_backend *self = (const opencl_backend *)backend;
    const opencl_kernel *chosen = &self->kernels[kernel];
    const size_t wave = self->throttled ? backend->shape.workers : items;
    PD_TRY(set_arguments(self, chosen->handle, launch, error));
    for (size_t first = 0; first < items; first += wave)
        PD_TRY(run_items(self, chosen, first, items - first < wave ? items - first : wave, error));
    return PD_OK;
}

/* PoCL compiles and links each kernel only at its first launch. One with an empty list will do. */
static pd_status stock(pd_backend *backend, const pd_program *program, pd_error *error)
{
    for (size_t kernel = 0; kernel < program->kernel_count; kernel++)
        PD_TRY(launch_items(backend, kernel, (pd_launch){.share = 1}, 1, error));
    return PD_OK;
}

const pd_operations pd_opencl_operations = {
    .size = sizeof(opencl_backend),
    .start = start,
    .stop = stop,
    .allocate = allocate,
    .write = write_buffer,
    .read = read_buffer,
    .launch = launch_items,
    .stock = stock,
};
