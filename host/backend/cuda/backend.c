/* The CUDA back end, on the driver API. A queue makes its device's context current for as long as
 * it lives, so only the thread that created it may use it. It has one stream for commands in order,
 * and a second for reads that overlap with them. */
#include "backend/cuda/driver.h"
#include "backend/cuda/nvrtc.h"
#include "backend/cuda/program.h"

enum { IN_ORDER, CONCURRENT, STREAMS };

typedef struct {
    pd_module base;
    CUcontext context;
    size_t resident_threads;
    pd_cuda_programs programs;
} cuda_module;

typedef struct {
    pd_queue base;
    bool is_current; /* the context has been pushed */
    CUstream streams[STREAMS];
    CUdeviceptr buffers[PD_BUFFER_COUNT];
    CUevent batch_ends[PD_MAX_BATCHES][STREAMS];
    CUevent timers[PD_MAX_TIMERS][2]; /* before and after a launch */
} cuda_queue;

/* ---- Devices ---- */

static pd_status load_compiler(pd_error *error)
{
    return pd_nvrtc_load(pd_cuda.version, error);
}

static const char *why_no_gpu(const pd_driver_status *driver)
{
    return driver->error.message;
}

static pd_status explain_no_device(const pd_driver_status *driver, const char *name,
                                   pd_error *error)
{
    return pd_fail(error, PD_FAILED, "--device %s: %s, or use --device cpu", name,
                   why_no_gpu(driver));
}

/* ---- Modules ---- */

static pd_status query(CUdevice device, CUdevice_attribute attribute, int *value, pd_error *error)
{
    return PD_CUDA("describe a device", get_attribute(value, attribute, device));
}

static pd_status enter_context(const cuda_module *self, pd_error *error)
{
    return PD_CUDA("open the device", push_context(self->context));
}

static pd_status leave_context(pd_status status)
{
    pd_cuda.pop_context(&(CUcontext){NULL});
    return status;
}

static pd_status reserve_frames(cuda_module *self, pd_error *error)
{
    int largest = 0;
    size_t free_bytes = 0;
    for (size_t i = 0; i < self->base.kernel_count; i++) {
        int frame = 0;
        PD_CUDA_TRY("describe a kernel",
                    get_function_attribute(&frame, PD_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                                           self->programs.kernels[i]));
        largest = frame > largest ? frame : largest;
    }
    PD_CUDA_TRY("measure its memory", get_free_memory(&free_bytes, &(size_t){0}));
    self->base.info.memory_bytes = self->base.device.memory_bytes;
    return pd_reserve_frames(&self->base, free_bytes, (size_t)largest, self->resident_threads,
                             error);
}

/* Creating a context takes tenths of a second, so the context is never released. */
static pd_status open_module(pd_module *module, const pd_build_request *request, pd_error *error)
{
    cuda_module *self = (cuda_module *)module;
    int major = 0, minor = 0, resident = 0;
    const CUdevice device = module->found.ordinal;
    PD_TRY(query(device, PD_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, error));
    PD_TRY(query(device, PD_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor, error));
    PD_TRY(query(device, PD_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &resident, error));
    const unsigned units = module->device.compute_units;
    const size_t memory = module->device.memory_bytes;
    module->info = (pd_module_info){
        .items = units * PD_GPU_ITEMS_PER_UNIT, .is_gpu = true, .max_buffer_bytes = memory, memory};
    self->resident_threads = (size_t)resident * units;

    CUcontext context = NULL;
    PD_CUDA_TRY("open the device", retain_context(&context, device));
    self->context = context;
    PD_TRY(enter_context(self, error));
    const pd_status status =
        pd_cuda_load_programs(module, request, 10 * major + minor, &self->programs, error);
    return leave_context(status == PD_OK ? reserve_frames(self, error) : status);
}

/* Others may have taken or freed memory since the module's last run. */
static pd_status reuse_module(pd_module *module, const pd_build_request *request, pd_error *error)
{
    (void)request;
    cuda_module *self = (cuda_module *)module;
    PD_TRY(enter_context(self, error));
    return leave_context(reserve_frames(self, error));
}

static void close_module(pd_module *module)
{
    const cuda_module *self = (const cuda_module *)module;
    if (!self->context || enter_context(self, &(pd_error){""}) != PD_OK)
        return;
    pd_cuda_unload_programs(&self->programs);
    leave_context(PD_OK);
}

/* ---- Queues ---- */

/* The host would spin while waiting for an event without blocking synchronisation. */
static pd_status open_queue(pd_queue *queue, pd_error *error)
{
    static const char what[] = "create a queue";
    cuda_queue *self = (cuda_queue *)queue;
    PD_TRY(enter_context((const cuda_module *)queue->module, error));
    self->is_current = true;
    for (size_t s = 0; s < STREAMS; s++) {
        PD_CUDA_TRY(what, create_stream(&self->streams[s], PD_CU_STREAM_NON_BLOCKING));
        for (size_t i = 0; i < PD_MAX_BATCHES; i++)
            PD_CUDA_TRY(what, create_event(&self->batch_ends[i][s],
                                           PD_CU_EVENT_BLOCKING_SYNC | PD_CU_EVENT_DISABLE_TIMING));
    }
    for (size_t i = 0; i < 2 * (size_t)PD_MAX_TIMERS; i++)
        PD_CUDA_TRY(what, create_event(&self->timers[i / 2][i % 2], 0));
    return PD_OK;
}

static void close_queue(pd_queue *queue)
{
    cuda_queue *self = (cuda_queue *)queue;
    for (size_t s = 0; s < STREAMS && self->streams[s]; s++) {
        pd_cuda.wait_for_stream(self->streams[s]);
        pd_cuda.destroy_stream(self->streams[s]);
        for (size_t i = 0; i < PD_MAX_BATCHES && self->batch_ends[i][s]; i++)
            pd_cuda.destroy_event(self->batch_ends[i][s]);
    }
    for (size_t i = 0; i < 2 * (size_t)PD_MAX_TIMERS && self->timers[i / 2][i % 2]; i++)
        pd_cuda.destroy_event(self->timers[i / 2][i % 2]);
    for (size_t i = 0; i < PD_BUFFER_COUNT; i++)
        if (self->buffers[i])
            pd_cuda.free_buffer(self->buffers[i]);
    if (queue->staging)
        pd_cuda.free_pinned(queue->staging);
    if (self->is_current)
        leave_context(PD_OK);
}

static pd_status check_allocation(CUresult code, size_t bytes, const char *where, pd_error *error)
{
    char what[128];
    snprintf(what, sizeof what, "allocate %s %s", pd_byte_count((double)bytes).text, where);
    return pd_cuda_check(code, what, error);
}

static pd_status allocate(pd_queue *queue, pd_buffer buffer, size_t bytes, pd_error *error)
{
    return check_allocation(pd_cuda.allocate(&((cuda_queue *)queue)->buffers[buffer], bytes), bytes,
                            "on the GPU", error);
}

static pd_status allocate_staging(pd_queue *queue, size_t bytes, pd_error *error)
{
    return check_allocation(pd_cuda.allocate_pinned(&queue->staging, bytes), bytes,
                            "of pinned host memory", error);
}

static CUdeviceptr address_of(const pd_queue *queue, pd_region region)
{
    return ((const cuda_queue *)queue)->buffers[region.buffer] + region.offset;
}

static CUstream stream_of(const pd_queue *queue, size_t which)
{
    return ((const cuda_queue *)queue)->streams[which];
}

static pd_status write_region(pd_queue *queue, pd_region to, const void *from, pd_error *error)
{
    return PD_CUDA("copy to the GPU",
                   write(address_of(queue, to), from, to.bytes, stream_of(queue, IN_ORDER)));
}

static pd_status read_region(pd_queue *queue, pd_region from, void *to, bool concurrently,
                             pd_error *error)
{
    return PD_CUDA("copy from the GPU",
                   read(to, address_of(queue, from), from.bytes,
                        stream_of(queue, concurrently ? CONCURRENT : IN_ORDER)));
}

static pd_status fill_region(pd_queue *queue, pd_region to, unsigned char byte, pd_error *error)
{
    return PD_CUDA("fill a buffer",
                   fill(address_of(queue, to), byte, to.bytes, stream_of(queue, IN_ORDER)));
}

static pd_status launch(pd_queue *queue, pd_kernel_call call, pd_error *error)
{
    static const char what[] = "launch a kernel";
    cuda_queue *self = (cuda_queue *)queue;
    CUfunction kernel = ((const cuda_module *)queue->module)->programs.kernels[call.kernel];
    CUstream stream = self->streams[IN_ORDER];
    void *arguments[PD_BUFFER_COUNT + 4] = {[PD_BUFFER_COUNT] = &call.arguments.capacity,
                                            &call.arguments.count,
                                            &call.arguments.chunk_size,
                                            &call.arguments.argument};
    for (size_t i = 0; i < PD_BUFFER_COUNT; i++)
        arguments[i] = &self->buffers[i];
    const unsigned groups = (call.items - 1) / PD_GPU_GROUP_SIZE + 1;
    PD_CUDA_TRY(what, record_event(self->timers[call.timer][0], stream));
    PD_CUDA_TRY(what,
                launch(kernel, groups, 1, 1, PD_GPU_GROUP_SIZE, 1, 1, 0, stream, arguments, NULL));
    return PD_CUDA(what, record_event(self->timers[call.timer][1], stream));
}

static pd_status submit(pd_queue *queue, unsigned batch, pd_error *error)
{
    const cuda_queue *self = (const cuda_queue *)queue;
    for (size_t s = 0; s < STREAMS; s++)
        PD_CUDA_TRY("queue its work", record_event(self->batch_ends[batch][s], self->streams[s]));
    return PD_OK;
}

static pd_status wait_for_batch(pd_queue *queue, unsigned batch, pd_error *error)
{
    for (size_t s = 0; s < STREAMS; s++)
        PD_CUDA_TRY("finish its work", wait_for_event(((cuda_queue *)queue)->batch_ends[batch][s]));
    return PD_OK;
}

static pd_status time_launch(pd_queue *queue, unsigned timer, double *seconds, pd_error *error)
{
    const CUevent *events = ((const cuda_queue *)queue)->timers[timer];
    float milliseconds = 0;
    PD_CUDA_TRY("time a kernel", time_events(&milliseconds, events[0], events[1]));
    *seconds = 1e-3 * milliseconds;
    return PD_OK;
}

const pd_backend pd_cuda_backend = {
    .name = "cuda",
    .title = "CUDA",
    .preference = 2,
    .is_single_vendor = true,
    .list_devices = pd_cuda_list_devices,
    .load_compiler = load_compiler,
    .why_no_gpu = why_no_gpu,
    .no_gpu_remedy = "", /* each of the driver's errors includes one */
    .explain_no_device = explain_no_device,
    .module_size = sizeof(cuda_module),
    .queue_size = sizeof(cuda_queue),
    .open = open_module,
    .reuse = reuse_module,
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
