/* Reads the names that a model file declares: parameters, coordinates, momenta, rates and `let`. */
#include "model/read.h"

#include <string.h>

#include "input/encoding.h"
#include "input/fields.h"
#include "symbolic/lexer.h"

/* Names that a model may not declare, because study files or results use them. docs/models.md lists
 * them. */
static const char *const reserved[] = {
    "t",
    "time",
    "energy",
    "count",
    "seed",
    "status",
    "member",
    "energy_error",
    "energy_scale",
    "attempts",
    "trace_x",
    "trace_y",
    "mean_step",
    "flip_time",
    "flip_arm",
    "escape_time",
    "exit",
    "energy_error_history",
    "index",
    "crossing",
    "impact",
    "integrator",
    "failure",
    "crossing_time",
    "constraint",
    "constraint_force",
    "constraint_residual",
    "contact",
    "contact_force",
    "contact_gap",
    "release",
    "release_time",
    "release_contact",
};

static pd_status check_name(const char *name, pd_location place, pd_error *error)
{
    if (pd_is_name(name))
        return PD_OK;
    return pd_bad_input(
        error, place,
        "'%s' cannot be a name; use Latin or Greek letters, digits and _, not starting with "
        "a digit, and at most %d bytes",
        pd_shortened(name).text, PD_MAX_NAME_BYTES);
}

static bool is_reserved(const char *name)
{
    for (size_t i = 0; i < PD_COUNT(reserved); i++)
        if (strcmp(name, reserved[i]) == 0)
            return true;
    return pd_is_builtin(name) || strncmp(name, "initial_", strlen("initial_")) == 0 ||
           strncmp(name, "impact_", strlen("impact_")) == 0;
}

bool pd_name_is_allowed(const char *name)
{
    return pd_is_name(name) && !is_reserved(name);
}

static void extend(pd_scope *scope, const char *name, pd_node node)
{
    scope->names[scope->count] = name;
    scope->nodes[scope->count++] = node;
}

/* Checks a name and adds it to the scope `in_motion`. A NULL name means that memory ran out. */
static pd_status declare(pd_model *model, const char *name, pd_location place, pd_node node,
                         pd_error *error)
{
    if (!name)
        return pd_out_of_memory(error);
    PD_TRY(check_name(name, place, error));
    if (is_reserved(name))
        return pd_bad_input(
            error, place, "the name '%s' is reserved; choose another, such as 'my_%s'", name, name);
    if (pd_scope_find(&model->in_motion, name) >= 0)
        return pd_bad_input(
            error, place,
            "the name '%s' is used twice; each coordinate, momentum, rate, parameter "
            "and 'let' needs its own",
            name);
    extend(&model->in_motion, name, node);
    return PD_OK;
}

static void add_quantity(pd_model *model, const char *name, pd_quantity_info quantity)
{
    const int number = (int)model->at_start.count;
    model->quantities[number] = quantity;
    extend(&model->at_start, name, pd_input(&model->graph, PD_QUANTITY, number));
}

static const char *joined(pd_model *model, const char *first, const char *second)
{
    char name[2 * PD_MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%s%s", first, second);
    return pd_arena_copy(&model->arena, name, strlen(name));
}

/* The default name of a coordinate's momentum or rate: theta has p_theta and theta_dot; the momenta
 * of q and q1 are p and p1. */
static const char *derived_name(pd_model *model, pd_input_kind kind, const char *coordinate)
{
    if (kind == PD_RATE)
        return joined(model, coordinate, "_dot");
    if (coordinate[0] == 'q' && strspn(coordinate + 1, "0123456789") == strlen(coordinate + 1))
        return joined(model, "p", coordinate + 1);
    return joined(model, "p_", coordinate);
}

/* Declares all coordinates, momenta or rates. `listed` gives their names; if it is NULL, the names
 * are derived from those of the coordinates. */
static pd_status declare_state(pd_model *model, pd_input_kind kind, const pd_entry *coordinates,
                               const pd_entry *listed, pd_error *error)
{
    for (int k = 0; k < model->coordinate_count; k++) {
        const pd_entry *entry = (listed ? listed : coordinates)->children[k];
        PD_TRY(pd_expect(entry, PD_SCALAR, "theta", error));
        const char *name = listed ? entry->text : derived_name(model, kind, entry->text);
        PD_TRY(declare(model, name, entry->place, pd_input(&model->graph, kind, k), error));
        add_quantity(model, name, (pd_quantity_info){.kind = kind, .coordinate = k});
    }
    return PD_OK;
}

static void skip_momenta(pd_model *model)
{
    for (int k = 0; k < model->coordinate_count; k++) {
        extend(&model->in_motion, "", pd_input(&model->graph, PD_MOMENTUM, k));
        add_quantity(model, "", (pd_quantity_info){.kind = PD_MOMENTUM, .coordinate = k});
    }
}

static const pd_entry *coordinates_in(const pd_entry *root)
{
    return pd_field(root, pd_field(root, "variables") ? "variables" : "coordinates");
}

static pd_status check_count(const pd_entry *entry, size_t most, pd_error *error)
{
    if (entry && entry->count > most)
        return pd_bad_input(error, entry->key_place, "%s has %zu entries, and the limit is %zu",
                            entry->key, entry->count, most);
    return PD_OK;
}

static pd_status check_lists(const pd_entry *root, pd_error *error)
{
    const pd_entry *coordinates = coordinates_in(root), *momenta = pd_field(root, "momenta");
    PD_TRY(pd_expect(coordinates, PD_SEQUENCE, "[r, theta]", error));
    PD_TRY(pd_expect(momenta, PD_SEQUENCE, "[p_r, p_theta]", error));
    PD_TRY(pd_expect(pd_field(root, "parameters"), PD_MAPPING, "{m: 1, g: 9.81}", error));
    PD_TRY(pd_expect(pd_field(root, "let"), PD_MAPPING, "{x: r*sin(theta)}", error));
    if (pd_field(root, "variables") && coordinates->count == 0)
        return pd_bad_input(error, coordinates->place,
                            "the model has no variables; name them, as in 'variables: [x, y]'");
    if (!coordinates || coordinates->count == 0)
        return pd_bad_input(
            error, coordinates ? coordinates->place : root->place,
            "the model has no coordinates; name them, as in 'coordinates: [r, theta]'");
    if (momenta && momenta->count != coordinates->count)
        return pd_bad_input(error, momenta->place,
                            "there are %zu momenta for %zu coordinates; name one for each",
                            momenta->count, coordinates->count);
    PD_TRY(check_count(coordinates, PD_MAX_COORDINATES, error));
    PD_TRY(check_count(pd_field(root, "parameters"), PD_MAX_PARAMETERS, error));
    return check_count(pd_field(root, "let"), PD_MAX_LETS, error);
}

static bool reserve(pd_arena *arena, pd_scope *scope, size_t count)
{
    scope->names = pd_arena_take(arena, count, sizeof *scope->names);
    scope->nodes = pd_arena_take(arena, count, sizeof *scope->nodes);
    return scope->names && scope->nodes;
}

/* Declares every `let` before parsing any, so a forward reference gets its own error message. */
static pd_status read_lets(pd_model *model, const pd_entry *lets, pd_error *error)
{
    pd_node *nodes = &model->in_motion.nodes[model->in_motion.count];
    for (size_t i = 0; i < lets->count; i++)
        PD_TRY(declare(model, lets->children[i]->key, lets->children[i]->key_place, PD_NO_NODE,
                       error));
    for (size_t i = 0; i < lets->count; i++) {
        pd_node node = PD_ZERO;
        PD_TRY(pd_model_expression(model, lets->children[i], ~0U, &node, error));
        nodes[i] = node;
    }
    return PD_OK;
}

pd_status pd_read_names(pd_model *model, const pd_entry *root, pd_error *error)
{
    PD_TRY(check_lists(root, error));
    const pd_entry *coordinates = coordinates_in(root);
    const pd_entry *parameters = pd_field(root, "parameters"), *lets = pd_field(root, "let");
    model->coordinate_count = (int)coordinates->count;
    model->parameter_count = parameters ? (int)parameters->count : 0;

    const size_t count = (size_t)model->parameter_count + 3 * coordinates->count + 1;
    model->quantities = pd_arena_take(&model->arena, count, sizeof(pd_quantity_info));
    if (!model->quantities || !reserve(&model->arena, &model->at_start, count) ||
        !reserve(&model->arena, &model->in_motion, count + (lets ? lets->count : 0)))
        return pd_out_of_memory(error);

    for (size_t i = 0; parameters && i < parameters->count; i++) {
        const pd_entry *entry = parameters->children[i];
        add_quantity(model, entry->key, (pd_quantity_info){.kind = PD_QUANTITY, .given = entry});
        PD_TRY(declare(model, entry->key, entry->key_place, model->at_start.nodes[i], error));
    }
    PD_TRY(declare_state(model, PD_COORDINATE, coordinates, coordinates, error));
    if (model->dynamics.is_first_order)
        skip_momenta(model);
    else
        PD_TRY(declare_state(model, PD_MOMENTUM, coordinates, pd_field(root, "momenta"), error));
    PD_TRY(declare_state(model, PD_RATE, coordinates, NULL, error));
    add_quantity(model, model->dynamics.is_first_order ? "" : "energy",
                 (pd_quantity_info){.kind = PD_INITIAL_ENERGY});
    extend(&model->in_motion, "t", pd_input(&model->graph, PD_TIME, 0));
    return lets ? read_lets(model, lets, error) : PD_OK;
}
