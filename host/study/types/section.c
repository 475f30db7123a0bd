#include "study/types/section.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "input/encoding.h"
#include "input/fields.h"
#include "study/types/events.h"
#include "symbolic/derivatives.h"
#include "symbolic/surface_period.h"
#include "symbolic/walk.h"

#define EXAMPLE "section: {surface: q1, direction: up}"

enum { UP, DOWN, BOTH };
static const char *const directions[] = {"up", "down", "both", NULL};

/* The first k from `first` on for which the surface depends on neither q_k nor p_k, or else the
 * last k. */
static int free_coordinate(pd_model *model, pd_node surface, int first)
{
    pd_node by_q[PD_MAX_COORDINATES], by_p[PD_MAX_COORDINATES];
    pd_partials(&model->graph, surface, PD_COORDINATE, model->coordinate_count, by_q);
    pd_partials(&model->graph, surface, PD_MOMENTUM, model->coordinate_count, by_p);
    int k = first;
    while (k + 1 < model->coordinate_count && (by_q[k] != PD_ZERO || by_p[k] != PD_ZERO))
        k++;
    return k;
}

static pd_status read_surface(pd_study *study, pd_model *model, const pd_entry *entry,
                              const pd_listener *listener, pd_error *error)
{
    pd_scope scope;
    pd_node surface = PD_ZERO;
    if (!pd_event_scope(model, &scope))
        return pd_out_of_memory(error);
    if (strpbrk(entry->text, "=<>") && !pd_may_branch(entry->text))
        return pd_bad_input(
            error, entry->place,
            "a surface is an expression that is 0 on it; for 'q1 = 0.5' write 'q1 - 0.5'");
    PD_TRY(pd_parse_expression(&model->graph, &scope, entry->text, entry->place, &surface, error));
    if (!pd_depends(&model->graph, surface, PD_MOVING))
        return pd_bad_input(error, entry->place,
                            "this surface would never be crossed; make it depend on the motion");
    const pd_periodic_surface periodic = pd_find_surface_period(
        &model->graph, surface, model->angles, study->definitions.values, model->parameter_count);
    if (periodic.has_varying_ratio)
        pd_notify(listener, PD_WARNING, "%s: " PD_VARYING_RATIO_WARNING, entry->place.source);
    study->event_period = periodic.period;
    surface = pd_without_rates(&model->graph, &model->dynamics, periodic.surface);
    surface = pd_freeze_surface(&model->graph, surface, &model->dynamics.switches);
    study->events[study->event_count++] =
        (pd_event_plan){entry->text, 1, PD_SURFACE, surface, PD_NO_NODE};
    return pd_check_switches(model, entry, error);
}

static pd_status read_period(pd_study *study, pd_model *model, const pd_entry *entry,
                             pd_error *error)
{
    pd_graph *graph = &model->graph;
    PD_TRY(pd_parse_expression(graph, &model->at_start, entry->text, entry->place,
                               &study->sample_period, error));
    pd_node fixed = study->sample_period;
    pd_substitute(graph, &fixed, 1, PD_QUANTITY, study->definitions.values);
    const double period = graph->at[fixed].value;
    if (pd_is(graph, fixed, PD_NUMBER) && !(period > 0 && period < INFINITY))
        return pd_bad_input(error, entry->place,
                            "the period comes to %s; make it positive and finite",
                            pd_number(period).text);
    return PD_OK;
}

const char *pd_name_of_section_rate(pd_study *study, int k)
{
    const char *plain = pd_name_of(study->model, PD_RATE, k);
    const pd_varied *varied =
        study->definitions.origins[pd_quantity_of(study->model, PD_RATE, k)].varied;
    if (!varied || varied >= study->ensemble.varied + study->ensemble.axis_count)
        return plain;
    pd_text text = {0};
    pd_text_print(&text, "crossing_%s", plain);
    const char *name = pd_text_keep(&text, &study->arena);
    return name ? name : plain;
}

/* The variable that `plot` means by a name, or NULL. */
static const char *variable_to_plot(pd_study *study, const char *name)
{
    const pd_model *model = study->model;
    const int quantity = pd_scope_find(&model->at_start, name);
    for (size_t i = 0; i < study->recorded_count; i++)
        if (study->recorded[i].statistic == PD_AT_SAMPLES &&
            strcmp(study->recorded[i].entry->key, name) == 0)
            return name;
    if (quantity < model->parameter_count || quantity == pd_energy_quantity(model))
        return NULL;
    const pd_quantity_info *info = &model->quantities[quantity];
    return info->kind == PD_RATE ? pd_name_of_section_rate(study, info->coordinate) : name;
}

static pd_status read_axes(pd_study *study, pd_model *model, const pd_entry *plot, pd_error *error)
{
    pd_section *options = study->options;
    const int k = study->event_count ? free_coordinate(model, study->events[0].value, 0) : 0;
    options->axes[0] = pd_name_of(model, PD_COORDINATE, k);
    options->axes[1] = pd_name_of(model, PD_MOMENTUM, k);
    if (model->dynamics.is_first_order) { /* the next such variable, or else any other */
        const int n = model->coordinate_count;
        const int next =
            study->event_count ? free_coordinate(model, study->events[0].value, k + 1) : 1;
        options->axes[1] =
            n > 1 ? pd_name_of(model, PD_COORDINATE, next % n) : pd_name_of(model, PD_RATE, k);
    }
    PD_TRY(pd_expect(plot, PD_SEQUENCE, "[q2, p2]", error));
    if (plot && plot->count != 2)
        return pd_bad_input(error, plot->place, "'plot' takes two names, such as [%s, %s]",
                            options->axes[0], options->axes[1]);
    const pd_scope state = {model->at_start.names + model->parameter_count, NULL,
                            3 * (size_t)model->coordinate_count};
    for (size_t i = 0; plot && i < 2; i++) {
        const pd_entry *axis = plot->children[i];
        PD_TRY(pd_expect(axis, PD_SCALAR, options->axes[i], error));
        if (!variable_to_plot(study, axis->text))
            return pd_bad_input(
                error, axis->place,
                "'%s' is no coordinate, momentum, rate or plain recorded quantity; %s",
                pd_shortened(axis->text).text,
                pd_suggest(axis->text, state.names, state.count).text);
        options->axes[i] = axis->text;
    }
    return PD_OK;
}

static pd_status plan_attributes(pd_study *study, pd_error *error)
{
    static const char *const ways[] = {"upwards", "downwards", "both ways"};
    const pd_section *options = study->options;
    pd_text text = {0};
    if (study->event_count)
        pd_text_print(&text, "%s = 0, %s", options->rule->text, ways[options->direction]);
    else
        pd_text_print(&text, "once every %s", options->rule->text);
    const char *caption = pd_text_keep(&text, &study->arena);
    pd_text_print(&text, "%s %s", variable_to_plot(study, options->axes[0]),
                  variable_to_plot(study, options->axes[1]));
    const char *axes = pd_text_keep(&text, &study->arena);
    pd_plan_attribute(study, (pd_attribute_plan){"section", .text = caption});
    pd_plan_attribute(study, (pd_attribute_plan){"section_axes", .text = axes});
    return caption && axes ? PD_OK : pd_out_of_memory(error);
}

pd_status pd_read_section(pd_study *study, pd_model *model, const char *const *keys,
                          const pd_listener *listener, pd_error *error)
{
    const pd_entry *entry = pd_field(study->root, "section");
    const pd_entry *surface = pd_field(entry, "surface"), *period = pd_field(entry, "period"),
                   *direction = pd_field(entry, "direction");
    PD_TRY(pd_expect(entry, PD_MAPPING, EXAMPLE, error));
    PD_TRY(pd_expect_keys(entry, keys, error));
    if (!surface == !period)
        return pd_bad_input(error, (entry ? entry : pd_field(study->root, "study"))->key_place,
                            "a section needs either a surface or a period, as in '" EXAMPLE
                            "' or 'section: {period: 2*pi/w}'");
    if (period && direction)
        return pd_bad_input(error, direction->key_place,
                            "a section by period has no direction; remove it, or give a surface");
    pd_section *options = study->options;
    options->rule = surface ? surface : period;
    PD_TRY(pd_expect(options->rule, PD_SCALAR, surface ? "q1" : "2*pi/w", error));
    PD_TRY(surface ? read_surface(study, model, surface, listener, error)
                   : read_period(study, model, period, error));
    PD_TRY(pd_read_choice(direction, directions, &options->direction, error));
    study->direction = options->direction == UP ? 1 : options->direction == DOWN ? -1 : 0;
    PD_TRY(read_axes(study, model, pd_field(entry, "plot"), error));
    return plan_attributes(study, error);
}

void pd_print_section(const pd_study *study, bool has_count, pd_text *text)
{
    const pd_section *options = study->options;
    const bool has_surface = pd_first_exit(study) > 0;
    pd_text_add(text, has_surface ? "section: {surface: " : "section: {period: ");
    pd_scalar_print(options->rule->text, text);
    if (has_surface)
        pd_text_print(text, ", direction: %s", directions[options->direction]);
    if (has_count)
        pd_text_print(text, ", count: %" PRIu64, study->sample_count);
    pd_text_print(text, ", plot: [\"%s\", \"%s\"]}\n", options->axes[0], options->axes[1]);
}
