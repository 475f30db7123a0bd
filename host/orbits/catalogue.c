#include "orbits/catalogue.h"

#include <string.h>

#include "base/integer.h"
#include "orbits/newton.h"
#include "study/initialiser.h"

enum { MOST_ITERATIONS = 50, BATCH_BYTES = 1 << 27 };
/* Relative to the scales, two crossings this close are the same. */
#define SAME_CROSSING 1e-6

typedef struct {
    pd_orbit_search *search;
    pd_result *result;
    pd_catalogue *catalogue;
    pd_initialiser *initialiser;
    pd_flow map; /* opened with the first guess that returns */
    pd_variable *outcomes, *numbers;
} cataloguer;

/* Consecutive guesses that are refined together. */
typedef struct {
    pd_arena arena;
    uint64_t first;
    size_t count;
    pd_orbit_problem *problems;
    double *outcomes, *numbers;
} guess_batch;

/* ---- Before Newton's method ---- */

/* Whether the orbit's start lies on the surface, and crosses it in the direction that counts. */
static bool starts_on_section(const pd_orbit_search *search, const pd_orbit *orbit)
{
    if (!search->plan->has_surface)
        return true;
    pd_conditions there;
    pd_linear_system system;
    double lengths[PD_MAX_CONDITIONS];
    system.equations = 0;
    pd_evaluate_conditions(search, orbit->quantities, pd_state_of(search, orbit), &there);
    pd_add_conditions(search, orbit, &there, &system, lengths);
    return fabs(system.b[0][0]) < SAME_CROSSING &&
           search->study->direction * pd_dot(search->size, there.gradient[0], there.flow) >= 0;
}

static pd_status load_guesses(cataloguer *c, guess_batch *batch, const double **starts,
                              size_t *listed, pd_error *error)
{
    for (size_t i = 0; i < batch->count; i++) {
        batch->problems[i].outcome = PD_DIVERGED;
        batch->outcomes[i] = PD_GUESS_LOST;
        if (pd_status_of_member(c->result, batch->first + i) != PD_STATUS_OK)
            continue;
        const pd_start start = pd_start_of(c->initialiser, batch->first + i);
        if (start.kind != PD_TO_INTEGRATE)
            continue;
        pd_orbit *orbit = &batch->problems[i].orbit;
        if (!pd_orbit_copy(c->search, &batch->arena,
                           &(pd_orbit){.quantities = (double *)start.state->quantities}, orbit))
            return pd_out_of_memory(error);
        /* An energy that the study gives is kept exactly, and not as the start has it. */
        const int energy = pd_energy_quantity(c->search->study->model);
        if (c->search->study->definitions.has_energy)
            orbit->quantities[energy] =
                pd_given_quantities(c->initialiser, batch->first + i)[energy];
        starts[(*listed)++] = orbit->quantities;
    }
    return PD_OK;
}

/* Takes each guess through the return map once, for its scales. One that is not on the section is
 * replaced by its first crossing. */
static pd_status prepare_guesses(cataloguer *c, guess_batch *batch, pd_error *error)
{
    const pd_orbit_search *search = c->search;
    const double **starts =
        (const double **)pd_arena_take(&batch->arena, batch->count, sizeof *starts);
    size_t listed = 0;
    if (!starts)
        return pd_out_of_memory(error);
    PD_TRY(load_guesses(c, batch, starts, &listed, error));
    if (listed > 0 && !c->map.search)
        PD_TRY(pd_flow_open(&c->map, search, PD_RETURN_MAP, starts[0], batch->count, error));
    if (listed > 0)
        PD_TRY(pd_batch_run(&c->map.batch, starts, listed, error));
    for (size_t i = 0, start = 0; i < batch->count; i++) {
        pd_orbit *orbit = &batch->problems[i].orbit;
        if (!orbit->quantities || !pd_take_return(&c->map, start++, orbit))
            continue;
        pd_raise_scales(search, orbit);
        if (!starts_on_section(search, orbit))
            memcpy(pd_state_of(search, orbit), orbit->crossings, search->size * sizeof(double));
        batch->problems[i].outcome = PD_UNSOLVED;
        batch->outcomes[i] = PD_GUESS_DIVERGED;
    }
    return PD_OK;
}

/* ---- After it ---- */

/* Whether the start of `orbit` is one of the first `count` crossings of `other`. */
static bool is_among_crossings(const pd_orbit_search *search, const pd_orbit *orbit,
                               const pd_orbit *other, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        if (pd_scaled_distance(search, orbit, pd_state_of(search, orbit),
                               other->crossings + i * search->size) < SAME_CROSSING)
            return true;
    return false;
}

static bool is_same_orbit(const pd_orbit_search *search, const pd_orbit *a, const pd_orbit *b)
{
    if (fabs(a->period - b->period) > SAME_CROSSING * a->period)
        return false;
    for (int i = 0; i < search->study->model->parameter_count; i++)
        if (a->quantities[i] != b->quantities[i])
            return false;
    return is_among_crossings(search, a, b, search->plan->returns);
}

/* Takes whole turns out of the angles, at the start and at the crossings alike. */
static void reduce_angles(const pd_orbit_search *search, pd_orbit *orbit)
{
    double *state = pd_state_of(search, orbit);
    for (size_t v = 0; v < search->size; v++) {
        const double turns = state[v] - pd_state_difference(search, v, state[v], 0);
        state[v] -= turns;
        for (uint64_t i = 0; i < search->plan->returns; i++)
            orbit->crossings[i * search->size + v] -= turns;
    }
}

static pd_status enter(cataloguer *c, guess_batch *batch, size_t guess, pd_error *error)
{
    pd_orbit_search *search = c->search;
    pd_catalogue *catalogue = c->catalogue;
    pd_orbit *orbit = &batch->problems[guess].orbit;
    batch->outcomes[guess] = PD_GUESS_SHORTER;
    if (is_among_crossings(search, orbit, orbit, search->plan->returns - 1))
        return PD_OK;
    size_t known = 0;
    while (known < catalogue->count && !is_same_orbit(search, orbit, &catalogue->orbits[known]))
        known++;
    batch->outcomes[guess] = known < PD_MOST_ORBITS ? PD_GUESS_CONVERGED : PD_GUESS_SURPLUS;
    batch->numbers[guess] = known < PD_MOST_ORBITS ? (double)known + 1 : 0;
    catalogue->surplus += known == PD_MOST_ORBITS;
    if (known < catalogue->count || known == PD_MOST_ORBITS)
        return PD_OK;
    reduce_angles(search, orbit);
    return pd_orbit_copy(search, &search->arena, orbit, &catalogue->orbits[catalogue->count++])
               ? PD_OK
               : pd_out_of_memory(error);
}

/* ---- All guesses ---- */

static pd_status refine_batch(cataloguer *c, guess_batch *batch, pd_error *error)
{
    batch->problems = pd_arena_take(&batch->arena, batch->count, sizeof *batch->problems);
    batch->outcomes = pd_arena_take(&batch->arena, batch->count, sizeof *batch->outcomes);
    batch->numbers = pd_arena_take(&batch->arena, batch->count, sizeof *batch->numbers);
    if (!batch->problems || !batch->outcomes || !batch->numbers)
        return pd_out_of_memory(error);
    PD_TRY(prepare_guesses(c, batch, error));
    if (c->map.search)
        PD_TRY(pd_solve_orbits(&c->map, batch->problems, batch->count, MOST_ITERATIONS, error));
    for (size_t i = 0; i < batch->count; i++)
        if (batch->problems[i].outcome == PD_CONVERGED)
            PD_TRY(enter(c, batch, i, error));
    pd_variable_write(c->outcomes, batch->first, batch->count, batch->outcomes);
    pd_variable_write(c->numbers, batch->first, batch->count, batch->numbers);
    return pd_result_check(c->result, error);
}

static pd_variable *add_over_guesses(pd_result *result, pd_variable variable)
{
    variable.rank = result->status->rank;
    memcpy(variable.dimensions, result->status->dimensions, sizeof variable.dimensions);
    return pd_result_add(result, variable);
}

pd_status pd_catalogue_orbits(pd_orbit_search *search, pd_result *result, pd_catalogue *catalogue,
                              pd_error *error)
{
    static const char *const outcomes[PD_GUESS_OUTCOMES] = {"converged", "diverged", "no_return",
                                                            "shorter_period", "not_kept"};
    const size_t numbers = search->study->model->at_start.count +
                           search->size * (search->size + search->plan->returns);
    const size_t most = 1 + BATCH_BYTES / (4 * (sizeof(pd_orbit) + numbers * sizeof(double)));
    cataloguer c = {search, result, .catalogue = catalogue};
    c.outcomes = add_over_guesses(
        result, (pd_variable){"guess_outcome", "what became of the guess", .type = PD_AS_BYTE,
                              .code_count = PD_GUESS_OUTCOMES, .code_names = outcomes});
    c.numbers =
        add_over_guesses(result, (pd_variable){"guess_orbit", "orbit that the guess led to, or 0",
                                               .type = PD_AS_SHORT});
    catalogue->orbits = pd_arena_take(&search->arena, PD_MOST_ORBITS, sizeof *catalogue->orbits);
    pd_status status = catalogue->orbits
                           ? pd_initialiser_create(search->study->passes, &c.initialiser, error)
                           : pd_out_of_memory(error);
    for (uint64_t first = 0; first < result->member_count && status == PD_OK; first += most) {
        guess_batch batch = {.first = first, .count = pd_least(result->member_count - first, most)};
        status = refine_batch(&c, &batch, error);
        pd_arena_free(&batch.arena);
    }
    pd_flow_close(&c.map);
    pd_initialiser_free(c.initialiser);
    return status;
}
