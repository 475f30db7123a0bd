/* Standard error: remarks, and the progress of a run. */
#ifndef PD_CLI_CONSOLE_H
#define PD_CLI_CONSOLE_H

#include "pendula.h"

typedef struct {
    bool quiet, is_terminal;
    bool is_mute;     /* another rank speaks for this one */
    int bar_width;    /* 0 if none is showing */
    double next_line; /* when a log gets its next line */
} console;

console console_create(bool quiet);
pd_listener console_listener(console *self);

/* A bar on a terminal. In a log, plain lines that come ever more rarely. */
void console_show_progress(console *self, const pd_progress *progress);
void console_clear(console *self);

#endif
