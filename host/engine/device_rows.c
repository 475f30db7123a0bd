#include "engine/device_rows.h"

#include <string.h>

#include "study/kernel_source.h"
#include "study/span.h"
#include "study/types/samples.h"

static size_t kept_report_size(const pd_study *study)
{
    return study->type->recording == PD_RECORD_REPORTS ? pd_report_size(study) : 0;
}

pd_device_rows pd_device_rows_of(const pd_study *study, bool has_doubles)
{
    const size_t beyond =
        study->sample_count ? PD_TRAILER_SIZE + study->sample_count * kept_report_size(study) : 0;
    return (pd_device_rows){study, pd_row_size(study) + beyond,
                            has_doubles ? sizeof(double) : sizeof(float)};
}

static void add_number(const pd_device_rows *layout, double value, pd_text *bytes)
{
    pd_narrow_numbers(layout, &value, 1);
    pd_text_add_bytes(bytes, &value, layout->number_bytes);
}

void pd_write_row_plan(const pd_device_rows *layout, size_t tile_size, pd_text *bytes)
{
    _Static_assert(sizeof(pd_row_plan) % sizeof(double) == 0, "the times that follow are aligned");
    const pd_study *study = layout->study;
    pd_row_plan plan = {.tile_size = (unsigned)tile_size,
                        .row_size = (unsigned)layout->size,
                        .samples_at = (unsigned)pd_sample_at(study, 0),
                        .sample_size = (unsigned)study->sample_size,
                        .sample_count = (unsigned)study->sample_count,
                        .trailer_at = (unsigned)pd_row_size(study),
                        .exit_at = (unsigned)pd_exit_at(study),
                        .observables_at = (unsigned)pd_observables_at(study),
                        .initial_state_at =
                            study->ensemble.shell ? (unsigned)pd_initial_state_at(study) : 0,
                        .first_exit = (int)pd_first_exit(study),
                        .direction = study->is_backward ? -study->direction : study->direction,
                        .kept_returns = (unsigned)study->settling.kept_returns,
                        .wrapped = study->settling.wrapped,
                        .well_count = (unsigned)study->settling.well_count,
                        .wells_at = PD_TIME_OF_SAMPLES + (unsigned)study->sample_count,
                        .list_capacity = (unsigned)study->lists[0].capacity};
    for (size_t i = 0; i < study->list_count; i++)
        plan.list_at[i] = (unsigned)study->lists[i].count_at;
    for (size_t j = 0; j < study->event_count; j++)
        plan.event_codes[j] = study->events[j].code;
    pd_text_add_bytes(bytes, &plan, sizeof plan);
    add_number(layout, study->time, bytes);
    add_number(layout, study->transient, bytes);
    add_number(layout, pd_elapsed_at(study, 0), bytes);
    add_number(layout, study->settling.tolerance, bytes);
    for (uint64_t i = 0; study->has_sample_times && i < study->sample_count; i++)
        add_number(layout, pd_sample_time(study, i), bytes);
    for (size_t i = 0; i < study->settling.well_count * PD_WELL_SIZE; i++)
        add_number(layout, study->settling.wells[i], bytes);
}

void pd_narrow_numbers(const pd_device_rows *layout, void *numbers, size_t count)
{
    for (size_t i = 0; layout->number_bytes == sizeof(float) && i < count; i++) {
        double wide;
        memcpy(&wide, (char *)numbers + i * sizeof wide, sizeof wide);
        const float narrow = (float)wide;
        memcpy((char *)numbers + i * sizeof narrow, &narrow, sizeof narrow);
    }
}

void pd_widen_numbers(const pd_device_rows *layout, void *numbers, size_t count)
{
    for (size_t i = count; layout->number_bytes == sizeof(float) && i-- > 0;) {
        float narrow;
        memcpy(&narrow, (char *)numbers + i * sizeof narrow, sizeof narrow);
        const double wide = narrow;
        memcpy((char *)numbers + i * sizeof wide, &wide, sizeof wide);
    }
}

static void clear(double *from, const double *end)
{
    while (from < end)
        *from++ = NAN;
}

typedef double time_conversion(const pd_study *study, double time);

static void convert_variable(const pd_study *study, const pd_variable_plan *variable,
                             time_conversion *convert, uint64_t samples, double *row)
{
    const pd_list_plan *list = variable->list;
    const size_t stride = list ? list->entry_size : study->sample_size;
    const size_t count = list ? list->capacity : variable->per_sample ? samples : 1;
    double *times = row + variable->at;
    for (size_t i = 0; i < count && isfinite(times[i * stride]); i++)
        times[i * stride] = convert(study, times[i * stride]);
}

/* Converts the times in `count` of the host's rows, between t and the elapsed time. Converting a t
 * there and back gives the same t, so a checkpoint changes no result. */
static void convert_times(const pd_study *study, time_conversion *convert, pd_tile *tile,
                          size_t count)
{
    double *rows = (double *)tile->rows.data;
    if (study->start_time == 0 && !study->is_backward)
        return;
    for (const pd_variable_plan *variable = study->variables;
         variable < study->variables + study->variable_count; variable++)
        for (size_t i = 0; variable->is_time && i < count; i++)
            convert_variable(study, variable, convert, study->sample_count - tile->unset_samples,
                             rows + i * pd_row_size(study));
}

bool pd_rows_to_device(const pd_device_rows *layout, pd_tile *tile, size_t count)
{
    pd_text *rows = &tile->rows;
    const size_t host_size = pd_row_size(layout->study);
    if (!pd_text_resize(rows, count * layout->size * sizeof(double)))
        return false;
    double *numbers = (double *)rows->data;
    convert_times(layout->study, pd_elapsed_at, tile, count);
    for (size_t i = count; layout->size > host_size && i-- > 0;) {
        double *row = numbers + i * layout->size;
        if (i > 0)
            memmove(row, numbers + i * host_size, host_size * sizeof *row);
        clear(row + host_size, row + layout->size);
    }
    pd_narrow_numbers(layout, numbers, count * layout->size);
    rows->length = count * layout->size * layout->number_bytes;
    return true;
}

/* Makes samples of the `taken` reports, and of the exit's report that may follow them. Reports from
 * before a checkpoint are missing, and their samples are already there. */
static void make_samples(const pd_sampler *sampler, uint64_t member, uint64_t taken, double *row)
{
    const pd_study *study = sampler->study;
    const double *report = row + pd_row_size(study) + PD_TRAILER_SIZE;
    double *final = row + pd_final_sample_at(study);
    for (uint64_t i = 0; i < taken; i++, report += pd_report_size(study)) {
        if (isnan(report[PD_REPORT_EVENT]))
            continue;
        const bool is_last = i + 1 == study->sample_count;
        double *sample = row + pd_sample_at(study, i);
        study->type->sample(sampler, (pd_reported_sample){report, member, pd_sample_time(study, i),
                                                          is_last, row, sample});
        if (is_last)
            memmove(final, sample, study->sample_size * sizeof *sample);
    }
    if (taken < study->sample_count && report[PD_REPORT_EVENT] > 0)
        study->type->sample(sampler, (pd_reported_sample){report, member,
                                                          row[pd_exit_at(study) + PD_EXIT_TIME],
                                                          true, row, final});
}

/* A failed member keeps the samples and lists that it reached, but none of the numbers that
 * describe a whole run. */
static void complete_samples(const pd_study *study, const pd_sampler *sampler, uint64_t member,
                             double *row)
{
    const double taken = row[pd_row_size(study) + PD_TRAILER_SAMPLES];
    if (taken >= 0 && kept_report_size(study) > 0)
        make_samples(sampler, member, (uint64_t)fmin(taken, (double)study->sample_count), row);
    if (row[PD_ROW_STATUS] == PD_STATUS_FAILED && study->list_count == 0)
        clear(row + PD_ROW_HEAD, row + pd_sample_at(study, 0));
}

/* A member that ended well without taking an exit has an infinite escape time. */
static void complete_exit(const pd_study *study, double *row)
{
    double *taken = row + pd_exit_at(study);
    if (!pd_row_is_finished(row) || taken[PD_EXIT_CODE] > 0)
        return;
    taken[PD_EXIT_TIME] = row[PD_ROW_STATUS] > PD_STATUS_CANNOT_FLIP ? NAN : INFINITY;
    taken[PD_EXIT_CODE] = 0;
}

void pd_rows_to_host(const pd_device_rows *layout, const pd_sampler *sampler, uint64_t first_member,
                     pd_tile *tile, size_t count)
{
    double *rows = (double *)tile->rows.data;
    const size_t host_size = pd_row_size(layout->study);
    for (size_t i = 0; layout->size > host_size && i < count; i++) {
        double *row = rows + i * layout->size;
        complete_samples(layout->study, sampler, first_member + i, row);
        if (i > 0)
            memmove(rows + i * host_size, row, host_size * sizeof *row);
    }
    for (size_t i = 0; pd_has_exit_part(layout->study) && i < count; i++)
        complete_exit(layout->study, rows + i * host_size);
    convert_times(layout->study, pd_time_after, tile, count);
}
