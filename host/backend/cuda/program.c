/* NVRTC takes seconds for each of the large kernels, and uses one thread. So a program's main part
 * is one binary, every other kernel is a binary of its own, and all are compiled at the same time.
 */
#include "backend/cuda/program.h"

#include "backend/cache.h"
#include "backend/cuda/driver.h"
#include "backend/cuda/nvrtc.h"
#include "base/large_stack.h"
#include "base/parallel.h"

typedef struct {
    const pd_program *program;
    pd_kernel_set kernels;
    size_t first_kernel; /* the number of the program's first kernel in the module */
    pd_text source, binary;
    pd_cache_entry entry;
} translation_unit;

typedef struct {
    pd_module *module;
    int architecture;
    pd_cuda_programs *loaded; /* has a binary for each unit */
    translation_unit units[PD_MAX_KERNELS];
    size_t unit_count;
} cuda_build;

/* The key omits NVRTC's version, so that a cached binary can be found where NVRTC is missing. */
static pd_cache_entry locate(const cuda_build *build, const pd_text *source)
{
    pd_text toolchain = {0};
    pd_text_print(&toolchain, "%s sm_%d", build->module->device.driver, build->architecture);
    pd_nvrtc_identify(&toolchain);
    return pd_cache_locate(pd_cache_folder().text, source, &toolchain);
}

static pd_status add_unit(cuda_build *build, const pd_program *program, const pd_text *source,
                          pd_kernel_set kernels, pd_error *error)
{
    translation_unit *unit = &build->units[build->unit_count++];
    *unit = (translation_unit){program, kernels, .first_kernel = build->module->kernel_count};
    pd_write_part(program, source, kernels, &unit->source);
    if (unit->source.failed)
        return pd_out_of_memory(error);
    unit->entry = locate(build, &unit->source);
    return PD_OK;
}

static pd_status add_program(cuda_build *build, const pd_build_request *request, size_t index,
                             pd_error *error)
{
    const pd_program *program = &request->programs[index];
    const pd_kernel_set main_part = pd_kernels_in(program, PD_MAIN_PART);
    pd_text source = {0};
    pd_status status = pd_specialise(build->module, request, index, &source, error);
    if (status == PD_OK && main_part)
        status = add_unit(build, program, &source, main_part, error);
    for (size_t i = 0; i < program->kernel_count && status == PD_OK; i++)
        if (!pd_has_kernel(main_part, i))
            status = add_unit(build, program, &source, 1U << i, error);
    pd_text_free(&source);
    build->module->kernel_count += program->kernel_count;
    return status;
}

/* Returns whether every unit was there. A binary that the driver rejects counts as missing. */
static bool load_cached(cuda_build *build)
{
    bool has_all = true;
    for (size_t i = 0; i < build->unit_count; i++) {
        pd_text binary = {0};
        CUmodule loaded = NULL;
        if (pd_cache_load(&build->units[i].entry, &binary) &&
            pd_cuda.load_module(&loaded, binary.data) == 0)
            build->loaded->binaries[i] = loaded;
        else
            has_all = false;
        pd_text_free(&binary);
    }
    return has_all;
}

typedef struct {
    translation_unit *unit;
    int architecture;
    pd_status status;
    pd_error *error;
} nvrtc_call;

static void *call_nvrtc(void *context)
{
    nvrtc_call *call = context;
    call->status = pd_nvrtc_compile(&call->unit->source, call->architecture, &call->unit->binary,
                                    NULL, call->error);
    return NULL;
}

static pd_status compile_unit(void *context, size_t index, unsigned thread, pd_error *error)
{
    (void)thread;
    cuda_build *build = context;
    translation_unit *unit = &build->units[index];
    if (build->loaded->binaries[index])
        return PD_OK;
    nvrtc_call call = {unit, build->architecture, .error = error};
    PD_TRY(pd_call_with_large_stack(call_nvrtc, &call, error)); /* it recurses into formulas */
    return pd_cache_keep_source(&unit->entry, &unit->source, call.status, error);
}

/* Only this thread has the device's context, so it loads what the others compile. */
static pd_status compile_missing(cuda_build *build, unsigned threads, pd_error *error)
{
    build->module->info.compiled = true;
    PD_TRY(pd_nvrtc_load(pd_cuda.version, error));
    pd_threads helpers;
    pd_threads_begin(&helpers, threads);
    const pd_status status = pd_parallel_for(build->unit_count, compile_unit, build, error);
    pd_threads_end(&helpers);
    PD_TRY(status);
    for (size_t i = 0; i < build->unit_count; i++) {
        const translation_unit *unit = &build->units[i];
        if (build->loaded->binaries[i])
            continue;
        PD_CUDA_TRY("load the kernels",
                    load_module(&build->loaded->binaries[i], unit->binary.data));
        pd_cache_store(&unit->entry, unit->binary.data, unit->binary.length);
    }
    return PD_OK;
}

static pd_status find_kernels(const cuda_build *build, size_t index, pd_error *error)
{
    const translation_unit *unit = &build->units[index];
    for (size_t i = 0; i < unit->program->kernel_count; i++)
        if (pd_has_kernel(unit->kernels, i))
            PD_CUDA_TRY("find a kernel",
                        get_function(&build->loaded->kernels[unit->first_kernel + i],
                                     build->loaded->binaries[index],
                                     unit->program->kernel_names[i]));
    return PD_OK;
}

static pd_status load_all(cuda_build *build, const pd_build_request *request, pd_error *error)
{
    for (size_t i = 0; i < PD_MAX_PROGRAMS && request->programs[i].source; i++)
        PD_TRY(add_program(build, request, i, error));
    if (!load_cached(build))
        PD_TRY(compile_missing(build, request->threads, error));
    for (size_t i = 0; i < build->unit_count; i++)
        PD_TRY(find_kernels(build, i, error));
    return PD_OK;
}

pd_status pd_cuda_load_programs(pd_module *module, const pd_build_request *request,
                                int architecture, pd_cuda_programs *programs, pd_error *error)
{
    cuda_build build = {module, architecture, .loaded = programs};
    const pd_status status = load_all(&build, request, error);
    for (size_t i = 0; i < build.unit_count; i++) {
        pd_text_free(&build.units[i].source);
        pd_text_free(&build.units[i].binary);
    }
    return status;
}

/* Errors are ignored, because nothing could be done about them. */
void pd_cuda_unload_programs(const pd_cuda_programs *programs)
{
    for (size_t i = 0; i < PD_MAX_KERNELS; i++)
        if (programs->binaries[i])
            pd_cuda.unload_module(programs->binaries[i]);
}
