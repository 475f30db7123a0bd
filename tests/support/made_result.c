/* Writes synthetic results with NetCDF's own functions, independently of pendula's writer. */
#include "support/made_result.h"

#include <netcdf.h>
#include <stdlib.h>

#include "analysis/drawing/label.h"
#include "api/studies.h"
#include "result/netcdf.h"

#define assert_nc(call) assert_int_equal(call, NC_NOERR)

typedef struct {
    int file, rank;
    int dimensions[8];
    size_t member_count;
    double *scratch; /* long enough for any variable */
} writer;

static void put_text(const writer *out, int owner, const char *name, const char *text)
{
    assert_nc(nc_put_att_text(out->file, owner, name, strlen(text), text));
}

static void put_number(const writer *out, const char *name, double value)
{
    assert_nc(nc_put_att_double(out->file, NC_GLOBAL, name, NC_DOUBLE, 1, &value));
}

static int put(const writer *out, const char *name, nc_type type, int first, int rank,
               const double *values)
{
    int id = 0;
    assert_nc(nc_def_var(out->file, name, type, rank, out->dimensions + first, &id));
    assert_nc(nc_put_var_double(out->file, id, values));
    return id;
}

static const double *ramp(const writer *out, size_t count, double first, double spacing)
{
    for (size_t i = 0; i < count; i++)
        out->scratch[i] = first + (double)i * spacing;
    return out->scratch;
}

static void put_ramp(const writer *out, const char *name, double first, double spacing)
{
    put(out, name, NC_DOUBLE, 0, out->rank, ramp(out, out->member_count, first, spacing));
}

static void put_codes(const writer *out, const char *name, const double *codes,
                      const char *meanings)
{
    size_t count = 1;
    for (const char *at = meanings; *at; at++)
        count += *at == ' ';
    const int id = put(out, name, NC_SHORT, 0, out->rank, codes);
    put_text(out, id, "flag_meanings", meanings);
    assert_nc(
        nc_put_att_double(out->file, id, "flag_values", NC_SHORT, count, ramp(out, count, 0, 1)));
}

static void put_ensemble(writer *out, const made_result *recipe)
{
    pd_text names = {0};
    for (; out->rank < 4 && recipe->axes[out->rank].name; out->rank++)
        pd_text_print(&names, "%s%s", out->rank ? " " : "", recipe->axes[out->rank].name);
    put_text(out, NC_GLOBAL, "grid_axes", pd_text_string(&names));
    pd_text_free(&names);
    for (int i = 0; i < out->rank; i++) {
        const made_axis *axis = &recipe->axes[out->rank - 1 - i];
        assert_nc(nc_def_dim(out->file, axis->name, axis->count, &out->dimensions[i]));
        const int id =
            put(out, axis->name, NC_DOUBLE, i, 1,
                i == 0 && recipe->listed ? recipe->listed
                                         : ramp(out, axis->count, axis->first, axis->spacing));
        put_text(out, id, "units", axis->is_parameter ? "" : "rad");
        put_text(out, id, "long_name", axis->is_parameter ? "parameter" : "coordinate");
        put_text(out, id, "scale", i == 0 && recipe->scale ? recipe->scale : "linear");
    }
    if (recipe->members > 0) {
        assert_nc(nc_def_dim(out->file, "member", recipe->members, &out->dimensions[out->rank++]));
        put_ramp(out, "initial_p1", 0.5, 1);
    }
}

static void put_common(const writer *out, const made_result *recipe)
{
    for (size_t i = 0; i < out->member_count; i++) {
        const double time = recipe->values && !recipe->samples ? recipe->values[i] : 0;
        out->scratch[i] = isnan(time) ? 4 : time == INFINITY;
    }
    put_codes(out, "status", recipe->statuses ? recipe->statuses : out->scratch, MADE_STATUSES);
    put_ramp(out, "energy_error", 0, 1);
    put_ramp(out, "energy_scale", 1024, 0);
    put_ramp(out, "mean_step", 0.25, 0);
    put_ramp(out, "attempts", 1, 0);
}

static void put_events(const writer *out, const made_result *recipe, bool are_flips)
{
    const double *times = recipe->values ? recipe->values : ramp(out, out->member_count, 0, 0);
    put(out, are_flips ? "flip_time" : "escape_time", NC_DOUBLE, 0, out->rank, times);
    for (size_t i = 0; i < out->member_count; i++)
        out->scratch[i] = isfinite(times[i]) != 0;
    put_codes(out, are_flips ? "flip_arm" : "exit", recipe->codes ? recipe->codes : out->scratch,
              are_flips ? "none inner outer" : "none left right");
}

static void put_samples(writer *out, const made_result *recipe)
{
    static const char *const names[] = {
        "q1", "q2", "energy_error_history", "trace_x", "trace_y", "q1_dot", "q2_dot"};
    assert_nc(nc_def_dim(out->file, "time", recipe->samples, &out->dimensions[out->rank]));
    put(out, "time", NC_DOUBLE, out->rank, 1, ramp(out, recipe->samples, 0, 1));
    const double *zeros = ramp(out, out->member_count * recipe->samples, 0, 0);
    for (size_t i = 0; i < PD_COUNT(names); i++)
        put(out, names[i], NC_DOUBLE, 0, out->rank + 1,
            i == 0 && recipe->values ? recipe->values : zeros);
}

static int dimension_of(const writer *out, const made_variable *variable, const char *name,
                        size_t length)
{
    int dimension = 0;
    const pd_label word = pd_label_print("%.*s", (int)length, name);
    if (nc_inq_dimid(out->file, word.text, &dimension) != NC_NOERR)
        assert_nc(nc_def_dim(out->file, word.text, variable->length, &dimension));
    return dimension;
}

static void put_variable(const writer *out, const made_variable *variable)
{
    writer over = {.file = out->file, .scratch = out->scratch};
    for (const char *word = variable->over; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        for (int i = 0; i < (*word == '*' ? out->rank : 1); i++)
            over.dimensions[over.rank++] =
                *word == '*' ? out->dimensions[i] : dimension_of(out, variable, word, length);
        word += length;
    }
    int id = 0;
    if (variable->texts) {
        assert_nc(nc_def_var(out->file, variable->name, NC_STRING, 1, over.dimensions, &id));
        assert_nc(nc_put_var_string(out->file, id, variable->texts));
    } else if (variable->meanings) {
        put_codes(&over, variable->name, variable->values, variable->meanings);
    } else {
        id = put(&over, variable->name, NC_DOUBLE, 0, over.rank, variable->values);
        put_text(out, id, "units", variable->units ? variable->units : "");
    }
}

static void put_attributes(const writer *out, const made_result *recipe)
{
    char study[256];
    snprintf(study, sizeof study, "study: %s\npicture: %s\n", recipe->type,
             recipe->picture ? recipe->picture : "{}");
    const char *const texts[][2] = {
        {"study", study},
        {"study_type", recipe->type},
        {"model_name", recipe->model_name ? recipe->model_name : "double-pendulum"},
        {"coordinates_of_model", "q1 q2"},
        {"fixed_values", "m1 = 1, m2 = 1, l1 = 1, l2 = 1, g = 9.81, at rest"},
        {"time_unit", "s"},
        {"precision", "double"}};
    for (size_t i = 0; i < PD_COUNT(texts); i++)
        put_text(out, NC_GLOBAL, texts[i][0], texts[i][1]);
    put_number(out, "format_version", 1);
    put_number(out, "time_limit", 100);
    for (const char *const *text = recipe->attributes; *text; text += 2)
        put_text(out, NC_GLOBAL, text[0], text[1]);
    if (strcmp(recipe->type, "energy") == 0)
        return;
    put_text(out, NC_GLOBAL, "method", "gauss");
    put_number(out, "order", 10);
    put_number(out, "tolerance", 1e-9);
}

static size_t count_members(const made_result *recipe)
{
    size_t count = recipe->members ? recipe->members : 1;
    for (size_t i = 0; i < 4 && recipe->axes[i].name; i++)
        count *= recipe->axes[i].count;
    return count;
}

static void copy_result(const pd_result *from, pd_result *to)
{
    for (const pd_attribute *at = from->attributes; at; at = at->next)
        if (at->text)
            pd_result_set_text(to, at->name, at->text);
        else
            pd_result_set_numbers(to, at->name, at->type, at->numbers, at->count);
    for (size_t i = 0; i < from->dimension_count; i++)
        pd_result_add_dimension(to, from->dimensions[i].name, from->dimensions[i].length);
    for (size_t i = 0; i < from->variable_count; i++)
        pd_result_add(to, from->variables[i]);
    pd_result_allocate_values(to);
    for (size_t i = 0; i < from->variable_count; i++) {
        pd_variable *variable = &from->variables[i];
        if (variable->type == PD_AS_TEXT)
            pd_variable_store(&to->variables[i], 0, variable->count,
                              (const void *)pd_variable_texts(variable));
        else
            pd_variable_write(&to->variables[i], 0, variable->count, pd_variable_values(variable));
    }
}

/* Derived variables can be added only to a new result, so the file is copied into one. */
static void add_statistics(const char *folder)
{
    const pd_path path = pd_path_join(folder, PD_RESULT_NAME), partial = pd_path_partial(path.text);
    pd_result made, completed;
    assert_ok(pd_result_open(&made, folder, &error));
    pd_result_init(&completed, made.room + 64);
    pd_result_create_file(&completed, partial.text);
    copy_result(&made, &completed);
    assert_ok(pd_result_interpret(&completed, &error));
    assert_ok(pd_derive_statistics(NULL, NULL, &completed, &error));
    assert_ok(pd_result_save(&completed, &error));
    pd_result_close(&completed);
    pd_result_close(&made);
    assert_int_equal(rename(partial.text, path.text), 0);
}

pd_path make_result(made_result recipe)
{
    const pd_path folder = scratch_path(recipe.folder);
    assert_int_equal(pd_folder_create(folder.text, 0700), 0);
    recipe.type = recipe.type ? recipe.type : "flip-time";
    writer out = {.member_count = count_members(&recipe)};
    out.scratch = calloc((out.member_count + 8) * (recipe.samples + 1), sizeof(double));
    if (!out.scratch)
        abort();

    assert_nc(nc_create(pd_path_join(folder.text, "result.nc").text, NC_NETCDF4, &out.file));
    put_attributes(&out, &recipe);
    put_ensemble(&out, &recipe);
    put_common(&out, &recipe);
    if (recipe.samples > 0)
        put_samples(&out, &recipe);
    else if (strstr(recipe.type, "-time"))
        put_events(&out, &recipe, strcmp(recipe.type, "flip-time") == 0);
    for (const made_variable *variable = recipe.variables; variable && variable->name; variable++)
        put_variable(&out, variable);
    assert_nc(nc_close(out.file));
    free(out.scratch);
    if (strcmp(recipe.type, "lyapunov") == 0 || strcmp(recipe.type, "energy") == 0)
        add_statistics(folder.text);
    return folder;
}

pd_path make_energy_result(made_result recipe, made_errors errors)
{
    static const char *labels[] = {"gauss", "rk4", "tao"};
    static const char *descriptions[] = {"gauss of order 12, step 0.25", "rk4, step 0.25",
                                         "tao of order 4, step 0.25"};
    const size_t runs = errors.integrators * count_members(&recipe), samples = errors.samples;
    double *times = calloc(samples + 5 * runs, sizeof *times);
    if (!times)
        abort();
    double *finals = times + samples, *sizes = finals + runs, *steps = sizes + runs;
    double *costs = steps + runs, *statuses = costs + runs;
    for (size_t i = 0; i < samples; i++)
        times[i] = made_time(i, samples);
    for (size_t run = 0; run < runs; run++) {
        finals[run] = errors.history[(run + 1) * samples - 1];
        for (size_t i = 0; i < samples; i++)
            sizes[run] = fmax(sizes[run], fabs(errors.history[run * samples + i]));
        sizes[run] = isnan(finals[run]) ? NAN : sizes[run];
        steps[run] = 0.25;
        costs[run] = ldexp(400, (int)(run * errors.integrators / runs));
        statuses[run] = recipe.statuses      ? recipe.statuses[run % count_members(&recipe)]
                        : isnan(finals[run]) ? 4
                                             : 0;
    }
    recipe.type = "energy";
    recipe.variables = (made_variable[]){
        {"integrator", "integrator", .length = errors.integrators, .texts = labels},
        {"integrator_description", "integrator", .texts = descriptions},
        {"time", "time", .values = times, .length = samples},
        {"energy_error_history", "integrator * time", .values = errors.history},
        {"final_energy_error", "integrator *", .values = finals},
        {"largest_energy_error", "integrator *", .values = sizes},
        {"integrator_step", "integrator *", .values = steps},
        {"evaluations", "integrator *", .values = costs},
        {"integrator_status", "integrator *", .values = statuses, .meanings = MADE_STATUSES},
        {0}};
    const pd_path folder = make_result(recipe);
    free(times);
    return folder;
}

void set_result_number(const char *folder, const char *attribute, double value)
{
    writer out = {0};
    assert_nc(nc_open(pd_path_join(folder, "result.nc").text, NC_WRITE, &out.file));
    put_number(&out, attribute, value);
    assert_nc(nc_close(out.file));
}
