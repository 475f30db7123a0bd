/* The process that deals the tiles: the only one, or rank 0 of a team. */
#ifndef PD_RUN_LEADER_H
#define PD_RUN_LEADER_H

#include "run/desk.h"

typedef struct {
    double seconds;
    double resumed; /* the fraction that was done before */
    bool compiled;
} pd_outcome;

/* Finishes every tile of the work's shard, and leaves the work surveyed. */
pd_status pd_lead(pd_desk *desk, const pd_run_options *options, pd_outcome *outcome,
                  pd_error *error);

/* Lets the other processes return that status. */
void pd_dismiss(const pd_team *team, pd_status status);

#endif
