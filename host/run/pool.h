/* The members in flight on one device: slots, their phases, and launches over each phase. */
#ifndef PD_RUN_POOL_H
#define PD_RUN_POOL_H

#include "backend/backend.h"
#include "kernels/protocol.h"
#include "study/plan.h"

typedef enum {
    PD_LOAD,
    PD_BEGIN,
    PD_ADVANCE,
    PD_SETTLE,
    PD_COLLECT,
    PD_SAVE,
    PD_RESTORE
} pd_kernel;

/* The steps that were taken, and on a GPU those that groups of 32 lanes had time for. */
typedef struct {
    double steps, lane_steps;
} pd_step_count;

typedef struct {
    pd_arena arena;
    const pd_pass *pass;
    pd_backend *backend;
    pd_backend_shape shape;
    uint32_t capacity;
    uint8_t *phase;   /* by slot */
    uint8_t *failure; /* by slot, where the phase is PD_PHASE_FAILED */
    uint32_t budget;  /* steps for each member in one launch */

    /* The next launch's list, and the numbers that go to or come from each of its entries. */
    uint32_t *list, count;
    double *exchange;
    int32_t *new_phases;
    float *singles; /* the exchange as the device has it, in single precision */

    /* Whole records, as the device has them, on their way to or from a checkpoint. */
    uint64_t program; /* a hash of the source, which lays them out */
    size_t record_bytes;
    uint32_t record_batch;
    char *records;
    uint32_t *restored, restored_count; /* their slots */
} pd_pool;

/* Builds the kernels. The pool is to be freed even after a failure. */
pd_status pd_pool_init(pd_pool *pool, const pd_pass *pass, const pd_device *device,
                       unsigned threads, const atomic_bool *stopping, pd_error *error);
void pd_pool_free(pd_pool *pool);

/* Lists the slots that are in `phase`, in order, and returns their count. */
uint32_t pd_pool_list(pd_pool *pool, int phase);

/* Runs a kernel over the list, and notes the new phases. */
pd_status pd_pool_launch(pd_pool *pool, pd_kernel kernel, pd_error *error);

/* After PD_ADVANCE: fills the exchange with the time that each entry has reached. */
pd_status pd_pool_read_times(pd_pool *pool, pd_error *error);

/* After PD_ADVANCE: adds its steps. This too overwrites the exchange. */
pd_status pd_pool_tally(pd_pool *pool, pd_step_count *tally, pd_error *error);

/* Fills `records` from the list, of at most `record_batch` slots. */
pd_status pd_pool_save(pd_pool *pool, pd_error *error);
/* A record may wait on the host until the restoring ends. Neither touches the list. */
pd_status pd_pool_restore(pd_pool *pool, uint32_t slot, const void *record, pd_error *error);
pd_status pd_pool_end_restoring(pd_pool *pool, pd_error *error);

/* Builds the pass's kernels for the cache, and sets `compiled` if any were not yet there. */
pd_status pd_pool_stock(const pd_pass *pass, const pd_device *device, bool *compiled,
                        pd_error *error);

#endif
