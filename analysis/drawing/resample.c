/* Means are taken of sRGB codes, not of light: the codes are nearly uniform in lightness, as colour
 * maps are, so a mixed pixel is about as light as the mean of its cells' values would be. */
#include <stdlib.h>
#include <string.h>

#include "analysis/drawing/raster.h"

/* The cells from `first` to `last` make up a pixel. The two at the ends may count only in part. */
typedef struct {
    size_t first, last;
    double first_weight, inner_weight, last_weight;
} footprint;

static footprint footprint_of(size_t pixel, size_t pixels, size_t cells)
{
    if (cells <= pixels) {
        const size_t cell = (2 * pixel + 1) * cells / (2 * pixels);
        return (footprint){cell, cell, 1, 1, 1};
    }
    /* In these units a cell is `pixels` long and a pixel is `cells` long. */
    const size_t from = pixel * cells, to = from + cells;
    const size_t first = from / pixels, last = (to - 1) / pixels;
    return (footprint){first, last, (double)((first + 1) * pixels - from) / (double)cells,
                       (double)pixels / (double)cells,
                       (double)(to - last * pixels) / (double)cells};
}

static double weight_of(const footprint *pixel, size_t cell)
{
    return cell == pixel->first  ? pixel->first_weight
           : cell == pixel->last ? pixel->last_weight
                                 : pixel->inner_weight;
}

typedef struct {
    double channels[3];
} mixture;

struct pd_resampler {
    const pd_raster *source;
    size_t width, height;
    footprint *columns;
    pd_shade *cells, *pixels; /* the latest row of the source, and of the result */
    mixture *row, *sums;      /* the first at the new width, and the second in the making */
    size_t row_read;          /* SIZE_MAX before the first */
    bool pixels_are_of_it;    /* of that row alone */
};

pd_resampler *pd_resampler_create(const pd_raster *source, size_t width, size_t height)
{
    pd_resampler *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (pd_resampler){source,
                           width,
                           height,
                           .columns = calloc(width, sizeof(footprint)),
                           .cells = calloc(source->width, sizeof(pd_shade)),
                           .pixels = calloc(width, sizeof(pd_shade)),
                           .row = calloc(width, sizeof(mixture)),
                           .sums = calloc(width, sizeof(mixture)),
                           .row_read = SIZE_MAX};
    if (!self->columns || !self->cells || !self->pixels || !self->row || !self->sums) {
        pd_resampler_free(self);
        return NULL;
    }
    for (size_t x = 0; x < width; x++)
        self->columns[x] = footprint_of(x, width, source->width);
    return self;
}

void pd_resampler_free(pd_resampler *resampler)
{
    if (!resampler)
        return;
    free(resampler->columns);
    free(resampler->cells);
    free(resampler->pixels);
    free(resampler->row);
    free(resampler->sums);
    free(resampler);
}

static pd_status read_row(pd_resampler *self, size_t row, pd_error *error)
{
    PD_TRY(self->source->fill(self->source->context, row, self->cells, error));
    self->row_read = row;
    for (size_t x = 0; x < self->width; x++) {
        const footprint *column = &self->columns[x];
        mixture sum = {{0}};
        for (size_t cell = column->first; cell <= column->last; cell++)
            for (int c = 0; c < 3; c++)
                sum.channels[c] += weight_of(column, cell) * self->cells[cell].channels[c];
        self->row[x] = sum;
    }
    return PD_OK;
}

pd_status pd_resampler_row(pd_resampler *resampler, size_t row, const pd_shade **pixels,
                           pd_error *error)
{
    const footprint rows = footprint_of(row, resampler->height, resampler->source->height);
    *pixels = resampler->pixels;
    if (resampler->pixels_are_of_it && rows.last == resampler->row_read)
        return PD_OK;
    for (size_t x = 0; x < resampler->width; x++)
        resampler->sums[x] = (mixture){{0.5, 0.5, 0.5}}; /* so that truncation rounds */
    for (size_t y = rows.first; y <= rows.last; y++) {
        if (y != resampler->row_read)
            PD_TRY(read_row(resampler, y, error));
        const double weight = weight_of(&rows, y);
        for (size_t x = 0; x < resampler->width; x++)
            for (int c = 0; c < 3; c++)
                resampler->sums[x].channels[c] += weight * resampler->row[x].channels[c];
    }
    for (size_t x = 0; x < resampler->width; x++)
        for (int c = 0; c < 3; c++)
            resampler->pixels[x].channels[c] = (uint16_t)resampler->sums[x].channels[c];
    resampler->pixels_are_of_it = rows.first == rows.last;
    return PD_OK;
}

static pd_status copy_row(const void *context, size_t row, pd_shade *shades, pd_error *error)
{
    pd_resampler *self = *(pd_resampler *const *)context;
    const pd_shade *pixels = NULL;
    PD_TRY(pd_resampler_row(self, row, &pixels, error));
    memcpy(shades, pixels, self->width * sizeof *shades);
    return PD_OK;
}

pd_status pd_raster_write_reduced(const pd_raster *raster, size_t factor, pd_png_options options,
                                  const char *path, pd_error *error)
{
    if (factor == 1)
        return pd_raster_write_png(raster, options, path, error);
    const size_t width = (raster->width + factor - 1) / factor,
                 height = (raster->height + factor - 1) / factor;
    pd_resampler *resampler = pd_resampler_create(raster, width, height);
    const pd_raster reduced = {width, height, copy_row, (const void *)&resampler};
    const pd_status status =
        resampler ? pd_raster_write_png(&reduced, options, path, error) : pd_out_of_memory(error);
    pd_resampler_free(resampler);
    return status;
}
