/* Newton's method for fixed points of the return map P, for a batch of orbits at once:
 *
 *   (DP - I) dz = z - P(z)        c'(z) dz = -c(z)
 *
 * DP is the monodromy matrix followed by the slide along the flow onto the surface, and c are the
 * conditions. Some of these equations follow from the others, so they are solved by least squares.
 * In continuation the followed quantity is one more unknown, and one more equation keeps each step
 * within a given plane (Keller's pseudo-arclength method). */
#ifndef PD_ORBITS_NEWTON_H
#define PD_ORBITS_NEWTON_H

#include "orbits/conditions.h"
#include "orbits/flow.h"

typedef struct {
    pd_orbit orbit; /* the guess, with its scales; and then the best iterate */
    enum { PD_UNSOLVED, PD_CONVERGED, PD_DIVERGED } outcome;
    /* In continuation: the scale of the followed quantity, and otherwise 0. The orbit's tangent is
     * the plane's normal, and is replaced by the branch's direction. */
    double range;
} pd_orbit_problem;

/* Solves those of the problems that are PD_UNSOLVED. */
pd_status pd_solve_orbits(pd_flow *map, pd_orbit_problem *problems, size_t count,
                          int most_iterations, pd_error *error);

/* Copies what the latest batch found for one of its starts into `orbit`. Returns false if that did
 * not return. */
bool pd_take_return(const pd_flow *map, size_t start, pd_orbit *orbit);

/* Raises the orbit's scales to the amplitudes that its start and its return suggest. */
void pd_raise_scales(const pd_orbit_search *search, pd_orbit *orbit);

/* The largest difference between two states, relative to the orbit's scales. */
double pd_scaled_distance(const pd_orbit_search *search, const pd_orbit *orbit, const double *a,
                          const double *b);

#endif
