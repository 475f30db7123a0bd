#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "result/checksums.h"
#include "result/netcdf.h"
#include "result/netcdf_access.h"
#include "result/netcdf_checksums.h"

typedef struct {
    int netcdf, descriptor;
} open_file;

static bool note(pd_result *result, int code)
{
    return pd_result_set_problem(result, code == NC_NOERR    ? NULL
                                         : code == NC_ENOMEM ? pd_no_memory
                                                             : nc_strerror(code));
}

static int netcdf_of(const pd_result *result)
{
    return ((const open_file *)result->file_state)->netcdf;
}

/* ---- Values ---- */

/* NetCDF reads boxes. This is the largest that starts at `first` and holds only the values that
 * follow it, but at most `most`. Returns how many that is. */
static size_t next_box(const pd_variable *variable, size_t first, size_t most, size_t *corner,
                       size_t *sides)
{
    size_t size = 1;
    bool growing = true;
    for (int i = variable->rank - 1; i >= 0; i--) {
        const size_t length = variable->lengths[i];
        corner[i] = first % length;
        first /= length;
        const size_t left = length - corner[i];
        sides[i] = !growing ? 1 : left < most ? left : most;
        most /= length;
        size *= sides[i];
        growing = growing && sides[i] == length;
    }
    return size;
}

/* A double may be of any type in the file. */
static int read_box(const pd_variable *variable, const size_t *corner, const size_t *sides,
                    void *to)
{
    const int file = netcdf_of(variable->result);
    return variable->type == PD_AS_DOUBLE
               ? nc_get_vara_double(file, variable->id, corner, sides, to)
               : nc_get_vara(file, variable->id, corner, sides, to);
}

static void read_values(const pd_variable *variable, size_t first, size_t count, void *values)
{
    pd_result *result = variable->result;
    pthread_mutex_lock(&result->lock);
    for (size_t done = 0; done < count && !result->problem;) {
        size_t corner[PD_RESULT_MAX_RANK] = {0}, sides[PD_RESULT_MAX_RANK] = {0};
        const size_t size = next_box(variable, first + done, count - done, corner, sides);
        char *to = (char *)values + done * pd_value_bytes(variable->type);
        PD_WITH_NETCDF(note(result, read_box(variable, corner, sides, to)));
        done += size;
    }
    pthread_mutex_unlock(&result->lock);
}

static const char **read_texts(pd_variable *variable)
{
    pd_result *result = variable->result;
    char **strings = (char **)pd_result_alloc(result, variable->count, sizeof *strings);
    const char **texts = (const char **)pd_result_alloc(result, variable->count, sizeof *texts);
    int code = NC_ENOMEM;
    if (strings && texts)
        PD_WITH_NETCDF(code = nc_get_var_string(netcdf_of(result), variable->id, strings));
    if (!note(result, code) || !strings || !texts)
        return NULL;
    for (size_t i = 0; i < variable->count; i++)
        texts[i] = pd_result_copy_text(result, strings[i]);
    nc_free_string(variable->count, strings);
    pd_checksums_verify_texts(variable, texts);
    return result->problem ? NULL : texts;
}

static void close_file(pd_result *result)
{
    const open_file *file = result->file_state;
    PD_WITH_NETCDF(note(result, nc_close(file->netcdf)));
    close(file->descriptor);
}

/* ---- The description ---- */

/* Programs that save a result again may turn its character attributes into strings. */
static const char *text_attribute(pd_result *result, int owner, const char *name)
{
    const int file = netcdf_of(result);
    nc_type type = NC_NAT;
    size_t length = 0;
    char *text = NULL;
    if (nc_inq_att(file, owner, name, &type, &length) != NC_NOERR || length == 0)
        return "";
    if (type == NC_CHAR && (text = pd_result_alloc(result, length + 1, 1)) &&
        note(result, nc_get_att_text(file, owner, name, text)))
        return text;
    if (type != NC_STRING || length != 1 ||
        !note(result, nc_get_att_string(file, owner, name, &text)))
        return "";
    const char *kept = pd_result_copy_text(result, text);
    nc_free_string(1, &text);
    return kept;
}

/* NULL unless it holds numbers. */
static const double *number_attribute(pd_result *result, int owner, const char *name, size_t *count)
{
    if (nc_inq_attlen(netcdf_of(result), owner, name, count) != NC_NOERR)
        return NULL;
    double *numbers = pd_result_alloc(result, *count, sizeof *numbers);
    return numbers && nc_get_att_double(netcdf_of(result), owner, name, numbers) == NC_NOERR
               ? numbers
               : NULL;
}

static void read_attribute(pd_result *result, int number)
{
    char name[NC_MAX_NAME + 1] = "";
    size_t count = 0;
    if (!note(result, nc_inq_attname(netcdf_of(result), NC_GLOBAL, number, name)))
        return;
    const double *numbers = number_attribute(result, NC_GLOBAL, name, &count);
    if (numbers && count > 0)
        pd_result_set_numbers(result, name, PD_AS_DOUBLE, numbers, count);
    else
        pd_result_set_text(result, name, text_attribute(result, NC_GLOBAL, name));
}

/* Leaves the variable without codes unless they are 0, 1, 2, ..., each with a name. */
static void read_codes(pd_result *result, int id, pd_variable *variable)
{
    size_t name_count = 0, count = 0;
    variable->code_names =
        pd_result_words(result, text_attribute(result, id, "flag_meanings"), &name_count);
    const double *codes = number_attribute(result, id, "flag_values", &count);
    if (!codes || count != name_count)
        return;
    for (size_t i = 0; i < count; i++)
        if (codes[i] != (double)i)
            return;
    variable->code_count = count;
}

static int read_dimension(pd_result *result, int id)
{
    char name[NC_MAX_NAME + 1] = "";
    size_t length = 0;
    note(result, nc_inq_dim(netcdf_of(result), id, name, &length));
    const int known = pd_result_find_dimension(result, pd_result_copy_text(result, name));
    return known >= 0 ? known : pd_result_add_dimension(result, name, length);
}

/* A variable whose type is not in pd_netcdf_types counts as PD_AS_DOUBLE, and NetCDF converts its
 * values when they are read. */
static void read_variable(pd_result *result, int id)
{
    char name[NC_MAX_NAME + 1] = "";
    nc_type type = NC_NAT;
    pd_variable found = {.name = name};
    if (!note(result, nc_inq_var(netcdf_of(result), id, name, &type, &found.rank, NULL, NULL)) ||
        !note(result, found.rank <= PD_RESULT_MAX_RANK ? NC_NOERR : NC_EMAXDIMS) ||
        !note(result, nc_inq_vardimid(netcdf_of(result), id, found.dimensions)))
        return;
    for (size_t i = 0; i < PD_COUNT(pd_netcdf_types); i++)
        found.type = type == pd_netcdf_types[i] ? (pd_value_type)i : found.type;
    for (int i = 0; i < found.rank; i++)
        found.dimensions[i] = read_dimension(result, found.dimensions[i]);
    found.long_name = text_attribute(result, id, "long_name");
    found.units = text_attribute(result, id, "units");
    found.scale = text_attribute(result, id, "scale");
    read_codes(result, id, &found);
    pd_variable *added = pd_result_add(result, found);
    if (added)
        added->id = id;
}

/* Whether `path` still names the open file. Another run may replace it at any moment, and NetCDF
 * and HDF5 each open it by name. */
static bool is_at(const open_file *file, const char *path)
{
    struct stat ours, named;
    return fstat(file->descriptor, &ours) == 0 && stat(path, &named) == 0 &&
           ours.st_dev == named.st_dev && ours.st_ino == named.st_ino;
}

static void read_description(pd_result *result, open_file file, pd_path path)
{
    static const pd_result_file operations = {NULL, read_values, read_texts, close_file};
    int dimensions = 0, variables = 0, attributes = 0;
    const int code = nc_inq(file.netcdf, &dimensions, &variables, &attributes, NULL);
    pd_result_init(result, (size_t)(dimensions > variables ? dimensions : variables));
    result->path = path;
    result->is_new = false;
    result->file_state = pd_result_alloc(result, 1, sizeof file);
    if (!result->file_state) {
        nc_close(file.netcdf);
        close(file.descriptor);
        return;
    }
    *(open_file *)result->file_state = file;
    result->file = &operations;
    note(result, code);
    for (int i = 0; i < attributes; i++)
        read_attribute(result, i);
    for (int id = 0; id < variables; id++)
        read_variable(result, id);
    note(result, pd_netcdf_get_checksums(result, file.netcdf));
    pd_locate_values(result, path.text, file.descriptor);
    if (!is_at(&file, path.text))
        for (size_t i = 0; i < result->variable_count; i++)
            result->variables[i].file = -1;
}

static pd_status open_result(pd_result *result, pd_error *error)
{
    const pd_path path = result->path;
    struct stat found;
    if (stat(path.text, &found) != 0)
        return pd_fail(error, PD_BAD_INPUT, "cannot read %s: %s; give the folder of a finished run",
                       path.text, strerror(errno));
    open_file file = {-1, S_ISREG(found.st_mode) ? open(path.text, O_RDONLY | O_CLOEXEC) : -1};
    const int code = !S_ISREG(found.st_mode) ? NC_ENOTNC
                     : file.descriptor < 0   ? errno
                                             : pd_netcdf_open(path.text, NC_NOWRITE, &file.netcdf);
    if (code != NC_NOERR && file.descriptor >= 0)
        close(file.descriptor);
    if (code > 0) /* an errno value */
        return pd_fail(error, PD_BAD_INPUT, "cannot read %s: %s", path.text,
                       pd_netcdf_explain(code));
    if (!note(result, code))
        return pd_result_check(result, error);
    read_description(result, file, path);
    PD_TRY(pd_result_check(result, error));
    return pd_result_interpret(result, error);
}

pd_status pd_result_open(pd_result *result, const char *folder, pd_error *error)
{
    pd_status status = PD_OK;
    *result = (pd_result){.path = pd_path_join(folder, PD_RESULT_NAME)};
    PD_WITH_NETCDF(status = open_result(result, error));
    return status;
}
