/* An image that is made a few rows at a time, and so need not fit in memory. */
#ifndef PD_ANALYSIS_DRAWING_RASTER_H
#define PD_ANALYSIS_DRAWING_RASTER_H

#include "analysis/drawing/colour.h"

typedef struct {
    size_t width, height;
    /* Fills in the shades of `count` rows from `first` on, counted from the top. Several threads
     * call it at once. */
    pd_status (*fill)(const void *context, size_t first, size_t count, pd_shade *shades,
                      pd_error *error);
    const void *context;
} pd_raster;

/* A raster scaled to another size. A direction that shrinks is averaged over the cells that each
 * pixel covers (a box filter). A direction that grows takes the cell under the pixel's centre. */
typedef struct {
    const pd_raster *source;
    size_t width, height;
} pd_resampling;

/* The raster points to `resampling`, which must outlive it. */
pd_raster pd_resampled(const pd_resampling *resampling);

/* A stretch of a row or column, in cells from its start. Its ends may lie within cells. */
typedef struct {
    double from, to;
} pd_stretch;

/* A part of a raster, sampled at `width` by `height` evenly spaced points. What lies beyond the
 * source is white. */
typedef struct {
    const pd_raster *source;
    pd_stretch across, down;
    size_t width, height;
} pd_cropping;

/* The raster points to `cropping`, which must outlive it. */
pd_raster pd_cropped(const pd_cropping *cropping);

#endif
