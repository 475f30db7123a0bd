/* The kernel sources, studies and models that are built into the library. */
#ifndef PD_BASE_EMBEDDED_H
#define PD_BASE_EMBEDDED_H

typedef struct {
    const char *path; /* from the top of the source tree, such as "kernels/prelude.h" */
    const char *text;
} pd_embedded_file;

/* Sorted by path, and ended by a row of NULLs. The build writes this table. */
extern const pd_embedded_file pd_embedded_files[];

/* The text of the file FOLDER/NAME + EXTENSION, or NULL. */
const char *pd_embedded_text(const char *folder, const char *name, const char *extension);

#endif
