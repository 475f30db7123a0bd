#include "backend/opencl_devices.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "backend/stacks.h"

enum { MOST_PLATFORMS = 16, LONGEST_NAME = 1024 };

/* Drivers pad their names with spaces. */
static void copy_trimmed(char *to, size_t size, const char *from)
{
    from += strspn(from, " ");
    size_t length = strlen(from);
    while (length > 0 && from[length - 1] == ' ')
        length--;
    snprintf(to, size, "%.*s", (int)length, from);
}

static pd_status read_names(pd_opencl_device *device, pd_error *error)
{
    pd_device *description = &device->description;
    char name[LONGEST_NAME];
    PD_TRY(PD_OPENCL_ASK(error, device->handle, CL_DEVICE_NAME, name));
    copy_trimmed(description->name, sizeof description->name, name);
    PD_TRY(PD_OPENCL_ASK(error, device->handle, CL_DRIVER_VERSION, name));
    copy_trimmed(description->driver, sizeof description->driver, name);
    PD_TRY(PD_OPENCL(error, clGetPlatformInfo, device->platform, CL_PLATFORM_NAME, sizeof name,
                     name, NULL));
    copy_trimmed(description->platform, sizeof description->platform, name);
    return PD_OK;
}

static const char *type_name(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_GPU) /* first, since Oclgrind claims every type */
        return "gpu";
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

static pd_status describe(pd_opencl_device *device, pd_error *error)
{
    pd_device *description = &device->description;
    cl_device_id handle = device->handle;
    cl_device_type type = 0;
    cl_bool available = CL_FALSE, has_compiler = CL_FALSE, integrated = CL_FALSE;
    PD_TRY(read_names(device, error));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_AVAILABLE, available));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_COMPILER_AVAILABLE, has_compiler));
    if (!available || !has_compiler)
        return pd_fail(error, PD_FAILED, "%s %s", description->name,
                       available ? "has no compiler" : "is not available");
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_TYPE, type));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_HOST_UNIFIED_MEMORY, integrated));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_MAX_CLOCK_FREQUENCY, device->megahertz));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_MAX_COMPUTE_UNITS, description->compute_units));
    PD_TRY(PD_OPENCL_ASK(error, handle, CL_DEVICE_GLOBAL_MEM_SIZE, description->memory_bytes));
    description->type = type_name(type);
    device->integrated = integrated;

    /* Before OpenCL 1.2, a device without doubles refuses the question. */
    cl_device_fp_config doubles = 0;
    pd_error refusal;
    description->has_double =
        PD_OPENCL_ASK(&refusal, handle, CL_DEVICE_DOUBLE_FP_CONFIG, doubles) == PD_OK && doubles;
    return PD_OK;
}

static void add_devices(pd_opencl_inventory *inventory, cl_platform_id platform)
{
    cl_device_id handles[PD_COUNT(inventory->devices)];
    cl_uint count = 0;
    const cl_int code =
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, PD_COUNT(handles), handles, &count);
    if (code == CL_DEVICE_NOT_FOUND ||
        pd_opencl_check(code, "clGetDeviceIDs", &inventory->trouble) != PD_OK)
        return;
    for (size_t i = 0; i < count && i < PD_COUNT(handles) && inventory->count < PD_COUNT(handles);
         i++) {
        pd_opencl_device device = {.platform = platform, .handle = handles[i]};
        snprintf(device.description.id, sizeof device.description.id, "opencl:%u",
                 (unsigned)inventory->count);
        if (describe(&device, &inventory->trouble) == PD_OK)
            inventory->devices[inventory->count++] = device;
    }
}

static void add_platforms(pd_opencl_inventory *inventory)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR ||
        pd_opencl_check(code, "clGetPlatformIDs", &inventory->trouble) != PD_OK)
        return;
    inventory->platform_count = count < MOST_PLATFORMS ? count : MOST_PLATFORMS;
    for (size_t i = 0; i < inventory->platform_count; i++)
        add_devices(inventory, platforms[i]);
}

/* PoCL's LLVM takes over signal handlers as it starts, so they are put back afterwards. Meanwhile
 * signals are held, so that none is lost; the driver's threads inherit that and never get one. */
void pd_opencl_survey(pd_opencl_inventory *inventory)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t held, previous;
    sigfillset(&held);
    for (size_t i = 0; i < PD_COUNT(faults); i++)
        sigdelset(&held, faults[i]);

    pthread_mutex_lock(&turn);
    pthread_sigmask(SIG_BLOCK, &held, &previous);
    struct sigaction before[NSIG] = {0}, after;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);

    *inventory = (pd_opencl_inventory){0};
    pd_enlarge_thread_stacks();
    add_platforms(inventory);

    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &after) == 0 && after.sa_handler != before[number].sa_handler)
            sigaction(number, &before[number], NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_mutex_unlock(&turn);
}

const pd_opencl_device *pd_opencl_find(const pd_opencl_inventory *inventory, const char *id)
{
    for (size_t i = 0; i < inventory->count; i++)
        if (strcmp(inventory->devices[i].description.id, id) == 0)
            return &inventory->devices[i];
    return NULL;
}
