/* index_ranges.h: the ranges of an index that hold every row on which some conditions are true. */
#pragma once
#include "proto/plan.h"

typedef struct IndexRanges {
    LIST(EntryRange) ranges;
    size_t key_count;   /* that they restrict; 0 if the conditions say nothing of the first key */
    size_t equal_count; /* of those, the keys with single values: all, or all but the last */
    bool has_null;
    ExprList conditions; /* that were used */
} IndexRanges;

IndexRanges index_ranges_find(Arena *arena, const ExprList *conditions, const ColumnList *keys);

/* Whether the expression is the column, perhaps cast in a way that changes no held value. */
bool index_key_is(const Expr *expr, ColumnId column);
