#include "analysis/plots/cells.h"

#include <string.h>

#include "analysis/drawing/pen.h"

enum { MOST_DOTS = 128 };

pd_cells pd_cells_of(const pd_gallery *gallery, pd_series values)
{
    pd_cells cells = {.gallery = gallery, .values = values, .extent = PD_NO_EXTENT};
    for (pd_fate fate = PD_FATE_TIME_REACHED; fate < PD_FATE_COUNT; fate++)
        cells.blanks[fate] = pd_fate_key(fate);
    return cells;
}

static pd_series values_in(const pd_cells *cells, size_t cell)
{
    pd_series members = cells->values;
    members.count = members.count == cells->gallery->result->cell_count
                        ? 1
                        : cells->gallery->result->members_per_cell;
    members.first += cell * members.count;
    return members;
}

pd_status pd_cells_value(const pd_cells *cells, size_t cell, double *value, pd_error *error)
{
    const pd_series members = values_in(cells, cell);
    if (members.count == 1) {
        *value = pd_series_at(members, 0);
        return PD_OK;
    }
    size_t present = 0;
    return pd_quantiles(members, (double[]){0.5}, 1, value, &present, error);
}

/* If the members disagree, a wait that may yet end says most, and a failure says more than a
 * missing start. */
static size_t why_blank(const pd_cells *cells, size_t cell, double value)
{
    static const pd_fate precedence[] = {PD_FATE_TIME_REACHED, PD_FATE_CANNOT_FLIP, PD_FATE_FAILED,
                                         PD_FATE_NO_INITIAL_STATE};
    if (value == INFINITY && cells->blanks[PD_BLANK_INFINITE].label.text[0])
        return PD_BLANK_INFINITE;
    const pd_result *result = cells->gallery->result;
    unsigned seen = 0;
    for (size_t i = 0; i < result->members_per_cell; i++)
        seen |= 1U << pd_member_fate(result, cell * result->members_per_cell + i);
    for (size_t i = 0; i < PD_COUNT(precedence); i++)
        if (seen >> precedence[i] & 1)
            return precedence[i];
    return PD_FATE_FAILED;
}

pd_colour pd_cells_blank_colour(const pd_cells *cells, size_t cell, double value)
{
    return cells->blanks[why_blank(cells, cell, value)].colour;
}

pd_status pd_cells_survey(pd_cells *cells, pd_error *error)
{
    for (size_t cell = 0; cell < cells->gallery->result->cell_count; cell++) {
        double value = NAN;
        PD_TRY(pd_cells_value(cells, cell, &value, error));
        pd_extent_add(&cells->extent, value);
        if (!isfinite(value))
            cells->is_listed[why_blank(cells, cell, value)] = true;
    }
    return PD_OK;
}

/* ---- Maps ---- */

void pd_cells_set_scale(pd_cells *cells, pd_axis axis)
{
    cells->scale = (pd_colour_scale){.gradient = cells->gallery->options.colormap, .axis = axis};
    cells->scale.clips_below = cells->extent.least < axis.from;
    cells->scale.clips_above = cells->extent.most > axis.to;
}

static pd_status colour_by_scale(const void *context, size_t cell, pd_shade *shade, pd_error *error)
{
    const pd_cells *cells = context;
    double value = NAN;
    PD_TRY(pd_cells_value(cells, cell, &value, error));
    *shade = isfinite(value) ? pd_gradient_shade(cells->scale.gradient,
                                                 pd_axis_fraction(&cells->scale.axis, value))
                             : pd_shade_of(pd_cells_blank_colour(cells, cell, value));
    return PD_OK;
}

pd_cell_colours pd_cells_by_scale(const pd_cells *cells)
{
    return (pd_cell_colours){colour_by_scale, cells};
}

size_t pd_cells_add_keys(const pd_cells *cells, pd_key *keys)
{
    size_t count = 0;
    for (size_t i = 0; i < PD_BLANK_COUNT; i++)
        if (cells->is_listed[i])
            keys[count++] = cells->blanks[i];
    return count;
}

typedef struct {
    const pd_cells *cells;
    const pd_key *keys;
} kinds;

/* A median between two members' kinds stands for the later, not for a kind that lies between. */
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

static pd_status colour_by_kind(const void *context, size_t cell, pd_shade *shade, pd_error *error)
{
    const kinds *self = context;
    double value = NAN;
    PD_TRY(pd_cells_value(self->cells, cell, &value, error));
    *shade = pd_shade_of(isfinite(value)
                             ? self->keys[kind_at(values_in(self->cells, cell), value)].colour
                             : pd_cells_blank_colour(self->cells, cell, value));
    return PD_OK;
}

pd_status pd_draw_kinds(pd_gallery *gallery, const char *name, pd_figure figure, pd_cells *cells,
                        pd_error *error)
{
    pd_key *keys = pd_result_take(gallery->result, figure.key_count + PD_BLANK_COUNT, sizeof *keys);
    if (!keys)
        return pd_out_of_memory(error);
    PD_TRY(pd_cells_survey(cells, error));
    figure.keys = memcpy(keys, figure.keys, figure.key_count * sizeof *keys);
    figure.key_count += pd_cells_add_keys(cells, keys + figure.key_count);
    return pd_map_draw(gallery, name, &figure,
                       (pd_cell_colours){colour_by_kind, &(kinds){cells, keys}}, error);
}

/* ---- Curves ---- */

/* White is the curve's own ground. */
static pd_colour as_shading(pd_colour colour)
{
    return colour == PD_WHITE ? 0xfbe9a8 : colour;
}

static pd_status colour_of_ground(const void *context, size_t cell, pd_shade *shade,
                                  pd_error *error)
{
    double value = NAN;
    PD_TRY(pd_cells_value(context, cell, &value, error));
    *shade = pd_shade_of(isfinite(value) ? PD_WHITE
                                         : as_shading(pd_cells_blank_colour(context, cell, value)));
    return PD_OK;
}

pd_status pd_cells_paint_ground(const pd_cells *cells, const pd_panel *panel, pd_error *error)
{
    return pd_map_paint_strip(cells->gallery, (pd_cell_colours){colour_of_ground, cells}, panel,
                              error);
}

size_t pd_cells_add_ground_keys(const pd_cells *cells, pd_key *keys)
{
    const size_t count = pd_cells_add_keys(cells, keys);
    for (size_t i = 0; i < count; i++)
        keys[i].colour = as_shading(keys[i].colour);
    return count;
}

pd_status pd_cells_paint_curve(const pd_cells *cells, const pd_panel *panel, pd_colour colour,
                               pd_error *error)
{
    const size_t count = cells->gallery->result->cell_count;
    pd_pen pen = {.panel = panel,
                  .colour = colour,
                  .line_width = 0.8,
                  .dot_radius = count <= MOST_DOTS ? 1.8 : 0};
    for (size_t cell = 0; cell < count; cell++) {
        double value = NAN;
        PD_TRY(pd_cells_value(cells, cell, &value, error));
        pd_pen_move(&pen, ((double)cell + 0.5) / (double)count,
                    isfinite(value) ? pd_axis_place(panel->y, value) : NAN);
    }
    pd_pen_lift(&pen);
    return PD_OK;
}

pd_label pd_note_on_members(const pd_result *result, const char *statistic)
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
