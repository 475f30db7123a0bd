#include "study/types/periodic_orbits.h"

#include <inttypes.h>
#include <string.h>

#include "input/fields.h"
#include "model/constraints.h"
#include "study/floquet.h"
#include "study/record.h"
#include "study/span.h"
#include "study/types/samples.h"
#include "symbolic/constant.h"
#include "symbolic/walk.h"

enum { USUAL_FOLLOW_COUNT = 50, MOST_FOLLOW_COUNT = 10000 };
enum { USUAL_MANIFOLD_POINTS = 400, MOST_MANIFOLD_POINTS = 100000 };

/* ---- What the study cannot do ---- */

static pd_status check_settings(const pd_study *study, pd_error *error)
{
    const pd_entry *start = pd_field(study->root, "start_time");
    if (study->model->dynamics.constraints.rolling)
        return pd_bad_input(
            error, pd_field(study->root, "model")->place,
            "periodic orbits are not sought under constraints on rates; use 'study: poincare'");
    if (study->single)
        return pd_bad_input(error, pd_field(study->root, "precision")->place,
                            "Newton's method needs double precision; remove this");
    if (study->is_backward || study->start_time != 0)
        return pd_bad_input(error,
                            (study->is_backward ? pd_field(study->root, "time") : start)->place,
                            "periodic orbits are sought forwards from t = 0; give a positive "
                            "'time', and no 'start_time'");
    return PD_OK;
}

static pd_status check_section(const pd_study *study, const pd_orbit_plan *plan, pd_error *error)
{
    const pd_model *model = study->model;
    const pd_location place = plan->section.rule->place;
    const bool is_driven = !pd_is_autonomous(model);
    if (plan->has_surface && is_driven)
        return pd_bad_input(error, place,
                            "the model depends on t, so its orbits close after whole periods of "
                            "the drive; give that period, as in 'section: {period: 2*pi/w}'");
    if (!plan->has_surface && !is_driven)
        return pd_bad_input(error, place,
                            "the model does not depend on t, so each orbit has its own period; "
                            "give a surface that the orbits cross, as in 'section: {surface: %s}'",
                            pd_name_of(model, PD_COORDINATE, 0));
    pd_node rule = plan->has_surface ? study->events[0].value : study->sample_period;
    pd_graph view = model->graph;
    pd_walk walk = pd_walk_from(&view, &rule, 1);
    bool is_fixed = !pd_depends(&view, rule, PD_ON(PD_TIME));
    for (pd_node i = 0; i < walk.count; i++) {
        const pd_vertex *vertex = &view.at[walk.order[i]];
        is_fixed &= vertex->operation != PD_INPUT || vertex->kind != PD_QUANTITY ||
                    vertex->index < model->parameter_count;
    }
    pd_walk_free(&walk);
    return is_fixed ? PD_OK
                    : pd_bad_input(error, place,
                                   "all orbits must share one section; make it depend on neither t "
                                   "nor the start");
}

/* The orbits' variables take the plain names of the state. */
static pd_status check_names(const pd_study *study, pd_error *error)
{
    const pd_model *model = study->model;
    for (const char *const *name = study->type->statistics; *name; name++)
        if (pd_scope_find(&model->at_start, *name) >= model->parameter_count)
            return pd_bad_input(
                error, pd_field(study->root, "model")->place,
                "the result would have two variables named '%s'; rename that coordinate", *name);
    for (size_t i = 0; i < study->recorded_count; i++)
        PD_TRY(pd_check_recorded_name(study, &study->recorded[i], error));
    return PD_OK;
}

/* ---- The equations ---- */

static pd_status derive_equations(pd_study *study, pd_model *model, pd_orbit_plan *plan,
                                  pd_error *error)
{
    pd_graph *graph = &model->graph;
    const pd_dynamics *dynamics = &model->dynamics;
    const size_t n = (size_t)dynamics->count, bilateral = (size_t)dynamics->constraints.bilateral,
                 size = pd_state_count(model);
    pd_node conditions[PD_MAX_CONDITIONS + 2 * PD_MAX_CONSTRAINTS], *next = conditions;
    if (plan->has_surface)
        *next++ = study->events[0].value;
    if (plan->keeps_energy)
        *next++ = pd_sub(graph, dynamics->energy, model->at_start.nodes[pd_energy_quantity(model)]);
    memcpy(next, dynamics->constraints.value, bilateral * sizeof *next);
    pd_derive_constraint_rates(graph, dynamics, next + bilateral);
    plan->condition_count = (size_t)(next - conditions) + 2 * bilateral;
    plan->equation_count =
        plan->condition_count * (1 + size) + size + (size_t)dynamics->constraints.count + 1;
    pd_node *root = plan->equations =
        pd_arena_take(&study->arena, plan->equation_count, sizeof *root);
    if (!root)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < plan->condition_count; i++, root += 1 + size) {
        root[0] = conditions[i];
        pd_partials(graph, conditions[i], PD_COORDINATE, (int)n, root + 1);
        pd_partials(graph, conditions[i], PD_MOMENTUM, (int)(size - n), root + 1 + n);
    }
    memcpy(root, dynamics->physical.dq, n * sizeof *root);
    memcpy(root + n, dynamics->physical.dp, (size - n) * sizeof *root);
    memcpy(root + size, dynamics->constraints.value,
           (size_t)dynamics->constraints.count * sizeof *root);
    plan->equations[plan->equation_count - 1] = dynamics->energy;
    return PD_OK;
}

/* ---- The keys ---- */

static pd_status read_follow(const pd_study *study, pd_orbit_plan *plan, pd_error *error)
{
    static const char example[] = "{energy: {to: -10, count: 60}}";
    const pd_model *model = study->model;
    const pd_entry *follow = pd_field(study->root, "follow");
    plan->followed = -1;
    if (!follow)
        return PD_OK;
    PD_TRY(pd_expect(follow, PD_MAPPING, example, error));
    if (follow->count != 1)
        return pd_bad_input(error, follow->key_place,
                            "follow the energy or one parameter, as in %s", example);
    const pd_entry *entry = follow->children[0], *to = pd_field(entry, "to");
    PD_TRY(pd_find_quantity(model, entry, PD_ON(PD_QUANTITY) | PD_ON(PD_INITIAL_ENERGY),
                            &plan->followed, error));
    PD_TRY(pd_expect(entry, PD_MAPPING, "{to: -10, count: 60}", error));
    PD_TRY(pd_expect_keys(entry, (const char *const[]){"to", "count", NULL}, error));
    if (!to)
        return pd_bad_input(error, entry->key_place, "%s has no 'to'; write it as %s", entry->key,
                            example);
    const bool is_positive = model->quantities[plan->followed].must_be_positive;
    PD_TRY((is_positive ? pd_read_positive : pd_read_real)(to, &plan->follow_to, error));
    plan->follow_count = USUAL_FOLLOW_COUNT;
    return pd_read_whole(pd_field(entry, "count"), 1, MOST_FOLLOW_COUNT, &plan->follow_count,
                         error);
}

static pd_status read_manifolds(const pd_study *study, pd_orbit_plan *plan, pd_error *error)
{
    const pd_entry *entry = pd_field(study->root, "manifolds");
    if (!entry)
        return PD_OK;
    PD_TRY(pd_expect(entry, PD_MAPPING, "{time: 20, points: 400}", error));
    PD_TRY(pd_expect_keys(entry, (const char *const[]){"time", "points", NULL}, error));
    plan->manifold_time = study->time;
    plan->manifold_points = USUAL_MANIFOLD_POINTS;
    PD_TRY(pd_read_positive(pd_field(entry, "time"), &plan->manifold_time, error));
    return pd_read_whole(pd_field(entry, "points"), 1, MOST_MANIFOLD_POINTS, &plan->manifold_points,
                         error);
}

static pd_status read_orbit_plan(pd_study *study, pd_model *model, const pd_listener *listener,
                                 pd_error *error)
{
    static const char *const keys[] = {"surface", "direction", "period", "plot", NULL};
    pd_orbit_plan *plan = study->options = pd_arena_take(&study->arena, 1, sizeof *plan);
    if (!plan)
        return pd_out_of_memory(error);
    PD_TRY(check_settings(study, error));
    PD_TRY(check_names(study, error));
    study->recorded_on_orbits = study->recorded_count;
    study->recorded_count = 0;
    study->observables = (pd_observables){0};
    PD_TRY(pd_read_section(study, model, keys, listener, error));
    for (size_t i = 0; i < 2; i++)
        if (pd_scope_find(&model->at_start, plan->section.axes[i]) >=
                pd_quantity_of(model, PD_RATE, 0) &&
            pd_state_count(model) > 1)
            return pd_bad_input(
                error, pd_field(pd_field(study->root, "section"), "plot")->place,
                "orbits are drawn by their coordinates and momenta; choose two of those");
    plan->has_surface = study->event_count > 0;
    PD_TRY(check_section(study, plan, error));
    plan->returns = 1;
    PD_TRY(
        pd_read_whole(pd_field(study->root, "returns"), 1, PD_MOST_RETURNS, &plan->returns, error));
    PD_TRY(read_follow(study, plan, error));
    PD_TRY(read_manifolds(study, plan, error));
    plan->periodic = pd_periodic_angles(model);
    plan->is_reversible = pd_first_lossy_contact(study, model) < 0;
    plan->stability = pd_stability_rule_of(study, model, plan->followed);
    plan->keeps_energy = plan->stability.trivial_count == 2;
    if (plan->followed == pd_energy_quantity(model) && !plan->keeps_energy)
        return pd_bad_input(error, pd_field(study->root, "follow")->key_place,
                            "the model does not keep its energy, so orbits cannot be followed in "
                            "it; follow a parameter");

    study->sample_count = plan->returns;
    study->sample_size = 1;
    pd_plan_variable(study, (pd_variable_plan){"return_time", "time that the guess takes to return",
                                               model->time_unit,
                                               .at = pd_sample_at(study, plan->returns - 1)});
    return derive_equations(study, model, plan, error);
}

static void print_orbit_plan(const pd_study *study, pd_text *text)
{
    const pd_orbit_plan *plan = study->options;
    pd_print_section(study, false, text);
    pd_text_print(text, "returns: %" PRIu64 "\n", plan->returns);
    if (plan->followed >= 0) {
        pd_text_add(text, "follow: {");
        pd_scalar_print(study->model->at_start.names[plan->followed], text);
        pd_text_print(text, ": {to: %s, count: %" PRIu64 "}}\n", pd_number(plan->follow_to).text,
                      plan->follow_count);
    }
    if (plan->manifold_time > 0)
        pd_text_print(text, "manifolds: {time: %s, points: %" PRIu64 "}\n",
                      pd_number(plan->manifold_time).text, plan->manifold_points);
}

const pd_study_type pd_periodic_orbits = {
    .name = "periodic-orbits",
    .keys = {"section", "returns", "follow", "manifolds"},
    .statistics = {"orbit", "period", "residual", "stable", "index", "multiplier_real",
                   "multiplier_imag", "guess_orbit", "guess_outcome", "path_phase", "point",
                   "change", "manifold_point"},
    .refuses_jacobian = true,
    .finds_orbits = true,
    .read = read_orbit_plan,
    .print = print_orbit_plan,
    .recording = PD_RECORD_CROSSINGS,
};
