#include "engine/unset_samples.h"

#include <math.h>

static size_t count_rows(const pd_tiling *tiling, const pd_tile *tile)
{
    return tile->rows.length / sizeof(double) / tiling->row_size;
}

/* Of a mirror image's row, only the status need be set. */
uint64_t pd_count_empty_samples(const pd_tiling *tiling, const pd_tile *tile)
{
    if (tiling->sample_count == 0 || tiling->sample_size == 0)
        return 0;
    const pd_row_part unset = pd_last_samples(tiling, tile->unset_samples);
    size_t used = tiling->samples_at;
    for (size_t i = 0; i < count_rows(tiling, tile); i++) {
        const double *row = (const double *)tile->rows.data + i * tiling->row_size;
        size_t end = row[PD_ROW_STATUS] == PD_AS_MIRROR ? used : unset.first;
        while (end > used && isnan(row[end - 1]))
            end--;
        used = end;
    }
    return (unset.end - used) / tiling->sample_size;
}

static void clear(double *row, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        row[i] = NAN;
}

void pd_set_samples(const pd_tiling *tiling, pd_tile *tile, uint64_t most_unset)
{
    if (tile->unset_samples <= most_unset)
        return;
    for (size_t i = 0; i < count_rows(tiling, tile); i++)
        clear((double *)tile->rows.data + i * tiling->row_size,
              pd_last_samples(tiling, tile->unset_samples).first,
              pd_last_samples(tiling, most_unset).first);
    tile->unset_samples = most_unset;
}

void pd_clear_row(const pd_tiling *tiling, const pd_tile *tile, double *row)
{
    const pd_row_part unset = pd_last_samples(tiling, tile->unset_samples);
    clear(row, 0, unset.first);
    clear(row, unset.end, tiling->row_size);
}
