#include "base/global_lock.h"

#include <pthread.h>

static pthread_mutex_t mutexes[PD_GLOBAL_LOCKS];
/* A recursive mutex would not do: it knows its owner by an id, which changes in a fork's child. */
static _Thread_local unsigned depths[PD_GLOBAL_LOCKS];

static void take(pd_global_lock lock)
{
    if (depths[lock]++ == 0)
        pthread_mutex_lock(&mutexes[lock]);
}

static void take_all(void)
{
    for (pd_global_lock lock = 0; lock < PD_GLOBAL_LOCKS; lock++)
        take(lock);
}

static void release_all(void)
{
    for (pd_global_lock lock = 0; lock < PD_GLOBAL_LOCKS; lock++)
        pd_unlock_globally(lock);
}

static void initialise(void)
{
    for (pd_global_lock lock = 0; lock < PD_GLOBAL_LOCKS; lock++)
        pthread_mutex_init(&mutexes[lock], NULL);
    pthread_atfork(take_all, release_all, release_all);
}

void pd_lock_globally(pd_global_lock lock)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise);
    take(lock);
}

void pd_unlock_globally(pd_global_lock lock)
{
    if (--depths[lock] == 0)
        pthread_mutex_unlock(&mutexes[lock]);
}
