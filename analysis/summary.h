/* Builds summary.json and the lines of prose for standard output together. A study adds its own
 * part between pd_summary_begin and pd_summary_end. */
#ifndef PD_ANALYSIS_SUMMARY_H
#define PD_ANALYSIS_SUMMARY_H

#include "analysis/stats/fit.h"
#include "analysis/stats/slice.h"
#include "base/json.h"

typedef struct {
    pd_result *result;
    json_object *json; /* the object that receives new keys */
    pd_text *prose;
} pd_summary;

/* The least, median and greatest of `count` values; NaN if the count is 0. */
typedef struct {
    size_t count;
    double least, median, most;
} pd_spread;

/* Describes the run, and counts the members by status. */
void pd_summary_begin(pd_summary *summary);
/* Adds the energy errors and step sizes, and counts the members that are inaccurate or changed
 * their step. Reports any failure to read the result since pd_summary_begin. */
pd_status pd_summary_end(pd_summary *summary, pd_error *error);

/* The next three functions add to the JSON only. A number that is not finite becomes null. */
void pd_summary_add_list(pd_summary *summary, const char *key, const double *values, size_t count);
/* Adds KEY and KEY_error. */
void pd_summary_add_estimate(pd_summary *summary, const char *key, pd_estimate estimate);
pd_status pd_summary_add_quantiles(pd_summary *summary, const char *key, pd_series series,
                                   pd_spread *spread, pd_error *error);

/* Adds an object for each position along the `dimension`, with every variable that is over that
 * alone. Their names lose any `prefix`. */
void pd_summary_add_table(pd_summary *summary, const char *key, const char *dimension,
                          const char *prefix);
/* Adds an empty object under `key`, and returns a summary whose keys go into that object. */
pd_summary pd_summary_section(const pd_summary *summary, const char *key);

/* Counts the members that have each code from `first` on, in the JSON and within the current line
 * of prose. */
void pd_summary_add_counts(pd_summary *summary, const char *key, pd_slice members, size_t first);

/* Adds the quantiles of a per-member count, such as of crossings or impacts, to the JSON and the
 * prose. */
pd_status pd_summary_add_per_member(pd_summary *summary, const char *key, pd_series counts,
                                    pd_error *error);

/* The remaining functions append to the prose only. Such as "2.35 s", after `before`. */
void pd_summary_say_time(pd_summary *summary, const char *before, double time);
/* Such as "least 1 s, median 2 s, greatest 3 s", or the only value, or "none". */
void pd_summary_say_spread(pd_summary *summary, pd_spread spread, const char *unit);
/* Such as "0.503 +/- 0.012". */
void pd_summary_say_estimate(pd_summary *summary, const char *before, pd_estimate estimate);

#endif
