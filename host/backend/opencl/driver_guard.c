#include "backend/opencl/driver_guard.h"

#include <pthread.h>
#include <signal.h>

#include "base/large_stack.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t saved_mask;
static struct sigaction saved_actions[NSIG];
static size_t saved_stack_bytes;

/* Of new threads. 0 if the system does not tell. */
static size_t default_stack_bytes(void)
{
    pthread_attr_t attributes;
    size_t bytes = 0;
    if (pthread_getattr_default_np(&attributes) != 0)
        return 0;
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

/* If this fails, most kernels still fit. */
static void set_default_stack_bytes(size_t bytes)
{
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes) != 0)
        return;
    if (pthread_attr_setstacksize(&attributes, bytes) == 0)
        (void)pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

void pd_driver_guard_begin(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < PD_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);

    pthread_mutex_lock(&lock);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved_mask);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &saved_actions[number]);
    saved_stack_bytes = default_stack_bytes();
    if (saved_stack_bytes < PD_LARGE_STACK_BYTES)
        set_default_stack_bytes(PD_LARGE_STACK_BYTES);
}

void pd_driver_guard_end(void)
{
    struct sigaction now;
    set_default_stack_bytes(saved_stack_bytes);
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &now) == 0 &&
            now.sa_handler != saved_actions[number].sa_handler)
            sigaction(number, &saved_actions[number], NULL);
    pthread_sigmask(SIG_SETMASK, &saved_mask, NULL);
    pthread_mutex_unlock(&lock);
}
