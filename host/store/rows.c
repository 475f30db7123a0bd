#include "store/rows.h"

#include <string.h>

#include "kernels/protocol.h"

void pd_rows_free(pd_rows *rows)
{
    for (size_t pass = 0; pass < PD_MAX_PASSES; pass++)
        for (size_t i = 0; i < PD_COUNT(rows->cached[pass]); i++)
            pd_text_free(&rows->cached[pass][i].rows);
}

static pd_status refuse_tile(const pd_work *work, uint64_t tile, pd_error *error)
{
    return pd_fail(error, PD_FAILED,
                   "%s is damaged; run the study again, which computes what was lost",
                   pd_path_join(work->path.text, pd_work_grant(work, tile).file.text).text);
}

static pd_status load(pd_work *work, uint64_t tile, struct pd_cached_tile *cached, pd_error *error)
{
    const pd_grant grant = pd_work_grant(work, tile);
    bool found = false;
    PD_TRY(pd_work_read(work, &grant, &found, error));
    if (!found)
        return refuse_tile(work, tile, error);
    const pd_text spare = cached->rows;
    *cached = (struct pd_cached_tile){work->reader.contents, tile};
    work->reader.contents = spare;
    return PD_OK;
}

static bool is_below(double value, double end)
{
    return value >= 0 && value < end;
}

static pd_status copy_row(pd_rows *rows, size_t pass, uint64_t member, bool is_original,
                          double *row, pd_error *error)
{
    const pd_tiling *tiling = &rows->work->tiling;
    const uint64_t tile = pass * tiling->per_pass + member / tiling->size;
    struct pd_cached_tile *cached = &rows->cached[pass][is_original ? tile % 2 : 2];
    if (!cached->rows.data || cached->tile != tile)
        PD_TRY(load(rows->work, tile, cached, error));
    const size_t bytes = tiling->row_size * sizeof(double);
    memcpy(row, cached->rows.data + member % tiling->size * bytes, bytes);

    if (!is_original && row[PD_ROW_STATUS] == PD_AS_MIRROR &&
        is_below(row[PD_ROW_ORIGINAL], (double)member))
        return copy_row(rows, pass, (uint64_t)row[PD_ROW_ORIGINAL], true, row, error);
    return is_below(row[PD_ROW_STATUS], PD_FATE_COUNT) &&
                   is_below(row[PD_ROW_FAILURE], PD_FAILURE_COUNT)
               ? PD_OK
               : refuse_tile(rows->work, tile, error);
}

pd_status pd_rows_get(pd_rows *rows, size_t pass, uint64_t first, size_t count, double *to,
                      pd_error *error)
{
    for (size_t i = 0; i < count; i++)
        PD_TRY(copy_row(rows, pass, first + i, false, to + i * rows->work->tiling.row_size, error));
    return PD_OK;
}
