/* The study that samples each member's motion. It has no variants. */
#ifndef PD_ANALYSIS_TRAJECTORY_H
#define PD_ANALYSIS_TRAJECTORY_H

#include "analysis/plots/gallery.h"
#include "analysis/studies/summary.h"

pd_status pd_draw_trajectories(pd_gallery *gallery, const void *variant, pd_error *error);
pd_status pd_summarise_trajectories(pd_summary *summary, const void *variant, pd_error *error);

#endif
