/* pendula: ensembles of pendulums and other mechanisms, integrated with symplectic methods.
 *
 * The library never prints, exits or installs signal handlers. */
#ifndef PENDULA_H
#define PENDULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* ---- Errors and notes ---- */

/* The values are the command-line tool's exit statuses. */
typedef enum { PD_OK = 0, PD_FAILED = 1, PD_BAD_INPUT = 2, PD_STOPPED = 75 } pd_status;

/* A call that does not return PD_OK leaves the place, the cause and a remedy here. */
typedef struct {
    char message[4096];
} pd_error;

typedef enum { PD_NOTE, PD_WARNING } pd_severity;

/* Receives remarks that do not stop the work. `receive` may be NULL. */
typedef struct {
    void (*receive)(void *context, pd_severity severity, const char *message);
    void *context;
} pd_listener;

/* ---- Devices ---- */

typedef struct {
    char id[24]; /* what --device takes: "cpu" or "opencl:N" */
    char name[128];
    char platform[128]; /* "OpenMP", or the OpenCL platform */
    char driver[128];
    const char *type; /* "cpu", "gpu" or "accelerator" */
    bool has_double;
    unsigned compute_units;
    uint64_t memory_bytes;
} pd_device;

/* Fills in up to `capacity` devices, "cpu" first, and returns how many it filled in. */
size_t pd_devices_list(pd_device *devices, size_t capacity);

#endif
