/* An image that is made one row at a time, and so need not fit in memory. */
#ifndef PD_ANALYSIS_RASTER_H
#define PD_ANALYSIS_RASTER_H

#include "analysis/drawing/colour.h"

typedef struct {
    size_t width, height;
    /* Fills in the `width` shades of a row. Rows count from the top, and are cheapest in order. */
    pd_status (*fill)(const void *context, size_t row, pd_shade *shades, pd_error *error);
    const void *context;
} pd_raster;

typedef struct {
    int depth;  /* bits in a channel: 8 or 16 */
    double dpi; /* with 0, the file states no physical size */
} pd_png_options;

/* Replaces `path` in one step. */
pd_status pd_raster_write_png(const pd_raster *raster, pd_png_options options, const char *path,
                              pd_error *error);

/* A raster at another size. Along a side with more cells than pixels, a pixel is the mean of the
 * cells that it covers; along any other it is the cell under its centre. */
typedef struct pd_resampler pd_resampler;

/* NULL if memory runs out. `source` must outlive it. */
pd_resampler *pd_resampler_create(const pd_raster *source, size_t width, size_t height);
void pd_resampler_free(pd_resampler *resampler);
/* The row's pixels, which last until the next call. */
pd_status pd_resampler_row(pd_resampler *resampler, size_t row, const pd_shade **pixels,
                           pd_error *error);

/* Like pd_raster_write_png, with a pixel for every `factor` cells along each side. */
pd_status pd_raster_write_reduced(const pd_raster *raster, size_t factor, pd_png_options options,
                                  const char *path, pd_error *error);

#endif
