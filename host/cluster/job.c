#include "cluster/job.h"

#include <math.h>

#include "engine/schema.h"

pd_path pd_folder_for(const pd_study *study, const pd_run_options *options)
{
    return options->folder ? pd_path_join("", options->folder)
                           : pd_path_join("results", pd_path_stem(study->path).text);
}

static pd_status check_options(const pd_run_options *options, pd_error *error)
{
    const pd_shard shard = options->shard;
    if (shard.count > PD_MOST_SHARDS || shard.index >= (shard.count ? shard.count : 1))
        return pd_fail(error, PD_BAD_INPUT,
                       "there is no shard %u/%u; in I/N, I runs from 0 to N - 1, and N up to %d",
                       shard.index, shard.count, PD_MOST_SHARDS);
    if (shard.count && options->overwrite)
        return pd_fail(error, PD_BAD_INPUT,
                       "a shard cannot --overwrite, as the others may be at work; choose another "
                       "folder with -o, or empty this one first");
    if (shard.count && options->team)
        return pd_fail(error, PD_BAD_INPUT, "a shard is one process's; give it no team");
    if (!(options->checkpoint_every >= 0))
        return pd_fail(error, PD_BAD_INPUT, "checkpoints every %s s; give a positive interval",
                       pd_number(options->checkpoint_every).text);
    return PD_OK;
}

/* A shard needs room for its own tiles only, since it may have a disk to itself. */
static double bytes_needed(const pd_job *job)
{
    const pd_study *study = job->study;
    const unsigned shards = job->options->shard.count;
    const double tiles = (double)(study->pass_count * study->ensemble.count) *
                         (double)pd_row_size(study) * sizeof(double);
    if (job->match == PD_SAME_RESULT)
        return 0;
    return fmax(tiles / (shards ? shards : 1) - job->work_bytes, 0) +
           (shards ? 0 : pd_result_bytes_while_writing(study));
}

static pd_status assess(pd_job *job, pd_error *error)
{
    const pd_run_options *options = job->options;
    const bool sharded = options->shard.count > 0;
    PD_TRY(pd_folder_assess(&job->folder, job->study, options->overwrite, &job->match, error));
    if (job->match == PD_OTHER_RESULT && !options->overwrite)
        return pd_folder_refuse_other(&job->folder, job->study, !sharded, error);
    PD_TRY(pd_folder_check_room(&job->folder, 0, job->study->ensemble.place, error));
    PD_TRY(pd_store_check_headers(&job->store, &job->other_work, &job->work_bytes, error));
    if (job->other_work.message[0] && job->match != PD_SAME_RESULT && !options->overwrite)
        return pd_fail(error, PD_BAD_INPUT,
                       "%s holds unfinished work %s; finish that as it was begun, choose another "
                       "folder with -o, or drop it %s",
                       job->folder.path.text, job->other_work.message,
                       sharded ? "by removing " PD_WORK_NAME " there" : "with --overwrite");
    return pd_folder_check_room(&job->folder, bytes_needed(job), job->study->ensemble.place, error);
}

pd_status pd_job_open(pd_job *job, const pd_study *study, const pd_run_options *options,
                      bool runs_here, pd_error *error)
{
    *job = (pd_job){study, .options = options};
    pd_folder_open(&job->folder, pd_folder_for(study, options).text);
    PD_TRY(check_options(options, error));
    if (!options->shard.count)
        PD_TRY(pd_folder_check_idle(&job->folder, error));
    /* The folder is checked once without devices, so that a refusal does not wait for their
     * drivers. */
    PD_TRY(pd_store_init(&job->store, study, job->folder.path.text, options->shard, NULL, error));
    PD_TRY(assess(job, error));
    if (!runs_here)
        return PD_OK;
    PD_TRY(pd_devices_choose(
        (pd_device_request){options->device, !study->single, options->team, &options->listener,
                            options->team ? 0 : study->ensemble.count, options->threads},
        &job->devices, error));
    PD_TRY(pd_store_init(&job->store, study, job->folder.path.text, options->shard, job->devices.at,
                         error));
    return assess(job, error);
}

pd_status pd_job_claim(pd_job *job, pd_error *error)
{
    PD_TRY(pd_folder_claim(&job->folder, job->options->shard, error));
    return assess(job, error);
}

void pd_job_close(pd_job *job)
{
    pd_store_free(&job->store);
    pd_folder_close(&job->folder);
}
