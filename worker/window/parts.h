/* parts.h: one partition in parts, each a range of its order, that are computed apart. Peers are in
 * one part. A part borrows the rows at the ends of its neighbours, for frames and offsets that
 * reach over, and merges in their totals, for unbounded frames. window_calls_reach says which calls
 * allow it. The parts are the rows of different workers, or slices of spilled rows. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/window/calls.h"

typedef struct Totals {
    uint64_t rows, groups;
    Value *values; /* by call, and NULL where it takes no totals; absent until they are known */
} Totals;

typedef struct Part {
    Batch ends; /* its first and last rows, as far as the calls reach, in order and none twice */
    Totals own;
    Totals before, after; /* of all the other parts */
} Part;
typedef LIST(Part) PartList;

/* A sorted sheet's `ends`. */
Batch part_ends_of(Arena *arena, const Sheet *sheet, size_t reach);
/* Appends the `ends` of all the parts taken as one. */
void parts_join_ends(const PartList *parts, size_t reach, Arena *scratch, RowBuffer *out);

/* Of the sheet's own rows, in the arena. `states` is NULL if there are none. */
MUST_CHECK Status part_measure(const Crew *crew, const Sheet *sheet, CallState *states,
                               Arena *arena, Totals *out, Error *err);
/* The totals of all the parts taken as one. */
MUST_CHECK Status parts_add_up(const Operator *op, Arena *arena, const PartList *parts, Totals *out,
                               Error *err);
/* Sets every `before` and `after`. */
MUST_CHECK Status parts_accumulate(const Operator *op, Arena *arena, PartList *parts, Error *err);

/* Extends the sheet, which is sorted and a view of `buffer`, and says where its own rows stand. It
 * needs the parts' ends and counts of rows. One member of the crew calls it. */
MUST_CHECK Status part_borrow_rows(const Crew *crew, const PartList *parts, size_t index,
                                   RowBuffer *buffer, Sheet *sheet, Error *err);
/* Numbers the divided sheet's groups. What it returns takes the results of the calls over the
 * part's own rows to those over the whole partition. */
RETURNS_NONNULL Evaluator *part_take_totals(const Crew *crew, const Part *part, Sheet *sheet);
