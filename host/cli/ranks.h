/* The processes that an MPI launcher started together. Nothing else in pendula knows of MPI. */
#ifndef PD_CLI_RANKS_H
#define PD_CLI_RANKS_H

#include "pendula.h"

/* Whether a launcher says that this is one of several, and not the first. */
bool ranks_is_follower(void);

/* Starts MPI if a launcher started several of us. Otherwise `*team` is NULL. */
pd_status ranks_join(const pd_team **team, pd_error *error);
/* Comes after all output: once one rank has failed, a launcher may kill the others. */
void ranks_leave(void);

#endif
