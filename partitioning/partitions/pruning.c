/* Two arguments rule a partition out. Its keys lie in a few boxes, and interval arithmetic shows
 * that no row in them passes. Or the conditions name every value that the keys may have, and none
 * of those is routed to it: hash and DEFAULT partitions have no box. */
#include "partitioning/partitions/pruning.h"

#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "partitioning/partitions/intervals.h"
#include "partitioning/partitions/router.h"

enum { MOST_NAMED_KEYS = BATCH_MAX_ROWS };

static const ValueBounds anything = {{.is_null = true}, {.is_null = true}, true, true};

typedef struct BoxSearch {
    Arena *arena;
    const PartitionScheme *scheme;
    KeyBoundsTest *test;
    const void *context;
    ValueBounds box[MOST_PARTITION_KEYS];
} BoxSearch;

ColumnList scan_key_columns(Arena *arena, const ScanNode *scan)
{
    ColumnList columns = {0};
    FOR_EACH (key, &scan->partitions.scheme->keys) {
        ColumnId column = NO_KEY_COLUMN;
        for (size_t index = 0; index < scan->ordinals.count; index++)
            if (scan->ordinals.items[index] == key->ordinal)
                column = scan->columns.items[index];
        LIST_APPEND(arena, &columns, column);
    }
    return columns;
}

static ValueBounds exactly(Value value)
{
    return (ValueBounds){value, value, value.is_null, !value.is_null};
}

/* Tests the box whose keys before `key` are as they stand, and whose later ones are anything. */
static bool test_box(BoxSearch *search, size_t key, ValueBounds bounds)
{
    search->box[key] = bounds;
    while (++key < search->scheme->keys.count)
        search->box[key] = anything;
    return search->test(search->context, search->box);
}

/* A value that no smaller one exceeds. */
static Value value_before(Arena *arena, Type type, Value value)
{
    const TypeClass class = type_class(type);
    if (class == CLASS_EXACT)
        return (Value){.exact = value.exact - 1};
    if (class == CLASS_REAL) {
        const double before = real_from_ordered(real_to_ordered(value.real) - 1);
        return before != before ? value : (Value){.real = before};
    }
    const size_t length = value.text.length;
    if (type.id != TYPE_TEXT || length == 0 || value.text.bytes[length - 1] == '\0')
        return value;
    /* UTF-8 never has the byte 0xff. */
    char *bytes = arena_string(arena, value.text.bytes, length);
    bytes[length - 1]--;
    bytes[length] = (char)0xff;
    return (Value){.text = {bytes, length + 1}};
}

static bool test_between(BoxSearch *search, size_t key, const Value *lower, const Value *upper)
{
    const TypeClass class = type_class(search->scheme->keys.items[key].type);
    ValueBounds bounds = anything;
    if (lower != NULL)
        bounds.min = class == CLASS_EXACT ? (Value){.exact = lower[key].exact + 1} : lower[key];
    if (upper != NULL) {
        bounds.max = value_before(search->arena, search->scheme->keys.items[key].type, upper[key]);
        bounds.has_nulls = false;
    }
    if (lower != NULL && upper != NULL && value_compare(class, bounds.min, bounds.max) > 0)
        return false;
    return test_box(search, key, bounds);
}

/* The keys before `key` equal those of each bound that is not NULL. */
static bool test_range(BoxSearch *search, size_t key, const Value *lower, const Value *upper)
{
    if (key == search->scheme->keys.count)
        return upper == NULL && search->test(search->context, search->box);
    if (lower != NULL && lower[key].is_null)
        return false;
    if (upper != NULL && upper[key].is_null)
        upper = NULL;
    const TypeClass class = type_class(search->scheme->keys.items[key].type);
    if (lower != NULL && upper != NULL && value_compare(class, lower[key], upper[key]) == 0) {
        search->box[key] = exactly(lower[key]);
        return test_range(search, key + 1, lower, upper);
    }
    if (test_between(search, key, lower, upper))
        return true;
    if (lower != NULL) {
        search->box[key] = exactly(lower[key]);
        if (test_range(search, key + 1, lower, NULL))
            return true;
    }
    if (upper == NULL)
        return false;
    search->box[key] = exactly(upper[key]);
    return test_range(search, key + 1, NULL, upper);
}

static bool test_partition(BoxSearch *search, const PartitionList *partitions, size_t place)
{
    const PartitionScheme *scheme = search->scheme;
    const Partition *partition = &partitions->items[place];
    if (scheme->method != PARTITION_BY_RANGE) {
        FOR_EACH (value, &partition->values)
            if (test_box(search, 0, exactly(*value)))
                return true;
        return partition->values.count == 0;
    }
    const Value *lower = place > 0 ? partitions->items[place - 1].values.items : NULL;
    Value start;
    if (place >= scheme->partitions.count) {
        start = interval_start(scheme, partition->tag - FIRST_INTERVAL_TAG);
        lower = &start;
    }
    return test_range(search, 0, lower, partition->values.items);
}

void prune_by_bounds(Arena *arena, const PartitionScheme *scheme, const PartitionList *partitions,
                     KeyBoundsTest *test, const void *context, bool *is_wanted)
{
    BoxSearch search = {.arena = arena, .scheme = scheme, .test = test, .context = context};
    for (size_t place = 0; place < partitions->count; place++)
        is_wanted[place] = is_wanted[place] && test_partition(&search, partitions, place);
}

typedef struct KeyConditions {
    const ColumnList *columns;
    ExprList conditions;
} KeyConditions;

static bool may_meet_conditions(const void *context, const ValueBounds *bounds)
{
    const KeyConditions *keys = context;
    FOR_EACH (condition, &keys->conditions)
        if (condition_verdict(*condition, keys->columns, bounds) == HOLDS_NEVER)
            return false;
    return true;
}

static bool is_column(const Expr *expr, ColumnId column)
{
    return expr->kind == EXPR_COLUMN && expr->column == column;
}

static bool name_values(Arena *arena, const Expr *condition, ColumnId column, PartitionValues *out);

/* Any term's values will do, so it takes the fewest. */
static bool name_values_of_all(Arena *arena, const ExprList *terms, ColumnId column,
                               PartitionValues *out)
{
    PartitionValues fewest = {0};
    bool is_named = false;
    FOR_EACH (term, terms) {
        PartitionValues values = {0};
        if (name_values(arena, *term, column, &values) &&
            (!is_named || values.count < fewest.count)) {
            fewest = values;
            is_named = true;
        }
    }
    LIST_EXTEND(arena, out, &fewest);
    return is_named;
}

/* Appends every value that the column has where the condition is true. False if it cannot. */
static bool name_values(Arena *arena, const Expr *condition, ColumnId column, PartitionValues *out)
{
    const ExprList *arguments = &condition->arguments;
    if (condition->kind == EXPR_AND)
        return name_values_of_all(arena, arguments, column, out);
    if (condition->kind == EXPR_OR) {
        FOR_EACH (term, arguments)
            if (!name_values(arena, *term, column, out))
                return false;
        return true;
    }
    const bool is_equality =
        condition->kind == EXPR_COMPARE && arguments->items[1]->kind == EXPR_CONSTANT &&
        (condition->comparison == COMPARE_EQUAL || condition->comparison == COMPARE_NOT_DISTINCT);
    if ((!is_equality && condition->kind != EXPR_IN_LIST && condition->kind != EXPR_IS_NULL) ||
        !is_column(arguments->items[0], column))
        return false;
    if (condition->kind == EXPR_IS_NULL)
        LIST_APPEND(arena, out, (Value){.is_null = true});
    for (size_t index = 1; index < arguments->count; index++)
        LIST_APPEND(arena, out, arguments->items[index]->value);
    return true;
}

/* Every combination of the keys' named values, as vectors. Returns how many, or 0 if it cannot. */
static size_t combine_named_values(Arena *arena, const PartitionScheme *scheme,
                                   const KeyConditions *keys, Vector *vectors)
{
    PartitionValues named[MOST_PARTITION_KEYS] = {0};
    size_t count = 1;
    for (size_t key = 0; key < scheme->keys.count; key++) {
        if (!name_values_of_all(arena, &keys->conditions, keys->columns->items[key], &named[key]))
            return 0;
        count *= named[key].count;
        if (count > MOST_NAMED_KEYS)
            return 0;
    }
    size_t stride = 1;
    for (size_t key = 0; key < scheme->keys.count && count > 0; key++) {
        Value *values = ARENA_ARRAY(arena, Value, count);
        for (size_t row = 0; row < count; row++)
            values[row] = named[key].items[row / stride % named[key].count];
        vectors[key] =
            vector_from_values(arena, type_class(scheme->keys.items[key].type), values, count);
        stride *= named[key].count;
    }
    return count;
}

static void prune_by_named_values(Arena *arena, const PartitionScheme *scheme,
                                  const KeyConditions *keys, bool *is_wanted)
{
    Vector vectors[MOST_PARTITION_KEYS];
    const size_t count = combine_named_values(arena, scheme, keys, vectors);
    if (count == 0)
        return;
    uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, count);
    router_route(router_create(arena, scheme), arena, vectors, count, numbers);
    bool *is_named = ARENA_ZEROED(arena, bool, scheme->partitions.count);
    for (size_t row = 0; row < count; row++)
        if (numbers[row] != NO_PARTITION)
            is_named[numbers[row]] = true;
    for (size_t number = 0; number < scheme->partitions.count; number++)
        is_wanted[number] &= is_named[number];
}

void prune_by_conditions(Arena *arena, const PartitionScheme *scheme,
                         const PartitionList *partitions, const ColumnList *key_columns,
                         const ExprList *conditions, bool *is_wanted)
{
    KeyConditions keys = {.columns = key_columns};
    FOR_EACH (condition, conditions)
        if (expr_uses_any(*condition, key_columns))
            LIST_APPEND(arena, &keys.conditions, *condition);
    if (keys.conditions.count == 0)
        return;
    if (scheme->method != PARTITION_BY_RANGE)
        prune_by_named_values(arena, scheme, &keys, is_wanted);
    prune_by_bounds(arena, scheme, partitions, may_meet_conditions, &keys, is_wanted);
}

size_t scan_key_pruned_by(const ScanNode *scan, ColumnId column)
{
    const PartitionScheme *scheme = scan->partitions.scheme;
    const size_t position = column_position(&scan->columns, column);
    if (scheme == NULL || position == SIZE_MAX ||
        (scheme->method == PARTITION_BY_HASH && scheme->keys.count > 1))
        return SIZE_MAX;
    for (size_t key = 0; key < scheme->keys.count; key++)
        if (scheme->keys.items[key].ordinal == scan->ordinals.items[position])
            return key;
    return SIZE_MAX;
}
