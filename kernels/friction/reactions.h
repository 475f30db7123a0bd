/* The reactions that hold a model with dry friction to its constraints, its active contacts and the
 * switches to which it sticks.
 *
 * Each of those is a row i, with a velocity u_i that is held at 0 and a multiplier x_i, whose
 * reaction changes (q, p) at the rate x_i D_i:
 *
 *   row                        u_i                  D_i                         x_i lies in
 *   a bilateral constraint     dg/dt                G'
 *   a contact                  dg/dt                G' - mode friction T'       [0, infinity)
 *   a contact's slip           T dq/dt + offset     T'                          friction [-N, N]
 *   a switch in the flow f     its function         f(below) - f(above)         [-1, 0]
 *
 * A slip is a switch too. Its mode is the direction of sliding, and N is its contact's multiplier.
 * A switch that sticks has the mode 0, for which the model gives the flow below it; so the last row
 * is Filippov's convex combination. Sliding makes the equations for x unsymmetric, and so
 * constraints/solve.h does not serve. */
#ifndef PD_KERNELS_FRICTION_REACTIONS_H
#define PD_KERNELS_FRICTION_REACTIONS_H

#include "../constraints/evaluation.h"

#if PD_FRICTION

#define PD_ROWS (PD_CONSTRAINTS + PD_SWITCHES)
#define PD_ROW_OF_SWITCH(j) (PD_CONSTRAINTS + (j))
#define PD_SLIP_OF(r) (PD_FIRST_SLIP + (r)-PD_BILATERAL)
#define PD_IS_SLIP(j) (PD_HAS_SLIPS && (j) >= PD_FIRST_SLIP && (j) < PD_FIRST_SLIP + PD_CONTACTS)
#define PD_CONTACT_OF(j) (PD_IS_SLIP(j) ? (j)-PD_FIRST_SLIP + PD_BILATERAL : 0)

/* A row depends on the earlier ones if elimination leaves less than this of its pivot. */
#define PD_DEPENDENT_PIVOT (PD_SINGLE ? PD_REAL(0x1p-12) : PD_REAL(0x1p-30))

/* As pd_model_switch_forces writes it. `size` is that of the function's terms before they cancel.
 */
typedef struct {
    real direction[PD_STATES], friction, size;
} pd_switch_force;

/* A state, with every row evaluated there. */
typedef struct {
    const pd_params *params;
    pd_config config;
    real p[PD_COORDINATES];
    pd_constraint_row g[PD_ROOM(PD_CONSTRAINTS)];
    pd_switch_force of[PD_SWITCHES];
} pd_rows;

PD_OUTLINE void pd_evaluate_rows(const pd_params *params, const pd_config *config, const real *p,
                                 pd_rows *rows)
{
    rows->params = params;
    rows->config = *config;
    rows->config.weight = PD_ONES;
    PD_EACH (k, PD_COORDINATES)
        rows->p[k] = p[k];
    pd_fill_cache(params, &rows->config);
    pd_model_constraints(params, &rows->config, p, (real *)rows->g);
    pd_model_switch_forces(params, &rows->config, p, (real *)rows->of);
}

PD_INLINE mask pd_is_held(const pd_params *params, int i)
{
#if PD_CONSTRAINTS
    if (i < PD_CONSTRAINTS)
        return params->active_set[i] > 0;
#endif
    const int j = i - PD_CONSTRAINTS;
    return PD_IN(PD_STICKY, j) ? params->mode[j] == 0 : PD_NO_LANES;
}

/* The lanes that hold any row from `first` on. */
PD_INLINE mask pd_holds_any(const pd_params *params, int first)
{
    mask holds = PD_NO_LANES;
    for (int i = first; i < PD_ROWS; i++)
        holds |= pd_is_held(params, i);
    return holds;
}

PD_INLINE void pd_free_rates(const pd_rows *rows, real *flow)
{
    pd_model_dq(rows->params, &rows->config, rows->p, flow);
    pd_model_dp(rows->params, &rows->config, rows->p, flow + PD_COORDINATES);
}

/* Each row's u. */
PD_OUTLINE void pd_row_velocities(const pd_rows *rows, real *u)
{
    real v[PD_COORDINATES], values[PD_EVENT_FUNCTIONS];
    pd_model_dq(rows->params, &rows->config, rows->p, v);
    pd_model_event_functions(rows->params, &rows->config, rows->p, values);
    for (int r = 0; r < PD_CONSTRAINTS; r++)
        u[r] = pd_dot_product(rows->g[r].gradient, v, PD_COORDINATES) + rows->g[r].partial_t;
    for (int j = 0; j < PD_SWITCHES; j++)
        u[PD_ROW_OF_SWITCH(j)] = values[PD_EVENTS + j];
}

/* The variation of each u, when (q, p) varies by `change` and t by `time`. */
PD_OUTLINE void pd_vary_rows(const pd_rows *rows, const real *change, real time, real *variation)
{
    real arguments[PD_ARGUMENTS], of_switches[PD_SWITCHES + PD_CONTACTS];
    pd_pack_variation(rows->p, change, time, arguments);
    pd_model_rate_variation(rows->params, &rows->config, arguments, variation);
    pd_model_switching_variation(rows->params, &rows->config, arguments, of_switches);
    for (int j = 0; j < PD_SWITCHES; j++)
        variation[PD_ROW_OF_SWITCH(j)] = of_switches[j];
}

/* Component v of D_i. */
PD_INLINE real pd_direction(const pd_rows *rows, int i, int v)
{
    if (i >= PD_CONSTRAINTS)
        return rows->of[i - PD_CONSTRAINTS].direction[v];
    if (v < PD_COORDINATES)
        return PD_ZEROS;
    const real normal = rows->g[i].gradient[v - PD_COORDINATES];
    if (!PD_HAS_SLIPS || i < PD_BILATERAL)
        return normal;
    const pd_switch_force *slip = &rows->of[PD_SLIP_OF(i)];
    return pd_fma(-rows->params->mode[PD_SLIP_OF(i)] * slip->friction, slip->direction[v], normal);
}

/* The sum of x_i D_i, and of its terms' sizes. A row with x = 0 is skipped, because its D may be
 * NaN. */
PD_OUTLINE void pd_reaction(const pd_rows *rows, const real *x, real *sum, real *size)
{
    PD_EACH (v, PD_STATES)
        sum[v] = size[v] = PD_ZEROS;
    for (int i = 0; i < PD_ROWS; i++) {
        const mask acts = x[i] != 0;
        if (!pd_any(acts))
            continue;
        PD_EACH (v, PD_STATES) {
            const real term = x[i] * pd_direction(rows, i, v);
            sum[v] = pd_select(acts, sum[v] + term, sum[v]);
            size[v] = pd_select(acts, size[v] + pd_abs(term), size[v]);
        }
    }
}

/* Finds the x of the held rows whose reaction cancels their `excess`, by Gaussian elimination. The
 * others get 0.
 *
 * So does a dependent row, such as the second stuck corner of a box, and the earlier rows bear its
 * load. But if they leave it more than its `noise`, it gets a huge x, whose signs show which row
 * must give way. `noise` may be null for no such check. */
PD_OUTLINE void pd_solve_held_rows(const pd_rows *rows, const real *excess, const real *noise,
                                   real *x)
{
    int count = 0, row[PD_ROWS];
    real a[PD_ROWS][PD_ROWS], y[PD_ROWS], least[PD_ROWS], inverse[PD_ROWS];
    for (int i = 0; i < PD_ROWS; i++) {
        x[i] = PD_ZEROS;
        if (pd_any(pd_is_held(rows->params, i)))
            row[count++] = i;
    }
    for (int j = 0; j < count; j++) {
        const mask is_held = pd_is_held(rows->params, row[j]);
        real direction[PD_STATES], response[PD_ROWS];
        PD_EACH (v, PD_STATES)
            direction[v] = pd_direction(rows, row[j], v);
        pd_vary_rows(rows, direction, PD_ZEROS, response);
        for (int i = 0; i < count; i++)
            a[i][j] = pd_select(is_held & pd_is_held(rows->params, row[i]), response[row[i]],
                                PD_REAL(0.0));
        y[j] = pd_select(is_held, -excess[row[j]], PD_REAL(0.0));
        least[j] = PD_DEPENDENT_PIVOT * pd_abs(a[j][j]);
    }
    for (int k = 0; k < count; k++) {
        inverse[k] = pd_select(pd_abs(a[k][k]) <= least[k], PD_REAL(0.0), 1 / a[k][k]);
        for (int i = k + 1; i < count; i++) {
            const real factor = a[i][k] * inverse[k];
            for (int j = k + 1; j < count; j++)
                a[i][j] = pd_fma(-factor, a[k][j], a[i][j]);
            y[i] = pd_fma(-factor, y[k], y[i]);
        }
    }
    for (int k = count - 1; k >= 0; k--) {
        real rest = y[k];
        for (int j = k + 1; j < count; j++)
            rest = pd_fma(-a[k][j], x[row[j]], rest);
        rest *= inverse[k];
        if (noise)
            rest = pd_select((inverse[k] == 0) & (least[k] > 0) & (pd_abs(y[k]) > noise[row[k]]),
                             y[k] / least[k], rest);
        x[row[k]] = pd_select(rest == 0, PD_REAL(0.0), rest); /* whatever other lanes hold */
    }
}

/* The multipliers that keep du/dt = 0 on the held rows, given the free `flow`. */
PD_INLINE void pd_holding_forces(const pd_rows *rows, const real *flow, real *x)
{
    real excess[PD_ROWS];
    pd_vary_rows(rows, flow, PD_ONES, excess);
    pd_solve_held_rows(rows, excess, 0, x);
}

PD_OUTLINE void pd_forces_at(const pd_params *params, const pd_config *config, const real *p,
                             pd_rows *rows, real *x)
{
    real flow[PD_STATES];
    pd_evaluate_rows(params, config, p, rows);
    pd_free_rates(rows, flow);
    pd_holding_forces(rows, flow, x);
}

/* The bounds on the multiplier of switch j, given the contacts' `normal` multipliers. */
PD_INLINE void pd_sticking_bounds(const pd_rows *rows, int j, const real *normal, real *low,
                                  real *high)
{
    *high = PD_IS_SLIP(j) ? rows->of[j].friction * normal[PD_CONTACT_OF(j)] : PD_ZEROS;
    *low = PD_IS_SLIP(j) ? -*high : -PD_ONES;
}

/* A smooth function of the multipliers that turns negative where switch j breaks loose. */
PD_INLINE real pd_sticking_margin(const pd_rows *rows, int j, const real *x)
{
    real low, high;
    pd_sticking_bounds(rows, j, x, &low, &high);
    return (high - x[PD_ROW_OF_SWITCH(j)]) * (x[PD_ROW_OF_SWITCH(j)] - low);
}

/* Among the event functions' `values`, puts the force in place of an active contact's gap, and the
 * margin in place of the function of a switch that sticks. */
PD_OUTLINE void pd_watch_held_rows(const pd_params *params, const pd_config *config, const real *p,
                                   real *values)
{
    if (!pd_any(pd_holds_any(params, PD_BILATERAL)))
        return;
    pd_rows rows;
    real x[PD_ROWS];
    pd_forces_at(params, config, p, &rows, x);
    PD_EACH_CONTACT (r)
        values[PD_GAP_FUNCTION(r)] =
            pd_select(pd_is_held(params, r), x[r], values[PD_GAP_FUNCTION(r)]);
    for (int j = 0; j < PD_SWITCHES; j++)
        values[PD_EVENTS + j] = pd_select(pd_is_held(params, PD_ROW_OF_SWITCH(j)),
                                          pd_sticking_margin(&rows, j, x), values[PD_EVENTS + j]);
}

/* Adds the reactions to the free `flow`, and their power to `work`. */
PD_OUTLINE void pd_add_reactions(const pd_params *params, const pd_config *config, const real *p,
                                 real *flow, real *work)
{
    const mask holds = pd_holds_any(params, 0);
    if (!pd_any(holds))
        return;
    pd_rows rows;
    real x[PD_ROWS], reaction[PD_STATES], unused[PD_STATES];
    pd_evaluate_rows(params, config, p, &rows);
    pd_holding_forces(&rows, flow, x);
    pd_reaction(&rows, x, reaction, unused);
    const real power = pd_dot_product(reaction + PD_COORDINATES, flow, PD_COORDINATES);
    *work = pd_select(holds, *work + power, *work);
    PD_EACH (v, PD_STATES)
        flow[v] = pd_select(holds, flow[v] + reaction[v], flow[v]);
}

#endif

#endif
