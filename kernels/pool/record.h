/* pd_record turns members' reports into their rows, and frees the slots of finished members. */
#ifndef PD_KERNELS_POOL_RECORD_H
#define PD_KERNELS_POOL_RECORD_H

#include "settling.h"

/* In place of a status, for a member that goes on. */
#define PD_UNFINISHED PD_STATUS_COUNT

/* A multiple of the period that misses the transient's end or the study's `time` only by rounding
 * counts as equal to that time. */
#ifdef PD_NO_DOUBLES
#define PD_STROBE_ROUNDING 0x1p-21f
#else
#define PD_STROBE_ROUNDING 0x1p-50
#endif

/* A planned time, made later by the most that rounding could have moved a multiple of the period
 * there. */
PD_INLINE stored pd_just_after(pd_pool_buffers pool, unsigned which)
{
    const stored time = pd_planned_time(pool, which);
    const stored origin = pd_planned_time(pool, PD_TIME_OF_ORIGIN);
    return time + PD_STROBE_ROUNDING * (time + (origin < 0 ? -origin : origin));
}

/* The time of the next sample in a stroboscopic section. Samples are at the multiples of the period
 * after the transient, so they have the phase of t = 0. */
PD_INLINE stored pd_next_strobe(pd_pool_buffers pool, unsigned slot)
{
    if (PD_RECURRING) /* the section has a surface */
        return PD_INFINITY;
    const stored period = pd_row_of(pool, slot)[pool.plan->trailer_at + PD_TRAILER_STROBE];
    const stored origin = pd_planned_time(pool, PD_TIME_OF_ORIGIN);
    const stored passed =
        (stored)pd_floor((pd_just_after(pool, PD_TIME_OF_TRANSIENT) - origin) / period);
    const stored taken = PD_RECORDING == PD_RECORD_SETTLING ? pd_row_of(pool, slot)[PD_ROW_RETURNS]
                                                            : (stored)pool.states[slot].samples;
    return origin + (passed + 1 + taken) * period;
}

/* A driven model in a basins study has no planned times but its last. */
PD_INLINE int pd_is_stroboscopic(pd_pool_buffers pool)
{
    return PD_RECORDING == PD_RECORD_CROSSINGS ||
           (PD_RECORDING == PD_RECORD_SETTLING && pool.plan->sample_count == 1);
}

/* When the member is to report next. */
PD_INLINE stored pd_output_time(pd_pool_buffers pool, unsigned slot)
{
    const stored end_time = pd_planned_time(pool, PD_TIME_LIMIT);
    if (PD_RECORDING == PD_RECORD_EVENT || pool.states[slot].samples >= pool.plan->sample_count)
        return end_time;
    if (!pd_is_stroboscopic(pool))
        return pd_planned_time(pool, PD_TIME_OF_SAMPLES + pool.states[slot].samples);
    const stored strobe = pd_next_strobe(pool, slot);
    return strobe < end_time ? strobe : end_time;
}

PD_INLINE void pd_set_status(PD_GLOBAL stored *row, int status, int failure)
{
    row[PD_ROW_STATUS] = (stored)status;
    row[PD_ROW_FAILURE] = (stored)failure;
}

/* ---- Reports ---- */

PD_INLINE stored pd_reported(pd_pool_buffers pool, unsigned slot, int field)
{
    return *pd_field_of(pool, slot, field);
}

PD_INLINE stored pd_reported_time(pd_pool_buffers pool, unsigned slot)
{
    return pd_reported(pool, slot, PD_REPORT_TIME) + pd_reported(pool, slot, PD_REPORT_TIME_CARRY);
}

PD_INLINE void pd_copy_reported(pd_pool_buffers pool, unsigned slot, int first, int count,
                                PD_GLOBAL stored *to)
{
    for (int i = 0; i < count; i++)
        to[i] = pd_reported(pool, slot, first + i);
}

/* Counts a new sample, writes the observables with which it ends, and returns its address in the
 * row. */
PD_INLINE PD_GLOBAL stored *pd_take_sample(pd_pool_buffers pool, unsigned slot)
{
    PD_GLOBAL stored *sample = pd_row_of(pool, slot) + pool.plan->samples_at +
                               pool.states[slot].samples++ * pool.plan->sample_size;
    pd_copy_reported(pool, slot, PD_REPORT_OBSERVED + PD_OBSERVED_IN_SAMPLES, PD_SAMPLED,
                     sample + pool.plan->sample_size - PD_SAMPLED);
    return sample;
}

PD_INLINE int pd_status_by_samples(pd_pool_buffers pool, unsigned slot)
{
    return pool.states[slot].samples < pool.plan->sample_count ? PD_UNFINISHED : PD_STATUS_OK;
}

PD_INLINE void pd_keep_report(pd_pool_buffers pool, unsigned slot)
{
    PD_GLOBAL stored *reports = pd_row_of(pool, slot) + pool.plan->trailer_at + PD_TRAILER_SIZE;
    pd_copy_reported(pool, slot, 0, PD_REPORT_SIZE,
                     reports + pool.states[slot].samples * PD_REPORT_SIZE);
}

/* `event` is counted from 0. */
PD_INLINE void pd_set_exit(pd_pool_buffers pool, PD_GLOBAL stored *row, int event, stored time)
{
    row[pool.plan->exit_at + PD_EXIT_TIME] = time;
    row[pool.plan->exit_at + PD_EXIT_CODE] = (stored)pool.plan->event_codes[event];
}

/* Where reports are kept, an exit's takes the place of the next sample's, and is not counted. */
PD_INLINE int pd_record_exit(pd_pool_buffers pool, unsigned slot, int event)
{
    pd_set_exit(pool, pd_row_of(pool, slot), event, pd_reported_time(pool, slot));
    if (PD_RECORDING == PD_RECORD_REPORTS)
        pd_keep_report(pool, slot);
    return PD_STATUS_OK;
}

/* ---- One function for each pd_recording. Each returns the member's status. ---- */

PD_INLINE int pd_record_event(pd_pool_buffers pool, unsigned slot)
{
    PD_GLOBAL stored *row = pd_row_of(pool, slot);
    const int event = (int)pd_reported(pool, slot, PD_REPORT_EVENT);
    if (event <= 0) {
        pd_copy_reported(pool, slot, PD_REPORT_HEAD, PD_OUTPUTS, row + PD_ROW_FINAL_STATE);
        return PD_STATUS_TIME_REACHED;
    }
    row[PD_ROW_EVENT_TIME] = pd_reported_time(pool, slot);
    row[PD_ROW_EVENT_CODE] = (stored)pool.plan->event_codes[event - 1];
    return PD_STATUS_OK;
}

/* Counts a new entry in the list of impacts or of releases. Returns the entry's address, or a null
 * pointer if the list is full. */
PD_INLINE PD_GLOBAL stored *pd_extend_list(pd_pool_buffers pool, unsigned slot, int which,
                                           int contact)
{
    const unsigned size =
        which == PD_IMPACTS ? PD_IMPACT_STATE + 3 * PD_COORDINATES : (unsigned)PD_RELEASE_SIZE;
    PD_GLOBAL stored *list = pd_row_of(pool, slot) + pool.plan->list_at[which];
    const stored length = list[0]++;
    if (!(length < (stored)pool.plan->list_capacity))
        return 0;
    PD_GLOBAL stored *entry = list + 1 + (unsigned)length * size;
    entry[PD_LISTED_TIME] = pd_reported_time(pool, slot);
    entry[PD_LISTED_CONTACT] = (stored)contact;
    return entry;
}

/* The report's outputs start with the coordinates, the momenta and the rates. */
PD_INLINE void pd_list_impacts_and_releases(pd_pool_buffers pool, unsigned slot)
{
    const int n = PD_COORDINATES;
    for (int r = PD_BILATERAL; r < PD_CONSTRAINTS; r++) {
        const int contact = 1 + r - PD_BILATERAL, logged = PD_REPORT_LOG + r;
        const stored impulse = pd_reported(pool, slot, logged + PD_LOG_IMPULSE * PD_CONSTRAINTS);
        if (pd_reported(pool, slot, logged + PD_LOG_RELEASED * PD_CONSTRAINTS) > 0)
            pd_extend_list(pool, slot, PD_RELEASES, contact);
        if (!(impulse > 0))
            continue;
        PD_GLOBAL stored *entry = pd_extend_list(pool, slot, PD_IMPACTS, contact);
        if (!entry)
            continue;
        entry[PD_IMPACT_IMPULSE] = impulse;
        PD_GLOBAL stored *state = entry + PD_IMPACT_STATE;
        pd_copy_reported(pool, slot, PD_REPORT_HEAD, n, state);
        pd_copy_reported(pool, slot, PD_REPORT_HEAD + 2 * n, n, state + n);
        pd_copy_reported(pool, slot, PD_REPORT_LOG + PD_LOG_PARTS * PD_CONSTRAINTS, n,
                         state + n + n);
    }
}

PD_INLINE int pd_record_state(pd_pool_buffers pool, unsigned slot)
{
    if (PD_CONTACTS > 0 && pd_reported(pool, slot, PD_REPORT_EVENT) == PD_AT_DISCONTINUITY) {
        pd_list_impacts_and_releases(pool, slot);
        return PD_UNFINISHED;
    }
    if (pool.states[slot].samples == pool.plan->sample_count) /* the last one preceded the end */
        return PD_STATUS_OK;
    const int has_time_left = pd_output_time(pool, slot) < pd_planned_time(pool, PD_TIME_LIMIT);
    PD_GLOBAL stored *sample = pd_take_sample(pool, slot);
    pd_copy_reported(pool, slot, PD_REPORT_HEAD, PD_OUTPUTS, sample);
    sample[PD_OUTPUTS] = pd_reported(pool, slot, PD_REPORT_ENERGY_DRIFT);
    pd_copy_reported(pool, slot, PD_REPORT_LOG, 2 * PD_CONSTRAINTS, sample + PD_OUTPUTS + 1);
    return has_time_left ? PD_UNFINISHED : pd_status_by_samples(pool, slot);
}

PD_INLINE int pd_record_crossing(pd_pool_buffers pool, unsigned slot)
{
    const int crossed = pd_reported(pool, slot, PD_REPORT_EVENT) > 0;
    const stored time = crossed ? pd_reported_time(pool, slot) : pd_output_time(pool, slot);
    if (!crossed && pd_next_strobe(pool, slot) > pd_just_after(pool, PD_TIME_LIMIT))
        return PD_STATUS_TIME_REACHED;
    const int direction = pd_reported(pool, slot, PD_REPORT_DIRECTION) > 0 ? 1 : -1;
    if (crossed &&
        (time <= pd_planned_time(pool, PD_TIME_OF_TRANSIENT) || pool.plan->direction == -direction))
        return PD_UNFINISHED;
    PD_GLOBAL stored *sample = pd_take_sample(pool, slot);
    sample[0] = time;
    pd_copy_reported(pool, slot, PD_REPORT_HEAD, PD_OUTPUTS, sample + 1);
    return pd_status_by_samples(pool, slot);
}

PD_INLINE int pd_record_whole_report(pd_pool_buffers pool, unsigned slot)
{
    if (PD_RECORDING == PD_RECORD_REPORTS)
        pd_keep_report(pool, slot);
    pd_take_sample(pool, slot);
    return pd_status_by_samples(pool, slot);
}

PD_INLINE int pd_record_settling(pd_pool_buffers pool, unsigned slot)
{
    if (PD_HAS_WELLS && pd_reported(pool, slot, PD_REPORT_EVENT) == PD_IN_WELL) {
        const stored time = pd_reported_time(pool, slot);
        pd_take_latest_state(pool, slot, time);
        pd_row_of(pool, slot)[PD_ROW_SETTLING_TIME] = time;
        return PD_STATUS_OK;
    }
    const int crossed = pd_reported(pool, slot, PD_REPORT_EVENT) > 0,
              is_driven = pd_is_stroboscopic(pool);
    const stored time = crossed ? pd_reported_time(pool, slot) : pd_output_time(pool, slot);
    if (is_driven && pd_next_strobe(pool, slot) > pd_just_after(pool, PD_TIME_LIMIT))
        return PD_STATUS_TIME_REACHED;
    if (pd_has_settled(pool, slot, crossed || is_driven, time,
                       pd_planned_time(pool, PD_SETTLING_TOLERANCE)))
        return PD_STATUS_OK;
    pool.states[slot].samples += !crossed && !is_driven;
    return pool.states[slot].samples < pool.plan->sample_count ? PD_UNFINISHED
                                                               : PD_STATUS_TIME_REACHED;
}

PD_INLINE int pd_record_report(pd_pool_buffers pool, unsigned slot)
{
    PD_GLOBAL stored *row = pd_row_of(pool, slot);
    row[PD_ROW_ENERGY_ERROR] = pd_reported(pool, slot, PD_REPORT_ENERGY_ERROR);
    row[PD_ROW_ENERGY_SCALE] = pd_reported(pool, slot, PD_REPORT_ENERGY_SCALE);
    row[PD_ROW_MEAN_STEP] = pd_reported(pool, slot, PD_REPORT_MEAN_STEP);
    const int event = (int)pd_reported(pool, slot, PD_REPORT_EVENT) - 1;
    if (PD_EVENTS > 0 && event >= pool.plan->first_exit)
        return pd_record_exit(pool, slot, event);
    return PD_RECORDING == PD_RECORD_EVENT       ? pd_record_event(pool, slot)
           : PD_RECORDING == PD_RECORD_STATES    ? pd_record_state(pool, slot)
           : PD_RECORDING == PD_RECORD_SETTLING  ? pd_record_settling(pool, slot)
           : PD_RECORDING == PD_RECORD_CROSSINGS ? pd_record_crossing(pool, slot)
                                                 : pd_record_whole_report(pool, slot);
}

/* ---- The kernel ---- */

/* A member's progress from 0 to 1, by its time or by its count of crossings, whichever is further
 * on. Progress towards a flip or an escape is unknown, and counts as 0. */
PD_INLINE stored pd_fraction_done(pd_pool_buffers pool, unsigned slot)
{
    if (PD_RECORDING == PD_RECORD_EVENT)
        return 0;
    const stored by_time = pd_time_of(pool, slot) / pd_planned_time(pool, PD_TIME_LIMIT);
    const stored by_samples =
        PD_RECORDING == PD_RECORD_CROSSINGS
            ? (stored)pool.states[slot].samples / (stored)pool.plan->sample_count
            : 0;
    return by_time > 1 ? 1 : by_time > by_samples ? by_time : by_samples;
}

/* Returns the slot's next phase. A member that goes on returns to event location, since the same
 * step may contain its next sample too. */
PD_INLINE int pd_record_member(pd_pool_buffers pool, unsigned slot, int phase)
{
    PD_GLOBAL stored *row = pd_row_of(pool, slot);
    if (phase == PD_PHASE_REPORTING) {
        const int status = pd_record_report(pool, slot);
        if (status == PD_UNFINISHED)
            return PD_PHASE_LOCATING;
        pd_copy_reported(pool, slot, PD_REPORT_OBSERVED, PD_OBSERVED_IN_SAMPLES,
                         row + pool.plan->observables_at);
        pd_set_status(row, status, PD_NO_FAILURE);
    } else {
        row[PD_ROW_ENERGY_ERROR] = row[PD_ROW_MEAN_STEP] = PD_NAN;
        pd_set_status(row, PD_STATUS_FAILED, phase - PD_PHASE_FAILED);
    }
    if (PD_RECORDING != PD_RECORD_EVENT)
        row[pool.plan->trailer_at + PD_TRAILER_SAMPLES] = (stored)pool.states[slot].samples;
    pd_count_row(pool, pool.states[slot].row, pool.states[slot].weight);
    return PD_PHASE_FREE;
}

/* Visits every slot, so no list is needed. */
PD_KERNEL(pd_record)
{
    const pd_pool_buffers pool = PD_POOL;
    const pd_span span = PD_CHUNK_OF(count);
    unsigned released = 0, progress = 0;
    for (unsigned slot = span.first; slot < span.end; slot++) {
        if (phases[slot] >= PD_PHASE_REPORTING) {
            phases[slot] = pd_record_member(pool, slot, phases[slot]);
            released += phases[slot] == PD_PHASE_FREE;
        }
        if (phases[slot] != PD_PHASE_FREE)
            progress += (unsigned)(PD_PROGRESS_UNITS * pd_fraction_done(pool, slot));
    }
    if (released > 0)
        (void)pd_atomic_add(&control->counts.released, released);
    if (progress > 0)
        (void)pd_atomic_add(&control->counts.progress, progress);
}

#endif
