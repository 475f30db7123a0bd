/* The command-line tool: a thin user of pendula.h. */
#include <errno.h>
#include <string.h>

#include "commands.h"
#include "input/fields.h"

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

static pd_status run_command(const command *chosen, int count, char **words, pd_error *error)
{
    arguments given;
    pd_status status = arguments_parse(chosen, count, words, &given, error);
    if (status == PD_OK && given.given[OPTION_HELP])
        print_command_help(chosen);
    else if (status == PD_OK)
        status = chosen->run(&given, error);
    arguments_free(&given);
    return status;
}

static pd_status dispatch(int count, char **words, pd_error *error)
{
    const char *name = words[0], *known[32];
    if (strcmp(name, "--version") == 0) {
        printf("pendula %s\n", pd_version());
        return PD_OK;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return PD_OK;
    }
    size_t tried = 0;
    for (; commands[tried].name; tried++) {
        if (strcmp(name, commands[tried].name) == 0)
            return run_command(&commands[tried], count - 1, words + 1, error);
        known[tried] = commands[tried].name;
    }
    return pd_fail(error, PD_BAD_INPUT, "unknown command '%s'; %s", name,
                   pd_suggest(name, known, tried).text);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return PD_BAD_INPUT;
    }
    pd_error error;
    pd_status status = dispatch(argc - 1, argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == PD_OK)
        status = pd_fail(&error, PD_FAILED, "cannot write to standard output: %s", strerror(errno));
    if (status != PD_OK)
        fprintf(stderr, "pendula: %s%s\n", status == PD_STOPPED ? "" : "error: ", error.message);
    return (int)status;
}
