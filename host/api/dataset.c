/* A whole result in memory, for the library's users. */
#include "api/dataset.h"

#include <stdlib.h>

#include "api/partial_result.h"
#include "api/studies.h"
#include "base/memory.h"
#include "result/netcdf.h"
#include "result/stored_values.h"

static void *load_values(pd_variable *variable)
{
    if (variable->type == PD_AS_TEXT)
        return (void *)pd_variable_texts(variable);
    if (variable->memory)
        return variable->memory;
    void *values =
        pd_result_alloc(variable->result, variable->count, pd_value_bytes(variable->type));
    pd_variable_verify(variable);
    if (values && variable->count > 0)
        pd_read_stored(variable, 0, variable->count, values);
    return values;
}

static void describe_variables(pd_result *result, pd_dataset *dataset)
{
    pd_dataset_variable *described =
        pd_result_alloc(result, result->variable_count, sizeof *described);
    dataset->variables = described;
    for (size_t i = 0; i < result->variable_count && !result->problem; i++) {
        pd_variable *variable = &result->variables[i];
        described[dataset->variable_count++] =
            (pd_dataset_variable){.name = variable->name,
                                  .long_name = variable->long_name,
                                  .units = variable->units,
                                  .scale = variable->scale,
                                  .type = variable->type,
                                  .rank = (size_t)variable->rank,
                                  .dimensions = variable->dimension_names,
                                  .lengths = variable->lengths,
                                  .count = variable->count,
                                  .values = load_values(variable),
                                  .code_count = variable->code_count,
                                  .code_names = variable->code_names};
    }
}

static void describe_attributes(pd_result *result, pd_dataset *dataset)
{
    size_t count = 0;
    for (const pd_attribute *at = result->attributes; at; at = at->next)
        count++;
    pd_dataset_attribute *described = pd_result_alloc(result, count, sizeof *described);
    dataset->attributes = described;
    for (const pd_attribute *at = result->attributes; at && described; at = at->next)
        described[dataset->attribute_count++] =
            (pd_dataset_attribute){at->name, at->type, at->text, at->count, at->numbers};
}

static pd_status describe(pd_result *result, pd_dataset *dataset, pd_error *error)
{
    pd_text json = {0}, prose = {0};
    const pd_status status = pd_summarise(result, &json, &prose, error);
    pd_result_set_problem(result, json.failed || prose.failed ? pd_no_memory : NULL);
    dataset->summary = pd_result_copy_text(result, pd_text_string(&json));
    dataset->report = pd_result_copy_text(result, pd_text_string(&prose));
    pd_text_free(&json);
    pd_text_free(&prose);
    PD_TRY(status);
    describe_attributes(result, dataset);
    describe_variables(result, dataset);
    pd_result_close_file(result);
    return pd_result_check(result, error);
}

pd_status pd_dataset_finish(pd_status status, pd_owned_dataset *owned, pd_dataset **dataset,
                            pd_error *error)
{
    if (status == PD_OK)
        status = describe(&owned->result, &owned->dataset, error);
    if (status == PD_OK)
        *dataset = &owned->dataset;
    else
        pd_dataset_free(&owned->dataset);
    return status;
}

static double bytes_of(const pd_result *result)
{
    double bytes = 0;
    for (size_t i = 0; i < result->variable_count; i++)
        bytes +=
            (double)result->variables[i].count * (double)pd_value_bytes(result->variables[i].type);
    return bytes;
}

pd_status pd_dataset_open(const char *folder, bool may_be_partial, pd_dataset **dataset,
                          pd_error *error)
{
    pd_owned_dataset *owned = calloc(1, sizeof *owned);
    *dataset = NULL;
    if (!owned)
        return pd_out_of_memory(error);
    pd_inspection found = {0};
    pd_threads threads;
    pd_threads_begin(&threads, 0);
    pd_status status = pd_open_result_in(folder, may_be_partial, &found, &owned->result, error);
    if (status == PD_OK)
        status = pd_expect_memory(bytes_of(&owned->result),
                                  "read parts of its " PD_RESULT_NAME " through NetCDF, as "
                                  "xarray.open_dataset does",
                                  error);
    status = pd_dataset_finish(status, owned, dataset, error);
    pd_inspection_free(&found);
    pd_threads_end(&threads);
    return status;
}

void pd_dataset_free(pd_dataset *dataset)
{
    if (dataset)
        pd_result_close(&((pd_owned_dataset *)dataset)->result);
    free(dataset);
}
