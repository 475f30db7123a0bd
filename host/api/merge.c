/* pd_merge: finishes a folder whose tiles are all there. */
#include "analysis/progress.h"
#include "api/finish.h"
#include "api/inspection.h"
#include "api/zoom.h"

static pd_status refuse_merging(const pd_inspection *found, bool is_running, pd_error *error)
{
    pd_text text = {0}, remedy = {0};
    pd_inspection_describe_gaps(found, &text);
    pd_inspection_add_remedy(found, is_running, &remedy);
    pd_error_set(error, "cannot merge %s: it is %.3000s%s", found->folder.path.text,
                 pd_text_string(&text), pd_text_string(&remedy));
    pd_text_free(&text);
    pd_text_free(&remedy);
    return PD_BAD_INPUT;
}

static pd_status merge_tiles(pd_inspection *found, const pd_run_options *options, pd_text *report,
                             pd_error *error)
{
    if (found->match == PD_OTHER_RESULT)
        return pd_folder_refuse_other(&found->folder, found->study, false, error);
    PD_TRY(pd_inspection_scan(found, error));
    if (!pd_inspection_is_complete(found))
        return refuse_merging(found, false, error);
    return pd_finish(&found->store, &found->folder, options, report, error);
}

static pd_status merge(pd_inspection *found, const pd_run_options *options, pd_text *report,
                       pd_error *error)
{
    PD_TRY(pd_inspection_expect_run(found, error));
    if (found->has_work && pd_lock_is_taken(found->folder.path.text)) {
        PD_TRY(pd_inspection_load_study(found, error));
        PD_TRY(pd_inspection_scan(found, error));
        return refuse_merging(found, true, error);
    }
    PD_TRY(pd_folder_claim(&found->folder, (pd_shard){0}, error));
    PD_TRY(pd_inspection_expect_run(found, error));
    PD_TRY(pd_inspection_load_study(found, error));
    PD_TRY(pd_folder_assess(&found->folder, found->study, false, &found->match, error));
    if (found->match != PD_SAME_RESULT)
        return merge_tiles(found, options, report, error);
    pd_error other_work = {""};
    PD_TRY(pd_store_check_headers(&found->store, &other_work, &(double){0}, error));
    pd_text_add(report, "The result is already there.\n");
    return pd_finish_existing(found->study, other_work.message[0] ? NULL : &found->store,
                              &found->folder, &options->listener, report, error);
}

pd_status pd_merge_with(const char *folder, const pd_run_options *options, char **report,
                        pd_error *error)
{
    pd_inspection found = {0};
    pd_text text = {0};
    pd_threads threads;
    pd_drawing_progress progress;
    pd_progress_begin(&progress, options);
    pd_folder_open(&found.folder, folder);
    pd_threads_begin(&threads, 0);
    const pd_status status = merge(&found, options, &text, error);
    if (status == PD_OK)
        pd_note_unmade_film(folder, &options->listener);
    pd_threads_end(&threads);
    pd_progress_end(&progress);
    pd_inspection_free(&found);
    return pd_hand_over(status, &text, report, error);
}

pd_status pd_merge(const char *folder, const pd_listener *listener, char **report, pd_error *error)
{
    const pd_run_options options = {.listener = listener ? *listener : (pd_listener){0}};
    return pd_merge_with(folder, &options, report, error);
}
