#include "analysis/drawing/scatter.h"

#include <math.h>

enum { MOST_SHAPES = 20000 };
static const double INKED_SHARE = 0.2;                     /* of the panel, if no dots met */
static const double LEAST_RADIUS = 0.2, MOST_RADIUS = 1.8; /* in points */

pd_scatter pd_scatter_begin(const pd_panel *panel, size_t count)
{
    const pd_box box = panel->box;
    const double radius = sqrt(INKED_SHARE * box.width * box.height / (M_PI * (double)(count + 1)));
    pd_scatter dots = {panel, .radius = fmax(LEAST_RADIUS, fmin(radius, MOST_RADIUS))};
    if (count > MOST_SHAPES)
        dots.inset = pd_inset_begin(panel->canvas, box, CAIRO_FORMAT_ARGB32);
    return dots;
}

/* Cairo's colours are already multiplied by their opacity, so all four channels mix alike. */
static uint32_t blend(uint32_t under, pd_colour colour, double cover)
{
    const uint32_t over = 0xff000000 | colour;
    uint32_t mixed = 0;
    for (int shift = 0; shift < 32; shift += 8)
        mixed |=
            (uint32_t)(cover * (over >> shift & 0xff) + (1 - cover) * (under >> shift & 0xff) + 0.5)
            << shift;
    return mixed;
}

static void stamp(const pd_inset *inset, double x, double y, double radius, pd_colour colour)
{
    uint32_t *pixels = inset->pixels;
    const int width = (int)inset->width, height = (int)inset->row_count;
    y -= (double)inset->first_row;
    const double reach = fmax(radius, 0.5) + 0.5;
    for (int row = (int)fmax(y - reach, 0); pixels && row < height && row < y + reach; row++)
        for (int column = (int)fmax(x - reach, 0); column < width && column < x + reach; column++) {
            const double dx = column + 0.5 - x, dy = row + 0.5 - y;
            const double cover = fmin(reach - sqrt(dx * dx + dy * dy), 1);
            uint32_t *pixel = pixels + (size_t)row * (size_t)width + column;
            if (cover > 0)
                *pixel = blend(*pixel, colour, cover);
        }
}

void pd_scatter_add(pd_scatter *dots, double across, double up, pd_colour colour)
{
    if (!(across >= 0 && across <= 1 && up >= 0 && up <= 1))
        return;
    const pd_box box = dots->panel->box;
    const double x = across * box.width, y = (1 - up) * box.height;
    const double scale = dots->panel->canvas->paper.scale;
    if (dots->inset.image)
        stamp(&dots->inset, x * scale, y * scale, dots->radius * scale, colour);
    else
        pd_canvas_dot(dots->panel->canvas, box.x + x, box.y + y, dots->radius, colour);
}

void pd_scatter_end(pd_scatter *dots)
{
    if (dots->inset.image)
        pd_inset_end(&dots->inset, dots->panel->canvas);
}
