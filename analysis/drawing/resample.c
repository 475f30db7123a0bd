/* Means are taken of sRGB codes, not of light: the codes are nearly uniform in lightness, as colour
 * maps are, so a mixed pixel is about as light as the mean of its cells' values would be. */
#include <stdlib.h>
#include <string.h>

#include "analysis/drawing/raster.h"

/* The cells from `first` to `last` make up a pixel. The two at the ends may count only in part. */
typedef struct {
    size_t first, last;
    float first_weight, inner_weight, last_weight;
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
    return (footprint){first, last, (float)((first + 1) * pixels - from) / (float)cells,
                       (float)pixels / (float)cells, (float)(to - last * pixels) / (float)cells};
}

static float weight_of(const footprint *pixel, size_t cell)
{
    return cell == pixel->first  ? pixel->first_weight
           : cell == pixel->last ? pixel->last_weight
                                 : pixel->inner_weight;
}

typedef struct {
    float channels[3];
} mixture;

typedef struct {
    const pd_raster *raster;
    size_t width;
    footprint *columns;
    pd_colour *cells;    /* the latest row of the raster */
    mixture *row, *sums; /* that row at the new width, and the row of pixels being made */
    size_t rows_read;
} resampler;

static pd_status read_row(resampler *self, pd_error *error)
{
    PD_TRY(self->raster->fill(self->raster->context, self->rows_read++, self->cells, error));
    for (size_t x = 0; x < self->width; x++) {
        const footprint *column = &self->columns[x];
        mixture sum = {{0}};
        for (size_t cell = column->first; cell <= column->last; cell++)
            for (int c = 0; c < 3; c++)
                sum.channels[c] +=
                    weight_of(column, cell) * (float)pd_channel(self->cells[cell], c);
        self->row[x] = sum;
    }
    return PD_OK;
}

static pd_status make_row(resampler *self, footprint rows, pd_colour *pixels, pd_error *error)
{
    for (size_t x = 0; x < self->width; x++)
        self->sums[x] = (mixture){{0.5F, 0.5F, 0.5F}}; /* so that truncation rounds */
    for (size_t row = rows.first; row <= rows.last; row++) {
        if (row == self->rows_read)
            PD_TRY(read_row(self, error));
        const float weight = weight_of(&rows, row);
        for (size_t x = 0; x < self->width; x++)
            for (int c = 0; c < 3; c++)
                self->sums[x].channels[c] += weight * self->row[x].channels[c];
    }
    for (size_t x = 0; x < self->width; x++) {
        pd_colour colour = 0;
        for (int c = 0; c < 3; c++) {
            const float code = self->sums[x].channels[c];
            colour = colour << 8 | (code < 255 ? (pd_colour)code : 255);
        }
        pixels[x] = colour;
    }
    return PD_OK;
}

static pd_status make_rows(resampler *self, size_t height, pd_colour *pixels, pd_error *error)
{
    for (size_t x = 0; x < self->width; x++)
        self->columns[x] = footprint_of(x, self->width, self->raster->width);
    for (size_t y = 0; y < height; y++, pixels += self->width) {
        const footprint rows = footprint_of(y, height, self->raster->height);
        if (rows.last < self->rows_read) /* the same cells as in the row above */
            memcpy(pixels, pixels - self->width, self->width * sizeof *pixels);
        else
            PD_TRY(make_row(self, rows, pixels, error));
    }
    return PD_OK;
}

pd_status pd_raster_resample(const pd_raster *raster, size_t width, size_t height,
                             pd_colour *pixels, pd_error *error)
{
    resampler self = {.raster = raster,
                      .width = width,
                      .columns = calloc(width, sizeof(footprint)),
                      .cells = calloc(raster->width, sizeof(pd_colour)),
                      .row = calloc(width, sizeof(mixture)),
                      .sums = calloc(width, sizeof(mixture))};
    const pd_status status = self.columns && self.cells && self.row && self.sums
                                 ? make_rows(&self, height, pixels, error)
                                 : pd_out_of_memory(error);
    free(self.columns);
    free(self.cells);
    free(self.row);
    free(self.sums);
    return status;
}
