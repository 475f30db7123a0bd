#include "engine/schema.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "base/integer.h"
#include "study/span.h"
#include "study/types/samples.h"

typedef struct {
    const pd_study *study;
    pd_result *result;
    pd_result_columns *columns;
    int rank, dimensions[PD_MAX_AXES + 1]; /* of the ensemble */
    int pass_dimension, sample_dimension, list_dimensions[PD_MAX_LISTS];
    pd_text omitted;
    /* The coordinates. Their values are written once all is described, so that the file is laid out
     * in one go. */
    pd_variable *axes[PD_MAX_AXES], *time;
} schema;

/* ---- Attributes ---- */

/* Frees the text. */
static void put_built(schema *s, const char *name, pd_text *text)
{
    pd_result_set_problem(s->result, text->failed ? pd_no_memory : NULL);
    pd_result_set_text(s->result, name, pd_text_string(text));
    pd_text_free(text);
}

static void put_number(schema *s, const char *name, pd_value_type type, double value)
{
    pd_result_set_numbers(s->result, name, type, &value, 1);
}

static void describe_integrator(schema *s, const pd_integrator *integrator)
{
    pd_result_set_text(s->result, "method", integrator->method->name);
    put_number(s, "order", PD_AS_INT, integrator->order);
    if (integrator->step > 0)
        put_number(s, "given_step", PD_AS_DOUBLE, integrator->step);
    else
        put_number(s, "tolerance", PD_AS_DOUBLE, integrator->tolerance);
}

static void describe_run(schema *s)
{
    const pd_study *study = s->study;
    const pd_model *model = study->model;
    pd_text text = {0};
    pd_digits identity;
    put_number(s, "format_version", PD_AS_INT, PD_RESULT_FORMAT);
    pd_result_set_text(s->result, "program_version", pd_version());
    pd_result_set_text(s->result, "study_type", study->type->name);
    pd_result_set_text(s->result, "model_name", study->model_name);
    pd_study_print(study, &text);
    put_built(s, "study", &text);
    pd_result_set_text(s->result, "model", model->text);
    pd_result_set_problem(s->result, pd_study_identify(study, &identity) ? NULL : pd_no_memory);
    pd_result_set_text(s->result, "identity", identity.text);

    for (int k = 0; k < model->coordinate_count; k++)
        pd_text_add_word(&text, pd_name_of(model, PD_COORDINATE, k));
    put_built(s, "coordinates_of_model", &text);
    pd_definitions_describe(&study->definitions, model, &text);
    put_built(s, "fixed_values", &text);
    put_number(s, "time_limit", PD_AS_DOUBLE, study->time);
    if (study->start_time != 0)
        put_number(s, "start_time", PD_AS_DOUBLE, study->start_time);
    if (study->is_backward)
        pd_result_set_text(s->result, "time_direction", "backward");
    pd_result_set_text(s->result, "time_unit", model->time_unit);
    pd_result_set_text(s->result, "precision", study->single ? "single" : "double");
    for (size_t i = 0; i < study->attribute_count; i++) {
        const pd_attribute_plan *attribute = &study->attributes[i];
        if (attribute->text)
            pd_result_set_text(s->result, attribute->name, attribute->text);
        else
            put_number(s, attribute->name, PD_AS_DOUBLE, attribute->number);
    }
}

void pd_note_numerics(pd_result *result, pd_numerics_set numerics, const char *device)
{
    double versions[64];
    size_t count = 0;
    for (size_t version = 1; version <= PD_COUNT(versions); version++)
        if (numerics >> (version - 1) & 1)
            versions[count++] = (double)version;
    pd_digits hash;
    snprintf(hash.text, sizeof hash.text, "%016" PRIx64,
             XXH3_64bits_withSeed(device, strlen(device), numerics));
    pd_result_set_text(result, "numerics", hash.text);
    pd_result_set_numbers(result, "numerics_versions", PD_AS_INT, versions, count);
    if (device[0])
        pd_result_set_text(result, "numerics_device", device);
}

pd_numerics_set pd_numerics_of(const pd_result *result)
{
    const pd_attribute *versions = pd_result_attribute(result, "numerics_versions");
    pd_numerics_set numerics = 0;
    for (size_t i = 0; versions && i < versions->count; i++)
        if (versions->numbers[i] >= 1 && versions->numbers[i] <= 64)
            numerics |= (pd_numerics_set)1 << ((int)versions->numbers[i] - 1);
    return numerics ? numerics : 1;
}

/* ---- Variables ---- */

/* Adds a variable of one dimension. */
static pd_variable *add_along(schema *s, int dimension, pd_variable variable)
{
    variable.rank = 1;
    variable.dimensions[0] = dimension;
    return pd_result_add(s->result, variable);
}

/* Sets one value of a short variable, whose values are in memory and so can be allocated at once.
 */
static void set_value(pd_variable *variable, size_t index, const void *value)
{
    if (variable && !variable->memory)
        variable->memory =
            pd_result_alloc(variable->result, variable->count, pd_value_bytes(variable->type));
    pd_variable_store(variable, index, 1, value);
}

static void set_label(pd_variable *variable, size_t index, const char *label)
{
    if (variable)
        set_value(variable, index,
                  (const void *)&(const char *){pd_result_copy_text(variable->result, label)});
}

/* Variables may share a numbering, which the first of them defines. */
static int dimension_of(schema *s, const pd_numbering *numbering, bool is_temporary)
{
    int dimension = pd_result_find_dimension(s->result, numbering->name);
    if (dimension >= 0)
        return dimension;
    dimension = pd_result_add_dimension(s->result, numbering->name, numbering->count);
    if (is_temporary)
        return dimension;
    pd_variable *coordinate =
        add_along(s, dimension,
                  (pd_variable){numbering->name, numbering->description,
                                .type = numbering->labels ? PD_AS_TEXT : PD_AS_INT});
    for (size_t i = 0; i < numbering->count; i++)
        if (numbering->labels)
            set_label(coordinate, i, numbering->labels[i]);
        else
            set_value(coordinate, i, &(int32_t){(int32_t)(numbering->first + i)});
    return dimension;
}

static pd_retention retention_of(const pd_study *study, const char *name,
                                 const pd_variable_plan *plan)
{
    return plan->is_temporary ? PD_FOR_STATISTICS : pd_retention_of(study, name);
}

static void add_column(schema *s, pd_variable variable, const pd_variable_plan *plan)
{
    const pd_retention retention = retention_of(s->study, variable.name, plan);
    if (retention != PD_STORED && !plan->is_temporary)
        pd_text_add_word(&s->omitted, variable.name);
    if (retention == PD_DISCARDED)
        return;
    variable.is_temporary = retention == PD_FOR_STATISTICS;
    if (plan->per_pass)
        variable.dimensions[variable.rank++] = s->pass_dimension;
    for (int d = 0; d < s->rank; d++)
        variable.dimensions[variable.rank++] = s->dimensions[d];
    if (plan->per_sample)
        variable.dimensions[variable.rank++] = s->sample_dimension;
    if (plan->outer.name)
        variable.dimensions[variable.rank++] = dimension_of(s, &plan->outer, false);
    if (plan->inner.name)
        variable.dimensions[variable.rank++] = dimension_of(s, &plan->inner, plan->is_temporary);
    if (plan->list)
        variable.dimensions[variable.rank++] = s->list_dimensions[plan->list - s->study->lists];
    s->columns->at[s->columns->count++] =
        (pd_result_column){pd_result_add(s->result, variable), *plan};
}

static void add_planned(schema *s, const pd_variable_plan *plan)
{
    add_column(s,
               (pd_variable){plan->name, plan->description, plan->units, .type = plan->storage,
                             .code_count = plan->code_count, .code_names = plan->code_names},
               plan);
}

static const char *units_of(const pd_model *model, const pd_quantity_info *quantity)
{
    const bool of_angle = model->angles >> quantity->coordinate & 1;
    if (of_angle && quantity->kind == PD_RATE && strcmp(model->time_unit, "s") == 0)
        return "rad/s";
    return of_angle && quantity->kind == PD_COORDINATE ? "rad" : "";
}

/* Describes the variable of a varied quantity. `name` holds its name. */
static pd_variable describe_varied(const pd_study *study, size_t which, pd_variable_name *name)
{
    const pd_model *model = study->model;
    const pd_quantity_info *quantity = &model->quantities[study->ensemble.varied[which].quantity];
    *name = pd_name_of_varied(study, which);
    return (pd_variable){name->text, quantity->kind == PD_QUANTITY ? "parameter" : "starting value",
                         .units = units_of(model, quantity)};
}

static void describe_ensemble(schema *s)
{
    const pd_ensemble *ensemble = &s->study->ensemble;
    pd_variable_name name;
    pd_text axes = {0};
    s->rank = (int)ensemble->axis_count;
    for (size_t axis = 0; axis < ensemble->axis_count; axis++) {
        const pd_varied *varied = &ensemble->varied[axis];
        pd_variable variable = describe_varied(s->study, axis, &name);
        variable.scale = varied->spread == PD_VALUES ? "listed"
                         : varied->logarithmic       ? "log"
                                                     : "linear";
        const int dimension = s->dimensions[s->rank - 1 - (int)axis] =
            pd_result_add_dimension(s->result, name.text, varied->count);
        s->axes[axis] = add_along(s, dimension, variable);
        pd_text_add_word(&axes, name.text);
    }
    put_built(s, "grid_axes", &axes);
    if (ensemble->filling != PD_NO_FILLING)
        s->dimensions[s->rank++] = pd_result_add_dimension(s->result, "member", ensemble->per_cell);
    for (size_t which = ensemble->axis_count; which < ensemble->varied_count; which++)
        add_column(s, describe_varied(s->study, which, &name), &(pd_variable_plan){.at = which});
}

static void describe_samples(schema *s, size_t count)
{
    const pd_study *study = s->study;
    s->sample_dimension = pd_result_add_dimension(s->result, study->sample_dimension, count);
    if (study->has_sample_times)
        s->time = add_along(s, s->sample_dimension,
                            (pd_variable){"time", "time", .units = study->model->time_unit});
}

static void describe_passes(schema *s)
{
    const pd_study *study = s->study;
    const int dimension = s->pass_dimension =
        pd_result_add_dimension(s->result, "integrator", study->pass_count);
    pd_variable *labels =
        add_along(s, dimension, (pd_variable){"integrator", "integrator", .type = PD_AS_TEXT});
    pd_variable *descriptions = add_along(
        s, dimension, (pd_variable){"integrator_description", "method", .type = PD_AS_TEXT});
    for (size_t i = 0; i < study->pass_count; i++) {
        pd_text text = {0};
        pd_integrator_describe(&study->passes[i].integrator, &text);
        pd_result_set_problem(s->result, text.failed ? pd_no_memory : NULL);
        set_label(labels, i, study->passes[i].label);
        set_label(descriptions, i, pd_text_string(&text));
        pd_text_free(&text);
    }
}

static double time_of_sample(const pd_study *study, uint64_t sample)
{
    return study->listed_times ? study->listed_times[sample]
                               : pd_time_after(study, pd_sample_time(study, sample));
}

/* The values of an axis, or of the samples' times if `axis` is NULL. */
static void write_coordinate(const pd_study *study, pd_variable *variable, const pd_varied *axis)
{
    enum { BLOCK = 4096 };
    for (size_t first = 0; variable && first < variable->count; first += BLOCK) {
        double values[BLOCK];
        const size_t count = pd_least(variable->count - first, BLOCK);
        for (size_t i = 0; i < count; i++)
            values[i] = axis ? pd_varied_value(&study->ensemble, axis, first + i)
                             : time_of_sample(study, first + i);
        pd_variable_store(variable, first, count, values);
    }
}

void pd_result_init_for(pd_result *result, const pd_study *study)
{
    enum { COORDINATES_AND_STATISTICS = 64 };
    const size_t of_orbits = 5 * study->model->at_start.count + study->recorded_on_orbits;
    pd_result_init(
        result, PD_ROW_HEAD + study->ensemble.varied_count + study->variable_count +
                    COORDINATES_AND_STATISTICS +
                    (study->type->finds_orbits || study->type->finds_attractors ? of_orbits : 0));
}

void pd_describe_result(const pd_study *study, size_t samples, const size_t *list_lengths,
                        pd_result *result, pd_result_columns *columns)
{
    schema s = {study, result, .columns = columns};
    const pd_common_plans common = pd_common_variables(study);
    columns->count = 0;
    describe_run(&s);
    if (study->type->compares)
        describe_passes(&s);
    else
        describe_integrator(&s, &study->passes[0].integrator);
    describe_ensemble(&s);
    if (study->sample_dimension)
        describe_samples(&s, samples);
    for (size_t i = 0; i < study->list_count; i++)
        s.list_dimensions[i] =
            pd_result_add_dimension(result, study->lists[i].name, list_lengths[i]);
    for (size_t i = 0; i < study->variable_count; i++)
        add_planned(&s, &study->variables[i]);
    for (size_t i = 0; i < PD_COUNT(common.at); i++)
        add_planned(&s, &common.at[i]);
    if (s.omitted.length || s.omitted.failed)
        put_built(&s, "omitted", &s.omitted);

    pd_result_allocate_values(result);
    for (size_t axis = 0; axis < study->ensemble.axis_count; axis++)
        write_coordinate(study, s.axes[axis], &study->ensemble.varied[axis]);
    write_coordinate(study, s.time, NULL);
}

/* ---- Sizes ---- */

static size_t bytes_per_member(const pd_study *study, const pd_variable_plan *plans, size_t count,
                               pd_retention least)
{
    size_t bytes = 0;
    for (const pd_variable_plan *plan = plans; plan < plans + count; plan++)
        if (retention_of(study, plan->name, plan) >= least)
            bytes += (plan->per_pass ? study->pass_count : 1) * pd_value_bytes(plan->storage) *
                     pd_values_per_member(study, plan);
    return bytes;
}

static double bytes_retained(const pd_study *study, pd_retention least)
{
    enum { HEADER = 16 << 10, PER_SAMPLE = 8, STATISTICS_PER_SAMPLE = 8 * 8 };
    const pd_ensemble *ensemble = &study->ensemble;
    const pd_common_plans common = pd_common_variables(study);
    size_t each = bytes_per_member(study, common.at, PD_COUNT(common.at), least) +
                  bytes_per_member(study, study->variables, study->variable_count, least);
    for (size_t which = ensemble->axis_count; which < ensemble->varied_count; which++)
        each += pd_retention_of(study, pd_name_of_varied(study, which).text) >= least ? 8 : 0;
    const size_t per_sample =
        PER_SAMPLE + (study->type->compares ? STATISTICS_PER_SAMPLE * study->pass_count : 0);
    double bytes = HEADER + (double)ensemble->count * (double)each +
                   (double)(per_sample * study->sample_count);
    for (size_t axis = 0; axis < ensemble->axis_count; axis++)
        bytes += 8 * (double)ensemble->varied[axis].count;
    return bytes;
}

double pd_result_bytes(const pd_study *study)
{
    return bytes_retained(study, PD_STORED);
}

double pd_result_bytes_while_writing(const pd_study *study)
{
    return bytes_retained(study, PD_FOR_STATISTICS);
}
