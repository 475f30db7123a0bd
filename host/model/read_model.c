/* Reads a model file: calls the stages of read.h in order, and reads the minor keys itself. */
#include "model/read.h"

#include <stdlib.h>

#include "input/encoding.h"
#include "input/fields.h"
#include "model/labels.h"

/* Reads a list of names and marks each: `angles` for the kind PD_COORDINATE, or `positive` for
 * PD_QUANTITY. */
static pd_status mark_names(pd_model *model, const pd_entry *list, pd_input_kind kind,
                            pd_error *error)
{
    PD_TRY(pd_expect(list, PD_SEQUENCE, "[a, b]", error));
    for (size_t i = 0; list && i < list->count; i++) {
        const pd_entry *item = list->children[i];
        int quantity = 0;
        PD_TRY(pd_expect(item, PD_SCALAR, "a name", error));
        PD_TRY(
            pd_find_quantity_named(model, item->text, item->place, PD_ON(kind), &quantity, error));
        if (kind == PD_COORDINATE)
            model->angles |= UINT32_C(1) << model->quantities[quantity].coordinate;
        else
            model->quantities[quantity].must_be_positive = true;
    }
    return PD_OK;
}

/* Records the entries of `initial` or `guess`. The study evaluates them later. */
static pd_status read_initial_values(pd_model *model, const pd_entry *values, bool is_guess,
                                     pd_error *error)
{
    PD_TRY(pd_expect(values, PD_MAPPING, "{theta: 0.5}", error));
    for (size_t i = 0; values && i < values->count; i++) {
        int number = 0;
        PD_TRY(pd_find_quantity(model, values->children[i], PD_OF_STATE, &number, error));
        pd_quantity_info *quantity = &model->quantities[number];
        *(is_guess ? &quantity->guessed : &quantity->given) = values->children[i];
    }
    return PD_OK;
}

/* Without an `arms` entry, each coordinate that is an angle is an arm. */
static pd_status read_arms(pd_model *model, const pd_entry *arms, pd_error *error)
{
    PD_TRY(pd_expect(arms, PD_MAPPING, "{inner: q1, outer: q1 + q2}", error));
    for (int k = 0; !arms && k < model->coordinate_count; k++)
        if (model->angles >> k & 1)
            model->arms[model->arm_count++] =
                (pd_named){pd_name_of(model, PD_COORDINATE, k),
                           pd_input(&model->graph, PD_COORDINATE, k), model->formulation->place};
    if (arms && arms->count > PD_MAX_ARMS)
        return pd_bad_input(error, arms->key_place, "there are %zu arms, and the limit is %d",
                            arms->count, PD_MAX_ARMS);
    for (size_t i = 0; arms && i < arms->count; i++) {
        const pd_entry *entry = arms->children[i];
        pd_named *arm = &model->arms[model->arm_count++];
        *arm = (pd_named){entry->key, PD_ZERO, entry->place};
        PD_TRY(pd_check_label(entry->key, entry->key_place, error));
        PD_TRY(pd_model_expression(model, entry, ~(PD_ON(PD_MOMENTUM) | PD_ON(PD_RATE)), &arm->node,
                                   error));
    }
    return PD_OK;
}

static pd_status read_time_unit(pd_model *model, const pd_entry *unit, pd_error *error)
{
    model->time_unit = unit ? "" : "s";
    if (!unit || unit->kind == PD_EMPTY)
        return PD_OK;
    PD_TRY(pd_expect(unit, PD_SCALAR, "s", error));
    model->time_unit = unit->text;
    return PD_OK;
}

/* Keeps a copy of the file's text, decoded to UTF-8. */
static pd_status keep_text(pd_model *model, const char *source, const char *bytes, size_t length,
                           pd_error *error)
{
    pd_text text = {0};
    pd_status status = pd_decode(source, bytes, length, &text, error);
    model->text = pd_arena_copy(&model->arena, pd_text_string(&text), text.length);
    if (status == PD_OK && !model->text)
        status = pd_out_of_memory(error);
    pd_text_free(&text);
    return status;
}

/* Writes the text of a model file that holds the same as `root`. */
static pd_status print_text(pd_model *model, const pd_entry *root, pd_error *error)
{
    pd_text text = {0};
    pd_keys_print(root, NULL, &text);
    model->text = pd_text_keep(&text, &model->arena);
    return model->text ? PD_OK : pd_out_of_memory(error);
}

static pd_status read_model(pd_model *model, const pd_entry *root, pd_error *error)
{
    static const char *const keys[] = {
        "coordinates", "momenta", "angles",      "arms",       "parameters",  "positive",
        "initial",     "let",     "hamiltonian", "lagrangian", "bodies",      "gravity",
        "potential",   "forces",  "draw",        "time_unit",  "constraints", "contacts",
        "guess",       "clock",   "variables",   "equations",  "labels",      NULL};
    PD_TRY(pd_expect_keys(root, keys, error));
    PD_TRY(pd_read_kind_of_system(model, root, error));
    PD_TRY(pd_read_names(model, root, error));
    PD_TRY(mark_names(model, pd_field(root, "angles"), PD_COORDINATE, error));
    PD_TRY(mark_names(model, pd_field(root, "positive"), PD_QUANTITY, error));
    PD_TRY(read_initial_values(model, pd_field(root, "initial"), false, error));
    PD_TRY(read_initial_values(model, pd_field(root, "guess"), true, error));
    PD_TRY(read_time_unit(model, pd_field(root, "time_unit"), error));
    PD_TRY((model->dynamics.is_first_order ? pd_read_equations : pd_read_dynamics)(model, root,
                                                                                   error));
    PD_TRY(pd_check_guess(model, pd_field(root, "guess"), error));
    PD_TRY(read_arms(model, pd_field(root, "arms"), error));
    PD_TRY(pd_read_drawing(model, root, error));
    return pd_read_labels(model, root, error);
}

static pd_status create(pd_model **model, pd_error *error)
{
    *model = calloc(1, sizeof **model);
    return *model && pd_graph_init(&(*model)->graph) ? PD_OK : pd_out_of_memory(error);
}

/* Reads the model if all has gone well so far, and frees it after any failure. */
static pd_status finish(pd_status status, const pd_entry *root, pd_model **model, pd_error *error)
{
    if (status == PD_OK)
        status = read_model(*model, root, error);
    if (status != PD_OK) {
        pd_model_free(*model);
        *model = NULL;
    }
    return status;
}

pd_status pd_model_parse(const char *source, const char *bytes, size_t length, pd_model **model,
                         pd_error *error)
{
    pd_entry *root = NULL;
    pd_status status = create(model, error);
    if (status == PD_OK)
        status = pd_document_parse(&(*model)->arena, source, bytes, length, &root, error);
    if (status == PD_OK)
        status = keep_text(*model, source, bytes, length, error);
    return finish(status, root, model, error);
}

pd_status pd_model_read(const pd_entry *root, pd_model **model, pd_error *error)
{
    pd_status status = create(model, error);
    if (status == PD_OK)
        status = print_text(*model, root, error);
    return finish(status, root, model, error);
}
