/* A loaded study: all that a run needs to know, as load.c derives it from a study file. */
#ifndef PD_STUDY_PLAN_H
#define PD_STUDY_PLAN_H

#include "codegen/compile.h"
#include "kernels/starts/plan.h"
#include "result/result.h"
#include "study/definitions.h"
#include "study/integrator.h"

enum { PD_MAX_PASSES = 16, PD_MAX_OUTPUTS = 3 * PD_MAX_COORDINATES + 3 };
enum { PD_MAX_OWN_VARIABLES = 2 * PD_MAX_OUTPUTS + 2 * PD_MAX_COORDINATES + PD_MOST_RECORDED + 20 };

/* An event: `value` crosses a threshold, which `kind` and the study's event_period define. */
typedef struct {
    const char *name;
    int code; /* in the result, counted from 1 */
    pd_event_type kind;
    pd_node value;
    pd_node energy_barrier; /* the least energy at which the event can happen, or PD_NO_NODE */
} pd_event_plan;

/* One run of the whole ensemble. Comparing integrators, or verifying, takes several. */
typedef struct {
    const pd_study *study;
    const char *label;
    pd_integrator integrator;
    bool is_perturbed; /* whether its initial states are moved by some tens of ulps */
    pd_model_code code;
    /* Evaluated at each initial state: every event's value and energy barrier, and then the
     * constants of `code`. In the study's arena. */
    const pd_node *derived;
    size_t derived_count;
} pd_pass;

/* A dimension of the result whose positions are numbered, such as the exponents' `index`. */
typedef struct {
    const char *name, *description;
    size_t first, count;
    const char *const *labels; /* in place of the numbers, if not NULL */
} pd_numbering;

/* A list in each row, such as the impacts: a count at the offset `count_at`, and then up to
 * `capacity` entries. Its dimension in the result is as long as the longest list of any member. */
typedef struct {
    const char *name;
    const char *key; /* the study's key that sets the capacity */
    size_t count_at, entry_size, capacity;
} pd_list_plan;

/* A variable of the result, over the ensemble. */
typedef struct {
    const char *name, *description;
    const char *units;        /* may be NULL */
    size_t at;                /* its offset in a row */
    pd_numbering inner;       /* a last dimension, if it has a name */
    pd_numbering outer;       /* a dimension just before `inner`, if it has a name */
    const pd_list_plan *list; /* if not NULL, the last dimension is this list */
    pd_value_type storage;
    bool per_pass, per_sample;
    bool is_temporary;    /* it serves only to complete the result */
    bool is_time;         /* a value of t, for which a device's row holds the elapsed time */
    bool is_section_rate; /* it is computed from each sample, for coordinate `at` */
    const char *const *code_names; /* the meanings of the values 0, 1, 2, ... */
    size_t code_count;
} pd_variable_plan;

/* A quantity under `record`. */
typedef struct {
    const pd_entry *entry, *formula;
    pd_statistic statistic;
    bool is_angle;
    size_t place; /* among the observables of that statistic */
} pd_recorded;

/* An attribute of the result: a text, or else a number. */
typedef struct {
    const char *name, *text;
    double number;
} pd_attribute_plan;

/* The roots, in the model's graph, of the equations that finding an initial state needs. */
typedef struct {
    /* The outputs of pd_evaluate_mechanics and pd_evaluate_inverse_mass, as
     * kernels/starts/momenta.h defines them. */
    pd_node mechanics[2 + 2 * PD_MAX_COORDINATES];
    pd_node inverse_mass[PD_MAX_COORDINATES * PD_MAX_COORDINATES];
    /* The rounding scale of every constraint and contact g; then g, dg/dt at fixed q, and dg/dq
     * for each. */
    pd_node constraints[PD_MAX_CONSTRAINTS * (3 + PD_MAX_COORDINATES)];
    /* For each bilateral constraint: the total derivative dg/dt, and its gradient in p. */
    pd_node constraint_rates[PD_MAX_CONSTRAINTS * (1 + PD_MAX_COORDINATES)];
    /* For starts on a shell: H and dq/dt at p = 0, and the contacts' gaps. */
    pd_node at_rest[1 + PD_MAX_COORDINATES + PD_MAX_CONSTRAINTS];
} pd_start_equations;

typedef struct pd_study_type pd_study_type;

/* Nothing in a study or its model changes once it is loaded, so threads share it without a lock. */
struct pd_study {
    pd_arena arena;

    /* ---- 1. The input: the study file and its model ---- */
    const pd_study_type *type;
    const pd_entry *root; /* of the study file, with the --set settings applied */
    const char *path, *model_name;
    const pd_model *model; /* owned by the study */
    pd_ensemble ensemble;
    pd_definitions definitions;
    double time, transient; /* durations, and so never negative */
    double start_time;
    bool is_backward; /* t = start_time - s, and otherwise + s, after the duration s */
    bool single;      /* precision */
    bool model_is_shipped;
    struct {
        const char *options, *animation; /* as YAML, with the defaults filled in */
        const char *stems;               /* of the pictures' file names, from pd_analysis */
    } pictures;                          /* filled in by api/studies.c */
    struct {
        double at[2], by;
        uint64_t frames; /* 0 without a `zoom` */
    } zoom;
    const char *const *kept; /* the names under `keep`, up to a NULL; or NULL for all */
    void *options; /* the type's own keys, in a struct that only the type knows; in the arena */

    /* ---- 2. What is to be computed. The type's `read` fills in most of parts 2 to 4. ---- */
    pd_pass passes[PD_MAX_PASSES];
    size_t pass_count;
    pd_start_equations start_equations;
    pd_event_plan events[PD_MAX_EVENTS];
    size_t event_count;
    size_t exit_count;     /* the exits are the last events */
    bool exits_are_own;    /* they are the type's own events, as in an escape study */
    double event_period;   /* between an event's thresholds; infinite if it has only one */
    int direction;         /* of the crossings that a section records: +1, -1, or 0 for both */
    bool mirrors;          /* whether the starts (q, p) and (-q, -p) have the same result */
    bool wants_raw_point;  /* reports hold the state with its compensated-summation terms */
    bool logs_constraints; /* reports hold the constraints' values, forces and impulses */
    bool has_jacobian;
    pd_node outputs[PD_MAX_OUTPUTS]; /* the expressions whose values each report holds */
    size_t output_count;
    pd_recorded recorded[PD_MOST_RECORDED];
    size_t recorded_count, recorded_on_orbits; /* one of them is 0 */
    pd_observables observables; /* the recorded expressions, and any that the type adds */
    struct {
        size_t count;
        const double *start; /* their initial values, one vector after another */
        bool keeps_triangle; /* all of R in the QR factorisation, and not only its diagonal */
        bool keeps_megno;
        bool is_natural; /* `start` is in each member's natural units, and not in the model's */
    } vectors;           /* tangent vectors */
    struct {
        double tolerance;
        size_t kept_returns;
        uint32_t wrapped;    /* the angles that count modulo a turn */
        const double *wells; /* as row.h lays them out; NULL unless wells.h suits the model */
        size_t well_count;
    } settling;            /* in a basins study */
    pd_node sample_period; /* of a stroboscopic section, in a member's quantities; otherwise 1 */
    pd_node formula;       /* that the type's `sample` evaluates on the host, or PD_NO_NODE */

    /* ---- 3. The layout of a row: head, own numbers, samples and so on. See layout.h. ---- */
    size_t own_size, sample_size;
    pd_list_plan lists[PD_MAX_LISTS]; /* these lie among the type's own numbers */
    size_t list_count;
    uint64_t sample_count;
    bool has_sample_times;  /* whether all members are sampled at the same times: pd_sample_time */
    double sample_interval; /* 0: the samples divide `time` evenly */
    const double *listed_times; /* each sample's t, if the study lists them; otherwise NULL */
    double sample_span;         /* if above 1, the times are log-spaced, and this is last / first */

    /* ---- 4. The result's schema, beyond what every study has. See variables.h. ---- */
    const char *sample_dimension; /* NULL if no variable holds every sample */
    pd_variable_plan variables[PD_MAX_OWN_VARIABLES];
    size_t variable_count;
    pd_attribute_plan attributes[8];
    size_t attribute_count;
};

/* The events that precede any exits, in a loaded study: the arms, or a section's surface. */
static inline size_t pd_first_exit(const pd_study *study)
{
    return study->event_count - study->exit_count;
}

/* The name of the quantity along an axis of the grid. */
static inline const char *pd_axis_name(const pd_study *study, size_t axis)
{
    return study->model->at_start.names[study->ensemble.varied[axis].quantity];
}

static inline bool pd_observes(const pd_study *study)
{
    return study->recorded_count > 0 || study->has_jacobian;
}

/* Leaves out a variable without a name, which a first-order system does not have. */
static inline void pd_plan_variable(pd_study *study, pd_variable_plan variable)
{
    if (variable.name && variable.name[0])
        study->variables[study->variable_count++] = variable;
}

static inline void pd_plan_attribute(pd_study *study, pd_attribute_plan attribute)
{
    study->attributes[study->attribute_count++] = attribute;
}

/* Writes the study file that reproduces the study when it lies beside the copies of its model and
 * list. */
void pd_study_print(const pd_study *study, pd_text *text);
#define PD_STUDY_HEADING "# Written by pendula "
pd_path pd_model_copy_name(const pd_study *study);
#define PD_MODEL_COPY_ENDING ".model.yaml"

/* A hash, in hexadecimal, of all that decides the numbers except the size of `time`. False when
 * memory runs out. */
bool pd_study_identify(const pd_study *study, pd_digits *identity);
/* The identity that the same study file had in numerics version 1, where some defaults differed. */
bool pd_study_identify_as_version_1(const pd_study *study, pd_digits *identity);

/* Whether any parameter differs from member to member. */
static inline bool pd_parameters_vary(const pd_study *study)
{
    bool varies = false;
    for (int i = 0; i < study->model->parameter_count; i++)
        varies |= !pd_is(&study->model->graph, study->definitions.values[i], PD_NUMBER);
    return varies;
}

#endif
