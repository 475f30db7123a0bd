/* A device that builds kernel source and launches its kernels: OpenMP or OpenCL behind one face. */
#ifndef PD_BACKEND_BACKEND_H
#define PD_BACKEND_BACKEND_H

#include <stdatomic.h>

#include "base/error.h"

/* The device that `request` (auto, cpu, opencl or opencl:N) means for a study that does or does not
 * need doubles. When auto falls back to the CPU, the listener is told why. */
pd_status pd_device_choose(const char *request, bool needs_double, const pd_listener *listener,
                           pd_device *device, pd_error *error);

enum { PD_MOST_DEVICES = 32 };

typedef struct {
    size_t count;
    pd_device at[PD_MOST_DEVICES];
} pd_device_set;

/* Likewise for a request that may be a list, where auto means every GPU. A rank of a `team`, which
 * may be NULL, gets its share of them among the ranks on its machine. */
pd_status pd_devices_choose(const char *request, bool needs_double, const pd_team *team,
                            const pd_listener *listener, pd_device_set *devices, pd_error *error);
/* Checks only its spelling, for a run on another machine. */
pd_status pd_devices_check(const char *request, pd_error *error);

/* Every kernel takes these buffers and then a pd_launch: see PD_KERNEL in kernels/prelude.h. */
typedef enum { PD_RECORDS, PD_SLOTS, PD_EXCHANGE, PD_PHASES, PD_BUFFER_COUNT } pd_buffer;

typedef struct {
    uint32_t capacity; /* records in the pool */
    uint32_t count;    /* entries in the list of slots */
    uint32_t share;    /* entries per work-item */
    uint32_t budget;   /* steps per entry */
} pd_launch;

typedef struct {
    const char *source; /* the back end defines PD_LANES and PD_SINGLE ahead of it */
    const char *const *kernel_names;
    size_t kernel_count;
    bool single;
    unsigned threads;            /* 0: as many as the device has */
    const atomic_bool *stopping; /* once set, the C compiler is ended; may be NULL */
} pd_program;

typedef struct {
    unsigned lanes;   /* members in one work-item's vector: 1 on a GPU */
    unsigned workers; /* work-items that run at once: threads, or enough to fill a GPU */
    bool is_gpu;
    bool compiled; /* false when the program came from the cache */
    size_t max_buffer_bytes;
} pd_backend_shape;

typedef struct pd_backend pd_backend;

pd_status pd_backend_create(const pd_device *device, const pd_program *program,
                            pd_backend **backend, pd_error *error);
/* Leaves the program in the cache, where it serves without a compiler too. Sets `compiled` if it
 * was not all there. */
pd_status pd_backend_stock(const pd_device *device, const pd_program *program, bool *compiled,
                           pd_error *error);
void pd_backend_free(pd_backend *backend);
pd_backend_shape pd_backend_describe(const pd_backend *backend);

/* Each buffer is allocated once, before the first launch. Its contents start undefined. */
pd_status pd_backend_allocate(pd_backend *backend, pd_buffer buffer, size_t bytes, pd_error *error);
/* These copy to and from the start of a buffer, and return when they are done. */
pd_status pd_backend_write(pd_backend *backend, pd_buffer buffer, const void *from, size_t bytes,
                           pd_error *error);
pd_status pd_backend_read(pd_backend *backend, pd_buffer buffer, void *to, size_t bytes,
                          pd_error *error);

/* Runs ceil(count / share) work-items of kernel_names[kernel], and waits for them. OpenCL may run
 * a few more, to fill a group: their share of the list is empty. */
pd_status pd_backend_launch(pd_backend *backend, size_t kernel, pd_launch launch, pd_error *error);

#endif
