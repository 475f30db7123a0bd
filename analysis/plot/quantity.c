/* Draws a per-member quantity as dots, a histogram, curves or maps. */
#include "analysis/plot/quantity.h"

#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"

/* The quantity's axis, with ends that cover the given bounds or the user's limits. */
static pd_axis quantity_axis(const pd_plot_quantity *quantity, pd_bounds bounds, double margin)
{
    pd_axis axis = quantity->axis;
    if (quantity->is_main ? pd_apply_user_scale(quantity->plot, quantity->name, axis.spacing, &axis)
                          : pd_apply_limits(quantity->plot, quantity->name, &axis)) {
        axis.floor = 0;
        return axis;
    }
    if (quantity->includes_zero && axis.spacing == PD_LINEAR)
        pd_bounds_add(&bounds, 0);
    pd_cover_bounds(&axis, bounds, margin);
    return axis;
}

pd_label pd_note_on_floor(pd_label note, const pd_axis *axis, pd_bounds bounds)
{
    if (axis->spacing != PD_LOGARITHMIC || !(bounds.least < axis->floor || bounds.least == 0))
        return note;
    const pd_label remark = axis->floor == 0
                                ? (pd_label){"Values of 0 or less are drawn at the axis's end"}
                                : pd_label_print("Values below %s are drawn at it",
                                                 pd_label_number(axis->floor, 3).text);
    return pd_label_join(note.text, "\n", remark.text);
}

/* Allocates a legend with an entry for each part and space for `more`; NULL if memory runs out.
 * `count` receives the number of entries written, which is 0 for a single part. */
static pd_legend_entry *part_legend(const pd_plot_quantity *quantity, pd_legend_shape shape,
                                    size_t more, size_t *count)
{
    pd_legend_entry *legend =
        pd_result_alloc(quantity->plot->result, quantity->part_count + more, sizeof *legend);
    *count = legend && quantity->part_count > 1 ? quantity->part_count : 0;
    for (size_t i = 0; i < *count; i++)
        legend[i] = (pd_legend_entry){quantity->parts[i].name, pd_distinct_colour(i), shape};
    return legend;
}

/* ---- Distributions over the members ---- */

enum { MOST_ROWS = 8, LEAST_BINS = 10, MOST_BINS = 80 };
static const double ROW_PITCH = 16, LEAST_HEIGHT = 36; /* in points */

typedef size_t bin_counts[MOST_BINS];

typedef struct {
    const pd_plot_quantity *quantity;
    size_t member_count;
    pd_bounds bounds;
    pd_axis span; /* of the bins */
    size_t bin_count;
    bin_counts *counts; /* for each part, then for the marked members */
} distribution;

/* One part's values, and the axis along which they are binned. */
typedef struct {
    pd_series values;
    const pd_axis *axis;
    size_t bin_count;
    pd_variable *marks; /* may be NULL */
} binning;

typedef struct {
    size_t infinite, missing, beyond;
} unplotted;

static void count_unplotted(const void *context, size_t first, size_t count, void *partial)
{
    const binning *self = context;
    unplotted *found = partial;
    double values[PD_BLOCK];
    pd_series_read(self->values, first, count, values);
    for (size_t i = 0; i < count; i++) {
        const double along = pd_axis_place(self->axis, values[i]);
        found->infinite += isinf(values[i]) != 0;
        found->missing += isnan(values[i]) != 0;
        found->beyond += isfinite(values[i]) && (along < 0 || along > 1);
    }
}

/* Counts the values, of all parts, that do not appear on the axis. */
static unplotted total_unplotted(const distribution *self, const pd_axis *axis)
{
    unplotted total = {0};
    for (size_t part = 0; part < self->quantity->part_count; part++) {
        unplotted found = {0};
        pd_reduce((pd_reduction){self->member_count, count_unplotted,
                                 &(binning){self->quantity->parts[part].values, .axis = axis},
                                 pd_add_counts},
                  &found, sizeof found);
        pd_add_counts(&total, &found, sizeof found);
    }
    return total;
}

static pd_label describe(const distribution *self, const pd_axis *axis)
{
    const size_t part_count = self->quantity->part_count;
    const unplotted found = total_unplotted(self, axis);
    pd_label note =
        pd_label_print("%zu member%s", self->member_count, self->member_count == 1 ? "" : "s");
    if (found.missing > 0)
        note = pd_label_print("%s; no value: %zu of %zu", note.text, found.missing,
                              self->member_count * part_count);
    const char *infinite = self->quantity->missing[PD_MISSING_INFINITE].label.text;
    if (found.infinite > 0)
        note = pd_label_print("%s; %s: %zu", note.text, infinite[0] ? infinite : "infinite",
                              found.infinite);
    if (found.beyond > 0)
        note = pd_label_print("%s; outside the range: %zu", note.text, found.beyond);
    return pd_note_on_floor(note, axis, self->bounds);
}

/* ---- A few members ---- */

static void paint_dots(const void *context, const pd_panel *panel)
{
    const distribution *self = context;
    for (size_t member = 0; member < self->member_count; member++) {
        const double up = ((double)member + 0.5) / (double)self->member_count;
        pd_pen rule = {.panel = panel, .colour = 0xd9d9d9, .line_width = 0.6};
        pd_pen_move(&rule, 0, up);
        pd_pen_move(&rule, 1, up);
        pd_pen_lift(&rule);
        for (size_t part = 0; part < self->quantity->part_count; part++) {
            pd_pen pen = {.panel = panel, .colour = pd_distinct_colour(part), .dot_radius = 3};
            const double value = pd_series_at(self->quantity->parts[part].values, member);
            pd_pen_move(&pen, pd_axis_place(panel->x, value), up);
        }
    }
}

/* Writes a single member's values into the legend. */
static size_t write_values(const pd_plot_quantity *quantity, pd_legend_entry *legend)
{
    for (size_t i = 0; i < quantity->part_count; i++) {
        const pd_part *part = &quantity->parts[i];
        const double value = pd_series_at(part->values, 0);
        const pd_label amount = isfinite(value)
                                    ? pd_label_amount(value, 6, quantity->axis.unit)
                                    : pd_label_print("%s", isnan(value) ? "no value" : "infinite");
        legend[i] = (pd_legend_entry){pd_label_join(part->name.text, ": ", amount.text),
                                      pd_distinct_colour(i), PD_LEGEND_DOT};
    }
    return quantity->part_count;
}

static void set_up_dots(const distribution *self, pd_figure *figure, pd_axis *y,
                        pd_legend_entry *legend)
{
    static const double numbers[MOST_ROWS] = {0, 1, 2, 3, 4, 5, 6, 7};
    *y = (pd_axis){.unit = "", .spacing = PD_NO_TICKS};
    if (self->member_count == 1)
        figure->legend_count = write_values(self->quantity, legend);
    else
        *y = (pd_axis){.name = {"member"},
                       .unit = "",
                       .spacing = PD_LISTED,
                       .listed = numbers,
                       .listed_count = self->member_count};
    figure->x = quantity_axis(self->quantity, self->bounds, 0.06);
    figure->height = fmax(LEAST_HEIGHT, ROW_PITCH * (double)(self->member_count + 1));
    figure->paint = paint_dots;
}

/* ---- Many members ---- */

static bool shows_marks(const pd_plot_quantity *quantity)
{
    return quantity->marks && quantity->part_count == 1;
}

/* The partial result is the histogram of all members, followed by that of the marked members if
 * there are marks. */
static void sort_into_bins(const void *context, size_t first, size_t count, void *partial)
{
    const binning *self = context;
    bin_counts *counts = partial;
    double values[PD_BLOCK];
    pd_series_read(self->values, first, count, values);
    for (size_t i = 0; i < count; i++) {
        const double along = pd_axis_place(self->axis, values[i]);
        if (!(along >= 0 && along <= 1))
            continue;
        const size_t bin =
            along < 1 ? (size_t)(along * (double)self->bin_count) : self->bin_count - 1;
        counts[0][bin]++;
        if (self->marks)
            counts[1][bin] += pd_value(self->marks, first + i) == 1;
    }
}

/* Returns the greatest count. */
static size_t fill_bins(distribution *self)
{
    const pd_plot_quantity *quantity = self->quantity;
    size_t most = 0;
    for (size_t part = 0; part < quantity->part_count; part++) {
        const binning rule = {quantity->parts[part].values, &self->span, self->bin_count,
                              shows_marks(quantity) ? quantity->marks : NULL};
        pd_reduce((pd_reduction){self->member_count, sort_into_bins, &rule, pd_add_counts},
                  &self->counts[part], (rule.marks ? 2 : 1) * sizeof(bin_counts));
        for (size_t bin = 0; bin < self->bin_count; bin++)
            most = self->counts[part][bin] > most ? self->counts[part][bin] : most;
    }
    return most;
}

/* A bin's lower edge as a fraction of the panel, whose axis may extend beyond the bins. */
static double edge_of(const distribution *self, const pd_panel *panel, size_t bin)
{
    const double from = pd_axis_fraction(panel->x, self->span.from);
    const double to = pd_axis_fraction(panel->x, self->span.to);
    return from + (to - from) * (double)bin / (double)self->bin_count;
}

static void fill_bars(const distribution *self, const pd_panel *panel, size_t row, double opacity)
{
    const pd_box box = panel->box;
    cairo_t *cairo = panel->canvas->cairo;
    for (size_t bin = 0; bin < self->bin_count; bin++) {
        const double left = edge_of(self, panel, bin), right = edge_of(self, panel, bin + 1);
        const double up = pd_axis_fraction(panel->y, (double)self->counts[row][bin]);
        cairo_rectangle(cairo, box.x + left * box.width, box.y + box.height,
                        (right - left) * box.width, -up * box.height);
    }
    pd_canvas_tint(panel->canvas, pd_distinct_colour(row), opacity);
}

/* Empty bins get no outline, since the parts' outlines would hide each other along the baseline. */
static void outline_bars(const distribution *self, const pd_panel *panel, size_t row)
{
    pd_pen pen = {.panel = panel, .colour = pd_distinct_colour(row), .line_width = 1};
    for (size_t bin = 0, before = 0; bin <= self->bin_count; bin++) {
        const size_t count = bin < self->bin_count ? self->counts[row][bin] : 0;
        const double edge = edge_of(self, panel, bin);
        if (before > 0 || count > 0) {
            pd_pen_move(&pen, edge, pd_axis_fraction(panel->y, (double)before));
            pd_pen_move(&pen, edge, pd_axis_fraction(panel->y, (double)count));
        }
        if (count == 0)
            pd_pen_lift(&pen);
        before = count;
    }
}

static void paint_bars(const void *context, const pd_panel *panel)
{
    const distribution *self = context;
    const size_t count = self->quantity->part_count;
    for (size_t row = 0; row < count + shows_marks(self->quantity); row++)
        fill_bars(self, panel, row, count > 1 ? 0.3 : 1);
    for (size_t row = 0; count > 1 && row < count; row++)
        outline_bars(self, panel, row);
}

static void set_up_bars(distribution *self, pd_figure *figure, pd_axis *y, pd_legend_entry *legend)
{
    const pd_plot_quantity *quantity = self->quantity;
    const double values = (double)(self->member_count * quantity->part_count);
    self->bin_count = (size_t)fmin(
        fmax(1.5 * sqrt(values), LEAST_BINS * (double)quantity->part_count), MOST_BINS);
    self->span = quantity_axis(quantity, self->bounds, 0);
    *y = (pd_axis){.name = {"members"}, .unit = "", .to = 1.06 * fmax((double)fill_bins(self), 4)};
    figure->x = quantity_axis(quantity, self->bounds, 0.03);
    if (shows_marks(quantity)) {
        legend[0] = (pd_legend_entry){pd_label_print("%s", quantity->unmarked),
                                      pd_distinct_colour(0), PD_LEGEND_PATCH};
        legend[1] = (pd_legend_entry){pd_label_print("%s", quantity->marked), pd_distinct_colour(1),
                                      PD_LEGEND_PATCH};
        size_t counts[2] = {0};
        for (size_t bin = 0; bin < self->bin_count; bin++) {
            counts[0] += self->counts[0][bin] - self->counts[1][bin];
            counts[1] += self->counts[1][bin];
        }
        figure->legend_count = pd_prune_legend(legend, counts, PD_COUNT(counts));
    }
}

pd_status pd_draw_distribution(const pd_plot_quantity *quantity, const char *name, pd_error *error)
{
    pd_result *result = quantity->plot->result;
    distribution self = {
        .quantity = quantity, .member_count = result->member_count, .bounds = PD_NO_BOUNDS};
    const bool are_few = self.member_count <= MOST_ROWS;
    pd_axis y = {0};
    pd_figure figure = pd_default_figure(quantity->title, &y, paint_bars, &self);
    pd_legend_entry *legend =
        part_legend(quantity, are_few ? PD_LEGEND_DOT : PD_LEGEND_PATCH, 1, &figure.legend_count);
    self.counts = pd_result_alloc(result, quantity->part_count + 1, sizeof *self.counts);
    if (!legend || !self.counts)
        return pd_out_of_memory(error);
    for (size_t part = 0; part < quantity->part_count; part++)
        pd_bounds_add_series(&self.bounds, quantity->parts[part].values);
    if (are_few)
        set_up_dots(&self, &figure, &y, legend);
    else
        set_up_bars(&self, &figure, &y, legend);
    const pd_label note = describe(&self, &figure.x);
    figure.subtitle = quantity->subtitle;
    figure.caption = note.text;
    figure.legend = legend;
    return pd_save_figure(quantity->plot, name, &figure, error);
}

/* ---- Over a grid ---- */

static pd_cell_values cells_of(const pd_plot_quantity *quantity, size_t part)
{
    pd_cell_values cells = pd_cells_of(quantity->plot, quantity->parts[part].values);
    for (size_t i = 0; i < PD_MISSING_COUNT; i++)
        if (quantity->missing[i].label.text[0])
            cells.missing[i] = quantity->missing[i];
    return cells;
}

/* The caption on medians; empty if the quantity has one value for each cell. */
static pd_label note_on_medians(const pd_plot_quantity *quantity)
{
    pd_result *result = quantity->plot->result;
    return quantity->parts->values.count > result->cell_count ? pd_note_on_members(result, "median")
                                                              : (pd_label){""};
}

static pd_status draw_map(const pd_plot_quantity *quantity, size_t index, const char *name,
                          pd_error *error)
{
    const pd_part *part = &quantity->parts[index];
    pd_cell_values cells = cells_of(quantity, index);
    pd_cells_scan(&cells);
    pd_cells_set_scale(&cells, quantity_axis(quantity, cells.bounds, 0));
    pd_legend_entry legend[PD_MISSING_COUNT];
    const pd_label note = note_on_medians(quantity);
    const pd_figure figure = {.title = quantity->title,
                              .subtitle = part->name.text[0] ? part->name.text : quantity->subtitle,
                              .caption = note.text,
                              .bar = &cells.scale,
                              .legend = legend,
                              .legend_count = pd_cells_legend(&cells, legend)};
    const pd_label stem = quantity->part_count > 1 ? pd_label_print("%s.%s", name, part->tag.text)
                                                   : pd_label_print("%s", name);
    return pd_map_draw(quantity->plot, stem.text, &figure, pd_cells_by_scale(&cells), error);
}

/* Only the first part's missing cells are shaded. Those of other parts are gaps in their curves. */
static void paint_curves(const void *context, const pd_panel *panel)
{
    const pd_plot_quantity *quantity = context;
    for (size_t i = 0; i < quantity->part_count; i++) {
        const pd_cell_values cells = cells_of(quantity, i);
        if (i == 0)
            pd_cells_paint_background(&cells, panel);
        pd_cells_paint_curve(&cells, panel, pd_distinct_colour(i));
    }
}

static pd_status draw_curves(const pd_plot_quantity *quantity, const char *name, pd_error *error)
{
    pd_cell_values first = cells_of(quantity, 0);
    pd_cells_scan(&first);
    pd_cell_values all = first;
    for (size_t i = 1; i < quantity->part_count; i++) {
        all.values = quantity->parts[i].values;
        pd_cells_scan(&all);
    }
    const pd_axis y = quantity_axis(quantity, all.bounds, 0.05);
    const pd_label note = pd_note_on_floor(note_on_medians(quantity), &y, all.bounds);
    pd_figure figure = pd_default_figure(quantity->title, &y, paint_curves, quantity);
    pd_legend_entry *legend =
        part_legend(quantity, PD_LEGEND_LINE, PD_MISSING_COUNT, &figure.legend_break);
    if (!legend)
        return pd_out_of_memory(error);
    figure.x = first.sweep.axis;
    figure.subtitle = quantity->subtitle;
    figure.caption = note.text;
    figure.legend = legend;
    figure.legend_count =
        figure.legend_break + pd_cells_background_legend(&first, legend + figure.legend_break);
    return pd_save_figure(quantity->plot, name, &figure, error);
}

pd_status pd_draw_quantity(const pd_plot_quantity *quantity, const char *name, pd_error *error)
{
    const size_t axis_count = quantity->plot->result->axis_count;
    if (axis_count < 2)
        return (axis_count == 0 ? pd_draw_distribution : draw_curves)(quantity, name, error);
    for (size_t i = 0; i < quantity->part_count; i++)
        PD_TRY(draw_map(quantity, i, name, error));
    return PD_OK;
}
