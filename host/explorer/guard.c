#include "explorer/guard.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

#include "base/clock.h"

enum { REQUESTS_PER_SECOND = 100, REQUESTS_AT_ONCE = 200 };

pd_status pd_guard_init(pd_guard *guard, pd_error *error)
{
    unsigned char bytes[PD_TOKEN_LENGTH / 2];
    *guard = (pd_guard){.lock = PTHREAD_MUTEX_INITIALIZER, REQUESTS_AT_ONCE, pd_seconds()};
    if (getentropy(bytes, sizeof bytes) != 0)
        return pd_fail(error, PD_FAILED, "cannot draw a random token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(guard->token + 2 * i, 3, "%02x", bytes[i]);
    return PD_OK;
}

static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < PD_COUNT(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

bool pd_is_local_request(const char *host, const char *origin)
{
    static const char scheme[] = "http://";
    return host && is_loopback(host) &&
           (!origin || (strncmp(origin, scheme, strlen(scheme)) == 0 &&
                        strcasecmp(origin + strlen(scheme), host) == 0));
}

/* The time of the comparison does not tell how much of a guess is right. */
const char *pd_path_after_token(const pd_guard *guard, const char *path)
{
    if (path[0] != '/' || strcspn(path + 1, "/") != PD_TOKEN_LENGTH)
        return NULL;
    int difference = 0;
    for (size_t i = 0; i < PD_TOKEN_LENGTH; i++)
        difference |= path[1 + i] ^ guard->token[i];
    return difference == 0 ? path + 1 + PD_TOKEN_LENGTH : NULL;
}

bool pd_is_within_rate(pd_guard *guard)
{
    pthread_mutex_lock(&guard->lock);
    const double now = pd_seconds();
    guard->allowance =
        fmin(guard->allowance + REQUESTS_PER_SECOND * (now - guard->counted_at), REQUESTS_AT_ONCE);
    guard->counted_at = now;
    const bool is_within = guard->allowance >= 1;
    guard->allowance -= is_within;
    pthread_mutex_unlock(&guard->lock);
    return is_within;
}
