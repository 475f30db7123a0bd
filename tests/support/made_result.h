/* Results made up for tests of analysis/, in the format of docs/results.md. */
#ifndef PD_TESTS_MADE_RESULT_H
#define PD_TESTS_MADE_RESULT_H

#include "support/check.h"

typedef struct {
    const char *name;
    size_t count;
    double first, spacing;
} made_axis;

/* Only `folder` is needed. Every axis is an angle. */
typedef struct {
    const char *folder;  /* its name among the scratch files */
    const char *type;    /* NULL: flip-time */
    const char *picture; /* the study's key, as YAML */
    const char *model_name;
    made_axis axes[4]; /* first axis first, up to one without a name */
    const char *scale; /* of the last axis; NULL: linear, like the others */
    size_t members;    /* 0: no such dimension. Each has initial_p1 = 0.5 + its index in the file */
    size_t samples;    /* of a trajectory: q1, q2, the error and the trace, one a second */
    /* Per member; NULL for zeros. For a trajectory, the values of q1 for each sample. */
    const double *values;
    /* Per member; NULL for ok, time_reached or failed as the time is finite, infinite or NaN. */
    const double *statuses;
    const double *codes; /* per member; NULL for 1 where the time is finite */
} made_result;

/* Member i has the energy error i, the energy scale 1024, the step 0.25 and one attempt. The time
 * limit is 100. Returns the folder. */
pd_path make_result(made_result recipe);

/* Sets an attribute of the whole file. */
void set_result_number(const char *folder, const char *attribute, double value);

#endif
