/* What the devices of one process share. Each has a seat, and works from it on a thread of its own,
 * so that the caller's thread is free for progress and for other processes. */
#ifndef PD_RUN_DESK_H
#define PD_RUN_DESK_H

#include <pthread.h>
#include <stdatomic.h>

#include "run/dealer.h"
#include "run/pool.h"
#include "store/earlier.h"

typedef struct pd_desk pd_desk;

typedef struct {
    pd_desk *desk;
    pd_device device;
    pthread_t thread;
    bool has_thread;
    pd_path state_path;
    bool has_state_file;
    double last_checkpoint;
    bool is_out; /* it has failed, and that has been told */

    /* Under the desk's `dealing`. */
    bool is_working;
    enum { PD_NOT_ASKING, PD_ASKING, PD_AWAITING } mail;
    pd_request request;
    pd_deal deal;

    /* The thread's own, until it stops working. */
    double seconds;
    bool compiled;
    pd_status status;
    pd_error error;
} pd_seat;

struct pd_desk {
    pd_work *work;
    pd_earlier earlier;
    unsigned threads;
    double checkpoint_every;
    pd_seat *seats;
    size_t seat_count;
    atomic_bool stopping;
    pd_step_count *tally; /* NULL, unless there is one seat and its steps are to be counted */

    pthread_mutex_t filing;  /* for the work, the earlier result and the model's graph */
    pthread_mutex_t dealing; /* for all below, and the seats' mail */
    pthread_cond_t changed;
    pd_dealer *dealer; /* NULL if another process deals */
    double gain;       /* members' worth of work */
    double began;      /* when the first kernels were ready, or 0 */
};

/* To be freed even after a failure. */
pd_status pd_desk_init(pd_desk *desk, pd_work *work, const pd_device *devices, size_t count,
                       const pd_run_options *options, pd_error *error);
void pd_desk_free(pd_desk *desk);

/* ---- For a seat's thread ---- */

/* Fills seat->deal. It may be left empty once the run is stopping. */
void pd_seat_ask(pd_seat *seat, pd_request request);
void pd_seat_gain(pd_seat *seat, double gain);

/* Fills `contents` with the tile's saved state, or else with its rows as far as they are known. */
pd_status pd_seat_fetch(pd_seat *seat, const pd_grant *grant, pd_text *contents, pd_error *error);
pd_status pd_seat_file(pd_seat *seat, uint64_t tile, double done, const double *rows,
                       pd_error *error);
/* Returns once the finished tiles are on the disk. */
pd_status pd_seat_sync(pd_seat *seat, pd_error *error);

#endif
