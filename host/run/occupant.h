/* The member in a slot of a pool. */
#ifndef PD_RUN_OCCUPANT_H
#define PD_RUN_OCCUPANT_H

#include <math.h>

#include "run/tiles.h"
#include "study/type.h"

typedef struct {
    pd_ticket ticket;
    pd_course course;
    unsigned weight; /* 2 if it also stands for its mirror image, which then has 0 */
    double time;     /* that it has reached, if it takes samples */
    double admitted; /* by the clock; 0 if it came from a checkpoint */
} pd_occupant;

/* By its time or by its samples, whichever is to end it first. Without samples, nobody knows. */
static inline double pd_share_done(const pd_study *study, const pd_occupant *member)
{
    if (study->sample_count == 0)
        return 0;
    const double by_samples = (double)member->course.samples / (double)study->sample_count;
    return fmin(fmax(member->time / study->time, study->has_sample_times ? 0 : by_samples), 1);
}

#endif
