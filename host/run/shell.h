/* Text for a shell. */
#ifndef PD_RUN_SHELL_H
#define PD_RUN_SHELL_H

#include "base/text.h"

/* Adds `word`, in quotes unless a shell would read it as it stands. */
void pd_add_shell_word(pd_text *text, const char *word);

#endif
