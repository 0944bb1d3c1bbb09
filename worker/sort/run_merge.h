/* run_merge.h: cuts the common order of some spilled runs into slices that fit in memory. A slice
 * is read and sorted by itself, so any number of servers work at once, and no row goes through a
 * heap. The cuts are at fences, whose order tells how many blocks lie between any two. */
#pragma once
#include "worker/sort/spilled_run.h"

/* It never changes. */
typedef struct RunMerge RunMerge;

/* Where a cut lies among the rows that tie with its fence. */
typedef enum {
    CUT_BEFORE,
    CUT_AMONG, /* those of earlier blocks are before it */
    CUT_AFTER
} CutSide;

typedef struct Cut {
    size_t place;     /* how many fences are before it */
    size_t key_count; /* that are compared */
    CutSide side;
} Cut;

typedef struct Slice {
    Cut start, end;
    size_t weight;     /* of the blocks that begin in it */
    bool is_one_group; /* it is all the rows that tie on the whole keys, and may be of any weight */
} Slice;
typedef LIST(Slice) SliceList;

/* There is at least one run, and each has rows. The merge lives in the arena, and refers to the
 * runs' blocks and fences. */
RETURNS_NONNULL RunMerge *run_merge_create(Arena *arena, const SortShape *shape,
                                           const SpilledRun *runs, size_t run_count);

Slice run_merge_everything(const RunMerge *merge);

#define NO_WHOLE_KEYS SIZE_MAX

/* Slices of about `weight`, in order; some may be empty. Rows that tie on the first `whole_keys`
 * keys stay together. */
SliceList run_merge_divide(const RunMerge *merge, Arena *arena, Slice whole, size_t weight,
                           size_t whole_keys);

/* Appends the slice's rows, unsorted but always in the same order. */
MUST_CHECK Status run_merge_read(const RunMerge *merge, Server *server, const Slice *slice,
                                 RowBuffer *out, Error *err);
