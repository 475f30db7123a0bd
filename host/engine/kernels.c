#include "engine/kernels.h"

#include "backend/probe.h"
#include "study/kernel_source.h"

/* The most members in a small ensemble. The host computes its initial states, which takes a few
 * milliseconds, whereas compiling pd_find_starts takes hundreds. */
enum { SMALL_ENSEMBLE = 4096 };

static const char *const names[PD_KERNEL_COUNT] = {
    "pd_list",   "pd_admit", "pd_begin",   "pd_advance", "pd_adapt",      "pd_settle",
    "pd_record", "pd_save",  "pd_restore", "pd_tally",   "pd_find_starts"};

static const pd_program_part constant_step_parts[PD_KERNEL_COUNT] = {[PD_BEGIN] = PD_LIGHT_PART,
                                                                     [PD_SETTLE] = PD_LIGHT_PART,
                                                                     [PD_ADAPT] = PD_DEFERRED_PART,
                                                                     [PD_FIND_STARTS] =
                                                                         PD_LIGHT_PART};
static const pd_program_part adaptive_parts[PD_KERNEL_COUNT] = {
    [PD_BEGIN] = PD_LIGHT_PART, [PD_SETTLE] = PD_LIGHT_PART, [PD_FIND_STARTS] = PD_LIGHT_PART};

static pd_build_request request_for(const pd_pass *pass, const pd_text *source,
                                    const pd_start_program *starts)
{
    const pd_program_part *parts =
        pass->integrator.method->is_adaptive ? adaptive_parts : constant_step_parts;
    return (pd_build_request){
        .programs = {
            {source->data, names, PD_FIND_STARTS, .single = pass->study->single, .parts = parts},
            {starts->source.data, names + PD_FIND_STARTS, 1, .has_one_lane = true,
             .parts = parts + PD_FIND_STARTS}}};
}

pd_status pd_kernels_build(pd_kernels *kernels, const pd_pass *pass, const pd_device *device,
                           pd_build_context context, pd_error *error)
{
    *kernels = (pd_kernels){pass, .has_doubles = device->has_double};
    if (!pass->study->single)
        PD_TRY(pd_probe_new_driver(device, error));
    const bool is_small = pass->study->ensemble.count <= SMALL_ENSEMBLE;
    if (device->has_double && !is_small)
        PD_TRY(pd_start_program_write(pass, &kernels->starts, error));
    pd_text source = {0};
    pd_program_source(pass, &source);
    pd_build_request request = request_for(pass, &source, &kernels->starts);
    request.threads = context.threads;
    request.is_small = is_small && !context.must_optimise;
    request.stopping = context.stopping;
    const pd_status status = source.failed
                                 ? pd_out_of_memory(error)
                                 : pd_module_take(device, &request, &kernels->module, error);
    pd_text_free(&source);
    return status;
}

void pd_kernels_free(pd_kernels *kernels, bool may_serve_again)
{
    (may_serve_again ? pd_module_keep : pd_module_free)(kernels->module);
    pd_start_program_free(&kernels->starts);
    kernels->module = NULL;
}

pd_status pd_kernels_precompile(const pd_pass *pass, const pd_device *device, bool *compiled,
                                pd_error *error)
{
    pd_start_program starts = {0};
    if (!pass->study->single)
        PD_TRY(pd_probe_new_driver(device, error));
    if (device->has_double)
        PD_TRY(pd_start_source_write(pass, &starts.source, error));
    pd_text source = {0};
    pd_program_source(pass, &source);
    const pd_build_request request = request_for(pass, &source, &starts);
    const pd_status status =
        source.failed ? pd_out_of_memory(error) : pd_precompile(device, &request, compiled, error);
    pd_text_free(&source);
    pd_start_program_free(&starts);
    return status;
}
