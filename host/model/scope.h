/* The names that an expression may use. */
#ifndef PD_MODEL_SCOPE_H
#define PD_MODEL_SCOPE_H

#include "model/graph.h"

/* A name whose node is PD_NO_NODE is defined further on. */
typedef struct {
    const char **names;
    pd_node *nodes;
    size_t count;
} pd_scope;

/* The position of `name` in the scope, or -1. */
int pd_scope_find(const pd_scope *scope, const char *name);

/* Starts as {0}, and serves one scope, which must not change meanwhile. */
typedef struct {
    int searches;
    size_t size;
    int *buckets; /* positions, counted from 1 */
} pd_scope_index;

/* The same search. Once it has been made a few times, it builds a hash table in `index`. */
int pd_scope_find_often(const pd_scope *scope, pd_scope_index *index, const char *name);
void pd_scope_index_free(pd_scope_index *index);

#endif
