/* A pass's kernels, built for one device. */
#ifndef PD_ENGINE_KERNELS_H
#define PD_ENGINE_KERNELS_H

#include "backend/backend.h"
#include "study/start_program.h"

typedef enum {
    PD_LIST,
    PD_ADMIT,
    PD_BEGIN,
    PD_ADVANCE,
    PD_ADAPT,
    PD_SETTLE,
    PD_RECORD,
    PD_SAVE,
    PD_RESTORE,
    PD_TALLY,
    PD_FIND_STARTS, /* unless the host finds them */
    PD_KERNEL_COUNT
} pd_kernel;

/* The time that kernels took on their devices, and their steps if those are counted. */
typedef struct {
    double seconds, advancing_seconds;
    double steps, lane_steps; /* `lane_steps` adds the idle steps in each group of 32 lanes; 0
                                 except on a GPU */
} pd_kernel_work;

/* Starts as {0}. */
typedef struct {
    const pd_pass *pass;
    pd_module *module;
    bool has_doubles;
    pd_start_program starts; /* without a source if the host finds them */
} pd_kernels;

typedef struct {
    unsigned threads;
    const atomic_bool *stopping; /* may be NULL */
    bool must_optimise;
} pd_build_context;

/* In double precision, it first probes a driver that it has not met before. To be freed even after
 * a failure. */
pd_status pd_kernels_build(pd_kernels *kernels, const pd_pass *pass, const pd_device *device,
                           pd_build_context context, pd_error *error);
/* A module that `may_serve_again` stays loaded for a later run. */
void pd_kernels_free(pd_kernels *kernels, bool may_serve_again);

/* Compiles the pass's kernels into the cache, including pd_find_starts if the device has doubles,
 * whatever the ensemble's size. Sets `compiled` if any was not yet there. */
pd_status pd_kernels_precompile(const pd_pass *pass, const pd_device *device, bool *compiled,
                                pd_error *error);

#endif
