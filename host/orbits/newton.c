#include "orbits/newton.h"

#include <string.h>

enum { MOST_HALVINGS = 4 };
/* Relative to the scales: the longest step, and the change of a parameter by which the map is
 * differentiated. That derivative's error slows the iteration, but does not move its limit. */
#define LONGEST_STEP 0.5
#define PARAMETER_STEP 0x1p-24

/* One problem's iteration. */
typedef struct {
    pd_orbit trial, shifted; /* the second has a slightly greater parameter */
    double normal[PD_MAX_UNKNOWNS], step[PD_MAX_UNKNOWNS];
    bool has_iterate;
    int halvings;
    size_t start; /* of `trial` in the batch; `shifted` comes next */
} iteration;

/* ---- Distances ---- */

static const double *end_of(const pd_orbit_search *search, const pd_orbit *orbit)
{
    return orbit->crossings + (search->plan->returns - 1) * search->size;
}

double pd_scaled_distance(const pd_orbit_search *search, const pd_orbit *orbit, const double *a,
                          const double *b)
{
    double distance = 0;
    for (size_t v = 0; v < search->size; v++)
        distance = fmax(distance, fabs(pd_state_difference(search, v, a[v], b[v])) /
                                      pd_scale_of(search, orbit, v));
    return distance;
}

/* The root mean square of the scaled P(z) - z, which a short enough Newton step always lowers. */
static double gap_of(const pd_orbit_search *search, const pd_orbit *orbit, const pd_orbit *scales)
{
    double gap[PD_MAX_STATES];
    for (size_t v = 0; v < search->size; v++)
        gap[v] = pd_state_difference(search, v, end_of(search, orbit)[v],
                                     pd_state_of(search, orbit)[v]) /
                 pd_scale_of(search, scales, v);
    return pd_length((int)search->size, gap) / sqrt((double)search->size);
}

/* How large a change of p a change of q leads to, relative to its own growth. */
static double momentum_per_coordinate(const pd_orbit_search *search, const pd_orbit *orbit)
{
    double largest[2] = {1, 0};
    for (size_t v = 0; v < search->size; v++) {
        double *of_kind = &largest[v >= search->n];
        for (size_t k = 0; k < search->n; k++)
            *of_kind = fmax(*of_kind, fabs(orbit->monodromy[v * search->size + k]));
    }
    return largest[1] / largest[0];
}

/* An oscillation's amplitude is at least its value, and at least its rate over its frequency. An
 * orbit that rests at 0 has none, and gets 1. At rest elsewhere, p is only as exact as the rounding
 * of q lets it be. */
void pd_raise_scales(const pd_orbit_search *search, pd_orbit *orbit)
{
    const double per_radian = orbit->period / (2 * M_PI * (double)search->plan->returns);
    const double *states[] = {pd_state_of(search, orbit), end_of(search, orbit)};
    for (size_t i = 0; i < PD_COUNT(states); i++) {
        pd_conditions there;
        pd_evaluate_conditions(search, orbit->quantities, states[i], &there);
        for (size_t v = 0; v < search->size; v++) {
            const bool is_momentum = v >= search->n;
            const double size = fmax(fabs(pd_state_difference(search, v, states[i][v], 0)),
                                     per_radian * fabs(there.flow[v]));
            const bool is_angle = !is_momentum && search->plan->periodic >> v & 1;
            orbit->scale[is_momentum] =
                fmax(orbit->scale[is_momentum], is_angle ? fmin(size, 1) : size);
        }
    }
    orbit->scale[1] =
        fmax(orbit->scale[1], 1e-3 * orbit->scale[0] * momentum_per_coordinate(search, orbit));
    for (size_t i = 0; i < PD_COUNT(orbit->scale); i++)
        orbit->scale[i] = orbit->scale[i] > 0 ? orbit->scale[i] : 1;
}

bool pd_take_return(const pd_flow *map, size_t start, pd_orbit *orbit)
{
    const pd_orbit_search *search = map->search;
    const size_t size = search->size;
    orbit->period = *pd_flow_crossing(map, start, search->plan->returns - 1);
    if (pd_flow_row(map, start)[PD_ROW_STATUS] != PD_STATUS_OK || isnan(orbit->period))
        return false;
    for (uint64_t i = 0; i < search->plan->returns; i++)
        memcpy(orbit->crossings + i * size, pd_flow_crossing(map, start, i) + 1,
               size * sizeof(double));
    memcpy(orbit->monodromy, pd_flow_row(map, start) + pd_jacobian_at(map->batch.study),
           size * size * sizeof(double));
    orbit->residual = pd_scaled_distance(search, &(pd_orbit){.scale = {1, 1}},
                                         end_of(search, orbit), pd_state_of(search, orbit));
    return true;
}

/* ---- One Newton step ---- */

static bool follows_parameter(const pd_orbit_search *search, const pd_orbit_problem *problem)
{
    return problem->range > 0 && search->plan->followed < search->study->model->parameter_count;
}

static double unknown_scale(const pd_orbit_search *search, const pd_orbit_problem *problem,
                            size_t j)
{
    return j < search->size ? pd_scale_of(search, &problem->orbit, j) : problem->range;
}

static void add_closure(const pd_orbit_search *search, const pd_orbit *orbit,
                        pd_linear_system *system)
{
    const size_t size = search->size;
    const double *start = pd_state_of(search, orbit), *end = end_of(search, orbit);
    pd_conditions at_end;
    pd_evaluate_conditions(search, orbit->quantities, end, &at_end);
    for (size_t j = 0; j < size; j++) {
        double *column = system->a[j];
        for (size_t v = 0; v < size; v++)
            column[v] = orbit->monodromy[v * size + j];
        pd_slide_onto_surface(search, &at_end, column);
        for (size_t v = 0; v < size; v++)
            column[v] = (column[v] - (v == j)) * pd_scale_of(search, orbit, j) /
                        pd_scale_of(search, orbit, v);
        system->b[0][j] =
            pd_state_difference(search, j, start[j], end[j]) / pd_scale_of(search, orbit, j);
        system->b[1][j] = 0;
    }
    system->equations = system->unknowns = size;
}

/* Adds the followed quantity's column, and the equation of the plane. The shifted start had to be
 * projected, so the closure's change includes the effect of that move, which is taken out. */
static void add_continuation(const pd_orbit_search *search, const pd_orbit_problem *problem,
                             const iteration *it, const double *lengths, pd_linear_system *system)
{
    const size_t size = search->size, last = system->equations++;
    const pd_orbit *orbit = &problem->orbit, *shifted = &it->shifted;
    double *column = memset(system->a[system->unknowns++], 0, sizeof system->a[0]);
    if (follows_parameter(search, problem)) {
        double move[PD_MAX_STATES];
        for (size_t v = 0; v < size; v++)
            move[v] = (pd_state_of(search, shifted)[v] - pd_state_of(search, orbit)[v]) /
                      pd_scale_of(search, orbit, v);
        for (size_t row = 0; row < last; row++) {
            double change = system->b[0][row];
            if (row < size)
                change += pd_state_difference(search, row, end_of(search, shifted)[row],
                                              pd_state_of(search, shifted)[row]) /
                          pd_scale_of(search, orbit, row);
            for (size_t v = 0; v < size; v++)
                change -= system->a[v][row] * move[v];
            column[row] = change / PARAMETER_STEP;
        }
    } else { /* the energy enters only the condition after the surface */
        column[size + 1] = -problem->range / lengths[1];
    }
    for (size_t j = 0; j <= size; j++)
        system->a[j][last] = it->normal[j] / unknown_scale(search, problem, j);
    system->b[0][last] = 0;
    system->b[1][last] = 1;
}

/* Sets the step from the problem's orbit, and in continuation that orbit's tangent. */
static bool find_step(const pd_orbit_search *search, pd_orbit_problem *problem, iteration *it)
{
    pd_orbit *orbit = &problem->orbit;
    pd_linear_system system;
    pd_conditions at_start;
    double lengths[PD_MAX_CONDITIONS] = {0};
    add_closure(search, orbit, &system);
    pd_evaluate_conditions(search, orbit->quantities, pd_state_of(search, orbit), &at_start);
    pd_add_conditions(search, orbit, &at_start, &system, lengths);
    if (problem->range > 0)
        add_continuation(search, problem, it, lengths, &system);
    if (!pd_solve_least_squares(&system))
        return false;
    const int unknowns = (int)system.unknowns;
    const double shortening = fmin(1, LONGEST_STEP / pd_length(unknowns, system.b[0]));
    for (size_t j = 0; j < system.unknowns; j++) {
        it->step[j] = shortening * system.b[0][j] * unknown_scale(search, problem, j);
        if (problem->range > 0)
            orbit->tangent[j] = system.b[1][j] / pd_length(unknowns, system.b[1]) *
                                unknown_scale(search, problem, j);
    }
    if (pd_length((int)search->size, it->normal) == 0) /* the plane fixes the followed quantity */
        it->step[search->size] = 0;
    return true;
}

/* ---- The iteration ---- */

/* Sets the trial, and any shifted start, to the iterate plus the step. Returns false if they cannot
 * be put on the section. */
static bool place_trial(const pd_flow *map, const pd_orbit_problem *problem, iteration *it)
{
    const pd_orbit_search *search = map->search;
    const int followed = search->plan->followed;
    pd_orbit_copy(search, NULL, &problem->orbit, &it->trial);
    for (size_t v = 0; v < search->size; v++)
        pd_state_of(search, &it->trial)[v] += ldexp(it->step[v], -it->halvings);
    if (problem->range > 0)
        it->trial.quantities[followed] += ldexp(it->step[search->size], -it->halvings);
    pd_update_parameters(map, it->trial.quantities);
    if (!pd_project_start(search, &it->trial))
        return false;
    if (!follows_parameter(search, problem))
        return true;
    pd_orbit_copy(search, NULL, &it->trial, &it->shifted);
    it->shifted.quantities[followed] += PARAMETER_STEP * problem->range;
    pd_update_parameters(map, it->shifted.quantities);
    return pd_project_start(search, &it->shifted);
}

/* Whether the iterate counts as an orbit, once it stops improving. A gap is small too where the
 * flow hardly moves before it returns: at an equilibrium, and where it grazes the surface. So the
 * gap must also be far less than the way that the flow would go in a period. */
static bool closes(const pd_orbit_search *search, const pd_orbit *orbit)
{
    const pd_integrator *integrator = &search->study->passes[0].integrator;
    const double gap = gap_of(search, orbit, orbit);
    if (gap > (integrator->step > 0 ? 1e-10
                                    : fmin(fmax(1e-10, 10 * integrator->working_tolerance), 1e-7)))
        return false;
    pd_conditions there;
    double way = 0;
    pd_evaluate_conditions(search, orbit->quantities, pd_state_of(search, orbit), &there);
    for (size_t v = 0; v < search->size; v++)
        way += orbit->period * fabs(there.flow[v]) / pd_scale_of(search, orbit, v);
    return !search->plan->has_surface || (way > 1e-7 && gap < 1e-6 * way);
}

static void reject_trial(const pd_orbit_search *search, pd_orbit_problem *problem, iteration *it)
{
    if (it->has_iterate && closes(search, &problem->orbit))
        problem->outcome = PD_CONVERGED;
    else if (!it->has_iterate || ++it->halvings > MOST_HALVINGS)
        problem->outcome = PD_DIVERGED;
}

static void judge_trial(const pd_flow *map, pd_orbit_problem *problem, iteration *it)
{
    const pd_orbit_search *search = map->search;
    pd_orbit *orbit = &problem->orbit;
    const bool has_returned =
        pd_take_return(map, it->start, &it->trial) &&
        (!follows_parameter(search, problem) || pd_take_return(map, it->start + 1, &it->shifted));
    const double before = it->has_iterate ? gap_of(search, orbit, orbit) : INFINITY;
    const double gap = has_returned ? gap_of(search, &it->trial, orbit) : NAN;
    if (!(gap < before)) {
        reject_trial(search, problem, it);
        return;
    }
    pd_orbit_copy(search, NULL, &it->trial, orbit);
    if (problem->range == 0)
        pd_raise_scales(search, orbit);
    it->has_iterate = true;
    it->halvings = 0;
    if (!find_step(search, problem, it))
        problem->outcome = PD_DIVERGED;
    else if ((gap <= 1e-14 || gap > before / 1.5) && closes(search, orbit))
        problem->outcome = PD_CONVERGED;
}

/* Lists the starts of the next batch, and returns their number. */
static size_t list_trials(const pd_flow *map, pd_orbit_problem *problems, iteration *iterations,
                          size_t count, const double **starts)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        iteration *it = &iterations[i];
        while (problems[i].outcome == PD_UNSOLVED && !place_trial(map, &problems[i], it))
            reject_trial(map->search, &problems[i], it);
        if (problems[i].outcome != PD_UNSOLVED)
            continue;
        it->start = listed;
        starts[listed++] = it->trial.quantities;
        if (follows_parameter(map->search, &problems[i]))
            starts[listed++] = it->shifted.quantities;
    }
    return listed;
}

static pd_status iterate(pd_flow *map, pd_orbit_problem *problems, size_t count,
                         int most_iterations, pd_arena *arena, pd_error *error)
{
    const pd_orbit_search *search = map->search;
    iteration *iterations = pd_arena_take(arena, count, sizeof *iterations);
    const double **starts = (const double **)pd_arena_take(arena, 2 * count, sizeof *starts);
    if (!iterations || !starts)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        if (problems[i].outcome != PD_UNSOLVED)
            continue;
        memcpy(iterations[i].normal, problems[i].orbit.tangent, sizeof iterations[i].normal);
        if (!pd_orbit_copy(search, arena, &problems[i].orbit, &iterations[i].trial) ||
            (problems[i].range > 0 &&
             !pd_orbit_copy(search, arena, &problems[i].orbit, &iterations[i].shifted)))
            return pd_out_of_memory(error);
    }
    for (int round = 0; round < most_iterations; round++) {
        const size_t listed = list_trials(map, problems, iterations, count, starts);
        if (listed == 0)
            break;
        PD_TRY(pd_batch_run(&map->batch, starts, listed, error));
        for (size_t i = 0; i < count; i++)
            if (problems[i].outcome == PD_UNSOLVED)
                judge_trial(map, &problems[i], &iterations[i]);
    }
    for (size_t i = 0; i < count; i++) {
        iterations[i].halvings = MOST_HALVINGS;
        if (problems[i].outcome == PD_UNSOLVED)
            reject_trial(search, &problems[i], &iterations[i]);
        if (problems[i].outcome == PD_CONVERGED && !search->plan->has_surface &&
            !pd_drive_repeats(search, &problems[i].orbit))
            return pd_bad_input(error, search->plan->section.rule->place,
                                "the model's equations do not repeat after %s; give the drive's "
                                "period, as a formula such as 2*pi/w",
                                pd_rounded(problems[i].orbit.period, 6).text);
    }
    return PD_OK;
}

pd_status pd_solve_orbits(pd_flow *map, pd_orbit_problem *problems, size_t count,
                          int most_iterations, pd_error *error)
{
    pd_arena arena = {0};
    const pd_status status =
        count ? iterate(map, problems, count, most_iterations, &arena, error) : PD_OK;
    pd_arena_free(&arena);
    return status;
}
