#include "orbits/orbits.h"

#include "orbits/manifolds.h"
#include "orbits/variables.h"

static void warn_of_catalogue(const pd_orbit_search *search, const pd_catalogue *catalogue,
                              pd_result *result)
{
    const pd_listener *listener = &search->options->listener;
    if (catalogue->count == 0 && !result->is_partial)
        pd_notify(listener, PD_WARNING,
                  "no guess led to a periodic orbit%s; give more or closer guesses, or a longer "
                  "'time' if they do not return",
                  search->plan->returns > 1 ? " that needs all the 'returns' to close" : "");
    if (catalogue->surplus > 0)
        pd_notify(
            listener, PD_WARNING,
            "only the first %d orbits are kept, and %zu guesses led to others; the orbits may "
            "form a continuous family, or the guesses may differ in their energy",
            PD_MOST_ORBITS, catalogue->surplus);
}

static void warn_of_stalls(const pd_orbit_search *search, const pd_continuation *found)
{
    size_t count = 0, first = 0;
    for (size_t i = found->branch_count; i-- > 0;)
        if (found->branches[i].end == PD_STALLED) {
            count++;
            first = i;
        }
    if (count == 0)
        return;
    const pd_branch *branch = &found->branches[first];
    const int followed = search->plan->followed;
    pd_notify(
        &search->options->listener, PD_WARNING,
        "%zu of %zu branches stalled, the first that of orbit %zu at %s = %s: an orbit may "
        "have shrunk to a point, become too unstable, outlasted the study's 'time', or begun to "
        "graze a contact or the "
        "section's surface. Another surface may take it further",
        count, found->branch_count, first + 1, search->study->model->at_start.names[followed],
        pd_rounded(pd_branch_point(branch, pd_branch_length(branch) - 1)->quantities[followed], 6)
            .text);
}

static pd_status add_branches(pd_orbit_search *search, const pd_catalogue *catalogue,
                              pd_result *result, pd_error *error)
{
    pd_continuation found = {0};
    search->activity = "following the orbits";
    pd_status status = pd_follow_orbits(search, catalogue, &found, error);
    if (status == PD_OK) {
        warn_of_stalls(search, &found);
        status = pd_store_branches(search, &found, result, error);
    }
    pd_continuation_free(&found);
    return status;
}

static pd_status add_manifolds(pd_orbit_search *search, const pd_catalogue *catalogue,
                               pd_result *result, pd_error *error)
{
    pd_text points = {0};
    search->activity = "tracing the manifolds";
    pd_status status = pd_trace_manifolds(search, catalogue, &points, error);
    if (status == PD_OK)
        status = pd_store_manifolds(search, &points, result, error);
    pd_text_free(&points);
    return status;
}

static pd_status search_orbits(pd_orbit_search *search, pd_result *result, pd_error *error)
{
    const pd_orbit_plan *plan = search->plan;
    pd_catalogue catalogue = {0};
    search->equations =
        pd_tape_create(&search->study->model->graph, plan->equations, plan->equation_count);
    if (!search->equations || !pd_momenta_init(&search->momenta, search->study))
        return pd_out_of_memory(error);
    search->activity = "refining the guesses";
    PD_TRY(pd_catalogue_orbits(search, result, &catalogue, error));
    warn_of_catalogue(search, &catalogue, result);
    PD_TRY(pd_store_orbits(search, &catalogue, result, error));
    if (plan->followed >= 0)
        PD_TRY(add_branches(search, &catalogue, result, error));
    return plan->manifold_time > 0 ? add_manifolds(search, &catalogue, result, error) : PD_OK;
}

pd_status pd_find_orbits(const pd_study *study, const pd_run_options *options, pd_result *result,
                         pd_error *error)
{
    pd_orbit_search search = {study, study->options, options,
                              .n = (size_t)study->model->coordinate_count,
                              .size = pd_state_count(study->model)};
    const pd_status status = search_orbits(&search, result, error);
    pd_result_allocate_values(result); /* of the variables that have no values */
    pd_tape_free(search.equations);
    pd_momenta_free(&search.momenta);
    pd_arena_free(&search.arena);
    return status;
}
