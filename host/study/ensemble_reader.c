/* Reads a study's `grid`, `random` and `list` into a pd_ensemble. */
#include "study/ensemble.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "base/files.h"
#include "input/fields.h"
#include "input/table.h"
#include "symbolic/constant.h"

typedef struct {
    pd_model *model;
    pd_ensemble *ensemble;
    pd_error *error;
} ensemble_reader;

static const char *name_of(const ensemble_reader *r, const pd_varied *varied)
{
    return r->model->at_start.names[varied->quantity];
}

static pd_varied *find_varied(const pd_ensemble *ensemble, size_t first, int quantity)
{
    for (size_t i = first; i < ensemble->varied_count; i++)
        if (ensemble->varied[i].quantity == quantity)
            return &ensemble->varied[i];
    return NULL;
}

static pd_status add_varied(ensemble_reader *r, int quantity, pd_location place, pd_varied **varied)
{
    if (find_varied(r->ensemble, 0, quantity))
        return pd_bad_input(r->error, place,
                            "%s is already an axis of the grid; vary it in one place",
                            r->model->at_start.names[quantity]);
    *varied = &r->ensemble->varied[r->ensemble->varied_count++];
    **varied = (pd_varied){quantity, place, .count = r->ensemble->per_cell, .stride = 1};
    return PD_OK;
}

static pd_status add_varied_key(ensemble_reader *r, const pd_entry *entry, pd_varied **varied)
{
    int quantity = 0;
    PD_TRY(pd_find_quantity(r->model, entry, ~0U, &quantity, r->error));
    return add_varied(r, quantity, entry->key_place, varied);
}

static pd_status check_sign(const ensemble_reader *r, const pd_varied *varied, double value,
                            pd_location place)
{
    if (r->model->quantities[varied->quantity].must_be_positive && !(value > 0))
        return pd_bad_input(r->error, place, "%s would be %s; the model needs it above 0",
                            name_of(r, varied), pd_number(value).text);
    return PD_OK;
}

static pd_status require(const ensemble_reader *r, const pd_entry *mapping, const char *key,
                         const char *example, const pd_entry **field)
{
    *field = pd_field(mapping, key);
    if (!*field)
        return pd_bad_input(r->error, mapping->key_place, "%s has no '%s'; write it as %s",
                            mapping->key, key, example);
    return PD_OK;
}

static pd_status read_range(const ensemble_reader *r, const pd_entry *entry, const char *example,
                            pd_varied *varied)
{
    static const char *const scales[] = {"linear", "log", NULL};
    const pd_entry *from = NULL, *to = NULL;
    int scale = 0;
    PD_TRY(require(r, entry, "from", example, &from));
    PD_TRY(require(r, entry, "to", example, &to));
    PD_TRY(pd_read_real(from, &varied->from, r->error));
    PD_TRY(pd_read_real(to, &varied->to, r->error));
    PD_TRY(pd_read_choice(pd_field(entry, "scale"), scales, &scale, r->error));
    varied->logarithmic = scale == 1;

    if (varied->from >= varied->to)
        return pd_bad_input(
            r->error, to->place, "the range of %s, from %s to %s, is empty; %s", entry->key,
            pd_number(varied->from).text, pd_number(varied->to).text,
            varied->from > varied->to
                ? "swap its ends"
                : "widen it, or give the one value under 'initial' or 'parameters'");
    if (!isfinite(fabs(varied->from) + fabs(varied->to)))
        return pd_bad_input(r->error, to->place, "the range of %s overflows; narrow it",
                            entry->key);
    if (varied->logarithmic && varied->from <= 0)
        return pd_bad_input(r->error, from->place, "a log scale cannot start at %s; start above 0",
                            pd_number(varied->from).text);
    return PD_OK;
}

/* Makes the varied quantity's values a copy of the entry's array. */
static pd_status copy_array(const ensemble_reader *r, const pd_entry *entry, pd_varied *varied)
{
    const pd_study_array *array = entry->array;
    if (array->count == 0)
        return pd_bad_input(r->error, entry->place, "the array is empty; give at least one value");
    double *values = pd_arena_take(&r->model->arena, array->count, sizeof *values);
    if (!values)
        return pd_out_of_memory(r->error);
    for (size_t i = 0; i < array->count; i++) {
        values[i] = array->values[i];
        if (!isfinite(values[i]))
            return pd_bad_input(r->error, entry->place,
                                "the value at index %zu is %s; give only finite numbers", i,
                                pd_number(values[i]).text);
        PD_TRY(check_sign(r, varied, values[i], entry->place));
    }
    varied->spread = PD_VALUES;
    varied->values = values;
    varied->count = array->count;
    return PD_OK;
}

/* ---- grid ---- */

/* The study that a result records spells out an axis's values, and must stay a valid file. */
enum { LONGEST_AXIS_ARRAY = 100000 };

static pd_status read_values(const ensemble_reader *r, const pd_entry *axis, pd_varied *varied)
{
    const pd_entry *list = pd_field(axis, "values");
    PD_TRY(pd_expect(list, PD_SEQUENCE, "[1, 2, 5]", r->error));
    if (axis->count > 1 || list->count == 0)
        return pd_bad_input(r->error, list->key_place,
                            "'values' needs at least one value, and no other key beside it");
    double *values = pd_arena_take(&r->model->arena, list->count, sizeof *values);
    if (!values)
        return pd_out_of_memory(r->error);
    for (size_t i = 0; i < list->count; i++) {
        PD_TRY(pd_read_real(list->children[i], &values[i], r->error));
        PD_TRY(check_sign(r, varied, values[i], list->children[i]->place));
    }
    varied->spread = PD_VALUES;
    varied->values = values;
    varied->count = list->count;
    return PD_OK;
}

static pd_status read_axis(ensemble_reader *r, const pd_entry *axis)
{
    static const char *const keys[] = {"from", "to", "count", "ends", "scale", "values", NULL};
    static const char example[] = "{from: -pi, to: pi, count: 512}";
    pd_varied *varied = NULL;
    PD_TRY(add_varied_key(r, axis, &varied));
    if (axis->array && axis->array->count > LONGEST_AXIS_ARRAY)
        return pd_bad_input(r->error, axis->place,
                            "the array has %zu values, and an axis takes at most %d; give it under "
                            "'list', or give 'from', 'to' and 'count'",
                            axis->array->count, LONGEST_AXIS_ARRAY);
    if (axis->array)
        return copy_array(r, axis, varied);
    PD_TRY(pd_expect(axis, PD_MAPPING, example, r->error));
    PD_TRY(pd_expect_keys(axis, keys, r->error));
    if (pd_field(axis, "values"))
        return read_values(r, axis, varied);

    const pd_entry *count = NULL;
    bool ends = false;
    PD_TRY(read_range(r, axis, example, varied));
    PD_TRY(require(r, axis, "count", example, &count));
    PD_TRY(pd_read_flag(pd_field(axis, "ends"), &ends, r->error));
    PD_TRY(pd_read_whole(count, ends ? 2 : 1, PD_MAX_MEMBERS, &varied->count, r->error));
    varied->spread = ends ? PD_ENDS : PD_CELLS;
    return check_sign(r, varied, pd_varied_value(r->ensemble, varied, 0),
                      pd_field(axis, "from")->place);
}

static pd_status read_grid(ensemble_reader *r, const pd_entry *grid)
{
    PD_TRY(pd_expect(grid, PD_MAPPING, "{q1: {from: -pi, to: pi, count: 512}}", r->error));
    if (grid->count == 0 || grid->count > PD_MAX_AXES)
        return pd_bad_input(r->error, grid->key_place, "the grid has %zu axes; give from 1 to %d",
                            grid->count, PD_MAX_AXES);
    for (size_t i = 0; i < grid->count; i++)
        PD_TRY(read_axis(r, grid->children[i]));
    r->ensemble->axis_count = grid->count;
    return PD_OK;
}

/* ---- random ---- */

static pd_status read_distribution(ensemble_reader *r, const pd_entry *entry)
{
    static const char *const uniform[] = {"from", "to", "scale", NULL};
    static const char *const normal[] = {"mean", "sigma", NULL};
    static const char example[] = "{from: 0, to: 1} or {mean: 2, sigma: 1e-6}";
    pd_varied *varied = NULL;
    PD_TRY(add_varied_key(r, entry, &varied));
    PD_TRY(pd_expect(entry, PD_MAPPING, example, r->error));
    varied->stream = XXH3_64bits(entry->key, strlen(entry->key));
    varied->spread = pd_field(entry, "mean") || pd_field(entry, "sigma") ? PD_NORMAL : PD_UNIFORM;
    PD_TRY(pd_expect_keys(entry, varied->spread == PD_NORMAL ? normal : uniform, r->error));
    if (varied->spread == PD_UNIFORM) {
        PD_TRY(read_range(r, entry, example, varied));
        return varied->from == 0 ? PD_OK /* the ends are never drawn */
                                 : check_sign(r, varied, varied->from, entry->place);
    }
    const pd_entry *mean = NULL, *sigma = NULL;
    PD_TRY(require(r, entry, "mean", example, &mean));
    PD_TRY(require(r, entry, "sigma", example, &sigma));
    PD_TRY(pd_read_real(mean, &varied->from, r->error));
    PD_TRY(pd_read_positive(sigma, &varied->to, r->error));
    return check_sign(r, varied, varied->from, mean->place);
}

/* Whether a key under `random` names a quantity, rather than a setting. Keywords ignore
 * case, so the model's names are tried first: it may have a `Count` or a `SEED`. */
static bool is_distribution(const ensemble_reader *r, const pd_entry *entry)
{
    return entry->kind == PD_MAPPING || pd_scope_find(&r->model->at_start, entry->key) >= 0;
}

/* Reads `within`. An angle's range is a turn, unless the study gives another. */
static pd_status read_within(ensemble_reader *r, const pd_entry *entry)
{
    const pd_model *model = r->model;
    PD_TRY(pd_read_choice(entry, (const char *const[]){"shell", NULL}, &(int){0}, r->error));
    pd_varied *ranges = r->ensemble->shell =
        pd_arena_take(&r->model->arena, (size_t)model->coordinate_count, sizeof *ranges);
    if (!ranges)
        return pd_out_of_memory(r->error);
    for (int k = 0; k < model->coordinate_count; k++) {
        const double half = model->angles >> k & 1 ? M_PI : 0;
        ranges[k] = (pd_varied){pd_quantity_of(model, PD_COORDINATE, k), .spread = PD_UNIFORM,
                                .from = -half, .to = half};
    }
    return PD_OK;
}

/* On a shell, a coordinate's entry only bounds it. */
static pd_status read_range_or_distribution(ensemble_reader *r, const pd_entry *entry)
{
    static const char example[] = "{from: -1, to: 1}";
    const int k = pd_scope_find(&r->model->at_start, entry->key) - r->model->parameter_count;
    if (!r->ensemble->shell || k < 0 || k >= r->model->coordinate_count)
        return read_distribution(r, entry);
    PD_TRY(pd_expect(entry, PD_MAPPING, example, r->error));
    PD_TRY(pd_expect_keys(entry, (const char *const[]){"from", "to", NULL}, r->error));
    return read_range(r, entry, example, &r->ensemble->shell[k]);
}

static pd_status read_random(ensemble_reader *r, const pd_entry *random)
{
    static const char example[] = "{count: 1000, seed: 1, q1: {from: 0, to: 1}}";
    pd_ensemble *ensemble = r->ensemble;
    PD_TRY(pd_expect(random, PD_MAPPING, example, r->error));
    pd_entry settings = *random; /* without the distributions */
    settings.count = 0;
    settings.children = pd_arena_take(&r->model->arena, random->count + 1, sizeof(pd_entry *));
    if (!settings.children)
        return pd_out_of_memory(r->error);
    for (size_t i = 0; i < random->count; i++)
        if (!is_distribution(r, random->children[i]))
            settings.children[settings.count++] = random->children[i];

    const pd_entry *count = NULL;
    PD_TRY(pd_expect_keys(&settings, (const char *const[]){"count", "seed", "within", NULL},
                          r->error));
    PD_TRY(require(r, &settings, "count", example, &count));
    PD_TRY(pd_read_whole(count, 1, PD_MAX_MEMBERS, &ensemble->per_cell, r->error));
    PD_TRY(pd_read_whole(pd_field(&settings, "seed"), 0, UINT64_MAX, &ensemble->seed, r->error));
    ensemble->filling = PD_RANDOM_FILLING;
    if (pd_field(&settings, "within"))
        PD_TRY(read_within(r, pd_field(&settings, "within")));
    for (size_t i = 0; i < random->count; i++)
        if (is_distribution(r, random->children[i]))
            PD_TRY(read_range_or_distribution(r, random->children[i]));
    if (ensemble->varied_count == ensemble->axis_count && !ensemble->shell)
        return pd_bad_input(r->error, random->key_place,
                            "nothing is drawn at random; write it as %s", example);
    return PD_OK;
}

/* ---- list ---- */

static pd_status read_list_file(ensemble_reader *r, const pd_entry *list, const char *study_path,
                                const pd_listener *listener)
{
    const pd_path path = pd_path_beside(study_path, list->text);
    pd_text *bytes = &r->ensemble->list_file;
    if (pd_file_read(path.text, PD_TABLE_MAX_BYTES, bytes, r->error) != PD_OK)
        return pd_bad_input(r->error, list->place, "%s; %s", r->error->message,
                            bytes->length ? "split it over several studies"
                                          : "give a CSV file's path from the study file");
    const pd_table_rules rules = {r->model->at_start.names, r->model->at_start.count,
                                  pd_constant_evaluate, listener};
    pd_table table;
    PD_TRY(pd_table_parse(&r->model->arena, path.text, pd_text_string(bytes), bytes->length, &rules,
                          &table, r->error));
    r->ensemble->per_cell = table.row_count;
    for (size_t column = 0; column < table.column_count; column++) {
        pd_varied *varied = NULL;
        PD_TRY(add_varied(r, (int)table.name_index[column], table.header, &varied));
        varied->spread = PD_VALUES;
        varied->values = table.values + column;
        varied->stride = table.column_count;
        for (size_t row = 0; row < table.row_count; row++)
            PD_TRY(check_sign(r, varied, varied->values[row * varied->stride],
                              (pd_location){table.header.source, table.lines[row], 0}));
    }
    return PD_OK;
}

/* Reads member `number` of an inline list. The first member's keys decide which quantities vary. */
static pd_status read_row(ensemble_reader *r, const pd_entry *row, size_t number, double *values)
{
    const size_t first = r->ensemble->axis_count;
    for (size_t i = 0; i < row->count; i++) {
        const pd_entry *cell = row->children[i];
        int quantity = 0;
        PD_TRY(pd_find_quantity(r->model, cell, ~0U, &quantity, r->error));
        pd_varied *varied = find_varied(r->ensemble, first, quantity);
        if (number == 0) {
            PD_TRY(add_varied(r, quantity, cell->key_place, &varied));
            varied->spread = PD_VALUES;
            varied->values = values + i;
            varied->stride = row->count;
        }
        if (!varied || row->count != varied->stride)
            return pd_bad_input(
                r->error, row->place,
                "this member has other keys than the first; give each the same ones");
        double *value = &values[number * row->count + (size_t)(varied->values - values)];
        PD_TRY(pd_read_real(cell, value, r->error));
        PD_TRY(check_sign(r, varied, *value, cell->place));
    }
    return PD_OK;
}

static pd_status read_inline_list(ensemble_reader *r, const pd_entry *list)
{
    static const char example[] = "a CSV file's path, or [{q1: 1, q2: 2}, {q1: 1.1, q2: 2}]";
    PD_TRY(pd_expect(list, PD_SEQUENCE, example, r->error));
    if (list->count == 0)
        return pd_bad_input(r->error, list->place, "the list is empty; give %s", example);
    size_t cells = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->children[i]->kind != PD_MAPPING || list->children[i]->count == 0)
            return pd_bad_input(r->error, list->children[i]->place,
                                "each member needs names and values, as in {q1: 1, q2: 2}");
        cells += list->children[i]->count;
    }
    double *values = pd_arena_take(&r->model->arena, cells, sizeof *values);
    if (!values)
        return pd_out_of_memory(r->error);
    r->ensemble->per_cell = list->count;
    for (size_t i = 0; i < list->count; i++)
        PD_TRY(read_row(r, list->children[i], i, values));
    return PD_OK;
}

static pd_status read_list_arrays(ensemble_reader *r, const pd_entry *list)
{
    const pd_entry *first = list->children[0];
    r->ensemble->has_list_arrays = true;
    r->ensemble->per_cell = first->array->count;
    for (size_t i = 0; i < list->count; i++) {
        const pd_entry *column = list->children[i];
        const size_t count = column->array ? column->array->count : 1;
        if (!column->array || count != first->array->count)
            return pd_bad_input(r->error, column->place,
                                "this has %zu value%s, but %s has %zu; give each an array of the "
                                "same length",
                                count, count == 1 ? "" : "s", first->key, first->array->count);
        pd_varied *varied = NULL;
        PD_TRY(add_varied_key(r, column, &varied));
        PD_TRY(copy_array(r, column, varied));
    }
    return PD_OK;
}

static pd_status read_list(ensemble_reader *r, const pd_entry *list, const char *study_path,
                           const pd_listener *listener)
{
    r->ensemble->filling = PD_LIST_FILLING;
    if (list->kind == PD_SCALAR)
        return read_list_file(r, list, study_path, listener);
    if (list->kind == PD_MAPPING && list->count > 0 && list->children[0]->array)
        return read_list_arrays(r, list);
    return read_inline_list(r, list);
}

/* Sets ensemble->count and ensemble->place. */
static pd_status count_members(const ensemble_reader *r)
{
    pd_ensemble *ensemble = r->ensemble;
    double count = (double)ensemble->per_cell;
    uint64_t most = 0;
    for (size_t i = 0; i < ensemble->varied_count; i++) {
        const pd_varied *varied = &ensemble->varied[i];
        count *= i < ensemble->axis_count ? (double)varied->count : 1;
        if (varied->count > most) {
            most = varied->count;
            ensemble->place = varied->place;
        }
    }
    if (count > (double)PD_MAX_MEMBERS)
        return pd_bad_input(r->error, ensemble->place,
                            "the ensemble would have %s members, and the limit is %" PRIu64
                            "; lower the counts",
                            pd_rounded(count, 3).text, PD_MAX_MEMBERS);
    ensemble->count = (uint64_t)count;
    return PD_OK;
}

pd_status pd_ensemble_read(pd_model *model, const pd_entry *root, const char *study_path,
                           const pd_listener *listener, pd_ensemble *ensemble, pd_error *error)
{
    const pd_entry *grid = pd_field(root, "grid"), *random = pd_field(root, "random");
    const pd_entry *list = pd_field(root, "list");
    ensemble_reader r = {model, ensemble, error};
    *ensemble = (pd_ensemble){.seed = 1, .per_cell = 1, .place = root->place};
    ensemble->varied = pd_arena_take(&model->arena, model->at_start.count, sizeof(pd_varied));
    if (!ensemble->varied)
        return pd_out_of_memory(error);
    if (random && list)
        return pd_bad_input(error, list->key_place,
                            "'random' and 'list' cannot be combined; keep one");

    if (grid)
        PD_TRY(read_grid(&r, grid));
    if (random)
        PD_TRY(read_random(&r, random));
    if (list)
        PD_TRY(read_list(&r, list, study_path, listener));
    return count_members(&r);
}
