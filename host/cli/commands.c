/* The commands: one function for each, and the table of them all. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "base/files.h"
#include "base/json.h"
#include "binding.h"
#include "closer.h"
#include "console.h"
#include "ranks.h"
#include "signals.h"
#include "status_line.h"

/* Prints the report unless it is NULL or `quiet` is set, frees it, and returns `status`. */
static pd_status print_report(pd_status status, char **report, bool quiet)
{
    status_line_end();
    if (*report && !quiet)
        fputs(*report, stdout);
    free(*report);
    return status;
}

/* ---- run, compile, slurm ---- */

/* What a run is doing, unless its progress shows that. */
static const char *activity_of(const pd_progress *progress, bool has_begun)
{
    if (signals_received())
        return "stopping (a second Ctrl-C does not wait)";
    if (progress->searching)
        return progress->searching;
    if (progress->saved)
        return "writing the result and its pictures";
    return has_begun ? NULL : "compiling the kernels";
}

/* A rank always waits for the others, whose work may be unsaved. */
static bool on_progress(void *screen, const pd_progress *progress)
{
    const bool has_begun = progress->seconds > 0 || progress->fraction > progress->resumed;
    if (has_begun || progress->saved || ranks_are_joined())
        signals_defer(!progress->saved || progress->drawing); /* drawing has files to remove */
    else
        signals_defer_briefly();
    status_line_set_activity(activity_of(progress, has_begun));
    if ((has_begun || progress->drawing) && !progress->searching && !signals_received())
        console_show_progress(screen, progress);
    return !signals_received();
}

typedef pd_status study_call(const arguments *given, const pd_study *study, pd_run_options *options,
                             char **report, pd_error *error);

static pd_run_options options_of(const arguments *given, console *screen)
{
    pd_run_options options = pd_run_defaults();
    options.folder = given->values[OPTION_OUTPUT];
    options.device = given->values[OPTION_DEVICE] ? given->values[OPTION_DEVICE] : options.device;
    options.threads = given->counts[OPTION_THREADS];
    options.overwrite = given->values[OPTION_OVERWRITE];
    options.shard = given->shard;
    if (given->values[OPTION_CHECKPOINT])
        options.checkpoint_every = given->checkpoint_every;
    options.listener = console_listener(screen);
    options.on_progress = on_progress;
    options.progress_context = screen;
    return options;
}

/* Loads the study that the first operand names, passes it to `call`, and prints the report. */
static pd_status with_study(const arguments *given, console screen, study_call *call,
                            pd_error *error)
{
    pd_run_options options = options_of(given, &screen);
    pd_study *study = NULL;
    const bool is_typed = strcmp(given->operands[0], "-") == 0 && isatty(STDIN_FILENO);
    if (is_typed)
        pd_notify(&options.listener, PD_NOTE, "type the study, and end it with Ctrl-D");
    const char *activity = status_line_set_activity(is_typed ? NULL : "loading the study");
    PD_TRY(pd_study_load(given->operands[0], given->settings, given->setting_count,
                         &options.listener, &study, error));
    status_line_set_activity(activity);
    char *report = NULL;
    const pd_status status = call(given, study, &options, &report, error);
    pd_study_free(study);
    return print_report(status, &report, screen.quiet && !given->values[OPTION_DRY_RUN]);
}

static pd_status call_run(const arguments *given, const pd_study *study, pd_run_options *options,
                          char **report, pd_error *error)
{
    if (given->values[OPTION_DRY_RUN])
        return pd_dry_run(study, options, report, error);
    binding_check(options);
    if (!options->shard.count) /* shards need no MPI, even under a launcher */
        PD_TRY(ranks_join(&options->team, error));
    if (options->team) /* if one rank exited, the launcher would kill the rest unsaved */
        signals_defer(true);
    return pd_run(study, options, report, error);
}

static pd_status run_study(const arguments *given, pd_error *error)
{
    console screen = console_create(given->values[OPTION_QUIET]);
    screen.is_mute = !given->shard.count && ranks_is_worker();
    screen.quiet |= screen.is_mute;
    return with_study(given, screen, call_run, error);
}

static pd_status call_compile(const arguments *given, const pd_study *study,
                              pd_run_options *options, char **report, pd_error *error)
{
    (void)given;
    return pd_compile(study, options, report, error);
}

static pd_status compile(const arguments *given, pd_error *error)
{
    return with_study(given, console_create(given->values[OPTION_QUIET]), call_compile, error);
}

static pd_status call_slurm(const arguments *given, const pd_study *study, pd_run_options *options,
                            char **report, pd_error *error)
{
    pd_path self = {""};
    const bool is_found = readlink("/proc/self/exe", self.text, sizeof self.text - 1) > 0;
    const pd_slurm_options slurm = {.program = is_found ? self.text : "pendula",
                                    .shards = given->counts[OPTION_SHARDS],
                                    .gpus = given->counts[OPTION_GPUS],
                                    .max_running = given->counts[OPTION_MAX_RUNNING],
                                    .partition = given->values[OPTION_PARTITION],
                                    .account = given->values[OPTION_ACCOUNT],
                                    .time_limit = given->values[OPTION_TIME_LIMIT],
                                    .arguments = given->sbatch_words,
                                    .argument_count = given->sbatch_count,
                                    .merge_partition = given->values[OPTION_MERGE_PARTITION]};
    return pd_write_slurm(study, options, &slurm, report, error);
}

static pd_status slurm(const arguments *given, pd_error *error)
{
    return with_study(given, console_create(given->values[OPTION_QUIET]), call_slurm, error);
}

/* ---- selftest, bench ---- */

static pd_status selftest(const arguments *given, pd_error *error)
{
    console screen = console_create(given->values[OPTION_QUIET]);
    const pd_run_options options = options_of(given, &screen);
    char *report = NULL;
    bool passed = false;
    PD_TRY(print_report(pd_selftest(&options, given->values[OPTION_JSON], &passed, &report, error),
                        &report, false));
    return passed ? PD_OK
                  : pd_fail(error, PD_FAILED, "this device does not give the expected bits");
}

static pd_status bench(const arguments *given, pd_error *error)
{
    console screen = console_create(given->values[OPTION_QUIET]);
    const pd_run_options options = options_of(given, &screen);
    char *report = NULL;
    const unsigned side = given->counts[OPTION_MAP];
    const bool as_json = given->values[OPTION_JSON];
    return print_report(side ? pd_bench_map(&options, side, as_json, &report, error)
                             : pd_bench(&options, as_json, &report, error),
                        &report, false);
}

/* ---- status, merge, render, export ---- */

static pd_status show_status(const arguments *given, pd_error *error)
{
    char *report = NULL;
    bool finished = false;
    PD_TRY(print_report(
        pd_inspect(given->operands[0], given->values[OPTION_JSON], &finished, &report, error),
        &report, false));
    error->message[0] = '\0';
    return finished ? PD_OK : PD_STOPPED;
}

static pd_status merge(const arguments *given, pd_error *error)
{
    console screen = console_create(given->values[OPTION_QUIET]);
    const pd_run_options options = options_of(given, &screen);
    char *report = NULL;
    return print_report(pd_merge_with(given->operands[0], &options, &report, error), &report,
                        screen.quiet);
}

static pd_status render(const arguments *given, pd_error *error)
{
    console screen = console_create(given->values[OPTION_QUIET]);
    const pd_run_options options = options_of(given, &screen);
    char *report = NULL;
    const pd_status status =
        pd_render_with(given->operands[0], given->settings, given->setting_count,
                       given->values[OPTION_PARTIAL], &options, &report, error);
    return print_report(status, &report, screen.quiet);
}

static pd_status export_csv(const arguments *given, pd_error *error)
{
    if (isatty(STDOUT_FILENO)) /* the status line would garble the rows */
        status_line_end();
    return (given->values[OPTION_PARTIAL] ? pd_export_partial : pd_export)(
        given->operands[0], given->operands + 1, given->operand_count - 1, stdout, error);
}

/* ---- examples, models ---- */

static pd_status show_shipped(pd_shelf shelf, const char *name, pd_error *error)
{
    const char *text = NULL;
    if (name) {
        PD_TRY(pd_shipped_text(shelf, name, &text, error));
        fputs(text, stdout);
        return PD_OK;
    }
    for (const pd_shipped *file = pd_shipped_list(shelf); file->name; file++) {
        text = file->text + strspn(file->text, "# ");
        printf("%-26s %.*s\n", file->name, (int)strcspn(text, "\n"), text);
    }
    return PD_OK;
}

static pd_status examples(const arguments *given, pd_error *error)
{
    return show_shipped(PD_EXAMPLES, given->operands[0], error);
}

static pd_status models(const arguments *given, pd_error *error)
{
    return show_shipped(PD_MODELS, given->operands[0], error);
}

/* ---- devices ---- */

static pd_status print_devices_json(const pd_device *found, size_t count, pd_error *error)
{
    json_object *list = json_object_new_array();
    for (const pd_device *device = found; list && device < found + count; device++) {
        json_object *entry = json_object_new_object();
        pd_json_set_text(entry, "id", device->id);
        pd_json_set_text(entry, "name", device->name);
        pd_json_set_text(entry, "type", device->type);
        pd_json_set_text(entry, "platform", device->platform);
        pd_json_set_text(entry, "driver", device->driver);
        pd_json_set(entry, "double", json_object_new_boolean(device->has_double));
        pd_json_set(entry, "compute_units", json_object_new_int64(device->compute_units));
        pd_json_set(entry, "memory_bytes", json_object_new_int64((int64_t)device->memory_bytes));
        json_object_array_add(list, entry);
    }
    pd_text text = {0};
    pd_json_finish(list, &text);
    return print_report(text.failed ? pd_out_of_memory(error) : PD_OK, &text.data, false);
}

static pd_status devices(const arguments *given, pd_error *error)
{
    pd_device found[128];
    const size_t count = pd_devices_list(found, PD_COUNT(found));
    status_line_end();
    if (given->values[OPTION_JSON])
        return print_devices_json(found, count, error);
    puts("DEVICE    TYPE         DOUBLES  UNITS  MEMORY   NAME");
    for (const pd_device *device = found; device < found + count; device++)
        printf("%-9s %-12s %-8s %-6u %-8s %s (%s)\n", device->id, device->type,
               device->has_double ? "yes" : "no", device->compute_units,
               pd_byte_count((double)device->memory_bytes).text, device->name, device->platform);
    if (count == 1 && !given->values[OPTION_QUIET])
        fputs("pendula: note: no OpenCL or CUDA device was found; studies will run on the CPU\n",
              stderr);
    return PD_OK;
}

#define RESUMES "the same command goes on from there"

const command commands[] = {
    {"run", "STUDY.yaml", "Run a study, and write its data, summary and pictures", 1, 1,
     TAKES(OPTION_OUTPUT) | TAKES(OPTION_SET) | TAKES(OPTION_DEVICE) | TAKES(OPTION_THREADS) |
         TAKES(OPTION_SHARD) | TAKES(OPTION_CHECKPOINT) | TAKES(OPTION_OVERWRITE) |
         TAKES(OPTION_DRY_RUN) | TAKES(OPTION_QUIET),
     "pendula run map.yaml --set parameters.m2=3 -o results/heavy", run_study, "preparing the run",
     RESUMES},
    {"render", "DIR", "Draw a result's pictures again, without integrating", 1, 1,
     TAKES(OPTION_SET) | TAKES(OPTION_PARTIAL) | TAKES(OPTION_QUIET),
     "pendula render results/map --set picture.colormap=viridis", render, .activity = "drawing"},
    {"export", "DIR [VARIABLE]...", "Print a result as CSV", 1, SIZE_MAX,
     TAKES(OPTION_PARTIAL) | TAKES(OPTION_QUIET),
     "pendula export results/map flip_time flip_arm > map.csv", export_csv,
     .activity = "exporting"},
    {"explore", "STUDY.yaml|DIR", "Pan and zoom a map in the browser, and watch its members", 1, 1,
     TAKES(OPTION_SET) | TAKES(OPTION_DEVICE) | TAKES(OPTION_THREADS) | TAKES(OPTION_PORT) |
         TAKES(OPTION_NO_BROWSER) | TAKES(OPTION_QUIET),
     "pendula explore map.yaml --port 8000 --no-browser", command_explore,
     .activity = "compiling the kernels, and computing a first look"},
    {"zoom", "DIR", "Print the study of a closer view of a map", 1, 1,
     TAKES(OPTION_AT) | TAKES(OPTION_BY) | TAKES(OPTION_SET) | TAKES(OPTION_QUIET),
     "pendula zoom results/map --at 2,pi/4 --by 5 > closer.yaml", command_zoom,
     .activity = "loading the study"},
    {"pick", "DIR", "Print the trajectory study of one cell of a map", 1, 1,
     TAKES(OPTION_AT) | TAKES(OPTION_SET) | TAKES(OPTION_QUIET),
     "pendula pick results/map --at 2,pi/4 > cell.yaml", command_pick,
     .activity = "loading the study"},
    {"status", "DIR", "Tell what is done and what is missing; exit with 75 if unfinished", 1, 1,
     TAKES(OPTION_JSON) | TAKES(OPTION_QUIET), "pendula status results/map", show_status,
     .activity = "checking the folder"},
    {"merge", "DIR", "Finish a run whose shards are all done", 1, 1, TAKES(OPTION_QUIET),
     "pendula merge results/map", merge, "merging and drawing", RESUMES},
    {"slurm", "STUDY.yaml", "Write DIR/submit.sh, for a Slurm job array and its merge", 1, 1,
     TAKES(OPTION_OUTPUT) | TAKES(OPTION_SET) | TAKES(OPTION_DEVICE) | TAKES(OPTION_THREADS) |
         TAKES(OPTION_CHECKPOINT) | TAKES(OPTION_SHARDS) | TAKES(OPTION_GPUS) |
         TAKES(OPTION_PARTITION) | TAKES(OPTION_MERGE_PARTITION) | TAKES(OPTION_ACCOUNT) |
         TAKES(OPTION_TIME_LIMIT) | TAKES(OPTION_MAX_RUNNING) | TAKES(OPTION_SBATCH) |
         TAKES(OPTION_QUIET),
     "pendula slurm map.yaml --shards 64 --gpus 1 --time-limit 4:00:00 --sbatch=--mem=4G", slurm,
     .activity = "writing the scripts"},
    {"compile", "STUDY.yaml", "Fill the kernel cache, for machines without a compiler", 1, 1,
     TAKES(OPTION_SET) | TAKES(OPTION_DEVICE) | TAKES(OPTION_QUIET),
     "pendula compile map.yaml --device cpu", compile, .activity = "compiling the kernels"},
    {"examples", "[NAME]", "List the shipped studies, or print one", 0, 1, 0,
     "pendula examples flip-map > map.yaml", .run = examples},
    {"models", "[NAME]", "List the shipped models, or print one", 0, 1, 0,
     "pendula models triple-pendulum > mine.yaml", .run = models},
    {"devices", "", "List the devices that can run a study", 0, 0,
     TAKES(OPTION_JSON) | TAKES(OPTION_QUIET), "pendula devices --json", devices,
     .activity = "waiting for the drivers"},
    {"selftest", "", "Check that a device gives the same bits as all others", 0, 0,
     TAKES(OPTION_DEVICE) | TAKES(OPTION_THREADS) | TAKES(OPTION_JSON) | TAKES(OPTION_QUIET),
     "pendula selftest --device gpu", selftest,
     .activity = "compiling and running the test studies"},
    {"bench", "", "Time a device, against its own arithmetic peak", 0, 0,
     TAKES(OPTION_DEVICE) | TAKES(OPTION_THREADS) | TAKES(OPTION_MAP) | TAKES(OPTION_JSON) |
         TAKES(OPTION_QUIET),
     "pendula bench --device gpu --map 4096", bench, .activity = "compiling and timing"},
    {0},
};
