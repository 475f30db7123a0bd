/* summary.json and the lines for standard output, written side by side. A study adds its own part
 * between pd_summary_begin and pd_summary_end. */
#ifndef PD_ANALYSIS_SUMMARY_H
#define PD_ANALYSIS_SUMMARY_H

#include "analysis/data/fit.h"
#include "analysis/data/slice.h"

typedef struct {
    pd_result *result;
    pd_text *json, *prose;
    int depth;     /* of the JSON object being written, from 0 */
    bool is_empty; /* whether that has no key yet */
} pd_summary;

/* The three values are NaN if the count is 0. */
typedef struct {
    size_t count;
    double least, median, most;
} pd_spread;

/* What was run, and the members' statuses. */
void pd_summary_begin(pd_summary *summary);
/* The errors and the steps. Reports whatever went wrong since the beginning. */
pd_status pd_summary_end(pd_summary *summary, pd_error *error);

/* These add to the JSON. One that is not finite is null. */
void pd_summary_add_number(pd_summary *summary, const char *key, double value);
void pd_summary_add_list(pd_summary *summary, const char *key, const double *values, size_t count);
/* As KEY and KEY_error. */
void pd_summary_add_estimate(pd_summary *summary, const char *key, pd_estimate estimate);
void pd_summary_add_text(pd_summary *summary, const char *key, const char *text);
pd_status pd_summary_add_quantiles(pd_summary *summary, const char *key, pd_series series,
                                   pd_spread *spread, pd_error *error);

/* What is added between these two goes into an object of its own. */
void pd_summary_open(pd_summary *summary, const char *key);
void pd_summary_close(pd_summary *summary);

/* Counts the members by their code, from `first` on, in the JSON and within a line of the prose. */
void pd_summary_add_counts(pd_summary *summary, const char *key, pd_slice members, size_t first);

/* Says in both how many crossings or impacts the members have. */
pd_status pd_summary_add_tally(pd_summary *summary, const char *key, pd_series counts,
                               pd_error *error);

/* For the prose: such as "2.35 s". */
void pd_summary_say_time(pd_summary *summary, const char *before, double time);
/* Such as "least 1 s, median 2 s, greatest 3 s", or the only value, or "none". */
void pd_summary_say_spread(pd_summary *summary, pd_spread spread, const char *unit);
/* Such as "0.503 +/- 0.012". */
void pd_summary_say_estimate(pd_summary *summary, const char *before, pd_estimate estimate);

#endif
