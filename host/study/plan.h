/* A study, read and checked: all that a run needs to know. */
#ifndef PD_STUDY_PLAN_H
#define PD_STUDY_PLAN_H

#include "analysis/picture_options.h"
#include "base/files.h"
#include "model/compile.h"
#include "study/definitions.h"
#include "study/integrator.h"

enum { PD_MAX_EVENTS = 32 };

/* What ends a member: an arm passing the top, or a value turning positive. */
typedef struct {
    const char *name;
    int code; /* counted from 1 */
    bool is_arm;
    pd_node value;
    pd_node floor; /* an energy that it cannot happen below, or PD_NO_NODE */
} pd_event_plan;

/* What is sampled along the way. */
typedef struct {
    const char *name, *description;
    bool is_angle;
    pd_node value;
} pd_output_plan;

typedef struct pd_study_type pd_study_type;

struct pd_study {
    pd_arena arena;
    const pd_study_type *type;
    const pd_entry *root;
    const char *path, *model_name;
    bool model_is_shipped;
    pd_model *model;
    pd_ensemble ensemble;
    pd_definitions definitions;
    double time;
    pd_integrator integrator;
    pd_picture_options picture;

    /* The type's part. */
    pd_event_plan events[PD_MAX_EVENTS];
    size_t event_count;
    const char *code_names[PD_MAX_EVENTS]; /* of codes 1, 2, ... */
    size_t code_count;
    bool mirrors; /* opposite starts have the same result */
    pd_output_plan outputs[3 * PD_MAX_COORDINATES + 3];
    size_t output_count;
    uint64_t sample_count;
    double sample_interval; /* 0: the samples divide the time evenly */

    pd_model_code code;
};

struct pd_study_type {
    const char *name;
    const char *keys[3]; /* its own */
    const char *time_variable, *time_description, *code_variable,
        *code_description; /* of its event */
    pd_status (*read)(pd_study *study, pd_error *error);
    void (*print)(const pd_study *study, pd_text *text); /* its own keys */
};

extern const pd_study_type pd_flip_time, pd_escape_time, pd_trajectory;

/* The last sample, or the one deadline of a study without samples, is at exactly `time`. */
double pd_sample_time(const pd_study *study, uint64_t sample);

/* The study file that reproduces the study, beside the copies of its model and list. */
void pd_study_print(const pd_study *study, pd_text *text);
#define PD_STUDY_HEADING "# Written by pendula "
pd_path pd_model_copy_name(const pd_study *study);
#define PD_MODEL_COPY_ENDING ".model.yaml"

/* A hash, in hexadecimal, of all that decides the numbers except `time`. False when memory runs
 * out. */
bool pd_study_identify(const pd_study *study, pd_digits *identity);

#endif
