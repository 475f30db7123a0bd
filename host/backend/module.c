/* Builds a module through its device's back end: the pd_module functions of backend.h. */
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/cache.h"
#include "backend/descriptor.h"

/* A pd_device holds no handles, so the back end lists its devices again. */
static pd_status find_handles(pd_module *module, pd_error *error)
{
    pd_inventory inventory = {0};
    pd_list_devices_of(pd_backend_index(module->device.id), &inventory, &inventory.drivers[0]);
    const pd_found_device *found = pd_inventory_find(&inventory, module->device.id);
    if (!found)
        return pd_fail(error, PD_FAILED, "the device %s has disappeared", module->device.id);
    module->found = *found;
    return PD_OK;
}

pd_status pd_module_build(const pd_device *device, const pd_build_request *request,
                          pd_module **module, pd_error *error)
{
    static_assert(PD_MAX_PROGRAMS == 2, "the sum below must cover every program");
    assert(request->programs[0].kernel_count + request->programs[1].kernel_count <= PD_MAX_KERNELS);
    assert(pd_backend_index(device->id) < pd_backend_count);
    const pd_backend *backend = pd_backends[pd_backend_index(device->id)];
    pd_module *built = *module = calloc(1, backend->module_size);
    if (!built)
        return pd_out_of_memory(error);
    *built = (pd_module){backend, .device = *device, .process = getpid()};
    pd_status status = backend->list_devices ? find_handles(built, error) : PD_OK;
    if (status == PD_OK)
        status = backend->open(built, request, error);
    if (status != PD_OK) {
        pd_module_free(built);
        *module = NULL;
    }
    return status;
}

void pd_module_free(pd_module *module)
{
    if (module)
        module->backend->close(module);
    free(module);
}

pd_module_info pd_module_describe(const pd_module *module)
{
    pd_module_info info = module->info;
    info.compiled |= module->compiled_later;
    return info;
}

pd_status pd_precompile(const pd_device *device, const pd_build_request *request, bool *compiled,
                        pd_error *error)
{
    const pd_path cache = pd_cache_folder();
    if (!pd_cache_is_usable(cache.text))
        return pd_fail(error, PD_FAILED,
                       "cannot keep kernels in \"%s\"; set PENDULA_CACHE_DIR to a folder that you "
                       "alone can write to",
                       cache.text);
    pd_module *module = NULL;
    PD_TRY(pd_module_build(device, request, &module, error));
    const pd_status status =
        module->backend->precompile ? module->backend->precompile(module, request, error) : PD_OK;
    *compiled |= module->info.compiled;
    pd_module_free(module);
    return status;
}
