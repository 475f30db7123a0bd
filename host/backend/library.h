/* Kernel source as a loaded shared library: from the cache, or else from the compiler. */
#ifndef PD_BACKEND_LIBRARY_H
#define PD_BACKEND_LIBRARY_H

#include "base/text.h"

/* `handle` is the caller's, for dlsym and dlclose. */
pd_status pd_library_open(const pd_text *source, void **handle, bool *compiled, pd_error *error);

#endif
