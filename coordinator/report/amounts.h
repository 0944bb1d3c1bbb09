/* amounts.h: counts, sizes and times as a sentence has them. The texts are in the arena. */
#pragma once
#include "common/arena.h"

/* "1,234,567" */
RETURNS_NONNULL const char *amount_of_rows(Arena *arena, uint64_t count);
/* "1.2 MB" */
RETURNS_NONNULL const char *amount_of_bytes(Arena *arena, uint64_t bytes);
/* "12.3 ms" */
RETURNS_NONNULL const char *amount_of_time(Arena *arena, uint64_t time_ns);
