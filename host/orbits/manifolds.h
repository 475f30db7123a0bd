/* The stable and unstable manifolds of orbits, where they cross the section.
 *
 * Starts lie close to the orbit, on both sides, along the eigenvector of its most unstable or most
 * stable multiplier. They fill a fundamental domain, the part of that line between a point and its
 * image, so that their crossings, later or earlier, trace the whole manifold. */
#ifndef PD_ORBITS_MANIFOLDS_H
#define PD_ORBITS_MANIFOLDS_H

#include "orbits/catalogue.h"

/* Each point is these numbers, and then q and p. */
enum { PD_MANIFOLD_ORBIT, PD_MANIFOLD_IS_STABLE, PD_MANIFOLD_TIME, PD_MANIFOLD_STATE };

/* Appends the points to `points`, as doubles. */
pd_status pd_trace_manifolds(pd_orbit_search *search, const pd_catalogue *catalogue,
                             pd_text *points, pd_error *error);

#endif
