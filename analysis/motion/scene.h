/* The mechanism as it looks at one sample, for each of the cast. */
#ifndef PD_ANALYSIS_SCENE_H
#define PD_ANALYSIS_SCENE_H

#include "analysis/motion/replay.h"

typedef struct {
    const pd_replay *replay;
    size_t sample;
    size_t trail; /* the samples over which the trace fades */
    double zoom;  /* of lines' widths and bobs' sizes */
} pd_scene;

/* Widens the two extents to hold the scene. They are measured from the followed point. */
void pd_scene_measure(const pd_scene *scene, pd_extent *x, pd_extent *y);

/* The panel's axes are measured likewise, and have one scale. */
void pd_scene_paint(const pd_scene *scene, const pd_panel *panel);

#endif
