/* The `zoom` key of a map's study: where its film dives in, how far, and in how many frames. */
#ifndef PD_STUDY_ZOOM_H
#define PD_STUDY_ZOOM_H

#include "study/plan.h"

/* Call once the type's keys are read. */
pd_status pd_read_zoom(pd_study *study, const pd_listener *listener, pd_error *error);
void pd_print_zoom(const pd_study *study, pd_text *text);

static inline bool pd_has_zoom(const pd_study *study)
{
    return study->zoom.frames > 0;
}

/* An offset is a distance from the zoom's point along one of the grid's axes, in widths of the
 * study's map. On a logarithmic axis, both are of logarithms. */
double pd_zoom_offset(const pd_study *study, size_t axis, double value);

/* The grid's axis with as many cells as a scale of the film has. */
pd_varied pd_zoom_whole_axis(const pd_study *study, size_t axis);
/* Likewise, but with those cells between two offsets. */
pd_varied pd_zoom_narrowed_axis(const pd_study *study, size_t axis, double from, double to);

#endif
