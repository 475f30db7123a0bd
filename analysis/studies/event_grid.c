/* Event times and exits over a grid. A cell with several members shows their median time, in which
 * those still waiting count as latest, and their commonest exit. */
#include <string.h>

#include "analysis/drawing/pen.h"
#include "analysis/studies/events.h"
#include "analysis/studies/map.h"

enum { MOST_DOTS = 128 };
/* Heyl's picture leaves these cells white too. This is as near as keeps them apart. */
static const pd_colour FORBIDDEN_AMONG_BANDS = 0xefefef;

typedef struct {
    pd_fate fate;
    double time; /* finite if the fate is PD_FATE_OK */
} outcome;

typedef struct {
    const pd_events *events;
    pd_extent extent;
    bool has_fate[PD_FATE_COUNT];
    pd_key fates[PD_FATE_COUNT];
    pd_colour_scale scale;
    pd_colour bands[PD_MAX_BANDS];
    size_t *votes; /* scratch space, for each code */
} grid;

/* ---- What a cell shows ---- */

static double time_at(const void *context, size_t member)
{
    const pd_events *events = context;
    return pd_value(events->times, member);
}

/* Why a cell has no time. If its members disagree, a wait that may yet end says most, and a failure
 * says more than a missing start. */
static pd_fate fate_without_time(const pd_result *result, size_t first)
{
    static const pd_fate precedence[] = {PD_FATE_TIME_REACHED, PD_FATE_CANNOT_FLIP, PD_FATE_FAILED,
                                         PD_FATE_NO_INITIAL_STATE};
    bool seen[PD_FATE_COUNT] = {false};
    for (size_t i = 0; i < result->members_per_cell; i++)
        seen[pd_member_fate(result, first + i)] = true;
    for (size_t i = 0; i < PD_COUNT(precedence); i++)
        if (seen[precedence[i]])
            return precedence[i];
    return PD_FATE_FAILED;
}

static pd_status find_outcome(const pd_events *events, size_t cell, outcome *found, pd_error *error)
{
    const size_t count = events->result->members_per_cell, first = cell * count;
    const double half = 0.5;
    size_t present = 0;
    if (count == 1)
        found->time = time_at(events, first);
    else
        PD_TRY(pd_quantiles((pd_series){time_at, events, first, count}, &half, 1, &found->time,
                            &present, error));
    found->fate = isfinite(found->time) ? PD_FATE_OK : fate_without_time(events->result, first);
    return PD_OK;
}

static pd_status survey(grid *self, pd_error *error)
{
    self->extent = PD_NO_EXTENT;
    for (size_t cell = 0; cell < self->events->result->cell_count; cell++) {
        outcome found;
        PD_TRY(find_outcome(self->events, cell, &found, error));
        pd_extent_add(&self->extent, found.time);
        self->has_fate[found.fate] = true;
    }
    for (pd_fate fate = PD_FATE_TIME_REACHED; fate < PD_FATE_COUNT; fate++)
        self->fates[fate] = pd_event_fate_key(self->events, fate);
    return PD_OK;
}

/* ---- Legends and notes ---- */

/* A map lists every fate that is usual for it, so that the reader sees which did not occur. */
static size_t add_fate_keys(const grid *self, pd_key *keys)
{
    size_t count = 0;
    for (pd_fate fate = PD_FATE_TIME_REACHED; fate < PD_FATE_COUNT; fate++) {
        const bool is_usual = fate == PD_FATE_CANNOT_FLIP ? self->events->kind->may_be_forbidden
                                                          : fate != PD_FATE_NO_INITIAL_STATE;
        if (is_usual || self->has_fate[fate])
            keys[count++] = self->fates[fate];
    }
    return count;
}

static pd_label note_on_members(const pd_result *result, const char *statistic)
{
    const size_t count = result->members_per_cell;
    if (count == 1)
        return (pd_label){""};
    size_t left_out = 0;
    for (size_t member = 0; member < result->member_count; member++)
        left_out += pd_member_fate(result, member) >= PD_FATE_NO_INITIAL_STATE;
    const pd_label aside =
        pd_label_print(", without %zu in all that failed or had no start", left_out);
    return pd_label_print("Each cell shows the %s of its %zu members%s", statistic, count,
                          left_out > 0 ? aside.text : "");
}

/* ---- The map of times ---- */

static pd_colour colour_of_time(const grid *self, double time)
{
    const pd_picture_options *options = &self->events->gallery->options;
    if (options->band_count == 0)
        return pd_gradient_colour(self->scale.gradient, pd_axis_fraction(&self->scale.axis, time));
    for (size_t i = 0; i < options->band_count; i++)
        if (time <= options->bands[i])
            return self->bands[i];
    return PD_WHITE;
}

static pd_status colour_by_time(const void *context, size_t cell, pd_colour *colour,
                                pd_error *error)
{
    const grid *self = context;
    outcome found;
    PD_TRY(find_outcome(self->events, cell, &found, error));
    *colour = found.fate == PD_FATE_OK ? colour_of_time(self, found.time)
                                       : self->fates[found.fate].colour;
    return PD_OK;
}

/* Sets the bands' colours and returns the number of their keys. */
static size_t set_up_bands(grid *self, pd_key *keys)
{
    static const pd_colour heyl[] = {0x00a000, 0xe00000, 0x800090, 0x0000f0};
    const pd_picture_options *options = &self->events->gallery->options;
    const size_t count = options->band_count;
    keys[0] = (pd_key){pd_label_print("%s:", self->scale.axis.name.text), 0, PD_KEY_HEADING};
    for (size_t i = 0; i < count; i++) {
        self->bands[i] =
            count == PD_COUNT(heyl)
                ? heyl[i]
                : pd_gradient_colour(options->colormap, ((double)i + 0.5) / (double)count);
        const pd_label limit =
            pd_label_with_unit(pd_label_number(options->bands[i], 12).text, self->scale.axis.unit);
        keys[i + 1] = (pd_key){pd_label_print("≤ %s", limit.text), self->bands[i], PD_KEY_PATCH};
    }
    if (self->extent.most > options->bands[count - 1])
        self->fates[PD_FATE_TIME_REACHED].label =
            pd_label_print("later, or %s", self->events->kind->not_yet);
    self->fates[PD_FATE_CANNOT_FLIP].colour = FORBIDDEN_AMONG_BANDS;
    return count + 1;
}

/* Works on a copy of the grid, since bands alter the fates' keys. */
static pd_status draw_time_map(const grid *surveyed, const char *note, pd_error *error)
{
    grid self = *surveyed;
    const pd_events *events = self.events;
    const pd_picture_options *options = &events->gallery->options;
    const pd_axis axis = pd_event_time_axis(events, self.extent, 0);
    self.scale = (pd_colour_scale){options->colormap, axis,
                                   self.extent.least<axis.from, self.extent.most> axis.to};

    pd_key keys[1 + PD_MAX_BANDS + PD_FATE_COUNT];
    pd_figure figure = {.title = events->kind->title, .caption = note, .keys = keys};
    if (options->band_count > 0)
        figure.key_break = set_up_bands(&self, keys);
    else
        figure.bar = &self.scale;
    figure.key_count = figure.key_break + add_fate_keys(&self, keys + figure.key_break);
    return pd_map_draw(events->gallery, events->times->name, &figure,
                       (pd_cell_colours){colour_by_time, &self}, error);
}

/* ---- The curve of times ---- */

static pd_status colour_behind_curve(const void *context, size_t cell, pd_colour *colour,
                                     pd_error *error)
{
    const grid *self = context;
    outcome found;
    PD_TRY(find_outcome(self->events, cell, &found, error));
    *colour = found.fate == PD_FATE_OK ? PD_WHITE : self->fates[found.fate].colour;
    return PD_OK;
}

static pd_status paint_curve(const void *context, const pd_panel *panel, pd_error *error)
{
    const grid *self = context;
    PD_TRY(pd_map_paint_strip(self->events->gallery, (pd_cell_colours){colour_behind_curve, self},
                              panel, error));
    const size_t count = self->events->result->cell_count;
    pd_pen pen = {.panel = panel,
                  .colour = pd_distinct_colour(0),
                  .line_width = 0.8,
                  .dot_radius = count <= MOST_DOTS ? 1.8 : 0};
    for (size_t cell = 0; cell < count; cell++) {
        outcome found;
        PD_TRY(find_outcome(self->events, cell, &found, error));
        const double up = found.fate == PD_FATE_OK ? pd_axis_fraction(panel->y, found.time) : NAN;
        /* A time of 0 stays in sight, at the foot of a logarithmic axis. */
        pd_pen_move(&pen, ((double)cell + 0.5) / (double)count, up == -INFINITY ? 0 : up);
    }
    pd_pen_lift(&pen);
    return PD_OK;
}

static pd_status draw_time_curve(const grid *surveyed, const char *note, pd_error *error)
{
    grid self = *surveyed;
    const pd_events *events = self.events;
    self.fates[PD_FATE_TIME_REACHED].colour = 0xfbe9a8; /* white is the curve's own ground */
    const pd_axis y = pd_event_time_axis(events, self.extent, 0.05);
    pd_key keys[PD_FATE_COUNT];
    pd_figure figure = pd_plot_figure(events->kind->title, &y, paint_curve, &self);
    figure.x = pd_map_axis(events->gallery, 0);
    figure.caption = note;
    figure.keys = keys;
    figure.key_count = add_fate_keys(&self, keys);
    return pd_gallery_add_figure(events->gallery, events->times->name, &figure, error);
}

/* ---- Basins ---- */

/* The lowest code wins a tie. Members that are still waiting vote for 0. */
static size_t commonest_code(const grid *self, size_t first)
{
    const pd_events *events = self->events;
    const size_t code_count = events->codes->code_count;
    memset(self->votes, 0, (code_count + 1) * sizeof *self->votes);
    for (size_t member = first; member < first + events->result->members_per_cell; member++)
        if (pd_member_fate(events->result, member) < PD_FATE_NO_INITIAL_STATE)
            self->votes[pd_code(events->codes, member)]++;
    size_t winner = 0;
    for (size_t code = 1; code < code_count; code++)
        if (self->votes[code] > self->votes[winner])
            winner = code;
    return winner;
}

static pd_status colour_by_exit(const void *context, size_t cell, pd_colour *colour,
                                pd_error *error)
{
    (void)error;
    const grid *self = context;
    const pd_result *result = self->events->result;
    const size_t first = cell * result->members_per_cell, code = commonest_code(self, first);
    *colour = code > 0 ? pd_distinct_colour(code - 1)
                       : self->fates[fate_without_time(result, first)].colour;
    return PD_OK;
}

static pd_status draw_basins(grid *self, pd_error *error)
{
    const pd_events *events = self->events;
    const pd_variable *codes = events->codes;
    pd_key *keys = pd_result_take(events->result, codes->code_count + PD_FATE_COUNT, sizeof *keys);
    self->votes = pd_result_take(events->result, codes->code_count + 1, sizeof *self->votes);
    if (!keys || !self->votes)
        return pd_out_of_memory(error);
    const size_t exit_count = pd_add_exit_keys(events, PD_KEY_PATCH, keys);
    const pd_label note = note_on_members(events->result, "commonest outcome");
    const pd_figure figure = {.title = "Exit basins",
                              .caption = note.text,
                              .keys = keys,
                              .key_break = exit_count,
                              .key_count = exit_count + add_fate_keys(self, keys + exit_count)};
    return pd_map_draw(events->gallery, codes->name, &figure,
                       (pd_cell_colours){colour_by_exit, self}, error);
}

pd_status pd_draw_event_grid(const pd_events *events, pd_error *error)
{
    grid self = {.events = events};
    PD_TRY(survey(&self, error));
    const pd_label note = note_on_members(events->result, "median");
    PD_TRY(events->result->axis_count > 1 ? draw_time_map(&self, note.text, error)
                                          : draw_time_curve(&self, note.text, error));
    return events->kind->has_basins ? draw_basins(&self, error) : PD_OK;
}
