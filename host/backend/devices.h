/* The rules by which pd_device_choose picks among OpenCL devices. */
#ifndef PD_BACKEND_DEVICES_H
#define PD_BACKEND_DEVICES_H

#include "backend/backend.h"
#include "backend/opencl_devices.h"

/* pd_device_choose on a given inventory, for a `request` that is auto, opencl or opencl:N. */
pd_status pd_device_choose_among(const pd_opencl_inventory *inventory, const char *request,
                                 bool needs_double, const pd_listener *listener, pd_device *device,
                                 pd_error *error);

/* Replaces the one device in the set by all of its type that can work beside it. */
void pd_devices_widen(const pd_opencl_inventory *inventory, bool needs_double,
                      pd_device_set *devices);
/* Keeps this rank's: at least one, and its own if there are enough. */
void pd_devices_share(const pd_team *team, pd_device_set *devices);

#endif
