/* Compiles programs for CUDA, or takes them from the cache, and loads their kernels. */
#ifndef PD_BACKEND_CUDA_PROGRAM_H
#define PD_BACKEND_CUDA_PROGRAM_H

#include "backend/cuda/api.h"
#include "backend/descriptor.h"

typedef struct {
    CUmodule binaries[PD_MAX_KERNELS];
    CUfunction kernels[PD_MAX_KERNELS];
} pd_cuda_programs;

/* Loads the request's programs into the current context. `architecture` is 90 for sm_90, and so on.
 * `programs` starts zeroed, and is to be unloaded even after a failure. */
pd_status pd_cuda_load_programs(pd_module *module, const pd_build_request *request,
                                int architecture, pd_cuda_programs *programs, pd_error *error);
void pd_cuda_unload_programs(const pd_cuda_programs *programs);

#endif
