#include "basins/attractor.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/sort.h"
#include "study/floquet.h"

/* A member that has settled is on a point within this many times the study's `settle`. */
#define MATCHING_FACTOR 32
enum { LEAST_RETURNS = 8, PROBES = 129 };

/* ---- Distances ---- */

static double difference(const pd_study *study, size_t v, double a, double b, const double *scale)
{
    const size_t n = (size_t)study->model->coordinate_count;
    if (v < n && study->settling.wrapped >> v & 1)
        return fabs(a - b - 2 * M_PI * rint((a - b) / (2 * M_PI)));
    return a == b ? 0 : fabs(a - b) / scale[v];
}

double pd_state_distance(const pd_study *study, const double *scale, const double *a,
                         const double *b)
{
    double distance = 0;
    for (size_t v = 0; v < study->output_count; v++) {
        const double own = difference(study, v, a[v], b[v], scale);
        distance = own > distance ? own : distance;
    }
    return distance;
}

double pd_distance_to(const pd_study *study, const pd_attractor *attractor, const double *scale,
                      const double *state, double enough)
{
    double least = INFINITY;
    for (size_t i = 0; i < attractor->count && least > enough; i++) {
        const double distance =
            pd_state_distance(study, scale, state, attractor->points + i * study->output_count);
        least = distance < least ? distance : least;
    }
    return least;
}

void pd_larger_scales(const pd_study *study, const double *a, const double *b, double *both)
{
    for (size_t v = 0; v < study->output_count; v++)
        both[v] = a[v] > b[v] ? a[v] : b[v];
}

/* ---- A member's returns ---- */

static size_t count_kept(pd_member_end end)
{
    return pd_least((uint64_t)end.row[PD_ROW_RETURNS], end.study->settling.kept_returns);
}

/* The time and the state of the return that has `back` others after it. */
static const double *kept_return(pd_member_end end, size_t back)
{
    const uint64_t index =
        ((uint64_t)end.row[PD_ROW_RETURNS] - 1 - back) % end.study->settling.kept_returns;
    return end.row + pd_kept_state_at(end.study, PD_KEPT_RETURNS) +
           index * (1 + end.study->output_count);
}

bool pd_keeps_returning(pd_member_end end)
{
    return end.row[PD_ROW_RETURNS] >= LEAST_RETURNS &&
           *kept_return(end, PD_MEMBER_RETURNS - 1) > end.study->time / 2;
}

double pd_mismatch(const pd_attractor *attractor, pd_member_end end)
{
    const pd_study *study = end.study;
    if (attractor->kind != PD_OTHER) {
        double scale[PD_MAX_STATES];
        pd_larger_scales(study, pd_scales_of(end), attractor->scale, scale);
        return pd_has_settled(end)
                   ? pd_distance_to(study, attractor, scale, pd_latest_state(end), 0) /
                         (MATCHING_FACTOR * study->settling.tolerance)
                   : INFINITY;
    }
    if (pd_has_settled(end) || !pd_keeps_returning(end))
        return INFINITY;
    for (size_t back = 0; back < PD_MEMBER_RETURNS; back++)
        if (pd_distance_to(study, attractor, attractor->scale, kept_return(end, back) + 1,
                           attractor->radius) > attractor->radius)
            return INFINITY;
    return 1;
}

/* ---- Recognising an attractor ---- */

/* Takes the latest returns as the points, the very latest first. */
static void take_returns(pd_member_end end, size_t count, pd_attractor *found)
{
    const size_t size = end.study->output_count;
    found->count = count;
    for (size_t i = 0; i < count; i++)
        memcpy(found->points + i * size, kept_return(end, i) + 1, size * sizeof(double));
}

/* The fewest returns after which a whole cycle repeats within the tolerance, or 0. */
static size_t find_cycle(pd_member_end end, const double *scale, double tolerance)
{
    for (size_t cycle = 1; cycle <= PD_LONGEST_CYCLE && 2 * cycle <= count_kept(end); cycle++) {
        size_t back = 0;
        while (back < cycle && pd_state_distance(end.study, scale, kept_return(end, back) + 1,
                                                 kept_return(end, back + cycle) + 1) <= tolerance)
            back++;
        if (back == cycle)
            return cycle;
    }
    return 0;
}

/* The distances, in order, from some points of half `from` to the nearest other in half `to`. */
static void probe_half(const pd_study *study, const pd_attractor *cloud, size_t from, size_t to,
                       double *distances)
{
    const size_t size = study->output_count, half = cloud->count / 2;
    for (size_t probe = 0; probe < PROBES; probe++) {
        const size_t i = from * half + probe * half / PROBES;
        distances[probe] = INFINITY;
        for (size_t j = to * half; j < (to + 1) * half; j++)
            if (j != i)
                distances[probe] =
                    fmin(distances[probe],
                         pd_state_distance(study, cloud->scale, cloud->points + i * size,
                                           cloud->points + j * size));
    }
    pd_sort_numbers(distances, PROBES);
}

/* Whether the earlier and the later half of the returns lie among each other about as closely as
 * among themselves, which those of a motion that still drifts or decays do not. Sets the radius. */
static bool is_recurrent(const pd_study *study, pd_attractor *cloud)
{
    bool holds = true;
    cloud->radius = 0;
    for (size_t half = 0; half < 2; half++) {
        double own[PROBES], other[PROBES];
        probe_half(study, cloud, half, half, own);
        probe_half(study, cloud, half, 1 - half, other);
        holds &= other[PROBES / 2] <= 4 * own[PROBES / 2];
        cloud->radius =
            fmax(cloud->radius, fmin(2 * other[PROBES - 1], fmax(0.1, 4 * other[PROBES / 2])));
    }
    return holds;
}

/* Whether some variable's range shrinks or grows from each eighth of the returns to the next. That
 * shows a far slower decay than their distances do, and has a chance of 1 in 20000 otherwise. */
static bool has_trend(const pd_study *study, const pd_attractor *cloud)
{
    enum { PARTS = 8 };
    const size_t size = study->output_count, each = cloud->count / PARTS;
    for (size_t v = 0; v < size; v++) {
        int rises = 0;
        double before = NAN;
        for (size_t part = 0; part < PARTS; part++) {
            double low = INFINITY, high = -INFINITY;
            for (size_t i = part * each; i < (part + 1) * each; i++) {
                low = fmin(low, cloud->points[i * size + v]);
                high = fmax(high, cloud->points[i * size + v]);
            }
            rises += (high - low > before) - (high - low < before);
            before = high - low;
        }
        const bool is_negligible = before < study->settling.tolerance * cloud->scale[v];
        if (abs(rises) == PARTS - 1 && !is_negligible)
            return true;
    }
    return false;
}

/* Distances on a cloud are relative to its own extent, except in an angle. */
static void scale_to_extent(const pd_study *study, double tolerance, pd_attractor *cloud)
{
    const size_t size = study->output_count;
    for (size_t v = 0; v < size; v++) {
        cloud->scale[v] *= tolerance;
        for (size_t i = 0; i < cloud->count; i++)
            cloud->scale[v] =
                fmax(cloud->scale[v], fabs(cloud->points[i * size + v] - cloud->points[v]));
    }
}

bool pd_recognise_attractor(pd_member_end member, pd_member_end follow_up, pd_attractor *found)
{
    const pd_study *study = member.study;
    const pd_basins_plan *plan = study->options;
    const double tolerance = study->settling.tolerance, *row = follow_up.row;
    *found = (pd_attractor){PD_FIXED_POINT, 1, found->points, found->scale, .period = NAN};
    pd_larger_scales(study, pd_scales_of(member), pd_scales_of(follow_up), found->scale);
    memcpy(found->points, pd_latest_state(follow_up), study->output_count * sizeof(double));
    if (!pd_has_settled(follow_up) && row[PD_ROW_STATUS] != PD_STATUS_TIME_REACHED)
        return false;
    if (pd_has_settled(follow_up) ? row[PD_ROW_CYCLE] == 0 : !pd_keeps_returning(follow_up))
        return pd_has_settled(follow_up) || pd_has_settled(member);

    /* Without a drive, returns are maxima and minima by turns, which coincide only at rest. */
    const size_t cycle = find_cycle(follow_up, found->scale, tolerance);
    if (cycle == 1 && !plan->is_driven)
        return true;
    if (cycle > 0) {
        found->kind = PD_PERIODIC;
        found->period = *kept_return(follow_up, 0) - *kept_return(follow_up, cycle);
        take_returns(follow_up, cycle, found);
        return true;
    }
    if (count_kept(follow_up) < PD_FOLLOWED_RETURNS)
        return false;
    found->kind = PD_OTHER;
    take_returns(follow_up, PD_FOLLOWED_RETURNS, found);
    scale_to_extent(study, tolerance, found);
    return !has_trend(study, found) && is_recurrent(study, found);
}

bool pd_is_same_attractor(const pd_study *study, const pd_attractor *known,
                          const pd_attractor *found)
{
    if (known->kind == PD_NO_ATTRACTOR || (known->kind == PD_OTHER) != (found->kind == PD_OTHER))
        return false;
    const bool is_cloud = known->kind == PD_OTHER;
    double scale[PD_MAX_STATES];
    pd_larger_scales(study, known->scale, is_cloud ? known->scale : found->scale, scale);
    const double radius = is_cloud ? known->radius : 8 * study->settling.tolerance;
    const size_t probes = pd_least(found->count, PROBES);
    size_t near = 0;
    for (size_t i = 0; i < probes; i++)
        near += pd_distance_to(study, known, scale, found->points + i * study->output_count,
                               radius) <= radius;
    return 2 * near > probes;
}
