/* The arguments of a request. They are all lists of numbers, so that a request can neither name a
 * file nor change a formula. */
#ifndef PD_EXPLORER_QUERY_H
#define PD_EXPLORER_QUERY_H

#include "base/error.h"

typedef struct {
    const char *(*find)(void *context, const char *name); /* NULL if there is no such argument */
    void *context;
} pd_query;

/* An argument such as "1,0.5,2,-3" holds from `least` to `most` groups of `group` finite numbers.
 */
typedef struct {
    const char *name;
    size_t group, least, most;
} pd_argument;

/* `numbers` must have room for the most. `groups` may be NULL. */
pd_status pd_query_numbers(pd_query query, pd_argument argument, double *numbers, size_t *groups,
                           pd_error *error);

/* Refuses a number of the argument `name` unless it is a whole one from `least` to `most`. */
pd_status pd_expect_whole(const char *name, double number, double least, double most,
                          pd_error *error);

#endif
