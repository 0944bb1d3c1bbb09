#include "common/arena.h"

#include "common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#if HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

enum { ALIGNMENT = 16, FIRST_BLOCK_BYTES = 8192, LARGEST_GROWTH_BYTES = 8 << 20 };

struct ArenaBlock {
    ArenaBlock *older;
    size_t bytes; /* with this header */
};

static void start_block(Arena *arena, ArenaBlock *block)
{
    arena->block = block;
    arena->next = (char *)(block + 1);
    arena->end = (char *)block + block->bytes;
    ASAN_POISON_MEMORY_REGION(arena->next, (size_t)(arena->end - arena->next));
}

static NEVER_INLINE void add_block(Arena *arena, size_t needed)
{
    const size_t grown = arena->block == NULL
                             ? FIRST_BLOCK_BYTES
                             : MIN(2 * arena->block->bytes, (size_t)LARGEST_GROWTH_BYTES);
    const size_t exact = needed + sizeof(ArenaBlock);
    const size_t bytes =
        exact > LARGEST_GROWTH_BYTES ? exact : power_of_two_above(MAX(grown, exact));
    ArenaBlock *block = memory_allocate(bytes);
    *block = (ArenaBlock){arena->block, bytes};
    start_block(arena, block);
}

void *arena_allocate(Arena *arena, size_t bytes)
{
    const size_t guard = HAS_ADDRESS_SANITIZER ? MEMORY_PADDING_BYTES + ALIGNMENT : 0;
    const size_t taken = (bytes + guard + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (UNLIKELY(arena->next == NULL || taken > (size_t)(arena->end - arena->next)))
        add_block(arena, taken);
    char *start = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(start, bytes + MEMORY_PADDING_BYTES);
    return start;
}

void *arena_allocate_zeroed(Arena *arena, size_t bytes)
{
    return memset(arena_allocate(arena, bytes), 0, bytes);
}

void *arena_copy(Arena *arena, const void *source, size_t bytes)
{
    void *copy = arena_allocate(arena, bytes);
    return bytes == 0 ? copy : memcpy(copy, source, bytes);
}

char *arena_string(Arena *arena, const char *bytes, size_t length)
{
    char *string = arena_allocate(arena, length + 1);
    if (length > 0)
        memcpy(string, bytes, length);
    string[length] = '\0';
    return string;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char short_string[128];
    const size_t bytes =
        (size_t)vsnprintf(short_string, sizeof short_string, format, arguments) + 1;
    va_end(arguments);
    if (bytes <= sizeof short_string)
        return arena_copy(arena, short_string, bytes);
    char *string = arena_allocate(arena, bytes);
    va_start(arguments, format);
    (void)vsnprintf(string, bytes, format, arguments);
    va_end(arguments);
    return string;
}

size_t arena_bytes(const Arena *arena)
{
    size_t bytes = 0;
    for (const ArenaBlock *block = arena->block; block != NULL; block = block->older)
        bytes += block->bytes;
    return bytes;
}

static void free_block(ArenaBlock *block)
{
    ASAN_UNPOISON_MEMORY_REGION(block, block->bytes);
    memory_free(block, block->bytes);
}

void arena_reset(Arena *arena)
{
    ArenaBlock *largest = arena->block;
    if (largest == NULL)
        return;
    for (ArenaBlock *block = largest->older, *older; block != NULL; block = older) {
        older = block->older;
        const bool is_larger = block->bytes > largest->bytes;
        free_block(is_larger ? largest : block);
        largest = is_larger ? block : largest;
    }
    largest->older = NULL;
    start_block(arena, largest);
}

void arena_destroy(Arena *arena)
{
    arena_reset(arena);
    if (arena->block != NULL)
        free_block(arena->block);
    *arena = (Arena){0};
}
