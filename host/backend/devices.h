/* Chooses the devices that --device names. */
#ifndef PD_BACKEND_DEVICES_H
#define PD_BACKEND_DEVICES_H

#include "backend/descriptor.h"

enum { PD_MAX_DEVICES = 32 };

typedef struct {
    size_t count;
    pd_device at[PD_MAX_DEVICES];
} pd_device_set;

typedef struct {
    const char *names; /* auto, gpu, cpu, BACKEND, BACKEND:N, or a list with commas */
    bool needs_double;
    const pd_team *team;         /* ranks on one machine divide its devices; may be NULL */
    const pd_listener *listener; /* hears why auto falls back to the CPU; may be NULL */
    uint64_t members;            /* of the study, or 0 if that is unknown */
    unsigned threads;            /* that the CPU would get; 0 for all */
} pd_device_request;

/* Chooses among this machine's devices. Loads only the drivers that the request concerns. */
pd_status pd_devices_choose(pd_device_request request, pd_device_set *devices, pd_error *error);
/* Chooses among the devices of `inventory`, and loads nothing. */
pd_status pd_devices_choose_among(const pd_inventory *inventory, pd_device_request request,
                                  pd_device_set *devices, pd_error *error);
/* Chooses a single device: the best GPU, for auto or gpu. `name` may not be a list. */
pd_status pd_device_choose(const char *name, bool needs_double, const pd_listener *listener,
                           pd_device *device, pd_error *error);

/* Checks only the spelling of `names`, for a run on another machine. */
pd_status pd_devices_check(const char *names, pd_error *error);

#endif
