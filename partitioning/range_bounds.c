#include "partitioning/range_bounds.h"

#include "partitioning/row_order.h"

#include <stdlib.h>

enum { LEAST_SPLIT_TIES = 4 }; /* in the sample */

/* The places in the sorted sample of the rows with one key. */
typedef struct Ties {
    size_t first, count;
    uint32_t first_destination; /* that of the keys just before them */
} Ties;

/* Bound d is the first row that goes to destination d + 1. */
struct RangeBounds {
    const SortKeyList *keys;
    const KeyColumn *columns;
    size_t count;
    const Ties *split_ties; /* of each bound; NULL if none is split */
    size_t sample_rows;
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

static Ties ties_at(const SampledRowList *rows, size_t place, size_t key_count)
{
    size_t first = place;
    size_t end = place + 1;
    while (first > 0 &&
           compare_sampled(&rows->items[first - 1], &rows->items[place], &key_count) == 0)
        first--;
    while (end < rows->count &&
           compare_sampled(&rows->items[end], &rows->items[place], &key_count) == 0)
        end++;
    return (Ties){.first = first, .count = end - first};
}

/* The keys that cut the sorted sample into equal parts. */
static void cut_evenly(const SampledRowList *rows, size_t key_count, Ties *cuts, size_t count)
{
    for (size_t bound = 0; bound < count; bound++) {
        const size_t place = (bound + 1) * rows->count / (count + 1);
        const bool is_same = bound > 0 && place < cuts[bound - 1].first + cuts[bound - 1].count;
        cuts[bound] = is_same ? cuts[bound - 1] : ties_at(rows, place, key_count);
        if (!is_same)
            cuts[bound].first_destination = (uint32_t)bound;
    }
}

/* Each range takes an even part of what is left, up to the nearer end of a run of ties. So the
 * ranges after a common key share the rest, and none is left empty while there are keys. */
static void cut_between_ties(const SampledRowList *rows, size_t key_count, Ties *cuts, size_t count)
{
    size_t start = 0;
    for (size_t bound = 0; bound < count; bound++) {
        const size_t place = start + (rows->count - start) / (count + 1 - bound);
        const Ties ties = ties_at(rows, place, key_count);
        const size_t end = ties.first + ties.count;
        const bool takes_ties =
            end < rows->count && (ties.first == start || end - place < place - ties.first);
        start = takes_ties ? end : ties.first;
        cuts[bound] = (Ties){.first = start};
    }
}

static Vector pick_bounds(Arena *arena, const SampledRowList *rows, size_t key, const Ties *cuts,
                          size_t count)
{
    const TypeClass class = rows->items[0].columns[key].class;
    Value *values = ARENA_ARRAY(arena, Value, count);
    for (size_t bound = 0; bound < count; bound++) {
        const SampledRow *picked = &rows->items[cuts[bound].first];
        values[bound] = vector_value(&picked->sample->columns[key], picked->row);
        if (class == CLASS_TEXT && !values[bound].is_null)
            values[bound].text = text_copy(arena, values[bound].text);
    }
    return vector_from_values(arena, class, values, count);
}

RangeBounds *range_bounds_create(Arena *arena, const SortKeyList *keys, const Batch *samples,
                                 size_t sample_count, size_t destination_count, bool splits_ties)
{
    RangeBounds *bounds = ARENA_NEW(arena, RangeBounds);
    bounds->keys = keys;
    Arena scratch = {0};
    const SampledRowList rows = sort_samples(&scratch, keys, samples, sample_count);
    if (rows.count > 0 && destination_count > 1) {
        bounds->count = destination_count - 1;
        bounds->sample_rows = rows.count;
        Ties *cuts = ARENA_ARRAY(arena, Ties, bounds->count);
        (splits_ties ? cut_evenly : cut_between_ties)(&rows, keys->count, cuts, bounds->count);
        for (size_t bound = 0; bound < bounds->count; bound++)
            if (cuts[bound].count >= LEAST_SPLIT_TIES)
                bounds->split_ties = cuts;
        Vector *vectors = ARENA_ARRAY(&scratch, Vector, keys->count);
        for (size_t key = 0; key < keys->count; key++)
            vectors[key] = pick_bounds(arena, &rows, key, cuts, bounds->count);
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

static bool equals_bound(const RangeBounds *bounds, const KeyColumn *columns, size_t row,
                         size_t bound)
{
    if (bounds->keys->count == 1 && key_column_is_plain_int64(columns) &&
        key_column_is_plain_int64(bounds->columns))
        return ((const int64_t *)columns->values)[row] ==
               ((const int64_t *)bounds->columns->values)[bound];
    return rows_compare(columns, row, bounds->columns, bound, bounds->keys->count) == 0;
}

/* A row that equals the last bound that it has reached goes where one of its sampled ties lies.
 * Steps of the golden ratio visit those evenly. */
static void deal_ties(const RangeBounds *bounds, const KeyColumn *columns, size_t row_count,
                      uint32_t *turn, uint32_t *destinations)
{
    const uint32_t golden_step = 0x9e3779b9U;
    const uint64_t destinations_per_place =
        ((uint64_t)(bounds->count + 1) << 32) / bounds->sample_rows;
    for (size_t row = 0; row < row_count; row++) {
        const uint32_t last = destinations[row];
        if (last == 0 || bounds->split_ties[last - 1].count < LEAST_SPLIT_TIES ||
            !equals_bound(bounds, columns, row, last - 1))
            continue;
        const Ties ties = bounds->split_ties[last - 1];
        const uint64_t place = ties.first + ((uint64_t)(++*turn * golden_step) * ties.count >> 32);
        destinations[row] = MAX(ties.first_destination,
                                MIN((uint32_t)(place * destinations_per_place >> 32), last));
    }
}

void range_bounds_route(const RangeBounds *bounds, Arena *scratch, const Vector *keys,
                        size_t row_count, uint32_t *turn, uint32_t *destinations)
{
    if (bounds->count == 0) {
        memset(destinations, 0, row_count * sizeof *destinations);
        return;
    }
    const KeyColumn *columns = key_columns_of(scratch, bounds->keys, keys, row_count);
    if (key_column_is_plain_int64(columns) && key_column_is_plain_int64(bounds->columns))
        route_by_integers(bounds, columns, row_count, destinations);
    else
        for (size_t row = 0; row < row_count; row++)
            destinations[row] = search_bounds(bounds, columns, row);
    if (bounds->split_ties != NULL)
        deal_ties(bounds, columns, row_count, turn, destinations);
}
