/* Many small allocations with one lifetime. */
#ifndef PD_BASE_ARENA_H
#define PD_BASE_ARENA_H

#include <stddef.h>

/* Starts as {0}. */
typedef struct {
    struct pd_arena_block *newest;
} pd_arena;

/* Zeroed room for `count` items, or NULL when memory runs out. */
void *pd_arena_take(pd_arena *arena, size_t count, size_t size);
/* A terminated copy of `length` bytes, or NULL. */
char *pd_arena_copy(pd_arena *arena, const char *bytes, size_t length);
void pd_arena_free(pd_arena *arena);

#endif
