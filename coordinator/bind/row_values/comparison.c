/* comparison.c: compares two rows of values. */
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/expressions/parameters.h"

/* The first fields that differ decide. The fields are known to be comparable. */
static Status order_rows(Binder *binder, Comparison comparison, const ExprList *left,
                         const ExprList *right, int32_t position, const Expr **out)
{
    Arena *arena = binder->arena;
    const bool is_less = comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL;
    const size_t last = left->count - 1;
    ExprList cases = {0};
    for (size_t index = 0; index < last; index++) {
        const Expr *first = left->items[index];
        const Expr *second = right->items[index];
        TRY(charge_expr(binder, first, 2, position));
        TRY(charge_expr(binder, second, 2, position));
        const Expr *is_equal = expr_compare(arena, COMPARE_EQUAL, first, second);
        LIST_APPEND(arena, &cases,
                    expr_not(arena, expr_coalesce(arena, is_equal, expr_boolean(arena, false))));
        LIST_APPEND(arena, &cases, expr_compare(arena, comparison, first, second));
    }
    LIST_APPEND(arena, &cases,
                expr_compare(arena, comparison, left->items[last], right->items[last]));
    TRY(build_case(arena, &cases, position, out, binder->err));
    /* This follows from the rest, and lets a scan skip extents. */
    *out = expr_and(arena,
                    expr_compare(arena, is_less ? COMPARE_LESS_EQUAL : COMPARE_GREATER_EQUAL,
                                 left->items[0], right->items[0]),
                    *out);
    return STATUS_OK;
}

Status compare_rows(Binder *binder, Comparison comparison, const ExprList *left,
                    const ExprList *right, int32_t position, const Expr **out)
{
    if (left->count != right->count)
        return bind_error(binder, position, SYNTAX_ERROR, "cannot compare %zu columns with %zu",
                          left->count, right->count);
    const bool needs_all = comparison == COMPARE_EQUAL || comparison == COMPARE_NOT_DISTINCT;
    const bool needs_any = comparison == COMPARE_NOT_EQUAL || comparison == COMPARE_DISTINCT;
    ExprList terms = {0};
    for (size_t index = 0; index < left->count; index++) {
        infer_among(binder, (const Expr *[]){left->items[index], right->items[index]}, 2);
        TRY(build_compare(binder->arena, comparison, left->items[index], right->items[index],
                          position, out, binder->err));
        LIST_APPEND(binder->arena, &terms, *out);
    }
    if (left->count > 1 && !needs_all && !needs_any)
        return order_rows(binder, comparison, left, right, position, out);
    *out = expr_connect(binder->arena, needs_all ? EXPR_AND : EXPR_OR, &terms);
    return STATUS_OK;
}
