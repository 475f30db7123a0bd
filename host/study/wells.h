/* The wells of a damped mechanism's potential, from which a member cannot get out again.
 *
 * Let V rise along every ray from a minimum, up to some level. A motion in that region whose energy
 * is below the level stays in it, and finds no other equilibrium there. So its fate is sure long
 * before it is at rest. The rays are only a sample, so this is done for at most two coordinates. */
#ifndef PD_STUDY_WELLS_H
#define PD_STUDY_WELLS_H

#include "study/plan.h"

/* Sets the study's wells, unless the method does not suit its model or its ensemble. */
pd_status pd_find_wells(pd_study *study, pd_model *model, pd_error *error);

#endif
