/* The flip-time and escape-time studies, which differ only in their pd_event_kind. */
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/studies/event_time/parts.h"

static const pd_event_kind *kind_of(const pd_result *result)
{
    return strcmp(result->study_type, "flip-time") == 0 ? &pd_flips : &pd_escapes;
}

static pd_status draw(pd_plot_context *plot, pd_error *error)
{
    pd_events events = {kind_of(plot->result), plot->result, .plot = plot};
    PD_TRY(pd_find_events(&events, error));
    if (plot->result->axis_count > 0)
        PD_TRY(pd_draw_event_grid(&events, error));
    if (!events.times)
        return PD_OK;
    PD_TRY(pd_draw_event_survival(&events, error));
    PD_TRY(pd_draw_event_boundary(&events, error));
    return events.errors ? pd_draw_event_trust(&events, error) : PD_OK;
}

static pd_status summarise(pd_summary *summary, pd_error *error)
{
    pd_events events = {kind_of(summary->result), .result = summary->result};
    PD_TRY(pd_find_events(&events, error));
    PD_TRY(pd_summarise_event_times(summary, &events, error));
    if (!events.times)
        return PD_OK;
    pd_summarise_event_survival(summary, &events);
    PD_TRY(pd_summarise_event_boundary(summary, &events, error));
    return events.errors ? pd_summarise_event_trust(summary, &events, error) : PD_OK;
}

const pd_analysis pd_flip_time_analysis = {
    .summarise = summarise,
    .draw = draw,
    .picture_stems = "flip_time flip_time_error survival boundary trust horizon " PD_EXIT_STEMS,
    .names.further = "survival",
    .names.logarithmic = "time flip_time flip_time_error"};

const pd_analysis pd_escape_time_analysis = {
    .summarise = summarise,
    .draw = draw,
    .picture_stems = "escape_time escape_time_error exit survival boundary trust horizon",
    .names.further = "survival",
    .names.logarithmic = "time escape_time_error"};
