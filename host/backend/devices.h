/* The rules by which pd_device_choose picks among OpenCL devices. */
#ifndef PD_BACKEND_DEVICES_H
#define PD_BACKEND_DEVICES_H

#include "backend/opencl_devices.h"

/* pd_device_choose on a given inventory, for a `request` that is auto, opencl or opencl:N. */
pd_status pd_device_choose_among(const pd_opencl_inventory *inventory, const char *request,
                                 bool needs_double, const pd_listener *listener, pd_device *device,
                                 pd_error *error);

#endif
