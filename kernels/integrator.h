/* Chooses the integrator. The host defines one of PD_GAUSS, PD_TAO, PD_SPLITTING and PD_RK4, and
 *
 *   PD_ORDER       the method's order
 *   PD_STAGES      at how many Gauss nodes inside a step the watched values are known
 *   PD_SWEEPS      how many sweeps a Gauss step takes, or 0 to sweep until nothing improves
 *   PD_AUTOMATIC   whether the step is chosen, and so watched, by the monitor
 *
 * Each offers:
 *
 *   pd_first_step(motion)       steps from motion->from, and sets the roughness and the residual
 *   pd_next_steps(crew, size)   likewise for each, whose slopes are those of the step before
 *   pd_side_step(motion, fraction, active, side)
 *   pd_elapsed_at_nodes(motion, elapsed)
 *   PD_EVALUATIONS_PER_STEP */
#ifndef PD_KERNELS_INTEGRATOR_H
#define PD_KERNELS_INTEGRATOR_H

/* The kernel assembler includes each file once, at its first mention, whatever #if surrounds that.
 * So what the methods share comes first. */
#include "integrators/gauss_tables.h"
#include "integrators/jacobian.h"
#include "limits/variation.h"
#include "monitor.h"
#include "observers/stretch.h"

#ifdef PD_GAUSS
#include "integrators/implicit.h"
#else
#include "integrators/explicit.h"
#endif

#endif
