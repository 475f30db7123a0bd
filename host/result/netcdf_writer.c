#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "result/checksums.h"
#include "result/netcdf.h"
#include "result/netcdf_access.h"
#include "result/netcdf_checksums.h"

/* The state of a file that is being written. NetCDF has it open only within a call, since it does
 * not expect others to write there. */
typedef struct {
    bool exists;
    int netcdf;
    size_t dimension_count;  /* that it holds */
    int descriptor, scratch; /* the second for temporary variables; each -1 until it is needed */
    uint64_t scratch_bytes;
} new_file;

/* NetCDF reports a full disk only as "HDF error". */
static bool note(pd_result *result, int code)
{
    return pd_result_set_problem(result, code == NC_NOERR       ? NULL
                                         : code == NC_ENOMEM    ? pd_no_memory
                                         : pd_means_full(errno) ? strerror(errno)
                                                                : pd_netcdf_explain(code));
}

static int open_or_note(pd_result *result, const char *path, int flags)
{
    const int descriptor = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
    pd_result_set_problem(result, descriptor < 0 ? strerror(errno) : NULL);
    return descriptor;
}

/* ---- The description ---- */

static void put_text(pd_result *result, int owner, const char *name, const char *text)
{
    const new_file *file = result->file_state;
    note(result, nc_put_att_text(file->netcdf, owner, name, strlen(text), text));
}

static void put_codes(const pd_variable *variable)
{
    pd_result *result = variable->result;
    const new_file *file = result->file_state;
    int *codes = pd_result_alloc(result, variable->code_count, sizeof *codes);
    pd_text meanings = {0};
    for (size_t i = 0; codes && i < variable->code_count; i++) {
        codes[i] = (int)i;
        pd_text_add_word(&meanings, variable->code_names[i]);
    }
    if (codes && note(result, meanings.failed ? NC_ENOMEM : NC_NOERR))
        note(result, nc_put_att_int(file->netcdf, variable->id, "flag_values",
                                    pd_netcdf_types[variable->type], variable->code_count, codes));
    put_text(result, variable->id, "flag_meanings", pd_text_string(&meanings));
    pd_text_free(&meanings);
}

/* NetCDF numbers dimensions in the order of their definition, as we do. */
static void define_variable(pd_variable *variable)
{
    pd_result *result = variable->result;
    const new_file *file = result->file_state;
    if (!note(result, nc_def_var(file->netcdf, variable->name, pd_netcdf_types[variable->type],
                                 variable->rank, variable->dimensions, &variable->id)))
        return;
    put_text(result, variable->id, "long_name", variable->long_name);
    if (variable->units[0])
        put_text(result, variable->id, "units", variable->units);
    if (variable->scale[0])
        put_text(result, variable->id, "scale", variable->scale);
    if (variable->code_count > 0)
        put_codes(variable);
}

/* At least what the file will grow by, with all that it still lacks. */
static size_t bytes_to_come(const pd_result *result)
{
    enum { SPARE = 1 << 17, PER_VARIABLE = 1 << 12 }; /* for HDF5's own records */
    size_t bytes = SPARE;
    for (const pd_attribute *at = result->attributes; at; at = at->next)
        bytes += at->text ? strlen(at->text) : 0;
    for (const pd_variable *at = result->variables; at < result->variables + result->variable_count;
         at++)
        if (!at->is_temporary)
            bytes += PER_VARIABLE + at->count / PD_BLOCK_LENGTH * sizeof(uint64_t) +
                     (at->file < 0 ? at->count * pd_value_bytes(at->type) : 0);
    return bytes;
}

/* After a failed write HDF5 cannot close its file, and crashes when the process exits. So the room
 * is tried first, at the same offset in another file, since a file's size may be limited too. */
static void try_room(pd_result *result)
{
    struct stat written;
    const off_t end = stat(result->path.text, &written) == 0 ? written.st_size : 0;
    const pd_path path = pd_path_partial(result->path.text);
    const int trial = open_or_note(result, path.text, O_CREAT | O_EXCL);
    if (trial < 0)
        return;
    if (fallocate(trial, 0, end, (off_t)bytes_to_come(result)) != 0 && pd_means_full(errno))
        pd_result_set_problem(result, strerror(errno));
    close(trial);
    unlink(path.text);
}

/* Opens the file, and defines whatever it lacks. Tells whether it is to be closed. */
static bool begin_changes(pd_result *result)
{
    new_file *file = result->file_state;
    try_room(result);
    errno = 0;
    if (result->problem ||
        !note(result, file->exists ? pd_netcdf_open(result->path.text, NC_WRITE, &file->netcdf)
                                   : pd_netcdf_create(result->path.text, NC_NETCDF4 | NC_NOCLOBBER,
                                                      &file->netcdf)))
        return false;
    file->exists = true;
    note(result, nc_set_fill(file->netcdf, NC_NOFILL, &(int){0}));
    for (; file->dimension_count < result->dimension_count; file->dimension_count++) {
        const pd_dimension *dimension = &result->dimensions[file->dimension_count];
        note(result, nc_def_dim(file->netcdf, dimension->name, dimension->length, &(int){0}));
    }
    for (pd_variable *at = result->variables; at < result->variables + result->variable_count; at++)
        if (at->id < 0 && !at->is_temporary && !result->problem)
            define_variable(at);
    return true;
}

/* ---- Long variables ---- */

static bool needs_place(const pd_variable *variable)
{
    return pd_is_long(variable) && variable->file < 0;
}

/* Temporary variables go in an unlinked file, which vanishes when it is closed. */
static void place_temporary(pd_variable *variable)
{
    pd_result *result = variable->result;
    new_file *file = result->file_state;
    if (file->scratch < 0) {
        const pd_path path = pd_path_partial(result->path.text);
        file->scratch = open_or_note(result, path.text, O_CREAT | O_EXCL);
        unlink(path.text);
    }
    variable->file = file->scratch;
    variable->offset = file->scratch_bytes;
    file->scratch_bytes += variable->count * pd_value_bytes(variable->type);
}

/* HDF5 sets a variable's room aside when the first value is written. */
static void set_room_aside(pd_result *result)
{
    const new_file *file = result->file_state;
    if (!begin_changes(result))
        return;
    for (pd_variable *at = result->variables; at < result->variables + result->variable_count;
         at++) {
        size_t last[PD_RESULT_MAX_RANK];
        for (int i = 0; i < at->rank; i++)
            last[i] = at->lengths[i] - 1;
        if (needs_place(at) && !result->problem)
            note(result, nc_put_var1_double(file->netcdf, at->id, last, &(double){0}));
    }
    note(result, nc_close(file->netcdf));
}

static void place(pd_result *result)
{
    new_file *file = result->file_state;
    pd_variable *const end = result->variables + result->variable_count;
    bool has_unplaced = false;
    for (pd_variable *at = result->variables; at < end; at++) {
        if (needs_place(at) && at->is_temporary)
            place_temporary(at);
        has_unplaced |= needs_place(at);
    }
    if (!has_unplaced)
        return;
    for (pd_variable *at = result->variables; at < end; at++)
        if (needs_place(at))
            (void)pd_checksums_allocate(at);
    PD_WITH_NETCDF(set_room_aside(result));
    if (file->descriptor < 0 && !result->problem)
        file->descriptor = open_or_note(result, result->path.text, 0);
    if (!result->problem)
        PD_WITH_NETCDF(pd_locate_values(result, result->path.text, file->descriptor));
    for (pd_variable *at = result->variables; at < end; at++)
        if (needs_place(at))
            pd_result_set_problem(
                result, "HDF5 cannot tell where its values go; was pendula built with the "
                        "HDF5 that NetCDF uses?");
    /* Writing is faster into blocks that are already allocated. */
    if (!result->problem)
        (void)fallocate(file->descriptor, 0, 0, lseek(file->descriptor, 0, SEEK_END));
}

static void close_file(pd_result *result)
{
    const new_file *file = result->file_state;
    if (file->scratch >= 0)
        close(file->scratch);
    if (file->descriptor >= 0 && close(file->descriptor) != 0)
        pd_result_set_problem(result, strerror(errno));
}

/* ---- The file ---- */

void pd_result_create_file(pd_result *result, const char *path)
{
    static const pd_result_file operations = {.place = place, .close = close_file};
    new_file *file = result->file_state = pd_result_alloc(result, 1, sizeof *file);
    result->path = pd_path_join("", path);
    if (!file)
        return;
    *file = (new_file){.descriptor = -1, .scratch = -1};
    result->file = &operations;
}

static void write_the_rest(pd_result *result)
{
    if (!begin_changes(result))
        return;
    const int file = ((const new_file *)result->file_state)->netcdf;
    for (const pd_attribute *at = result->attributes; at; at = at->next)
        if (at->text)
            put_text(result, NC_GLOBAL, at->name, at->text);
        else
            note(result, nc_put_att_double(file, NC_GLOBAL, at->name, pd_netcdf_types[at->type],
                                           at->count, at->numbers));
    for (pd_variable *at = result->variables; at < result->variables + result->variable_count; at++)
        if (at->memory && at->count > 0 && !at->is_temporary && !result->problem)
            note(result, nc_put_var(file, at->id, at->memory));
    if (!result->problem)
        note(result, pd_netcdf_put_checksums(result, file));
    note(result, nc_close(file));
}

pd_status pd_result_save(pd_result *result, pd_error *error)
{
    pd_result_allocate_values(result);
    pd_checksums_complete(result);
    PD_WITH_NETCDF(write_the_rest(result));
    return pd_result_check(result, error);
}
