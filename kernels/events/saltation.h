/* Carries tangent vectors across a discontinuity (a switch or an impact), by the saltation matrix.
 * With s the event function, f- and f+ the flows before and after, and v a tangent vector:
 *
 *   lead = (grad s . v) / (ds/dt)        v += lead (f+ - f-)
 *
 * A neighbouring orbit reaches s = 0 earlier by `lead`, and follows f+ instead of f- for that long.
 * impact.h adds the variation of the impulse. */
#ifndef PD_KERNELS_EVENTS_SALTATION_H
#define PD_KERNELS_EVENTS_SALTATION_H

#include "../integrators/stepper.h"

#define PD_DISCONTINUITIES (PD_SWITCHES + PD_CONTACTS)

typedef struct {
    real flow[PD_STATES]; /* f- */
    real lead[PD_ROOM(PD_VECTORS)];
} pd_saltation;

#if PD_VECTORS && PD_DISCONTINUITIES

PD_OUTLINE void pd_flow_at(const pd_params *params, const pd_point *point, real *flow)
{
    const real *p = point->y + PD_COORDINATES;
#if PD_CONSTRAINTS
    pd_constraint_eval eval;
    real lambda[PD_CONSTRAINTS];
    pd_eval_at_point(params, point, &eval);
    pd_constrained_flow(&eval, p, flow, lambda);
#else
    pd_config config;
    pd_config_at(point, &config);
    pd_fill_cache(params, &config);
    pd_model_dq(params, &config, p, flow);
    pd_model_dp(params, &config, p, flow + PD_COORDINATES);
#endif
}

/* The variation of event function `function`, when (q, p) varies by `change` and t by `time`. */
PD_OUTLINE real pd_event_variation(const pd_stepper *stepper, real function, const real *change,
                                   scalar time)
{
    real arguments[PD_ARGUMENTS], variations[PD_DISCONTINUITIES], variation = PD_ZEROS;
    pd_config config;
    pd_config_at(&stepper->from, &config);
    pd_pack_variation(stepper->from.y + PD_COORDINATES, change, pd_splat(time), arguments);
    pd_model_switching_variation(&stepper->params, &config, arguments, variations);
    for (int j = 0; j < PD_DISCONTINUITIES; j++)
        variation = pd_select(function == (scalar)(PD_EVENTS + j), variations[j], variation);
    return variation;
}

/* Computes f- and each vector's lead. stepper->from is at the root of `function`, just before the
 * discontinuity. */
PD_INLINE void pd_saltation_begin(const pd_stepper *stepper, real function, pd_saltation *saltation)
{
    pd_flow_at(&stepper->params, &stepper->from, saltation->flow);
    const real speed = pd_event_variation(stepper, function, saltation->flow, 1);
    for (int j = 0; j < PD_VECTORS; j++)
        saltation->lead[j] =
            pd_select(speed == 0, speed,
                      pd_event_variation(stepper, function, stepper->from.vector[j], 0) / speed);
}

/* Computes f+ just after the discontinuity, and updates the vectors. */
PD_INLINE void pd_saltation_apply(const pd_saltation *saltation, pd_stepper *stepper)
{
    real flow[PD_STATES];
    pd_flow_at(&stepper->params, &stepper->from, flow);
    for (int j = 0; j < PD_VECTORS; j++)
        for (int v = 0; v < PD_STATES; v++) {
            real *entry = &stepper->from.vector[j][v];
            const real before = *entry;
            *entry = pd_fma(saltation->lead[j], flow[v] - saltation->flow[v], before);
            /* A plastic impact may leave only rounding of a column of the Jacobian, which no step
             * could follow. Other tangent vectors are dropped when they are orthonormalised. */
            if (PD_WHOLE_JACOBIAN)
                *entry = pd_select(pd_abs(*entry) < 256 * PD_EPSILON * pd_abs(before), PD_REAL(0.0),
                                   *entry);
        }
}

#else
#define pd_saltation_begin(stepper, function, saltation) ((void)(saltation))
#define pd_saltation_apply(saltation, stepper) ((void)0)
#endif

#endif
