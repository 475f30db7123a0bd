/* The kernel sources, examples, models and web page that are built into the library. embed.cmake
 * generates the tables. Each is sorted by name and ends with a row of NULLs. */
#ifndef PD_BASE_EMBEDDED_H
#define PD_BASE_EMBEDDED_H

#include "base/text.h"

extern const pd_shipped pd_embedded_kernels[];  /* named by their path below kernels/ */
extern const pd_shipped pd_embedded_examples[]; /* named by the file's stem, as are the models */
extern const pd_shipped pd_embedded_models[];
extern const pd_shipped pd_embedded_page[]; /* the explorer's files, by their names */

/* Appends `code` with each `#include "FILE"` replaced by that file of kernels/, because the
 * compilers that run later cannot open the embedded files. A file with an include guard is included
 * only once. */
void pd_source_expand(const char *code, pd_text *source);

#endif
