#include "coordinator/bind/aggregates/aggregate_call.h"

#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/row_id.h"
#include "coordinator/bind/subqueries/nullability.h"

const Expr *aggregate_fold(const AggregateCall *call, AggregateKind kind, const Expr *value)
{
    Binder *binder = call->binder;
    Arena *arena = binder->arena;
    const bool is_distinct = call->tree->call.is_distinct && !aggregate_ignores_repeats(kind);
    if (!expr_is_true(call->filter))
        value = expr_if(arena, call->filter, value, expr_null(arena, value->type));
    if (kind == AGGREGATE_COUNT && !is_distinct &&
        !may_be_null(binder, call->node->inputs.items[0], value))
        return add_aggregate(binder, call->node, (Aggregate){.kind = AGGREGATE_COUNT_ROWS});
    return add_aggregate(binder, call->node,
                         (Aggregate){.kind = kind, .argument = value, .is_distinct = is_distinct});
}

void aggregate_skip_nulls(AggregateCall *call, const Expr *value)
{
    Arena *arena = call->binder->arena;
    if (may_be_null(call->binder, call->node->inputs.items[0], value))
        call->filter = expr_and(arena, call->filter, expr_not(arena, expr_is_null(arena, value)));
}

void add_order_key(Binder *binder, ExprList *keys, const Expr *key, bool is_descending,
                   bool nulls_first)
{
    if (key->type.id == TYPE_BINARY) /* a key that is text must be UTF-8 */
        key = expr_call(binder->arena, "hex", key, NULL);
    LIST_APPEND(binder->arena, keys, key);
    LIST_APPEND(binder->arena, keys, expr_boolean(binder->arena, is_descending));
    LIST_APPEND(binder->arena, keys, expr_boolean(binder->arena, nulls_first));
}

Status aggregate_refuse_types(const AggregateCall *call)
{
    const char *types = "";
    FOR_EACH (argument, &call->arguments)
        types = arena_format(call->binder->arena, "%s%s%s", types, *types == '\0' ? "" : ", ",
                             type_name((*argument)->type).text);
    return bind_error(call->binder, call->tree->position, UNDEFINED_FUNCTION,
                      "function %s(%s) does not exist", call->function->name, types);
}

static Status check_form(const AggregateCall *call)
{
    const AggregateFunction *function = call->function;
    const AstExpr *tree = call->tree;
    const bool has_order = tree->call.order_by.count > 0;
    if (has_order && function->order == ORDER_NONE)
        return bind_refuse(call->binder, tree->position, "ORDER BY in this function's arguments");
    if (tree->arguments.count < function->min_arguments ||
        tree->arguments.count > function->max_arguments ||
        (!has_order && function->order == ORDER_REQUIRED))
        return bind_error(call->binder, tree->position, UNDEFINED_FUNCTION,
                          "function %s is called as %s%s", function->name, function->name,
                          function->parameters);
    return STATUS_OK;
}

static Status bind_order(AggregateCall *call, Scope *input)
{
    const AstExpr *tree = call->tree;
    FOR_EACH (order, &tree->call.order_by) {
        if (tree->call.is_distinct && !trees_equal(input, order->expr, tree->arguments.items[0]))
            return bind_error(call->binder, order->expr->position, INVALID_COLUMN_REFERENCE,
                              "with DISTINCT, an aggregate can be ordered only by its argument");
        const Expr *key;
        TRY(bind_expr(call->binder, input, order->expr, &key));
        TRY(require_order(call->binder, key, order->expr->position));
        add_order_key(call->binder, &call->keys, key, order->is_descending, order->nulls_first);
    }
    return STATUS_OK;
}

static bool keeps_order(const PlanNode *node)
{
    if (node->kind == PLAN_JOIN)
        return node->join.kind == JOIN_SEMI || node->join.kind == JOIN_ANTI;
    return node->kind == PLAN_LIMIT || node->kind == PLAN_PROJECT || node->kind == PLAN_FILTER;
}

/* The keys of the sort that gives these rows their order. A reader of a WITH query takes on the
 * columns that hold them. */
static SortKeyList row_order(Binder *binder, PlanNode *rows)
{
    while (keeps_order(rows))
        rows = rows->inputs.items[0];
    if (rows->kind == PLAN_SORT)
        return rows->sort.keys;
    SortKeyList keys = {0};
    if (rows->kind != PLAN_SHARED_SCAN)
        return keys;
    Plan *plan = binder->plan;
    const SortKeyList shared =
        row_order(binder, plan->shared.items[rows->shared_scan.index]->inputs.items[0]);
    LIST_EXTEND(binder->arena, &keys, &shared);
    FOR_EACH (key, &keys) {
        LIST_APPEND(binder->arena, &rows->shared_scan.sources, key->column);
        key->column = plan_add_column(plan, NULL, plan->columns.items[key->column].type);
        LIST_APPEND(binder->arena, &rows->outputs, key->column);
    }
    return keys;
}

void add_row_order(Binder *binder, PlanNode *rows, ExprList *keys)
{
    const SortKeyList order = row_order(binder, rows);
    FOR_EACH (key, &order)
        add_order_key(binder, keys, plan_column_expr(binder->plan, key->column), key->is_descending,
                      key->nulls_first);
}

/* People sort a subquery to order a list, which only works by itself where one thread runs both. */
static void inherit_order(AggregateCall *call, const Scope *input)
{
    const AstExpr *tree = call->tree;
    const OrderUse use = call->function->order;
    if ((use != ORDER_INHERITED && use != ORDER_INHERITED_OR_STORED) || call->keys.count > 0 ||
        tree->call.is_distinct || tree->call.window != NULL)
        return;
    add_row_order(call->binder, input->rows->node, &call->keys);
    if (call->keys.count > 0 || use == ORDER_INHERITED)
        return;
    Lookup row_id;
    if (scope_find_row_id(call->binder, input, &(AstExpr){0}, &row_id) == input &&
        row_id.match_count == 1)
        add_order_key(call->binder, &call->keys,
                      plan_column_expr(call->binder->plan, row_id.column->column), false, false);
}

/* A row is never NULL, and counts as distinct if the bytes that would order it are. */
static Status bind_counted_row(AggregateCall *call, Scope *input)
{
    ExprList fields = {0};
    ExprList parts = {0};
    TRY(bind_row(call->binder, input, call->tree->arguments.items[0], &fields));
    LIST_APPEND(call->binder->arena, &parts, expr_boolean(call->binder->arena, true));
    FOR_EACH (field, &fields)
        add_order_key(call->binder, &parts, *field, false, false);
    const Expr *row;
    TRY(build_call(call->binder->arena, "$ranked", &parts, call->tree->position, &row,
                   call->binder->err));
    LIST_APPEND(call->binder->arena, &call->arguments, row);
    return STATUS_OK;
}

static bool counts_rows(const AstExpr *tree)
{
    return strcmp(tree->name.text, "count") == 0 &&
           (tree->arguments.count == 0 || tree->arguments.items[0]->kind == AST_STAR);
}

Status bind_aggregate_call(Binder *binder, Scope *input, PlanNode *node, const AstExpr *tree,
                           const Expr **out)
{
    AggregateCall call = {binder, aggregate_function_find(tree->name.text), tree, node,
                          .filter = expr_boolean(binder->arena, true)};
    TRY(check_form(&call));
    if (counts_rows(tree))
        LIST_APPEND(binder->arena, &call.arguments, expr_boolean(binder->arena, true));
    else if (strcmp(tree->name.text, "count") == 0 && tree->arguments.items[0]->kind == AST_ROW)
        TRY(bind_counted_row(&call, input));
    else
        TRY(bind_exprs(binder, input, &tree->arguments, &call.arguments));
    TRY(bind_order(&call, input));
    inherit_order(&call, input);
    if (tree->call.filter != NULL)
        TRY(bind_truth(binder, input, tree->call.filter, USE_CONDITION, "FILTER", &call.filter));
    node->inputs.items[0] = input->rows->node;
    TRY(call.function->expand(&call, out));
    return limit_columns(binder, node->aggregate.aggregates.count, tree->position);
}
