#include <math.h>

#include "analysis/data/addition.h"
#include "analysis/studies/lyapunov.h"

/* The error is the standard deviation of the true fraction, given k of n and no other knowledge.
 * Unlike sqrt(f (1 - f) / n), it does not vanish when all members agree. */
pd_estimate pd_chaotic_fraction(pd_variable *chaotic, size_t first, size_t count)
{
    const double k = (double)pd_count_code(chaotic, first, count, PD_CHAOTIC);
    const double n = k + (double)pd_count_code(chaotic, first, count, PD_REGULAR);
    if (n == 0)
        return (pd_estimate){NAN, NAN};
    return (pd_estimate){k / n, sqrt((k + 1) * (n - k + 1) / (n + 3)) / (n + 2)};
}

pd_status pd_complete_lyapunov(pd_result *result, pd_error *error)
{
    enum { BATCH = 1024 };
    pd_variable *chaotic = NULL;
    PD_TRY(pd_result_require(result, "chaotic", PD_CODE_PER_MEMBER, &chaotic, error));
    const int rank = result->has_member_dimension ? (int)result->axis_count : 0;
    const size_t count = rank > 0 ? result->cell_count : 1, each = result->member_count / count;
    const pd_variable fractions =
        pd_result_add(result, (pd_addition){"chaotic_fraction", "fraction of chaotic members", rank,
                                            chaotic->dimensions, NULL});
    const pd_variable errors = pd_result_add(
        result, (pd_addition){"chaotic_fraction_error", "standard error of chaotic_fraction", rank,
                              chaotic->dimensions, NULL});
    for (size_t first = 0; first < count; first += BATCH) {
        double values[2][BATCH];
        size_t taken = 0;
        for (; taken < BATCH && first + taken < count; taken++) {
            const pd_estimate found = pd_chaotic_fraction(chaotic, (first + taken) * each, each);
            values[0][taken] = found.value;
            values[1][taken] = found.error;
        }
        pd_variable_write(&fractions, first, taken, values[0]);
        pd_variable_write(&errors, first, taken, values[1]);
    }
    return PD_OK;
}
