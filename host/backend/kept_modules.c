/* Keeps modules loaded between runs. Loading one takes milliseconds even from the cache, which is
 * longer than a small run. A module serves one run at a time. */
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "backend/descriptor.h"
#include "base/environment.h"
#include "base/global_lock.h"

enum { MOST_KEPT = 32 };

static pd_module *kept[MOST_KEPT]; /* the least recently used first */
static size_t kept_count;

static uint64_t add_to_hash(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, hash);
}

/* A hash of everything that shapes a module, and can change within a process. */
static uint64_t key_of(const pd_device *device, const pd_build_request *request)
{
    static const char *const variables[] = {"PENDULA_CC",     "PENDULA_CFLAGS",
                                            "PENDULA_LANES",  "PENDULA_QUICK_BUILD",
                                            "PENDULA_AS_GPU", "PENDULA_CACHE_DIR"};
    uint64_t hash = add_to_hash(2 * (uint64_t)request->threads + request->is_small, device->id);
    for (size_t i = 0; i < PD_COUNT(variables); i++)
        hash = add_to_hash(hash, pd_environment(variables[i]));
    for (size_t i = 0; i < PD_MAX_PROGRAMS; i++)
        hash = add_to_hash(hash + request->programs[i].single, request->programs[i].source);
    return hash;
}

/* The caller holds the lock. */
static pd_module *remove_kept(size_t index)
{
    pd_module *module = kept[index];
    for (kept_count--; index < kept_count; index++)
        kept[index] = kept[index + 1];
    return module;
}

/* A driver does not survive a fork, so the child must not even free a module of its parent's. */
static bool is_usable(const pd_module *module)
{
    return !module->backend->list_devices || module->process == getpid();
}

static void discard(pd_module *module)
{
    if (module && is_usable(module))
        pd_module_free(module);
}

pd_status pd_module_take(const pd_device *device, const pd_build_request *request,
                         pd_module **module, pd_error *error)
{
    const uint64_t key = key_of(device, request);
    pd_module *found = NULL;
    pd_lock_globally(PD_KEPT_MODULES_LOCK);
    for (size_t i = kept_count; i > 0 && !found; i--)
        if (kept[i - 1]->key == key && is_usable(kept[i - 1]))
            found = remove_kept(i - 1);
    pd_unlock_globally(PD_KEPT_MODULES_LOCK);

    if (found &&
        (!found->backend->reuse || found->backend->reuse(found, request, error) == PD_OK)) {
        found->info.compiled = false;
        found->compiled_later = false;
        *module = found;
        return PD_OK;
    }
    discard(found);
    PD_TRY(pd_module_build(device, request, module, error));
    (*module)->key = key;
    return PD_OK;
}

void pd_module_keep(pd_module *module)
{
    if (!module)
        return;
    pd_lock_globally(PD_KEPT_MODULES_LOCK);
    pd_module *oldest = kept_count == MOST_KEPT ? remove_kept(0) : NULL;
    kept[kept_count++] = module;
    pd_unlock_globally(PD_KEPT_MODULES_LOCK);
    discard(oldest);
}

void pd_release_kernels(void)
{
    for (bool has_more = true; has_more;) {
        pd_lock_globally(PD_KEPT_MODULES_LOCK);
        pd_module *module = kept_count > 0 ? remove_kept(kept_count - 1) : NULL;
        pd_unlock_globally(PD_KEPT_MODULES_LOCK);
        has_more = module != NULL;
        discard(module);
    }
}
