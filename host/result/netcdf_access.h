/* What reading and writing NetCDF files share. */
#ifndef PD_RESULT_NETCDF_ACCESS_H
#define PD_RESULT_NETCDF_ACCESS_H

#include <hdf5.h>
#include <netcdf.h>

#include "base/global_lock.h"
#include "result/result.h"

/* By pd_value_type. */
static const nc_type pd_netcdf_types[] = {NC_DOUBLE, NC_SHORT, NC_BYTE, NC_INT, NC_STRING};

/* Every use of NetCDF lies within this, since it serves one thread at a time. This also silences
 * HDF5, which otherwise prints its errors on any thread but the one that first used NetCDF. The
 * statement must not return. */
#define PD_WITH_NETCDF(statement)           \
    do {                                    \
        pd_lock_globally(PD_NETCDF_LOCK);   \
        nc_initialize();                    \
        H5E_BEGIN_TRY                       \
        statement;                          \
        H5E_END_TRY                         \
        pd_unlock_globally(PD_NETCDF_LOCK); \
    } while (0)

/* Whether the variable is long enough to be read and written directly, and not through NetCDF. */
static inline bool pd_is_long(const pd_variable *variable)
{
    return variable->type != PD_AS_TEXT && variable->count > 8192;
}

/* Sets the `offset` of each long variable that the file at `path` holds in one piece and in this
 * machine's byte order, and makes `file` its file. Only HDF5, on which NetCDF-4 rests, can tell. */
void pd_locate_values(pd_result *result, const char *path, int file);

/* As nc_open and nc_create, for a path whose last component is plain. NetCDF itself drops leading
 * spaces, takes "c:/" for a drive and "://" for a URL, and turns backslashes into slashes. */
int pd_netcdf_open(const char *path, int mode, int *file);
int pd_netcdf_create(const char *path, int mode, int *file);
/* As nc_strerror, for a status of those two. */
const char *pd_netcdf_explain(int code);

#endif
