#include "backend/devices.h"

#include <string.h>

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

static pd_status check_name(const char *name, pd_error *error)
{
    if (strcmp(name, PD_PROCESSOR_ID) == 0 || strcmp(name, "auto") == 0 ||
        strcmp(name, "opencl") == 0 || is_numbered(name))
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "--device %s: unknown device; give auto, cpu, opencl, or opencl:N as "
                   "\"pendula devices\" numbers them",
                   name);
}

pd_status pd_device_choose(const char *request, bool needs_double, const pd_listener *listener,
                           pd_device *device, pd_error *error)
{
    PD_TRY(check_name(request, error));
    if (strcmp(request, PD_PROCESSOR_ID) == 0) {
        *device = pd_processor_describe();
        return PD_OK;
    }
    pd_opencl_inventory inventory;
    pd_opencl_survey(&inventory);
    return pd_device_choose_among(&inventory, request, needs_double, listener, device, error);
}

/* ---- Several ---- */

/* In single precision, only then are the bits sure to be the same. */
static bool are_alike(const pd_device *a, const pd_device *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->driver, b->driver) == 0;
}

void pd_devices_widen(const pd_opencl_inventory *inventory, bool needs_double,
                      pd_device_set *devices)
{
    const pd_device best = devices->at[0];
    devices->count = 0;
    for (size_t i = 0; i < inventory->count && devices->count < PD_COUNT(devices->at); i++) {
        const pd_device *device = &inventory->devices[i].description;
        if (strcmp(device->type, best.type) == 0 &&
            (needs_double ? device->has_double : are_alike(device, &best)))
            devices->at[devices->count++] = *device;
    }
}

void pd_devices_share(const pd_team *team, pd_device_set *devices)
{
    const size_t count = devices->count;
    devices->count = 0;
    for (size_t i = team->local_rank % count; i < count; i += team->local_count)
        devices->at[devices->count++] = devices->at[i];
}

static pd_status check_newest(const char *request, bool needs_double, const pd_device_set *devices,
                              pd_error *error)
{
    const pd_device *newest = &devices->at[devices->count - 1];
    for (const pd_device *device = devices->at; device < newest; device++) {
        if (strcmp(device->id, newest->id) == 0)
            return pd_fail(error, PD_BAD_INPUT, "--device %s: %s is there twice; name it once",
                           request, newest->id);
        if (!needs_double && !are_alike(device, newest))
            return pd_fail(error, PD_BAD_INPUT,
                           "--device %s: in single precision, %s and %s may give different bits; "
                           "name devices of one kind, or use double precision",
                           request, device->id, newest->id);
    }
    return PD_OK;
}

typedef struct {
    size_t count;
    char at[PD_MOST_DEVICES][64];
} name_list;

static pd_status split(const char *request, name_list *names, pd_error *error)
{
    names->count = 0;
    for (const char *word = request; names->count < PD_MOST_DEVICES; word++) {
        char *name = names->at[names->count++];
        const size_t length = strcspn(word, ",");
        snprintf(name, sizeof *names->at, "%.*s", (int)length, word);
        if (strchr(request, ',') && (length == 0 || strcmp(name, "auto") == 0))
            return pd_fail(error, PD_BAD_INPUT,
                           "--device %s: list devices by their names, as in cpu,opencl:0", request);
        PD_TRY(check_name(name, error));
        word += length;
        if (!*word)
            return PD_OK;
    }
    return pd_fail(error, PD_BAD_INPUT, "--device: list at most %d", PD_MOST_DEVICES);
}

pd_status pd_devices_check(const char *request, pd_error *error)
{
    name_list names;
    return split(request, &names, error);
}

pd_status pd_devices_choose(const char *request, bool needs_double, const pd_team *team,
                            const pd_listener *listener, pd_device_set *devices, pd_error *error)
{
    name_list names;
    PD_TRY(split(request, &names, error));
    for (devices->count = 0; devices->count < names.count;) {
        const size_t i = devices->count++;
        PD_TRY(pd_device_choose(names.at[i], needs_double, listener, &devices->at[i], error));
        PD_TRY(check_newest(request, needs_double, devices, error));
    }
    const bool has_neighbours = team && team->local_count > 1;
    if ((strcmp(request, "auto") == 0 && strcmp(devices->at[0].id, PD_PROCESSOR_ID) != 0) ||
        (strcmp(request, "opencl") == 0 && has_neighbours)) {
        pd_opencl_inventory inventory;
        pd_opencl_survey(&inventory);
        pd_devices_widen(&inventory, needs_double, devices);
    }
    if (devices->count == 0)
        return pd_fail(error, PD_FAILED, "--device %s: the device has disappeared", request);
    if (has_neighbours)
        pd_devices_share(team, devices);
    return PD_OK;
}
