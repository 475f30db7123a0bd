#include "arguments.h"

#include <stdlib.h>
#include <string.h>

#include "input/fields.h"

enum { MOST_THREADS = 4096 };

static const struct {
    const char *name, *letter, *value, *purpose;
} options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"--output", "-o", "DIR",
                       "the folder; by default results/<the study's stem>"},
    [OPTION_SET] = {"--set", NULL, "KEY=VALUE",
                    "change a dotted key to a YAML value; may be repeated"},
    [OPTION_DEVICE] = {"--device", NULL, "D", "auto (the default), cpu, opencl or opencl:N"},
    [OPTION_THREADS] = {"--threads", NULL, "N", "how many CPU threads to use; by default all"},
    [OPTION_OVERWRITE] = {"--overwrite", NULL, NULL, "replace the result that is in the folder"},
    [OPTION_DRY_RUN] = {"--dry-run", NULL, NULL, "show the plan, the device and the output's size"},
    [OPTION_QUIET] = {"--quiet", "-q", NULL, "print only warnings and errors"},
    [OPTION_JSON] = {"--json", NULL, NULL, "print JSON"},
    [OPTION_HELP] = {"--help", "-h", NULL, "show this help"},
};

static bool takes(const command *chosen, option which)
{
    return which == OPTION_HELP || (chosen->options & TAKES(which));
}

static pd_status find_option(const command *chosen, const char *word, option *found,
                             pd_error *error)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *known[OPTION_COUNT];
    size_t count = 0;
    for (option which = 0; which < OPTION_COUNT; which++) {
        if (!takes(chosen, which))
            continue;
        *found = which;
        known[count++] = options[which].name;
        if (strcmp(name, options[which].name) == 0 ||
            (options[which].letter && strcmp(name, options[which].letter) == 0))
            return PD_OK;
    }
    return pd_fail(error, PD_BAD_INPUT, "'pendula %s' has no option %s; %s", chosen->name, name,
                   pd_suggest(name, known, count).text);
}

/* Moves `*at` past the option's value, if that is a word of its own. */
static pd_status read_option(const command *chosen, int count, char **words, int *at,
                             arguments *given, pd_error *error)
{
    option which = OPTION_HELP;
    PD_TRY(find_option(chosen, words[*at], &which, error));
    const char *name = options[which].name, *equals = strchr(words[*at], '=');
    if (!options[which].value) {
        given->given[which] = name;
        return equals ? pd_fail(error, PD_BAD_INPUT, "%s takes no value; write it alone", name)
                      : PD_OK;
    }
    const char *value = equals ? equals + 1 : ++*at < count ? words[*at] : "";
    if (!value[0] || (!equals && strncmp(value, "--", 2) == 0))
        return pd_fail(error, PD_BAD_INPUT, "%s needs a value; write %s %s", name, name,
                       options[which].value);
    given->given[which] = value;
    if (which == OPTION_SET)
        given->settings[given->setting_count++] = value;
    return PD_OK;
}

static pd_status read_threads(const char *text, unsigned *threads, pd_error *error)
{
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > MOST_THREADS)
        return pd_fail(error, PD_BAD_INPUT, "--threads is '%s'; give a whole number from 1 to %d",
                       text, MOST_THREADS);
    *threads = (unsigned)count;
    return PD_OK;
}

pd_status arguments_parse(const command *chosen, int count, char **words, arguments *given,
                          pd_error *error)
{
    *given = (arguments){.settings = (const char **)calloc((size_t)count + 1, sizeof(char *)),
                         .operands = (const char **)calloc((size_t)count + 1, sizeof(char *))};
    if (!given->settings || !given->operands)
        return pd_out_of_memory(error);
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        if (options_ended || words[at][0] != '-')
            given->operands[given->operand_count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else
            PD_TRY(read_option(chosen, count, words, &at, given, error));
    }
    if (given->given[OPTION_HELP])
        return PD_OK;
    if (given->operand_count > chosen->most_operands)
        return pd_fail(error, PD_BAD_INPUT,
                       "'%s' is one argument too many; see 'pendula %s --help'",
                       given->operands[chosen->most_operands], chosen->name);
    if (given->operand_count < chosen->least_operands)
        return pd_fail(error, PD_BAD_INPUT, "an argument is missing; write, for example, %s",
                       chosen->example);
    return given->given[OPTION_THREADS]
               ? read_threads(given->given[OPTION_THREADS], &given->threads, error)
               : PD_OK;
}

void arguments_free(arguments *given)
{
    free((void *)given->settings);
    free((void *)given->operands);
}

void print_command_help(const command *chosen)
{
    printf("Usage: pendula %s %s%s[OPTION]...\n%s.\n\n", chosen->name, chosen->operands,
           chosen->operands[0] ? " " : "", chosen->purpose);
    for (option which = 0; which < OPTION_COUNT; which++) {
        if (!takes(chosen, which))
            continue;
        const char *letter = options[which].letter, *value = options[which].value;
        char form[64];
        snprintf(form, sizeof form, "%s%s%s %s", letter ? letter : "", letter ? ", " : "    ",
                 options[which].name, value ? value : "");
        printf("  %-21s %s\n", form, options[which].purpose);
    }
    printf("\nExample: %s\n", chosen->example);
}
