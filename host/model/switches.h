/* Where `if`, `abs`, `min` and `max` change branch as the system moves.
 *
 * A method of high order needs smooth equations within a step. So each such branch follows a mode
 * that is frozen for the step, and the kernel ends the step where a mode should change. */
#ifndef PD_MODEL_SWITCHES_H
#define PD_MODEL_SWITCHES_H

#include "model/graph.h"

enum { PD_MAX_SWITCHES = 64 };

typedef struct {
    int count;
    pd_node margin[PD_MAX_SWITCHES]; /* mode i should be +1 where margin i is positive, else -1 */
    bool too_many;
} pd_switches;

/* `node` with its moving branches chosen by modes, which are added to `switches`. */
pd_node pd_freeze_branches(pd_graph *graph, pd_node node, pd_switches *switches);

/* Likewise, for a margin that is watched for turning positive, and only where a branch may make a
 * sharp peak, as `and` does: no polynomial through a step would show that. `or` makes valleys. */
pd_node pd_freeze_peaks(pd_graph *graph, pd_node margin, pd_switches *switches);

#endif
