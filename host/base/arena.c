#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_BLOCK_UNITS = 2048 };

struct pd_arena_block {
    struct pd_arena_block *older;
    size_t used, capacity; /* in units */
    max_align_t units[];
};

void *pd_arena_take(pd_arena *arena, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / 2 / size)
        return NULL;
    const size_t units = (count * size + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    struct pd_arena_block *block = arena->newest;
    if (!block || units > block->capacity - block->used) {
        const size_t capacity = units > USUAL_BLOCK_UNITS ? units : USUAL_BLOCK_UNITS;
        block = calloc(1, sizeof *block + capacity * sizeof(max_align_t));
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    block->used += units;
    return block->units + block->used - units;
}

char *pd_arena_copy(pd_arena *arena, const char *bytes, size_t length)
{
    char *copy = pd_arena_take(arena, length + 1, 1);
    if (copy)
        memcpy(copy, bytes, length);
    return copy;
}

void pd_arena_free(pd_arena *arena)
{
    while (arena->newest) {
        struct pd_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
