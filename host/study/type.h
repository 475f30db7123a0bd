/* What a type of study does: read its keys into a plan, and turn the kernels' reports into rows. */
#ifndef PD_STUDY_TYPE_H
#define PD_STUDY_TYPE_H

#include "kernels/protocol.h"
#include "study/row.h"
#include "study/starter.h"

/* A member under way. */
typedef struct {
    uint64_t member;
    double *row;
    uint64_t samples; /* taken in this attempt */
    double strobe;    /* the value of the study's, if it has one */
} pd_course;

/* What a type may use while it records. */
typedef struct {
    const pd_study *study;
    pd_starter *starter;
    pd_tape *formula; /* the study's, if it has one */
} pd_recorder;

/* In place of a fate. */
#define PD_GOING_ON PD_FATE_COUNT

struct pd_study_type {
    const char *name;
    const char *keys[6];        /* its own */
    const char *statistics[16]; /* names that analysis/ adds to its result, up to a NULL */
    bool extends;               /* whether a longer `time` leaves what has ended as it is */
    bool compares;              /* whether its passes are a dimension of the result */
    bool is_sensitive;          /* as in pd_demands */

    /* Finds the first pass already planned, from `integrator`. */
    pd_status (*read)(pd_study *study, const pd_listener *listener, pd_error *error);
    void (*print)(const pd_study *study, pd_text *text); /* its own keys */

    /* When the member is to report next. */
    double (*deadline)(const pd_study *study, const pd_course *course);
    /* Notes a report, as kernels/protocol.h lays it out. */
    pd_fate (*record)(const pd_recorder *recorder, pd_course *course, const double *report);
    /* Completes `row`, a copy of the first pass's, from those of all passes. May be NULL. */
    void (*conclude)(const pd_study *study, const double *const *rows, double *row);
};

extern const pd_study_type pd_flip_time, pd_escape_time, pd_trajectory, pd_lyapunov, pd_energy,
    pd_poincare;

static inline pd_demands pd_demands_of(const pd_study *study, const pd_listener *listener)
{
    return (pd_demands){study->model, study->time, study->single, study->type->is_sensitive,
                        listener};
}

/* Room for the member's next sample. */
static inline double *pd_take_sample(const pd_study *study, pd_course *course)
{
    return course->row + pd_sample_at(study, course->samples++);
}

static inline pd_fate pd_fate_by_samples(const pd_study *study, const pd_course *course)
{
    return course->samples < study->sample_count ? PD_GOING_ON : PD_FATE_OK;
}

static inline double pd_report_time(const double *report)
{
    return report[PD_REPORT_TIME] + report[PD_REPORT_TIME_CARRY];
}

#endif
