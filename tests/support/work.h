/* For tests of runs that are split or interrupted. Folders are named within the scratch folder. */
#ifndef PD_TESTS_WORK_H
#define PD_TESTS_WORK_H

#include "support/tool.h"

/* Chaotic, so that one wrong bit would show; with mirror images, members that cannot flip, and a
 * last tile that is not full. */
#define CHAOTIC_MAP                                                             \
    "study: flip-time\nmodel: double-pendulum\ntime: 100\npicture: {dpi: 30}\n" \
    "grid: {q1: {from: -pi, to: pi, count: 93}, q2: {from: -pi, to: pi, count: 91}}\n"

/* The exit status by which a suite tells CTest that it was skipped. */
#define SUITE_SKIPPED 77
int skip_suite(const char *reason);

/* Runs a command of sh in the scratch folder, where $PENDULA is the tool and $SUPPORT this folder.
 * `out` has both its output and its errors. */
tool_exit try_shell(const char *format, ...) PD_PRINTF(1, 2);
/* Fails the test unless it exits with 0. Returns its output. */
#define shell(...) check_shell(try_shell(__VA_ARGS__))
const char *check_shell(tool_exit ended);

/* An absolute path that lives until the process exits. */
const char *folder_named(const char *name);
/* How many paths match, and in `*first`, unless that is NULL, the first of them. */
size_t count_paths(const char *pattern, const char **first);

/* Every variable has the same bits, and no working file is left in `folder`. */
void assert_same_result(const char *folder, const char *expected);

#endif
