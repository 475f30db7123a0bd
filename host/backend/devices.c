#include "backend/devices.h"

#include <string.h>

#include "backend/backend.h"
#include "backend/processor.h"

#define USE_SINGLE "set \"precision: single\" to use it"

size_t pd_devices_list(pd_device *devices, size_t capacity)
{
    if (capacity == 0)
        return 0;
    devices[0] = pd_processor_describe();
    pd_opencl_inventory inventory;
    pd_opencl_survey(&inventory);
    size_t count = 1;
    for (size_t i = 0; i < inventory.count && count < capacity; i++)
        devices[count++] = inventory.devices[i].description;
    return count;
}

/* Compute units of different kinds cannot be compared, so the kind decides first. */
typedef enum { CPU, ACCELERATOR, INTEGRATED_GPU, DISCRETE_GPU } rank;

static rank rank_of(const pd_opencl_device *device)
{
    if (strcmp(device->description.type, "gpu") == 0)
        return device->integrated ? INTEGRATED_GPU : DISCRETE_GPU;
    return strcmp(device->description.type, "cpu") == 0 ? CPU : ACCELERATOR;
}

static uint64_t speed_of(const pd_opencl_device *device)
{
    return (uint64_t)device->description.compute_units * device->megahertz;
}

static bool is_better(const pd_opencl_device *a, const pd_opencl_device *b)
{
    return rank_of(a) != rank_of(b) ? rank_of(a) > rank_of(b) : speed_of(a) > speed_of(b);
}

/* NULL if none will do. */
static const pd_opencl_device *best_of(const pd_opencl_inventory *inventory, rank lowest,
                                       bool needs_double)
{
    const pd_opencl_device *best = NULL;
    for (size_t i = 0; i < inventory->count; i++) {
        const pd_opencl_device *device = &inventory->devices[i];
        if (rank_of(device) >= lowest && (device->description.has_double || !needs_double) &&
            (!best || is_better(device, best)))
            best = device;
    }
    return best;
}

static pd_device choose_automatically(const pd_opencl_inventory *inventory, bool needs_double,
                                      const pd_listener *listener)
{
    const pd_opencl_device *gpu = best_of(inventory, INTEGRATED_GPU, needs_double);
    if (gpu)
        return gpu->description;

    gpu = best_of(inventory, INTEGRATED_GPU, false);
    if (gpu)
        pd_tell(listener, PD_NOTE, "using the CPU: the GPU %s has no double precision; " USE_SINGLE,
                gpu->description.name);
    else if (inventory->trouble.message[0])
        pd_tell(listener, PD_NOTE, "using the CPU: no GPU works (%s)", inventory->trouble.message);
    else if (inventory->platform_count == 0)
        pd_tell(listener, PD_NOTE, "using the CPU: no OpenCL platform is installed");
    else
        pd_tell(listener, PD_NOTE, "using the CPU: OpenCL has no GPU");
    return pd_processor_describe();
}

static pd_status explain_absence(const pd_opencl_inventory *inventory, const char *request,
                                 pd_error *error)
{
    if (inventory->trouble.message[0])
        return pd_fail(error, PD_FAILED,
                       "--device %s: no OpenCL device works (%s); repair its driver, or use "
                       "--device cpu",
                       request, inventory->trouble.message);
    if (inventory->platform_count == 0)
        return pd_fail(error, PD_FAILED,
                       "--device %s: no OpenCL platform is installed; install your GPU's OpenCL "
                       "driver, or PoCL for the CPU (sudo apt install pocl-opencl-icd), or use "
                       "--device cpu",
                       request);
    return pd_fail(error, PD_FAILED,
                   "--device %s: OpenCL is installed but has no device; check the GPU's driver, or "
                   "use --device cpu. PoCL hides its device when it cannot create its cache: if "
                   "so, set POCL_CACHE_DIR to a folder that you can write to",
                   request);
}

pd_status pd_device_choose_among(const pd_opencl_inventory *inventory, const char *request,
                                 bool needs_double, const pd_listener *listener, pd_device *device,
                                 pd_error *error)
{
    if (strcmp(request, "auto") == 0) {
        *device = choose_automatically(inventory, needs_double, listener);
        return PD_OK;
    }
    if (inventory->count == 0)
        return explain_absence(inventory, request, error);

    const pd_opencl_device *chosen = pd_opencl_find(inventory, request);
    if (strcmp(request, "opencl") == 0) {
        chosen = best_of(inventory, CPU, needs_double);
        if (!chosen)
            chosen = best_of(inventory, CPU, false);
    }
    if (!chosen)
        return pd_fail(error, PD_BAD_INPUT,
                       "--device %s: there is no such device; they count from opencl:0, the last "
                       "is opencl:%zu, and \"pendula devices\" lists them",
                       request, inventory->count - 1);
    if (needs_double && !chosen->description.has_double)
        return pd_fail(error, PD_BAD_INPUT,
                       "--device %s: %s has no double precision; " USE_SINGLE
                       ", or use --device cpu",
                       request, chosen->description.name);
    *device = chosen->description;
    return PD_OK;
}

static bool is_numbered(const char *request)
{
    static const char prefix[] = "opencl:";
    if (strncmp(request, prefix, strlen(prefix)) != 0)
        return false;
    const char *number = request + strlen(prefix);
    return *number && number[strspn(number, "0123456789")] == '\0';
}

pd_status pd_device_choose(const char *request, bool needs_double, const pd_listener *listener,
                           pd_device *device, pd_error *error)
{
    if (strcmp(request, PD_PROCESSOR_ID) == 0) {
        *device = pd_processor_describe();
        return PD_OK;
    }
    if (strchr(request, ','))
        return pd_fail(error, PD_BAD_INPUT,
                       "--device %s: a run cannot use several devices yet; name one", request);
    if (strcmp(request, "auto") != 0 && strcmp(request, "opencl") != 0 && !is_numbered(request))
        return pd_fail(error, PD_BAD_INPUT,
                       "--device %s: unknown device; give auto, cpu, opencl, or opencl:N as "
                       "\"pendula devices\" numbers them",
                       request);
    pd_opencl_inventory inventory;
    pd_opencl_survey(&inventory);
    return pd_device_choose_among(&inventory, request, needs_double, listener, device, error);
}
