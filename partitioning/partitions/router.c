/* Ranges and lists of one key become *steps*: sorted values, each with the partition that starts
 * there. Ranges of several keys are searched row by row. */
#include "partitioning/partitions/router.h"

#include "common/types/format.h"
#include "partitioning/distribution.h"
#include "partitioning/partitions/intervals.h"
#include "partitioning/row_order.h"

#include <stdlib.h>

#define LEAST_EXACT ((Int128)((UInt128)1 << 127))

typedef struct Step {
    Value start;
    uint32_t number;
} Step;

struct Router {
    const PartitionScheme *scheme;
    uint32_t null_number;     /* of a lone NULL key */
    uint32_t unlisted_number; /* of a list's DEFAULT partition */
    LIST(Step) listed;        /* a list's values but NULL, rising */
    /* For a lone exact or real key. The first start is below every key. */
    LIST(Int128) starts;
    LIST(uint32_t) numbers;
};

static TypeClass first_class(const PartitionScheme *scheme)
{
    return type_class(scheme->keys.items[0].type);
}

static int compare_to_bound(const PartitionScheme *scheme, const Value *keys, const Value *bound)
{
    for (size_t key = 0; key < scheme->keys.count; key++) {
        if (bound[key].is_null) /* MAXVALUE is above NULL too */
            return -1;
        const TypeClass class = type_class(scheme->keys.items[key].type);
        const int order = value_compare(class, keys[key], bound[key]);
        if (order != 0)
            return order;
    }
    return 0;
}

static uint32_t interval_number(const PartitionScheme *scheme, Int128 key)
{
    const UInt128 interval = interval_of_key(scheme, key);
    return interval < MOST_INTERVALS ? (uint32_t)(scheme->partitions.count + interval)
                                     : NO_PARTITION;
}

static uint32_t range_of_keys(const PartitionScheme *scheme, const Value *keys)
{
    size_t low = 0, high = scheme->partitions.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const Value *bound = scheme->partitions.items[middle].values.items;
        if (compare_to_bound(scheme, keys, bound) < 0)
            high = middle;
        else
            low = middle + 1;
    }
    if (low < scheme->partitions.count)
        return (uint32_t)low;
    return scheme->interval.width == 0 || keys->is_null ? NO_PARTITION
                                                        : interval_number(scheme, keys->exact);
}

static uint32_t list_of_key(const PartitionScheme *scheme, Value key)
{
    uint32_t unlisted = NO_PARTITION;
    for (uint32_t number = 0; number < scheme->partitions.count; number++) {
        const PartitionValues *values = &scheme->partitions.items[number].values;
        unlisted = values->count == 0 ? number : unlisted;
        FOR_EACH (value, values)
            if (value_compare(first_class(scheme), key, *value) == 0)
                return number;
    }
    return unlisted;
}

/* Stored rows lie where this put them, so its results are part of the format. */
static void route_by_hash(const PartitionScheme *scheme, Arena *scratch, const Vector *keys,
                          size_t row_count, uint32_t *numbers)
{
    distribute_by_hash(scratch, keys, scheme->keys.count, row_count, 0,
                       (uint32_t)scheme->partitions.count, numbers);
}

uint32_t partition_of_keys(const PartitionScheme *scheme, Arena *scratch, const Value *keys)
{
    if (scheme->method == PARTITION_BY_RANGE)
        return range_of_keys(scheme, keys);
    if (scheme->method == PARTITION_BY_LIST)
        return list_of_key(scheme, *keys);
    Vector vectors[MOST_PARTITION_KEYS];
    for (size_t key = 0; key < scheme->keys.count; key++)
        vectors[key] =
            vector_constant(scratch, type_class(scheme->keys.items[key].type), keys[key]);
    uint32_t number;
    route_by_hash(scheme, scratch, vectors, 1, &number);
    return number;
}

static int compare_steps(const void *left, const void *right, void *class)
{
    return value_compare(*(TypeClass *)class, ((const Step *)left)->start,
                         ((const Step *)right)->start);
}

static void sort_listed_values(Arena *arena, Router *router)
{
    const PartitionList *partitions = &router->scheme->partitions;
    for (uint32_t number = 0; number < partitions->count; number++) {
        if (partitions->items[number].values.count == 0)
            router->unlisted_number = number;
        FOR_EACH (value, &partitions->items[number].values)
            if (!value->is_null)
                LIST_APPEND(arena, &router->listed, (Step){*value, number});
    }
    TypeClass class = first_class(router->scheme);
    if (router->listed.count > 0)
        qsort_r(router->listed.items, router->listed.count, sizeof(Step), compare_steps, &class);
}

static void add_step(Arena *arena, Router *router, Int128 start, uint32_t number)
{
    LIST_APPEND(arena, &router->starts, start);
    LIST_APPEND(arena, &router->numbers, number);
}

static Int128 ordered(const Router *router, Value value)
{
    return first_class(router->scheme) == CLASS_REAL ? real_to_ordered(value.real) : value.exact;
}

/* Of steps with one start, the last counts. */
static void add_steps(Arena *arena, Router *router)
{
    if (router->scheme->method == PARTITION_BY_LIST) {
        add_step(arena, router, LEAST_EXACT, router->unlisted_number);
        FOR_EACH (step, &router->listed) {
            add_step(arena, router, ordered(router, step->start), step->number);
            add_step(arena, router, ordered(router, step->start) + 1, router->unlisted_number);
        }
        return;
    }
    const PartitionList *partitions = &router->scheme->partitions;
    add_step(arena, router, LEAST_EXACT, 0);
    for (uint32_t next = 1; next <= partitions->count; next++) {
        const Value bound = partitions->items[next - 1].values.items[0];
        if (!bound.is_null)
            add_step(arena, router, ordered(router, bound),
                     next < partitions->count ? next : NO_PARTITION);
    }
}

const Router *router_create(Arena *arena, const PartitionScheme *scheme)
{
    Router *router = ARENA_NEW(arena, Router);
    *router = (Router){.scheme = scheme, .unlisted_number = NO_PARTITION};
    if (scheme->method == PARTITION_BY_HASH || scheme->keys.count > 1)
        return router;
    router->null_number = partition_of_keys(scheme, arena, &(Value){.is_null = true});
    if (scheme->method == PARTITION_BY_LIST)
        sort_listed_values(arena, router);
    if (first_class(scheme) != CLASS_TEXT)
        add_steps(arena, router);
    return router;
}

/* One level of every row's search at a time, so that nothing branches or waits for a load. */
static void search_steps(const Router *router, const Int128 *keys, size_t row_count,
                         uint32_t *restrict numbers)
{
    const Int128 *starts = router->starts.items;
    memset(numbers, 0, row_count * sizeof *numbers);
    for (uint32_t left = (uint32_t)router->starts.count; left > 1; left -= left / 2)
        for (size_t row = 0; row < row_count; row++)
            numbers[row] += left / 2 & -(uint32_t)(starts[numbers[row] + left / 2] <= keys[row]);
    for (size_t row = 0; row < row_count; row++)
        numbers[row] = router->numbers.items[numbers[row]];
}

static void route_numbers(const Router *router, Arena *scratch, const Vector *key, size_t row_count,
                          uint32_t *numbers)
{
    const Vector exact = vector_ordered(scratch, key, row_count);
    const Int128 *values = vector_integers(scratch, &exact, row_count, sizeof(Int128));
    search_steps(router, values, row_count, numbers);
    for (size_t row = 0; router->scheme->interval.width != 0 && row < row_count; row++)
        if (numbers[row] == NO_PARTITION)
            numbers[row] = row > 0 && values[row] == values[row - 1]
                               ? numbers[row - 1]
                               : interval_number(router->scheme, values[row]);
}

static uint32_t route_text(const Router *router, Text text)
{
    if (router->scheme->method == PARTITION_BY_RANGE)
        return range_of_keys(router->scheme, &(Value){.text = text});
    size_t low = 0, high = router->listed.count;
    while (low < high) {
        const Step *middle = &router->listed.items[(low + high) / 2];
        const int order = text_compare(text, middle->start.text);
        if (order == 0)
            return middle->number;
        if (order < 0)
            high = (low + high) / 2;
        else
            low = (low + high) / 2 + 1;
    }
    return router->unlisted_number;
}

static void route_texts(const Router *router, Arena *scratch, const Vector *key, size_t row_count,
                        uint32_t *numbers)
{
    if (key->form != FORM_CODED || key->dictionary->count >= row_count) {
        const Text *texts = vector_texts(scratch, key, row_count);
        for (size_t row = 0; row < row_count; row++)
            numbers[row] = route_text(router, texts[row]);
        return;
    }
    uint32_t *by_code = ARENA_ARRAY(scratch, uint32_t, key->dictionary->count);
    for (size_t code = 0; code < key->dictionary->count; code++)
        by_code[code] = route_text(router, key->dictionary->entries[code]);
    const uint32_t *codes = vector_integers(scratch, key, row_count, sizeof(uint32_t));
    for (size_t row = 0; row < row_count; row++)
        numbers[row] = by_code[codes[row]];
}

static Value key_column_value(const KeyColumn *column, size_t row)
{
    if (key_column_is_null(column, row))
        return (Value){.is_null = true};
    if (column->class == CLASS_EXACT)
        return (Value){.exact = key_column_exact(column, row)};
    return column->class == CLASS_REAL ? (Value){.real = ((const double *)column->values)[row]}
                                       : (Value){.text = ((const Text *)column->values)[row]};
}

static void route_several_keys(const PartitionScheme *scheme, Arena *scratch, const Vector *keys,
                               size_t row_count, uint32_t *numbers)
{
    KeyColumn columns[MOST_PARTITION_KEYS];
    for (size_t key = 0; key < scheme->keys.count; key++)
        columns[key] = key_column_of(scratch, (SortKey){0}, &keys[key], row_count);
    Value values[MOST_PARTITION_KEYS] = {0};
    for (size_t row = 0; row < row_count; row++) {
        for (size_t key = 0; key < scheme->keys.count; key++)
            values[key] = key_column_value(&columns[key], row);
        numbers[row] = range_of_keys(scheme, values);
    }
}

void router_route(const Router *router, Arena *scratch, const Vector *keys, size_t row_count,
                  uint32_t *numbers)
{
    const PartitionScheme *scheme = router->scheme;
    if (scheme->method == PARTITION_BY_HASH) {
        route_by_hash(scheme, scratch, keys, row_count, numbers);
    } else if (scheme->keys.count > 1) {
        route_several_keys(scheme, scratch, keys, row_count, numbers);
    } else {
        (first_class(scheme) == CLASS_TEXT ? route_texts : route_numbers)(router, scratch, keys,
                                                                          row_count, numbers);
        const uint8_t *nulls = vector_nulls(scratch, keys, row_count);
        for (size_t row = 0; nulls != NULL && row < row_count; row++)
            numbers[row] = nulls[row] != 0 ? router->null_number : numbers[row];
    }
}

const char *partition_keys_text(Arena *arena, const PartitionScheme *scheme, const Value *keys)
{
    Buffer text = {0};
    for (size_t key = 0; key < scheme->keys.count; key++) {
        buffer_append_string(&text, key > 0 ? ", " : "");
        format_literal(&text, scheme->keys.items[key].type, keys[key]);
    }
    const char *kept = arena_string(arena, text.bytes, text.length);
    buffer_destroy(&text);
    return kept;
}

Status partition_admit(Arena *scratch, const PartitionScheme *scheme, const char *table_name,
                       const Value *keys, uint32_t only_tag, uint32_t *tag, Error *err)
{
    const uint32_t number = partition_of_keys(scheme, scratch, keys);
    if (number == NO_PARTITION)
        return error_set(err, SQLSTATE_CHECK_VIOLATION,
                         "no partition of table \"%s\" takes the key (%s)", table_name,
                         partition_keys_text(scratch, scheme, keys));
    *tag = partition_tag(scheme, number);
    if (only_tag != 0 && *tag != only_tag)
        return error_set(err, SQLSTATE_CHECK_VIOLATION,
                         "the key (%s) belongs in another partition of table \"%s\"",
                         partition_keys_text(scratch, scheme, keys), table_name);
    return STATUS_OK;
}
