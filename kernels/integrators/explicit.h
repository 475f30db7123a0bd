/* Provides the interface of integrator.h for an explicit method. The method's file need only define
 * PD_EVALUATIONS_PER_STEP, and pd_explicit_change: the change of the augmented state in one step
 * from stepper->from.
 *
 * Event functions inside a step are evaluated on the cubic Hermite interpolant. For that,
 * increments.of[v][0] and [1] are h dy/dt at the step's two ends. */
#ifndef PD_KERNELS_INTEGRATORS_EXPLICIT_H
#define PD_KERNELS_INTEGRATORS_EXPLICIT_H

#include "augmented_state.h"
#include "step_control.h"

#if defined(PD_TAO)
#include "tao.h"
#elif defined(PD_SPLITTING)
#include "splitting.h"
#else
#include "rk4.h"
#endif

PD_INLINE void pd_explicit_step(const pd_stepper *stepper, real step, pd_augmented *change,
                                pd_point *to)
{
    const pd_augmented none = {0};
    *change = none;
    pd_explicit_change(stepper, step, change, to);
    pd_add_change(&stepper->from, change, step, to);
}

/* Makes the previous end rate the start rate, and evaluates h dy/dt at from + change as the new end
 * rate. */
PD_INLINE void pd_store_end_rate(pd_stepper *stepper, const pd_augmented *change)
{
    pd_augmented rates;
    pd_rates_at(&stepper->params, &stepper->from, change, &rates);
    PD_EACH (v, PD_STATES) {
        stepper->increments.of[v][0] = stepper->increments.of[v][1];
        stepper->increments.of[v][1] = stepper->step * rates.of[0][v];
#if PD_VECTORS
        for (int j = 0; j < PD_VECTORS; j++) {
            real *slope = stepper->increments.of_vector[j][v];
            slope[0] = slope[1];
            slope[1] = stepper->step * rates.of[1 + j][v];
        }
#endif
    }
}

PD_INLINE void pd_store_hermite_events(pd_stepper *stepper, const real *change)
{
    PD_EACH (i, PD_STAGES) {
        const scalar x = pd_nodes[i + 1];
        real y[PD_STATES];
        PD_EACH (v, PD_STATES) {
            const real *slope = stepper->increments.of[v];
            const real bulge = (1 - x) * (slope[0] - change[v]) - x * (slope[1] - change[v]);
            y[v] = stepper->from.y[v] + x * pd_fma(1 - x, bulge, change[v]);
        }
        pd_config config;
        pd_config_set(&config, y, pd_time_after(&stepper->from, x * stepper->step));
        pd_store_event_values(stepper, i + 1, &config, y + PD_COORDINATES);
    }
}

PD_INLINE void pd_next_steps(pd_stepper *stepper, int size)
{
    pd_augmented change;
    pd_explicit_step(stepper, stepper->step, &change, &stepper->to);
#ifdef pd_method_residual
    stepper->residual = pd_method_residual(&stepper->to);
#endif
    if (PD_EVENT_FUNCTIONS + PD_FOLLOWED == 0 && !PD_AUTOMATIC)
        return;
    pd_store_end_rate(stepper, &change);
    pd_store_hermite_events(stepper, change.of[0]);
    real defect[PD_COORDINATES]; /* of the trapezoidal rule */
    PD_EACH (k, PD_COORDINATES)
        defect[k] = change.of[0][k] -
                    PD_REAL(0.5) * (stepper->increments.of[k][0] + stepper->increments.of[k][1]);
    stepper->predictor_error = pd_scaled_norm(stepper, defect, PD_CORRECTION_NOISE);
#if PD_VECTORS
    for (int j = 0; j < PD_VECTORS; j++) {
        PD_EACH (k, PD_COORDINATES) {
            const real *slope = stepper->increments.of_vector[j][k];
            defect[k] = change.of[1 + j][k] - PD_REAL(0.5) * (slope[0] + slope[1]);
        }
        pd_cover_vector(stepper, stepper->from.vector[j], change.of[1 + j], defect);
    }
#endif
}

PD_OUTLINE void pd_first_step(pd_stepper *stepper)
{
    const pd_augmented none = {0};
    pd_store_end_rate(stepper, &none);
    pd_next_steps(stepper, 1);
}

PD_OUTLINE void pd_method_substep(const pd_stepper *stepper, real fraction, mask active,
                                  pd_substep *substep)
{
    pd_substep next = *substep;
    pd_augmented change;
    next.fraction = fraction;
    pd_explicit_step(stepper, fraction * stepper->step, &change, &next.point);
    PD_BLEND(active, substep, &next);
}

#endif
