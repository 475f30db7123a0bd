/* The OpenCL back end. A module is a context with its programs, and a queue is one in-order command
 * queue. OpenCL does not define what two command queues see of a shared buffer, so reads never
 * overlap with kernels. */
#include <string.h>
#include <unistd.h>

#include "backend/opencl/opencl.h"
#include "base/environment.h"
#include "base/integer.h"

/* OpenCL cannot report this number. It is about right for NVIDIA's and AMD's compute units. */
enum { RESIDENT_ITEMS_PER_UNIT = 2048 };

typedef struct {
    pd_module base;
    bool is_processor;
    bool throttled; /* fewer threads are wanted than the processor has */
    cl_context context;
    cl_program programs[PD_MAX_PROGRAMS];
    struct {
        cl_kernel handle;
        size_t group_size; /* fixed, because PoCL compiles anew for each size */
    } kernels[PD_MAX_KERNELS];
} opencl_module;

typedef struct {
    pd_queue base;
    cl_command_queue commands;
    cl_mem buffers[PD_BUFFER_COUNT], staging;
    cl_event batch_ends[PD_MAX_BATCHES];
    cl_event launches[PD_MAX_TIMERS][2]; /* the first wave, and the last if there are several */
} opencl_queue;

static const opencl_module *module_of(const pd_queue *queue)
{
    return (const opencl_module *)queue->module;
}

/* ---- Devices ---- */

static const char *why_no_gpu(const pd_driver_status *driver)
{
    return driver->error.message[0] ? driver->error.message
           : driver->is_installed   ? "OpenCL has no GPU"
                                    : "no OpenCL platform is installed";
}

static pd_status explain_no_device(const pd_driver_status *driver, const char *name,
                                   pd_error *error)
{
    if (driver->error.message[0])
        return pd_fail(error, PD_FAILED,
                       "--device %s: no OpenCL device works (%s); repair its driver, or use "
                       "--device cpu",
                       name, driver->error.message);
    if (!driver->is_installed)
        return pd_fail(error, PD_FAILED,
                       "--device %s: no OpenCL platform is installed; install your GPU's OpenCL "
                       "driver, or PoCL for the CPU (sudo apt install pocl-opencl-icd), or use "
                       "--device cpu",
                       name);
    return pd_fail(error, PD_FAILED,
                   "--device %s: OpenCL is installed but has no device; check the GPU's driver, or "
                   "use --device cpu. PoCL hides its device when it cannot create its cache: if "
                   "so, set POCL_CACHE_DIR to a folder that you can write to",
                   name);
}

/* ---- Modules ---- */

static void count_items(opencl_module *self, unsigned threads)
{
    pd_module_info *info = &self->base.info;
    const unsigned units = self->base.device.compute_units;
    self->is_processor = strcmp(self->base.device.type, "cpu") == 0;
    info->is_gpu = !self->is_processor || pd_environment("PENDULA_AS_GPU");
    self->throttled = !info->is_gpu && threads > 0 && threads < units;
    info->items = info->is_gpu ? units * PD_GPU_ITEMS_PER_UNIT : self->throttled ? threads : units;
}

static pd_status open_device(pd_module *module, const pd_build_request *request, pd_error *error)
{
    opencl_module *self = (opencl_module *)module;
    count_items(self, request->threads);
    cl_device_id handle = module->found.handle;
    cl_ulong largest = 0;
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest));
    module->info.max_buffer_bytes = largest;
    module->info.memory_bytes = module->device.memory_bytes;
    module->double_lanes = module->single_lanes = 1;
    if (!module->info.is_gpu) {
        PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
                             module->double_lanes));
        PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
                             module->single_lanes));
        /* PoCL reports a width of 1 for an Arm that it does not know, but all have 128 bits. */
        if (module->single_lanes == 1 && strcmp(module->device.type, "cpu") == 0) {
            module->double_lanes = 2;
            module->single_lanes = 4;
        }
    }

    /* An unregistered platform is omitted, because the ICD loader would reject it. */
    const cl_context_properties platform[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)module->found.platform, 0};
    cl_int code = CL_SUCCESS;
    self->context = clCreateContext(module->found.is_unregistered ? NULL : platform, 1, &handle,
                                    NULL, NULL, &code);
    return pd_opencl_check(code, "clCreateContext", error);
}

static pd_status create_kernel(opencl_module *self, cl_program program, const char *name,
                               size_t number, pd_error *error)
{
    const pd_device *device = &self->base.device;
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = self->kernels[number].handle = clCreateKernel(program, name, &code);
    if (code == CL_INVALID_KERNEL_NAME)
        return pd_fail(error, PD_FAILED, PD_NO_SUCH_KERNEL, name);
    PD_TRY(pd_opencl_check(code, "clCreateKernel", error));

    /* A CPU runtime spreads work-groups over its cores, so each work-item gets its own group. */
    self->kernels[number].group_size = 1;
    if (!self->base.info.is_gpu)
        return PD_OK;
    size_t allowed = 1;
    cl_ulong frame = 0;
    PD_TRY(PD_OPENCL(error, clGetKernelWorkGroupInfo, kernel, self->base.found.handle,
                     CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, NULL));
    PD_TRY(PD_OPENCL(error, clGetKernelWorkGroupInfo, kernel, self->base.found.handle,
                     CL_KERNEL_PRIVATE_MEM_SIZE, sizeof frame, &frame, NULL));
    self->kernels[number].group_size = pd_least(allowed, PD_GPU_GROUP_SIZE);
    return pd_reserve_frames(&self->base, device->memory_bytes, frame,
                             (size_t)device->compute_units * RESIDENT_ITEMS_PER_UNIT, error);
}

static pd_status build(opencl_module *self, const pd_build_request *request, size_t index,
                       pd_error *error)
{
    pd_module *module = &self->base;
    const pd_program *program = &request->programs[index];
    pd_text source = {0};
    pd_status status = pd_specialise(module, request, index, &source, error);
    if (status == PD_OK)
        status = pd_opencl_build(module, self->context, &source, program->single,
                                 &self->programs[index], error);
    pd_text_free(&source);
    for (size_t i = 0; i < program->kernel_count && status == PD_OK; i++)
        status = create_kernel(self, self->programs[index], program->kernel_names[i],
                               module->kernel_count++, error);
    return status;
}

static pd_status open_module(pd_module *module, const pd_build_request *request, pd_error *error)
{
    PD_TRY(open_device(module, request, error));
    for (size_t i = 0; i < PD_MAX_PROGRAMS && request->programs[i].source; i++)
        PD_TRY(build((opencl_module *)module, request, i, error));
    return PD_OK;
}

/* Errors are ignored, because nothing could be done about them. */
static void close_module(pd_module *module)
{
    opencl_module *self = (opencl_module *)module;
    for (size_t i = 0; i < PD_MAX_KERNELS; i++)
        if (self->kernels[i].handle)
            clReleaseKernel(self->kernels[i].handle);
    for (size_t i = 0; i < PD_MAX_PROGRAMS; i++)
        if (self->programs[i])
            clReleaseProgram(self->programs[i]);
    if (self->context)
        clReleaseContext(self->context);
}

/* ---- Queues ---- */

static pd_status open_queue(pd_queue *queue, pd_error *error)
{
    const opencl_module *module = module_of(queue);
    cl_int code = CL_SUCCESS;
    ((opencl_queue *)queue)->commands = clCreateCommandQueue(
        module->context, module->base.found.handle, CL_QUEUE_PROFILING_ENABLE, &code);
    return pd_opencl_check(code, "clCreateCommandQueue", error);
}

static void release_event(cl_event *event)
{
    if (*event)
        clReleaseEvent(*event);
    *event = NULL;
}

static void close_queue(pd_queue *queue)
{
    opencl_queue *self = (opencl_queue *)queue;
    if (!self->commands)
        return;
    if (queue->staging)
        clEnqueueUnmapMemObject(self->commands, self->staging, queue->staging, 0, NULL, NULL);
    clFinish(self->commands);
    for (size_t i = 0; i < PD_MAX_BATCHES; i++)
        release_event(&self->batch_ends[i]);
    for (size_t i = 0; i < 2 * (size_t)PD_MAX_TIMERS; i++)
        release_event(&self->launches[i / 2][i % 2]);
    for (size_t i = 0; i < PD_BUFFER_COUNT; i++)
        if (self->buffers[i])
            clReleaseMemObject(self->buffers[i]);
    if (self->staging)
        clReleaseMemObject(self->staging);
    clReleaseCommandQueue(self->commands);
}

static pd_status create_buffer(pd_queue *queue, cl_mem_flags flags, size_t bytes, cl_mem *buffer,
                               pd_error *error)
{
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(module_of(queue)->context, flags, bytes, NULL, &code);
    return pd_opencl_check(code, "clCreateBuffer", error);
}

static pd_status allocate(pd_queue *queue, pd_buffer buffer, size_t bytes, pd_error *error)
{
    return create_buffer(queue, CL_MEM_READ_WRITE, bytes, &((opencl_queue *)queue)->buffers[buffer],
                         error);
}

/* Drivers pin the host memory of a mapped buffer. */
static pd_status allocate_staging(pd_queue *queue, size_t bytes, pd_error *error)
{
    opencl_queue *self = (opencl_queue *)queue;
    cl_int code = CL_SUCCESS;
    PD_TRY(create_buffer(queue, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, &self->staging,
                         error));
    queue->staging = clEnqueueMapBuffer(self->commands, self->staging, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    return pd_opencl_check(code, "clEnqueueMapBuffer", error);
}

static pd_status write_region(pd_queue *queue, pd_region to, const void *from, pd_error *error)
{
    const opencl_queue *self = (const opencl_queue *)queue;
    return PD_OPENCL(error, clEnqueueWriteBuffer, self->commands, self->buffers[to.buffer],
                     CL_FALSE, to.offset, to.bytes, from, 0, NULL, NULL);
}

static pd_status read_region(pd_queue *queue, pd_region from, void *to, bool concurrently,
                             pd_error *error)
{
    (void)concurrently;
    const opencl_queue *self = (const opencl_queue *)queue;
    return PD_OPENCL(error, clEnqueueReadBuffer, self->commands, self->buffers[from.buffer],
                     CL_FALSE, from.offset, from.bytes, to, 0, NULL, NULL);
}

/* Drivers fill far faster by words than by bytes. */
static pd_status fill_region(pd_queue *queue, pd_region to, unsigned char byte, pd_error *error)
{
    const opencl_queue *self = (const opencl_queue *)queue;
    const unsigned char word[] = {byte, byte, byte, byte};
    return PD_OPENCL(error, clEnqueueFillBuffer, self->commands, self->buffers[to.buffer], word,
                     (to.offset | to.bytes) % sizeof word ? 1 : sizeof word, to.offset, to.bytes, 0,
                     NULL, NULL);
}

static pd_status set_arguments(const opencl_queue *self, cl_kernel kernel, pd_launch launch,
                               pd_error *error)
{
    const cl_uint numbers[] = {launch.capacity, launch.count, launch.chunk_size, launch.argument};
    for (cl_uint i = 0; i < PD_BUFFER_COUNT; i++)
        PD_TRY(PD_OPENCL(error, clSetKernelArg, kernel, i, sizeof(cl_mem), &self->buffers[i]));
    for (cl_uint i = 0; i < PD_COUNT(numbers); i++)
        PD_TRY(PD_OPENCL(error, clSetKernelArg, kernel, PD_BUFFER_COUNT + i, sizeof(cl_uint),
                         &numbers[i]));
    return PD_OK;
}

/* On a throttled device, a launch is split into waves of one work-item per thread. Sub-devices
 * would be the proper way to limit threads, but they crash PoCL 3.1. */
static pd_status launch(pd_queue *queue, pd_kernel_call call, pd_error *error)
{
    opencl_queue *self = (opencl_queue *)queue;
    const opencl_module *module = module_of(queue);
    cl_kernel kernel = module->kernels[call.kernel].handle;
    const size_t group = module->kernels[call.kernel].group_size;
    const size_t wave = module->throttled ? module->base.info.items : call.items;
    PD_TRY(set_arguments(self, kernel, call.arguments, error));
    for (size_t first = 0; first < call.items; first += wave) {
        /* PoCL compiles a kernel once for a zero offset and again for other offsets. An offset in a
         * second, unused dimension avoids the first variant. */
        const size_t offset[] = {first, 1}, local[] = {group, 1};
        const size_t global[] = {(pd_least(wave, call.items - first) + group - 1) / group * group,
                                 1};
        cl_event *event = &self->launches[call.timer][first > 0];
        release_event(event);
        PD_TRY(PD_OPENCL(error, clEnqueueNDRangeKernel, self->commands, kernel, 2, offset, global,
                         local, 0, NULL, event));
    }
    return PD_OK;
}

static pd_status submit(pd_queue *queue, unsigned batch, pd_error *error)
{
    opencl_queue *self = (opencl_queue *)queue;
    release_event(&self->batch_ends[batch]);
    PD_TRY(PD_OPENCL(error, clEnqueueMarkerWithWaitList, self->commands, 0, NULL,
                     &self->batch_ends[batch]));
    return PD_OPENCL(error, clFlush, self->commands);
}

/* A failed command, such as a kernel killed by a display's watchdog, has a negative state. */
static pd_status read_state(cl_event event, cl_int *state, pd_error *error)
{
    PD_TRY(PD_OPENCL(error, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state,
                     state, NULL));
    return pd_opencl_check(*state < 0 ? *state : CL_SUCCESS, "a command on the device", error);
}

/* GPU drivers spin in clWaitForEvents, so poll the event and sleep in between. Later batches keep
 * the device busy meanwhile. */
static pd_status wait_for_batch(pd_queue *queue, unsigned batch, pd_error *error)
{
    enum { FIRST_PAUSE = 20, LONGEST_PAUSE = 1000 }; /* microseconds */
    cl_event end = ((opencl_queue *)queue)->batch_ends[batch];
    for (unsigned pause_us = FIRST_PAUSE; !module_of(queue)->is_processor;
         pause_us += pause_us / 4) {
        cl_int state = CL_COMPLETE;
        PD_TRY(read_state(end, &state, error));
        if (state == CL_COMPLETE)
            break;
        pause_us = (unsigned)pd_least(pause_us, LONGEST_PAUSE);
        usleep(pause_us);
    }
    return PD_OPENCL(error, clWaitForEvents, 1, &end);
}

static pd_status time_launch(pd_queue *queue, unsigned timer, double *seconds, pd_error *error)
{
    cl_event *waves = ((opencl_queue *)queue)->launches[timer];
    cl_event last = waves[1] ? waves[1] : waves[0];
    cl_ulong began = 0, ended = 0;
    PD_TRY(read_state(last, &(cl_int){0}, error));
    PD_TRY(PD_OPENCL(error, clGetEventProfilingInfo, waves[0], CL_PROFILING_COMMAND_START,
                     sizeof began, &began, NULL));
    PD_TRY(PD_OPENCL(error, clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_END, sizeof ended,
                     &ended, NULL));
    *seconds = ended > began ? 1e-9 * (double)(ended - began) : 0;
    release_event(&waves[0]);
    release_event(&waves[1]);
    return PD_OK;
}

/* PoCL compiles and links a kernel only at its first launch. So launch each kernel with count = 0
 * and a zeroed control buffer, which leaves it nothing to do. */
static pd_status precompile(pd_module *module, const pd_build_request *request, pd_error *error)
{
    enum { CONTROL_BYTES = 1024 };
    (void)request;
    pd_queue *queue = NULL;
    PD_TRY(pd_queue_create(module, &queue, error));
    pd_status status = pd_queue_allocate(queue, PD_CONTROL, CONTROL_BYTES, error);
    pd_queue_fill(queue, (pd_region){PD_CONTROL, 0, CONTROL_BYTES}, 0);
    for (unsigned kernel = 0; kernel < module->kernel_count && status == PD_OK; kernel++)
        status = launch(queue, (pd_kernel_call){kernel, {.chunk_size = 1}, 1, kernel}, error);
    if (status == PD_OK)
        status = pd_queue_finish(queue, error);
    pd_queue_free(queue);
    return status;
}

const pd_backend pd_opencl_backend = {
    .name = "opencl",
    .title = "OpenCL",
    .preference = 1,
    .list_devices = pd_opencl_list_devices,
    .why_no_gpu = why_no_gpu,
    .no_gpu_remedy = "; install the GPU maker's OpenCL driver",
    .explain_no_device = explain_no_device,
    .module_size = sizeof(opencl_module),
    .queue_size = sizeof(opencl_queue),
    .open = open_module,
    .precompile = precompile,
    .close = close_module,
    .close_queue = close_queue,
    .open_queue = open_queue,
    .allocate = allocate,
    .allocate_staging = allocate_staging,
    .write = write_region,
    .read = read_region,
    .fill = fill_region,
    .launch = launch,
    .submit = submit,
    .wait = wait_for_batch,
    .time = time_launch,
};
