/* range_fold.h: aggregates that cannot be taken back by subtracting, such as min, moments, and sums
 * of doubles. The order in which they fold does not matter.
 *
 * The places are cut into blocks, and each keeps the fold of its block up to it and from it on. A
 * frame is then the end of one block, some whole blocks and the start of another. The whole blocks
 * come from a segment tree, which is asked only when they differ from the last row's. */
#pragma once
#include "common/aggregates/moments.h"
#include "worker/window/frames.h"

typedef enum {
    FOLD_ADD,
    FOLD_MULTIPLY,
    FOLD_LEAST, /* integers that order as the values do, or for max their complements */
    FOLD_AND,
    FOLD_OR,
    FOLD_XOR,
    FOLD_FIRST_PLACE, /* the place of the value that sorts first, for text and wide integers */
    FOLD_MOMENTS
} FoldKind;

/* A cell is one word, or for moments as many as their state has. */
typedef union FoldWord {
    int64_t integer;
    double real;
} FoldWord;

typedef struct RangeFold {
    FoldKind kind;
    const MomentKind *moments;
    const Vector *column;
    KeyColumn key; /* by row, for FOLD_FIRST_PLACE; it is descending for max */
    const uint32_t *order;
    FoldWord *cells, *heads, *tails; /* by place */
    FoldWord *tree;                  /* block b is node block_count + b */
    size_t block_count;
} RangeFold;

MUST_CHECK Status range_fold_build(RangeFold *fold, Crew *crew, const Sheet *sheet, WindowKind kind,
                                   const Vector *column, Error *err);
/* What a frame without values gives is valid but meaningless. */
Vector range_fold_find(const RangeFold *fold, const Chunk *chunk, const Frames *frames);
