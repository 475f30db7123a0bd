#include "commands.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "console.h"

/* ---- run ---- */

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number)
{
    (void)signal_number;
    stop_requested = 1;
}

/* The first signal stops the run in good order. A second one of the same kind is not caught. */
static void catch_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGUSR1};
    const struct sigaction action = {.sa_handler = request_stop,
                                     .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    for (size_t i = 0; i < PD_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a write past the size limit then fails with a message */
}

static bool on_progress(void *screen, const pd_progress *progress)
{
    console_show_progress(screen, progress);
    return !stop_requested || progress->members_done == progress->members;
}

static pd_status run_study(const arguments *given, pd_error *error)
{
    console screen = console_create(given->given[OPTION_QUIET]);
    pd_run_options options = pd_run_defaults();
    options.folder = given->given[OPTION_OUTPUT];
    options.device = given->given[OPTION_DEVICE] ? given->given[OPTION_DEVICE] : options.device;
    options.threads = given->threads;
    options.overwrite = given->given[OPTION_OVERWRITE];
    options.listener = console_listener(&screen);
    options.on_progress = on_progress;
    options.progress_context = &screen;

    pd_study *study = NULL;
    PD_TRY(pd_study_load(given->operands[0], given->settings, given->setting_count,
                         &options.listener, &study, error));
    catch_signals();
    const bool dry = given->given[OPTION_DRY_RUN];
    char *report = NULL;
    const pd_status status = (dry ? pd_dry_run : pd_run)(study, &options, &report, error);
    console_clear(&screen);
    if (report && (dry || !screen.quiet))
        fputs(report, stdout);
    free(report);
    pd_study_free(study);
    if (status == PD_FAILED && stop_requested) /* Ctrl-C ends the kernels' compiler too */
        return pd_fail(error, PD_STOPPED, "stopped; the same command starts again");
    return status;
}

/* ---- render, export ---- */

static pd_status render(const arguments *given, pd_error *error)
{
    console screen = console_create(given->given[OPTION_QUIET]);
    const pd_listener listener = console_listener(&screen);
    char *report = NULL;
    PD_TRY(pd_render(given->operands[0], given->settings, given->setting_count, &listener, &report,
                     error));
    if (!screen.quiet)
        fputs(report, stdout);
    free(report);
    return PD_OK;
}

static pd_status export_csv(const arguments *given, pd_error *error)
{
    return pd_export(given->operands[0], given->operands + 1, given->operand_count - 1, stdout,
                     error);
}

/* ---- examples, models ---- */

static pd_status show_shelf(pd_shelf shelf, const char *name, pd_error *error)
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
    return show_shelf(PD_EXAMPLES, given->operands[0], error);
}

static pd_status models(const arguments *given, pd_error *error)
{
    return show_shelf(PD_MODELS, given->operands[0], error);
}

/* ---- devices ---- */

static void add_device_json(const pd_device *device, pd_text *json)
{
    const char *const texts[][2] = {{"id", device->id},
                                    {"name", device->name},
                                    {"type", device->type},
                                    {"platform", device->platform},
                                    {"driver", device->driver}};
    for (size_t i = 0; i < PD_COUNT(texts); i++) {
        pd_text_print(json, "%s\"%s\": ", i ? ", " : "  {", texts[i][0]);
        pd_text_add_quoted(json, texts[i][1]);
    }
    pd_text_print(json, ", \"double\": %s, \"compute_units\": %u, \"memory_bytes\": %" PRIu64 "}",
                  device->has_double ? "true" : "false", device->compute_units,
                  device->memory_bytes);
}

static pd_status devices(const arguments *given, pd_error *error)
{
    const bool as_json = given->given[OPTION_JSON];
    pd_device found[128];
    const size_t count = pd_devices_list(found, PD_COUNT(found));
    pd_text text = {0};
    pd_text_add(&text, as_json ? "[\n" : "DEVICE    TYPE         DOUBLES  UNITS  MEMORY   NAME\n");
    for (const pd_device *device = found; device < found + count; device++) {
        if (as_json) {
            add_device_json(device, &text);
            pd_text_add(&text, device + 1 < found + count ? ",\n" : "\n]\n");
        } else {
            pd_text_print(&text, "%-9s %-12s %-8s %-6u %-8s %s (%s)\n", device->id, device->type,
                          device->has_double ? "yes" : "no", device->compute_units,
                          pd_byte_count((double)device->memory_bytes).text, device->name,
                          device->platform);
        }
    }
    fputs(pd_text_string(&text), stdout);
    if (count == 1 && !as_json)
        fputs("pendula: note: no OpenCL device was found; studies will run on the CPU\n", stderr);
    const bool failed = text.failed;
    pd_text_free(&text);
    return failed ? pd_out_of_memory(error) : PD_OK;
}

const command commands[] = {
    {"run", "STUDY.yaml", "Run a study, and write its data, summary and pictures", 1, 1,
     TAKES(OPTION_OUTPUT) | TAKES(OPTION_SET) | TAKES(OPTION_DEVICE) | TAKES(OPTION_THREADS) |
         TAKES(OPTION_OVERWRITE) | TAKES(OPTION_DRY_RUN) | TAKES(OPTION_QUIET),
     "pendula run map.yaml --set parameters.m2=3 -o results/heavy", run_study},
    {"render", "DIR", "Draw a result's pictures again, without integrating", 1, 1,
     TAKES(OPTION_SET) | TAKES(OPTION_QUIET),
     "pendula render results/map --set picture.colormap=viridis", render},
    {"export", "DIR [VARIABLE]...", "Print a result as CSV", 1, SIZE_MAX, 0,
     "pendula export results/map flip_time flip_arm > map.csv", export_csv},
    {"examples", "[NAME]", "List the shipped studies, or print one", 0, 1, 0,
     "pendula examples flip-map > map.yaml", examples},
    {"models", "[NAME]", "List the shipped models, or print one", 0, 1, 0,
     "pendula models triple-pendulum > mine.yaml", models},
    {"devices", "", "List the devices that can run a study", 0, 0, TAKES(OPTION_JSON),
     "pendula devices --json", devices},
    {0},
};
