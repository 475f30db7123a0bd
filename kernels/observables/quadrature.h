/* Integrates observables over a step.
 *
 * The step's inner nodes are those of Gauss's rule, which has the order of the Gauss method. That
 * rule serves an integrand that is as smooth as the motion. Any other, such as sqrt(abs(q')), is
 * integrated adaptively on the dense output, from one zero of its switching functions to the next.
 * Neither way changes the orbit. */
#ifndef PD_KERNELS_OBSERVABLES_QUADRATURE_H
#define PD_KERNELS_OBSERVABLES_QUADRATURE_H

#include "switching_points.h"

#if PD_INTEGRANDS

#define PD_EACH_INTEGRAND(j) \
    PD_UNROLL_SMALL          \
    for (int j = 0; j < PD_INTEGRANDS; j++)

/* Integrals over the step's fraction, of each integrand times dt/dtau, and of dt/dtau alone. Their
 * ratio is the mean over time. */
typedef struct {
    real of[PD_INTEGRANDS], of_clock;
} pd_quadrature;

/* The Chebyshev coefficients of a smooth function fall geometrically, and a rule of order 2 s errs
 * by about the one of that degree. So for an error of 100 times the tolerance, on the roughest
 * steps, that of degree d may be the power d / 2 s of it. */
PD_INLINE void pd_set_quadrature_bounds(real tolerance, pd_observer *observer)
{
    const real logarithm = pd_log(100 * tolerance) / (2 * PD_STAGES);
    PD_EACH (i, 2)
        observer->max_coefficient[i] = pd_exp((scalar)(PD_STAGES + i) * logarithm);
    observer->max_difference = pd_exp(pd_log(tolerance) * (PD_REAL(2.0) / 3));
}

/* ---- Gauss's rule on the nodes ---- */

PD_INLINE void pd_gauss_quadrature(const pd_stepper *stepper, pd_quadrature *sums)
{
    real weight[PD_STAGES];
    sums->of_clock = PD_ZEROS;
    PD_EACH (i, PD_STAGES) {
        weight[i] = pd_weights[i] * stepper->at_nodes[PD_CLOCK_AT_NODES][i + 1];
        sums->of_clock += weight[i];
    }
    PD_EACH_INTEGRAND(j)
    sums->of[j] = pd_dot_product(weight, stepper->at_nodes[j] + 1, PD_STAGES);
}

/* What errors in integrand j are relative to: its largest finite size at the nodes, or its mean so
 * far. */
PD_INLINE real pd_scale_of_integrand(const pd_stepper *stepper, int j)
{
    const real mean = stepper->observer.totals.integral[j] / stepper->to.y[PD_CLOCK];
    real scale = PD_ZEROS;
    PD_EACH (i, PD_NODES + 1) {
        const real size = pd_abs(i < PD_NODES ? stepper->at_nodes[j][i % PD_NODES] : mean);
        scale = pd_select(size < PD_INFINITY, pd_max(size, scale), scale);
    }
    return scale;
}

/* Whether Gauss's rule is not to be trusted for integrand j. */
PD_INLINE mask pd_is_rough(const pd_stepper *stepper, int j)
{
    pd_interpolant interpolant;
    pd_interpolate(stepper->at_nodes[j], &interpolant);
    const real scale = pd_scale_of_integrand(stepper, j);
    mask rough = PD_NO_LANES;
    PD_EACH (i, 2) {
        const int degree = PD_STAGES + i;
        const real coefficient = interpolant.difference[degree] / (scalar)(1 << (2 * degree - 1));
        rough |= pd_not(pd_abs(coefficient) <= stepper->observer.max_coefficient[i] * scale);
    }
    /* An integral that is NaN stays so. */
    return rough & (pd_abs(stepper->observer.totals.integral[j]) < PD_INFINITY);
}

/* ---- The adaptive rule ---- */

/* The Gauss-Kronrod pair of 7 and 15 points on [-1, 1], from an end to the middle: each node, and
 * its weight in the two rules (Piessens and others, QUADPACK, 1983). */
enum { PD_KRONROD_POINTS = 15, PD_MAX_SUBINTERVALS = 1024 };
PD_TABLE scalar pd_kronrod[][3] = {
    {PD_REAL(0.991455371120812639207), PD_REAL(0.022935322010529224964), 0},
    {PD_REAL(0.949107912342758524526), PD_REAL(0.063092092629978553291),
     PD_REAL(0.129484966168869693271)},
    {PD_REAL(0.864864423359769072790), PD_REAL(0.104790010322250183840), 0},
    {PD_REAL(0.741531185599394439864), PD_REAL(0.140653259715525918745),
     PD_REAL(0.279705391489276667901)},
    {PD_REAL(0.586087235467691130294), PD_REAL(0.169004726639267902827), 0},
    {PD_REAL(0.405845151377397166907), PD_REAL(0.190350578064785409913),
     PD_REAL(0.381830050505118944950)},
    {PD_REAL(0.207784955007898467601), PD_REAL(0.204432940075298892414), 0},
    {0, PD_REAL(0.209482141084727828013), PD_REAL(0.417959183673469387755)}};

/* Integrates from `low` to `high`, and sets each integrand's `difference` between the two rules,
 * less what rounding explains. The substitution x = (3 v - v^3) / 2 turns a square root's cusp at
 * either end into a smooth function. */
PD_INLINE void pd_kronrod_quadrature(const pd_stepper *stepper, const pd_dense_output *dense,
                                     real low, real high, pd_quadrature *sums, real *difference)
{
    const real radius = (high - low) / 2, middle = low + radius;
    const pd_quadrature none = {0};
    pd_observation seen;
    *sums = none;
    PD_EACH_INTEGRAND(j)
    difference[j] = PD_ZEROS;
    PD_ROLLED
    for (int i = 0; i < PD_KRONROD_POINTS; i++) {
        const int row = i / 2;
        const scalar v = i % 2 ? pd_kronrod[row][0] : -pd_kronrod[row][0];
        const real x = pd_fma(radius, v * (3 - v * v) / 2, middle);
        real weight = radius * (PD_REAL(1.5) * (1 - v * v));
        if (PD_TRANSFORMED)
            weight *= pd_value_of(&dense->clock, x);
        pd_observe_within(stepper, dense, x, &seen);
        sums->of_clock = pd_fma(pd_kronrod[row][1], weight, sums->of_clock);
        PD_EACH_INTEGRAND(j)
        {
            const real term = weight * seen.value[j];
            sums->of[j] = pd_fma(pd_kronrod[row][1], term, sums->of[j]);
            difference[j] = pd_fma(pd_kronrod[row][1] - pd_kronrod[row][2], term, difference[j]);
        }
    }
    pd_observe_within(stepper, dense, middle, &seen);
    PD_EACH_INTEGRAND(j)
    difference[j] = pd_abs(difference[j]) - 64 * PD_EPSILON * seen.magnitude[j] * sums->of_clock;
}

/* Goes through the part of the step in subintervals, and halves one whose two rules differ. The
 * finer rule's error is about the power 3/2 of that difference. An integral that does not converge
 * is NaN. The subintervals suit integrand `only`, or all of them if that is -1. */
PD_OUTLINE void pd_adaptive_quadrature(const pd_stepper *stepper, pd_step_part part, mask active,
                                       int only, pd_quadrature *sums)
{
    pd_dense_output dense;
    const pd_quadrature none = {0};
    real zeros[PD_ROOM(PD_OBSERVED_SWITCHES)], scale[PD_INTEGRANDS];
    real low = part.first, width = PD_ONES;
    pd_dense_output_of(stepper, &dense);
    *sums = none;
    for (int k = 0; k < PD_OBSERVED_SWITCHES; k++)
        zeros[k] = pd_splat(PD_REAL(-1.0));
    PD_EACH_INTEGRAND(j)
    scale[j] = pd_scale_of_integrand(stepper, j) * stepper->at_nodes[PD_CLOCK_AT_NODES][0];
    active &= low < part.last;
    for (int round = 0; round < PD_MAX_SUBINTERVALS && pd_any(active); round++) {
        const real high =
            pd_min(pd_first_switch(stepper, low, active, zeros), pd_min(low + width, part.last));
        const mask is_shortest = high - low < 64 * PD_EPSILON;
        pd_quadrature piece;
        real difference[PD_INTEGRANDS];
        mask accepted = active;
        pd_kronrod_quadrature(stepper, &dense, low, high, &piece, difference);
        PD_EACH_INTEGRAND(j)
        {
            /* In a bound relative to the whole step, a jump that no switching function shows would
             * pass long before its subinterval is short enough. */
            const real bound = stepper->observer.max_difference *
                               pd_fma(pd_max(high - low, stepper->observer.max_difference),
                                      scale[j], pd_abs(piece.of[j]));
            const mask fails =
                (difference[j] > bound) &
                (pd_abs(sums->of[j] + stepper->observer.totals.integral[j]) < PD_INFINITY);
            /* In the shortest subinterval a jump adds next to nothing, but a pole does. */
            const mask matters =
                difference[j] > 1024 * PD_EPSILON * (scale[j] + pd_abs(sums->of[j]));
            if (only >= 0 && j != only)
                continue;
            piece.of[j] = pd_select(fails & matters, PD_NAN, piece.of[j]);
            accepted &= pd_not(fails) | is_shortest;
        }
        PD_EACH_INTEGRAND(j)
        sums->of[j] += pd_select(accepted, piece.of[j], PD_REAL(0.0));
        sums->of_clock += pd_select(accepted, piece.of_clock, PD_REAL(0.0));
        width = pd_select(accepted, 2 * width, (high - low) / 2);
        low = pd_select(accepted, high, low);
        active &= low < part.last;
    }
    sums->of_clock = pd_select(active, PD_NAN, sums->of_clock);
}

/* Where an integral has just failed, another integrand's pole may be to blame. So in those lanes,
 * each is integrated again on subintervals of its own. */
PD_INLINE void pd_retry_separately(const pd_stepper *stepper, pd_step_part part, mask active,
                                   pd_quadrature *sums)
{
    const mask exhausted = pd_not(sums->of_clock > 0);
    sums->of_clock = pd_select(exhausted, PD_REAL(1.0), sums->of_clock);
    for (int j = 0; j < PD_INTEGRANDS; j++) {
        const mask retries = active & (exhausted | pd_not(pd_abs(sums->of[j]) < PD_INFINITY)) &
                             (pd_abs(stepper->observer.totals.integral[j]) < PD_INFINITY);
        if (!pd_any(retries))
            continue;
        pd_quadrature alone;
        pd_adaptive_quadrature(stepper, part, retries, j, &alone);
        sums->of[j] =
            pd_select(retries, alone.of[j] / alone.of_clock * sums->of_clock, sums->of[j]);
    }
}

/* ---- A step ---- */

/* Adds the integrals over a part of the step that takes `duration`, in the `active` lanes. */
PD_INLINE void pd_add_integrals(const pd_stepper *stepper, pd_step_part part, real duration,
                                mask active, pd_running_totals *totals)
{
    pd_quadrature sums;
    pd_gauss_quadrature(stepper, &sums);
    mask adapts = (part.first > 0) | (part.last < 1) | pd_may_any_switch(stepper);
    PD_EACH_INTEGRAND(j)
    adapts |= pd_is_rough(stepper, j);
    active &= part.first < part.last;
    if (pd_any(active & adapts)) {
        pd_quadrature adapted;
        pd_adaptive_quadrature(stepper, part, active & adapts, -1, &adapted);
        if (PD_INTEGRANDS > 1)
            pd_retry_separately(stepper, part, active & adapts, &adapted);
        PD_BLEND(adapts, &sums, &adapted);
    }
    const real factor = duration / sums.of_clock;
    PD_EACH_INTEGRAND(j)
    totals->integral[j] =
        pd_two_sum(totals->integral[j], pd_select(active, factor * sums.of[j], PD_REAL(0.0)),
                   &totals->carry[j]);
}

#endif

#endif
