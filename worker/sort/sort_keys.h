/* sort_keys.h: the key columns of rows that are sorted among themselves. */
#pragma once
#include "common/vectors/row_buffer.h"
#include "worker/sort/run_sorter.h"

/* A sort's keys, and where each stands among the columns that it buffers. */
typedef struct SortKeys {
    const SortKeyList *list;
    const size_t *positions;
} SortKeys;

/* The keys of any batch, as key_column_of gives them. */
RETURNS_NONNULL const KeyColumn *sort_keys_of_batch(Arena *arena, SortKeys keys,
                                                    const Batch *batch);

/* Key `key` of a row buffer's view, which must have rows. Integers stay as they are stored and
 * coded text becomes ranks, so its rows compare only with each other. */
KeyColumn sort_key_column(Arena *arena, RunSorter *sorter, SortKeys keys, size_t key,
                          const Batch *view);

/* Sorts a view on one thread, and returns its row numbers in the arena. The places from
 * `first_wanted` up to `end_wanted` are right, and those before them hold the rows before. */
RETURNS_NONNULL const uint32_t *sort_view(Arena *arena, RunSorter *sorter, SortKeys keys,
                                          const Batch *view, size_t first_wanted,
                                          size_t end_wanted);
