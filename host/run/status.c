/* pd_inspect: what is done in a folder and what is missing, as prose or as JSON. */
#include <inttypes.h>
#include <math.h>

#include "run/findings.h"
#include "run/report.h"
#include "study/type.h"

static void add_json_files(const pd_work *work, pd_file_health health, pd_text *json)
{
    const char *joint = "";
    for (size_t i = 0; i < work->file_count; i++)
        if (work->files[i].health == health) {
            pd_text_add(json, joint);
            pd_text_add_quoted(json, work->files[i].name.text);
            joint = ", ";
        }
}

static void add_json_lists(const pd_work *work, pd_text *json)
{
    const char *joint = "";
    pd_text_add(json, "  \"missing_shards\": [");
    for (unsigned shard = 0; shard < work->shard_count; shard++)
        if (pd_shard_is_missing(work, shard)) {
            pd_text_print(json, "%s%u", joint, shard);
            joint = ", ";
        }
    pd_text_add(json, "],\n  \"damaged_files\": [");
    add_json_files(work, PD_DAMAGED_FILE, json);
    pd_text_add(json, "],\n  \"foreign_files\": [");
    add_json_files(work, PD_FOREIGN_FILE, json);
    pd_text_add(json, "]\n}\n");
}

typedef struct {
    const char *type;
    uint64_t members;
    double time;
    bool is_finished, is_running;
} headline;

static void add_json(const pd_findings *found, headline h, pd_text *json)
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

static void add_prose(const pd_findings *found, headline h, pd_text *text)
{
    pd_text_print(text, "%s: %s of %" PRIu64 " member%s up to time %s\n", found->folder.path.text,
                  h.type, h.members, h.members == 1 ? "" : "s", pd_number(h.time).text);
    if (h.is_finished) {
        pd_text_print(text, "finished: %s\n",
                      pd_path_join(found->folder.path.text, PD_RESULT_NAME).text);
        return;
    }
    pd_text_add(text, "unfinished: ");
    pd_findings_describe_gaps(found, text);
    pd_findings_add_remedy(found, h.is_running, text);
    pd_text_add(text, "\n");
}

/* A finished folder needs nothing but its result, whichever release wrote that. */
static pd_status inspect(pd_findings *found, bool as_json, bool *finished, pd_text *text,
                         pd_error *error)
{
    void (*const add)(const pd_findings *, headline, pd_text *) = as_json ? add_json : add_prose;
    const bool is_running = pd_lock_is_taken(found->folder.path.text);
    PD_TRY(pd_findings_expect_run(found, error));
    if (found->has_work)
        PD_TRY(pd_findings_load_study(found, error));
    *finished = !found->has_work || found->standing == PD_SAME_RESULT;
    if (!*finished) {
        const pd_study *study = found->study;
        PD_TRY(pd_findings_survey(found, error));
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
    pd_findings found = {0};
    pd_text text = {0};
    pd_folder_open(&found.folder, folder);
    const pd_status status = inspect(&found, as_json, finished, &text, error);
    pd_findings_free(&found);
    return pd_hand_over(status, &text, report, error);
}
