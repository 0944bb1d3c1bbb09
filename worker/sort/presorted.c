#include "worker/sort/presorted.h"

#include <stdlib.h>

/* Beyond the first batches, they must be this large on average for ordering them to pay. */
enum { FREE_BATCHES = 8192, LEAST_BATCH_ROWS = 256 };

typedef struct Stretch {
    uint32_t first, last;
} Stretch;

static bool is_in_order(const KeyColumn *keys, size_t key_count, size_t row_count)
{
    const int64_t *values = key_column_is_plain_int64(keys) ? keys->values : NULL;
    const int64_t flip = keys->is_descending ? -1 : 0;
    const bool may_tie = key_count == 1;
    for (size_t row = 1; row < row_count; row++) {
        if (values != NULL && (((values[row - 1] ^ flip) < (values[row] ^ flip)) |
                               (may_tie & (values[row - 1] == values[row]))))
            continue;
        if (rows_compare(keys, row - 1, keys, row, key_count) > 0)
            return false;
    }
    return true;
}

void presorted_note(Presorted *presorted, Arena *scratch, SortKeys keys, const Batch *batch)
{
    if (presorted->is_given_up)
        return;
    const uint32_t row_count = (uint32_t)batch->row_count;
    buffer_append(&presorted->batch_rows, &row_count, sizeof row_count);
    presorted->row_count += row_count;
    const size_t batch_count = presorted->batch_rows.length / sizeof row_count;
    presorted->is_given_up =
        batch_count > FREE_BATCHES + presorted->row_count / LEAST_BATCH_ROWS ||
        !is_in_order(sort_keys_of_batch(scratch, keys, batch), keys.list->count, row_count);
}

static int compare_rows(const SortJob *job, size_t left, size_t right)
{
    return rows_compare(job->keys, left, job->keys, right, job->key_count);
}

static int compare_stretches(const void *left_item, const void *right_item, void *job)
{
    const Stretch *left = left_item;
    const Stretch *right = right_item;
    const int order = compare_rows(job, left->first, right->first);
    return order != 0 ? order : compare_rows(job, left->last, right->last);
}

static bool arrange_stretches(Stretch *stretches, size_t count, SortJob job)
{
    qsort_r(stretches, count, sizeof *stretches, compare_stretches, &job);
    for (size_t index = 1; index < count; index++) {
        if (compare_rows(&job, stretches[index - 1].last, stretches[index].first) > 0)
            return false;
    }
    uint32_t *place = job.order;
    for (size_t index = 0; index < count; index++) {
        const Stretch stretch = stretches[index];
        for (uint32_t row = stretch.first; row <= stretch.last; row++)
            *place++ = row;
    }
    return true;
}

bool presorted_arrange(const Presorted *const *servers, size_t server_count, const SortJob *job)
{
    size_t count = 0;
    for (size_t server = 0; server < server_count; server++) {
        if (servers[server]->is_given_up)
            return false;
        count += servers[server]->batch_rows.length / sizeof(uint32_t);
    }
    Arena arena = {0};
    Stretch *stretches = ARENA_ARRAY(&arena, Stretch, count);
    Stretch *next = stretches;
    uint32_t first = 0;
    for (size_t server = 0; server < server_count; server++) {
        const Buffer *batch_rows = &servers[server]->batch_rows;
        for (size_t batch = 0; batch < batch_rows->length / sizeof(uint32_t); batch++) {
            const uint32_t row_count = ((const uint32_t *)batch_rows->bytes)[batch];
            *next++ = (Stretch){first, first + row_count - 1};
            first += row_count;
        }
    }
    const bool is_arranged = arrange_stretches(stretches, count, *job);
    arena_destroy(&arena);
    return is_arranged;
}

void presorted_destroy(Presorted *presorted)
{
    buffer_destroy(&presorted->batch_rows);
}
