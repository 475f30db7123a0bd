/* The command-line tool: a thin user of pendula.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "base/words.h"
#include "ranks.h"
#include "signals.h"
#include "status_line.h"

static void print_overview(FILE *out)
{
    fputs("Usage: pendula COMMAND [ARGUMENT]...\n"
          "Integrates ensembles of pendulums and other mechanisms, and draws their chaos.\n\n",
          out);
    for (const command *each = commands; each->name; each++)
        fprintf(out, "  %-9s %-18s %s\n", each->name, each->operands, each->purpose);
    fputs("\n'pendula COMMAND --help' shows a command's options, and 'pendula --version' the "
          "release.\nTo begin: pendula examples flip-map > map.yaml && pendula run map.yaml\n",
          out);
}

/* Every command that takes time says what it is doing, and can be stopped. */
static pd_status run_watched(const command *chosen, const arguments *given, pd_error *error)
{
    if (!chosen->activity)
        return chosen->run(given, error);
    PD_TRY(signals_start(chosen->if_stopped, error));
    if (!given->values[OPTION_QUIET] && (given->shard.count || !ranks_is_worker()))
        status_line_start();
    status_line_set_activity(chosen->activity);
    const pd_status status = chosen->run(given, error);
    status_line_end();
    return status;
}

static pd_status run_command(const command *chosen, int count, char **words, pd_error *error)
{
    arguments given;
    pd_status status = arguments_parse(chosen, count, words, &given, error);
    if (status == PD_OK && given.values[OPTION_HELP])
        print_command_help(chosen);
    else if (status == PD_OK)
        status = run_watched(chosen, &given, error);
    arguments_free(&given);
    return status;
}

static pd_status find_command(const char *name, const command **found, pd_error *error)
{
    const char *known[32];
    size_t tried = 0;
    for (*found = commands; (*found)->name; ++*found) {
        if (strcmp(name, (*found)->name) == 0)
            return PD_OK;
        known[tried++] = (*found)->name;
    }
    if (strstr(name, ".yaml"))
        return pd_fail(error, PD_BAD_INPUT, "a command is missing; write 'pendula run %s'", name);
    return pd_fail(error, PD_BAD_INPUT, "unknown command '%s'; %s", name,
                   pd_suggest(name, known, tried).text);
}

static pd_status dispatch(int count, char **words, pd_error *error)
{
    const char *name = words[0];
    if (strcmp(name, "--version") == 0) {
        printf("pendula %s\n", pd_version());
        return PD_OK;
    }
    const bool helping =
        strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (helping && count == 1) {
        print_overview(stdout);
        return PD_OK;
    }
    const command *chosen = NULL;
    PD_TRY(find_command(words[helping], &chosen, error));
    if (!helping)
        return run_command(chosen, count - 1, words + 1, error);
    print_command_help(chosen);
    return PD_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return PD_BAD_INPUT;
    }
    /* HDF5 fails on a disk without locks. A result needs none, since it is written under a private
     * name and never changed. NetCDF has no option for this. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    pd_error error;
    pd_status status = dispatch(argc - 1, argv + 1, &error);
    pd_release_kernels();
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == PD_OK)
        status = pd_fail(&error, PD_FAILED, "cannot write to standard output: %s", strerror(errno));
    if (status != PD_OK && error.message[0])
        fprintf(stderr, "pendula: %s%s\n", status == PD_STOPPED ? "" : "error: ", error.message);
    ranks_leave();
    if (status == PD_FAILED)
        _Exit(PD_FAILED); /* HDF5's exit handler crashes if a write of its own has failed */
    return (int)status;
}
