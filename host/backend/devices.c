/* Turns the names in --device into devices, and explains why when none fits. */
#include "backend/devices.h"

#include <string.h>

#include "backend/cpu/compiler.h"
#include "backend/cpu/processor.h"

#define USE_SINGLE "set \"precision: single\" to use it"
#define NO_DOUBLES "--device %s: %s has no double precision; " USE_SINGLE ", or use --device cpu"

/* ---- Names ---- */

static bool means_every_gpu(const char *name)
{
    return strcmp(name, "auto") == 0 || strcmp(name, "gpu") == 0;
}

/* Whether `name` is "BACKEND" or "BACKEND:N", for a back end other than the CPU's. */
static bool names_backend(const char *name)
{
    const size_t index = pd_backend_index(name);
    if (index == PD_CPU_BACKEND || index == pd_backend_count)
        return false;
    const char *rest = name + strlen(pd_backends[index]->name);
    return !*rest || (*rest++ == ':' && *rest && rest[strspn(rest, "0123456789")] == '\0');
}

typedef struct {
    size_t count;
    char at[PD_MAX_DEVICES][64];
} device_names;

static pd_status check_name(const char *name, pd_error *error)
{
    if (strcmp(name, PD_PROCESSOR_ID) == 0 || means_every_gpu(name) || names_backend(name))
        return PD_OK;
    pd_text plain = {0}, numbered = {0};
    for (size_t i = PD_CPU_BACKEND + 1; i < pd_backend_count; i++) {
        pd_text_print(&plain, ", %s", pd_backends[i]->name);
        pd_text_print(&numbered, " or %s:N", pd_backends[i]->name);
    }
    pd_error_set(error,
                 "--device %s: unknown device; give auto, cpu%s or gpu,%s as \"pendula devices\" "
                 "numbers them",
                 name, pd_text_string(&plain), pd_text_string(&numbered));
    pd_text_free(&plain);
    pd_text_free(&numbered);
    return PD_BAD_INPUT;
}

/* Splits the request at its commas, and checks each name. */
static pd_status split(const char *request, device_names *names, pd_error *error)
{
    names->count = 0;
    for (const char *word = request; names->count < PD_MAX_DEVICES; word++) {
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
    return pd_fail(error, PD_BAD_INPUT, "--device: list at most %d", PD_MAX_DEVICES);
}

pd_status pd_devices_check(const char *names, pd_error *error)
{
    device_names list;
    return split(names, &list, error);
}

/* ---- Which device is the best ---- */

/* In rising order of merit. Compute units of different kinds of device are not comparable, so the
 * kind decides before the speed. */
typedef enum { CPU, ACCELERATOR, INTEGRATED_GPU, DISCRETE_GPU } device_kind;

static device_kind kind_of(const pd_found_device *device)
{
    if (strcmp(device->description.type, "gpu") == 0)
        return device->integrated ? INTEGRATED_GPU : DISCRETE_GPU;
    return strcmp(device->description.type, "cpu") == 0 ? CPU : ACCELERATOR;
}

static uint64_t speed_of(const pd_found_device *device)
{
    return (uint64_t)device->description.compute_units * device->megahertz;
}

static bool is_better(const pd_found_device *a, const pd_found_device *b)
{
    return kind_of(a) != kind_of(b) ? kind_of(a) > kind_of(b) : speed_of(a) > speed_of(b);
}

static size_t backend_index_of(const pd_found_device *device)
{
    return pd_backend_index(device->description.id);
}

/* Whether two drivers offer the same card. Two devices of one driver always count as different: the
 * partitions of a card share its PCI address, and some drivers give all devices of a model the same
 * UUID. */
static bool is_same_card(const pd_found_device *a, const pd_found_device *b)
{
    static const unsigned char unknown[sizeof a->uuid] = {0};
    if (a->platform == b->platform)
        return false;
    if (memcmp(a->uuid, unknown, sizeof unknown) != 0 &&
        memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0)
        return true;
    return a->pci_address != 0 && a->pci_address == b->pci_address;
}

/* In single precision, only devices of the same model and driver are sure to give the same bits. */
static bool are_alike(const pd_device *a, const pd_device *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->driver, b->driver) == 0;
}

/* Selects the devices that one name in a request could mean. */
typedef struct {
    const pd_inventory *inventory;
    const char *name;
    bool needs_double;
} device_filter;

static bool can_compile(const device_filter *filter, const pd_found_device *device)
{
    return !filter->inventory->drivers[backend_index_of(device)].compiler_error.message[0];
}

/* A device without a compiler can still run cached kernels. So "gpu" accepts such a device, but
 * "auto" does not. */
static bool is_suitable(const device_filter *filter, const pd_found_device *device)
{
    if (filter->needs_double && !device->description.has_double)
        return false;
    if (!means_every_gpu(filter->name))
        return backend_index_of(device) == pd_backend_index(filter->name);
    return kind_of(device) >= INTEGRATED_GPU &&
           (can_compile(filter, device) || strcmp(filter->name, "gpu") == 0);
}

/* A back end without a working compiler ranks below all others. */
static int preference_for(const device_filter *filter, const pd_found_device *device)
{
    return can_compile(filter, device) ? pd_backends[backend_index_of(device)]->preference : 0;
}

/* Whether the device is suitable, and no other driver of its card is preferred. Among equally
 * preferred drivers the first wins. */
static bool is_candidate(const device_filter *filter, const pd_found_device *device)
{
    const pd_inventory *inventory = filter->inventory;
    for (const pd_found_device *other = inventory->devices;
         other < inventory->devices + inventory->count; other++) {
        const int advantage = preference_for(filter, other) - preference_for(filter, device);
        if (is_same_card(other, device) && is_suitable(filter, other) &&
            (advantage > 0 || (advantage == 0 && other < device)))
            return false;
    }
    return is_suitable(filter, device);
}

/* The best candidate, or NULL. */
static const pd_found_device *best_of(device_filter filter)
{
    const pd_found_device *best = NULL;
    for (size_t i = 0; i < filter.inventory->count; i++) {
        const pd_found_device *device = &filter.inventory->devices[i];
        if (is_candidate(&filter, device) && (!best || is_better(device, best)))
            best = device;
    }
    return best;
}

/* ---- Explaining why no device fits ---- */

/* The best device if the study were in single precision. */
static const pd_found_device *best_in_single(device_filter filter)
{
    return best_of((device_filter){filter.inventory, filter.name, false});
}

/* Says why auto uses the CPU. This message and the next name the back ends from last to first. */
static void explain_fallback(device_filter filter, const pd_listener *listener)
{
    const char *compiler_error = NULL;
    bool has_failed = false;
    pd_text causes = {0};
    for (size_t i = pd_backend_count - 1; i > PD_CPU_BACKEND; i--) {
        const pd_driver_status *driver = &filter.inventory->drivers[i];
        if (driver->compiler_error.message[0])
            compiler_error = driver->compiler_error.message;
        has_failed |= driver->is_installed && driver->error.message[0];
        if (driver->is_installed || !pd_backends[i]->is_single_vendor)
            pd_text_print(&causes, "%s%s", causes.length ? "; and " : "",
                          pd_backends[i]->why_no_gpu(driver));
    }
    const pd_found_device *gpu = best_in_single(filter);
    if (gpu)
        pd_notify(listener, PD_NOTE,
                  "using the CPU: the GPU %s has no double precision; " USE_SINGLE,
                  gpu->description.name);
    else if (has_failed && !compiler_error)
        pd_notify(listener, PD_NOTE, "using the CPU: no GPU works (%s)", pd_text_string(&causes));
    else
        pd_notify(listener, PD_NOTE, "using the CPU: %s",
                  compiler_error ? compiler_error : pd_text_string(&causes));
    pd_text_free(&causes);
}

static pd_status explain_no_gpu(device_filter filter, pd_error *error)
{
    const pd_found_device *gpu = best_in_single(filter);
    if (gpu)
        return pd_fail(error, PD_FAILED, NO_DOUBLES, filter.name, gpu->description.name);
    pd_text causes = {0};
    for (size_t i = pd_backend_count - 1; i > PD_CPU_BACKEND; i--)
        pd_text_print(&causes, "  Through %s: %s%s\n", pd_backends[i]->title,
                      pd_backends[i]->why_no_gpu(&filter.inventory->drivers[i]),
                      pd_backends[i]->no_gpu_remedy);
    pd_error_set(error, "--device gpu: no GPU was found.\n%sOr use --device cpu",
                 pd_text_string(&causes));
    pd_text_free(&causes);
    return PD_FAILED;
}

/* Says why "BACKEND" or "BACKEND:N" matches no device. */
static pd_status explain_absence(device_filter filter, pd_error *error)
{
    const size_t index = pd_backend_index(filter.name);
    const pd_backend *backend = pd_backends[index];
    const pd_driver_status *driver = &filter.inventory->drivers[index];
    if (driver->device_count == 0)
        return backend->explain_no_device(driver, filter.name, error);
    return pd_fail(error, PD_BAD_INPUT,
                   "--device %s: there is no such device; they count from %s:0, the last is "
                   "%s:%u, and \"pendula devices\" lists them",
                   filter.name, backend->name, backend->name, driver->device_count - 1);
}

/* ---- Choosing ---- */

typedef struct {
    const pd_inventory *inventory;
    pd_device_request request;
    bool takes_one; /* only the best GPU, even for auto and gpu */
    pd_device_set *devices;
} device_selection;

/* Appends the device, unless it conflicts with one that was chosen already. */
static pd_status add(const device_selection *self, const pd_device *device, pd_error *error)
{
    pd_device_set *devices = self->devices;
    const char *names = self->request.names;
    const pd_found_device *card = pd_inventory_find(self->inventory, device->id);
    for (const pd_device *other = devices->at; other < devices->at + devices->count; other++) {
        const pd_found_device *other_card = pd_inventory_find(self->inventory, other->id);
        if (strcmp(other->id, device->id) == 0)
            return pd_fail(error, PD_BAD_INPUT, "--device %s: %s is there twice; name it once",
                           names, device->id);
        if (card && other_card && is_same_card(card, other_card))
            return pd_fail(error, PD_BAD_INPUT,
                           "--device %s: %s and %s are the same card; name it once", names,
                           other->id, device->id);
        if (!self->request.needs_double && !are_alike(other, device))
            return pd_fail(error, PD_BAD_INPUT,
                           "--device %s: in single precision, %s and %s may give different bits; "
                           "name devices of one kind, or use double precision",
                           names, other->id, device->id);
    }
    if (devices->count < PD_MAX_DEVICES)
        devices->at[devices->count++] = *device;
    return PD_OK;
}

/* Adds every candidate that has the type of `best` and gives the same bits. */
static pd_status add_all_like(const device_selection *self, device_filter filter,
                              const pd_device *best, pd_error *error)
{
    for (size_t i = 0; i < filter.inventory->count; i++) {
        const pd_found_device *found = &filter.inventory->devices[i];
        const pd_device *device = &found->description;
        if (is_candidate(&filter, found) && strcmp(device->type, best->type) == 0 &&
            (filter.needs_double || are_alike(device, best)))
            PD_TRY(add(self, device, error));
    }
    return PD_OK;
}

static bool shares_machine(pd_device_request request)
{
    return request.team && request.team->local_count > 1;
}

/* "BACKEND" means the back end's best device. If it is the only name and several ranks share the
 * machine, it means all devices like the best, which the ranks then divide. */
static pd_status add_from_backend(const device_selection *self, device_filter filter,
                                  pd_error *error)
{
    const bool has_number = strchr(filter.name, ':');
    const pd_found_device *chosen =
        has_number ? pd_inventory_find(filter.inventory, filter.name) : best_of(filter);
    if (!chosen && !has_number)
        chosen = best_in_single(filter); /* to name it in the message below */
    if (!chosen)
        return explain_absence(filter, error);
    if (filter.needs_double && !chosen->description.has_double)
        return pd_fail(error, PD_BAD_INPUT, NO_DOUBLES, filter.name, chosen->description.name);
    if (!has_number && shares_machine(self->request) && !strchr(self->request.names, ','))
        return add_all_like(self, filter, &chosen->description, error);
    return add(self, &chosen->description, error);
}

static pd_status add_named(const device_selection *self, const char *name, pd_error *error)
{
    const device_filter filter = {self->inventory, name, self->request.needs_double};
    if (names_backend(name))
        return add_from_backend(self, filter, error);
    const pd_found_device *gpu = means_every_gpu(name) ? best_of(filter) : NULL;
    if (gpu)
        return self->takes_one ? add(self, &gpu->description, error)
                               : add_all_like(self, filter, &gpu->description, error);
    if (strcmp(name, "gpu") == 0)
        return explain_no_gpu(filter, error);
    if (strcmp(name, "auto") == 0)
        explain_fallback(filter, self->request.listener);
    const pd_device processor = pd_processor_describe();
    return add(self, &processor, error);
}

/* Divides the devices round-robin among the ranks that see them, and keeps this rank's. With fewer
 * devices than ranks, some ranks share a device. */
static void keep_devices_of_rank(const pd_team *team, pd_device_set *devices)
{
    const size_t count = devices->count;
    const unsigned rank = team->gpu_sharers ? team->gpu_rank : team->local_rank;
    const unsigned sharers = team->gpu_sharers ? team->gpu_sharers : team->local_count;
    devices->count = 0;
    for (size_t i = count ? rank % count : 0; i < count; i += sharers)
        devices->at[devices->count++] = devices->at[i];
}

static pd_status choose(const device_selection *self, pd_error *error)
{
    device_names names;
    PD_TRY(split(self->request.names, &names, error));
    self->devices->count = 0;
    for (size_t i = 0; i < names.count; i++)
        PD_TRY(add_named(self, names.at[i], error));
    if (shares_machine(self->request))
        keep_devices_of_rank(self->request.team, self->devices);
    return PD_OK;
}

pd_status pd_devices_choose_among(const pd_inventory *inventory, pd_device_request request,
                                  pd_device_set *devices, pd_error *error)
{
    return choose(&(device_selection){inventory, request, .devices = devices}, error);
}

/* Loads only the drivers that `names` could refer to, and lists their devices. */
static void list_devices(const char *names, pd_inventory *inventory)
{
    const bool wants_any = strstr(names, "auto") || strstr(names, "gpu");
    for (size_t i = PD_CPU_BACKEND + 1; i < pd_backend_count; i++) {
        const pd_backend *backend = pd_backends[i];
        if (wants_any || strstr(names, backend->name))
            pd_list_devices_of(i, inventory, &inventory->drivers[i]);
        if (wants_any && backend->load_compiler && inventory->drivers[i].device_count > 0)
            (void)backend->load_compiler(&inventory->drivers[i].compiler_error);
    }
}

/* A GPU is fast only by the number of its threads. One of them takes longer over a step than a core
 * takes over the steps of this many members, and starting the GPU takes longer than most such runs.
 */
enum { FEW_MEMBERS_PER_THREAD = 32 };

/* Only in double precision, since the choice must not change the bits. */
static bool is_too_small_for_gpus(pd_device_request request, const pd_device *processor)
{
    const uint64_t most =
        FEW_MEMBERS_PER_THREAD * (uint64_t)pd_queue_count(processor, request.threads);
    return strcmp(request.names, "auto") == 0 && request.needs_double && request.members > 0 &&
           request.members <= most && pd_compiler_find(&(pd_path){""}, &(pd_error){""}) == PD_OK;
}

pd_status pd_devices_choose(pd_device_request request, pd_device_set *devices, pd_error *error)
{
    PD_TRY(pd_devices_check(request.names, error));
    const pd_device processor = pd_processor_describe();
    if (is_too_small_for_gpus(request, &processor)) {
        *devices = (pd_device_set){1, {processor}};
        return PD_OK;
    }
    pd_inventory inventory = {0};
    list_devices(request.names, &inventory);
    return pd_devices_choose_among(&inventory, request, devices, error);
}

pd_status pd_device_choose(const char *name, bool needs_double, const pd_listener *listener,
                           pd_device *device, pd_error *error)
{
    pd_device_set devices;
    PD_TRY(check_name(name, error));
    pd_inventory inventory = {0};
    list_devices(name, &inventory);
    const pd_device_request request = {name, needs_double, .listener = listener};
    PD_TRY(choose(&(device_selection){&inventory, request, .takes_one = true, &devices}, error));
    *device = devices.at[0];
    return PD_OK;
}
