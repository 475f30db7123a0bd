/* `study: measure`: runs each member to its end, for what the study records. With `jacobian`, it
 * also judges the stability of a member that ends where it began. */
#include "input/fields.h"
#include "study/floquet.h"
#include "study/record.h"
#include "study/types/samples.h"
#include "symbolic/derivatives.h"
#include "symbolic/matrix.h"
#include "symbolic/walk.h"

enum { ROW_STABLE = PD_ROW_HEAD, ROW_MULTIPLIER };
enum { UNSTABLE, STABLE, NOT_PERIODIC, UNKNOWN };

/* Bounds on the two measures of plan_closure. */
#define MOST_GAP 1e-5
#define LEAST_MOTION 1e-9

typedef struct {
    size_t gap_at, motion_at; /* among the observables */
    pd_stability_rule rule;
    bool is_linear;
} stability_options;

static pd_node size_of(pd_graph *graph, pd_node node)
{
    return pd_call(graph, PD_ABS, node);
}

/* Whether the Jacobian is the same on every orbit, and so is the monodromy matrix of any that is
 * periodic. */
static bool is_linear(pd_model *model)
{
    const pd_dynamics *dynamics = &model->dynamics;
    const int n = dynamics->count;
    bool holds = dynamics->constraints.count == 0;
    for (int j = 0; j < dynamics->switches.count; j++)
        holds &= !pd_depends(&model->graph, dynamics->switches.function[j], PD_OF_STATE);
    for (int v = 0; v < 2 * n && holds; v++) {
        const pd_node rate = v < n ? dynamics->physical.dq[v] : dynamics->physical.dp[v - n];
        pd_node slopes[PD_MAX_STATES];
        pd_partials(&model->graph, rate, PD_COORDINATE, n, slopes);
        pd_partials(&model->graph, rate, PD_MOMENTUM, n, slopes + n);
        for (int w = 0; w < 2 * n; w++)
            holds &= !pd_depends(&model->graph, slopes[w], PD_OF_STATE);
    }
    return holds;
}

/* The amplitude that coordinate k would have at a turning point, if `elapsed` were its period. The
 * coordinate's origin is arbitrary, so its value counts only to allow for rounding. */
static pd_node swing_of(pd_model *model, int k, pd_node start, pd_node elapsed)
{
    pd_graph *graph = &model->graph;
    const pd_vector_field *flow = &model->dynamics.physical;
    pd_node slopes[PD_MAX_COORDINATES];
    pd_partials(graph, flow->dq[k], PD_MOMENTUM, model->coordinate_count, slopes);
    const pd_node acceleration = pd_dot_of(graph, model->coordinate_count, slopes, flow->dp);
    const pd_node per_radian = pd_scale(graph, 1 / (2 * M_PI), elapsed);
    return pd_add_product(graph, pd_scale(graph, 1e-3, size_of(graph, start)),
                          pd_mul(graph, per_radian, per_radian), size_of(graph, acceleration));
}

/* Observes how far the end is from the start, with angles taken modulo a turn; and how far the flow
 * would go in the elapsed time. Both are relative to the size of q or of p and of their rates'
 * terms, so that they depend on no unit, and so that an equilibrium has a scale too. */
static void plan_closure(pd_study *study, pd_model *model, stability_options *options)
{
    pd_graph *graph = &model->graph;
    const pd_vector_field *flow = &model->dynamics.physical;
    const pd_node elapsed = size_of(
        graph, pd_sub(graph, pd_input(graph, PD_TIME, 0), pd_literal(graph, study->start_time)));
    pd_node gap = PD_ZERO, motion = PD_ZERO;
    const uint32_t periodic = pd_periodic_angles(model);
    for (pd_input_kind kind = PD_COORDINATE; kind <= PD_MOMENTUM; kind++) {
        pd_node distance = PD_ZERO, speed = PD_ZERO, scale = PD_ZERO;
        for (int k = 0; k < model->coordinate_count; k++) {
            const pd_node start = model->at_start.nodes[pd_quantity_of(model, kind, k)];
            const pd_node rate = kind == PD_COORDINATE ? flow->dq[k] : flow->dp[k];
            pd_node change = pd_sub(graph, pd_input(graph, kind, k), start);
            if (kind == PD_COORDINATE && periodic >> k & 1)
                change = pd_scale(graph, 2, pd_call(graph, PD_SIN, pd_scale(graph, 0.5, change)));
            distance = pd_add(graph, distance, size_of(graph, change));
            speed = pd_add(graph, speed, size_of(graph, rate));
            scale = pd_add_product(graph, scale, elapsed, pd_magnitude(graph, rate));
            scale = pd_add(graph, scale,
                           kind == PD_MOMENTUM ? size_of(graph, start)
                                               : swing_of(model, k, start, elapsed));
        }
        scale = pd_pick(graph, scale, scale, PD_ONE);
        gap = pd_add(graph, gap, pd_div(graph, distance, scale));
        motion = pd_add_product(graph, motion, elapsed, pd_div(graph, speed, scale));
    }
    options->is_linear = is_linear(model);
    options->gap_at = pd_observe_final(study, gap);
    options->motion_at = pd_observe_final(study, motion);
}

static pd_status read_measure(pd_study *study, pd_model *model, const pd_listener *listener,
                              pd_error *error)
{
    (void)listener;
    static const char *const verdicts[] = {"unstable", "stable", "not_periodic", "unknown"};
    if (!pd_observes(study))
        return pd_bad_input(error, pd_field(study->root, "study")->key_place,
                            "nothing is measured; add 'jacobian: true', or for example '%s'",
                            PD_RECORD_EXAMPLE);
    PD_TRY(pd_read_transient(study, error));
    study->sample_count = 1;
    study->has_sample_times = true;
    if (!study->has_jacobian)
        return PD_OK;
    stability_options *options = study->options = pd_arena_take(&study->arena, 1, sizeof *options);
    if (!options)
        return pd_out_of_memory(error);
    plan_closure(study, model, options);
    options->rule = pd_stability_rule_of(study, model, -1);
    study->own_size = 2;
    pd_plan_attribute(study, (pd_attribute_plan){"stability_bound", .number = options->rule.bound});
    pd_plan_variable(study, (pd_variable_plan){"stable", "linear stability", .at = ROW_STABLE,
                                               .storage = PD_AS_BYTE, .code_names = verdicts,
                                               .code_count = PD_COUNT(verdicts)});
    pd_plan_variable(study, (pd_variable_plan){"largest_multiplier",
                                               "largest modulus of a Floquet multiplier",
                                               .at = ROW_MULTIPLIER});
    return PD_OK;
}

/* An exit that depends on the state does not mark the end of the drive's period. */
static bool is_cut_short(const pd_study *study, const double *row)
{
    for (size_t i = 0; i < study->event_count; i++)
        if (pd_depends(&study->model->graph, study->events[i].value, PD_OF_STATE))
            return isfinite(row[pd_exit_at(study) + PD_EXIT_TIME]);
    return false;
}

static void judge_stability(const pd_study *study, const double *const *rows, double *row)
{
    (void)rows;
    const stability_options *options = study->options;
    if (!options)
        return;
    const double *observed = row + pd_observables_at(study);
    const bool has_run =
        row[PD_ROW_STATUS] == PD_STATUS_OK &&
        !(pd_has_exit_part(study) && row[pd_exit_at(study) + PD_EXIT_TIME] == study->start_time);
    row[ROW_MULTIPLIER] = NAN;
    row[ROW_STABLE] = has_run ? NOT_PERIODIC : UNKNOWN;
    if (!has_run || !((options->is_linear && !is_cut_short(study, row)) ||
                      observed[options->gap_at] <= MOST_GAP))
        return;
    const bool moves = !options->is_linear && observed[options->motion_at] > LEAST_MOTION;
    const size_t trivial = moves ? options->rule.trivial_count : 0;
    const pd_eigenvalues all = pd_eigenvalues_of(study->vectors.count, row + pd_jacobian_at(study));
    const pd_eigenvalues multipliers = pd_with_trivial_ones(study->vectors.count, all, trivial);
    const double largest = pd_modulus(&multipliers, 0);
    row[ROW_MULTIPLIER] = isnan(largest) ? INFINITY : largest; /* the Jacobian may overflow */
    row[ROW_STABLE] = row[ROW_MULTIPLIER] <= options->rule.bound ? STABLE : UNSTABLE;
}

static void print_measure(const pd_study *study, pd_text *text)
{
    if (study->transient > 0)
        pd_text_print(text, "transient: %s\n", pd_number(study->transient).text);
}

const pd_study_type pd_measure = {
    .name = "measure",
    .keys = {"transient"},
    .read = read_measure,
    .print = print_measure,
    .recording = PD_RECORD_END,
    .conclude = judge_stability,
};
