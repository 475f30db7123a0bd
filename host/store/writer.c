#include "store/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <netcdf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "analysis/data/netcdf_path.h"
#include "store/rows.h"
#include "store/schema.h"
#include "study/types/samples.h"

enum { COORDINATE_BLOCK = 4096 };

/* Writes `count` values from position `first` on, counted through all dimensions. NetCDF takes
 * only boxes, so the run is cut into the fewest of them. */
static void put_run(pd_schema *s, const pd_column *column, size_t first, size_t count,
                    const double *values)
{
    while (count > 0 && !s->problem) {
        size_t corner[PD_MAX_RANK] = {0}, edges[PD_MAX_RANK] = {0};
        size_t box = 1, rest = first;
        bool growing = true;
        for (int d = column->rank - 1; d >= 0; d--) {
            corner[d] = rest % column->lengths[d];
            rest /= column->lengths[d];
            const size_t room = column->lengths[d] - corner[d], wanted = count / box;
            edges[d] = !growing ? 1 : wanted < room ? wanted : room;
            growing &= edges[d] == column->lengths[d];
            box *= edges[d];
        }
        pd_schema_note(s, nc_put_vara_double(s->file, column->id, corner, edges, values));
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

/* Consecutive members: the rows of each pass, then the concluded ones. */
typedef struct {
    uint64_t first;
    size_t count;
    double *rows[PD_MAX_PASSES], *concluded;
    double *values; /* of one variable */
} block_rows;

static void put_rows(pd_schema *s, const pd_column *column, const block_rows *block, size_t pass)
{
    const pd_study *study = s->study;
    const pd_variable_plan *plan = &column->plan;
    const size_t each = pd_values_per_member(study, plan), inner = pd_inner_count(plan);
    const double *row = plan->per_pass ? block->rows[pass] : block->concluded;
    double *value = block->values;
    for (size_t i = 0; i < block->count; i++, row += pd_row_size(study))
        for (size_t j = 0, at = plan->at; j < each; j += inner, at += study->sample_size)
            for (size_t k = 0; k < inner; k++)
                *value++ =
                    canonical(plan->name ? row[at + k]
                                         : pd_member_value(&study->ensemble, at, block->first + i));
    put_run(s, column, (pass * study->ensemble.count + block->first) * each, block->count * each,
            block->values);
}

/* A member that never started has no count. */
static uint64_t entries_in(const pd_list_plan *list, const double *row)
{
    return row[list->count_at] > 0 ? (uint64_t)row[list->count_at] : 0;
}

/* Past a member's last entry, its row may hold those of an abandoned attempt. */
static void put_entries(pd_schema *s, const pd_column *column, const block_rows *block)
{
    const pd_variable_plan *plan = &column->plan;
    const size_t each = column->lengths[column->rank - 1];
    const double none = plan->code_names ? 0 : NAN, *row = block->concluded;
    double *value = block->values;
    for (size_t i = 0; i < block->count; i++, row += pd_row_size(s->study))
        for (size_t j = 0; j < each; j++)
            *value++ = j < entries_in(plan->list, row)
                           ? canonical(row[plan->at + j * plan->list->entry_size])
                           : none;
    put_run(s, column, block->first * each, block->count * each, block->values);
}

static void put_column(pd_schema *s, const pd_column *column, const block_rows *block)
{
    if (column->plan.list)
        put_entries(s, column, block);
    else
        for (size_t pass = 0; pass < (column->plan.per_pass ? s->study->pass_count : 1); pass++)
            put_rows(s, column, block, pass);
}

static void conclude(const pd_study *study, const block_rows *block, pd_losses *losses)
{
    const size_t size = pd_row_size(study);
    memcpy(block->concluded, block->rows[0], block->count * size * sizeof(double));
    for (size_t i = 0; i < block->count; i++) {
        const double *rows[PD_MAX_PASSES];
        double *row = block->concluded + i * size;
        for (size_t pass = 0; pass < study->pass_count; pass++)
            rows[pass] = block->rows[pass] + i * size;
        if (study->type->conclude)
            study->type->conclude(study, rows, row);
        losses->without_start += row[PD_ROW_STATUS] == PD_FATE_NO_INITIAL_STATE;
        losses->failed[(size_t)row[PD_ROW_FAILURE]] += row[PD_ROW_STATUS] == PD_FATE_FAILED;
    }
}

static pd_status put_blocks(pd_schema *s, pd_rows *rows, double *room, pd_losses *losses,
                            pd_error *error)
{
    const pd_study *study = s->study;
    const size_t most = pd_rows_in_block(study), size = most * pd_row_size(study);
    block_rows block = {.values = room, .concluded = room + size, .rows = {room + 2 * size}};
    for (size_t pass = 1; pass < study->pass_count; pass++)
        block.rows[pass] = block.rows[pass - 1] + size;
    for (; block.first < study->ensemble.count && !s->problem; block.first += most) {
        const uint64_t rest = study->ensemble.count - block.first;
        block.count = rest < most ? rest : most;
        for (size_t pass = 0; pass < study->pass_count; pass++)
            PD_TRY(pd_rows_get(rows, pass, block.first, block.count, block.rows[pass], error));
        conclude(study, &block, losses);
        for (const pd_column *column = s->columns; column < s->columns + s->column_count; column++)
            put_column(s, column, &block);
    }
    return PD_OK;
}

/* Finds how long the lists' dimensions must be. */
static pd_status measure_lists(pd_schema *s, pd_rows *rows, double *row, pd_losses *losses,
                               pd_error *error)
{
    const pd_study *study = s->study;
    for (uint64_t member = 0; study->list_count && member < study->ensemble.count; member++) {
        PD_TRY(pd_rows_get(rows, 0, member, 1, row, error));
        for (size_t i = 0; i < study->list_count; i++) {
            const pd_list_plan *list = &study->lists[i];
            if (entries_in(list, row) > losses->longest[i])
                losses->longest[i] = entries_in(list, row);
            s->list_lengths[i] =
                losses->longest[i] < list->capacity ? losses->longest[i] : list->capacity;
        }
    }
    return PD_OK;
}

static pd_status put_all(pd_schema *s, pd_rows *rows, double *room, pd_losses *losses,
                         pd_error *error)
{
    const pd_study *study = s->study;
    int old_mode = 0;
    PD_TRY(measure_lists(s, rows, room, losses, error));
    pd_schema_note(s, nc_set_fill(s->file, NC_NOFILL, &old_mode));
    pd_schema_define(s);
    for (size_t axis = 0; axis < study->ensemble.axis_count; axis++)
        put_coordinate(s, s->axis_ids[axis], &study->ensemble.varied[axis]);
    if (study->sample_dimension && study->has_sample_times)
        put_coordinate(s, s->time_id, NULL);
    return put_blocks(s, rows, room, losses, error);
}

static pd_status fill(pd_schema *s, pd_work *work, pd_losses *losses, pd_error *error)
{
    const pd_study *study = s->study;
    double *room = calloc((2 + study->pass_count) * pd_rows_in_block(study),
                          pd_row_size(study) * sizeof *room);
    pd_rows rows = {.work = work};
    const pd_status status =
        room ? put_all(s, &rows, room, losses, error) : pd_out_of_memory(error);
    pd_rows_free(&rows);
    free(room);
    return status;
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
    return pd_means_full(problem) ? problem : 0;
}

pd_status pd_write_result(pd_work *work, const char *path, pd_losses *losses, pd_error *error)
{
    pd_schema schema = {.study = work->study,
                        .numerics = pd_stamp_numerics(&work->stamp),
                        .problem = try_room(work->study, path)};
    pd_status status = PD_OK;
    errno = 0;
    if (!schema.problem)
        schema.problem = pd_netcdf_create(path, NC_NETCDF4 | NC_NOCLOBBER, &schema.file);
    if (!schema.problem) {
        status = fill(&schema, work, losses, error);
        pd_schema_note(&schema, nc_close(schema.file));
    }
    /* NetCDF reports a full disk only as "HDF error". */
    if (status == PD_OK && schema.problem)
        status = pd_fail(error, PD_FAILED, "cannot write the result in %s: %s",
                         pd_path_beside(path, "").text,
                         pd_means_full(errno) ? strerror(errno) : nc_strerror(schema.problem));
    if (status == PD_OK)
        status = pd_complete_result(path, error);
    if (status != PD_OK)
        unlink(path);
    return status;
}
