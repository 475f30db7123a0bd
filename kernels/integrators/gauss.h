/* A Gauss-Legendre step of order 2 PD_STAGES, without constraints, solved to round-off.
 * gauss_fixed_count.h has the faster step that is the default. */
#ifndef PD_KERNELS_INTEGRATORS_GAUSS_H
#define PD_KERNELS_INTEGRATORS_GAUSS_H

#include "fixed_point.h"
#include "gauss_tangent.h"
#include "step_control.h"

#define PD_LAST_STAGE (PD_STAGES - 1)

/* The equations of the stepper's next step. */
PD_INLINE pd_collocation pd_equations_of(const pd_stepper *stepper)
{
    const pd_collocation c = {&stepper->params, &stepper->from, stepper->step, 0};
    return c;
}

/* Evaluates the event functions at every stage. In transformed time, the stages' times are known
 * only now. */
PD_INLINE void pd_store_stage_events(pd_stepper *stepper, pd_stages *stages)
{
    if (PD_TRANSFORMED && (PD_TIMED_EVENTS || PD_FOLLOWED)) {
        real elapsed[PD_STAGES];
        pd_stage_sums(PD_ZEROS, stepper->increments.of[PD_CLOCK], elapsed);
        PD_EACH (i, PD_STAGES)
            pd_config_set_time(&stages->config[i], pd_time_after(&stepper->from, elapsed[i]));
    }
    PD_UNROLL_SMALL /* so that the compiler sees what the event functions need of the stages */
    for (int i = 0; i < PD_STAGES; i++)
        pd_store_event_values(stepper, i + 1, &stages->config[i], stages->p[i]);
}

PD_INLINE void pd_store_convergence(pd_stepper *stepper, mask failed, real iterations)
{
#if PD_ITERATIONS == 0
    stepper->iterations += iterations;
#endif
    stepper->residual = pd_select(failed, PD_INFINITY, PD_REAL(0.0));
}

/* Under stiff damping the iteration may fail for p while q hardly moves. So the residual also gets
 * the correction that another iteration would make to the middle stage's increment of p, relative
 * to the greatest speed so far. */
PD_INLINE void pd_cover_damping(pd_stepper *stepper, const pd_stages *stages)
{
#if PD_DAMPED && PD_AUTOMATIC
    real increment[PD_COORDINATES], scale[PD_COORDINATES];
    pd_model_dp(&stepper->params, &stages->config[PD_PAIRS], stages->p[PD_PAIRS], increment);
    PD_EACH (k, PD_COORDINATES)
        scale[k] = pd_max(pd_abs(stages->p[PD_LAST_STAGE][k]) * stepper->inverse_mass[k],
                          stepper->speed_scale[k]);
    pd_raise_small_scales(stepper, PD_REAL(0x1p-6), scale);
    PD_EACH (k, PD_COORDINATES) {
        const real correction = increment[k] - stepper->increments.of[PD_COORDINATES + k][PD_PAIRS];
        const real noise = PD_CORRECTION_NOISE * (1 + pd_abs(stepper->from.y[k])) / stepper->step;
        const real beyond_noise = pd_abs(correction) * stepper->inverse_mass[k] - noise;
        stepper->residual += pd_select(beyond_noise <= 0, PD_REAL(0.0), beyond_noise / scale[k]);
    }
#endif
}

/* Sets the predictor error, and completes the residual. `predicted` is the predictor's q at the
 * last stage, and is overwritten. */
PD_INLINE void pd_measure_step(pd_stepper *stepper, const pd_stages *stages, real *predicted)
{
    pd_cover_damping(stepper, stages);
    PD_EACH (k, PD_COORDINATES)
        predicted[k] -= stages->config[PD_LAST_STAGE].q[k];
    stepper->predictor_error = pd_scaled_norm(stepper, predicted, PD_PREDICTOR_NOISE);
}

/* Steps from stepper->from, predicting the stages from the previous step's increments. `enough` is
 * as for pd_converge. */
PD_INLINE void pd_converged_gauss_step(pd_stepper *stepper, real enough)
{
    const pd_collocation c = pd_equations_of(stepper);
    pd_stages stages;
    real q[PD_STAGES][PD_COORDINATES], iterations = PD_ZEROS;
    pd_predict(&c, &stepper->increments, q, &stages);
    pd_place_stages(&c, q, &stages);
    const mask failed = pd_converge(c.params, c.from, c.step, enough, PD_ALL_LANES, &stages,
                                    &stepper->increments, &iterations);
    pd_store_convergence(stepper, failed, iterations);
    pd_measure_step(stepper, &stages, q[PD_LAST_STAGE]);
    pd_finish_step(&c, &stages, &stepper->increments, &stepper->to);
    pd_step_vectors(&c, &stages, &stepper->increments, &stepper->to);
    pd_store_stage_events(stepper, &stages);
}

/* Solves a step from a guess of its increments. Returns the lanes that did not converge. */
PD_OUTLINE mask pd_solve_gauss_step(const pd_stepper *stepper, real step, real enough, mask active,
                                    pd_stages *stages, pd_increments *increments, pd_point *to,
                                    real *iterations)
{
    const pd_collocation c = {&stepper->params, &stepper->from, step, 1};
    real q[PD_STAGES][PD_COORDINATES];
    pd_stage_values(&c, increments, PD_COORDINATES, stages->p);
    pd_stage_values(&c, increments, 0, q);
    pd_place_stages(&c, q, stages);
    const mask failed =
        pd_converge(c.params, c.from, step, enough, active, stages, increments, iterations);
    pd_finish_step(&c, stages, increments, to);
    pd_step_vectors(&c, stages, increments, to);
    return failed;
}

#endif
