/* Evaluates observables anywhere within the latest step, from polynomials through the node values
 * of their arguments. An observable's own formula is exact there, however rough it is. */
#ifndef PD_KERNELS_OBSERVABLES_DENSE_OUTPUT_H
#define PD_KERNELS_OBSERVABLES_DENSE_OUTPUT_H

#include "../events/location.h"

#if PD_FOLLOWED

/* The part of the latest step between two fractions of it. */
typedef struct {
    real first, last;
} pd_step_part;

typedef struct {
    pd_interpolant argument[PD_OBSERVED_ARGUMENTS], clock;
} pd_dense_output;

typedef struct {
    real value[PD_FOLLOWED];
    real magnitude[PD_ROOM(PD_INTEGRANDS)]; /* of an integrand's terms, before they cancel */
} pd_observation;

PD_INLINE void pd_dense_output_of(const pd_stepper *stepper, pd_dense_output *dense)
{
    PD_UNROLL_SMALL
    for (int i = 0; i < PD_OBSERVED_ARGUMENTS; i++)
        pd_interpolate(stepper->at_nodes[PD_FIRST_ARGUMENT + i], &dense->argument[i]);
    pd_interpolate(stepper->at_nodes[PD_CLOCK_AT_NODES], &dense->clock);
}

PD_INLINE real pd_value_of(const pd_interpolant *interpolant, real x)
{
    real unused;
    return pd_interpolant_at(interpolant, x, &unused);
}

PD_INLINE void pd_observe_within(const pd_stepper *stepper, const pd_dense_output *dense, real x,
                                 pd_observation *seen)
{
    real arguments[PD_COORDINATES + PD_OBSERVED_ARGUMENTS];
    PD_UNROLL_SMALL
    for (int i = 0; i < PD_OBSERVED_ARGUMENTS; i++)
        arguments[PD_COORDINATES + i] = pd_value_of(&dense->argument[i], x);
    pd_model_from_arguments(&stepper->params, 0, arguments, (real *)seen);
}

/* Sets `values` as for a node, at a point of the orbit. */
PD_OUTLINE void pd_observe_at(const pd_stepper *stepper, const pd_point *point, real *values)
{
    pd_config config;
    pd_config_at(point, &config);
    pd_model_at_node(&stepper->params, &config, point->y + PD_COORDINATES, values);
}

#endif

#endif
