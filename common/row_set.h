/* row_set.h: a set of row ids, as bitmaps of the blocks that have any. A zeroed RowSet is empty.
 *
 * A set is a view. What the functions here return lives in the arena and shares blocks with the
 * operands, which must outlive it. row_set_keep makes a set that outlives them. */
#pragma once
#include "common/list.h"
#include "common/text.h"

typedef int64_t RowId; /* never negative */

enum { ROW_BLOCK_BITS = 14, ROW_BLOCK_ROWS = 1 << ROW_BLOCK_BITS };

typedef struct RowBlock RowBlock;
typedef struct RowSetEntry {
    RowId first; /* a multiple of ROW_BLOCK_ROWS */
    RowBlock *block;
} RowSetEntry;

typedef struct RowSet {
    LIST(RowSetEntry) entries; /* in order, and none empty */
    uint64_t count;
} RowSet;

/* These two are for a set that only they have made, since they write to its blocks. */
void row_set_add(Arena *arena, RowSet *set, const RowId *ids, size_t count);
void row_set_add_range(Arena *arena, RowSet *set, RowId first, uint64_t count);

RowSet row_set_union(Arena *arena, const RowSet *left, const RowSet *right);
RowSet row_set_difference(Arena *arena, const RowSet *left, const RowSet *right);
RowSet row_set_intersection(Arena *arena, const RowSet *left, const RowSet *right);
bool row_sets_overlap(const RowSet *left, const RowSet *right);

bool row_set_contains(const RowSet *set, RowId id);
/* Of the ids from `first` to `last`. */
uint64_t row_set_count_between(const RowSet *set, RowId first, RowId last);
/* marks[i] = 0 if the set has first + i, or ids[i]; else 1. */
void row_set_mark_absent_range(const RowSet *set, RowId first, size_t count, uint8_t *marks);
void row_set_mark_absent(const RowSet *set, const RowId *ids, size_t count, uint8_t *marks);

Text row_set_pack(Arena *arena, const RowSet *set);
/* Adds the ids of a packed set, as row_set_add does. False if the bytes are no such set. */
bool row_set_unpack(Arena *arena, Text bytes, RowSet *set);

/* A set with memory of its own, which shares the blocks of other kept sets. Thread-safe. */
RowSet row_set_keep(const RowSet *set);
void row_set_release(RowSet *kept);
