#include "engine/arrays.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "engine/accuracy.h"
#include "engine/columns.h"
#include "engine/device_rows.h"
#include "engine/unset_samples.h"
#include "study/initialiser.h"

/* A block of consecutive members is one thread's task. Files take large writes far more cheaply, so
 * it gathers the block's values before it stores them. It does that in slices that fit the core's
 * cache. */
#define BLOCK_BYTES ((size_t)1 << 22)
#define SLICE_BYTES ((size_t)1 << 15)
#define ALL_THREADS_BYTES ((size_t)1 << 28)

/* For each pass, the last two tiles that originals of mirror images were read from, since a tile's
 * images straddle two; and the tile of the members themselves. */
enum { OWN_TILE = 2, CACHED_TILES };

typedef struct {
    pd_tile tiles[PD_MAX_PASSES][CACHED_TILES];
    double *slice; /* the rows of each pass, then the concluded ones if there are several */
    double *rows;  /* the slice, or else rows within a tile */
    char *values;  /* of the block, column by column */
    pd_member_counts counts;
    pd_section_rates rates;
} workspace;

typedef struct {
    const pd_study *study;
    pd_finished_tiles source;
    pd_tiling tiling;
    pd_error_limits limits;
    bool knows_images;        /* whether a member's number tells if it is a mirror image */
    bool is_palindrome;       /* whether the second half of each column is the first, reversed */
    uint64_t members;         /* whose rows are read */
    uint64_t omitted_samples; /* at the end of a row, for which the result has no room */
    pd_result_columns columns;
    size_t block_size, slice_size; /* in members */
    unsigned threads;
    workspace *workspaces;
} filling;

/* ---- Rows ---- */

/* Finds the row of the first of `members`, and shortens the run to those that lie in the same tile.
 */
static pd_status find_row(const filling *f, unsigned thread, size_t pass, pd_member_run *members,
                          bool is_original, const double **row, pd_error *error)
{
    workspace *own = &f->workspaces[thread];
    const uint64_t number = pass * f->tiling.per_pass + members->first / f->tiling.size;
    const size_t index = members->first % f->tiling.size;
    pd_tile *tile = &own->tiles[pass][is_original ? number % 2 : OWN_TILE];
    if (tile->rows.length == 0 || tile->number != number) {
        tile->number = number;
        PD_TRY(f->source.read(f->source.context, thread, tile, error));
        own->counts.numerics |= tile->numerics;
    }
    pd_set_samples(&f->tiling, tile, f->omitted_samples);
    *row = (const double *)tile->rows.data + index * f->tiling.row_size;
    members->count =
        pd_least(members->count,
                 members->direction > 0 ? pd_tile_members(&f->tiling, number) - index : index + 1);
    return PD_OK;
}

static pd_status refuse_member(const filling *f, size_t pass, uint64_t member, pd_error *error)
{
    return f->source.refuse(f->source.context, pass * f->tiling.per_pass + member / f->tiling.size,
                            error);
}

static pd_status check_rows(const filling *f, size_t pass, uint64_t first, size_t count,
                            const double *row, pd_error *error)
{
    for (size_t i = 0; i < count; i++, row += f->tiling.row_size)
        if (!pd_row_is_finished(row) || row[PD_ROW_STATUS] == PD_AS_MIRROR)
            return refuse_member(f, pass, first + i, error);
    return PD_OK;
}

/* Copies the originals' rows for as many of `count` mirror images as lie in one run, and leaves
 * that number in `count`. */
static pd_status copy_originals(const filling *f, unsigned thread, size_t pass, uint64_t first,
                                size_t *count, double *to, pd_error *error)
{
    const size_t size = f->tiling.row_size;
    pd_member_run originals = pd_opposite_members(&f->study->ensemble, f->study->model, first);
    const double *row = NULL;
    originals.count = pd_least(originals.count, *count);
    PD_TRY(find_row(f, thread, pass, &originals, true, &row, error));
    *count = originals.count;
    for (size_t i = 0; i < originals.count; i++)
        memcpy(to + i * size, row + (ptrdiff_t)(i * size) * originals.direction, size * sizeof *to);
    return PD_OK;
}

/* The rows of consecutive members, with mirror images filled in. */
static pd_status copy_rows(const filling *f, unsigned thread, size_t pass, uint64_t first,
                           size_t count, double *to, pd_error *error)
{
    const size_t size = f->tiling.row_size;
    for (size_t done = 0, length = 0; done < count; done += length) {
        pd_member_run members = {first + done, count - done, 1};
        length = members.count;
        if (f->knows_images &&
            pd_opposite_members(&f->study->ensemble, f->study->model, members.first).first <
                members.first) {
            PD_TRY(
                copy_originals(f, thread, pass, members.first, &length, to + done * size, error));
            continue;
        }
        const double *rows = NULL;
        PD_TRY(find_row(f, thread, pass, &members, false, &rows, error));
        const bool are_images = rows[PD_ROW_STATUS] == PD_AS_MIRROR;
        for (length = 1; length < members.count &&
                         (rows[length * size + PD_ROW_STATUS] == PD_AS_MIRROR) == are_images;)
            length++;
        if (are_images)
            PD_TRY(
                copy_originals(f, thread, pass, members.first, &length, to + done * size, error));
        else
            memcpy(to + done * size, rows, length * size * sizeof *to);
    }
    return check_rows(f, pass, first, count, to, error);
}

static double *rows_of(const filling *f, const workspace *own, size_t pass)
{
    return own->rows + pass * f->slice_size * f->tiling.row_size;
}

/* Whether the result takes the tiles' rows as they are, so that they need not be copied. */
static bool takes_rows_as_they_are(const pd_study *study)
{
    return study->pass_count == 1 && !study->mirrors && !study->type->conclude;
}

/* Makes the workspace's rows those of `count` members, or of fewer if it lowers that number. */
static pd_status take_slice(const filling *f, unsigned thread, uint64_t first, size_t *count,
                            pd_error *error)
{
    workspace *own = &f->workspaces[thread];
    if (!takes_rows_as_they_are(f->study)) {
        own->rows = own->slice;
        for (size_t pass = 0; pass < f->study->pass_count; pass++)
            PD_TRY(copy_rows(f, thread, pass, first, *count, rows_of(f, own, pass), error));
        return PD_OK;
    }
    pd_member_run members = {first, *count, 1};
    const double *rows = NULL;
    PD_TRY(find_row(f, thread, 0, &members, false, &rows, error));
    own->rows = (double *)rows;
    *count = members.count;
    return check_rows(f, 0, first, *count, rows, error);
}

static double *concluded_rows(const filling *f, const workspace *own)
{
    return rows_of(f, own, f->study->pass_count > 1 ? f->study->pass_count : 0);
}

static void join_groups(pd_member_group *group, pd_member_group other)
{
    const uint64_t count = group->count + other.count;
    if (other.count > 0 && (group->count == 0 || other.measure > group->measure ||
                            (other.measure == group->measure && other.member < group->member)))
        *group = other;
    group->count = count;
}

static void count_member(const filling *f, uint64_t member, const double *row,
                         pd_member_counts *counts)
{
    const unsigned copies = f->is_palindrome && member < f->tiling.members / 2 ? 2 : 1;
    const double status = row[PD_ROW_STATUS], error = pd_excessive_error(&f->limits, row);
    if (status == PD_STATUS_NO_INITIAL_STATE)
        counts->without_start += copies;
    else if (status == PD_STATUS_FAILED)
        join_groups(&counts->failed[(size_t)row[PD_ROW_FAILURE]],
                    (pd_member_group){copies, .member = member});
    if (error > 0)
        join_groups(&counts->inaccurate, (pd_member_group){copies, member, error});
    if (row[PD_ROW_STEPPING] > PD_CONSTANT_STEP)
        *(row[PD_ROW_STEPPING] == PD_SHORTENED_STEP ? &counts->shortened : &counts->varying) +=
            copies;
}

static void conclude(const filling *f, workspace *own, uint64_t first, size_t count)
{
    const pd_study *study = f->study;
    const size_t size = f->tiling.row_size;
    double *row = concluded_rows(f, own);
    if (study->pass_count > 1)
        memcpy(row, own->rows, count * size * sizeof *row);
    for (size_t i = 0; i < count; i++, row += size) {
        const double *rows[PD_MAX_PASSES];
        for (size_t pass = 0; pass < study->pass_count; pass++)
            rows[pass] = rows_of(f, own, pass) + i * size;
        if (study->type->conclude)
            study->type->conclude(study, rows, row);
        count_member(f, first + i, row, &own->counts);
    }
}

/* ---- Columns ---- */

/* The room that a block's values of the column take, in one pass. */
static size_t block_bytes_of(const filling *f, const pd_result_column *column)
{
    const size_t bytes =
        f->block_size * pd_member_length(f->study, column) * pd_value_bytes(column->plan.storage);
    return pd_round_up(bytes, sizeof(double));
}

/* Converts a slice's rows into the block's values. The slice starts at member `first`, which is
 * `offset` members into the block. */
static void gather_slice(const filling *f, const workspace *own, uint64_t first, size_t offset,
                         size_t count)
{
    char *values = own->values;
    for (const pd_result_column *column = f->columns.at; column < f->columns.at + f->columns.count;
         column++)
        for (size_t pass = 0; pass < pd_passes_in(f->study, column);
             pass++, values += block_bytes_of(f, column))
            pd_gather(f->study, &own->rates, column,
                      column->plan.per_pass ? rows_of(f, own, pass) : concluded_rows(f, own), first,
                      count,
                      values + offset * pd_member_length(f->study, column) *
                                   pd_value_bytes(column->plan.storage));
}

static void store_block(const filling *f, const workspace *own, uint64_t first, size_t count)
{
    const uint64_t members = f->tiling.members;
    char *values = own->values;
    for (const pd_result_column *column = f->columns.at; column < f->columns.at + f->columns.count;
         column++) {
        const size_t each = pd_member_length(f->study, column);
        for (size_t pass = 0; pass < pd_passes_in(f->study, column);
             pass++, values += block_bytes_of(f, column)) {
            pd_variable_store(column->variable, (pass * members + first) * each, count * each,
                              values);
            if (!f->is_palindrome)
                continue;
            pd_reverse_values(values, count, pd_value_bytes(column->plan.storage));
            pd_variable_store(column->variable, (pass + 1) * members - first - count, count,
                              values);
        }
    }
}

/* A block of one member may be very large, so it is stored a column at a time. */
static void store_member(const filling *f, const workspace *own, uint64_t member)
{
    for (const pd_result_column *column = f->columns.at; column < f->columns.at + f->columns.count;
         column++)
        for (size_t pass = 0; pass < pd_passes_in(f->study, column); pass++) {
            const size_t each = pd_member_length(f->study, column);
            pd_gather(f->study, &own->rates, column,
                      column->plan.per_pass ? rows_of(f, own, pass) : concluded_rows(f, own),
                      member, 1, own->values);
            pd_variable_store(column->variable, (pass * f->tiling.members + member) * each, each,
                              own->values);
        }
}

/* ---- Tasks ---- */

static pd_status allocate_workspace(const filling *f, workspace *own, pd_error *error)
{
    if (own->slice)
        return PD_OK;
    size_t bytes = 0;
    for (const pd_result_column *column = f->columns.at; column < f->columns.at + f->columns.count;
         column++)
        bytes += pd_passes_in(f->study, column) * block_bytes_of(f, column);
    const size_t sets = f->study->pass_count + (f->study->pass_count > 1);
    own->slice = malloc(sets * f->slice_size * f->tiling.row_size * sizeof *own->slice);
    own->values = malloc(bytes + 1);
    return own->slice && own->values ? pd_section_rates_init(&own->rates, f->study, error)
                                     : pd_out_of_memory(error);
}

static pd_status fill_block(void *context, size_t block, unsigned thread, pd_error *error)
{
    const filling *f = context;
    workspace *own = &f->workspaces[thread];
    const uint64_t first = block * f->block_size;
    const size_t count = pd_least(f->members - first, f->block_size);
    PD_TRY(allocate_workspace(f, own, error));
    const bool is_single = count == 1 && !f->is_palindrome;
    for (size_t done = 0, length = 0; done < count; done += length) {
        length = pd_least(count - done, f->slice_size);
        PD_TRY(take_slice(f, thread, first + done, &length, error));
        conclude(f, own, first + done, length);
        if (!is_single)
            gather_slice(f, own, first + done, done, length);
    }
    if (is_single)
        store_member(f, own, first);
    else
        store_block(f, own, first, count);
    return pd_result_check(f->columns.at->variable->result, error);
}

/* A study with lists has one pass and no mirror images. */
static pd_status measure_lists(void *context, size_t tile, unsigned thread, pd_error *error)
{
    const filling *f = context;
    uint64_t *longest = f->workspaces[thread].counts.longest;
    pd_member_run members = {pd_tile_first(&f->tiling, tile), f->tiling.size, 1};
    const double *row = NULL;
    PD_TRY(find_row(f, thread, 0, &members, false, &row, error));
    for (size_t member = 0; member < members.count; member++, row += f->tiling.row_size)
        for (size_t i = 0; i < f->study->list_count; i++)
            if (pd_entries_in(&f->study->lists[i], row) > longest[i])
                longest[i] = pd_entries_in(&f->study->lists[i], row);
    return PD_OK;
}

/* A large section that no member fills even by half is cut to the most crossings found. The first
 * tile usually shows that a section is not such a one. */
static pd_status omit_empty_crossings(filling *f, pd_error *error)
{
    enum { MOST_UNCUT = 1000000 }; /* crossings of all members */
    const uint64_t room = f->tiling.sample_count;
    if (f->study->type->recording != PD_RECORD_CROSSINGS ||
        (double)room * (double)f->tiling.members <= MOST_UNCUT)
        return PD_OK;
    f->omitted_samples = room - 1;
    for (uint64_t tile = 0; tile < f->tiling.count && f->omitted_samples > 0; tile++) {
        pd_member_run members = {pd_tile_first(&f->tiling, tile), 1, 1};
        PD_TRY(find_row(f, 0, 0, &members, false, &(const double *){NULL}, error));
        const uint64_t empty =
            pd_count_empty_samples(&f->tiling, &f->workspaces->tiles[0][OWN_TILE]);
        f->omitted_samples = 2 * empty < room ? 0 : pd_least(f->omitted_samples, empty);
    }
    return PD_OK;
}

static pd_member_counts sum_counts(const filling *f)
{
    pd_member_counts total = {0};
    for (const workspace *own = f->workspaces; own < f->workspaces + f->threads; own++) {
        total.without_start += own->counts.without_start;
        total.shortened += own->counts.shortened;
        total.varying += own->counts.varying;
        join_groups(&total.inaccurate, own->counts.inaccurate);
        total.numerics |= own->counts.numerics;
        for (size_t i = 0; i < PD_FAILURE_COUNT; i++)
            join_groups(&total.failed[i], own->counts.failed[i]);
        for (size_t i = 0; i < PD_MAX_LISTS; i++)
            if (own->counts.longest[i] > total.longest[i])
                total.longest[i] = own->counts.longest[i];
    }
    return total;
}

/* Whether member i mirrors the ith from the end, as in the usual map, and each has one value in
 * each column. */
static bool is_palindrome(const filling *f)
{
    const pd_ensemble *ensemble = &f->study->ensemble;
    bool holds = f->knows_images && ensemble->per_cell == 1;
    for (size_t i = 0; i < ensemble->axis_count; i++)
        holds &= pd_is_reflected(&ensemble->varied[i], f->study->model);
    for (const pd_result_column *column = f->columns.at; column < f->columns.at + f->columns.count;
         column++)
        holds &= column->plan.name && pd_member_length(f->study, column) == 1;
    return holds;
}

static pd_status fill(filling *f, pd_result *result, pd_error *error)
{
    const pd_study *study = f->study;
    size_t lengths[PD_MAX_LISTS] = {0};
    if (study->list_count)
        PD_TRY(pd_parallel_for_within(f->threads, f->tiling.count, measure_lists, f, error));
    for (size_t i = 0; i < study->list_count; i++)
        lengths[i] = pd_least(sum_counts(f).longest[i], study->lists[i].capacity);
    PD_TRY(omit_empty_crossings(f, error));
    pd_describe_result(study, study->sample_count - f->omitted_samples, lengths, result,
                       &f->columns);
    PD_TRY(pd_result_check(result, error));
    f->is_palindrome = is_palindrome(f);
    f->members = f->is_palindrome ? (f->tiling.members + 1) / 2 : f->tiling.members;
    return pd_parallel_for_within(f->threads, (f->members - 1) / f->block_size + 1, fill_block, f,
                                  error);
}

static size_t at_least_one(size_t count)
{
    return count ? count : 1;
}

/* Chooses the threads, blocks and slices, none of which affects the result. */
static void choose_sizes(filling *f)
{
    const size_t row_bytes = f->study->pass_count * f->tiling.row_size * sizeof(double);
    const size_t thread_bytes = BLOCK_BYTES + (2 + CACHED_TILES * f->tiling.size) * row_bytes;
    f->threads =
        (unsigned)pd_least(at_least_one(ALL_THREADS_BYTES / thread_bytes), pd_thread_count());
    f->block_size =
        pd_least(at_least_one(BLOCK_BYTES / row_bytes), (f->tiling.members - 1) / f->threads + 1);
    f->slice_size = pd_least(at_least_one(SLICE_BYTES / row_bytes), f->block_size);
}

/* The summary takes these from attributes, since `keep` may leave out the variables. */
static void note_counts(const pd_member_counts *counts, pd_result *result)
{
    static const char *const names[] = {"inaccurate_members", "shortened_members",
                                        "varying_members"};
    const uint64_t values[] = {counts->inaccurate.count, counts->shortened, counts->varying};
    for (size_t i = 0; i < PD_COUNT(names); i++)
        pd_result_set_numbers(result, names[i], PD_AS_DOUBLE, &(double){(double)values[i]}, 1);
}

static void free_workspace(workspace *own)
{
    for (size_t pass = 0; pass < PD_MAX_PASSES; pass++)
        for (size_t i = 0; i < CACHED_TILES; i++)
            pd_tile_free(&own->tiles[pass][i]);
    free(own->slice);
    free(own->values);
    pd_section_rates_free(&own->rates);
}

pd_status pd_fill_result(const pd_study *study, pd_finished_tiles tiles, pd_result *result,
                         pd_member_counts *counts, pd_error *error)
{
    filling f = {study, tiles, pd_tiling_of(study), pd_error_limits_of(study),
                 .knows_images = pd_mirroring_of(study) == PD_ALL_MIRRORS};
    choose_sizes(&f);
    f.workspaces = calloc(f.threads, sizeof *f.workspaces);
    if (!f.workspaces)
        return pd_out_of_memory(error);
    const pd_status status = fill(&f, result, error);
    *counts = sum_counts(&f);
    note_counts(counts, result);
    for (unsigned i = 0; i < f.threads; i++)
        free_workspace(&f.workspaces[i]);
    free(f.workspaces);
    return status == PD_OK ? pd_result_interpret(result, error) : status;
}
