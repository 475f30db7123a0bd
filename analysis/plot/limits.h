/* Sets the ends of axes, where the user's `limits`, `range` and `scale` have a say. */
#ifndef PD_ANALYSIS_PLOT_LIMITS_H
#define PD_ANALYSIS_PLOT_LIMITS_H

#include "analysis/plot/context.h"

/* The limits of the quantity, or NULL. They then count as used. */
const pd_limits *pd_use_limits(const pd_plot_context *plot, const char *name);

/* If the quantity has limits, makes them the axis's ends and returns true. A logarithmic axis turns
 * linear if it could not show them otherwise. */
bool pd_apply_limits(const pd_plot_context *plot, const char *name, pd_axis *axis);

/* Gives the axis of a study's main quantity the user's `scale`, or else `usual`. Returns true if
 * the user gave the quantity limits, or else a `range`, which then set the ends. */
bool pd_apply_user_scale(const pd_plot_context *plot, const char *name, pd_spacing usual,
                         pd_axis *axis);

/* A linear axis of t, over its limits or else the whole run. */
pd_axis pd_time_axis(const pd_plot_context *plot);

/* Sets the ends of a figure's two axes, and its shape, to show both ranges at the same scale. The
 * limits of trace_x and trace_y replace them. `margin` is a fraction of the longer range. */
void pd_cover_plane(const pd_plot_context *plot, pd_figure *figure, pd_axis *y, pd_bounds across,
                    pd_bounds up, double margin);

/* The middle of the turn in which an angle is shown: that of its limits, or else `usual`. */
double pd_middle_of_turn(const pd_plot_context *plot, const char *name, double usual);

/* Warns of each of the user's limits that no figure has used. */
void pd_report_unused_limits(const pd_plot_context *plot);

#endif
