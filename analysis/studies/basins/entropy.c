#include "analysis/studies/basins/entropy.h"

#include "analysis/stats/basin_boundary.h"
#include "base/json.h"

enum { USUAL_BOX = 5, MOST_BOX = 1024, DIGITS = 4 };

static pd_variable *per_member(const pd_result *result, const char *name)
{
    pd_variable *variable = pd_result_find(result, name);
    return variable && variable->count == result->member_count && variable->type != PD_AS_DOUBLE &&
                   variable->type != PD_AS_TEXT
               ? variable
               : NULL;
}

/* A map of a single exit has only one basin. */
static bool find_plane(const pd_result *result, pd_basin_plane *plane)
{
    if (!pd_has_plane(result))
        return false;
    *plane = (pd_basin_plane){per_member(result, "attractor"), per_member(result, "exit"),
                              result->axes[0]->count, .rows = result->axes[1]->count};
    return plane->attractors || (plane->exits && plane->exits->code_count > 2);
}

static size_t box_of(const pd_result *result)
{
    const double box = pd_result_number(result, "box");
    return box >= 2 && box <= MOST_BOX ? (size_t)box : USUAL_BOX;
}

static pd_variable *add_over_frames(pd_result *result, const char *name, const char *long_name)
{
    pd_variable variable = {name, long_name, .rank = (int)result->axis_count - 2};
    for (int i = 0; i < variable.rank; i++)
        variable.dimensions[i] = result->status->dimensions[i];
    return pd_result_add(result, variable);
}

pd_status pd_derive_basin_entropy(pd_result *result, pd_error *error)
{
    pd_basin_plane plane;
    if (!find_plane(result, &plane) || pd_result_find(result, "basin_entropy") ||
        pd_result_find(result, "boundary_entropy"))
        return PD_OK;
    pd_variable *basin = add_over_frames(result, "basin_entropy", "basin entropy Sb");
    pd_variable *boundary =
        add_over_frames(result, "boundary_entropy", "boundary basin entropy Sbb");
    for (; plane.frame < result->cell_count / (plane.columns * plane.rows); plane.frame++) {
        pd_basin_entropies entropies;
        PD_TRY(pd_measure_entropies(&plane, box_of(result), &entropies, error));
        pd_variable_write(basin, plane.frame, 1, &entropies.basin);
        pd_variable_write(boundary, plane.frame, 1, &entropies.boundary);
    }
    return pd_result_check(result, error);
}

pd_status pd_summarise_basin_entropy(pd_summary *summary, pd_error *error)
{
    pd_basin_plane plane;
    pd_basin_entropies entropies;
    pd_boundary boundary;
    if (!find_plane(summary->result, &plane) || summary->result->axis_count > 2)
        return PD_OK;
    PD_TRY(pd_measure_entropies(&plane, box_of(summary->result), &entropies, error));
    PD_TRY(pd_measure_basin_boundary(&plane, &boundary, error));
    pd_json_set_number(summary->json, "basin_entropy", entropies.basin);
    pd_json_set_number(summary->json, "boundary_entropy", entropies.boundary);
    pd_summary_add_estimate(summary, "basin_uncertainty_exponent", boundary.exponent);
    if (isnan(entropies.boundary))
        return PD_OK;
    pd_text_print(summary->prose,
                  "basin entropy %s, and %s on the boundary, in boxes of %zu cells a side",
                  pd_rounded(entropies.basin, DIGITS).text,
                  pd_rounded(entropies.boundary, DIGITS).text, box_of(summary->result));
    if (isfinite(boundary.exponent.value))
        pd_summary_say_estimate(summary, "; the boundary's uncertainty exponent ",
                                boundary.exponent);
    pd_text_add(summary->prose, "\n");
    return PD_OK;
}
