#include "analysis/studies/measure/angles.h"

#include "analysis/plot/cells.h"

typedef struct {
    pd_cell_values cells; /* of the first angle */
    pd_variable *second;
} angle_map;

/* The pairs of angles form a torus, which this lays into the cube of colours. So the colour is
 * continuous through whole turns, and no two pairs share one. */
static pd_shade shade_of_angles(double first, double second)
{
    const double radius = (2 + cos(second)) / 3;
    const double channels[] = {radius * cos(first), sin(second), radius * sin(first)};
    pd_shade shade;
    for (int c = 0; c < 3; c++)
        shade.channels[c] = (uint16_t)(UINT16_MAX * (0.5 + 0.45 * channels[c]));
    return shade;
}

static void shade_cells(const void *context, size_t first, size_t count, pd_shade *shades)
{
    const angle_map *self = context;
    double a[PD_BLOCK], b[PD_BLOCK];
    pd_cells_read(&self->cells, first, count, a);
    pd_values(self->second, first, count, b);
    for (size_t i = 0; i < count; i++) {
        a[i] = isfinite(b[i]) ? a[i] : NAN;
        if (isfinite(a[i]))
            shades[i] = shade_of_angles(a[i], b[i]);
    }
    pd_cells_shade_missing(&self->cells, first, count, a, shades);
}

pd_status pd_draw_two_angles(pd_plot_context *plot, pd_variable *const angles[2], pd_error *error)
{
    static const int quarters[][2] = {{0, 0}, {1, 0}, {2, 0},  {-1, 0},
                                      {0, 1}, {0, 2}, {0, -1}, {2, 2}};
    const pd_slice first = pd_slice_of(angles[0]);
    angle_map self = {pd_cells_of(plot, pd_slice_series(&first)), angles[1]};
    pd_cells_scan(&self.cells);
    pd_legend_entry legend[1 + PD_COUNT(quarters) + PD_MISSING_COUNT] = {
        {pd_label_print("%s, %s:", pd_plot_label(plot, angles[0]->name, NULL).text,
                        pd_plot_label(plot, angles[1]->name, NULL).text),
         .shape = PD_LEGEND_HEADING}};
    size_t count = 1;
    for (size_t i = 0; i < PD_COUNT(quarters); i++)
        legend[count++] =
            (pd_legend_entry){pd_label_join(pd_label_pi_fraction(quarters[i][0], 2).text, ", ",
                                            pd_label_pi_fraction(quarters[i][1], 2).text),
                              pd_nearest_colour(shade_of_angles(quarters[i][0] * M_PI / 2,
                                                                quarters[i][1] * M_PI / 2)),
                              PD_LEGEND_PATCH};
    const pd_figure figure = {.title = "Both angles at the end",
                              .legend = legend,
                              .legend_count = count + pd_cells_legend(&self.cells, legend + count)};
    return pd_map_draw(plot, "angles", &figure, (pd_cell_colours){shade_cells, &self}, error);
}
