/* Resamples and crops rasters. Averages are of sRGB codes, not of linear light. The codes are
 * nearly uniform in lightness, as the colour maps are, so a mixed pixel has about the lightness of
 * the mean of its cells' values. */
#include "analysis/drawing/raster.h"

#include <stdlib.h>
#include <string.h>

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

typedef struct {
    const pd_raster *source;
    size_t width;
    footprint *columns;
    pd_shade *cells;     /* the latest row of the source */
    mixture *row, *sums; /* that row at the new width; the weighted sum of such rows */
    size_t row_read;     /* SIZE_MAX before the first */
} resampler;

static pd_status read_row(resampler *self, size_t row, pd_error *error)
{
    PD_TRY(self->source->fill(self->source->context, row, 1, self->cells, error));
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

static pd_status mix_rows(resampler *self, footprint rows, pd_shade *pixels, pd_error *error)
{
    for (size_t x = 0; x < self->width; x++)
        self->sums[x] = (mixture){{0.5, 0.5, 0.5}}; /* so that truncation rounds */
    for (size_t y = rows.first; y <= rows.last; y++) {
        if (y != self->row_read)
            PD_TRY(read_row(self, y, error));
        const double weight = weight_of(&rows, y);
        for (size_t x = 0; x < self->width; x++)
            for (int c = 0; c < 3; c++)
                self->sums[x].channels[c] += weight * self->row[x].channels[c];
    }
    for (size_t x = 0; x < self->width; x++)
        for (int c = 0; c < 3; c++)
            pixels[x].channels[c] = (uint16_t)self->sums[x].channels[c];
    return PD_OK;
}

static pd_status resample(resampler *self, size_t height, size_t first, size_t count,
                          pd_shade *pixels, pd_error *error)
{
    const bool enlarges = self->source->height <= height;
    for (size_t x = 0; x < self->width; x++)
        self->columns[x] = footprint_of(x, self->width, self->source->width);
    for (size_t row = first; row < first + count; row++, pixels += self->width) {
        const footprint rows = footprint_of(row, height, self->source->height);
        if (enlarges && rows.first == self->row_read)
            memcpy(pixels, pixels - self->width, self->width * sizeof *pixels);
        else
            PD_TRY(mix_rows(self, rows, pixels, error));
    }
    return PD_OK;
}

static pd_status fill(const void *context, size_t first, size_t count, pd_shade *shades,
                      pd_error *error)
{
    const pd_resampling *wanted = context;
    resampler self = {wanted->source,
                      wanted->width,
                      .columns = calloc(wanted->width, sizeof(footprint)),
                      .cells = calloc(wanted->source->width, sizeof(pd_shade)),
                      .row = calloc(wanted->width, sizeof(mixture)),
                      .sums = calloc(wanted->width, sizeof(mixture)),
                      .row_read = SIZE_MAX};
    const pd_status status = self.columns && self.cells && self.row && self.sums
                                 ? resample(&self, wanted->height, first, count, shades, error)
                                 : pd_out_of_memory(error);
    free(self.columns);
    free(self.cells);
    free(self.row);
    free(self.sums);
    return status;
}

pd_raster pd_resampled(const pd_resampling *resampling)
{
    const pd_raster *source = resampling->source;
    return resampling->width == source->width && resampling->height == source->height
               ? *source
               : (pd_raster){resampling->width, resampling->height, fill, resampling};
}

/* ---- Cropping ---- */

/* The cell under one of `count` points, or `cells` if there is none. */
static size_t cell_under(pd_stretch stretch, size_t point, size_t count, size_t cells)
{
    const double place =
        stretch.from + (stretch.to - stretch.from) * ((double)point + 0.5) / (double)count;
    return place >= 0 && place < (double)cells ? (size_t)place : cells;
}

/* `cells` is room for a row of the source, and one more. */
static pd_status crop_row(const pd_cropping *self, size_t row, pd_shade *cells, pd_shade *points,
                          pd_error *error)
{
    const pd_raster *source = self->source;
    const bool exists = row < source->height;
    if (exists)
        PD_TRY(source->fill(source->context, row, 1, cells, error));
    cells[source->width] = pd_shade_of(PD_WHITE);
    for (size_t x = 0; x < self->width; x++)
        points[x] =
            cells[exists ? cell_under(self->across, x, self->width, source->width) : source->width];
    return PD_OK;
}

static pd_status fill_cropped(const void *context, size_t first, size_t count, pd_shade *shades,
                              pd_error *error)
{
    const pd_cropping *self = context;
    pd_shade *cells = calloc(self->source->width + 1, sizeof *cells);
    pd_status status = cells ? PD_OK : pd_out_of_memory(error);
    for (size_t y = 0, before = SIZE_MAX; status == PD_OK && y < count; y++) {
        const size_t row = cell_under(self->down, first + y, self->height, self->source->height);
        pd_shade *points = shades + y * self->width;
        if (row == before)
            memcpy(points, points - self->width, self->width * sizeof *points);
        else
            status = crop_row(self, row, cells, points, error);
        before = row;
    }
    free(cells);
    return status;
}

pd_raster pd_cropped(const pd_cropping *cropping)
{
    return (pd_raster){cropping->width, cropping->height, fill_cropped, cropping};
}
