#include "run/engine.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "run/pool.h"
#include "run/program.h"
#include "run/tiles.h"
#include "study/types/events.h"

/* A round takes no more members than this beyond its free slots, so that it ends soon even if none
 * of them needs integrating. */
enum { MOST_SKIPPED = 1 << 16 };
#define SECONDS_BETWEEN_REPORTS 0.05

/* The member in a slot. */
typedef struct {
    pd_ticket ticket;
    pd_course course;
    unsigned weight; /* 2 if it also stands for its mirror image */
    double time;     /* that it has reached, if it takes samples */
} occupant;

typedef struct {
    const pd_study *study;
    const pd_pass *pass;
    pd_recorder recorder;
    pd_tiles tiles;
    pd_pool pool;
    occupant *occupants;
    uint32_t occupied;
    uint64_t finished; /* members */
    pd_outcome *outcome;
    pd_error *error;
} engine;

/* ---- Rows ---- */

static pd_status finish(engine *e, const occupant *member, pd_fate fate, pd_failure failure)
{
    member->course.row[PD_ROW_STATUS] = fate;
    member->course.row[PD_ROW_FAILURE] = failure;
    e->finished += member->weight;
    return pd_tiles_redeem(&e->tiles, &member->ticket, e->error);
}

static pd_status finish_at_start(engine *e, const occupant *member, const pd_start *start)
{
    double *row = member->course.row;
    switch (start->prospect) {
    case PD_MIRROR_IMAGE:
        row[PD_ROW_STATUS] = PD_AS_MIRROR;
        row[PD_ROW_ORIGINAL] = (double)start->mirror;
        return pd_tiles_redeem(&e->tiles, &member->ticket, e->error);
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
    const occupant *member = &e->occupants[slot];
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

static pd_status admit(engine *e)
{
    pd_pool *pool = &e->pool;
    const uint32_t room = pd_pool_list(pool, PD_PHASE_FREE);
    const size_t size = pd_start_size(e->pass);
    pool->count = 0;
    for (int skipped = 0;
         pool->count < room && skipped < MOST_SKIPPED && pd_tiles_can_issue(&e->tiles);) {
        occupant member = {0};
        PD_TRY(pd_tiles_issue(&e->tiles, &member.ticket, e->error));
        const pd_start start = pd_start_of(e->recorder.starter, member.ticket.member);
        member.course =
            (pd_course){member.ticket.member, member.ticket.row, .strobe = start.strobe};
        member.weight = start.mirror == member.ticket.member ? 1 : 2;
        member.ticket.row[PD_ROW_ENERGY_SCALE] = start.energy_scale;
        member.ticket.row[PD_ROW_ATTEMPTS] = 0;
        if (start.prospect != PD_TO_INTEGRATE) {
            PD_TRY(finish_at_start(e, &member, &start));
            skipped++;
            continue;
        }
        start.message[PD_START_DEADLINE] = e->study->type->deadline(e->study, &member.course);
        memcpy(pool->exchange + pool->count * size, start.message, size * sizeof(double));
        const uint32_t slot = pool->list[pool->count++];
        pool->phase[slot] = PD_PHASE_STARTING;
        e->occupants[slot] = member;
        e->occupied++;
    }
    return pd_pool_launch(pool, PD_LOAD, e->error);
}

/* A member that cannot begin again keeps the samples of its last attempt. */
static pd_status begin(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_STARTING);
    PD_TRY(pd_pool_launch(pool, PD_BEGIN, e->error));
    for (uint32_t i = 0; i < pool->count; i++) {
        occupant *member = &e->occupants[pool->list[i]];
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

/* A failed member keeps the samples that its last attempt reached soundly, and nothing else. */
static pd_status dismiss_failures(engine *e)
{
    pd_pool *pool = &e->pool;
    pd_pool_list(pool, PD_PHASE_FAILED);
    for (uint32_t i = 0; i < pool->count; i++) {
        const uint32_t slot = pool->list[i];
        double *row = e->occupants[slot].course.row;
        row[PD_ROW_ENERGY_ERROR] = row[PD_ROW_MEAN_STEP] = NAN;
        for (size_t own = 0; own < e->study->own_size; own++)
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

/* By its time or by its samples, whichever is to end it first. */
static double share_done(const pd_study *study, const occupant *member)
{
    const double by_samples = (double)member->course.samples / (double)study->sample_count;
    return fmin(fmax(member->time / study->time, study->has_sample_times ? 0 : by_samples), 1);
}

static pd_status report_progress(const engine *e, const pd_run_options *options)
{
    const pd_study *study = e->study;
    const uint64_t count = study->ensemble.count;
    const uint64_t finished = (uint64_t)(e->pass - study->passes) * count + e->finished;
    double done = (double)finished;
    for (uint32_t slot = 0; study->sample_count && slot < e->pool.capacity; slot++)
        if (e->pool.phase[slot] != PD_PHASE_FREE)
            done += share_done(study, &e->occupants[slot]);
    const pd_progress progress = {count, finished / study->pass_count,
                                  done / (double)(count * study->pass_count), e->outcome->seconds};
    if (!options->on_progress || options->on_progress(options->progress_context, &progress))
        return PD_OK;
    return pd_fail(
        e->error, PD_STOPPED,
        "stopped with %.0f%% done; nothing was stored, and the same command starts again",
        floor(100 * progress.fraction));
}

static pd_status run_rounds(engine *e, const pd_run_options *options)
{
    e->outcome->compiled |= e->pool.shape.compiled;
    e->occupants = pd_arena_take(&e->pool.arena, e->pool.capacity, sizeof *e->occupants);
    if (!e->occupants)
        return pd_out_of_memory(e->error);
    const double started = pd_seconds() - e->outcome->seconds;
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

static pd_status run_pass(engine *e, const pd_device *device, const pd_run_options *options)
{
    const pd_study *study = e->study;
    PD_TRY(pd_pool_init(&e->pool, e->pass, device, options->threads, e->error));
    PD_TRY(pd_starter_create(e->pass, &e->recorder.starter, e->error));
    if (study->formula != PD_NO_NODE) {
        e->recorder.formula = pd_tape_create(&study->model->graph, &study->formula, 1);
        if (!e->recorder.formula)
            return pd_out_of_memory(e->error);
    }
    return run_rounds(e, options);
}

pd_status pd_integrate(pd_spool *spool, const pd_device *device, const pd_run_options *options,
                       pd_outcome *outcome, pd_error *error)
{
    const pd_study *study = spool->study;
    pd_status status = PD_OK;
    *outcome = (pd_outcome){0};
    for (size_t pass = 0; pass < study->pass_count && status == PD_OK; pass++) {
        engine e = {
            study, &study->passes[pass], {.study = study}, .outcome = outcome, .error = error};
        pd_tiles_init(&e.tiles, spool, pass);
        status = run_pass(&e, device, options);
        pd_tape_free(e.recorder.formula);
        pd_starter_free(e.recorder.starter);
        pd_pool_free(&e.pool);
        pd_tiles_free(&e.tiles);
    }
    return status;
}
