#include "worker/join/key_filter.h"

#include "common/expressions/exact.h"
#include "common/kernels/bitmap.h"
#include "common/kernels/movement.h"

void key_filter_open(KeyFilter *filter)
{
    filter->has_maker = filter->keeps_nulls = true;
    filter->min = INT64_MIN;
    filter->max = INT64_MAX;
    filter->is_ready = true;
}

void key_filter_narrow(KeyFilter *filter, int64_t min, int64_t max)
{
    int64_t old = filter->min;
    while (min > old && !atomic_compare_exchange_weak(&filter->min, &old, min))
        continue;
    old = filter->max;
    while (max < old && !atomic_compare_exchange_weak(&filter->max, &old, max))
        continue;
}

void key_filter_publish(KeyFilter *filter, Statement *statement, KeyRange range, KeySet keys)
{
    filter->min = range.is_wide ? INT64_MIN : range.min;
    filter->max = range.is_wide ? INT64_MAX : range.max;
    filter->keys = keys;
    filter->is_ready = true;
    statement_signal(statement);
}

static bool is_ready(void *context)
{
    const KeyFilter *filter = context;
    return filter->is_ready;
}

Status key_filter_await(KeyFilter *filter, Server *server, Error *err)
{
    return server_wait(server, WAIT_EXECUTION_MESSAGE, is_ready, filter, err);
}

static int64_t clamp_to_int64(Int128 value)
{
    return (int64_t)MIN(MAX(value, INT64_MIN), INT64_MAX);
}

Verdict key_filter_verdict(const KeyFilter *filter, const ValueBounds *bounds)
{
    const int64_t min = bounds->min.is_null ? INT64_MIN : clamp_to_int64(bounds->min.exact);
    const int64_t max = bounds->max.is_null ? INT64_MAX : clamp_to_int64(bounds->max.exact);
    const int64_t first = MAX(min, filter->min);
    const int64_t last = MIN(max, filter->max);
    const KeySet *keys = &filter->keys;
    const bool has_match =
        bounds->has_values && first <= last &&
        (keys->words == NULL || keys->is_hashed || key_set_may_overlap(keys, first, last));
    if (!has_match)
        return bounds->has_nulls && filter->keeps_nulls ? HOLDS_SOMETIMES : HOLDS_NEVER;
    /* A top-N's bound may yet narrow. */
    const bool is_covered =
        keys->words == NULL && first == min && last == max && !filter->keeps_nulls;
    return is_covered ? HOLDS_ALWAYS : HOLDS_SOMETIMES;
}

static void mark_within_bounds(const KeyFilter *filter, const Vector *keys, size_t count,
                               Arena *scratch, uint8_t *marks)
{
    const int64_t min = filter->min;
    const int64_t max = filter->max;
    const Interval wanted = {min == INT64_MIN ? keys->min : min,
                             max == INT64_MAX ? keys->max : max};
    exact_mark_interval(scratch, keys, wanted, false, count, marks);
    if (filter->keeps_nulls && keys->nulls != NULL)
        movement_kernels()->or_marks(marks, vector_nulls(scratch, keys, count), count);
}

void key_filter_mark(const KeyFilter *filter, const Vector *keys, size_t count, Arena *scratch,
                     uint8_t *marks)
{
    const KeySet *set = &filter->keys;
    if (set->words == NULL)
        mark_within_bounds(filter, keys, count, scratch, marks);
    else
        bitmap_kernels()->test(set->words, set->bit_count,
                               key_set_offsets(set, keys, count, scratch), count, marks);
}
