/* Exports a result as CSV. There is a row for each combination of indices of the chosen variables'
 * dimensions, in the file's order. A short last dimension, such as that of a spectrum, is spread
 * over columns instead, and so are both of the Jacobian's. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/drawing/label.h"
#include "input/fields.h"

/* The dimensions that rows can run over, slowest first. The ensemble's are the grid's axes and then
 * the member within a cell. Periodic orbits take the place of integrators. */
enum {
    INTEGRATOR,
    FIRST_OF_ENSEMBLE,
    SAMPLE = FIRST_OF_ENSEMBLE + PD_RESULT_MAX_AXES + 1,
    ROW_AXES
};
enum { NO_AXIS = -1 };

typedef struct {
    pd_label name;
    pd_variable *variable; /* NULL where the index is itself the value */
    const char **texts;    /* NULL for numbers */
    size_t first, strides[ROW_AXES];
    double value; /* the previous value, cached with its digits since values often repeat */
    pd_digits digits;
} csv_column;

typedef struct {
    pd_result *result;
    const char *dimensions[ROW_AXES]; /* NULL for an axis that the table does not use */
    size_t lengths[ROW_AXES];
    const pd_variable *sampled; /* the first variable with a dimension at SAMPLE */
    csv_column *columns;
    size_t column_count;
} csv_table;

/* ---- The rows ---- */

static int axis_of(const pd_variable *variable, int dimension)
{
    static const char *const samples[] = {"time",    "crossing",       "impact",
                                          "release", "path_phase",     "point",
                                          "change",  "manifold_point", NULL};
    const pd_variable *status = variable->result->status;
    for (int i = 0; i < status->rank; i++)
        if (variable->dimensions[dimension] == status->dimensions[i])
            return FIRST_OF_ENSEMBLE + i;
    const char *name = variable->dimension_names[dimension];
    if (strcmp(name, "integrator") == 0 || strcmp(name, "orbit") == 0)
        return INTEGRATOR;
    return pd_keyword_among(name, samples) ? SAMPLE : NO_AXIS;
}

/* How many of the variable's last dimensions are spread over columns. */
static int spread_rank(const pd_variable *variable)
{
    const int rank = variable->rank;
    if (rank == 0 || axis_of(variable, rank - 1) != NO_AXIS)
        return 0;
    return rank > 1 && axis_of(variable, rank - 2) == NO_AXIS &&
                   strcmp(variable->name, "jacobian") == 0
               ? 2
               : 1;
}

/* Whether the variable identifies a row (a grid value, a time or an initial value). */
static bool is_coordinate(const pd_variable *variable)
{
    return pd_variable_is_initial(variable) ||
           (variable->rank == 1 && strcmp(variable->name, variable->dimension_names[0]) == 0);
}

static bool fits_a_table(const pd_variable *variable)
{
    for (int i = 0; i < variable->rank - spread_rank(variable); i++)
        if (axis_of(variable, i) == NO_AXIS)
            return false;
    return !(is_coordinate(variable) && spread_rank(variable));
}

/* Whether the variable has all the dimensions of the ensemble. */
static bool is_of_members(const pd_variable *variable)
{
    int count = 0;
    for (int i = 0; i < variable->rank; i++)
        count += axis_of(variable, i) >= FIRST_OF_ENSEMBLE && axis_of(variable, i) < SAMPLE;
    return count == variable->result->status->rank;
}

static const char *samples_of(const pd_variable *variable)
{
    for (int i = 0; i < variable->rank; i++)
        if (axis_of(variable, i) == SAMPLE)
            return variable->dimension_names[i];
    return NULL;
}

/* A table has at most one kind of sample: times, crossings, impacts or releases. */
static bool suits_samples(const csv_table *self, const pd_variable *variable)
{
    const char *samples = samples_of(variable);
    return !samples || !self->sampled || strcmp(samples, self->dimensions[SAMPLE]) == 0;
}

static void add_dimensions(csv_table *self, const pd_variable *variable)
{
    for (int i = 0; i < variable->rank - spread_rank(variable); i++) {
        self->dimensions[axis_of(variable, i)] = variable->dimension_names[i];
        self->lengths[axis_of(variable, i)] = variable->lengths[i];
    }
    if (!self->sampled && samples_of(variable))
        self->sampled = variable;
}

/* ---- The variables ---- */

typedef struct {
    pd_variable **at;
    size_t count;
} variable_list;

static void choose(csv_table *self, pd_variable *variable, variable_list *chosen)
{
    add_dimensions(self, variable);
    if (is_coordinate(variable)) {
        if (!pd_result_find(self->result, "guess_orbit"))
            add_dimensions(self, self->result->status);
        return;
    }
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->at[i] == variable)
            return;
    chosen->at[chosen->count++] = variable;
}

static bool is_in_every_study(const pd_variable *variable)
{
    static const char *const names[] = {
        "status", "failure", "energy_error", "energy_scale", "mean_step", "attempts", NULL};
    static const char *const steppings[] = {PD_STEPPING_NAME, PD_OTHER_STEPPING_NAME, NULL};
    return pd_keyword_among(variable->name, names) ||
           (variable->code_count > 0 && pd_keyword_among(variable->name, steppings));
}

/* The default choice: the table of any periodic orbits. Otherwise every per-member variable, with
 * the study's own before the common ones. */
static void choose_usual(csv_table *self, variable_list *chosen)
{
    const pd_result *result = self->result;
    const int orbits =
        pd_result_find(result, "guess_orbit") ? pd_result_find_dimension(result, "orbit") : -1;
    for (pd_variable *at = result->variables; at < result->variables + result->variable_count; at++)
        if (at->rank - spread_rank(at) == 1 && at->dimensions[0] == orbits)
            choose(self, at, chosen);
    if (orbits >= 0)
        return;
    if (result->time)
        add_dimensions(self, result->time);
    for (int common = 0; common <= 1; common++)
        for (pd_variable *at = result->variables; at < result->variables + result->variable_count;
             at++)
            if (fits_a_table(at) && !is_coordinate(at) && is_of_members(at) &&
                suits_samples(self, at) && is_in_every_study(at) == common)
                choose(self, at, chosen);
}

static pd_status report_unknown_name(pd_result *result, const char *name, pd_error *error)
{
    if (pd_result_refuse(result, "variable", name, error) == PD_NOT_KEPT)
        return PD_BAD_INPUT;
    const char **known =
        (const char **)pd_result_alloc(result, result->variable_count, sizeof *known);
    if (!known)
        return pd_out_of_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < result->variable_count; i++)
        if (fits_a_table(&result->variables[i]) && !is_coordinate(&result->variables[i]))
            known[count++] = result->variables[i].name;
    return pd_fail(error, PD_BAD_INPUT, "%s has no variable '%s'; %s", result->path.text, name,
                   pd_suggest(name, known, count).text);
}

static pd_status choose_named(csv_table *self, const char *name, variable_list *chosen,
                              pd_error *error)
{
    if (self->result->has_member_dimension && strcmp(name, "member") == 0) {
        add_dimensions(self, self->result->status);
        return PD_OK;
    }
    pd_variable *variable = pd_result_find(self->result, name);
    if (!variable || !fits_a_table(variable))
        return report_unknown_name(self->result, name, error);
    if (!suits_samples(self, variable))
        return pd_fail(error, PD_BAD_INPUT,
                       "'%s' has a value for each %s, and '%s' for each %s; export them separately",
                       self->sampled->name, self->dimensions[SAMPLE], name, samples_of(variable));
    choose(self, variable, chosen);
    return PD_OK;
}

/* ---- The columns ---- */

static size_t width_of(const pd_variable *variable)
{
    size_t width = 1;
    for (int i = variable->rank - spread_rank(variable); i < variable->rank; i++)
        width *= variable->lengths[i];
    return width;
}

/* What a position along a spread dimension adds to a column's name. */
static pd_label ending_of(const pd_variable *variable, int dimension, size_t position)
{
    pd_variable *labels = pd_result_find(variable->result, variable->dimension_names[dimension]);
    if (!labels || labels->count != variable->lengths[dimension])
        return pd_label_print("%zu", position + 1);
    if (labels->type == PD_AS_TEXT) {
        const char **texts = pd_variable_texts(labels);
        return pd_label_print("_%s", texts ? texts[position] : "");
    }
    const double number = pd_value(labels, position);
    return pd_label_print("%s%s", number == floor(number) ? "" : "_", pd_number(number).text);
}

/* The name of one of the variable's columns, such as gali3, energy_error_quantile_0.05 or
 * jacobian_q1_p2. */
static pd_label part_name(const pd_variable *variable, size_t part)
{
    pd_label endings = {""};
    for (int i = variable->rank - 1; i >= variable->rank - spread_rank(variable);
         part /= variable->lengths[i--])
        endings = pd_label_print("%s%s", ending_of(variable, i, part % variable->lengths[i]).text,
                                 endings.text);
    return pd_label_print("%s%s", variable->name, endings.text);
}

static void add_columns(csv_table *self, pd_variable *variable)
{
    pd_variable_verify(variable); /* so that damage does not leave half a table */
    for (size_t part = 0; part < width_of(variable); part++) {
        csv_column *added = &self->columns[self->column_count++];
        *added = (csv_column){part_name(variable, part), variable,
                              variable->type == PD_AS_TEXT ? pd_variable_texts(variable) : NULL,
                              part, .digits = {"0"}};
        size_t stride = width_of(variable);
        for (int i = variable->rank - 1 - spread_rank(variable); i >= 0; i--) {
            added->strides[axis_of(variable, i)] = stride;
            stride *= variable->lengths[i];
        }
    }
}

static void add_coordinate(csv_table *self, int axis)
{
    const char *name = self->dimensions[axis];
    if (!name)
        return;
    pd_variable *variable = pd_result_find(self->result, name);
    if (variable && variable->rank == 1 && axis_of(variable, 0) == axis) {
        add_columns(self, variable);
        return;
    }
    csv_column *added = &self->columns[self->column_count++];
    *added = (csv_column){pd_label_print("%s", name), .digits = {"0"}};
    added->strides[axis] = 1;
}

static void add_coordinates(csv_table *self)
{
    const pd_result *result = self->result;
    const int member = FIRST_OF_ENSEMBLE + (int)result->axis_count;
    add_coordinate(self, INTEGRATOR);
    for (int axis = member - 1; axis >= FIRST_OF_ENSEMBLE; axis--)
        add_coordinate(self, axis);
    add_coordinate(self, member);
    for (size_t i = 0; self->dimensions[member] && i < result->variable_count; i++)
        if (pd_variable_is_initial(&result->variables[i]))
            add_columns(self, &result->variables[i]);
    add_coordinate(self, SAMPLE);
}

static pd_status plan_table(csv_table *self, const char *const *names, size_t count,
                            pd_error *error)
{
    pd_result *result = self->result;
    variable_list chosen = {
        (pd_variable **)pd_result_alloc(result, result->variable_count, sizeof(pd_variable *)), 0};
    if (!chosen.at)
        return pd_out_of_memory(error);
    for (int axis = 0; axis < ROW_AXES; axis++)
        self->lengths[axis] = 1;
    if (count == 0)
        choose_usual(self, &chosen);
    for (size_t i = 0; i < count; i++)
        PD_TRY(choose_named(self, names[i], &chosen, error));

    size_t capacity = ROW_AXES + result->variable_count;
    for (size_t i = 0; i < chosen.count; i++)
        capacity += width_of(chosen.at[i]);
    self->columns = pd_result_alloc(result, capacity, sizeof *self->columns);
    if (!self->columns)
        return pd_out_of_memory(error);
    add_coordinates(self);
    for (size_t i = 0; i < chosen.count; i++)
        add_columns(self, chosen.at[i]);
    return pd_result_check(result, error);
}

/* ---- Writing ---- */

/* Whether a spreadsheet would take a cell that starts with this text for a formula. */
static bool is_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    const char *end = text;
    (void)pd_read_number(text, &end);
    if (!*end && !text[strspn(text, "+-.0123456789eE")])
        return false;
    text += strspn(text, " \"\t\r\n");
    for (size_t i = 0; i < PD_COUNT(signs); i++)
        if (strncmp(text, signs[i], strlen(signs[i])) == 0)
            return true;
    return false;
}

/* Appends a text field, quoted as in RFC 4180 where necessary. An apostrophe goes before what would
 * be run as a formula, also where a spreadsheet that expects another separator would begin a cell.
 */
static void add_word(pd_text *text, const char *word)
{
    const char *quote = strpbrk(word, ",\"\r\n") ? "\"" : "";
    pd_text_add(text, quote);
    for (const char *at = word; *at; at++) {
        if ((at == word || strchr(";\t\r\n", at[-1])) && is_formula(at))
            pd_text_add(text, "'");
        pd_text_add(text, *at == '"' ? "\"\"" : (char[]){*at, '\0'});
    }
    pd_text_add(text, quote);
}

static void add_cell(pd_text *text, csv_column *cells, const size_t *row)
{
    size_t index = cells->first;
    for (int axis = 0; axis < ROW_AXES; axis++)
        index += row[axis] * cells->strides[axis];
    if (cells->texts) {
        add_word(text, cells->texts[index]);
        return;
    }
    const double value = cells->variable ? pd_value(cells->variable, index) : (double)index;
    if (value != cells->value || !signbit(value) != !signbit(cells->value)) {
        cells->value = value;
        cells->digits = pd_number(value);
    }
    pd_text_add(text, cells->digits.text);
}

/* Writes `text` to `out` and empties it. Fails without writing if a value could not be read. */
static pd_status flush_text(const csv_table *self, pd_text *text, FILE *out, pd_error *error)
{
    PD_TRY(pd_result_check(self->result, error));
    if (text->failed)
        return pd_out_of_memory(error);
    if (fwrite(pd_text_string(text), 1, text->length, out) != text->length || fflush(out) != 0)
        return pd_fail(error, PD_FAILED, "cannot write the table: %s", strerror(errno));
    text->length = 0;
    return PD_OK;
}

static pd_status write_rows(const csv_table *self, pd_text *text, FILE *out, pd_error *error)
{
    enum { BATCH_BYTES = 1 << 16 };
    for (size_t i = 0; i < self->column_count; i++) {
        add_word(text, self->columns[i].name.text);
        pd_text_add(text, i + 1 < self->column_count ? "," : "\n");
    }
    size_t row[ROW_AXES] = {0}, left = 1;
    for (int axis = 0; axis < ROW_AXES; axis++)
        left *= self->lengths[axis];
    for (; left > 0; left--) {
        for (size_t i = 0; i < self->column_count; i++) {
            add_cell(text, &self->columns[i], row);
            pd_text_add(text, i + 1 < self->column_count ? "," : "\n");
        }
        for (int axis = ROW_AXES - 1; axis >= 0 && ++row[axis] == self->lengths[axis]; axis--)
            row[axis] = 0;
        if (text->length >= BATCH_BYTES)
            PD_TRY(flush_text(self, text, out, error));
    }
    return flush_text(self, text, out, error);
}

pd_status pd_write_csv(pd_result *result, const char *const *variables, size_t count, FILE *out,
                       pd_error *error)
{
    csv_table self = {.result = result};
    pd_text text = {0};
    PD_TRY(plan_table(&self, variables, count, error));
    const pd_status status = write_rows(&self, &text, out, error);
    pd_text_free(&text);
    return status;
}
