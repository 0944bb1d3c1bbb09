#include "storage/parquet/write/statistics.h"

#include <math.h>

enum { MOST_BOUND_BYTES = 512 };

/* Each finder sets the least and the greatest item, and says whether they are to be recorded. */

static bool find_integer_bounds(const int64_t *numbers, size_t count, int64_t *bounds)
{
    int64_t min = numbers[0];
    int64_t max = min;
    for (size_t index = 1; index < count; index++) {
        min = MIN(min, numbers[index]);
        max = MAX(max, numbers[index]);
    }
    bounds[0] = min;
    bounds[1] = max;
    return true;
}

static bool find_wide_bounds(const Int128 *wides, size_t count, Int128 *bounds)
{
    bounds[0] = bounds[1] = wides[0];
    for (size_t index = 1; index < count; index++) {
        bounds[0] = MIN(bounds[0], wides[index]);
        bounds[1] = MAX(bounds[1], wides[index]);
    }
    return true;
}

static bool find_real_bounds(const int64_t *numbers, size_t count, int64_t *bounds)
{
    double min = INFINITY;
    double max = -INFINITY;
    for (size_t index = 0; index < count; index++) {
        double real;
        memcpy(&real, &numbers[index], sizeof real);
        if (isnan(real))
            return false;
        min = MIN(min, real);
        max = MAX(max, real);
    }
    /* Parquet asks that a bound of zero cover both its signs. */
    const double reals[] = {min == 0 ? -0.0 : min, max == 0 ? 0.0 : max};
    memcpy(bounds, reals, sizeof reals);
    return true;
}

static bool find_text_bounds(const Text *texts, size_t count, Text *bounds)
{
    bounds[0] = bounds[1] = texts[0];
    uint64_t least_prefix = text_ordered_prefix(texts[0]);
    uint64_t greatest_prefix = least_prefix;
    for (size_t index = 1; index < count; index++) {
        const uint64_t prefix = text_ordered_prefix(texts[index]);
        if (prefix <= least_prefix && text_compare(texts[index], bounds[0]) < 0) {
            bounds[0] = texts[index];
            least_prefix = prefix;
        }
        if (prefix >= greatest_prefix && text_compare(texts[index], bounds[1]) > 0) {
            bounds[1] = texts[index];
            greatest_prefix = prefix;
        }
    }
    return MAX(bounds[0].length, bounds[1].length) <= MOST_BOUND_BYTES;
}

static bool find_bounds(const ColumnValues *values, void *bounds)
{
    if (values->kind == ITEMS_TEXTS)
        return find_text_bounds(values->texts, values->item_count, bounds);
    if (values->kind == ITEMS_WIDE)
        return find_wide_bounds(values->wides, values->item_count, bounds);
    if (values->type == PARQUET_DOUBLE || values->type == PARQUET_FLOAT)
        return find_real_bounds(values->numbers, values->item_count, bounds);
    return find_integer_bounds(values->numbers, values->item_count, bounds);
}

static Text plain_item(Arena *arena, const ColumnValues *values, size_t index)
{
    if (values->kind == ITEMS_TEXTS)
        return text_copy(arena, values->texts[index]);
    Buffer plain = {0};
    column_values_write_plain(values, index, 1, &plain);
    const Text item = text_copy(arena, (Text){plain.bytes, plain.length});
    buffer_destroy(&plain);
    return item;
}

ParquetStatistics column_statistics(Arena *arena, const ColumnValues *values)
{
    ParquetStatistics statistics = {
        .has_null_count = true, .null_count = (int64_t)(values->row_count - values->value_count)};
    ColumnValues bounds = *values;
    bounds.items = ARENA_ARRAY(arena, Value, 2); /* room for any kind */
    if (values->item_count == 0 || !find_bounds(values, bounds.items))
        return statistics;
    statistics.min = plain_item(arena, &bounds, 0);
    statistics.max = plain_item(arena, &bounds, 1);
    statistics.has_min = statistics.has_is_min_exact = statistics.is_min_exact = true;
    statistics.has_max = statistics.has_is_max_exact = statistics.is_max_exact = true;
    return statistics;
}
