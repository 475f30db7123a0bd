#include "study/shell.h"

#include <string.h>

/* A coordinate without a range is probed from 2^LEAST_SCALE to 2^MOST_SCALE, and is unbounded if
 * the shell reaches that far. */
enum { LEAST_SCALE = -40, MOST_SCALE = 58, PROBES_AT_A_SCALE = 64, MOST_DESCENTS = 4000 };
/* Other wells are sought up to 2^FARTHEST_WELL widths of the first away. */
enum { FARTHEST_WELL = 8, PROBES_FOR_WELLS = 1024 };
enum { TRIAL_CHAINS = 32, LEAST_SWEEPS = 4, MOST_SWEEPS = 1024, MOST_TRIALS = 8 };
/* A mean squared distance has grown if it exceeds the greatest so far by this factor. */
#define GROWTH 1.6

/* ---- The shell's extent ---- */

static void cover(const pd_shell_chain *c, const pd_configuration *point, pd_coordinate_box *box)
{
    for (int k = 0; k < c->n; k++) {
        box->low[k] = fmin(box->low[k], point->q[k]);
        box->high[k] = fmax(box->high[k], point->q[k]);
    }
}

/* The ranges; and for the other coordinates, from -size to size. */
static pd_coordinate_box box_of_size(const pd_shell_chain *c, double size)
{
    const pd_varied *ranges = c->density->study->ensemble.shell;
    pd_coordinate_box box = {0};
    for (int k = 0; k < c->n; k++) {
        box.low[k] = pd_has_range(c, k) ? ranges[k].from : -size;
        box.high[k] = pd_has_range(c, k) ? ranges[k].to : size;
    }
    return box;
}

/* Tries boxes of every size, and leaves the chain at the least finite potential. Makes `seen` cover
 * the points on the shell. Returns whether the shell reaches into the largest box. */
static bool probe(pd_shell_chain *c, pd_coordinate_box *seen)
{
    bool reaches_out = false;
    for (int scale = LEAST_SCALE; scale <= MOST_SCALE; scale++) {
        const pd_coordinate_box box = box_of_size(c, ldexp(1, scale));
        for (int i = 0; i < PROBES_AT_A_SCALE; i++) {
            pd_configuration point;
            const bool is_inside = pd_draw_in_box(c, &box, &point);
            if (is_inside)
                cover(c, &point, seen);
            reaches_out |= scale == MOST_SCALE && (is_inside || point.potential == -INFINITY);
            if (point.potential < c->point.potential &&
                (is_inside || point.potential >= c->density->energy))
                c->point = point;
        }
    }
    return reaches_out;
}

/* Lowers the potential by a search along each coordinate in turn, until the chain is on the shell.
 */
static void descend(pd_shell_chain *c)
{
    const pd_coordinate_box ranges = box_of_size(c, ldexp(1, MOST_SCALE));
    double steps[PD_MAX_COORDINATES];
    for (int k = 0; k < c->n; k++)
        steps[k] = pd_has_range(c, k) ? (ranges.high[k] - ranges.low[k]) / 16 : c->point.q[k];
    for (int i = 0; i < MOST_DESCENTS * c->n && c->point.log_density == -INFINITY; i++) {
        const int k = i % c->n;
        pd_configuration next = c->point;
        next.q[k] = fmin(fmax(next.q[k] + steps[k], ranges.low[k]), ranges.high[k]);
        const bool is_inside = pd_weigh(c->density, &next);
        const bool falls = next.potential < c->point.potential &&
                           (is_inside || next.potential >= c->density->energy);
        steps[k] *= falls ? 3 : -0.5;
        if (falls)
            c->point = next;
    }
}

/* Goes from the chain's point along coordinate k, or along all without a range if k is n, in steps
 * that double. Makes `seen` cover the way, and returns whether it never leaves the shell. */
static bool runs_off(pd_shell_chain *c, int k, double sign, pd_coordinate_box *seen)
{
    for (int scale = LEAST_SCALE; scale < MOST_SCALE - 16; scale++) {
        pd_configuration point = c->point;
        for (int i = 0; i < c->n; i++)
            point.q[i] += !pd_has_range(c, i) && (i == k || k == c->n) ? ldexp(sign, scale) : 0;
        const bool is_inside = pd_weigh(c->density, &point);
        cover(c, &point, seen);
        if (!is_inside)
            return false;
    }
    return true;
}

/* The coordinate that is to be blamed if the shell is unbounded, or -1. */
static int find_unbounded(pd_shell_chain *c, bool reaches_out, pd_coordinate_box *seen)
{
    int first_free = -1;
    for (int k = 0; k < c->n; k++) {
        if (pd_has_range(c, k))
            continue;
        if (runs_off(c, k, 1, seen) || runs_off(c, k, -1, seen))
            return k;
        first_free = first_free < 0 ? k : first_free;
    }
    return first_free >= 0 && (reaches_out || runs_off(c, c->n, 1, seen)) ? first_free : -1;
}

static void probe_for_other_wells(pd_shell_chain *c, pd_coordinate_box *seen)
{
    const pd_coordinate_box known = *seen;
    for (int scale = 0; scale <= FARTHEST_WELL; scale++) {
        const pd_coordinate_box box = pd_widened(c, known, ldexp(1, scale));
        for (int i = 0; i < PROBES_FOR_WELLS / c->n; i++) {
            pd_configuration point;
            if (pd_draw_in_box(c, &box, &point))
                cover(c, &point, seen);
        }
    }
}

/* ---- How long a chain must be ---- */

/* Runs chains as members would, and fits the plan's box and axes to where they went. `reach` has
 * the greatest mean squared distance from the start so far, in each coordinate. Returns whether one
 * of those has grown. */
static bool reaches_further(pd_shell_chain *c, pd_chain_plan *plan, double *reach)
{
    const int n = c->n, count = TRIAL_CHAINS * plan->sweeps;
    double mean[PD_MAX_COORDINATES] = {0}, moments[PD_MAX_COORDINATES * PD_MAX_COORDINATES] = {0};
    for (int sample = 0; sample < count; sample++) {
        if (sample % plan->sweeps == 0)
            pd_start_chain(c, plan);
        pd_sweep_chain(c, plan);
        cover(c, &c->point, &plan->box);
        for (int i = 0; i < n; i++) {
            const double share = (c->point.q[i] - plan->start.q[i]) / count;
            mean[i] += share;
            for (int j = 0; j <= i; j++)
                moments[i * n + j] += share * (c->point.q[j] - plan->start.q[j]);
        }
    }
    bool has_grown = false;
    for (int i = 0; i < n; i++) {
        has_grown |= moments[i * n + i] > GROWTH * reach[i];
        reach[i] = fmax(reach[i], moments[i * n + i]);
        for (int j = 0; j <= i; j++)
            moments[i * n + j] -= mean[i] * mean[j];
    }
    pd_matrix axes = {{0}};
    if (isfinite(pd_cholesky(n, moments, axes)))
        memcpy(plan->axes, axes, sizeof axes);
    return has_grown;
}

/* Makes the chains four times as long until that takes them no further. They have then forgotten
 * their start, and members go twice as long again. Returns false if that takes too long. */
static bool find_chain_length(pd_shell_chain *c, pd_chain_plan *plan)
{
    double reach[PD_MAX_COORDINATES] = {0};
    memset(plan->axes, 0, sizeof plan->axes);
    for (int k = 0; k < c->n; k++)
        plan->axes[k][k] = 1;
    for (plan->sweeps = LEAST_SWEEPS; plan->sweeps <= MOST_SWEEPS; plan->sweeps *= 4) {
        int gains = 0;
        while (gains < MOST_TRIALS && reaches_further(c, plan, reach))
            gains++;
        if (gains == 0) {
            plan->sweeps *= 2;
            return true;
        }
    }
    return false;
}

/* ---- The survey ---- */

/* The survey's own chain has a number that no member has. */
static void survey_anew(pd_shell_sampler *sampler)
{
    pd_shell_survey *survey = &sampler->survey;
    pd_chain_plan *plan = &survey->plan;
    pd_shell_chain c = pd_chain_of(&sampler->density, UINT64_MAX);
    plan->box = box_of_size(&c, -INFINITY);
    const bool reaches_out = probe(&c, &plan->box);
    descend(&c);
    plan->start = c.point;
    survey->kind = PD_EMPTY_SHELL;
    if (c.point.log_density == -INFINITY)
        return;
    survey->unbounded = find_unbounded(&c, reaches_out, &plan->box);
    survey->kind = PD_UNBOUNDED_SHELL;
    if (survey->unbounded >= 0)
        return;
    probe_for_other_wells(&c, &plan->box);
    survey->kind = find_chain_length(&c, plan) ? PD_BOUNDED_SHELL : PD_THIN_SHELL;
}

const pd_shell_survey *pd_survey_shell(pd_shell_sampler *sampler, const double *quantities)
{
    pd_shell_survey *survey = &sampler->survey;
    const size_t count = (size_t)sampler->density.study->model->parameter_count;
    pd_density_select(&sampler->density, quantities);
    bool is_known = survey->kind != PD_UNSURVEYED;
    for (size_t i = 0; i <= count; i++) {
        const double value = i < count ? quantities[i] : sampler->density.energy;
        is_known &= survey->key[i] == value;
        survey->key[i] = value;
    }
    if (!is_known)
        survey_anew(sampler);
    return survey;
}

/* ---- A member ---- */

bool pd_draw_on_shell(pd_shell_sampler *sampler, uint64_t member, double *quantities)
{
    const pd_shell_survey *survey = pd_survey_shell(sampler, quantities);
    if (survey->kind != PD_BOUNDED_SHELL)
        return false;
    pd_shell_chain c = pd_chain_of(&sampler->density, member);
    pd_start_chain(&c, &survey->plan);
    for (int i = 0; i < survey->plan.sweeps; i++)
        pd_sweep_chain(&c, &survey->plan);

    double direction[PD_MAX_COORDINATES];
    double *q = quantities + sampler->density.study->model->parameter_count;
    for (int k = 0; k < c.n; k++)
        direction[k] = pd_chain_draw(&c, PD_NORMAL, 0, 1);
    pd_momenta_on_shell(&sampler->density, &c.point, direction, q + c.n);
    memcpy(q, c.point.q, (size_t)c.n * sizeof *q);
    return true;
}
