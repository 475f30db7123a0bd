#include "run/follower.h"

#include <string.h>
#include <unistd.h>

#include "backend/backend.h"
#include "base/clock.h"
#include "run/message.h"

#define SECONDS_BETWEEN_POLLS 0.02
#define SECONDS_WHILE_AWAITING 0.0002
#define SECONDS_BETWEEN_REPORTS 0.5

typedef struct {
    const pd_run_options *options;
    const char *folder;
    pd_work work;
    pd_desk desk;
    pd_status status; /* of the first trouble in this shift */
    pd_error trouble;
} follower;

static void note_trouble(follower *f, pd_status status, const char *cause)
{
    if (f->status == PD_OK)
        f->status = pd_fail(&f->trouble, status, "%s", cause);
}

/* Sends the devices' requests, and tells whether any awaits its answer. */
static bool forward_requests(follower *f)
{
    bool awaiting = false;
    pthread_mutex_lock(&f->desk.dealing);
    for (uint32_t i = 0; i < f->desk.seat_count; i++) {
        pd_seat *seat = &f->desk.seats[i];
        if (seat->mail == PD_ASKING) {
            pd_send(f->options->team, 0, &(pd_message){PD_ASK, i, .request = seat->request});
            seat->mail = PD_AWAITING;
        }
        awaiting |= seat->mail == PD_AWAITING;
    }
    pthread_mutex_unlock(&f->desk.dealing);
    return awaiting;
}

static void deliver(follower *f, const pd_message *message)
{
    pd_seat *seat = &f->desk.seats[message->seat];
    pthread_mutex_lock(&f->desk.dealing);
    if (seat->mail == PD_AWAITING) {
        seat->deal = message->deal;
        seat->mail = PD_NOT_ASKING;
        pthread_cond_broadcast(&f->desk.changed);
    }
    pthread_mutex_unlock(&f->desk.dealing);
}

static void oversee(follower *f)
{
    const pd_run_options *options = f->options;
    pd_message message = {0};
    double next_report = 0;
    for (bool working = true; working;) {
        working = pd_shift_wait(&f->desk, forward_requests(f) ? SECONDS_WHILE_AWAITING
                                                              : SECONDS_BETWEEN_POLLS);
        for (unsigned from = 0; pd_receive(options->team, &from, &message);)
            if (message.kind == PD_DEAL)
                deliver(f, &message);
            else
                pd_shift_stop(&f->desk);
        if (options->on_progress &&
            !options->on_progress(options->progress_context, &(pd_progress){0})) {
            note_trouble(f, PD_STOPPED, "stopped");
            pd_shift_stop(&f->desk);
        }
        for (const pd_seat *seat; (seat = pd_shift_casualty(&f->desk));)
            note_trouble(f, seat->status, seat->error.message);
        if (pd_seconds() >= next_report) {
            pd_send(options->team, 0,
                    &(pd_message){PD_PROGRESS, .progress = pd_shift_review(&f->desk)});
            next_report = pd_seconds() + SECONDS_BETWEEN_REPORTS;
        }
    }
}

static pd_status check_start(follower *f, const pd_message *start, pd_error *error)
{
    pd_error whose;
    if (pd_stamp_differs(&f->work.stamp, &start->start.stamp, &whose))
        return pd_fail(error, PD_BAD_INPUT,
                       "rank %u would do work %s; give all ranks one command and, in single "
                       "precision, one kind of device. To run them apart, set PENDULA_MPI=0",
                       f->options->team->rank, whose.message);
    if (access(f->work.path.text, F_OK) != 0)
        return pd_fail(error, PD_BAD_INPUT,
                       "rank %u cannot see %s; give all ranks one folder, on a file system that "
                       "they share",
                       f->options->team->rank, f->work.path.text);
    if (start->start.extends && !f->desk.earlier.study)
        pd_earlier_open(&f->desk.earlier, f->work.study, f->folder, &f->work.stamp);
    return PD_OK;
}

static void run_shift(follower *f, const pd_message *start)
{
    pd_message back = {.kind = PD_BACK};
    pd_error later;
    if (f->status == PD_OK)
        f->status = check_start(f, start, &f->trouble);
    if (f->status == PD_OK)
        f->status = pd_shift_begin(&f->desk, &f->trouble);
    if (f->status == PD_OK) {
        oversee(f);
        if (pd_shift_end(&f->desk, true, &later) != PD_OK)
            note_trouble(f, PD_FAILED, later.message);
        back.back.record = pd_shift_review(&f->desk);
    }
    /* Rank 0 may now replace the earlier result, and remove the working files. */
    pd_earlier_close(&f->desk.earlier);
    pd_reader_close(&f->work.reader);
    back.back.status = f->status;
    if (f->status != PD_OK)
        memcpy(back.back.cause, f->trouble.message,
               strnlen(f->trouble.message, sizeof back.back.cause - 1));
    pd_send(f->options->team, 0, &back);
    f->status = PD_OK;
}

static pd_status prepare(follower *f, const pd_study *study, pd_error *error)
{
    const pd_run_options *options = f->options;
    pd_device_set devices;
    PD_TRY(pd_devices_choose(options->device, !study->single, options->team, &options->listener,
                             &devices, error));
    PD_TRY(pd_work_init(&f->work, study, f->folder, options->shard, devices.at, error));
    pd_work_name_rank(&f->work, options->team->rank);
    return pd_desk_init(&f->desk, &f->work, devices.at, devices.count, options, error);
}

pd_status pd_follow(const pd_study *study, const pd_run_options *options, const char *folder,
                    pd_error *error)
{
    follower f = {options, .folder = folder};
    pd_message message = {.kind = PD_STOP};
    f.status = prepare(&f, study, &f.trouble);
    for (unsigned from = 0; message.kind != PD_END;) {
        if (!pd_receive(options->team, &from, &message))
            usleep((unsigned)(1e6 * SECONDS_BETWEEN_POLLS / 4));
        else if (message.kind == PD_START)
            run_shift(&f, &message);
    }
    pd_desk_free(&f.desk);
    pd_work_free(&f.work);
    error->message[0] = '\0';
    return message.end;
}
