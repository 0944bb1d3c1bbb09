#include "coordinator/optimize/scans/index_ranges.h"

#include "common/types/type_rules.h"

/* Lists on several keys multiply, so later keys are left to the scan beyond this. */
enum { MOST_RANGES = 4096 };

typedef LIST(Value) ValueList;

/* What the conditions say of one key: its values, in order, or else bounds. */
typedef struct KeyLimits {
    TypeClass class;
    ValueList values;
    Value low, high; /* NULL where there is none */
    ExprList conditions;
} KeyLimits;

bool index_key_is(const Expr *expr, ColumnId column)
{
    if (expr->kind == EXPR_CAST) {
        const Expr *argument = expr->arguments.items[0];
        return type_is_exact_number(expr->type) && type_is_exact_number(argument->type) &&
               expr->type.scale == argument->type.scale && index_key_is(argument, column);
    }
    return expr->kind == EXPR_COLUMN && expr->column == column;
}

static void tighten(TypeClass class, Value *bound, Value value, int direction)
{
    if (bound->is_null || value_compare(class, value, *bound) * direction > 0)
        *bound = value;
}

static bool note_comparison(Arena *arena, KeyLimits *limits, Comparison comparison, Value value)
{
    if (value.is_null)
        return false;
    switch (comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        limits->values = (ValueList){0};
        LIST_APPEND(arena, &limits->values, value);
        return true;
    case COMPARE_LESS:
    case COMPARE_LESS_EQUAL:
        tighten(limits->class, &limits->high, value, -1);
        return true;
    case COMPARE_GREATER:
    case COMPARE_GREATER_EQUAL:
        tighten(limits->class, &limits->low, value, 1);
        return true;
    default:
        return false;
    }
}

static bool note_condition(Arena *arena, KeyLimits *limits, const Expr *condition)
{
    const ExprList *arguments = &condition->arguments;
    if (condition->kind == EXPR_COMPARE)
        return arguments->items[1]->kind == EXPR_CONSTANT &&
               note_comparison(arena, limits, condition->comparison, arguments->items[1]->value);
    if (limits->values.count > 0)
        return false;
    if (condition->kind == EXPR_IS_NULL)
        LIST_APPEND(arena, &limits->values, (Value){.is_null = true});
    for (size_t item = 1; condition->kind == EXPR_IN_LIST && item < arguments->count; item++)
        LIST_APPEND(arena, &limits->values, arguments->items[item]->value);
    return limits->values.count > 0;
}

static KeyLimits find_limits(Arena *arena, const ExprList *conditions, ColumnId key)
{
    KeyLimits limits = {.low.is_null = true, .high.is_null = true};
    FOR_EACH (condition, conditions) {
        const ExprList *arguments = &(*condition)->arguments;
        if (arguments->count == 0 || !index_key_is(arguments->items[0], key))
            continue;
        limits.class = type_class(arguments->items[0]->type);
        if (note_condition(arena, &limits, *condition))
            LIST_APPEND(arena, &limits.conditions, *condition);
    }
    return limits;
}

static Text with_value(Arena *arena, Text key, TypeClass class, Value value)
{
    Buffer packed = {0};
    buffer_append(&packed, key.bytes, key.length);
    packed_row_append(&packed, class, value);
    const Text result = text_copy(arena, (Text){packed.bytes, packed.length});
    buffer_destroy(&packed);
    return result;
}

static void add_values(Arena *arena, IndexRanges *found, const KeyLimits *limits)
{
    const IndexRanges before = *found;
    found->ranges = (__typeof__(found->ranges)){0};
    FOR_EACH (range, &before.ranges) {
        FOR_EACH (value, &limits->values) {
            const Text key = with_value(arena, range->low, limits->class, *value);
            LIST_APPEND(arena, &found->ranges, (EntryRange){key, key});
            found->has_null |= value->is_null;
        }
    }
    found->equal_count++;
}

static void add_bounds(Arena *arena, IndexRanges *found, const KeyLimits *limits)
{
    FOR_EACH (range, &found->ranges) {
        range->high = with_value(arena, range->high, limits->class, limits->high);
        if (!limits->low.is_null)
            range->low = with_value(arena, range->low, limits->class, limits->low);
    }
}

IndexRanges index_ranges_find(Arena *arena, const ExprList *conditions, const ColumnList *keys)
{
    IndexRanges found = {0};
    LIST_APPEND(arena, &found.ranges, (EntryRange){text_of(""), text_of("")});
    while (found.key_count < keys->count && found.equal_count == found.key_count) {
        const KeyLimits limits = find_limits(arena, conditions, keys->items[found.key_count]);
        if (limits.conditions.count == 0 ||
            (found.key_count > 0 && found.ranges.count * limits.values.count > MOST_RANGES))
            break;
        (limits.values.count > 0 ? add_values : add_bounds)(arena, &found, &limits);
        LIST_EXTEND(arena, &found.conditions, &limits.conditions);
        found.key_count++;
    }
    return found;
}
