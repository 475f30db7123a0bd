/* A result's description. */
#include "result/result.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/utf8.h"

const char pd_no_memory[] = "out of memory";

bool pd_result_set_problem(pd_result *result, const char *problem)
{
    const char *none = NULL;
    if (problem)
        atomic_compare_exchange_strong(&result->problem, &none, problem);
    return !problem;
}

void pd_result_note_damage(pd_result *result, const char *what, const char *name)
{
    pthread_mutex_lock(&result->lock);
    if (!result->problem) {
        snprintf(result->damaged_part, sizeof result->damaged_part, "%s '%s'", what, name);
        pd_result_set_problem(result, result->damaged_part);
    }
    pthread_mutex_unlock(&result->lock);
}

pd_status pd_result_check(const pd_result *result, pd_error *error)
{
    const char *problem = result->problem;
    if (!problem)
        return PD_OK;
    if (problem == pd_no_memory)
        return pd_out_of_memory(error);
    if (problem == result->damaged_part)
        return pd_fail(error, PD_BAD_INPUT,
                       "%s is damaged or was edited: the %s does not match its checksum; restore "
                       "the file from a copy, or run the study again with --overwrite",
                       result->path.text, problem);
    if (result->is_new)
        return pd_fail(error, PD_FAILED, "cannot write the result in %s: %s",
                       pd_path_beside(result->path.text, "").text, problem);
    return pd_fail(error, PD_BAD_INPUT,
                   "%s is damaged or is no result (%s); run the study again with --overwrite",
                   result->path.text, problem);
}

void *pd_result_alloc(pd_result *result, size_t count, size_t size)
{
    pthread_mutex_lock(&result->lock);
    void *room = pd_arena_take(&result->arena, count, size);
    pthread_mutex_unlock(&result->lock);
    pd_result_set_problem(result, room ? NULL : pd_no_memory);
    return room;
}

const char *pd_result_copy_text(pd_result *result, const char *text)
{
    const size_t size = text ? strlen(text) + 1 : 0;
    char *copy = size > 1 ? pd_result_alloc(result, size, 1) : NULL;
    if (copy)
        pd_utf8_repair(memcpy(copy, text, size));
    return copy ? copy : "";
}

const char **pd_result_words(pd_result *result, const char *text, size_t *count)
{
    const char **words =
        (const char **)pd_result_alloc(result, strlen(text) / 2 + 1, sizeof *words);
    char *copy = (char *)pd_result_copy_text(result, text), *rest = NULL;
    *count = 0;
    if (words && copy[0])
        for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
            words[(*count)++] = word;
    return words;
}

/* ---- Making one ---- */

void pd_result_init(pd_result *result, size_t room)
{
    *result =
        (pd_result){.path = {"the result"}, .is_new = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    result->dimensions = pd_result_alloc(result, room, sizeof *result->dimensions);
    result->variables = pd_result_alloc(result, room, sizeof *result->variables);
    result->room = result->problem ? 0 : room;
}

void pd_result_close_file(pd_result *result)
{
    if (result->file)
        result->file->close(result);
    result->file = NULL;
}

void pd_result_close(pd_result *result)
{
    pd_result_close_file(result);
    pd_arena_free(&result->arena);
}

static void set_attribute(pd_result *result, pd_attribute attribute)
{
    pd_attribute **place = &result->attributes;
    while (*place && strcmp((*place)->name, attribute.name) != 0)
        place = &(*place)->next;
    attribute.name = pd_result_copy_text(result, attribute.name);
    attribute.next = *place ? (*place)->next : NULL;
    if (*place || (*place = pd_result_alloc(result, 1, sizeof **place)))
        **place = attribute;
}

void pd_result_set_text(pd_result *result, const char *name, const char *text)
{
    set_attribute(
        result, (pd_attribute){NULL, name, pd_result_copy_text(result, text), .type = PD_AS_TEXT});
}

void pd_result_set_numbers(pd_result *result, const char *name, pd_value_type type,
                           const double *numbers, size_t count)
{
    double *copy = pd_result_alloc(result, count, sizeof *copy);
    if (copy)
        set_attribute(result, (pd_attribute){NULL, name, NULL, type, count,
                                             memcpy(copy, numbers, count * sizeof *copy)});
}

int pd_result_add_dimension(pd_result *result, const char *name, size_t length)
{
    if (result->problem)
        return 0;
    assert(result->dimension_count < result->room);
    result->dimensions[result->dimension_count] =
        (pd_dimension){pd_result_copy_text(result, name), length};
    return (int)result->dimension_count++;
}

pd_variable *pd_result_add(pd_result *result, pd_variable variable)
{
    const char **code_names =
        (const char **)pd_result_alloc(result, variable.code_count, sizeof *code_names);
    pd_value_cache **caches =
        (pd_value_cache **)pd_result_alloc(result, PD_MOST_THREADS, sizeof(pd_value_cache *));
    if (result->problem)
        return NULL;
    assert(result->variable_count < result->room);
    pd_variable *added = &result->variables[result->variable_count++];
    *added = (pd_variable){pd_result_copy_text(result, variable.name),
                           pd_result_copy_text(result, variable.long_name),
                           pd_result_copy_text(result, variable.units),
                           pd_result_copy_text(result, variable.scale),
                           variable.type,
                           variable.code_count,
                           code_names,
                           variable.rank,
                           .is_temporary = variable.is_temporary,
                           .result = result,
                           .count = 1,
                           .file = -1,
                           .id = -1,
                           .caches = caches};
    for (size_t i = 0; i < variable.code_count; i++)
        code_names[i] = pd_result_copy_text(result, variable.code_names[i]);
    for (int i = 0; i < variable.rank; i++) {
        const pd_dimension *dimension = &result->dimensions[variable.dimensions[i]];
        added->dimensions[i] = variable.dimensions[i];
        added->dimension_names[i] = dimension->name;
        added->lengths[i] = dimension->length;
        if (__builtin_mul_overflow(added->count, dimension->length, &added->count))
            pd_result_set_problem(result, "a variable is too large");
    }
    return result->problem ? NULL : added;
}

int pd_result_add_coordinate(pd_result *result, const char *name, const char *long_name,
                             const double *values, size_t count)
{
    const int dimension = pd_result_add_dimension(result, name, count);
    pd_variable_write(
        pd_result_add(result, (pd_variable){name, long_name, .rank = 1, .dimensions = {dimension}}),
        0, count, values);
    return dimension;
}

void pd_result_allocate_values(pd_result *result)
{
    if (result->file && !result->problem)
        result->file->place(result);
    for (pd_variable *at = result->variables; at < result->variables + result->variable_count; at++)
        if (!at->memory && at->file < 0 && !result->problem)
            at->memory = pd_result_alloc(result, at->count, pd_value_bytes(at->type));
}

void pd_result_drop_temporaries(pd_result *result)
{
    size_t kept = 0;
    for (size_t i = 0; i < result->variable_count; i++)
        if (!result->variables[i].is_temporary)
            result->variables[kept++] = result->variables[i];
    result->variable_count = kept;
}

/* ---- Looking things up ---- */

const pd_attribute *pd_result_attribute(const pd_result *result, const char *name)
{
    const pd_attribute *attribute = result->attributes;
    while (attribute && strcmp(attribute->name, name) != 0)
        attribute = attribute->next;
    return attribute;
}

const char *pd_result_text(const pd_result *result, const char *name)
{
    const pd_attribute *attribute = pd_result_attribute(result, name);
    return attribute && attribute->text ? attribute->text : "";
}

double pd_result_number(const pd_result *result, const char *name)
{
    const pd_attribute *attribute = pd_result_attribute(result, name);
    return attribute && attribute->count == 1 ? attribute->numbers[0] : NAN;
}

int pd_result_find_dimension(const pd_result *result, const char *name)
{
    for (size_t i = 0; i < result->dimension_count; i++)
        if (strcmp(result->dimensions[i].name, name) == 0)
            return (int)i;
    return -1;
}

pd_variable *pd_result_find(const pd_result *result, const char *name)
{
    for (size_t i = 0; i < result->variable_count; i++)
        if (strcmp(result->variables[i].name, name) == 0)
            return &result->variables[i];
    return NULL;
}

bool pd_result_omits(const pd_result *result, const char *name)
{
    for (const char *word = pd_result_text(result, "omitted"); *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        if (length == strlen(name) && strncmp(word, name, length) == 0)
            return true;
        word += length;
    }
    return false;
}

/* ---- What it must hold ---- */

pd_status pd_result_refuse(const pd_result *result, const char *what, const char *name,
                           pd_error *error)
{
    PD_TRY(pd_result_check(result, error));
    if (pd_result_omits(result, name))
        return pd_fail(error, PD_NOT_KEPT, "%s lacks '%s', which the study's 'keep' left out",
                       result->path.text, name);
    return pd_fail(error, PD_BAD_INPUT,
                   "%s is not a result as pendula writes it: the %s '%s' is missing or malformed; "
                   "give a folder that `pendula run` wrote",
                   result->path.text, what, name);
}

static pd_status read_attributes(pd_result *result, pd_error *error)
{
    const double version = pd_result_number(result, "format_version");
    if (version > PD_RESULT_FORMAT)
        return pd_fail(error, PD_BAD_INPUT,
                       "%s has format version %s, and this release reads only version %d; "
                       "use a newer pendula",
                       result->path.text, pd_number(version).text, PD_RESULT_FORMAT);
    if (version != PD_RESULT_FORMAT)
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

pd_status pd_result_interpret(pd_result *result, pd_error *error)
{
    PD_TRY(read_attributes(result, error));
    PD_TRY(pd_result_check(result, error));
    return read_ensemble(result, error);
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
