/* A rank other than 0. It relays its workers' requests for tiles to the coordinator. */
#include "cluster/coordinator.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cluster/message.h"

#define SECONDS_BETWEEN_POLLS 0.02
#define SECONDS_WHILE_AWAITING 0.0002
#define SECONDS_BETWEEN_REPORTS 0.5

/* Only pd_run's thread may talk to rank 0, so each worker leaves its request here. */
typedef struct {
    enum { IDLE, UNSENT, UNANSWERED } state;
    pd_tile_request request;
    pd_assignment assignment;
} request_state;

typedef struct {
    const pd_run_options *options;
    const char *folder;
    pd_device_set devices;
    pd_store store;
    pd_process process;
    pd_status status; /* of the first trouble since the latest start */
    pd_error trouble;
    bool is_saved; /* all ranks' work */
    bool has_asked_to_stop;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t answered;
    request_state *requests; /* by worker */
    bool is_stopping;
} worker_rank;

/* ---- On the workers' threads ---- */

static void assign(void *context, unsigned worker, pd_tile_request request, pd_tile_batch *batch)
{
    worker_rank *rank = context;
    request_state *own = &rank->requests[worker];
    pthread_mutex_lock(&rank->lock);
    own->state = UNSENT;
    own->request = request;
    own->assignment.count = 0;
    pd_engine_wake(rank->process.engine);
    while (own->state != IDLE && !rank->is_stopping)
        pthread_cond_wait(&rank->answered, &rank->lock);
    own->state = IDLE;
    pthread_mutex_unlock(&rank->lock);
    batch->count = own->assignment.count;
    batch->has_more = own->assignment.has_more;
    for (uint32_t i = 0; i < batch->count; i++)
        batch->tiles[i] = own->assignment.at[i].entry.tile;
}

static pd_status load(void *context, unsigned worker, pd_tile *tile, pd_error *error)
{
    worker_rank *rank = context;
    const pd_saved_tile *saved = rank->requests[worker].assignment.at;
    while (saved->entry.tile != tile->number)
        saved++;
    return pd_process_load(&rank->process, saved, tile, error);
}

/* ---- On pd_run's thread ---- */

static void note_trouble(worker_rank *rank, pd_status status, const char *cause)
{
    if (rank->status == PD_OK)
        rank->status = pd_fail(&rank->trouble, status, "%s", cause);
}

static void stop(worker_rank *rank)
{
    pd_engine_stop(rank->process.engine);
    pthread_mutex_lock(&rank->lock);
    rank->is_stopping = true;
    pthread_cond_broadcast(&rank->answered);
    pthread_mutex_unlock(&rank->lock);
}

/* Tells whether any request awaits its answer. */
static bool forward_requests(worker_rank *rank)
{
    bool awaiting = false;
    pthread_mutex_lock(&rank->lock);
    for (uint32_t i = 0; i < rank->process.worker_count; i++) {
        request_state *box = &rank->requests[i];
        if (box->state == UNSENT) {
            pd_send(rank->options->team, 0, &(pd_message){PD_REQUEST, i, .request = box->request});
            box->state = UNANSWERED;
        }
        awaiting |= box->state == UNANSWERED;
    }
    pthread_mutex_unlock(&rank->lock);
    return awaiting;
}

static void deliver(worker_rank *rank, const pd_message *message)
{
    request_state *box = &rank->requests[message->worker];
    pthread_mutex_lock(&rank->lock);
    if (box->state == UNANSWERED) {
        box->assignment = message->assignment;
        box->state = IDLE;
        pthread_cond_broadcast(&rank->answered);
    }
    pthread_mutex_unlock(&rank->lock);
}

static bool caller_wants_to_stop(const worker_rank *rank)
{
    const pd_run_options *options = rank->options;
    return options->on_progress && !options->on_progress(options->progress_context,
                                                         &(pd_progress){.saved = rank->is_saved});
}

static void supervise(worker_rank *rank)
{
    const pd_run_options *options = rank->options;
    pd_engine *engine = rank->process.engine;
    pd_message message = {0};
    double next_report = 0;
    for (bool working = true; working;) {
        working = pd_engine_wait(engine, forward_requests(rank) ? SECONDS_WHILE_AWAITING
                                                                : SECONDS_BETWEEN_POLLS);
        for (unsigned from = 0; pd_receive(options->team, &from, &message);)
            if (message.kind == PD_ASSIGNMENT)
                deliver(rank, &message);
            else
                stop(rank);
        if (caller_wants_to_stop(rank)) {
            note_trouble(rank, PD_STOPPED, "stopped");
            stop(rank);
        }
        for (pd_device_failure failure; (failure = pd_engine_next_failure(engine)).device;)
            note_trouble(rank, failure.status, failure.cause);
        if (pd_seconds() >= next_report) {
            pd_send(options->team, 0,
                    &(pd_message){PD_PROGRESS, .progress = pd_progress_of_process(&rank->process)});
            next_report = pd_seconds() + SECONDS_BETWEEN_REPORTS;
        }
    }
}

static pd_status check_start(worker_rank *rank, const pd_message *start, pd_error *error)
{
    pd_error whose;
    if (pd_header_differs_in_team(&rank->store.header, &start->start.header, &whose))
        return pd_fail(error, PD_BAD_INPUT,
                       "rank %u would do work %s; give all ranks one command and, in single "
                       "precision, one kind of device. To run them apart, set PENDULA_MPI=0",
                       rank->options->team->rank, whose.message);
    if (access(rank->store.path.text, F_OK) != 0)
        return pd_fail(error, PD_BAD_INPUT,
                       "rank %u cannot see %s; give all ranks one folder, on a file system that "
                       "they share",
                       rank->options->team->rank, rank->store.path.text);
    if (start->start.extends && !rank->process.previous.study)
        pd_previous_open(&rank->process.previous, rank->store.study, rank->folder,
                         &rank->store.header);
    return PD_OK;
}

static void run_engine(worker_rank *rank, const pd_message *start)
{
    pd_message outcome = {.kind = PD_OUTCOME};
    pd_error later;
    if (rank->status == PD_OK)
        rank->status = check_start(rank, start, &rank->trouble);
    if (rank->status == PD_OK)
        rank->status = pd_process_start(&rank->process, &rank->trouble);
    if (rank->status == PD_OK) {
        supervise(rank);
        const pd_ending ending = {true,
                                  .has_open_tiles = rank->is_stopping || rank->status != PD_OK};
        if (pd_process_join(&rank->process, ending, &later) != PD_OK)
            note_trouble(rank, PD_FAILED, later.message);
        outcome.outcome.progress = pd_progress_of_process(&rank->process);
    }
    pd_previous_close(&rank->process.previous); /* rank 0 may now replace it */
    outcome.outcome.status = rank->status;
    if (rank->status != PD_OK)
        memcpy(outcome.outcome.cause, rank->trouble.message,
               strnlen(rank->trouble.message, sizeof outcome.outcome.cause - 1));
    pd_send(rank->options->team, 0, &outcome);
    rank->status = PD_OK;
}

/* A rank that has no tiles left, or no device, can still stop the others. */
static void idle(worker_rank *rank)
{
    usleep((unsigned)(1e6 * SECONDS_BETWEEN_POLLS / 4));
    if (!caller_wants_to_stop(rank) || rank->has_asked_to_stop || rank->is_stopping)
        return;
    pd_send(rank->options->team, 0, &(pd_message){.kind = PD_STOP});
    rank->has_asked_to_stop = true;
}

static pd_status prepare(worker_rank *rank, const pd_study *study, pd_error *error)
{
    const pd_run_options *options = rank->options;
    PD_TRY(pd_devices_choose((pd_device_request){options->device, !study->single, options->team,
                                                 .listener = &options->listener},
                             &rank->devices, error));
    PD_TRY(
        pd_store_init(&rank->store, study, rank->folder, options->shard, rank->devices.at, error));
    pd_store_name_rank(&rank->store, options->team->rank);
    PD_TRY(pd_process_init(&rank->process, &rank->store, &rank->devices, options,
                           (pd_tile_source){rank, assign, load}, false, error));
    rank->requests = calloc(rank->process.worker_count, sizeof *rank->requests);
    return rank->requests ? PD_OK : pd_out_of_memory(error);
}

pd_status pd_run_worker_rank(const pd_study *study, const pd_run_options *options,
                             const char *folder, pd_error *error)
{
    worker_rank rank = {options, folder, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .answered = PTHREAD_COND_INITIALIZER};
    pd_message message = {.kind = PD_STOP};
    rank.status = prepare(&rank, study, &rank.trouble);
    for (unsigned from = 0; message.kind != PD_END;) {
        if (!pd_receive(options->team, &from, &message))
            idle(&rank);
        else if (message.kind == PD_START)
            run_engine(&rank, &message);
        else
            rank.is_saved |= message.kind == PD_SAVED;
    }
    pd_process_free(&rank.process);
    free(rank.requests);
    pd_store_free(&rank.store);
    error->message[0] = '\0';
    return message.end;
}
