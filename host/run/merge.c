/* The library's calls that take their study from the folder: status and merge. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "run/finish.h"
#include "run/report.h"
#include "run/shell.h"
#include "study/type.h"

typedef struct {
    pd_folder folder;
    pd_study *study;
    bool has_work;
    pd_standing standing;
    pd_work work;
    pd_tally tally;
} findings;

static void free_findings(findings *found)
{
    pd_work_free(&found->work);
    pd_study_free(found->study);
    pd_folder_close(&found->folder);
}

static bool holds(const findings *found, const char *name)
{
    return access(pd_path_join(found->folder.path.text, name).text, F_OK) == 0;
}

static pd_status check_for_run(findings *found, pd_error *error)
{
    found->has_work = holds(found, PD_WORK_NAME "/" PD_STUDY_NAME);
    if (found->has_work || holds(found, PD_RESULT_NAME))
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "%s holds neither a result nor a run that was begun; give the folder that -o "
                   "named",
                   found->folder.path.text);
}

static pd_status load_study(findings *found, pd_error *error)
{
    const char *folder = found->folder.path.text;
    const char *name = found->has_work ? PD_WORK_NAME "/" PD_STUDY_NAME : PD_STUDY_NAME;
    PD_TRY(pd_study_load(pd_path_join(folder, name).text, NULL, 0, NULL, &found->study, error));
    found->standing = pd_folder_standing(&found->folder, found->study);
    return pd_work_init(&found->work, found->study, folder, (pd_shard){0}, NULL, error);
}

static pd_status survey(findings *found, pd_error *error)
{
    PD_TRY(pd_work_survey(&found->work, error));
    found->tally = pd_work_tally(&found->work, (pd_shard){0});
    return PD_OK;
}

/* ---- What is missing ---- */

static bool is_missing(const pd_work *work, unsigned shard)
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
        if (!is_missing(work, first))
            continue;
        while (last + 1 < count && is_missing(work, last + 1))
            last++;
        pd_text_print(text, runs == MOST_RUNS ? ", ..." : runs ? ", %u/%u" : "%u/%u", first, count);
        if (last > first && runs < MOST_RUNS)
            pd_text_print(text, "%s%u/%u", last > first + 1 ? " to " : ", ", last, count);
        runs++;
    }
}

static int percent_done(const findings *found)
{
    const pd_tally *tally = &found->tally;
    return tally->finished == tally->tiles
               ? 100
               : (int)fmax(fmin(floor(100 * tally->done / tally->members), 99), 0);
}

static void describe_gaps(const findings *found, pd_text *text)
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
        if (work->files[i].is_damaged)
            pd_text_print(text, "%s is damaged, cut short or still being written\n",
                          work->files[i].name.text);
    pd_text_add(text, pd_text_string(&work->foreign));
}

static bool is_whole(const findings *found)
{
    return found->tally.finished == found->tally.tiles && found->work.foreign.length == 0;
}

static void add_remedy(const findings *found, bool is_running, pd_text *text)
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
    } else if (is_whole(found)) {
        pd_text_add(text, "finish with: pendula merge ");
        pd_add_shell_word(text, found->folder.path.text);
    } else {
        pd_text_add(text, found->work.shard_count ? "run what is missing, each with its --shard I/N"
                                                  : "run the study again, to go on from there");
    }
}

/* ---- merge ---- */

static pd_status refuse_merging(const findings *found, bool is_running, pd_error *error)
{
    pd_text text = {0}, remedy = {0};
    describe_gaps(found, &text);
    add_remedy(found, is_running, &remedy);
    pd_error_set(error, "cannot merge %s: it is %.3000s%s", found->folder.path.text,
                 pd_text_string(&text), pd_text_string(&remedy));
    pd_text_free(&text);
    pd_text_free(&remedy);
    return PD_BAD_INPUT;
}

static pd_status merge_tiles(findings *found, const pd_listener *listener, pd_error *error)
{
    if (found->standing == PD_OTHER_RESULT)
        return pd_folder_refuse_other(&found->folder, false, error);
    PD_TRY(survey(found, error));
    if (!is_whole(found))
        return refuse_merging(found, false, error);
    return pd_publish(&found->work, &found->folder, listener, error);
}

static pd_status merge(findings *found, const pd_listener *listener, pd_text *report,
                       pd_error *error)
{
    PD_TRY(check_for_run(found, error));
    if (found->has_work && pd_lock_is_taken(found->folder.path.text)) {
        PD_TRY(load_study(found, error));
        PD_TRY(survey(found, error));
        return refuse_merging(found, true, error);
    }
    PD_TRY(pd_folder_claim(&found->folder, (pd_shard){0}, error));
    PD_TRY(check_for_run(found, error));
    PD_TRY(load_study(found, error));
    PD_TRY(pd_folder_assess(&found->folder, found->study, false, &found->standing, error));
    pd_error other_work = {""};
    if (found->standing == PD_SAME_RESULT) {
        PD_TRY(pd_work_assess(&found->work, &other_work, &(double){0}, error));
        pd_text_add(report, "The result is already there.\n");
    } else {
        PD_TRY(merge_tiles(found, listener, error));
    }
    return pd_finish(found->study, other_work.message[0] ? NULL : &found->work, &found->folder,
                     listener, report, error);
}

pd_status pd_merge(const char *folder, const pd_listener *listener, char **report, pd_error *error)
{
    findings found = {0};
    pd_text text = {0};
    pd_folder_open(&found.folder, folder);
    const pd_status status = merge(&found, listener, &text, error);
    free_findings(&found);
    return pd_hand_over(status, &text, report, error);
}

/* ---- status ---- */

static void add_json_lists(const pd_work *work, pd_text *json)
{
    const char *joint = "";
    pd_text_add(json, "  \"missing_shards\": [");
    for (unsigned shard = 0; shard < work->shard_count; shard++)
        if (is_missing(work, shard)) {
            pd_text_print(json, "%s%u", joint, shard);
            joint = ", ";
        }
    joint = "";
    pd_text_add(json, "],\n  \"damaged_files\": [");
    for (size_t i = 0; i < work->file_count; i++)
        if (work->files[i].is_damaged) {
            pd_text_add(json, joint);
            pd_text_add_quoted(json, work->files[i].name.text);
            joint = ", ";
        }
    joint = "";
    pd_text_add(json, "],\n  \"foreign_files\": [");
    for (size_t i = 0; i < work->file_count; i++)
        if (work->files[i].is_foreign) {
            pd_text_add(json, joint);
            pd_text_add_quoted(json, work->files[i].name.text);
            joint = ", ";
        }
    pd_text_add(json, "]\n}\n");
}

typedef struct {
    const char *type;
    uint64_t members;
    double time;
    bool is_finished, is_running;
} headline;

static void add_json(const findings *found, headline h, pd_text *json)
{
    const pd_tally *tally = &found->tally;
    const double fraction = tally->finished == tally->tiles ? 1 : tally->done / tally->members;
    pd_text_print(json, "{\n  \"format_version\": 1,\n  \"finished\": %s,\n  \"running\": %s,\n",
                  h.is_finished ? "true" : "false", h.is_running ? "true" : "false");
    pd_text_add(json, "  \"study_type\": ");
    pd_text_add_quoted(json, h.type);
    pd_text_print(json,
                  ",\n  \"members\": %" PRIu64 ",\n  \"time\": %s,\n  \"fraction\": %s,\n"
                  "  \"tiles\": %" PRIu64 ",\n  \"finished_tiles\": %" PRIu64 ",\n"
                  "  \"shards\": %u,\n",
                  h.members, isfinite(h.time) ? pd_number(h.time).text : "null",
                  pd_rounded(fmax(fmin(fraction, 1), 0), 6).text, tally->tiles, tally->finished,
                  found->work.shard_count);
    add_json_lists(&found->work, json);
}

static void add_prose(const findings *found, headline h, pd_text *text)
{
    pd_text_print(text, "%s: %s of %" PRIu64 " member%s up to time %s\n", found->folder.path.text,
                  h.type, h.members, h.members == 1 ? "" : "s", pd_number(h.time).text);
    if (h.is_finished) {
        pd_text_print(text, "finished: %s\n",
                      pd_path_join(found->folder.path.text, PD_RESULT_NAME).text);
        return;
    }
    pd_text_add(text, "unfinished: ");
    describe_gaps(found, text);
    add_remedy(found, h.is_running, text);
    pd_text_add(text, "\n");
}

/* A finished folder needs nothing but its result, whichever release wrote that. */
static pd_status inspect(findings *found, bool as_json, bool *finished, pd_text *text,
                         pd_error *error)
{
    void (*const add)(const findings *, headline, pd_text *) = as_json ? add_json : add_prose;
    const bool is_running = pd_lock_is_taken(found->folder.path.text);
    PD_TRY(check_for_run(found, error));
    if (found->has_work)
        PD_TRY(load_study(found, error));
    *finished = !found->has_work || found->standing == PD_SAME_RESULT;
    if (!*finished) {
        const pd_study *study = found->study;
        PD_TRY(survey(found, error));
        add(found,
            (headline){study->type->name, study->ensemble.count, study->time, false, is_running},
            text);
        return PD_OK;
    }
    pd_result result;
    const pd_status status = pd_result_open(&result, found->folder.path.text, error);
    if (status == PD_OK)
        add(found,
            (headline){result.study_type, result.member_count, result.time_limit, true, is_running},
            text);
    pd_result_close(&result);
    return status;
}

pd_status pd_inspect(const char *folder, bool as_json, bool *finished, char **report,
                     pd_error *error)
{
    findings found = {0};
    pd_text text = {0};
    pd_folder_open(&found.folder, folder);
    const pd_status status = inspect(&found, as_json, finished, &text, error);
    free_findings(&found);
    return pd_hand_over(status, &text, report, error);
}
