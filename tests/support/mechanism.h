/* What the suites of constrained and impacting mechanisms share. */
#ifndef PD_TESTS_MECHANISM_H
#define PD_TESTS_MECHANISM_H

#include "support/history.h"

#define EXACT "integrator: {tolerance: 1e-15}\n"

/* A study of a shipped model, or of the model with this text. Its further `keys` start on line 4.
 */
static inline job study_of(const char *type, const char *model, const char *keys)
{
    const bool is_shipped = !strchr(model, ':');
    return (job){.study = text_of("study: %s\nmodel: %s\npicture: {dpi: 30}\n%s", type,
                                  is_shipped ? model : "model.yaml", keys),
                 .model = is_shipped ? NULL : model};
}

static inline const char *exact_motion(const char *model, const char *keys)
{
    return run_job(study_of("trajectory", model, text_of(EXACT "%s", keys))).folder;
}

static inline double first_of(const char *folder, const char *name)
{
    return read_variable(folder, name).at[0];
}

static inline double last_of(const char *folder, const char *name)
{
    const series values = read_variable(folder, name);
    return values.at[values.count - 1];
}

/* A pendulum in Cartesian coordinates, whose pivot may move, with a wall at x = w. */
#define ROD                                                        \
    "coordinates: [x, y]\nparameters: {w: -9, e: 1, u: 0, g: 1}\n" \
    "initial: {x: sin(1)}\nguess: {y: -1}\ngravity: g\n"           \
    "bodies: {bob: {mass: 2, at: [x, y]}}\n"                       \
    "constraints: {rod: ((x - u*t)^2 + y^2 - 1)/2}\n"              \
    "contacts: {wall: {gap: x - w, restitution: e}}\n"

/* Three balls of unit diameter above a table that may shake. */
#define BALLS                                                                                  \
    "coordinates: [a, b, c]\nparameters: {g: 0, e: 1, f: 1, m: 1, A: 0, w: 1}\ngravity: g\n"   \
    "initial: {a: 10, b: 20, c: 30}\n"                                                         \
    "bodies: {A: {mass: 1, at: [0, a]}, B: {mass: m, at: [0, b]}, C: {mass: 1, at: [0, c]}}\n" \
    "contacts:\n  table: {gap: a - A*sin(w*t), restitution: f}\n"                              \
    "  lower: {gap: b - a - 1, restitution: e}\n  upper: {gap: c - b - 1, restitution: f}\n"

#endif
