/* The uncertainty exponent of boundaries in a plane of cells (Grebogi, McDonald, Ott and Yorke,
 * 1983).
 *
 * A pair of cells, e apart along a row or a column, is uncertain if only one of the two lies in the
 * set. The fraction of uncertain pairs goes as f(e) ~ e^exponent, and the box-counting dimension of
 * the set's boundary is 2 - exponent. Several nested sets are measured in one pass: a cell of level
 * L lies in the sets 0 to L - 1. */
#ifndef PD_ANALYSIS_STATS_BOUNDARY_H
#define PD_ANALYSIS_STATS_BOUNDARY_H

#include "analysis/stats/fit.h"
#include "analysis/stats/reduction.h"
#include "base/error.h"

enum { PD_NESTED_SETS = 4, PD_NO_LEVEL = PD_NESTED_SETS + 1 };
enum { PD_MOST_DISTANCES = 5 }; /* 1, 2, 4, ... cells */

typedef struct {
    size_t columns, rows;
    /* Writes the levels of at most PD_BLOCK cells. A cell of level PD_NO_LEVEL is ignored. Several
     * threads call this at once. */
    void (*levels)(const void *context, size_t first, size_t count, unsigned char *levels);
    const void *context;
} pd_plane;

typedef struct {
    size_t distance_count;
    double fractions[PD_MOST_DISTANCES];
    pd_estimate exponent; /* NaN if the plane is too small or the boundary too short */
} pd_boundary;

/* How many of the distances a plane of that size allows. */
size_t pd_count_distances(size_t columns, size_t rows);
/* From the numbers of pairs at each distance: all of them, and the uncertain ones. */
pd_boundary pd_fit_boundary(const size_t *all, const size_t *uncertain, size_t distance_count);

/* `boundaries` receives PD_NESTED_SETS elements, one for each set. */
pd_status pd_measure_boundaries(const pd_plane *plane, pd_boundary *boundaries, pd_error *error);

#endif
