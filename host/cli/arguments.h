/* Parses the options and operands of a command. */
#ifndef PD_CLI_ARGUMENTS_H
#define PD_CLI_ARGUMENTS_H

#include "pendula.h"

typedef enum {
    OPTION_OUTPUT,
    OPTION_SET,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_SHARD,
    OPTION_CHECKPOINT,
    OPTION_SHARDS,
    OPTION_GPUS,
    OPTION_PARTITION,
    OPTION_MERGE_PARTITION,
    OPTION_ACCOUNT,
    OPTION_TIME_LIMIT,
    OPTION_MAX_RUNNING,
    OPTION_SBATCH,
    OPTION_MAP,
    OPTION_AT,
    OPTION_BY,
    OPTION_PORT,
    OPTION_NO_BROWSER,
    OPTION_OVERWRITE,
    OPTION_DRY_RUN,
    OPTION_PARTIAL,
    OPTION_QUIET,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_COUNT
} option;

#define TAKES(option) (1U << (option))

typedef struct {
    const char *values[OPTION_COUNT]; /* an option's last value; a flag's name; NULL if absent */
    const char **settings, **operands, **sbatch_words;
    size_t setting_count, operand_count, sbatch_count;
    unsigned counts[OPTION_COUNT]; /* values of integer options; 0 if absent */
    pd_shard shard;
    double checkpoint_every;
} arguments;

typedef struct {
    const char *name, *operands, *purpose;
    size_t least_operands, most_operands;
    unsigned options; /* TAKES(...) of each option that the command accepts */
    const char *example;
    pd_status (*run)(const arguments *given, pd_error *error);
    const char *activity;   /* for the status line; NULL if the command takes no time */
    const char *if_stopped; /* what to tell the user then; may be NULL */
} command;

/* The table in commands.c. A row without a name ends it. */
extern const command commands[];

/* Parses the `words` after the command's name. Call arguments_free even after a failure. */
pd_status arguments_parse(const command *chosen, int count, char **words, arguments *given,
                          pd_error *error);
void arguments_free(arguments *given);

void print_command_help(const command *chosen);

#endif
