/* Finding the OpenCL devices. */
#ifndef PD_BACKEND_OPENCL_DEVICES_H
#define PD_BACKEND_OPENCL_DEVICES_H

#include "backend/opencl_status.h"

typedef struct {
    pd_device description;
    cl_platform_id platform;
    cl_device_id handle;
    bool integrated; /* it shares the host's memory */
    cl_uint megahertz;
} pd_opencl_device;

typedef struct {
    size_t platform_count, count;
    pd_opencl_device devices[64]; /* devices[N] is opencl:N */
    pd_error trouble;             /* the last thing that a driver failed at, or empty */
} pd_opencl_inventory;

/* Loads the drivers, leaving signal handlers as they were. A driver that fails hides only its
 * own devices. */
void pd_opencl_survey(pd_opencl_inventory *inventory);

/* The device with this id, or NULL. */
const pd_opencl_device *pd_opencl_find(const pd_opencl_inventory *inventory, const char *id);

/* Reads a property of a device into `variable`, whose type must be the property's. */
#define PD_OPENCL_ASK(error, device, property, variable)                                    \
    pd_opencl_check(clGetDeviceInfo(device, property, sizeof(variable), &(variable), NULL), \
                    "clGetDeviceInfo(" #property ")", error)

#endif
