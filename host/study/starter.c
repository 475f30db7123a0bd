#include "study/starter.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/protocol.h"

struct pd_starter {
    pd_arena arena;
    const pd_study *study;
    const pd_pass *pass;
    pd_tape *definitions;
    pd_tape *facts; /* each event's value and floor, the strobe, then the kernel's constants */
    pd_momenta momenta;
    pd_assembler assembler;
    pd_state state;
    pd_flaw flaw; /* of the latest start */
    double *varied, *quantities, *opposite, *message;
};

size_t pd_start_size(const pd_pass *pass)
{
    const pd_study *study = pass->study;
    const pd_dynamics *dynamics = &study->model->dynamics;
    return PD_START_HEAD + 2 * (size_t)dynamics->count * (1 + study->vectors.count) +
           2 * study->event_count + (size_t)dynamics->switches.count + pass->code.constant_count;
}

static pd_tape *record_facts(const pd_pass *pass, pd_arena *arena)
{
    const pd_study *study = pass->study;
    pd_graph *graph = &study->model->graph;
    const size_t count = 2 * study->event_count + 1 + pass->code.constant_count;
    pd_node *roots = pd_arena_take(arena, count, sizeof *roots);
    if (!roots)
        return NULL;
    for (size_t j = 0; j < study->event_count; j++) {
        const pd_event_plan *event = &study->events[j];
        roots[2 * j] = event->value;
        roots[2 * j + 1] = event->floor == PD_NO_NODE ? pd_literal(graph, -INFINITY) : event->floor;
    }
    roots[2 * study->event_count] = study->strobe == PD_NO_NODE ? PD_ONE : study->strobe;
    for (size_t i = 0; i < pass->code.constant_count; i++)
        roots[2 * study->event_count + 1 + i] = pass->code.constants[i];
    return pd_tape_create(graph, roots, count);
}

pd_status pd_starter_create(const pd_pass *pass, pd_starter **starter, pd_error *error)
{
    const pd_study *study = pass->study;
    pd_model *model = study->model;
    pd_starter *s = *starter = calloc(1, sizeof *s);
    if (!s)
        return pd_out_of_memory(error);
    const size_t count = model->at_start.count;
    s->study = study;
    s->pass = pass;
    s->definitions = pd_tape_create(&model->graph, study->definitions.values, count);
    s->facts = record_facts(pass, &s->arena);
    s->varied = pd_arena_take(&s->arena, count, sizeof(double));
    s->quantities = pd_arena_take(&s->arena, count, sizeof(double));
    s->opposite = pd_arena_take(&s->arena, count, sizeof(double));
    s->message = pd_arena_take(&s->arena, pd_start_size(pass), sizeof(double));
    if (pd_momenta_init(&s->momenta, &model->graph, &model->dynamics) &&
        pd_assembler_init(&s->assembler, model, &study->definitions, &s->momenta) &&
        s->definitions && s->facts && s->varied && s->quantities && s->opposite && s->message)
        return PD_OK;
    pd_starter_free(s);
    *starter = NULL;
    return pd_out_of_memory(error);
}

void pd_starter_free(pd_starter *starter)
{
    if (!starter)
        return;
    pd_tape_free(starter->definitions);
    pd_tape_free(starter->facts);
    pd_assembler_free(&starter->assembler);
    pd_momenta_free(&starter->momenta);
    pd_arena_free(&starter->arena);
    free(starter);
}

static void define(pd_starter *s, uint64_t member, double *quantities)
{
    const pd_ensemble *ensemble = &s->study->ensemble;
    for (size_t which = 0; which < ensemble->varied_count; which++)
        s->varied[ensemble->varied[which].quantity] = pd_member_value(ensemble, which, member);
    const double *values = pd_tape_run(s->definitions, &(pd_inputs){{[PD_QUANTITY] = s->varied}});
    memcpy(quantities, values, s->study->model->at_start.count * sizeof *values);
}

/* Only an exact opposite will do. */
static uint64_t find_mirror(pd_starter *s, uint64_t member)
{
    const pd_model *model = s->study->model;
    if (!s->study->mirrors)
        return member;
    const uint64_t other = pd_opposite_member(&s->study->ensemble, model, member);
    define(s, other, s->opposite);
    for (int i = 0; i < (int)model->at_start.count; i++)
        if (s->opposite[i] != (i < model->parameter_count ? s->quantities[i] : -s->quantities[i]))
            return member;
    return other;
}

/* The first quantity whose value the model does not allow, or -1. */
static int first_disallowed(const pd_starter *s)
{
    const pd_model *model = s->study->model;
    for (int i = 0; i < (int)model->at_start.count; i++)
        if (!isfinite(s->quantities[i]) ||
            (model->quantities[i].must_be_positive && s->quantities[i] <= 0))
            return i;
    return -1;
}

static bool find_momenta(pd_starter *s, const double *momenta, const double *rates, double energy)
{
    const pd_definitions *definitions = &s->study->definitions;
    if (s->study->model->dynamics.limits.constraints > 0) {
        s->flaw =
            pd_set_moving(&s->assembler, definitions->by_rate ? rates : momenta, energy, &s->state);
        return s->flaw.kind == PD_ASSEMBLED;
    }
    if (definitions->solved < 0)
        return pd_match_rates(&s->momenta, definitions->by_rate, rates, &s->state);
    return pd_match_energy(&s->momenta, definitions->by_rate, rates, definitions->solved, energy,
                           &s->state);
}

/* Assembles the mechanism, solves for the momenta, and then completes the quantities. */
static pd_prospect find_state(pd_starter *s)
{
    const pd_model *model = s->study->model;
    s->flaw.kind = PD_ASSEMBLED;
    if (first_disallowed(s) >= 0)
        return PD_UNREACHABLE;

    double *q = &s->quantities[pd_quantity_of(model, PD_COORDINATE, 0)];
    double *momenta = &s->quantities[pd_quantity_of(model, PD_MOMENTUM, 0)];
    double *rates = &s->quantities[pd_quantity_of(model, PD_RATE, 0)];
    double *energy = &s->quantities[pd_energy_quantity(model)];
    const size_t bytes = (size_t)model->coordinate_count * sizeof(double);
    pd_state *state = &s->state;
    state->quantities = s->quantities;
    state->q = q;
    state->singular = -1;
    memcpy(state->p, momenta, bytes);
    memset(state->modes, 0, (size_t)model->dynamics.switches.count * sizeof(double));

    if (model->dynamics.limits.count > 0)
        s->flaw = pd_assemble(&s->assembler, q, state);
    if (s->flaw.kind != PD_ASSEMBLED)
        return s->flaw.kind == PD_REDUNDANT ? PD_SINGULAR : PD_UNREACHABLE;
    const bool found = find_momenta(s, momenta, rates, *energy);
    if (state->singular >= 0 || (found && !isfinite(state->energy)))
        return PD_SINGULAR;
    memcpy(momenta, state->p, bytes);
    memcpy(rates, state->rates, bytes);
    *energy = state->energy;
    return found ? PD_TO_INTEGRATE : PD_UNREACHABLE;
}

/* The odd multiples of pi on either side of `angle`; or twice the one that it is on. */
static void arm_window(double angle, bool single, double *window)
{
    const double middle = 2 * M_PI * nearbyint(angle / (2 * M_PI));
    const double top = middle + copysign(M_PI, angle - middle);
    const bool upright = fabs(angle - top) <= (single ? FLT_EPSILON : DBL_EPSILON) * fabs(top);
    window[0] = upright ? top : middle - M_PI;
    window[1] = upright ? top : middle + M_PI;
}

/* Likewise, the multiples of `period`, which may be infinite. */
static void surface_window(double value, double period, double *window)
{
    const double nearest = isfinite(period) ? period * nearbyint(value / period) : 0;
    window[0] = value < nearest ? nearest - period : nearest;
    window[1] = value > nearest ? nearest + period : nearest;
}

/* One ulp is too few: the first steps round it away. The factors differ, so that the move leaves
 * any symmetry of the start, and opposite starts stay opposite. */
static void nudge(double *state, size_t count, bool single)
{
    static const double ulps[] = {40, -24, 56, -32, 48};
    for (size_t v = 0; v < count; v++)
        state[v] *= 1 + ulps[v % PD_COUNT(ulps)] * (single ? FLT_EPSILON : DBL_EPSILON);
}

static double *append(double *to, const double *from, size_t count)
{
    memcpy(to, from, count * sizeof *from);
    return to + count;
}

static void write_message(pd_starter *s, const double *facts)
{
    const pd_study *study = s->study;
    const pd_integrator *integrator = &s->pass->integrator;
    const size_t n = (size_t)study->model->coordinate_count;
    double *message = s->message;
    message[PD_START_STEP] = integrator->step > 0 ? integrator->step : integrator->pace;
    message[PD_START_ROUGHNESS_LIMIT] = integrator->roughness_limit;
    message[PD_START_RESIDUAL_LIMIT] = integrator->residual_limit;
    message[PD_START_KICK_LIMIT] = integrator->kick_limit;
    message[PD_START_ENERGY_SCALE] = s->state.energy_scale;
    message[PD_START_TRANSIENT] = study->transient;
    message[PD_START_BINDING] = integrator->omega;
    message = append(message + PD_START_HEAD, s->state.q, n);
    message = append(message, s->state.p, n);
    if (s->pass->is_nudged)
        nudge(s->message + PD_START_HEAD, 2 * n, study->single);
    if (study->vectors.count)
        message = append(message, study->vectors.start, 2 * n * study->vectors.count);
    for (size_t j = 0; j < study->event_count; j++) {
        double window[2] = {-INFINITY, 0};
        if (study->events[j].kind == PD_ARM)
            arm_window(facts[2 * j], study->single, window);
        if (study->events[j].kind == PD_SURFACE)
            surface_window(facts[2 * j], study->event_period, window);
        message = append(message, window, 2);
    }
    message = append(message, s->state.modes, (size_t)study->model->dynamics.switches.count);
    append(message, facts + 2 * study->event_count + 1, s->pass->code.constant_count);
}

pd_start pd_start_of(pd_starter *s, uint64_t member)
{
    const pd_study *study = s->study;
    define(s, member, s->quantities);
    pd_start start = {.mirror = find_mirror(s, member),
                      .energy_scale = NAN,
                      .state = &s->state,
                      .message = s->message};
    start.prospect = start.mirror < member ? PD_MIRROR_IMAGE : find_state(s);
    if (start.prospect != PD_TO_INTEGRATE)
        return start;

    start.energy_scale = s->state.energy_scale;
    const pd_inputs inputs = pd_state_inputs(&s->state);
    const double *facts = pd_tape_run(s->facts, &inputs);
    const double most_energy = s->state.energy + 16 * DBL_EPSILON * start.energy_scale;
    bool forbidden = study->event_count > 0;
    for (int j = (int)study->event_count - 1; j >= 0; j--) {
        const double *fact = facts + 2 * (size_t)j;
        forbidden &= most_energy < fact[1];
        if (study->events[j].kind == PD_EXIT && fact[0] > 0) {
            start.prospect = PD_ALREADY_OUT;
            start.event = j;
        }
    }
    if (forbidden)
        start.prospect = PD_FORBIDDEN;
    start.strobe = facts[2 * study->event_count];
    if (!(start.strobe > 0 && start.strobe < INFINITY))
        start.prospect = PD_UNREACHABLE;
    write_message(s, facts);
    return start;
}

pd_flaw pd_latest_flaw(const pd_starter *starter)
{
    return starter->flaw;
}

int pd_disallowed_quantity(pd_starter *s, uint64_t member, double *value)
{
    define(s, member, s->quantities);
    const int quantity = first_disallowed(s);
    if (quantity >= 0)
        *value = s->quantities[quantity];
    return quantity;
}
