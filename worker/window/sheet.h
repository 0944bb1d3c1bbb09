/* sheet.h: whole partitions in sorted order, and where they and their groups of peers begin.
 * Every member of a crew has a copy, and the arrays are shared. */
#pragma once
#include "worker/sort/crew.h"

/* Segment s has the places from starts[s] up to starts[s + 1]. */
typedef struct Segments {
    uint32_t *starts;
    size_t count;
} Segments;

typedef struct Sheet {
    Batch view;
    const ColumnList *layout;
    const uint32_t *order; /* a row of the view for each place */
    uint8_t *marks;        /* by place: what begins there */
    Segments partitions, groups;
    uint32_t *first_groups; /* by partition */
    /* Where workers share a partition: the places that are not borrowed from the others, and what
     * the partition has beyond the sheet. */
    Places own;
    uint64_t rows_before, rows_after, groups_before;
} Sheet;

/* Some consecutive places, and the segments that each lies in. */
typedef struct Chunk {
    const Sheet *sheet;
    Arena *scratch;
    size_t first, count;
    const uint32_t *partitions, *groups; /* `groups` is NULL unless peers were marked */
} Chunk;

/* Fills in the marks and segments. The keys after the first `partition_count` tell peers apart. */
MUST_CHECK Status sheet_divide(Sheet *sheet, Crew *crew, SortKeys keys, size_t partition_count,
                               bool marks_peers, Error *err);

size_t segments_find(const Segments *segments, size_t place);
Chunk sheet_chunk(const Sheet *sheet, Arena *scratch, Places places);

/* A column by row, and some of it by place. */
RETURNS_NONNULL const Vector *sheet_column(const Sheet *sheet, ColumnId column);
Vector sheet_fetch(const Sheet *sheet, Arena *arena, const Vector *column, Places places);

/* An integer operand's value for each place; *nulls is NULL if none is. */
RETURNS_NONNULL const int64_t *chunk_integers(const Chunk *chunk, const WindowOperand *operand,
                                              const uint8_t **nulls);

#define NO_PLACE UINT32_MAX
/* The column's values at the places, and NULL for NO_PLACE. Overwrites `places`. */
Vector chunk_values_at(const Chunk *chunk, const Vector *column, uint32_t *places);

/* An aggregate's state for each place, as texts. */
Vector chunk_states(const Chunk *chunk, const void *states, size_t state_bytes);

static inline uint32_t chunk_partition_start(const Chunk *chunk, size_t index)
{
    return chunk->sheet->partitions.starts[chunk->partitions[index]];
}

static inline uint32_t chunk_partition_end(const Chunk *chunk, size_t index)
{
    return chunk->sheet->partitions.starts[chunk->partitions[index] + 1];
}

static inline uint32_t chunk_group_start(const Chunk *chunk, size_t index)
{
    return chunk->sheet->groups.starts[chunk->groups[index]];
}

static inline uint32_t chunk_group_end(const Chunk *chunk, size_t index)
{
    return chunk->sheet->groups.starts[chunk->groups[index] + 1];
}
