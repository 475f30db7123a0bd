#include "study/shell_chain.h"

/* The Metropolis steps end after so many proposals on the shell, or so many in all. */
enum { ENOUGH_HITS = 8, MOST_PROPOSALS = 2048 };
enum { SWEEPS = 4, MOST_SHRINKINGS = 200 };

pd_shell_chain pd_chain_of(pd_configuration_density *density, uint64_t member)
{
    return (pd_shell_chain){density, density->momenta->count, member,
                            .point = {.potential = INFINITY, .log_density = -INFINITY}};
}

double pd_chain_draw(pd_shell_chain *c, pd_spacing_rule rule, double from, double to)
{
    const pd_distribution law = {from, to, .seed = c->density->study->ensemble.seed,
                                 .stream = c->drawn++, .rule = (int)rule};
    return pd_random_value(&law, c->member);
}

static double log_of_uniform(pd_shell_chain *c)
{
    return pd_operate(PD_LOG, pd_chain_draw(c, PD_UNIFORM, 0, 1), 0, 0);
}

bool pd_has_range(const pd_shell_chain *c, int k)
{
    const pd_varied *range = &c->density->study->ensemble.shell[k];
    return range->from < range->to;
}

pd_coordinate_box pd_widened(const pd_shell_chain *c, pd_coordinate_box box, double spare)
{
    for (int k = 0; k < c->n; k++) {
        const double more = pd_has_range(c, k) ? 0 : spare * (box.high[k] - box.low[k]);
        box.low[k] -= more;
        box.high[k] += more;
    }
    return box;
}

bool pd_draw_in_box(pd_shell_chain *c, const pd_coordinate_box *box, pd_configuration *point)
{
    for (int k = 0; k < c->n; k++)
        point->q[k] = pd_chain_draw(c, PD_UNIFORM, box->low[k], box->high[k]);
    return pd_weigh(c->density, point);
}

static void take_metropolis_steps(pd_shell_chain *c, const pd_chain_plan *plan)
{
    const pd_coordinate_box box = pd_widened(c, plan->box, 0.25);
    for (int proposals = 0, hits = 0; proposals < MOST_PROPOSALS / c->n && hits < ENOUGH_HITS;
         proposals++) {
        pd_configuration proposed;
        if (!pd_draw_in_box(c, &box, &proposed))
            continue;
        hits++;
        if (log_of_uniform(c) < proposed.log_density - c->point.log_density)
            c->point = proposed;
    }
}

/* Draws a point of the line along axis j, from where the density exceeds a random level. The
 * interval starts as the line's part in the box, and shrinks towards the present point. */
static void take_slice_step(pd_shell_chain *c, const pd_coordinate_box *box, const pd_matrix axes,
                            int j)
{
    const double level = c->point.log_density + log_of_uniform(c);
    double low = -INFINITY, high = INFINITY;
    for (int k = j; k < c->n; k++) {
        if (axes[k][j] == 0)
            continue;
        const double a = (box->low[k] - c->point.q[k]) / axes[k][j];
        const double b = (box->high[k] - c->point.q[k]) / axes[k][j];
        low = fmax(low, fmin(a, b));
        high = fmin(high, fmax(a, b));
    }
    pd_configuration proposed = c->point;
    for (int i = 0; i < MOST_SHRINKINGS; i++) {
        const double move = pd_chain_draw(c, PD_UNIFORM, low, high);
        for (int k = j; k < c->n; k++)
            proposed.q[k] = c->point.q[k] + move * axes[k][j];
        if (pd_weigh(c->density, &proposed) && proposed.log_density > level) {
            c->point = proposed;
            return;
        }
        *(move < 0 ? &low : &high) = move;
    }
}

void pd_move_chain(pd_shell_chain *c, const pd_chain_plan *plan)
{
    const pd_coordinate_box box = pd_widened(c, plan->box, 2);
    take_metropolis_steps(c, plan);
    for (int i = 0; i < SWEEPS * c->n; i++)
        take_slice_step(c, &box, plan->axes, i % c->n);
}
