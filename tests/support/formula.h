/* Expressions in the coordinates x, y, z and the parameter k: random ones, and their values. */
#ifndef PD_TESTS_FORMULA_H
#define PD_TESTS_FORMULA_H

#include "model/expression.h"
#include "support/run.h"

enum { FORMULA_COORDINATES = 3 };

typedef struct {
    double q[FORMULA_COORDINATES], k;
} point;

/* One graph serves all of a test. Give these to cmocka as its setup and teardown. */
extern pd_graph graph;
extern pd_scope scope;
int open_graph(void **state);
int close_graph(void **state);
#define graph_test(test) cmocka_unit_test_setup_teardown(test, open_graph, close_graph)

pd_node parsed(const char *text);
/* Modes, if any, are set by the caller. Sines and cosines of the coordinates are provided. */
double value_in_modes(pd_node node, point at, const double *modes);
#define value_at(node, at) value_in_modes(node, at, NULL)

point random_point(uint64_t *seed);

typedef struct {
    const char *text;
    double value; /* by the C library */
} formula;

/* Uses every operation, each within its domain; those that branch only if `may_branch`. */
formula random_formula(uint64_t *seed, int depth, bool may_branch, point at);

#endif
