/* A mechanism in motion: a film, and a strip of still frames. */
#ifndef PD_ANALYSIS_ANIMATION_H
#define PD_ANALYSIS_ANIMATION_H

#include "analysis/plots/cast.h"

pd_status pd_draw_animation(const pd_cast *shown, pd_error *error);

#endif
