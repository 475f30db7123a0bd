#include "run/engine.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "run/pool.h"
#include "run/program.h"
#include "run/tiles.h"
#include "study/starter.h"

/* A round takes no more members than this beyond its free slots, so that it ends soon even if none
 * of them needs integrating. */
enum { MOST_SKIPPED = 1 << 16 };
#define SECONDS_BETWEEN_REPORTS 0.05

/* The member in a slot. */
typedef struct {
    pd_ticket ticket;
    unsigned weight; /* 2 if it also stands for its mirror image */
    uint64_t sample; /* the next one due */
} occupant;

typedef struct {
    const pd_study *study;
    pd_starter *starter;
    pd_tiles tiles;
    pd_pool pool;
    occupant *occupants;
    uint32_t occupied;
    pd_outcome *outcome;
    pd_error *error;
} engine;

/* ---- Rows ---- */

static pd_status finish(engine *e, const occupant *member, pd_fate fate, double time, int code)
{
    double *row = member->ticket.row;
    row[PD_ROW_STATUS] = fate;
    row[PD_ROW_EVENT_TIME] = time;
    row[PD_ROW_EVENT_CODE] = code;
    e->outcome->members[fate] += member->weight;
    return pd_tiles_redeem(&e->tiles, &member->ticket, e->error);
}

static pd_status finish_at_start(engine *e, const occupant *member, const pd_start *start)
{
    double *row = member->ticket.row;
    switch (start->prospect) {
    case PD_MIRROR_IMAGE:
        row[PD_ROW_STATUS] = PD_AS_MIRROR;
        row[PD_ROW_EVENT_CODE] = (double)start->mirror;
        return pd_tiles_redeem(&e->tiles, &member->ticket, e->error);
    case PD_FORBIDDEN:
        row[PD_ROW_ENERGY_ERROR] = 0;
        return finish(e, member, PD_FATE_CANNOT_FLIP, INFINITY, 0);
    case PD_ALREADY_OUT:
        row[PD_ROW_ENERGY_ERROR] = 0;
        return finish(e, member, PD_FATE_OK, 0, e->study->events[start->event].code);
    case PD_UNREACHABLE:
        return finish(e, member, PD_FATE_NO_INITIAL_STATE, NAN, 0);
    default:
        return finish(e, member, PD_FATE_FAILED, NAN, 0);
    }
}

static pd_status vacate(engine *e, uint32_t slot, pd_fate fate, double time, int code)
{
    e->pool.phase[slot] = PD_PHASE_FREE;
    e->occupied--;
    return finish(e, &e->occupants[slot], fate, time, code);
}

static double *sample_in(const engine *e, const occupant *member, uint64_t sample)
{
    return member->ticket.row + PD_ROW_HEAD + sample * pd_sample_size(e->study);
}

static pd_status take_report(engine *e, uint32_t slot, const double *report)
{
    const pd_study *study = e->study;
    occupant *member = &e->occupants[slot];
    member->ticket.row[PD_ROW_ENERGY_ERROR] = report[PD_REPORT_ENERGY_ERROR];
    member->ticket.row[PD_ROW_ENERGY_SCALE] = report[PD_REPORT_ENERGY_SCALE];
    member->ticket.row[PD_ROW_MEAN_STEP] = report[PD_REPORT_MEAN_STEP];
    if (report[PD_REPORT_EVENT] > 0)
        return vacate(e, slot, PD_FATE_OK, report[PD_REPORT_TIME] + report[PD_REPORT_TIME_CARRY],
                      study->events[(size_t)report[PD_REPORT_EVENT] - 1].code);
    if (study->sample_count == 0)
        return vacate(e, slot, PD_FATE_TIME_REACHED, INFINITY, 0);

    double *sample = sample_in(e, member, member->sample++);
    memcpy(sample, report + PD_REPORT_HEAD, study->output_count * sizeof *sample);
    sample[study->output_count] = report[PD_REPORT_ENERGY_DRIFT];
    e->pool.phase[slot] = PD_PHASE_PARKED; /* the same step may hold the next sample too */
    return member->sample < study->sample_count ? PD_OK : vacate(e, slot, PD_FATE_OK, INFINITY, 0);
}

/* ---- One round ---- */

static pd_status admit(engine *e)
{
    pd_pool *pool = &e->pool;
    const uint32_t room = pd_pool_list(pool, PD_PHASE_FREE);
    const size_t size = pd_start_size(e->study);
    pool->count = 0;
    for (int skipped = 0;
         pool->count < room && skipped < MOST_SKIPPED && pd_tiles_can_issue(&e->tiles);) {
        occupant member = {0};
        PD_TRY(pd_tiles_issue(&e->tiles, &member.ticket, e->error));
        const pd_start start = pd_start_of(e->starter, member.ticket.member);
        member.weight = start.mirror == member.ticket.member ? 1 : 2;
        member.ticket.row[PD_ROW_ENERGY_SCALE] = start.energy_scale;
        member.ticket.row[PD_ROW_ATTEMPTS] = 0;
        if (start.prospect != PD_TO_INTEGRATE) {
            PD_TRY(finish_at_start(e, &member, &start));
            skipped++;
            continue;
        }
        memcpy(pool->exchange + pool->count * size, start.message, size * sizeof(double));
        const uint32_t slot = pool->list[pool->count++];
        pool->phase[slot] = PD_PHASE_STARTING;
        e->occupants[slot] = member;
        e->occupied++;
    }
    return pd_pool_launch(pool, PD_LOAD, e->error);
}

/* The samples of an abandoned attempt stay until the next one replaces them. */
static pd_status begin(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_STARTING);
    PD_TRY(pd_pool_launch(pool, PD_BEGIN, e->error));
    for (uint32_t i = 0; i < pool->count; i++) {
        occupant *member = &e->occupants[pool->list[i]];
        if (pool->phase[pool->list[i]] != PD_PHASE_FAILED) {
            member->ticket.row[PD_ROW_ATTEMPTS] += 1;
            member->sample = 0;
        }
    }
    return PD_OK;
}

static pd_status settle(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_PARKED);
    for (uint32_t i = 0; i < pool->count; i++)
        pool->exchange[i] = pd_sample_time(e->study, e->occupants[pool->list[i]].sample);
    PD_TRY(pd_pool_launch(pool, PD_SETTLE, e->error));

    pd_pool_list(pool, PD_PHASE_REPORTING);
    PD_TRY(pd_pool_launch(pool, PD_COLLECT, e->error));
    for (uint32_t i = 0; i < pool->count; i++)
        PD_TRY(take_report(e, pool->list[i], pool->exchange + i * pd_report_size(e->study)));
    return PD_OK;
}

/* A failed member keeps the samples that its last attempt reached soundly, and nothing else. */
static pd_status dismiss_failures(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_FAILED);
    for (uint32_t i = 0; i < pool->count; i++) {
        const occupant *member = &e->occupants[pool->list[i]];
        double *row = member->ticket.row;
        row[PD_ROW_ENERGY_ERROR] = row[PD_ROW_MEAN_STEP] = NAN;
        for (double *at = sample_in(e, member, member->sample); at < row + pd_row_size(e->study);
             at++)
            *at = NAN;
        PD_TRY(vacate(e, pool->list[i], PD_FATE_FAILED, NAN, 0));
    }
    return PD_OK;
}

static pd_status run_round(engine *e)
{
    PD_TRY(admit(e));
    PD_TRY(begin(e));
    pd_pool_list(&e->pool, PD_PHASE_RUNNING);
    PD_TRY(pd_pool_launch(&e->pool, PD_ADVANCE, e->error));
    PD_TRY(settle(e));
    return dismiss_failures(e);
}

/* ---- The run ---- */

static pd_status report_progress(const engine *e, const pd_run_options *options)
{
    pd_progress progress = {e->study->ensemble.count, .seconds = e->outcome->seconds};
    for (int fate = 0; fate < PD_FATE_COUNT; fate++)
        progress.members_done += e->outcome->members[fate];
    double done = (double)progress.members_done;
    for (uint32_t slot = 0; e->study->sample_count && slot < e->pool.capacity; slot++)
        if (e->pool.phase[slot] != PD_PHASE_FREE)
            done += (double)e->occupants[slot].sample / (double)e->study->sample_count;
    progress.fraction = done / (double)progress.members;
    if (!options->on_progress || options->on_progress(options->progress_context, &progress))
        return PD_OK;
    return pd_fail(
        e->error, PD_STOPPED,
        "stopped with %.0f%% done; nothing was stored, and the same command starts again",
        floor(100 * progress.fraction));
}

static pd_status run_rounds(engine *e, const pd_run_options *options)
{
    e->outcome->compiled = e->pool.shape.compiled;
    e->occupants = pd_arena_take(&e->pool.arena, e->pool.capacity, sizeof *e->occupants);
    if (!e->occupants)
        return pd_out_of_memory(e->error);
    const double started = pd_seconds();
    for (double next_report = 0; e->occupied > 0 || pd_tiles_can_issue(&e->tiles);) {
        if (e->outcome->seconds >= next_report) {
            PD_TRY(report_progress(e, options));
            next_report = e->outcome->seconds + SECONDS_BETWEEN_REPORTS;
        }
        PD_TRY(run_round(e));
        e->outcome->seconds = pd_seconds() - started;
    }
    return report_progress(e, options);
}

pd_status pd_integrate(pd_spool *spool, const pd_device *device, const pd_run_options *options,
                       pd_outcome *outcome, pd_error *error)
{
    engine e = {.study = spool->study, .outcome = outcome, .error = error};
    *outcome = (pd_outcome){0};
    pd_tiles_init(&e.tiles, spool);
    pd_status status = pd_pool_init(&e.pool, e.study, device, options->threads, error);
    if (status == PD_OK)
        status = pd_starter_create(e.study, &e.starter, error);
    if (status == PD_OK)
        status = run_rounds(&e, options);
    pd_starter_free(e.starter);
    pd_pool_free(&e.pool);
    pd_tiles_free(&e.tiles);
    return status;
}
