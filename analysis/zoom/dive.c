#include "analysis/zoom/dive.h"

#include <math.h>

size_t pd_dive_steps(const pd_dive *dive)
{
    return (size_t)ceil(log2(dive->by));
}

double pd_dive_magnification(const pd_dive *dive, double depth)
{
    return pow(dive->by, depth / (double)pd_dive_steps(dive));
}

/* While the view's width w falls from 1 to w1, its centre moves from c0 to 0:
 *
 *     c = c0 ((w - w1) / (1 - w1))^p
 *
 * With p = 1 the point would stay off centre until the last moment. A greater p centres it early,
 * and no edge of the view moves outwards as long as |dc/dw| <= 1/2. */
static pd_extent extent_of_width(pd_extent range, double width, double last_width)
{
    const double first_centre = (range.from + range.to) / 2;
    const double power = fmin(0.5 * (1 - last_width) / fabs(first_centre), 2);
    const double centre = first_centre * pow(fmax(width - last_width, 0) / (1 - last_width), power);
    return (pd_extent){centre - width / 2, centre + width / 2};
}

pd_view pd_dive_view(const pd_dive *dive, double depth)
{
    const double width = 1 / pd_dive_magnification(dive, depth);
    return (pd_view){{extent_of_width(dive->range.along[0], width, 1 / dive->by),
                      extent_of_width(dive->range.along[1], width, 1 / dive->by)}};
}

pd_view pd_dive_cells(const pd_dive *dive, size_t scale)
{
    pd_view cells = pd_dive_view(dive, (double)scale);
    for (size_t k = 0; scale > 0 && k < 2; k++) {
        cells.along[k].from = fmax(cells.along[k].from, dive->range.along[k].from);
        cells.along[k].to = fmin(cells.along[k].to, dive->range.along[k].to);
    }
    return cells;
}
