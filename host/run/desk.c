#include "run/desk.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/processor.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/whole.h"

/* Ranks that their launcher did not bind would each take the whole machine. */
static unsigned count_threads(const pd_run_options *options)
{
    if (options->threads || !options->team || pd_environment("OMP_NUM_THREADS"))
        return options->threads;
    const uint64_t share = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) / options->team->local_count;
    return (unsigned)pd_least(share ? share : 1, pd_processor_describe().compute_units);
}

pd_status pd_desk_init(pd_desk *desk, pd_work *work, const pd_device *devices, size_t count,
                       const pd_run_options *options, pd_error *error)
{
    *desk = (pd_desk){work,
                      .threads = count_threads(options),
                      .checkpoint_every = options->checkpoint_every,
                      .seats = calloc(count, sizeof *desk->seats),
                      .filing = PTHREAD_MUTEX_INITIALIZER,
                      .dealing = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&desk->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    if (!desk->seats)
        return pd_out_of_memory(error);
    for (; desk->seat_count < count; desk->seat_count++) {
        desk->seats[desk->seat_count].desk = desk;
        desk->seats[desk->seat_count].device = devices[desk->seat_count];
    }
    return PD_OK;
}

void pd_desk_free(pd_desk *desk)
{
    pd_earlier_close(&desk->earlier);
    free(desk->seats);
}

void pd_seat_ask(pd_seat *seat, pd_request request)
{
    pd_desk *desk = seat->desk;
    pthread_mutex_lock(&desk->dealing);
    seat->deal.count = 0;
    if (desk->dealer) {
        pd_dealer_deal(desk->dealer, &request, &seat->deal);
    } else {
        seat->request = request;
        seat->mail = PD_ASKING;
        pthread_cond_broadcast(&desk->changed);
        while (seat->mail != PD_NOT_ASKING && !desk->stopping)
            pthread_cond_wait(&desk->changed, &desk->dealing);
        seat->mail = PD_NOT_ASKING;
    }
    pthread_mutex_unlock(&desk->dealing);
}

void pd_seat_gain(pd_seat *seat, double gain)
{
    pd_desk *desk = seat->desk;
    pthread_mutex_lock(&desk->dealing);
    desk->gain += gain;
    if (desk->began == 0)
        desk->began = pd_seconds();
    pthread_mutex_unlock(&desk->dealing);
}

static pd_status fetch(pd_desk *desk, const pd_grant *grant, pd_text *contents, pd_error *error)
{
    pd_work *work = desk->work;
    bool found = false;
    if (grant->piece.version)
        PD_TRY(pd_work_read(work, grant, &found, error));
    if (found) {
        *contents = work->reader.contents;
        work->reader.contents = (pd_text){0};
        return PD_OK;
    }
    const uint64_t tile = grant->piece.tile;
    if (!pd_text_resize(contents, pd_tile_bytes(&work->tiling, tile)))
        return pd_out_of_memory(error);
    double *rows = (double *)contents->data;
    for (size_t i = 0; i < contents->length / sizeof *rows; i++)
        rows[i] = NAN;
    return pd_earlier_fill(&desk->earlier, pd_tile_first(&work->tiling, tile),
                           pd_tile_members(&work->tiling, tile), rows, error);
}

pd_status pd_seat_fetch(pd_seat *seat, const pd_grant *grant, pd_text *contents, pd_error *error)
{
    pthread_mutex_lock(&seat->desk->filing);
    const pd_status status = fetch(seat->desk, grant, contents, error);
    pthread_mutex_unlock(&seat->desk->filing);
    return status;
}

pd_status pd_seat_file(pd_seat *seat, uint64_t tile, double done, const double *rows,
                       pd_error *error)
{
    pthread_mutex_lock(&seat->desk->filing);
    const pd_status status = pd_work_put(seat->desk->work, tile, done, rows, error);
    pthread_mutex_unlock(&seat->desk->filing);
    return status;
}

pd_status pd_seat_sync(pd_seat *seat, pd_error *error)
{
    pthread_mutex_lock(&seat->desk->filing);
    const pd_status status = pd_journal_flush(&seat->desk->work->journal, true, error);
    pthread_mutex_unlock(&seat->desk->filing);
    return status;
}
