/* arena.h: memory that is freed all at once. One thread uses an arena at a time.
 * A zeroed Arena is empty and ready. Allocations are aligned and padded as memory.h's are. */
#pragma once
#include "common/compiler.h"

typedef struct ArenaBlock ArenaBlock;
typedef struct Arena {
    ArenaBlock *block; /* the newest */
    char *next, *end;
} Arena;

RETURNS_NONNULL void *arena_allocate(Arena *arena, size_t bytes);
RETURNS_NONNULL void *arena_allocate_zeroed(Arena *arena, size_t bytes);
RETURNS_NONNULL void *arena_copy(Arena *arena, const void *source, size_t bytes);
/* Copies `length` bytes and adds a terminator. */
RETURNS_NONNULL char *arena_string(Arena *arena, const char *bytes, size_t length);
RETURNS_NONNULL PRINTF_LIKE(2, 3) char *arena_format(Arena *arena, const char *format, ...);

/* The memory that it holds. */
size_t arena_bytes(const Arena *arena);

/* Forgets every allocation, but keeps the largest block for the next ones. */
void arena_reset(Arena *arena);
/* Frees everything and leaves the arena empty and ready. */
void arena_destroy(Arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_allocate_zeroed(arena, sizeof(type)))
#define ARENA_ZEROED(arena, type, count) \
    ((type *)arena_allocate_zeroed(arena, sizeof(type) * (count)))
/* Uninitialised. */
#define ARENA_ARRAY(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))
