/* Compares a trajectory with a closed form. */
#ifndef PD_TESTS_HISTORY_H
#define PD_TESTS_HISTORY_H

#include "support/run.h"

/* What the default tolerance must reach on a regular motion, as a part of that motion's size. */
#define USUAL_BOUND 1e-7

/* `expected` is an expression in t. */
#define assert_history(folder, name, member, expected, bound)                                  \
    do {                                                                                       \
        const series times = read_variable(folder, "time"), all = read_variable(folder, name); \
        assert_true(((size_t)(member) + 1) * times.count <= all.count);                        \
        for (size_t sample = 0; sample < times.count; sample++) {                              \
            const double t = times.at[sample];                                                 \
            (void)t;                                                                           \
            assert_near(all.at[(size_t)(member)*times.count + sample], expected, bound);       \
        }                                                                                      \
    } while (0)

/* The folder of a trajectory study with these further `keys`, of the model with this text. */
static inline const char *trajectory_of(const char *model, const char *keys)
{
    const char *study =
        text_of("study: trajectory\nmodel: model.yaml\npicture: {dpi: 30}\n%s", keys);
    return run_job((job){.study = study, .model = model}).folder;
}

#endif
