#include "store/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <netcdf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/schema.h"

enum { COORDINATE_BLOCK = 4096 };

/* Writes `count` values from position `first` on, counted through `rank` dimensions. NetCDF takes
 * only boxes, so the run is cut into the fewest of them. */
static void put_run(pd_schema *s, int id, int rank, size_t first, size_t count,
                    const double *values)
{
    while (count > 0 && !s->problem) {
        size_t corner[PD_COUNT(s->lengths)] = {0}, edges[PD_COUNT(s->lengths)] = {0};
        size_t box = 1, rest = first;
        bool growing = true;
        for (int d = rank - 1; d >= 0; d--) {
            corner[d] = rest % s->lengths[d];
            rest /= s->lengths[d];
            const size_t room = s->lengths[d] - corner[d], wanted = count / box;
            edges[d] = !growing ? 1 : wanted < room ? wanted : room;
            growing &= edges[d] == s->lengths[d];
            box *= edges[d];
        }
        pd_schema_note(s, nc_put_vara_double(s->file, id, corner, edges, values));
        first += box;
        count -= box;
        values += box;
    }
}

/* The values of an axis, or of the samples' times if `axis` is NULL. */
static void put_coordinate(pd_schema *s, int id, const pd_varied *axis)
{
    const size_t length = axis ? axis->count : s->study->sample_count;
    for (size_t first = 0; first < length && !s->problem; first += COORDINATE_BLOCK) {
        double values[COORDINATE_BLOCK];
        const size_t count = length - first < COORDINATE_BLOCK ? length - first : COORDINATE_BLOCK;
        for (size_t i = 0; i < count; i++)
            values[i] = axis ? pd_varied_value(&s->study->ensemble, axis, first + i)
                             : pd_sample_time(s->study, first + i);
        pd_schema_note(s, nc_put_vara_double(s->file, id, &first, &count, values));
    }
}

/* Devices differ in the bits of a NaN and in the sign of a zero. Results do not. */
static double canonical(double value)
{
    return isnan(value) ? NAN : value + 0.0;
}

static void put_tile(pd_schema *s, uint64_t tile, const double *rows, double *values)
{
    const pd_study *study = s->study;
    const size_t first = tile * pd_tile_size(study), count = pd_members_in_tile(study, tile);
    for (const pd_column *column = s->columns; column < s->columns + s->column_count; column++) {
        const bool sampled = column->source == PD_FROM_SAMPLES;
        const size_t each = sampled ? study->sample_count : 1;
        const double *start = rows + (sampled ? PD_ROW_HEAD : 0);
        for (size_t i = 0; i < count; i++, start += pd_row_size(study))
            for (size_t j = 0; j < each; j++)
                values[i * each + j] =
                    canonical(column->source == PD_FROM_ENSEMBLE
                                  ? pd_member_value(&study->ensemble, column->index, first + i)
                                  : start[j * pd_sample_size(study) + column->index]);
        put_run(s, column->id, s->rank + sampled, first * each, count * each, values);
    }
}

static pd_status put_tiles(pd_schema *s, pd_spool *spool, pd_error *error)
{
    const pd_study *study = s->study;
    double *rows = malloc(pd_tile_size(study) * pd_row_size(study) * sizeof *rows);
    double *values = malloc(pd_tile_size(study) * (study->sample_count + 1) * sizeof *values);
    pd_status status = rows && values ? PD_OK : pd_out_of_memory(error);
    for (uint64_t tile = 0; tile < pd_tile_count(study) && status == PD_OK && !s->problem; tile++) {
        status = pd_spool_get(spool, tile, rows, error);
        if (status == PD_OK)
            put_tile(s, tile, rows, values);
    }
    free(rows);
    free(values);
    return status;
}

static pd_status fill(pd_schema *s, pd_spool *spool, pd_error *error)
{
    const pd_study *study = s->study;
    int old_mode = 0;
    pd_schema_note(s, nc_set_fill(s->file, NC_NOFILL, &old_mode));
    pd_schema_define(s);
    pd_schema_note(s, nc_enddef(s->file));
    for (size_t axis = 0; axis < study->ensemble.axis_count; axis++)
        put_coordinate(s, s->axis_ids[axis], &study->ensemble.varied[axis]);
    put_coordinate(s, s->time_id, NULL);
    return put_tiles(s, spool, error);
}

static bool means_full(int problem)
{
    return problem == ENOSPC || problem == EDQUOT || problem == EFBIG;
}

/* After a failed write HDF5 cannot close its file, and crashes when the process exits. So the room
 * is tried first. Returns 0, or the errno value that says why there is none. */
static int try_room(const pd_study *study, const char *path)
{
    enum { SPARE = 1 << 18 }; /* for attributes, and the error of the estimate */
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno;
    const int problem = fallocate(file, 0, 0, (off_t)pd_result_bytes(study) + SPARE) ? errno : 0;
    close(file);
    unlink(path);
    return means_full(problem) ? problem : 0;
}

pd_status pd_write_result(pd_spool *spool, const char *path, pd_error *error)
{
    pd_schema schema = {.study = spool->study, .problem = try_room(spool->study, path)};
    pd_status status = PD_OK;
    errno = 0;
    if (!schema.problem)
        schema.problem = nc_create(path, NC_NETCDF4 | NC_NOCLOBBER, &schema.file);
    if (!schema.problem) {
        status = fill(&schema, spool, error);
        pd_schema_note(&schema, nc_close(schema.file));
    }
    /* NetCDF reports a full disk only as "HDF error". */
    if (status == PD_OK && schema.problem)
        status = pd_fail(error, PD_FAILED, "cannot write the result in %s: %s", spool->folder,
                         means_full(errno) ? strerror(errno) : nc_strerror(schema.problem));
    if (status != PD_OK)
        unlink(path);
    return status;
}
