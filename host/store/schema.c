#include "store/schema.h"

#include <netcdf.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

/* ---- Attributes ---- */

static void put_text(pd_schema *s, int variable, const char *name, const char *text)
{
    pd_schema_note(s, nc_put_att_text(s->file, variable, name, strlen(text), text));
}

/* Frees the text. */
static void put_built(pd_schema *s, int variable, const char *name, pd_text *text)
{
    pd_schema_note(s, text->failed ? NC_ENOMEM : NC_NOERR);
    put_text(s, variable, name, pd_text_string(text));
    pd_text_free(text);
}

static void put_number(pd_schema *s, const char *name, nc_type type, double value)
{
    pd_schema_note(s, nc_put_att_double(s->file, NC_GLOBAL, name, type, 1, &value));
}

static void put_flags(pd_schema *s, int id, nc_type type, const pd_variable_plan *variable)
{
    int values[PD_MAX_LIMITS + 1] = {0};
    pd_text meanings = {0};
    for (size_t i = 0; i < variable->code_count; i++) {
        values[i] = (int)i;
        pd_text_add_word(&meanings, variable->code_names[i]);
    }
    pd_schema_note(s,
                   nc_put_att_int(s->file, id, "flag_values", type, variable->code_count, values));
    put_built(s, id, "flag_meanings", &meanings);
}

/* ---- Variables ---- */

typedef struct {
    const char *name, *description, *units; /* the units may be empty or NULL */
    nc_type type;
} heading;

static int define_variable(pd_schema *s, heading h, int rank, const int *dimensions)
{
    int id = -1;
    pd_schema_note(s, nc_def_var(s->file, h.name, h.type, rank, dimensions, &id));
    put_text(s, id, "long_name", h.description);
    if (h.units && h.units[0])
        put_text(s, id, "units", h.units);
    return id;
}

static int define_dimension(pd_schema *s, const char *name, uint64_t length)
{
    int id = -1;
    pd_schema_note(s, nc_def_dim(s->file, name, length, &id));
    return id;
}

/* Variables may share a numbering, which the first of them defines. */
static int dimension_of(pd_schema *s, const pd_numbering *numbering)
{
    int dimension = -1;
    if (nc_inq_dimid(s->file, numbering->name, &dimension) == NC_NOERR)
        return dimension;
    dimension = define_dimension(s, numbering->name, numbering->count);
    const nc_type type = numbering->labels ? NC_STRING : NC_INT;
    const int id = define_variable(
        s, (heading){numbering->name, numbering->description, NULL, type}, 1, &dimension);
    for (size_t i = 0; i < numbering->count; i++) {
        const int number = (int)(numbering->first + i);
        const void *value = numbering->labels ? (const void *)&numbering->labels[i] : &number;
        pd_schema_note(s, nc_put_var1(s->file, id, &i, value));
    }
    return dimension;
}

static void add_column(pd_schema *s, heading h, const pd_variable_plan *plan)
{
    pd_column *column = &s->columns[s->column_count++];
    int dimensions[PD_MAX_RANK], rank = 0;
    if (plan->per_pass)
        dimensions[rank++] = s->pass_dimension;
    for (int d = 0; d < s->rank; d++)
        dimensions[rank++] = s->dimensions[d];
    if (plan->per_sample)
        dimensions[rank++] = s->sample_dimension;
    if (plan->inner.name)
        dimensions[rank++] = dimension_of(s, &plan->inner);
    if (plan->list)
        dimensions[rank++] = s->list_dimensions[plan->list - s->study->lists];
    *column = (pd_column){define_variable(s, h, rank, dimensions), rank, .plan = *plan};
    for (int d = 0; d < rank; d++)
        pd_schema_note(s, nc_inq_dimlen(s->file, dimensions[d], &column->lengths[d]));
    if (plan->code_names)
        put_flags(s, column->id, h.type, plan);
}

static void add_planned(pd_schema *s, const pd_variable_plan *plan)
{
    static const nc_type types[] = {
        [PD_AS_DOUBLE] = NC_DOUBLE, [PD_AS_SHORT] = NC_SHORT, [PD_AS_BYTE] = NC_BYTE};
    add_column(s, (heading){plan->name, plan->description, plan->units, types[plan->storage]},
               plan);
}

/* Whether the result has another use for the name of a quantity. */
static bool is_taken(const pd_study *study, const char *name)
{
    for (size_t i = 0; i < study->variable_count; i++) {
        const pd_variable_plan *variable = &study->variables[i];
        if (strcmp(variable->name, name) == 0 ||
            (variable->inner.name && strcmp(variable->inner.name, name) == 0))
            return true;
    }
    for (const char *const *statistic = study->type->statistics; *statistic; statistic++)
        if (strcmp(*statistic, name) == 0)
            return true;
    return false;
}

static const char *units_of(const pd_model *model, const pd_quantity *quantity)
{
    const bool of_angle = model->angles >> quantity->coordinate & 1;
    if (of_angle && quantity->kind == PD_RATE && strcmp(model->time_unit, "s") == 0)
        return "rad/s";
    return of_angle && quantity->kind == PD_COORDINATE ? "rad" : "";
}

/* The heading's name is left in `name`. */
static heading heading_of_varied(const pd_study *study, size_t which, char name[NC_MAX_NAME])
{
    const pd_model *model = study->model;
    const int number = study->ensemble.varied[which].quantity;
    const pd_quantity *quantity = &model->quantities[number];
    const char *plain = model->at_start.names[number];
    const bool prefixed = which >= study->ensemble.axis_count || is_taken(study, plain);
    snprintf(name, NC_MAX_NAME, "%s%s", prefixed ? PD_INITIAL_PREFIX : "", plain);
    return (heading){name, quantity->kind == PD_QUANTITY ? "parameter" : "starting value",
                     units_of(model, quantity), NC_DOUBLE};
}

static void define_ensemble(pd_schema *s)
{
    const pd_ensemble *ensemble = &s->study->ensemble;
    char name[NC_MAX_NAME];
    pd_text axes = {0};
    s->rank = (int)ensemble->axis_count;
    for (size_t axis = 0; axis < ensemble->axis_count; axis++) {
        const pd_varied *varied = &ensemble->varied[axis];
        const heading h = heading_of_varied(s->study, axis, name);
        const int position = s->rank - 1 - (int)axis;
        s->dimensions[position] = define_dimension(s, name, varied->count);
        s->axis_ids[axis] = define_variable(s, h, 1, &s->dimensions[position]);
        put_text(s, s->axis_ids[axis], "scale",
                 varied->spread == PD_VALUES ? "listed"
                 : varied->logarithmic       ? "log"
                                             : "linear");
        pd_text_add_word(&axes, name);
    }
    put_built(s, NC_GLOBAL, "grid_axes", &axes);
    if (ensemble->filling != PD_NO_FILLING)
        s->dimensions[s->rank++] = define_dimension(s, "member", ensemble->per_cell);
    for (size_t which = ensemble->axis_count; which < ensemble->varied_count; which++)
        add_column(s, heading_of_varied(s->study, which, name), &(pd_variable_plan){.at = which});
}

static void define_samples(pd_schema *s)
{
    const pd_study *study = s->study;
    s->sample_dimension = define_dimension(s, study->sample_dimension, study->sample_count);
    if (study->has_sample_times)
        s->time_id =
            define_variable(s, (heading){"time", "time", study->model->time_unit, NC_DOUBLE}, 1,
                            &s->sample_dimension);
}

static void define_passes(pd_schema *s)
{
    const pd_study *study = s->study;
    s->pass_dimension = define_dimension(s, "integrator", study->pass_count);
    const int labels = define_variable(s, (heading){"integrator", "integrator", NULL, NC_STRING}, 1,
                                       &s->pass_dimension);
    const int descriptions = define_variable(
        s, (heading){"integrator_description", "method", NULL, NC_STRING}, 1, &s->pass_dimension);
    for (size_t i = 0; i < study->pass_count; i++) {
        pd_text text = {0};
        pd_integrator_describe(&study->passes[i].integrator, &text);
        const char *label = study->passes[i].label, *description = pd_text_string(&text);
        pd_schema_note(s, text.failed ? NC_ENOMEM : NC_NOERR);
        pd_schema_note(s, nc_put_var1_string(s->file, labels, &i, &label));
        pd_schema_note(s, nc_put_var1_string(s->file, descriptions, &i, &description));
        pd_text_free(&text);
    }
}

pd_common_plans pd_common_variables(const pd_study *study)
{
    static const char *const failures[PD_FAILURE_COUNT] = {
        "none",     "singularity", "step_too_long", "copies_parted",
        "sticking", "energy_jump", "jammed",        "no_tangent_map"};
    return (pd_common_plans){{
        {"status", "how the member ended", .at = PD_ROW_STATUS, .storage = PD_AS_BYTE,
         .code_names = pd_fate_names, .code_count = PD_FATE_COUNT},
        {"failure", "why the member failed", .at = PD_ROW_FAILURE, .storage = PD_AS_BYTE,
         .code_names = failures, .code_count = PD_FAILURE_COUNT},
        {"energy_error", "largest |H - H(0) - work|", .at = PD_ROW_ENERGY_ERROR},
        {"energy_scale", "scale of the energy", .at = PD_ROW_ENERGY_SCALE},
        {"mean_step", "mean step", study->model->time_unit, .at = PD_ROW_MEAN_STEP},
        {"attempts", "steps tried", .at = PD_ROW_ATTEMPTS, .storage = PD_AS_BYTE},
    }};
}

static void define_common(pd_schema *s)
{
    const pd_common_plans common = pd_common_variables(s->study);
    for (size_t i = 0; i < PD_COUNT(common.at); i++)
        add_planned(s, &common.at[i]);
}

static void describe_integrator(pd_schema *s, const pd_integrator *integrator)
{
    put_text(s, NC_GLOBAL, "method", pd_method_names[integrator->method]);
    put_number(s, "order", NC_INT, integrator->order);
    if (integrator->step > 0)
        put_number(s, "given_step", NC_DOUBLE, integrator->step);
    else
        put_number(s, "tolerance", NC_DOUBLE, integrator->tolerance);
}

static void describe_run(pd_schema *s)
{
    const pd_study *study = s->study;
    const pd_model *model = study->model;
    pd_text text = {0};
    pd_digits identity;
    put_number(s, "format_version", NC_INT, FORMAT_VERSION);
    put_text(s, NC_GLOBAL, "program_version", pd_version());
    put_text(s, NC_GLOBAL, "study_type", study->type->name);
    put_text(s, NC_GLOBAL, "model_name", study->model_name);
    pd_study_print(study, &text);
    put_built(s, NC_GLOBAL, "study", &text);
    put_text(s, NC_GLOBAL, "model", model->text);
    pd_schema_note(s, pd_study_identify(study, &identity) ? NC_NOERR : NC_ENOMEM);
    put_text(s, NC_GLOBAL, "identity", identity.text);
    put_text(s, NC_GLOBAL, "numerics", s->numerics.text);

    for (int k = 0; k < model->coordinate_count; k++)
        pd_text_add_word(&text, pd_name_of(model, PD_COORDINATE, k));
    put_built(s, NC_GLOBAL, "coordinates_of_model", &text);
    pd_definitions_describe(&study->definitions, model, &text);
    put_built(s, NC_GLOBAL, "fixed_values", &text);
    put_number(s, "time_limit", NC_DOUBLE, study->time);
    put_text(s, NC_GLOBAL, "time_unit", model->time_unit);
    put_text(s, NC_GLOBAL, "precision", study->single ? "single" : "double");
    for (size_t i = 0; i < study->attribute_count; i++) {
        const pd_attribute_plan *attribute = &study->attributes[i];
        if (attribute->text)
            put_text(s, NC_GLOBAL, attribute->name, attribute->text);
        else
            put_number(s, attribute->name, NC_DOUBLE, attribute->number);
    }
}

void pd_schema_define(pd_schema *schema)
{
    const pd_study *study = schema->study;
    describe_run(schema);
    if (study->type->compares)
        define_passes(schema);
    else
        describe_integrator(schema, &study->passes[0].integrator);
    define_ensemble(schema);
    if (study->sample_dimension)
        define_samples(schema);
    for (size_t i = 0; i < study->list_count; i++)
        schema->list_dimensions[i] =
            define_dimension(schema, study->lists[i].name, schema->list_lengths[i]);
    for (size_t i = 0; i < study->variable_count; i++)
        add_planned(schema, &study->variables[i]);
    define_common(schema);
}

static size_t bytes_per_member(const pd_study *study, const pd_variable_plan *variables,
                               size_t count)
{
    static const size_t sizes[] = {[PD_AS_DOUBLE] = 8, [PD_AS_SHORT] = 2, [PD_AS_BYTE] = 1};
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += (variables[i].per_pass ? study->pass_count : 1) * sizes[variables[i].storage] *
                 pd_values_per_member(study, &variables[i]);
    return bytes;
}

double pd_result_bytes(const pd_study *study)
{
    enum { HEADER = 16 << 10, PER_SAMPLE = 8, STATISTICS_PER_SAMPLE = 8 * 8 };
    const pd_ensemble *ensemble = &study->ensemble;
    const pd_common_plans common = pd_common_variables(study);
    const size_t each = bytes_per_member(study, common.at, PD_COUNT(common.at)) +
                        bytes_per_member(study, study->variables, study->variable_count) +
                        8 * (ensemble->varied_count - ensemble->axis_count);
    const size_t per_sample =
        PER_SAMPLE + (study->type->compares ? STATISTICS_PER_SAMPLE * study->pass_count : 0);
    double bytes = HEADER + (double)ensemble->count * (double)each +
                   (double)(per_sample * study->sample_count);
    for (size_t axis = 0; axis < ensemble->axis_count; axis++)
        bytes += 8 * (double)ensemble->varied[axis].count;
    return bytes;
}
