/* Decides who may use the explorer, and how often.
 *
 * Other users of the machine can reach the loopback address, so each request needs a secret token.
 * Other sites can make a browser send requests, so its Host and Origin must be the explorer's own.
 */
#ifndef PD_EXPLORER_GUARD_H
#define PD_EXPLORER_GUARD_H

#include <pthread.h>

#include "base/error.h"

enum { PD_TOKEN_LENGTH = 32 };

typedef struct {
    char token[PD_TOKEN_LENGTH + 1];
    pthread_mutex_t lock;
    double allowance, counted_at; /* the requests that may come at once, and when that was so */
} pd_guard;

pd_status pd_guard_init(pd_guard *guard, pd_error *error);

/* Whether the headers, of which `origin` may be NULL, name the loopback address. The port may be
 * any, since a tunnel has its own. */
bool pd_is_local_request(const char *host, const char *origin);
/* What follows "/TOKEN" in the path; NULL if it does not start so. */
const char *pd_path_after_token(const pd_guard *guard, const char *path);
/* Counts a request. False if there are too many. */
bool pd_is_within_rate(pd_guard *guard);

#endif
