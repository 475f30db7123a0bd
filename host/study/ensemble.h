/* The members of a study: a grid of cells, each filled with one member, a random sample or a list.
 *
 * Members are numbered within a cell first, then along the first axis, and so on. A member's values
 * are a pure function of its number. */
#ifndef PD_STUDY_ENSEMBLE_H
#define PD_STUDY_ENSEMBLE_H

#include "kernels/starts/sampling.h"
#include "model/model.h"

enum { PD_MAX_AXES = 4 };
#define PD_MAX_MEMBERS (UINT64_C(1) << 36)

/* One quantity that varies. */
typedef struct {
    int quantity;
    pd_location place;
    pd_spacing_rule spread;
    bool logarithmic;
    double from, to; /* or the mean and sigma */
    uint64_t count;
    const double *values; /* if listed: value i is values[i * stride] */
    size_t stride;
    uint64_t stream; /* a hash of its name, which selects its random numbers */
} pd_varied;

/* What each cell of the grid holds: one member, a random sample, or a list of members. */
typedef enum { PD_NO_FILLING, PD_RANDOM_FILLING, PD_LIST_FILLING } pd_filling;

typedef struct {
    pd_varied *varied; /* the grid's axes, then what varies within a cell */
    size_t axis_count, varied_count;
    pd_filling filling;
    /* With `within: shell`, the range of each coordinate, or 0 to 0 if it has none. Otherwise NULL.
     */
    pd_varied *shell;
    uint64_t seed, per_cell, count;
    pd_location place;    /* for messages: the quantity with the most values, or else the study */
    pd_text list_file;    /* the bytes of the list's file, if it has one */
    bool has_list_arrays; /* the list came from the library's caller */
} pd_ensemble;

/* The name of the list file's copy in a run's folder. */
#define PD_LIST_COPY "study.list.csv"

/* Whether the list came from a file or from arrays, and so is not written out in the study. */
static inline bool pd_has_list_copy(const pd_ensemble *ensemble)
{
    return ensemble->list_file.data || ensemble->has_list_arrays;
}

/* Reads `grid`, `random` and `list`. The ensemble lives in the model's arena, except for
 * `list_file`, which the caller frees. */
pd_status pd_ensemble_read(pd_model *model, const pd_entry *root, const char *study_path,
                           const pd_listener *listener, pd_ensemble *ensemble, pd_error *error);
void pd_ensemble_print(const pd_ensemble *ensemble, const pd_model *model, pd_text *text);

/* Gives an ensemble that is only a list `count` other members, whose values lie one member after
 * another. They are not copied. */
void pd_replace_list(pd_ensemble *ensemble, const double *values, size_t count);

pd_distribution pd_distribution_of(const pd_ensemble *ensemble, const pd_varied *varied);
/* The value at position i along an axis, or of member i within its cell. */
double pd_varied_value(const pd_ensemble *ensemble, const pd_varied *varied, uint64_t i);
/* The value of ensemble->varied[which] for a member. */
double pd_member_value(const pd_ensemble *ensemble, size_t which, uint64_t member);

/* Warns of each axis whose neighbouring values are under 100 ulps apart. */
void pd_check_resolution(const pd_ensemble *ensemble, const pd_model *model, bool single,
                         const pd_listener *listener);

/* Whether negating the initial state reverses this axis: true for a coordinate, momentum or rate.
 */
bool pd_is_reflected(const pd_varied *axis, const pd_model *model);

/* The members first, first + direction, and so on. */
typedef struct {
    uint64_t first, count;
    int direction; /* +1 or -1 */
} pd_member_run;

/* The members whose cells mirror those of `member`, `member` + 1, ..., for as long as their numbers
 * are consecutive. Mirroring reverses each axis for which pd_is_reflected holds. */
pd_member_run pd_opposite_members(const pd_ensemble *ensemble, const pd_model *model,
                                  uint64_t member);

#endif
