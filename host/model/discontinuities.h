/* Makes a model's functions smooth within each step, as a method of high order requires.
 *
 * Each `if`, `abs`, `sign`, `min` or `max` whose branch changes along the motion is a discontinuity
 * (a "switch" in the manual). Its branch is selected by a mode, +1 or -1, which is frozen during a
 * step. The kernel ends the step where the switching function changes sign.
 *
 * A `floor` is a discontinuity too. Its mode is its value, and its switching function is its
 * argument. The step ends where that passes a whole number. */
#ifndef PD_MODEL_DISCONTINUITIES_H
#define PD_MODEL_DISCONTINUITIES_H

#include "symbolic/graph.h"

enum { PD_MAX_SWITCHES = 64 };

typedef struct {
    int count;
    pd_node function[PD_MAX_SWITCHES]; /* switching functions: mode i is +1 where function[i] > 0 */
    uint64_t floors; /* the set of those whose mode is floor(function[i]) instead */
    uint64_t slips;  /* the set of the contacts' slips, which are in the contacts' order */
    bool too_many;
} pd_switches;

static inline bool pd_is_floor(const pd_switches *switches, int i)
{
    return switches->floors >> i & 1;
}

/* Returns `node` with each discontinuity controlled by a mode, and adds new ones to `switches`. The
 * root of a square counts as an `abs`. The result, and the switching functions, have been through
 * pd_avoid_overflow. */
pd_node pd_freeze_branches(pd_graph *graph, pd_node node, pd_switches *switches);

/* pd_freeze_branches for an event function that triggers on turning positive, but only for the
 * branches that can form a sharp peak, as `and` (min) does. The polynomial interpolant of a step
 * could miss such a peak. `or` (max) forms only sharp valleys, which hide no event.
 *
 * The result is NaN where the event function is undefined, whatever the modes. An `if` is undefined
 * where its condition is. */
pd_node pd_freeze_peaks(pd_graph *graph, pd_node event, pd_switches *switches);

/* pd_freeze_branches for a section's surface. The result is NaN where the surface is undefined. */
pd_node pd_freeze_surface(pd_graph *graph, pd_node surface, pd_switches *switches);

/* Replaces sqrt(A) - R by (A - R^2) / 2R in an event function, where R > 0 is constant for a
 * member. The sign is unchanged, and so is the slope at the zeros. A distance sqrt(A) has a conical
 * tip that a polynomial interpolant cannot follow, so the motion could cross a small disc
 * undetected. */
pd_node pd_regularise_event_function(pd_graph *graph, pd_node node);

#endif
