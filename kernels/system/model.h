/* The interface to the generated model. host/codegen writes the pd_model_ functions that are
 * declared here, and defines these macros ahead of everything else:
 *
 *   PD_COORDINATES, PD_CONSTANTS, PD_CACHED, PD_OUTPUTS   counts
 *   PD_EVENTS, PD_SWITCHES, PD_CONTACTS   counts of the event functions, in this order: the
 *                        study's events, the switching functions and the contacts' gaps
 *   PD_BILATERAL         the count of bilateral constraints, which come before the contacts
 *   PD_ROLLING           the set of bilateral constraints that are on the rates
 *   PD_STICKY            the set of switches to which the motion can stick, if it may
 *   PD_HAS_SLIPS, PD_FIRST_SLIP   whether contacts have friction; the first contact's switch
 *   PD_CONSTRAINTS_MOVE  whether any constraint or contact depends on the time
 *   PD_TIMED_EVENTS      whether any event function does
 *   PD_TRIG              the set of coordinates whose sine and cosine are kept
 *   PD_PERIODIC          those in PD_TRIG that enter only through their sine and cosine
 *   PD_ANGLES            those in PD_TRIG, and any others that the model calls angles
 *   PD_TRANSFORMED       whether the flow runs in a fictitious time tau (Poincare transformation)
 *   PD_ENERGY_FACTOR     whether dt/dtau also falls as the kinetic energy grows
 *   PD_HAS_CLOCK         whether dt/dtau is the model's own `clock`
 *   PD_FIRST_ORDER       whether the model gives dq/dt alone. Its p, dp/dt and H are always 0.
 *   PD_DAMPED            whether applied forces depend on the velocities
 *   PD_HAS_WORK          whether forces or explicit time change the energy
 *   PD_BACKWARD          whether the study runs backwards. The kernels' t is always the duration
 *                        since the start, and backwards their p is minus the physical one.
 *   PD_SMALL             whether the model is small enough to inline and unroll throughout
 *   PD_HAS_JACOBIAN      whether pd_model_jacobian has a body
 *   PD_INTEGRALS, PD_MEANS, PD_MAXIMA, PD_MINIMA, PD_FINALS, PD_SAMPLED   counts of the observables
 *   PD_OBSERVED_SWITCHES   the count of the switching functions in integrands and extremes
 *   PD_OBSERVED_ARGUMENTS   the count of the variables that integrands and extremes depend on
 *
 * The study defines PD_VECTORS, the count of tangent vectors; PD_WHOLE_JACOBIAN, whether those are
 * the columns of the flow's Jacobian; and PD_RECORD_SIZE, the numbers set aside for each member. */
#ifndef PD_KERNELS_SYSTEM_MODEL_H
#define PD_KERNELS_SYSTEM_MODEL_H

#include "../dialect/single.h"
#include "../math/conditions.h"
#include "../math/error_function.h"
#include "../math/hyperbolic.h"
#include "../math/inverse_root.h"
#include "../math/jumps.h"
#include "../math/trig.h"
#include "frequencies.h"

#define PD_STATES (2 * PD_COORDINATES)
#define PD_CONSTRAINTS (PD_BILATERAL + PD_CONTACTS)
#define PD_FRICTION (PD_STICKY != 0)
#define PD_EVENT_FUNCTIONS (PD_EVENTS + PD_SWITCHES + PD_CONTACTS)
/* The number of the event function of constraint r, which must be a contact. */
#define PD_GAP_FUNCTION(r) (PD_EVENT_FUNCTIONS - PD_CONSTRAINTS + (r))
#define PD_INTEGRANDS (PD_INTEGRALS + PD_MEANS)
#define PD_EXTREMES (PD_MAXIMA + PD_MINIMA)
/* The observables that are followed through every step. */
#define PD_FOLLOWED (PD_INTEGRANDS + PD_EXTREMES)
/* The results of pd_model_at_node: the followed observables, the integrands' switching functions,
 * the arguments, of which the time is the first, and dt/dtau. */
#define PD_FIRST_ARGUMENT (PD_FOLLOWED + PD_OBSERVED_SWITCHES)
#define PD_CLOCK_AT_NODES (PD_FIRST_ARGUMENT + PD_OBSERVED_ARGUMENTS)
#define PD_NODE_VALUES (PD_FOLLOWED ? PD_CLOCK_AT_NODES + 1 : 0)
#define PD_IN(set, k) (((set) >> (k)) & 1U)
/* The length of an array for `count` items, as C has no empty arrays. */
#define PD_ROOM(count) ((count) > 0 ? (count) : 1)

#if PD_SMALL
#define PD_MODEL PD_INLINE
#define PD_UNROLL_SMALL PD_UNROLL
#else
#define PD_MODEL PD_OUTLINE
#define PD_UNROLL_SMALL
#endif
/* For a loop over iterations or stages. Unrolled, such a loop would outgrow a CPU's cache of
 * decoded instructions. Rolled, its arrays could not stay in a GPU's registers. */
#if PD_LANES == 1 && !PD_IN_C
#define PD_UNROLL_ON_GPU PD_UNROLL_SMALL
#else
#define PD_UNROLL_ON_GPU PD_ROLLED
#endif
/* For a large part of a hot loop. A GPU must inline it to keep its operands in registers. A CPU has
 * too few for that, and its compiler does better on smaller functions. */
#if PD_LANES == 1 && !PD_IN_C
#define PD_OUTLINE_ON_CPU PD_INLINE
#else
#define PD_OUTLINE_ON_CPU PD_OUTLINE
#endif
#define PD_EACH_STAGE(i) \
    PD_UNROLL_ON_GPU     \
    for (int i = 0; i < PD_STAGES; i++)
#define PD_EACH_COORDINATE(k) \
    PD_UNROLL_SMALL           \
    for (int k = 0; k < PD_COORDINATES; k++)

/* Converts variable v of (q, p, ...) between its physical value and the kernels'. */
#define pd_reversed(v, value) \
    (PD_BACKWARD && (v) >= PD_COORDINATES && (v) < PD_STATES ? -(value) : (value))

/* A member's parameters: the inputs of the model that are constant throughout a step. */
typedef struct {
    real constants[PD_ROOM(PD_CONSTANTS)]; /* functions of the model's parameters alone */
    real mode[PD_ROOM(PD_SWITCHES)];       /* each switch's side, +1 or -1, or its floor */
    real turns[PD_COORDINATES];            /* whole turns taken out of each angle */
    real initial_energy;
#if PD_CONSTRAINTS
    real active_set[PD_CONSTRAINTS]; /* 1 for each constraint that is enforced, otherwise 0 */
#endif
} pd_params;

/* A configuration: q and t, with the values that stay valid while only the momenta change. */
typedef struct {
    real q[PD_COORDINATES], t;
    pd_double_word time; /* t before rounding, for the phase of a drive */
    real weight;         /* multiplies dq, dp, their derivatives and the quadratures */
    real sine[PD_COORDINATES], cosine[PD_COORDINATES];
    real cache[PD_ROOM(PD_CACHED)]; /* terms without p, such as the factors of M */
} pd_config;

#define PD_MODEL_FUNCTION(name) \
    void name(const pd_params *params, const pd_config *config, const real *p, real *out)

PD_MODEL PD_MODEL_FUNCTION(pd_model_cache); /* ignores p */
PD_MODEL PD_MODEL_FUNCTION(pd_model_dq);    /* only these five read the cache */
PD_MODEL PD_MODEL_FUNCTION(pd_model_dp);
PD_MODEL PD_MODEL_FUNCTION(pd_model_on_shell_dp);  /* dp without a term that is 0 where H = E */
PD_MODEL PD_MODEL_FUNCTION(pd_model_inverse_mass); /* M^-1 p */
PD_MODEL PD_MODEL_FUNCTION(pd_model_quadratures);  /* the rates of the time and the work */
PD_MODEL PD_MODEL_FUNCTION(pd_model_energy);
PD_MODEL PD_MODEL_FUNCTION(pd_model_event_functions);
PD_MODEL PD_MODEL_FUNCTION(pd_model_outputs);
PD_MODEL PD_MODEL_FUNCTION(pd_model_timed_switches); /* 1 for a switch that depends on t alone */
/* In: p, then a variation of (q, p). Out: the variation of (dq, dp). */
PD_MODEL PD_MODEL_FUNCTION(pd_model_tangent);
/* The Jacobian of the physical flow, times dt/dtau, column by column. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_jacobian);
/* In: p, then a variation of (q, p, t). Out: the variation of each switching function, then of each
 * gap. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_switching_variation);
/* In: p, then a variation of (q, p, t). Out: see frequencies.h. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_frequencies);
/* The rounding errors of dq, dp and the energy, in units of PD_EPSILON. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_rounding);

PD_MODEL PD_MODEL_FUNCTION(pd_model_at_node);
/* In: room for p, then the arguments. Out: the followed observables, then the size of each
 * integrand's terms before they cancel. It needs no configuration. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_from_arguments);
PD_MODEL PD_MODEL_FUNCTION(pd_model_at_report); /* the final and the sampled observables */

/* For each switch: a pd_switch_force of friction/reactions.h. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_switch_forces);

/* For each constraint: g, its partial derivative by t, and its gradient G. For a constraint
 * G dq/dt + a = 0 on the rates, these are 0, a and G. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_constraints);
/* In: p, then a variation of (q, p, t). Out: the variation of dg/dt for each constraint. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_rate_variation);
/* In: p, a variation of (q, p, t), and a multiplier x for each constraint. Out: the variation of G'
 * x at fixed x. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_force_variation);
/* In: the same. Out: the variation of each d2g/dt2 under the constraint force G' x, at fixed x. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_acceleration_variation);
/* For each contact: the size of its gap's terms before they cancel, and its restitution. */
PD_MODEL PD_MODEL_FUNCTION(pd_model_contacts);

#define PD_ARGUMENTS (PD_COORDINATES + PD_STATES + 1)

/* Lays out p and a variation of (q, p, t) as the functions above expect them. */
PD_INLINE void pd_pack_variation(const real *p, const real *change, real time, real *arguments)
{
    PD_EACH (k, PD_COORDINATES)
        arguments[k] = p[k];
    PD_EACH (v, PD_STATES)
        arguments[PD_COORDINATES + v] = change[v];
    arguments[PD_COORDINATES + PD_STATES] = time;
}

PD_INLINE real pd_dot_product(const real *a, const real *b, int count)
{
    real sum = a[0] * b[0];
    PD_EACH (i, count - 1)
        sum = pd_fma(a[i + 1], b[i + 1], sum);
    return sum;
}

/* The `if` of the expression language. math/ has the language's other functions. */
#define pd_if(x, above, below) pd_select((x) > 0, above, below)

/* w t less whole turns, for the angular frequency w = high + low. Rounding t or w would shift a
 * drive's phase by an amount that grows with t. */
PD_INLINE real pd_drive_phase(const pd_config *config, real high, real low)
{
    const pd_double_word phase = pd_dw_product(config->time.high, high, low);
    const real turns = pd_round(phase.high * (1 / PD_TWO_PI));
    const real rest =
        pd_fma(high + low, config->time.low, pd_fma(turns, -PD_TWO_PI_LOW, phase.low));
    return pd_fma(turns, -PD_TWO_PI, phase.high) + rest;
}

PD_INLINE void pd_config_set_time(pd_config *config, pd_double_word time)
{
    config->time = time;
    config->t = time.high + time.low;
}

/* Sets q and t, and computes the sines and cosines. Does not fill the cache. */
PD_INLINE void pd_config_set(pd_config *config, const real *q, pd_double_word time)
{
    pd_config_set_time(config, time);
    config->weight = PD_ONES;
    PD_EACH (k, PD_COORDINATES) {
        config->q[k] = q[k];
        if (PD_IN(PD_PERIODIC, k))
            pd_sincos(q[k], &config->sine[k], &config->cosine[k]);
        else if (PD_IN(PD_TRIG, k))
            pd_sincos_any(q[k], &config->sine[k], &config->cosine[k]);
    }
}

PD_INLINE void pd_fill_cache(const pd_params *params, pd_config *config)
{
    pd_model_cache(params, config, config->q, config->cache);
}

/* Taylor coefficients by power: the cosine's for even powers, and the sine's for odd powers. */
/* clang-format off */
PD_TABLE scalar pd_taylor[] = {
    1,                       1,
    PD_REAL(-1.0) / 2,       PD_REAL(-1.0) / 6,
    PD_REAL(1.0) / 24,       PD_REAL(1.0) / 120,
    PD_REAL(-1.0) / 720,     PD_REAL(-1.0) / 5040,
    PD_REAL(1.0) / 40320,    PD_REAL(1.0) / 362880,
    PD_REAL(-1.0) / 3628800};
/* clang-format on */

#define PD_TYPE real
#include "../math/rotation.h"
#undef PD_TYPE

/* Moves a configuration to a nearby q by incremental rotation, which is far cheaper than
 * pd_config_set. */
PD_INLINE void pd_config_rotate(pd_config *config, const real *q, int degree)
{
    PD_EACH (k, PD_COORDINATES) {
        if (PD_IN(PD_TRIG, k))
            pd_rotate(&config->sine[k], &config->cosine[k], q[k] - config->q[k], degree);
        config->q[k] = q[k];
    }
}

#endif
