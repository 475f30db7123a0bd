#include "analysis/stats/basin_boundary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "symbolic/operations.h"

enum {
    KEPT_ROWS = (1 << (PD_MOST_DISTANCES - 1)) + 1,
    FIRST_EXIT = 1 << 14,
    BASINS = 2 * FIRST_EXIT
};

bool pd_has_plane(const pd_result *result)
{
    return result->axis_count >= 2 && result->members_per_cell == 1 &&
           strcmp(result->axes[0]->scale, "listed") != 0 &&
           strcmp(result->axes[1]->scale, "listed") != 0;
}

static void read_row(const pd_basin_plane *plane, size_t y, uint16_t *row)
{
    pd_variable *const sources[] = {plane->exits, plane->attractors};
    memset(row, 0, plane->columns * sizeof *row);
    for (size_t source = 0; source < PD_COUNT(sources); source++)
        for (size_t x = 0; sources[source] && x < plane->columns; x += PD_BLOCK) {
            double codes[PD_BLOCK];
            const size_t count = pd_least(plane->columns - x, PD_BLOCK);
            pd_values(sources[source], (plane->frame * plane->rows + y) * plane->columns + x, count,
                      codes);
            for (size_t i = 0; i < count; i++)
                if (codes[i] >= 1 && codes[i] < FIRST_EXIT)
                    row[x + i] = (uint16_t)(codes[i] + (source == 0 ? FIRST_EXIT : 0));
        }
}

/* The entropy of the box whose corner is `cells`; NaN if it is empty. `counts` is 0 before and
 * after. The logarithm is our own, so that the bits do not depend on the C library. */
static double entropy_of_box(const uint16_t *cells, size_t width, size_t box, uint32_t *counts)
{
    size_t total = 0;
    for (size_t y = 0; y < box; y++)
        for (const uint16_t *cell = cells + y * width; cell < cells + y * width + box; cell++) {
            counts[*cell] += *cell != 0;
            total += *cell != 0;
        }
    double entropy = total ? 0 : NAN;
    for (size_t y = 0; y < box; y++)
        for (const uint16_t *cell = cells + y * width; cell < cells + y * width + box; cell++) {
            const double share = (double)counts[*cell] / (double)total;
            if (share > 0 && share < 1)
                entropy -= share * pd_operate(PD_LOG, share, 0, 0);
            counts[*cell] = 0;
        }
    return entropy;
}

pd_status pd_measure_entropies(const pd_basin_plane *plane, size_t box,
                               pd_basin_entropies *entropies, pd_error *error)
{
    uint16_t *strip = malloc(box * plane->columns * sizeof *strip);
    uint32_t *counts = calloc(BASINS, sizeof *counts);
    const bool is_whole = strip && counts;
    double sum = 0, boxes = 0, mixed = 0;
    for (size_t top = 0; is_whole && top + box <= plane->rows; top += box) {
        for (size_t y = 0; y < box; y++)
            read_row(plane, top + y, strip + y * plane->columns);
        for (size_t left = 0; left + box <= plane->columns; left += box) {
            const double entropy = entropy_of_box(strip + left, plane->columns, box, counts);
            sum += entropy > 0 ? entropy : 0;
            boxes += entropy >= 0;
            mixed += entropy > 0;
        }
    }
    free(strip);
    free(counts);
    *entropies = (pd_basin_entropies){boxes > 0 ? sum / boxes : NAN, mixed > 0 ? sum / mixed : NAN};
    return is_whole ? PD_OK : pd_out_of_memory(error);
}

static void count_pairs(const uint16_t *a, const uint16_t *b, size_t count, size_t *all,
                        size_t *uncertain)
{
    size_t both = 0, differing = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t counts = (a[i] != 0) & (b[i] != 0);
        both += counts;
        differing += counts & (a[i] != b[i]);
    }
    *all += both;
    *uncertain += differing;
}

pd_status pd_measure_basin_boundary(const pd_basin_plane *plane, pd_boundary *boundary,
                                    pd_error *error)
{
    const size_t width = plane->columns, distances = pd_count_distances(width, plane->rows);
    size_t all[PD_MOST_DISTANCES] = {0}, uncertain[PD_MOST_DISTANCES] = {0};
    uint16_t *kept = calloc(KEPT_ROWS * width, sizeof *kept);
    if (!kept)
        return pd_out_of_memory(error);
    for (size_t y = 0; y < plane->rows; y++) {
        uint16_t *row = kept + y % KEPT_ROWS * width;
        read_row(plane, y, row);
        for (size_t i = 0, distance = 1; i < distances; i++, distance *= 2) {
            count_pairs(row, row + distance, width - distance, &all[i], &uncertain[i]);
            if (y >= distance)
                count_pairs(row, kept + (y - distance) % KEPT_ROWS * width, width, &all[i],
                            &uncertain[i]);
        }
    }
    free(kept);
    *boundary = pd_fit_boundary(all, uncertain, distances);
    return PD_OK;
}
