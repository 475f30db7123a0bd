/* Survival curves: the fraction of members with no event yet, against time. Members that failed or
 * had no initial state are left out of the fractions, and the caption counts them. */
#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"
#include "analysis/stats/elapsed.h"
#include "analysis/studies/event_time/parts.h"

enum { BIN_COUNT = 4096 }; /* finer than a figure's pixels */

typedef struct {
    const pd_events *events;
    pd_status_counts statuses;
    size_t code_count; /* 1 unless the exits get a picture */
    size_t total;
    size_t forestalled; /* members that an exit took before they flipped */
    pd_axis time;
    pd_bin_table *table; /* for the axis `time` */
    /* For each code in turn: the events up to the axis's start, then the events in each bin. */
    size_t *bins;
} survival;

static void count_forestalled(const void *context, size_t first, size_t count, void *partial)
{
    const pd_events *events = context;
    for (size_t member = first; member < first + count; member++)
        *(size_t *)partial += pd_status_of_member(events->result, member) == PD_STATUS_OK &&
                              isinf(pd_value(events->times, member));
}

static void count_members(survival *self)
{
    const pd_events *events = self->events;
    pd_bounds bounds = PD_NO_BOUNDS;
    pd_bounds_add_series(&bounds, pd_slice_series(&events->elapsed));
    self->statuses = pd_count_statuses(events->result);
    self->total = events->result->member_count - self->statuses.of[PD_STATUS_NO_INITIAL_STATE] -
                  self->statuses.of[PD_STATUS_FAILED] - self->statuses.of[PD_STATUS_UNFINISHED];
    if (pd_forestalled_name(events))
        pd_reduce((pd_reduction){events->times->count, count_forestalled, events, pd_add_counts},
                  &self->forestalled, sizeof self->forestalled);

    /* From a little before the first event to the time limit, beyond which nothing is known. */
    if (bounds.most > 0)
        bounds = (pd_bounds){0, bounds.least_positive / 1.5, events->result->time_limit};
    self->time = pd_event_time_axis(events, bounds, 0);
    self->time.name = pd_elapsed_label(events->plot, "time", NULL);
    pd_apply_limits(events->plot, "time", &self->time);
}

static size_t *bins_of(size_t *bins, size_t code)
{
    return bins + code * (BIN_COUNT + 1);
}

/* Makes a histogram of times for each code. No event has code 0, so that histogram counts all
 * events. */
static void count_events(const void *context, size_t first, size_t count, void *bins)
{
    const survival *self = context;
    double times[PD_BLOCK];
    pd_slice_read(&self->events->elapsed, first, count, times);
    for (size_t i = 0; i < count; i++) {
        const double along = times[i] < INFINITY ? pd_binned_fraction(self->table, times[i]) : NAN;
        if (!(along <= 1))
            continue;
        const int below = along > 0 ? (int)(along * BIN_COUNT) : 0;
        const int bin = below + (below < along * BIN_COUNT); /* ceil(), without the slow call */
        const size_t code = self->code_count > 1 ? pd_code(self->events->codes, first + i) : 0;
        bins_of(bins, 0)[bin]++;
        if (code > 0 && code < self->code_count)
            bins_of(bins, code)[bin]++;
    }
}

/* Draws a step function that begins at `start`, and changes by sign / total at each event. */
static void draw_steps(const survival *self, const pd_panel *panel, size_t code, double start,
                       double sign)
{
    if (self->total == 0)
        return;
    const double end = fmin(pd_axis_fraction(panel->x, self->events->result->time_limit), 1);
    const size_t *bins = bins_of(self->bins, code);
    pd_pen pen = {
        .panel = panel, .colour = pd_distinct_colour(code ? code - 1 : 0), .line_width = 1.4};
    size_t passed = 0;
    double up = NAN;
    for (size_t bin = 0; bin <= BIN_COUNT; bin++) {
        if (bin > 0 && bins[bin] == 0)
            continue;
        passed += bins[bin];
        pd_pen_move(&pen, (double)bin / BIN_COUNT, up);
        up = pd_axis_fraction(panel->y, start + sign * (double)passed / (double)self->total);
        pd_pen_move(&pen, (double)bin / BIN_COUNT, up);
    }
    pd_pen_move(&pen, end, up);
    pd_pen_lift(&pen);
}

static void paint_survivors(const void *context, const pd_panel *panel)
{
    const survival *self = context;
    if (self->statuses.of[PD_STATUS_CANNOT_FLIP] > 0) {
        const double share = (double)self->statuses.of[PD_STATUS_CANNOT_FLIP] / (double)self->total;
        const double top = fmin(fmax(pd_axis_fraction(panel->y, share), 0), 1);
        pd_box band = panel->box;
        band.y += (1 - top) * band.height;
        band.height *= top - fmin(fmax(pd_axis_fraction(panel->y, 0), 0), 1);
        pd_canvas_fill(panel->canvas, band, pd_status_legend(PD_STATUS_CANNOT_FLIP).colour);
    }
    draw_steps(self, panel, 0, 1, -1);
}

static void paint_exits(const void *context, const pd_panel *panel)
{
    const survival *self = context;
    for (size_t code = 1; code < self->code_count; code++)
        draw_steps(self, panel, code, 0, 1);
}

static pd_label describe_members(const survival *self)
{
    const pd_events *events = self->events;
    const size_t count = events->result->member_count;
    if (count == 1 && self->statuses.of[PD_STATUS_OK] == 1 && isinf(pd_value(events->times, 0)))
        return (pd_label){"One member: it left by an exit first"};
    if (count == 1 && self->statuses.of[PD_STATUS_OK] == 1)
        return pd_label_print(
            "One member: %s %s",
            pd_plot_label(events->plot, events->times->name, events->kind->quantity).text,
            pd_label_amount(pd_value(events->times, 0), 9, events->result->time_unit).text);
    if (count == 1)
        return pd_label_print(
            "One member: %s",
            pd_event_status_legend(events, pd_status_of_member(events->result, 0)).label.text);
    pd_label note = pd_label_print("%zu members", count);
    if (self->forestalled > 0)
        note = pd_label_print("%s; %s: %zu", note.text, pd_forestalled_name(events),
                              self->forestalled);
    for (pd_member_status status = PD_STATUS_TIME_REACHED; status < PD_STATUS_COUNT; status++)
        if (self->statuses.of[status] > 0)
            note = pd_label_print("%s; %s: %zu%s", note.text,
                                  pd_event_status_legend(events, status).label.text,
                                  self->statuses.of[status],
                                  status >= PD_STATUS_NO_INITIAL_STATE ? " (left out)" : "");
    return note;
}

pd_status pd_draw_event_survival(const pd_events *events, pd_error *error)
{
    const bool shows_exits =
        events->kind->has_basins && events->codes && events->result->axis_count == 0;
    const size_t code_count = shows_exits ? events->codes->code_count : 1;
    survival self = {.events = events, .code_count = code_count};
    self.bins = pd_result_alloc(events->result, code_count, (BIN_COUNT + 1) * sizeof *self.bins);
    pd_legend_entry *legend = pd_result_alloc(events->result, code_count, sizeof *legend);
    self.table = pd_result_alloc(events->result, 1, sizeof *self.table);
    if (!self.bins || !legend || !self.table)
        return pd_out_of_memory(error);
    count_members(&self);
    pd_bin_table_init(self.table, &self.time, BIN_COUNT);
    pd_reduce((pd_reduction){events->times->count, count_events, &self, pd_add_counts}, self.bins,
              code_count * (BIN_COUNT + 1) * sizeof *self.bins);

    pd_axis y = {.name = pd_plot_label(events->plot, "survival", events->kind->survivors),
                 .unit = ""};
    pd_axis_cover(&y, 0, 1, 0.03);
    const pd_axis all_fractions = y;
    pd_apply_limits(events->plot, "survival", &y);
    const pd_label note = describe_members(&self);
    pd_figure figure = pd_default_figure(events->kind->title, &y, paint_survivors, &self);
    figure.x = self.time;
    figure.caption = note.text;
    figure.legend = legend;
    if (self.statuses.of[PD_STATUS_CANNOT_FLIP] > 0)
        legend[figure.legend_count++] = pd_status_legend(PD_STATUS_CANNOT_FLIP);
    if (events->result->axis_count > 0) { /* with a grid, the maps have the variables' names */
        figure.title = "Survival";
        return pd_save_figure(events->plot, "survival", &figure, error);
    }
    PD_TRY(pd_save_figure(events->plot, events->times->name, &figure, error));
    if (!shows_exits)
        return PD_OK;

    y = all_fractions;
    y.name = (pd_label){"fraction that left by the exit"};
    figure.title = "Exits taken";
    figure.paint = paint_exits;
    figure.legend_count = pd_exit_legend(events, PD_LEGEND_LINE, legend);
    return pd_save_figure(events->plot, events->codes->name, &figure, error);
}

enum { TIME_COUNT = 8 }; /* in a summary: the time limit, half of it, and so on */

static double summary_time(const pd_events *events, int index)
{
    return ldexp(events->result->time_limit, index + 1 - TIME_COUNT);
}

typedef struct {
    size_t total, waiting[TIME_COUNT];
} survivors;

/* Sums of ones in doubles are exact, and compilers make vector code of them. */
static void count_survivors(const void *context, size_t first, size_t count, void *partial)
{
    const pd_events *events = context;
    survivors *found = partial;
    double times[PD_BLOCK], thresholds[TIME_COUNT], waiting[TIME_COUNT] = {0};
    for (int j = 0; j < TIME_COUNT; j++)
        thresholds[j] = summary_time(events, j);
    pd_slice_read(&events->elapsed, first, count, times);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += times[i] == times[i];
#pragma omp simd
        for (int j = 0; j < TIME_COUNT; j++)
            waiting[j] += times[i] > thresholds[j] ? 1 : 0;
    }
    found->total += total;
    for (int j = 0; j < TIME_COUNT; j++)
        found->waiting[j] += (size_t)waiting[j];
}

void pd_summarise_event_survival(pd_summary *summary, const pd_events *events)
{
    double times[TIME_COUNT], fractions[TIME_COUNT];
    survivors found = {0};
    pd_reduce((pd_reduction){events->times->count, count_survivors, events, pd_add_counts}, &found,
              sizeof found);
    for (int i = 0; i < TIME_COUNT; i++) {
        times[i] = summary_time(events, i);
        fractions[i] = (double)found.waiting[i] / (double)found.total;
    }
    pd_summary section = pd_summary_section(summary, "survival");
    pd_summary_add_list(&section, "time", times, TIME_COUNT);
    pd_summary_add_list(&section, "fraction", fractions, TIME_COUNT);
}
