/* The plot context: the result, options and folder that all pictures of a result share. Also saves
 * figures, and sets up their common axes and labels. */
#ifndef PD_ANALYSIS_PLOT_CONTEXT_H
#define PD_ANALYSIS_PLOT_CONTEXT_H

#include "analysis/drawing/layout.h"
#include "analysis/labels.h"
#include "analysis/plot/taken_map.h"
#include "analysis/stats/slice.h"

/* Where pictures go. `reserve` is called with each file's name before that is written, and may
 * refuse it. `settle` is called afterwards, whether or not the file was written. Both may be NULL.
 */
typedef struct {
    const char *path;
    pd_status (*reserve)(void *context, const char *name, pd_error *error);
    void (*settle)(void *context, const char *name, bool is_written);
    void *context;
} pd_picture_folder;

/* What the figures have made of the user's limits so far. */
typedef struct {
    bool is_used[PD_MAX_LIMITS];
    pd_limits refused; /* if it has an entry, `scale: log` cannot show it, and no figure is saved */
} pd_use_of_limits;

typedef struct {
    pd_result *result;
    const pd_entry *study; /* the study file stored in the result, parsed */
    pd_picture_options options;
    pd_labels labels;
    pd_use_of_limits *use_of_limits;
    pd_picture_folder folder;
    const pd_listener *listener;
    pd_fonts *fonts;
    pd_text *written;
    pd_label main_figure; /* the name of the first figure, up to any dot */
    bool lacks_encoder;   /* whether an animation was skipped for lack of ffmpeg */
    pd_map_taker *taker;  /* if not NULL, it gets one map, and no figure is saved */
} pd_plot_context;

/* A figure with one panel of the default size. The caller still has to set its horizontal axis. */
pd_figure pd_default_figure(const char *title, const pd_axis *y,
                            void (*paint)(const void *, const pd_panel *), const void *context);

/* Gives a figure `count` panels, in several columns if there are more than six, and enough room. */
void pd_stack_panels(pd_figure *figure, size_t count);

/* Writes NAME.png, or the chosen format. A description of the run goes before its caption. The
 * user's title replaces that of the first figure and its parts and frames. Other figures keep their
 * own, and have the user's in the caption. */
pd_status pd_save_figure(pd_plot_context *plot, const char *name, const pd_figure *figure,
                         pd_error *error);
/* Writes NAME.raw.png, the bare cells without axes. The raster's `fill` must fail if a value could
 * not be read. */
pd_status pd_save_raw_map(pd_plot_context *plot, const char *name, const pd_raster *raster,
                          pd_error *error);

/* Sets up NAME.mp4 or NAME.gif, at the user's `fps` or else `usual_fps`. If the study has no
 * `animation`, the format is PD_NO_VIDEO and no frames may be added. */
pd_video pd_plot_begin_video(const pd_plot_context *plot, const char *name, double usual_fps);
/* pd_figure_animate, with the title and caption that pd_save_figure would give. */
pd_status pd_plot_add_frames(pd_plot_context *plot, const char *name, const pd_figure *figure,
                             size_t count, pd_video *video, pd_error *error);
/* pd_video_end, which also lists the file in `written`. */
pd_status pd_plot_end_video(pd_plot_context *plot, pd_video *video, pd_status status,
                            pd_error *error);

/* Such as "2.5 s". */
pd_label pd_time_label(const pd_result *result, double time);
/* The label of `name`, or else `usual`, or the name itself if that is NULL. */
pd_label pd_plot_label(const pd_plot_context *plot, const char *name, const char *usual);
/* A formula with labels in place of its names. It lives as long as the result. */
const char *pd_plot_formula(const pd_plot_context *plot, const char *formula);
/* The label of a time that counts from the start, with "elapsed" before it if that is not t. */
pd_label pd_elapsed_label(const pd_plot_context *plot, const char *name, const char *usual);
/* A linear axis with the variable's label and unit, and no ends yet. */
pd_axis pd_variable_axis(const pd_plot_context *plot, const pd_variable *variable);
/* Such as "θ₁ = π/2", with any `initial_` left off. */
pd_label pd_assignment_label(const pd_plot_context *plot, pd_variable *variable, size_t index);

/* Sets the ends of an axis to show `bounds` with a margin. A logarithmic axis stops at its
 * floor. */
void pd_cover_bounds(pd_axis *axis, pd_bounds bounds, double margin);

/* Removes each of `count` entries that has no occurrences, and returns how many are left. A heading
 * that comes first stays, unless it would be alone. */
size_t pd_prune_legend(pd_legend_entry *legend, const size_t *occurrences, size_t count);

/* The legend entry for members that have no value because of `status`, which is not
 * PD_STATUS_OK. */
pd_legend_entry pd_status_legend(pd_member_status status);

#endif
