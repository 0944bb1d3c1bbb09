/* Questions about the structure of an expression, and about its NULLs and errors. */
#include "common/expressions/walk.h"

#include "common/expressions/construct.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/function.h"
#include "common/hash.h"
#include "common/types/cast.h"

#include <math.h>

static bool same_constant(const Expr *left, const Expr *right)
{
    const TypeClass class = type_class(left->type);
    if (value_compare(class, left->value, right->value) != 0)
        return false;
    /* The two zeros compare equal, but print apart. */
    return class != CLASS_REAL || left->value.is_null ||
           !signbit(left->value.real) == !signbit(right->value.real);
}

bool expr_same_operation(const Expr *left, const Expr *right)
{
    if (left->kind != right->kind || left->arguments.count != right->arguments.count ||
        !type_equal(left->type, right->type))
        return false;
    switch (left->kind) {
    case EXPR_CONSTANT:
        return same_constant(left, right);
    case EXPR_COLUMN:
        return left->column == right->column;
    case EXPR_CAST:
        return left->is_assignment == right->is_assignment;
    case EXPR_COMPARE:
        return left->comparison == right->comparison;
    case EXPR_CALL:
        return left->function == right->function && (left == right || !expr_is_volatile_call(left));
    default:
        return true;
    }
}

bool expr_equal(const Expr *left, const Expr *right)
{
    if (left == right)
        return true;
    if (!expr_same_operation(left, right))
        return false;
    for (size_t index = 0; index < left->arguments.count; index++)
        if (!expr_equal(expr_argument(left, index), expr_argument(right, index)))
            return false;
    return true;
}

static uint64_t constant_word(const Expr *expr)
{
    const Value value = expr->value;
    if (value.is_null)
        return 0;
    if (type_class(expr->type) == CLASS_TEXT)
        return hash_bytes(value.text.bytes, value.text.length);
    return type_class(expr->type) == CLASS_REAL ? (uint64_t)real_to_ordered(value.real)
                                                : (uint64_t)value.exact;
}

uint64_t expr_operation_hash(const Expr *expr)
{
    uint64_t word = 0;
    if (expr->kind == EXPR_CONSTANT)
        word = constant_word(expr);
    else if (expr->kind == EXPR_COLUMN)
        word = expr->column;
    else if (expr->kind == EXPR_COMPARE)
        word = expr->comparison;
    else if (expr->kind == EXPR_CALL)
        word = function_index(expr->function);
    return hash_combine(hash_integer(word), (uint64_t)expr->kind * TYPE_ID_COUNT + expr->type.id);
}

uint64_t expr_hash(const Expr *expr)
{
    uint64_t hash = expr_operation_hash(expr);
    FOR_EACH (argument, &expr->arguments)
        hash = hash_combine(hash, expr_hash(*argument));
    return hash_integer(hash);
}

bool expr_is_true(const Expr *expr)
{
    return expr_is_value(expr) && expr->type.id == TYPE_BOOLEAN && expr->value.exact != 0;
}

bool expr_is_never_true(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && !expr_is_true(expr);
}

void expr_collect_columns(Arena *arena, const Expr *expr, ColumnList *columns)
{
    if (expr->kind == EXPR_COLUMN && column_position(columns, expr->column) == SIZE_MAX)
        LIST_APPEND(arena, columns, expr->column);
    FOR_EACH (argument, &expr->arguments)
        expr_collect_columns(arena, *argument, columns);
}

/* Whether it uses a column that is in the list, or one that is not. */
static bool uses_column(const Expr *expr, const ColumnList *columns, bool is_listed)
{
    if (expr->kind == EXPR_COLUMN)
        return (column_position(columns, expr->column) != SIZE_MAX) == is_listed;
    FOR_EACH (argument, &expr->arguments)
        if (uses_column(*argument, columns, is_listed))
            return true;
    return false;
}

bool expr_has_columns(const Expr *expr)
{
    return uses_column(expr, &(ColumnList){0}, false);
}

bool expr_uses_any(const Expr *expr, const ColumnList *columns)
{
    return uses_column(expr, columns, true);
}

bool expr_uses_only(const Expr *expr, const ColumnList *columns)
{
    return !uses_column(expr, columns, false);
}

void expr_split_conjuncts(Arena *arena, const Expr *condition, ExprList *conjuncts)
{
    if (condition->kind == EXPR_AND) {
        FOR_EACH (argument, &condition->arguments)
            expr_split_conjuncts(arena, *argument, conjuncts);
    } else if (!expr_is_true(condition)) {
        LIST_APPEND(arena, conjuncts, condition);
    }
}

bool expr_is_volatile_call(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->function->is_volatile;
}

bool expr_passes_nulls(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CAST:
    case EXPR_NOT:
    case EXPR_IN_LIST:
        return true;
    case EXPR_COMPARE:
        return expr->comparison != COMPARE_DISTINCT && expr->comparison != COMPARE_NOT_DISTINCT;
    case EXPR_CALL:
        return !expr->function->handles_nulls;
    default:
        return false;
    }
}

bool expr_may_be_null(const Expr *expr, ColumnTest *column_may_be_null, void *context)
{
    if (expr->kind == EXPR_CONSTANT)
        return expr->value.is_null;
    if (expr->kind == EXPR_COLUMN)
        return column_may_be_null(context, expr->column);
    if (expr->kind == EXPR_IS_NULL || (expr->kind == EXPR_COMPARE && !expr_passes_nulls(expr)))
        return false;
    /* Knowing a volatile call not to be NULL would let COUNT or IS NULL leave it out. */
    if (expr->kind == EXPR_CALL && (expr->function->makes_nulls || expr->function->is_volatile))
        return true;
    size_t nullable_count = 0;
    for (size_t index = 0; index < expr->arguments.count; index++)
        if (expr->kind != EXPR_CASE || case_is_result(expr, index))
            nullable_count +=
                expr_may_be_null(expr_argument(expr, index), column_may_be_null, context);
    return expr->kind == EXPR_COALESCE ? nullable_count == expr->arguments.count
                                       : nullable_count > 0;
}

bool expr_operation_can_fail(const Expr *expr)
{
    if (expr->kind == EXPR_CAST)
        return cast_can_fail(expr_argument(expr, 0)->type, expr->type, expr->is_assignment);
    return expr->kind == EXPR_CALL && expr->function->can_fail != NULL &&
           expr->function->can_fail(expr);
}

bool expr_can_fail(const Expr *expr)
{
    FOR_EACH (argument, &expr->arguments)
        if (expr_can_fail(*argument))
            return true;
    return expr_operation_can_fail(expr);
}

bool expr_is_volatile(const Expr *expr)
{
    FOR_EACH (argument, &expr->arguments)
        if (expr_is_volatile(*argument))
            return true;
    return expr_is_volatile_call(expr);
}
