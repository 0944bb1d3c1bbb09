/* window.c: row_number() OVER (...), which numbers the rows that the select list is computed from.
 */
#include "coordinator/bind/expression.h"
#include "coordinator/bind/plan_build.h"

static Status check_window_call(Binder *binder, const Scope *scope, const AstExpr *tree)
{
    const AstWindow *window = tree->call.window;
    if (strcmp(tree->name.text, "row_number") != 0)
        return bind_error(binder, tree->position, FEATURE_NOT_SUPPORTED,
                          "%s(...) OVER is not supported", tree->name.text);
    if (tree->arguments.count != window->partition_count + window->order.count)
        return bind_error(binder, tree->position, UNDEFINED_FUNCTION,
                          "row_number takes no arguments");
    if (strcmp(scope->clause, "SELECT") != 0 && strcmp(scope->clause, "ORDER BY") != 0)
        return bind_error(binder, tree->position, WINDOWING_ERROR,
                          "a window function is not allowed in %s", scope->clause);
    return STATUS_OK;
}

Status bind_window_call(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    TRY(check_window_call(binder, scope, tree));
    TRY(charge_join(binder, tree->position));
    const AstWindow *window = tree->call.window;
    ExprList values = {0};
    TRY(bind_exprs(binder, scope, &tree->arguments, &values));
    PlanNode **top = &scope->rows->node;
    const ColumnList columns = project_columns(binder, top, &values);
    *top = plan_node_new(binder->plan, PLAN_WINDOW, *top, NULL);
    WindowNode *node = &(*top)->window;
    node->partition_count = (uint32_t)window->partition_count;
    node->number = plan_add_column(binder->plan, "row_number", type_of(TYPE_BIGINT));
    for (size_t index = 0; index < columns.count; index++) {
        SortKey key = {.column = columns.items[index]};
        if (index >= window->partition_count) {
            const AstOrderItem *item = &window->order.items[index - window->partition_count];
            key = (SortKey){key.column, item->is_descending, item->nulls_first};
        }
        LIST_APPEND(binder->arena, &node->keys, key);
    }
    *out = plan_column_expr(binder->plan, node->number);
    return STATUS_OK;
}
