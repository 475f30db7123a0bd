/* SIGINT, SIGTERM and SIGUSR1 end the process with PD_STOPPED, and leave no compiler running and no
 * temporary folder. A run defers that until it has saved its work. A second SIGINT, at least one
 * second after the first, ends the process without saving. */
#ifndef PD_CLI_SIGNALS_H
#define PD_CLI_SIGNALS_H

#include "pendula.h"

/* Call it once, before any thread is started. `advice` follows "stopped" in the last message, and
 * may be NULL. */
pd_status signals_start(const char *advice, pd_error *error);

/* While signals are deferred they do not end the process, and only set signals_received(). */
void signals_defer(bool deferred);
/* Gives the process two seconds to stop by itself. For when nothing is unsaved, and it may be
 * waiting for what cannot be interrupted, such as a driver's compiler. */
void signals_defer_briefly(void);
bool signals_received(void);

#endif
