/* Commands that wait for something say so, and can be stopped meanwhile. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/work.h"

#define PATIENCE 120.0 /* seconds */

/* They wait for a compiler that never ends, or for a file that is a pipe without a writer. */
static const struct {
    const char *line, *activity;
} commands[] = {
    {"run map.yaml --device cpu -o run", "compiling the kernels"},
    {"run map.yaml --device cuda -o driver", "compiling the kernels"},
    {"compile map.yaml --device cpu", "compiling the kernels"},
    {"selftest --device cpu", "compiling and running the test studies"},
    {"bench --device cpu --map 8", "compiling and timing"},
    {"run map.yaml --set list=pipe", "loading the study"},
    {"slurm map.yaml --shards 2 --set model=./pipe", "loading the study"},
    {"status stuck", "checking the folder"},
    {"merge stuck", "merging and drawing"},
    {"render stuck --partial", "drawing"},
    {"export stuck --partial", "exporting"},
    {"devices", "waiting for the drivers"},
};

/* The stand-in for NVRTC runs g++, and like the real one it cannot be interrupted. */
#define WAITING                                                                           \
    text_of("env PENDULA_CC=./endless-cc PENDULA_CACHE_DIR=cache TMPDIR=tmp "             \
            "OCL_ICD_VENDORS=./stuck.icd LD_LIBRARY_PATH=stand-in PATH=%s:/usr/bin:/bin", \
            folder_named("bin"))

static void await_text(const char *path, const char *part)
{
    for (const double start = pd_seconds(); !strstr(read_text(path), part); usleep(50000))
        if (pd_seconds() - start > PATIENCE)
            fail_msg("waited in vain for \"%s\" in \"%s\"", part, read_text(path));
}

static pid_t start_logged(const char *launcher, const char *line, const char *log)
{
    return start_tool(
        (invocation){.line = line, .launcher = launcher, .terminal = scratch_file(log, "").text});
}

static void assert_stops(pid_t process, int signal_number)
{
    assert_int_equal(kill(process, signal_number), 0);
    assert_int_equal(await_tool(process).status, PD_STOPPED);
}

/* They all run at once, so that the test waits only once for their first lines. */
static void every_command_says_what_it_waits_for_and_stops_cleanly(void **state)
{
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM, SIGUSR1};
    const pid_t quiet = start_logged(WAITING, "compile map.yaml --device cpu -q", "quiet");
    pid_t processes[PD_COUNT(commands)];
    for (size_t i = 0; i < PD_COUNT(commands); i++)
        processes[i] = start_logged(WAITING, commands[i].line, text_of("log-%zu", i));
    for (size_t i = 0; i < PD_COUNT(commands); i++) {
        const char *log = folder_named(text_of("log-%zu", i));
        await_text(log, text_of("pendula: still %s, ", commands[i].activity));
        assert_stops(processes[i], signals[i % PD_COUNT(signals)]);
        assert_contains(read_text(log), " s\npendula: stopped");
    }
    assert_stops(quiet, SIGTERM);
    assert_string_equal(read_text(folder_named("quiet")), "pendula: stopped\n");
    assert_int_equal(count_paths("tmp/pendula-*", NULL), 0);
    await_text(folder_named("ended"), ".....");
}

static void a_terminal_gets_one_line_that_is_overwritten(void **state)
{
    (void)state;
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const pid_t process = start_tool((invocation){
        .line = "run pipe", .launcher = "env TERM=xterm", .terminal = ptsname(terminal)});
    const char *shown = "";
    while (!strstr(shown, " s\rloading the study, ")) {
        char block[256];
        struct pollfd ready = {.fd = terminal, .events = POLLIN};
        assert_int_equal(poll(&ready, 1, (int)(1000 * PATIENCE)), 1);
        const ssize_t count = read(terminal, block, sizeof block);
        assert_true(count > 0 && strlen(shown) < 4096);
        shown = text_of("%s%.*s", shown, (int)count, block);
    }
    assert_null(strpbrk(shown, "\n\033"));
    assert_stops(process, SIGINT);
    close(terminal);
}

static void a_signal_is_not_lost_while_a_driver_loads(void **state)
{
    (void)state;
    const tool_exit ended = try_shell("OCL_ICD_VENDORS='" PD_DEAF_DRIVER "' \"$PENDULA\" devices");
    assert_int_equal(ended.status, PD_STOPPED);
}

static int write_files(void **state)
{
    (void)state;
    scratch_file("map.yaml", CHAOTIC_MAP);
    scratch_file("ended", "");
    /* Like GCC, it leaves the work to a child. That adds a dot to `ended` when it is terminated. */
    scratch_file("endless-cc", "#!/bin/sh\ntrap 'exit 1' TERM\n"
                               "(trap 'printf . >>ended; exit' TERM\n"
                               " while [ -e \"$0\" ]; do sleep 0.1; done) &\nwait\n");
    shell("mkdir bin tmp stuck && mkfifo pipe stuck.icd stuck/.pendula-files");
    scratch_file("bin/g++", "#!/bin/sh\nrm log && rmdir \"$PWD\"\ncat >/dev/null\n"
                            "while [ -e \"$0\" ]; do sleep 0.1; done\n");
    shell("chmod +x endless-cc bin/g++ && ln -s '" PD_STAND_IN "' stand-in");
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_says_what_it_waits_for_and_stops_cleanly),
        cmocka_unit_test(a_terminal_gets_one_line_that_is_overwritten),
        cmocka_unit_test(a_signal_is_not_lost_while_a_driver_loads),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
