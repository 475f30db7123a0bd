/* Resolves one instant at which contacts touch: applies the impact law, and chooses the contacts
 * that persist.
 *
 * The impact law works in rounds. An LCP gives the impulses that would just stop all closing
 * contacts together, and each contact applies (1 + e) times its own, where e is its restitution. If
 * that would add energy, all use the least e among them. If a touching contact is then closing,
 * another round follows, as it would if the contacts were a tiny distance apart. Rounds that do not
 * end are an inelastic collapse, so the last round has e = 0 for all touching contacts.
 * friction/stick_slip.h has a round's law for contacts with friction. */
#ifndef PD_KERNELS_EVENTS_IMPACT_H
#define PD_KERNELS_EVENTS_IMPACT_H

#include "../constraints/tangent.h"
#include "../friction/stick_slip.h"
#include "saltation.h"

#if PD_CONTACTS

#define PD_MAX_IMPACT_ROUNDS 64
/* dg/dt counts as 0 within this many rounding errors. */
#define PD_RATE_ROUNDINGS 16
/* In rounding errors of a gap: the distance within which a contact touches, and the height of the
 * lowest rebound that is integrated. */
#define PD_TOUCH 8
#define PD_MIN_REBOUND 64
/* PD_TOUCH for an active contact, whose gap exceeds this only if a switch has moved the wall. */
#define PD_ACTIVE_TOUCH (PD_SINGLE ? PD_REAL(0x1p10) : PD_REAL(0x1p24))
/* A rebound that would last less than this fraction of the step is not integrated either. */
#define PD_SHORTEST_FLIGHT (PD_SINGLE ? PD_REAL(0x1p-12) : PD_REAL(0x1p-30))

/* The contacts at one instant. Arrays are indexed by constraint; `rate` is dg/dt, and a noise is an
 * estimate of rounding error. */
typedef struct {
    pd_constraint_eval eval;
    real restitution[PD_CONSTRAINTS], touching[PD_CONSTRAINTS];
    real rate[PD_CONSTRAINTS], impulse[PD_CONSTRAINTS];
    real gap_noise[PD_CONSTRAINTS], rate_noise[PD_CONSTRAINTS];
    mask jammed;     /* no impulses or forces could be found */
    mask not_smooth; /* the impact map is not differentiable: restitutions are unequal */
} pd_contact_set;

PD_INLINE void pd_update_rates(const pd_point *point, pd_contact_set *contacts)
{
    real v[PD_COORDINATES];
    pd_constraint_rates(&contacts->eval, point->y + PD_COORDINATES, v, contacts->rate);
    PD_EACH_CONSTRAINT (r) {
        const pd_constraint_row *g = &contacts->eval.g[r];
        const real size = pd_abs_dot(g, v) + pd_abs(g->partial_t);
        contacts->rate_noise[r] =
            pd_max(PD_RATE_ROUNDINGS * PD_EPSILON * size, contacts->rate_noise[r]);
    }
}

/* Finds the contacts that touch at stepper->from. Constraint number `struck` always counts as
 * touching. */
PD_OUTLINE void pd_detect_contacts(const pd_stepper *stepper, real struck, pd_contact_set *contacts)
{
    const pd_point *point = &stepper->from;
    real properties[PD_CONTACTS][2];
    pd_eval_at_point(&stepper->params, point, &contacts->eval);
    pd_model_contacts(&stepper->params, &contacts->eval.config, point->y, (real *)properties);
    PD_EACH_CONSTRAINT (r)
        contacts->impulse[r] = contacts->rate_noise[r] = PD_ZEROS;
    pd_update_rates(point, contacts);
    PD_EACH_CONTACT (r) {
        const pd_constraint_row *g = &contacts->eval.g[r];
        const real size = properties[r - PD_BILATERAL][0] + pd_abs_dot(g, point->y) +
                          pd_abs(g->partial_t * point->y[PD_CLOCK]);
        const real of_last_step = stepper->step * contacts->rate_noise[r] / PD_RATE_ROUNDINGS;
        contacts->gap_noise[r] = pd_fma(PD_EPSILON, size, PD_TINY) + of_last_step;
        contacts->restitution[r] = properties[r - PD_BILATERAL][1];
        const real tolerance =
            pd_select(stepper->params.active_set[r] > 0, PD_ACTIVE_TOUCH, (scalar)PD_TOUCH);
        contacts->touching[r] =
            pd_flag((g->value <= tolerance * contacts->gap_noise[r]) | (struck == (scalar)r));
    }
    contacts->jammed = contacts->not_smooth = PD_NO_LANES;
}

/* p += G' x in the `active` lanes, where x holds the impulses of the `chosen` constraints. Tangent
 * vectors get the variation of the impulse, and the change of energy is counted as work. */
PD_OUTLINE void pd_apply_impulse(pd_contact_set *contacts, const real *chosen, const real *x,
                                 real restitution, const pd_saltation *saltation, mask active,
                                 pd_point *point)
{
    const pd_constraint_eval *eval = &contacts->eval;
    pd_point after = *point;
    real force[PD_COORDINATES], v[PD_COORDINATES], rate[PD_CONSTRAINTS];
    pd_constraint_force(eval, x, force);
    PD_EACH (k, PD_COORDINATES)
        pd_point_add(point, PD_COORDINATES + k, force[k], &after);
    pd_constraint_rates(eval, after.y + PD_COORDINATES, v, rate);
    PD_EACH_CONSTRAINT (r) {
        const real speed = (contacts->rate[r] + rate[r]) / 2 - eval->g[r].partial_t;
        pd_point_add(&after, PD_WORK, pd_select(x[r] == 0, x[r], x[r] * speed), &after);
    }
#if PD_VECTORS
    pd_delassus delassus;
    pd_factorise(eval, chosen, &delassus);
    const pd_impulse impulse = {
        eval, &delassus, x, point->y + PD_COORDINATES, after.y + PD_COORDINATES, restitution};
    for (int j = 0; j < PD_VECTORS; j++) {
        real change[PD_STATES];
        PD_EACH (i, PD_STATES)
            change[i] = pd_fma(-saltation->lead[j], saltation->flow[i], point->vector[j][i]);
        pd_impulse_variation(&impulse, change, -saltation->lead[j], force);
        pd_add_to(after.vector[j] + PD_COORDINATES, force);
    }
#endif
    PD_BLEND(active, point, &after);
    pd_update_rates(point, contacts);
}

/* x = (1 + e) stopping for each contact, where e is `least`, or the contact's own restitution if
 * `least` is negative. Adds the bilateral constraints' reactions to x. Returns the energy that the
 * contacts' impulses would add. */
PD_OUTLINE real pd_restitute(const pd_contact_set *contacts, const real *stopping, real least,
                             real *x)
{
    const pd_constraint_eval *eval = &contacts->eval;
    real v[PD_COORDINATES];
    PD_EACH_CONSTRAINT (r)
        x[r] = r < PD_BILATERAL
                   ? PD_ZEROS
                   : (1 + pd_select(least < 0, contacts->restitution[r], least)) * stopping[r];
    if (PD_BILATERAL > 0) {
        real excess[PD_CONSTRAINTS], reaction[PD_CONSTRAINTS];
        pd_delassus delassus;
        pd_bilateral_set(excess);
        pd_factorise(eval, excess, &delassus);
        pd_response(eval, x, v);
        PD_EACH_CONSTRAINT (r)
            excess[r] = contacts->rate[r] + pd_gradient_dot(&eval->g[r], v);
        pd_solve_multipliers(&delassus, excess, reaction);
        PD_EACH_CONSTRAINT (r)
            x[r] += reaction[r];
    }
    pd_response(eval, x, v);
    real gain = PD_ZEROS;
    PD_EACH_CONTACT (r) {
        const real mean_rate = contacts->rate[r] + pd_gradient_dot(&eval->g[r], v) / 2;
        gain = pd_select(x[r] == 0, gain, pd_fma(x[r], mean_rate, gain));
    }
    return gain;
}

/* One round of the impact law. Returns the lanes that had a closing contact. */
PD_INLINE mask pd_impact_round(pd_contact_set *contacts, int is_last, const pd_saltation *saltation,
                               mask active, pd_point *point)
{
    real closing[PD_CONSTRAINTS], chosen[PD_CONSTRAINTS];
    mask any_closing = PD_NO_LANES;
    pd_bilateral_set(chosen);
    PD_EACH_CONTACT (r) {
        chosen[r] = closing[r] = pd_select(contacts->rate[r] < -contacts->rate_noise[r],
                                           contacts->touching[r], PD_REAL(0.0));
        any_closing |= closing[r] > 0;
    }
    active &= any_closing;
    if (!pd_any(active))
        return active;

#if PD_HAS_SLIPS
    const real plastic[PD_CONSTRAINTS] = {0};
    contacts->jammed |= pd_impact_with_friction(
        contacts->eval.params, is_last ? contacts->touching : closing,
        is_last ? plastic : contacts->restitution, active, point, contacts->impulse);
    pd_update_rates(point, contacts);
#else
    real stopping[PD_CONSTRAINTS], x[PD_CONSTRAINTS];
    contacts->jammed |=
        active & pd_solve_lcp(&contacts->eval, is_last ? contacts->touching : closing,
                              contacts->rate, contacts->rate_noise, chosen, stopping);
    real least = pd_splat((scalar)!is_last), most = PD_ZEROS;
    PD_EACH_CONTACT (r) {
        least = pd_select(chosen[r] > 0, pd_min(contacts->restitution[r], least), least);
        most = pd_select(chosen[r] > 0, pd_max(contacts->restitution[r], most), most);
    }
    const mask differ = is_last ? PD_NO_LANES : least < most;
    const real own = pd_splat(PD_REAL(-1.0));
    const mask gains =
        differ & (pd_restitute(contacts, stopping, pd_select(differ, own, least), x) > 0);
    if (pd_any(gains))
        pd_restitute(contacts, stopping, pd_select(differ & pd_not(gains), own, least), x);
    contacts->not_smooth |= active & differ;
    pd_apply_impulse(contacts, chosen, x, least, saltation, active, point);
    PD_EACH_CONSTRAINT (r)
        contacts->impulse[r] += pd_select(active, x[r], PD_REAL(0.0));
#endif
    return active;
}

/* Applies the impact law until no touching contact is closing. */
PD_OUTLINE void pd_resolve_impact(pd_contact_set *contacts, const pd_saltation *saltation,
                                  mask active, pd_point *point)
{
    for (int round = 0; round <= PD_MAX_IMPACT_ROUNDS && pd_any(active); round++)
        active = pd_impact_round(contacts, round == PD_MAX_IMPACT_ROUNDS, saltation, active, point);
}

/* Whether a contact separates too slowly, against an acceleration of this size, for the rebound to
 * be told from rest. The rebound has the height speed^2 / (2 acceleration) and lasts 2 speed /
 * acceleration. */
PD_INLINE mask pd_is_slow(const pd_contact_set *contacts, int r, real acceleration, real step)
{
    const real speed = pd_abs(contacts->rate[r]);
    return (speed <= contacts->rate_noise[r]) |
           (speed * speed <= 2 * PD_MIN_REBOUND * acceleration * contacts->gap_noise[r]) |
           (2 * speed <= PD_SHORTEST_FLIGHT * acceleration * step);
}

/* Flags the touching contacts that are slow enough to persist, except number `released`. Also sets
 * each d2g/dt2 without the constraints' forces, and its noise. */
PD_INLINE void pd_find_slow_contacts(const pd_contact_set *contacts, real released,
                                     const pd_stepper *stepper, real *slow, real *acceleration,
                                     real *noise)
{
    const pd_constraint_eval *eval = &contacts->eval;
    real flow[PD_STATES], free_acceleration[PD_COORDINATES];
    pd_free_flow(eval, stepper->from.y + PD_COORDINATES, flow, acceleration);
    pd_inverse_mass_times(eval, flow + PD_COORDINATES, free_acceleration);
    PD_EACH_CONTACT (r) {
        /* The size counts the terms before they cancel: two bodies with the same free acceleration
         * are still pressed together if a third supports one of them. */
        const real size = pd_abs(acceleration[r]) + pd_abs_dot(&eval->g[r], free_acceleration);
        const mask may_persist =
            pd_is_slow(contacts, r, size, stepper->step) & (released != (scalar)r);
        slow[r] = pd_select(may_persist, contacts->touching[r], PD_REAL(0.0));
        noise[r] = 64 * PD_EPSILON * size;
    }
}

/* Chooses the active set, by the LCP for the forces of the slow contacts. A plastic impulse then
 * sets dg/dt = 0 on the active set. `reached` is as for pd_choose_stick_or_slip. Returns the
 * failure, or 0. */
PD_OUTLINE real pd_choose_active_set(pd_contact_set *contacts, real released, real reached,
                                     const pd_saltation *saltation, pd_stepper *stepper)
{
    real acceleration[PD_CONSTRAINTS], noise[PD_CONSTRAINTS], slow[PD_CONSTRAINTS];
    pd_find_slow_contacts(contacts, released, stepper, slow, acceleration, noise);
#if PD_FRICTION
    return pd_choose_stick_or_slip(slow, reached, stepper);
#else
    const pd_constraint_eval *eval = &contacts->eval;
    real *active_set = stepper->params.active_set, x[PD_CONSTRAINTS];
    PD_EACH_CONTACT (r)
        active_set[r] *= slow[r];
    const real failure =
        PD_JAMMED * pd_flag(pd_solve_lcp(eval, slow, acceleration, noise, active_set, x));

    mask persistent = PD_NO_LANES;
    PD_EACH_CONTACT (r)
        persistent |= active_set[r] > 0;
    if (!pd_any(persistent))
        return failure;
    pd_delassus delassus;
    pd_factorise(eval, active_set, &delassus);
    pd_solve_multipliers(&delassus, contacts->rate, x);
    pd_apply_impulse(contacts, active_set, x, PD_ZEROS, saltation, persistent, &stepper->from);
    return failure;
#endif
}

/* An active contact's event is its force turning negative, and any other contact's is its gap
 * turning negative. A touching gap is 0 only up to rounding, of either sign, so its threshold is
 * put below that noise. */
PD_INLINE void pd_set_contact_thresholds(const pd_contact_set *contacts, pd_stepper *stepper)
{
    PD_EACH_CONTACT (r) {
        pd_event_function *function = &stepper->events[PD_GAP_FUNCTION(r)];
        const real below = pd_min(contacts->eval.g[r].value, PD_ZEROS) - 4 * contacts->gap_noise[r];
        const mask lowered = (contacts->touching[r] > 0) & (stepper->params.active_set[r] == 0);
        function->low = pd_select(lowered, below, PD_REAL(0.0));
        function->high = pd_splat(PD_INFINITY);
    }
}

#endif

#endif
