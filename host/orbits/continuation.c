#include "orbits/continuation.h"

#include <string.h>

#include "orbits/newton.h"

enum { MOST_ITERATIONS = 10, BISECTIONS = 30, POINTS_PER_COUNT = 10, SPARE_POINTS = 300 };
/* Relative to the scales: the most that the state may change in a step, and the shortest step. */
#define LONGEST_MOVE 0.1
#define SHORTEST_STEP 1e-7
/* A step after which the tangent has turned further than this may have reached another branch. */
#define LEAST_COSINE 0.95

typedef struct {
    double step; /* along the tangent, relative to the scales */
    bool is_under_way, is_last_step;
} branch_state;

typedef struct {
    pd_orbit_search *search;
    pd_continuation *found;
    pd_flow map;
    pd_orbit_problem *problems;
    branch_state *states;
} follower;

static double *unknown_of(const pd_orbit_search *search, const pd_orbit *orbit, size_t j)
{
    return j < search->size ? pd_state_of(search, orbit) + j
                            : orbit->quantities + search->plan->followed;
}

static double value_of(const pd_orbit_search *search, const pd_orbit *orbit)
{
    return *unknown_of(search, orbit, search->size);
}

/* The dot product of two directions, relative to the problem's scales. */
static double scaled_dot(const pd_orbit_search *search, const pd_orbit_problem *problem,
                         const double *a, const double *b)
{
    double sum = 0;
    for (size_t j = 0; j <= search->size; j++) {
        const double scale =
            j < search->size ? pd_scale_of(search, &problem->orbit, j) : problem->range;
        sum += a[j] / scale * (b[j] / scale);
    }
    return sum;
}

static void normalise_tangent(const pd_orbit_search *search, pd_orbit_problem *problem)
{
    double *tangent = problem->orbit.tangent;
    const double length = sqrt(scaled_dot(search, problem, tangent, tangent));
    for (size_t j = 0; j <= search->size; j++)
        tangent[j] /= length;
}

/* Makes the problem that of the orbit at one value of the followed quantity. */
static void fix_value(const pd_orbit_search *search, pd_orbit_problem *problem, double value,
                      double direction)
{
    memset(problem->orbit.tangent, 0, sizeof problem->orbit.tangent);
    problem->orbit.tangent[search->size] = copysign(problem->range, direction);
    *unknown_of(search, &problem->orbit, search->size) = value;
}

/* ---- The branches ---- */

static const pd_orbit *last_point(const pd_branch *branch)
{
    return pd_branch_point(branch, pd_branch_length(branch) - 1);
}

/* Each point gets its own scales, since an orbit may grow or shrink without bound. */
static pd_status add_point(follower *f, size_t i, pd_error *error)
{
    pd_orbit_problem *problem = &f->problems[i];
    pd_orbit point = {0};
    problem->orbit.scale[0] /= 2;
    problem->orbit.scale[1] /= 2;
    pd_raise_scales(f->search, &problem->orbit);
    if (!pd_orbit_copy(f->search, &f->search->arena, &problem->orbit, &point))
        return pd_out_of_memory(error);
    pd_text_add_bytes(&f->found->branches[i].points, &point, sizeof point);
    return f->found->branches[i].points.failed ? pd_out_of_memory(error) : PD_OK;
}

static void end_branch(follower *f, size_t i, pd_branch_end end)
{
    f->found->branches[i].end = end;
    f->states[i].is_under_way = false;
}

/* Solves for each orbit where it is, which gives its tangent. */
static pd_status begin_branches(follower *f, const pd_catalogue *catalogue, pd_error *error)
{
    pd_orbit_search *search = f->search;
    for (size_t i = 0; i < catalogue->count; i++) {
        pd_orbit_problem *problem = &f->problems[i];
        const double value = value_of(search, &catalogue->orbits[i]),
                     way = search->plan->follow_to - value;
        if (!pd_orbit_copy(search, &search->arena, &catalogue->orbits[i], &problem->orbit))
            return pd_out_of_memory(error);
        problem->range = fabs(way);
        problem->outcome = way == 0 ? PD_DIVERGED : PD_UNSOLVED;
        fix_value(search, problem, value, way);
    }
    PD_TRY(pd_solve_orbits(&f->map, f->problems, catalogue->count, MOST_ITERATIONS, error));
    for (size_t i = 0; i < catalogue->count; i++) {
        f->states[i] = (branch_state){INFINITY, .is_under_way = true};
        if (f->problems[i].outcome != PD_CONVERGED) {
            pd_orbit_copy(search, NULL, &catalogue->orbits[i], &f->problems[i].orbit);
            end_branch(f, i, f->problems[i].range == 0 ? PD_REACHED_END : PD_STALLED);
        }
        PD_TRY(add_point(f, i, error));
    }
    return PD_OK;
}

/* Goes along the tangent from the branch's last point. */
static void predict(follower *f, size_t i)
{
    const pd_orbit_search *search = f->search;
    pd_orbit_problem *problem = &f->problems[i];
    branch_state *state = &f->states[i];
    pd_orbit *orbit = &problem->orbit;
    pd_orbit_copy(search, NULL, last_point(&f->found->branches[i]), orbit);
    normalise_tangent(search, problem);
    const double slope = orbit->tangent[search->size], share = fabs(slope) / problem->range;
    state->step = fmin(state->step, fmin(1 / (share * (double)search->plan->follow_count),
                                         LONGEST_MOVE / sqrt(fmax(1 - share * share, 0))));
    const double to_end = (search->plan->follow_to - value_of(search, orbit)) / slope;
    state->is_last_step = to_end >= 0 && to_end <= 1.25 * state->step;
    state->step = state->is_last_step ? to_end : state->step;
    for (size_t j = 0; j <= search->size; j++)
        *unknown_of(search, orbit, j) += state->step * orbit->tangent[j];
    if (state->is_last_step)
        fix_value(search, problem, search->plan->follow_to, slope);
    problem->outcome = PD_UNSOLVED;
}

/* Whether the corrected point continues the branch smoothly, and stops short of the end. */
static bool continues(const follower *f, size_t i)
{
    const pd_orbit_search *search = f->search;
    const pd_orbit_problem *problem = &f->problems[i];
    const pd_orbit *before = last_point(&f->found->branches[i]), *after = &problem->orbit;
    double chord[PD_MAX_UNKNOWNS];
    for (size_t j = 0; j <= search->size; j++)
        chord[j] = *unknown_of(search, after, j) - *unknown_of(search, before, j);
    const double to = search->plan->follow_to;
    bool is_smooth = problem->outcome == PD_CONVERGED &&
                     fabs(after->period - before->period) < 0.2 * before->period &&
                     (to - value_of(search, after)) * (to - value_of(search, before)) >= 0;
    const double *tangents[] = {before->tangent, after->tangent};
    for (size_t end = 0; end < PD_COUNT(tangents); end++)
        is_smooth &= scaled_dot(search, problem, chord, tangents[end]) >=
                     LEAST_COSINE * sqrt(scaled_dot(search, problem, chord, chord) *
                                         scaled_dot(search, problem, tangents[end], tangents[end]));
    return is_smooth;
}

/* Whether a limit cycle has reached a Hopf point at the origin. The scales shrink with it, so the
 * steps would go on for ever. */
static bool has_shrunk_away(const pd_orbit_search *search, const pd_branch *branch)
{
    const double *first = pd_branch_point(branch, 0)->scale, *last = last_point(branch)->scale;
    return search->plan->stability.trivial_count == 1 && last[0] < 1e-4 * first[0] &&
           last[1] < 1e-4 * first[1];
}

static pd_status judge_step(follower *f, size_t i, pd_error *error)
{
    const pd_orbit_plan *plan = f->search->plan;
    branch_state *state = &f->states[i];
    if (!continues(f, i)) {
        state->step /= 2;
        if (!(state->step > SHORTEST_STEP))
            end_branch(f, i, PD_STALLED);
        return PD_OK;
    }
    state->step *= 2;
    PD_TRY(add_point(f, i, error));
    if (state->is_last_step)
        end_branch(f, i, PD_REACHED_END);
    else if (has_shrunk_away(f->search, &f->found->branches[i]))
        end_branch(f, i, PD_STALLED);
    else if (fabs(plan->follow_to - value_of(f->search, &f->problems[i].orbit)) >
             2 * f->problems[i].range)
        end_branch(f, i, PD_TURNED_BACK);
    else if (pd_branch_length(&f->found->branches[i]) >=
             POINTS_PER_COUNT * plan->follow_count + SPARE_POINTS)
        end_branch(f, i, PD_TOO_MANY_POINTS);
    return PD_OK;
}

static pd_status advance_branches(follower *f, pd_error *error)
{
    const size_t count = f->found->branch_count;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t i = 0; i < count; i++)
            if (f->states[i].is_under_way)
                predict(f, i);
        PD_TRY(pd_solve_orbits(&f->map, f->problems, count, MOST_ITERATIONS, error));
        for (size_t i = 0; i < count; i++) {
            if (f->states[i].is_under_way)
                PD_TRY(judge_step(f, i, error));
            goes_on |= f->states[i].is_under_way;
        }
    }
    return PD_OK;
}

/* ---- Changes of stability ---- */

/* Whether a multiplier really crosses the unit circle between points j - 1 and j. It may instead
 * creep up to 1 or -1, and pass only the stability bound. Then it stays there for the rest of the
 * branch on the more stable side. */
static bool is_crossing(const pd_orbit_search *search, const pd_branch *branch, size_t j,
                        bool gains_stability)
{
    const size_t usual = pd_count_marginal(search, pd_branch_point(branch, j - gains_stability));
    const size_t end = gains_stability ? pd_branch_length(branch) : j;
    for (size_t i = gains_stability ? j : 0; i < end; i++)
        if (pd_count_marginal(search, pd_branch_point(branch, i)) <= usual)
            return true;
    return false;
}

static pd_status list_changes(follower *f, pd_error *error)
{
    pd_continuation *found = f->found;
    pd_text changes = {0};
    for (size_t i = 0; i < found->branch_count; i++) {
        const pd_branch *branch = &found->branches[i];
        for (size_t j = 0, before = 0; j < pd_branch_length(branch); j++) {
            const size_t unstable = pd_count_unstable(f->search, pd_branch_point(branch, j));
            if (j > 0 && unstable != before && is_crossing(f->search, branch, j, unstable < before))
                pd_text_add_bytes(&changes, &(pd_stability_change){i, .after = j - 1},
                                  sizeof *found->changes);
            before = unstable;
        }
    }
    found->changes =
        changes.failed ? NULL : pd_arena_take(&f->search->arena, changes.length + 1, 1);
    if (found->changes) {
        memcpy(found->changes, pd_text_string(&changes), changes.length);
        found->change_count = changes.length / sizeof *found->changes;
    }
    pd_text_free(&changes);
    return found->changes ? PD_OK : pd_out_of_memory(error);
}

/* The two orbits between which a change lies. */
typedef struct {
    pd_orbit ends[2];
    size_t unstable_before;
} bracket;

/* By the multiplier that has just left the unit circle, on the less stable side. */
static pd_change_kind kind_of(const pd_orbit_search *search, const pd_branch *branch, size_t after,
                              const bracket *between)
{
    const size_t unstable_after = pd_count_unstable(search, &between->ends[1]);
    const bool grows = unstable_after > between->unstable_before;
    const pd_eigenvalues multipliers = pd_multipliers_of(search, &between->ends[grows]);
    const size_t newest = (grows ? unstable_after : between->unstable_before) - 1;
    if (fabs(multipliers.imag[newest]) > 1e-2)
        return PD_TORUS;
    if (multipliers.real[newest] < 0)
        return PD_PERIOD_DOUBLING;
    const bool turns = pd_branch_point(branch, after)->tangent[search->size] *
                           pd_branch_point(branch, after + 1)->tangent[search->size] <
                       0;
    return turns ? PD_FOLD : PD_BRANCH_POINT;
}

/* The plane is normal to the first bracket's chord, which rounding does not blur. */
static void aim_at_middle(const pd_orbit_search *search, const pd_branch *branch, size_t after,
                          const bracket *between, pd_orbit_problem *problem)
{
    pd_orbit_copy(search, NULL, &between->ends[0], &problem->orbit);
    for (size_t j = 0; j <= search->size; j++) {
        *unknown_of(search, &problem->orbit, j) = (*unknown_of(search, &between->ends[0], j) +
                                                   *unknown_of(search, &between->ends[1], j)) /
                                                  2;
        problem->orbit.tangent[j] = *unknown_of(search, pd_branch_point(branch, after + 1), j) -
                                    *unknown_of(search, pd_branch_point(branch, after), j);
    }
    normalise_tangent(search, problem);
    problem->outcome = PD_UNSOLVED;
}

/* Locates every change by bisection along its branch. */
static pd_status locate_changes(follower *f, pd_error *error)
{
    pd_orbit_search *search = f->search;
    const pd_continuation *found = f->found;
    const size_t count = found->change_count;
    bracket *brackets = pd_arena_take(&search->arena, count + 1, sizeof *brackets);
    pd_orbit_problem *problems = pd_arena_take(&search->arena, count + 1, sizeof *problems);
    bool is_whole = brackets && problems;
    for (size_t i = 0; i < count && is_whole; i++) {
        const pd_orbit *first =
            pd_branch_point(&found->branches[found->changes[i].branch], found->changes[i].after);
        brackets[i].unstable_before = pd_count_unstable(search, first);
        problems[i].range = f->problems[found->changes[i].branch].range;
        is_whole = pd_orbit_copy(search, &search->arena, first, &brackets[i].ends[0]) &&
                   pd_orbit_copy(search, &search->arena, first + 1, &brackets[i].ends[1]) &&
                   pd_orbit_copy(search, &search->arena, first, &problems[i].orbit);
    }
    if (!is_whole)
        return pd_out_of_memory(error);
    for (int round = 0; round < BISECTIONS; round++) {
        for (size_t i = 0; i < count; i++)
            if (problems[i].outcome != PD_DIVERGED)
                aim_at_middle(search, &found->branches[found->changes[i].branch],
                              found->changes[i].after, &brackets[i], &problems[i]);
        PD_TRY(pd_solve_orbits(&f->map, problems, count, 2 * MOST_ITERATIONS, error));
        for (size_t i = 0; i < count; i++)
            if (problems[i].outcome == PD_CONVERGED)
                pd_orbit_copy(search, NULL, &problems[i].orbit,
                              &brackets[i].ends[pd_count_unstable(search, &problems[i].orbit) !=
                                                brackets[i].unstable_before]);
    }
    for (size_t i = 0; i < count; i++) {
        pd_stability_change *change = &found->changes[i];
        change->kind =
            kind_of(search, &found->branches[change->branch], change->after, &brackets[i]);
        change->orbit = brackets[i].ends[1];
        change->uncertainty =
            fabs(value_of(search, &brackets[i].ends[1]) - value_of(search, &brackets[i].ends[0]));
    }
    return PD_OK;
}

static pd_status follow(follower *f, const pd_catalogue *catalogue, pd_error *error)
{
    pd_arena *arena = &f->search->arena;
    f->found->branches = pd_arena_take(arena, catalogue->count, sizeof *f->found->branches);
    f->problems = pd_arena_take(arena, catalogue->count, sizeof *f->problems);
    f->states = pd_arena_take(arena, catalogue->count, sizeof *f->states);
    if (!f->found->branches || !f->problems || !f->states)
        return pd_out_of_memory(error);
    f->found->branch_count = catalogue->count;
    PD_TRY(pd_flow_open(&f->map, f->search, PD_RETURN_MAP, catalogue->orbits->quantities,
                        catalogue->count, error));
    PD_TRY(begin_branches(f, catalogue, error));
    PD_TRY(advance_branches(f, error));
    PD_TRY(list_changes(f, error));
    return locate_changes(f, error);
}

pd_status pd_follow_orbits(pd_orbit_search *search, const pd_catalogue *catalogue,
                           pd_continuation *found, pd_error *error)
{
    follower f = {search, .found = found};
    const pd_status status = catalogue->count ? follow(&f, catalogue, error) : PD_OK;
    pd_flow_close(&f.map);
    return status;
}

void pd_continuation_free(pd_continuation *found)
{
    for (size_t i = 0; i < found->branch_count; i++)
        pd_text_free(&found->branches[i].points);
}
