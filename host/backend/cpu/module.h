/* The CPU's modules: which shared libraries hold the kernels, and when each is compiled.
 *
 * Optimising the kernels takes longer than a small run. So such a run begins with a quick build,
 * and changes to the optimised one if it lasts. Both give the same bits, and keep the same records.
 */
#ifndef PD_BACKEND_CPU_MODULE_H
#define PD_BACKEND_CPU_MODULE_H

#include <pthread.h>

#include "backend/descriptor.h"

/* The signature that PD_KERNEL gives a kernel in C. */
typedef void pd_cpu_kernel(void *, void *, void *, void *, void *, void *, void *, void *, void *,
                           void *, void *, unsigned capacity, unsigned count, unsigned chunk_size,
                           unsigned argument, unsigned item);
_Static_assert(PD_BUFFER_COUNT == 11, "a pd_cpu_kernel takes every buffer");

/* One part of one program. */
typedef struct {
    pd_program program;
    pd_program_part part;
    size_t first_kernel; /* the number of the program's first kernel in the module */
    const pd_text *source;
    void *handle;
} pd_cpu_library;

typedef struct {
    bool is_quick;
    atomic_bool compiled; /* some library was not in the cache */
    const atomic_bool *stopping;
    pd_cpu_library libraries[PD_MAX_PROGRAMS * PD_PROGRAM_PARTS];
    size_t library_count;
    pd_cpu_kernel *_Atomic kernels[PD_MAX_KERNELS];
} pd_cpu_build;

typedef struct {
    pd_module base;
    unsigned threads;
    pd_text sources[PD_MAX_PROGRAMS];
    pd_cpu_build quick, optimised;
    pd_cpu_build *_Atomic current;
    atomic_llong quick_microseconds_left;
    pthread_mutex_t lock; /* over opening libraries while kernels run */
} pd_cpu_module;

/* These four are operations of a pd_backend. */
pd_status pd_cpu_module_open(pd_module *module, const pd_build_request *request, pd_error *error);
pd_status pd_cpu_module_reuse(pd_module *module, const pd_build_request *request, pd_error *error);
pd_status pd_cpu_module_precompile(pd_module *module, const pd_build_request *request,
                                   pd_error *error);
void pd_cpu_module_close(pd_module *module);

/* Finds the kernel to launch, which may mean compiling. Any thread may call these two. */
pd_status pd_cpu_module_kernel(pd_cpu_module *module, size_t number, pd_cpu_kernel **kernel,
                               pd_error *error);
void pd_cpu_module_count_time(pd_cpu_module *module, double seconds);

#endif
