/* Studies run through pendula.h, and the numbers of results and reference tables.
 *
 * Everything that is returned lives until the process exits. Each distinct kernel takes seconds to
 * build, so let tests differ in values rather than in model, order or precision. */
#ifndef PD_TESTS_RUN_H
#define PD_TESTS_RUN_H

#include "support/check.h"

/* Only `study` is needed. */
typedef struct {
    const char *study;       /* the text of job.yaml */
    const char *model;       /* the text of model.yaml, beside it */
    const char *list;        /* the text of list.csv, beside it */
    const char *settings[8]; /* as for --set, up to a NULL */
    const char *device;      /* NULL: cpu */
    unsigned threads;        /* 0: all */
    const char *folder;      /* NULL: a new one among the scratch files */
    bool overwrite, dry;
    pd_shard shard;
    double checkpoint_every; /* 0: as usual */
    bool (*on_progress)(void *context, const pd_progress *progress);
} job;

typedef struct {
    pd_status status; /* unless PD_OK, `error` has the message */
    const char *folder, *report;
    const char *remarks; /* notes and warnings, a line each */
} finished_job;

finished_job try_job(job given);
/* Fails the test unless the run succeeds. */
finished_job run_job(job given);

/* Expects PD_BAD_INPUT before the folder is made, and a message with each of the given parts:
 *     assert_refused((job){.study = "time: 0"}, "job.yaml:1", "positive");
 * A job with several fields needs its own parentheses, as in any macro's argument. */
#define assert_refused(given, ...) check_refused(given, (const char *[]){__VA_ARGS__, NULL})
void check_refused(job given, const char *const *parts);

/* Each of `cases` is a last line for the study `head`, and a part of that line's refusal. */
#define assert_lines_refused(head, cases) check_lines_refused(head, cases, PD_COUNT(cases))
void check_lines_refused(const char *head, const char *const cases[][2], size_t count);

typedef struct {
    size_t count;
    double *at;
} series;

/* All values of a variable of FOLDER/result.nc, in the file's order. */
series read_variable(const char *folder, const char *name);
/* A column of tests/reference/TABLE. A cell that is no number is NaN. */
series read_reference(const char *table, const char *column);
/* The columns, such as "q1,q2", of that table as CSV: a job's `list`. */
const char *reference_as_list(const char *table, const char *columns);

#define assert_same_bits(actual, expected) check_same_bits(actual, expected, __FILE__, __LINE__)
void check_same_bits(series actual, series expected, const char *file, int line);

const char *read_text(const char *path);
/* printf to a new string. Use pd_number for floating-point numbers. */
const char *text_of(const char *format, ...) PD_PRINTF(1, 2);

#endif
