/* OpenCL's return codes as messages. */
#ifndef PD_BACKEND_OPENCL_STATUS_H
#define PD_BACKEND_OPENCL_STATUS_H

#include <CL/cl.h>

#include "base/error.h"

const char *pd_opencl_code_name(cl_int code);

/* PD_OK for CL_SUCCESS; any other `code` is a failure of `function`. */
static inline pd_status pd_opencl_check(cl_int code, const char *function, pd_error *error)
{
    if (code == CL_SUCCESS)
        return PD_OK;
    return pd_fail(error, PD_FAILED, "OpenCL: %s failed with %s (%d)", function,
                   pd_opencl_code_name(code), code);
}

/* Calls a function that returns a code, and gives the status. */
#define PD_OPENCL(error, function, ...) pd_opencl_check(function(__VA_ARGS__), #function, error)

#endif
