#include "orbits/search.h"

#include <string.h>

static bool copy_array(pd_arena *arena, const double *from, size_t count, double **to)
{
    if (!*to)
        *to = pd_arena_take(arena, count, sizeof **to);
    if (*to && from)
        memcpy(*to, from, count * sizeof *from);
    return *to != NULL;
}

bool pd_orbit_copy(const pd_orbit_search *search, pd_arena *arena, const pd_orbit *orbit,
                   pd_orbit *copy)
{
    const pd_orbit arrays = *copy;
    *copy = *orbit;
    copy->quantities = arrays.quantities;
    copy->crossings = arrays.crossings;
    copy->monodromy = arrays.monodromy;
    return copy_array(arena, orbit->quantities, search->study->model->at_start.count,
                      &copy->quantities) &&
           copy_array(arena, orbit->crossings, search->plan->returns * search->size,
                      &copy->crossings) &&
           copy_array(arena, orbit->monodromy, search->size * search->size, &copy->monodromy);
}

pd_eigenvalues pd_multipliers_of(const pd_orbit_search *search, const pd_orbit *orbit)
{
    return pd_with_trivial_ones(search->size, pd_eigenvalues_of(search->size, orbit->monodromy),
                                search->plan->stability.trivial_count);
}

size_t pd_count_unstable(const pd_orbit_search *search, const pd_orbit *orbit)
{
    const pd_eigenvalues multipliers = pd_multipliers_of(search, orbit);
    size_t count = 0;
    while (count < search->size && pd_modulus(&multipliers, count) > search->plan->stability.bound)
        count++;
    return count;
}

size_t pd_count_marginal(const pd_orbit_search *search, const pd_orbit *orbit)
{
    const pd_eigenvalues multipliers = pd_multipliers_of(search, orbit);
    size_t count = 0;
    for (size_t i = 0; i < search->size; i++)
        count += fmax(fabs(fabs(multipliers.real[i]) - 1), fabs(multipliers.imag[i])) <=
                 search->plan->stability.bound - 1;
    return count;
}
