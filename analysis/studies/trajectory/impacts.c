/* Marks impacts on time axes, plots their impulses, and counts them in the summary. */
#include "analysis/studies/trajectory/impacts.h"

#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"

static const double TICK_LENGTH = 5; /* in points */
enum { MOST_NAMED = 6, MOST_STEMS = 400 };

static pd_status find_lists(const pd_result *result, pd_impacts *impacts, pd_error *error)
{
    PD_TRY(pd_result_require_over(result, "impact_time", "* impact", &impacts->times, error));
    PD_TRY(pd_result_require_over(result, "impact_impulse", "* impact", &impacts->impulses, error));
    return pd_result_require_over(result, "impact_contact", "* impact", &impacts->contacts, error);
}

pd_status pd_find_impacts(const pd_result *result, pd_impacts *impacts, pd_error *error)
{
    *impacts = (pd_impacts){0};
    const int dimension = pd_result_find_dimension(result, "impact");
    if (!pd_result_find(result, "impact_time") && !pd_result_omits(result, "impact_time"))
        return PD_OK;
    PD_TRY(pd_if_kept(
        pd_result_require(result, "impact_count", PD_PER_MEMBER, &impacts->counts, error)));
    if (dimension >= 0 && result->dimensions[dimension].length == 0)
        return PD_OK;
    const pd_status status = find_lists(result, impacts, error);
    if (status == PD_NOT_KEPT)
        impacts->times = NULL;
    impacts->capacity = dimension >= 0 ? result->dimensions[dimension].length : 0;
    return pd_if_kept(status);
}

static size_t count_impacts(const pd_impacts *impacts, size_t member)
{
    return impacts->times ? pd_count_samples(impacts->times, member) : 0;
}

bool pd_selection_has_impacts(const pd_impacts *impacts, const pd_selection *shown)
{
    for (size_t i = 0; i < shown->count; i++)
        if (count_impacts(impacts, shown->members[i]) > 0)
            return true;
    return false;
}

pd_label pd_note_on_impacts(const pd_impacts *impacts, const pd_selection *shown)
{
    const pd_label warning =
        pd_label_print("Impacts after a member's first %zu were not recorded", impacts->capacity);
    const bool omitted = impacts->capacity > 0 && !impacts->times;
    for (size_t i = 0; impacts->counts && !omitted && i < shown->count; i++)
        if (pd_value(impacts->counts, shown->members[i]) > (double)impacts->capacity)
            return pd_label_join(shown->note.text, "\n", warning.text);
    return shown->note;
}

static void draw_vertical(pd_pen *pen, double time, double from, double to)
{
    const double across = pd_axis_fraction(pen->panel->x, time);
    pd_pen_move(pen, across, from);
    pd_pen_move(pen, across, to);
    pd_pen_lift(pen);
}

void pd_mark_impacts(const pd_impacts *impacts, const pd_selection *shown, const pd_panel *panel)
{
    for (size_t i = 0; i < shown->count; i++) {
        const size_t member = shown->members[i], count = count_impacts(impacts, member);
        pd_pen pen = {.panel = panel,
                      .colour = shown->count > 1 ? shown->legend[i].colour : PD_BLACK,
                      .line_width = 0.6};
        for (size_t j = 0; j < count; j++)
            draw_vertical(&pen, pd_value(impacts->times, member * impacts->capacity + j), 0,
                          TICK_LENGTH / panel->box.height);
    }
}

typedef struct {
    const pd_impacts *impacts;
    const pd_selection *shown;
    size_t count;
    size_t named[MOST_NAMED]; /* the contacts that were hit */
    size_t named_count;       /* 0 if impacts are coloured by member */
} stem_plot;

static size_t find_contact(const stem_plot *self, size_t code)
{
    size_t place = 0;
    while (place < self->named_count && self->named[place] != code)
        place++;
    return place;
}

/* Colours a single member's impacts by contact, and returns the number of legend entries; 0 if more
 * than MOST_NAMED contacts were hit. */
static size_t name_contacts(stem_plot *self, pd_legend_entry *legend)
{
    pd_variable *contacts = self->impacts->contacts;
    const size_t first = self->shown->members[0] * self->impacts->capacity;
    for (size_t i = first; i < first + self->count; i++) {
        const size_t code = pd_code(contacts, i), place = find_contact(self, code);
        if (place == MOST_NAMED || code == contacts->code_count)
            return self->named_count = 0;
        self->named[place] = code;
        self->named_count += place == self->named_count;
        legend[place] =
            (pd_legend_entry){pd_plot_label(self->shown->plot, contacts->code_names[code], NULL),
                              pd_distinct_colour(place), PD_LEGEND_DOT};
    }
    return self->named_count;
}

static void paint_stems(const void *context, const pd_panel *panel)
{
    const stem_plot *self = context;
    const pd_impacts *impacts = self->impacts;
    for (size_t i = 0; i < self->shown->count; i++) {
        const size_t first = self->shown->members[i] * impacts->capacity;
        const size_t end = first + count_impacts(impacts, self->shown->members[i]);
        for (size_t at = first; at < end; at++) {
            const pd_colour colour =
                self->named_count
                    ? pd_distinct_colour(find_contact(self, pd_code(impacts->contacts, at)))
                    : self->shown->legend[i].colour;
            const double time = pd_value(impacts->times, at),
                         impulse = pd_value(impacts->impulses, at);
            const bool are_few = self->count <= MOST_STEMS;
            if (are_few)
                draw_vertical(&(pd_pen){.panel = panel, .colour = colour, .line_width = 0.8}, time,
                              pd_axis_fraction(panel->y, 0), pd_axis_fraction(panel->y, impulse));
            pd_pen_plot(
                &(pd_pen){.panel = panel, .colour = colour, .dot_radius = are_few ? 2 : 0.7}, time,
                impulse);
        }
    }
}

pd_status pd_draw_impulses(const pd_impacts *impacts, const pd_selection *shown, pd_error *error)
{
    if (!pd_selection_has_impacts(impacts, shown))
        return PD_OK;
    stem_plot self = {impacts, shown, .count = 0};
    pd_bounds bounds = PD_NO_BOUNDS;
    for (size_t i = 0; i < shown->count; i++) {
        const size_t count = count_impacts(impacts, shown->members[i]);
        const pd_slice impulses =
            pd_slice_part(impacts->impulses, shown->members[i] * impacts->capacity, 1, count);
        pd_bounds_add_series(&bounds, pd_slice_series(&impulses));
        self.count += count;
    }
    pd_axis y = {.name = pd_plot_label(shown->plot, impacts->impulses->name, "impulse"),
                 .unit = "",
                 .to = bounds.most > 0 ? 1.06 * bounds.most : 1};
    pd_apply_limits(shown->plot, impacts->impulses->name, &y);
    pd_legend_entry legend[MOST_NAMED + PD_MOST_SHOWN];
    pd_figure figure = pd_default_figure("Impacts", &y, paint_stems, &self);
    figure.x = pd_time_axis(shown->plot);
    const pd_label note = pd_note_on_impacts(impacts, shown);
    figure.caption = note.text;
    figure.legend = legend;
    figure.legend_count =
        shown->count == 1 ? name_contacts(&self, legend) : pd_selection_legend(shown, legend);
    return pd_save_figure(shown->plot, "impact_impulse", &figure, error);
}

pd_status pd_summarise_impacts(pd_summary *summary, pd_error *error)
{
    pd_impacts impacts;
    PD_TRY(pd_find_impacts(summary->result, &impacts, error));
    if (!impacts.counts)
        return PD_OK;
    const pd_slice counts = pd_slice_of(impacts.counts);
    return pd_summary_add_per_member(summary, "impacts", pd_slice_series(&counts), error);
}
