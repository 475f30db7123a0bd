/* A grid has a frame for each combination of the values beyond its first two axes. */
#ifndef PD_ANALYSIS_FRAMES_H
#define PD_ANALYSIS_FRAMES_H

#include "analysis/plots/gallery.h"

size_t pd_frame_count(const pd_result *result);

/* Draws the figure, and `raw` unless that is NULL, once with each frame's number in `*index`. They
 * are named NAME.000 and so on, or just NAME without further axes. An `animation` joins them. */
pd_status pd_draw_frames(pd_gallery *gallery, const char *name, const pd_figure *figure,
                         const pd_raster *raw, size_t *index, pd_error *error);

#endif
