#include "run/shift.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "base/clock.h"
#include "run/engine.h"

/* Kernels keep whole records on the stack, and an "unlimited" one is small in a thread. */
enum { STACK_BYTES = 64 << 20 };

static void *work_at(void *context)
{
    pd_seat *seat = context;
    const pd_status status = pd_integrate(seat, &seat->error);
    pthread_mutex_lock(&seat->desk->dealing);
    seat->status = status;
    seat->is_working = false;
    pthread_cond_broadcast(&seat->desk->changed);
    pthread_mutex_unlock(&seat->desk->dealing);
    return NULL;
}

/* A new name, because the states in an earlier run's file may not all have been taken up yet. */
static pd_path name_state_file(const pd_work *work)
{
    const pd_path unique = pd_path_partial("");
    char name[2 * sizeof work->name];
    snprintf(name, sizeof name, "%s.%016" PRIx64 PD_STATE_ENDING, work->name.text,
             XXH3_64bits(unique.text, strlen(unique.text)));
    return pd_path_join(work->path.text, name);
}

static void start(pd_seat *seat)
{
    pthread_attr_t attributes;
    seat->state_path = name_state_file(seat->desk->work);
    seat->has_state_file = false;
    seat->last_checkpoint = pd_seconds();
    seat->seconds = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int problem = pthread_create(&seat->thread, &attributes, work_at, seat);
    pthread_attr_destroy(&attributes);
    seat->has_thread = seat->is_working = !problem;
    if (problem)
        seat->status =
            pd_fail(&seat->error, PD_FAILED, "cannot start a thread: %s", strerror(problem));
}

static pd_status check_filing(pd_desk *desk, pd_status status)
{
    for (size_t i = 0; status != PD_OK && i < desk->seat_count; i++)
        desk->seats[i].is_out = true;
    return status;
}

pd_status pd_shift_begin(pd_desk *desk, pd_error *error)
{
    PD_TRY(check_filing(desk, pd_work_open(desk->work, error)));
    pthread_mutex_lock(&desk->dealing);
    desk->gain = 0;
    for (size_t i = 0; i < desk->seat_count; i++)
        if (!desk->seats[i].is_out)
            start(&desk->seats[i]);
    pthread_mutex_unlock(&desk->dealing);
    return PD_OK;
}

static bool is_any_working(const pd_desk *desk, bool *is_any_asking)
{
    bool working = false;
    for (size_t i = 0; i < desk->seat_count; i++) {
        working |= desk->seats[i].is_working;
        *is_any_asking |= desk->seats[i].mail == PD_ASKING;
    }
    return working;
}

bool pd_shift_wait(pd_desk *desk, double seconds)
{
    const double end = pd_seconds() + seconds;
    const struct timespec until = {(time_t)end, (long)(1e9 * (end - floor(end)))};
    bool asking = false;
    pthread_mutex_lock(&desk->dealing);
    if (is_any_working(desk, &asking) && !asking)
        pthread_cond_timedwait(&desk->changed, &desk->dealing, &until);
    const bool working = is_any_working(desk, &asking);
    pthread_mutex_unlock(&desk->dealing);
    return working;
}

void pd_shift_stop(pd_desk *desk)
{
    pthread_mutex_lock(&desk->dealing);
    desk->stopping = true;
    pthread_cond_broadcast(&desk->changed);
    pthread_mutex_unlock(&desk->dealing);
}

const pd_seat *pd_shift_casualty(pd_desk *desk)
{
    pd_seat *found = NULL;
    pthread_mutex_lock(&desk->dealing);
    for (pd_seat *seat = desk->seats; !found && seat < desk->seats + desk->seat_count; seat++)
        if (seat->status != PD_OK && !seat->is_out) {
            seat->is_out = true;
            found = seat;
        }
    pthread_mutex_unlock(&desk->dealing);
    return found;
}

pd_status pd_shift_end(pd_desk *desk, bool durably, pd_error *error)
{
    for (pd_seat *seat = desk->seats; seat < desk->seats + desk->seat_count; seat++) {
        if (seat->has_thread)
            pthread_join(seat->thread, NULL);
        seat->has_thread = false;
    }
    pd_journal *journal = &desk->work->journal;
    (void)pd_journal_flush(journal, durably, error); /* closing reports it */
    return check_filing(desk, pd_journal_close(journal, error));
}

pd_shift_record pd_shift_review(pd_desk *desk)
{
    pthread_mutex_lock(&desk->dealing);
    pd_shift_record record = {.gain = desk->gain, .began = desk->began};
    for (const pd_seat *seat = desk->seats; seat < desk->seats + desk->seat_count; seat++) {
        record.survivors += !seat->is_out;
        if (!seat->is_working) {
            record.compiled |= seat->compiled;
            record.seconds = fmax(record.seconds, seat->seconds);
        }
    }
    pthread_mutex_unlock(&desk->dealing);
    return record;
}
