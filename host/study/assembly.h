/* Assembly of a mechanism: moves an initial state onto the model's constraints, g(q, 0) = 0 and
 * dg/dt = 0, and checks that no contact's gap is negative. What the study gives is held fixed, and
 * the other values move as little as possible from their guesses. */
#ifndef PD_STUDY_ASSEMBLY_H
#define PD_STUDY_ASSEMBLY_H

#include "study/momenta.h"

typedef enum {
    PD_ASSEMBLED,
    PD_POSITION_VIOLATED, /* no coordinates satisfy g = 0 */
    PD_REDUNDANT,         /* the constraint's gradient depends on the earlier ones' */
    PD_VELOCITY_VIOLATED, /* the given rates or momenta violate dg/dt = 0 */
    PD_PENETRATING,       /* the contact's gap is negative */
    PD_BAD_RESTITUTION,   /* outside 0 to 1 */
    PD_BAD_FRICTION,
    PD_NO_MOMENTA /* no momenta give the rates or the energy; names no constraint */
} pd_assembly_error_kind;

typedef struct {
    pd_assembly_error_kind kind;
    int constraint; /* or contact: its index in the model */
    double value;   /* the offending g, dg/dt, gap or coefficient */
} pd_assembly_error;

/* Not thread-safe: each thread needs its own. */
typedef struct {
    const pd_model *model;
    const pd_definitions *definitions;
    const pd_momenta *momenta;
    pd_state *state;         /* that is being assembled */
    int n, count, bilateral; /* coordinates; constraints and contacts; constraints alone */
    pd_tape *constraints, *rates, *restitutions, *frictions;
    int holonomic_count, holonomic[PD_MAX_COORDINATES]; /* the constraints on q */
} pd_assembler;

/* Fills in equations->constraints and equations->constraint_rates. */
void pd_derive_assembly_equations(pd_graph *graph, const pd_dynamics *dynamics,
                                  pd_start_equations *equations);

/* Returns false when memory runs out. Without constraints or contacts, the assembler is empty and
 * can only be freed. */
bool pd_assembler_init(pd_assembler *assembler, const pd_study *study, const pd_momenta *momenta,
                       pd_state *state);
void pd_assembler_free(pd_assembler *assembler);

/* Solves g(q) = 0 for the coordinates that are not held. `q` is the array that state->q points to.
 */
pd_assembly_error pd_assemble_coordinates(pd_assembler *assembler, double *q);

/* Solves dg/dt = 0, and H = `energy` if the study has `solve_for`, and sets the state's momenta.
 * `velocities` are the held values and the guesses: rates if definitions->by_rate, else momenta. */
pd_assembly_error pd_assemble_velocities(const pd_assembler *assembler, const double *velocities,
                                         double energy);

/* Writes the bad-input message for a study whose starts all fail in this way. `start` is where the
 * study file defines them. */
pd_status pd_explain_assembly_error(const pd_model *model, pd_assembly_error failure,
                                    pd_location start, pd_error *error);

#endif
