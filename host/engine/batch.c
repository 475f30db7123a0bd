#include "engine/batch.h"

#include <stdlib.h>

#include "engine/memory.h"
#include "input/fields.h"
#include "study/draft.h"

/* ---- The inner study ---- */

void pd_copy_key(const pd_study *study, const char *key, pd_text *text)
{
    const pd_entry *entry = pd_field(study->root, key);
    if (!entry)
        return;
    pd_text_print(text, "%s: ", key);
    pd_document_print(entry, text);
    pd_text_add(text, "\n");
}

/* The list has the state, and the parameters that differ between starts. */
static void write_list(const pd_study *study, pd_batch_request request, pd_text *text)
{
    const int parameters = study->model->parameter_count;
    const char *separator = "list: [{";
    for (int i = 0; i < parameters + (int)pd_state_count(study->model); i++) {
        if (i < parameters && i != request.also_varied && !study->definitions.origins[i].varied)
            continue;
        pd_text_add(text, separator);
        pd_scalar_print(study->model->at_start.names[i], text);
        pd_text_print(text, ": %s", pd_number(request.example[i]).text);
        separator = ", ";
    }
    pd_text_add(text, "}]\n");
}

pd_status pd_batch_open(pd_batch *batch, pd_batch_request request, pd_error *error)
{
    const pd_study_row types[] = {{request.type, NULL}, {0}};
    const pd_study *outer = batch->outer;
    const pd_run_options *options = batch->options;
    pd_text text = {0};
    pd_text_print(&text, "study: %s\n%sintegrator: ", request.type->name, request.keys);
    pd_integrator_print(&outer->passes[0].integrator, &text);
    pd_text_add(&text, "\n");
    pd_copy_key(outer, "parameters", &text);
    write_list(outer, request, &text);
    pd_text_add(&text, "model: ");
    pd_status status = pd_print_model(outer, &text, error);
    batch->study = calloc(1, sizeof *batch->study);
    if (status == PD_OK)
        status = batch->study && !text.failed
                     ? pd_study_read(batch->study, types,
                                     &(pd_study_source){outer->path, .text = text.data}, error)
                     : pd_out_of_memory(error);
    pd_text_free(&text);
    PD_TRY(status);
    return pd_devices_choose((pd_device_request){options->device ? options->device : "auto", true,
                                                 .members = request.members,
                                                 .threads = options->threads},
                             &batch->devices, error);
}

void pd_batch_close(pd_batch *batch)
{
    pd_study_free(batch->study);
    free(batch->rows);
}

/* ---- A batch ---- */

static bool goes_on(void *context, const pd_engine_progress *work)
{
    (void)work;
    const pd_batch *batch = context;
    const pd_run_options *options = batch->options;
    const uint64_t members = batch->outer->ensemble.count;
    return !options->on_progress ||
           options->on_progress(
               options->progress_context,
               &(pd_progress){members, members, 1, .saved = true, .searching = batch->activity});
}

pd_status pd_batch_goes_on(pd_batch *batch, pd_error *error)
{
    return goes_on(batch, NULL) ? PD_OK : pd_fail(error, PD_STOPPED, "stopped");
}

pd_status pd_batch_run(pd_batch *batch, const double *const *starts, size_t count, pd_error *error)
{
    pd_ensemble *list = &batch->study->ensemble;
    if (count == 0)
        return PD_OK;
    PD_TRY(pd_batch_goes_on(batch, error));
    double *values = malloc(count * list->varied_count * sizeof *values);
    if (!values)
        return pd_out_of_memory(error);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < list->varied_count; j++)
            values[i * list->varied_count + j] = starts[i][list->varied[j].quantity];
    pd_replace_list(list, values, count);
    free(batch->rows);
    const pd_engine_options options = {batch->study, batch->devices.at, batch->devices.count,
                                       .threads = batch->options->threads};
    const pd_status status = pd_rows_in_memory(options, &(pd_memory_run){goes_on, .context = batch},
                                               &batch->rows, error);
    free(values);
    return status;
}
