/* The result of a flip or escape map for a shorter time, whose members that ended need no second
 * run. */
#ifndef PD_STORE_EARLIER_H
#define PD_STORE_EARLIER_H

#include "store/stamp.h"

/* Starts as {0}, and must not move. */
typedef struct {
    const pd_study *study; /* NULL if there is nothing to take */
    pd_result result;
    size_t count;
    struct {
        pd_variable *variable;
        size_t at; /* in a row */
    } columns[16];
} pd_earlier;

/* Takes nothing from a result that cannot be read, or whose numerics are not those of `stamp`. */
void pd_earlier_open(pd_earlier *earlier, const pd_study *study, const char *folder,
                     const pd_stamp *stamp);
void pd_earlier_close(pd_earlier *earlier);

/* Fills in, for any pass, the rows of those among `count` members that had ended. */
pd_status pd_earlier_fill(pd_earlier *earlier, uint64_t first, size_t count, double *rows,
                          pd_error *error);

#endif
