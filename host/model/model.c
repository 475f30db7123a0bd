/* Lookups and checks on a model, shared by the readers of model files and of study files. */
#include "model/model.h"

#include <stdlib.h>
#include <string.h>

#include "input/encoding.h"
#include "input/fields.h"
#include "symbolic/lexer.h"

static const char *const kind_names[PD_INPUT_KINDS] = {
    [PD_QUANTITY] = "parameter", [PD_COORDINATE] = "coordinate",
    [PD_MOMENTUM] = "momentum",  [PD_RATE] = "rate",
    [PD_TIME] = "time",          [PD_INITIAL_ENERGY] = "starting value",
};

pd_status pd_find_quantity_named(const pd_model *model, const char *name, pd_location place,
                                 unsigned kinds, int *quantity, pd_error *error)
{
    const char *known[PD_MAX_PARAMETERS + 3 * PD_MAX_COORDINATES + 1];
    size_t count = 0;
    if (model->dynamics.is_first_order) {
        const int found = pd_scope_find(&model->at_start, name);
        kinds &= PD_ON(PD_QUANTITY) | PD_ON(PD_COORDINATE);
        if (strcmp(name, "energy") == 0 || found >= pd_quantity_of(model, PD_MOMENTUM, 0))
            return pd_bad_input(
                error, place,
                "a model of 'equations' has no energy, and its rates follow from its "
                "variables; give a variable or a parameter in place of '%s'",
                name);
    }
    for (size_t i = 0; i < model->at_start.count; i++)
        if (kinds & PD_ON(model->quantities[i].kind))
            known[count++] = model->at_start.names[i];

    *quantity = pd_scope_find(&model->at_start, name);
    const int alike = *quantity < 0 ? pd_scope_find_alike(&model->at_start, name) : -1;
    if (alike >= 0)
        return pd_bad_input(error, place, "unknown name '%s'; the model writes it as '%s'",
                            pd_shortened(name).text, model->at_start.names[alike]);
    if (*quantity < 0)
        return pd_bad_input(error, place, "unknown name '%s'; %s", pd_shortened(name).text,
                            count ? pd_suggest(name, known, count).text
                                  : "the model has none that could go here");
    const pd_input_kind kind = model->quantities[*quantity].kind;
    if (kinds & PD_ON(kind))
        return PD_OK;
    return pd_bad_input(error, place,
                        "'%s' is a %s, which belongs under '%s'; here, choose from %s", name,
                        kind_names[kind], kind == PD_QUANTITY ? "parameters" : "initial",
                        count ? pd_list_words(known, count).text : "nothing");
}

pd_status pd_find_quantity(const pd_model *model, const pd_entry *entry, unsigned kinds,
                           int *quantity, pd_error *error)
{
    return pd_find_quantity_named(model, entry->key, entry->key_place, kinds, quantity, error);
}

pd_status pd_model_expression(pd_model *model, const pd_entry *entry, unsigned allowed,
                              pd_node *node, pd_error *error)
{
    PD_TRY(pd_expect(entry, PD_SCALAR, "k/2*x^2", error));
    PD_TRY(pd_parse_expression(&model->graph, &model->in_motion, entry->text, entry->place, node,
                               error));
    for (pd_input_kind kind = PD_COORDINATE; kind <= PD_TIME; kind++)
        if (pd_depends(&model->graph, *node, PD_ON(kind) & ~allowed))
            return pd_bad_input(
                error, entry->place,
                "%s depends on %s %s, which it cannot; a Hamiltonian takes momenta, a "
                "Lagrangian rates, and places, arms, potentials, clocks, constraints and gaps "
                "neither",
                entry->key ? entry->key : "this expression", kind == PD_TIME ? "the" : "a",
                kind_names[kind]);
    return PD_OK;
}

pd_status pd_check_graph(const pd_model *model, pd_error *error)
{
    if (!model->graph.failed)
        return PD_OK;
    if (model->graph.count < PD_MAX_NODES)
        return pd_out_of_memory(error);
    return pd_bad_input(error, model->formulation->key_place,
                        "deriving the equations needs more than %d operations; simplify the model",
                        PD_MAX_NODES);
}

pd_status pd_check_guess(const pd_model *model, const pd_entry *guess, pd_error *error)
{
    if (guess && model->dynamics.constraints.bilateral == 0)
        return pd_bad_input(error, guess->key_place,
                            "'guess' is for a model with constraints; give these under 'initial'");
    return PD_OK;
}

void pd_model_free(pd_model *model)
{
    if (!model)
        return;
    pd_graph_free(&model->graph);
    pd_arena_free(&model->arena);
    free(model);
}

pd_status pd_check_label(const char *label, pd_location place, pd_error *error)
{
    if (!strpbrk(label, " \t\n") && strlen(label) <= PD_MAX_NAME_BYTES)
        return PD_OK;
    return pd_bad_input(
        error, place,
        "'%s' cannot be a label; use one word of up to %d bytes, with _ or - for spaces",
        pd_shortened(label).text, PD_MAX_NAME_BYTES);
}

pd_status pd_expect_point(const pd_entry *entry, pd_error *error)
{
    PD_TRY(pd_expect(entry, PD_SEQUENCE, "[l*sin(theta), -l*cos(theta)]", error));
    if (entry->count != 2)
        return pd_bad_input(error, entry->place,
                            "a point has %zu components here; give two, as [x, y]", entry->count);
    return PD_OK;
}

pd_status pd_expect_drawing(const pd_model *model, pd_location place, pd_error *error)
{
    if (model->has_trace || model->drawing.count > 0)
        return PD_OK;
    return pd_bad_input(error, place,
                        "the model does not say how to draw itself; give it a key such as "
                        "'draw: {links: [[[0, 0], [x, y]]], trace: [x, y]}'");
}
