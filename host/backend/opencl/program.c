/* Builds an OpenCL program, from a cache or else with the driver's compiler. */
#include "backend/opencl/opencl.h"

#include <string.h>

#include "backend/cache.h"
#include "backend/cpu/processor.h"
#include "backend/opencl/driver_guard.h"
#include "base/environment.h"

typedef struct {
    cl_context context;
    const pd_found_device *device;
    const pd_text *source;
    const char *options;
} program_build;

/* Without -w, PoCL prints its count of warnings on standard error. */
#define OPTIONS "-cl-std=CL1.2 -w"
#define EXACT_FLOATS " -cl-fp32-correctly-rounded-divide-sqrt"

static pd_status explain_failure(const program_build *build, cl_program program, cl_int code,
                                 pd_error *error)
{
    cl_device_id device = build->device->handle;
    size_t size = 0;
    char *log = NULL;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) == CL_SUCCESS)
        log = calloc(size + 1, 1);
    const bool has_log = log && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size,
                                                      log, NULL) == CL_SUCCESS;
    pd_error_set(error, "the kernels did not compile for %s:\nclBuildProgram %s gave %s (%d)\n%s",
                 build->device->description.name, build->options, pd_opencl_code_name(code), code,
                 has_log ? log : "and no log");
    free(log);
    return PD_FAILED;
}

static pd_status build_source(const program_build *build, cl_program *program, pd_error *error)
{
    const char *text = build->source->data;
    cl_int code = CL_SUCCESS;
    cl_device_id device = build->device->handle;
    *program = clCreateProgramWithSource(build->context, 1, &text, NULL, &code);
    PD_TRY(pd_opencl_check(code, "clCreateProgramWithSource", error));
    code = clBuildProgram(*program, 1, &device, build->options, NULL, NULL);
    return code == CL_SUCCESS ? PD_OK : explain_failure(build, *program, code, error);
}

/* Returns NULL if the driver rejects the binary. */
static cl_program build_binary(const program_build *build, const pd_text *binary)
{
    const cl_device_id device[] = {build->device->handle};
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_program program =
        clCreateProgramWithBinary(build->context, 1, device, &binary->length, &bytes, NULL, NULL);
    if (!program || clBuildProgram(program, 1, device, build->options, NULL, NULL) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return NULL;
}

static void store_binary(const pd_cache_entry *entry, cl_program program)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
        return;
    unsigned char *binary = size ? malloc(size) : NULL;
    if (binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        pd_cache_store(entry, binary, size);
    free(binary);
}

static pd_cache_entry locate(const program_build *build, const char *folder)
{
    const pd_device *device = &build->device->description;
    pd_text toolchain = {0};
    pd_text_print(&toolchain, "%s\n%s\n%s\n%s\n", device->platform, device->driver, device->name,
                  build->options);
    if (strcmp(device->type, "cpu") == 0)
        pd_processor_identify(&toolchain);
    return pd_cache_locate(folder, build->source, &toolchain);
}

static pd_status build_with_our_cache(const program_build *build, const pd_cache_entry *entry,
                                      cl_program *program, bool *compiled, pd_error *error)
{
    pd_text binary = {0};
    *program = pd_cache_load(entry, &binary) ? build_binary(build, &binary) : NULL;
    pd_text_free(&binary);
    *compiled = !*program;
    if (*compiled) {
        PD_TRY(build_source(build, program, error));
        store_binary(entry, *program);
    }
    return PD_OK;
}

/* pendula's folder inside PoCL's cache; empty if that cache is turned off. */
static pd_path folder_in_pocl_cache(void)
{
    const char *enabled = pd_environment("POCL_KERNEL_CACHE");
    const char *given = pd_environment("POCL_CACHE_DIR");
    if (enabled && enabled[0] != '1')
        return (pd_path){""};
    return given ? pd_path_join(given, "pendula") : pd_cache_folder_of("pocl/kcache/pendula");
}

/* PoCL has its own cache, and asking PoCL for a binary would compile every kernel a second time.
 * PoCL does not report cache hits, so an empty marker entry records each build. The marker lies
 * inside PoCL's cache, and is deleted when that cache is cleared. */
static pd_status build_with_pocl_cache(const program_build *build, cl_program *program,
                                       bool *compiled, pd_error *error)
{
    pd_driver_guard_begin();
    const pd_status status = build_source(build, program, error);
    pd_driver_guard_end();
    PD_TRY(status);
    const pd_cache_entry marker = locate(build, folder_in_pocl_cache().text);
    *compiled = !pd_cache_contains(&marker);
    if (*compiled)
        pd_cache_store(&marker, "", 0);
    return PD_OK;
}

pd_status pd_opencl_build(pd_module *module, cl_context context, const pd_text *source, bool single,
                          cl_program *program, pd_error *error)
{
    cl_device_fp_config floats = 0;
    PD_TRY(PD_OPENCL_ASK(error, module->found.handle, CL_DEVICE_SINGLE_FP_CONFIG, floats));
    const bool is_exact = single && floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    const program_build build = {context, &module->found, source,
                                 is_exact ? OPTIONS EXACT_FLOATS : OPTIONS};
    const pd_cache_entry entry = locate(&build, pd_cache_folder().text);
    bool compiled = false;
    const pd_status status = strcmp(module->device.platform, "Portable Computing Language")
                                 ? build_with_our_cache(&build, &entry, program, &compiled, error)
                                 : build_with_pocl_cache(&build, program, &compiled, error);
    module->info.compiled |= compiled;
    if (status == PD_OK && !compiled)
        return PD_OK;
    return pd_cache_keep_source(&entry, source, status, error);
}
