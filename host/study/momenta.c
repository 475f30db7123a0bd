#include "study/momenta.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "model/derive.h"
#include "model/magnitude.h"
#include "study/linear.h"

enum { MOST_ITERATIONS = 100, N = PD_MAX_COORDINATES };
#define SINGULAR_PIVOT 1e-13 /* of its diagonal entry */
#define ACCEPTED_MISS 1e-9   /* relative: what rounding may leave when the matrix is poor */

static pd_node energy_scale(pd_graph *graph, const pd_dynamics *dynamics)
{
    const pd_node part = dynamics->potential == PD_NO_NODE ? dynamics->energy : dynamics->potential;
    return pd_add(graph, pd_magnitude(graph, part),
                  pd_call(graph, PD_ABS, pd_sub(graph, dynamics->energy, part)));
}

bool pd_momenta_init(pd_momenta *momenta, pd_graph *graph, const pd_dynamics *dynamics)
{
    const int n = dynamics->count;
    *momenta = (pd_momenta){n, dynamics->switches.count,
                            .has_mass_matrix = dynamics->potential != PD_NO_NODE};
    pd_node state[2 + 2 * N] = {dynamics->energy, energy_scale(graph, dynamics)}, mobility[N * N];
    for (int k = 0; k < n; k++) {
        const pd_node least_pivot = pd_scale(graph, SINGULAR_PIVOT, dynamics->diagonal[k]);
        state[2 + k] = dynamics->physical.dq[k];
        state[2 + n + k] = pd_sub(graph, dynamics->pivot[k], pd_call(graph, PD_ABS, least_pivot));
        pd_partials(graph, dynamics->physical.dq[k], PD_MOMENTUM, n,
                    &mobility[(size_t)k * (size_t)n]);
    }
    momenta->state = pd_tape_create(graph, state, 2 + 2 * (size_t)n);
    momenta->margins =
        pd_tape_create(graph, dynamics->switches.margin, (size_t)momenta->switch_count);
    momenta->mobility = pd_tape_create(graph, mobility, (size_t)n * (size_t)n);
    return momenta->state && momenta->margins && momenta->mobility;
}

void pd_momenta_free(pd_momenta *momenta)
{
    pd_tape_free(momenta->state);
    pd_tape_free(momenta->margins);
    pd_tape_free(momenta->mobility);
}

pd_inputs pd_state_inputs(const pd_state *state)
{
    static const double start_time = 0;
    return (pd_inputs){{[PD_QUANTITY] = state->quantities,
                        [PD_COORDINATE] = state->q,
                        [PD_MOMENTUM] = state->p,
                        [PD_TIME] = &start_time,
                        [PD_MODE] = state->modes}};
}

void pd_settle_modes(const pd_momenta *momenta, pd_state *state)
{
    const pd_inputs inputs = pd_state_inputs(state);
    /* A margin may depend on other modes, so each pass settles at least one more. */
    bool changed = true;
    for (int pass = 0; pass < momenta->switch_count && changed; pass++) {
        const double *margins = pd_tape_run(momenta->margins, &inputs);
        changed = false;
        for (int j = 0; j < momenta->switch_count; j++) {
            const double mode = margins[j] > 0 ? 1 : -1;
            changed |= mode != state->modes[j];
            state->modes[j] = mode;
        }
    }
}

static void evaluate(const pd_momenta *momenta, pd_state *state)
{
    const pd_inputs inputs = pd_state_inputs(state);
    pd_settle_modes(momenta, state);
    const double *values = pd_tape_run(momenta->state, &inputs);
    state->energy = values[0];
    state->energy_scale = values[1] > 0 ? values[1] : 1;
    state->singular = -1;
    for (int k = momenta->count - 1; k >= 0; k--) {
        state->rates[k] = values[2 + k];
        if (momenta->has_mass_matrix && values[2 + momenta->count + k] <= 0)
            state->singular = k;
    }
}

static void newton_step(const pd_momenta *momenta, uint32_t held, const double *wanted,
                        pd_state *state)
{
    const int n = momenta->count;
    const pd_inputs inputs = pd_state_inputs(state);
    const double *mobility = pd_tape_run(momenta->mobility, &inputs);
    double matrix[N][N], change[N];
    for (int i = 0; i < n; i++) {
        change[i] = held >> i & 1 ? wanted[i] - state->rates[i] : 0;
        for (int j = 0; j < n; j++)
            matrix[i][j] = held >> i & held >> j & 1 ? mobility[i * n + j] : i == j;
    }
    pd_solve_definite(n, matrix, change);
    for (int i = 0; i < n; i++)
        state->p[i] += change[i];
}

/* Newton's method, which needs one step where the Hamiltonian is quadratic in the momenta. */
bool pd_match_rates(const pd_momenta *momenta, uint32_t held, const double *wanted, pd_state *state)
{
    double size = 0, miss_before = INFINITY;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        evaluate(momenta, state);
        double miss = 0;
        for (int k = 0; k < momenta->count; k++) {
            miss += held >> k & 1 ? fabs(state->rates[k] - wanted[k]) : 0;
            size = fmax(size, fabs(state->rates[k]));
        }
        if (state->singular >= 0 || !isfinite(miss))
            return false;
        if (miss <= DBL_EPSILON * size || (miss >= miss_before && miss <= ACCEPTED_MISS * size))
            return true;
        miss_before = miss;
        newton_step(momenta, held, wanted, state);
    }
    return false;
}

/* The energy is convex in the momentum. So the secant method, started beyond the larger root,
 * descends to that root; and if it finds the slope turned, there is none. */
bool pd_match_energy(const pd_momenta *momenta, uint32_t held, const double *wanted, int k,
                     double energy, pd_state *state)
{
    const uint32_t own = UINT32_C(1) << k;
    double with_rest[N];
    memcpy(with_rest, wanted, (size_t)momenta->count * sizeof *wanted);
    with_rest[k] = 0;
    if (!pd_match_rates(momenta, held | own, with_rest, state))
        return false;
    const double at_rest = state->p[k], missing = energy - state->energy;
    const double rounding = 4 * DBL_EPSILON * (fabs(energy) + state->energy_scale);
    if (fabs(missing) <= rounding)
        return true;

    const pd_inputs inputs = pd_state_inputs(state);
    const double mobility = pd_tape_run(momenta->mobility, &inputs)[k * momenta->count + k];
    double stride = mobility > 0 ? sqrt(2 * fabs(missing) / mobility) : 1;
    double x[2] = {at_rest, at_rest}, excess[2] = {-missing, -missing}; /* the last two tries */
    bool descending = false;
    for (int iteration = 0; iteration < 2 * MOST_ITERATIONS; iteration++) {
        const double slope = (excess[1] - excess[0]) / (x[1] - x[0]);
        if (descending && !(slope > 0))
            return false;
        descending |= slope > 0 && excess[0] > 0 && excess[1] > 0;
        state->p[k] = descending ? x[1] - excess[1] / slope : at_rest + stride;
        stride *= 2;
        if (!pd_match_rates(momenta, held & ~own, wanted, state))
            return false;
        const bool is_stuck = descending && fabs(state->p[k] - x[1]) <= DBL_EPSILON * fabs(x[1]);
        if (fabs(state->energy - energy) <= rounding || is_stuck)
            return state->rates[k] >= 0;
        x[0] = x[1];
        excess[0] = excess[1];
        x[1] = state->p[k];
        excess[1] = state->energy - energy;
    }
    return false;
}
