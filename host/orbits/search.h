/* What the parts of the search for periodic orbits share.
 *
 *   flow.c          integrates batches of starts, on the study's devices
 *   conditions.c    the equations that a crossing satisfies
 *   newton.c        Newton's method on the return map, for a batch of orbits at once
 *   catalogue.c     from the guesses to the distinct orbits
 *   continuation.c  follows them in the energy or a parameter
 *   manifolds.c     their stable and unstable manifolds
 *   variables.c     stores all that in the result */
#ifndef PD_ORBITS_SEARCH_H
#define PD_ORBITS_SEARCH_H

#include "study/floquet.h"
#include "study/momenta.h"
#include "study/types/periodic_orbits.h"

/* A start on the section, and where it leads. */
typedef struct {
    double *quantities; /* as the model numbers them: the parameters, q, p, and last the energy */
    double *crossings;  /* q and p at each of the returns */
    double *monodromy;  /* row by row */
    double period, residual;
    double scale[2]; /* of q and of p, which errors and steps are relative to */
    /* In continuation: the branch's direction, in q, p and the followed quantity. */
    double tangent[PD_MAX_STATES + 1];
} pd_orbit;

typedef struct {
    const pd_study *study;
    const pd_orbit_plan *plan;
    const pd_run_options *options;
    size_t n, size;       /* the numbers of coordinates, and of those and the momenta */
    const char *activity; /* for the caller's on_progress */
    pd_arena arena;       /* for all that is found */
    pd_momenta momenta;
    pd_tape *equations; /* those of the plan */
} pd_orbit_search;

static inline double *pd_state_of(const pd_orbit_search *search, const pd_orbit *orbit)
{
    return orbit->quantities + search->study->model->parameter_count;
}

static inline double pd_scale_of(const pd_orbit_search *search, const pd_orbit *orbit, size_t v)
{
    return orbit->scale[v >= search->n];
}

/* a - b in variable v of the state, modulo a turn if that is an angle. */
static inline double pd_state_difference(const pd_orbit_search *search, size_t v, double a,
                                         double b)
{
    const bool wraps = v < search->n && search->plan->periodic >> v & 1;
    return wraps ? remainder(a - b, 2 * M_PI) : a - b;
}

/* Makes `copy` a copy of `orbit`, which may lack its crossings and its monodromy matrix. If `copy`
 * is {0}, its arrays are first taken from the arena. Returns false when memory runs out. */
bool pd_orbit_copy(const pd_orbit_search *search, pd_arena *arena, const pd_orbit *orbit,
                   pd_orbit *copy);

/* The Floquet multipliers, of which the trivial ones are exactly 1. */
pd_eigenvalues pd_multipliers_of(const pd_orbit_search *search, const pd_orbit *orbit);
/* How many of them are unstable. */
size_t pd_count_unstable(const pd_orbit_search *search, const pd_orbit *orbit);
/* How many of them cannot be told from 1 or -1. */
size_t pd_count_marginal(const pd_orbit_search *search, const pd_orbit *orbit);

#endif
