#include "run/engine.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "backend/processor.h"
#include "base/clock.h"
#include "run/checkpoint.h"
#include "run/intake.h"
#include "run/program.h"
#include "study/types/events.h"

/* A round takes no more members than this beyond its free slots, so that it ends soon even if none
 * of them needs integrating. */
enum { MOST_SKIPPED = 1 << 16 };
#define SECONDS_BETWEEN_REPORTS 0.05

typedef struct {
    const pd_study *study;
    const pd_pass *pass;
    pd_recorder recorder;
    pd_tiles tiles;
    pd_intake intake;
    pd_pool pool;
    pd_occupant *occupants;
    uint32_t occupied;
    uint64_t finished; /* members */
    double reported;   /* of the work that was gained */
    pd_seat *seat;
    pd_error *error;
} engine;

/* ---- Rows ---- */

static pd_status redeem(engine *e, const pd_occupant *member)
{
    e->finished += member->weight;
    return pd_tiles_redeem(&e->tiles, &member->ticket, member->weight, e->error);
}

static pd_status finish(engine *e, const pd_occupant *member, pd_fate fate, pd_failure failure)
{
    member->course.row[PD_ROW_STATUS] = fate;
    member->course.row[PD_ROW_FAILURE] = failure;
    return redeem(e, member);
}

static pd_status finish_at_start(engine *e, const pd_occupant *member, const pd_start *start)
{
    double *row = member->course.row;
    if (!isnan(row[PD_ROW_STATUS])) /* in an earlier run */
        return redeem(e, member);
    row[PD_ROW_ENERGY_SCALE] = start->energy_scale;
    row[PD_ROW_ATTEMPTS] = 0;
    switch (start->prospect) {
    case PD_MIRROR_IMAGE:
        row[PD_ROW_STATUS] = PD_AS_MIRROR;
        row[PD_ROW_ORIGINAL] = (double)start->mirror;
        return redeem(e, member);
    case PD_FORBIDDEN:
        row[PD_ROW_ENERGY_ERROR] = 0;
        return finish(e, member, PD_FATE_CANNOT_FLIP, PD_NO_FAILURE);
    case PD_ALREADY_OUT:
        row[PD_ROW_ENERGY_ERROR] = row[PD_ROW_EVENT_TIME] = 0;
        row[PD_ROW_EVENT_CODE] = e->study->events[start->event].code;
        return finish(e, member, PD_FATE_OK, PD_NO_FAILURE);
    case PD_UNREACHABLE:
        return finish(e, member, PD_FATE_NO_INITIAL_STATE, PD_NO_FAILURE);
    default:
        return finish(e, member, PD_FATE_FAILED, PD_SINGULARITY);
    }
}

/* An abandoned attempt may have left more samples than the last one took. */
static pd_status vacate(engine *e, uint32_t slot, pd_fate fate, pd_failure failure)
{
    const pd_occupant *member = &e->occupants[slot];
    for (size_t at = pd_sample_at(e->study, member->course.samples); at < pd_row_size(e->study);
         at++)
        member->course.row[at] = NAN;
    e->pool.phase[slot] = PD_PHASE_FREE;
    e->occupied--;
    return finish(e, member, fate, failure);
}

static pd_status take_report(engine *e, uint32_t slot, const double *report)
{
    pd_course *course = &e->occupants[slot].course;
    course->row[PD_ROW_ENERGY_ERROR] = report[PD_REPORT_ENERGY_ERROR];
    course->row[PD_ROW_ENERGY_SCALE] = report[PD_REPORT_ENERGY_SCALE];
    course->row[PD_ROW_MEAN_STEP] = report[PD_REPORT_MEAN_STEP];
    const pd_fate fate = e->study->type->record(&e->recorder, course, report);
    e->pool.phase[slot] = PD_PHASE_PARKED; /* the same step may hold the next sample too */
    return fate == PD_GOING_ON ? PD_OK : vacate(e, slot, fate, PD_NO_FAILURE);
}

/* ---- One round ---- */

/* The pool's list holds the free slots, and its head becomes the list of those to be loaded. */
static void put_at_start(engine *e, uint32_t slot, const pd_start *start)
{
    pd_pool *pool = &e->pool;
    const pd_course *course = &e->occupants[slot].course;
    const size_t size = pd_start_size(e->pass);
    course->row[PD_ROW_ENERGY_SCALE] = start->energy_scale;
    course->row[PD_ROW_ATTEMPTS] = 0;
    start->message[PD_START_DEADLINE] = e->study->type->deadline(e->study, course);
    memcpy(pool->exchange + pool->count * size, start->message, size * sizeof(double));
    pool->list[pool->count++] = slot;
    pool->phase[slot] = PD_PHASE_STARTING;
}

static pd_status put_in_flight(engine *e, uint32_t slot)
{
    pd_occupant *member = &e->occupants[slot];
    const pd_flight *flight = member->ticket.flight;
    member->course.samples = flight->samples;
    member->time = flight->time;
    member->admitted = 0;
    e->pool.phase[slot] = (uint8_t)flight->phase;
    return pd_pool_restore(&e->pool, slot, flight + 1, e->error);
}

/* Gives a member the next free slot in the pool's list, unless it needs no integrating. */
static pd_status admit_member(engine *e, pd_ticket ticket, const pd_start *start, double now,
                              uint32_t *taken)
{
    const unsigned weight = start->prospect == PD_MIRROR_IMAGE ? 0
                            : start->mirror == ticket.member   ? 1
                                                               : 2;
    const pd_occupant member = {
        ticket, {ticket.member, ticket.row, .strobe = start->strobe}, weight, .admitted = now};
    if (start->prospect != PD_TO_INTEGRATE || !isnan(ticket.row[PD_ROW_STATUS]))
        return finish_at_start(e, &member, start);
    const uint32_t slot = ticket.tile->slots[ticket.index] = e->pool.list[(*taken)++];
    e->occupants[slot] = member;
    e->occupied++;
    if (ticket.flight)
        return put_in_flight(e, slot);
    put_at_start(e, slot, start);
    return PD_OK;
}

static pd_status admit(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_intake *intake = &e->intake;
    const uint32_t room = pd_pool_list(pool, PD_PHASE_FREE);
    const double now = pd_seconds();
    uint32_t taken = 0, seen = 0;
    pool->count = 0;
    do {
        PD_TRY(pd_intake_fill(intake, &e->tiles, room - taken, e->occupied, e->error));
        for (uint32_t i = 0; i < intake->count; i++)
            PD_TRY(admit_member(e, intake->tickets[i], &intake->starts[i], now, &taken));
        seen += intake->count;
    } while (intake->count > 0 && seen - taken < MOST_SKIPPED);
    PD_TRY(pd_pool_end_restoring(pool, e->error));
    return pd_pool_launch(pool, PD_LOAD, e->error);
}

/* A member that cannot begin again keeps the samples of its last attempt. */
static pd_status begin(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_STARTING);
    PD_TRY(pd_pool_launch(pool, PD_BEGIN, e->error));
    for (uint32_t i = 0; i < pool->count; i++) {
        pd_occupant *member = &e->occupants[pool->list[i]];
        if (pool->phase[pool->list[i]] != PD_PHASE_FAILED) {
            member->ticket.row[PD_ROW_ATTEMPTS] += 1;
            member->course.samples = 0;
        }
    }
    return PD_OK;
}

static pd_status advance(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_RUNNING);
    PD_TRY(pd_pool_launch(pool, PD_ADVANCE, e->error));
    if (e->seat->desk->tally)
        PD_TRY(pd_pool_tally(pool, e->seat->desk->tally, e->error));
    if (e->study->sample_count == 0)
        return PD_OK;
    PD_TRY(pd_pool_read_times(pool, e->error));
    for (uint32_t i = 0; i < pool->count; i++)
        e->occupants[pool->list[i]].time = pool->exchange[i];
    return PD_OK;
}

static pd_status settle(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_PARKED);
    for (uint32_t i = 0; i < pool->count; i++)
        pool->exchange[i] = e->study->type->deadline(e->study, &e->occupants[pool->list[i]].course);
    PD_TRY(pd_pool_launch(pool, PD_SETTLE, e->error));

    pd_pool_list(pool, PD_PHASE_REPORTING);
    PD_TRY(pd_pool_launch(pool, PD_COLLECT, e->error));
    for (uint32_t i = 0; i < pool->count; i++)
        PD_TRY(take_report(e, pool->list[i], pool->exchange + i * pd_report_size(e->study)));
    return PD_OK;
}

/* A failed member keeps only the samples and lists that its last attempt reached soundly. */
static pd_status dismiss_failures(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_FAILED);
    for (uint32_t i = 0; i < pool->count; i++) {
        const uint32_t slot = pool->list[i];
        double *row = e->occupants[slot].course.row;
        row[PD_ROW_ENERGY_ERROR] = row[PD_ROW_MEAN_STEP] = NAN;
        for (size_t own = 0; own < e->study->own_size && !e->study->list_count; own++)
            row[PD_ROW_HEAD + own] = NAN;
        PD_TRY(vacate(e, slot, PD_FATE_FAILED, (pd_failure)pool->failure[slot]));
    }
    return PD_OK;
}

static pd_status run_round(engine *e)
{
    PD_TRY(admit(e));
    PD_TRY(begin(e));
    PD_TRY(advance(e));
    PD_TRY(settle(e));
    return dismiss_failures(e);
}

/* ---- The run ---- */

static void report_progress(engine *e)
{
    double gain = (double)e->finished - e->tiles.credit;
    for (uint32_t slot = 0; e->study->sample_count && slot < e->pool.capacity; slot++)
        if (e->pool.phase[slot] != PD_PHASE_FREE)
            gain += pd_share_done(e->study, &e->occupants[slot]);
    pd_seat_gain(e->seat, gain - e->reported);
    e->reported = gain;
}

static pd_status run_rounds(engine *e)
{
    pd_seat *seat = e->seat;
    const pd_desk *desk = seat->desk;
    const double started = pd_seconds() - seat->seconds;
    bool stopping = false;
    report_progress(e);
    for (double next_report = 0; !stopping && (e->occupied > 0 || pd_tiles_remain(&e->tiles));) {
        PD_TRY(run_round(e));
        stopping = desk->stopping;
        const double now = pd_seconds();
        if (stopping || now >= seat->last_checkpoint + desk->checkpoint_every)
            PD_TRY(pd_checkpoint(&e->tiles, &e->pool, e->occupants, e->error));
        if (now >= next_report) {
            report_progress(e);
            next_report = now + SECONDS_BETWEEN_REPORTS;
        }
    }
    report_progress(e);
    seat->seconds = pd_seconds() - started;
    return PD_OK;
}

/* A CPU's own threads rest between launches. GPUs share the processor. PoCL's threads want it. */
static unsigned threads_for_starts(const engine *e)
{
    const pd_desk *desk = e->seat->desk;
    if (!e->pool.shape.is_gpu)
        return strcmp(e->seat->device.id, PD_PROCESSOR_ID) == 0 ? e->pool.shape.workers : 1;
    const unsigned all = desk->threads ? desk->threads : pd_processor_describe().compute_units;
    return all > desk->seat_count ? all / (unsigned)desk->seat_count : 1;
}

/* Making tapes adds to the model's graph, which all devices share. */
static pd_status make_tapes(engine *e)
{
    const pd_study *study = e->study;
    pthread_mutex_lock(&e->seat->desk->filing);
    pd_status status = pd_intake_init(&e->intake, e->pass, threads_for_starts(e), e->error);
    e->recorder.starter = e->intake.starters[0];
    if (status == PD_OK && study->formula != PD_NO_NODE) {
        e->recorder.formula = pd_tape_create(&study->model->graph, &study->formula, 1);
        if (!e->recorder.formula)
            status = pd_out_of_memory(e->error);
    }
    pthread_mutex_unlock(&e->seat->desk->filing);
    return status;
}

static pd_status run_pass(engine *e)
{
    pd_seat *seat = e->seat;
    pd_pool *pool = &e->pool;
    PD_TRY(pd_pool_init(pool, e->pass, &seat->device, seat->desk->threads, &seat->desk->stopping,
                        e->error));
    seat->compiled |= pool->shape.compiled;
    pd_tiles_init(&e->tiles, seat, pool->capacity, pool->program, pool->record_bytes);
    PD_TRY(make_tapes(e));
    e->occupants = pd_arena_take(&pool->arena, pool->capacity, sizeof *e->occupants);
    return e->occupants ? run_rounds(e) : pd_out_of_memory(e->error);
}

/* A device builds a pass's kernels only once it has a tile of that pass. */
pd_status pd_integrate(pd_seat *seat, pd_error *error)
{
    const pd_work *work = seat->desk->work;
    const pd_study *study = work->study;
    while (!seat->desk->stopping) {
        pd_seat_ask(seat, (pd_request){PD_ANY_PASS, .wanted = 1});
        if (seat->deal.count == 0)
            break;
        const size_t pass = pd_tile_pass(&work->tiling, seat->deal.grants[0].piece.tile);
        engine e = {study, &study->passes[pass], {.study = study}, .seat = seat, .error = error};
        const pd_status status = run_pass(&e);
        pd_tape_free(e.recorder.formula);
        pd_intake_free(&e.intake);
        pd_pool_free(&e.pool);
        pd_tiles_free(&e.tiles);
        PD_TRY(status);
    }
    if (seat->has_state_file && !seat->desk->stopping) {
        PD_TRY(pd_seat_sync(seat, error));
        unlink(seat->state_path.text);
    }
    return PD_OK;
}
