/* The table of options, and the parser. getopt_long is not used: it would accept abbreviations,
 * such as --over for --overwrite, and would read -o=DIR as the folder "=DIR". */
#include "arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/words.h"

static const struct {
    const char *name, *letter, *value, *purpose;
    unsigned most; /* the largest value of an integer option; 0 for other options */
} options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"--output", "-o", "DIR",
                       .purpose = "the folder; by default results/<the study's stem>"},
    [OPTION_SET] = {"--set", NULL, "KEY=VALUE",
                    .purpose = "change a dotted key to a YAML value; may be repeated"},
    [OPTION_DEVICE] = {"--device", NULL, "D",
                       .purpose = "auto (default), gpu, cpu, cuda[:N], opencl[:N], or a list"},
    [OPTION_THREADS] = {"--threads", NULL, "N", "how many CPU threads to use; by default all",
                        4096},
    [OPTION_SHARD] = {"--shard", NULL, "I/N",
                      .purpose = "compute only part I of N, counted from 0"},
    [OPTION_CHECKPOINT] = {"--checkpoint-every", NULL, "SECONDS",
                           .purpose = "how often to save the work; by default 30"},
    [OPTION_SHARDS] = {"--shards", NULL, "N", "the tasks in the job array; required",
                       PD_MOST_SHARDS},
    [OPTION_GPUS] = {"--gpus", NULL, "N", "GPUs for each task, which fails without them", 32},
    [OPTION_PARTITION] = {"--partition", NULL, "P", .purpose = "Slurm's partition"},
    [OPTION_MERGE_PARTITION] = {"--merge-partition", NULL, "P",
                                .purpose = "another partition for the merge, which needs no GPU"},
    [OPTION_ACCOUNT] = {"--account", NULL, "A", .purpose = "Slurm's account"},
    [OPTION_TIME_LIMIT] = {"--time-limit", NULL, "T",
                           .purpose = "such as 4:00:00; a task then requeues itself"},
    [OPTION_MAX_RUNNING] = {"--max-running", NULL, "N", "the most tasks at a time", PD_MOST_SHARDS},
    [OPTION_SBATCH] = {"--sbatch", NULL, "ARG",
                       .purpose = "one more argument for sbatch; may be repeated"},
    [OPTION_MAP] = {"--map", NULL, "N",
                    "time the default map at N x N, files and pictures included", 1 << 16},
    [OPTION_AT] = {"--at", NULL, "X,Y", .purpose = "a point on the map, such as 2,pi/4; required"},
    [OPTION_BY] = {"--by", NULL, "FACTOR", .purpose = "how many times closer; by default 5"},
    [OPTION_PORT] = {"--port", NULL, "N", "the port to listen on; by default any free one", 65535},
    [OPTION_NO_BROWSER] = {"--no-browser", NULL, NULL, .purpose = "only print the address"},
    [OPTION_OVERWRITE] = {"--overwrite", NULL, NULL,
                          .purpose = "replace what another study left in the folder"},
    [OPTION_DRY_RUN] = {"--dry-run", NULL, NULL,
                        .purpose = "show the plan, the device and the output's size"},
    [OPTION_PARTIAL] = {"--partial", NULL, NULL,
                        .purpose = "use what an unfinished run has saved so far"},
    [OPTION_QUIET] = {"--quiet", "-q", NULL, .purpose = "print no progress, notes or summary"},
    [OPTION_JSON] = {"--json", NULL, NULL, .purpose = "print JSON"},
    [OPTION_HELP] = {"--help", "-h", NULL, .purpose = "show this help"},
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

/* Reads the option words[*at]. Advances `*at` if the option's value is a separate word. */
static pd_status read_option(const command *chosen, int count, char **words, int *at,
                             arguments *given, pd_error *error)
{
    option which = OPTION_HELP;
    PD_TRY(find_option(chosen, words[*at], &which, error));
    const char *name = options[which].name, *equals = strchr(words[*at], '=');
    if (!options[which].value) {
        given->values[which] = name;
        return equals ? pd_fail(error, PD_BAD_INPUT, "%s takes no value; write it alone", name)
                      : PD_OK;
    }
    const char *value = equals ? equals + 1 : ++*at < count ? words[*at] : "";
    if (!value[0] || (!equals && which != OPTION_SBATCH && strncmp(value, "--", 2) == 0))
        return pd_fail(error, PD_BAD_INPUT, "%s needs a value; write %s %s", name, name,
                       options[which].value);
    given->values[which] = value;
    if (which == OPTION_SET)
        given->settings[given->setting_count++] = value;
    if (which == OPTION_SBATCH)
        given->sbatch_words[given->sbatch_count++] = value;
    return PD_OK;
}

/* Reads digits and advances `*text`. False if there are none, or the value exceeds `most`. */
static bool read_whole(const char **text, unsigned most, unsigned *value)
{
    const size_t digits = strspn(*text, "0123456789");
    const unsigned long found = digits ? strtoul(*text, NULL, 10) : 0;
    *text += digits;
    *value = (unsigned)found;
    return digits > 0 && found <= most;
}

static pd_status read_shard(const char *text, pd_shard *shard, pd_error *error)
{
    const char *at = text;
    if (read_whole(&at, PD_MOST_SHARDS, &shard->index) && *at++ == '/' &&
        read_whole(&at, PD_MOST_SHARDS, &shard->count) && !*at && shard->index < shard->count)
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "--shard is '%s'; write I/N, such as 0/4, with I from 0 to N - 1 and N up to %d",
                   text, PD_MOST_SHARDS);
}

static pd_status read_interval(const char *text, double *seconds, pd_error *error)
{
    const char *end = NULL;
    *seconds = pd_read_number(text, &end);
    if (!*end && *seconds > 0)
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT,
                   "--checkpoint-every is '%s'; give a positive number of seconds, such as 30",
                   text);
}

static pd_status read_numbers(arguments *given, pd_error *error)
{
    for (option which = 0; which < OPTION_COUNT; which++) {
        const char *at = given->values[which];
        const unsigned most = options[which].most,
                       least = which != OPTION_GPUS && which != OPTION_PORT;
        if (at && most &&
            !(read_whole(&at, most, &given->counts[which]) && !*at &&
              given->counts[which] >= least))
            return pd_fail(error, PD_BAD_INPUT, "%s is '%s'; give a whole number from %u to %u",
                           options[which].name, given->values[which], least, most);
    }
    if (given->values[OPTION_SHARD])
        PD_TRY(read_shard(given->values[OPTION_SHARD], &given->shard, error));
    return given->values[OPTION_CHECKPOINT]
               ? read_interval(given->values[OPTION_CHECKPOINT], &given->checkpoint_every, error)
               : PD_OK;
}

pd_status arguments_parse(const command *chosen, int count, char **words, arguments *given,
                          pd_error *error)
{
    *given = (arguments){.settings = (const char **)calloc((size_t)count + 1, sizeof(char *)),
                         .operands = (const char **)calloc((size_t)count + 1, sizeof(char *)),
                         .sbatch_words = (const char **)calloc((size_t)count + 1, sizeof(char *))};
    if (!given->settings || !given->operands || !given->sbatch_words)
        return pd_out_of_memory(error);
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        if (options_ended || words[at][0] != '-' || strcmp(words[at], "-") == 0)
            given->operands[given->operand_count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else
            PD_TRY(read_option(chosen, count, words, &at, given, error));
    }
    if (given->values[OPTION_HELP])
        return PD_OK;
    if (given->operand_count > chosen->most_operands)
        return pd_fail(error, PD_BAD_INPUT,
                       "'%s' is one argument too many; see 'pendula %s --help'",
                       given->operands[chosen->most_operands], chosen->name);
    if (given->operand_count < chosen->least_operands)
        return pd_fail(error, PD_BAD_INPUT, "an argument is missing; write, for example, %s",
                       chosen->example);
    return read_numbers(given, error);
}

void arguments_free(arguments *given)
{
    free((void *)given->settings);
    free((void *)given->operands);
    free((void *)given->sbatch_words);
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
        printf("  %-30s %s\n", form, options[which].purpose);
    }
    if (strcmp(chosen->operands, "STUDY.yaml") == 0)
        puts("\nWith - for STUDY.yaml, the study is read from standard input.");
    printf("\nExample: %s\n", chosen->example);
}
