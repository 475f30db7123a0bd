#include "study/shell.h"

#include <string.h>

/* A coordinate without a range is probed from 2^LEAST_SCALE to 2^MOST_SCALE, and is unbounded if
 * the shell reaches that far. */
enum { LEAST_SCALE = -40, MOST_SCALE = 58, PROBES_AT_A_SCALE = 64 };
/* The Metropolis steps end after so many proposals on the shell, or so many in all. */
enum { ENOUGH_HITS = 32, MOST_PROPOSALS = 8192 };
enum { MOST_SHRINKINGS = 200, MOST_DESCENTS = 4000 };

/* One Markov chain, with its own random numbers. */
typedef struct {
    pd_configuration_density *density;
    int n;
    uint64_t member, drawn;
    pd_configuration point;
} chain;

static chain chain_of(pd_shell_sampler *sampler, uint64_t member)
{
    return (chain){&sampler->density, sampler->density.momenta->count, member,
                   .point = {.potential = INFINITY, .log_density = -INFINITY}};
}

static double draw(chain *c, pd_spacing_rule rule, double from, double to)
{
    const pd_distribution law = {from, to, .seed = c->density->study->ensemble.seed,
                                 .stream = c->drawn++, .rule = (int)rule};
    return pd_random_value(&law, c->member);
}

static double log_of_uniform(chain *c)
{
    return pd_operate(PD_LOG, draw(c, PD_UNIFORM, 0, 1), 0, 0);
}

static bool has_range(const chain *c, int k)
{
    const pd_varied *range = &c->density->study->ensemble.shell[k];
    return range->from < range->to;
}

/* The box with `spare` widths more on either side, for the coordinates without a range. */
static pd_coordinate_box widened(const chain *c, pd_coordinate_box box, double spare)
{
    for (int k = 0; k < c->n; k++) {
        const double more = has_range(c, k) ? 0 : spare * (box.high[k] - box.low[k]);
        box.low[k] -= more;
        box.high[k] += more;
    }
    return box;
}

static bool draw_in_box(chain *c, const pd_coordinate_box *box, pd_configuration *point)
{
    for (int k = 0; k < c->n; k++)
        point->q[k] = draw(c, PD_UNIFORM, box->low[k], box->high[k]);
    return pd_weigh(c->density, point);
}

/* ---- The chain ---- */

static void take_metropolis_steps(chain *c, const pd_coordinate_box *box)
{
    for (int proposals = 0, hits = 0; proposals < MOST_PROPOSALS / c->n && hits < ENOUGH_HITS;
         proposals++) {
        pd_configuration proposed;
        if (!draw_in_box(c, box, &proposed))
            continue;
        hits++;
        if (log_of_uniform(c) < proposed.log_density - c->point.log_density)
            c->point = proposed;
    }
}

/* Draws each coordinate anew, from where the density exceeds a random level. The interval starts as
 * the box's, and shrinks towards the present value. */
static void take_slice_sweep(chain *c, const pd_coordinate_box *box)
{
    for (int k = 0; k < c->n; k++) {
        const double level = c->point.log_density + log_of_uniform(c);
        double low = box->low[k], high = box->high[k];
        pd_configuration proposed = c->point;
        for (int i = 0; i < MOST_SHRINKINGS; i++) {
            const double value = proposed.q[k] = draw(c, PD_UNIFORM, low, high);
            if (pd_weigh(c->density, &proposed) && proposed.log_density > level) {
                c->point = proposed;
                break;
            }
            *(value < c->point.q[k] ? &low : &high) = value;
        }
    }
}

/* The longest wave of a chain of n links relaxes in some n^2 / 10 sweeps. */
static int sweeps_for(int n)
{
    return 16 + n * n / 4;
}

/* ---- The survey ---- */

static void cover(const chain *c, const pd_configuration *point, pd_coordinate_box *box)
{
    for (int k = 0; k < c->n; k++) {
        box->low[k] = fmin(box->low[k], point->q[k]);
        box->high[k] = fmax(box->high[k], point->q[k]);
    }
}

/* The ranges; and for the other coordinates, from -size to size. */
static pd_coordinate_box box_of_size(const chain *c, double size)
{
    const pd_varied *ranges = c->density->study->ensemble.shell;
    pd_coordinate_box box = {0};
    for (int k = 0; k < c->n; k++) {
        box.low[k] = has_range(c, k) ? ranges[k].from : -size;
        box.high[k] = has_range(c, k) ? ranges[k].to : size;
    }
    return box;
}

/* Tries boxes of every size, and leaves the chain at the least finite potential. Makes `seen` cover
 * the points on the shell. Returns whether the shell reaches into the largest box. */
static bool probe(chain *c, pd_coordinate_box *seen)
{
    bool reaches_out = false;
    for (int scale = LEAST_SCALE; scale <= MOST_SCALE; scale++) {
        const pd_coordinate_box box = box_of_size(c, ldexp(1, scale));
        for (int i = 0; i < PROBES_AT_A_SCALE; i++) {
            pd_configuration point;
            const bool is_inside = draw_in_box(c, &box, &point);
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
static void descend(chain *c)
{
    const pd_coordinate_box ranges = box_of_size(c, ldexp(1, MOST_SCALE));
    double steps[PD_MAX_COORDINATES];
    for (int k = 0; k < c->n; k++)
        steps[k] = has_range(c, k) ? (ranges.high[k] - ranges.low[k]) / 16 : c->point.q[k];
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
static bool runs_off(chain *c, int k, double sign, pd_coordinate_box *seen)
{
    for (int scale = LEAST_SCALE; scale < MOST_SCALE - 16; scale++) {
        pd_configuration point = c->point;
        for (int i = 0; i < c->n; i++)
            point.q[i] += !has_range(c, i) && (i == k || k == c->n) ? ldexp(sign, scale) : 0;
        const bool is_inside = pd_weigh(c->density, &point);
        cover(c, &point, seen);
        if (!is_inside)
            return false;
    }
    return true;
}

/* The coordinate that is to be blamed if the shell is unbounded, or -1. */
static int find_unbounded(chain *c, bool reaches_out, pd_coordinate_box *seen)
{
    int first_free = -1;
    for (int k = 0; k < c->n; k++) {
        if (has_range(c, k))
            continue;
        if (runs_off(c, k, 1, seen) || runs_off(c, k, -1, seen))
            return k;
        first_free = first_free < 0 ? k : first_free;
    }
    return first_free >= 0 && (reaches_out || runs_off(c, c->n, 1, seen)) ? first_free : -1;
}

/* The survey's own chain has a number that no member has. */
static void survey_anew(pd_shell_sampler *sampler)
{
    pd_shell_survey *survey = &sampler->survey;
    chain c = chain_of(sampler, UINT64_MAX);
    survey->box = box_of_size(&c, -INFINITY);
    const bool reaches_out = probe(&c, &survey->box);
    descend(&c);
    survey->inside = c.point;
    survey->kind = PD_EMPTY_SHELL;
    if (c.point.log_density == -INFINITY)
        return;
    survey->unbounded = find_unbounded(&c, reaches_out, &survey->box);
    survey->kind = survey->unbounded < 0 ? PD_BOUNDED_SHELL : PD_UNBOUNDED_SHELL;
    for (int i = 0; survey->unbounded < 0 && i < 4 * sweeps_for(c.n); i++) {
        const pd_coordinate_box wide = widened(&c, survey->box, 2);
        take_slice_sweep(&c, &wide);
        cover(&c, &c.point, &survey->box);
    }
    survey->inside = c.point;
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
    chain c = chain_of(sampler, member);
    const pd_coordinate_box near = widened(&c, survey->box, 0.25),
                            wide = widened(&c, survey->box, 2);
    take_metropolis_steps(&c, &near);
    if (c.point.log_density == -INFINITY)
        c.point = survey->inside;
    for (int i = 0; i < sweeps_for(c.n); i++)
        take_slice_sweep(&c, &wide);

    double direction[PD_MAX_COORDINATES];
    double *q = quantities + sampler->density.study->model->parameter_count;
    for (int k = 0; k < c.n; k++)
        direction[k] = draw(&c, PD_NORMAL, 0, 1);
    pd_momenta_on_shell(&sampler->density, &c.point, direction, q + c.n);
    memcpy(q, c.point.q, (size_t)c.n * sizeof *q);
    return true;
}
