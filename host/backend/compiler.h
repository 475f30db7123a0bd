/* The system's C compiler, which turns kernel source into a shared library. */
#ifndef PD_BACKEND_COMPILER_H
#define PD_BACKEND_COMPILER_H

#include "base/files.h"

/* PENDULA_CC, or else the first of cc, gcc and clang on the PATH. */
pd_status pd_compiler_find(pd_path *compiler, pd_error *error);

/* Appends all but the source that shapes a library, without running anything. */
void pd_compiler_identify(const char *compiler, pd_text *recipe);

/* Builds `source` into `library`, and writes nothing outside the folder that is to hold it.
 * PD_STOPPED means that the compiler was interrupted, as by Ctrl-C. */
pd_status pd_compiler_build(const char *compiler, const pd_text *source, const char *library,
                            pd_error *error);

#endif
