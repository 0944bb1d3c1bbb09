/* row_groups.h: the rows of a batch, sorted by where they go. */
#pragma once
#include "common/arena.h"

/* Destination d gets rows[starts[d]] up to rows[starts[d + 1]], which rise. */
typedef struct RowGroups {
    const uint32_t *rows, *starts;
} RowGroups;

RowGroups group_by_destination(Arena *scratch, const uint32_t *destinations, size_t row_count,
                               uint32_t destination_count);
