/* Reads where each quantity comes from, decides between rates and momenta, resolves the quantities'
 * expressions, and prints them back. A "velocity" is either a rate or a momentum. */
#include "study/definitions.h"

#include <math.h>

#include "input/fields.h"
#include "symbolic/walk.h"

#define VELOCITIES (PD_ON(PD_MOMENTUM) | PD_ON(PD_RATE))

typedef enum { UNSEEN, RESOLVING, RESOLVED } resolution;

typedef struct {
    pd_model *model;
    pd_definitions *definitions;
    resolution *resolution; /* by quantity */
    const pd_listener *listener;
    pd_error *error;
} definitions_reader;

static bool is_given(const pd_origin *origin)
{
    return origin->entry || origin->varied;
}

static pd_location place_of(const pd_origin *origin)
{
    return origin->varied ? origin->varied->place : origin->entry->key_place;
}

/* Whether the quantity is known before any momentum is solved for. */
static bool is_defined(const pd_definitions *definitions, const pd_model *model, int quantity)
{
    const pd_quantity_info *q = &model->quantities[quantity];
    if (model->dynamics.is_first_order)
        return q->kind <= PD_COORDINATE;
    if (q->kind == PD_INITIAL_ENERGY)
        return definitions->has_energy;
    if (definitions->is_on_shell)
        return q->kind == PD_QUANTITY;
    if (!(PD_ON(q->kind) & VELOCITIES))
        return true;
    const bool by_rate = definitions->by_rate >> q->coordinate & 1;
    return q->coordinate != definitions->solved && by_rate == (q->kind == PD_RATE);
}

/* Whether the quantity is defined, and is not merely a guess that assembly may change. */
static bool is_held(const pd_definitions *definitions, const pd_model *model, int quantity)
{
    const pd_quantity_info *q = &model->quantities[quantity];
    const uint32_t held = q->kind == PD_COORDINATE      ? definitions->held_coordinates
                          : PD_ON(q->kind) & VELOCITIES ? definitions->held_velocities
                                                        : ~0U;
    return is_defined(definitions, model, quantity) && held >> q->coordinate & 1;
}

/* Reads `parameters` or `initial`, whose keys may name quantities of the given kinds. */
static pd_status read_section(definitions_reader *r, const pd_entry *section, unsigned kinds,
                              const char *example)
{
    PD_TRY(pd_expect(section, PD_MAPPING, example, r->error));
    for (size_t i = 0; section && i < section->count; i++) {
        const pd_entry *entry = section->children[i];
        int quantity = 0;
        PD_TRY(pd_find_quantity(r->model, entry, kinds, &quantity, r->error));
        pd_origin *origin = &r->definitions->origins[quantity];
        if (origin->varied)
            pd_notify(r->listener, PD_WARNING,
                      "%s: %s.%s is not used, because the ensemble varies %s",
                      entry->key_place.source, section->key, entry->key, entry->key);
        else
            *origin = (pd_origin){.entry = entry, .from_study = true};
    }
    return PD_OK;
}

static pd_status read_solve_for(definitions_reader *r, const pd_entry *entry)
{
    const pd_model *model = r->model;
    const pd_origin *energy = &r->definitions->origins[pd_energy_quantity(model)];
    const char *last = pd_name_of(model, PD_MOMENTUM, model->coordinate_count - 1);
    if (!entry && is_given(energy))
        return pd_bad_input(r->error, place_of(energy),
                            "an energy needs a momentum that is chosen to reach it; add, for "
                            "example, 'solve_for: %s', or 'within: shell' under 'random'",
                            last);
    if (!entry)
        return PD_OK;
    PD_TRY(pd_expect(entry, PD_SCALAR, last, r->error));
    int quantity = 0;
    PD_TRY(pd_find_quantity(model, &(pd_entry){.key = entry->text, .key_place = entry->place},
                            VELOCITIES, &quantity, r->error));
    if (!is_given(energy))
        return pd_bad_input(
            r->error, entry->key_place,
            "solve_for has no energy to reach; give 'energy' under 'initial', or vary it");
    r->definitions->solved = model->quantities[quantity].coordinate;
    r->definitions->has_energy = true;
    return PD_OK;
}

/* On a shell, the study gives the energy and nothing else of the state. */
static pd_status read_shell(definitions_reader *r, const pd_entry *root)
{
    const pd_model *model = r->model;
    pd_definitions *definitions = r->definitions;
    const pd_entry *solve_for = pd_field(root, "solve_for");
    definitions->is_on_shell = definitions->has_energy = true;
    if (solve_for)
        return pd_bad_input(
            r->error, solve_for->key_place,
            "'within: shell' draws every momentum, so none is solved for; remove this");
    for (int i = model->parameter_count; i < pd_energy_quantity(model); i++)
        if (definitions->origins[i].from_study)
            return pd_bad_input(
                r->error, place_of(&definitions->origins[i]),
                "'within: shell' draws the whole state, so the study cannot give %s; "
                "only a coordinate may have a range, under 'random'",
                model->at_start.names[i]);
    if (is_given(&definitions->origins[pd_energy_quantity(model)]))
        return PD_OK;
    return pd_bad_input(
        r->error, pd_field(root, "random")->key_place,
        "'within: shell' needs an energy; give 'energy' under 'initial', or vary it");
}

static pd_origin *origin_of(const definitions_reader *r, pd_input_kind kind, int k)
{
    return &r->definitions->origins[pd_quantity_of(r->model, kind, k)];
}

/* Bit k: coordinate k has a value of this kind from the study, or (if not `from_study`) the model.
 */
static uint32_t given_set(const definitions_reader *r, pd_input_kind kind, bool from_study)
{
    uint32_t set = 0;
    for (int k = 0; k < r->model->coordinate_count; k++)
        if (is_given(origin_of(r, kind, k)) && origin_of(r, kind, k)->from_study == from_study)
            set |= UINT32_C(1) << k;
    return set;
}

/* Rejects a mixture of rates and momenta. */
static pd_status check_one_kind(const definitions_reader *r, bool from_study)
{
    const uint32_t momenta = given_set(r, PD_MOMENTUM, from_study);
    const uint32_t rates = given_set(r, PD_RATE, from_study);
    if (!momenta || !rates)
        return PD_OK;
    const int momentum = __builtin_ctz(momenta), rate = __builtin_ctz(rates);
    return pd_bad_input(
        r->error, place_of(origin_of(r, PD_RATE, rate)),
        "%s is a rate and %s a momentum; give the start by momenta or by rates, not both",
        pd_name_of(r->model, PD_RATE, rate), pd_name_of(r->model, PD_MOMENTUM, momentum));
}

/* Whether a velocity that nobody gives is a rate of 0, rather than a momentum of 0. */
static bool defaults_to_rates(const definitions_reader *r)
{
    if (given_set(r, PD_RATE, true))
        return true;
    if (given_set(r, PD_MOMENTUM, true) || r->definitions->solved >= 0 ||
        given_set(r, PD_MOMENTUM, false))
        return false;
    return given_set(r, PD_RATE, false) || r->model->dynamics.potential != PD_NO_NODE;
}

/* Sets definitions->by_rate. */
static pd_status choose_rates_or_momenta(definitions_reader *r)
{
    PD_TRY(check_one_kind(r, true));
    const bool to_rates = defaults_to_rates(r);
    for (int k = 0; k < r->model->coordinate_count; k++) {
        const pd_origin *momentum = origin_of(r, PD_MOMENTUM, k), *rate = origin_of(r, PD_RATE, k);
        const pd_origin *own = rate->from_study ? rate : momentum;
        if (k == r->definitions->solved && own->from_study)
            return pd_bad_input(r->error, place_of(own),
                                "%s is solved for, so the study cannot also give it or its rate",
                                pd_name_of(r->model, PD_MOMENTUM, k));
        if (is_given(momentum) && is_given(rate) && !own->from_study)
            return check_one_kind(r, false);
        const bool by_rate =
            own->from_study ? own == rate : is_given(rate) || (to_rates && !is_given(momentum));
        r->definitions->by_rate |= (uint32_t)by_rate << k;
    }
    return PD_OK;
}

/* ---- With constraints ---- */

/* A value that is not held comes from the study's guess, else the model's guess, else its default.
 */
static pd_status read_guesses(definitions_reader *r, const pd_entry *guess)
{
    const pd_model *model = r->model;
    pd_origin *origins = r->definitions->origins;
    for (int i = model->parameter_count; i < pd_energy_quantity(model); i++)
        if (!is_held(r->definitions, model, i) && model->quantities[i].guessed)
            origins[i].entry = model->quantities[i].guessed;
    PD_TRY(pd_expect(guess, PD_MAPPING, "{q2: 1}", r->error));
    for (size_t i = 0; guess && i < guess->count; i++) {
        const pd_entry *entry = guess->children[i];
        int quantity = 0;
        PD_TRY(pd_find_quantity(model, entry, PD_OF_STATE, &quantity, r->error));
        if (!is_defined(r->definitions, model, quantity) ||
            is_held(r->definitions, model, quantity))
            pd_notify(r->listener, PD_WARNING, "%s: guess.%s is not used, because %s",
                      entry->key_place.source, entry->key,
                      is_held(r->definitions, model, quantity) ? "it is given"
                      : r->definitions->by_rate                ? "the start is by rates"
                                                               : "the start is by momenta");
        else
            origins[quantity] = (pd_origin){.entry = entry, .from_study = true};
    }
    return PD_OK;
}

/* Holds the coordinates that the study gives or, if it gives none, those that the model gives. The
 * same rule applies to the velocities, which must be all rates or all momenta. */
static pd_status choose_held(definitions_reader *r, const pd_entry *guess)
{
    pd_definitions *definitions = r->definitions;
    const bool has_own =
        definitions->solved >= 0 || given_set(r, PD_MOMENTUM, true) || given_set(r, PD_RATE, true);
    PD_TRY(check_one_kind(r, has_own));
    const uint32_t momenta = given_set(r, PD_MOMENTUM, has_own);
    definitions->by_rate = momenta ? 0 : ~0U;
    definitions->held_velocities = momenta | given_set(r, PD_RATE, has_own);
    definitions->held_coordinates =
        given_set(r, PD_COORDINATE, given_set(r, PD_COORDINATE, true) != 0);
    return read_guesses(r, guess);
}

/* ---- Values ---- */

static pd_status resolve(definitions_reader *r, int quantity);

/* Resolves each quantity that the expression of quantity `user` refers to. */
static pd_status resolve_uses(definitions_reader *r, int user, const pd_walk *walk)
{
    const pd_entry *entry = r->definitions->origins[user].entry;
    for (pd_node i = 0; i < walk->count; i++) {
        if (!pd_is(&r->model->graph, walk->order[i], PD_INPUT))
            continue;
        const int used = r->model->graph.at[walk->order[i]].index;
        const char *name = r->model->at_start.names[used];
        if (!is_held(r->definitions, r->model, used))
            return pd_bad_input(
                r->error, entry->place,
                "%s uses %s, which is not given; use parameters and given values only", entry->key,
                name);
        if (r->resolution[used] == RESOLVING)
            return pd_bad_input(r->error, entry->place,
                                "%s depends on itself, by way of %s; break the cycle", entry->key,
                                name);
        PD_TRY(resolve(r, used));
    }
    return PD_OK;
}

static pd_status check_value(const definitions_reader *r, int quantity, pd_node node)
{
    const pd_entry *entry = r->definitions->origins[quantity].entry;
    const double value = r->model->graph.at[node].value;
    if (!pd_is(&r->model->graph, node, PD_NUMBER))
        return PD_OK;
    if (!isfinite(value))
        return pd_bad_input(r->error, entry->place, "%s comes to %s; give a finite number",
                            entry->key, pd_number(value).text);
    if (r->model->quantities[quantity].must_be_positive && value <= 0)
        return pd_bad_input(r->error, entry->place, "%s is %s; give a number above 0", entry->key,
                            pd_number(value).text);
    return PD_OK;
}

/* Parses the quantity's expression, and substitutes into it the quantities that it uses, depth
 * first. Meeting one that is still RESOLVING means a cycle. */
static pd_status resolve(definitions_reader *r, int quantity)
{
    pd_model *model = r->model;
    const pd_origin *origin = &r->definitions->origins[quantity];
    if (origin->varied)
        r->definitions->values[quantity] = model->at_start.nodes[quantity];
    if (origin->varied || !origin->entry || r->resolution[quantity] == RESOLVED)
        return PD_OK;

    pd_node node = PD_ZERO;
    PD_TRY(pd_expect(origin->entry, PD_SCALAR, "1.5", r->error));
    PD_TRY(pd_parse_expression(&model->graph, &model->at_start, origin->entry->text,
                               origin->entry->place, &node, r->error));
    r->resolution[quantity] = RESOLVING;
    pd_walk walk = pd_walk_from(&model->graph, &node, 1);
    const pd_status status = resolve_uses(r, quantity, &walk);
    pd_walk_free(&walk);
    PD_TRY(status);
    r->resolution[quantity] = RESOLVED;
    pd_substitute(&model->graph, &node, 1, PD_QUANTITY, r->definitions->values);
    r->definitions->values[quantity] = node;
    PD_TRY(pd_check_graph(model, r->error));
    return check_value(r, quantity, node);
}

pd_status pd_definitions_read(pd_model *model, const pd_entry *root, const pd_ensemble *ensemble,
                              const pd_listener *listener, pd_definitions *definitions,
                              pd_error *error)
{
    const size_t count = model->at_start.count;
    *definitions =
        (pd_definitions){.origins = pd_arena_take(&model->arena, count, sizeof(pd_origin)),
                         .values = pd_arena_take(&model->arena, count, sizeof(pd_node)),
                         .held_coordinates = ~0U,
                         .held_velocities = ~0U,
                         .solved = -1};
    definitions_reader r = {model, definitions,
                            pd_arena_take(&model->arena, count, sizeof(resolution)), listener,
                            error};
    if (!definitions->origins || !definitions->values || !r.resolution)
        return pd_out_of_memory(error);

    for (size_t i = 0; i < count; i++)
        definitions->origins[i].entry = model->quantities[i].given;
    for (size_t i = 0; i < ensemble->varied_count; i++)
        definitions->origins[ensemble->varied[i].quantity] =
            (pd_origin){.varied = &ensemble->varied[i], .from_study = true};
    PD_TRY(read_section(&r, pd_field(root, "parameters"), PD_ON(PD_QUANTITY), "{l1: 1.5}"));
    PD_TRY(read_section(&r, pd_field(root, "initial"), PD_OF_STATE | PD_ON(PD_INITIAL_ENERGY),
                        "{q1: 0.5}"));
    if (model->dynamics.is_first_order && (ensemble->shell || pd_field(root, "solve_for")))
        return pd_bad_input(error,
                            pd_field(root, ensemble->shell ? "random" : "solve_for")->key_place,
                            "a model of 'equations' has no energy to start with; give each "
                            "variable a value or a range");
    PD_TRY(ensemble->shell ? read_shell(&r, root)
                           : read_solve_for(&r, pd_field(root, "solve_for")));
    if (!ensemble->shell)
        PD_TRY(choose_rates_or_momenta(&r));
    PD_TRY(pd_check_guess(model, pd_field(root, "guess"), error));
    if (model->dynamics.constraints.bilateral > 0)
        PD_TRY(choose_held(&r, pd_field(root, "guess")));
    for (int quantity = 0; quantity < (int)count; quantity++)
        if (is_defined(definitions, model, quantity))
            PD_TRY(resolve(&r, quantity));
    return PD_OK;
}

/* ---- Printing ---- */

static const pd_vertex *value_of(const pd_definitions *definitions, const pd_model *model,
                                 int quantity)
{
    return &model->graph.at[definitions->values[quantity]];
}

/* Whether the quantity is a velocity from the model's defaults, while another coordinate has a
 * velocity of the other kind. It is not printed, since a study file may not mix rates and momenta.
 */
static bool is_left_to_model(const pd_definitions *definitions, const pd_model *model, int quantity)
{
    const pd_quantity_info *own = &model->quantities[quantity];
    if (!(PD_ON(own->kind) & VELOCITIES) || definitions->origins[quantity].from_study)
        return false;
    for (int k = 0; k < model->coordinate_count; k++)
        if (k != definitions->solved && (definitions->by_rate >> k & 1) != (own->kind == PD_RATE))
            return true;
    return false;
}

/* Prints those of the quantities from `first` up to `end` that are held, or else those that are
 * guesses. */
static void print_section(const pd_definitions *definitions, const pd_model *model, const char *key,
                          int first, int end, bool held, pd_text *text)
{
    const char *separator = "";
    pd_text_print(text, "%s: {", key);
    for (int i = first; i < end; i++) {
        if (definitions->origins[i].varied || !is_defined(definitions, model, i) ||
            is_held(definitions, model, i) != held || is_left_to_model(definitions, model, i))
            continue;
        pd_text_add(text, separator);
        pd_scalar_print(model->at_start.names[i], text);
        pd_text_add(text, ": ");
        if (value_of(definitions, model, i)->operation == PD_NUMBER)
            pd_text_add(text, pd_number(value_of(definitions, model, i)->value).text);
        else
            pd_text_add_quoted(text, definitions->origins[i].entry->text);
        separator = ", ";
    }
    pd_text_add(text, "}\n");
}

void pd_definitions_print(const pd_definitions *definitions, const pd_model *model, pd_text *text)
{
    print_section(definitions, model, "parameters", 0, model->parameter_count, true, text);
    print_section(definitions, model, "initial", model->parameter_count, (int)model->at_start.count,
                  true, text);
    if (model->dynamics.constraints.bilateral > 0)
        print_section(definitions, model, "guess", model->parameter_count,
                      (int)model->at_start.count, false, text);
    if (definitions->solved < 0)
        return;
    pd_text_add(text, "solve_for: ");
    pd_scalar_print(pd_name_of(model, PD_MOMENTUM, definitions->solved), text);
    pd_text_add(text, "\n");
}

void pd_definitions_describe(const pd_definitions *definitions, const pd_model *model,
                             pd_text *text)
{
    bool at_rest = !definitions->has_energy;
    for (int r = 0; r < model->dynamics.constraints.bilateral; r++)
        at_rest &= !pd_depends(&model->graph, model->dynamics.constraints.value[r], PD_ON(PD_TIME));
    for (int k = 0; k < model->coordinate_count; k++)
        at_rest &= (definitions->by_rate >> k & 1) &&
                   definitions->values[pd_quantity_of(model, PD_RATE, k)] == PD_ZERO;

    for (int i = 0; i < (int)model->at_start.count; i++) {
        if (definitions->origins[i].varied || !is_held(definitions, model, i) ||
            (at_rest && model->quantities[i].kind == PD_RATE))
            continue;
        const pd_vertex *value = value_of(definitions, model, i);
        pd_text_print(text, "%s%s = %s", text->length ? ", " : "", model->at_start.names[i],
                      value->operation == PD_NUMBER ? pd_rounded(value->value, 6).text
                                                    : definitions->origins[i].entry->text);
    }
    if (definitions->is_on_shell)
        pd_text_add(text, text->length ? ", on the energy shell" : "on the energy shell");
    if (at_rest)
        pd_text_add(text, text->length ? ", at rest" : "at rest");
}
