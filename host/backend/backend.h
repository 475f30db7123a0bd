/* Builds kernels for a device and runs them, with one interface for the CPU, OpenCL and CUDA.
 * module.c and queue.c implement it on the descriptors of descriptor.h. */
#ifndef PD_BACKEND_BACKEND_H
#define PD_BACKEND_BACKEND_H

#include <stdatomic.h>

#include "base/error.h"

/* ---- Modules: kernels that are built for one device ---- */

/* The CPU and CUDA compile the parts of a program separately and at the same time, to shorten the
 * wait. */
typedef enum {
    PD_MAIN_PART,
    PD_LIGHT_PART,    /* takes little of a run's time, so the CPU optimises it less */
    PD_DEFERRED_PART, /* is seldom needed, so the CPU compiles it at its first launch */
    PD_PROGRAM_PARTS
} pd_program_part;

typedef struct {
    /* The back end expands its #includes, and defines PD_LANES, PD_SINGLE and PD_NO_DOUBLES. */
    const char *source;
    const char *const *kernel_names;
    size_t kernel_count;
    bool single;       /* precision */
    bool has_one_lane; /* even where the device has vectors */
    /* By kernel, or NULL. These and the names must outlive the module. */
    const pd_program_part *parts;
} pd_program;

enum { PD_MAX_PROGRAMS = 2, PD_MAX_KERNELS = 16 };

typedef struct {
    pd_program programs[PD_MAX_PROGRAMS]; /* the first with a NULL source ends the list */
    unsigned threads;                     /* for compiling, and for OpenCL on a CPU; 0 for all */
    bool is_small;                        /* the work may well take less time than compiling */
    const atomic_bool *stopping;          /* setting this kills the C compiler; may be NULL */
} pd_build_request;

typedef struct {
    unsigned lanes; /* members in one work-item's vector, in the first program: 1 on a GPU */
    unsigned items; /* work-items that one queue runs at once, or enough to fill a GPU */
    bool is_gpu;
    bool compiled;           /* false if every program came from the cache */
    size_t max_buffer_bytes; /* of one buffer */
    size_t memory_bytes;     /* for all buffers, excluding the kernels' stack frames */
} pd_module_info;

typedef struct pd_module pd_module;

/* The kernels of all programs are numbered in one sequence, and share their queues' buffers. */
pd_status pd_module_build(const pd_device *device, const pd_build_request *request,
                          pd_module **module, pd_error *error);
void pd_module_free(pd_module *module);
pd_module_info pd_module_describe(const pd_module *module);

/* As pd_module_build and pd_module_free, but the module stays loaded in between. */
pd_status pd_module_take(const pd_device *device, const pd_build_request *request,
                         pd_module **module, pd_error *error);
void pd_module_keep(pd_module *module);

/* Builds the programs into the cache, for later use without a compiler. Sets `compiled` if any was
 * not cached yet. */
pd_status pd_precompile(const pd_device *device, const pd_build_request *request, bool *compiled,
                        pd_error *error);

/* ---- Host threads ---- */

/* How many host threads drive the device, each with its own queue. CPU kernels run on the thread
 * that launches them, so the CPU gets `threads`, or one per core if that is 0. Any other device
 * gets 1. */
unsigned pd_queue_count(const pd_device *device, unsigned threads);

/* ---- Queues: buffers, and commands that the device carries out in order ---- */

/* Every kernel takes these buffers and then the fields of a pd_launch, as PD_PARAMETERS declares
 * them. kernels/protocol.h says what the buffers hold. */
typedef enum {
    PD_RECORDS,
    PD_SLOTS,
    PD_EXCHANGE,
    PD_PHASES,
    PD_SLOT_STATES,
    PD_CONTROL,
    PD_TILE_COUNTS,
    PD_ROWS,
    PD_STARTS,
    PD_ROW_PLAN,
    PD_START_PLAN,
    PD_BUFFER_COUNT
} pd_buffer;

/* A launch runs ceil(count / chunk_size) work-items. A GPU may run a few more, to fill a group. */
typedef struct {
    uint32_t capacity;   /* records in the pool */
    uint32_t count;      /* entries or slots to process */
    uint32_t chunk_size; /* entries or slots for each work-item */
    uint32_t argument;   /* its meaning depends on the kernel */
} pd_launch;

typedef struct {
    pd_buffer buffer;
    size_t offset, bytes;
} pd_region;

enum { PD_MAX_BATCHES = 3, PD_MAX_LAUNCHES = 16 /* in one batch */ };

/* A queue is used by one thread only, and must be freed before its module. */
typedef struct pd_queue pd_queue;

pd_status pd_queue_create(pd_module *module, pd_queue **queue, pd_error *error);
/* Waits for the commands in flight. */
void pd_queue_free(pd_queue *queue);

/* Each buffer is allocated once, before the first launch. Its contents start undefined. */
pd_status pd_queue_allocate(pd_queue *queue, pd_buffer buffer, size_t bytes, pd_error *error);
/* Allocates the staging buffer: host memory that the device can copy to and from while it computes.
 * A queue has at most one, and frees it. */
pd_status pd_queue_allocate_staging(pd_queue *queue, size_t bytes, void **memory, pd_error *error);

/* These commands are added to the current batch, and may execute after the call returns. The memory
 * that they point to must stay valid until the batch has been waited for. After a failure they do
 * nothing, and pd_queue_submit or pd_queue_wait reports the failure. */
void pd_queue_write(pd_queue *queue, pd_region to, const void *from);
void pd_queue_read(pd_queue *queue, pd_region from, void *to);
/* A read that may overlap with kernels. No command in flight may touch the region. */
void pd_queue_read_concurrently(pd_queue *queue, pd_region from, void *to);
void pd_queue_fill(pd_queue *queue, pd_region to, unsigned char byte);
/* `seconds`, unless it is NULL, receives the time that the kernel took on the device. */
void pd_queue_launch(pd_queue *queue, size_t kernel, pd_launch launch, double *seconds);

/* Ends the current batch. At most PD_MAX_BATCHES may be in flight. */
pd_status pd_queue_submit(pd_queue *queue, pd_error *error);
/* Sleeps until the oldest batch is done. */
pd_status pd_queue_wait(pd_queue *queue, pd_error *error);
/* Submits, and waits for every batch. */
pd_status pd_queue_finish(pd_queue *queue, pd_error *error);

#endif
