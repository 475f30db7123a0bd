/* How intermingled the basins in a plane of cells are: their basin entropy (Daza and others, Sci.
 * Rep. 6, 2016), and the uncertainty exponent of the boundary between any two. */
#ifndef PD_ANALYSIS_STATS_BASIN_BOUNDARY_H
#define PD_ANALYSIS_STATS_BASIN_BOUNDARY_H

#include "analysis/stats/boundary.h"
#include "result/result.h"

/* A cell's basin is its attractor, or else its exit. Either variable may be NULL. A cell with
 * neither is left out. */
typedef struct {
    pd_variable *attractors, *exits;
    size_t columns, rows, frame;
} pd_basin_plane;

/* Whether the result's first two axes are evenly spaced, with one member in each cell. */
bool pd_has_plane(const pd_result *result);

/* The mean of -sum p ln p over the boxes of `box` cells a side: over all of them, and over those
 * with several basins. Either is NaN if there is no such box. */
typedef struct {
    double basin, boundary;
} pd_basin_entropies;

pd_status pd_measure_entropies(const pd_basin_plane *plane, size_t box,
                               pd_basin_entropies *entropies, pd_error *error);
pd_status pd_measure_basin_boundary(const pd_basin_plane *plane, pd_boundary *boundary,
                                    pd_error *error);

#endif
