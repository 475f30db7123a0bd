/* Chooses the steps of the adaptive method, one lane independently of another.
 *
 * The pair's two error estimates are weighed, variable by variable, against a bound. A step whose
 * weighted error exceeds 1 is rejected. It becomes an empty step, of size 0, so that the other
 * lanes need not wait while it is taken again. */
#ifndef PD_KERNELS_INTEGRATORS_ADAPTIVE_CONTROL_H
#define PD_KERNELS_INTEGRATORS_ADAPTIVE_CONTROL_H

#include "dormand_prince.h"
#include "step_control.h"

#if PD_MAY_VARY

/* At a close encounter the kinetic energy may dwarf the orbit's energy, whose error is what lasts.
 * So only this fraction of the kinetic energy counts towards the energy scale. */
#define PD_KINETIC_SHARE PD_REAL(0x1p-12)

/* A smaller error is allowed whatever the scales, so that no weight overflows. */
#if PD_SINGLE
#define PD_LEAST_ERROR PD_REAL(0x1p-114)
#else
#define PD_LEAST_ERROR PD_REAL(0x1p-960)
#endif

/* The size of each variable's present motion: for an oscillation, about its amplitude. Earlier
 * motion and other coordinates do not count, so a small or a decayed motion stays accurate. With
 * constraints or dry friction they must, since a coordinate that those hold still has only rounding
 * errors. */
PD_INLINE void pd_local_scales(const pd_stepper *stepper, const pd_augmented *stages,
                               const real *change, real *scale)
{
    const real *first = stages[0].of[0], *last = stages[PD_PAIR_STAGES - 1].of[0];
    PD_EACH (v, PD_STATES)
        scale[v] = pd_fma(PD_REAL(4.0), pd_abs(change[v]),
                          v < PD_COORDINATES ? 16 * stepper->step * pd_abs(last[v] - first[v])
                                             : pd_abs(stepper->from.y[v]));
#if PD_CONSTRAINTS || PD_FRICTION
    real raised[PD_STATES], *speed = raised + PD_COORDINATES;
    PD_EACH (k, PD_COORDINATES) {
        raised[k] = scale[k];
        speed[k] = scale[PD_COORDINATES + k] * stepper->inverse_mass[k];
    }
    pd_raise_small_scales(stepper, PD_REAL(0x1p-4), raised);
    pd_raise_small_scales(stepper, PD_REAL(0x1p-4), speed);
    PD_EACH (k, PD_COORDINATES)
        speed[k] /= stepper->inverse_mass[k];
#if PD_CONSTRAINTS
    pd_blend(PD_ALL_LANES, scale, raised, PD_STATES);
#else
    pd_blend(pd_holds_any(&stepper->params, 0), scale, raised, PD_STATES);
#endif
#endif
}

/* Where only the attractor matters, a motion that has died down need not stay accurate in itself.
 * So each scale is at least a part of the whole motion's so far, and of the state's own size. */
PD_INLINE void pd_raise_to_whole_motion(const pd_stepper *stepper, real *scale)
{
    real whole = pd_coordinate_norm(stepper, stepper->error_scale) / 16, speed = PD_ZEROS;
    whole = pd_max(pd_coordinate_norm(stepper, stepper->from.y) / 1024, whole);
#if PD_DAMPED
    speed = pd_coordinate_norm(stepper, stepper->speed_scale) / 16;
#endif
    speed = pd_max(whole / (16 * stepper->step), speed);
    PD_EACH (k, PD_COORDINATES) {
        const real per_length = 1 / pd_length_of_unit(stepper, k);
        const real least = PD_IN(PD_PERIODIC, k) ? PD_ONES / 16 : whole * per_length;
        scale[k] = pd_max(least, scale[k]);
        scale[PD_COORDINATES + k] =
            pd_max(speed * per_length / stepper->inverse_mass[k], scale[PD_COORDINATES + k]);
    }
}

/* Motion that sets in from rest as a power of t has the same relative error in a step of any size.
 * So in a very short step, a variable's scale is at least a small part of the whole motion's; and
 * if nothing has moved yet, any error passes. */
PD_INLINE void pd_allow_for_onset(const pd_stepper *stepper, real *scale)
{
    const real natural_step = stepper->adaptive.natural_step;
    const mask is_short = stepper->step < PD_REAL(0x1p-30) * natural_step;
    if (!pd_any(is_short))
        return;
    const real whole = pd_coordinate_norm(stepper, stepper->error_scale);
    const real part = pd_select(whole > 0, PD_REAL(0x1p-20) * whole, PD_REAL(0x1p60));
    PD_EACH (v, PD_STATES) {
        const int k = v % PD_COORDINATES;
        real least = part / pd_length_of_unit(stepper, k);
        if (v >= PD_COORDINATES)
            least /= natural_step * stepper->inverse_mass[k];
        scale[v] = pd_select(is_short, pd_max(least, scale[v]), scale[v]);
    }
}

/* 1 / (the error allowed in each variable). That error is the tolerance times the variable's scale,
 * or less if it would change the energy by more than the tolerance: dH = q' dp - p' dq. What
 * rounding alone may cause is always allowed, since no shorter step would cure it. It is allowed
 * many times over, since a noisy error must be well below its bound for the step to grow.
 * `rounding` is that of the rates at the step's end; the lesser of the two ends' counts. */
PD_INLINE void pd_error_weights(const pd_stepper *stepper, const pd_augmented *stages,
                                const real *change, const real *rounding, real *weight)
{
    const pd_adaptive_state *state = &stepper->adaptive;
    const real per_energy =
        1 / (PD_TRANSFORMED ? stepper->energy_scale * stages[0].time : stepper->energy_scale);
    real scale[PD_STATES];
    pd_local_scales(stepper, stages, change, scale);
    if (PD_SEEKS_ATTRACTORS && !PD_FIRST_ORDER)
        pd_raise_to_whole_motion(stepper, scale);
    pd_allow_for_onset(stepper, scale);
    PD_EACH (v, PD_STATES) {
        const real conjugate_rate = stages[0].of[0][(v + PD_COORDINATES) % PD_STATES];
        const real excess = PD_FIRST_ORDER
                                ? PD_ONES
                                : pd_max(pd_abs(conjugate_rate) * per_energy * scale[v], PD_ONES);
        const real ulps =
            pd_fma(32 * stepper->step, pd_min(rounding[v], state->rounding[v]),
                   pd_fma(PD_REAL(4.0), pd_abs(change[v]), pd_abs(stepper->from.y[v]) / 4));
        const real noise = pd_fma(PD_EPSILON, ulps, PD_LEAST_ERROR);
        weight[v] = excess / pd_fma(state->tolerance, scale[v], excess * noise);
    }
}

/* The squared norm of one of the error estimates. A tangent vector's error is relative to its own
 * size, so it is controlled even where the state is at rest. */
PD_INLINE real pd_squared_error(const pd_stepper *stepper, const pd_augmented *stages, int row,
                                const real *weight, real duration)
{
    pd_augmented error;
    pd_weighted_sum(row, stepper->step, stages, &error);
    real sum = PD_ZEROS;
    PD_EACH (v, PD_FIRST_ORDER ? PD_COORDINATES : PD_STATES) {
        const real weighted = weight[v] * error.of[0][v];
        sum = pd_fma(weighted, weighted, sum);
    }
    const real tolerance = stepper->adaptive.tolerance + 8 * PD_EPSILON, span = 4 * duration;
    if (PD_TRANSFORMED) {
        const real weighted = error.time / (tolerance * span);
        sum = pd_fma(weighted, weighted, sum);
    }
#if PD_VECTORS
    for (int j = 0; j < PD_VECTORS; j++) {
        const real size = pd_displacement_within(stepper, stepper->from.vector[j], span);
        const real weighted = pd_displacement_within(stepper, error.of[1 + j], span) /
                              pd_fma(PD_VECTOR_ALLOWANCE * tolerance, size, PD_TINY);
        sum = pd_fma(weighted, weighted, sum);
    }
#endif
    return sum;
}

/* The square of the error, which is combined from the two estimates so that it goes as h^8. It is
 * NaN if they are. */
PD_INLINE real pd_pair_error(const pd_stepper *stepper, const pd_augmented *stages,
                             const pd_augmented *change, const real *rounding)
{
    real weight[PD_STATES];
    pd_error_weights(stepper, stages, change->of[0], rounding, weight);
    const real fifth = pd_squared_error(stepper, stages, PD_ERROR_OF_ORDER_5, weight, change->time),
               third = pd_squared_error(stepper, stages, PD_ERROR_OF_ORDER_3, weight, change->time);
    const real denominator = pd_fma(PD_REAL(0.01), third, fifth) + PD_TINY;
    return pd_select(denominator < PD_INFINITY, fifth * (fifth / denominator), PD_NAN);
}

/* x^(-1/16) to 1%, within the bounds 1/8 and 16. It is 1/8 for a NaN. The next step would wait four
 * times as long for four square roots. The bits of a positive number are nearly linear in its
 * logarithm, which gives the guess for one step of Newton's method. */
PD_INLINE real pd_inverse_16th_root(real x)
{
    x = pd_max(pd_min(x, pd_splat(PD_REAL(0x1p48))), pd_splat(PD_REAL(0x1p-64)));
    const bits offset = pd_bits_of(pd_splat(PD_REAL(0.976))) + (pd_bits_of(PD_ONES) >> 4);
    const real guess = pd_real_of(offset - (pd_bits_of(x) >> 4));
    real power = guess;
    PD_EACH (i, 4)
        power *= power;
    return guess * pd_fma(x * PD_REAL(-0x1p-4), power, PD_REAL(1.0625));
}

/* The next step: 0.85 of the one whose error would be 1. If that ideal step is shrinking, as on the
 * way into a close encounter, its trend is extrapolated (Gustafsson, 1994). The step does not grow
 * just after a rejection. */
PD_INLINE void pd_propose_step(pd_stepper *stepper, real squared_error, mask accepted)
{
    pd_adaptive_state *state = &stepper->adaptive;
    const real factor = pd_inverse_16th_root(squared_error);
    const real ideal = stepper->step * pd_min(factor, pd_splat(PD_REAL(5.0)));
    const real trend = pd_max(pd_min(ideal / state->ideal_step, PD_ONES), pd_splat(PD_REAL(0.6)));
    const real wanted = PD_REAL(0.85) * pd_select(accepted, factor * trend, factor);
    const real most = pd_select(accepted, state->most_growth, PD_REAL(0.8));
    state->next_step =
        stepper->step * pd_quantised(pd_max(pd_min(wanted, most), pd_splat(PD_REAL(0.2))));
    state->ideal_step = pd_select(accepted, ideal, state->ideal_step);
    state->most_growth = pd_select(accepted, PD_REAL(4.0), PD_REAL(1.0));
}

/* Where the motion is nearly free, the error would allow a step that jumps over a narrow hill, a
 * pulse or a whole turn. So beyond the start's time scale, a step may only be as long as the
 * model's functions allow. `config` is the step's end. The velocity is extrapolated to the next
 * step's, in case it is 0 now. */
PD_OUTLINE_ON_CPU void pd_limit_step(pd_stepper *stepper, const pd_config *config,
                                     const pd_augmented *stages)
{
    pd_adaptive_state *state = &stepper->adaptive;
    if (!pd_any(state->next_step > state->natural_step))
        return;
    const pd_augmented *last = &stages[PD_PAIR_STAGES - 1];
    real rate[PD_STATES], arguments[PD_ARGUMENTS], estimates[PD_FREQUENCY_ESTIMATES];
    PD_EACH (v, PD_STATES) {
        const real now = last->of[0][v];
        const real later = pd_fma(state->next_step / stepper->step, now - stages[0].of[0][v], now);
        rate[v] = pd_select(pd_abs(later) > pd_abs(now), later, now);
    }
    pd_pack_variation(stepper->to.y + PD_COORDINATES, rate, last->time, arguments);
    pd_model_frequencies(&stepper->params, config, arguments, estimates);
    real frequency = estimates[PD_NEARBY];
    PD_EACH (k, PD_COORDINATES)
        if (PD_IN(PD_TRIG, k))
            frequency = pd_max(pd_abs(rate[k]), frequency);
    state->next_step = pd_min(pd_max(2 / frequency, state->natural_step), state->next_step);
}

/* Replaces the latest step by an empty one in the chosen lanes. */
PD_INLINE void pd_discard_step(pd_stepper *stepper, mask chosen)
{
    const pd_point *from = &stepper->from;
    pd_point *to = &stepper->to;
    PD_EACH (v, PD_VARIABLES) {
        to->y[v] = pd_select(chosen, from->y[v], to->y[v]);
        to->carry[v] = pd_select(chosen, from->carry[v], to->carry[v]);
    }
#if PD_VECTORS
    for (int j = 0; j < PD_VECTORS; j++)
        pd_blend(chosen, to->vector[j], from->vector[j], PD_STATES);
#endif
    stepper->step = pd_select(chosen, PD_REAL(0.0), stepper->step);
    pd_copy_node(stepper, 0, PD_NODES - 1, chosen);
}

PD_OUTLINE_ON_CPU void pd_rounding_at_end(const pd_stepper *stepper, const pd_config *config,
                                          real *rounding)
{
    pd_model_rounding(&stepper->params, config, stepper->to.y + PD_COORDINATES, rounding);
}

#if PD_FRICTION
/* Where friction holds a body still, its motion is only the rounding of reactions that cancel the
 * forces. Reactions carry that from any coordinate to the others. */
PD_OUTLINE void pd_add_rounding_of_reactions(const pd_stepper *stepper, const pd_config *config,
                                             mask holds, real *rounding)
{
    pd_rows rows;
    real x[PD_ROWS], unused[PD_STATES], size[PD_STATES], *acceleration = size + PD_COORDINATES;
    pd_forces_at(&stepper->params, config, stepper->to.y + PD_COORDINATES, &rows, x);
    pd_reaction(&rows, x, unused, size);
    PD_EACH (v, PD_STATES)
        size[v] = 16 * (size[v] + rounding[v]);
    PD_EACH (k, PD_COORDINATES)
        acceleration[k] *= stepper->inverse_mass[k];
    pd_raise_small_scales(stepper, PD_REAL(1.0), acceleration);
    PD_EACH (k, PD_COORDINATES)
        acceleration[k] /= stepper->inverse_mass[k];
    pd_blend(holds, rounding, size, PD_STATES);
}
#endif

/* The rounding errors of the rates and the energy at the step's end. Their estimate costs as much
 * as three stages, and matters only once they have forced the step down. So until a member first
 * takes a short step, they count as 0. */
PD_INLINE void pd_find_rounding(const pd_stepper *stepper, const pd_config *config, real *rounding)
{
    const pd_adaptive_state *state = &stepper->adaptive;
    mask matters = (stepper->step < PD_REAL(0x1p-10) * state->natural_step) |
                   (state->rounding[PD_STATES] > 0) |
                   (state->tolerance < PD_REAL(0x1p14) * PD_EPSILON);
#if PD_FRICTION
    const mask holds = pd_holds_any(&stepper->params, PD_BILATERAL);
    matters |= holds;
#endif
    PD_EACH (v, PD_STATES + 1)
        rounding[v] = PD_ZEROS;
    if (!pd_any(matters))
        return;
    pd_rounding_at_end(stepper, config, rounding);
#if PD_FRICTION
    if (pd_any(holds))
        pd_add_rounding_of_reactions(stepper, config, holds, rounding);
#endif
    /* The noise of a force becomes that of a stage's rate, through the pair's large coefficients.
     */
    PD_EACH (k, PD_COORDINATES)
        rounding[k] = pd_fma(8 * stepper->step * stepper->inverse_mass[k],
                             rounding[PD_COORDINATES + k], rounding[k]);
    PD_EACH (v, PD_STATES + 1)
        rounding[v] = pd_select(matters, rounding[v], PD_REAL(0.0));
}

/* Completes the step whose stages are known, accepts or rejects it, and proposes the next. */
PD_OUTLINE_ON_CPU void pd_judge_pair_step(pd_stepper *stepper, const pd_augmented *stages)
{
    pd_augmented change;
    pd_config config;
    pd_finish_pair_step(stepper, stepper->step, stages, &change, &stepper->to);
    pd_store_continuous_events(stepper, stages);
    pd_config_at(&stepper->to, &config);
    pd_store_event_values(stepper, PD_NODES - 1, &config, stepper->to.y + PD_COORDINATES);
    const real energy = pd_point_energy(&stepper->params, &stepper->to, &config);
    const real drift = pd_energy_drift(&stepper->params, &stepper->to, energy);
    const real size = pd_abs(energy) + PD_KINETIC_SHARE * pd_kinetic_energy(stepper);
    real rounding[PD_STATES + 1];
    pd_find_rounding(stepper, &config, rounding);
    const real squared_error = pd_select(size + pd_abs(drift) < PD_INFINITY,
                                         pd_pair_error(stepper, stages, &change, rounding), PD_NAN);
    const mask accepted = squared_error <= 1;
    pd_propose_step(stepper, squared_error, accepted);
    pd_limit_step(stepper, &config, stages);

    PD_EACH (v, PD_STATES + 1)
        stepper->adaptive.rounding[v] = pd_select(accepted & (rounding[v] < PD_INFINITY),
                                                  rounding[v], stepper->adaptive.rounding[v]);
    stepper->energy_drift = pd_select(accepted, drift, stepper->energy_drift);
    stepper->latest_energy_scale = pd_select(accepted, size, stepper->energy_scale);
    stepper->rejections += pd_flag(pd_not(accepted));
    pd_discard_step(stepper, pd_not(accepted));
}

/* Takes a step for each of `size` steppers. Each stage waits for the one before, so a CPU
 * interleaves two steppers. */
PD_INLINE void pd_adaptive_steps(pd_stepper *steppers, int size)
{
    pd_pair_stages stages[PD_INTERLEAVE];
    PD_EACH_INTERLEAVED (m, size)
        steppers[m].step = steppers[m].adaptive.next_step;
    PD_UNROLL_PAIR
    for (int i = 0; i < PD_PAIR_STAGES; i++)
        pd_pair_stage(steppers, size, i, stages);
    PD_EACH_INTERLEAVED (m, size)
        pd_judge_pair_step(&steppers[m], stages[m]);
}

#endif

#endif
