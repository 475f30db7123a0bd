/* Finds the events in a result, and gives the axis and the legends that their figures share. */
#include "analysis/studies/event_time/events.h"

#include "analysis/plot/limits.h"
#include "analysis/stats/elapsed.h"

/* A logarithmic axis spans at most this ratio, or a few very early events would take up most of
 * it. */
static const double WIDEST_RATIO = 1e4;

const pd_event_kind pd_flips = {.time_variable = "flip_time",
                                .code_variable = "flip_arm",
                                .quantity = "flip time",
                                .title = "Time to the first flip",
                                .happened = "flipped",
                                .not_yet = "no flip yet",
                                .survivors = "fraction with no flip",
                                .may_be_forbidden = true};

const pd_event_kind pd_escapes = {.time_variable = "escape_time",
                                  .code_variable = "exit",
                                  .quantity = "escape time",
                                  .title = "Time to escape",
                                  .happened = "escaped",
                                  .not_yet = "no escape yet",
                                  .survivors = "fraction with no escape",
                                  .has_basins = true};

bool pd_has_added_exits(const pd_result *result)
{
    return pd_result_text(result, "exits")[0] != '\0';
}

pd_status pd_find_events(pd_events *events, pd_error *error)
{
    const pd_result *result = events->result;
    const pd_event_kind *kind = events->kind;
    PD_TRY(pd_if_kept(
        pd_result_require(result, kind->time_variable, PD_PER_MEMBER, &events->times, error)));
    if (events->times)
        events->elapsed = pd_slice_of_elapsed(events->times, 0);
    const pd_label errors = pd_label_print("%s_error", kind->time_variable);
    if (events->times && pd_result_find(result, errors.text))
        PD_TRY(pd_result_require(result, errors.text, PD_PER_MEMBER, &events->errors, error));
    return pd_if_kept(
        pd_result_require(result, kind->code_variable, PD_CODE_PER_MEMBER, &events->codes, error));
}

double pd_trust_bound(const pd_result *result)
{
    return (strcmp(result->precision, "single") == 0 ? 1e-2 : 1e-4) * fmin(1, result->time_limit);
}

pd_label pd_event_time_name(const pd_events *events)
{
    return pd_elapsed_label(events->plot, events->kind->time_variable, events->kind->quantity);
}

pd_axis pd_event_time_axis(const pd_events *events, pd_bounds bounds, double margin)
{
    const pd_result *result = events->result;
    const char *statistic = result->axis_count > 0 && result->members_per_cell > 1 ? "median " : "";
    pd_axis axis = {.name = pd_label_print("%s%s", statistic, pd_event_time_name(events).text),
                    .unit = result->time_unit};
    if (pd_apply_user_scale(events->plot, events->kind->time_variable, PD_LOGARITHMIC, &axis))
        return axis;
    if (!(bounds.most > 0))
        bounds = (pd_bounds){0, result->time_limit / 100, result->time_limit};
    const double least = axis.spacing == PD_LINEAR
                             ? bounds.least
                             : fmax(bounds.least_positive, bounds.most / WIDEST_RATIO);
    pd_axis_cover(&axis, least, bounds.most, margin);
    return axis;
}

pd_legend_entry pd_event_status_legend(const pd_events *events, pd_member_status status)
{
    pd_legend_entry entry = pd_status_legend(status);
    if (status == PD_STATUS_TIME_REACHED)
        entry.label = pd_label_print("%s", events->kind->not_yet);
    return entry;
}

const char *pd_forestalled_name(const pd_events *events)
{
    if (!pd_has_added_exits(events->result) || strcmp(events->result->study_type, "flip-time") != 0)
        return NULL;
    return events->kind == &pd_flips ? "left by an exit first" : "flipped first";
}

size_t pd_exit_legend(const pd_events *events, pd_legend_shape shape, pd_legend_entry *legend)
{
    legend[0] =
        (pd_legend_entry){pd_label_print("%s:", pd_plot_label(events->plot, "exit", NULL).text), 0,
                          PD_LEGEND_HEADING};
    for (size_t code = 1; code < events->codes->code_count; code++)
        legend[code] =
            (pd_legend_entry){pd_plot_label(events->plot, events->codes->code_names[code], NULL),
                              pd_distinct_colour(code - 1), shape};
    return events->codes->code_count;
}
