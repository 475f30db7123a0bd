/* Defines each quantity of a member (its parameters and initial values) as an expression in the
 * quantities that the ensemble varies. The study's `parameters`, `initial`, `guess` and `solve_for`
 * override the model's defaults. */
#ifndef PD_STUDY_DEFINITIONS_H
#define PD_STUDY_DEFINITIONS_H

#include "study/ensemble.h"

/* Where a quantity's value comes from. */
typedef struct {
    const pd_entry *entry; /* what the study or the model wrote; NULL if nothing */
    const pd_varied *varied;
    bool from_study;
} pd_origin;

typedef struct {
    pd_origin *origins; /* by quantity */
    pd_node *values;    /* by quantity; PD_ZERO for one that is solved for */
    uint32_t by_rate;   /* bit k: coordinate k's rate is given, and otherwise its momentum */
    /* Bit k: assembly holds coordinate k, or its rate or momentum, fixed. A value that is not held
     * is only a guess. */
    uint32_t held_coordinates, held_velocities;
    int solved;       /* the coordinate whose momentum is chosen to reach the energy, or -1 */
    bool is_on_shell; /* the whole state is drawn, to have the energy */
    bool has_energy;  /* in either of those two ways */
} pd_definitions;

/* The definitions live in the model's arena. */
pd_status pd_definitions_read(pd_model *model, const pd_entry *root, const pd_ensemble *ensemble,
                              const pd_listener *listener, pd_definitions *definitions,
                              pd_error *error);

/* Writes `parameters`, `initial`, `guess` and `solve_for`, as in a study file. */
void pd_definitions_print(const pd_definitions *definitions, const pd_model *model, pd_text *text);
/* For a caption: "m1 = 1, g = 9.81, at rest". */
void pd_definitions_describe(const pd_definitions *definitions, const pd_model *model,
                             pd_text *text);

#endif
