#include "orbits/flow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "engine/memory.h"
#include "input/fields.h"

extern const pd_study_type pd_poincare, pd_trajectory;

/* A start lies on the surface only to rounding, and may cross it at once. Crossings within this
 * share of the study's `time` do not count. */
#define TRANSIENT_SHARE 0x1p-36

/* ---- The study ---- */

static void copy_key(const pd_study *study, const char *key, pd_text *text)
{
    const pd_entry *entry = pd_field(study->root, key);
    if (!entry)
        return;
    pd_text_print(text, "%s: ", key);
    pd_document_print(entry, text);
    pd_text_add(text, "\n");
}

static pd_status write_model(const pd_study *study, pd_text *text, pd_error *error)
{
    pd_arena arena = {0};
    pd_entry *root = NULL;
    const char *model = study->model->text;
    const pd_status status =
        pd_document_parse(&arena, study->model_name, model, strlen(model), &root, error);
    pd_text_add(text, "model: ");
    if (status == PD_OK)
        pd_document_print(root, text);
    pd_text_add(text, "\n");
    pd_arena_free(&arena);
    return status;
}

/* The list has the state, and the parameters that differ between orbits. */
static void write_list(const pd_orbit_search *search, const double *example, pd_text *text)
{
    const pd_study *study = search->study;
    const int parameters = study->model->parameter_count;
    const char *separator = "list: [{";
    for (int i = 0; i < parameters + (int)search->size; i++) {
        if (i < parameters && i != search->plan->followed && !study->definitions.origins[i].varied)
            continue;
        pd_text_add(text, separator);
        pd_scalar_print(study->model->at_start.names[i], text);
        pd_text_print(text, ": %s", pd_number(example[i]).text);
        separator = ", ";
    }
    pd_text_add(text, "}]\n");
}

static void write_keys(const pd_orbit_search *search, pd_flow_kind kind, pd_text *text)
{
    const pd_study *study = search->study;
    const double time = kind == PD_LATER_CROSSINGS     ? search->plan->manifold_time
                        : kind == PD_EARLIER_CROSSINGS ? -search->plan->manifold_time
                                                       : study->time;
    pd_text_print(text, "time: %s\nintegrator: ", pd_number(time).text);
    pd_integrator_print(&study->passes[0].integrator, text);
    pd_text_add(text, "\n");
    copy_key(study, "parameters", text);
    if (kind == PD_PATHS) {
        pd_text_print(text, "study: trajectory\nsamples: %d\n", PD_PATH_SAMPLES);
        copy_key(study, "record", text);
        return;
    }
    copy_key(study, "exits", text);
    pd_print_section(study, true, text);
    pd_text_print(text, "study: poincare\ntransient: %s\njacobian: %s\n",
                  pd_number(TRANSIENT_SHARE * fabs(time)).text,
                  kind == PD_RETURN_MAP ? "true" : "false");
}

static pd_status load_study(pd_flow *flow, pd_flow_kind kind, const double *example,
                            pd_error *error)
{
    static const pd_study_row types[] = {{&pd_poincare, NULL}, {&pd_trajectory, NULL}, {0}};
    const pd_study *outer = flow->search->study;
    pd_text text = {0};
    write_keys(flow->search, kind, &text);
    write_list(flow->search, example, &text);
    pd_status status = write_model(outer, &text, error);
    flow->study = calloc(1, sizeof *flow->study);
    if (status == PD_OK)
        status = flow->study && !text.failed
                     ? pd_study_read(flow->study, types,
                                     &(pd_study_source){outer->path, .text = text.data}, error)
                     : pd_out_of_memory(error);
    pd_text_free(&text);
    return status;
}

pd_status pd_flow_open(pd_flow *flow, const pd_orbit_search *search, pd_flow_kind kind,
                       const double *example, size_t members, pd_error *error)
{
    const pd_run_options *options = search->options;
    flow->search = search;
    PD_TRY(load_study(flow, kind, example, error));
    const pd_model *model = flow->study->model;
    flow->parameters =
        pd_tape_create(&model->graph, flow->study->definitions.values, model->at_start.count);
    if (!flow->parameters)
        return pd_out_of_memory(error);
    return pd_devices_choose((pd_device_request){options->device ? options->device : "auto", true,
                                                 .members = members, .threads = options->threads},
                             &flow->devices, error);
}

void pd_flow_close(pd_flow *flow)
{
    pd_study_free(flow->study);
    pd_tape_free(flow->parameters);
    free(flow->rows);
}

void pd_update_parameters(const pd_flow *flow, double *quantities)
{
    memcpy(quantities, pd_tape_run(flow->parameters, &(pd_inputs){{[PD_QUANTITY] = quantities}}),
           (size_t)flow->study->model->parameter_count * sizeof *quantities);
}

/* ---- A batch ---- */

static bool goes_on(void *context, const pd_engine_progress *work)
{
    (void)work;
    const pd_orbit_search *search = context;
    const pd_run_options *options = search->options;
    const uint64_t members = search->study->ensemble.count;
    return !options->on_progress ||
           options->on_progress(
               options->progress_context,
               &(pd_progress){members, members, 1, .saved = true, .searching = search->activity});
}

pd_status pd_flow_run(pd_flow *flow, const double *const *starts, size_t count, pd_error *error)
{
    pd_ensemble *list = &flow->study->ensemble;
    if (count == 0)
        return PD_OK;
    if (!goes_on((void *)flow->search, NULL))
        return pd_fail(error, PD_STOPPED, "stopped");
    double *values = malloc(count * list->varied_count * sizeof *values);
    if (!values)
        return pd_out_of_memory(error);
    list->count = list->per_cell = count;
    for (size_t j = 0; j < list->varied_count; j++) {
        pd_varied *column = &list->varied[j];
        column->count = count;
        column->values = values + j;
        for (size_t i = 0; i < count; i++)
            values[i * column->stride + j] = starts[i][column->quantity];
    }
    free(flow->rows);
    const pd_engine_options options = {flow->study, flow->devices.at, flow->devices.count,
                                       .threads = flow->search->options->threads};
    const pd_status status = pd_rows_in_memory(
        options, &(pd_memory_run){goes_on, .context = (void *)flow->search}, &flow->rows, error);
    free(values);
    return status;
}
