#include "partitioning/range_bounds.h"

#include "partitioning/row_order.h"

#include <stdlib.h>

/* Bound d is the first row that goes to destination d + 1. */
struct RangeBounds {
    const SortKeyList *keys;
    const KeyColumn *columns;
    size_t count;
};

typedef struct SampledRow {
    const Batch *sample;
    const KeyColumn *columns;
    size_t row;
} SampledRow;
typedef LIST(SampledRow) SampledRowList;

static int compare_sampled(const void *left_item, const void *right_item, void *key_count)
{
    const SampledRow *left = left_item;
    const SampledRow *right = right_item;
    return rows_compare(left->columns, left->row, right->columns, right->row,
                        *(const size_t *)key_count);
}

static SampledRowList sort_samples(Arena *arena, const SortKeyList *keys, const Batch *samples,
                                   size_t sample_count)
{
    SampledRowList rows = {0};
    for (const Batch *sample = samples; sample < samples + sample_count; sample++) {
        if (sample->row_count == 0)
            continue;
        const KeyColumn *columns = key_columns_of(arena, keys, sample->columns, sample->row_count);
        for (size_t row = 0; row < sample->row_count; row++)
            LIST_APPEND(arena, &rows, (SampledRow){sample, columns, row});
    }
    size_t key_count = keys->count;
    if (rows.count > 0)
        qsort_r(rows.items, rows.count, sizeof(SampledRow), compare_sampled, &key_count);
    return rows;
}

/* One key of the rows that cut the sorted sample into equal parts. */
static Vector pick_bounds(Arena *arena, const SampledRowList *rows, size_t key, size_t count)
{
    const TypeClass class = rows->items[0].columns[key].class;
    Value *values = ARENA_ARRAY(arena, Value, count);
    for (size_t bound = 0; bound < count; bound++) {
        const SampledRow *picked = &rows->items[(bound + 1) * rows->count / (count + 1)];
        values[bound] = vector_value(&picked->sample->columns[key], picked->row);
        if (class == CLASS_TEXT && !values[bound].is_null)
            values[bound].text = text_copy(arena, values[bound].text);
    }
    return vector_from_values(arena, class, values, count);
}

RangeBounds *range_bounds_create(Arena *arena, const SortKeyList *keys, const Batch *samples,
                                 size_t sample_count, size_t destination_count)
{
    RangeBounds *bounds = ARENA_NEW(arena, RangeBounds);
    bounds->keys = keys;
    Arena scratch = {0};
    const SampledRowList rows = sort_samples(&scratch, keys, samples, sample_count);
    if (rows.count > 0 && destination_count > 1) {
        bounds->count = destination_count - 1;
        Vector *vectors = ARENA_ARRAY(&scratch, Vector, keys->count);
        for (size_t key = 0; key < keys->count; key++)
            vectors[key] = pick_bounds(arena, &rows, key, bounds->count);
        bounds->columns = key_columns_of(arena, keys, vectors, bounds->count);
    }
    arena_destroy(&scratch);
    return bounds;
}

/* How many of the bounds the row has reached. */
static uint32_t search_bounds(const RangeBounds *bounds, const KeyColumn *columns, size_t row)
{
    size_t low = 0;
    size_t high = bounds->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const bool is_reached =
            rows_compare(columns, row, bounds->columns, middle, bounds->keys->count) >= 0;
        low = is_reached ? middle + 1 : low;
        high = is_reached ? high : middle;
    }
    return (uint32_t)low;
}

/* Searches by the first key alone and without branches, except for rows that tie on it. */
static void route_by_integers(const RangeBounds *bounds, const KeyColumn *columns, size_t row_count,
                              uint32_t *destinations)
{
    const int64_t *values = columns[0].values;
    const int64_t *limits = bounds->columns[0].values;
    const int64_t flip = columns[0].is_descending ? -1 : 0;
    for (size_t row = 0; row < row_count; row++) {
        const int64_t value = values[row] ^ flip;
        size_t low = 0;
        for (size_t span = bounds->count; span > 1; span -= span / 2)
            low += (limits[low + span / 2] ^ flip) <= value ? span / 2 : 0;
        if (limits[low] == values[row] && bounds->keys->count > 1)
            destinations[row] = search_bounds(bounds, columns, row);
        else
            destinations[row] = (uint32_t)low + ((limits[low] ^ flip) <= value);
    }
}

void range_bounds_route(const RangeBounds *bounds, Arena *scratch, const Vector *keys,
                        size_t row_count, uint32_t *destinations)
{
    if (bounds->count == 0) {
        memset(destinations, 0, row_count * sizeof *destinations);
        return;
    }
    const KeyColumn *columns = key_columns_of(scratch, bounds->keys, keys, row_count);
    if (key_column_is_plain_int64(columns) && key_column_is_plain_int64(bounds->columns)) {
        route_by_integers(bounds, columns, row_count, destinations);
        return;
    }
    for (size_t row = 0; row < row_count; row++)
        destinations[row] = search_bounds(bounds, columns, row);
}
