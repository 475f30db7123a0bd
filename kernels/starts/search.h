/* Computes a member's entry in `starts` from the member's number: whether it needs integrating, and
 * its initial state. A member's quantities are its parameters, coordinates, momenta and rates, and
 * its energy.
 *
 * This code is plain C on doubles, and is built twice: into a kernel, where the model's equations
 * are generated functions, and into the host, which interprets them. Both give the same bits. The
 * includer defines struct pd_initialiser and the functions that are only declared here. */
#ifndef PD_KERNELS_STARTS_SEARCH_H
#define PD_KERNELS_STARTS_SEARCH_H

#include "momenta.h"
#include "plan.h"

typedef struct {
    int parameters, coordinates, switches, events, constants, vectors;
} pd_start_sizes;

/* One search's inputs and working space. */
typedef struct {
    pd_initialiser *initialiser;
    const pd_momenta *momenta;
    PD_GLOBAL const pd_start_rules *rules;
    PD_GLOBAL const double *vectors; /* the initial tangent vectors */
    double *quantities, *opposite;
    double *derived; /* each event's value and energy barrier, and then the kernels' constants */
    pd_state *state;
} pd_search;

static inline pd_start_sizes pd_sizes_of(const pd_initialiser *initialiser);
/* Fills in the member's quantities, as the study defines them. */
static void pd_define_quantities(pd_initialiser *initialiser, uint64_t member, double *quantities);
/* The member in the opposite cell of the grid. */
static uint64_t pd_opposite_member(const pd_initialiser *initialiser, uint64_t member);
/* Completes the state, whose coordinates and momenta are as the study gives them. */
static pd_start_class pd_solve_state(const pd_search *search);
/* Fills in search->derived, and returns the time between the member's samples, or 1. */
static double pd_derive_from_state(const pd_search *search);

static inline int pd_quantity_count(pd_start_sizes sizes)
{
    return sizes.parameters + 3 * sizes.coordinates + 1;
}

/* The first quantity whose value the model does not allow, or -1. */
static inline int pd_first_disallowed(const pd_search *search)
{
    for (int i = 0; i < pd_quantity_count(pd_sizes_of(search->initialiser)); i++)
        if (!(fabs(search->quantities[i]) < INFINITY) ||
            (search->rules->must_be_positive[i] && search->quantities[i] <= 0))
            return i;
    return -1;
}

/* Returns the member with exactly the opposite start, or `member` if there is none. Also fills in
 * the quantities, except perhaps when the returned member is the earlier one. */
static inline uint64_t pd_find_mirror(const pd_search *search, uint64_t member)
{
    const pd_start_sizes sizes = pd_sizes_of(search->initialiser);
    const int mirroring = search->rules->mirroring;
    const uint64_t other =
        mirroring == PD_NO_MIRRORS ? member : pd_opposite_member(search->initialiser, member);
    double *quantities = search->quantities, *opposite = search->opposite;
    if (mirroring != PD_ALL_MIRRORS || other >= member)
        pd_define_quantities(search->initialiser, member, quantities);
    if (mirroring != PD_SOME_MIRRORS)
        return other;
    pd_define_quantities(search->initialiser, other, opposite);
    for (int i = 0; i < pd_quantity_count(sizes); i++)
        if (opposite[i] != (i < sizes.parameters ? quantities[i] : -quantities[i]))
            return member;
    return other;
}

/* ---- The state ---- */

/* Finds momenta that give the study's rates and energy, in a model without constraints. Returns
 * false if there are none. */
static inline bool pd_find_momenta(const pd_search *search)
{
    const pd_start_sizes sizes = pd_sizes_of(search->initialiser);
    const int n = sizes.coordinates, solved = search->rules->solved;
    const double *rates = search->state->q + n + n;
    if (solved < 0)
        return pd_match_rates(search->momenta, search->rules->by_rate, rates, search->state);
    return pd_match_energy(search->momenta, search->rules->by_rate, rates, solved, rates[n],
                           search->state);
}

/* Copies the state's momenta, rates and energy into the quantities, and classifies the start.
 * `found` tells whether the search for momenta succeeded. */
static inline pd_start_class pd_accept_momenta(const pd_search *search, bool found)
{
    const pd_start_sizes sizes = pd_sizes_of(search->initialiser);
    const int n = sizes.coordinates;
    const pd_state *state = search->state;
    if (state->singular >= 0 || (found && !(fabs(state->energy) < INFINITY)))
        return PD_SINGULAR;
    double *momenta = search->quantities + sizes.parameters + n;
    for (int k = 0; k < n; k++) {
        momenta[k] = state->p[k];
        momenta[n + k] = state->rates[k];
    }
    momenta[n + n] = state->energy;
    return found ? PD_TO_INTEGRATE : PD_UNREACHABLE;
}

static inline pd_start_class pd_find_state(const pd_search *search)
{
    const pd_start_sizes sizes = pd_sizes_of(search->initialiser);
    pd_state *state = search->state;
    if (pd_first_disallowed(search) >= 0)
        return PD_UNREACHABLE;
    state->quantities = search->quantities;
    state->q = search->quantities + sizes.parameters;
    state->time = search->rules->start_time;
    state->singular = -1;
    for (int k = 0; k < sizes.coordinates; k++)
        state->p[k] = state->q[sizes.coordinates + k];
    for (int j = 0; j < sizes.switches; j++)
        state->modes[j] = 0;
    return pd_solve_state(search);
}

/* Classifies a start as forbidden if its energy is below every event's energy barrier, as already
 * out if an exit condition holds, and as undefined if one is NaN. */
static inline pd_start_class pd_classify_by_events(const pd_search *search, PD_GLOBAL double *entry)
{
    const int events = pd_sizes_of(search->initialiser).events;
    const double most_energy =
        search->state->energy + 16 * DBL_EPSILON * search->state->energy_scale;
    pd_start_class found = PD_TO_INTEGRATE;
    bool forbidden = events > 0;
    for (int j = events - 1; j >= 0; j--) {
        forbidden &= most_energy < search->derived[j + j + 1];
        if (search->rules->event_types[j] != PD_EXIT || search->derived[j + j] <= 0)
            continue;
        if (search->derived[j + j] > 0) {
            found = PD_ALREADY_OUT;
            entry[PD_ENTRY_EXIT] = j;
        } else if (found == PD_TO_INTEGRATE) {
            found = PD_UNDEFINED;
        }
    }
    if (found == PD_ALREADY_OUT && search->rules->starts_all)
        return PD_TO_INTEGRATE;
    return forbidden ? PD_FORBIDDEN : found;
}

/* ---- The start, as protocol.h lays it out ---- */

static inline double pd_epsilon_of(PD_GLOBAL const pd_start_rules *rules)
{
    return rules->single ? FLT_EPSILON : DBL_EPSILON;
}

/* The thresholds below and above an event function's initial value. Both are the same if the value
 * lies on a threshold. */
static inline void pd_write_thresholds(PD_GLOBAL const pd_start_rules *rules, int event,
                                       double value, PD_GLOBAL double *thresholds)
{
    const double period = rules->event_period;
    if (rules->event_types[event] == PD_ARM) {
        const double middle = 2 * M_PI * rint(value / (2 * M_PI));
        const double top = middle + copysign(M_PI, value - middle);
        const bool upright = fabs(value - top) <= pd_epsilon_of(rules) * fabs(top);
        thresholds[0] = upright ? top : middle - M_PI;
        thresholds[1] = upright ? top : middle + M_PI;
    } else if (rules->event_types[event] == PD_SURFACE) {
        const double nearest = period < INFINITY ? period * rint(value / period) : 0;
        thresholds[0] = value < nearest ? nearest - period : nearest;
        thresholds[1] = value > nearest ? nearest + period : nearest;
    } else {
        thresholds[0] = -INFINITY;
        thresholds[1] = 0;
    }
}

/* The factor that perturbs state variable v in a verification run. One ulp would be too little, as
 * the first steps round it away. The factors differ, so that they break any symmetry of the start;
 * and being factors, they keep opposite starts opposite. */
static inline double pd_perturbation(PD_GLOBAL const pd_start_rules *rules, int v)
{
    const double ulps[] = {40, -24, 56, -32, 48};
    return rules->is_perturbed ? 1 + ulps[v % 5] * pd_epsilon_of(rules) : 1;
}

static inline void pd_write_start(const pd_search *search, PD_GLOBAL double *start)
{
    const pd_start_sizes sizes = pd_sizes_of(search->initialiser);
    const int n = sizes.coordinates;
    const pd_state *state = search->state;
    for (int i = 0; i < PD_START_HEAD; i++)
        *start++ = i == PD_START_ENERGY_SCALE ? state->energy_scale : search->rules->head[i];
    for (int v = 0; v < 2 * n; v++)
        *start++ = (v < n ? state->q[v] : state->p[v - n]) * pd_perturbation(search->rules, v);
    for (int i = 0; i < 2 * n * sizes.vectors; i++)
        *start++ = search->vectors[i];
    for (int j = 0; j < sizes.events; j++, start += 2)
        pd_write_thresholds(search->rules, j, search->derived[j + j], start);
    for (int j = 0; j < sizes.switches; j++)
        *start++ = state->modes[j];
    for (int i = 0; i < sizes.constants; i++)
        *start++ = search->derived[2 * sizes.events + i];
}

/* ---- The entry ---- */

static inline pd_start_class pd_classify_state(const pd_search *search, PD_GLOBAL double *entry)
{
    entry[PD_ENTRY_ENERGY_SCALE] = search->state->energy_scale;
    const double strobe = entry[PD_ENTRY_STROBE] = pd_derive_from_state(search);
    return strobe > 0 && strobe < INFINITY ? pd_classify_by_events(search, entry) : PD_UNREACHABLE;
}

static inline pd_start_class pd_write_entry(const pd_search *search, uint64_t member,
                                            PD_GLOBAL double *entry)
{
    const uint64_t mirror = pd_find_mirror(search, member);
    pd_start_class found = mirror < member ? PD_MIRROR_IMAGE : pd_find_state(search);
    entry[PD_ENTRY_WEIGHT] = mirror < member ? 0 : mirror == member ? 1 : 2;
    entry[PD_ENTRY_ENERGY_SCALE] = NAN;
    if (found == PD_TO_INTEGRATE)
        found = pd_classify_state(search, entry);
    if (pd_has_start(found, search->rules->keeps_starts))
        pd_write_start(search, entry + PD_ENTRY_HEAD);
    entry[PD_ENTRY_CLASS] = found;
    return found;
}

#endif
