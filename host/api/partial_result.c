#include "api/partial_result.h"

#include <unistd.h>

#include "api/studies.h"
#include "engine/schema.h"
#include "result/scratch.h"
#include "store/snapshot.h"

static pd_status fill(pd_inspection *found, pd_result *result, pd_error *error)
{
    const char *folder = found->folder.path.text;
    pd_snapshot snapshot = {.store = &found->store};
    pd_member_counts counts;
    pd_status status =
        pd_snapshot_take(&snapshot, found->match == PD_SHORTER_RESULT ? folder : NULL, error);
    if (status == PD_OK)
        status = pd_fill_result(found->study, pd_snapshot_tiles(&snapshot), result, &counts, error);
    pd_snapshot_free(&snapshot);
    return status;
}

/* Leaves `result` alone if the work is only what a finished run left behind. */
static pd_status assemble(pd_inspection *found, pd_result *result, pd_error *error)
{
    PD_TRY(pd_inspection_load_study(found, error));
    if (found->match == PD_SAME_RESULT)
        return PD_OK;
    pd_result_init_for(result, found->study);
    result->is_partial = true;
    result->path = found->store.path;
    PD_TRY(pd_result_use_scratch(result, found->folder.path.text, error));
    PD_TRY(fill(found, result, error));
    PD_TRY(pd_derive_statistics(found->study, &(pd_run_options){0}, result, error));
    pd_result_drop_temporaries(result);
    return pd_result_interpret(result, error);
}

static pd_status open_latest(pd_inspection *found, pd_result *result, pd_error *error)
{
    const char *folder = found->folder.path.text;
    *result = (pd_result){0};
    PD_TRY(pd_inspection_expect_run(found, error));
    if (found->has_work) {
        const pd_status status = assemble(found, result, error);
        /* A run that finishes meanwhile takes its working files away. */
        if (pd_holds_work(folder) && (status != PD_OK || result->is_partial))
            return status;
        pd_result_close(result);
    }
    return pd_result_open(result, folder, error);
}

static pd_status open_finished(const char *folder, pd_result *result, pd_error *error)
{
    const pd_status status = pd_result_open(result, folder, error);
    if (status == PD_OK || access(result->path.text, F_OK) == 0 || !pd_holds_work(folder))
        return status;
    return pd_fail(error, PD_BAD_INPUT,
                   "%s holds an unfinished run, which has no " PD_RESULT_NAME " yet; finish it, or "
                   "add --partial to use the members that are done",
                   folder);
}

pd_status pd_open_result_in(const char *folder, bool may_be_partial, pd_inspection *found,
                            pd_result *result, pd_error *error)
{
    pd_folder_open(&found->folder, folder);
    return may_be_partial ? open_latest(found, result, error)
                          : open_finished(folder, result, error);
}
