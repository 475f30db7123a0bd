/* Loads a study: reads its file and its model, checks them, and derives all that a run needs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/files.h"
#include "input/encoding.h"
#include "input/fields.h"
#include "model/discontinuities.h"
#include "study/exits.h"
#include "study/record.h"
#include "study/shell_plan.h"
#include "study/span.h"
#include "study/unstated_rates.h"
#include "study/variables.h"
#include "study/zoom.h"

/* Stands for a path in messages and in the folder's name. Other files are then found from the
 * current folder. */
#define STANDARD_INPUT_NAME "stdin"

static const char *const common_keys[] = {
    "study",   "model",     "parameters", "initial",    "guess",    "solve_for",  "grid",
    "random",  "list",      "time",       "start_time", "exits",    "integrator", "precision",
    "picture", "animation", "keep",       "record",     "jacobian", "zoom"};

/* ---- The examples and models that come with the library ---- */

const pd_shipped *pd_shipped_list(pd_shelf shelf)
{
    return shelf == PD_MODELS ? pd_embedded_models : pd_embedded_examples;
}

/* NULL if there is none of that name. */
static const pd_shipped *find_shipped(pd_shelf shelf, const char *name)
{
    for (const pd_shipped *file = pd_shipped_list(shelf); file->name; file++)
        if (pd_keyword_is(name, file->name))
            return file;
    return NULL;
}

static pd_hint suggest_shipped(pd_shelf shelf, const char *name)
{
    const char *names[128];
    size_t count = 0;
    for (const pd_shipped *file = pd_shipped_list(shelf); file->name && count < PD_COUNT(names);
         file++)
        names[count++] = file->name;
    return pd_suggest(name, names, count);
}

pd_status pd_shipped_text(pd_shelf shelf, const char *name, const char **text, pd_error *error)
{
    const pd_shipped *file = find_shipped(shelf, name);
    if (!file)
        return pd_fail(error, PD_BAD_INPUT, "unknown %s '%s'; %s",
                       shelf == PD_MODELS ? "model" : "example", pd_shortened(name).text,
                       suggest_shipped(shelf, name).text);
    *text = file->text;
    return PD_OK;
}

/* ---- The top-level keys ---- */

static pd_status require(const pd_study *study, const char *key, const char *example,
                         const pd_entry **entry, pd_error *error)
{
    *entry = pd_field(study->root, key);
    if (!*entry)
        return pd_bad_input(error, study->root->place,
                            "the study has no '%s'; add, for example, '%s: %s'", key, key, example);
    return pd_expect(*entry, PD_SCALAR, example, error);
}

/* The section that a key at the top level was meant for, or NULL. */
static const char *section_for(const pd_study *study, const char *key)
{
    const int quantity = study->model ? pd_scope_find(&study->model->at_start, key) : -1;
    if (quantity >= 0)
        return quantity < study->model->parameter_count ? "parameters" : "initial";
    return pd_is_integrator_key(key) ? "integrator" : NULL;
}

static pd_status check_misplaced(const pd_study *study, const char *const *keys, pd_error *error)
{
    for (size_t i = 0; i < study->root->count; i++) {
        const pd_entry *entry = study->root->children[i];
        const char *section = section_for(study, entry->key);
        if (section && !pd_keyword_among(entry->key, keys))
            return pd_bad_input(
                error, entry->key_place,
                "'%s' belongs under '%s'; indent it there, or use --set %s.%s=VALUE", entry->key,
                section, section, entry->key);
    }
    return PD_OK;
}

/* Rejects unknown keys. For a key of another type of study, the message names that type. */
static pd_status check_keys(const pd_study *study, const pd_study_row *table, pd_error *error)
{
    const char *keys[PD_COUNT(common_keys) + PD_MOST_STUDY_TYPES * PD_COUNT(table->type->keys)] = {
        NULL};
    size_t count = PD_COUNT(common_keys);
    memcpy((void *)keys, (const void *)common_keys, sizeof common_keys);
    for (size_t i = 0; table[i].type; i++) {
        for (const char *const *key = table[i].type->keys; *key; key++) {
            const pd_entry *entry = pd_field(study->root, *key);
            if (!study->type || table[i].type == study->type)
                keys[count++] = *key;
            else if (entry && !pd_keyword_among(*key, study->type->keys))
                return pd_bad_input(error, entry->key_place,
                                    "'%s' belongs to 'study: %s'; remove it, or change the study",
                                    *key, table[i].type->name);
        }
    }
    PD_TRY(check_misplaced(study, keys, error));
    return pd_expect_keys(study->root, keys, error);
}

static pd_status read_type(pd_study *study, const pd_study_row *table, pd_error *error)
{
    const char *names[PD_MOST_STUDY_TYPES + 1] = {NULL};
    for (size_t i = 0; table[i].type; i++)
        names[i] = table[i].type->name;
    const pd_entry *entry = pd_field(study->root, "study");
    if (!entry && pd_field(study->root, "coordinates"))
        return pd_bad_input(error, study->root->place,
                            "this is a model file; run a study file that names it under 'model'");
    if (pd_field(study->root, "coordinates") && !pd_field(study->root, "model"))
        return pd_bad_input(
            error, pd_field(study->root, "coordinates")->key_place,
            "'coordinates' belongs to a model; indent the model's keys under 'model:'");
    if (!entry || !pd_field(study->root, "model")) /* the missing key may be misspelt */
        PD_TRY(check_keys(study, table, error));
    int chosen = 0;
    PD_TRY(require(study, "study", names[0], &entry, error));
    PD_TRY(pd_read_choice(entry, names, &chosen, error));
    study->type = table[chosen].type;
    return PD_OK;
}

/* ---- The files ---- */

/* Rewrites the error after `model` named neither a shipped model nor a readable file. */
static pd_status explain_missing_model(const pd_entry *entry, pd_error *error)
{
    if (strpbrk(entry->text, "./"))
        return pd_bad_input(error, entry->place, "%s; give a model file's path from the study file",
                            error->message);
    return pd_bad_input(error, entry->place, "unknown model '%s'; %s",
                        pd_shortened(entry->text).text,
                        suggest_shipped(PD_MODELS, entry->text).text);
}

static pd_status name_model(pd_study *study, const char *name, pd_error *error)
{
    study->model_name = pd_arena_copy(&study->arena, name, strlen(name));
    return study->model_name ? PD_OK : pd_out_of_memory(error);
}

/* The model is named after its file, without the ending that the copy in a run's folder has. */
static pd_status read_model_file(pd_study *study, const pd_entry *entry, pd_model **model,
                                 pd_error *error)
{
    const pd_path path = pd_path_beside(study->path, entry->text), stem = pd_path_stem(path.text);
    const char *copied = strstr(entry->text, PD_MODEL_COPY_ENDING);
    const pd_path name =
        copied && !copied[strlen(PD_MODEL_COPY_ENDING)] ? pd_path_stem(stem.text) : stem;
    PD_TRY(name_model(study, name.text, error));

    pd_text bytes = {0};
    pd_status status = pd_file_read(path.text, PD_DOCUMENT_MAX_BYTES, &bytes, error);
    if (status == PD_BAD_INPUT && bytes.length == 0)
        status = explain_missing_model(entry, error);
    else if (status == PD_OK)
        status = pd_model_parse(path.text, pd_text_string(&bytes), bytes.length, model, error);
    pd_text_free(&bytes);
    return status;
}

static pd_status read_model(pd_study *study, pd_model **model, pd_error *error)
{
    const pd_entry *entry = pd_field(study->root, "model");
    if (entry && entry->kind == PD_MAPPING) { /* the study holds its model, and lends it its name */
        PD_TRY(name_model(study, pd_path_stem(study->path).text, error));
        return pd_model_read(entry, model, error);
    }
    PD_TRY(require(study, "model", "double-pendulum", &entry, error));
    const pd_shipped *shipped = find_shipped(PD_MODELS, entry->text);
    if (!shipped)
        return read_model_file(study, entry, model, error);
    study->model_is_shipped = true;
    study->model_name = shipped->name;
    return pd_model_parse(shipped->name, shipped->text, strlen(shipped->text), model, error);
}

/* Adds a remedy to the error after the study's file could not be read. */
static pd_status explain_missing_study(const char *path, pd_error *error)
{
    const pd_shipped *example = find_shipped(PD_EXAMPLES, pd_path_stem(path).text);
    const char *name = example ? example->name : "flip-map";
    const pd_error cause = *error;
    return pd_fail(error, PD_BAD_INPUT,
                   "%s; give a study file's path, or make one with 'pendula examples %s > %s.yaml'",
                   cause.message, name, name);
}

static pd_status read_study_file(const char *path, pd_text *bytes, pd_error *error)
{
    if (strcmp(path, "-") != 0) {
        const pd_status status = pd_file_read(path, PD_DOCUMENT_MAX_BYTES, bytes, error);
        return status == PD_BAD_INPUT && bytes->length == 0 ? explain_missing_study(path, error)
                                                            : status;
    }
    PD_TRY(pd_stream_read(stdin, "standard input", PD_DOCUMENT_MAX_BYTES, bytes, error));
    if (bytes->length > 0)
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "standard input is empty; pipe a study into it, or give a study file's path, as "
                   "you must under mpirun");
}

static pd_status read_document(pd_study *study, const pd_study_source *source, pd_error *error)
{
    const char *text = source->text;
    pd_text bytes = {0};
    pd_entry *root = NULL;
    pd_status status = text ? PD_OK : read_study_file(source->path, &bytes, error);
    if (status == PD_OK)
        status = pd_document_parse(&study->arena, study->path, text ? text : pd_text_string(&bytes),
                                   text ? strlen(text) : bytes.length, &root, error);
    pd_text_free(&bytes);
    for (size_t i = 0; i < source->setting_count && status == PD_OK; i++)
        status = pd_document_set(&study->arena, root, source->settings[i], error);
    for (size_t i = 0; i < source->array_count && status == PD_OK; i++)
        status = pd_document_set_array(&study->arena, root, &source->arrays[i], error);
    study->root = root;
    return status;
}

/* ---- The plan ---- */

static pd_status check_friction(const pd_study *study, pd_error *error)
{
    if (!study->model->dynamics.switches.slips ||
        !(study->is_backward || study->vectors.count || study->type->finds_orbits))
        return PD_OK;
    return pd_bad_input(error, pd_field(study->root, "model")->place, "%s",
                        study->is_backward
                            ? "friction at contacts brings different motions to the same rest, so "
                              "the past is not determined; run forwards"
                            : "this study needs tangent vectors, which do not follow friction at "
                              "contacts; compare neighbouring trajectories instead");
}

/* Generates the model's code for one pass. */
static pd_status compile(pd_study *study, pd_model *model, pd_pass *pass, pd_error *error)
{
    PD_TRY(check_friction(study, error));
    pd_node events[PD_COUNT(study->events)];
    for (size_t j = 0; j < study->event_count; j++)
        events[j] = study->events[j].kind == PD_ARM
                        ? study->events[j].value
                        : pd_regularise_event_function(&model->graph, study->events[j].value);
    const pd_code_request request = {
        .may_transform = pd_may_transform(&pass->integrator, model),
        .may_mix_precisions = pd_mixed_iterations_of(&pass->integrator).approximations > 0,
        .may_vary = pd_may_vary(&pass->integrator),
        .carries_vectors = study->vectors.count > 0,
        .start_time = study->start_time,
        .is_backward = study->is_backward,
        .events = events,
        .event_count = study->event_count,
        .outputs = study->outputs,
        .output_count = study->output_count,
        .observables = study->observables};
    PD_TRY(pd_model_compile(model, &request, &pass->code, error));
    pd_tune_step_control(&pass->integrator, pass->code.has_energy_factor);
    return PD_OK;
}

static pd_status plan_first_pass(pd_study *study, const pd_listener *listener, pd_error *error)
{
    static const char *const precisions[] = {"double", "single", NULL};
    int single = 0;
    PD_TRY(pd_read_choice(pd_field(study->root, "precision"), precisions, &single, error));
    study->single = single;
    pd_pass *pass = &study->passes[study->pass_count++];
    const pd_requirements requirements = pd_requirements_of(study, listener);
    PD_TRY(pd_integrator_read(pd_field(study->root, "integrator"), &requirements, &pass->integrator,
                              error));
    pass->study = study;
    pass->label = pass->integrator.method->name;
    return PD_OK;
}

/* Some variables are named after the model's coordinates, so two names can collide. */
static pd_status check_variable_names(const pd_study *study, pd_error *error)
{
    for (size_t i = 0; i < study->variable_count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcmp(study->variables[i].name, study->variables[j].name) == 0)
                return pd_bad_input(error, pd_field(study->root, "model")->place,
                                    "the result would have two variables named '%s'; rename the "
                                    "model's coordinate that gives that name",
                                    study->variables[i].name);
    return PD_OK;
}

static pd_status check_tangent_method(const pd_study *study, const pd_model *model, pd_error *error)
{
    const pd_method *method = study->passes[0].integrator.method;
    if (study->vectors.count == 0 || model->dynamics.constraints.count == 0 || method->collocates ||
        method->is_adaptive)
        return PD_OK;
    return pd_bad_input(error, pd_field(study->root, "integrator")->key_place,
                        "%s would let tangent vectors drift off the constraints and contacts; use "
                        "lobatto or adaptive",
                        method->name);
}

pd_status pd_study_read(pd_study *study, const pd_study_row *table, const pd_study_source *source,
                        pd_error *error)
{
    const pd_listener *listener = &source->listener;
    const char *name = strcmp(source->path, "-") == 0 ? STANDARD_INPUT_NAME : source->path;
    study->path = pd_arena_copy(&study->arena, name, strlen(name));
    if (!study->path)
        return pd_out_of_memory(error);
    PD_TRY(read_document(study, source, error));
    const pd_entry *root = study->root;
    PD_TRY(read_type(study, table, error));
    pd_model *model = NULL; /* the only pointer through which the model can be changed */
    PD_TRY(read_model(study, &model, error));
    study->model = model;
    PD_TRY(check_keys(study, table, error));
    PD_TRY(pd_read_span(study, error));
    PD_TRY(pd_ensemble_read(model, root, study->path, listener, &study->ensemble, error));
    PD_TRY(
        pd_definitions_read(model, root, &study->ensemble, listener, &study->definitions, error));
    PD_TRY(pd_check_reversible(study, model, error));
    PD_TRY(pd_read_record(study, model, error));
    PD_TRY(plan_first_pass(study, listener, error));
    pd_check_resolution(&study->ensemble, study->model, study->single, listener);
    study->event_period = INFINITY;
    study->sample_period = PD_ONE;
    study->formula = PD_NO_NODE;
    PD_TRY(pd_count_exits(study, error));
    PD_TRY(study->type->read(study, model, listener, error));
    PD_TRY(pd_append_exits(study, model, error));
    PD_TRY(pd_plan_record(study, model, error));
    PD_TRY(check_tangent_method(study, model, error));
    PD_TRY(pd_plan_shell(study, error));
    PD_TRY(check_variable_names(study, error));
    PD_TRY(pd_read_keep(study, error));
    PD_TRY(pd_read_zoom(study, listener, error));
    for (size_t i = 0; i < study->pass_count; i++)
        PD_TRY(compile(study, model, &study->passes[i], error));
    PD_TRY(pd_derive_start_equations(study, model, error));
    PD_TRY(pd_check_shells(study, model, listener, error));
    PD_TRY(pd_check_starts(study, error));
    return pd_warn_of_unstated_rates(study, listener, error);
}

void pd_study_free(pd_study *study)
{
    if (!study)
        return;
    for (size_t i = 0; i < study->pass_count; i++)
        pd_model_code_free(&study->passes[i].code);
    pd_text_free(&study->ensemble.list_file);
    pd_model_free((pd_model *)study->model);
    pd_arena_free(&study->arena);
    free(study);
}
