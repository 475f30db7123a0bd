/* The keys of `study: periodic-orbits`, and its equations. The study's members are the guesses, and
 * are integrated to their first return. host/orbits/ goes on from there. */
#ifndef PD_STUDY_TYPES_PERIODIC_ORBITS_H
#define PD_STUDY_TYPES_PERIODIC_ORBITS_H

#include "study/floquet.h"
#include "study/types/section.h"

enum { PD_MAX_CONDITIONS = 2 + 2 * PD_MAX_COORDINATES, PD_MOST_RETURNS = 1000 };

typedef struct {
    pd_section section;
    uint64_t returns;
    int followed; /* the quantity under `follow`, or -1 */
    double follow_to;
    uint64_t follow_count;
    double manifold_time; /* 0 without `manifolds` */
    uint64_t manifold_points;

    uint32_t periodic; /* the angles that close modulo a turn */
    bool has_surface, keeps_energy, is_reversible;
    pd_stability_rule stability;
    /* A crossing makes these functions 0: any surface; H - E, if orbits keep their energy; each
     * bilateral constraint; and each such constraint's rate. */
    size_t condition_count;
    /* Each condition followed by its gradient in (q, p); then the flow without the constraints'
     * forces; then each constraint or gap; then H. */
    pd_node *equations;
    size_t equation_count;
} pd_orbit_plan;

#endif
