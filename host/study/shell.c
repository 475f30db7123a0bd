#include "study/shell.h"

#include <string.h>

/* A coordinate without a range is probed from 2^LEAST_SCALE to 2^MOST_SCALE, and is unbounded if
 * the shell reaches that far. */
enum { LEAST_SCALE = -40, MOST_SCALE = 58, PROBES_AT_A_SCALE = 64, MOST_DESCENTS = 4000 };
/* Other wells are sought up to 2^FARTHEST_WELL widths of the first away. */
enum { FARTHEST_WELL = 8, PROBES_FOR_WELLS = 1024 };
enum { TRIAL_CHAINS = 32, LEGS_OF_A_TRIAL = 4 };
/* A leg of a chain is long enough if its ends are less correlated than this. A member's chain has
 * MEMBER_LEGS of them, which leave under 1% of its start. */
#define MOST_CORRELATION 0.3
enum { MEMBER_LEGS = 4 };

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
    double steps[PD_MAX_COORDINATES] = {0};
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

/* Sums over points, which are taken from the plan's start so that a far origin costs no digits. */
typedef struct {
    double count, of_q[PD_MAX_COORDINATES], of_products[PD_MAX_COORDINATES * PD_MAX_COORDINATES];
} moments;

static void add_point(const pd_shell_chain *c, const double *origin, moments *sums)
{
    sums->count++;
    for (int i = 0; i < c->n; i++) {
        sums->of_q[i] += c->point.q[i] - origin[i];
        for (int j = 0; j <= i; j++)
            sums->of_products[i * c->n + j] +=
                (c->point.q[i] - origin[i]) * (c->point.q[j] - origin[j]);
    }
}

static void find_covariance(int n, const moments *sums, double *covariance)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            covariance[i * n + j] =
                (sums->of_products[i * n + j] - sums->of_q[i] * sums->of_q[j] / sums->count) /
                sums->count;
}

/* Takes the chains that end at `ends` some legs further, and fits the plan's box and axes to where
 * they go. Returns whether a leg is long enough in every coordinate: the mean square of a move
 * between uncorrelated points is twice the variance. */
static bool try_legs(pd_shell_chain *c, pd_chain_plan *plan, pd_configuration *ends)
{
    const int n = c->n;
    double squares[PD_MAX_COORDINATES] = {0}, covariance[PD_MAX_COORDINATES * PD_MAX_COORDINATES];
    moments sums = {0};
    for (int leg = 0; leg < LEGS_OF_A_TRIAL * TRIAL_CHAINS; leg++) {
        pd_configuration *end = &ends[leg % TRIAL_CHAINS];
        c->point = *end;
        for (int i = 0; i < plan->moves_of_a_leg; i++) {
            pd_move_chain(c, plan);
            cover(c, &c->point, &plan->box);
            add_point(c, plan->start.q, &sums);
        }
        for (int k = 0; k < n; k++)
            squares[k] += (c->point.q[k] - end->q[k]) * (c->point.q[k] - end->q[k]) /
                          (LEGS_OF_A_TRIAL * TRIAL_CHAINS);
        *end = c->point;
    }
    pd_matrix axes = {{0}};
    find_covariance(n, &sums, covariance);
    if (isfinite(pd_cholesky(n, covariance, axes)))
        memcpy(plan->axes, axes, sizeof axes);
    bool is_long_enough = true;
    for (int k = 0; k < n; k++)
        is_long_enough &= squares[k] > 2 * (1 - MOST_CORRELATION) * covariance[k * n + k];
    return is_long_enough;
}

/* A length is tried more than once, since each trial improves the axes. Returns false if none is
 * enough. */
static bool find_chain_length(pd_shell_chain *c, pd_chain_plan *plan)
{
    static const int lengths[] = {1, 1, 1, 2, 4, 4, 8, 16, 32, 64};
    pd_configuration ends[TRIAL_CHAINS];
    memset(plan->axes, 0, sizeof plan->axes);
    for (int k = 0; k < c->n; k++)
        plan->axes[k][k] = 1;
    for (size_t i = 0; i < PD_COUNT(ends); i++)
        ends[i] = plan->start;
    for (size_t i = 0; i < PD_COUNT(lengths); i++) {
        plan->moves_of_a_leg = lengths[i];
        if (try_legs(c, plan, ends) && i > 0) {
            plan->start = ends[0];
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
    c.point = survey->plan.start;
    for (int i = 0; i < MEMBER_LEGS * survey->plan.moves_of_a_leg; i++)
        pd_move_chain(&c, &survey->plan);

    double direction[PD_MAX_COORDINATES];
    double *q = quantities + sampler->density.study->model->parameter_count;
    for (int k = 0; k < c.n; k++)
        direction[k] = pd_chain_draw(&c, PD_NORMAL, 0, 1);
    pd_momenta_on_shell(&sampler->density, &c.point, direction, q + c.n);
    memcpy(q, c.point.q, (size_t)c.n * sizeof *q);
    return true;
}
