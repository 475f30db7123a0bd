/* Draws orbits in a plane: where they cross the section, and their whole paths. */
#include "analysis/drawing/pen.h"
#include "analysis/plot/limits.h"
#include "analysis/studies/periodic_orbits/figures.h"

static const double SIDE = 320, MARGIN = 0.06, DPI = 300;
static const pd_colour MANIFOLD_COLOURS[] = {0xc24400, 0x005a9c}; /* unstable, stable */

typedef struct {
    const pd_orbit_table *orbits;
    pd_variable *points[2];            /* over the orbits, and their crossings or phases */
    pd_variable *manifolds[2], *kinds; /* NULL without manifolds */
    double centre[2];                  /* of the turn in which an angle is shown, or NaN */
} plane;

static double shown_value(const plane *self, pd_variable *const pair[2], size_t axis, size_t index)
{
    const double value = pd_value(pair[axis], index), centre = self->centre[axis];
    return isnan(centre) ? value : centre + remainder(value - centre, 2 * M_PI);
}

/* Such as q1 for path_q1. */
static const char *quantity_of(const pd_variable *variable)
{
    return strchr(variable->name, '_') + 1;
}

/* Without limits, an angle is shown about pi if the orbits lie mostly there, and else about 0. */
static double centre_of(const pd_plot_context *plot, pd_variable *variable)
{
    double sum = 0;
    for (size_t i = 0; i < variable->count; i++)
        sum += cos(pd_value(variable, i));
    return strcmp(variable->units, "rad") != 0
               ? NAN
               : pd_middle_of_turn(plot, quantity_of(variable), sum < 0 ? M_PI : 0);
}

static pd_status draw_plane(plane *self, const char *name, pd_figure figure, pd_error *error)
{
    pd_plot_context *plot = self->orbits->plot;
    pd_axis axes[2];
    for (size_t axis = 0; axis < 2; axis++) {
        pd_bounds bounds = PD_NO_BOUNDS;
        self->centre[axis] = centre_of(plot, self->points[axis]);
        for (size_t i = 0; i < self->points[axis]->count; i++)
            pd_bounds_add(&bounds, shown_value(self, self->points, axis, i));
        for (size_t i = 0; self->kinds && i < self->kinds->count; i++)
            pd_bounds_add(&bounds, shown_value(self, self->manifolds, axis, i));
        axes[axis] = pd_variable_axis(plot, self->points[axis]);
        axes[axis].name = pd_plot_label(plot, quantity_of(self->points[axis]), NULL);
        pd_cover_bounds(&axes[axis], bounds, MARGIN);
        pd_apply_limits(plot, quantity_of(self->points[axis]), &axes[axis]);
    }
    if (plot->written->length == 0)
        pd_apply_user_scale(plot, quantity_of(self->points[1]), PD_LINEAR, &axes[1]);
    figure.x = axes[0];
    figure.y = &axes[1];
    figure.width = figure.height = SIDE;
    return pd_save_figure(plot, name, &figure, error);
}

static size_t points_per_orbit(const plane *self)
{
    return self->points[0]->lengths[1];
}

/* ---- The section ---- */

static void paint_section(const void *context, const pd_panel *panel)
{
    const plane *self = context;
    if (self->kinds) {
        pd_scatter dots = pd_scatter_begin(panel, self->kinds->count);
        for (size_t i = 0; i < self->kinds->count; i++)
            pd_scatter_add(&dots,
                           pd_axis_fraction(panel->x, shown_value(self, self->manifolds, 0, i)),
                           pd_axis_fraction(panel->y, shown_value(self, self->manifolds, 1, i)),
                           MANIFOLD_COLOURS[pd_value(self->kinds, i) == 1]);
        pd_scatter_end(&dots);
    }
    for (size_t i = 0; i < self->points[0]->count; i++) {
        const size_t orbit = i / points_per_orbit(self);
        const pd_colour colour = self->kinds ? PD_BLACK : pd_orbit_colour(self->orbits, orbit);
        const pd_pen disc = {.panel = panel, .colour = colour, .dot_radius = 3.5};
        pd_pen pens[] = {disc, {.panel = panel, .colour = PD_WHITE, .dot_radius = 2}};
        for (size_t j = 0; j < (pd_value(self->orbits->stable, orbit) == 1 ? 1 : 2); j++)
            pd_pen_plot(&pens[j], shown_value(self, self->points, 0, i),
                        shown_value(self, self->points, 1, i));
    }
}

pd_status pd_draw_orbit_section(const pd_orbit_table *orbits, pd_error *error)
{
    pd_result *result = orbits->plot->result;
    plane self = {.orbits = orbits};
    const bool has_manifolds = pd_result_find(result, "manifold_kind");
    for (size_t i = 0; i < 2; i++) {
        PD_TRY(pd_orbit_variable(result, "crossing_", orbits->axes[i], "orbit crossing",
                                 &self.points[i], error));
        if (has_manifolds)
            PD_TRY(pd_orbit_variable(result, "manifold_", orbits->axes[i], "manifold_point",
                                     &self.manifolds[i], error));
    }
    if (has_manifolds)
        PD_TRY(
            pd_orbit_variable(result, "manifold_", "kind", "manifold_point", &self.kinds, error));
    if (self.kinds && self.kinds->count == 0)
        self.kinds = NULL;
    pd_legend_entry legend[PD_MOST_NAMED_ORBITS] = {
        {{"unstable manifold"}, MANIFOLD_COLOURS[0], PD_LEGEND_DOT},
        {{"stable manifold"}, MANIFOLD_COLOURS[1], PD_LEGEND_DOT}};
    pd_figure figure =
        pd_default_figure(self.kinds ? "Periodic orbits and their manifolds" : "Periodic orbits",
                          NULL, paint_section, &self);
    figure.subtitle = pd_plot_formula(orbits->plot, pd_result_text(result, "section"));
    figure.caption = orbits->count ? "Discs are stable orbits, and rings unstable ones"
                                   : "No guess led to an orbit";
    figure.legend = legend;
    figure.legend_count =
        self.kinds ? PD_COUNT(MANIFOLD_COLOURS) : pd_orbit_legend(orbits, PD_LEGEND_DOT, legend);
    figure.dpi = self.kinds ? DPI : 0;
    return draw_plane(&self, "section", figure, error);
}

/* ---- The paths ---- */

static void paint_paths(const void *context, const pd_panel *panel)
{
    const plane *self = context;
    for (size_t orbit = 0; orbit < self->orbits->count; orbit++) {
        pd_pen pen = {.panel = panel,
                      .colour = pd_orbit_colour(self->orbits, orbit),
                      .line_width = 1.3,
                      .pattern = pd_value(self->orbits->stable, orbit) == 1 ? PD_LEGEND_LINE
                                                                            : PD_LEGEND_DASHES};
        double before[2] = {NAN, NAN};
        for (size_t i = orbit * points_per_orbit(self); i < (orbit + 1) * points_per_orbit(self);
             i++) {
            for (size_t axis = 0; axis < 2; axis++) {
                const double value = shown_value(self, self->points, axis, i);
                if (!isnan(self->centre[axis]) &&
                    fabs(value - before[axis]) > M_PI) /* it has wrapped around */
                    pd_pen_lift(&pen);
                before[axis] = value;
            }
            pd_pen_plot(&pen, before[0], before[1]);
        }
        pd_pen_lift(&pen);
    }
}

/* The first two coordinates; or the section's plane, if there is only one. */
pd_status pd_draw_orbit_paths(const pd_orbit_table *orbits, pd_error *error)
{
    pd_result *result = orbits->plot->result;
    plane self = {.orbits = orbits};
    size_t count = 0;
    const char **coordinates = pd_result_words(result, result->coordinates, &count);
    for (size_t i = 0; i < 2; i++)
        PD_TRY(pd_orbit_variable(result, "path_", count >= 2 ? coordinates[i] : orbits->axes[i],
                                 "orbit path_phase", &self.points[i], error));
    pd_legend_entry legend[PD_MOST_NAMED_ORBITS];
    pd_figure figure = pd_default_figure("Periodic orbits", NULL, paint_paths, &self);
    figure.caption = "Unstable orbits are dashed";
    figure.legend = legend;
    figure.legend_count = pd_orbit_legend(orbits, PD_LEGEND_LINE, legend);
    return draw_plane(&self, "paths", figure, error);
}
