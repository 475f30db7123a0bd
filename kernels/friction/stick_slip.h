/* Decides which contacts are active, and which switches stick or slide, at an impact or another
 * discontinuity of a model with dry friction. reactions.h describes the rows.
 *
 * This is a linear complementarity problem, in forces or in impulses. Each round changes the state
 * of one row that breaks its condition. With sliding friction there may be no solution: that is
 * Painleve's paradox. */
#ifndef PD_KERNELS_FRICTION_STICK_SLIP_H
#define PD_KERNELS_FRICTION_STICK_SLIP_H

#include "../integrators/stepper.h"
#include "../status.h"

#if PD_FRICTION

/* What counts as 0, relative to the size of the terms. It leaves room for a poor condition. */
#define PD_ROW_NOISE (PD_SINGLE ? PD_REAL(0x1p-17) : PD_REAL(0x1p-42))
/* A slip that would end within this fraction of a step is not integrated. */
#define PD_SHORTEST_SLIP (PD_SINGLE ? PD_REAL(0x1p-12) : PD_REAL(0x1p-30))
enum { PD_ORDERLY_ROUNDS = 16 + PD_ROWS, PD_ROUNDS_OF_A_GUESS = 8, PD_GUESSES = 64 };

typedef struct {
    int is_impact;          /* whether the multipliers are impulses, and not forces */
    real eligible[PD_ROWS]; /* 1 for each row whose state may change */
    real given[PD_ROWS];    /* in an impact: normal impulses that are known already */

    real x[PD_ROWS], change[PD_STATES]; /* the multipliers; the flow, or the state's jump */
    real left[PD_ROWS], noise[PD_ROWS]; /* du/dt, or u after the impact; and its error */
    real has_tried_both[PD_SWITCHES];   /* sides of the switch */
} pd_stick_slip;

/* Sets `noise` from the sizes of the terms in a change of the state. */
PD_INLINE void pd_find_row_noise(const pd_rows *rows, const real *size, real *noise)
{
    PD_ROLLED
    for (int v = 0; v < PD_STATES; v++) {
        real change[PD_STATES], variation[PD_ROWS];
        PD_EACH (w, PD_STATES)
            change[w] = w == v ? size[v] : PD_ZEROS;
        pd_vary_rows(rows, change, PD_ZEROS, variation);
        for (int i = 0; i < PD_ROWS; i++)
            noise[i] = pd_fma(PD_ROW_NOISE, pd_abs(variation[i]), noise[i]);
    }
}

/* Solves the problem's equations for the present state of the rows. */
PD_OUTLINE void pd_try_rows(const pd_rows *rows, pd_stick_slip *problem)
{
    real excess[PD_ROWS], reaction[PD_STATES], size[PD_STATES], *change = problem->change;
    if (problem->is_impact)
        pd_reaction(rows, problem->given, change, size);
    else
        pd_free_rates(rows, change);
    pd_vary_rows(rows, change, pd_splat((scalar)!problem->is_impact), excess);
    pd_row_velocities(rows, problem->left);
    for (int i = 0; i < PD_ROWS; i++) {
        excess[i] += problem->is_impact ? problem->left[i] : PD_ZEROS;
        problem->noise[i] = PD_ROW_NOISE * pd_abs(excess[i]);
    }
    pd_solve_held_rows(rows, excess, 0, problem->x);
    pd_reaction(rows, problem->x, reaction, size);
    PD_EACH (v, PD_STATES)
        size[v] += pd_abs(change[v]);
    PD_EACH (k, PD_COORDINATES)
        size[PD_COORDINATES + k] += problem->is_impact ? pd_abs(rows->p[k]) : PD_ZEROS;
    pd_find_row_noise(rows, size, problem->noise);
    pd_vary_rows(rows, reaction, PD_ZEROS, problem->left);
    for (int i = 0; i < PD_ROWS; i++)
        problem->left[i] += excess[i];
    PD_EACH (v, PD_STATES)
        change[v] += reaction[v];
    pd_solve_held_rows(rows, excess, problem->noise, problem->x);
}

/* Corrects the mode of switch j in the `free` lanes where it breaks its condition, and returns
 * those. A switch in the flow sticks only if both its sides lead back to it. */
PD_INLINE mask pd_correct_switch(const pd_rows *rows, int j, mask free, pd_stick_slip *problem,
                                 pd_params *params)
{
    const int i = PD_ROW_OF_SWITCH(j), r = PD_CONTACT_OF(j);
    real normal[PD_ROWS], low, high, *mode = &params->mode[j];
    normal[r] = pd_max(problem->x[r], PD_ZEROS) + problem->given[r];
    pd_sticking_bounds(rows, j, normal, &low, &high);
    free &= problem->eligible[i] > 0;
    if (PD_IS_SLIP(j))
        free &= pd_is_held(params, r) | (problem->given[r] > 0);
    const mask breaks = free & (*mode == 0) & ((problem->x[i] < low) | (problem->x[i] > high));
    const mask returns = free & (*mode * problem->left[i] < -problem->noise[i]);
    const mask sticks = PD_IS_SLIP(j) ? PD_ALL_LANES : problem->has_tried_both[j] > 0;
    *mode = pd_select(returns, pd_select(sticks, PD_REAL(0.0), -*mode), *mode);
    *mode = pd_select(breaks, pd_select(problem->x[i] > high, PD_REAL(-1.0), PD_REAL(1.0)), *mode);
    problem->has_tried_both[j] += pd_flag(returns | breaks);
    return breaks | returns;
}

#if PD_CONTACTS
/* Makes the slip of contact r slide, in the lanes where it sticks but the contact bears no load. */
PD_INLINE void pd_free_slip(int r, mask unloaded, pd_params *params)
{
    if (!PD_HAS_SLIPS)
        return;
    real *mode = &params->mode[PD_SLIP_OF(r)];
    *mode = pd_select(unloaded & (*mode == 0), PD_REAL(1.0), *mode);
}

/* As pd_correct_switch. A contact that would pull may yet push once it slides, so its slip comes
 * first. */
PD_INLINE mask pd_correct_contact(const pd_rows *rows, int r, mask free, pd_stick_slip *problem,
                                  pd_params *params)
{
    const mask slips =
        PD_HAS_SLIPS ? pd_correct_switch(rows, PD_SLIP_OF(r), free, problem, params) : PD_NO_LANES;
    const mask is_active = pd_is_held(params, r);
    free &= pd_not(slips) & (problem->eligible[r] > 0);
    const mask pulls = free & is_active & (problem->x[r] < 0);
    const mask closes = free & pd_not(is_active) & (problem->left[r] < -problem->noise[r]);
    params->active_set[r] += pd_flag(closes) - pd_flag(pulls);
    pd_free_slip(r, pulls, params);
    return slips | pulls | closes;
}
#endif

/* Gives the eligible contacts and slips a state that is picked by the bits of `seed`. */
PD_INLINE void pd_guess_contacts(const pd_stick_slip *problem, unsigned seed, mask active,
                                 pd_params *params)
{
#if PD_HAS_SLIPS
    PD_EACH_CONTACT (r) {
        const int j = PD_SLIP_OF(r);
        seed = (seed ^ seed >> 15) * 2654435761U + 1;
        params->active_set[r] = pd_select(active & (problem->eligible[r] > 0),
                                          (scalar)(seed >> 30 != 0), params->active_set[r]);
        params->mode[j] = pd_select(active & (problem->eligible[PD_ROW_OF_SWITCH(j)] > 0),
                                    (scalar)((int)((seed >> 16) % 3) - 1), params->mode[j]);
        pd_free_slip(r, active & (params->active_set[r] + problem->given[r] == 0), params);
    }
#endif
}

/* Solves the problem at `point`, in the `active` lanes. The active set and the modes in `params`
 * enter as a guess. Returns the lanes that found no solution.
 *
 * Each round corrects the first row that is wrong, as in Murty's method. Without a symmetric matrix
 * that can cycle, so the later rounds begin again from other guesses. */
PD_OUTLINE mask pd_solve_stick_slip(const pd_point *point, mask active, pd_stick_slip *problem,
                                    pd_params *params, pd_rows *rows)
{
    pd_config config;
    pd_config_at(point, &config);
    for (int j = 0; j < PD_SWITCHES; j++)
        problem->has_tried_both[j] = PD_ZEROS;
    for (int round = 0; round < PD_ORDERLY_ROUNDS + PD_GUESSES * PD_ROUNDS_OF_A_GUESS; round++) {
        if (round >= PD_ORDERLY_ROUNDS && round % PD_ROUNDS_OF_A_GUESS == 0)
            pd_guess_contacts(problem, (unsigned)round * 2246822519U, active, params);
        pd_evaluate_rows(params, &config, point->y + PD_COORDINATES, rows);
        pd_try_rows(rows, problem);
        mask changed = PD_NO_LANES;
        PD_ROLLED
        for (int i = 0; i < PD_ROWS; i++) {
            const int j = i - PD_CONSTRAINTS;
            if (j >= 0 && PD_IN(PD_STICKY, j) && !PD_IS_SLIP(j))
                changed |= pd_correct_switch(rows, j, active & pd_not(changed), problem, params);
#if PD_CONTACTS
            if (j < 0 && i >= PD_BILATERAL)
                changed |= pd_correct_contact(rows, i, active & pd_not(changed), problem, params);
#endif
        }
        active = changed;
        if (!pd_any(active))
            break;
    }
    return active;
}

/* Adds a jump to the state in the `active` lanes, and its change of the energy to the work. */
PD_OUTLINE void pd_add_jump(const pd_rows *rows, const real *change, mask active, pd_point *point)
{
    pd_point after = *point;
    real before[PD_COORDINATES], v[PD_COORDINATES];
    PD_EACH (i, PD_STATES)
        pd_point_add(point, i, change[i], &after);
    pd_model_dq(rows->params, &rows->config, rows->p, before);
    pd_model_dq(rows->params, &rows->config, after.y + PD_COORDINATES, v);
    PD_EACH (k, PD_COORDINATES)
        v[k] = (v[k] + before[k]) / 2;
    if (PD_HAS_WORK)
        pd_point_add(point, PD_WORK, pd_dot_product(change + PD_COORDINATES, v, PD_COORDINATES),
                     &after);
    PD_BLEND(active, point, &after);
}

/* Sets u = 0 on the held rows of a point where it nearly is. */
PD_OUTLINE void pd_project_onto_rows(const pd_params *params, pd_point *point)
{
    const mask holds = pd_holds_any(params, PD_BILATERAL);
    if (!pd_any(holds))
        return;
    pd_config config;
    pd_rows rows;
    real u[PD_ROWS], x[PD_ROWS], change[PD_STATES], unused[PD_STATES];
    pd_config_at(point, &config);
    pd_evaluate_rows(params, &config, point->y + PD_COORDINATES, &rows);
    pd_row_velocities(&rows, u);
    pd_solve_held_rows(&rows, u, 0, x);
    pd_reaction(&rows, x, change, unused);
    pd_add_jump(&rows, change, holds, point);
}

/* A held switch's event is its margin turning negative, and any other's is its function changing
 * sign. Either may start at 0, with noise, so its threshold is put beyond that. The slip of a
 * contact that bears no friction has no event. */
PD_INLINE void pd_set_sticking_thresholds(const pd_rows *rows, const pd_stick_slip *problem,
                                          const real *noise, pd_stepper *stepper)
{
    real u[PD_ROWS];
    pd_row_velocities(rows, u);
    for (int j = 0; j < PD_SWITCHES; j++) {
        if (!PD_IN(PD_STICKY, j))
            continue;
        const int i = PD_ROW_OF_SWITCH(j);
        const real mode = stepper->params.mode[j];
        real low, high;
        pd_sticking_bounds(rows, j, problem->x, &low, &high);
        const real beyond = pd_select(
            mode == 0, pd_fma(PD_ROW_NOISE * (high - low), high - low, PD_TINY), noise[j]);
        const real value =
            pd_select(mode == 0, pd_sticking_margin(rows, j, problem->x), mode * u[i]);
        real bound =
            pd_select(problem->eligible[i] > 0, pd_min(value, PD_ZEROS) - beyond, PD_REAL(0.0));
        if (PD_IS_SLIP(j))
            bound = pd_select(pd_is_held(&stepper->params, PD_CONTACT_OF(j)) &
                                  (rows->of[j].friction > 0),
                              bound, -PD_INFINITY);
        stepper->events[PD_EVENTS + j].low = pd_select(mode < 0, -PD_INFINITY, bound);
        stepper->events[PD_EVENTS + j].high = pd_select(mode < 0, -bound, PD_INFINITY);
    }
}

/* One try of pd_choose_stick_or_slip. Sets `upset` to the lanes in which a switch is then not on
 * its mode's side. */
PD_OUTLINE real pd_try_stick_or_slip(const real *slow, real reached, pd_stepper *stepper,
                                     mask *upset)
{
    pd_params *params = &stepper->params;
    pd_stick_slip problem = {0};
    pd_config config;
    pd_rows rows;
    real u[PD_ROWS], noise[PD_SWITCHES];
    pd_config_at(&stepper->from, &config);
    /* The noise is that of the forces as they would be if every slow contact stuck. */
    pd_params loaded = *params;
#if PD_HAS_SLIPS
    PD_EACH_CONTACT (r) {
        loaded.active_set[r] = slow[r];
        loaded.mode[PD_SLIP_OF(r)] = 1 - slow[r];
    }
#endif
    pd_evaluate_rows(&loaded, &config, stepper->from.y + PD_COORDINATES, &rows);
    pd_try_rows(&rows, &problem);
    pd_row_velocities(&rows, u);
    mask slides = PD_NO_LANES;
    real rebound = PD_ZEROS; /* the fastest that is to be dropped, with the slips of its size */
    PD_EACH_CONTACT (r)
        rebound = pd_select(slow[r] > 0, pd_max(pd_abs(u[r]), rebound), rebound);
    for (int j = 0; j < PD_SWITCHES; j++) {
        if (!PD_IN(PD_STICKY, j))
            continue;
        const int i = PD_ROW_OF_SWITCH(j);
        noise[j] = pd_fma(16 * PD_EPSILON, rows.of[j].size,
                          pd_fma(stepper->step / 16, problem.noise[i], PD_TINY));
        const mask has_friction = PD_IS_SLIP(j) ? rows.of[j].friction > 0 : PD_ALL_LANES;
        /* A body that rocks to rest has ever more and shorter slips, as it has impacts. */
        const real brief =
            PD_IS_SLIP(j)
                ? PD_SHORTEST_SLIP / PD_ROW_NOISE * stepper->step * problem.noise[i] + 16 * rebound
                : PD_ZEROS;
        const mask is_slow =
            has_friction & ((pd_abs(u[i]) <= pd_fma(PD_REAL(4.0), noise[j], brief)) |
                            (reached == (scalar)(PD_EVENTS + j)));
        problem.eligible[i] = pd_flag(is_slow);
        params->mode[j] = pd_select(is_slow, PD_IS_SLIP(j) ? PD_ZEROS : params->mode[j],
                                    pd_select(u[i] > 0, PD_REAL(1.0), PD_REAL(-1.0)));
        if (PD_IS_SLIP(j))
            slides |= has_friction & pd_not(is_slow) & (slow[PD_CONTACT_OF(j)] > 0);
    }
#if PD_CONTACTS
    PD_EACH_CONTACT (r) {
        problem.eligible[r] = slow[r];
        if (PD_HAS_SLIPS) /* the first guess is that a contact at rest sticks */
            params->active_set[r] =
                pd_max(problem.eligible[PD_ROW_OF_SWITCH(PD_SLIP_OF(r))], params->active_set[r]);
        params->active_set[r] *= slow[r];
        pd_free_slip(r, params->active_set[r] == 0, params);
    }
#endif
    const mask unsolved =
        pd_solve_stick_slip(&stepper->from, PD_ALL_LANES, &problem, params, &rows);
    /* A slow slip ends here even if its friction is at its bound, or two such could cancel. */
    loaded = *params;
    for (int j = 0; j < PD_SWITCHES; j++)
        if (PD_IS_SLIP(j))
            loaded.mode[j] = pd_select((problem.eligible[PD_ROW_OF_SWITCH(j)] > 0) &
                                           pd_is_held(params, PD_CONTACT_OF(j)),
                                       PD_REAL(0.0), loaded.mode[j]);
    pd_project_onto_rows(&loaded, &stepper->from);
    pd_config_at(&stepper->from, &config);
    pd_forces_at(params, &config, stepper->from.y + PD_COORDINATES, &rows, problem.x);
    pd_set_sticking_thresholds(&rows, &problem, noise, stepper);
    pd_row_velocities(&rows, u);
    *upset = PD_NO_LANES;
    for (int j = 0; j < PD_SWITCHES; j++) {
        const real value = u[PD_ROW_OF_SWITCH(j)];
        const real beyond =
            pd_select(params->mode[j] == 0, pd_abs(value), -params->mode[j] * value);
        if (PD_IN(PD_STICKY, j))
            *upset |= (beyond > 4 * noise[j]) &
                      (PD_IS_SLIP(j) ? pd_is_held(params, PD_CONTACT_OF(j)) : PD_ALL_LANES);
    }
    const real cause =
        pd_select(slides, (scalar)PD_PAINLEVE, (scalar)(PD_CONTACTS ? PD_JAMMED : PD_STICKING));
    return pd_select(unsolved, cause, PD_REAL(0.0));
}

/* Chooses the active set and the modes at stepper->from. `slow` flags the contacts that may
 * persist, and event function number `reached` has just come to 0. Returns the failure, or 0.
 *
 * The small impulses that then bring the held rows to rest may reverse a slow slip, which calls for
 * another choice. */
PD_OUTLINE real pd_choose_stick_or_slip(const real *slow, real reached, pd_stepper *stepper)
{
    real failure = PD_ZEROS;
    mask again = PD_ALL_LANES, upset;
    PD_ROLLED
    for (int pass = 0; pass < 4 && pd_any(again); pass++) {
        pd_stepper copy, *tried = pd_working_copy(&copy, stepper);
        const real found = pd_try_stick_or_slip(slow, pass ? -PD_ONES : reached, tried, &upset);
        failure = pd_select(again, found, failure);
        PD_BLEND(again, stepper, tried);
        again &= upset & (failure == 0);
    }
    return failure;
}

#if PD_HAS_SLIPS

/* One impact of the `closing` contacts, by Poisson's law with Coulomb's friction. Compression stops
 * them. Expansion then gives each e times that normal impulse. In both, the friction impulse
 * opposes the slip that is left at the end, or makes it 0.
 *
 * Compression loses energy. An expansion that repeated e times all its impulses would give back at
 * most e^2 of that, and Coulomb's law picks the friction that leaves the least energy. So with one
 * e for all contacts, the least of theirs, no impact adds energy. Adds the normal impulses to
 * `impulse`, and returns the lanes that found none. */
PD_OUTLINE mask pd_impact_with_friction(const pd_params *outside, const real *closing,
                                        const real *restitution, mask active, pd_point *point,
                                        real *impulse)
{
    pd_params params = *outside;
    pd_stick_slip problem = {1};
    pd_config config;
    pd_rows rows;
    real u[PD_ROWS], least = PD_ONES;
    pd_config_at(point, &config);
    pd_evaluate_rows(&params, &config, point->y + PD_COORDINATES, &rows);
    pd_row_velocities(&rows, u);
    for (int j = 0; j < PD_SWITCHES; j++) { /* a finite force does not hold against an impulse */
        if (PD_IN(PD_STICKY, j))
            params.mode[j] = pd_select(u[PD_ROW_OF_SWITCH(j)] > 0, PD_REAL(1.0), PD_REAL(-1.0));
        if (PD_IS_SLIP(j))
            problem.eligible[PD_ROW_OF_SWITCH(j)] = pd_flag(rows.of[j].friction > 0);
    }
    PD_EACH_CONTACT (r) { /* with every slip stuck, the matrix is symmetric */
        real *mode = &params.mode[PD_SLIP_OF(r)];
        params.active_set[r] = problem.eligible[r] = closing[r];
        *mode = pd_select((closing[r] > 0) & (rows.of[PD_SLIP_OF(r)].friction > 0), PD_REAL(0.0),
                          *mode);
    }
    mask unsolved = pd_solve_stick_slip(point, active, &problem, &params, &rows);
    pd_add_jump(&rows, problem.change, active, point);

    PD_EACH_CONTACT (r)
        least = pd_select(problem.x[r] > 0, pd_min(restitution[r], least), least);
    PD_EACH_CONTACT (r) {
        impulse[r] += pd_select(active, (1 + least) * problem.x[r], PD_REAL(0.0));
        problem.given[r] = least * problem.x[r];
        params.active_set[r] = problem.eligible[r] = PD_ZEROS;
        pd_free_slip(r, problem.given[r] == 0, &params);
    }
    active &= least > 0;
    if (!pd_any(active))
        return unsolved;
    unsolved |= pd_solve_stick_slip(point, active, &problem, &params, &rows);
    pd_add_jump(&rows, problem.change, active, point);
    return unsolved;
}

#endif

#endif

#endif
