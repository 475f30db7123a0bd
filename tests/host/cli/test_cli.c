/* The tool as its users meet it: commands, folders, exit statuses, signals and the terminal. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/work.h"

#define MAP                                               \
    "study: flip-time\nmodel: double-pendulum\ntime: 3\n" \
    "grid:\n  q1: {from: -pi, to: pi, count: 6}\n  q2: {from: -pi, to: pi, count: 4}\n"
#define RUN "run map.yaml --device cpu "
/* One member cannot flip. The other has the energy to, but swings gently for ever. */
#define ENDLESS                                                                \
    "study: flip-time\nmodel: double-pendulum\ntime: 1e15\ninitial: {q2: 0}\n" \
    "parameters: {m1: 10, l2: 0.1}\ngrid: {q1: {values: [0.01, 0.3]}}\n"
#define RUN_ENDLESS "run endless.yaml --device cpu --threads 1 "
#define PATIENCE 120.0 /* seconds */

static tool_exit succeed(const char *line)
{
    return run_tool_well((invocation){.line = line});
}

static bool exists(const char *name)
{
    return access(scratch_path(name).text, F_OK) == 0;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void assert_one_error(tool_exit ended, int status, const char *part)
{
    assert_contains(ended.err, "pendula: error: ");
    assert_contains(ended.err, part);
    assert_int_equal(ended.status, status);
    assert_int_equal(count_lines(ended.err), 1);
    assert_string_equal(ended.out, "");
}

static void assert_bad(const char *line, const char *part)
{
    assert_one_error(run_tool((invocation){.line = line}), PD_BAD_INPUT, part);
}

/* The name, size and change time of each matching file, hidden ones included, but for the lock. */
static const char *listing(const char *pattern)
{
    glob_t found = {0};
    glob(scratch_path(pattern).text, GLOB_PERIOD, NULL, &found);
    const char *text = "";
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat file;
        assert_int_equal(stat(found.gl_pathv[i], &file), 0);
        if (S_ISREG(file.st_mode) && !strstr(found.gl_pathv[i], ".pendula-lock"))
            text = text_of("%s%s %ld %ld.%ld\n", text, basename(found.gl_pathv[i]), file.st_size,
                           file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    globfree(&found);
    return text;
}

static series times_in(const char *folder)
{
    return read_variable(scratch_path(folder).text, "flip_time");
}

/* ---- Commands ---- */

static void a_run_fills_the_folder_named_after_its_study(void **state)
{
    (void)state;
    const tool_exit ended = succeed(RUN);
    assert_contains(ended.out, "24 members");
    assert_contains(ended.out, "results/map/flip_time.png");
    assert_string_equal(ended.err, "");
    static const char *const names[] = {"result.nc", "study.yaml", "summary.json", "flip_time.png",
                                        "flip_time.raw.png"};
    for (size_t i = 0; i < PD_COUNT(names); i++)
        assert_true(exists(text_of("results/map/%s", names[i])));

    assert_string_equal(succeed(RUN "-q --set grid.q1.count=3 --set=time=2 -o set").out, "");
    assert_int_equal(times_in("set").count, 12);
    assert_contains(read_text(scratch_path("set/study.yaml").text), "time: 2\n");
}

static void a_dry_run_tells_the_plan_and_size_and_writes_nothing(void **state)
{
    (void)state;
    const char *line = RUN "-o dry --set grid.q1.count=500 --set grid.q2.count=100 --set time=1e-3";
    const char *plan = succeed(text_of("%s --dry-run", line)).out;
    assert_contains(plan, "50000 members: 500 of q1 x 100 of q2");
    assert_contains(plan, "device:     cpu");
    assert_contains(plan, "dry/result.nc, of about ");
    assert_false(exists("dry"));

    succeed(line);
    struct stat file;
    assert_int_equal(stat(scratch_path("dry/result.nc").text, &file), 0);
    const double megabytes = pd_read_number(strstr(plan, "about ") + strlen("about "), NULL);
    assert_near(megabytes * 1e6 / (double)file.st_size, 1, 0.02);
}

static void every_example_is_listed_and_sound(void **state)
{
    (void)state;
    for (const pd_shipped *example = pd_shipped_list(PD_EXAMPLES); example->name; example++) {
        assert_contains(succeed("examples").out, example->name);
        const char *text = succeed(text_of("examples %s", example->name)).out;
        assert_string_equal(text,
                            read_text(text_of(PD_SOURCE_DIR "/configs/%s.yaml", example->name)));
        assert_string_equal(run_job((job){.study = text, .dry = true}).remarks, "");
    }
    assert_bad("examples heil", "did you mean 'heyl'?");
}

static void a_printed_model_runs_as_the_shipped_one(void **state)
{
    (void)state;
    assert_contains(succeed("models").out, "compound-double-pendulum ");
    scratch_file("mine.yaml", succeed("models double-pendulum").out);
    succeed(RUN "-o mine --set model=mine.yaml");
    assert_same_bits(times_in("mine"),
                     read_variable(run_job((job){.study = MAP}).folder, "flip_time"));
}

static void devices_are_listed_as_a_table_or_json(void **state)
{
    (void)state;
    assert_contains(succeed("devices").out, "\ncpu ");
    assert_contains(succeed("devices").out, "\nopencl:0 ");
    const char *json = succeed("devices --json").out;
    assert_json_contains(json, "[\n  {\"id\": \"cpu\", ");
    assert_json_contains(json, "\"type\": \"cpu\", \"platform\": \"OpenMP\", \"driver\": ");
    assert_json_contains(json, "\"double\": true, \"compute_units\": ");
}

static void options_may_take_any_usual_form_but_no_abbreviation(void **state)
{
    (void)state;
    assert_contains(succeed("run -o=here --device=cpu --dry-run -- map.yaml").out,
                    "here/result.nc");
    assert_bad(RUN "-o none --over", "has no option --over");
    assert_bad(RUN "-o none --dry-run=yes", "--dry-run takes no value");
    assert_bad(RUN "-o --dry-run", "--output needs a value");
}

static void render_and_export_leave_the_result_alone(void **state)
{
    (void)state;
    succeed(RUN "-o drawn");
    const char *result = listing("drawn/result.nc");
    assert_contains(succeed("render drawn --set picture.format=svg").out, "drawn/flip_time.svg");
    assert_contains(read_text(scratch_path("drawn/flip_time.svg").text), "<svg");
    assert_bad("render drawn --set time=5", "only the picture can change");

    const char *table = succeed("export drawn flip_time").out;
    assert_int_equal(count_lines(table), 25);
    assert_contains(table,
                    text_of("q1,q2,flip_time\n%s,%s,%s\n", pd_number(-5.0 / 6 * M_PI).text,
                            pd_number(-0.75 * M_PI).text, pd_number(times_in("drawn").at[0]).text));
    assert_bad("export drawn fliptime", "did you mean 'flip_time'?");
    assert_one_error(run_tool((invocation){.line = "export drawn", .output = "/dev/full"}),
                     PD_FAILED, "No space left");
    assert_string_equal(listing("drawn/result.nc"), result);
}

static void bad_usage_gets_one_message_and_no_folder(void **state)
{
    (void)state;
    scratch_file("bad.yaml", MAP "precison: single\n");
    assert_bad("run bad.yaml -o none", "bad.yaml:7:1: unknown key 'precison'; did you mean");
    assert_bad("run heyl -o none", "pendula examples heyl > heyl.yaml");
    assert_bad("map.yaml", "pendula run map.yaml");
    assert_bad("rnu map.yaml", "did you mean 'run'?");
    assert_bad("run", "an argument is missing");
    assert_bad(RUN "-o none other.yaml", "one argument too many");
    assert_bad(RUN "-o none --dryrun", "did you mean '--dry-run'?");
    assert_bad(RUN "-o none --threads 0", "a whole number from 1");
    assert_bad(RUN "-o none --shard 3/3", "with I from 0 to N - 1");
    assert_bad(RUN "-o none --shard -1/3", "write I/N");
    assert_bad(RUN "-o none --shard 1", "write I/N");
    assert_bad(RUN "-o none --shard 0/2 --overwrite", "a shard cannot --overwrite");
    assert_bad(RUN "-o none --checkpoint-every 5m", "a positive number of seconds");
    assert_bad(RUN "-o none --checkpoint-every nan", "a positive number of seconds");
    assert_bad(RUN "-o none --device cpu,cpu", "cpu is there twice");
    assert_bad(RUN "-o none --device cpu,", "list devices by their names");
    assert_bad(RUN "-o none --device cpu,opencl --set precision=single", "different bits");
    assert_bad("slurm map.yaml -o none", "add --shards N");
    assert_bad("slurm map.yaml -o none --shards 2 --time-limit 2h", "HH:MM:SS");
    assert_bad("slurm map.yaml -o none --shards 2 --device tpu", "unknown device");
    assert_bad("merge none", "neither a result nor a run");
    assert_bad("status none", "neither a result nor a run");
    assert_bad(RUN "-o none --set", "--set needs a value");
    assert_bad(RUN "-o none --device opncl", "opencl");
    assert_bad(RUN "-o map.yaml/inside", "choose another folder with -o");
    assert_bad(RUN "-o /proc/pendula", "cannot write in /proc/pendula");
    assert_bad("render none", "give the folder of a finished run");
    assert_false(exists("none"));
    assert_contains(succeed("help run").out, "--dry-run");
    assert_string_equal(succeed("run --help").out, succeed("help run").out);
}

static void without_opencl_only_asking_for_it_fails(void **state)
{
    (void)state;
    assert_int_equal(pd_folder_create(scratch_path("no-drivers").text, 0700), 0);
    invocation bare = {.line = "run map.yaml -o bare --device opencl",
                       .launcher = "env OCL_ICD_VENDORS=no-drivers"};
    assert_one_error(run_tool(bare), PD_FAILED, "no OpenCL platform is installed; install");
    assert_false(exists("bare"));
    bare.line = "run map.yaml -o bare --threads 1 --set grid.q1.count=33";
    const tool_exit ended = run_tool_well(bare);
    assert_contains(ended.err, "using the CPU: no OpenCL platform");
    assert_contains(ended.out, " on cpu ");
}

/* ---- Folders ---- */

static void only_the_same_study_reuses_a_result(void **state)
{
    (void)state;
    succeed(RUN "-o again");
    const char *result = listing("again/result.nc");
    assert_contains(succeed(RUN "-o again --set picture.format=pdf").out, "already there");
    assert_true(exists("again/flip_time.pdf"));
    assert_contains(succeed("run again/study.yaml -o again").out, "already there");
    assert_bad(RUN "-o again --set parameters.m2=1+2^-52", "--overwrite");
    assert_bad(RUN "-o again --set time=2", "--overwrite");
    assert_string_equal(listing("again/result.nc"), result);
    assert_contains(succeed(RUN "-o again --set time=4").out, "up to t = 4 s");

    scratch_file("masses.csv", "m2\n1\n");
    succeed(RUN "-o listed --set list=masses.csv");
    scratch_file("masses.csv", "m2\n2\n");
    assert_bad(RUN "-o listed --set list=masses.csv", "another study");
}

static void overwriting_removes_our_files_and_no_others(void **state)
{
    (void)state;
    succeed(RUN "-o over --set grid.m2.values=[1,2]");
    assert_true(exists("over/flip_time.001.png"));
    scratch_file("over/notes.png", "mine");
    succeed(RUN "-o over --overwrite");
    assert_int_equal(times_in("over").count, 24);
    assert_false(exists("over/flip_time.001.png"));
    assert_true(exists("over/notes.png"));
}

static void a_foreign_file_is_never_replaced(void **state)
{
    (void)state;
    static const char *const names[] = {"result.nc", "study.yaml", "summary.json", "flip_time.png",
                                        "flip_time.007.raw.png"};
    assert_int_equal(pd_folder_create(scratch_path("theirs").text, 0700), 0);
    for (size_t i = 0; i < PD_COUNT(names); i++) {
        const pd_path path = scratch_file(text_of("theirs/%s", names[i]), "mine");
        assert_bad(RUN "-o theirs --overwrite", text_of("%s was not written by pendula", names[i]));
        assert_string_equal(read_text(path.text), "mine");
        assert_int_equal(unlink(path.text), 0);
    }
    scratch_file("theirs/flip_time.edited.png", "mine");
    succeed(RUN "-o theirs");
}

static void a_folder_copied_without_its_hidden_list_still_serves(void **state)
{
    (void)state;
    succeed(RUN "-o copied");
    const pd_path list = scratch_path("copied/.pendula-files");
    assert_int_equal(unlink(list.text), 0);
    succeed("render copied");
    assert_contains(succeed(RUN "-o copied").out, "already there");

    assert_int_equal(unlink(list.text), 0);
    scratch_file("copied/study.yaml", "mine");
    assert_bad(RUN "-o copied", "study.yaml was not written by pendula");
}

/* ---- Failures and signals ---- */

/* The smallest size limit makes the checkpoint fail, and the larger ones the result. */
static void a_full_disk_leaves_the_earlier_result(void **state)
{
    (void)state;
    succeed(RUN "-o full");
    const char *before = listing("full/*");
    for (int limit = 1000; limit < 16000; limit += 4000) {
        const tool_exit ended =
            run_tool((invocation){.line = RUN "-o full --overwrite --set time=2",
                                  .launcher = text_of("prlimit --fsize=%d", limit)});
        assert_one_error(ended, PD_FAILED, "File too large");
        assert_string_equal(listing("full/*"), before);
        shell("rm -rf full/pendula-work");
    }
}

/* Starts the endless run on a pseudo-terminal, and returns once that shows progress. */
static pid_t start_on_terminal(const char *options, int *terminal, const char **shown)
{
    *terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(*terminal >= 0 && grantpt(*terminal) == 0 && unlockpt(*terminal) == 0);
    const pid_t process = start_tool((invocation){.line = text_of(RUN_ENDLESS "%s", options),
                                                  .launcher = "env TERM=xterm",
                                                  .terminal = ptsname(*terminal)});
    for (*shown = ""; !strstr(*shown, "50%") || !strchr(strstr(*shown, "50%"), '\r');) {
        char block[256];
        struct pollfd ready = {.fd = *terminal, .events = POLLIN};
        assert_int_equal(poll(&ready, 1, (int)(1000 * PATIENCE)), 1);
        const ssize_t count = read(*terminal, block, sizeof block);
        assert_true(count > 0 && strlen(*shown) < 4096);
        *shown = text_of("%s%.*s", *shown, (int)count, block);
    }
    return process;
}

static int interrupt(const char *options, int signal_number, const char **shown)
{
    int terminal = -1;
    const pid_t process = start_on_terminal(options, &terminal, shown);
    assert_int_equal(kill(process, signal_number), 0);
    const int status = await_tool(process).status;
    close(terminal);
    return status;
}

static void a_signal_leaves_the_earlier_result_or_none(void **state)
{
    (void)state;
    static const int signals[][2] = {{SIGINT, PD_STOPPED},
                                     {SIGTERM, PD_STOPPED},
                                     {SIGUSR1, PD_STOPPED},
                                     {SIGKILL, 128 + SIGKILL}};
    succeed(RUN "-o kept");
    const char *before = listing("kept/*"), *shown = NULL;
    for (size_t i = 0; i < PD_COUNT(signals); i++) {
        assert_int_equal(interrupt("-o kept --overwrite", signals[i][0], &shown), signals[i][1]);
        assert_string_equal(listing("kept/*"), before);
        assert_int_equal(interrupt("-o fresh", signals[i][0], &shown), signals[i][1]);
        assert_string_equal(listing("fresh/*"), "");
    }
    scratch_file("fresh/result.nc.pendula-partial-1", "as if killed while writing");
    assert_bad(RUN "-o fresh", "fresh holds unfinished work of another study");
    succeed(RUN "-o fresh --overwrite");
    assert_string_equal(listing("fresh/*partial*"), "");
}

static void a_signal_that_ends_the_compiler_too_is_a_stop(void **state)
{
    (void)state;
    const pd_path compiler = scratch_file("ended-cc", "#!/bin/sh\nkill -INT $PPID $$\n");
    assert_int_equal(chmod(compiler.text, 0700), 0);
    const tool_exit ended =
        run_tool((invocation){.line = RUN "-o compiling", .launcher = "env PENDULA_CC=./ended-cc"});
    assert_int_equal(ended.status, PD_STOPPED);
}

static void a_signal_does_not_wait_for_the_compiler(void **state)
{
    (void)state;
    const pd_path compiler =
        scratch_file("slow-cc", "#!/bin/sh\nkill -USR1 $PPID\nexec sleep 9999\n");
    assert_int_equal(chmod(compiler.text, 0700), 0);
    const tool_exit ended = run_tool(
        (invocation){.line = RUN "-o waiting", .launcher = "env PENDULA_CC=./slow-cc timeout 120"});
    assert_int_equal(ended.status, PD_STOPPED);
}

static void two_runs_cannot_share_a_folder(void **state)
{
    (void)state;
    int terminal = -1;
    const char *shown = NULL;
    const pid_t first = start_on_terminal("-o busy", &terminal, &shown);
    assert_refused(((job){.study = MAP, .folder = text_of("%s", scratch_path("busy").text)}),
                   "another run is writing");
    assert_int_equal(kill(first, SIGTERM), 0);
    assert_int_equal(await_tool(first).status, PD_STOPPED);
    close(terminal);
}

/* ---- Progress ---- */

static void a_terminal_gets_a_bar(void **state)
{
    (void)state;
    const char *shown = NULL;
    interrupt("-o bar", SIGTERM, &shown);
    assert_contains(shown, "\r[################................]  50%, ");
    assert_contains(shown, " members/s, ");
    assert_null(strpbrk(shown, "\n\033"));
}

static void a_log_gets_plain_occasional_lines(void **state)
{
    (void)state;
    const pid_t process = start_tool((invocation){.line = RUN_ENDLESS "-o log"});
    for (const double start = pd_seconds(); !count_lines(tool_errors()); usleep(50000))
        assert_true(pd_seconds() - start < PATIENCE);
    assert_int_equal(kill(process, SIGTERM), 0);
    const char *log = await_tool(process).err;
    assert_contains(log, "pendula: 50%, ");
    assert_contains(log, " left for 1 slow member: q1 = 0.3 at t = ");
    assert_contains(log, "\npendula: stopped with 50% done");
    assert_int_equal(count_lines(log), 2);
    assert_null(strpbrk(log, "\r\033"));
}

static int write_studies(void **state)
{
    (void)state;
    scratch_file("map.yaml", MAP);
    scratch_file("endless.yaml", ENDLESS);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_fills_the_folder_named_after_its_study),
        cmocka_unit_test(a_dry_run_tells_the_plan_and_size_and_writes_nothing),
        cmocka_unit_test(every_example_is_listed_and_sound),
        cmocka_unit_test(a_printed_model_runs_as_the_shipped_one),
        cmocka_unit_test(devices_are_listed_as_a_table_or_json),
        cmocka_unit_test(options_may_take_any_usual_form_but_no_abbreviation),
        cmocka_unit_test(render_and_export_leave_the_result_alone),
        cmocka_unit_test(bad_usage_gets_one_message_and_no_folder),
        cmocka_unit_test(without_opencl_only_asking_for_it_fails),
        cmocka_unit_test(only_the_same_study_reuses_a_result),
        cmocka_unit_test(overwriting_removes_our_files_and_no_others),
        cmocka_unit_test(a_foreign_file_is_never_replaced),
        cmocka_unit_test(a_folder_copied_without_its_hidden_list_still_serves),
        cmocka_unit_test(a_full_disk_leaves_the_earlier_result),
        cmocka_unit_test(a_signal_leaves_the_earlier_result_or_none),
        cmocka_unit_test(a_signal_that_ends_the_compiler_too_is_a_stop),
        cmocka_unit_test(a_signal_does_not_wait_for_the_compiler),
        cmocka_unit_test(two_runs_cannot_share_a_folder),
        cmocka_unit_test(a_terminal_gets_a_bar),
        cmocka_unit_test(a_log_gets_plain_occasional_lines),
    };
    return cmocka_run_group_tests(tests, write_studies, NULL);
}
