#include "analysis/data/addition.h"

#include <math.h>
#include <netcdf.h>
#include <string.h>

#include "analysis/data/box.h"

static void put_text(const pd_variable *variable, const char *name, const char *text)
{
    pd_result *result = variable->result;
    pd_result_note(result, nc_put_att_text(result->file, variable->id, name, strlen(text), text));
}

static void put_meanings(const pd_variable *variable, const char *meanings)
{
    pd_result *result = variable->result;
    size_t count = 0;
    pd_result_words(result, meanings, &count);
    int *codes = pd_result_take(result, count, sizeof *codes);
    if (!codes)
        return;
    for (size_t i = 0; i < count; i++)
        codes[i] = (int)i;
    pd_result_note(
        result, nc_put_att_int(result->file, variable->id, "flag_values", NC_BYTE, count, codes));
    put_text(variable, "flag_meanings", meanings);
}

pd_variable pd_result_add(pd_result *result, pd_addition addition)
{
    pd_variable added = {.name = addition.name, .result = result, .rank = addition.rank};
    for (int i = 0; i < addition.rank; i++)
        pd_result_note(result,
                       nc_inq_dimlen(result->file, addition.dimensions[i], &added.lengths[i]));
    pd_result_note(result,
                   nc_def_var(result->file, addition.name, addition.meanings ? NC_BYTE : NC_DOUBLE,
                              addition.rank, addition.dimensions, &added.id));
    put_text(&added, "long_name", addition.long_name);
    if (addition.meanings)
        put_meanings(&added, addition.meanings);
    return added;
}

int pd_result_add_coordinate(pd_result *result, const char *name, const char *long_name,
                             const double *values, size_t count)
{
    int dimension = 0;
    pd_result_note(result, nc_def_dim(result->file, name, count, &dimension));
    const pd_variable added =
        pd_result_add(result, (pd_addition){name, long_name, 1, &dimension, NULL});
    pd_variable_write(&added, 0, count, values);
    return dimension;
}

void pd_variable_write(const pd_variable *variable, size_t first, size_t count,
                       const double *values)
{
    enum { BATCH = 512 };
    pd_result *result = variable->result;
    for (size_t done = 0; done < count && !result->problem;) {
        const pd_value_box box =
            pd_next_box(variable, first + done, count - done < BATCH ? count - done : BATCH);
        /* Machines differ in the bits of a NaN. Results do not. */
        double batch[BATCH];
        for (size_t i = 0; i < box.size; i++, done++)
            batch[i] = isnan(values[done]) ? NAN : values[done];
        pd_result_note(
            result, nc_put_vara_double(result->file, variable->id, box.corner, box.sides, batch));
    }
}
