#include "orbits/variables.h"

#include <string.h>

#include "orbits/conditions.h"
#include "orbits/flow.h"
#include "orbits/manifolds.h"
#include "study/variables.h"

/* Variables with one prefix and the same first dimensions. */
typedef struct {
    const pd_orbit_search *search;
    pd_result *result;
    const char *prefix;
    int rank, dimensions[3];
} variable_group;

static const char *const stabilities[] = {"unstable", "stable", "none"};
enum { NO_POINT = 2 }; /* after a branch's end */

static pd_variable *add(const variable_group *group, pd_variable variable)
{
    pd_variable_name name;
    snprintf(name.text, sizeof name.text, "%s%s", group->prefix, variable.name);
    variable.name = name.text;
    variable.rank = group->rank;
    memcpy(variable.dimensions, group->dimensions, sizeof group->dimensions);
    if (pd_result_find(group->result, name.text))
        pd_result_set_problem(group->result,
                              "two variables would have one name; rename the model's parameter or "
                              "coordinate that is named like one of the study's variables");
    return pd_result_add(group->result, variable);
}

static void set(pd_variable *variable, size_t index, double value)
{
    pd_variable_write(variable, index, 1, &value);
}

static variable_group with_dimension(variable_group group, const char *prefix, int dimension)
{
    group.prefix = prefix;
    group.dimensions[group.rank++] = dimension;
    return group;
}

/* A dimension whose positions are numbered from 1. */
static int add_numbering(pd_result *result, const char *name, const char *long_name, size_t count)
{
    const int dimension = pd_result_add_dimension(result, name, count);
    pd_variable *numbers =
        pd_result_add(result, (pd_variable){name, long_name, .type = PD_AS_INT, .rank = 1,
                                            .dimensions = {dimension}});
    for (size_t i = 0; i < count; i++)
        set(numbers, i, (double)i + 1);
    return dimension;
}

static void add_state(const variable_group *group, pd_variable **variables)
{
    const pd_model *model = group->search->study->model;
    for (size_t v = 0; v < group->search->size; v++) {
        const bool is_coordinate = v < (size_t)model->coordinate_count;
        variables[v] = add(
            group, (pd_variable){model->at_start.names[(size_t)model->parameter_count + v],
                                 is_coordinate ? "coordinate" : "momentum",
                                 .units = is_coordinate && model->angles >> v & 1 ? "rad" : NULL});
    }
}

/* ---- What orbits, the points of branches and the changes of stability all have ---- */

typedef struct {
    const pd_orbit_search *search;
    pd_variable *period, *residual, *stable, *energy, *state[PD_MAX_STATES], *real, *imag;
    pd_variable *parameters[PD_MAX_PARAMETERS]; /* NULL for those that all share */
} orbit_table;

/* A parameter that the guesses vary has its plain name as their axis. */
static orbit_table add_table(const variable_group *group)
{
    const pd_orbit_search *search = group->search;
    const pd_model *model = search->study->model;
    orbit_table table = {.search = search};
    table.period = add(group, (pd_variable){"period", "period", .units = model->time_unit});
    table.residual = add(
        group, (pd_variable){"residual", .long_name = "largest change of q or p in one period"});
    table.stable =
        add(group, (pd_variable){"stable", "linear stability", .type = PD_AS_BYTE,
                                 .code_count = group->rank > 1 ? 3 : 2, .code_names = stabilities});
    if (!group->search->study->model->dynamics.is_first_order)
        table.energy = add(group, (pd_variable){"energy", .long_name = "energy at the crossing"});
    add_state(group, table.state);
    variable_group of_parameters = *group;
    of_parameters.prefix = group->prefix[0] ? group->prefix : "orbit_";
    for (int i = 0; i < model->parameter_count; i++)
        if (i == search->plan->followed || search->study->definitions.origins[i].varied)
            table.parameters[i] = add(
                &of_parameters, (pd_variable){model->at_start.names[i], .long_name = "parameter"});
    const variable_group indexed =
        with_dimension(*group, group->prefix, pd_result_find_dimension(group->result, "index"));
    table.real = add(
        &indexed, (pd_variable){"multiplier_real", .long_name = "Floquet multiplier, real part"});
    table.imag = add(&indexed, (pd_variable){"multiplier_imag",
                                             .long_name = "Floquet multiplier, imaginary part"});
    return table;
}

static double energy_of(const pd_orbit_search *search, const pd_orbit *orbit)
{
    if (search->plan->keeps_energy)
        return orbit->quantities[pd_energy_quantity(search->study->model)];
    pd_conditions there;
    pd_evaluate_conditions(search, orbit->quantities, pd_state_of(search, orbit), &there);
    return there.energy;
}

/* A NULL orbit gives NaNs. */
static void set_entry(const orbit_table *table, size_t index, const pd_orbit *orbit)
{
    const pd_orbit_search *search = table->search;
    const size_t size = search->size;
    const pd_eigenvalues multipliers =
        orbit ? pd_eigenvalues_of(size, orbit->monodromy) : (pd_eigenvalues){0};
    set(table->period, index, orbit ? orbit->period : NAN);
    set(table->residual, index, orbit ? orbit->residual : NAN);
    set(table->stable, index, orbit ? pd_count_unstable(search, orbit) == 0 : NO_POINT);
    set(table->energy, index, orbit ? energy_of(search, orbit) : NAN);
    for (size_t v = 0; v < size; v++) {
        set(table->state[v], index, orbit ? pd_state_of(search, orbit)[v] : NAN);
        set(table->real, index * size + v, orbit ? multipliers.real[v] : NAN);
        set(table->imag, index * size + v, orbit ? multipliers.imag[v] : NAN);
    }
    for (int i = 0; i < search->study->model->parameter_count; i++)
        if (table->parameters[i])
            set(table->parameters[i], index, orbit ? orbit->quantities[i] : NAN);
}

/* ---- The orbits ---- */

static void store_crossings(const variable_group *orbits, const pd_catalogue *catalogue)
{
    const size_t returns = orbits->search->plan->returns, size = orbits->search->size;
    const variable_group group = with_dimension(
        *orbits, "crossing_", pd_result_add_dimension(orbits->result, "crossing", returns));
    pd_variable *state[PD_MAX_STATES];
    add_state(&group, state);
    for (size_t i = 0; i < catalogue->count * returns; i++)
        for (size_t v = 0; v < size; v++)
            set(state[v], i, catalogue->orbits[i / returns].crossings[i % returns * size + v]);
}

/* A trajectory's first variables are q and p, and its last are those that it records. */
static pd_status store_paths(const variable_group *orbits, const pd_catalogue *catalogue,
                             pd_flow *flow, pd_error *error)
{
    const pd_orbit_search *search = orbits->search;
    double phases[PD_PATH_SAMPLES];
    for (size_t i = 0; i < PD_PATH_SAMPLES; i++)
        phases[i] = (double)i / (PD_PATH_SAMPLES - 1);
    variable_group paths =
        with_dimension(*orbits, "path_",
                       pd_result_add_coordinate(orbits->result, "path_phase", "share of the period",
                                                phases, PD_PATH_SAMPLES));
    pd_variable *variables[PD_MAX_STATES + PD_MOST_RECORDED];
    const pd_variable_plan *plans[PD_COUNT(variables)];
    add_state(&paths, variables);
    if (catalogue->count == 0)
        return PD_OK;
    PD_TRY(pd_flow_open(flow, search, PD_PATHS, catalogue->orbits->quantities, 1, error));
    pd_study *study = flow->batch.study;
    const size_t count = search->size + study->recorded_count;
    paths.prefix = "";
    for (size_t j = 0; j < count; j++) {
        const pd_variable_plan *plan = plans[j] =
            study->variables + (j < search->size ? j : study->variable_count - count + j);
        if (j >= search->size)
            variables[j] = add(plan->per_sample ? &paths : orbits,
                               (pd_variable){plan->name, plan->description, .units = plan->units});
    }
    for (size_t i = 0; i < catalogue->count; i++) {
        study->time = catalogue->orbits[i].period;
        PD_TRY(pd_batch_run(&flow->batch, &(const double *){catalogue->orbits[i].quantities}, 1,
                            error));
        for (size_t j = 0; j < count; j++)
            for (size_t each = plans[j]->per_sample ? PD_PATH_SAMPLES : 1, k = 0; k < each; k++)
                set(variables[j], i * each + k,
                    flow->batch.rows[plans[j]->at + k * study->sample_size]);
    }
    return PD_OK;
}

pd_status pd_store_orbits(pd_orbit_search *search, const pd_catalogue *catalogue, pd_result *result,
                          pd_error *error)
{
    const variable_group orbits = {
        search, result, "", 1, {add_numbering(result, "orbit", "orbit", catalogue->count)}};
    add_numbering(result, "index", "rank of the multiplier", search->size);
    const orbit_table table = add_table(&orbits);
    for (size_t i = 0; i < catalogue->count; i++)
        set_entry(&table, i, &catalogue->orbits[i]);
    store_crossings(&orbits, catalogue);
    pd_flow flow = {0};
    const pd_status status = store_paths(&orbits, catalogue, &flow, error);
    pd_flow_close(&flow);
    return status == PD_OK ? pd_result_check(result, error) : status;
}

/* ---- The branches ---- */

static void store_changes(const pd_orbit_search *search, const pd_continuation *found,
                          pd_result *result)
{
    static const char *const kinds[PD_CHANGE_KINDS] = {"fold", "branch_point", "period_doubling",
                                                       "torus"};
    const variable_group group = {
        search,
        result,
        "change_",
        1,
        {add_numbering(result, "change", "change of stability", found->change_count)}};
    pd_variable *orbit =
        add(&group, (pd_variable){"orbit", "orbit whose branch it is on", .type = PD_AS_SHORT});
    pd_variable *after = add(
        &group, (pd_variable){"point", "last point of the branch before it", .type = PD_AS_INT});
    pd_variable *kind =
        add(&group, (pd_variable){"kind", "bifurcation", .type = PD_AS_BYTE,
                                  .code_count = PD_CHANGE_KINDS, .code_names = kinds});
    pd_variable *bracket =
        add(&group, (pd_variable){"bracket", .long_name = "width of the last bracket around it"});
    const orbit_table table = add_table(&group);
    for (size_t i = 0; i < found->change_count; i++) {
        const pd_stability_change *change = &found->changes[i];
        set(orbit, i, (double)change->branch + 1);
        set(after, i, (double)change->after + 1);
        set(kind, i, change->kind);
        set(bracket, i, change->uncertainty);
        set_entry(&table, i, &change->orbit);
    }
}

pd_status pd_store_branches(pd_orbit_search *search, const pd_continuation *found,
                            pd_result *result, pd_error *error)
{
    static const char *const ends[PD_BRANCH_ENDS] = {"reached", "stalled", "turned_back",
                                                     "too_many_points"};
    size_t longest = 0;
    for (size_t i = 0; i < found->branch_count; i++)
        if (pd_branch_length(&found->branches[i]) > longest)
            longest = pd_branch_length(&found->branches[i]);
    pd_result_set_text(result, "followed",
                       search->study->model->at_start.names[search->plan->followed]);
    const variable_group branches = {
        search, result, "branch_", 1, {pd_result_find_dimension(result, "orbit")}};
    const variable_group points = with_dimension(
        branches, "branch_", add_numbering(result, "point", "point of a branch", longest));
    pd_variable *end =
        add(&branches, (pd_variable){"end", "why the branch ends", .type = PD_AS_BYTE,
                                     .code_count = PD_BRANCH_ENDS, .code_names = ends});
    const orbit_table table = add_table(&points);
    for (size_t i = 0; i < found->branch_count; i++) {
        const pd_branch *branch = &found->branches[i];
        set(end, i, branch->end);
        for (size_t j = 0; j < longest; j++)
            set_entry(&table, i * longest + j,
                      j < pd_branch_length(branch) ? pd_branch_point(branch, j) : NULL);
    }
    store_changes(search, found, result);
    return pd_result_check(result, error);
}

/* ---- The manifolds ---- */

pd_status pd_store_manifolds(pd_orbit_search *search, const pd_text *points, pd_result *result,
                             pd_error *error)
{
    enum { BLOCK = 4096 };
    const size_t size = PD_MANIFOLD_STATE + search->size,
                 count = points->length / sizeof(double) / size;
    const variable_group group = {
        search, result, "manifold_", 1, {pd_result_add_dimension(result, "manifold_point", count)}};
    pd_variable *variables[PD_MANIFOLD_STATE + PD_MAX_STATES];
    variables[PD_MANIFOLD_ORBIT] =
        add(&group, (pd_variable){"orbit", "orbit whose manifold it is", .type = PD_AS_SHORT});
    variables[PD_MANIFOLD_IS_STABLE] =
        add(&group, (pd_variable){"kind", "which manifold", .type = PD_AS_BYTE, .code_count = 2,
                                  .code_names = stabilities});
    variables[PD_MANIFOLD_TIME] =
        add(&group, (pd_variable){"time", "time since the start beside the orbit",
                                  .units = search->study->model->time_unit});
    add_state(&group, variables + PD_MANIFOLD_STATE);
    for (size_t j = 0; j < size; j++)
        for (size_t first = 0; first < count; first += BLOCK) {
            double values[BLOCK];
            size_t length = 0;
            for (; length < BLOCK && first + length < count; length++)
                values[length] = ((const double *)points->data)[(first + length) * size + j];
            pd_variable_write(variables[j], first, length, values);
        }
    return pd_result_check(result, error);
}
