#include "signals.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/leftovers.h"
#include "status_line.h"

/* Programs such as timeout signal both a process and its group, so one SIGINT may arrive twice. A
 * repeat within this time does not count as a second interrupt. */
#define REPEAT_SECONDS 1.0

enum { BRIEF_SECONDS = 2, NANOSECONDS_BETWEEN_POLLS = 20000000 };

static _Atomic enum { NOT_DEFERRED, DEFERRED_BRIEFLY, DEFERRED } deferral;
static atomic_bool has_arrived;
static const int numbers[] = {SIGINT, SIGTERM, SIGUSR1};
static sigset_t watched;
static pthread_t watcher;
static const char *last_advice;

/* For threads that a library started before main, which do not block the signals. */
static void forward(int number)
{
    pthread_kill(watcher, number);
}

/* Waits a moment for a signal, and tells whether a second interrupt came. */
static bool is_interrupted_again(double *first_interrupt)
{
    if (sigtimedwait(&watched, NULL, &(struct timespec){0, NANOSECONDS_BETWEEN_POLLS}) != SIGINT)
        return false;
    *first_interrupt = fmin(*first_interrupt, pd_seconds());
    return pd_seconds() > *first_interrupt + REPEAT_SECONDS;
}

/* Ends the process after a signal. Every thread blocks the signals and this one takes them, so a
 * handler that MPI or an OpenCL driver installs never gets one. */
static void *watch(void *unused)
{
    (void)unused;
    int number = 0;
    sigwait(&watched, &number);
    has_arrived = true;
    double first_interrupt = number == SIGINT ? pd_seconds() : INFINITY;
    double deadline = deferral == NOT_DEFERRED ? 0 : pd_seconds() + BRIEF_SECONDS;
    while (deferral == DEFERRED || pd_seconds() < deadline) {
        if (deferral == DEFERRED)
            deadline = pd_seconds() + BRIEF_SECONDS;
        if (is_interrupted_again(&first_interrupt))
            break;
    }
    pd_leftovers_abandon();
    alarm(BRIEF_SECONDS); /* in case standard error is a pipe that nobody reads */
    status_line_end();
    status_line_print("stopped%s%s", last_advice ? "; " : "", last_advice ? last_advice : "");
    _exit(PD_STOPPED);
}

pd_status signals_start(const char *advice, pd_error *error)
{
    last_advice = advice;
    sigemptyset(&watched);
    for (size_t i = 0; i < PD_COUNT(numbers); i++)
        sigaddset(&watched, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &watched, NULL);
    const int problem = pthread_create(&watcher, NULL, watch, NULL);
    if (problem)
        return pd_fail(error, PD_FAILED, "cannot start a thread: %s", strerror(problem));
    pthread_detach(watcher);
    const struct sigaction action = {.sa_handler = forward, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < PD_COUNT(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a write past the size limit then fails with a message */
    return PD_OK;
}

void signals_defer(bool deferred)
{
    deferral = deferred ? DEFERRED : NOT_DEFERRED;
}

void signals_defer_briefly(void)
{
    deferral = DEFERRED_BRIEFLY;
}

bool signals_received(void)
{
    return has_arrived;
}
