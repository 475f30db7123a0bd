/* Follows the expressions that a study records, its observables, and writes them into reports. The
 * integrals and extremes start at the end of the transient. system/model.h has the counts. */
#ifndef PD_KERNELS_OBSERVABLES_OBSERVER_H
#define PD_KERNELS_OBSERVABLES_OBSERVER_H

#include "extremes.h"
#include "quadrature.h"

/* A report ends with these numbers: the integrals, means, maxima, minima and final values; the
 * Jacobian of the flow, row by row; and the values that each sample gets. */
#define PD_OBSERVED_JACOBIAN (PD_FOLLOWED + PD_FINALS)
#define PD_OBSERVED_IN_SAMPLES (PD_OBSERVED_JACOBIAN + PD_WHOLE_JACOBIAN * PD_VECTORS * PD_VECTORS)
#define PD_OBSERVED_SIZE (PD_OBSERVED_IN_SAMPLES + PD_SAMPLED)

#if PD_FOLLOWED

PD_INLINE void pd_start_observer(const real *start, pd_observer *observer)
{
    observer->since = start[PD_START_TRANSIENT];
    for (int j = 0; j < PD_EXTREMES; j++)
        observer->totals.greatest[j] = pd_splat(-PD_INFINITY);
#if PD_INTEGRANDS
    /* The adaptive method's tolerance is 1/32 of the study's, and 0 with a given step. */
    pd_set_quadrature_bounds(
        pd_max(32 * start[PD_START_ADAPTIVE_TOLERANCE], pd_splat(16 * PD_EPSILON)), observer);
#endif
}

/* The fraction of the step at which the transient ends. The first argument is the time. */
PD_OUTLINE real pd_end_of_transient(const pd_stepper *stepper, real last)
{
    pd_interpolant time;
    pd_interpolate(stepper->at_nodes[PD_FIRST_ARGUMENT], &time);
    time.difference[0] -= stepper->observer.since;
    return pd_interpolant_root(&time, PD_ZEROS, last);
}

/* Extends `totals` by the latest step, up to the point `end` at `fraction`, in the `active` lanes.
 */
PD_OUTLINE_ON_CPU void pd_observe_step(const pd_stepper *stepper, real fraction,
                                       const pd_point *end, mask active, pd_running_totals *totals)
{
    const real since = stepper->observer.since;
    active &= (stepper->step > 0) & (pd_time_past(end, since) > 0);
    const mask straddles = active & (pd_time_past(&stepper->from, since) < 0);
    pd_step_part part = {PD_ZEROS, fraction};
    if (pd_any(straddles))
        part.first = pd_select(straddles, pd_end_of_transient(stepper, fraction), PD_REAL(0.0));
#if PD_INTEGRANDS
    const real duration =
        pd_select(straddles, pd_time_past(end, since), pd_time_between(&stepper->from, end));
    pd_add_integrals(stepper, part, duration, active, totals);
#endif
#if PD_EXTREMES
    pd_raise_maxima(stepper, part, active, totals);
#endif
}

/* Counts the latest step, or its part up to a discontinuity, before it is committed. */
#define pd_count_step(stepper, fraction, active) \
    pd_observe_step(stepper, fraction, &(stepper)->to, active, &(stepper)->observer.totals)

/* Within the transient there are no values yet. At its end, a mean is the present value. */
PD_INLINE void pd_report_totals(const pd_stepper *stepper, real fraction, const pd_point *point,
                                mask active, real *observed)
{
    pd_running_totals totals = stepper->observer.totals;
    real present[PD_NODE_VALUES];
    pd_observe_step(stepper, fraction, point, active, &totals);
    pd_observe_at(stepper, point, present);
    const real elapsed = pd_time_past(point, stepper->observer.since);
    for (int j = 0; j < PD_INTEGRANDS; j++) {
        const real integral = totals.integral[j] + totals.carry[j];
        observed[j] =
            j < PD_INTEGRALS ? integral : pd_select(elapsed > 0, integral / elapsed, present[j]);
    }
#if PD_EXTREMES
    for (int j = 0; j < PD_EXTREMES; j++) {
        pd_raise(&totals.greatest[j], present[PD_INTEGRANDS + j], PD_ALL_LANES);
        observed[PD_INTEGRANDS + j] = j < PD_MAXIMA ? totals.greatest[j] : -totals.greatest[j];
    }
#endif
    for (int j = 0; j < PD_FOLLOWED; j++)
        observed[j] = pd_select(elapsed >= 0, observed[j], PD_NAN);
}

#else
#define pd_start_observer(start, observer) ((void)0)
#define pd_count_step(stepper, fraction, active) ((void)0)
#define pd_report_totals(stepper, fraction, point, active, observed) ((void)(fraction))
#endif

/* The tangent vectors began as the unit vectors, so they are the Jacobian's columns, but for the
 * powers that keep them in range. */
PD_INLINE void pd_report_jacobian(const pd_stepper *stepper, const pd_point *point, real *entries)
{
#if PD_WHOLE_JACOBIAN
    for (int column = 0; column < PD_VECTORS; column++) {
        const real scale = pd_pow(pd_splat((scalar)PD_QR_UNIT), stepper->qr.diagonal[column].units);
        for (int row = 0; row < PD_VECTORS; row++) {
            const real entry = pd_reversed(row, point->vector[column][row]);
            entries[row * PD_VECTORS + column] = pd_select(entry == 0, PD_REAL(0.0), entry * scale);
        }
    }
#endif
}

/* Writes the end of a report on `point`, which lies at `fraction` of the latest step. Only the
 * `active` lanes get their totals. */
PD_INLINE void pd_report_observables(const pd_stepper *stepper, real fraction,
                                     const pd_point *point, mask active, real *observed)
{
    pd_report_totals(stepper, fraction, point, active, observed);
    pd_report_jacobian(stepper, point, observed + PD_OBSERVED_JACOBIAN);
    if (PD_FINALS + PD_SAMPLED == 0)
        return;
    pd_config config;
    real values[PD_ROOM(PD_FINALS + PD_SAMPLED)];
    pd_config_at(point, &config);
    pd_model_at_report(&stepper->params, &config, point->y + PD_COORDINATES, values);
    for (int j = 0; j < PD_FINALS; j++)
        observed[PD_FOLLOWED + j] = values[j];
    for (int j = 0; j < PD_SAMPLED; j++)
        observed[PD_OBSERVED_IN_SAMPLES + j] = values[PD_FINALS + j];
}

#endif
