/* A result: named arrays over named dimensions, with attributes, as docs/results.md describes them.
 *
 * Its description is always in memory. Its values are there too, or else in a file (netcdf.h), from
 * which they are read on demand, so that a result may be far larger than memory. */
#ifndef PD_RESULT_RESULT_H
#define PD_RESULT_RESULT_H

#include <stdatomic.h>

#include "base/files.h"
#include "base/parallel.h"
#include "kernels/status.h"

enum { PD_RESULT_FORMAT = 1, PD_RESULT_MAX_AXES = 4, PD_RESULT_MAX_RANK = 8 };
enum { PD_CACHED_VALUES = 1 << 14 };

#define PD_INITIAL_PREFIX "initial_"
/* The variable of pd_stepping codes. It takes the second name, which no model can declare, if the
 * model has the first. */
#define PD_STEPPING_NAME "stepping"
#define PD_OTHER_STEPPING_NAME "stepping-code"

static inline size_t pd_value_bytes(pd_value_type type)
{
    static const size_t bytes[] = {8, 2, 1, 4, sizeof(const char *)};
    return bytes[type];
}

typedef struct pd_result pd_result;

typedef struct {
    const char *name;
    size_t length;
} pd_dimension;

/* A global attribute: a text, or else numbers. */
typedef struct pd_attribute {
    struct pd_attribute *next;
    const char *name, *text;
    pd_value_type type;
    size_t count;
    const double *numbers;
} pd_attribute;

/* Recently read values of a variable in a file. There are two blocks, so that a row that straddles
 * them does not evict what the next row needs. */
typedef struct {
    struct {
        size_t first, count;
        double values[PD_CACHED_VALUES];
    } blocks[2];
} pd_value_cache;

/* A named array. Its texts are valid UTF-8, and empty where it has none. */
typedef struct {
    const char *name, *long_name, *units, *scale;
    pd_value_type type;
    size_t code_count;
    const char *const *code_names; /* by code */
    int rank;
    int dimensions[PD_RESULT_MAX_RANK];
    bool is_temporary; /* it serves the statistics, and is not stored */

    /* pd_result_add fills in the rest. */
    pd_result *result;
    size_t count; /* of values */
    const char *dimension_names[PD_RESULT_MAX_RANK];
    size_t lengths[PD_RESULT_MAX_RANK];

    /* The values are in `memory`; or else contiguous in `file`, from `offset` on; or else only
     * NetCDF can read them. */
    void *memory;
    uint64_t offset;
    int file;                       /* or -1 */
    int id;                         /* NetCDF's, or -1 */
    pd_value_cache **caches;        /* by thread */
    struct pd_checksums *checksums; /* or NULL */
} pd_variable;

/* The operations of a result that is kept in a file. */
typedef struct {
    void (*place)(pd_result *result); /* gives the large variables their `file` and `offset` */
    /* Reads numbers in the variable's own type. */
    void (*read)(const pd_variable *variable, size_t first, size_t count, void *values);
    const char **(*read_texts)(pd_variable *variable);
    void (*close)(pd_result *result);
} pd_result_file;

/* Members are numbered in the file's order: within a cell, then along the first axis, and so on. */
struct pd_result {
    pd_attribute *attributes;
    size_t dimension_count, variable_count, room; /* `room` is the capacity of both arrays */
    pd_dimension *dimensions;
    pd_variable *variables;

    /* What pd_result_interpret finds in the attributes and variables. */
    const char *study, *study_type, *model_name, *coordinates, *fixed_values, *counted_arms;
    const char *time_unit, *precision, *method, *identity;
    double time_limit, order, tolerance, given_step; /* NaN where there is none */
    size_t axis_count;
    pd_variable *axes[PD_RESULT_MAX_AXES]; /* first axis first */
    pd_variable *status;
    pd_variable *time;                                 /* NULL unless there are samples */
    size_t cell_count, members_per_cell, member_count; /* each at least 1 */
    bool has_member_dimension;
    bool is_partial; /* of an unfinished run, so that members may be PD_STATUS_UNFINISHED */

    bool is_new;
    pd_path path;                /* for messages */
    char damaged_part[300];      /* the problem, if that is a checksum that failed */
    const char *_Atomic problem; /* the first thing that went wrong, or NULL */
    const pd_result_file *file;
    void *file_state;
    pthread_mutex_t lock; /* for the arena, and for the file where that needs it */
    pd_arena arena;
};

/* ---- Making one. A failure sticks, and pd_result_check reports it. ---- */

/* An empty result in memory, with `room` for so many variables and as many dimensions. It must not
 * move, and is to be closed. */
void pd_result_init(pd_result *result, size_t room);
/* After this, pd_result_check still tells whether all went well. */
void pd_result_close(pd_result *result);
/* Closes only its file. What is in memory stays. */
void pd_result_close_file(pd_result *result);

/* These copy what they are given. An attribute replaces any of the same name. */
void pd_result_set_text(pd_result *result, const char *name, const char *text);
void pd_result_set_numbers(pd_result *result, const char *name, pd_value_type type,
                           const double *numbers, size_t count);
int pd_result_add_dimension(pd_result *result, const char *name, size_t length);
/* Adds a variable, of which only the fields up to `is_temporary` are read. Returns NULL after a
 * failure, which the functions that write values accept. */
pd_variable *pd_result_add(pd_result *result, pd_variable variable);
/* Adds a dimension with a variable of the same name, and returns the dimension. */
int pd_result_add_coordinate(pd_result *result, const char *name, const char *long_name,
                             const double *values, size_t count);

/* Allocates memory or room in the file for the variables that have none yet. */
void pd_result_allocate_values(pd_result *result);
/* Removes the temporary variables. Pointers to the others are then invalid, until
 * pd_result_interpret. */
void pd_result_drop_temporaries(pd_result *result);

/* Fills in the part that describes the study, and refuses a result that lacks it. */
pd_status pd_result_interpret(pd_result *result, pd_error *error);

/* ---- Looking things up ---- */

/* Records `problem`, a text that outlives the result, unless one is recorded already. Returns true
 * if it is NULL. */
bool pd_result_set_problem(pd_result *result, const char *problem);
extern const char pd_no_memory[];
/* Records the problem that the `what`, such as "variable", of that name fails its checksum. */
void pd_result_note_damage(pd_result *result, const char *what, const char *name);
/* Reports the recorded problem. A value that cannot be read or fails its checksum is NaN, and
 * records one, so call this before handing on anything that was made from values. */
pd_status pd_result_check(const pd_result *result, pd_error *error);
/* Values are verified when they are first read. These verify them at once: all of a variable's, and
 * all of the result's. The second then checks the result. */
void pd_variable_verify(pd_variable *variable);
pd_status pd_result_verify(pd_result *result, pd_error *error);

/* Zeroed memory that lives as long as the result. After a NULL, pd_result_check fails. */
void *pd_result_alloc(pd_result *result, size_t count, size_t size);
/* Likewise a copy of the text, made valid UTF-8. It is empty after a failure. */
const char *pd_result_copy_text(pd_result *result, const char *text);
/* Splits `text` at its spaces. The words live as long as the result. */
const char **pd_result_words(pd_result *result, const char *text, size_t *count);

/* If there is no such name, these return NULL, or -1 for a dimension. */
const pd_attribute *pd_result_attribute(const pd_result *result, const char *name);
int pd_result_find_dimension(const pd_result *result, const char *name);
pd_variable *pd_result_find(const pd_result *result, const char *name);
/* Where there is no such attribute, a text is empty and a number is NaN. */
const char *pd_result_text(const pd_result *result, const char *name);
double pd_result_number(const pd_result *result, const char *name);

/* Whether the study's `keep` left that variable out. */
bool pd_result_omits(const pd_result *result, const char *name);
/* pd_result_require and pd_result_require_over return this for an omitted variable, and leave it
 * NULL. A caller that can do without the variable passes the status through pd_if_kept. */
#define PD_NOT_KEPT ((pd_status)3)

static inline pd_status pd_if_kept(pd_status status)
{
    return status == PD_NOT_KEPT ? PD_OK : status;
}

typedef enum { PD_PER_MEMBER, PD_CODE_PER_MEMBER, PD_PER_SAMPLE } pd_shape;

/* Refuses a result that lacks the variable, or has it in another shape. */
pd_status pd_result_require(const pd_result *result, const char *name, pd_shape shape,
                            pd_variable **variable, pd_error *error);
/* Refuses a result that lacks the variable, has no values in it, or has it over other `dimensions`.
 * In these, such as "integrator * time", the star stands for all of the ensemble's. */
pd_status pd_result_require_over(const pd_result *result, const char *name, const char *dimensions,
                                 pd_variable **variable, pd_error *error);
/* Refuses the result because it has no valid `what`, such as "attribute", of that name. */
pd_status pd_result_refuse(const pd_result *result, const char *what, const char *name,
                           pd_error *error);
/* Whether it is the `initial_NAME` of a quantity that a random or list ensemble varies. */
bool pd_variable_is_initial(const pd_variable *variable);
/* Of an axis, or of such a variable: the varied quantity's own name, without any `initial_`. */
const char *pd_varied_name(const pd_variable *variable);

/* ---- Values. An index counts through all dimensions, the last fastest. ---- */

/* Stores values of the variable's own type, with no NaN but the standard one. Once its values are
 * allocated, any threads may store different ones at once. */
void pd_variable_store(pd_variable *variable, size_t first, size_t count, const void *values);
/* Likewise from doubles, and allocates the values if need be. */
void pd_variable_write(pd_variable *variable, size_t first, size_t count, const double *values);
/* Turns so many doubles, `stride` apart, into what pd_variable_store takes. */
void pd_convert_values(pd_value_type type, const double *from, size_t stride, size_t count,
                       void *to);

/* Reads without a cache, and so suits thousands of values at a time. Any threads may call it at
 * once. */
void pd_variable_read(const pd_variable *variable, size_t first, size_t count, double *values);

/* These read through a cache, and so suit any number of values. They serve one thread, or the
 * threads of its pd_parallel_for. */
void pd_values(pd_variable *variable, size_t first, size_t count, double *values);
double pd_value_fetch(pd_variable *variable, size_t index); /* the slow path of pd_value */

static inline double pd_value(pd_variable *variable, size_t index)
{
    const pd_value_cache *cache = variable->caches[pd_thread_number];
    const size_t slot = index / PD_CACHED_VALUES % 2;
    return cache && index - cache->blocks[slot].first < cache->blocks[slot].count
               ? cache->blocks[slot].values[index - cache->blocks[slot].first]
               : pd_value_fetch(variable, index);
}

/* All the values of a short variable, of numbers or of strings. They live as long as the result.
 * After a NULL, pd_result_check fails. */
double *pd_variable_values(pd_variable *variable);
const char **pd_variable_texts(pd_variable *variable);

/* How many values a member has, before the NaNs that fill the rest of its room. */
size_t pd_count_samples(pd_variable *variable, size_t member);

/* The value as a code, or `code_count` if it is none that the variable names. */
static inline size_t pd_code_of(const pd_variable *variable, double value)
{
    return value >= 0 && value < (double)variable->code_count ? (size_t)(int)value
                                                              : variable->code_count;
}

static inline size_t pd_code(pd_variable *variable, size_t index)
{
    return pd_code_of(variable, pd_value(variable, index));
}

/* A status that this release does not know counts as a failure. */
static inline pd_member_status pd_status_of_code(double status)
{
    return status >= 0 && status < PD_STATUS_COUNT ? (pd_member_status)(int)status
                                                   : PD_STATUS_FAILED;
}

static inline pd_member_status pd_status_of_member(const pd_result *result, size_t member)
{
    return pd_status_of_code(pd_value(result->status, member));
}

#endif
