/* A long series is never stored. The value of a given rank is found by passes over it: each makes a
 * histogram of the window known to hold that value, and narrows the window to one bin. */
#include "analysis/data/statistics.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 2 * PD_MAX_QUANTILES, MOST_SORTED = 512, BIN_COUNT = 1 << 11 };

#define SIGN_BIT ((uint64_t)1 << 63)

static double element(const void *values, size_t index)
{
    return ((const double *)values)[index];
}

pd_series pd_series_of(const double *values, size_t count)
{
    return (pd_series){element, values, 0, count};
}

/* An integer that sorts as the double does. */
static uint64_t key_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double value_of(uint64_t key)
{
    const uint64_t bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Some keys, by their number and bounds. Starts as {0}. */
typedef struct {
    size_t count;
    uint64_t low, high;
} bin;

static void bin_add(bin *keys, uint64_t key)
{
    keys->low = keys->count == 0 || key < keys->low ? key : keys->low;
    keys->high = key > keys->high ? key : keys->high;
    keys->count++;
}

typedef struct {
    uint64_t low, width;
    unsigned shift; /* from a key's distance above `low` to its bin */
    bin bins[BIN_COUNT];
} histogram;

typedef struct {
    bin window;
    size_t rank;             /* within the window, from 0 */
    const histogram *spread; /* of the window in this pass; NULL once the key is known */
} search;

/* Gives each unfinished search a histogram, shared by equal windows, and returns their number. */
static size_t prepare_histograms(search *searches, size_t search_count, histogram *histograms)
{
    size_t count = 0;
    for (search *at = searches; at < searches + search_count; at++) {
        at->spread = NULL;
        if (at->window.low == at->window.high)
            continue;
        if (count == 0 || histograms[count - 1].low != at->window.low) {
            histogram *fresh = memset(&histograms[count++], 0, sizeof *fresh);
            fresh->low = at->window.low;
            fresh->width = at->window.high - at->window.low;
            while (fresh->width >> fresh->shift >= BIN_COUNT)
                fresh->shift++;
        }
        at->spread = &histograms[count - 1];
    }
    return count;
}

static void fill_histograms(pd_series series, histogram *histograms, size_t count)
{
    for (size_t i = 0; i < series.count; i++) {
        const double value = pd_series_at(series, i);
        if (isnan(value))
            continue;
        const uint64_t key = key_of(value);
        for (histogram *at = histograms; at < histograms + count; at++)
            if (key - at->low <= at->width)
                bin_add(&at->bins[(key - at->low) >> at->shift], key);
    }
}

/* If reading fails between passes the bins fall short, and the search ends in the last. */
static void narrow(search *sought)
{
    const bin *at = sought->spread->bins, *last = at + BIN_COUNT - 1;
    for (; at < last && sought->rank >= at->count; at++)
        sought->rank -= at->count;
    sought->window = *at;
}

static pd_status refine(pd_series series, search *searches, size_t search_count, pd_error *error)
{
    histogram *histograms = malloc(MAX_RANKS * sizeof *histograms);
    if (!histograms)
        return pd_out_of_memory(error);
    for (size_t count; (count = prepare_histograms(searches, search_count, histograms)) > 0;) {
        fill_histograms(series, histograms, count);
        for (size_t i = 0; i < search_count; i++)
            if (searches[i].spread)
                narrow(&searches[i]);
    }
    free(histograms);
    return PD_OK;
}

static int compare_keys(const void *first, const void *second)
{
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void look_up(uint64_t *keys, size_t count, search *searches, size_t search_count)
{
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < search_count; i++)
        searches[i].window.low = keys[searches[i].rank];
}

/* Counts and bounds the keys, and keeps the first MOST_SORTED. */
static bin survey(pd_series series, uint64_t *kept)
{
    bin all = {0};
    for (size_t i = 0; i < series.count; i++) {
        const double value = pd_series_at(series, i);
        if (isnan(value))
            continue;
        if (all.count < MOST_SORTED)
            kept[all.count] = key_of(value);
        bin_add(&all, key_of(value));
    }
    return all;
}

pd_status pd_quantiles(pd_series series, const double *levels, size_t level_count,
                       double *quantiles, size_t *present, pd_error *error)
{
    assert(level_count > 0 && level_count <= PD_MAX_QUANTILES);
    uint64_t kept[MOST_SORTED];
    const bin all = survey(series, kept);
    *present = all.count;
    for (size_t i = 0; i < level_count; i++)
        quantiles[i] = NAN;
    if (all.count == 0)
        return PD_OK;

    search searches[MAX_RANKS];
    double weights[PD_MAX_QUANTILES];
    for (size_t i = 0; i < level_count; i++) {
        const double rank = levels[i] * (double)(all.count - 1);
        searches[2 * i] = (search){all, (size_t)floor(rank), NULL};
        searches[2 * i + 1] = (search){all, (size_t)ceil(rank), NULL};
        weights[i] = rank - floor(rank);
    }
    if (all.count <= MOST_SORTED)
        look_up(kept, all.count, searches, 2 * level_count);
    else
        PD_TRY(refine(series, searches, 2 * level_count, error));

    for (size_t i = 0; i < level_count; i++) {
        const double below = value_of(searches[2 * i].window.low);
        const double above = value_of(searches[2 * i + 1].window.low);
        quantiles[i] = below == above ? below : below + weights[i] * (above - below);
    }
    return PD_OK;
}

void pd_extent_add_series(pd_extent *extent, pd_series series)
{
    for (size_t i = 0; i < series.count; i++)
        pd_extent_add(extent, pd_series_at(series, i));
}
