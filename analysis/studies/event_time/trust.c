/* Compares event times with those of a second, independent run. A member is confirmed if the two
 * times differ by less than a bound. The horizon is the time after which most events are not
 * confirmed. */
#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"
#include "analysis/plot/map.h"
#include "analysis/plot/quantity.h"
#include "analysis/studies/event_time/parts.h"

/* Events are counted in logarithmic bins, over the 24 octaves up to the time limit. */
enum { BINS_PER_OCTAVE = 256, BIN_COUNT = 24 * BINS_PER_OCTAVE };
enum { CONFIRMED_EVENT, CONFIRMED_WAIT, UNCONFIRMED };

typedef struct {
    size_t kinds[UNCONFIRMED + 1];
    size_t bins[BIN_COUNT][2]; /* confirmed events, then unconfirmed ones */
} trust_counts;

typedef struct {
    const pd_events *events;
    pd_slice errors;
    double bound;
    trust_counts *counts;
    double horizon; /* NaN if the time limit comes first */
} verification;

/* Gives each member its kind, or NaN if it was not integrated to its end. Also reads the event
 * times into `times`. */
static void classify(const verification *self, size_t first, size_t count, double *kinds,
                     double *times)
{
    pd_slice_read(&self->errors, first, count, kinds);
    pd_slice_read(&self->events->elapsed, first, count, times);
    for (size_t i = 0; i < count; i++)
        if (!isnan(kinds[i]))
            kinds[i] = !(kinds[i] < self->bound) ? UNCONFIRMED
                       : isfinite(times[i])      ? CONFIRMED_EVENT
                                                 : CONFIRMED_WAIT;
}

static void read_kinds(const void *context, size_t first, size_t count, double *kinds)
{
    double times[PD_BLOCK];
    classify(context, first, count, kinds, times);
}

static double end_of_bin(const verification *self, double bin)
{
    return self->events->result->time_limit * exp2((bin + 1 - BIN_COUNT) / BINS_PER_OCTAVE);
}

static size_t bin_of(const verification *self, double time)
{
    const double back = log2(self->events->result->time_limit / time) * BINS_PER_OCTAVE;
    return BIN_COUNT - 1 - (size_t)fmax(0, fmin(back, BIN_COUNT - 1));
}

/* The horizon is the time T that maximises (unconfirmed - confirmed) over the events after T. It is
 * NaN if that difference is never positive. */
static double find_horizon(const verification *self)
{
    double horizon = NAN, lead = 0, greatest = 0;
    for (size_t bin = BIN_COUNT; bin-- > 0;) {
        lead += (double)self->counts->bins[bin][1] - (double)self->counts->bins[bin][0];
        if (lead > greatest) {
            greatest = lead;
            horizon = end_of_bin(self, (double)bin - 1);
        }
    }
    return horizon;
}

static void count_kinds(const void *context, size_t first, size_t count, void *partial)
{
    trust_counts *found = partial;
    double kinds[PD_BLOCK], times[PD_BLOCK];
    classify(context, first, count, kinds, times);
    for (size_t i = 0; i < count; i++) {
        if (isnan(kinds[i]))
            continue;
        found->kinds[(size_t)kinds[i]]++;
        if (isfinite(times[i]))
            found->bins[bin_of(context, times[i])][kinds[i] == UNCONFIRMED]++;
    }
}

static pd_status count_confirmed(const pd_events *events, verification *self, pd_error *error)
{
    pd_result *result = events->result;
    *self = (verification){events, pd_slice_of_integrated(events->errors), pd_trust_bound(result),
                           .counts = pd_result_alloc(result, 1, sizeof(trust_counts))};
    if (!self->counts)
        return pd_out_of_memory(error);
    pd_reduce((pd_reduction){result->member_count, count_kinds, self, pd_add_counts}, self->counts,
              sizeof(trust_counts));
    self->horizon = find_horizon(self);
    return PD_OK;
}

static size_t count_trusted(const verification *self)
{
    return self->counts->kinds[CONFIRMED_EVENT] + self->counts->kinds[CONFIRMED_WAIT];
}

static size_t count_checked(const verification *self)
{
    return count_trusted(self) + self->counts->kinds[UNCONFIRMED];
}

/* Rounded down, so that 100% means all. */
static pd_digits percentage(const verification *self)
{
    return pd_rounded(floor(1e3 * (double)count_trusted(self) / (double)count_checked(self)) / 10,
                      4);
}

pd_status pd_summarise_event_trust(pd_summary *summary, const pd_events *events, pd_error *error)
{
    verification self;
    pd_spread errors;
    PD_TRY(count_confirmed(events, &self, error));
    PD_TRY(pd_summary_add_quantiles(summary, events->errors->name, pd_slice_series(&self.errors),
                                    &errors, error));
    const size_t trusted = count_trusted(&self), checked = count_checked(&self);
    pd_summary section = pd_summary_section(summary, "verify");
    pd_json_set_number(section.json, "bound", self.bound);
    pd_json_set_number(section.json, "checked", (double)checked);
    pd_json_set_number(section.json, "trusted", (double)trusted);
    pd_json_set_number(section.json, "trusted_share", (double)trusted / (double)checked);
    pd_json_set_number(section.json, "horizon", self.horizon);
    if (checked == 0)
        return PD_OK;

    pd_summary_say_time(summary, "trustworthy to ", self.bound);
    pd_text_print(summary->prose, ": %zu of the %zu integrated (%s%%); ", trusted, checked,
                  percentage(&self).text);
    if (isfinite(self.horizon))
        pd_summary_say_time(summary, "only statistics hold past the horizon at ", self.horizon);
    else
        pd_text_add(summary->prose, "no horizon was found within the time");
    pd_text_add(summary->prose, "\n");
    return PD_OK;
}

/* ---- Pictures ---- */

static pd_status draw_errors(const verification *self, pd_error *error)
{
    const pd_events *events = self->events;
    const pd_label title = pd_label_print("Error of the %s", events->kind->quantity);
    const pd_part part = {.values = pd_slice_series(&self->errors)};
    const pd_plot_quantity quantity = {
        .plot = events->plot,
        .title = title.text,
        .axis = {.name = pd_plot_label(events->plot, events->errors->name,
                                       "difference from a second run"),
                 .unit = events->result->time_unit,
                 .spacing = PD_LOGARITHMIC,
                 .floor = self->bound * self->bound * self->bound},
        .name = events->errors->name,
        .parts = &part,
        .part_count = 1,
        .missing = {
            [PD_MISSING_INFINITE] = {{"the runs end differently"}, PD_WHITE, PD_LEGEND_PATCH}}};
    return pd_draw_quantity(&quantity, events->errors->name, error);
}

static pd_label describe_share(const verification *self)
{
    if (count_checked(self) == 0)
        return (pd_label){""};
    return pd_label_print("%s%% are confirmed to %s", percentage(self).text,
                          pd_time_label(self->events->result, self->bound).text);
}

static pd_status draw_cells(const verification *self, pd_error *error)
{
    const pd_events *events = self->events;
    const char *forestalled = pd_forestalled_name(events);
    const pd_label waiting =
        pd_label_join(events->kind->not_yet, " or ", forestalled ? forestalled : "");
    const pd_label time = pd_plot_label(events->plot, events->times->name, events->kind->quantity);
    const pd_legend_entry legend[] = {
        [CONFIRMED_EVENT] = {pd_label_print("%s confirmed", time.text), 0x0072b2, PD_LEGEND_PATCH},
        [CONFIRMED_WAIT] = {pd_label_print("%s, confirmed", waiting.text), 0x56b4e9,
                            PD_LEGEND_PATCH},
        [UNCONFIRMED] = {{"not confirmed"}, 0xd55e00, PD_LEGEND_PATCH}};
    pd_cell_values cells =
        pd_cells_of(events->plot, (pd_series){read_kinds, self, 0, events->errors->count});
    const pd_label share = describe_share(self),
                   note = pd_note_on_members(events->result, "median");
    const pd_figure figure = {.title = "Which cells can be trusted",
                              .subtitle = pd_frame_count(events->result) == 1 ? share.text : NULL,
                              .caption = note.text,
                              .legend = legend,
                              .legend_count = PD_COUNT(legend)};
    return pd_draw_kinds(events->plot, "trust", figure, &cells, error);
}

/* Plots the confirmed fraction against time. Each point merges bins until it has enough events and
 * is far enough from the previous point. */
static void paint_shares(const void *context, const pd_panel *panel)
{
    enum { MOST_POINTS = 40, ENOUGH_EVENTS = 80 };
    const verification *self = context;
    pd_pen guide = pd_guide_pen(panel);
    pd_pen_move(&guide, pd_axis_fraction(panel->x, self->horizon), 0);
    pd_pen_move(&guide, pd_axis_fraction(panel->x, self->horizon), 1);
    pd_pen_lift(&guide);

    pd_pen pen = {
        .panel = panel, .colour = pd_distinct_colour(0), .line_width = 1, .dot_radius = 1.8};
    const double enough = fmin((double)count_checked(self) / MOST_POINTS, ENOUGH_EVENTS);
    double begun = 0, confirmed = 0, count = 0, sum_of_times = 0;
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        const double end = end_of_bin(self, (double)bin);
        const double events = (double)(self->counts->bins[bin][0] + self->counts->bins[bin][1]);
        confirmed += (double)self->counts->bins[bin][0];
        count += events;
        sum_of_times += events * end;
        const bool is_full = count > enough && end - begun >= panel->x->to / MOST_POINTS;
        if (is_full || (bin + 1 == BIN_COUNT && count > enough / 2)) {
            pd_pen_plot(&pen, sum_of_times / count, confirmed / count);
            confirmed = count = sum_of_times = 0;
            begun = end;
        }
    }
    pd_pen_lift(&pen);
}

static pd_status draw_horizon(const verification *self, pd_error *error)
{
    const pd_events *events = self->events;
    const pd_result *result = events->result;
    pd_axis y = {.name = {"fraction confirmed"}, .unit = ""};
    pd_axis_cover(&y, 0, 1, 0.04);
    pd_figure figure =
        pd_default_figure("How long single times can be trusted", &y, paint_shares, self);
    figure.x = (pd_axis){.name = pd_event_time_name(events),
                         .unit = result->time_unit,
                         .to = fmin(result->time_limit, 3 * self->horizon)};
    pd_apply_limits(events->plot, events->times->name, &figure.x);
    const pd_label share = describe_share(self);
    const pd_label horizon = pd_label_amount(self->horizon, 3, result->time_unit);
    const pd_legend_entry entry = pd_guide_legend(pd_label_print("horizon, %s", horizon.text).text);
    figure.subtitle = share.text;
    figure.legend = &entry;
    figure.legend_count = isfinite(self->horizon) != 0;
    return pd_save_figure(events->plot, "horizon", &figure, error);
}

pd_status pd_draw_event_trust(const pd_events *events, pd_error *error)
{
    verification self;
    PD_TRY(count_confirmed(events, &self, error));
    PD_TRY(draw_errors(&self, error));
    if (events->result->axis_count > 0)
        PD_TRY(draw_cells(&self, error));
    return draw_horizon(&self, error);
}
