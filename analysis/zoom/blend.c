/* Resamples two scales with a tent filter, and fades from one to the other. A box filter would
 * leave bands of sharp and of blurred cells, which crawl as the magnification changes. */
#include "analysis/zoom/blend.h"

#include <stdlib.h>
#include <string.h>

/* ---- Bitmaps ---- */

pd_status pd_bitmap_copy(pd_bitmap *bitmap, const pd_raster *raster, pd_error *error)
{
    free(bitmap->shades);
    *bitmap = (pd_bitmap){raster->width, raster->height,
                          malloc(raster->width * raster->height * sizeof(pd_shade))};
    return bitmap->shades ? raster->fill(raster->context, 0, raster->height, bitmap->shades, error)
                          : pd_out_of_memory(error);
}

static pd_status copy_rows(const void *context, size_t first, size_t count, pd_shade *shades,
                           pd_error *error)
{
    (void)error;
    const pd_bitmap *bitmap = context;
    memcpy(shades, bitmap->shades + first * bitmap->width, count * bitmap->width * sizeof *shades);
    return PD_OK;
}

pd_raster pd_bitmap_raster(const pd_bitmap *bitmap)
{
    return (pd_raster){bitmap->width, bitmap->height, copy_rows, bitmap};
}

/* ---- Resampling one scale ---- */

typedef struct {
    float channels[3];
} mixed_shade;

/* The cells that make up a pixel along one axis. Their weights fall linearly to 0 at `radius` from
 * `centre`, where cell i lies at i. */
typedef struct {
    size_t first, last;
    float centre, radius, height;
} tent;

static float weight_in(const tent *filter, size_t cell)
{
    return filter->height * (filter->radius - fabsf((float)cell - filter->centre));
}

static double length_of(pd_extent extent)
{
    return extent.to - extent.from;
}

static double middle_of_pixel(pd_extent view, size_t pixel, size_t pixel_count)
{
    return view.from + length_of(view) * ((double)pixel + 0.5) / (double)pixel_count;
}

/* A pixel beyond the cells gets those at the edge. */
static tent tent_at(double place, double pixel_length, pd_extent cells, size_t cell_count)
{
    const double cell_length = length_of(cells) / (double)cell_count, end = (double)cell_count - 1;
    const double centre = fmin(fmax((place - cells.from) / cell_length - 0.5, 0), end);
    const double radius = fmax(pixel_length / cell_length, 1);
    tent filter = {(size_t)fmax(ceil(centre - radius), 0), (size_t)fmin(centre + radius, end),
                   (float)centre, (float)radius, 1};
    float sum = 0;
    for (size_t cell = filter.first; cell <= filter.last; cell++)
        sum += weight_in(&filter, cell);
    filter.height = 1 / sum;
    return filter;
}

/* One scale, as it is resampled a row of pixels at a time. */
typedef struct {
    const pd_bitmap *bitmap;
    pd_view cells;
    tent *columns;    /* for each pixel of a row */
    mixed_shade *row; /* for each column of cells: its mean at the present row of pixels */
} scale_sampler;

/* To be freed even after a failure, which gives false. */
static bool sampler_init(scale_sampler *self, const pd_bitmap *bitmap, pd_view cells, pd_view view,
                         size_t width)
{
    *self = (scale_sampler){bitmap, cells, calloc(width, sizeof(tent)),
                            calloc(bitmap->width, sizeof(mixed_shade))};
    for (size_t x = 0; self->columns && x < width; x++)
        self->columns[x] =
            tent_at(middle_of_pixel(view.along[0], x, width),
                    length_of(view.along[0]) / (double)width, cells.along[0], bitmap->width);
    return self->columns && self->row;
}

static void sampler_free(scale_sampler *self)
{
    free(self->columns);
    free(self->row);
}

static void move_to_row(scale_sampler *self, double place, double pixel_length)
{
    const pd_bitmap *bitmap = self->bitmap;
    const tent rows = tent_at(place, pixel_length, self->cells.along[1], bitmap->height);
    memset(self->row, 0, bitmap->width * sizeof *self->row);
    for (size_t y = rows.first; y <= rows.last; y++) {
        const pd_shade *shades = bitmap->shades + (bitmap->height - 1 - y) * bitmap->width;
        const float weight = weight_in(&rows, y);
        for (size_t x = 0; x < bitmap->width; x++)
            for (int c = 0; c < 3; c++)
                self->row[x].channels[c] += weight * (float)shades[x].channels[c];
    }
}

static void add_pixel(const scale_sampler *self, size_t x, float opacity, mixed_shade *sum)
{
    const tent *columns = &self->columns[x];
    for (size_t cell = columns->first; opacity > 0 && cell <= columns->last; cell++)
        for (int c = 0; c < 3; c++)
            sum->channels[c] += opacity * weight_in(columns, cell) * self->row[cell].channels[c];
}

/* ---- Fading ---- */

static double ramp(double distance, double length)
{
    return distance >= length ? 1 : distance > 0 ? distance / length : 0;
}

/* The fine scale's edge would show as a rectangle. So it fades out over a border that is half as
 * wide as the rest of the view on that side, and so has vanished once the scale fills the view. */
static double edge_opacity(double place, pd_extent fine, pd_extent view)
{
    return ramp(place - fine.from, (fine.from - view.from) / 2) *
           ramp(fine.to - place, (view.to - fine.to) / 2);
}

typedef struct {
    const pd_blend *blend;
    pd_view view, fine_view;
    scale_sampler coarse, fine;
} blender;

static void blend_row(blender *self, size_t row, pd_shade *pixels)
{
    const pd_blend *blend = self->blend;
    const pd_extent across = self->view.along[0], up = self->view.along[1];
    const double y = middle_of_pixel(up, blend->height - 1 - row, blend->height);
    const double row_opacity =
        (blend->depth - (double)blend->scale) * edge_opacity(y, self->fine_view.along[1], up);
    move_to_row(&self->coarse, y, length_of(up) / (double)blend->height);
    if (row_opacity > 0)
        move_to_row(&self->fine, y, length_of(up) / (double)blend->height);
    for (size_t x = 0; x < blend->width; x++) {
        const double place = middle_of_pixel(across, x, blend->width);
        const float opacity =
            (float)(row_opacity * edge_opacity(place, self->fine_view.along[0], across));
        mixed_shade sum = {{0.5F, 0.5F, 0.5F}}; /* so that truncation rounds */
        add_pixel(&self->coarse, x, 1 - opacity, &sum);
        add_pixel(&self->fine, x, opacity, &sum);
        for (int c = 0; c < 3; c++)
            pixels[x].channels[c] =
                sum.channels[c] < UINT16_MAX ? (uint16_t)sum.channels[c] : UINT16_MAX;
    }
}

static pd_status blend_rows(const void *context, size_t first, size_t count, pd_shade *shades,
                            pd_error *error)
{
    const pd_blend *blend = context;
    const pd_dive *dive = blend->dive;
    blender self = {blend, pd_dive_view(dive, blend->depth),
                    .fine_view = pd_dive_view(dive, (double)blend->scale + 1)};
    const bool has_memory =
        sampler_init(&self.coarse, blend->coarse, pd_dive_cells(dive, blend->scale), self.view,
                     blend->width) &&
        sampler_init(&self.fine, blend->fine, pd_dive_cells(dive, blend->scale + 1), self.view,
                     blend->width);
    for (size_t i = 0; has_memory && i < count; i++)
        blend_row(&self, first + i, shades + i * blend->width);
    sampler_free(&self.coarse);
    sampler_free(&self.fine);
    return has_memory ? PD_OK : pd_out_of_memory(error);
}

pd_raster pd_blend_raster(const pd_blend *blend)
{
    return (pd_raster){blend->width, blend->height, blend_rows, blend};
}
