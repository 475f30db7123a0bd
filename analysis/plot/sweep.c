/* Places the values of a grid's axis along a curve. */
#include "analysis/plot/sweep.h"

#include <stdlib.h>

#include "analysis/plot/limits.h"
#include "analysis/plot/map.h"

static const double MARGIN = 0.05;
static const double LEAST_LOGARITHMIC_RATIO = 100;

static int compare_points(const void *a, const void *b)
{
    const pd_sweep_point *first = a, *second = b;
    if (first->across != second->across)
        return first->across < second->across ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

/* Values that span decades get a logarithmic axis, if that centres them better. */
static pd_spacing choose_spacing(const double *values, size_t count, pd_bounds bounds)
{
    if (!(bounds.least > 0 && bounds.most >= LEAST_LOGARITHMIC_RATIO * bounds.least))
        return PD_LINEAR;
    pd_axis axis = {.from = bounds.least, .to = bounds.most};
    double offsets[2] = {0};
    for (axis.spacing = PD_LINEAR; axis.spacing <= PD_LOGARITHMIC; axis.spacing++)
        for (size_t i = 0; i < count; i++)
            offsets[axis.spacing] += pd_axis_fraction(&axis, values[i]) - 0.5;
    return fabs(offsets[PD_LOGARITHMIC]) <= fabs(offsets[PD_LINEAR]) ? PD_LOGARITHMIC : PD_LINEAR;
}

/* Unlike a map's axis, a curve's may reach beyond the grid. */
static pd_stretch limit_cells(const pd_plot_context *plot, size_t index, pd_axis *axis)
{
    const pd_variable *variable = plot->result->axes[index];
    const pd_axis whole = *axis;
    const bool has_ends = whole.spacing == PD_LINEAR || whole.spacing == PD_LOGARITHMIC;
    if (has_ends && pd_apply_limits(plot, variable->name, axis) && axis->spacing == whole.spacing)
        return pd_stretch_of(&whole, variable->count, axis);
    *axis = whole;
    return pd_crop_map_axis(plot, index, axis);
}

pd_sweep pd_sweep_along(const pd_plot_context *plot, size_t axis)
{
    pd_sweep sweep = {pd_map_axis(plot, axis), .count = plot->result->axes[axis]->count};
    pd_bounds bounds = PD_NO_BOUNDS;
    for (size_t i = 0; sweep.axis.spacing == PD_LISTED && i < sweep.count; i++)
        pd_bounds_add(&bounds, sweep.axis.listed[i]);
    const bool is_listed = bounds.least < bounds.most && isfinite(2 * (bounds.most - bounds.least));
    pd_sweep_point *points =
        is_listed ? pd_result_alloc(plot->result, sweep.count, sizeof *points) : NULL;
    if (!points) {
        sweep.cells = limit_cells(plot, axis, &sweep.axis);
        return sweep;
    }
    sweep.values = sweep.axis.listed;
    sweep.axis.spacing = choose_spacing(sweep.values, sweep.count, bounds);
    pd_axis_cover(&sweep.axis, bounds.least, bounds.most, MARGIN);
    pd_apply_limits(plot, plot->result->axes[axis]->name, &sweep.axis);
    for (size_t i = 0; i < sweep.count; i++)
        points[i] = (pd_sweep_point){i, pd_sweep_across(&sweep, i)};
    qsort(points, sweep.count, sizeof *points, compare_points);
    sweep.points = points;
    return sweep;
}

double pd_sweep_across(const pd_sweep *sweep, size_t index)
{
    return sweep->values
               ? pd_axis_fraction(&sweep->axis, sweep->values[index])
               : ((double)index + 0.5 - sweep->cells.from) / (sweep->cells.to - sweep->cells.from);
}

pd_sweep_point pd_sweep_point_at(const pd_sweep *sweep, size_t rank)
{
    return sweep->points ? sweep->points[rank]
                         : (pd_sweep_point){rank, pd_sweep_across(sweep, rank)};
}
