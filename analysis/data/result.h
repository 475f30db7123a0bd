/* An open result.nc, as docs/results.md describes it.
 *
 * Values are read on demand, a block at a time, so a result may be far larger than memory. */
#ifndef PD_ANALYSIS_RESULT_H
#define PD_ANALYSIS_RESULT_H

#include "base/arena.h"
#include "base/files.h"

enum { PD_RESULT_MAX_AXES = 4, PD_RESULT_MAX_RANK = 8, PD_BLOCK_LENGTH = 1 << 14 };

#define PD_INITIAL_PREFIX "initial_"

/* The codes of the variable `status`. */
typedef enum {
    PD_FATE_OK,
    PD_FATE_TIME_REACHED,
    PD_FATE_CANNOT_FLIP,
    PD_FATE_NO_INITIAL_STATE,
    PD_FATE_FAILED,
    PD_FATE_COUNT
} pd_fate;

typedef struct pd_result pd_result;

/* A text is empty where the file has none, and always valid UTF-8. */
typedef struct {
    const char *name, *long_name, *units, *scale;
    size_t count; /* of values */
    bool holds_text;
    size_t code_count;
    const char **code_names; /* by code */

    pd_result *result;
    int id, rank;
    int dimensions[PD_RESULT_MAX_RANK];
    const char *dimension_names[PD_RESULT_MAX_RANK];
    size_t lengths[PD_RESULT_MAX_RANK];
    /* Two, so that a row that straddles blocks does not evict what the next row needs. */
    struct {
        size_t first, count;
        double *values;
    } blocks[2];
} pd_variable;

/* Members are numbered in the file's order: within a cell, then along the first axis, and so on. */
struct pd_result {
    const char *study, *study_type, *model_name, *coordinates, *fixed_values, *counted_arms;
    const char *time_unit, *precision, *method, *identity;
    double time_limit, order, tolerance, given_step; /* NaN where the file has none */

    size_t variable_count, axis_count;
    pd_variable *variables;
    pd_variable *axes[PD_RESULT_MAX_AXES]; /* first axis first */
    pd_variable *status;
    pd_variable *time; /* NULL unless there are samples */
    bool has_member_dimension;
    size_t cell_count, members_per_cell, member_count; /* none is 0 */

    pd_path path;
    int file;
    bool is_writable;
    int problem; /* NetCDF's code for the first thing that went wrong */
    pd_arena arena;
};

/* Opens FOLDER/result.nc. `result` must not move, and is to be closed even after a failure. */
pd_status pd_result_open(pd_result *result, const char *folder, pd_error *error);
/* Likewise, but opens the file at `path`, for what addition.h does. */
pd_status pd_result_open_to_add(pd_result *result, const char *path, pd_error *error);
/* After this, pd_result_check still tells whether all was written. */
void pd_result_close(pd_result *result);

/* Keeps the first of NetCDF's complaints, and tells whether the call went well. */
bool pd_result_note(pd_result *result, int code);

/* Zeroed room that lives as long as the result. After a NULL, pd_result_check fails. */
void *pd_result_take(pd_result *result, size_t count, size_t size);
/* Splits `text` at its spaces. The words live as long as the result. */
const char **pd_result_words(pd_result *result, const char *text, size_t *count);

/* Attributes of the whole file. Where it has none, a text is empty and a number is NaN. */
const char *pd_result_text(pd_result *result, const char *name);
double pd_result_number(const pd_result *result, const char *name);

typedef enum { PD_PER_MEMBER, PD_CODE_PER_MEMBER, PD_PER_SAMPLE } pd_shape;

/* NULL if there is no such variable. */
pd_variable *pd_result_find(const pd_result *result, const char *name);
/* Refuses a result that lacks the variable, or has it in another shape. */
pd_status pd_result_require(const pd_result *result, const char *name, pd_shape shape,
                            pd_variable **variable, pd_error *error);
/* Refuses a result that lacks the variable, has no values in it, or has it over other `dimensions`.
 * In these, such as "integrator * time", the star stands for all of the ensemble's. */
pd_status pd_result_require_over(const pd_result *result, const char *name, const char *dimensions,
                                 pd_variable **variable, pd_error *error);
/* Refuses the result for lack of a sound `what`, such as "attribute", of that name. */
pd_status pd_result_refuse(const pd_result *result, const char *what, const char *name,
                           pd_error *error);
/* Whether it is the `initial_NAME` of a quantity that a random or list ensemble varies. */
bool pd_variable_is_initial(const pd_variable *variable);
/* Of an axis, or of such a variable: the varied quantity's own name, without any `initial_`. */
const char *pd_varied_name(const pd_variable *variable);

/* A value that cannot be read is NaN, and makes this fail from then on: call it before anything
 * that was made from values is handed on. */
pd_status pd_result_check(const pd_result *result, pd_error *error);

/* All the values of a short variable, of numbers or of strings. They live as long as the result.
 * After a NULL, pd_result_check fails. */
double *pd_variable_values(pd_variable *variable);
const char **pd_variable_texts(pd_variable *variable);

/* How many of the `count` values from `first` on are that code. */
size_t pd_count_code(pd_variable *codes, size_t first, size_t count, size_t code);
/* How many members have that fate. */
size_t pd_count_fate(const pd_result *result, pd_fate fate);
/* How many had an initial state. */
size_t pd_count_started(const pd_result *result);

/* How many values a member has, before the NaNs that fill the rest of its room. */
size_t pd_count_samples(pd_variable *variable, size_t member);

/* The slow path of pd_value. */
double pd_value_fetch(pd_variable *variable, size_t index);

/* `index` counts through all dimensions, the last fastest. Nearby indices are cheap. */
static inline double pd_value(pd_variable *variable, size_t index)
{
    const size_t slot = index / PD_BLOCK_LENGTH % 2;
    const size_t offset = index - variable->blocks[slot].first;
    return offset < variable->blocks[slot].count ? variable->blocks[slot].values[offset]
                                                 : pd_value_fetch(variable, index);
}

/* The value as a code, or `code_count` if it is none that the variable names. */
static inline size_t pd_code(pd_variable *variable, size_t index)
{
    const double code = pd_value(variable, index);
    return code >= 0 && code < (double)variable->code_count ? (size_t)code : variable->code_count;
}

/* A status that this release does not know counts as a failure. */
static inline pd_fate pd_member_fate(const pd_result *result, size_t member)
{
    const double code = pd_value(result->status, member);
    return code >= 0 && code < PD_FATE_FAILED ? (pd_fate)code : PD_FATE_FAILED;
}

#endif
