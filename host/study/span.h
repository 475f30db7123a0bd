/* The span of time that a study covers. The kernels' clock is the elapsed time, which runs from 0
 * up to study->time whichever way t goes. */
#ifndef PD_STUDY_SPAN_H
#define PD_STUDY_SPAN_H

#include "study/plan.h"

/* Reads `time`, `start_time` and a trajectory's `times`. */
pd_status pd_read_span(pd_study *study, pd_error *error);
/* Refuses backward time for a model whose impacts cannot be undone. Needs study->definitions. */
pd_status pd_check_reversible(const pd_study *study, pd_model *model, pd_error *error);

/* The value of the key `time`, which is negative in a backward study. */
static inline double pd_signed_duration(const pd_study *study)
{
    return study->is_backward ? -study->time : study->time;
}

static inline double pd_time_after(const pd_study *study, double elapsed)
{
    return study->is_backward ? study->start_time - elapsed : study->start_time + elapsed;
}

static inline double pd_elapsed_at(const pd_study *study, double t)
{
    return study->is_backward ? study->start_time - t : t - study->start_time;
}
/* The first contact whose restitution is not fixed at 1, among the constraints; or -1. */
int pd_first_lossy_contact(const pd_study *study, pd_model *model);

#endif
