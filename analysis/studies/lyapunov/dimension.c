#include "analysis/studies/lyapunov/dimension.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/sort.h"

enum { MOST_EXPONENTS = 64, MEMBERS_IN_A_BLOCK = 64 };

/* Where the running sum of the exponents, interpolated linearly, falls to 0. */
static double dimension_of(double *exponents, size_t count)
{
    for (size_t j = 0; j < count; j++)
        if (isnan(exponents[j]))
            return NAN;
    pd_sort_numbers(exponents, count);
    double sum = 0;
    for (size_t j = 0; j < count; j++) {
        const double next = exponents[count - 1 - j];
        if (sum + next < 0)
            return (double)j + sum / -next;
        sum += next;
    }
    return (double)count;
}

pd_status pd_derive_kaplan_yorke(pd_result *result, pd_error *error)
{
    pd_variable *spectrum = pd_result_find(result, "spectrum");
    const size_t count = spectrum ? spectrum->count / result->member_count : 0;
    if (count == 0 || count > MOST_EXPONENTS || spectrum->rank == 0 ||
        strcmp(spectrum->dimension_names[spectrum->rank - 1], "index") != 0)
        return PD_OK;
    pd_variable plan = {PD_KAPLAN_YORKE, "Kaplan-Yorke dimension", .rank = result->status->rank};
    memcpy(plan.dimensions, result->status->dimensions, sizeof plan.dimensions);
    pd_variable *dimension = pd_result_add(result, plan);
    for (size_t first = 0; first < result->member_count; first += MEMBERS_IN_A_BLOCK) {
        double exponents[MEMBERS_IN_A_BLOCK * MOST_EXPONENTS], values[MEMBERS_IN_A_BLOCK];
        const size_t members = pd_least(result->member_count - first, MEMBERS_IN_A_BLOCK);
        pd_values(spectrum, first * count, members * count, exponents);
        for (size_t i = 0; i < members; i++)
            values[i] = dimension_of(exponents + i * count, count);
        pd_variable_write(dimension, first, members, values);
    }
    return pd_result_check(result, error);
}
