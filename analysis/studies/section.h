/* The study of where trajectories pierce a surface, or are once a period. It has no variants. */
#ifndef PD_ANALYSIS_SECTION_H
#define PD_ANALYSIS_SECTION_H

#include "analysis/plots/gallery.h"
#include "analysis/studies/summary.h"

pd_status pd_draw_section(pd_gallery *gallery, const void *variant, pd_error *error);
pd_status pd_summarise_section(pd_summary *summary, const void *variant, pd_error *error);

#endif
