/* Tiles are dealt once in each shift. Those that a failed device held are found missing afterwards,
 * and the next shift takes them up from that device's last checkpoint. */
#include "run/leader.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "run/message.h"

#define SECONDS_BETWEEN_REPORTS 0.05
#define SECONDS_BETWEEN_POLLS 0.001 /* MPI cannot wait for a message without spinning */

/* An original counts for its mirror image too, so the sum can be full while a tile is missing. */
#define NEARLY_ALL 0.9999

typedef struct {
    unsigned devices;
    bool is_working;
    double gain;
} follower;

typedef struct {
    pd_desk *desk;
    const pd_run_options *options;
    unsigned ranks;
    follower *followers; /* by rank, from 1 */
    pd_tally before;     /* this shift */
    double fraction, next_report;
    bool has_lost; /* a device, in this shift */
    pd_status verdict;
    pd_outcome *outcome;
    pd_error *error;
} leader;

static unsigned count_devices(const leader *l)
{
    unsigned count = pd_shift_review(l->desk).survivors;
    for (unsigned rank = 1; rank < l->ranks; rank++)
        count += l->followers[rank].devices;
    return count;
}

/* The first reason stands. */
static void stop(leader *l, pd_status status, const char *cause)
{
    if (l->verdict != PD_OK)
        return;
    l->verdict = pd_fail(l->error, status, "%s", cause);
    pd_shift_stop(l->desk);
    for (unsigned rank = 1; rank < l->ranks; rank++)
        if (l->followers[rank].is_working)
            pd_send(l->options->team, rank, &(pd_message){.kind = PD_STOP});
}

static void note_loss(leader *l, const char *who, pd_status status, const char *cause)
{
    l->has_lost = true;
    if (l->verdict == PD_STOPPED && status == PD_FAILED) /* its checkpoint, perhaps */
        pd_tell(&l->options->listener, PD_WARNING, "%s failed: %s", who, cause);
    else if (status != PD_FAILED || count_devices(l) == 0)
        stop(l, status, cause);
    else
        pd_tell(&l->options->listener, PD_WARNING, "%s failed, and the others take its tiles: %s",
                who, cause);
}

static void report_progress(leader *l, bool saved)
{
    const pd_shift_record own = pd_shift_review(l->desk);
    double done = l->before.done + own.gain;
    for (unsigned rank = 1; rank < l->ranks; rank++)
        done += l->followers[rank].gain;
    l->fraction = saved ? 1 : fmin(fmax(l->fraction, done / l->before.members), NEARLY_ALL);

    const pd_run_options *options = l->options;
    const double members = ceil(l->before.members / (double)l->desk->work->study->pass_count);
    const pd_progress progress = {.members = (uint64_t)members,
                                  .members_done = (uint64_t)(l->fraction * members),
                                  .fraction = l->fraction,
                                  .seconds = own.began > 0 ? pd_seconds() - own.began : 0,
                                  .resumed = l->outcome->resumed,
                                  .saved = saved};
    if (options->on_progress && !options->on_progress(options->progress_context, &progress))
        stop(l, PD_STOPPED, "stopped");
    l->next_report = pd_seconds() + SECONDS_BETWEEN_REPORTS;
}

/* ---- The other ranks ---- */

static void start_followers(leader *l)
{
    const pd_message start = {PD_START,
                              .start = {l->desk->work->stamp, l->desk->earlier.study != NULL}};
    for (unsigned rank = 1; rank < l->ranks; rank++) {
        l->followers[rank].is_working = l->followers[rank].devices > 0;
        if (l->followers[rank].is_working)
            pd_send(l->options->team, rank, &start);
    }
}

static void answer(leader *l, unsigned rank, pd_message *message)
{
    const pd_request request = message->request;
    message->kind = PD_DEAL;
    pthread_mutex_lock(&l->desk->dealing);
    pd_dealer_deal(l->desk->dealer, &request, &message->deal);
    pthread_mutex_unlock(&l->desk->dealing);
    pd_send(l->options->team, rank, message);
}

static void welcome_back(leader *l, unsigned rank, const pd_message *message, double *seconds)
{
    const pd_shift_record *record = &message->back.record;
    l->followers[rank] = (follower){record->survivors, .gain = record->gain};
    l->outcome->compiled |= record->compiled;
    *seconds = fmax(*seconds, record->seconds);
    char who[32];
    snprintf(who, sizeof who, "rank %u", rank);
    if (message->back.status != PD_OK)
        note_loss(l, who, message->back.status, message->back.cause);
}

/* Tells whether any is still working. */
static bool serve_followers(leader *l, double *seconds)
{
    pd_message message;
    for (unsigned rank = 0; l->ranks > 1 && pd_receive(l->options->team, &rank, &message);) {
        if (message.kind == PD_ASK)
            answer(l, rank, &message);
        else if (message.kind == PD_PROGRESS)
            l->followers[rank].gain = message.progress.gain;
        else
            welcome_back(l, rank, &message, seconds);
    }
    bool working = false;
    for (unsigned rank = 1; rank < l->ranks; rank++)
        working |= l->followers[rank].is_working;
    return working;
}

void pd_dismiss(const pd_team *team, pd_status status)
{
    for (unsigned rank = 1; team && rank < team->count; rank++)
        pd_send(team, rank, &(pd_message){PD_END, .end = status});
}

/* ---- Shifts ---- */

static double oversee(leader *l)
{
    const double pause = l->ranks > 1 ? SECONDS_BETWEEN_POLLS : SECONDS_BETWEEN_REPORTS;
    double seconds = 0;
    for (bool here = true, elsewhere = true; here || elsewhere;) {
        if (!here)
            usleep((unsigned)(1e6 * pause));
        here = pd_shift_wait(l->desk, pause);
        for (const pd_seat *seat; (seat = pd_shift_casualty(l->desk));)
            note_loss(l, seat->device.id, seat->status, seat->error.message);
        elsewhere = serve_followers(l, &seconds);
        if (pd_seconds() >= l->next_report)
            report_progress(l, false);
    }
    return seconds;
}

/* A whole run need not wait for the disk, since its result is about to. */
static pd_status run_shift(leader *l)
{
    pd_desk *desk = l->desk;
    pd_dealer dealer;
    pd_error trouble;
    pd_dealer_init(&dealer, desk->work, count_devices(l));
    desk->dealer = &dealer;
    l->has_lost = false;
    const pd_status begun = pd_shift_begin(desk, l->error);
    if (begun == PD_OK) {
        start_followers(l);
        const double elsewhere = oversee(l);
        if (pd_shift_end(desk, desk->work->shard.count || desk->stopping, &trouble) != PD_OK)
            l->verdict = pd_fail(l->error, PD_FAILED, "%s", trouble.message);
        const pd_shift_record own = pd_shift_review(desk);
        l->outcome->seconds += fmax(own.seconds, elsewhere);
        l->outcome->compiled |= own.compiled;
    }
    desk->dealer = NULL;
    return begun == PD_OK ? l->verdict : begun;
}

static pd_status take_stock(leader *l, bool tells_of_damage)
{
    pd_work *work = l->desk->work;
    PD_TRY(pd_work_survey(work, l->error));
    PD_TRY(pd_work_refuse_foreign(work, l->error));
    for (size_t i = 0; tells_of_damage && i < work->file_count; i++)
        if (work->files[i].health == PD_DAMAGED_FILE)
            pd_tell(&l->options->listener, PD_WARNING,
                    "%s is damaged or cut short; what it has lost is computed again",
                    pd_path_join(work->path.text, work->files[i].name.text).text);
    l->before = pd_work_tally(work, work->shard);
    l->desk->gain = 0;
    for (unsigned rank = 1; rank < l->ranks; rank++)
        l->followers[rank].gain = 0;
    return pd_work_tidy(work, l->error);
}

static pd_status run_shifts(leader *l)
{
    pd_work *work = l->desk->work;
    PD_TRY(take_stock(l, true));
    const bool is_done = l->before.finished == l->before.tiles;
    l->fraction = l->outcome->resumed =
        is_done ? 1 : fmin(l->before.done / l->before.members, NEARLY_ALL);
    while (l->before.finished < l->before.tiles) {
        report_progress(l, false);
        PD_TRY(l->verdict);
        PD_TRY(run_shift(l));
        if (l->ranks == 1 && !l->has_lost)
            return pd_work_tidy(work, l->error);
        PD_TRY(take_stock(l, false));
        if (!l->has_lost && l->before.finished < l->before.tiles)
            return pd_fail(l->error, PD_FAILED,
                           "rank 0 cannot find all that the others wrote in %s; the folder must be "
                           "on a file system that all ranks share",
                           work->path.text);
    }
    if (is_done) /* a shard without tiles leaves its mark too */
        PD_TRY(pd_work_open(work, l->error));
    return pd_journal_close(&work->journal, l->error);
}

pd_status pd_lead(pd_desk *desk, const pd_run_options *options, pd_outcome *outcome,
                  pd_error *error)
{
    const unsigned ranks = options->team ? options->team->count : 1;
    leader l = {desk,          options, ranks, calloc(ranks, sizeof(follower)), .outcome = outcome,
                .error = error};
    *outcome = (pd_outcome){0};
    if (!l.followers)
        return pd_out_of_memory(error);
    for (unsigned rank = 1; rank < ranks; rank++) /* until each has told us */
        l.followers[rank].devices = (unsigned)desk->seat_count;

    pd_status status = run_shifts(&l);
    if (status == PD_OK) {
        report_progress(&l, true);
        status = l.verdict;
    }
    free(l.followers);
    if (status == PD_STOPPED)
        pd_error_set(error,
                     "stopped with %.0f%% done and saved; the same command goes on from there",
                     floor(100 * l.fraction));
    return status;
}
