#include "analysis/data/boundary.h"

#include <math.h>
#include <stdlib.h>

enum { LEVELS = PD_NO_LEVEL + 1, KEPT_ROWS = (1 << (PD_MOST_DISTANCES - 1)) + 1 };
/* A distance is at most this part of a side, or the plane's own size would show in the slope. */
enum { SIDE_IN_DISTANCES = 16 };
enum { LEAST_DISTANCES = 3, LEAST_PARTED = 64 };

typedef size_t pair_counts[LEVELS][LEVELS]; /* by the two cells' levels */

static size_t count_distances(const pd_plane *plane)
{
    const size_t side = plane->columns < plane->rows ? plane->columns : plane->rows;
    size_t count = 0;
    while (count < PD_MOST_DISTANCES && (size_t)SIDE_IN_DISTANCES << count <= side)
        count++;
    return count;
}

static void count_pairs(const pd_plane *plane, unsigned char *kept, size_t distance_count,
                        pair_counts *pairs)
{
    const size_t width = plane->columns;
    for (size_t y = 0; y < plane->rows; y++) {
        unsigned char *row = kept + y % KEPT_ROWS * width;
        for (size_t x = 0; x < width; x++)
            row[x] = (unsigned char)plane->level(plane->context, y * width + x);
        for (size_t i = 0, distance = 1; i < distance_count; i++, distance *= 2) {
            for (size_t x = distance; x < width; x++)
                pairs[i][row[x]][row[x - distance]]++;
            const unsigned char *before = kept + (y + KEPT_ROWS - distance) % KEPT_ROWS * width;
            for (size_t x = 0; y >= distance && x < width; x++)
                pairs[i][row[x]][before[x]]++;
        }
    }
}

static size_t count_parted(pair_counts pairs, size_t set, size_t *all)
{
    size_t parted = *all = 0;
    for (size_t a = 0; a < PD_NO_LEVEL; a++)
        for (size_t b = 0; b < PD_NO_LEVEL; b++) {
            *all += pairs[a][b];
            parted += (a > set) != (b > set) ? pairs[a][b] : 0;
        }
    return parted;
}

/* The fractions come from the same cells, so the fit's own error would be too small. The scatter of
 * the slopes between neighbouring distances takes its place, and also shows a curve that bends. */
static pd_boundary describe_boundary(pair_counts *pairs, size_t distance_count, size_t set)
{
    pd_boundary boundary = {.distance_count = distance_count, .exponent = {NAN, NAN}};
    bool is_measurable = distance_count >= LEAST_DISTANCES;
    pd_fit line = {0}, slopes = {0};
    for (size_t i = 0; i < distance_count; i++) {
        size_t all = 0;
        const size_t parted = count_parted(pairs[i], set, &all);
        boundary.fractions[i] = (double)parted / (double)all;
        is_measurable &= parted >= LEAST_PARTED;
        pd_fit_add(&line, (double)i, log2(boundary.fractions[i]));
        if (i > 0)
            pd_fit_add(&slopes, 0, log2(boundary.fractions[i] / boundary.fractions[i - 1]));
    }
    if (is_measurable)
        boundary.exponent = (pd_estimate){pd_fit_slope(&line).value, pd_fit_mean(&slopes).error};
    return boundary;
}

pd_status pd_measure_boundaries(const pd_plane *plane, pd_boundary *boundaries, pd_error *error)
{
    unsigned char *kept = calloc(KEPT_ROWS, plane->columns);
    if (!kept)
        return pd_out_of_memory(error);
    const size_t distance_count = count_distances(plane);
    pair_counts pairs[PD_MOST_DISTANCES] = {{{0}}};
    count_pairs(plane, kept, distance_count, pairs);
    free(kept);
    for (size_t set = 0; set < PD_NESTED_SETS; set++)
        boundaries[set] = describe_boundary(pairs, distance_count, set);
    return PD_OK;
}
