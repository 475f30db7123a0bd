#include "study/types/basins.h"

#include <string.h>

#include "input/fields.h"
#include "model/friction.h"
#include "study/exits.h"
#include "study/floquet.h"
#include "study/span.h"
#include "study/types/samples.h"
#include "study/wells.h"
#include "symbolic/cancellation.h"
#include "symbolic/constant.h"
#include "symbolic/walk.h"

#define USUAL_TOLERANCE 1e-4
/* An autonomous member is looked at eight times while its time doubles. */
enum { LOOK_SPAN = 1 << 7, LOOKS = 1 + 8 * 7 };

/* ---- What the study cannot do ---- */

static pd_status check_dissipation(const pd_study *study, pd_model *model, pd_error *error)
{
    const pd_dynamics *dynamics = &model->dynamics;
    if (study->is_backward)
        return pd_bad_input(error, pd_field(study->root, "time")->place,
                            "attractors are sought forwards; give a positive 'time'");
    const pd_stability_rule rule = pd_stability_rule_of(study, model, -1);
    const bool may_contract = !rule.keeps_volume || pd_sticky_switches(&model->graph, dynamics) ||
                              pd_first_lossy_contact(study, model) >= 0;
    if ((may_contract && rule.trivial_count < 2) || dynamics->constraints.rolling)
        return PD_OK;
    return pd_bad_input(error, pd_field(study->root, "study")->place,
                        "the model has no damping, and so no attractors; add some, "
                        "or map its exits with 'study: escape-time'");
}

/* Each set of parameters has attractors of its own to be found. A list is counted only then. */
static pd_status check_parameter_sets(const pd_study *study, pd_model *model, pd_error *error)
{
    const pd_ensemble *ensemble = &study->ensemble;
    pd_walk walk =
        pd_walk_from(&model->graph, study->definitions.values, (size_t)model->parameter_count);
    double sets = 1, in_a_cell = 1;
    for (size_t i = 0; i < ensemble->varied_count && !model->graph.failed; i++) {
        const pd_varied *varied = &ensemble->varied[i];
        if (!walk.uses[model->at_start.nodes[varied->quantity]])
            continue;
        if (i < ensemble->axis_count)
            sets *= (double)varied->count;
        else if (!varied->values)
            in_a_cell = (double)ensemble->per_cell;
    }
    pd_walk_free(&walk);
    if (sets * in_a_cell <= PD_MOST_PARAMETER_SETS)
        return PD_OK;
    return pd_bad_input(
        error, ensemble->place,
        "the ensemble has %s different sets of parameters, and a basins study takes "
        "at most %d; give its parameters fewer values",
        pd_number(sets * in_a_cell).text, PD_MOST_PARAMETER_SETS);
}

/* ---- The returns ---- */

static pd_node at_own_parameters(const pd_study *study, pd_model *model, pd_node node)
{
    pd_substitute(&model->graph, &node, 1, PD_QUANTITY, study->definitions.values);
    return node;
}

/* A flow with switches is not checked. */
static void check_period(const pd_study *study, pd_model *model, const pd_listener *listener)
{
    const pd_basins_plan *plan = study->options;
    const pd_vector_field *flow = &model->dynamics.physical;
    pd_graph *graph = &model->graph;
    const pd_node later = pd_add(graph, pd_input(graph, PD_TIME, 0), study->sample_period);
    bool repeats = true;
    for (int v = 0, n = model->coordinate_count; v < 2 * n; v++) {
        const pd_node rate = v < n ? flow->dq[v] : flow->dp[v - n];
        pd_node shifted = rate;
        pd_substitute(graph, &shifted, 1, PD_TIME, &later);
        const pd_node change = at_own_parameters(study, model, pd_sub(graph, shifted, rate));
        repeats &= pd_depends(graph, change, PD_ON(PD_MODE)) || pd_cancels(graph, change, 1e-6);
    }
    if (!repeats)
        pd_notify(listener, PD_WARNING,
                  "%s: the equations do not seem to repeat after %s, so periodic attractors will "
                  "not show as such; give the drive's period",
                  plan->section.rule->place.source, plan->section.rule->text);
}

static pd_status read_drive(pd_study *study, pd_model *model, const pd_listener *listener,
                            pd_error *error)
{
    static const char *const keys[] = {"period", NULL};
    const pd_basins_plan *plan = study->options;
    const pd_entry *section = pd_field(study->root, "section");
    if (plan->is_driven && !pd_field(section, "period"))
        return pd_bad_input(error, (section ? section : pd_field(study->root, "study"))->key_place,
                            "the model depends on t; give its drive's period, as in 'section: "
                            "{period: 2*pi/w}'");
    if (!plan->is_driven && section)
        return pd_bad_input(error, section->key_place,
                            "the model does not depend on t, so its attractors need no section; "
                            "remove this");
    if (!section)
        return PD_OK;
    PD_TRY(pd_read_section(study, model, keys, listener, error));
    check_period(study, model, listener);
    return PD_OK;
}

/* A mechanism that only loses energy comes to rest, and need not pay for locating returns. */
static bool may_have_cycles(const pd_study *study, pd_model *model)
{
    const pd_node power = at_own_parameters(study, model, model->dynamics.power);
    return model->dynamics.is_first_order || model->dynamics.constraints.rolling ||
           pd_depends(&model->graph, power, PD_ON(PD_QUANTITY)) ||
           pd_may_be_positive(&model->graph, power);
}

/* The returns are the extremes of a function of the coordinates, of which every cycle has some. Its
 * weights have no rational relation, so that no symmetry keeps it constant. */
static void add_surface(pd_study *study, pd_model *model)
{
    pd_graph *graph = &model->graph;
    pd_node surface = PD_ZERO;
    double weight = 1;
    for (int k = 0; k < model->coordinate_count; k++, weight *= M_E / M_PI) {
        const pd_node angle = pd_add(graph, pd_input(graph, PD_COORDINATE, k), PD_ONE);
        const pd_node slope =
            study->settling.wrapped >> k & 1 ? pd_call(graph, PD_COS, angle) : PD_ONE;
        surface = pd_add_product(graph, surface, pd_scale(graph, weight, slope),
                                 model->dynamics.physical.dq[k]);
    }
    study->events[study->event_count++] =
        (pd_event_plan){"return", 1, PD_SURFACE, surface, PD_NO_NODE};
}

/* ---- The plan ---- */

void pd_keep_returns(pd_study *study, size_t count)
{
    const pd_basins_plan *plan = study->options;
    const bool has_returns =
        plan->is_driven || (study->event_count && study->events[0].kind == PD_SURFACE);
    study->settling.kept_returns = has_returns ? count : 0;
    study->own_size = pd_kept_state_at(study, has_returns ? PD_KEPT_RETURNS : PD_CYCLE_ANCHOR) +
                      study->settling.kept_returns * (1 + study->output_count) - PD_ROW_HEAD;
}

static pd_status read_tolerance(pd_study *study, pd_error *error)
{
    const pd_entry *entry = pd_field(study->root, "settle");
    study->settling.tolerance = USUAL_TOLERANCE;
    PD_TRY(pd_read_positive(entry, &study->settling.tolerance, error));
    if (study->settling.tolerance <= 0.01)
        return PD_OK;
    return pd_bad_input(error, entry->place,
                        "so loose a bound could not tell attractors apart; give at most 0.01");
}

static pd_status read_without_wells(pd_study *study, pd_model *model, const pd_listener *listener,
                                    pd_error *error)
{
    pd_basins_plan *plan = study->options = pd_arena_take(&study->arena, 1, sizeof *plan);
    if (!plan)
        return pd_out_of_memory(error);
    plan->is_driven = !pd_is_autonomous(model);
    study->settling.wrapped = pd_periodic_angles(model);
    PD_TRY(check_dissipation(study, model, error));
    PD_TRY(check_parameter_sets(study, model, error));
    PD_TRY(read_drive(study, model, listener, error));
    PD_TRY(read_tolerance(study, error));
    PD_TRY(pd_read_box(study, error));
    if (!plan->is_driven && may_have_cycles(study, model))
        add_surface(study, model);
    study->direction = 0;
    study->has_sample_times = true;
    study->sample_count = plan->is_driven ? 1 : LOOKS;
    study->sample_span = LOOK_SPAN;
    pd_output_state(study, model, PD_COORDINATE);
    if (!model->dynamics.is_first_order)
        pd_output_state(study, model, PD_MOMENTUM);
    pd_keep_returns(study, PD_MEMBER_RETURNS);
    pd_plan_variable(study, (pd_variable_plan){"settling_time", "time taken to settle",
                                               model->time_unit, .at = PD_ROW_SETTLING_TIME});
    pd_plan_variable(study,
                     (pd_variable_plan){PD_SETTLING_VARIABLE, "", .at = PD_ROW_HEAD,
                                        .inner = {"settling-index", "", .count = study->own_size},
                                        .is_temporary = true});
    return PD_OK;
}

static pd_status read_basins(pd_study *study, pd_model *model, const pd_listener *listener,
                             pd_error *error)
{
    PD_TRY(read_without_wells(study, model, listener, error));
    const pd_basins_plan *plan = study->options;
    return plan->is_driven || study->event_count > 0 ? PD_OK : pd_find_wells(study, model, error);
}

static void print_basins(const pd_study *study, pd_text *text)
{
    const pd_basins_plan *plan = study->options;
    if (plan->is_driven) {
        pd_text_add(text, "section: {period: ");
        pd_scalar_print(plan->section.rule->text, text);
        pd_text_add(text, "}\n");
    }
    pd_text_print(text, "settle: %s\n", pd_number(study->settling.tolerance).text);
    pd_print_box(study, text);
}

const pd_study_type pd_basins = {
    .name = "basins",
    .keys = {"section", "settle", "box"},
    .statistics = {"attractor", "basin", "attractor_kind", "attractor_period", "basin_fraction",
                   "basin_fraction_error", "basin_entropy", "boundary_entropy"},
    .statistics_need = {"exit"},
    .refuses_jacobian = true,
    .finds_attractors = true,
    .read = read_basins,
    .print = print_basins,
    .recording = PD_RECORD_SETTLING,
};

const pd_study_type pd_basins_follow_up = {
    .name = "basins",
    .keys = {"section"},
    .finds_attractors = true,
    .read = read_without_wells,
    .recording = PD_RECORD_SETTLING,
};
