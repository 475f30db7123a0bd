/* Masses, a length and a frequency that belong to a member's motion. Measured in these, tangent
 * vectors and errors do not depend on the units of the model. */
#ifndef PD_KERNELS_INTEGRATORS_NATURAL_UNITS_H
#define PD_KERNELS_INTEGRATORS_NATURAL_UNITS_H

#include "tangent_vectors.h"

/* Replaces `variation` by the flow's Jacobian at stepper->from times it. */
PD_OUTLINE void pd_apply_jacobian(const pd_stepper *stepper, const pd_config *config,
                                  real *variation)
{
    real arguments[PD_ARGUMENTS];
    pd_pack_variation(stepper->from.y + PD_COORDINATES, variation, PD_ZEROS, arguments);
    pd_model_tangent(&stepper->params, config, arguments, variation);
}

/* Sets the inverse masses d2H/dp_k^2, or 1 where that is 0; and the radius of gyration, which
 * compares the angles' inertia with the lengths'. `clock` is dt/dtau. */
PD_INLINE void pd_find_masses(pd_stepper *stepper, const pd_config *config, real clock)
{
    real of_angles = PD_ZEROS, of_lengths = PD_ZEROS;
    PD_EACH_COORDINATE (k) {
        real variation[PD_STATES];
        PD_EACH (v, PD_STATES)
            variation[v] = pd_splat((scalar)(v == PD_COORDINATES + k));
        pd_apply_jacobian(stepper, config, variation);
        const real inverse = pd_abs(variation[k] / clock);
        stepper->inverse_mass[k] =
            pd_select((inverse > 0) & (inverse < PD_INFINITY), inverse, PD_REAL(1.0));
        *(PD_IN(PD_ANGLES, k) ? &of_angles : &of_lengths) += 1 / stepper->inverse_mass[k];
    }
#if PD_MIXED_UNITS
    stepper->radius = pd_sqrt(of_angles / of_lengths);
#endif
}

#if PD_VECTORS

/* The natural frequency w at a point. With J the Jacobian of the physical flow and B = J^2,
 *
 *   w^2 = sqrt(sum |B_ij B_ji| / 2n) + the mean over the angles of (q'^2 + |q''|)
 *
 * No scaling of the variables changes the products. Unlike the estimate of initial_step.h, w is
 * continuous, and the same for every method. */
PD_OUTLINE real pd_natural_frequency(const pd_params *params, const pd_point *point)
{
    const real *p = point->y + PD_COORDINATES;
    pd_config config;
    pd_jacobian jacobian, square;
    real flow[PD_STATES], products = PD_ZEROS, of_angles = PD_ZEROS;
    pd_config_at(point, &config);
    const real clock = pd_clock_at(params, point, &config);
    pd_model_dq(params, &config, p, flow);
    pd_model_dp(params, &config, p, flow + PD_COORDINATES);
    config.weight = 1 / clock;
    pd_jacobian_at(params, &config, p, &jacobian);
    for (int j = 0; j < PD_STATES; j++) {
        flow[j] *= config.weight;
        for (int i = 0; i < PD_STATES; i++)
            square.column[j][i] = pd_jacobian_row(&jacobian, i, jacobian.column[j]);
    }
    for (int j = 0; j < PD_STATES; j++)
        for (int i = 0; i < PD_STATES; i++)
            products += pd_abs(square.column[j][i] * square.column[i][j]);
    for (int k = 0; k < PD_COORDINATES; k++)
        if (PD_IN(PD_TRIG, k))
            of_angles += pd_fma(flow[k], flow[k], pd_abs(pd_jacobian_row(&jacobian, k, flow)));
    const real frequency = pd_sqrt(pd_sqrt(products / PD_STATES) + of_angles / PD_COORDINATES);
    return pd_select(frequency < PD_INFINITY, frequency, PD_REAL(0.0));
}

/* The squared lengths of a vector's displacement and of its velocity. */
PD_INLINE pd_vector_size pd_size_of_vector(const pd_stepper *stepper, const real *vector)
{
    pd_vector_size size = {PD_ZEROS, PD_ZEROS};
    PD_EACH_COORDINATE (k) {
        const real length = pd_length_of_unit(stepper, k), displacement = length * vector[k],
                   velocity = length * stepper->inverse_mass[k] * vector[PD_COORDINATES + k];
        size.displacement = pd_fma(displacement, displacement, size.displacement);
        size.velocity = pd_fma(velocity, velocity, size.velocity);
    }
    return size;
}

/* The natural norm: sqrt(|displacement|^2 + |velocity|^2 / frequency^2). */
PD_INLINE real pd_natural_norm(pd_vector_size size, real frequency)
{
    return pd_sqrt(size.displacement + size.velocity / (frequency * frequency));
}

/* Removes from `vector` its parts along the unit vector u and along J u = (u_p, -u_q). */
PD_INLINE void pd_remove_symplectic_pair(const real *u, real *vector)
{
    const int n = PD_COORDINATES;
    const real along = pd_dot_product(u, vector, PD_STATES),
               across = pd_dot_product(u + n, vector, n) - pd_dot_product(u, vector + n, n);
    for (int k = 0; k < n; k++) {
        vector[k] -= pd_fma(along, u[k], across * u[n + k]);
        vector[n + k] -= pd_fma(along, u[n + k], -across * u[k]);
    }
}

/* Converts the vectors from natural units to the model's, in which they might otherwise differ by
 * less than their rounding errors. Then restores the basis to the form that the host gave it:
 * orthonormal, in the order v1, ..., vn, J vn, ..., J v1. */
PD_OUTLINE void pd_convert_from_natural_units(pd_stepper *stepper)
{
    const int n = PD_COORDINATES;
    for (int j = 0; j < n && j < PD_VECTORS; j++) {
        real *vector = stepper->from.vector[j];
        for (int k = 0; k < n; k++) {
            const real length = pd_length_of_unit(stepper, k);
            vector[k] /= length;
            vector[n + k] *= stepper->start_frequency / (length * stepper->inverse_mass[k]);
        }
        /* One pass would not do if one coordinate's mass far outweighs the others'. */
        PD_ROLLED
        for (int pass = 0; pass < PD_MAX_PASSES_OF_QR; pass++)
            for (int i = 0; i < j; i++)
                pd_remove_symplectic_pair(stepper->from.vector[i], vector);
        const real inverse = 1 / pd_sqrt(pd_dot_product(vector, vector, PD_STATES));
        for (int v = 0; v < PD_STATES; v++)
            vector[v] *= inverse;
    }
    for (int j = n; j < PD_VECTORS; j++)
        for (int k = 0; k < n; k++) {
            stepper->from.vector[j][k] = stepper->from.vector[PD_STATES - 1 - j][n + k];
            stepper->from.vector[j][n + k] = -stepper->from.vector[PD_STATES - 1 - j][k];
        }
}

#endif

#endif
