/* What a back end implements. backend.c checks each call before it arrives here. */
#ifndef PD_BACKEND_OPERATIONS_H
#define PD_BACKEND_OPERATIONS_H

#include "backend/backend.h"
#include "base/text.h"

typedef struct {
    size_t size; /* of the back end's own struct, which begins with a pd_backend */
    /* Builds the program and fills in the shape. */
    pd_status (*start)(pd_backend *, const pd_device *, const pd_program *, pd_error *);
    /* Releases whatever is held, however far `start` got. */
    void (*stop)(pd_backend *);
    pd_status (*allocate)(pd_backend *, pd_buffer, size_t bytes, pd_error *);
    pd_status (*write)(pd_backend *, pd_buffer, const void *from, size_t bytes, pd_error *);
    pd_status (*read)(pd_backend *, pd_buffer, void *to, size_t bytes, pd_error *);
    pd_status (*launch)(pd_backend *, size_t kernel, pd_launch, unsigned items, pd_error *);
    /* After `start`: caches whatever else a machine without a compiler would need. */
    pd_status (*stock)(pd_backend *, const pd_program *, pd_error *);
} pd_operations;

struct pd_backend {
    const pd_operations *operations;
    pd_backend_shape shape;
    size_t kernel_count;
    size_t buffer_bytes[PD_BUFFER_COUNT];
};

extern const pd_operations pd_openmp_operations, pd_opencl_operations;

#define PD_NO_SUCH_KERNEL "internal error: the program has no kernel named %s"

/* Settles the number of lanes (PENDULA_LANES, or else what suits `native_lanes`) and appends the
 * text to build for it. The caller frees `source` in any case. */
pd_status pd_backend_specialise(pd_backend *backend, const pd_program *program,
                                unsigned native_lanes, pd_text *source, pd_error *error);

#endif
