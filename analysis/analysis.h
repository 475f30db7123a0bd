/* Statistics, summaries and pictures of a finished run. The functions read only the run's result,
 * use bounded memory and the caller's pd_threads, and return PD_BAD_INPUT for a damaged result.
 *
 *   stats/     quantiles, fits and counts over more values than fit in memory
 *   drawing/   axes, text, page layout, PNG and video; knows nothing of results
 *   plot/      the kinds of plot that studies share: maps, curves and distributions
 *   zoom/      the film that dives into a map
 *   studies/   one folder for each type of study, whose study.c defines its pd_analysis */
#ifndef PD_ANALYSIS_ANALYSIS_H
#define PD_ANALYSIS_ANALYSIS_H

#include "analysis/picture_check.h"
#include "analysis/progress.h"
#include "analysis/summary.h"

/* Among the picture stems of every study that may have exits. */
#define PD_EXIT_STEMS "escape_time exit"

/* The descriptor of one type of study. host/api/studies.c has the table of descriptors. */
typedef struct pd_analysis {
    /* Adds derived variables (statistics over members) to a new result, with the same bits on every
     * machine. May be NULL. */
    pd_status (*derive)(pd_result *result, pd_error *error);
    pd_status (*summarise)(pd_summary *summary, pd_error *error);
    pd_status (*draw)(pd_plot_context *plot, pd_error *error);
    /* The names of the study's picture files, without extensions and separated by spaces. A stem
     * that ends in * may be followed by a label. */
    const char *picture_stems;
    bool animates_model; /* true if the animation shows the mechanism, false if a series of maps */
    pd_figure_names names;
} pd_analysis;

/* Draws into `folder` with the study's `picture` options, overridden by `settings` of the form
 * "picture.KEY=VALUE" or "animation=FORMAT". A `picture: none` stored in the study is ignored.
 * Pictures that need a variable that was not kept are skipped. Appends each written file's name and
 * a newline to `written`, main figure first; after a failure, `written` lists the files that were
 * finished. Progress is reported as progress.h describes. */
pd_status pd_analysis_draw(const pd_analysis *analysis, pd_result *result, pd_picture_folder folder,
                           const char *const *settings, size_t setting_count,
                           const pd_listener *listener, pd_text *written, pd_error *error);

/* Reads the study and the options of a plot that has its result, as pd_analysis_draw does. */
pd_status pd_analysis_open_plot(const pd_analysis *analysis, pd_plot_context *plot,
                                const char *const *settings, size_t setting_count, pd_error *error);
/* Gives the taker its map, if the result has that one, and saves no picture. */
pd_status pd_analysis_take_map(const pd_analysis *analysis, const pd_plot_context *plot,
                               pd_map_taker *taker, pd_error *error);

/* Appends the contents of summary.json to `json`, and a few lines for a person to `prose`. */
pd_status pd_analysis_summarise(const pd_analysis *analysis, pd_result *result, pd_text *json,
                                pd_text *prose, pd_error *error);

/* In export.c: writes `count` variables, or all if that is 0. */
pd_status pd_write_csv(pd_result *result, const char *const *variables, size_t count, FILE *out,
                       pd_error *error);

/* Whether the file name ends in .mp4 or .gif. */
bool pd_is_video_name(const char *name);

#endif
