/* Draws the branches of orbits against the followed quantity, with their changes of stability. */
#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"
#include "analysis/studies/periodic_orbits/figures.h"

/* The panels show the period and one axis of the section, or both axes if the period is fixed; and
 * the largest multiplier. Lists of names have the followed quantity's in that last place. */
enum { PANELS = 3, MULTIPLIER = PANELS - 1, KINDS = 4 };
static const double MARGIN = 0.05;

/* The points of all branches, or the changes of stability. */
typedef struct {
    pd_variable *across, *up[MULTIPLIER], *real, *imag, *stable;
} point_table;

typedef struct {
    const pd_orbit_table *orbits;
    point_table points, changes;
    pd_variable *orbit_of_change, *point_of_change, *kind_of_change;
} diagram;

static double height_of(const point_table *table, size_t panel, size_t index)
{
    if (panel < MULTIPLIER)
        return pd_value(table->up[panel], index);
    const size_t first = index * table->real->lengths[table->real->rank - 1];
    return hypot(pd_value(table->real, first), pd_value(table->imag, first));
}

static pd_colour colour_of_kind(size_t kind)
{
    static const pd_colour colours[KINDS + 1] = {PD_BLACK, 0x8c8c8c, 0xd7191c, 0x7b3294, PD_BLACK};
    return colours[kind < KINDS ? kind : KINDS];
}

/* Extends the line to a point, and goes on from there in the pattern of that point's stability. */
static void extend(pd_pen *pen, const point_table *table, size_t index)
{
    const double x = pd_value(table->across, index), y = height_of(table, pen->panel->index, index);
    const pd_legend_shape pattern =
        pd_value(table->stable, index) == 1 ? PD_LEGEND_LINE : PD_LEGEND_DASHES;
    pd_pen_plot(pen, x, y);
    if (pattern == pen->pattern)
        return;
    pd_pen_lift(pen);
    pen->pattern = pattern;
    pd_pen_plot(pen, x, y);
}

static void paint_branches(const void *context, const pd_panel *panel)
{
    const diagram *self = context;
    const size_t length = self->points.across->lengths[1], changes = self->kind_of_change->count;
    for (size_t orbit = 0, change = 0; orbit < self->orbits->count; orbit++) {
        pd_pen pen = {
            .panel = panel, .colour = pd_orbit_colour(self->orbits, orbit), .line_width = 1.3};
        for (size_t point = 0; point < length; point++) {
            extend(&pen, &self->points, orbit * length + point);
            if (change < changes && pd_value(self->orbit_of_change, change) == (double)orbit + 1 &&
                pd_value(self->point_of_change, change) == (double)point + 1)
                extend(&pen, &self->changes, change++);
        }
        pd_pen_lift(&pen);
    }
    for (size_t i = 0; i < changes; i++) {
        pd_pen mark = {.panel = panel,
                       .colour = colour_of_kind(pd_code(self->kind_of_change, i)),
                       .dot_radius = 2.6};
        pd_pen_plot(&mark, pd_value(self->changes.across, i),
                    height_of(&self->changes, panel->index, i));
    }
}

static pd_status find_table(pd_result *result, const char *prefix, const char *dimensions,
                            const char *const names[PANELS], point_table *table, pd_error *error)
{
    const pd_label indexed = pd_label_print("%s index", dimensions);
    PD_TRY(pd_orbit_variable(result, prefix, names[MULTIPLIER], dimensions, &table->across, error));
    for (size_t i = 0; i < MULTIPLIER; i++)
        PD_TRY(pd_orbit_variable(result, prefix, names[i], dimensions, &table->up[i], error));
    PD_TRY(pd_orbit_variable(result, prefix, "multiplier_real", indexed.text, &table->real, error));
    PD_TRY(pd_orbit_variable(result, prefix, "multiplier_imag", indexed.text, &table->imag, error));
    return pd_orbit_variable(result, prefix, "stable", dimensions, &table->stable, error);
}

static pd_bounds bounds_of(pd_variable *variable)
{
    const pd_slice values = pd_slice_of(variable);
    pd_bounds bounds = PD_NO_BOUNDS;
    pd_bounds_add_series(&bounds, pd_slice_series(&values));
    return bounds;
}

static void set_axes(const diagram *self, const char *const names[PANELS], pd_figure *figure,
                     pd_axis *y)
{
    const pd_plot_context *plot = self->orbits->plot;
    for (size_t panel = 0; panel < PANELS; panel++) {
        pd_bounds bounds = PD_NO_BOUNDS;
        for (size_t i = 0; i < self->points.across->count; i++)
            pd_bounds_add(&bounds, height_of(&self->points, panel, i));
        if (panel < MULTIPLIER) {
            y[panel] = pd_variable_axis(plot, self->points.up[panel]);
            y[panel].name = pd_plot_label(plot, names[panel], NULL);
        } else {
            pd_bounds_add(&bounds, 1.1);
            y[panel] =
                (pd_axis){pd_plot_label(plot, "largest_multiplier", "largest |multiplier|"),
                          .unit = "", .spacing = bounds.most > 10 ? PD_LOGARITHMIC : PD_LINEAR};
        }
        pd_cover_bounds(&y[panel], bounds, MARGIN);
        pd_apply_limits(plot, panel < MULTIPLIER ? names[panel] : "largest_multiplier", &y[panel]);
    }
    figure->x = (pd_axis){pd_plot_label(plot, names[MULTIPLIER], NULL), .unit = ""};
    pd_cover_bounds(&figure->x, bounds_of(self->points.across), MARGIN / 2);
    pd_apply_limits(plot, names[MULTIPLIER], &figure->x);
}

static size_t add_kinds(const diagram *self, pd_legend_entry *legend)
{
    static const char *const words[KINDS] = {"fold", "branch point", "period doubling",
                                             "torus bifurcation"};
    size_t count = 0;
    for (size_t kind = 0; kind < KINDS; kind++)
        if (pd_count_code(self->kind_of_change, 0, self->kind_of_change->count, kind) > 0)
            legend[count++] = (pd_legend_entry){pd_label_print("%s", words[kind]),
                                                colour_of_kind(kind), PD_LEGEND_DOT};
    return count;
}

/* Of the section's two axes, that in which the orbits differ more. By symmetry, one is often 0. */
static const char *livelier_axis(const pd_orbit_table *orbits)
{
    double spans[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        pd_variable *values =
            pd_result_find(orbits->plot->result, pd_label_print("branch_%s", orbits->axes[i]).text);
        const pd_bounds bounds = values ? bounds_of(values) : PD_NO_BOUNDS;
        spans[i] = bounds.most - bounds.least;
    }
    return orbits->axes[spans[0] < 1e-6 * spans[1]];
}

pd_status pd_draw_branches(const pd_orbit_table *orbits, const char *followed, pd_error *error)
{
    pd_result *result = orbits->plot->result;
    diagram self = {.orbits = orbits};
    pd_variable *periods = NULL;
    PD_TRY(pd_orbit_variable(result, "branch_", "period", "orbit point", &periods, error));
    const pd_bounds period = bounds_of(periods);
    const bool is_fixed = period.least == period.most;
    const char *const names[PANELS] = {is_fixed ? orbits->axes[0] : "period",
                                       is_fixed ? orbits->axes[1] : livelier_axis(orbits),
                                       followed};
    PD_TRY(find_table(result, "branch_", "orbit point", names, &self.points, error));
    PD_TRY(find_table(result, "change_", "change", names, &self.changes, error));
    PD_TRY(pd_orbit_variable(result, "change_", "orbit", "change", &self.orbit_of_change, error));
    PD_TRY(pd_orbit_variable(result, "change_", "point", "change", &self.point_of_change, error));
    PD_TRY(pd_orbit_variable(result, "change_", "kind", "change", &self.kind_of_change, error));

    pd_axis y[PANELS];
    pd_legend_entry legend[PD_MOST_NAMED_ORBITS + KINDS];
    pd_figure figure = pd_default_figure("Branches of periodic orbits", y, paint_branches, &self);
    pd_stack_panels(&figure, PANELS);
    set_axes(&self, names, &figure, y);
    figure.subtitle = pd_plot_formula(orbits->plot, pd_result_text(result, "section"));
    figure.caption = "Unstable orbits are dashed. The legend has each orbit's period at the start.";
    figure.legend = legend;
    figure.legend_break = pd_orbit_legend(orbits, PD_LEGEND_LINE, legend);
    figure.legend_count = figure.legend_break + add_kinds(&self, legend + figure.legend_break);
    return pd_save_figure(orbits->plot, "branches", &figure, error);
}
