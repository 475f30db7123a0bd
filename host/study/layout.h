/* The sizes, in numbers, of all that the host and the kernels exchange about a member.
 * kernels/protocol.h and kernels/row.h give the order of the numbers. */
#ifndef PD_STUDY_LAYOUT_H
#define PD_STUDY_LAYOUT_H

#include "study/plan.h"

/* A start: a member's initial state and settings, which follow the head of its entry. */
size_t pd_start_size(const pd_pass *pass);
/* A report: what the kernels tell of a member at an event or an output time. */
size_t pd_report_size(const pd_study *study);
/* A record: all that a slot holds of a running member, beginning with its report and start. */
size_t pd_record_size(const pd_pass *pass);

/* The offset of a sample in a row. */
static inline size_t pd_sample_at(const pd_study *study, uint64_t sample)
{
    return PD_ROW_HEAD + study->own_size + sample * study->sample_size;
}

/* Whether a row ends in an exit part. An escape study has its exit among its own numbers. */
static inline bool pd_has_exit_part(const pd_study *study)
{
    return study->exit_count > 0 && !study->exits_are_own;
}

/* The offset of the exit's time and code, in a study with exits. */
static inline size_t pd_exit_at(const pd_study *study)
{
    return study->exits_are_own ? PD_ROW_EVENT_TIME : pd_sample_at(study, study->sample_count);
}

/* The offset of the sample at a member's end. That is the last sample, unless an exit may come
 * first. The exit part then has room for it. */
static inline size_t pd_final_sample_at(const pd_study *study)
{
    return pd_has_exit_part(study) ? pd_exit_at(study) + PD_EXIT_SAMPLE
                                   : pd_sample_at(study, study->sample_count - 1);
}

/* The offset of the observables that give one number for each member. */
static inline size_t pd_observables_at(const pd_study *study)
{
    return pd_sample_at(study, study->sample_count) +
           (pd_has_exit_part(study) ? PD_EXIT_SAMPLE + study->sample_size : 0);
}

static inline size_t pd_jacobian_at(const pd_study *study)
{
    return pd_observables_at(study) + pd_observables_before(&study->observables, PD_AT_SAMPLES);
}

static inline size_t pd_jacobian_size(const pd_study *study)
{
    const size_t states = pd_state_count(study->model);
    return study->has_jacobian ? states * states : 0;
}

/* The offset of the initial coordinates and momenta, which only a start on a shell has. */
static inline size_t pd_initial_state_at(const pd_study *study)
{
    return pd_jacobian_at(study) + pd_jacobian_size(study);
}

/* A row as the host keeps it: without the trailer and the reports that a device appends. */
static inline size_t pd_row_size(const pd_study *study)
{
    return pd_initial_state_at(study) +
           (study->ensemble.shell ? 2 * (size_t)study->model->coordinate_count : 0);
}

#endif
