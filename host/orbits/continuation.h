/* Follows orbits in the energy or a parameter, through folds, and finds where their stability
 * changes. All branches advance together, so that each Newton iteration is one batch. */
#ifndef PD_ORBITS_CONTINUATION_H
#define PD_ORBITS_CONTINUATION_H

#include "orbits/catalogue.h"

/* The codes of `branch_end`, and of `change_kind`. */
typedef enum {
    PD_REACHED_END,
    PD_STALLED,
    PD_TURNED_BACK,
    PD_TOO_MANY_POINTS,
    PD_BRANCH_ENDS
} pd_branch_end;
typedef enum {
    PD_FOLD,
    PD_BRANCH_POINT,
    PD_PERIOD_DOUBLING,
    PD_TORUS,
    PD_CHANGE_KINDS
} pd_change_kind;

typedef struct {
    pd_text points; /* an array of pd_orbit, from the catalogued one on */
    pd_branch_end end;
} pd_branch;

static inline size_t pd_branch_length(const pd_branch *branch)
{
    return branch->points.length / sizeof(pd_orbit);
}

static inline const pd_orbit *pd_branch_point(const pd_branch *branch, size_t i)
{
    return (const pd_orbit *)branch->points.data + i;
}

/* A change in the number of unstable multipliers, just after the branch's point `after`. */
typedef struct {
    size_t branch, after;
    pd_change_kind kind;
    pd_orbit orbit;     /* just beyond it */
    double uncertainty; /* in the followed quantity: the width of the last bracket */
} pd_stability_change;

/* Initialise to {0}. */
typedef struct {
    pd_branch *branches; /* one for each orbit */
    size_t branch_count;
    pd_stability_change *changes;
    size_t change_count;
} pd_continuation;

/* `found` is to be freed even after a failure. */
pd_status pd_follow_orbits(pd_orbit_search *search, const pd_catalogue *catalogue,
                           pd_continuation *found, pd_error *error);
void pd_continuation_free(pd_continuation *found);

#endif
