#include "worker/sort/sort_keys.h"

const KeyColumn *sort_keys_of_batch(Arena *arena, SortKeys keys, const Batch *batch)
{
    KeyColumn *columns = ARENA_ARRAY(arena, KeyColumn, keys.list->count);
    for (size_t key = 0; key < keys.list->count; key++)
        columns[key] = key_column_of(arena, keys.list->items[key],
                                     &batch->columns[keys.positions[key]], batch->row_count);
    return columns;
}

/* By code. Equal entries share a rank. */
static const uint32_t *rank_entries(Arena *arena, RunSorter *sorter, const Dictionary *dictionary)
{
    const Text *entries = dictionary->entries;
    const KeyColumn column = {.values = entries, .class = CLASS_TEXT, .width = sizeof(Text)};
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, dictionary->count);
    const SortJob job = {&column, 1, dictionary->count, order, 0, dictionary->count};
    run_sorter_sort(sorter, &job);

    uint32_t *ranks = ARENA_ARRAY(arena, uint32_t, dictionary->count);
    uint32_t rank = 0;
    for (size_t place = 0; place < dictionary->count; place++) {
        rank += place > 0 && !text_equal(entries[order[place - 1]], entries[order[place]]);
        ranks[order[place]] = rank;
    }
    return ranks;
}

static ALWAYS_INLINE void rank_codes(const Vector *coded, size_t count, const uint32_t *ranks,
                                     size_t width, void *out)
{
    const void *codes = coded->values;
    const int64_t base = coded->base;
    for (size_t row = 0; row < count; row++)
        store_int(out, row, width, ranks[load_int(codes, row, width) + base] - base);
}

/* Ranks are stored as the codes are, whose width must hold the code of every entry. */
static const void *rank_rows(Arena *arena, RunSorter *sorter, const Vector *coded, size_t count)
{
    const uint32_t *ranks = rank_entries(arena, sorter, coded->dictionary);
    void *out = arena_allocate(arena, count * coded->width);
    if (coded->width == sizeof(int8_t))
        rank_codes(coded, count, ranks, sizeof(int8_t), out);
    else if (coded->width == sizeof(int16_t))
        rank_codes(coded, count, ranks, sizeof(int16_t), out);
    else
        rank_codes(coded, count, ranks, sizeof(int32_t), out);
    return out;
}

KeyColumn sort_key_column(Arena *arena, RunSorter *sorter, SortKeys keys, size_t key,
                          const Batch *view)
{
    const SortKey sort_key = keys.list->items[key];
    const Vector *vector = &view->columns[keys.positions[key]];
    const bool is_ranked =
        vector->form == FORM_CODED && vector->dictionary->count <= view->row_count &&
        width_for_range(-vector->base, (Int128)vector->dictionary->count - 1 - vector->base) <=
            vector->width;
    if (vector->form != FORM_EXACT && !is_ranked)
        return key_column_of(arena, sort_key, vector, view->row_count);
    return (KeyColumn){.values = is_ranked ? rank_rows(arena, sorter, vector, view->row_count)
                                           : vector->values,
                       .nulls = vector->nulls,
                       .class = CLASS_EXACT,
                       .width = vector->width,
                       .is_descending = sort_key.is_descending,
                       .nulls_first = sort_key.nulls_first};
}

const uint32_t *sort_view(Arena *arena, RunSorter *sorter, SortKeys keys, const Batch *view,
                          size_t first_wanted, size_t end_wanted)
{
    KeyColumn *columns = ARENA_ARRAY(arena, KeyColumn, keys.list->count);
    for (size_t key = 0; key < keys.list->count; key++)
        columns[key] = sort_key_column(arena, sorter, keys, key, view);
    const SortJob job = {.keys = columns,
                         .key_count = keys.list->count,
                         .row_count = view->row_count,
                         .order = ARENA_ARRAY(arena, uint32_t, view->row_count),
                         .first_wanted = first_wanted,
                         .end_wanted = end_wanted};
    run_sorter_sort(sorter, &job);
    return job.order;
}
