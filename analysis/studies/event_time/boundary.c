/* The dimension of the boundary between the cells whose event came by a time T and the other cells,
 * for several T. */
#include "analysis/drawing/pen.h"
#include "analysis/stats/basin_boundary.h"
#include "analysis/studies/event_time/parts.h"

/* If an exponent's error exceeds this, the local slopes differ too much to call the curve a power
 * law. */
static const double POWER_LAW_ERROR = 0.05;

/* Set s holds the cells whose event came by time_limit / 2^s. */
static double time_of_set(const pd_events *events, size_t set)
{
    return ldexp(events->result->time_limit, -(int)set);
}

static void read_levels(const void *context, size_t first, size_t count, unsigned char *levels)
{
    const pd_events *events = context;
    double times[PD_BLOCK], thresholds[PD_NESTED_SETS];
    for (size_t set = 0; set < PD_NESTED_SETS; set++)
        thresholds[set] = time_of_set(events, set);
    pd_slice_read(&events->elapsed, first, count, times);
    for (size_t i = 0; i < count; i++) { /* in doubles, so that compilers make vector code of it */
        double level = times[i] == times[i] ? 0 : PD_NO_LEVEL;
        for (size_t set = 0; set < PD_NESTED_SETS; set++)
            level = times[i] <= thresholds[set] ? (double)set + 1 : level;
        times[i] = level;
    }
    for (size_t i = 0; i < count; i++)
        levels[i] = (unsigned char)times[i];
}

typedef struct {
    size_t count; /* of boundaries that have an exponent, earliest first */
    double times[PD_NESTED_SETS];
    pd_boundary each[PD_NESTED_SETS];
} boundaries;

static pd_status measure(const pd_events *events, boundaries *found, pd_error *error)
{
    const pd_result *result = events->result;
    found->count = 0;
    if (!pd_has_plane(result) || result->axis_count > 2)
        return PD_OK;
    pd_boundary all[PD_NESTED_SETS];
    const pd_plane plane = {result->axes[0]->count, result->axes[1]->count, read_levels, events};
    PD_TRY(pd_measure_boundaries(&plane, all, error));
    for (size_t set = PD_NESTED_SETS; set-- > 0;)
        if (isfinite(all[set].exponent.value)) {
            found->times[found->count] = time_of_set(events, set);
            found->each[found->count++] = all[set];
        }
    return PD_OK;
}

static pd_estimate dimension_of(const pd_boundary *boundary)
{
    return (pd_estimate){2 - boundary->exponent.value, boundary->exponent.error};
}

pd_status pd_summarise_event_boundary(pd_summary *summary, const pd_events *events, pd_error *error)
{
    boundaries found;
    PD_TRY(measure(events, &found, error));
    if (found.count == 0)
        return PD_OK;
    double exponents[PD_NESTED_SETS], errors[PD_NESTED_SETS], dimensions[PD_NESTED_SETS];
    for (size_t i = 0; i < found.count; i++) {
        exponents[i] = found.each[i].exponent.value;
        errors[i] = found.each[i].exponent.error;
        dimensions[i] = dimension_of(&found.each[i]).value;
    }
    pd_summary section = pd_summary_section(summary, "boundary");
    pd_summary_add_list(&section, "time", found.times, found.count);
    pd_summary_add_list(&section, "uncertainty_exponent", exponents, found.count);
    pd_summary_add_list(&section, "uncertainty_exponent_error", errors, found.count);
    pd_summary_add_list(&section, "dimension", dimensions, found.count);

    const pd_boundary *latest = &found.each[found.count - 1];
    pd_text_print(summary->prose, "boundary of \"%s by", events->kind->happened);
    pd_summary_say_time(summary, " ", found.times[found.count - 1]);
    pd_summary_say_estimate(summary, "\": uncertainty exponent ", latest->exponent);
    pd_summary_say_estimate(summary, ", dimension ", dimension_of(latest));
    pd_text_add(summary->prose, latest->exponent.error > POWER_LAW_ERROR
                                    ? " (no clear power law at this resolution)\n"
                                    : "\n");
    return PD_OK;
}

static void paint_fits(const void *context, const pd_panel *panel)
{
    const boundaries *found = context;
    for (size_t i = 0; i < found->count; i++) {
        const pd_boundary *boundary = &found->each[i];
        pd_pen dots = {.panel = panel, .colour = pd_distinct_colour(i), .dot_radius = 2.4};
        pd_fit centre = {0};
        for (size_t j = 0; j < boundary->distance_count; j++) {
            pd_pen_plot(&dots, ldexp(1, (int)j), boundary->fractions[j]);
            pd_fit_add(&centre, (double)j, log2(boundary->fractions[j]));
        }
        pd_pen line = {.panel = panel, .colour = dots.colour, .line_width = 0.9};
        for (int side = -1; side <= 1; side += 2) {
            const double reach = side * (centre.x + 0.2);
            pd_pen_plot(&line, exp2(centre.x + reach),
                        exp2(centre.y + boundary->exponent.value * reach));
        }
        pd_pen_lift(&line);
    }
}

pd_status pd_draw_event_boundary(const pd_events *events, pd_error *error)
{
    boundaries found;
    PD_TRY(measure(events, &found, error));
    if (found.count == 0)
        return PD_OK;
    pd_legend_entry legend[PD_NESTED_SETS];
    pd_bounds bounds = PD_NO_BOUNDS;
    for (size_t i = 0; i < found.count; i++) {
        const pd_boundary *boundary = &found.each[i];
        pd_bounds_add_series(&bounds, pd_series_of(boundary->fractions, boundary->distance_count));
        legend[i] = (pd_legend_entry){
            pd_label_print("T = %s: D = %s", pd_time_label(events->result, found.times[i]).text,
                           pd_label_estimate(dimension_of(boundary)).text),
            pd_distinct_colour(i), PD_LEGEND_DOT};
    }
    pd_axis y = {.name = {"fraction of pairs that differ"}, .unit = "", .spacing = PD_LOGARITHMIC};
    pd_cover_bounds(&y, bounds, 0.12);
    const pd_label title = pd_label_print("Boundary of “%s by time T”", events->kind->happened);
    pd_figure figure = pd_default_figure(title.text, &y, paint_fits, &found);
    figure.x =
        (pd_axis){.name = {"distance ε within a pair"}, .unit = "cells", .spacing = PD_LOGARITHMIC};
    pd_axis_cover(&figure.x, 1, ldexp(1, (int)found.each->distance_count - 1), 0.1);
    figure.legend = legend;
    figure.legend_count = found.count;
    figure.caption = "Lines: fits of a power α of ε. The boundary's dimension is D = 2 − α";
    return pd_save_figure(events->plot, "boundary", &figure, error);
}
