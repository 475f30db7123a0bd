/* A lock that goes to the thread that asked last, so that the latest view is served first. */
#ifndef PD_EXPLORER_LATEST_FIRST_H
#define PD_EXPLORER_LATEST_FIRST_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t has_changed;
    bool is_held;
    LIST_HEAD(, pd_lock_waiter) waiters; /* the latest first */
} pd_latest_first_lock;

#define PD_LATEST_FIRST_LOCK                                         \
    {                                                                \
        .mutex = PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER \
    }

/* Whenever another thread comes or goes, a waiting thread asks `is_wanted`. If that is false, it
 * gives up and returns false. */
bool pd_latest_first_acquire(pd_latest_first_lock *lock, bool (*is_wanted)(void *context),
                             void *context);
void pd_latest_first_release(pd_latest_first_lock *lock);

#endif
