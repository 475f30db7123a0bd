#include "store/schema.h"

#include <netcdf.h>
#include <string.h>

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

static void add_word(pd_text *words, const char *word)
{
    pd_text_print(words, "%s%s", words->length ? " " : "", word);
}

/* Names the codes 0, 1, 2, ... */
static void put_flags(pd_schema *s, int variable, nc_type type, const char *zero,
                      const char *const *others, size_t other_count)
{
    int values[PD_MAX_EVENTS + 1] = {0};
    pd_text meanings = {0};
    add_word(&meanings, zero);
    for (size_t i = 0; i < other_count; i++) {
        values[i + 1] = (int)i + 1;
        add_word(&meanings, others[i]);
    }
    pd_schema_note(s,
                   nc_put_att_int(s->file, variable, "flag_values", type, other_count + 1, values));
    put_built(s, variable, "flag_meanings", &meanings);
}

/* ---- Variables ---- */

typedef struct {
    const char *name, *description, *units; /* the units may be empty */
    nc_type type;
} heading;

static int define_variable(pd_schema *s, heading h, int rank, const int *dimensions)
{
    int id = -1;
    pd_schema_note(s, nc_def_var(s->file, h.name, h.type, rank, dimensions, &id));
    put_text(s, id, "long_name", h.description);
    if (h.units[0])
        put_text(s, id, "units", h.units);
    return id;
}

static int add_column(pd_schema *s, heading h, pd_column_source source, size_t index)
{
    const int id = define_variable(s, h, s->rank + (source == PD_FROM_SAMPLES), s->dimensions);
    s->columns[s->column_count++] = (pd_column){id, source, index};
    return id;
}

static void define_dimension(pd_schema *s, int position, const char *name, uint64_t length)
{
    s->lengths[position] = length;
    pd_schema_note(s, nc_def_dim(s->file, name, length, &s->dimensions[position]));
}

static bool is_output(const pd_study *study, const char *name)
{
    for (size_t i = 0; i < study->output_count; i++)
        if (strcmp(study->outputs[i].name, name) == 0)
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
    const bool prefixed = which >= study->ensemble.axis_count || is_output(study, plain);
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
        define_dimension(s, position, name, varied->count);
        s->axis_ids[axis] = define_variable(s, h, 1, &s->dimensions[position]);
        put_text(s, s->axis_ids[axis], "scale",
                 varied->spread == PD_VALUES ? "listed"
                 : varied->logarithmic       ? "log"
                                             : "linear");
        add_word(&axes, name);
    }
    put_built(s, NC_GLOBAL, "grid_axes", &axes);
    if (ensemble->filling != PD_NO_FILLING)
        define_dimension(s, s->rank++, "member", ensemble->per_cell);
    for (size_t which = ensemble->axis_count; which < ensemble->varied_count; which++)
        add_column(s, heading_of_varied(s->study, which, name), PD_FROM_ENSEMBLE, which);
}

static void define_event(pd_schema *s)
{
    const pd_study *study = s->study;
    const pd_study_type *type = study->type;
    add_column(
        s,
        (heading){type->time_variable, type->time_description, study->model->time_unit, NC_DOUBLE},
        PD_FROM_ROW, PD_ROW_EVENT_TIME);
    const int id =
        add_column(s, (heading){type->code_variable, type->code_description, "", NC_SHORT},
                   PD_FROM_ROW, PD_ROW_EVENT_CODE);
    put_flags(s, id, NC_SHORT, "none", study->code_names, study->code_count);

    pd_text arms = {0};
    for (size_t j = 0; j < study->event_count; j++)
        if (study->events[j].is_arm)
            add_word(&arms, study->events[j].name);
    if (arms.length || arms.failed)
        put_built(s, NC_GLOBAL, "counted_arms", &arms);
}

static void define_samples(pd_schema *s)
{
    const pd_study *study = s->study;
    define_dimension(s, s->rank, "time", study->sample_count);
    s->time_id = define_variable(s, (heading){"time", "time", study->model->time_unit, NC_DOUBLE},
                                 1, &s->dimensions[s->rank]);
    for (size_t i = 0; i < study->output_count; i++) {
        const pd_output_plan *output = &study->outputs[i];
        add_column(
            s,
            (heading){output->name, output->description, output->is_angle ? "rad" : "", NC_DOUBLE},
            PD_FROM_SAMPLES, i);
    }
    add_column(s, (heading){"energy_error_history", "H - H(0) - work", "", NC_DOUBLE},
               PD_FROM_SAMPLES, study->output_count);
}

static void define_common(pd_schema *s)
{
    static const char *const other_fates[] = {"time_reached", "cannot_flip", "no_initial_state",
                                              "failed"};
    const heading headings[] = {
        [PD_ROW_STATUS] = {"status", "how the member ended", "", NC_BYTE},
        [PD_ROW_ENERGY_ERROR] = {"energy_error", "largest |H - H(0) - work|", "", NC_DOUBLE},
        [PD_ROW_ENERGY_SCALE] = {"energy_scale", "scale of the energy", "", NC_DOUBLE},
        [PD_ROW_MEAN_STEP] = {"mean_step", "mean step", s->study->model->time_unit, NC_DOUBLE},
        [PD_ROW_ATTEMPTS] = {"attempts", "steps tried", "", NC_BYTE},
    };
    for (size_t i = 0; i < PD_COUNT(headings); i++) {
        const int id = add_column(s, headings[i], PD_FROM_ROW, i);
        if (i == PD_ROW_STATUS)
            put_flags(s, id, NC_BYTE, "ok", other_fates, PD_COUNT(other_fates));
    }
}

static void describe_run(pd_schema *s)
{
    const pd_study *study = s->study;
    const pd_model *model = study->model;
    const pd_integrator *integrator = &study->integrator;
    pd_text text = {0};
    pd_digits identity;
    put_number(s, "format_version", NC_INT, PD_FORMAT_VERSION);
    put_text(s, NC_GLOBAL, "program_version", pd_version());
    put_text(s, NC_GLOBAL, "study_type", study->type->name);
    put_text(s, NC_GLOBAL, "model_name", study->model_name);
    pd_study_print(study, &text);
    put_built(s, NC_GLOBAL, "study", &text);
    put_text(s, NC_GLOBAL, "model", model->text);
    pd_schema_note(s, pd_study_identify(study, &identity) ? NC_NOERR : NC_ENOMEM);
    put_text(s, NC_GLOBAL, "identity", identity.text);

    for (int k = 0; k < model->coordinate_count; k++)
        add_word(&text, pd_name_of(model, PD_COORDINATE, k));
    put_built(s, NC_GLOBAL, "coordinates_of_model", &text);
    pd_definitions_describe(&study->definitions, model, &text);
    put_built(s, NC_GLOBAL, "fixed_values", &text);
    put_number(s, "time_limit", NC_DOUBLE, study->time);
    put_text(s, NC_GLOBAL, "time_unit", model->time_unit);
    put_text(s, NC_GLOBAL, "precision", integrator->single ? "single" : "double");
    put_text(s, NC_GLOBAL, "method", integrator->method);
    put_number(s, "order", NC_INT, 2 * integrator->stages);
    if (integrator->step > 0)
        put_number(s, "given_step", NC_DOUBLE, integrator->step);
    else
        put_number(s, "tolerance", NC_DOUBLE, integrator->tolerance);
}

void pd_schema_define(pd_schema *schema)
{
    describe_run(schema);
    define_ensemble(schema);
    if (schema->study->type->time_variable)
        define_event(schema);
    if (schema->study->sample_count)
        define_samples(schema);
    define_common(schema);
}

double pd_result_bytes(const pd_study *study)
{
    enum { HEADER = 16 << 10, COMMON = 3 * 8 + 2, EVENT = 8 + 2 };
    const pd_ensemble *ensemble = &study->ensemble;
    const size_t doubles =
        ensemble->varied_count - ensemble->axis_count + pd_row_size(study) - PD_ROW_HEAD;
    const size_t each =
        COMMON + (study->type->time_variable ? EVENT : 0U) + doubles * sizeof(double);
    double bytes =
        HEADER + (double)ensemble->count * (double)each + 8 * (double)study->sample_count;
    for (size_t axis = 0; axis < ensemble->axis_count; axis++)
        bytes += 8 * (double)ensemble->varied[axis].count;
    return bytes;
}
