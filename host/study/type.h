/* The interface of a type of study, which reads its keys into the plan and completes the rows that
 * the kernels write. types/ has a file for each type. */
#ifndef PD_STUDY_TYPE_H
#define PD_STUDY_TYPE_H

#include "study/initialiser.h"

/* One thread's tools for turning a report into a sample. */
typedef struct {
    const pd_study *study;
    pd_initialiser *initialiser;
    pd_tape *formula; /* evaluates study->formula, if there is one */
} pd_sampler;

/* A report, as kernels/protocol.h lays it out, and the sample that it is to become. */
typedef struct {
    const double *report;
    uint64_t member;
    double elapsed;
    bool is_final; /* whether the member ends here */
    double *row, *sample;
} pd_reported_sample;

struct pd_study_type {
    const char *name;
    const char *keys[6];            /* those that only this type takes, up to a NULL */
    const char *statistics[20];     /* the variables that analysis/ adds, up to a NULL */
    const char *statistics_need[4]; /* the variables that analysis/ reads, up to a NULL */
    bool extends;                   /* whether members that ended stay valid with a longer `time` */
    bool compares;                  /* whether its passes are a dimension of the result */
    bool refuses_jacobian;          /* because it has its own use for tangent vectors */
    bool finds_orbits; /* its state, its energy and what it records are over orbits, not members */
    bool finds_attractors;
    bool is_sensitive; /* as in pd_requirements */
    bool keeps_method; /* as in pd_requirements */

    /* Reads the type's keys. `model` is study->model, to whose graph the type may add. The first
     * pass is already planned, from `integrator`. */
    pd_status (*read)(pd_study *study, pd_model *model, const pd_listener *listener,
                      pd_error *error);
    void (*print)(const pd_study *study, pd_text *text); /* the type's keys */
    /* Prints them with the defaults of numerics version 1. NULL if those have not changed. */
    void (*print_as_version_1)(const pd_study *study, pd_text *text);

    pd_recording recording;
    /* With PD_RECORD_REPORTS: fills in the sample, and whatever else of the row follows from it. */
    void (*sample)(const pd_sampler *sampler, pd_reported_sample reported);
    /* Completes `row`, which is the first pass's or a copy of it, from those of all passes. May be
     * NULL. */
    void (*conclude)(const pd_study *study, const double *const *rows, double *row);
};

/* A row of the table of studies in api/studies.c. Only api/ knows the contents of a pd_analysis. */
typedef struct {
    const pd_study_type *type;
    const struct pd_analysis *analysis;
} pd_study_row;

enum { PD_MOST_STUDY_TYPES = 16 };

/* Reads all but the pictures' keys. The `table` ends in {0}. `study` must be {0} on entry, and is
 * to be freed even after a failure. */
pd_status pd_study_read(pd_study *study, const pd_study_row *table, const pd_study_source *source,
                        pd_error *error);

static inline pd_requirements pd_requirements_of(const pd_study *study, const pd_listener *listener)
{
    return (pd_requirements){study->model,
                             study->time,
                             study->single,
                             study->type->is_sensitive || study->has_jacobian,
                             study->type->keeps_method,
                             study->type->finds_orbits,
                             study->type->finds_attractors,
                             listener};
}

#endif
