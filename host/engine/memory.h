/* A whole run in memory, with no folder and no checkpoints. */
#ifndef PD_ENGINE_MEMORY_H
#define PD_ENGINE_MEMORY_H

#include "engine/arrays.h"
#include "engine/engine.h"

typedef struct {
    /* Called several times a second. Returning false stops the run. May be NULL. */
    bool (*on_progress)(void *context, const pd_engine_progress *progress);
    void *context;

    /* The run fills in these. */
    pd_engine_progress work;
    pd_member_counts counts;
} pd_memory_run;

/* Integrates the options' study, and ignores their source and sink. The result lacks the statistics
 * that analysis/ adds, and is to be closed even after a failure. Any device's failure is the run's.
 */
pd_status pd_run_in_memory(pd_engine_options options, pd_memory_run *run, pd_result *result,
                           pd_error *error);

/* Likewise, but gives only the members' rows, which the caller frees even after a failure. The
 * study must have no mirror images. */
pd_status pd_rows_in_memory(pd_engine_options options, pd_memory_run *run, double **rows,
                            pd_error *error);

/* The memory that its rows and its result take. */
double pd_bytes_of_run_in_memory(const pd_study *study);

#endif
