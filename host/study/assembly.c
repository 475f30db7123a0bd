/* Assembles the coordinates and then the velocities, each as a nearest-point problem. */
#include "study/assembly.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "model/constraints.h"
#include "study/nearest.h"
#include "symbolic/walk.h"

enum { N = PD_MAX_COORDINATES };
/* As a fraction of the gap's rounding scale. It admits a start that was copied from an impact. */
#define ALLOWED_PENETRATION 0x1p-40

static const pd_assembly_error assembled = {PD_ASSEMBLED, -1, 0};

void pd_derive_assembly_equations(pd_graph *graph, const pd_dynamics *dynamics,
                                  pd_start_equations *equations)
{
    _Static_assert(PD_CONSTRAINT_GRADIENT == 2, "pd_start_equations has room for each constraint");
    const int count = dynamics->constraints.count;
    if (count == 0)
        return;
    pd_derive_constraint_gradients(graph, dynamics, equations->constraints + count);
    for (int r = 0; r < count; r++)
        equations->constraints[r] = pd_magnitude(graph, dynamics->constraints.value[r]);

    pd_node rate[PD_MAX_CONSTRAINTS], *row = equations->constraint_rates;
    pd_derive_constraint_rates(graph, dynamics, rate);
    for (int r = 0; r < dynamics->constraints.bilateral; r++, row += 1 + dynamics->count) {
        row[0] = rate[r];
        pd_partials(graph, rate[r], PD_MOMENTUM, dynamics->count, row + 1);
    }
}

bool pd_assembler_init(pd_assembler *a, const pd_study *study, const pd_momenta *momenta,
                       pd_state *state)
{
    const pd_graph *graph = &study->model->graph;
    const pd_dynamics *dynamics = &study->model->dynamics;
    const pd_start_equations *equations = &study->start_equations;
    *a = (pd_assembler){study->model, &study->definitions, momenta, state, .n = dynamics->count};
    a->count = dynamics->constraints.count;
    a->bilateral = dynamics->constraints.bilateral;
    for (int r = 0; r < a->bilateral; r++)
        if (!(dynamics->constraints.rolling >> r & 1))
            a->holonomic[a->holonomic_count++] = r;
    const size_t n = (size_t)a->n, count = (size_t)a->count;
    if (count == 0)
        return true;
    a->constraints =
        pd_tape_create(graph, equations->constraints, count * (1 + PD_CONSTRAINT_GRADIENT + n));
    a->rates = pd_tape_create(graph, equations->constraint_rates, (size_t)a->bilateral * (1 + n));
    a->restitutions = pd_tape_create(graph, dynamics->constraints.restitution, count);
    a->frictions = pd_tape_create(graph, dynamics->constraints.friction, count);
    return a->constraints && a->rates && a->restitutions && a->frictions;
}

void pd_assembler_free(pd_assembler *assembler)
{
    pd_tape_free(assembler->constraints);
    pd_tape_free(assembler->rates);
    pd_tape_free(assembler->restitutions);
    pd_tape_free(assembler->frictions);
}

/* The values of pd_start_equations.constraints at the coordinates q. */
static const double *constraints_at(const pd_assembler *a, const double *q)
{
    pd_state moved = *a->state;
    moved.q = q;
    pd_find_modes(a->momenta, &moved);
    return pd_run_at_state(a->constraints, &moved);
}

/* The part of constraints_at's values for constraint r: g, dg/dt at fixed q, and dg/dq. */
static const double *constraint_row(const pd_assembler *a, const double *values, int r)
{
    return values + a->count + (ptrdiff_t)r * (PD_CONSTRAINT_GRADIENT + a->n);
}

/* The scale of the rounding error in g_r: its terms' magnitude + sum |dg/dq_k| (1 + |q_k|). */
static double rounding_scale(const pd_assembler *a, const double *values, int r, const double *q)
{
    double size = values[r];
    for (int k = 0; k < a->n; k++)
        size += fabs(constraint_row(a, values, r)[PD_CONSTRAINT_GRADIENT + k]) * (1 + fabs(q[k]));
    return size;
}

/* ---- Coordinates ---- */

static void evaluate_constraints(void *context, const double *q, pd_residuals *at)
{
    const pd_assembler *a = context;
    const double *values = constraints_at(a, q);
    for (int i = 0; i < a->holonomic_count; i++) {
        const double *row = constraint_row(a, values, a->holonomic[i]);
        at->value[i] = row[PD_CONSTRAINT_VALUE];
        at->scale[i] = rounding_scale(a, values, a->holonomic[i], q);
        memcpy(at->gradient[i], row + PD_CONSTRAINT_GRADIENT, (size_t)a->n * sizeof *row);
    }
}

static pd_assembly_error check_contacts(const pd_assembler *a, const double *q)
{
    const double *restitution = pd_run_at_state(a->restitutions, a->state);
    for (int r = a->bilateral; r < a->count; r++)
        if (!(restitution[r] >= 0 && restitution[r] <= 1))
            return (pd_assembly_error){PD_BAD_RESTITUTION, r, restitution[r]};
    const double *friction = pd_run_at_state(a->frictions, a->state);
    for (int r = a->bilateral; r < a->count; r++)
        if (!(friction[r] >= 0 && friction[r] < INFINITY))
            return (pd_assembly_error){PD_BAD_FRICTION, r, friction[r]};
    const double *values = constraints_at(a, q);
    for (int r = a->bilateral; r < a->count; r++) {
        const double gap = constraint_row(a, values, r)[PD_CONSTRAINT_VALUE];
        if (!(gap >= 0 || gap >= -ALLOWED_PENETRATION * rounding_scale(a, values, r, q)))
            return (pd_assembly_error){PD_PENETRATING, r, gap};
    }
    return assembled;
}

pd_assembly_error pd_assemble_coordinates(pd_assembler *a, double *q)
{
    if (a->holonomic_count > 0) {
        const pd_equations equations = {a->n,
                                        a->holonomic_count,
                                        .movable = ~a->definitions->held_coordinates,
                                        .periodic = a->model->angles,
                                        .evaluate = evaluate_constraints,
                                        .context = a};
        const pd_violation violation = pd_find_nearest(&equations, q);
        if (violation.equation >= 0)
            return (pd_assembly_error){PD_POSITION_VIOLATED, a->holonomic[violation.equation],
                                       violation.value};
        const int dependent = pd_first_dependent(&equations, q);
        if (dependent >= 0)
            return (pd_assembly_error){PD_REDUNDANT, a->holonomic[dependent], 0};
    }
    return check_contacts(a, q);
}

/* ---- Rates or momenta ---- */

/* dg/dt = offset + slope x, where x is the rates or the momenta. */
typedef struct {
    int n, count;
    double offset[N];
    pd_matrix slope;
} affine_map;

static void evaluate_affine(void *context, const double *x, pd_residuals *at)
{
    const affine_map *map = context;
    for (int r = 0; r < map->count; r++) {
        double largest_slope = 0, largest_x = 0;
        at->value[r] = map->offset[r];
        for (int k = 0; k < map->n; k++) {
            at->gradient[r][k] = map->slope[r][k];
            at->value[r] += map->slope[r][k] * x[k];
            largest_slope = fmax(largest_slope, fabs(map->slope[r][k]));
            largest_x = fmax(largest_x, fabs(x[k]));
        }
        at->scale[r] = fabs(map->offset[r]) + largest_slope * largest_x;
    }
}

/* Evaluates the offset and the slope at the state's coordinates. Sets its momenta to 0. */
static void find_affine(const pd_assembler *a, affine_map *map)
{
    const bool by_rate = a->definitions->by_rate;
    memset(a->state->p, 0, sizeof a->state->p);
    pd_find_modes(a->momenta, a->state);
    const double *values = pd_run_at_state(by_rate ? a->constraints : a->rates, a->state);
    map->n = a->n;
    map->count = a->bilateral;
    for (int r = 0; r < a->bilateral; r++) {
        const double *row = by_rate ? constraint_row(a, values, r) + PD_CONSTRAINT_TIME_DERIVATIVE
                                    : values + (ptrdiff_t)r * (1 + a->n);
        map->offset[r] = row[0];
        memcpy(map->slope[r], row + 1, (size_t)a->n * sizeof *row);
    }
}

/* Moves the velocities that are not held until dg/dt = 0, and sets the state's momenta from them.
 * The velocity that `solve_for` names, if any, is held at `solved_value`. */
static pd_assembly_error project_velocities(const pd_assembler *a, affine_map *map,
                                            const double *velocities, double solved_value)
{
    const pd_definitions *definitions = a->definitions;
    pd_equations equations = {
        a->n, a->bilateral, ~definitions->held_velocities, 0, true, evaluate_affine, map};
    double x[N];
    memcpy(x, velocities, (size_t)a->n * sizeof *x);
    if (definitions->solved >= 0) {
        x[definitions->solved] = solved_value;
        equations.movable &= ~(UINT32_C(1) << definitions->solved);
    }
    const pd_violation violation = pd_find_nearest(&equations, x);
    if (violation.equation >= 0)
        return (pd_assembly_error){PD_VELOCITY_VIOLATED, violation.equation, violation.value};
    for (int k = 0; k < a->n; k++)
        a->state->p[k] = definitions->by_rate ? 0 : x[k];
    return pd_match_rates(a->momenta, definitions->by_rate, x, a->state)
               ? assembled
               : (pd_assembly_error){PD_NO_MOMENTA, -1, 0};
}

/* Solves H(v) = energy for the velocity v that `solve_for` names, taking the root at which that
 * coordinate's rate is not negative. H is a quadratic in v, fitted through v = -s, 0 and s. The
 * first round has s = 1. The second has s = |the first root|, to avoid cancellation. */
static pd_assembly_error reach_energy(const pd_assembler *a, affine_map *map,
                                      const double *velocities, double energy)
{
    static const pd_assembly_error no_momenta = {PD_NO_MOMENTA, -1, 0};
    const int solved = a->definitions->solved;
    double root = 1;
    for (int round = 0; round < 2 && root != 0; round++) {
        const double scale = fabs(root);
        double excess[3], rate[3];
        for (int i = 0; i < 3; i++) {
            const pd_assembly_error failure =
                project_velocities(a, map, velocities, (i - 1) * scale);
            if (failure.kind != PD_ASSEMBLED)
                return failure;
            excess[i] = a->state->energy - energy;
            rate[i] = a->state->rates[solved];
        }
        /* H - energy = c2 u^2 + c1 u + excess[1], where u = v / scale. */
        const double c2 = (excess[0] + excess[2]) / 2 - excess[1], c1 = (excess[2] - excess[0]) / 2;
        const double rounding = 16 * DBL_EPSILON * (fabs(energy) + a->state->energy_scale);
        if (round > 0 && c2 <= rounding)
            break;
        const double discriminant = c1 * c1 - 4 * c2 * excess[1];
        if (!(c2 > 0 && discriminant >= -4 * c2 * rounding))
            return no_momenta;
        root = scale * (copysign(sqrt(fmax(discriminant, 0)), rate[2] - rate[0]) - c1) / (2 * c2);
    }
    const pd_assembly_error failure = project_velocities(a, map, velocities, root);
    return failure.kind != PD_ASSEMBLED || a->state->rates[solved] >= 0 ? failure : no_momenta;
}

pd_assembly_error pd_assemble_velocities(const pd_assembler *a, const double *velocities,
                                         double energy)
{
    affine_map map;
    find_affine(a, &map);
    return a->definitions->solved < 0 ? project_velocities(a, &map, velocities, 0)
                                      : reach_energy(a, &map, velocities, energy);
}

/* ---- Messages ---- */

pd_status pd_explain_assembly_error(const pd_model *model, pd_assembly_error failure,
                                    pd_location start, pd_error *error)
{
    const pd_entry *entry = model->constraints[failure.constraint];
    const pd_digits value = pd_rounded(failure.value, 3);
    switch (failure.kind) {
    case PD_POSITION_VIOLATED:
        return pd_bad_input(
            error, start,
            "the mechanism cannot be assembled: the constraint '%s' stays at %s, not 0; check the "
            "lengths, give fewer coordinates, or give a nearer 'guess'",
            entry->key, value.text);
    case PD_REDUNDANT:
        return pd_bad_input(error, entry->key_place,
                            "the constraint '%s' is redundant at the start: it holds nothing that "
                            "those before it do not; remove it, write it with a slope where it is "
                            "0, or start away from this singular position",
                            entry->key);
    case PD_VELOCITY_VIOLATED:
        return pd_bad_input(error, start,
                            "the starting velocities break the constraint '%s', which would change "
                            "at a rate of %s; give fewer of them, and the others will follow",
                            entry->key, value.text);
    case PD_PENETRATING:
        return pd_bad_input(
            error, start,
            "the start is inside the contact '%s': its gap is %s, and must be at least 0",
            entry->key, value.text);
    case PD_BAD_FRICTION:
        return pd_bad_input(error, start,
                            "the friction of the contact '%s' comes to %s; give a number from 0 up",
                            entry->key, pd_number(failure.value).text);
    default:
        return pd_bad_input(error, start,
                            "the restitution of the contact '%s' comes to %s; give a number from 0 "
                            "(plastic) to 1 (elastic)",
                            entry->key, pd_number(failure.value).text);
    }
}
