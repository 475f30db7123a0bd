/* New variables in a result that was opened with pd_result_open_to_add. They can be read only once
 * it is opened again. A failure sticks, and pd_result_check reports it. */
#ifndef PD_ANALYSIS_ADDITION_H
#define PD_ANALYSIS_ADDITION_H

#include "analysis/data/result.h"

typedef struct {
    const char *name, *long_name;
    int rank;
    const int *dimensions;
    /* For a variable of the codes 0, 1, ...: their names, separated by spaces. */
    const char *meanings;
} pd_addition;

pd_variable pd_result_add(pd_result *result, pd_addition addition);
/* Adds a dimension with a variable of the same name, and returns the dimension. */
int pd_result_add_coordinate(pd_result *result, const char *name, const char *long_name,
                             const double *values, size_t count);

/* `first` counts through all dimensions, the last fastest. */
void pd_variable_write(const pd_variable *variable, size_t first, size_t count,
                       const double *values);

#endif
