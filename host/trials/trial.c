#include "trials/trial.h"

#include <xxhash.h>

/* The arithmetic of a Gauss step on its schedule, counted from kernels/integrators for a model all
 * of whose coordinates are angles. A fused multiply-add is one. */
static double count_operations(const pd_pass *pass)
{
    enum { PER_SINCOS = 24, PER_FAN = 16, PER_ROTATION = 5, PER_JUDGEMENT = 110 };
    const double n = pass->study->model->coordinate_count, s = pass->integrator.stages;
    const double evaluation = 2 * (double)pass->code.operations / 3; /* a third are fused */
    const double spread = s * s / 2 + 2 * s;
    const double sweep = s * evaluation + n * (2 * spread + s * PER_ROTATION);
    return pass->integrator.sweeps * sweep + n * (2 * s * s + 2 * PER_SINCOS + (s - 1) * PER_FAN) +
           PER_JUDGEMENT;
}

/* Adds a variable to the hash, and counts its positive values. */
static pd_status digest(const char *folder, const char *variable, uint64_t *hash, size_t *positive,
                        pd_error *error)
{
    pd_array *array = NULL;
    PD_TRY(pd_array_read(folder, variable, &array, error));
    *hash = XXH3_64bits_withSeed(array->values, array->count * sizeof(double), *hash);
    for (size_t i = 0; positive && i < array->count; i++)
        *positive += array->values[i] > 0;
    pd_array_free(array);
    return PD_OK;
}

static pd_status run_in(const char *folder, const pd_study *study, const char *variable,
                        pd_run_options options, pd_trial *trial, pd_error *error)
{
    pd_outcome outcome = {0};
    options.folder = folder;
    PD_TRY(pd_run_bare(study, &options, &trial->tally, &outcome, error));
    trial->seconds = outcome.seconds;
    trial->operations_per_step = count_operations(study->passes);
    PD_TRY(digest(folder, variable, &trial->hash, NULL, error));
    PD_TRY(digest(folder, "energy_error", &trial->hash, NULL, error));
    return digest(folder, "attempts", &trial->hash, &trial->integrated, error);
}

pd_status pd_run_trial(const char *text, const char *variable, const pd_device *device,
                       unsigned threads, pd_trial *trial, pd_error *error)
{
    pd_run_options options = pd_run_defaults();
    options.device = device->id;
    options.threads = threads;
    *trial = (pd_trial){0};
    pd_study *study = NULL;
    pd_path folder;
    PD_TRY(pd_study_parse("trial.yaml", text, NULL, 0, &options.listener, &study, error));
    pd_status status = pd_scratch_create(NULL, &folder, error);
    if (status == PD_OK) {
        status = run_in(folder.text, study, variable, options, trial, error);
        pd_scratch_remove(folder.text);
    }
    pd_study_free(study);
    return status;
}

void pd_introduce_device(const pd_device *device, bool as_json, pd_text *text)
{
    if (!as_json) {
        pd_text_print(text, "pendula %s on %s: %s (%s)\n", pd_version(), device->id, device->name,
                      device->platform);
        return;
    }
    const char *const fields[][2] = {{"version", pd_version()},
                                     {"device", device->id},
                                     {"name", device->name},
                                     {"platform", device->platform},
                                     {"driver", device->driver}};
    pd_text_add(text, "{\"format_version\": 1");
    for (size_t i = 0; i < PD_COUNT(fields); i++) {
        pd_text_print(text, ", \"%s\": ", fields[i][0]);
        pd_text_add_quoted(text, fields[i][1]);
    }
}
