#include "worker/sort/run_sorter.h"

#include "common/radix_sort.h"

enum {
    /* Runs this short are sorted by comparing their rows. */
    COMPARED_MOST_ROWS = 4,
    /* The keys of a short run are prefetched this many runs ahead, and text bytes half as many. */
    PREFETCH_RUNS = 8,
    PREFETCH_MOST_ROWS = 16
};

static void *reserve(Buffer *buffer, size_t bytes)
{
    /* Growing would copy contents that nobody needs. */
    if (bytes > buffer->capacity)
        buffer_destroy(buffer);
    return buffer_reserve(buffer, bytes);
}

static void add_ties(RunSorter *sorter, const SortJob *job, Run sorted, const uint64_t *items,
                     unsigned place_bits)
{
    if (sorted.cursor.key == job->key_count)
        return;
    for (size_t end = 1; end < sorted.count; end++) {
        const uint64_t word = items[end - 1] >> place_bits;
        if (word != items[end] >> place_bits)
            continue;
        const size_t first = end - 1;
        while (end < sorted.count && items[end] >> place_bits == word)
            end++;
        const Run tie = {sorted.first + first, end - first, sorted.cursor};
        if (sort_job_wants(job, tie))
            *(Run *)buffer_extend(&sorter->pending, sizeof tie) = tie;
    }
}

static void sort_by_comparing(const SortJob *job, Run run)
{
    const KeyColumn *keys = job->keys + run.cursor.key;
    const size_t key_count = job->key_count - run.cursor.key;
    uint32_t *rows = job->order + run.first;
    for (size_t next = 1; next < run.count; next++) {
        const uint32_t row = rows[next];
        size_t place = next;
        for (; place > 0 && rows_compare(keys, rows[place - 1], keys, row, key_count) > 0; place--)
            rows[place] = rows[place - 1];
        rows[place] = row;
    }
}

static void sort_by_words(RunSorter *sorter, const SortJob *job, Run run)
{
    uint32_t *order = job->order + run.first;
    const RowSpan span = {order, 0, run.count};
    const unsigned place_bits = bit_length(run.count - 1);
    KeyPacking packing;
    key_packing_start(&packing, run.cursor, WORD_BITS - place_bits);
    for (bool has_room = true; has_room && packing.next.key < job->key_count;) {
        const KeyColumn *column = &job->keys[packing.next.key];
        const KeySpread spread = key_spread_measure(column, packing.next.depth, span);
        has_room = key_packing_add(&packing, column, &spread);
    }
    if (packing.bits == 0)
        return;

    uint64_t *items = reserve(&sorter->items, run.count * sizeof *items);
    uint32_t *rows = reserve(&sorter->rows, run.count * sizeof *rows);
    key_packing_words(&packing, span, items);
    for (size_t place = 0; place < run.count; place++) {
        items[place] = items[place] << place_bits | place;
        rows[place] = order[place];
    }
    radix_sort(items, reserve(&sorter->spare, run.count * sizeof *items), run.count, place_bits);
    const uint64_t place_mask = (UINT64_C(1) << place_bits) - 1;
    for (size_t place = 0; place < run.count; place++)
        order[place] = rows[items[place] & place_mask];
    add_ties(sorter, job, (Run){run.first, run.count, packing.next}, items, place_bits);
}

/* Rows that tie in the first bits of a key mostly tie in the rest, and so need the next key too. */
static void prefetch_values(const SortJob *job, const Run *run)
{
    const uint32_t *rows = job->order + run->first;
    for (size_t key = run->cursor.key; key < MIN(run->cursor.key + 2, job->key_count); key++) {
        const KeyColumn *column = &job->keys[key];
        for (size_t place = 0; place < MIN(run->count, (size_t)PREFETCH_MOST_ROWS); place++)
            PREFETCH((const char *)column->values + (size_t)rows[place] * column->width);
    }
}

static void prefetch_bytes(const SortJob *job, const Run *run)
{
    const KeyColumn *column = &job->keys[run->cursor.key];
    if (column->class != CLASS_TEXT)
        return;
    const uint32_t *rows = job->order + run->first;
    for (size_t place = 0; place < MIN(run->count, (size_t)PREFETCH_MOST_ROWS); place++)
        PREFETCH(((const Text *)column->values)[rows[place]].bytes);
}

/* Last in, first out, so that a run's ties are settled while its keys are in the cache. */
static void sort_pending(RunSorter *sorter, const SortJob *job)
{
    while (sorter->pending.length > 0) {
        sorter->pending.length -= sizeof(Run);
        const Run *runs = (const Run *)sorter->pending.bytes;
        const size_t top = sorter->pending.length / sizeof(Run);
        if (top >= PREFETCH_RUNS)
            prefetch_values(job, &runs[top - PREFETCH_RUNS]);
        if (top >= PREFETCH_RUNS / 2)
            prefetch_bytes(job, &runs[top - PREFETCH_RUNS / 2]);
        if (runs[top].count <= COMPARED_MOST_ROWS)
            sort_by_comparing(job, runs[top]);
        else
            sort_by_words(sorter, job, runs[top]);
    }
}

void run_sorter_sort(RunSorter *sorter, const SortJob *job)
{
    for (size_t row = 0; row < job->row_count; row++)
        job->order[row] = (uint32_t)row;
    const Run all = {.count = job->row_count};
    buffer_append(&sorter->pending, &all, sizeof all);
    sort_pending(sorter, job);
}

void run_sorter_sort_items(RunSorter *sorter, const SortJob *job, Run bucket, uint64_t *items,
                           unsigned row_bits)
{
    radix_sort(items, reserve(&sorter->spare, bucket.count * sizeof *items), bucket.count,
               row_bits);
    uint32_t *order = job->order + bucket.first;
    const uint64_t row_mask = (UINT64_C(1) << row_bits) - 1;
    for (size_t place = 0; place < bucket.count; place++)
        order[place] = (uint32_t)(items[place] & row_mask);
    add_ties(sorter, job, bucket, items, row_bits);
    sort_pending(sorter, job);
}

void run_sorter_destroy(RunSorter *sorter)
{
    buffer_destroy(&sorter->items);
    buffer_destroy(&sorter->spare);
    buffer_destroy(&sorter->rows);
    buffer_destroy(&sorter->pending);
}
