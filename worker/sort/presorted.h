/* presorted.h: notices input that is in order already, though servers took its batches in turns.
 * Putting the batches in order then does all the sorting. Other input is given up at once. */
#pragma once
#include "worker/sort/sort_keys.h"

/* The batches that one server has buffered. A zeroed one is ready. */
typedef struct Presorted {
    Buffer batch_rows; /* uint32_t */
    size_t row_count;
    bool is_given_up;
} Presorted;

void presorted_note(Presorted *presorted, Arena *scratch, SortKeys keys, const Batch *batch);

/* The job's rows are those of the servers, one server after another. Does the job and returns true
 * if the batches are each in order, and do not overlap. */
bool presorted_arrange(const Presorted *const *servers, size_t server_count, const SortJob *job);

void presorted_destroy(Presorted *presorted);
