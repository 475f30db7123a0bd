#include "basins/census.h"

#include <string.h>
#include <xxhash.h>

#include "base/integer.h"
#include "engine/batch.h"
#include "study/floquet.h"
#include "study/layout.h"

enum { MOST_ROUNDS = 24, MOST_IDLE_ROUNDS = 3, BLOCK = 256, BATCH = 256 };
/* The candidates of one set in one round: those that have settled, and the others. */
enum { SETTLED_CANDIDATES = 16, UNSETTLED_CANDIDATES = 4 };
enum { CANDIDATES = SETTLED_CANDIDATES + UNSETTLED_CANDIDATES };
/* A follow-up lasts this many times the study's `time`, or until it has settled to this bound. Its
 * start is moved by a share of its scales, so that it leaves a saddle. */
enum { FOLLOW_UP_FACTOR = 8 };
#define FOLLOW_UP_TOLERANCE 1e-8
#define DISPLACEMENT 1e-6
/* A member on a hilltop may move only by rounding, and so small a move would not free it. So a
 * scale counts as at least this share of the ensemble's largest. */
#define LEAST_SCALE 1e-6

typedef struct {
    size_t settled, unsettled;
    uint64_t ranks[UNSETTLED_CANDIDATES]; /* random, so that they are spread over the ensemble */
    double *rows;                         /* the unsettled ones' first */
} candidate_list;

typedef struct {
    const pd_study *study;
    pd_result *result;
    pd_census *census;
    pd_variable *ends;
    candidate_list *of_set;
    size_t row_size;
    double *block, *starts, *points;
    double largest_scales[PD_MAX_STATES]; /* of the settled members */
    pd_batch batch;
} census_taker;

/* ---- The sets of parameters ---- */

static pd_status sort_members(const pd_study *study, pd_initialiser *initialiser, pd_census *census,
                              pd_error *error)
{
    const pd_model *model = study->model;
    const size_t bytes = (size_t)model->parameter_count * sizeof(double);
    const bool varies = pd_parameters_vary(study);
    for (uint64_t member = 0, set = 0; member < (varies ? study->ensemble.count : 1); member++) {
        const double *parameters = pd_given_quantities(initialiser, member);
        size_t tried = 0;
        for (; tried < census->set_count &&
               memcmp(census->sets[set].parameters, parameters, bytes) != 0;
             tried++)
            set = (set + 1) % census->set_count;
        if (tried == PD_MOST_PARAMETER_SETS)
            return pd_bad_input(error, study->ensemble.place,
                                "the ensemble has more than %d different sets of parameters; give "
                                "them fewer values",
                                PD_MOST_PARAMETER_SETS);
        if (tried == census->set_count) {
            pd_parameter_set *added = &census->sets[set = census->set_count++];
            added->parameters = pd_arena_take(&census->arena, bytes + 1, 1);
            added->attractors =
                pd_arena_take(&census->arena, PD_MOST_ATTRACTORS, sizeof(pd_attractor));
            if (!added->parameters || !added->attractors)
                return pd_out_of_memory(error);
            memcpy(added->parameters, parameters, bytes);
        }
        census->set_of[member] = (uint16_t)set;
    }
    return PD_OK;
}

/* ---- A pass over the members ---- */

/* Returns the place, from 1, of the nearest new attractor that the member is on, or else of a
 * saddle; or 0. */
static size_t match(const pd_parameter_set *set, pd_member_end end)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = set->checked; i < set->count; i++) {
        const double mismatch = pd_mismatch(&set->attractors[i], end);
        const double rank = mismatch + (set->attractors[i].kind == PD_NO_ATTRACTOR);
        if (mismatch <= 1 && rank < least) {
            least = rank;
            best = i + 1;
        }
    }
    return best;
}

static double *candidate_row(const census_taker *t, size_t set, size_t i)
{
    return t->of_set[set].rows + i * t->row_size;
}

/* Settled candidates must be apart from each other. */
static void propose_settled(census_taker *t, size_t set, pd_member_end end)
{
    candidate_list *own = &t->of_set[set];
    t->census->left_over++;
    for (size_t i = 0; i < own->settled; i++) {
        const pd_member_end other = {t->study, candidate_row(t, set, UNSETTLED_CANDIDATES + i)};
        const pd_attractor point = {.count = 1,
                                    .points = (double *)pd_latest_state(other),
                                    .scale = (double *)pd_scales_of(other)};
        if (pd_mismatch(&point, end) <= 1)
            return;
    }
    if (own->settled < SETTLED_CANDIDATES)
        memcpy(candidate_row(t, set, UNSETTLED_CANDIDATES + own->settled++), end.row,
               t->row_size * sizeof(double));
}

static void propose_unsettled(census_taker *t, size_t set, pd_member_end end, uint64_t rank)
{
    candidate_list *own = &t->of_set[set];
    size_t place = own->unsettled;
    if (t->census->sets[set].idle_rounds >= MOST_IDLE_ROUNDS || !pd_keeps_returning(end))
        return;
    if (place == UNSETTLED_CANDIDATES) {
        place = 0;
        for (size_t i = 1; i < UNSETTLED_CANDIDATES; i++)
            place = own->ranks[i] > own->ranks[place] ? i : place;
        if (rank > own->ranks[place])
            return;
    } else {
        own->unsettled++;
    }
    own->ranks[place] = rank;
    memcpy(candidate_row(t, set, place), end.row, t->row_size * sizeof(double));
}

static void visit(census_taker *t, uint64_t member, const double *own_numbers, uint64_t round)
{
    pd_census *census = t->census;
    const pd_member_status status = pd_status_of_member(t->result, member);
    /* No number of the row's head is used, so that may lie before the block. */
    const pd_member_end end = {t->study, own_numbers - PD_ROW_HEAD};
    if (status != (pd_has_settled(end) ? PD_STATUS_OK : PD_STATUS_TIME_REACHED))
        return;
    if (pd_has_settled(end))
        pd_larger_scales(t->study, pd_scales_of(end), t->largest_scales, t->largest_scales);
    const size_t set = census->set_of[member], found = match(&census->sets[set], end);
    census->attractor_of[member] = (uint8_t)found;
    if (found)
        census->sets[set].attractors[found - 1].members++;
    else if (pd_has_settled(end))
        propose_settled(t, set, end);
    else
        propose_unsettled(t, set, end, XXH3_64bits_withSeed(&member, sizeof member, round));
}

static pd_status pass_over_members(census_taker *t, uint64_t round, pd_error *error)
{
    pd_census *census = t->census;
    const size_t size = t->study->own_size;
    census->left_over = 0;
    for (size_t set = 0; set < census->set_count; set++)
        t->of_set[set].settled = t->of_set[set].unsettled = 0;
    for (uint64_t first = 0; first < t->result->member_count; first += BLOCK) {
        const size_t count = pd_least(t->result->member_count - first, BLOCK);
        if (!memchr(census->attractor_of + first, 0, count))
            continue;
        PD_TRY(pd_batch_goes_on(&t->batch, error));
        pd_values(t->ends, first * size, count * size, t->block + PD_ROW_HEAD);
        for (size_t i = 0; i < count; i++)
            if (census->attractor_of[first + i] == 0)
                visit(t, first + i, t->block + PD_ROW_HEAD + i * size, round);
    }
    for (size_t set = 0; set < census->set_count; set++)
        census->sets[set].checked = census->sets[set].count;
    return pd_result_check(t->result, error);
}

/* ---- Follow-ups ---- */

/* A state on bilateral constraints is not moved, and one on contacts only in its momenta. */
static void write_start(const census_taker *t, size_t set, pd_member_end end, double *quantities)
{
    const pd_model *model = t->study->model;
    const pd_constraints *constraints = &model->dynamics.constraints;
    const size_t n = (size_t)model->coordinate_count;
    memcpy(quantities, t->census->sets[set].parameters,
           (size_t)model->parameter_count * sizeof(double));
    for (size_t v = 0; v < t->study->output_count; v++) {
        const bool moves = constraints->bilateral == 0 && (v >= n || constraints->count == 0);
        const bool wraps = v < n && t->study->settling.wrapped >> v & 1;
        const double scale = fmax(pd_scales_of(end)[v], LEAST_SCALE * t->largest_scales[v]);
        const double value = pd_latest_state(end)[v];
        const double move = DISPLACEMENT * (scale == 0 ? 1 : scale) / sqrt((double)v + 2);
        quantities[(size_t)model->parameter_count + v] =
            (wraps ? remainder(value, 2 * M_PI) : value) + (moves ? move : 0);
    }
}

static pd_status open_batch(census_taker *t, size_t members, pd_error *error)
{
    pd_text keys = {0};
    pd_text_add(&keys, "time: 1\n");
    pd_copy_key(t->study, "section", &keys);
    pd_copy_key(t->study, "exits", &keys);
    const pd_status status = keys.failed
                                 ? pd_out_of_memory(error)
                                 : pd_batch_open(&t->batch,
                                                 (pd_batch_request){&pd_basins_follow_up, keys.data,
                                                                    t->starts, -1, members},
                                                 error);
    pd_text_free(&keys);
    PD_TRY(status);
    t->batch.study->settling = t->study->settling; /* with the wells */
    pd_keep_returns(t->batch.study, PD_FOLLOWED_RETURNS);
    t->batch.study->settling.tolerance = fmin(FOLLOW_UP_TOLERANCE, t->study->settling.tolerance);
    return PD_OK;
}

static bool add_attractor(census_taker *t, pd_parameter_set *set, pd_attractor attractor)
{
    const size_t size = t->study->output_count, bytes = size * sizeof(double);
    if (set->count == PD_MOST_ATTRACTORS)
        return true;
    double *points = pd_arena_take(&t->census->arena, 1 + attractor.count, bytes);
    if (points) {
        attractor.scale = memcpy(points, attractor.scale, bytes);
        attractor.points = memcpy(points + size, attractor.points, attractor.count * bytes);
        set->attractors[set->count++] = attractor;
    }
    return points != NULL;
}

/* Where a settled member is on nothing even so, its end becomes known as no attractor. */
static bool learn_from(census_taker *t, pd_parameter_set *set, pd_member_end member,
                       pd_member_end follow_up)
{
    double scale[PD_MAX_STATES];
    pd_attractor found = {.points = t->points, .scale = scale};
    bool is_new = pd_recognise_attractor(member, follow_up, &found);
    for (size_t i = 0; i < set->count && is_new; i++)
        is_new = !pd_is_same_attractor(t->study, &set->attractors[i], &found);
    if (is_new && !add_attractor(t, set, found))
        return false;
    if (is_new && found.kind == PD_OTHER)
        set->idle_rounds = 0;
    if (!pd_has_settled(member) || match(set, member))
        return true;
    return add_attractor(t, set,
                         (pd_attractor){PD_NO_ATTRACTOR, 1,
                                        .points = (double *)pd_latest_state(member),
                                        .scale = (double *)pd_scales_of(member)});
}

typedef struct {
    size_t count, sets[BATCH];
    pd_member_end members[BATCH];
} follow_ups;

static pd_status follow_up(census_taker *t, follow_ups *list, pd_error *error)
{
    const double *starts[BATCH];
    double time = FOLLOW_UP_FACTOR * t->study->time;
    if (list->count == 0)
        return PD_OK;
    for (size_t i = 0; i < list->count; i++) {
        double *start = t->starts + i * t->study->model->at_start.count;
        write_start(t, list->sets[i], list->members[i], start);
        starts[i] = start;
        if (!pd_has_settled(list->members[i]))
            time = fmax(time, 2 * PD_FOLLOWED_RETURNS * t->study->time /
                                  list->members[i].row[PD_ROW_RETURNS]);
    }
    if (!t->batch.study)
        PD_TRY(open_batch(t, list->count, error));
    t->batch.study->time = time;
    PD_TRY(pd_batch_run(&t->batch, starts, list->count, error));
    for (size_t i = 0; i < list->count; i++) {
        const pd_member_end end = {t->batch.study, t->batch.rows + i * pd_row_size(t->batch.study)};
        if (!learn_from(t, &t->census->sets[list->sets[i]], list->members[i], end))
            return pd_out_of_memory(error);
    }
    list->count = 0;
    return PD_OK;
}

/* Sets *any to whether there was a candidate. */
static pd_status follow_candidates(census_taker *t, bool *any, pd_error *error)
{
    follow_ups list = {0};
    *any = false;
    for (size_t set = 0; set < t->census->set_count; set++) {
        const candidate_list *own = &t->of_set[set];
        if (t->census->sets[set].count == PD_MOST_ATTRACTORS)
            continue;
        t->census->sets[set].idle_rounds += own->unsettled > 0;
        for (size_t i = 0; i < own->unsettled + own->settled; i++) {
            const size_t place = i < own->unsettled ? i : i - own->unsettled + UNSETTLED_CANDIDATES;
            list.sets[list.count] = set;
            list.members[list.count++] = (pd_member_end){t->study, candidate_row(t, set, place)};
            *any = true;
            if (list.count == BATCH)
                PD_TRY(follow_up(t, &list, error));
        }
    }
    return follow_up(t, &list, error);
}

/* ---- The census ---- */

static pd_status take_rounds(census_taker *t, pd_error *error)
{
    pd_arena *arena = &t->census->scratch;
    t->of_set = pd_arena_take(arena, t->census->set_count, sizeof *t->of_set);
    t->block = pd_arena_take(arena, BLOCK * t->row_size, sizeof(double));
    t->starts = pd_arena_take(arena, BATCH * t->study->model->at_start.count, sizeof(double));
    t->points = pd_arena_take(arena, PD_FOLLOWED_RETURNS * t->study->output_count, sizeof(double));
    bool is_whole = t->of_set && t->block && t->starts && t->points;
    for (size_t set = 0; set < t->census->set_count && is_whole; set++) {
        t->of_set[set].rows = pd_arena_take(arena, CANDIDATES * t->row_size, sizeof(double));
        is_whole = t->of_set[set].rows != NULL;
    }
    if (!is_whole)
        return pd_out_of_memory(error);
    bool goes_on = true;
    for (uint64_t round = 0; goes_on; round++) {
        PD_TRY(pass_over_members(t, round, error));
        if (round == MOST_ROUNDS)
            break;
        PD_TRY(follow_candidates(t, &goes_on, error));
    }
    return PD_OK;
}

pd_status pd_take_census(const pd_study *study, const pd_run_options *options, pd_result *result,
                         pd_census *census, pd_error *error)
{
    census_taker t = {study,
                      result,
                      census,
                      pd_result_find(result, PD_SETTLING_VARIABLE),
                      .row_size = PD_ROW_HEAD + study->own_size,
                      .batch = {study, options, .activity = "finding the attractors"}};
    if (!census->sets)
        census->sets = pd_arena_take(&census->arena, PD_MOST_PARAMETER_SETS, sizeof *census->sets);
    for (size_t set = 0; set < census->set_count; set++) {
        census->sets[set].checked = 0;
        census->sets[set].idle_rounds = 0;
    }
    pd_arena_free(&census->scratch);
    census->set_of = pd_arena_take(&census->scratch, result->member_count, sizeof *census->set_of);
    census->attractor_of = pd_arena_take(&census->scratch, result->member_count, 1);
    if (!t.ends || !census->sets || !census->set_of || !census->attractor_of)
        return pd_out_of_memory(error);
    pd_initialiser *initialiser = NULL;
    PD_TRY(pd_initialiser_create(study->passes, &initialiser, error));
    pd_status status = sort_members(study, initialiser, census, error);
    pd_initialiser_free(initialiser);
    if (status == PD_OK)
        status = take_rounds(&t, error);
    pd_batch_close(&t.batch);
    return status;
}

void pd_census_free(pd_census *census)
{
    pd_arena_free(&census->arena);
    pd_arena_free(&census->scratch);
}
