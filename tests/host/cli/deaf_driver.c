/* An OpenCL driver without devices that, like PoCL's LLVM, installs its own signal handler when it
 * is loaded. The process then gets that signal. */
#include <signal.h>
#include <unistd.h>

static void swallow(int number)
{
    (void)number;
}

__attribute__((constructor)) static void load(void)
{
    signal(SIGUSR1, swallow);
    kill(getpid(), SIGUSR1);
    usleep(500000);
}
