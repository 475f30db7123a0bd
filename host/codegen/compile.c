/* Collects the expressions of every kernel function, rewrites them for the kernels, and emits them.
 */
#include "codegen/compile.h"

#include <inttypes.h>
#include <math.h>

#include "codegen/emit.h"
#include "codegen/hoist.h"
#include "codegen/inverse_roots.h"
#include "codegen/single_model.h"
#include "model/constraints.h"
#include "model/discontinuities.h"
#include "model/friction.h"
#include "model/initial_step.h"
#include "symbolic/angle_sums.h"
#include "symbolic/derivatives.h"
#include "symbolic/walk.h"

/* A step is fully unrolled for models up to these sizes. A call of an elementary function counts as
 * OPERATIONS_PER_CALL. */
enum { SMALL_COORDINATES = 4, SMALL_OPERATIONS = 150, OPERATIONS_PER_CALL = 25 };

/* The functions of kernels/system/model.h. A function's roots are the expressions for its results.
 * All roots lie in one array, in this order. */
typedef enum {
    DQ,
    DP,
    ON_SHELL_DP,
    INVERSE_MASS,
    QUADRATURES,
    ENERGY,
    CONSTRAINTS,
    EVENT_FUNCTIONS,
    OUTPUTS,
    AT_NODE,
    FROM_ARGUMENTS,
    AT_REPORT,
    TIMED_SWITCHES,
    FREQUENCIES,
    TANGENT,
    JACOBIAN,
    SWITCHING_VARIATION,
    RATE_VARIATION,
    FORCE_VARIATION,
    SWITCH_FORCES,
    CONTACTS,
    ACCELERATION_VARIATION, /* from here on, they do not count towards PD_MAX_KERNEL_OPERATIONS */
    ROUNDING,
    FUNCTIONS
} model_function;

typedef struct {
    pd_graph *graph;
    int n; /* coordinates */
    pd_node *roots;
    size_t start[FUNCTIONS + 1]; /* of each function's roots */
    const char *name[FUNCTIONS]; /* without the prefix pd_model_ */
    uint32_t trig, periodic;
    uint64_t sticky; /* the set of switches */
    bool has_vectors;
    pd_drives drives;
    pd_observable_roots observed;
} model_roots;

static pd_node *roots_of(const model_roots *p, model_function f)
{
    return p->roots + p->start[f];
}

/* The number of roots from function `first` up to and including `last`. */
static size_t span(const model_roots *p, model_function first, model_function last)
{
    return p->start[last + 1] - p->start[first];
}

static size_t count_of(const model_roots *p, model_function f)
{
    return span(p, f, f);
}

static void put(pd_node *to, const pd_node *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

static bool any_depends(const pd_graph *graph, const pd_node *nodes, size_t count, unsigned kinds)
{
    for (size_t i = 0; i < count; i++)
        if (pd_depends(graph, nodes[i], kinds))
            return true;
    return false;
}

/* Derives the functions that take a variation of (q, p), or of (q, p, t). */
static void derive_tangents(const model_roots *p, const pd_dynamics *dynamics)
{
    pd_node variation[2 * PD_MAX_COORDINATES + 1];
    for (int v = 0; v <= 2 * p->n; v++)
        variation[v] = pd_input(p->graph, PD_VARIATION, v);
    pd_input_direction direction = {
        {[PD_COORDINATE] = variation, [PD_MOMENTUM] = variation + p->n}};
    pd_differentiate(p->graph, p->roots, span(p, DQ, DP), &direction, roots_of(p, TANGENT));
    direction.along[PD_TIME] = variation + p->n + p->n;
    /* The switching functions and the gaps are the last of the event functions. */
    const size_t switching = count_of(p, SWITCHING_VARIATION);
    pd_differentiate(p->graph, roots_of(p, EVENT_FUNCTIONS + 1) - switching, switching, &direction,
                     roots_of(p, SWITCHING_VARIATION));
    pd_derive_constraint_rates(p->graph, dynamics, roots_of(p, RATE_VARIATION));
    pd_differentiate(p->graph, roots_of(p, RATE_VARIATION), count_of(p, RATE_VARIATION), &direction,
                     roots_of(p, RATE_VARIATION));
    if (count_of(p, FORCE_VARIATION) == 0)
        return;
    pd_derive_force_variation(p->graph, dynamics, &direction, roots_of(p, FORCE_VARIATION));
    pd_derive_acceleration_variation(p->graph, dynamics, &direction,
                                     roots_of(p, ACCELERATION_VARIATION));
}

static void derive_jacobian(const model_roots *p, const pd_vector_field *physical, pd_node clock)
{
    const int n = p->n;
    for (int row = 0; row < 2 * n; row++) {
        const pd_node rate = row < n ? physical->dq[row] : physical->dp[row - n];
        pd_node slope[2 * SMALL_COORDINATES];
        pd_partials(p->graph, rate, PD_COORDINATE, n, slope);
        pd_partials(p->graph, rate, PD_MOMENTUM, n, slope + n);
        for (int column = 0; column < 2 * n; column++)
            roots_of(p, JACOBIAN)[column * 2 * n + row] = pd_mul(p->graph, clock, slope[column]);
    }
}

/* The same from the Hessian, which takes half the operations. The dimensionless dynamics must
 * exist, so that the Hessian is the same backwards in time. */
static void derive_jacobian_from_hessian(const model_roots *p,
                                         const pd_time_transformation *transformed)
{
    const int n = p->n;
    pd_hessian hessian;
    pd_derive_hessian(p->graph, n, transformed, true, hessian);
    for (int column = 0; column < 2 * n; column++)
        for (int k = 0; k < n; k++) {
            pd_node *entries = roots_of(p, JACOBIAN) + (ptrdiff_t)column * 2 * n;
            entries[k] = hessian[n + k][column];
            entries[n + k] = pd_neg(p->graph, hessian[k][column]);
        }
}

/* Tangent vectors follow the physical flow. A large model has no JACOBIAN, so in transformed time
 * its TANGENT must serve them instead. */
static void derive_physical_tangent(const model_roots *p, const pd_vector_field *physical,
                                    pd_node clock)
{
    pd_node variation[2 * PD_MAX_COORDINATES], *tangent = roots_of(p, TANGENT);
    for (int v = 0; v < 2 * p->n; v++) {
        variation[v] = pd_input(p->graph, PD_VARIATION, v);
        tangent[v] = v < p->n ? physical->dq[v] : physical->dp[v - p->n];
    }
    const pd_input_direction direction = {
        {[PD_COORDINATE] = variation, [PD_MOMENTUM] = variation + p->n}};
    pd_differentiate(p->graph, tangent, count_of(p, TANGENT), &direction, tangent);
    for (int v = 0; v < 2 * p->n; v++)
        tangent[v] = pd_mul(p->graph, clock, tangent[v]);
}

/* The flow times the input PD_WEIGHT, in physical or transformed time. A transformed flow already
 * includes the weight. */
static pd_vector_field weighted_flow(pd_graph *graph, const pd_dynamics *dynamics, bool transformed)
{
    if (transformed)
        return dynamics->transformed.flow;
    pd_vector_field flow = {.dt = pd_input(graph, PD_WEIGHT, 0)};
    for (int k = 0; k < dynamics->count; k++) {
        flow.dq[k] = pd_mul(graph, flow.dt, dynamics->physical.dq[k]);
        flow.dp[k] = pd_mul(graph, flow.dt, dynamics->physical.dp[k]);
    }
    return flow;
}

/* Lays out the array of roots and fills it in. Returns false when memory runs out. */
static bool gather_roots(pd_model *model, const pd_code_request *request, bool transformed,
                         model_roots *p)
{
    const pd_time_frame frame = {request->start_time, request->is_backward};
    const pd_dynamics restated = pd_dynamics_in_duration(p->graph, &model->dynamics, frame),
                      *dynamics = &restated;
    const pd_vector_field flow = weighted_flow(p->graph, dynamics, transformed);
    const size_t n = (size_t)p->n, switches = (size_t)dynamics->switches.count;
    const size_t constraints = (size_t)dynamics->constraints.count;
    const size_t contacts = (size_t)pd_contact_count(&dynamics->constraints);
    const bool vectors = request->carries_vectors;
    p->sticky = request->may_vary && !vectors ? pd_sticky_switches(p->graph, dynamics) : 0;
    const pd_observable_roots *observed = &p->observed;
    pd_derive_observables(p->graph, &model->dynamics, frame, flow.dt, &request->observables,
                          &p->observed);
    const struct {
        const char *name;
        size_t count;
    } functions[FUNCTIONS] = {
        [DQ] = {"dq", n},
        [DP] = {"dp", n},
        [ON_SHELL_DP] = {"on_shell_dp",
                         transformed && dynamics->transformed.has_energy_factor ? n : 0},
        [INVERSE_MASS] = {"inverse_mass", constraints ? n : 0},
        [QUADRATURES] = {"quadratures", 2},
        [ENERGY] = {"energy", 1},
        [CONSTRAINTS] = {"constraints", constraints * (PD_CONSTRAINT_GRADIENT + n)},
        [EVENT_FUNCTIONS] = {"event_functions", request->event_count + switches + contacts},
        [OUTPUTS] = {"outputs", request->output_count},
        [AT_NODE] = {"at_node", observed->at_node_count},
        [FROM_ARGUMENTS] = {"from_arguments", observed->from_arguments_count},
        [AT_REPORT] = {"at_report", observed->at_report_count},
        [TIMED_SWITCHES] = {"timed_switches", switches},
        [FREQUENCIES] = {"frequencies", PD_FREQUENCY_ESTIMATES},
        [TANGENT] = {"tangent", 2 * n},
        [JACOBIAN] = {"jacobian", vectors && n <= SMALL_COORDINATES ? 4 * n * n : 0},
        [SWITCHING_VARIATION] = {"switching_variation",
                                 vectors || p->sticky ? switches + contacts : 0},
        [RATE_VARIATION] = {"rate_variation", constraints},
        [FORCE_VARIATION] = {"force_variation", vectors && constraints ? n : 0},
        [ACCELERATION_VARIATION] = {"acceleration_variation", vectors ? constraints : 0},
        [SWITCH_FORCES] = {"switch_forces",
                           p->sticky ? switches * pd_switch_force_size(dynamics) : 0},
        [CONTACTS] = {"contacts", 2 * contacts},
        [ROUNDING] = {"rounding", 2 * n + 1},
    };
    for (model_function f = DQ; f < FUNCTIONS; f++) {
        p->name[f] = functions[f].name;
        p->start[f + 1] = p->start[f] + functions[f].count;
    }
    p->roots = pd_arena_take(&model->arena, p->start[FUNCTIONS], sizeof(pd_node));
    if (!p->roots)
        return false;

    put(roots_of(p, DQ), flow.dq, n);
    put(roots_of(p, DP), flow.dp, n);
    put(roots_of(p, ON_SHELL_DP), dynamics->transformed.on_shell_dp, count_of(p, ON_SHELL_DP));
    put(roots_of(p, QUADRATURES), (pd_node[]){flow.dt, pd_mul(p->graph, flow.dt, dynamics->power)},
        2);
    roots_of(p, FREQUENCIES)[PD_OF_VELOCITY] =
        transformed ? dynamics->transformed.min_frequency_squared : PD_ZERO;
    put(roots_of(p, ENERGY), &dynamics->energy, 1);
    put(roots_of(p, EVENT_FUNCTIONS), request->events, request->event_count);
    pd_node *switching = roots_of(p, EVENT_FUNCTIONS) + request->event_count; /* then the gaps */
    put(switching, dynamics->switches.function, switches);
    put(roots_of(p, OUTPUTS), request->outputs, request->output_count);
    put(roots_of(p, AT_NODE), observed->at_node, count_of(p, AT_NODE));
    put(roots_of(p, FROM_ARGUMENTS), observed->from_arguments, count_of(p, FROM_ARGUMENTS));
    put(roots_of(p, AT_REPORT), observed->at_report, count_of(p, AT_REPORT));
    pd_restate_in_duration(p->graph, frame, roots_of(p, EVENT_FUNCTIONS), request->event_count);
    pd_restate_in_duration(p->graph, frame, roots_of(p, OUTPUTS), request->output_count);
    for (size_t j = 0; j < switches; j++)
        roots_of(p, TIMED_SWITCHES)[j] =
            pd_depends(p->graph, dynamics->switches.function[j], PD_OF_STATE) ? PD_ZERO : PD_ONE;
    put(switching + switches, dynamics->constraints.value + dynamics->constraints.bilateral,
        contacts);
    for (size_t j = 0; j < switches + contacts; j++)
        if (j >= switches || !pd_is_floor(&dynamics->switches, (int)j))
            switching[j] = pd_regularise_event_function(p->graph, switching[j]);
    if (constraints > 0)
        pd_derive_inverse_mass_product(p->graph, dynamics, roots_of(p, INVERSE_MASS));
    pd_derive_constraint_gradients(p->graph, dynamics, roots_of(p, CONSTRAINTS));
    pd_derive_contact_properties(p->graph, &dynamics->constraints, roots_of(p, CONTACTS));
    if (p->sticky)
        pd_derive_switch_forces(p->graph, dynamics, p->sticky, roots_of(p, SWITCH_FORCES));
    derive_tangents(p, dynamics);
    if (count_of(p, JACOBIAN) && transformed && dynamics->dimensionless.transformed.exists)
        derive_jacobian_from_hessian(p, &dynamics->transformed);
    else if (count_of(p, JACOBIAN))
        derive_jacobian(p, &dynamics->physical, flow.dt);
    else if (vectors && transformed)
        derive_physical_tangent(p, &dynamics->physical, flow.dt);
    return true;
}

/* Rewrites the roots in terms of what the kernels store: sines and cosines of the coordinates, and
 * angles reduced by whole turns. Then hoists invariants. */
static void lower(model_roots *p)
{
    pd_graph *graph = p->graph;
    const pd_coordinate_use use = pd_find_coordinate_use(graph, p->roots, span(p, DQ, CONSTRAINTS));
    p->trig = use.in_sin_cos;
    p->periodic = use.in_sin_cos & ~use.directly;
    pd_expand_angle_sums(graph, p->roots, p->start[FUNCTIONS], p->trig);

    pd_derive_frequency_estimate(graph, p->n, p->roots, span(p, DQ, DP), roots_of(p, CONSTRAINTS),
                                 span(p, CONSTRAINTS, EVENT_FUNCTIONS), roots_of(p, FREQUENCIES));

    pd_node unreduced[PD_MAX_COORDINATES];
    for (int k = 0; k < p->n; k++) {
        const pd_node turns = p->periodic >> k & 1 ? pd_input(graph, PD_TURNS, k) : PD_ZERO;
        const pd_node whole_turns = pd_scale(graph, 2 * M_PI, turns);
        unreduced[k] = pd_add(graph, pd_input(graph, PD_COORDINATE, k), whole_turns);
    }
    pd_substitute(graph, p->roots, p->start[FUNCTIONS], PD_COORDINATE, unreduced);

    pd_isolate_drive_phases(graph, p->roots, p->start[FUNCTIONS], &p->drives);
    pd_hoist_invariants(graph, p->roots, span(p, DQ, QUADRATURES));
    for (model_function f = ENERGY; f < ROUNDING; f++)
        pd_hoist_invariants(graph, roots_of(p, f), count_of(p, f));
    pd_use_inverse_roots(graph, p->roots, span(p, DQ, ENERGY));
    pd_use_inverse_roots(graph, roots_of(p, FREQUENCIES), span(p, FREQUENCIES, TANGENT));
}

/* Comes after `lower`, since the rounding is that of the formulas as the kernels have them. */
static void estimate_rounding(const model_roots *p)
{
    put(roots_of(p, ROUNDING), p->roots, span(p, DQ, DP));
    put(roots_of(p, ROUNDING) + span(p, DQ, DP), roots_of(p, ENERGY), 1);
    pd_estimate_rounding(p->graph, roots_of(p, ROUNDING), count_of(p, ROUNDING));
}

/* The cost of one evaluation of dq and dp. */
static size_t flow_operations(const model_roots *p)
{
    size_t operations = pd_cost(p->graph, p->roots, span(p, DQ, DP));
    pd_walk walk = pd_walk_from(p->graph, p->roots, span(p, DQ, DP));
    for (pd_node i = 0; i < walk.count; i++) {
        const pd_operation operation = p->graph->at[walk.order[i]].operation;
        if (operation >= PD_POW && operation <= PD_TANH && operation != PD_SQRT &&
            operation != PD_RSQRT && pd_depends(p->graph, walk.order[i], PD_MOVING))
            operations += OPERATIONS_PER_CALL;
    }
    pd_walk_free(&walk);
    return operations;
}

static bool is_small(const model_roots *p, const pd_model_code *code)
{
    return p->n <= SMALL_COORDINATES && code->operations <= SMALL_OPERATIONS;
}

void pd_define(pd_text *text, const char *name, size_t value)
{
    pd_text_print(text, "#define PD_%s %zu\n", name, value);
}

static void define_set(pd_text *text, const char *name, uint32_t coordinates)
{
    pd_text_print(text, "#define PD_%s 0x%" PRIx32 "U\n", name, coordinates);
}

void pd_define_floors(pd_text *text, const pd_graph *graph, const pd_switches *switches)
{
    uint64_t nested = 0;
    for (int j = 0; j < switches->count; j++)
        nested |= (uint64_t)pd_depends(graph, switches->function[j], PD_ON(PD_MODE)) << j;
    pd_text_print(text, "#define PD_FLOORS 0x%" PRIx64 "UL\n", switches->floors);
    pd_text_print(text, "#define PD_NESTED_FLOORS 0x%" PRIx64 "UL\n", switches->floors & nested);
}

static void define_friction(pd_text *text, const pd_dynamics *dynamics, uint64_t sticky)
{
    const uint64_t slips = dynamics->switches.slips;
    pd_text_print(text, "#define PD_ROLLING 0x%" PRIx64 "UL\n", dynamics->constraints.rolling);
    pd_text_print(text, "#define PD_STICKY 0x%" PRIx64 "UL\n", sticky);
    pd_define(text, "HAS_SLIPS", slips != 0);
    pd_define(text, "FIRST_SLIP", slips ? (size_t)__builtin_ctzll(slips) : 0);
}

static void define_observables(pd_text *text, const pd_observables *observables,
                               const pd_observable_roots *roots)
{
    static const char *const names[PD_STATISTIC_COUNT] = {"INTEGRALS", "MEANS",  "MAXIMA",
                                                          "MINIMA",    "FINALS", "SAMPLED"};
    for (size_t i = 0; i < PD_STATISTIC_COUNT; i++)
        pd_define(text, names[i], observables->count[i]);
    pd_define(text, "OBSERVED_SWITCHES", roots->switch_count);
    pd_define(text, "OBSERVED_ARGUMENTS", roots->argument_count);
}

static unsigned traits_of(const model_roots *p, model_function f)
{
    if (f <= QUADRATURES)
        return PD_READS_CACHE | PD_IN_EVERY_STAGE;
    const bool is_rare = f == ENERGY || f == OUTPUTS || f == AT_REPORT || f == FREQUENCIES ||
                         f == ROUNDING || (f == TANGENT && !p->has_vectors);
    return is_rare ? 0 : PD_IN_EVERY_STAGE;
}

static void write_code(pd_model *model, const model_roots *p, const pd_single_model *single,
                       pd_model_code *code)
{
    pd_emitter emitter;
    pd_emitter_init(&emitter, p->graph, p->n, &p->drives, &code->functions);
    pd_choose_cached(&emitter, roots_of(p, DQ), roots_of(p, DP), (size_t)p->n);
    pd_emit_function(&emitter, "cache", emitter.cached.nodes, (size_t)emitter.cached.count,
                     PD_IN_EVERY_STAGE);
    for (model_function f = DQ; f < FUNCTIONS; f++)
        pd_emit_function(&emitter, p->name[f], roots_of(p, f), count_of(p, f), traits_of(p, f));

    const size_t own = (size_t)emitter.constants.count;
    code->constant_count = own + single->constant_count;
    pd_node *constants = pd_arena_take(&model->arena, code->constant_count, sizeof(pd_node));
    if (constants) {
        put(constants, emitter.constants.nodes, own);
        put(constants + own, single->constants, single->constant_count);
    }
    code->constants = constants;

    pd_text *text = &code->definitions;
    const size_t contacts = (size_t)pd_contact_count(&model->dynamics.constraints);
    pd_define(text, "COORDINATES", (size_t)p->n);
    pd_define(text, "CONSTANTS", code->constant_count);
    pd_define(text, "CACHED", (size_t)emitter.cached.count);
    pd_define(text, "OUTPUTS", count_of(p, OUTPUTS));
    pd_define(text, "EVENTS",
              count_of(p, EVENT_FUNCTIONS) - count_of(p, TIMED_SWITCHES) - contacts);
    pd_define(text, "CONTACTS", contacts);
    pd_define(text, "BILATERAL", (size_t)model->dynamics.constraints.bilateral);
    bool constraints_move =
        any_depends(p->graph, roots_of(p, CONSTRAINTS), count_of(p, CONSTRAINTS), PD_ON(PD_TIME));
    for (int r = 0; r < model->dynamics.constraints.bilateral; r++)
        constraints_move |= pd_does_constraint_move(p->graph, &model->dynamics.constraints, r);
    pd_define(text, "CONSTRAINTS_MOVE", constraints_move);
    pd_define(text, "TIMED_EVENTS",
              any_depends(p->graph, roots_of(p, EVENT_FUNCTIONS), count_of(p, EVENT_FUNCTIONS),
                          PD_ON(PD_TIME)));
    pd_define(text, "SWITCHES", count_of(p, TIMED_SWITCHES));
    pd_define_floors(text, p->graph, &model->dynamics.switches);
    define_friction(text, &model->dynamics, p->sticky);
    pd_define(text, "HAS_JACOBIAN", count_of(p, JACOBIAN) > 0);
    pd_define(text, "TRANSFORMED", code->transformed);
    pd_define(text, "ENERGY_FACTOR", code->has_energy_factor);
    pd_define(text, "HAS_CLOCK", code->transformed && model->dynamics.transformed.is_clock);
    pd_define(text, "FIRST_ORDER", model->dynamics.is_first_order);
    pd_define(text, "DAMPED", model->dynamics.has_velocity_forces);
    pd_define(text, "HAS_WORK", !model->dynamics.is_conservative);
    pd_define(text, "SMALL", is_small(p, code));
    define_set(text, "TRIG", p->trig);
    define_set(text, "PERIODIC", p->periodic);
    define_set(text, "ANGLES", p->trig | model->angles);
    pd_emitter_free(&emitter);
}

pd_status pd_model_compile(pd_model *model, const pd_code_request *request, pd_model_code *code,
                           pd_error *error)
{
    const pd_dynamics *dynamics = &model->dynamics;
    model_roots p = {.graph = &model->graph,
                     .n = model->coordinate_count,
                     .has_vectors = request->carries_vectors};
    *code = (pd_model_code){.transformed = request->may_transform && dynamics->transformed.exists};
    code->has_energy_factor = code->transformed && dynamics->transformed.has_energy_factor;
    if (!gather_roots(model, request, code->transformed, &p))
        return pd_out_of_memory(error);
    lower(&p);
    code->operations = flow_operations(&p);
    if (pd_cost(p.graph, p.roots, span(&p, DQ, CONTACTS)) > PD_MAX_KERNEL_OPERATIONS)
        return pd_bad_input(
            error, model->formulation->key_place,
            "the model's kernel would take more than %d operations; simplify the model",
            PD_MAX_KERNEL_OPERATIONS);
    estimate_rounding(&p);
    pd_single_model single = {0};
    code->has_single_model = request->may_mix_precisions && code->transformed &&
                             dynamics->dimensionless.transformed.exists && is_small(&p, code);
    if (code->has_single_model)
        single = pd_write_single_model(model, &code->definitions, &code->functions);
    write_code(model, &p, &single, code);
    code->node_value_count = count_of(&p, AT_NODE);
    define_observables(&code->definitions, &request->observables, &p.observed);
    pd_define(&code->definitions, "BACKWARD", request->is_backward);
    PD_TRY(pd_check_graph(model, error));
    if (!code->constants || code->definitions.failed || code->functions.failed)
        return pd_out_of_memory(error);
    return PD_OK;
}

void pd_model_code_free(pd_model_code *code)
{
    pd_text_free(&code->definitions);
    pd_text_free(&code->functions);
}
