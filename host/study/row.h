/* All that a pass keeps of one member: a row of doubles, which starts as NaNs. */
#ifndef PD_STUDY_ROW_H
#define PD_STUDY_ROW_H

#include "study/plan.h"

/* Then the type's own numbers, and then its samples. */
enum {
    PD_ROW_STATUS,  /* a pd_fate, or PD_AS_MIRROR */
    PD_ROW_FAILURE, /* a pd_failure */
    PD_ROW_ENERGY_ERROR,
    PD_ROW_ENERGY_SCALE,
    PD_ROW_MEAN_STEP,
    PD_ROW_ATTEMPTS,
    PD_ROW_HEAD
};

/* The row is that of the member whose number stands in PD_ROW_ORIGINAL. */
enum { PD_AS_MIRROR = -1, PD_ROW_ORIGINAL = PD_ROW_FAILURE };

static inline size_t pd_sample_at(const pd_study *study, uint64_t sample)
{
    return PD_ROW_HEAD + study->own_size + sample * study->sample_size;
}

static inline size_t pd_row_size(const pd_study *study)
{
    return pd_sample_at(study, study->sample_count);
}

static const char *const pd_fate_names[PD_FATE_COUNT] = {"ok", "time_reached", "cannot_flip",
                                                         "no_initial_state", "failed"};

#endif
