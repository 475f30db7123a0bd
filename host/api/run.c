/* pd_run, pd_dry_run and pd_compile. */
#include <math.h>

#include "analysis/progress.h"
#include "api/describe.h"
#include "api/finish.h"
#include "api/run.h"
#include "api/zoom.h"
#include "cluster/coordinator.h"
#include "engine/kernels.h"

pd_run_options pd_run_defaults(void)
{
    return (pd_run_options){.device = "auto", .checkpoint_every = 30};
}

pd_status pd_dry_run(const pd_study *study, const pd_run_options *options, char **report,
                     pd_error *error)
{
    pd_job job;
    pd_text text = {0};
    const pd_status status = pd_job_open(&job, study, options, true, error);
    if (status == PD_OK)
        pd_describe_plan(&job, &text);
    pd_job_close(&job);
    return pd_hand_over(status, &text, report, error);
}

pd_status pd_compile(const pd_study *study, const pd_run_options *options, char **report,
                     pd_error *error)
{
    pd_device_set devices = {0};
    pd_text text = {0};
    bool compiled = false;
    pd_status status = pd_devices_choose(
        (pd_device_request){options->device, !study->single, .listener = &options->listener},
        &devices, error);
    for (size_t i = 0; i < devices.count * study->pass_count && status == PD_OK; i++)
        status = pd_kernels_precompile(&study->passes[i % study->pass_count],
                                       &devices.at[i / study->pass_count], &compiled, error);
    if (status == PD_OK) {
        pd_text_add(&text, "The kernels for ");
        pd_describe_devices(&devices, &text);
        pd_text_print(&text, " %s in the cache.\n", compiled ? "are now" : "were already");
    }
    return pd_hand_over(status, &text, report, error);
}

static void report_outcome(const pd_job *job, const pd_outcome *outcome, pd_text *report)
{
    const pd_team *team = job->options->team;
    if (outcome->previous_time > 0)
        pd_text_print(report, "Kept the members that had ended by time %s.\n",
                      pd_number(outcome->previous_time).text);
    if (outcome->resumed > 0)
        pd_text_print(report, "Resumed with %d%% done.\n", (int)floor(100 * outcome->resumed));
    if (outcome->seconds == 0)
        return;
    pd_text_print(report, "Integrated in %s s on ", pd_rounded(outcome->seconds, 3).text);
    if (team)
        pd_text_print(report, "%u ranks, the first with ", team->count);
    pd_describe_devices(&job->devices, report);
    pd_text_print(report, ", with %s kernels.\n", outcome->compiled ? "newly built" : "cached");
}

static pd_status compute(pd_job *job, pd_outcome *outcome, pd_text *report, pd_error *error)
{
    if (job->other_work.message[0])
        PD_TRY(pd_store_drop_incompatible(&job->store, error));
    PD_TRY(pd_store_begin(&job->store, error));
    PD_TRY(pd_coordinate(job, outcome, error));
    report_outcome(job, outcome, report);
    return PD_OK;
}

static pd_status run_shard(pd_job *job, pd_outcome *outcome, pd_text *report, pd_error *error)
{
    const pd_shard shard = job->options->shard;
    if (job->match == PD_SAME_RESULT) {
        pd_text_add(report, "This study's result is already there.\n");
        return PD_OK;
    }
    PD_TRY(compute(job, outcome, report, error));
    pd_text_print(report, "Shard %u/%u is finished. Once all are, run: pendula merge ", shard.index,
                  shard.count);
    pd_add_shell_word(report, job->folder.path.text);
    pd_text_add(report, "\n");
    return PD_OK;
}

static pd_status run_whole(pd_job *job, pd_outcome *outcome, pd_text *report, pd_error *error)
{
    const pd_listener *listener = &job->options->listener;
    if (job->match == PD_SAME_RESULT) {
        pd_text_add(report,
                    "This study's result is already there; --overwrite computes it again.\n");
        return pd_finish_existing(job->study, job->other_work.message[0] ? NULL : &job->store,
                                  &job->folder, listener, report, error);
    }
    const pd_status status = compute(job, outcome, report, error);
    if (status != PD_OK) {
        pd_store_clear(&job->store, false);
        return status;
    }
    return pd_finish(&job->store, &job->folder, job->options, report, error);
}

/* Rank 0's part of a run. It counts the steps if the outcome is `wanted`. */
static pd_status coordinate_run(const pd_study *study, const pd_run_options *options,
                                pd_outcome *wanted, pd_text *report, pd_error *error)
{
    pd_job job;
    pd_threads threads;
    pd_drawing_progress progress;
    pd_progress_begin(&progress, options);
    pd_threads_begin(&threads, options->threads);
    pd_status status = pd_job_open(&job, study, options, true, error);
    job.counts_steps = wanted != NULL;
    if (status == PD_OK)
        status = pd_job_claim(&job, error);
    if (status == PD_OK)
        status = (options->shard.count ? run_shard : run_whole)(
            &job, wanted ? wanted : &(pd_outcome){0}, report, error);
    if (status == PD_OK && !options->shard.count)
        status = pd_make_zoom_film(&job, report, error);
    pd_threads_end(&threads);
    pd_progress_end(&progress);
    pd_job_close(&job);
    pd_end_worker_ranks(options->team, status);
    return status;
}

pd_status pd_run_measured(const pd_study *study, const pd_run_options *options, pd_outcome *outcome,
                          pd_error *error)
{
    pd_text unread = {0};
    *outcome = (pd_outcome){0};
    const pd_status status = coordinate_run(study, options, outcome, &unread, error);
    pd_text_free(&unread);
    return status;
}

static pd_status check_team(const pd_team *team, pd_error *error)
{
    if (!team || (team->rank < team->count && team->local_rank < team->local_count))
        return PD_OK;
    return pd_fail(
        error, PD_BAD_INPUT,
        "this process is rank %u of %u, and %u of %u on its machine; fill in the team so "
        "that each rank is below its count",
        team->rank, team->count, team->local_rank, team->local_count);
}

pd_status pd_run(const pd_study *study, const pd_run_options *options, char **report,
                 pd_error *error)
{
    pd_text text = {0};
    pd_status status = check_team(options->team, error);
    if (status == PD_OK && options->team && options->team->rank > 0)
        status = pd_run_worker_rank(study, options, pd_folder_for(study, options).text, error);
    else if (status == PD_OK)
        status = coordinate_run(study, options, NULL, &text, error);
    return pd_hand_over(status, &text, report, error);
}
