/* Reduces members to cells, and colours the cells or draws them as a curve. */
#include "analysis/plot/cells.h"

#include <string.h>

#include "analysis/drawing/pen.h"
#include "base/integer.h"

enum { MOST_DOTS = 128 };

pd_cell_values pd_cells_of(const pd_plot_context *plot, pd_series values)
{
    pd_cell_values cells = {.plot = plot, .values = values, .bounds = PD_NO_BOUNDS};
    for (pd_member_status status = PD_STATUS_TIME_REACHED; status < PD_STATUS_COUNT; status++)
        cells.missing[status] = pd_status_legend(status);
    if (plot->result->axis_count == 1)
        cells.sweep = pd_sweep_along(plot, 0);
    return cells;
}

static pd_series values_in(const pd_cell_values *cells, size_t cell)
{
    pd_series members = cells->values;
    members.count = members.count == cells->plot->result->cell_count
                        ? 1
                        : cells->plot->result->members_per_cell;
    members.first += cell * members.count;
    return members;
}

void pd_cells_read(const pd_cell_values *cells, size_t first, size_t count, double *values)
{
    if (values_in(cells, first).count == 1) {
        pd_series_read(cells->values, first, count, values);
        return;
    }
    pd_error error;
    for (size_t i = 0, present = 0; i < count; i++)
        if (pd_quantiles(values_in(cells, first + i), (double[]){0.5}, 1, &values[i], &present,
                         &error) != PD_OK) {
            pd_result_set_problem(cells->plot->result, pd_no_memory);
            values[i] = NAN;
        }
}

/* Why a member whose status is ok lacks a value. In a partial result, that value awaits a later
 * pass. */
static pd_member_status reason_despite_ok(const pd_result *result)
{
    return result->is_partial ? PD_STATUS_UNFINISHED : PD_STATUS_FAILED;
}

/* The reason that a cell of several members is missing: the first status in `precedence` that any
 * member has. */
static pd_member_status status_of_cell(const pd_result *result, size_t cell)
{
    static const pd_member_status precedence[] = {PD_STATUS_TIME_REACHED, PD_STATUS_CANNOT_FLIP,
                                                  PD_STATUS_UNFINISHED, PD_STATUS_FAILED,
                                                  PD_STATUS_NO_INITIAL_STATE};
    unsigned seen = 0;
    for (size_t i = 0; i < result->members_per_cell; i++)
        seen |= 1U << pd_status_of_member(result, cell * result->members_per_cell + i);
    for (size_t i = 0; i < PD_COUNT(precedence); i++)
        if (seen >> precedence[i] & 1)
            return precedence[i];
    return reason_despite_ok(result);
}

/* Whether most of a cell's members that have no finite value have the status ok. */
static bool is_mostly_ok(const pd_cell_values *cells, size_t cell)
{
    const pd_result *result = cells->plot->result;
    const pd_series values = values_in(cells, cell);
    const size_t first = cell * result->members_per_cell;
    long lead = 0;
    for (size_t i = 0; i < result->members_per_cell; i++)
        if (pd_series_at(values, i % values.count) == INFINITY)
            lead += pd_status_of_member(result, first + i) == PD_STATUS_OK ? 1 : -1;
    return lead > 0;
}

/* Gives each cell the reason that it is missing, or PD_STATUS_OK if it has a finite value. */
static void find_missing(const pd_cell_values *cells, size_t first, size_t count,
                         const double *values, unsigned char *missing)
{
    const pd_result *result = cells->plot->result;
    if (result->members_per_cell == 1) {
        double statuses[PD_BLOCK];
        const double despite_ok = reason_despite_ok(result);
        pd_values(result->status, first, count, statuses);
        for (size_t i = 0; i < count; i++) {
            const double known =
                statuses[i] >= 0 && statuses[i] < PD_STATUS_COUNT ? statuses[i] : PD_STATUS_FAILED;
            const double reason = known >= 1 ? known : despite_ok;
            statuses[i] = fabs(values[i]) < INFINITY ? PD_STATUS_OK : reason;
        }
        for (size_t i = 0; i < count; i++)
            missing[i] = (unsigned char)statuses[i];
    } else {
        for (size_t i = 0; i < count; i++)
            missing[i] = (unsigned char)(isfinite(values[i]) ? PD_STATUS_OK
                                                             : status_of_cell(result, first + i));
    }
    for (size_t i = 0; cells->missing[PD_MISSING_INFINITE].label.text[0] && i < count; i++)
        if (values[i] == INFINITY && (!cells->is_infinite_if_ok || is_mostly_ok(cells, first + i)))
            missing[i] = PD_MISSING_INFINITE;
}

void pd_cells_shade_missing(const pd_cell_values *cells, size_t first, size_t count,
                            const double *values, pd_shade *shades)
{
    unsigned char missing[PD_BLOCK];
    pd_shade palette[PD_MISSING_COUNT];
    for (size_t i = 0; i < PD_MISSING_COUNT; i++)
        palette[i] = pd_shade_of(cells->missing[i].colour);
    find_missing(cells, first, count, values, missing);
    for (size_t i = 0; i < count; i++)
        if (missing[i] != PD_STATUS_OK)
            shades[i] = palette[missing[i]];
}

typedef struct {
    pd_bounds bounds;
    unsigned missing; /* a bit for each reason that occurs */
} cell_scan;

static void scan_block(const void *cells, size_t first, size_t count, void *partial)
{
    double values[PD_BLOCK];
    unsigned char missing[PD_BLOCK];
    cell_scan found = *(cell_scan *)partial;
    pd_cells_read(cells, first, count, values);
    find_missing(cells, first, count, values, missing);
    for (size_t i = 0; i < count; i++) {
        pd_bounds_add(&found.bounds, values[i]);
        found.missing |= 1U << missing[i];
    }
    *(cell_scan *)partial = found;
}

static void combine_scans(void *total, const void *partial, size_t bytes)
{
    (void)bytes;
    pd_bounds_join(&((cell_scan *)total)->bounds, ((const cell_scan *)partial)->bounds);
    ((cell_scan *)total)->missing |= ((const cell_scan *)partial)->missing;
}

void pd_cells_scan(pd_cell_values *cells)
{
    cell_scan found = {.bounds = cells->bounds};
    pd_reduce((pd_reduction){cells->plot->result->cell_count, scan_block, cells, combine_scans},
              &found, sizeof found);
    cells->bounds = found.bounds;
    for (size_t i = PD_STATUS_OK + 1; i < PD_MISSING_COUNT; i++)
        cells->occurs[i] |= found.missing >> i & 1;
}

/* ---- Maps ---- */

void pd_cells_set_scale(pd_cell_values *cells, pd_axis axis)
{
    axis = pd_colour_axis_for(cells->plot->taker, axis);
    cells->scale = (pd_colour_scale){.gradient = cells->plot->options.colormap, .axis = axis};
    cells->scale.clips_below = cells->bounds.least < axis.from;
    cells->scale.clips_above = cells->bounds.most > axis.to;
    cells->table = pd_result_alloc(cells->plot->result, 1, sizeof *cells->table);
    if (cells->table)
        pd_bin_table_init(cells->table, &axis, PD_COLORMAP_LENGTH);
}

static void colour_by_scale(const void *context, size_t first, size_t count, pd_shade *shades)
{
    const pd_cell_values *cells = context;
    double values[PD_BLOCK];
    pd_cells_read(cells, first, count, values);
    if (cells->table)
        pd_shade_values(cells->scale.gradient, cells->table, values, count, shades);
    pd_cells_shade_missing(cells, first, count, values, shades);
}

pd_cell_colours pd_cells_by_scale(const pd_cell_values *cells)
{
    return (pd_cell_colours){colour_by_scale, cells};
}

size_t pd_cells_legend(const pd_cell_values *cells, pd_legend_entry *legend)
{
    size_t count = 0;
    for (size_t i = 0; i < PD_MISSING_COUNT; i++)
        if (cells->occurs[i])
            legend[count++] = cells->missing[i];
    return count;
}

typedef struct {
    const pd_cell_values *cells;
    const pd_legend_entry *legend;
} kind_colours;

/* The least of the members' categories that is >= the median. An interpolated median could name a
 * category that no member has. */
static size_t kind_at(pd_series members, double median)
{
    double kind = INFINITY;
    for (size_t i = 0; i < members.count; i++) {
        const double value = pd_series_at(members, i);
        if (value >= median && value < kind)
            kind = value;
    }
    return (size_t)(isfinite(kind) ? kind : median); /* a second reading may have failed */
}

/* pd_cells_read, with categories in place of medians. */
static void read_kinds(const pd_cell_values *cells, size_t first, size_t count, double *kinds)
{
    pd_cells_read(cells, first, count, kinds);
    for (size_t i = 0; values_in(cells, first).count > 1 && i < count; i++)
        if (isfinite(kinds[i]))
            kinds[i] = (double)kind_at(values_in(cells, first + i), kinds[i]);
}

static void colour_by_kind(const void *context, size_t first, size_t count, pd_shade *shades)
{
    const kind_colours *self = context;
    double kinds[PD_BLOCK];
    read_kinds(self->cells, first, count, kinds);
    for (size_t i = 0; i < count; i++)
        if (isfinite(kinds[i]))
            shades[i] = pd_shade_of(self->legend[(size_t)kinds[i]].colour);
    pd_cells_shade_missing(self->cells, first, count, kinds, shades);
}

static void count_kinds(const void *cells, size_t first, size_t count, void *partial)
{
    double kinds[PD_BLOCK];
    read_kinds(cells, first, count, kinds);
    for (size_t i = 0; i < count; i++)
        if (isfinite(kinds[i]))
            ((size_t *)partial)[(size_t)kinds[i]]++;
}

pd_status pd_draw_kinds(pd_plot_context *plot, const char *name, pd_figure figure,
                        pd_cell_values *cells, pd_error *error)
{
    const kind_colours colours = {cells, figure.legend};
    const size_t kind_count = figure.legend_count;
    size_t *counts = pd_result_alloc(plot->result, kind_count, sizeof *counts);
    pd_legend_entry *legend =
        pd_result_alloc(plot->result, kind_count + PD_MISSING_COUNT, sizeof *legend);
    if (!counts || !legend)
        return pd_out_of_memory(error);
    pd_cells_scan(cells);
    pd_reduce((pd_reduction){plot->result->cell_count, count_kinds, cells, pd_add_counts}, counts,
              kind_count * sizeof *counts);
    figure.legend = memcpy(legend, figure.legend, kind_count * sizeof *legend);
    figure.legend_count = pd_prune_legend(legend, counts, kind_count);
    figure.legend_break = legend[0].shape == PD_LEGEND_HEADING ? figure.legend_count : 0;
    figure.legend_count += pd_cells_legend(cells, legend + figure.legend_count);
    return pd_map_draw(plot, name, &figure, (pd_cell_colours){colour_by_kind, &colours}, error);
}

/* ---- Curves ---- */

/* The panel itself is white, so a reason whose colour is white is shaded pale yellow. */
static pd_colour as_shading(pd_colour colour)
{
    return colour == PD_WHITE ? 0xfbe9a8 : colour;
}

static void colour_of_background(const void *cells, size_t first, size_t count, pd_shade *shades)
{
    double values[PD_BLOCK];
    pd_cells_read(cells, first, count, values);
    pd_cells_shade_missing(cells, first, count, values, shades);
    for (size_t i = 0; i < count; i++)
        shades[i] =
            pd_shade_of(isfinite(values[i]) ? PD_WHITE : as_shading(pd_nearest_colour(shades[i])));
}

/* Each listed value's shading reaches halfway to its neighbours. */
static void shade_listed(const pd_cell_values *cells, const pd_panel *panel)
{
    const pd_sweep_point *points = cells->sweep.points, *last = points + cells->sweep.count - 1;
    const pd_box box = panel->box;
    for (const pd_sweep_point *at = points; at <= last; at++) {
        const double left = at > points ? fmin(fmax((at[-1].across + at->across) / 2, 0), 1) : 0;
        pd_shade shade = {0};
        colour_of_background(cells, at->index, 1, &shade);
        /* The next value paints over the rest, so that no seams show. */
        pd_canvas_fill(panel->canvas,
                       (pd_box){box.x + left * box.width, box.y, box.width, box.height},
                       pd_nearest_colour(shade));
    }
}

void pd_cells_paint_background(const pd_cell_values *cells, const pd_panel *panel)
{
    if (cells->sweep.points)
        shade_listed(cells, panel);
    else
        pd_map_paint_strip(cells->plot, (pd_cell_colours){colour_of_background, cells},
                           cells->sweep.cells, panel);
}

size_t pd_cells_background_legend(const pd_cell_values *cells, pd_legend_entry *legend)
{
    const size_t count = pd_cells_legend(cells, legend);
    for (size_t i = 0; i < count; i++)
        legend[i].colour = as_shading(legend[i].colour);
    return count;
}

void pd_cells_paint_curve(const pd_cell_values *cells, const pd_panel *panel, pd_colour colour)
{
    const size_t count = cells->plot->result->cell_count;
    pd_pen pen = {.panel = panel,
                  .colour = colour,
                  .line_width = 0.8,
                  .dot_radius = count <= MOST_DOTS ? 1.8 : 0};
    /* Listed values may be in any order, and so are read one at a time. */
    const size_t block = cells->sweep.points ? 1 : PD_BLOCK;
    for (size_t rank = 0; rank < count; rank += block) {
        double values[PD_BLOCK];
        const size_t first = pd_sweep_point_at(&cells->sweep, rank).index;
        const size_t length = pd_least(count - rank, block);
        pd_cells_read(cells, first, length, values);
        for (size_t i = 0; i < length; i++)
            pd_pen_move(&pen, pd_sweep_across(&cells->sweep, first + i),
                        isfinite(values[i]) ? pd_axis_place(panel->y, values[i]) : NAN);
    }
    pd_pen_lift(&pen);
}

pd_label pd_note_on_members(pd_result *result, const char *statistic)
{
    const size_t count = result->members_per_cell;
    if (count == 1)
        return (pd_label){""};
    const pd_status_counts statuses = pd_count_statuses(result);
    const size_t left_out = statuses.of[PD_STATUS_NO_INITIAL_STATE] + statuses.of[PD_STATUS_FAILED];
    const pd_label aside =
        pd_label_print(", without %zu in all that failed or had no start", left_out);
    const bool is_whole = statuses.of[PD_STATUS_UNFINISHED] == 0;
    return pd_label_print("Each cell shows the %s of %sits %zu members%s", statistic,
                          is_whole ? "" : "the finished among ", count,
                          left_out > 0 ? aside.text : "");
}
