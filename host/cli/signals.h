/* SIGINT, SIGTERM and SIGUSR1 end the process with PD_STOPPED: at once, unless there is work to
 * save. A second SIGINT, a second or more after the first, does not wait for that. */
#ifndef PD_CLI_SIGNALS_H
#define PD_CLI_SIGNALS_H

#include <stdbool.h>

void signals_catch(void);
/* While they are deferred, signals are only noted. */
void signals_defer(bool deferred);
bool signals_have_come(void);

#endif
