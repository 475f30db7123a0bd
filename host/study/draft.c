#include "study/draft.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "input/fields.h"
#include "study/span.h"

pd_status pd_print_model(const pd_study *study, pd_text *text, pd_error *error)
{
    pd_arena arena = {0};
    pd_entry *root = NULL;
    const char *model = study->model->text;
    const pd_status status =
        pd_document_parse(&arena, study->model_name, model, strlen(model), &root, error);
    if (status == PD_OK)
        pd_document_print(root, text);
    pd_arena_free(&arena);
    return status;
}

/* ---- Changing keys ---- */

/* Frees the setting. */
static void apply(pd_draft *draft, pd_text *setting)
{
    if (draft->status == PD_OK)
        draft->status = setting->failed ? pd_out_of_memory(draft->error)
                                        : pd_document_set(&draft->arena, draft->root, setting->data,
                                                          draft->error);
    pd_text_free(setting);
}

void pd_draft_set(pd_draft *draft, const char *format, ...)
{
    pd_text setting = {0};
    va_list values;
    va_start(values, format);
    pd_text_print_list(&setting, format, values);
    va_end(values);
    apply(draft, &setting);
}

void pd_draft_fix(pd_draft *draft, int quantity, double value)
{
    const pd_model *model = draft->study->model;
    const char *name = model->at_start.names[quantity];
    pd_draft_set(draft, "grid.%s=null", name);
    pd_draft_set(draft, "%s.%s=%s", quantity < model->parameter_count ? "parameters" : "initial",
                 name, pd_number(value).text);
}

void pd_draft_set_range(pd_draft *draft, const pd_varied *axis)
{
    pd_draft_set(draft, "grid.%s={from: %s, to: %s, count: %" PRIu64 "%s%s}",
                 draft->study->model->at_start.names[axis->quantity], pd_number(axis->from).text,
                 pd_number(axis->to).text, axis->count,
                 axis->spread == PD_ENDS ? ", ends: true" : "",
                 axis->logarithmic ? ", scale: log" : "");
}

void pd_draft_set_list_file(pd_draft *draft, const char *path)
{
    pd_path full;
    pd_text setting = {0};
    pd_text_add(&setting, "list=");
    pd_text_add_quoted(&setting, realpath(path, full.text) ? full.text : path);
    apply(draft, &setting);
}

/* ---- Beginning ---- */

static void take_in_model(pd_draft *draft)
{
    pd_text setting = {0};
    pd_text_add(&setting, "model=");
    if (draft->status == PD_OK)
        draft->status = pd_print_model(draft->study, &setting, draft->error);
    apply(draft, &setting);
}

void pd_draft_begin(pd_draft *draft, const pd_study *study, pd_error *error)
{
    *draft = (pd_draft){study, .error = error};
    pd_text text = {0};
    pd_document_print(study->root, &text);
    draft->status = text.failed ? pd_out_of_memory(error)
                                : pd_document_parse(&draft->arena, study->path, text.data,
                                                    text.length, &draft->root, error);
    pd_text_free(&text);
    if (!study->model_is_shipped)
        take_in_model(draft);
    if (study->ensemble.list_file.data)
        pd_draft_set_list_file(
            draft, pd_path_beside(study->path, pd_field(study->root, "list")->text).text);
    if (pd_field(study->root, "zoom"))
        pd_draft_set(draft, "animation=null"); /* it is the format of the zoom's film */
    pd_draft_set(draft, "zoom=null");
    if (pd_field(pd_field(draft->root, "picture"), "limits"))
        pd_draft_set(draft, "picture.limits=null");
}

/* The integrator is spelt out, because its defaults differ between the types of study. */
void pd_draft_begin_trajectories(pd_draft *draft, const pd_study *study, pd_error *error)
{
    static const char *const kept[] = {"study",      "model", "parameters", "initial", "guess",
                                       "solve_for",  "grid",  "random",     "list",    "time",
                                       "start_time", "exits", "precision",  NULL};
    pd_draft_begin(draft, study, error);
    for (size_t i = 0; i < study->root->count; i++)
        if (!pd_keyword_among(study->root->children[i]->key, kept))
            pd_draft_set(draft, "%s=null", study->root->children[i]->key);
    pd_draft_set(draft, "study=trajectory");
    pd_draft_set(draft, "time=%s", pd_number(pd_signed_duration(study)).text);
    pd_text setting = {0};
    pd_text_add(&setting, "integrator=");
    pd_integrator_print(&study->passes[0].integrator, &setting);
    apply(draft, &setting);
}

/* ---- Ending ---- */

/* The grid and a model get a line for each of their keys. */
static void print_key(const pd_entry *entry, const char *indent, pd_text *text)
{
    static const char *const long_keys[] = {"grid", "model", NULL};
    const bool is_top = !indent[0];
    if (is_top && entry->kind == PD_MAPPING && entry->count == 0)
        return;
    pd_text_add(text, indent);
    pd_scalar_print(entry->key, text);
    if (is_top && entry->kind == PD_MAPPING && pd_keyword_among(entry->key, long_keys)) {
        pd_text_add(text, ":\n");
        for (size_t i = 0; i < entry->count; i++)
            print_key(entry->children[i], "  ", text);
        return;
    }
    pd_text_add(text, ": ");
    pd_document_print(entry, text);
    pd_text_add(text, "\n");
}

pd_status pd_draft_finish(pd_draft *draft, pd_text *text)
{
    for (size_t i = 0; draft->status == PD_OK && i < draft->root->count; i++)
        print_key(draft->root->children[i], "", text);
    pd_arena_free(&draft->arena);
    return draft->status == PD_OK && text->failed ? pd_out_of_memory(draft->error) : draft->status;
}

pd_status pd_draft_finish_cell(pd_draft *draft, pd_text *text)
{
    pd_draft_set(draft, "samples=3001");
    pd_text_add(text, "# One cell of a map. Add 'animation: mp4' for a film.\n");
    return pd_draft_finish(draft, text);
}

pd_status pd_draft_load(pd_draft *draft, const pd_study_array *arrays, size_t array_count,
                        pd_study **study)
{
    pd_text text = {0};
    pd_status status = pd_draft_finish(draft, &text);
    *study = NULL;
    if (status == PD_OK)
        status = pd_study_create(&(pd_study_source){draft->study->path, text.data, .arrays = arrays,
                                                    .array_count = array_count},
                                 study, draft->error);
    pd_text_free(&text);
    return status;
}

pd_status pd_check_study_text(const char *path, const char *text, const pd_listener *listener,
                              pd_error *error)
{
    pd_study *study = NULL;
    const pd_status status = pd_study_parse(path, text, NULL, 0, listener, &study, error);
    pd_study_free(study);
    return status;
}
