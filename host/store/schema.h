/* The dimensions, variables and attributes of result.nc, as docs/results.md describes them. */
#ifndef PD_STORE_SCHEMA_H
#define PD_STORE_SCHEMA_H

#include "store/row.h"

enum { PD_FORMAT_VERSION = 1 };

typedef enum { PD_FROM_ROW, PD_FROM_SAMPLES, PD_FROM_ENSEMBLE } pd_column_source;

/* A variable over the ensemble. */
typedef struct {
    int id;
    pd_column_source source;
    size_t index; /* in the row, in a sample, or among the varied quantities */
} pd_column;

typedef struct {
    const pd_study *study;
    int file;
    int problem; /* NetCDF's code for the first thing that went wrong */

    int rank; /* of the ensemble; the dimension of the samples, if any, comes next */
    int dimensions[PD_MAX_AXES + 2];
    size_t lengths[PD_MAX_AXES + 2];
    int axis_ids[PD_MAX_AXES], time_id;
    size_t column_count;
    pd_column columns[PD_ROW_HEAD + PD_MAX_PARAMETERS + 6 * PD_MAX_COORDINATES + 8];
} pd_schema;

static inline void pd_schema_note(pd_schema *schema, int code)
{
    if (!schema->problem)
        schema->problem = code;
}

/* Defines everything in the open file, given `study` and `file`. */
void pd_schema_define(pd_schema *schema);

/* About the size of the file. */
double pd_result_bytes(const pd_study *study);

#endif
