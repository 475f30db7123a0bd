/* Makes any view of a dive from the two scales that it lies between. */
#ifndef PD_ANALYSIS_ZOOM_BLEND_H
#define PD_ANALYSIS_ZOOM_BLEND_H

#include "analysis/drawing/raster.h"
#include "analysis/zoom/dive.h"

/* A picture in memory. Its owner frees the shades, which run along the rows from the top. */
typedef struct {
    size_t width, height;
    pd_shade *shades;
} pd_bitmap;

/* Replaces the bitmap by the raster's shades. */
pd_status pd_bitmap_copy(pd_bitmap *bitmap, const pd_raster *raster, pd_error *error);
/* The raster points to the bitmap, which must outlive it. */
pd_raster pd_bitmap_raster(const pd_bitmap *bitmap);

/* The view at `depth`, which is from `scale` to `scale` + 1. At each of those two depths it shows
 * that scale alone, so that nothing jumps when the next pair of scales takes over. */
typedef struct {
    const pd_dive *dive;
    size_t scale;
    const pd_bitmap *coarse, *fine; /* the cells of that scale and of the next */
    double depth;
    size_t width, height; /* in pixels */
} pd_blend;

/* The raster points to the blend, which must outlive it. */
pd_raster pd_blend_raster(const pd_blend *blend);

#endif
