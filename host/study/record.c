#include "study/record.h"

#include <string.h>

#include "base/integer.h"
#include "input/fields.h"
#include "study/types/events.h"
#include "study/variables.h"

/* The adaptive method has no stages of Gauss's, so a step's nodes are a free choice. */
enum { ADAPTIVE_NODES = 6 };

static const char *const statistics[] = {"integral", "mean", "max", "min", "final", NULL};

/* ---- Reading ---- */

/* Keeps the observables sorted by statistic, and returns the new one's place among its own. */
static size_t insert(pd_observables *observables, pd_statistic statistic, pd_node node)
{
    pd_node *at = observables->nodes + pd_observables_before(observables, statistic + 1);
    memmove(at + 1, at, (size_t)(observables->nodes + PD_MAX_OBSERVABLES - 1 - at) * sizeof *at);
    *at = node;
    return observables->count[statistic]++;
}

size_t pd_observe_final(pd_study *study, pd_node node)
{
    const size_t place = insert(&study->observables, PD_FINAL, node);
    return pd_observables_before(&study->observables, PD_FINAL) + place;
}

static pd_status read_statistic(const pd_entry *entry, pd_recorded *recorded, pd_error *error)
{
    recorded->statistic = PD_AT_SAMPLES;
    recorded->formula = entry;
    if (entry->kind != PD_MAPPING)
        return PD_OK;
    PD_TRY(pd_expect_keys(entry, statistics, error));
    if (entry->count != 1)
        return pd_bad_input(error, entry->key_place,
                            "%s needs exactly one of integral, mean, max, min and final; give each "
                            "quantity a name of its own",
                            entry->key);
    recorded->formula = entry->children[0];
    for (recorded->statistic = PD_INTEGRAL; !pd_field(entry, statistics[recorded->statistic]);)
        recorded->statistic++;
    return PD_OK;
}

static pd_status read_quantity(pd_study *study, pd_model *model, const pd_scope *scope,
                               const pd_entry *entry, pd_error *error)
{
    pd_recorded *recorded = &study->recorded[study->recorded_count++];
    recorded->entry = entry;
    PD_TRY(pd_check_label(entry->key, entry->key_place, error));
    if (!pd_is_name(entry->key))
        return pd_bad_input(error, entry->key_place,
                            "'%s' cannot name a variable; use letters, digits and _", entry->key);
    PD_TRY(read_statistic(entry, recorded, error));
    const pd_entry *formula = recorded->formula;
    pd_node node = PD_ZERO;
    PD_TRY(pd_expect(formula, PD_SCALAR, "q1_dot^2", error));
    if (strpbrk(formula->text, "<>") && !pd_may_branch(formula->text))
        return pd_bad_input(
            error, formula->place,
            "a condition is no number; to count it as 1 or 0, write \"if(%s, 1, 0)\"",
            pd_shortened(formula->text).text);
    PD_TRY(pd_parse_expression(&model->graph, scope, formula->text, formula->place, &node, error));
    const pd_vertex *vertex = &model->graph.at[node];
    recorded->is_angle = recorded->statistic != PD_INTEGRAL && vertex->operation == PD_INPUT &&
                         vertex->kind == PD_COORDINATE && model->angles >> vertex->index & 1;
    recorded->place = insert(&study->observables, recorded->statistic, node);
    return PD_OK;
}

static pd_status read_jacobian(pd_study *study, pd_error *error)
{
    const pd_entry *entry = pd_field(study->root, "jacobian");
    PD_TRY(pd_read_flag(entry, &study->has_jacobian, error));
    if (study->has_jacobian && study->type->refuses_jacobian)
        return pd_bad_input(error, entry->key_place,
                            "'study: %s' cannot give the jacobian; use 'study: measure'",
                            study->type->name);
    return PD_OK;
}

pd_status pd_read_record(pd_study *study, pd_model *model, pd_error *error)
{
    const pd_entry *record = pd_field(study->root, "record");
    PD_TRY(read_jacobian(study, error));
    PD_TRY(pd_expect(record, PD_MAPPING, "{turns: {final: q2/(2*pi)}}", error));
    if (!record || record->count == 0)
        return PD_OK;
    if (record->count > PD_MOST_RECORDED)
        return pd_bad_input(error, record->key_place,
                            "%zu quantities are recorded, and the limit is %d; record fewer",
                            record->count, PD_MOST_RECORDED);
    pd_scope scope;
    if (!pd_event_scope(model, &scope))
        return pd_out_of_memory(error);
    scope.nodes[scope.count - 1] = model->dynamics.energy; /* as it is now, and not at the start */
    for (size_t i = 0; i < record->count; i++)
        PD_TRY(read_quantity(study, model, &scope, record->children[i], error));
    return PD_OK;
}

/* ---- Planning ---- */

void pd_record_in_samples(pd_study *study)
{
    if (study->sample_dimension)
        study->sample_size += study->observables.count[PD_AT_SAMPLES];
}

/* In a study without samples. They follow the final values already. */
static void make_plain_ones_final(pd_study *study)
{
    size_t *count = study->observables.count;
    for (pd_recorded *at = study->recorded; at < study->recorded + study->recorded_count; at++)
        if (at->statistic == PD_AT_SAMPLES) {
            at->statistic = PD_FINAL;
            at->place += count[PD_FINAL];
        }
    count[PD_FINAL] += count[PD_AT_SAMPLES];
    count[PD_AT_SAMPLES] = 0;
}

pd_status pd_check_recorded_name(const pd_study *study, const pd_recorded *recorded,
                                 pd_error *error)
{
    const pd_entry *entry = recorded->entry;
    if (!pd_is_name_in_use(study, entry->key))
        return PD_OK;
    return pd_bad_input(
        error, entry->key_place,
        "this study's result already uses the name '%s'; choose another, such as %s_%s", entry->key,
        entry->key, statistics[pd_least(recorded->statistic, PD_FINAL)]);
}

static pd_status plan_quantity(pd_study *study, const pd_recorded *recorded, pd_error *error)
{
    static const char *const words[] = {"integral of ", "mean of ", "greatest ",
                                        "least ",       "final ",   ""};
    const pd_observables *observables = &study->observables;
    const pd_entry *entry = recorded->entry;
    PD_TRY(pd_check_recorded_name(study, recorded, error));
    pd_text text = {0};
    pd_text_print(&text, "%s%s", words[recorded->statistic], recorded->formula->text);
    pd_variable_plan variable = {
        entry->key, pd_text_keep(&text, &study->arena), recorded->is_angle ? "rad" : NULL,
        .per_sample = recorded->statistic == PD_AT_SAMPLES, .per_pass = study->type->compares};
    variable.at =
        recorded->place +
        (variable.per_sample
             ? pd_sample_at(study, 1) - observables->count[PD_AT_SAMPLES]
             : pd_observables_at(study) + pd_observables_before(observables, recorded->statistic));
    pd_plan_variable(study, variable);
    return variable.description ? PD_OK : pd_out_of_memory(error);
}

static pd_status plan_jacobian(pd_study *study, const pd_model *model, pd_error *error)
{
    const size_t size = pd_state_count(model), stride = 2 * (size_t)model->coordinate_count;
    double *identity = pd_arena_take(&study->arena, size * stride, sizeof *identity);
    if (!identity)
        return pd_out_of_memory(error);
    for (size_t v = 0; v < size; v++)
        identity[v * stride + v] = 1;
    study->vectors.count = size;
    study->vectors.start = identity;
    const char *const *names = model->at_start.names + model->parameter_count;
    pd_plan_variable(
        study,
        (pd_variable_plan){
            "jacobian", "derivative of the final state by the initial one",
            .at = pd_jacobian_at(study),
            .outer = {"row", "variable of the final state", .count = size, .labels = names},
            .inner = {"column", "variable of the initial state", .count = size, .labels = names}});
    return PD_OK;
}

pd_status pd_plan_record(pd_study *study, pd_model *model, pd_error *error)
{
    if (!pd_observes(study))
        return PD_OK;
    if (!study->sample_dimension)
        make_plain_ones_final(study);
    if (study->has_jacobian)
        PD_TRY(plan_jacobian(study, model, error));
    pd_text names = {0};
    for (size_t i = 0; i < study->recorded_count; i++)
        pd_text_add_word(&names, study->recorded[i].entry->key);
    const char *kept = pd_text_keep(&names, &study->arena);
    pd_plan_attribute(study, (pd_attribute_plan){"recorded", .text = kept});
    for (size_t i = 0; i < study->recorded_count; i++)
        PD_TRY(plan_quantity(study, &study->recorded[i], error));

    /* Every member is integrated, since a mirror image's values differ. */
    study->mirrors = false;
    for (size_t j = 0; j < study->event_count; j++)
        study->events[j].energy_barrier = PD_NO_NODE;
    for (pd_pass *pass = study->passes; pass < study->passes + study->pass_count; pass++)
        if (pass->integrator.method->is_adaptive &&
            pd_observables_before(&study->observables, PD_FINAL) > 0)
            pass->integrator.stages = ADAPTIVE_NODES;
    return kept ? PD_OK : pd_out_of_memory(error);
}

void pd_print_record(const pd_study *study, pd_text *text)
{
    if (study->recorded_count + study->recorded_on_orbits > 0) {
        pd_text_add(text, "record: ");
        pd_document_print(pd_field(study->root, "record"), text);
        pd_text_add(text, "\n");
    }
    if (study->has_jacobian)
        pd_text_add(text, "jacobian: true\n");
}
