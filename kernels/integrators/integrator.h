/* Selects the integration methods. A program has a method of constant step, the adaptive method, or
 * both, in which case a member may change from the first to the second. The host defines one of
 * PD_GAUSS, PD_TAO, PD_SPLITTING, PD_RK4 and PD_ADAPTIVE, and
 *
 *   PD_MAY_VARY    whether the adaptive method is there
 *   PD_ORDER       the method's order
 *   PD_STAGES      the number of Gauss nodes in a step, where event functions are evaluated
 *   PD_ITERATIONS  the fixed-point iterations of a Gauss step, or 0 to iterate to round-off
 *   PD_SINGLE_ITERATIONS, PD_CORRECTIONS   what takes their place in gauss_mixed.h; or 0
 *   PD_SEEKS_ATTRACTORS   whether only the motion's fate matters
 *   PD_AUTOMATIC   whether the step is chosen for each member
 *
 * Every method of constant step provides:
 *
 *   pd_first_step           steps from stepper->from, with no earlier step to predict from, and
 *                           sets the predictor error and the residual
 *   pd_next_steps           does the same for `size` steppers, each holding its previous step
 *   pd_method_substep       takes a trial substep over a fraction of the latest step
 *   PD_EVALUATIONS_PER_STEP the force evaluations in a step, if that number is fixed */
#ifndef PD_KERNELS_INTEGRATORS_INTEGRATOR_H
#define PD_KERNELS_INTEGRATORS_INTEGRATOR_H

/* The host expands a guarded #include once, at its first mention, whatever #if surrounds it. So the
 * files that the methods share must be included here, outside any #if. */
#include "adaptive_control.h"
#include "natural_units.h"

#if defined(PD_ADAPTIVE)
#define PD_EVALUATIONS_PER_STEP PD_PAIR_STAGES
#elif defined(PD_GAUSS)
#include "implicit.h"
#else
#include "explicit.h"
#endif

/* Hooks for a method that has variables of its own. Such a method defines all of these, and
 * may define pd_method_residual(point) for explicit.h. */
#ifndef pd_method_start
#define PD_REJECTION_FAILURE PD_STEP_TOO_LONG /* if the user's step is rejected */
#define pd_method_start(start, stepper) ((void)0)
#define pd_method_start_vectors(stepper) ((void)0)
#define pd_method_frequency_squared(stepper, others) (others) /* max(own, others) */
#endif

/* Takes a trial substep in the `active` lanes, each by its own method. */
PD_INLINE void pd_take_substep(const pd_stepper *stepper, real fraction, mask active,
                               pd_substep *substep)
{
    const mask varies = pd_varies(stepper);
#if PD_MAY_VARY
    if (pd_any(active & varies))
        pd_pair_substep(stepper, fraction, active & varies, substep);
#endif
#ifndef PD_ADAPTIVE
    if (pd_any(active & pd_not(varies)))
        pd_method_substep(stepper, fraction, active & pd_not(varies), substep);
#endif
}

/* The time since the latest step's start, at each of its nodes. */
PD_INLINE void pd_elapsed_at_nodes(const pd_stepper *stepper, real *elapsed)
{
    PD_EACH (i, PD_NODES)
        elapsed[i] = pd_nodes[i] * pd_step_duration(stepper);
#if PD_TRANSFORMED /* which only the Gauss method uses */
    const real *increment = stepper->increments.of[PD_CLOCK];
    pd_stage_sums(PD_ZEROS, increment, elapsed + 1);
    PD_EACH (i, PD_STAGES) /* the adaptive method keeps the sums themselves */
        elapsed[i + 1] = pd_select(pd_varies(stepper), increment[i], elapsed[i + 1]);
#endif
}

#endif
