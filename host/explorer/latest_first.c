#include "explorer/latest_first.h"

struct pd_lock_waiter {
    LIST_ENTRY(pd_lock_waiter) by_age;
};

bool pd_latest_first_acquire(pd_latest_first_lock *lock, bool (*is_wanted)(void *context),
                             void *context)
{
    struct pd_lock_waiter self;
    pthread_mutex_lock(&lock->mutex);
    LIST_INSERT_HEAD(&lock->waiters, &self, by_age);
    pthread_cond_broadcast(&lock->has_changed); /* so that the requests which this replaces leave */
    bool waits = is_wanted(context);
    while (waits && (lock->is_held || LIST_FIRST(&lock->waiters) != &self)) {
        pthread_cond_wait(&lock->has_changed, &lock->mutex);
        waits = is_wanted(context);
    }
    LIST_REMOVE(&self, by_age);
    lock->is_held |= waits;
    pthread_cond_broadcast(&lock->has_changed);
    pthread_mutex_unlock(&lock->mutex);
    return waits;
}

void pd_latest_first_release(pd_latest_first_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    lock->is_held = false;
    pthread_cond_broadcast(&lock->has_changed);
    pthread_mutex_unlock(&lock->mutex);
}
