/* top_n.h: keeps one server's buffer small when only its first rows can be wanted.
 *
 * Whenever the buffer is full it is cut back to those rows. The last of them is the bound: a row
 * that does not sort before it is dropped as it arrives. */
#pragma once
#include "worker/sort/sort_keys.h"

/* Zeroed but for `keys` and `kept_rows`, which is at least 1, it is ready. */
typedef struct TopN {
    SortKeys keys;
    size_t kept_rows;
    const KeyColumn *bound; /* one row; NULL until the first cut */
    Arena bound_arena;
    RowBuffer *spare;
} TopN;

/* The rows of a batch that sort before the bound. */
Batch top_n_filter(const TopN *top, Arena *scratch, const Batch *batch);

bool top_n_is_full(const TopN *top, const RowBuffer *buffer);
/* Replaces a full buffer by one with its first rows, and tightens the bound. */
void top_n_cut(TopN *top, RowBuffer **buffer, RunSorter *sorter, Arena *scratch);

void top_n_destroy(TopN *top);
