#include "coordinator/bind/windows/row_limits.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/windows/steps.h"

PlanNode *keep_first_rows(Binder *binder, PlanNode *input, const ColumnList *columns,
                          const SortKeyList *order)
{
    Arena *arena = binder->arena;
    SortKeyList keys = {0};
    FOR_EACH (column, columns)
        LIST_APPEND(arena, &keys, (SortKey){.column = *column});
    FOR_EACH (key, order)
        if (column_position(columns, key->column) == SIZE_MAX)
            LIST_APPEND(arena, &keys, *key);
    PlanNode *window = make_window(binder, input, keys, columns->count);
    const Expr *number = add_rank(binder, window, WINDOW_ROW_NUMBER);
    return make_filter(binder, window,
                       expr_compare(arena, COMPARE_EQUAL, number, expr_integer(arena, 1)));
}

/* The share of the window's rows, rounded up. As in Oracle, NULL is 0. */
static Status bind_percentage(Binder *binder, Scope *parent, const AstExpr *tree, PlanNode *window,
                              const Expr **out)
{
    Arena *arena = binder->arena;
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.parent = parent, .clause = "FETCH", .rows = &rows};
    const Expr *percent;
    TRY(bind_expr(binder, &scope, tree, &percent));
    TRY(cast_eagerly(binder, percent, type_number(), CAST_ASSIGNMENT, tree->position, &percent));
    if (percent->kind != EXPR_CONSTANT)
        return bind_refuse(binder, tree->position, "a column or subquery in FETCH");
    if (!percent->value.is_null && percent->value.exact < 0)
        return bind_error(binder, tree->position, INVALID_PARAMETER_VALUE,
                          "FETCH must not be negative");
    const WindowCall count = {
        .kind = WINDOW_COUNT,
        .frame = {FRAME_ROWS, {EDGE_UNBOUNDED_PRECEDING, EDGE_UNBOUNDED_FOLLOWING}}};
    const Expr *total = add_window_call(binder, window, count, type_of(TYPE_BIGINT));
    const Expr *share = expr_call(arena, "/", percent, expr_integer(arena, 100));
    *out = expr_call(arena, "ceil", expr_call(arena, "*", total, share), NULL);
    return STATUS_OK;
}

Status bind_fetch_by_rank(Binder *binder, Scope *parent, const AstLimit *tree, LimitNode *limit,
                          PlanNode **node)
{
    Arena *arena = binder->arena;
    const bool is_sorted = (*node)->kind == PLAN_SORT;
    if (tree->has_ties && !is_sorted)
        return bind_error(binder, tree->count->position, SYNTAX_ERROR, "WITH TIES needs ORDER BY");
    if (!tree->is_percent && (limit->limit == 0 || limit->limit == NO_LIMIT))
        return STATUS_OK;
    PlanNode **rows = is_sorted ? &(*node)->inputs.items[0] : node;
    PlanNode *window =
        make_window(binder, *rows, is_sorted ? (*node)->sort.keys : (SortKeyList){0}, 0);
    const Expr *count = expr_integer(arena, (int64_t)limit->limit);
    if (tree->is_percent)
        TRY(bind_percentage(binder, parent, tree->count, window, &count));
    const Expr *rank = add_rank(binder, window, tree->has_ties ? WINDOW_RANK : WINDOW_ROW_NUMBER);
    const Expr *last = expr_call(arena, "+", count, expr_integer(arena, (int64_t)limit->offset));
    const Expr *is_any = expr_compare(arena, COMPARE_GREATER, count, expr_integer(arena, 0));
    *rows =
        make_filter(binder, window,
                    expr_and(arena, is_any, expr_compare(arena, COMPARE_LESS_EQUAL, rank, last)));
    limit->limit = NO_LIMIT;
    return STATUS_OK;
}
