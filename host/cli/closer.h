/* The commands that look closer at a map: explore, zoom and pick. */
#ifndef PD_CLI_CLOSER_H
#define PD_CLI_CLOSER_H

#include "arguments.h"

pd_status command_explore(const arguments *given, pd_error *error);
pd_status command_zoom(const arguments *given, pd_error *error);
pd_status command_pick(const arguments *given, pd_error *error);

#endif
