/* `study: lyapunov`: how fast nearby orbits diverge. A sample holds every value of the chosen
 * indicators. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "input/fields.h"
#include "model/dynamics.h"
#include "study/record.h"
#include "study/types/indicators.h"
#include "study/types/samples.h"
#include "symbolic/constant.h"
#include "symbolic/walk.h"

/* With more coordinates than this, a whole basis of tangent vectors outgrows a thread's stack. */
enum { MOST_WITH_ALL_VECTORS = 16, MOST_VALUES = 4 * PD_MAX_COORDINATES + PD_INDICATOR_COUNT };
/* By default, an ensemble of up to FEW_MEMBERS gets USUAL_SAMPLES log-spaced samples, and a larger
 * one only the final values. */
enum { FEW_MEMBERS = 16, USUAL_SAMPLES = 121, MOST_SAMPLES = 1 << 16, SPAN = 1000 };
enum { ROW_CHAOTIC = PD_ROW_HEAD };
enum { REGULAR, CHAOTIC, UNKNOWN };

/* On a regular orbit a vector grows at most linearly with the number of oscillations. Without
 * `chaotic_if`, a member is chaotic if its vector outgrows that by this factor. */
#define CHAOTIC_GROWTH 1000
#define USUAL_RULE "a tangent vector grows by over 1000 (1 + frequency T)"

typedef struct {
    size_t states,
        directions; /* dimensions: of phase space, and of the constraint manifold in it */
    int chosen[PD_INDICATOR_COUNT]; /* in the study's order */
    size_t chosen_count;
    double tangent[2 * PD_MAX_COORDINATES];
    const char *rule; /* NULL without `chaotic_if` */
    bool rule_has_quantities;
} lyapunov_options;

static size_t value_count(const lyapunov_options *options, int indicator)
{
    const pd_indicator *info = &pd_indicators[indicator];
    return info->numbered ? options->directions + 1 - info->first : 1;
}

/* The inputs of the `chaotic_if` rule are the values of all indicators, chosen or not, in the order
 * of pd_indicators. Returns the index of this indicator's first value. */
static size_t index_in_rule(const lyapunov_options *options, int indicator)
{
    size_t place = 0;
    for (int i = 0; i < indicator; i++)
        place += value_count(options, i);
    return place;
}

static void choose(lyapunov_options *options, int indicator)
{
    for (size_t i = 0; i < options->chosen_count; i++)
        if (options->chosen[i] == indicator)
            return;
    options->chosen[options->chosen_count++] = indicator;
}

static pd_status read_indicators(const pd_entry *list, lyapunov_options *options, pd_error *error)
{
    const char *names[PD_INDICATOR_COUNT + 1] = {NULL};
    for (int i = 0; i < PD_INDICATOR_COUNT; i++)
        names[i] = pd_indicators[i].name;
    PD_TRY(pd_expect(list, PD_SEQUENCE, "[lyapunov, sali]", error));
    if (list && list->count == 0)
        return pd_bad_input(error, list->place, "no indicator is listed; choose from %s",
                            pd_list_words(names, PD_INDICATOR_COUNT).text);
    for (size_t i = 0; i < (list ? list->count : 1); i++) {
        int indicator = PD_LYAPUNOV;
        PD_TRY(pd_read_choice(list ? list->children[i] : NULL, names, &indicator, error));
        choose(options, indicator);
    }
    return PD_OK;
}

/* The vector (c, c), with c_1 = 1. The other c_k alternate in sign, and their sizes are the square
 * roots of distinct primes, halved until they are below 1. They therefore satisfy no rational
 * relation, such as those that define a symmetric subspace. A backward study takes the
 * time-reversed vector (c, -c), since (c, c) would lie along the direction in which a saddle then
 * contracts. */
static void set_usual_tangent(pd_study *study)
{
    static const double squares[PD_MAX_COORDINATES] = {
        1,  2,  3,  5,  7,  11, 13, 17, 19, 23, 29,  31,  37,  41,  43,  47,
        53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127};
    lyapunov_options *options = study->options;
    const size_t n = (size_t)study->model->coordinate_count;
    for (size_t k = 0; k < n; k++) {
        double size = sqrt(squares[k]);
        while (size > 1)
            size /= 2;
        const double c = options->tangent[k] = k % 2 ? -size : size;
        if (n < options->states)
            options->tangent[n + k] = study->is_backward ? -c : c;
    }
    study->vectors.is_natural = n < options->states;
}

static pd_status read_tangent(pd_study *study, pd_error *error)
{
    lyapunov_options *options = study->options;
    const pd_entry *list = pd_field(study->root, "tangent");
    if (!list) {
        set_usual_tangent(study);
        return PD_OK;
    }
    PD_TRY(pd_expect(list, PD_SEQUENCE, "[1, 0, 0, 0]", error));
    if (list->count != options->states)
        return pd_bad_input(error, list->place, "the tangent has %zu numbers; give %zu, for the %s",
                            list->count, options->states,
                            study->model->dynamics.is_first_order
                                ? "variables"
                                : "coordinates and then the momenta");
    bool has_direction = false;
    for (size_t v = 0; v < options->states; v++) {
        PD_TRY(pd_read_real(list->children[v], &options->tangent[v], error));
        has_direction |= options->tangent[v] != 0;
    }
    if (!has_direction)
        return pd_bad_input(error, list->place, "the tangent is zero; give it a direction");
    return PD_OK;
}

/* The names that the rule may use: the indicators' values, as `sali` or `gali3`, and the member's
 * quantities. */
static bool make_rule_scope(pd_study *study, pd_model *model, pd_scope *scope)
{
    const lyapunov_options *options = study->options;
    const pd_scope *start = &model->at_start;
    const size_t room = MOST_VALUES + start->count;
    *scope = (pd_scope){pd_arena_take(&study->arena, room, sizeof *scope->names),
                        pd_arena_take(&study->arena, room, sizeof *scope->nodes), 0};
    if (!scope->names || !scope->nodes)
        return false;
    for (int i = 0; i < PD_INDICATOR_COUNT; i++)
        for (size_t j = 0; j < value_count(options, i); j++, scope->count++) {
            pd_text name = {0};
            pd_text_print(&name, "%s%.0zu", pd_indicators[i].name, pd_indicators[i].first + j);
            scope->names[scope->count] = pd_text_keep(&name, &study->arena);
            scope->nodes[scope->count] = pd_input(&model->graph, PD_VARIATION, (int)scope->count);
            if (!scope->names[scope->count])
                return false;
        }
    for (size_t i = 0; i < start->count; i++, scope->count++) {
        scope->names[scope->count] = start->names[i];
        scope->nodes[scope->count] = start->nodes[i];
    }
    return true;
}

/* SALI and GALI tell chaos by vectors that align, but vectors also align when they shrink at
 * different rates. */
static void warn_of_alignment(const pd_study *study, int indicator, const pd_listener *listener)
{
    if ((indicator == PD_SALI || indicator == PD_GALI) &&
        study->model->dynamics.has_velocity_forces)
        pd_notify(listener, PD_WARNING,
                  "chaotic_if uses %s, but the model %s, and under "
                  "damping %s falls to 0 on regular attractors too; remove chaotic_if, or make it "
                  "test lyapunov",
                  pd_indicators[indicator].name,
                  study->model->dynamics.is_first_order
                      ? "is not Hamiltonian"
                      : "has forces that depend on its velocities",
                  pd_indicators[indicator].name);
}

static bool uses_indicator(const lyapunov_options *options, const pd_walk *walk,
                           const pd_scope *scope, int indicator)
{
    bool uses = false;
    for (size_t j = 0; j < value_count(options, indicator); j++)
        uses |= walk->uses[scope->nodes[index_in_rule(options, indicator) + j]] != 0;
    return uses;
}

/* Reads `chaotic_if`, and adds the indicators that it uses to the chosen ones. */
static pd_status read_rule(pd_study *study, pd_model *model, const pd_listener *listener,
                           pd_error *error)
{
    lyapunov_options *options = study->options;
    pd_graph *graph = &model->graph;
    const pd_entry *entry = pd_field(study->root, "chaotic_if");
    PD_TRY(pd_expect(entry, PD_SCALAR, "sali < 1e-8", error));
    pd_plan_attribute(study,
                      (pd_attribute_plan){"chaotic_if", .text = entry ? entry->text : USUAL_RULE});
    if (!entry)
        return PD_OK;
    options->rule = entry->text;
    const pd_location place = entry->place;
    pd_scope scope;
    if (!make_rule_scope(study, model, &scope))
        return pd_out_of_memory(error);
    PD_TRY(pd_parse_condition(graph, &scope, options->rule, place, &study->formula, error));
    if (!pd_depends(graph, study->formula, PD_ON(PD_VARIATION)))
        return pd_bad_input(error, place,
                            "this uses no indicator; write, for example, 'sali < 1e-8'");
    options->rule_has_quantities = pd_depends(graph, study->formula, PD_ON(PD_QUANTITY));
    pd_walk walk = pd_walk_from(graph, &study->formula, 1);
    for (int i = 0; i < PD_INDICATOR_COUNT && !graph->failed; i++)
        if (uses_indicator(options, &walk, &scope, i)) {
            choose(options, i);
            warn_of_alignment(study, i, listener);
        }
    pd_walk_free(&walk);
    return PD_OK;
}

static pd_status plan_vectors(pd_study *study, pd_error *error)
{
    const lyapunov_options *options = study->options;
    for (size_t i = 0; i < options->chosen_count; i++) {
        const pd_indicator *info = &pd_indicators[options->chosen[i]];
        if (!info->vectors && study->model->coordinate_count > MOST_WITH_ALL_VECTORS)
            return pd_bad_input(error, pd_field(study->root, "model")->place,
                                "the model has %d coordinates, and %s takes at most %d; use "
                                "lyapunov, sali or megno",
                                study->model->coordinate_count, info->name, MOST_WITH_ALL_VECTORS);
        const size_t needed = info->vectors ? info->vectors : options->directions;
        if (needed > options->directions || value_count(options, options->chosen[i]) == 0)
            return pd_bad_input(error, pd_field(study->root, "model")->place,
                                "%s needs a state of at least two dimensions; use lyapunov",
                                info->name);
        study->vectors.count = needed > study->vectors.count ? needed : study->vectors.count;
        study->vectors.keeps_triangle |= info->needs_triangle;
        study->vectors.keeps_megno |= options->chosen[i] == PD_MEGNO;
        study->sample_size += value_count(options, options->chosen[i]);
    }
    const size_t n = (size_t)study->model->coordinate_count;
    double *basis = pd_arena_take(&study->arena, 4 * n * n, sizeof *basis);
    if (!basis)
        return pd_out_of_memory(error);
    memcpy(basis, options->tangent, options->states * sizeof *basis);
    pd_complete_basis(n, options->states, basis);
    study->vectors.start = basis;
    return PD_OK;
}

static pd_status read_samples(pd_study *study, pd_error *error)
{
    study->own_size = 1;
    study->sample_count = study->ensemble.count <= FEW_MEMBERS ? USUAL_SAMPLES : 1;
    study->sample_span = SPAN;
    PD_TRY(pd_read_whole(pd_field(study->root, "samples"), 1, MOST_SAMPLES, &study->sample_count,
                         error));
    study->has_sample_times = true;
    study->sample_dimension = study->sample_count > 1 ? "time" : NULL;
    pd_record_in_samples(study);
    return PD_OK;
}

static pd_status plan_variables(pd_study *study, pd_error *error)
{
    static const char *const verdicts[] = {"regular", "chaotic", "unknown"};
    const lyapunov_options *options = study->options;
    pd_text text = {0}, names = {0};
    if (study->model->time_unit[0])
        pd_text_print(&text, "1/%s", study->model->time_unit);
    const char *per_time = pd_text_keep(&text, &study->arena);
    bool is_whole = per_time;
    for (size_t i = 0, at = 0; i < options->chosen_count;
         at += value_count(options, options->chosen[i++])) {
        const pd_indicator *info = &pd_indicators[options->chosen[i]];
        pd_variable_plan variable = {
            info->name, info->description, info->is_rate ? per_time : NULL,
            pd_final_sample_at(study) + at,
            .inner = {info->numbered, info->is_rate ? "rank of the exponent" : "vectors",
                      info->first, .count = value_count(options, options->chosen[i])}};
        pd_plan_variable(study, variable);
        pd_text_add_word(&names, info->name);
        if (!study->sample_dimension)
            continue;
        pd_text_print(&text, "%s_history", info->name);
        variable.name = pd_text_keep(&text, &study->arena);
        variable.at = pd_sample_at(study, 0) + at;
        variable.per_sample = true;
        is_whole &= variable.name != NULL;
        pd_plan_variable(study, variable);
    }
    pd_plan_variable(study,
                     (pd_variable_plan){"chaotic", "whether chaotic_if holds", .at = ROW_CHAOTIC,
                                        .storage = PD_AS_BYTE, .code_names = verdicts,
                                        .code_count = PD_COUNT(verdicts)});
    const char *listed = pd_text_keep(&names, &study->arena);
    pd_plan_attribute(study, (pd_attribute_plan){"indicators", .text = listed});
    return is_whole && listed ? PD_OK : pd_out_of_memory(error);
}

static pd_status read_lyapunov(pd_study *study, pd_model *model, const pd_listener *listener,
                               pd_error *error)
{
    const int n = model->coordinate_count;
    if (model->dynamics.constraints.bilateral == n && !model->dynamics.constraints.rolling)
        return pd_bad_input(error, pd_field(study->root, "model")->place,
                            "the constraints fix every coordinate, so no orbit has a neighbour");
    lyapunov_options *options = study->options = pd_arena_take(&study->arena, 1, sizeof *options);
    if (!options)
        return pd_out_of_memory(error);
    options->states = pd_state_count(model);
    options->directions = options->states - 2 * (size_t)model->dynamics.constraints.bilateral +
                          (size_t)__builtin_popcountll(model->dynamics.constraints.rolling);
    PD_TRY(read_indicators(pd_field(study->root, "indicators"), options, error));
    PD_TRY(read_tangent(study, error));
    PD_TRY(pd_read_transient(study, error));
    PD_TRY(read_rule(study, model, listener, error));
    PD_TRY(plan_vectors(study, error));
    PD_TRY(read_samples(study, error));
    /* If f(-y) = -f(y), opposite orbits have the same Jacobian, and so the same indicators. A rule
     * that uses the member's quantities could still tell them apart. */
    study->mirrors = study->ensemble.axis_count > 0 && !study->definitions.has_energy &&
                     !options->rule_has_quantities &&
                     pd_is_mirror_symmetric(&model->graph, &model->dynamics, NULL, 0);
    return plan_variables(study, error);
}

/* Leaves out a `tangent` or a `rule` that is NULL. */
static void print_keys(const pd_study *study, const double *tangent, const char *rule,
                       pd_text *text)
{
    const lyapunov_options *options = study->options;
    for (size_t i = 0; i < options->chosen_count; i++)
        pd_text_print(text, "%s%s", i ? ", " : "indicators: [",
                      pd_indicators[options->chosen[i]].name);
    for (size_t v = 0; tangent && v < options->states; v++)
        pd_text_print(text, "%s%s", v ? ", " : "]\ntangent: [", pd_number(tangent[v]).text);
    pd_text_print(text, "]\ntransient: %s\nsamples: %" PRIu64 "\n",
                  pd_number(study->transient).text, study->sample_count);
    if (!rule)
        return;
    pd_text_add(text, "chaotic_if: ");
    pd_scalar_print(rule, text);
    pd_text_add(text, "\n");
}

static void print_lyapunov(const pd_study *study, pd_text *text)
{
    const lyapunov_options *options = study->options;
    print_keys(study, study->vectors.is_natural ? NULL : options->tangent, options->rule, text);
}

/* In version 1 the default tangent was (1, 1, ...), or with constraints (1, 2, ...). The default
 * rule was on the first indicator. */
static void print_as_version_1(const pd_study *study, pd_text *text)
{
    const lyapunov_options *options = study->options;
    double tangent[2 * PD_MAX_COORDINATES] = {0};
    for (size_t v = 0; v < options->states; v++)
        tangent[v] = options->directions < options->states ? (double)(v + 1) : 1;
    const pd_indicator *first = &pd_indicators[options->chosen[0]];
    const double span = study->time - study->transient;
    const double threshold = pd_operate(PD_LOG, 1000 * (1 + span), 0, 0) / span;
    char rule[2 * sizeof(pd_digits)];
    snprintf(rule, sizeof rule, "%s%s", first->rule_of_version_1,
             first->is_rate ? pd_rounded(threshold, 3).text : "");
    print_keys(study, study->vectors.is_natural ? tangent : options->tangent,
               options->rule ? options->rule : rule, text);
}

/* Positive if the first vector's growth, in the natural norm, shows chaos. */
static double excess_growth(const pd_r_factor *factor, const double *report)
{
    const double bound = CHAOTIC_GROWTH * (1 + report[PD_REPORT_FREQUENCY] * factor->time);
    const double growth = pd_log_of_growth(factor);
    if (growth == -INFINITY) /* an impact has left no vector to measure */
        return growth;
    return growth + pd_operate(PD_LOG, report[PD_REPORT_NORM_RATIO] / bound, 0, 0);
}

/* Positive if `chaotic_if` holds for the indicators' `values`. */
static double apply_rule(const pd_sampler *sampler, uint64_t member, const double *values)
{
    const lyapunov_options *options = sampler->study->options;
    pd_inputs inputs = {{[PD_VARIATION] = values}};
    if (options->rule_has_quantities)
        inputs.of[PD_QUANTITY] = pd_start_of(sampler->initialiser, member).state->quantities;
    return *pd_tape_run(sampler->formula, &inputs);
}

static void make_sample(const pd_sampler *sampler, pd_reported_sample reported)
{
    const pd_study *study = sampler->study;
    const lyapunov_options *options = study->options;
    const pd_r_factor factor = {reported.report + PD_REPORT_HEAD, study->vectors.count,
                                reported.elapsed - study->transient};
    if (!(factor.time > 0)) /* an exit within the transient */
        return;
    double values[MOST_VALUES], *sample = reported.sample;
    for (size_t i = 0; i < options->chosen_count; i++) {
        const size_t count = value_count(options, options->chosen[i]);
        pd_indicators[options->chosen[i]].compute(&factor, sample);
        memcpy(values + index_in_rule(options, options->chosen[i]), sample, count * sizeof *sample);
        sample += count;
    }
    if (!reported.is_final)
        return;
    const double verdict = options->rule ? apply_rule(sampler, reported.member, values)
                                         : excess_growth(&factor, reported.report);
    reported.row[ROW_CHAOTIC] = isnan(verdict) ? UNKNOWN : verdict > 0 ? CHAOTIC : REGULAR;
}

static void conclude(const pd_study *study, const double *const *rows, double *row)
{
    (void)study, (void)rows;
    if (row[PD_ROW_STATUS] != PD_STATUS_OK || isnan(row[ROW_CHAOTIC]))
        row[ROW_CHAOTIC] = UNKNOWN;
}

const pd_study_type pd_lyapunov = {
    .name = "lyapunov",
    .keys = {"indicators", "tangent", "transient", "samples", "chaotic_if"},
    .statistics = {"chaotic_fraction", "chaotic_fraction_error", "kaplan_yorke_dimension"},
    .statistics_need = {"chaotic"},
    .refuses_jacobian = true,
    .is_sensitive = true,
    .read = read_lyapunov,
    .print = print_lyapunov,
    .print_as_version_1 = print_as_version_1,
    .recording = PD_RECORD_REPORTS,
    .sample = make_sample,
    .conclude = conclude,
};
