#include "explorer/lattice.h"

#include <math.h>

/* Beyond this, i + 1/2 would be rounded. */
#define FURTHEST_CELL 0x1p51

bool pd_lattice_axis_of(const pd_varied *axis, pd_lattice_axis *lattice)
{
    double from = axis->from, to = axis->to;
    for (uint64_t i = 0; axis->spread == PD_VALUES && i < axis->count; i++) {
        from = i ? fmin(from, axis->values[i]) : axis->values[0];
        to = i ? fmax(to, axis->values[i]) : axis->values[0];
    }
    *lattice =
        (pd_lattice_axis){axis->quantity, .is_logarithmic = axis->logarithmic,
                          axis->logarithmic ? log(from) : from, axis->logarithmic ? log(to) : to};
    if (!(lattice->from < lattice->to))
        return false;
    lattice->exponent = (int)lround(log2((lattice->to - lattice->from) / PD_LATTICE_SIDE));
    return true;
}

double pd_lattice_value_at(const pd_lattice_axis *axis, double u)
{
    return axis->is_logarithmic ? pd_operate(PD_EXP, u, 0, 0) : u;
}

double pd_lattice_value(const pd_lattice_axis *axis, int level, double place)
{
    return pd_lattice_value_at(axis, ldexp(place, axis->exponent - level));
}

pd_status pd_cell_block_read(const double *numbers, size_t longest_side, pd_cell_block *block,
                             pd_error *error)
{
    PD_TRY(pd_expect_whole("cells", numbers[0], PD_LEAST_LEVEL, PD_MOST_LEVEL, error));
    block->level = (int)numbers[0];
    for (size_t k = 0; k < 2; k++) {
        PD_TRY(pd_expect_whole("cells", numbers[1 + k], -FURTHEST_CELL, FURTHEST_CELL, error));
        PD_TRY(pd_expect_whole("cells", numbers[3 + k], 1, (double)longest_side, error));
        block->first[k] = (int64_t)numbers[1 + k];
        block->count[k] = (size_t)numbers[3 + k];
    }
    return PD_OK;
}

pd_status pd_cell_block_of(pd_query query, size_t longest_side, pd_cell_block *block,
                           pd_error *error)
{
    double numbers[PD_NUMBERS_IN_BLOCK];
    PD_TRY(pd_query_numbers(query, (pd_argument){"cells", PD_NUMBERS_IN_BLOCK, 1, 1}, numbers, NULL,
                            error));
    return pd_cell_block_read(numbers, longest_side, block, error);
}
