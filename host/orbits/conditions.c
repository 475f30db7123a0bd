#include "orbits/conditions.h"

#include <float.h>
#include <string.h>

enum { MOST_PROJECTIONS = 30 };

/* LAPACK's routine, which uses the singular values. */
void dgelss_(const int *rows, const int *columns, const int *sides, double *a, const int *a_stride,
             double *b, const int *b_stride, double *singular_values, const double *least_ratio,
             int *rank, double *work, const int *work_size, int *info);

/* LAPACK would end the process at a NaN, so none may reach it. */
bool pd_solve_least_squares(pd_linear_system *system)
{
    double sum = 0, singular_values[PD_MAX_UNKNOWNS], work[8 * PD_MAX_EQUATIONS];
    for (size_t i = 0; i < system->equations; i++) {
        sum += fabs(system->b[0][i]) + fabs(system->b[1][i]);
        for (size_t j = 0; j < system->unknowns; j++)
            sum += fabs(system->a[j][i]);
    }
    if (!isfinite(sum))
        return false;
    const int rows = (int)system->equations, columns = (int)system->unknowns;
    const int stride = PD_MAX_EQUATIONS, work_size = PD_COUNT(work);
    int rank = 0, info = 0;
    dgelss_(&rows, &columns, &(int){2}, system->a[0], &stride, system->b[0], &stride,
            singular_values, &(double){1e-13}, &rank, work, &work_size, &info);
    return info == 0;
}

/* The forces G' lambda keep the constraints' rates at 0. */
static void add_constraint_forces(const pd_orbit_search *search, pd_conditions *conditions)
{
    const size_t n = search->n,
                 count = (size_t)search->study->model->dynamics.constraints.bilateral;
    double(*of_rates)[PD_MAX_STATES] = conditions->gradient + search->plan->condition_count - count;
    double(*of_values)[PD_MAX_STATES] = of_rates - count;
    if (count == 0)
        return;
    pd_matrix delassus = {{0}};
    double lambda[PD_MAX_COORDINATES] = {0};
    for (size_t r = 0; r < count; r++) {
        lambda[r] = -pd_dot(search->size, of_rates[r], conditions->flow);
        for (size_t s = 0; s < count; s++)
            delassus[r][s] = pd_dot(n, of_rates[r] + n, of_values[s]);
    }
    pd_solve_definite((int)count, delassus, lambda);
    for (size_t r = 0; r < count; r++)
        for (size_t k = 0; k < n; k++)
            conditions->flow[n + k] += lambda[r] * of_values[r][k];
}

void pd_evaluate_conditions(const pd_orbit_search *search, const double *quantities,
                            const double *state, pd_conditions *conditions)
{
    const size_t size = search->size;
    pd_state at = {.quantities = quantities, .q = state};
    memcpy(at.p, state + search->n, (size - search->n) * sizeof *state);
    pd_find_modes(&search->momenta, &at);
    const double *values = pd_run_at_state(search->equations, &at);
    for (size_t i = 0; i < search->plan->condition_count; i++, values += 1 + size) {
        const bool repeats = i == 0 && search->plan->has_surface;
        conditions->value[i] =
            repeats ? remainder(values[0], search->study->event_period) : values[0];
        memcpy(conditions->gradient[i], values + 1, size * sizeof *values);
    }
    memcpy(conditions->flow, values, size * sizeof *values);
    conditions->energy = values[size + (size_t)search->study->model->dynamics.constraints.count];
    add_constraint_forces(search, conditions);
}

/* The equations are compared off the orbit, where their terms do not cancel. H is left out, since
 * it may hold any function of t alone. */
bool pd_drive_repeats(const pd_orbit_search *search, const pd_orbit *orbit)
{
    const size_t n = search->n,
                 count = search->size + (size_t)search->study->model->dynamics.constraints.count;
    double q[PD_MAX_COORDINATES], earlier[PD_MAX_STATES + PD_MAX_CONSTRAINTS];
    pd_state at = {.quantities = orbit->quantities, .q = q};
    for (size_t k = 0; k < n; k++) {
        q[k] = pd_state_of(search, orbit)[k] + orbit->scale[0] / (double)(7 + k);
        if (n < search->size)
            at.p[k] = pd_state_of(search, orbit)[n + k] + orbit->scale[1] / (double)(11 + k);
    }
    bool repeats = true;
    for (int i = 0; i < 4; i++) {
        const int is_later = i % 2;
        at.time = ((i < 2 ? 1 / M_PI : M_SQRT1_2) + is_later) * orbit->period;
        pd_find_modes(&search->momenta, &at);
        const double *values =
            pd_run_at_state(search->equations, &at) + search->plan->equation_count - 1 - count;
        for (size_t v = 0; v < count && is_later; v++)
            repeats &= !(fabs(values[v] - earlier[v]) > 1e-4 * fabs(earlier[v]));
        memcpy(earlier, values, count * sizeof *values);
    }
    return repeats;
}

void pd_add_conditions(const pd_orbit_search *search, const pd_orbit *orbit,
                       const pd_conditions *conditions, pd_linear_system *system, double *lengths)
{
    for (size_t i = 0; i < search->plan->condition_count; i++) {
        const size_t row = system->equations++;
        double scaled[PD_MAX_STATES];
        for (size_t v = 0; v < search->size; v++)
            scaled[v] = conditions->gradient[i][v] * pd_scale_of(search, orbit, v);
        lengths[i] = pd_length((int)search->size, scaled);
        for (size_t v = 0; v < search->size; v++)
            system->a[v][row] = scaled[v] / lengths[i];
        system->b[0][row] = -conditions->value[i] / lengths[i];
        system->b[1][row] = 0;
    }
}

/* Newton's method, until its steps stop shrinking. Near the least energy, rounding in H leaves them
 * far above the precision. */
bool pd_project_start(const pd_orbit_search *search, pd_orbit *orbit)
{
    double *state = pd_state_of(search, orbit), before = INFINITY;
    for (int i = 0; i < MOST_PROJECTIONS && search->plan->condition_count > 0; i++) {
        pd_conditions conditions;
        pd_linear_system system;
        double lengths[PD_MAX_CONDITIONS];
        system.equations = 0;
        system.unknowns = search->size;
        pd_evaluate_conditions(search, orbit->quantities, state, &conditions);
        pd_add_conditions(search, orbit, &conditions, &system, lengths);
        const double distance = pd_length((int)system.equations, system.b[0]);
        if (distance <= DBL_EPSILON || (distance >= before && distance < 1e-7))
            return true;
        if (!pd_solve_least_squares(&system))
            return false;
        before = distance;
        for (size_t v = 0; v < search->size; v++)
            state[v] += system.b[0][v] * pd_scale_of(search, orbit, v);
    }
    return search->plan->condition_count == 0;
}

void pd_slide_onto_surface(const pd_orbit_search *search, const pd_conditions *conditions,
                           double *change)
{
    if (!search->plan->has_surface)
        return;
    const double *normal = conditions->gradient[0];
    const double lead =
        pd_dot(search->size, normal, change) / pd_dot(search->size, normal, conditions->flow);
    for (size_t v = 0; v < search->size; v++)
        change[v] -= lead * conditions->flow[v];
}
