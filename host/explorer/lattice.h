/* The cells that the explorer can show. At level L, cell i of an axis is centred on
 *
 *     u = (i + 1/2) 2^(exponent - L),
 *
 * where u is the quantity itself or, on a logarithmic axis, its logarithm. Each such u is exactly a
 * double, so the page, the server and a study file all mean the same start by a cell. */
#ifndef PD_EXPLORER_LATTICE_H
#define PD_EXPLORER_LATTICE_H

#include "explorer/query.h"
#include "study/ensemble.h"

enum { PD_LEAST_LEVEL = -12, PD_MOST_LEVEL = 100 };
/* At level 0, the study's own range has about this many cells. So has the side of the largest
 * tile. */
enum { PD_LATTICE_SIDE = 128 };

typedef struct {
    int quantity, exponent;
    bool is_logarithmic;
    double from, to; /* the study's own range, in u */
} pd_lattice_axis;

/* False if the axis has only one value. */
bool pd_lattice_axis_of(const pd_varied *axis, pd_lattice_axis *lattice);

/* The quantity's value at u. */
double pd_lattice_value_at(const pd_lattice_axis *axis, double u);
/* Its value at a place along the axis, in cells: cell i reaches from place i to place i + 1. */
double pd_lattice_value(const pd_lattice_axis *axis, int level, double place);

/* A rectangle of cells. Its members are in a grid's order, with the first axis fastest. */
typedef struct {
    int level;
    int64_t first[2];
    size_t count[2];
} pd_cell_block;

enum { PD_NUMBERS_IN_BLOCK = 5 };

/* Reads a block from the numbers "level, column, row, columns, rows". */
pd_status pd_cell_block_read(const double *numbers, size_t longest_side, pd_cell_block *block,
                             pd_error *error);
/* Likewise from the query's argument `cells`, which holds just one. */
pd_status pd_cell_block_of(pd_query query, size_t longest_side, pd_cell_block *block,
                           pd_error *error);

static inline size_t pd_cells_in(const pd_cell_block *block)
{
    return block->count[0] * block->count[1];
}

/* The value at the centre of the block's cell i along axis k. */
static inline double pd_cell_value(const pd_lattice_axis axes[2], const pd_cell_block *block,
                                   size_t k, size_t i)
{
    return pd_lattice_value(&axes[k], block->level, (double)(block->first[k] + (int64_t)i) + 0.5);
}

#endif
