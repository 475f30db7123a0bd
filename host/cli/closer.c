#include "closer.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/spawn.h"
#include "console.h"
#include "status_line.h"

enum { MOST_AXES = 4 };
#define USUAL_FACTOR "5"

static pd_status open_study(const arguments *given, const pd_listener *listener, pd_study **study,
                            pd_error *error)
{
    return pd_study_open(given->operands[0], given->settings, given->setting_count, listener, study,
                         error);
}

/* ---- zoom, pick ---- */

typedef struct {
    double numbers[MOST_AXES];
    size_t count;
} map_point;

static pd_status read_point(const char *text, map_point *point, pd_error *error)
{
    if (!text)
        return pd_fail(error, PD_BAD_INPUT, "a point on the map is missing; add --at X,Y");
    for (const char *at = text; point->count < MOST_AXES; at++) {
        char number[256];
        const size_t length = strcspn(at, ",");
        if (length == 0 || length >= sizeof number)
            break;
        snprintf(number, sizeof number, "%.*s", (int)length, at);
        PD_TRY(pd_number_parse("--at", number, &point->numbers[point->count++], error));
        at += length;
        if (!*at)
            return PD_OK;
    }
    return pd_fail(
        error, PD_BAD_INPUT,
        "--at is '%.80s'; give a number for each axis, with commas between them, such as "
        "2,pi/4",
        text);
}

/* The study's own warnings are not repeated, since loading the new one gives them. */
static pd_status print_study(const arguments *given, bool zooms, pd_error *error)
{
    console screen = console_create(given->values[OPTION_QUIET]);
    const pd_listener listener = console_listener(&screen);
    const char *factor = given->values[OPTION_BY];
    map_point at = {0};
    double by = 0;
    pd_study *study = NULL;
    PD_TRY(read_point(given->values[OPTION_AT], &at, error));
    PD_TRY(pd_number_parse("--by", factor ? factor : USUAL_FACTOR, &by, error));
    PD_TRY(open_study(given, NULL, &study, error));
    char *text = NULL;
    const pd_status status =
        zooms ? pd_study_zoom(study, at.numbers, at.count, by, &listener, &text, error)
              : pd_study_pick(study, at.numbers, at.count, &listener, &text, error);
    pd_study_free(study);
    status_line_end();
    fputs(text ? text : "", stdout);
    free(text);
    return status;
}

pd_status command_zoom(const arguments *given, pd_error *error)
{
    return print_study(given, true, error);
}

pd_status command_pick(const arguments *given, pd_error *error)
{
    return print_study(given, false, error);
}

/* ---- explore ---- */

/* The browser gets a session of its own, so that Ctrl-C here does not end it. Without a display,
 * xdg-open would start a text browser. */
static void open_browser(const char *address)
{
    if (!pd_environment("DISPLAY") && !pd_environment("WAYLAND_DISPLAY"))
        return;
    const char *words[] = {"setsid", "--fork", "xdg-open", address, NULL};
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    pid_t child = 0;
    if (pd_spawn(words, environ, -1, nowhere, &child) == 0)
        pd_wait_for(child, NULL);
    close(nowhere);
}

pd_status command_explore(const arguments *given, pd_error *error)
{
#ifdef M_ARENA_MAX
    /* Otherwise each connection's thread keeps the memory of the tiles that it once computed. */
    mallopt(M_ARENA_MAX, 1);
#endif
    console screen = console_create(given->values[OPTION_QUIET]);
    pd_run_options options = pd_run_defaults();
    options.device = given->values[OPTION_DEVICE] ? given->values[OPTION_DEVICE] : options.device;
    options.threads = given->counts[OPTION_THREADS];
    options.listener = console_listener(&screen);
    pd_study *study = NULL;
    pd_explorer *explorer = NULL;
    PD_TRY(open_study(given, &options.listener, &study, error));
    const pd_status status =
        pd_explorer_start(study, &options, given->counts[OPTION_PORT], &explorer, error);
    if (status != PD_OK) {
        pd_study_free(study);
        return status;
    }
    status_line_end();
    puts(pd_explorer_address(explorer));
    fflush(stdout);
    pd_notify(&options.listener, PD_NOTE,
              "open that address in a browser; Ctrl-C ends the explorer");
    if (!given->values[OPTION_NO_BROWSER])
        open_browser(pd_explorer_address(explorer));
    for (;;) /* until signals.c ends the process */
        pause();
}
