/* pd_integrate: a run in memory. */
#include <math.h>
#include <stdlib.h>

#include "api/dataset.h"
#include "api/studies.h"
#include "api/warnings.h"
#include "backend/devices.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cluster/time_left.h"
#include "engine/memory.h"
#include "engine/schema.h"
#include "store/header.h"

typedef struct {
    const pd_study *study;
    const pd_run_options *options;
} progress_watch;

static bool report_progress(void *context, const pd_engine_progress *work)
{
    const progress_watch *watch = context;
    const pd_study *study = watch->study;
    const uint64_t members = study->ensemble.count;
    const double fraction = fmin(work->done / (double)(members * study->pass_count), 1);
    pd_progress progress = {.members = members,
                            .members_done = (uint64_t)(fraction * (double)members),
                            .fraction = fraction,
                            .seconds = work->began > 0 ? pd_seconds() - work->began : 0};
    pd_estimate_time_left(study, &work->slow, &progress);
    return !watch->options->on_progress ||
           watch->options->on_progress(watch->options->progress_context, &progress);
}

static pd_status check_request(const pd_study *study, const pd_run_options *options,
                               pd_error *error)
{
    if (options->shard.count || options->team)
        return pd_fail(error, PD_BAD_INPUT, "shards and teams share a folder; use pd_run");
    return pd_expect_memory(pd_bytes_of_run_in_memory(study),
                            "run the study in a folder, or make it smaller", error);
}

static pd_status integrate(const pd_study *study, const pd_run_options *options, pd_result *result,
                           pd_error *error)
{
    pd_device_set devices;
    pd_header header = {0};
    pd_memory_run run = {report_progress, .context = &(progress_watch){study, options}};
    PD_TRY(check_request(study, options, error));
    PD_TRY(pd_devices_choose((pd_device_request){options->device, !study->single,
                                                 .listener = &options->listener,
                                                 study->ensemble.count, options->threads},
                             &devices, error));
    if (!pd_header_name_device(&header, study, devices.at))
        return pd_out_of_memory(error);
    PD_TRY(pd_run_in_memory(
        (pd_engine_options){study, devices.at, devices.count, .threads = options->threads}, &run,
        result, error));
    pd_note_numerics(result, run.counts.numerics, pd_header_device(&header).text);
    pd_warn_of_members(study, &run.counts, &options->listener);
    PD_TRY(pd_derive_statistics(study, options, result, error));
    pd_result_drop_temporaries(result);
    return pd_result_interpret(result, error);
}

pd_status pd_integrate(const pd_study *study, const pd_run_options *options, pd_dataset **dataset,
                       pd_error *error)
{
    pd_owned_dataset *owned = calloc(1, sizeof *owned);
    *dataset = NULL;
    if (!owned)
        return pd_out_of_memory(error);
    pd_threads threads;
    pd_threads_begin(&threads, options->threads);
    const pd_status status =
        pd_dataset_finish(integrate(study, options, &owned->result, error), owned, dataset, error);
    pd_threads_end(&threads);
    return status;
}
