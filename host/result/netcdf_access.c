#include "result/netcdf_access.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static hid_t native_type(pd_value_type type)
{
    return type == PD_AS_DOUBLE  ? H5T_NATIVE_DOUBLE
           : type == PD_AS_SHORT ? H5T_NATIVE_INT16
           : type == PD_AS_BYTE  ? H5T_NATIVE_INT8
                                 : H5T_NATIVE_INT32;
}

/* NetCDF renames a variable that has a dimension's name without being its coordinate. */
static hid_t open_dataset(hid_t file, const pd_variable *variable)
{
    const bool is_renamed =
        pd_result_find_dimension(variable->result, variable->name) >= 0 &&
        pd_result_find_dimension(variable->result, variable->name) != variable->dimensions[0];
    char name[2 * NC_MAX_NAME];
    snprintf(name, sizeof name, "%s%s", is_renamed ? "_nc4_non_coord_" : "", variable->name);
    return H5Dopen2(file, name, H5P_DEFAULT);
}

static void locate(hid_t file, pd_variable *variable, int descriptor)
{
    const hid_t dataset = open_dataset(file, variable);
    if (dataset < 0)
        return;
    const hid_t type = H5Dget_type(dataset);
    const haddr_t offset = H5Dget_offset(dataset);
    if (offset != HADDR_UNDEF && H5Tequal(type, native_type(variable->type)) > 0 &&
        H5Dget_storage_size(dataset) == variable->count * pd_value_bytes(variable->type)) {
        variable->file = descriptor;
        variable->offset = offset;
    }
    H5Tclose(type);
    H5Dclose(dataset);
}

static bool is_to_be_located(const pd_variable *variable)
{
    return pd_is_long(variable) && variable->id >= 0 && variable->file < 0;
}

static void locate_from(pd_variable *first, const char *path, int descriptor)
{
    const pd_result *result = first->result;
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0)
        return;
    for (pd_variable *at = first; at < result->variables + result->variable_count; at++)
        if (is_to_be_located(at))
            locate(file, at, descriptor);
    H5Fclose(file);
}

void pd_locate_values(pd_result *result, const char *path, int file)
{
    for (size_t i = 0; i < result->variable_count; i++)
        if (is_to_be_located(&result->variables[i])) {
            locate_from(&result->variables[i], path, file);
            return;
        }
}

typedef int opener(const char *path, int mode, int *file);

/* Unless the environment tells it not to, HDF5 locks each file that it opens. On a disk without
 * locks, NetCDF then blames the file or its permissions. And a process that another thread starts
 * inherits the lock, which it holds until it has closed the files that it does not need. */
static int open_or_blame_locks(opener *open_file, const char *path, int mode, int *file)
{
    enum { KERNEL_ENOTSUPP = 524 }; /* which leaks out of NFS and of Cray's DVS */
    enum { MOST_TRIES = 200, PAUSE_MICROSECONDS = 10000 };
    for (int tries = 1;; tries++) {
        errno = 0;
        const int code = open_file(path, mode, file);
        if (code != NC_NOERR &&
            (errno == ENOLCK || errno == EOPNOTSUPP || errno == KERNEL_ENOTSUPP))
            return ENOLCK;
        if (code == NC_NOERR || errno != EWOULDBLOCK || tries == MOST_TRIES)
            return code;
        usleep(PAUSE_MICROSECONDS);
    }
}

const char *pd_netcdf_explain(int code)
{
    return code == ENOLCK ? "HDF5 cannot lock files on this disk; set HDF5_USE_FILE_LOCKING=FALSE"
                          : nc_strerror(code);
}

static int open_by(opener *open_file, const char *path, int mode, int *file)
{
    char folder[PATH_MAX];
    if (!realpath(pd_path_beside(path, ".").text, folder))
        return errno;
    if (!strchr(folder, '\\'))
        return open_or_blame_locks(open_file, pd_path_join(folder, basename(path)).text, mode,
                                   file);

    /* A folder with a backslash, such as /home/DOMAIN\user, is reached through a descriptor. */
    const int handle = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (handle < 0)
        return errno;
    snprintf(folder, sizeof folder, "/proc/self/fd/%d", handle);
    const int code =
        open_or_blame_locks(open_file, pd_path_join(folder, basename(path)).text, mode, file);
    close(handle);
    return code;
}

int pd_netcdf_open(const char *path, int mode, int *file)
{
    return open_by(nc_open, path, mode, file);
}

int pd_netcdf_create(const char *path, int mode, int *file)
{
    return open_by(nc_create, path, mode, file);
}
