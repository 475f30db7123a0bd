/* The files that are built into the library. The build writes these tables, each sorted by name and
 * ended by a row of NULLs. */
#ifndef PD_BASE_EMBEDDED_H
#define PD_BASE_EMBEDDED_H

#include "pendula.h"

extern const pd_shipped pd_embedded_kernels[];  /* named by their path below kernels/ */
extern const pd_shipped pd_embedded_examples[]; /* these two by their file's stem */
extern const pd_shipped pd_embedded_models[];

#endif
