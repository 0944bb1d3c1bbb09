/* Comparisons and IN lists. Where it can, a constant is converted and the other side left alone,
 * so that a column is tested as it is stored and its bounds still prune. */
#include "common/expressions/construct.h"
#include "common/expressions/walk.h"
#include "common/types/calendar.h"
#include "common/types/decimal.h"

#include <stdlib.h>

Comparison comparison_mirror(Comparison comparison)
{
    switch (comparison) {
    case COMPARE_LESS:
        return COMPARE_GREATER;
    case COMPARE_LESS_EQUAL:
        return COMPARE_GREATER_EQUAL;
    case COMPARE_GREATER:
        return COMPARE_LESS;
    case COMPARE_GREATER_EQUAL:
        return COMPARE_LESS_EQUAL;
    default:
        return comparison;
    }
}

Comparison comparison_negate(Comparison comparison)
{
    static const Comparison negations[] = {
        [COMPARE_EQUAL] = COMPARE_NOT_EQUAL,       [COMPARE_NOT_EQUAL] = COMPARE_EQUAL,
        [COMPARE_LESS] = COMPARE_GREATER_EQUAL,    [COMPARE_GREATER_EQUAL] = COMPARE_LESS,
        [COMPARE_GREATER] = COMPARE_LESS_EQUAL,    [COMPARE_LESS_EQUAL] = COMPARE_GREATER,
        [COMPARE_NOT_DISTINCT] = COMPARE_DISTINCT, [COMPARE_DISTINCT] = COMPARE_NOT_DISTINCT};
    return negations[comparison];
}

bool comparison_holds(Comparison comparison, int order)
{
    switch (comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        return order == 0;
    case COMPARE_LESS:
        return order < 0;
    case COMPARE_LESS_EQUAL:
        return order <= 0;
    case COMPARE_GREATER:
        return order > 0;
    case COMPARE_GREATER_EQUAL:
        return order >= 0;
    default:
        return order != 0;
    }
}

static const Expr *comparable_at_scale(Arena *arena, const Expr *number, unsigned scale)
{
    if (type_whole_digits(number->type) + scale <= DECIMAL_MAX_DIGITS ||
        number->type.scale == scale)
        return expr_at_scale(arena, number, scale);
    return expr_call(arena, "$rescale", number, expr_integer(arena, scale));
}

static const Expr *comparable_as(Arena *arena, const Expr *expr, Type common)
{
    if (type_is_exact_number(common) && expr->type.id != TYPE_NULL)
        return comparable_at_scale(arena, expr, common.scale);
    if (common.id == TYPE_INTERVAL)
        return expr_call(arena, "$span", expr, NULL);
    const bool suits = expr->type.id == common.id && common.id != TYPE_ARRAY;
    return suits ? expr : expr_cast(arena, expr, common);
}

static Status adapt_text_constants(Arena *arena, const Expr **left, const Expr **right,
                                   int32_t position, Error *err)
{
    TRY(adapt_text_constant(arena, left, (*right)->type, position, err));
    return adapt_text_constant(arena, right, (*left)->type, position, err);
}

Status build_comparable(Arena *arena, const Expr **left, const Expr **right, int32_t position,
                        Error *err)
{
    TRY(adapt_text_constants(arena, left, right, position, err));
    Type common;
    if (!type_common((*left)->type, (*right)->type, &common)) {
        (void)error_at(err, position, SQLSTATE_DATATYPE_MISMATCH, "cannot compare %s with %s",
                       type_name((*left)->type).text, type_name((*right)->type).text);
        if ((*left)->type.id == TYPE_INTERVAL && type_is_number((*right)->type))
            return error_hint(err, "Compare it with an interval, such as INTERVAL '30' DAY.");
        return error_hint(err, "CAST one side to the type of the other.");
    }
    *left = comparable_as(arena, *left, common);
    *right = comparable_as(arena, *right, common);
    return STATUS_OK;
}

/* How many of the constant's units make one of the other side's; 1 unless they are finer. */
static Int128 unit_ratio(Type other, Type constant)
{
    if (other.id == TYPE_DATE && constant.id == TYPE_TIMESTAMP)
        return MICROSECONDS_PER_DAY;
    if (type_is_exact_number(other) && constant.scale > other.scale)
        return power_of_ten((unsigned)(constant.scale - other.scale));
    return 1;
}

/* Restates a comparison with a finer constant in the other side's units: n > 8.5 is n > 8. */
static void coarsen_constant(Arena *arena, Type other, Comparison *comparison,
                             const Expr **constant)
{
    const Int128 ratio = unit_ratio(other, (*constant)->type);
    if (ratio == 1)
        return;
    const Int128 below = divide_down((*constant)->value.exact, ratio);
    if (below * ratio != (*constant)->value.exact) {
        if (*comparison == COMPARE_LESS || *comparison == COMPARE_LESS_EQUAL)
            *comparison = COMPARE_LESS_EQUAL;
        else if (*comparison == COMPARE_GREATER || *comparison == COMPARE_GREATER_EQUAL)
            *comparison = COMPARE_GREATER;
        else
            return;
    }
    const Type type = other.id == TYPE_DATE ? other : type_for_range(below, below, other.scale);
    *constant = expr_constant(arena, type, (Value){.exact = below});
}

Status build_compare(Arena *arena, Comparison comparison, const Expr *left, const Expr *right,
                     int32_t position, const Expr **out, Error *err)
{
    if (left->kind == EXPR_CONSTANT && right->kind != EXPR_CONSTANT)
        return build_compare(arena, comparison_mirror(comparison), right, left, position, out, err);
    TRY(adapt_text_constants(arena, &left, &right, position, err));
    /* A column that is left as it is can be tested in the scan. */
    if (right->kind == EXPR_CONSTANT && right->type.id == TYPE_TIMESTAMPTZ &&
        type_is_temporal(left->type) && left->type.id != TYPE_TIMESTAMPTZ &&
        time_zone_is_fixed(right->type.zone))
        right = expr_cast(arena, right, type_of(TYPE_TIMESTAMP));
    if (expr_is_value(right))
        coarsen_constant(arena, left->type, &comparison, &right);
    TRY(build_comparable(arena, &left, &right, position, err));
    if (left->type.id == TYPE_ARRAY && comparison != comparison_mirror(comparison))
        return error_at(err, position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "comparing arrays by order is not supported");
    Expr *node =
        expr_node(arena, EXPR_COMPARE, type_of(TYPE_BOOLEAN), (const Expr *[]){left, right}, 2);
    node->comparison = comparison;
    *out = expr_simplify(arena, node);
    return STATUS_OK;
}

const Expr *expr_compare(Arena *arena, Comparison comparison, const Expr *left, const Expr *right)
{
    const Expr *built = NULL;
    Error err;
    expect_built(build_compare(arena, comparison, left, right, 0, &built, &err), &err);
    return built;
}

/* Each is a value, followed by the constants that are compared with it in that form. */
typedef LIST(ExprList) Groups;

static void add_to_group(Arena *arena, Groups *groups, const Expr *value, const Expr *constant)
{
    FOR_EACH (group, groups)
        if (expr_equal(group->items[0], value)) {
            LIST_APPEND(arena, group, constant);
            return;
        }
    ExprList group = {0};
    LIST_APPEND(arena, &group, value);
    LIST_APPEND(arena, &group, constant);
    LIST_APPEND(arena, groups, group);
}

static int compare_constants(const void *left, const void *right)
{
    const Expr *first = *(const Expr *const *)left;
    const Expr *second = *(const Expr *const *)right;
    return value_compare(type_class(first->type), first->value, second->value);
}

static const Expr *make_membership(Arena *arena, const ExprList *group)
{
    const Expr **items = group->items;
    qsort((void *)&items[1], group->count - 1, sizeof(const Expr *), compare_constants);
    size_t count = 2;
    for (size_t index = 2; index < group->count; index++)
        if (compare_constants((void *)&items[count - 1], (void *)&items[index]) != 0)
            items[count++] = items[index];
    if (count == 2)
        return expr_compare(arena, COMPARE_EQUAL, items[0], items[1]);
    return expr_node(arena, EXPR_IN_LIST, type_of(TYPE_BOOLEAN), items, count);
}

Status build_in_list(Arena *arena, const Expr *value, const ExprList *items, int32_t position,
                     const Expr **out, Error *err)
{
    Groups groups = {0};
    ExprList others = {0};
    FOR_EACH (item, items) {
        const Expr *test;
        TRY(build_compare(arena, COMPARE_EQUAL, value, *item, position, &test, err));
        if (value->kind != EXPR_CONSTANT && test->kind == EXPR_COMPARE &&
            expr_is_value(expr_argument(test, 1)))
            add_to_group(arena, &groups, expr_argument(test, 0), expr_argument(test, 1));
        else
            LIST_APPEND(arena, &others, test);
    }
    ExprList terms = {0};
    FOR_EACH (group, &groups)
        LIST_APPEND(arena, &terms, make_membership(arena, group));
    LIST_EXTEND(arena, &terms, &others);
    *out = expr_connect(arena, EXPR_OR, &terms);
    return STATUS_OK;
}

const Expr *expr_in_list(Arena *arena, const Expr *value, const ExprList *items)
{
    const Expr *built = NULL;
    Error err;
    expect_built(build_in_list(arena, value, items, 0, &built, &err), &err);
    return built;
}

size_t in_list_search(const Expr *in_list, Value value)
{
    const TypeClass class = type_class(expr_argument(in_list, 0)->type);
    size_t low = 1;
    for (size_t high = in_list->arguments.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (value_compare(class, expr_argument(in_list, middle)->value, value) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
