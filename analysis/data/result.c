#include "analysis/data/result.h"

#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/data/box.h"
#include "analysis/data/netcdf_path.h"
#include "analysis/data/utf8.h"

enum { FORMAT_VERSION = 1, NOT_OPEN = -1 };

bool pd_result_note(pd_result *result, int code)
{
    if (result->problem == NC_NOERR)
        result->problem = code;
    return code == NC_NOERR;
}

void *pd_result_take(pd_result *result, size_t count, size_t size)
{
    void *room = pd_arena_take(&result->arena, count, size);
    pd_result_note(result, room ? NC_NOERR : NC_ENOMEM);
    return room;
}

static char *keep(pd_result *result, const char *text)
{
    char *copy = pd_arena_copy(&result->arena, text, strlen(text));
    if (copy)
        pd_utf8_repair(copy);
    pd_result_note(result, copy ? NC_NOERR : NC_ENOMEM);
    return copy;
}

pd_status pd_result_check(const pd_result *result, pd_error *error)
{
    if (result->problem == NC_NOERR)
        return PD_OK;
    if (result->problem == NC_ENOMEM)
        return pd_out_of_memory(error);
    if (result->is_writable)
        return pd_fail(error, PD_FAILED, "cannot add the statistics to %s: %s; is the disk full?",
                       result->path.text, nc_strerror(result->problem));
    return pd_fail(error, PD_BAD_INPUT,
                   "%s is damaged or is no result (%s); run the study again with --overwrite",
                   result->path.text, nc_strerror(result->problem));
}

pd_status pd_result_refuse(const pd_result *result, const char *what, const char *name,
                           pd_error *error)
{
    PD_TRY(pd_result_check(result, error));
    return pd_fail(error, PD_BAD_INPUT,
                   "%s is not a result as pendula writes it: the %s '%s' is missing or malformed; "
                   "give a folder that `pendula run` wrote",
                   result->path.text, what, name);
}

/* ---- Attributes ---- */

/* Programs that save a result again may turn its character attributes into strings. */
static const char *text_attribute(pd_result *result, int owner, const char *name)
{
    nc_type type = NC_NAT;
    size_t length = 0;
    char *text = NULL, *string = NULL;
    if (nc_inq_att(result->file, owner, name, &type, &length) != NC_NOERR || length == 0)
        return "";
    if (type == NC_CHAR) {
        text = pd_result_take(result, length + 1, 1);
        if (text && pd_result_note(result, nc_get_att_text(result->file, owner, name, text)))
            pd_utf8_repair(text);
    } else if (type == NC_STRING && length == 1 &&
               pd_result_note(result, nc_get_att_string(result->file, owner, name, &string))) {
        text = keep(result, string ? string : "");
        nc_free_string(1, &string);
    }
    return text ? text : "";
}

const char *pd_result_text(pd_result *result, const char *name)
{
    return text_attribute(result, NC_GLOBAL, name);
}

double pd_result_number(const pd_result *result, const char *name)
{
    size_t length = 0;
    double value = NAN;
    const bool found = nc_inq_attlen(result->file, NC_GLOBAL, name, &length) == NC_NOERR &&
                       length == 1 &&
                       nc_get_att_double(result->file, NC_GLOBAL, name, &value) == NC_NOERR;
    return found ? value : NAN;
}

const char **pd_result_words(pd_result *result, const char *text, size_t *count)
{
    const char **words = (const char **)pd_result_take(result, strlen(text) / 2 + 1, sizeof *words);
    char *copy = keep(result, text), *rest = NULL;
    *count = 0;
    if (words && copy)
        for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
            words[(*count)++] = word;
    return words;
}

static pd_status read_attributes(pd_result *result, pd_error *error)
{
    const double version = pd_result_number(result, "format_version");
    if (version > FORMAT_VERSION)
        return pd_fail(error, PD_BAD_INPUT,
                       "%s has format version %s, and this release reads only version %d; "
                       "use a newer pendula",
                       result->path.text, pd_number(version).text, FORMAT_VERSION);
    if (version != FORMAT_VERSION)
        return pd_result_refuse(result, "attribute", "format_version", error);

    result->study = pd_result_text(result, "study");
    result->study_type = pd_result_text(result, "study_type");
    result->model_name = pd_result_text(result, "model_name");
    result->coordinates = pd_result_text(result, "coordinates_of_model");
    result->fixed_values = pd_result_text(result, "fixed_values");
    result->counted_arms = pd_result_text(result, "counted_arms");
    result->time_unit = pd_result_text(result, "time_unit");
    result->precision = pd_result_text(result, "precision");
    result->method = pd_result_text(result, "method");
    result->identity = pd_result_text(result, "identity");
    result->time_limit = pd_result_number(result, "time_limit");
    result->order = pd_result_number(result, "order");
    result->tolerance = pd_result_number(result, "tolerance");
    result->given_step = pd_result_number(result, "given_step");
    if (!result->study_type[0])
        return pd_result_refuse(result, "attribute", "study_type", error);
    if (!(result->time_limit > 0 && isfinite(result->time_limit)))
        return pd_result_refuse(result, "attribute", "time_limit", error);
    return PD_OK;
}

/* ---- Variables ---- */

/* Leaves the variable without codes unless they are 0, 1, 2, ..., each with a name. */
static void read_codes(pd_result *result, pd_variable *variable)
{
    size_t name_count = 0, count = 0;
    variable->code_names =
        pd_result_words(result, text_attribute(result, variable->id, "flag_meanings"), &name_count);
    if (nc_inq_attlen(result->file, variable->id, "flag_values", &count) != NC_NOERR ||
        count != name_count)
        return;
    double *codes = pd_result_take(result, count, sizeof *codes);
    if (!codes || nc_get_att_double(result->file, variable->id, "flag_values", codes) != NC_NOERR)
        return;
    for (size_t i = 0; i < count; i++)
        if (codes[i] != (double)i)
            return;
    variable->code_count = count;
}

static void describe_variable(pd_result *result, int id, pd_variable *variable)
{
    char name[NC_MAX_NAME + 1] = "";
    nc_type type = NC_NAT;
    int rank = 0;
    *variable = (pd_variable){.result = result, .id = id, .count = 1};
    if (!pd_result_note(result, nc_inq_var(result->file, id, name, &type, &rank, NULL, NULL)) ||
        !pd_result_note(result, rank <= PD_RESULT_MAX_RANK ? NC_NOERR : NC_EMAXDIMS) ||
        !pd_result_note(result, nc_inq_vardimid(result->file, id, variable->dimensions)))
        return;
    variable->name = keep(result, name);
    variable->holds_text = type == NC_STRING;
    variable->rank = rank;
    for (int i = 0; i < rank; i++) {
        size_t *length = &variable->lengths[i];
        pd_result_note(result, nc_inq_dim(result->file, variable->dimensions[i], name, length));
        variable->dimension_names[i] = keep(result, name);
        if (__builtin_mul_overflow(variable->count, *length, &variable->count))
            pd_result_note(result, NC_EVARSIZE);
    }
    variable->long_name = text_attribute(result, id, "long_name");
    variable->units = text_attribute(result, id, "units");
    variable->scale = text_attribute(result, id, "scale");
    read_codes(result, variable);
}

static pd_status read_variables(pd_result *result, pd_error *error)
{
    int count = 0;
    pd_result_note(result, nc_inq_nvars(result->file, &count));
    result->variables = pd_result_take(result, (size_t)count, sizeof *result->variables);
    for (int id = 0; result->variables && id < count; id++)
        describe_variable(result, id, &result->variables[result->variable_count++]);
    return pd_result_check(result, error);
}

pd_variable *pd_result_find(const pd_result *result, const char *name)
{
    for (size_t i = 0; i < result->variable_count; i++)
        if (strcmp(result->variables[i].name, name) == 0)
            return &result->variables[i];
    return NULL;
}

/* `status` has exactly the ensemble's dimensions. */
static pd_status read_ensemble(pd_result *result, pd_error *error)
{
    size_t axis_count = 0;
    const char **names = pd_result_words(result, pd_result_text(result, "grid_axes"), &axis_count);
    if (axis_count > PD_RESULT_MAX_AXES)
        return pd_result_refuse(result, "attribute", "grid_axes", error);
    pd_variable *status = result->status = pd_result_find(result, "status");
    if (!status || status->count == 0 || status->code_count == 0 ||
        (size_t)status->rank < axis_count || (size_t)status->rank > axis_count + 1)
        return pd_result_refuse(result, "variable", "status", error);

    for (size_t i = 0; i < axis_count; i++) {
        pd_variable *axis = result->axes[i] = pd_result_find(result, names[i]);
        if (!axis || axis->rank != 1 ||
            axis->dimensions[0] != status->dimensions[axis_count - 1 - i])
            return pd_result_refuse(result, "axis", names[i], error);
    }
    result->axis_count = axis_count;
    result->has_member_dimension = (size_t)status->rank > axis_count;
    result->members_per_cell = result->has_member_dimension ? status->lengths[axis_count] : 1;
    result->member_count = status->count;
    result->cell_count = result->member_count / result->members_per_cell;

    pd_variable *time = pd_result_find(result, "time");
    result->time = time && time->rank == 1 && time->count > 0 ? time : NULL;
    return pd_result_check(result, error);
}

static bool has_shape(const pd_variable *variable, pd_shape shape)
{
    const pd_variable *status = variable->result->status, *time = variable->result->time;
    if (memcmp(variable->dimensions, status->dimensions, (size_t)status->rank * sizeof(int)) != 0)
        return false;
    if (shape != PD_PER_SAMPLE)
        return variable->rank == status->rank &&
               (shape == PD_PER_MEMBER || variable->code_count > 0);
    return time && variable->rank == status->rank + 1 &&
           variable->dimensions[status->rank] == time->dimensions[0];
}

pd_status pd_result_require(const pd_result *result, const char *name, pd_shape shape,
                            pd_variable **variable, pd_error *error)
{
    *variable = pd_result_find(result, name);
    if (*variable && has_shape(*variable, shape))
        return PD_OK;
    return pd_result_refuse(result, "variable", name, error);
}

static bool is_over(const pd_variable *variable, const char *dimensions)
{
    const pd_variable *status = variable->result->status;
    int matched = 0;
    for (const char *word = dimensions; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        for (int i = 0; i < (*word == '*' ? status->rank : 1); i++, matched++) {
            if (matched == variable->rank)
                return false;
            const char *name = variable->dimension_names[matched];
            if (*word == '*' ? variable->dimensions[matched] != status->dimensions[i]
                             : strlen(name) != length || strncmp(name, word, length) != 0)
                return false;
        }
        word += length;
    }
    return matched == variable->rank;
}

pd_status pd_result_require_over(const pd_result *result, const char *name, const char *dimensions,
                                 pd_variable **variable, pd_error *error)
{
    *variable = pd_result_find(result, name);
    if (*variable && (*variable)->count > 0 && is_over(*variable, dimensions))
        return PD_OK;
    return pd_result_refuse(result, "variable", name, error);
}

const char *pd_varied_name(const pd_variable *variable)
{
    const size_t prefix = strlen(PD_INITIAL_PREFIX);
    return variable->name + (strncmp(variable->name, PD_INITIAL_PREFIX, prefix) == 0 ? prefix : 0);
}

bool pd_variable_is_initial(const pd_variable *variable)
{
    return variable->result->has_member_dimension && has_shape(variable, PD_PER_MEMBER) &&
           pd_varied_name(variable) != variable->name;
}

/* ---- Opening ---- */

static pd_status open_file(pd_result *result, pd_path path, int mode, pd_error *error)
{
    *result = (pd_result){.path = path, .file = NOT_OPEN, .is_writable = mode == NC_WRITE};
    struct stat found;
    if (stat(path.text, &found) != 0)
        return pd_fail(error, PD_BAD_INPUT, "cannot read %s: %s; give the folder of a finished run",
                       result->path.text, strerror(errno));
    int file = NOT_OPEN;
    const int code = S_ISREG(found.st_mode) ? pd_netcdf_open(path.text, mode, &file) : NC_ENOTNC;
    if (code > 0) /* an errno value */
        return pd_fail(error, PD_BAD_INPUT, "cannot read %s: %s", result->path.text,
                       strerror(code));
    if (pd_result_note(result, code))
        result->file = file;
    PD_TRY(pd_result_check(result, error));
    PD_TRY(read_attributes(result, error));
    PD_TRY(read_variables(result, error));
    return read_ensemble(result, error);
}

pd_status pd_result_open(pd_result *result, const char *folder, pd_error *error)
{
    return open_file(result, pd_path_join(folder, "result.nc"), NC_NOWRITE, error);
}

pd_status pd_result_open_to_add(pd_result *result, const char *path, pd_error *error)
{
    return open_file(result, pd_path_join("", path), NC_WRITE, error);
}

void pd_result_close(pd_result *result)
{
    if (result->file != NOT_OPEN)
        pd_result_note(result, nc_close(result->file));
    pd_arena_free(&result->arena);
}

/* ---- Values ---- */

const char **pd_variable_texts(pd_variable *variable)
{
    pd_result *result = variable->result;
    char **strings = (char **)pd_result_take(result, variable->count, sizeof *strings);
    const char **texts = (const char **)pd_result_take(result, variable->count, sizeof *texts);
    if (!strings || !texts ||
        !pd_result_note(result, nc_get_var_string(result->file, variable->id, strings)))
        return NULL;
    for (size_t i = 0; i < variable->count; i++)
        texts[i] = keep(result, strings[i] ? strings[i] : "");
    nc_free_string(variable->count, strings);
    return result->problem ? NULL : texts;
}

double *pd_variable_values(pd_variable *variable)
{
    double *values = pd_result_take(variable->result, variable->count, sizeof *values);
    for (size_t i = 0; values && i < variable->count; i++)
        values[i] = pd_value(variable, i);
    return values;
}

size_t pd_count_code(pd_variable *codes, size_t first, size_t count, size_t code)
{
    size_t found = 0;
    for (size_t i = first; i < first + count; i++)
        found += pd_value(codes, i) == (double)code;
    return found;
}

size_t pd_count_fate(const pd_result *result, pd_fate fate)
{
    size_t found = 0;
    for (size_t member = 0; member < result->member_count; member++)
        found += pd_member_fate(result, member) == fate;
    return found;
}

size_t pd_count_started(const pd_result *result)
{
    return result->member_count - pd_count_fate(result, PD_FATE_NO_INITIAL_STATE);
}

size_t pd_count_samples(pd_variable *variable, size_t member)
{
    const size_t room = variable->count / variable->result->member_count;
    size_t count = 0;
    while (count < room && !isnan(pd_value(variable, member * room + count)))
        count++;
    return count;
}

static size_t block_length(size_t left)
{
    return left < PD_BLOCK_LENGTH ? left : PD_BLOCK_LENGTH;
}

double pd_value_fetch(pd_variable *variable, size_t index)
{
    pd_result *result = variable->result;
    if (result->problem || !pd_result_note(result, index < variable->count ? NC_NOERR : NC_EEDGE))
        return NAN;
    const size_t slot = index / PD_BLOCK_LENGTH % 2, first = index - index % PD_BLOCK_LENGTH;
    const size_t count = block_length(variable->count - first);
    if (!variable->blocks[slot].values)
        variable->blocks[slot].values =
            pd_result_take(result, block_length(variable->count), sizeof(double));
    double *values = variable->blocks[slot].values;
    if (!values)
        return NAN;

    variable->blocks[slot].count = 0;
    for (size_t done = 0; done < count;) {
        const pd_value_box box = pd_next_box(variable, first + done, count - done);
        if (!pd_result_note(result, nc_get_vara_double(result->file, variable->id, box.corner,
                                                       box.sides, values + done)))
            return NAN;
        done += box.size;
    }
    variable->blocks[slot].first = first;
    variable->blocks[slot].count = count;
    return values[index - first];
}
