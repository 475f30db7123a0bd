#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/global_lock.h"
#include "base/leftovers.h"

static bool is_program(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) && access(path, X_OK) == 0;
}

bool pd_find_program(const char *name, pd_path *program)
{
    if (strchr(name, '/')) {
        *program = pd_path_join("", name);
        return is_program(name);
    }
    const char *folders = pd_environment("PATH");
    for (const char *at = folders ? folders : "/usr/bin:/bin"; *at; at += strspn(at, ":")) {
        const size_t length = strcspn(at, ":");
        snprintf(program->text, sizeof program->text, "%.*s/%s", (int)length, at, name);
        if (length > 0 && is_program(program->text))
            return true;
        at += length;
    }
    return false;
}

/* The child would inherit the signals that this thread blocks, and could not be terminated. */
static int spawn_unblocked(pid_t *child, const char *program,
                           const posix_spawn_file_actions_t *files, const char **arguments,
                           char **environment)
{
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    int problem = posix_spawnattr_init(&attributes);
    if (problem)
        return problem;
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    problem = posix_spawn(child, program, files, &attributes, (char **)arguments, environment);
    posix_spawnattr_destroy(&attributes);
    return problem;
}

int pd_spawn(const char **arguments, char **environment, int input, int log, pid_t *child)
{
    /* posix_spawnp may report a missing program only by its child's exit status, as under QEMU. */
    pd_path program;
    if (!pd_find_program(arguments[0], &program))
        return ENOENT;
    posix_spawn_file_actions_t files;
    int problem = posix_spawn_file_actions_init(&files);
    if (problem)
        return problem;
    problem = input < 0
                  ? posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
                  : posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    for (int stream = STDOUT_FILENO; !problem && stream <= STDERR_FILENO; stream++)
        problem = posix_spawn_file_actions_adddup2(&files, log, stream);
    /* The child would inherit a file that HDF5 is writing, and keep it locked. */
    pd_lock_globally(PD_NETCDF_LOCK);
    if (!problem)
        problem = spawn_unblocked(child, program.text, &files, arguments, environment);
    pd_unlock_globally(PD_NETCDF_LOCK);
    if (!problem)
        pd_leftovers_add_child(*child);
    posix_spawn_file_actions_destroy(&files);
    return problem;
}

int pd_wait_for(pid_t child, const atomic_bool *stopping)
{
    int outcome = 0;
    for (pid_t ended = 0; ended == 0 || (ended < 0 && errno == EINTR);) {
        if (stopping && *stopping)
            pd_terminate(child);
        if (stopping)
            usleep(5000);
        ended = waitpid(child, &outcome, stopping ? WNOHANG : 0);
    }
    pd_leftovers_forget_child(child);
    return outcome;
}
