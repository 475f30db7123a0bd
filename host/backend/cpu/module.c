#include "backend/cpu/module.h"

#include <dlfcn.h>
#include <string.h>

#include "backend/cpu/library.h"
#include "backend/cpu/processor.h"
#include "base/environment.h"
#include "base/integer.h"
#include "base/parallel.h"

/* How long the kernels of a quick build may run, in microseconds on all threads together. One that
 * comes from the cache gets less, since a study that is run again will likely be run often. */
enum { FIRST_QUICK_TIME = 600000, LATER_QUICK_TIME = 100000 };

/* ---- Libraries ---- */

static pd_kernel_set kernels_of(const pd_cpu_library *library)
{
    return pd_kernels_in(&library->program, library->part);
}

/* Gives each part that has a kernel its library. */
static void list_libraries(pd_cpu_build *build, pd_cpu_library of_program)
{
    for (of_program.part = 0; of_program.part < PD_PROGRAM_PARTS; of_program.part++)
        if (kernels_of(&of_program))
            build->libraries[build->library_count++] = of_program;
}

/* Writes the library's `source`. */
static pd_compilation compilation_of(const pd_cpu_build *build, const pd_cpu_library *library,
                                     pd_text *source)
{
    pd_write_part(&library->program, library->source, kernels_of(library), source);
    const pd_optimisation level = build->is_quick                  ? PD_QUICK_BUILD
                                  : library->part == PD_LIGHT_PART ? PD_LIGHT_BUILD
                                                                   : PD_FULL_BUILD;
    return (pd_compilation){source, .level = level, .stopping = build->stopping};
}

static pd_status open_library(pd_cpu_build *build, pd_cpu_library *library, pd_error *error)
{
    pd_text source = {0};
    bool compiled = false;
    const pd_compilation what = compilation_of(build, library, &source);
    const pd_status status =
        source.failed ? pd_out_of_memory(error)
                      : pd_library_open(what, library->source, &library->handle, &compiled, error);
    build->compiled |= compiled;
    pd_text_free(&source);
    PD_TRY(status);
    for (size_t i = 0; i < library->program.kernel_count; i++) {
        if (!pd_has_kernel(kernels_of(library), i))
            continue;
        void *kernel = dlsym(library->handle, library->program.kernel_names[i]);
        if (!kernel)
            return pd_fail(error, PD_FAILED, PD_NO_SUCH_KERNEL, library->program.kernel_names[i]);
        build->kernels[library->first_kernel + i] = (pd_cpu_kernel *)kernel;
    }
    return PD_OK;
}

/* ---- Builds ---- */

static pd_status open_unless_deferred(void *context, size_t index, unsigned thread, pd_error *error)
{
    (void)thread;
    pd_cpu_build *build = context;
    pd_cpu_library *library = &build->libraries[index];
    return library->part == PD_DEFERRED_PART || library->handle
               ? PD_OK
               : open_library(build, library, error);
}

/* Opens the build, and makes it the current one. */
static pd_status open_build(pd_cpu_module *module, pd_cpu_build *build, pd_error *error)
{
    pd_threads helpers;
    pd_threads_begin(&helpers, (unsigned)pd_least(module->threads, build->library_count));
    const pd_status status =
        pd_parallel_for(build->library_count, open_unless_deferred, build, error);
    pd_threads_end(&helpers);
    if (status == PD_OK)
        module->current = build;
    return status;
}

static pd_status open_deferred(pd_cpu_build *build, pd_error *error)
{
    for (size_t i = 0; i < build->library_count; i++)
        if (!build->libraries[i].handle)
            PD_TRY(open_library(build, &build->libraries[i], error));
    return PD_OK;
}

static bool is_cached(const pd_cpu_build *build)
{
    pd_text source = {0};
    const bool cached = pd_library_is_cached(compilation_of(build, &build->libraries[0], &source));
    pd_text_free(&source);
    return cached;
}

/* ---- The module ---- */

static void set_vector_width(pd_module *module, unsigned bytes)
{
    module->double_lanes = bytes / sizeof(double);
    module->single_lanes = bytes / sizeof(float);
}

static bool allows_quick_build(void)
{
    const char *setting = pd_environment("PENDULA_QUICK_BUILD");
    return !(setting && strcmp(setting, "0") == 0) && !pd_environment("PENDULA_CFLAGS");
}

/* Builds all the programs at the same time. */
pd_status pd_cpu_module_open(pd_module *module, const pd_build_request *request, pd_error *error)
{
    pd_cpu_module *self = (pd_cpu_module *)module;
    const size_t memory = module->device.memory_bytes ? module->device.memory_bytes : SIZE_MAX;
    module->info = (pd_module_info){.items = 1, .max_buffer_bytes = memory, memory};
    set_vector_width(module, pd_processor_vector_bytes());
    self->threads = pd_queue_count(&module->device, request->threads);
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->quick.is_quick = true;
    self->quick.stopping = self->optimised.stopping = request->stopping;
    for (size_t i = 0; i < PD_MAX_PROGRAMS && request->programs[i].source; i++) {
        PD_TRY(pd_specialise(module, request, i, &self->sources[i], error));
        const pd_cpu_library of_program = {request->programs[i],
                                           .first_kernel = module->kernel_count,
                                           .source = &self->sources[i]};
        list_libraries(&self->quick, of_program);
        list_libraries(&self->optimised, of_program);
        module->kernel_count += request->programs[i].kernel_count;
    }
    const bool is_quick = request->is_small && allows_quick_build() && !is_cached(&self->optimised);
    PD_TRY(open_build(self, is_quick ? &self->quick : &self->optimised, error));
    module->info.compiled = self->current->compiled;
    self->quick_microseconds_left = module->info.compiled ? FIRST_QUICK_TIME : LATER_QUICK_TIME;
    return PD_OK;
}

pd_status pd_cpu_module_reuse(pd_module *module, const pd_build_request *request, pd_error *error)
{
    (void)error;
    pd_cpu_module *self = (pd_cpu_module *)module;
    self->quick.stopping = self->optimised.stopping = request->stopping;
    self->quick.compiled = self->optimised.compiled = false;
    return PD_OK;
}

/* While one thread compiles the optimised build, the others go on with the quick one. */
pd_status pd_cpu_module_kernel(pd_cpu_module *module, size_t number, pd_cpu_kernel **kernel,
                               pd_error *error)
{
    pd_status status = PD_OK;
    if (module->current->is_quick && module->quick_microseconds_left < 0 &&
        pthread_mutex_trylock(&module->lock) == 0) {
        status = open_build(module, &module->optimised, error);
        module->base.compiled_later |= module->optimised.compiled;
        pthread_mutex_unlock(&module->lock);
    }
    *kernel = module->current->kernels[number];
    if (status != PD_OK || *kernel)
        return status;
    pthread_mutex_lock(&module->lock);
    status = open_deferred(module->current, error);
    module->base.compiled_later |= module->current->compiled;
    *kernel = module->current->kernels[number];
    pthread_mutex_unlock(&module->lock);
    return status;
}

void pd_cpu_module_count_time(pd_cpu_module *module, double seconds)
{
    if (module->current->is_quick)
        module->quick_microseconds_left -= (long long)(1e6 * seconds);
}

/* Builds the deferred parts. Also caches generic builds for the vector widths that other processors
 * may have, because a cluster's nodes can differ from the machine that compiles for them. */
pd_status pd_cpu_module_precompile(pd_module *module, const pd_build_request *request,
                                   pd_error *error)
{
    pd_cpu_build *native = ((pd_cpu_module *)module)->current;
    const unsigned own = pd_processor_vector_bytes();
    pd_status status = open_deferred(native, error);
    module->info.compiled = native->compiled;
    for (size_t i = 0; i < PD_MAX_PROGRAMS && request->programs[i].source; i++)
        for (unsigned bytes = own < 32 ? own : 32; bytes <= PD_WIDEST_VECTOR && status == PD_OK;
             bytes *= 2) {
            pd_text source = {0};
            set_vector_width(module, bytes);
            status = pd_specialise(module, request, i, &source, error);
            if (status == PD_OK)
                status = pd_library_cache_generic(&source, bytes, &module->info.compiled, error);
            pd_text_free(&source);
        }
    return status;
}

static void close_build(const pd_cpu_build *build)
{
    for (size_t i = 0; i < build->library_count; i++)
        if (build->libraries[i].handle)
            dlclose(build->libraries[i].handle);
}

void pd_cpu_module_close(pd_module *module)
{
    pd_cpu_module *self = (pd_cpu_module *)module;
    close_build(&self->quick);
    close_build(&self->optimised);
    for (size_t i = 0; i < PD_MAX_PROGRAMS; i++)
        pd_text_free(&self->sources[i]);
}
