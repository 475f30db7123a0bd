/* What each command does. */
#ifndef PD_CLI_COMMANDS_H
#define PD_CLI_COMMANDS_H

#include "arguments.h"

/* Ended by a row without a name. */
extern const command commands[];

#endif
