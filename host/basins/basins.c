#include "basins/basins.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "study/floquet.h"
#include "study/momenta.h"
#include "study/variables.h"

enum { MOST_LABELS = 4095, COMPARED_POINTS = 16, BLOCK = 4096 };
/* Relative to the scales: an attractor this near to an earlier one continues it, even if its kind
 * has changed or it had no members for a while. */
#define NEAR 0.25

typedef struct {
    const pd_attractor *first, *latest;
    const pd_parameter_set *first_set, *latest_set;
} label_history;

typedef struct {
    const pd_study *study;
    size_t count;
    label_history *of; /* by label, from 0 */
} labeller;

/* ---- Labels ---- */

static bool needs_label(const pd_attractor *attractor)
{
    return attractor->kind != PD_NO_ATTRACTOR && attractor->members > 0 && attractor->label == 0;
}

static double wrapped_value(const pd_study *study, const double *state, size_t v)
{
    const bool wraps =
        v < (size_t)study->model->coordinate_count && study->settling.wrapped >> v & 1;
    return wraps ? remainder(state[v], 2 * M_PI) : state[v];
}

/* The point that stands for the attractor: of a cycle, that with the greatest first variable. */
static const double *state_on(const pd_study *study, const pd_attractor *attractor)
{
    const double *best = attractor->points;
    for (size_t i = 1; attractor->kind == PD_PERIODIC && i < attractor->count; i++) {
        const double *point = attractor->points + i * study->output_count;
        best = wrapped_value(study, point, 0) > wrapped_value(study, best, 0) ? point : best;
    }
    return best;
}

/* By kind, and then by the first variable that clearly differs. */
static bool comes_before(const pd_study *study, const pd_attractor *a, const pd_attractor *b)
{
    if (a->kind != b->kind)
        return a->kind < b->kind;
    for (size_t v = 0; v < study->output_count; v++) {
        const double gap = wrapped_value(study, state_on(study, a), v) -
                           wrapped_value(study, state_on(study, b), v);
        const double scale = fmax(a->scale[v], b->scale[v]);
        if (fabs(gap) > study->settling.tolerance * scale)
            return gap < 0;
    }
    return false;
}

static double separation(const pd_study *study, const pd_attractor *a, const pd_attractor *b)
{
    double scale[PD_MAX_STATES];
    pd_larger_scales(study, a->scale, b->scale, scale);
    double least = INFINITY;
    for (size_t i = 0; i < pd_least(a->count, COMPARED_POINTS); i++)
        least =
            fmin(least, pd_distance_to(study, b, scale, a->points + i * study->output_count, 0));
    return least;
}

static void give_label(labeller *l, size_t label, const pd_parameter_set *set,
                       pd_attractor *attractor)
{
    attractor->label = label + 1;
    l->of[label].latest = attractor;
    l->of[label].latest_set = set;
}

/* Hands on one label, between the nearest pair. Returns false if no pair is left. */
static bool hand_on_label(labeller *l, const pd_parameter_set *previous,
                          const pd_parameter_set *set)
{
    pd_attractor *heir = NULL;
    size_t best = 0;
    double least = INFINITY;
    for (pd_attractor *own = set->attractors; own < set->attractors + set->count; own++)
        for (size_t label = 0; label < l->count && needs_label(own); label++) {
            const label_history *history = &l->of[label];
            if (history->latest_set == set)
                continue;
            const double distance = separation(l->study, own, history->latest);
            const bool is_next =
                history->latest_set == previous && history->latest->kind == own->kind;
            if (distance < least && (distance < NEAR || is_next)) {
                least = distance;
                heir = own;
                best = label;
            }
        }
    if (heir)
        give_label(l, best, set, heir);
    return heir != NULL;
}

/* Gives a new label to the first attractor that has none. Returns false if there is none. */
static bool give_new_label(labeller *l, const pd_parameter_set *set)
{
    pd_attractor *first = NULL;
    for (pd_attractor *own = set->attractors; own < set->attractors + set->count; own++)
        if (needs_label(own) && (!first || comes_before(l->study, own, first)))
            first = own;
    if (!first || l->count == MOST_LABELS)
        return false;
    l->of[l->count] = (label_history){first, .first_set = set};
    give_label(l, l->count++, set, first);
    return true;
}

static void label_attractors(labeller *l, const pd_census *census)
{
    for (size_t i = 0; i < census->set_count; i++) {
        while (i > 0 && hand_on_label(l, &census->sets[i - 1], &census->sets[i]))
            continue;
        while (give_new_label(l, &census->sets[i]))
            continue;
    }
}

/* ---- The variables ---- */

static const char *const kinds[] = {"fixed_point", "periodic", "other", "none"};

static pd_variable *add_over_basins(pd_result *result, int basins, pd_variable variable)
{
    pd_variable_name name;
    snprintf(name.text, sizeof name.text, "attractor_%s", variable.name);
    if (pd_result_find(result, name.text))
        pd_result_set_problem(result, "two variables would have one name; rename the model's "
                                      "variable or parameter that is named 'kind' or 'period'");
    variable.name = name.text;
    variable.rank = 1;
    variable.dimensions[0] = basins;
    return pd_result_add(result, variable);
}

static void store_quantity(const labeller *l, pd_result *result, int basins, int quantity)
{
    const pd_model *model = l->study->model;
    const int v = quantity - model->parameter_count;
    const bool is_angle = v >= 0 && v < model->coordinate_count && model->angles >> v & 1;
    pd_variable *variable =
        add_over_basins(result, basins,
                        (pd_variable){model->at_start.names[quantity],
                                      v < 0 ? "parameter at which the attractor is described"
                                            : "a state on the attractor",
                                      .units = is_angle ? "rad" : ""});
    for (size_t i = 0; i < l->count; i++) {
        const double value =
            v < 0 ? l->of[i].first_set->parameters[quantity]
                  : wrapped_value(l->study, state_on(l->study, l->of[i].first), (size_t)v);
        pd_variable_write(variable, i, 1, &value);
    }
}

/* A map's axis may be a rate, on which the attractors are to be marked. */
static void store_rates(const labeller *l, pd_result *result, int basins)
{
    const pd_model *model = l->study->model;
    const size_t n = (size_t)model->coordinate_count;
    pd_momenta momenta;
    const bool is_whole = pd_momenta_init(&momenta, l->study);
    pd_result_set_problem(result, is_whole ? NULL : pd_no_memory);
    for (int k = 0; k < (int)n && is_whole; k++) {
        if (!l->study->definitions.origins[pd_quantity_of(model, PD_RATE, k)].varied)
            continue;
        pd_variable *variable = add_over_basins(
            result, basins,
            (pd_variable){pd_name_of(model, PD_RATE, k), .long_name = "a state on the attractor"});
        for (size_t i = 0; i < l->count; i++) {
            pd_state state = {.quantities = l->of[i].first_set->parameters,
                              .q = state_on(l->study, l->of[i].first)};
            memcpy(state.p, state.q + n, n * sizeof *state.p);
            pd_evaluate_state(&momenta, &state);
            pd_variable_write(variable, i, 1, &state.rates[k]);
        }
    }
    pd_momenta_free(&momenta);
}

static void store_attractors(const labeller *l, pd_result *result)
{
    const pd_model *model = l->study->model;
    const int basins = pd_result_add_dimension(result, "basin", l->count);
    pd_variable *numbers =
        pd_result_add(result, (pd_variable){"basin", "attractor", .type = PD_AS_INT, .rank = 1,
                                            .dimensions = {basins}});
    pd_variable *kind =
        add_over_basins(result, basins,
                        (pd_variable){"kind", "kind of attractor", .type = PD_AS_BYTE,
                                      .code_count = PD_COUNT(kinds), .code_names = kinds});
    pd_variable *period = add_over_basins(
        result, basins, (pd_variable){"period", "period", .units = model->time_unit});
    for (size_t i = 0; i < l->count; i++) {
        pd_variable_write(numbers, i, 1, &(double){(double)i + 1});
        pd_variable_write(kind, i, 1, &(double){l->of[i].first->kind});
        pd_variable_write(period, i, 1, &l->of[i].first->period);
    }
    for (int i = 0; i < model->parameter_count + (int)pd_state_count(model); i++)
        if (i >= model->parameter_count || l->study->definitions.origins[i].varied)
            store_quantity(l, result, basins, i);
    store_rates(l, result, basins);
}

/* The grid's axis along which the sets of parameters lie in order, or -1. */
static int axis_of_sets(const pd_study *study, const pd_census *census)
{
    const pd_ensemble *ensemble = &study->ensemble;
    int axis = -1, count = 0;
    for (size_t i = 0; i < ensemble->varied_count; i++)
        if (ensemble->varied[i].quantity < study->model->parameter_count) {
            axis = (int)i;
            count++;
        }
    return count == 1 && axis < (int)ensemble->axis_count &&
                   ensemble->varied[axis].count == census->set_count
               ? axis
               : -1;
}

/* An attractor keeps its label through its bifurcations, so its kind and its period may change. */
static void store_along_axis(const labeller *l, const pd_census *census, pd_result *result)
{
    const int axis = axis_of_sets(l->study, census);
    if (axis < 0)
        return;
    pd_variable plan = {"attractor_period_along", "period", l->study->model->time_unit, .rank = 2,
                        .dimensions = {result->axes[axis]->dimensions[0],
                                       pd_result_find_dimension(result, "basin")}};
    pd_variable *periods = pd_result_add(result, plan);
    plan.name = "attractor_kind_along";
    plan.long_name = "kind of attractor";
    plan.units = NULL;
    plan.type = PD_AS_BYTE;
    plan.code_names = kinds;
    plan.code_count = PD_COUNT(kinds);
    pd_variable *codes = pd_result_add(result, plan);
    for (size_t i = 0; i < census->set_count * l->count; i++) {
        const pd_parameter_set *set = &census->sets[i / l->count];
        pd_attractor found = {PD_NO_ATTRACTOR, .period = NAN};
        for (size_t j = 0; j < set->count; j++)
            if (set->attractors[j].label == 1 + i % l->count)
                found = set->attractors[j];
        pd_variable_write(periods, i, 1, &found.period);
        pd_variable_write(codes, i, 1, &(double){found.kind});
    }
}

/* Returns how many members are on a saddle. */
static uint64_t store_members(const pd_census *census, pd_result *result)
{
    pd_variable plan = {"attractor", "attractor reached, or 0", .type = PD_AS_SHORT,
                        .rank = result->status->rank};
    memcpy(plan.dimensions, result->status->dimensions, sizeof plan.dimensions);
    pd_variable *variable = pd_result_add(result, plan);
    uint64_t on_saddles = 0;
    for (size_t first = 0; first < result->member_count; first += BLOCK) {
        double labels[BLOCK];
        const size_t count = pd_least(result->member_count - first, BLOCK);
        for (size_t i = 0; i < count; i++) {
            const size_t place = census->attractor_of[first + i];
            const pd_attractor *all = census->sets[census->set_of[first + i]].attractors;
            labels[i] = place ? (double)all[place - 1].label : 0;
            on_saddles += place && all[place - 1].kind == PD_NO_ATTRACTOR;
        }
        pd_variable_write(variable, first, count, labels);
    }
    return on_saddles;
}

static pd_status store(const pd_study *study, const pd_listener *listener, pd_census *census,
                       pd_result *result, pd_error *error)
{
    labeller l = {study, .of = pd_arena_take(&census->scratch, MOST_LABELS, sizeof *l.of)};
    if (!l.of)
        return pd_out_of_memory(error);
    label_attractors(&l, census);
    const uint64_t on_saddles = store_members(census, result);
    store_attractors(&l, result);
    store_along_axis(&l, census, result);
    pd_result_allocate_values(result);
    if (on_saddles > 0)
        pd_notify(listener, PD_NOTE,
                  "%" PRIu64 " of %zu members came to a state that does not attract, such as a "
                  "saddle, and have no attractor",
                  on_saddles, result->member_count);
    if (l.count == 0 && !result->is_partial)
        pd_notify(listener, PD_WARNING,
                  "no member reached an attractor; if they were still on their way, give a longer "
                  "'time'");
    if (census->left_over > 0 || l.count == MOST_LABELS)
        pd_notify(listener, PD_WARNING,
                  "there are too many attractors to list, so some members that settled have none; "
                  "they may form a continuum, as the states of rest under dry friction do");
    return PD_OK;
}

pd_status pd_find_attractors(const pd_study *study, const pd_run_options *options,
                             pd_result *result, pd_error *error)
{
    pd_census census = {0};
    pd_status status = pd_take_census(study, options, result, &census, error);
    if (status == PD_OK)
        status = store(study, &options->listener, &census, result, error);
    pd_census_free(&census);
    return status;
}

pd_status pd_label_further_members(const pd_study *study, const pd_run_options *options,
                                   pd_result *result, pd_census *census, pd_error *error)
{
    PD_TRY(pd_take_census(study, options, result, census, error));
    const pd_parameter_set *set = census->sets;
    labeller l = {study, .of = pd_arena_take(&census->scratch, MOST_LABELS, sizeof *l.of)};
    if (!l.of)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < set->count; i++)
        l.count += set->attractors[i].label > 0;
    while (give_new_label(&l, set))
        continue;
    store_members(census, result);
    return pd_result_check(result, error);
}

pd_status pd_store_known_attractors(const pd_study *study, pd_census *census, pd_result *result,
                                    pd_error *error)
{
    const pd_parameter_set *set = census->sets;
    labeller l = {study, .of = pd_arena_take(&census->scratch, PD_MOST_ATTRACTORS, sizeof *l.of)};
    if (!l.of)
        return pd_out_of_memory(error);
    for (const pd_attractor *known = set->attractors; known < set->attractors + set->count; known++)
        if (known->label > 0) {
            l.of[known->label - 1] = (label_history){known, .first_set = set};
            l.count++;
        }
    store_attractors(&l, result);
    pd_result_allocate_values(result);
    return pd_result_check(result, error);
}
