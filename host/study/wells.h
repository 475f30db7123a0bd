/* The wells of a damped mechanism's potential, from which a member cannot get out again.
 *
 * Let V rise along every ray from a minimum, up to some level. A motion in that region whose energy
 * is below the level stays in it, and finds no other equilibrium there. So its fate is sure long
 * before it is at rest. The rays are only a sample, so this is done for at most two coordinates. */
#ifndef PD_STUDY_WELLS_H
#define PD_STUDY_WELLS_H

#include "study/plan.h"

/* The study's outputs must be its state. Makes them the state of rest in a well, wherever the
 * member is trapped in that. Does nothing for a model or an ensemble that the method does not suit.
 */
void pd_output_rest_when_trapped(pd_study *study, pd_model *model);

#endif
