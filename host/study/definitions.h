/* What every quantity is, for any member: `parameters`, `initial`, `guess` and `solve_for`, laid
 * over the model's defaults. */
#ifndef PD_STUDY_DEFINITIONS_H
#define PD_STUDY_DEFINITIONS_H

#include "study/ensemble.h"

typedef struct {
    const pd_entry *entry; /* what the study or the model wrote; NULL if nothing */
    const pd_varied *varied;
    bool from_study;
} pd_origin;

typedef struct {
    pd_origin *origins; /* by quantity */
    pd_node *values;  /* by quantity, in terms of the varied ones; 0 where it is to be solved for */
    uint32_t by_rate; /* bit k: coordinate k's rate is given, and otherwise its momentum */
    /* What assembly leaves as given: sets of coordinates. The other values are only guesses. */
    uint32_t held_coordinates, held_velocities;
    int solved; /* the coordinate whose momentum is chosen to reach the energy, or -1 */
} pd_definitions;

/* The definitions live in the model's arena. */
pd_status pd_definitions_read(pd_model *model, const pd_entry *root, const pd_ensemble *ensemble,
                              const pd_listener *listener, pd_definitions *definitions,
                              pd_error *error);

/* As the keys of a study file. */
void pd_definitions_print(const pd_definitions *definitions, const pd_model *model, pd_text *text);
/* For a caption: "m1 = 1, g = 9.81, at rest". */
void pd_definitions_describe(const pd_definitions *definitions, const pd_model *model,
                             pd_text *text);

#endif
