/* pendula: ensembles of pendulums and other mechanisms, integrated with symplectic methods.
 *
 * The library never prints, exits or installs signal handlers. Any threads may call it at the same
 * time. library.md in the manual has a complete example program. */
#ifndef PENDULA_H
#define PENDULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Such as "0.1.0". */
const char *pd_version(void);

/* ---- Errors and notes ---- */

/* The values are the command-line tool's exit statuses. */
typedef enum { PD_OK = 0, PD_FAILED = 1, PD_BAD_INPUT = 2, PD_STOPPED = 75 } pd_status;

/* A call that does not return PD_OK writes a message here: the location, the cause and a remedy. */
typedef struct {
    char message[4096];
} pd_error;

typedef enum { PD_NOTE, PD_WARNING } pd_severity;

/* Receives notes and warnings, which do not stop the work. `receive` may be NULL. */
typedef struct {
    void (*receive)(void *context, pd_severity severity, const char *message);
    void *context;
} pd_listener;

/* ---- Devices ---- */

typedef struct {
    char id[24]; /* what --device takes: "cpu", "opencl:N" or "cuda:N" */
    char name[128];
    char platform[128]; /* "OpenMP", "CUDA", or the OpenCL platform */
    char driver[128];
    const char *type; /* "cpu", "gpu" or "accelerator" */
    bool has_double;
    unsigned compute_units;
    uint64_t memory_bytes;
} pd_device;

/* Fills in up to `capacity` devices, "cpu" first, and returns how many it filled in. */
size_t pd_devices_list(pd_device *devices, size_t capacity);

/* A run leaves its kernels loaded, for later runs that need the same ones. This unloads them. */
void pd_release_kernels(void);

/* Makes the library look for NVRTC in this folder first. Call it before any device is used. */
void pd_add_nvrtc_folder(const char *folder);

/* ---- Shipped studies and models ---- */

typedef enum { PD_EXAMPLES, PD_MODELS } pd_shelf;

typedef struct {
    const char *name;
    const char *text; /* the first line is a comment that describes the file */
} pd_shipped;

/* Sorted by name, and ended by a row of NULLs. The texts live as long as the program. */
const pd_shipped *pd_shipped_list(pd_shelf shelf);
pd_status pd_shipped_text(pd_shelf shelf, const char *name, const char **text, pd_error *error);

/* ---- Studies ---- */

typedef struct pd_study pd_study;

/* Reads a study file, applies `settings` of the form "KEY=VALUE", and validates the result. The
 * `path` "-" means standard input. The caller frees the study, which several calls may use at once.
 */
pd_status pd_study_load(const char *path, const char *const *settings, size_t setting_count,
                        const pd_listener *listener, pd_study **study, pd_error *error);
/* Like pd_study_load, but from the `text` of a study file. `path` need not exist: it names the
 * study in messages, and model and list files are looked up in its folder. */
pd_status pd_study_parse(const char *path, const char *text, const char *const *settings,
                         size_t setting_count, const pd_listener *listener, pd_study **study,
                         pd_error *error);

/* The caller's numbers, as one of a study's keys: "grid.NAME" for the values of an axis, or
 * "list.NAME" for a column of the list. */
typedef struct {
    const char *key;
    const double *values;
    size_t count;
} pd_study_array;

/* Start from {0}. The first four fields are as for pd_study_parse. */
typedef struct {
    const char *path;
    const char *text; /* NULL: that of the file */
    const char *const *settings;
    size_t setting_count;
    const pd_study_array *arrays; /* applied after the settings, and copied */
    size_t array_count;
    pd_listener listener;
} pd_study_source;

pd_status pd_study_create(const pd_study_source *source, pd_study **study, pd_error *error);
void pd_study_free(pd_study *study);

/* Whether a model may declare this name: it is well formed, and not reserved. */
bool pd_name_is_allowed(const char *name);

#define PD_MOST_SLOW_MEMBERS 3

/* A member that holds up a run. */
typedef struct {
    uint64_t number; /* in the order of the result's variables, from 0 */
    char name[256];  /* by its axis values or number, such as "q1 = 0.5, q2 = 1" */
    double time;     /* that it has reached */
} pd_slow_member;

/* The progress of a run. If the run computes a shard, the numbers refer to that shard. */
typedef struct {
    uint64_t members, members_done;
    double fraction; /* of the work, from 0 to 1 */
    double seconds;  /* since the integration began */
    double resumed;  /* the fraction that earlier runs had done */
    bool saved;      /* from the integration's last call on: the process may end, losing no work */

    double seconds_left; /* NaN while unknown, and infinite if a member makes no headway */
    /* If `slow_count` is above 0, members in flight will outlast the rest of the work, and
     * `seconds_left` is what the slowest needs at its present pace. */
    uint64_t slow_count;
    pd_slow_member slow[PD_MOST_SLOW_MEMBERS]; /* as many as fit, the slowest first */
    bool may_end_sooner;                       /* since an event may end those members */
    bool more_wait;                            /* other members are yet to begin, after them */

    /* NULL until the result is stored. Then what is being drawn, such as "flip_time.png", and the
     * share of it that is done. `seconds` then counts from the drawing's start. */
    const char *drawing;
    double drawn;

    /* NULL, or what a periodic-orbit study is doing once its guesses are integrated and saved, such
     * as "following the orbits". The other fields then tell nothing new. */
    const char *searching;
} pd_progress;

#define PD_MOST_SHARDS 1000000

/* Part `index` of `count` parts of the ensemble, counted from 0. A count of 0 means the whole. */
typedef struct {
    unsigned index, count;
} pd_shard;

#define PD_LONGEST_MESSAGE 16384

/* A group of processes, such as MPI's, that all call pd_run with the same study and the same shared
 * folder. Rank 0 schedules the work, writes the result and reports. The other ranks return rank 0's
 * status with an empty report or message, and their progress is always 0. */
typedef struct {
    unsigned rank, count;
    unsigned local_rank, local_count; /* among the ranks on this machine */
    /* Both are called on pd_run's thread, and neither may wait for another process. Messages from
     * one sender must arrive in order. `receive` returns false if none has come. */
    void (*send)(void *context, unsigned to, const void *message, size_t bytes);
    bool (*receive)(void *context, unsigned *from, void *message, size_t capacity);
    void *context;
    /* A launcher may already have divided a machine. These count only the ranks that have the same
     * GPUs, or the same cores, as this one. A count of 0 stands for all ranks on the machine. */
    unsigned gpu_rank, gpu_sharers, core_sharers;
} pd_team;

/* Start from pd_run_defaults, so that options added in later releases get their defaults. */
typedef struct {
    const char *folder; /* NULL: results/<the study file's stem> */
    const char *device; /* auto, gpu, cpu, opencl[:N], cuda[:N], or a list with commas */
    unsigned threads;   /* 0: all */
    bool overwrite;     /* replace the result or the unfinished work of another study */
    pd_listener listener;
    /* Called several times a second, on the caller's thread. Returning false saves the work, and
     * stops the run with PD_STOPPED. May be NULL. */
    bool (*on_progress)(void *context, const pd_progress *progress);
    void *progress_context;
    double checkpoint_every; /* seconds */
    pd_shard shard;          /* computes only that part, for pd_merge to finish */
    const pd_team *team;     /* may be NULL; not with a shard */
} pd_run_options;

pd_run_options pd_run_defaults(void);

/* Integrates the study, and writes its result, summary and pictures. A run that fails or stops
 * leaves the folder's earlier result as it was, and the next goes on from its last checkpoint.
 *
 * Here and below, `*report` is a few lines for a person, which the caller frees with free(). After
 * a failure it is NULL. */
pd_status pd_run(const pd_study *study, const pd_run_options *options, char **report,
                 pd_error *error);

/* Reports what pd_run would do, and changes nothing. */
pd_status pd_dry_run(const pd_study *study, const pd_run_options *options, char **report,
                     pd_error *error);

/* ---- Diagnostics of a device. They use the options' device, threads and listener. ---- */

/* Checks the device's arithmetic, and that a chaotic run of each type of study reproduces this
 * release's results bit for bit. */
pd_status pd_selftest(const pd_run_options *options, bool as_json, bool *passed, char **report,
                      pd_error *error);

/* Times flip maps, and the device's peak of fused multiply-adds. */
pd_status pd_bench(const pd_run_options *options, bool as_json, char **report, pd_error *error);

/* Times the default map with `side` by `side` cells, files and pictures included, in a temporary
 * folder. Reports the share of that time for which the device was busy, and how near the device
 * came to its peak speed. */
pd_status pd_bench_map(const pd_run_options *options, unsigned side, bool as_json, char **report,
                       pd_error *error);

/* ---- Clusters ---- */

/* Builds the study's kernels into the cache, for machines that have no compiler. */
pd_status pd_compile(const pd_study *study, const pd_run_options *options, char **report,
                     pd_error *error);

/* Writes the result, summary and pictures of a folder whose shards are all finished. Otherwise
 * reports which shards are missing or which files are incompatible, and changes nothing. */
pd_status pd_merge(const char *folder, const pd_listener *listener, char **report, pd_error *error);

/* pd_merge with the options' listener and on_progress, which can stop the drawing. */
pd_status pd_merge_with(const char *folder, const pd_run_options *options, char **report,
                        pd_error *error);

/* Reports what is done in a folder and what is missing, as text or as JSON. A folder is `finished`
 * once its result, summary and pictures are written. A damaged result is an error. */
pd_status pd_inspect(const char *folder, bool as_json, bool *finished, char **report,
                     pd_error *error);

/* Start from {0}. For a field that is 0 or NULL, Slurm's default applies. */
typedef struct {
    const char *program; /* the path of the pendula that the jobs are to run */
    unsigned shards, gpus, max_running;
    const char *partition, *account, *time_limit;
    const char *const *arguments; /* further arguments for sbatch */
    size_t argument_count;
    const char *merge_partition; /* NULL: `partition` */
} pd_slurm_options;

/* Writes FOLDER/submit.sh, which submits a job array and its merge. */
pd_status pd_write_slurm(const pd_study *study, const pd_run_options *options,
                         const pd_slurm_options *slurm, char **report, pd_error *error);

/* ---- Results. A value that fails its checksum is PD_BAD_INPUT. ---- */

/* Draws a result's pictures again. `settings` have the form "picture.KEY=VALUE". */
pd_status pd_render(const char *folder, const char *const *settings, size_t setting_count,
                    const pd_listener *listener, char **report, pd_error *error);

/* pd_render or pd_render_partial with the options' listener and on_progress, which can stop it. */
pd_status pd_render_with(const char *folder, const char *const *settings, size_t setting_count,
                         bool may_be_partial, const pd_run_options *options, char **report,
                         pd_error *error);

/* The text by which a result's figures show `name`, given its attributes `study` and `model`.
 * It is empty if the name has no label. The caller frees *label. */
pd_status pd_result_label(const char *study, const char *model, const char *name, char **label,
                          pd_error *error);

/* Writes `count` variables of a result, or all if that is 0, as CSV. */
pd_status pd_export(const char *folder, const char *const *variables, size_t count, FILE *out,
                    pd_error *error);

/* Like pd_render and pd_export, but if the folder holds an unfinished run, these use what it has
 * saved so far. Members still to come have the status `unfinished`. The run may be at work
 * meanwhile, and is not disturbed. */
pd_status pd_render_partial(const char *folder, const char *const *settings, size_t setting_count,
                            const pd_listener *listener, char **report, pd_error *error);
pd_status pd_export_partial(const char *folder, const char *const *variables, size_t count,
                            FILE *out, pd_error *error);

/* One variable of a result, whole and as doubles. The last dimension varies fastest. */
typedef struct {
    size_t rank;
    const char *const *dimensions; /* their names */
    const size_t *lengths;
    size_t count; /* of values */
    const double *values;
} pd_array;

/* The caller frees the array. */
pd_status pd_array_read(const char *folder, const char *variable, pd_array **array,
                        pd_error *error);
void pd_array_free(pd_array *array);

/* ---- Looking closer at a map ---- */

/* Like pd_study_load, but `path` may also be a run's folder. */
pd_status pd_study_open(const char *path, const char *const *settings, size_t setting_count,
                        const pd_listener *listener, pd_study **study, pd_error *error);

/* Reads a number as a study file would, such as "2*pi/3". Messages call its place `source`. */
pd_status pd_number_parse(const char *source, const char *text, double *value, pd_error *error);

/* These two write a study file, which the caller frees with free(). `at` is a point on the map,
 * with `count` numbers for the grid's first axes. pd_study_zoom centres those axes on the point,
 * and makes them `by` times narrower. pd_study_pick gives the trajectory study of the nearest cell.
 */
pd_status pd_study_zoom(const pd_study *study, const double *at, size_t count, double by,
                        const pd_listener *listener, char **text, pd_error *error);
pd_status pd_study_pick(const pd_study *study, const double *at, size_t count,
                        const pd_listener *listener, char **text, pd_error *error);

typedef struct pd_explorer pd_explorer;

/* Builds the kernels of a study with a two-dimensional map, and then serves its explorer on the
 * loopback address, from threads of its own. A `port` of 0 takes any free one. It uses the options'
 * device, threads and listener, and their on_progress until it returns. The study must outlast the
 * explorer. */
pd_status pd_explorer_start(const pd_study *study, const pd_run_options *options, unsigned port,
                            pd_explorer **explorer, pd_error *error);
/* What to open in a browser. It holds the secret token. */
const char *pd_explorer_address(const pd_explorer *explorer);
void pd_explorer_stop(pd_explorer *explorer);

/* ---- Results in memory ---- */

/* The C types are double, int16_t, int8_t, int32_t and const char *. */
typedef enum { PD_AS_DOUBLE, PD_AS_SHORT, PD_AS_BYTE, PD_AS_INT, PD_AS_TEXT } pd_value_type;

typedef struct {
    const char *name, *long_name;
    const char *units, *scale; /* each may be empty */
    pd_value_type type;
    size_t rank;
    const char *const *dimensions; /* their names */
    const size_t *lengths;
    size_t count;
    void *values; /* the last dimension varies fastest; the caller may change them */
    size_t code_count;
    const char *const *code_names; /* what the values 0, 1, 2, ... mean, if they are codes */
} pd_dataset_variable;

typedef struct {
    const char *name;
    pd_value_type type; /* that it has in a file */
    const char *text;   /* NULL if it has numbers instead */
    size_t count;
    const double *numbers;
} pd_dataset_attribute;

/* All that result.nc and summary.json hold. */
typedef struct {
    size_t variable_count, attribute_count;
    const pd_dataset_variable *variables;
    const pd_dataset_attribute *attributes;
    const char *summary; /* JSON */
    const char *report;  /* the same for a person, in a few lines */
} pd_dataset;

/* Integrates the study with no folder, and so with no checkpoints or pictures. It uses the options'
 * device, threads, listener and on_progress. The caller frees the dataset. */
pd_status pd_integrate(const pd_study *study, const pd_run_options *options, pd_dataset **dataset,
                       pd_error *error);
/* Reads a folder's whole result. If it `may_be_partial`, an unfinished run gives what it has saved.
 */
pd_status pd_dataset_open(const char *folder, bool may_be_partial, pd_dataset **dataset,
                          pd_error *error);
void pd_dataset_free(pd_dataset *dataset);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
