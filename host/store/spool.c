#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pd_status pd_spool_open(pd_spool *spool, const pd_study *study, const char *folder, pd_error *error)
{
    const pd_path path = pd_path_partial(pd_path_join(folder, "tiles").text);
    *spool = (pd_spool){study, folder,
                        .file = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (spool->file < 0)
        return pd_fail(error, PD_BAD_INPUT, "cannot write in %s: %s; choose another folder with -o",
                       folder, strerror(errno));
    unlink(path.text);
    return PD_OK;
}

void pd_spool_close(pd_spool *spool)
{
    if (spool->file >= 0)
        close(spool->file);
    for (size_t pass = 0; pass < PD_MAX_PASSES; pass++) {
        free(spool->cached[pass][0].rows);
        free(spool->cached[pass][1].rows);
    }
}

/* Reads into `to`, or else writes from `from`. */
static pd_status transfer(const pd_spool *spool, size_t pass, uint64_t tile, void *to,
                          const void *from, pd_error *error)
{
    const size_t row_bytes = pd_row_size(spool->study) * sizeof(double);
    const size_t bytes = pd_members_in_tile(spool->study, tile) * row_bytes;
    const uint64_t first_row =
        pass * spool->study->ensemble.count + tile * pd_tile_size(spool->study);
    for (size_t done = 0; done < bytes;) {
        const off_t offset = (off_t)(first_row * row_bytes + done);
        const ssize_t count =
            to ? pread(spool->file, (char *)to + done, bytes - done, offset)
               : pwrite(spool->file, (const char *)from + done, bytes - done, offset);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return pd_fail(error, PD_FAILED, "cannot %s the working file in %s: %s",
                           to ? "read" : "write", spool->folder, strerror(count ? errno : EIO));
    }
    return PD_OK;
}

pd_status pd_spool_put(pd_spool *spool, size_t pass, uint64_t tile, const double *rows,
                       pd_error *error)
{
    return transfer(spool, pass, tile, NULL, rows, error);
}

static pd_status copy_row(pd_spool *spool, size_t pass, uint64_t member, double *row,
                          pd_error *error)
{
    const size_t size = pd_row_size(spool->study), tile_size = pd_tile_size(spool->study);
    const uint64_t tile = member / tile_size;
    struct pd_cached_tile *cached = &spool->cached[pass][tile % 2];
    if (!cached->rows)
        *cached = (struct pd_cached_tile){malloc(tile_size * size * sizeof(double)), UINT64_MAX};
    if (!cached->rows)
        return pd_out_of_memory(error);
    if (cached->tile != tile)
        PD_TRY(transfer(spool, pass, tile, cached->rows, NULL, error));
    cached->tile = tile;
    memcpy(row, cached->rows + member % tile_size * size, size * sizeof(double));
    return PD_OK;
}

pd_status pd_spool_get(pd_spool *spool, size_t pass, uint64_t tile, double *rows, pd_error *error)
{
    PD_TRY(transfer(spool, pass, tile, rows, NULL, error));
    const size_t size = pd_row_size(spool->study);
    const double *end = rows + pd_members_in_tile(spool->study, tile) * size;
    for (double *row = rows; row < end; row += size)
        if (row[PD_ROW_STATUS] == PD_AS_MIRROR)
            PD_TRY(copy_row(spool, pass, (uint64_t)row[PD_ROW_ORIGINAL], row, error));
    return PD_OK;
}
