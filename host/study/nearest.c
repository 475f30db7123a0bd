#include "study/nearest.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { N = PD_MAX_COORDINATES, MOST_ITERATIONS = 200, OTHER_GUESSES = 12 };
#define ACCEPTED_MISS 1e-10 /* relative: a start that was typed with a dozen digits */
#define LEAST_DAMPING 1e-14
#define LONGEST_TURN 0.5 /* in one iteration, so that an angle stays on its own branch */

typedef struct {
    double x[N];
    pd_residuals at;
} point;

static void copy(const pd_equations *e, double *to, const double *from)
{
    memcpy(to, from, (size_t)e->variables * sizeof *from);
}

static double distance(const pd_equations *e, const double *a, const double *b)
{
    double difference[N];
    for (int k = 0; k < e->variables; k++)
        difference[k] = a[k] - b[k];
    return pd_length(e->variables, difference);
}

static pd_miss miss_at(const pd_equations *e, const point *p, double accepted)
{
    pd_miss miss = {-1, 0};
    double worst = accepted;
    for (int r = 0; r < e->equations; r++) {
        const double value = p->at.value[r],
                     relative = value == 0 ? 0 : fabs(value) / p->at.size[r];
        if (!(relative <= worst)) {
            worst = isnan(relative) ? INFINITY : relative;
            miss = (pd_miss){r, value};
        }
    }
    return miss;
}

/* G G' over the movable variables. */
static void gram(const pd_equations *e, const pd_residuals *at, pd_matrix product)
{
    for (int i = 0; i < e->equations; i++)
        for (int j = 0; j < e->equations; j++) {
            product[i][j] = 0;
            for (int k = 0; k < e->variables; k++)
                product[i][j] += e->movable >> k & 1 ? at->gradient[i][k] * at->gradient[j][k] : 0;
        }
}

/* The shortest move with G move = `wanted`, damped as by Levenberg and Marquardt. */
static void shortest_move(const pd_equations *e, const pd_residuals *at, const double *wanted,
                          double damping, double *move)
{
    pd_matrix product;
    double weight[N] = {0};
    gram(e, at, product);
    for (int r = 0; r < e->equations; r++) {
        const double steepness = pd_length(e->variables, at->gradient[r]);
        weight[r] = product[r][r] > 0 ? wanted[r] : 0;
        product[r][r] = product[r][r] > 0 ? product[r][r] + damping * steepness * steepness : 1;
    }
    pd_solve_definite(e->equations, product, weight);
    for (int k = 0; k < e->variables; k++) {
        move[k] = 0;
        for (int r = 0; r < e->equations && e->movable >> k & 1; r++)
            move[k] += at->gradient[r][k] * weight[r];
    }
}

static void move_by(const pd_equations *e, const point *from, double share, const double *move,
                    point *to)
{
    for (int k = 0; k < e->variables; k++)
        if (e->periodic >> k & 1 && fabs(share * move[k]) > LONGEST_TURN)
            share = copysign(LONGEST_TURN / move[k], share);
    for (int k = 0; k < e->variables; k++)
        to->x[k] = from->x[k] + share * move[k];
    e->evaluate(e->context, to->x, &to->at);
}

/* Goes downhill until the equations hold to round-off, or nothing gains. */
static void descend(const pd_equations *e, point *p)
{
    double damping = LEAST_DAMPING;
    for (int i = 0; i < MOST_ITERATIONS && damping < 1e4; i++) {
        const double before = pd_length(e->equations, p->at.value);
        if (!(before > 0) ||
            (damping > LEAST_DAMPING && miss_at(e, p, 4 * DBL_EPSILON).equation < 0))
            return;
        double move[N] = {0};
        point next;
        shortest_move(e, &p->at, p->at.value, damping, move);
        move_by(e, p, -1, move, &next);
        const double after = pd_length(e->equations, next.at.value);
        if (after < before)
            *p = next;
        if (after < before && after > (1 - 1e-6) * before) /* the bottom of a valley */
            return;
        damping = after < before ? fmax(damping / 10, LEAST_DAMPING) : fmax(10 * damping, 1e-6);
    }
}

/* The part of the way back to the guess that keeps to the equations. Returns its length. */
static double way_back(const pd_equations *e, const point *p, const double *guess, double *way)
{
    double leaving[N] = {0}, across[N] = {0};
    for (int k = 0; k < e->variables; k++) {
        way[k] = guess[k] - p->x[k];
        for (int r = 0; r < e->equations; r++)
            leaving[r] += p->at.gradient[r][k] * way[k];
    }
    shortest_move(e, &p->at, leaving, LEAST_DAMPING, across);
    for (int k = 0; k < e->variables; k++)
        way[k] -= across[k];
    return pd_length(e->variables, way);
}

/* Slides along the solutions to the one nearest the guess. Near it, distances no longer differ, so
 * the way back decides. */
static void slide(const pd_equations *e, const double *guess, point *p)
{
    double way[N] = {0}, share = 1, left = way_back(e, p, guess, way);
    for (int i = 0; i < MOST_ITERATIONS && share > 1e-3; i++) {
        const double before = distance(e, p->x, guess);
        if (!(left > 1e-13 * before))
            return;
        point next;
        double next_way[N] = {0};
        move_by(e, p, share, way, &next);
        descend(e, &next);
        const double next_left = way_back(e, &next, guess, next_way);
        const bool gains =
            left > 1e-6 * before ? distance(e, next.x, guess) < before : next_left < left;
        const bool is_better = gains && miss_at(e, &next, 64 * DBL_EPSILON).equation < 0;
        if (!is_better || next_left > 0.9 * left)
            share *= is_better && next_left < left ? 1 : 0.5;
        if (!is_better)
            continue;
        *p = next;
        left = next_left;
        copy(e, way, next_way);
    }
}

/* An angle that wandered comes back to within half a turn of its guess, where that is as good. */
static void unwind(const pd_equations *e, const double *guess, point *p)
{
    for (int k = 0; k < e->variables; k++) {
        const double turns = nearbyint((p->x[k] - guess[k]) / (2 * M_PI));
        if (!(e->periodic >> k & 1) || turns == 0)
            continue;
        point next = *p;
        next.x[k] -= 2 * M_PI * turns;
        e->evaluate(e->context, next.x, &next.at);
        if (miss_at(e, &next, ACCEPTED_MISS).equation < 0)
            *p = next;
    }
}

static pd_miss solve_from(const pd_equations *e, const double *guess, point *p)
{
    e->evaluate(e->context, p->x, &p->at);
    descend(e, p);
    const pd_miss miss = miss_at(e, p, ACCEPTED_MISS);
    if (miss.equation < 0 && !e->is_linear) {
        unwind(e, guess, p);
        slide(e, guess, p);
    }
    return miss;
}

/* For a guess from which no slope leads to a solution, such as a stretched linkage. */
static void other_guess(const pd_equations *e, const double *guess, int number, double *x)
{
    for (int k = 0; k < e->variables; k++) {
        const double reach = e->periodic >> k & 1 ? M_PI : 1 + fabs(guess[k]);
        const double offset =
            pd_operate(PD_SIN, (double)((number + 1) * (number + 7 * k + 2)), 0, 0);
        x[k] = e->movable >> k & 1 ? guess[k] + reach * offset : guess[k];
    }
}

pd_miss pd_find_nearest(const pd_equations *e, double *x)
{
    point best, p;
    copy(e, best.x, x);
    pd_miss miss = solve_from(e, x, &best);
    const int others = miss.equation < 0 || e->is_linear || !e->movable ? 0 : OTHER_GUESSES;
    for (int number = 0; number < others; number++) {
        other_guess(e, x, number, p.x);
        const pd_miss other = solve_from(e, x, &p);
        const bool is_nearer = miss.equation >= 0 || distance(e, p.x, x) < distance(e, best.x, x);
        if (other.equation < 0 ? is_nearer : fabs(other.by) < fabs(miss.by)) {
            best = p;
            miss = other;
        }
    }
    if (miss.equation < 0 && miss_at(e, &best, 4 * DBL_EPSILON).equation >= 0) {
        pd_equations freed = *e;
        freed.movable = ~0U;
        descend(&freed, &best);
    }
    copy(e, x, best.x);
    return miss;
}

int pd_first_dependent(const pd_equations *equations, const double *x)
{
    pd_equations e = *equations;
    pd_residuals at;
    pd_matrix product = {{0}};
    double unused[N] = {0};
    e.movable = ~0U;
    e.evaluate(e.context, x, &at);
    gram(&e, &at, product);
    pd_solve_definite(e.equations, product, unused);
    for (int r = 0; r < e.equations; r++) {
        const double steepness = pd_length(e.variables, at.gradient[r]);
        if (!(product[r][r] > 1e-12 * steepness * steepness))
            return r;
    }
    return -1;
}
