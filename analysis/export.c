/* A result as CSV: one row for each member, or for each of its samples, in the file's order. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/data/result.h"
#include "input/fields.h"

typedef struct {
    const char *name;
    pd_variable *variable; /* NULL where the index is itself the value */
    size_t repeats, count; /* row r shows the value of index r / repeats % count */
    double value;          /* the latest, which often comes again */
    pd_digits digits;
} column;

typedef struct {
    pd_result *result;
    size_t rows_per_member;
    column *columns;
    size_t column_count;
} table;

static bool is_data(const pd_variable *variable)
{
    const pd_result *result = variable->result;
    for (size_t i = 0; i < result->axis_count; i++)
        if (variable == result->axes[i])
            return false;
    return variable != result->time && strcmp(variable->name, "member") != 0 &&
           !pd_variable_is_initial(variable) &&
           (pd_variable_has_shape(variable, PD_PER_MEMBER) ||
            pd_variable_has_shape(variable, PD_PER_SAMPLE));
}

static bool is_in_every_study(const pd_variable *variable)
{
    static const char *const names[] = {"status", "energy_error", "energy_scale", "mean_step",
                                        "attempts"};
    for (size_t i = 0; i < PD_COUNT(names); i++)
        if (strcmp(variable->name, names[i]) == 0)
            return true;
    return false;
}

/* Lists the study's own variables, then the others, and returns how many there are. */
static size_t list_data(const pd_result *result, const char **names)
{
    size_t count = 0;
    for (int common = 0; common <= 1; common++)
        for (size_t i = 0; i < result->variable_count; i++)
            if (is_data(&result->variables[i]) &&
                is_in_every_study(&result->variables[i]) == common)
                names[count++] = result->variables[i].name;
    return count;
}

static bool has_column(const table *self, const char *name)
{
    for (size_t i = 0; i < self->column_count; i++)
        if (strcmp(self->columns[i].name, name) == 0)
            return true;
    return false;
}

static void add_column(table *self, const char *name, pd_variable *variable, size_t repeats)
{
    const size_t count = variable ? variable->count : self->result->members_per_cell;
    self->columns[self->column_count++] = (column){name, variable, repeats, count, 0, {"0"}};
}

static void add_coordinates(table *self, bool over_time)
{
    pd_result *result = self->result;
    size_t repeats = self->rows_per_member * result->members_per_cell;
    for (size_t i = 0; i < result->axis_count; i++) {
        add_column(self, result->axes[i]->name, result->axes[i], repeats);
        repeats *= result->axes[i]->count;
    }
    if (result->has_member_dimension)
        add_column(self, "member", NULL, self->rows_per_member);
    for (size_t i = 0; i < result->variable_count; i++) {
        pd_variable *variable = &result->variables[i];
        if (pd_variable_is_initial(variable))
            add_column(self, variable->name, variable, self->rows_per_member);
    }
    if (over_time)
        add_column(self, "time", result->time, 1);
}

static bool needs_time(const pd_result *result, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const pd_variable *variable = pd_result_find(result, names[i]);
        if (variable &&
            (variable == result->time || pd_variable_has_shape(variable, PD_PER_SAMPLE)))
            return true;
    }
    return false;
}

static pd_status choose_columns(table *self, const char *const *names, size_t count,
                                pd_error *error)
{
    pd_result *result = self->result;
    const char **known =
        (const char **)pd_result_take(result, result->variable_count, sizeof *known);
    self->columns = pd_result_take(result, result->variable_count + 2, sizeof *self->columns);
    if (!known || !self->columns)
        return pd_out_of_memory(error);
    const size_t known_count = list_data(result, known);
    if (count == 0) {
        names = known;
        count = known_count;
    }

    const bool over_time = needs_time(result, names, count);
    self->rows_per_member = over_time ? result->time->count : 1;
    add_coordinates(self, over_time);
    for (size_t i = 0; i < count; i++) {
        if (has_column(self, names[i]))
            continue;
        pd_variable *variable = pd_result_find(result, names[i]);
        if (!variable || !is_data(variable))
            return pd_fail(error, PD_BAD_INPUT, "%s has no variable '%s'; %s", result->path.text,
                           names[i], pd_suggest(names[i], known, known_count).text);
        add_column(self, variable->name, variable,
                   pd_variable_has_shape(variable, PD_PER_SAMPLE) ? 1 : self->rows_per_member);
    }
    return PD_OK;
}

static void add_name(pd_text *text, const char *name)
{
    const char *quote = strpbrk(name, ",\"\r\n") ? "\"" : "";
    pd_text_add(text, quote);
    for (const char *at = name; *at; at++)
        pd_text_print(text, "%s%c", *at == '"' ? "\"" : "", *at);
    pd_text_add(text, quote);
}

static const char *digits_in(column *cells, size_t row)
{
    const size_t index = row / cells->repeats % cells->count;
    const double value = cells->variable ? pd_value(cells->variable, index) : (double)index;
    if (value != cells->value || !signbit(value) != !signbit(cells->value)) {
        cells->value = value;
        cells->digits = pd_number(value);
    }
    return cells->digits.text;
}

/* Empties `text` into `out`, unless it holds a value that could not be read. */
static pd_status hand_over(const table *self, pd_text *text, FILE *out, pd_error *error)
{
    PD_TRY(pd_result_check(self->result, error));
    if (text->failed)
        return pd_out_of_memory(error);
    if (fwrite(pd_text_string(text), 1, text->length, out) != text->length || fflush(out) != 0)
        return pd_fail(error, PD_FAILED, "cannot write the table: %s", strerror(errno));
    text->length = 0;
    return PD_OK;
}

static pd_status write_rows(const table *self, pd_text *text, FILE *out, pd_error *error)
{
    enum { BATCH_BYTES = 1 << 16 };
    const size_t last = self->column_count - 1;
    for (size_t i = 0; i <= last; i++) {
        add_name(text, self->columns[i].name);
        pd_text_add(text, i < last ? "," : "\n");
    }
    for (size_t row = 0; row < self->result->member_count * self->rows_per_member; row++) {
        for (size_t i = 0; i <= last; i++) {
            pd_text_add(text, digits_in(&self->columns[i], row));
            pd_text_add(text, i < last ? "," : "\n");
        }
        if (text->length >= BATCH_BYTES)
            PD_TRY(hand_over(self, text, out, error));
    }
    return hand_over(self, text, out, error);
}

pd_status pd_export(const char *folder, const char *const *variables, size_t count, FILE *out,
                    pd_error *error)
{
    pd_result result;
    table self = {.result = &result};
    pd_text text = {0};
    pd_status status = pd_result_open(&result, folder, error);
    if (status == PD_OK)
        status = choose_columns(&self, variables, count, error);
    if (status == PD_OK)
        status = write_rows(&self, &text, out, error);
    pd_text_free(&text);
    pd_result_close(&result);
    return status;
}
