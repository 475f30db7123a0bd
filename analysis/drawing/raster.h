/* An image that is made one row at a time, and so need not fit in memory. */
#ifndef PD_ANALYSIS_RASTER_H
#define PD_ANALYSIS_RASTER_H

#include "analysis/drawing/colour.h"

typedef struct {
    size_t width, height;
    /* Fills in the `width` colours of a row. Rows count from the top and are asked for in order. */
    pd_status (*fill)(const void *context, size_t row, pd_colour *colours, pd_error *error);
    const void *context;
} pd_raster;

/* Replaces `path` in one step. With a `dpi` of 0 the file states no physical size. */
pd_status pd_raster_write_png(const pd_raster *raster, double dpi, const char *path,
                              pd_error *error);

/* Fills `height` rows of `width` pixels. Along a side with more cells than pixels, a pixel is the
 * mean of the cells that it covers; along any other it is the cell under its centre. */
pd_status pd_raster_resample(const pd_raster *raster, size_t width, size_t height,
                             pd_colour *pixels, pd_error *error);

#endif
