#include "api/diagnostics.h"

#include <xxhash.h>

#include "backend/devices.h"
#include "engine/memory.h"

double pd_operations_per_step(const pd_pass *pass)
{
    enum { PER_SINCOS = 24, PER_FAN = 16, PER_ROTATION = 5, PER_JUDGEMENT = 110 };
    enum { PER_EXCHANGE = 13 }; /* of a stage value with single precision, in a mixed step */
    const double n = pass->study->model->coordinate_count, s = pass->integrator.stages;
    const double evaluation = 2 * (double)pass->code.operations / 3; /* a third are fused */
    const double spread = s * s / 2 + 2 * s;
    const double iteration = s * evaluation + n * (2 * spread + s * PER_ROTATION);
    return (pass->code.has_single_model ? iteration + 2 * n * s * PER_EXCHANGE
                                        : pass->integrator.iterations * iteration) +
           n * (2 * s * s + 2 * PER_SINCOS + (s - 1) * PER_FAN) + PER_JUDGEMENT;
}

/* Adds a variable to the hash, and counts its positive values. */
static pd_status digest(pd_result *result, const char *name, uint64_t *hash, uint64_t *positive,
                        pd_error *error)
{
    pd_variable *variable = pd_result_find(result, name);
    if (!variable)
        return pd_result_refuse(result, "variable", name, error);
    const double *values = pd_variable_values(variable);
    PD_TRY(pd_result_check(result, error));
    *hash = XXH3_64bits_withSeed(values, variable->count * sizeof *values, *hash);
    for (size_t i = 0; positive && i < variable->count; i++)
        *positive += values[i] > 0;
    return PD_OK;
}

static pd_status run(const pd_engine_options *options, const char *variable, pd_result *result,
                     pd_diagnostic_run *measured, pd_error *error)
{
    pd_memory_run in_memory = {0};
    PD_TRY(pd_run_in_memory(*options, &in_memory, result, error));
    measured->seconds = in_memory.work.seconds;
    measured->kernels = in_memory.work.kernels;
    measured->operations_per_step = pd_operations_per_step(options->study->passes);
    PD_TRY(digest(result, variable, &measured->hash, NULL, error));
    PD_TRY(digest(result, "energy_error", &measured->hash, NULL, error));
    return digest(result, "attempts", &measured->hash, &measured->integrated, error);
}

pd_status pd_run_diagnostic(const char *text, const char *variable, const pd_device *device,
                            unsigned threads, pd_diagnostic_run *measured, pd_error *error)
{
    pd_study *study = NULL;
    pd_result result;
    *measured = (pd_diagnostic_run){0};
    PD_TRY(pd_study_parse("trial.yaml", text, NULL, 0, NULL, &study, error));
    const pd_status status =
        run(&(pd_engine_options){study, device, 1, threads, .counts_steps = true}, variable,
            &result, measured, error);
    pd_result_close(&result);
    pd_study_free(study);
    return status;
}

pd_status pd_device_report_begin(pd_device_report *report, const pd_run_options *options,
                                 pd_error *error)
{
    *report = (pd_device_report){.json = json_object_new_object()};
    const pd_device *device = &report->device;
    PD_TRY(pd_device_choose(options->device, true, &options->listener, &report->device, error));
    pd_text_print(&report->text, "pendula %s on %s: %s (%s)\n", pd_version(), device->id,
                  device->name, device->platform);
    pd_json_set_number(report->json, "format_version", 1);
    pd_json_set_text(report->json, "version", pd_version());
    pd_json_set_text(report->json, "device", device->id);
    pd_json_set_text(report->json, "name", device->name);
    pd_json_set_text(report->json, "platform", device->platform);
    pd_json_set_text(report->json, "driver", device->driver);
    return PD_OK;
}

pd_status pd_device_report_end(pd_device_report *report, pd_status status, bool as_json,
                               char **text, pd_error *error)
{
    if (as_json) {
        pd_text_free(&report->text);
        pd_json_finish(report->json, &report->text);
    } else {
        json_object_put(report->json);
    }
    return pd_hand_over(status, &report->text, text, error);
}
