#include "study/wells.h"

#include <math.h>
#include <string.h>

#include "kernels/row.h"
#include "symbolic/derivatives.h"
#include "symbolic/operations.h"
#include "symbolic/tape.h"
#include "symbolic/walk.h"

enum { N = 2, MOST_WELLS = 16, STARTS = 128, MOST_DESCENTS = 300, RAYS = 512 };
/* A ray's points lie this factor apart, or a factor of 2 for as long as V is harmonic. */
#define RAY_RATIO 1.0625
enum { RAY_POINTS = 460 };
/* The level is this share of the way up to the lowest point at which V stops rising, which leaves
 * room for what lies between the rays. */
#define LEVEL_SHARE 0.95

/* The roots of the tape. With one coordinate, the second has the potential q^2 / 2. */
enum { POTENTIAL, POWER, GRADIENT, HESSIAN = GRADIENT + N, ROOTS = HESSIAN + N * N };

typedef struct {
    double q[N];
    double a, b, c; /* the Hessian's Cholesky factor: distances are |(a x + b y, c y)| */
    double level, radius;
} well;

typedef struct {
    const pd_study *study;
    pd_tape *with_hessian, *without_hessian;
    size_t count;
    well wells[MOST_WELLS];
} well_finder;

static const double *evaluate(const well_finder *f, const double *q, const double *p)
{
    return pd_tape_run(f->without_hessian, &(pd_inputs){{[PD_COORDINATE] = q, [PD_MOMENTUM] = p}});
}

static const double AT_REST[N] = {0};

/* ---- The minima ---- */

/* Newton's method where V is convex, and steepest descent elsewhere. Returns whether it has come to
 * a minimum that is not flat, and then sets the well's factor. */
static bool descend(const well_finder *f, double reach, well *w)
{
    for (int i = 0; i < MOST_DESCENTS; i++) {
        double at[ROOTS];
        const pd_inputs inputs = {{[PD_COORDINATE] = w->q, [PD_MOMENTUM] = AT_REST}};
        memcpy(at, pd_tape_run(f->with_hessian, &inputs), sizeof at);
        const double *g = at + GRADIENT, *h = at + HESSIAN, determinant = h[0] * h[3] - h[1] * h[2];
        const bool is_convex = h[0] > 0 && determinant > 1e-6 * h[0] * h[3];
        const double step[N] = {is_convex ? (h[3] * g[0] - h[1] * g[1]) / determinant : g[0],
                                is_convex ? (h[0] * g[1] - h[2] * g[0]) / determinant : g[1]};
        const double length = fabs(step[0]) + fabs(step[1]);
        if (is_convex && length <= 1e-14 * (fabs(w->q[0]) + fabs(w->q[1]))) {
            w->a = sqrt(h[0]);
            w->b = h[1] / w->a;
            w->c = sqrt(determinant) / w->a;
            return true;
        }
        const double share = is_convex ? fmin(1, reach / length) : reach / length;
        const double next[N] = {w->q[0] - share * step[0], w->q[1] - share * step[1]};
        /* Near the minimum V is flat to rounding. */
        const bool falls =
            evaluate(f, next, AT_REST)[POTENTIAL] <= at[POTENTIAL] + 1e-13 * fabs(at[POTENTIAL]);
        reach = falls ? 2 * reach : share * length / 4;
        if (falls)
            memcpy(w->q, next, sizeof next);
    }
    return false;
}

static double squared_distance(const pd_study *study, const well *w, const double *q)
{
    double d[N];
    for (int k = 0; k < N; k++)
        d[k] =
            study->settling.wrapped >> k & 1 ? remainder(q[k] - w->q[k], 2 * M_PI) : q[k] - w->q[k];
    return (w->a * d[0] + w->b * d[1]) * (w->a * d[0] + w->b * d[1]) + w->c * d[1] * w->c * d[1];
}

/* ---- Their extent ---- */

/* Follows a ray while V rises and the forces take energy, and lowers the well's level and radius to
 * where that ends. `first` is the radius to begin at. */
static void follow_ray(const well_finder *f, int ray, double first, well *w)
{
    const double angle = 2 * M_PI * ray / RAYS;
    const double u[N] = {pd_operate(PD_COS, angle, 0, 0), pd_operate(PD_SIN, angle, 0, 0)};
    const double d[N] = {(u[0] - w->b * u[1] / w->c) / w->a, u[1] / w->c};
    double radius = 0, height = -INFINITY;
    bool is_harmonic = true;
    for (int i = 0; i < RAY_POINTS && (radius < w->radius || height < w->level); i++) {
        const double next = i ? (is_harmonic ? 2 : RAY_RATIO) * radius : first,
                     size = ldexp(1, (i + ray) % 32 - 16);
        const double *at = evaluate(f, (double[]){w->q[0] + next * d[0], w->q[1] + next * d[1]},
                                    (double[]){size * u[i % 2], size * u[1 - i % 2] + size / 1024});
        const double slope = at[GRADIENT] * d[0] + at[GRADIENT + 1] * d[1];
        if (!(slope > 0 && at[POTENTIAL] >= height && at[POWER] <= 0))
            break;
        is_harmonic &= fabs(slope - next) < 0.01 * next;
        radius = next;
        height = at[POTENTIAL];
    }
    w->level = fmin(w->level, height);
    w->radius = fmin(w->radius, radius);
}

/* Whether the forces take energy from a slow motion in every direction. Damping that is 0 along one
 * shows as a quadratic form without a determinant. */
static bool is_fully_damped(const well_finder *f, const well *w)
{
    const double p = 0x1p-40;
    const double first = evaluate(f, w->q, (double[]){p, 0})[POWER];
    const double second = evaluate(f, w->q, (double[]){0, p})[POWER];
    const double mixed = (evaluate(f, w->q, (double[]){p, p})[POWER] - first - second) / 2;
    return first < 0 &&
           (f->study->model->coordinate_count == 1 || mixed * mixed < 0.999 * first * second);
}

static void add_well(well_finder *f, well w)
{
    for (size_t i = 0; i < f->count; i++)
        if (squared_distance(f->study, &f->wells[i], w.q) <=
            f->wells[i].radius * f->wells[i].radius)
            return;
    const double bottom = evaluate(f, w.q, AT_REST)[POTENTIAL];
    const double first = 1e-6 * (bottom == 0 ? 1 : sqrt(fabs(bottom)));
    w.level = w.radius = INFINITY;
    for (int ray = 0; ray < RAYS; ray++)
        follow_ray(f, ray, first, &w);
    w.level = is_fully_damped(f, &w) ? bottom + LEVEL_SHARE * (w.level - bottom) : -INFINITY;
    w.radius *= LEVEL_SHARE;
    f->wells[f->count++] = w;
}

/* The starts lie on a spiral, by the golden angle. A well that they miss is merely not used. */
static void find_wells(well_finder *f)
{
    for (int i = 0; i < STARTS && f->count < MOST_WELLS; i++) {
        const double size = ldexp(1 + (i % 8) / 8.0, i / 8 - 8), angle = i * M_PI * (3 - sqrt(5));
        well w = {
            .q = {size * pd_operate(PD_COS, angle, 0, 0), size * pd_operate(PD_SIN, angle, 0, 0)}};
        if (descend(f, size / 8, &w))
            add_well(f, w);
    }
}

/* ---- The study ---- */

static void derive_roots(const pd_study *study, pd_model *model, pd_node *roots)
{
    pd_graph *graph = &model->graph;
    const pd_node spare = model->coordinate_count < N ? pd_input(graph, PD_COORDINATE, 1) : PD_ZERO;
    roots[POTENTIAL] =
        pd_add_product(graph, model->dynamics.potential, pd_scale(graph, 0.5, spare), spare);
    roots[POWER] = model->dynamics.power;
    pd_substitute(graph, roots, GRADIENT, PD_QUANTITY, study->definitions.values);
    pd_partials(graph, roots[POTENTIAL], PD_COORDINATE, N, roots + GRADIENT);
    for (size_t k = 0; k < N; k++)
        pd_partials(graph, roots[GRADIENT + k], PD_COORDINATE, N, roots + HESSIAN + k * N);
}

/* The state of rest must have p = 0, and the potential alone must say where it is. */
static bool suits_model(const pd_study *study, pd_model *model)
{
    const pd_dynamics *dynamics = &model->dynamics;
    const size_t n = (size_t)dynamics->count;
    if (n > N || dynamics->potential == PD_NO_NODE || dynamics->constraints.count > 0 ||
        dynamics->switches.count > 0 || !dynamics->has_velocity_forces || study->exit_count > 0 ||
        study->recorded_count > 0)
        return false;
    pd_node at_rest[N + 1] = {pd_sub(&model->graph, dynamics->energy, dynamics->potential)};
    memcpy(at_rest + 1, dynamics->physical.dq, n * sizeof *at_rest);
    pd_substitute(&model->graph, at_rest, N + 1, PD_MOMENTUM, NULL);
    return at_rest[0] == PD_ZERO && at_rest[1] == PD_ZERO && at_rest[2] == PD_ZERO;
}

static void keep_well(pd_study *study, const well *w, double *table)
{
    const double numbers[PD_WELL_SIZE] = {
        [PD_WELL_X] = w->q[0],     [PD_WELL_Y] = w->q[1], [PD_WELL_A] = w->a,
        [PD_WELL_B] = w->b,        [PD_WELL_C] = w->c,    [PD_WELL_RADIUS] = w->radius,
        [PD_WELL_LEVEL] = w->level};
    if (w->level > -INFINITY)
        memcpy(table + PD_WELL_SIZE * study->settling.well_count++, numbers, sizeof numbers);
}

pd_status pd_find_wells(pd_study *study, pd_model *model, pd_error *error)
{
    pd_graph *graph = &model->graph;
    pd_node roots[ROOTS];
    if (!suits_model(study, model))
        return PD_OK;
    derive_roots(study, model, roots);
    if (pd_depends(graph, roots[POTENTIAL], PD_ON(PD_QUANTITY)) ||
        pd_depends(graph, roots[POWER], PD_ON(PD_QUANTITY)))
        return PD_OK;
    well_finder f = {study, pd_tape_create(graph, roots, ROOTS),
                     .without_hessian = pd_tape_create(graph, roots, HESSIAN)};
    double *table = pd_arena_take(&study->arena, MOST_WELLS, PD_WELL_SIZE * sizeof *table);
    const bool is_whole = f.with_hessian && f.without_hessian && table;
    if (is_whole)
        find_wells(&f);
    pd_tape_free(f.with_hessian);
    pd_tape_free(f.without_hessian);
    for (size_t i = 0; i < f.count; i++)
        keep_well(study, &f.wells[i], table);
    study->settling.wells = table;
    return is_whole ? PD_OK : pd_out_of_memory(error);
}
