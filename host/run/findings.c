#include "run/findings.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "run/shell.h"

void pd_findings_free(pd_findings *found)
{
    pd_work_free(&found->work);
    pd_study_free(found->study);
    pd_folder_close(&found->folder);
}

static bool holds(const pd_findings *found, const char *name)
{
    return access(pd_path_join(found->folder.path.text, name).text, F_OK) == 0;
}

pd_status pd_findings_expect_run(pd_findings *found, pd_error *error)
{
    found->has_work = holds(found, PD_WORK_NAME "/" PD_STUDY_NAME);
    if (found->has_work || holds(found, PD_RESULT_NAME))
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "%s holds neither a result nor a run that was begun; give the folder that -o "
                   "named",
                   found->folder.path.text);
}

pd_status pd_findings_load_study(pd_findings *found, pd_error *error)
{
    const char *folder = found->folder.path.text;
    const char *name = found->has_work ? PD_WORK_NAME "/" PD_STUDY_NAME : PD_STUDY_NAME;
    PD_TRY(pd_study_load(pd_path_join(folder, name).text, NULL, 0, NULL, &found->study, error));
    found->standing = pd_folder_standing(&found->folder, found->study);
    return pd_work_init(&found->work, found->study, folder, (pd_shard){0}, NULL, error);
}

pd_status pd_findings_survey(pd_findings *found, pd_error *error)
{
    PD_TRY(pd_work_survey(&found->work, error));
    found->tally = pd_work_tally(&found->work, (pd_shard){0});
    return PD_OK;
}

/* ---- What is missing ---- */

bool pd_shard_is_missing(const pd_work *work, unsigned shard)
{
    const pd_tally tally = pd_work_tally(work, (pd_shard){shard, work->shard_count});
    return tally.finished < tally.tiles;
}

/* Such as "0/9, 4/9 to 7/9". */
static void add_missing_shards(const pd_work *work, pd_text *text)
{
    enum { MOST_RUNS = 100 };
    const unsigned count = work->shard_count;
    unsigned runs = 0;
    for (unsigned first = 0, last = 0; first < count && runs <= MOST_RUNS; first = ++last) {
        if (!pd_shard_is_missing(work, first))
            continue;
        while (last + 1 < count && pd_shard_is_missing(work, last + 1))
            last++;
        pd_text_print(text, runs == MOST_RUNS ? ", ..." : runs ? ", %u/%u" : "%u/%u", first, count);
        if (last > first && runs < MOST_RUNS)
            pd_text_print(text, "%s%u/%u", last > first + 1 ? " to " : ", ", last, count);
        runs++;
    }
}

static int percent_done(const pd_findings *found)
{
    const pd_tally *tally = &found->tally;
    return tally->finished == tally->tiles
               ? 100
               : (int)fmax(fmin(floor(100 * tally->done / tally->members), 99), 0);
}

void pd_findings_describe_gaps(const pd_findings *found, pd_text *text)
{
    const pd_work *work = &found->work;
    const bool has_gaps = found->tally.finished < found->tally.tiles;
    pd_text_print(text, "%d%% done, with %" PRIu64 " of %" PRIu64 " tiles finished\n",
                  percent_done(found), found->tally.finished, found->tally.tiles);
    if (has_gaps && work->shard_count) {
        pd_text_add(text, "missing or unfinished: shard ");
        add_missing_shards(work, text);
        pd_text_add(text, "\n");
    }
    for (size_t i = 0; has_gaps && i < work->file_count; i++)
        if (work->files[i].health == PD_DAMAGED_FILE)
            pd_text_print(text, "%s is damaged, cut short or still being written\n",
                          work->files[i].name.text);
    pd_text_add(text, pd_text_string(&work->foreign));
}

bool pd_findings_are_whole(const pd_findings *found)
{
    return found->tally.finished == found->tally.tiles && found->work.foreign.length == 0;
}

void pd_findings_add_remedy(const pd_findings *found, bool is_running, pd_text *text)
{
    if (found->work.foreign.length && found->tally.done == 0) {
        pd_text_add(text, "use the release and the study that began this work");
        return;
    }
    if (found->work.foreign.length)
        pd_text_print(text, "remove from %s the files that do not belong, and ",
                      found->work.path.text);
    if (is_running) {
        pd_text_add(text, "wait for the run that is at work there");
    } else if (pd_findings_are_whole(found)) {
        pd_text_add(text, "finish with: pendula merge ");
        pd_add_shell_word(text, found->folder.path.text);
    } else {
        pd_text_add(text, found->work.shard_count ? "run what is missing, each with its --shard I/N"
                                                  : "run the study again, to go on from there");
    }
}
