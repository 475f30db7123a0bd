/* What the parts of the flip-time and escape-time studies share. The event is a flip or an escape,
 * and its code says which arm flipped or which exit was taken. */
#ifndef PD_ANALYSIS_STUDIES_EVENT_TIME_EVENTS_H
#define PD_ANALYSIS_STUDIES_EVENT_TIME_EVENTS_H

#include "analysis/plot/context.h"

typedef struct {
    const char *time_variable, *code_variable;
    /* words for figures and the summary */
    const char *quantity, *title, *happened, *not_yet, *survivors;
    bool may_be_forbidden; /* whether the energy can rule the event out */
    bool has_basins;       /* whether the codes get pictures, as exit basins */
} pd_event_kind;

extern const pd_event_kind pd_flips, pd_escapes;

typedef struct {
    const pd_event_kind *kind;
    pd_result *result;
    pd_variable *times, *codes; /* either is NULL if it was not kept */
    pd_slice elapsed;           /* `times`, since the start. All figures show these. */
    pd_variable *errors;        /* NULL unless the times were verified, and both were kept */
    pd_plot_context *plot;      /* NULL in a summary */
} pd_events;

/* Whether the result has exits, and is not that of an escape study. */
bool pd_has_added_exits(const pd_result *result);

/* Fills in the variables of `events`, given its kind and its result. */
pd_status pd_find_events(pd_events *events, pd_error *error);

/* Under `verify`, a member is confirmed if its two runs' event times differ by less than this. */
double pd_trust_bound(const pd_result *result);

/* Such as "flip time", or "elapsed flip time" if that differs from t. */
pd_label pd_event_time_name(const pd_events *events);

/* An axis for event times within `bounds`. It may leave out the earliest times, and those outside
 * the user's limits. */
pd_axis pd_event_time_axis(const pd_events *events, pd_bounds bounds, double margin);

/* pd_status_legend, with "no flip yet" or "no escape yet" for members that reached the time
 * limit. */
pd_legend_entry pd_event_status_legend(const pd_events *events, pd_member_status status);

/* What became of a member that ended well without this event: "left by an exit first" or "flipped
 * first". NULL unless the study has both flips and exits. */
const char *pd_forestalled_name(const pd_events *events);
enum { PD_FORESTALLED_COLOUR = 0xb0f0b8 };

/* Writes a heading and a legend entry for each exit, and returns the number of entries. */
size_t pd_exit_legend(const pd_events *events, pd_legend_shape shape, pd_legend_entry *legend);

#endif
