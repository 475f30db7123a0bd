/* Counts uncertain pairs of cells in strips of rows, on all threads, and fits the exponent. */
#include "analysis/stats/boundary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/parallel.h"

enum { FURTHEST = 1 << (PD_MOST_DISTANCES - 1), KEPT_ROWS = FURTHEST + 1 };
/* Rows in one task. A task also reads the FURTHEST rows before its strip. */
enum { STRIP_ROWS = 8 * FURTHEST };
/* A side must be at least this many times a distance, or the plane's finite size would bias the
 * slope. */
enum { SIDE_IN_DISTANCES = 16 };
enum { LEAST_DISTANCES = 3, LEAST_UNCERTAIN = 64 };

/* Counts of the pairs at one distance in which both cells have a level. */
typedef struct {
    size_t all, uncertain[PD_NESTED_SETS];
} pair_counts;

size_t pd_count_distances(size_t columns, size_t rows)
{
    const size_t side = pd_least(columns, rows);
    size_t count = 0;
    while (count < PD_MOST_DISTANCES && (size_t)SIDE_IN_DISTANCES << count <= side)
        count++;
    return count;
}

/* A cell is encoded as a byte: bit s is set if the cell lies in set s, and HAS_LEVEL unless the
 * cell is ignored. */
enum { HAS_LEVEL = 1 << PD_NESTED_SETS };

static void read_row(const pd_plane *plane, size_t y, unsigned char *row)
{
    static const unsigned char bits[PD_NO_LEVEL + 1] = {
        HAS_LEVEL, HAS_LEVEL | 1, HAS_LEVEL | 3, HAS_LEVEL | 7, HAS_LEVEL | 15, 0};
    for (size_t x = 0; x < plane->columns; x += PD_BLOCK)
        plane->levels(plane->context, y * plane->columns + x,
                      pd_least(plane->columns - x, PD_BLOCK), row + x);
    for (size_t x = 0; x < plane->columns; x++)
        row[x] = bits[row[x]];
}

/* Loads eight cells. If only `count` < 8 remain, the rest are 0 and so are ignored. */
static uint64_t word_at(const unsigned char *cells, size_t count)
{
    uint64_t word = 0;
    if (count >= sizeof word)
        memcpy(&word, cells, sizeof word);
    else
        memcpy(&word, cells, count);
    return word;
}

static size_t sum_of_bytes(uint64_t word)
{
    size_t sum = 0;
    for (; word; word >>= 8)
        sum += word & 255;
    return sum;
}

/* Compares a[i] with b[i], eight cells at a time. Each byte of a word is a counter, and is added to
 * the totals after at most 255 increments. */
static void count_pairs(const unsigned char *a, const unsigned char *b, size_t count,
                        pair_counts *pairs)
{
    enum { CHUNK = 8 * 255 };
    const uint64_t ones = UINT64_MAX / 255;
    for (size_t first = 0; first < count; first += CHUNK) {
        const size_t end = pd_least(first + CHUNK, count);
        uint64_t all = 0, uncertain[PD_NESTED_SETS] = {0};
        for (size_t i = first; i < end; i += 8) {
            const uint64_t x = word_at(a + i, end - i), y = word_at(b + i, end - i);
            const uint64_t counts = (x & y) >> PD_NESTED_SETS & ones;
            all += counts;
            for (int set = 0; x != y && set < PD_NESTED_SETS; set++)
                uncertain[set] += (x ^ y) >> set & counts;
        }
        pairs->all += sum_of_bytes(all);
        for (int set = 0; set < PD_NESTED_SETS; set++)
            pairs->uncertain[set] += sum_of_bytes(uncertain[set]);
    }
}

typedef struct {
    const pd_plane *plane;
    size_t distance_count;
    pair_counts (*pairs)[PD_MOST_DISTANCES]; /* by thread */
} pair_counter;

static pd_status count_strip(void *context, size_t strip, unsigned thread, pd_error *error)
{
    const pair_counter *self = context;
    const size_t width = self->plane->columns, top = strip * STRIP_ROWS;
    pair_counts pairs[PD_MOST_DISTANCES] = {{0}};
    unsigned char *kept = calloc(KEPT_ROWS, width);
    if (!kept)
        return pd_out_of_memory(error);
    for (size_t y = top ? top - FURTHEST : 0; y < pd_least(top + STRIP_ROWS, self->plane->rows);
         y++) {
        unsigned char *row = kept + y % KEPT_ROWS * width;
        read_row(self->plane, y, row);
        for (size_t i = 0, distance = 1; y >= top && i < self->distance_count; i++, distance *= 2) {
            count_pairs(row, row + distance, width - distance, &pairs[i]);
            if (y >= distance)
                count_pairs(row, kept + (y - distance) % KEPT_ROWS * width, width, &pairs[i]);
        }
    }
    free(kept);
    pd_add_counts(self->pairs[thread], pairs, sizeof pairs);
    return PD_OK;
}

/* Fits log f against log e. All fractions come from the same cells, so the fit's standard error
 * would be too small. The error reported is that of the mean slope between neighbouring distances,
 * which also grows if the curve is no power law. */
pd_boundary pd_fit_boundary(const size_t *all, const size_t *uncertain, size_t distance_count)
{
    pd_boundary boundary = {.distance_count = distance_count, .exponent = {NAN, NAN}};
    bool is_measurable = distance_count >= LEAST_DISTANCES;
    pd_fit line = {0}, slopes = {0};
    for (size_t i = 0; i < distance_count; i++) {
        boundary.fractions[i] = (double)uncertain[i] / (double)all[i];
        is_measurable &= uncertain[i] >= LEAST_UNCERTAIN;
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
    pair_counter self = {plane, pd_count_distances(plane->columns, plane->rows),
                         calloc(pd_thread_count(), sizeof *self.pairs)};
    if (!self.pairs)
        return pd_out_of_memory(error);
    const size_t strips = self.distance_count ? (plane->rows - 1) / STRIP_ROWS + 1 : 0;
    const pd_status status = pd_parallel_for(strips, count_strip, &self, error);
    for (unsigned thread = 1; thread < pd_thread_count(); thread++)
        pd_add_counts(self.pairs[0], self.pairs[thread], sizeof *self.pairs);
    for (size_t set = 0; set < PD_NESTED_SETS; set++) {
        size_t all[PD_MOST_DISTANCES], uncertain[PD_MOST_DISTANCES];
        for (size_t i = 0; i < PD_MOST_DISTANCES; i++) {
            all[i] = self.pairs[0][i].all;
            uncertain[i] = self.pairs[0][i].uncertain[set];
        }
        boundaries[set] = pd_fit_boundary(all, uncertain, self.distance_count);
    }
    free(self.pairs);
    return status;
}
