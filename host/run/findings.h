/* What a folder shows of its run, to one who has no study file. */
#ifndef PD_RUN_FINDINGS_H
#define PD_RUN_FINDINGS_H

#include "store/folder.h"
#include "store/work.h"

/* Starts as {0} but for the open `folder`. */
typedef struct {
    pd_folder folder;
    bool has_work;
    pd_study *study;
    pd_standing standing;
    pd_work work;
    pd_tally tally;
} pd_findings;

void pd_findings_free(pd_findings *found);

/* Each of these three needs the one before. The first sets `has_work`, and refuses a folder that
 * has neither work nor a result. */
pd_status pd_findings_expect_run(pd_findings *found, pd_error *error);
pd_status pd_findings_load_study(pd_findings *found, pd_error *error);
pd_status pd_findings_survey(pd_findings *found, pd_error *error);

/* ---- After the survey ---- */

/* Whether every tile is finished, and no file is foreign. */
bool pd_findings_are_whole(const pd_findings *found);
bool pd_shard_is_missing(const pd_work *work, unsigned shard);
void pd_findings_describe_gaps(const pd_findings *found, pd_text *text);
void pd_findings_add_remedy(const pd_findings *found, bool is_running, pd_text *text);

#endif
