/* pendula: ensembles of pendulums and other mechanisms, integrated with symplectic methods.
 *
 * The library never prints, exits or installs signal handlers. */
#ifndef PENDULA_H
#define PENDULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

const char *pd_version(void);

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

/* ---- Shipped studies and models ---- */

typedef enum { PD_EXAMPLES, PD_MODELS } pd_shelf;

typedef struct {
    const char *name;
    const char *text; /* its first line is a comment that says what it is */
} pd_shipped;

/* Sorted by name, and ended by a row of NULLs. The texts live as long as the program. */
const pd_shipped *pd_shipped_list(pd_shelf shelf);
pd_status pd_shipped_text(pd_shelf shelf, const char *name, const char **text, pd_error *error);

/* ---- Studies ---- */

typedef struct pd_study pd_study;

/* Reads a study file, changes it by `settings` of the form "KEY=VALUE", and checks all of it.
 * The caller frees the study, which serves one call at a time. */
pd_status pd_study_load(const char *path, const char *const *settings, size_t setting_count,
                        const pd_listener *listener, pd_study **study, pd_error *error);
void pd_study_free(pd_study *study);

typedef struct {
    uint64_t members, members_done;
    double fraction; /* of the work, from 0 to 1 */
    double seconds;  /* since the integration began */
} pd_progress;

/* Start from pd_run_defaults, so that your code is ready for options that are added. */
typedef struct {
    const char *folder; /* NULL: results/<the study file's stem> */
    const char *device; /* auto, cpu, opencl or opencl:N */
    unsigned threads;   /* 0: all */
    bool overwrite;     /* replace the result of another study */
    pd_listener listener;
    /* Called several times a second, on the caller's thread. Returning false stops the run with
     * PD_STOPPED. May be NULL. */
    bool (*on_progress)(void *context, const pd_progress *progress);
    void *progress_context;
} pd_run_options;

pd_run_options pd_run_defaults(void);

/* Integrates the study, and writes its result, summary and pictures. A run that fails or stops
 * leaves the folder's earlier result as it was. On success `*report` is a few lines for a person,
 * which the caller frees with free(). */
pd_status pd_run(const pd_study *study, const pd_run_options *options, char **report,
                 pd_error *error);

/* Reports what pd_run would do, and changes nothing. */
pd_status pd_dry_run(const pd_study *study, const pd_run_options *options, char **report,
                     pd_error *error);

/* ---- Results ---- */

/* Draws a result's pictures again. `settings` have the form "picture.KEY=VALUE". */
pd_status pd_render(const char *folder, const char *const *settings, size_t setting_count,
                    const pd_listener *listener, char **report, pd_error *error);

/* Writes `count` variables of a result, or all if that is 0, as CSV. */
pd_status pd_export(const char *folder, const char *const *variables, size_t count, FILE *out,
                    pd_error *error);

#endif
