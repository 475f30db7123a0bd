/* Writes a member's report, as protocol.h lays it out. The host defines
 *   PD_RAW    whether reports hold the raw point
 *   PD_LOGS   whether reports hold the constraint log, and are also made at impacts and releases */
#ifndef PD_KERNELS_MEMBER_REPORT_H
#define PD_KERNELS_MEMBER_REPORT_H

#include "member.h"

#define pd_logged(report, part, r) (report)[PD_REPORT_LOG + (part)*PD_CONSTRAINTS + (r)]

PD_INLINE void pd_report_forces(const pd_params *params, const pd_point *point, real *report)
{
#if PD_LOGS && PD_FRICTION
    pd_config config;
    pd_rows rows;
    real x[PD_ROWS];
    pd_config_at(point, &config);
    pd_forces_at(params, &config, point->y + PD_COORDINATES, &rows, x);
    PD_EACH_CONSTRAINT (r) {
        pd_logged(report, PD_LOG_FORCE, r) = x[r];
        pd_logged(report, PD_LOG_VALUE, r) = rows.g[r].value;
    }
#elif PD_LOGS
    pd_constraint_eval eval;
    real flow[PD_STATES];
    pd_eval_at_point(params, point, &eval);
    pd_constrained_flow(&eval, point->y + PD_COORDINATES, flow,
                        &pd_logged(report, PD_LOG_FORCE, 0));
    PD_EACH_CONSTRAINT (r)
        pd_logged(report, PD_LOG_VALUE, r) = eval.g[r].value;
#endif
}

#if PD_CONTACTS

/* Logs the impulses, the releases and dq/dt. stepper->from is just after the impact. */
PD_INLINE void pd_report_contacts(const pd_contact_set *contacts, const pd_params *before,
                                  const pd_stepper *stepper, real *report)
{
    if (!PD_LOGS)
        return;
    real rate[PD_CONSTRAINTS];
    pd_constraint_rates(&contacts->eval, stepper->from.y + PD_COORDINATES,
                        &pd_logged(report, PD_LOG_PARTS, 0), rate);
    for (int k = 0; PD_BACKWARD && k < PD_COORDINATES; k++)
        pd_logged(report, PD_LOG_PARTS, k) *= -1;
    PD_EACH_CONSTRAINT (r) {
        pd_logged(report, PD_LOG_IMPULSE, r) = contacts->impulse[r];
        pd_logged(report, PD_LOG_RELEASED, r) =
            pd_flag(before->active_set[r] > stepper->params.active_set[r]);
    }
}

#endif

PD_INLINE void pd_report_point(const pd_stepper *stepper, pd_point *point, real *report)
{
    const pd_params *params = &stepper->params;
    pd_config config;
    pd_config_at(point, &config);
    pd_model_outputs(params, &config, point->y + PD_COORDINATES, report + PD_REPORT_HEAD);
    pd_report_forces(params, point, report);
#if PD_RAW
    for (int v = 0; v < PD_VARIABLES; v++) {
        report[PD_REPORT_RAW + 2 * v] = pd_reversed(v, point->y[v]);
        report[PD_REPORT_RAW + 2 * v + 1] = pd_reversed(v, point->carry[v]);
    }
    for (int j = 0; j < PD_SWITCHES; j++)
        report[PD_REPORT_RAW + PD_RAW_SIZE(PD_COORDINATES, j)] = params->mode[j];
#endif
#if PD_VECTORS && !PD_WHOLE_JACOBIAN
    pd_qr qr = stepper->qr;
    pd_increments unused = stepper->increments;
    pd_orthonormalise(stepper, point, PD_VECTORS, &unused, &qr);
    PD_BLEND(PD_ALL_LANES, report + PD_REPORT_QR, &qr);
    const real frequency = pd_max(pd_natural_frequency(params, point), stepper->start_frequency);
    report[PD_REPORT_FREQUENCY] = frequency;
    report[PD_REPORT_NORM_RATIO] =
        pd_natural_norm(pd_size_of_vector(stepper, point->vector[0]), frequency) /
        pd_natural_norm(stepper->start_size, frequency);
#endif
}

/* The energy's error up to `point`. The rest of the step, beyond an exit, may be far worse. */
PD_INLINE void pd_report_energy(const pd_stepper *stepper, const pd_point *point, real *report)
{
    const real drift = report[PD_REPORT_ENERGY_DRIFT] = pd_drift_at(&stepper->params, point);
    report[PD_REPORT_ENERGY_ERROR] = pd_max(stepper->energy_error, pd_abs(drift));
    real scale = pd_max(stepper->latest_energy_scale, stepper->energy_scale);
    /* A close encounter would inflate the greatest energy so far, and so hide the error it caused.
     */
    if (PD_MAY_VARY && pd_any(pd_varies(stepper))) {
        real present =
            pd_abs(stepper->params.initial_energy) + pd_energy_magnitude(&stepper->params, point);
        if (PD_HAS_WORK)
            present += pd_abs(point->y[PD_WORK]);
        scale = pd_select(pd_varies(stepper) & (present > 0), present, scale);
    }
    report[PD_REPORT_ENERGY_SCALE] = scale;
}

PD_INLINE void pd_report_effort(const pd_member *member, real *report)
{
    const pd_stepper *stepper = &member->stepper;
    const real steps = pd_steps_of(member);
    const real mean = stepper->to.y[PD_CLOCK] / (steps - stepper->rejections);
    report[PD_REPORT_MEAN_STEP] =
        PD_TRANSFORMED ? mean
                       : pd_select(member->stepping == PD_CONSTANT_STEP, stepper->step, mean);
    report[PD_REPORT_EVALUATIONS] = steps * (scalar)PD_EVALUATIONS_PER_STEP;
#if PD_ITERATIONS == 0
    report[PD_REPORT_EVALUATIONS] += stepper->evaluations;
#endif
}

/* Reports on the output time in the `due` lanes, and on `event` in the others. */
PD_INLINE void pd_write_report(pd_member *member, const pd_event *event, mask due)
{
    const pd_stepper *stepper = &member->stepper;
    real *report = member->report;
    report[PD_REPORT_EVENT] = pd_select(
        due, PD_REAL(0.0),
        pd_select(event->function < PD_EVENTS, event->function + 1, (scalar)PD_AT_DISCONTINUITY));
    report[PD_REPORT_DIRECTION] = event->direction;
    report[PD_REPORT_TIME] = event->point.y[PD_CLOCK];
    report[PD_REPORT_TIME_CARRY] = event->point.carry[PD_CLOCK];
    pd_report_effort(member, report);
    pd_point point = event->point;
    real fraction = event->fraction;
    if (PD_REPORT_SIZE > PD_REPORT_HEAD && pd_any(due))
        fraction = pd_select(due, pd_locate_output_time(stepper, due, &point), fraction);
    pd_report_energy(stepper, &point, report);
    pd_report_observables(stepper, fraction, &point,
                          due | ((event->function >= 0) & (event->function < PD_EVENTS)),
                          report + PD_REPORT_OBSERVED);
    if (PD_REPORT_SIZE > PD_REPORT_HEAD)
        pd_report_point(stepper, &point, report);
}

#endif
