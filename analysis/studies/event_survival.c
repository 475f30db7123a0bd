/* How an ensemble thins out over time. Members that failed or had no start are not part of the
 * whole that the fractions are of, and the caption counts them. */
#include "analysis/drawing/pen.h"
#include "analysis/studies/events.h"

enum { BIN_COUNT = 4096 }; /* finer than a figure's pixels */

typedef struct {
    const pd_events *events;
    size_t fates[PD_FATE_COUNT];
    size_t whole;
    pd_axis time;
    size_t *bins; /* for each code in turn: events up to the axis's start, then in each bin */
} census;

static void count_fates(census *self)
{
    const pd_events *events = self->events;
    pd_extent extent = PD_NO_EXTENT;
    for (size_t member = 0; member < events->result->member_count; member++) {
        self->fates[pd_member_fate(events->result, member)]++;
        pd_extent_add(&extent, pd_value(events->times, member));
    }
    self->whole = events->result->member_count - self->fates[PD_FATE_NO_INITIAL_STATE] -
                  self->fates[PD_FATE_FAILED];

    /* From a little before the first event to the time limit, beyond which nothing is known. */
    if (extent.most > 0)
        extent = (pd_extent){0, extent.least_positive / 1.5, events->result->time_limit};
    self->time = pd_event_time_axis(events, extent, 0);
    self->time.name = (pd_label){"time"};
}

static size_t *bins_of(const census *self, size_t code)
{
    return self->bins + code * (BIN_COUNT + 1);
}

/* Code 0, which no event has, collects them all. */
static void count_events(census *self)
{
    const pd_events *events = self->events;
    for (size_t member = 0; member < events->result->member_count; member++) {
        const double along = pd_axis_fraction(&self->time, pd_value(events->times, member));
        if (!(along <= 1))
            continue;
        const size_t bin = (size_t)ceil(fmax(along, 0) * BIN_COUNT);
        const size_t code = pd_code(events->codes, member);
        bins_of(self, 0)[bin]++;
        if (code > 0 && code < events->codes->code_count)
            bins_of(self, code)[bin]++;
    }
}

/* A staircase from `start`, which each event moves by `sign` times its share. */
static void draw_steps(const census *self, const pd_panel *panel, size_t code, double start,
                       double sign)
{
    if (self->whole == 0)
        return;
    const double end = fmin(pd_axis_fraction(panel->x, self->events->result->time_limit), 1);
    const size_t *bins = bins_of(self, code);
    pd_pen pen = {
        .panel = panel, .colour = pd_distinct_colour(code ? code - 1 : 0), .line_width = 1.4};
    size_t passed = 0;
    double up = NAN;
    for (size_t bin = 0; bin <= BIN_COUNT; bin++) {
        if (bin > 0 && bins[bin] == 0)
            continue;
        passed += bins[bin];
        pd_pen_move(&pen, (double)bin / BIN_COUNT, up);
        up = pd_axis_fraction(panel->y, start + sign * (double)passed / (double)self->whole);
        pd_pen_move(&pen, (double)bin / BIN_COUNT, up);
    }
    pd_pen_move(&pen, end, up);
    pd_pen_lift(&pen);
}

static pd_status paint_survivors(const void *context, const pd_panel *panel, pd_error *error)
{
    (void)error;
    const census *self = context;
    if (self->fates[PD_FATE_CANNOT_FLIP] > 0) {
        const double share = (double)self->fates[PD_FATE_CANNOT_FLIP] / (double)self->whole;
        const double top = pd_axis_fraction(panel->y, share);
        pd_box band = panel->box;
        band.y += (1 - top) * band.height;
        band.height *= top - pd_axis_fraction(panel->y, 0);
        pd_canvas_fill(panel->canvas, band, pd_fate_key(PD_FATE_CANNOT_FLIP).colour);
    }
    draw_steps(self, panel, 0, 1, -1);
    return PD_OK;
}

static pd_status paint_exits(const void *context, const pd_panel *panel, pd_error *error)
{
    (void)error;
    const census *self = context;
    for (size_t code = 1; code < self->events->codes->code_count; code++)
        draw_steps(self, panel, code, 0, 1);
    return PD_OK;
}

static pd_label describe_members(const census *self)
{
    const pd_events *events = self->events;
    const size_t count = events->result->member_count;
    if (count == 1 && self->fates[PD_FATE_OK] == 1)
        return pd_label_print(
            "One member: %s %s", events->kind->quantity,
            pd_label_with_unit(pd_label_number(pd_value(events->times, 0), 9).text,
                               events->result->time_unit)
                .text);
    if (count == 1)
        return pd_label_print(
            "One member: %s",
            pd_event_fate_key(events, pd_member_fate(events->result, 0)).label.text);
    pd_label note = pd_label_print("%zu members", count);
    for (pd_fate fate = PD_FATE_TIME_REACHED; fate < PD_FATE_COUNT; fate++)
        if (self->fates[fate] > 0)
            note = pd_label_print("%s; %s: %zu%s", note.text,
                                  pd_event_fate_key(events, fate).label.text, self->fates[fate],
                                  fate >= PD_FATE_NO_INITIAL_STATE ? " (left out)" : "");
    return note;
}

pd_status pd_draw_event_survival(const pd_events *events, pd_error *error)
{
    const size_t code_count = events->codes->code_count;
    census self = {.events = events};
    self.bins = pd_result_take(events->result, code_count, (BIN_COUNT + 1) * sizeof *self.bins);
    pd_key *keys = pd_result_take(events->result, code_count, sizeof *keys);
    if (!self.bins || !keys)
        return pd_out_of_memory(error);
    count_fates(&self);
    count_events(&self);

    pd_axis y = {.name = pd_label_print("%s", events->kind->survivors), .unit = ""};
    pd_axis_cover(&y, 0, 1, 0.03);
    const pd_label note = describe_members(&self);
    pd_figure figure = pd_plot_figure(events->kind->title, &y, paint_survivors, &self);
    figure.x = self.time;
    figure.caption = note.text;
    figure.keys = keys;
    if (self.fates[PD_FATE_CANNOT_FLIP] > 0)
        keys[figure.key_count++] = pd_fate_key(PD_FATE_CANNOT_FLIP);
    if (events->result->axis_count > 0) { /* its maps have taken the variables' names */
        figure.title = "Survival";
        return pd_gallery_add_figure(events->gallery, "survival", &figure, error);
    }
    PD_TRY(pd_gallery_add_figure(events->gallery, events->times->name, &figure, error));
    if (!events->kind->has_basins)
        return PD_OK;

    y.name = (pd_label){"fraction that left by the exit"};
    figure.title = "Exits taken";
    figure.paint = paint_exits;
    figure.key_count = pd_add_exit_keys(events, PD_KEY_LINE, keys);
    return pd_gallery_add_figure(events->gallery, events->codes->name, &figure, error);
}

void pd_summarise_event_survival(pd_summary *summary, const pd_events *events)
{
    enum { COUNT = 8 };
    double times[COUNT], fractions[COUNT];
    size_t waiting[COUNT] = {0}, whole = 0;
    for (int i = 0; i < COUNT; i++)
        times[i] = ldexp(events->result->time_limit, i + 1 - COUNT);
    for (size_t member = 0; member < events->times->count; member++) {
        const double time = pd_value(events->times, member);
        whole += isnan(time) == 0;
        for (int i = 0; i < COUNT; i++)
            waiting[i] += time > times[i];
    }
    for (int i = 0; i < COUNT; i++)
        fractions[i] = (double)waiting[i] / (double)whole;
    pd_summary_open(summary, "survival");
    pd_summary_add_list(summary, "time", times, COUNT);
    pd_summary_add_list(summary, "fraction", fractions, COUNT);
    pd_summary_close(summary);
}
