/* list_aggregate.c: string_agg, array_agg and ARRAY(query), as common/expressions/functions/lists.c
 * says. */
#include "coordinator/bind/arrays.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/query.h"
#include "coordinator/bind/subqueries/subquery.h"

enum { ITEM_VALUE, ITEM_DELIMITER, ITEM_FIRST_KEY };

static void add_item_key(Binder *binder, ExprList *item, const Expr *key, bool is_descending,
                         bool nulls_first)
{
    LIST_APPEND(binder->arena, item, key);
    LIST_APPEND(binder->arena, item, expr_boolean(binder->arena, is_descending));
    LIST_APPEND(binder->arena, item, expr_boolean(binder->arena, nulls_first));
}

static Status bind_item_keys(Binder *binder, Scope *input, const AstExpr *call, ExprList *item)
{
    const AstExpr *value = call->arguments.items[0];
    FOR_EACH (order, &call->call.order_by) {
        if (call->call.is_distinct && !trees_equal(input, order->expr, value))
            return bind_error(binder, order->expr->position, INVALID_COLUMN_REFERENCE,
                              "with DISTINCT, an aggregate can be ordered only by its argument");
        const Expr *key;
        TRY(bind_expr(binder, input, order->expr, &key));
        TRY(require_order(binder, key, order->expr->position));
        add_item_key(binder, item, key, order->is_descending, order->nulls_first);
    }
    if (call->call.is_distinct && item->count == ITEM_FIRST_KEY)
        add_item_key(binder, item, item->items[ITEM_VALUE], false, false);
    return STATUS_OK;
}

/* Adds the aggregate that gathers the items of the rows on which `is_wanted` is true. */
static Status gather_items(Binder *binder, PlanNode *node, const ExprList *item,
                           const Expr *is_wanted, const AstExpr *tree, const Expr **out)
{
    Arena *arena = binder->arena;
    TRY(build_call(arena, "$item", item, tree->position, out, binder->err));
    const Aggregate gathered = {
        .kind = AGGREGATE_CONCATENATE,
        .argument = expr_if(arena, is_wanted, *out, expr_null(arena, (*out)->type)),
        .is_distinct = tree->kind == AST_FUNCTION && tree->call.is_distinct};
    *out = add_aggregate(binder, node, gathered);
    return STATUS_OK;
}

static Status empty_array_of(Binder *binder, const Expr *element, int32_t position,
                             const Expr **out)
{
    if (element->type.id == TYPE_ARRAY)
        return bind_refuse(binder, position, "an array of more than one dimension");
    *out =
        expr_constant(binder->arena, type_array_of(element->type), (Value){.text = text_of("{}")});
    return STATUS_OK;
}

Status bind_list_aggregate(Binder *binder, Scope *input, PlanNode *node, const AstExpr *call,
                           const Expr **out)
{
    Arena *arena = binder->arena;
    const bool is_string = strcmp(call->name.text, "string_agg") == 0;
    if (call->arguments.count != 1U + is_string)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION, "function %s takes %s",
                          call->name.text, is_string ? "a value and a delimiter" : "one argument");
    ExprList item = {0};
    TRY(bind_exprs(binder, input, &call->arguments, &item));
    if (!is_string)
        LIST_APPEND(arena, &item, expr_text(arena, text_of("")));
    item.items[ITEM_DELIMITER] = expr_cast(arena, item.items[ITEM_DELIMITER], type_of(TYPE_TEXT));
    TRY(bind_item_keys(binder, input, call, &item));
    const Expr *value = item.items[ITEM_VALUE];
    const Expr *is_wanted = expr_boolean(arena, true);
    if (call->call.filter != NULL)
        TRY(bind_truth(binder, input, call->call.filter, USE_CONDITION, "FILTER", &is_wanted));
    if (is_string)
        is_wanted = expr_and(arena, is_wanted, expr_not(arena, expr_is_null(arena, value)));
    node->inputs.items[0] = input->rows->node;

    TRY(charge_expr(binder, value, 2, call->position));
    TRY(gather_items(binder, node, &item, is_wanted, call, out));
    const Expr *empty = NULL;
    if (!is_string)
        TRY(empty_array_of(binder, value, call->position, &empty));
    *out = expr_call(arena, is_string ? "$string_of_items" : "$array_of_items", *out, empty);
    return limit_columns(binder, node->aggregate.aggregates.count, call->position);
}

/* Moves the order of the query's rows, if they have one, into the item. */
static void take_order(Binder *binder, Relation *rows, ExprList *item)
{
    const PlanNode *sort = rows->node;
    while (sort->kind == PLAN_LIMIT || sort->kind == PLAN_PROJECT)
        sort = sort->inputs.items[0];
    if (sort->kind != PLAN_SORT)
        return;
    FOR_EACH (key, &sort->sort.keys)
        add_item_key(binder, item, plan_column_expr(binder->plan, key->column), key->is_descending,
                     key->nulls_first);
    if (sort == rows->node)
        rows->node = sort->inputs.items[0];
}

Status bind_array_subquery(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Arena *arena = binder->arena;
    Relation rows;
    TRY(charge_join(binder, tree->position));
    TRY(bind_query(binder, scope, tree->query, &rows));
    if (rows.columns.count != 1)
        return bind_error(binder, tree->position, SYNTAX_ERROR,
                          "the query of an array must have one column, not %zu",
                          rows.columns.count);
    ExprList item = relation_exprs(binder, &rows);
    LIST_APPEND(arena, &item, expr_text(arena, text_of("")));
    take_order(binder, &rows, &item);
    const Expr *empty;
    TRY(empty_array_of(binder, item.items[ITEM_VALUE], tree->position, &empty));

    rows.node = plan_node_new(binder->plan, PLAN_AGGREGATE, rows.node, NULL);
    TRY(gather_items(binder, rows.node, &item, expr_boolean(arena, true), tree, out));
    rows.columns.items[0].column = (*out)->column;
    Subquery subquery = subquery_of(binder, scope, &rows, &(ExprList){0}, tree->position);
    TRY(subquery_join_scalar(binder, &subquery, out));
    *out = expr_coalesce(arena, expr_call(arena, "$array_of_items", *out, empty), empty);
    return STATUS_OK;
}
