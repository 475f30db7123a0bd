/* The conditions that a crossing satisfies, as the plan lists them, and the flow there. */
#ifndef PD_ORBITS_CONDITIONS_H
#define PD_ORBITS_CONDITIONS_H

#include "orbits/search.h"

/* The unknowns are q, p and the followed quantity. The equations are the closure, the conditions
 * and the step along a branch. */
enum {
    PD_MAX_UNKNOWNS = PD_MAX_STATES + 1,
    PD_MAX_EQUATIONS = PD_MAX_STATES + PD_MAX_CONDITIONS + 1
};

/* A x = b, for two right-hand sides. The arrays hold columns, as LAPACK's do. */
typedef struct {
    size_t equations, unknowns;
    double a[PD_MAX_UNKNOWNS][PD_MAX_EQUATIONS], b[2][PD_MAX_EQUATIONS];
} pd_linear_system;

/* Replaces each b by the shortest of its least-squares solutions, and spoils A. Returns false if a
 * number is not finite. */
bool pd_solve_least_squares(pd_linear_system *system);

typedef struct {
    double value[PD_MAX_CONDITIONS], gradient[PD_MAX_CONDITIONS][PD_MAX_STATES];
    double flow[PD_MAX_STATES], energy;
} pd_conditions;

/* At `state`, with the parameters and the energy of `quantities`. */
void pd_evaluate_conditions(const pd_orbit_search *search, const double *quantities,
                            const double *state, pd_conditions *conditions);

/* Appends each condition, linearised in the orbit's scaled state, as an equation of length 1. Sets
 * `lengths` to what they were divided by. */
void pd_add_conditions(const pd_orbit_search *search, const pd_orbit *orbit,
                       const pd_conditions *conditions, pd_linear_system *system, double *lengths);

/* Moves the orbit's start the shortest way to where the conditions hold. Returns false if it finds
 * no such state. */
bool pd_project_start(const pd_orbit_search *search, pd_orbit *orbit);

/* Moves a change of the state along the flow, until it is tangent to the surface. */
void pd_slide_onto_surface(const pd_orbit_search *search, const pd_conditions *conditions,
                           double *change);

/* Whether the equations of motion are the same after the orbit's period. If not, a start that
 * returns once is no periodic orbit. */
bool pd_drive_repeats(const pd_orbit_search *search, const pd_orbit *orbit);

#endif
