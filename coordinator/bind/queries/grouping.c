#include "coordinator/bind/queries/grouping.h"

#include "coordinator/bind/aggregates/aggregate_call.h"
#include "coordinator/bind/plan_build.h"

bool is_aggregate_call(const AstExpr *tree)
{
    return tree->kind == AST_FUNCTION && tree->call.window == NULL &&
           aggregate_function_find(tree->name.text) != NULL;
}

/* Lowers *levels to the number of scopes between this one and the nearest column in the tree. */
static void find_nearest_column(Scope *scope, const AstExpr *tree, size_t *levels)
{
    if (tree->query != NULL)
        *levels = 0;
    if (tree->kind == AST_COLUMN) {
        Lookup lookup;
        const Scope *owner = scope_find_column(scope, tree, &lookup);
        size_t distance = 0;
        for (const Scope *step = scope; owner != NULL && step != owner; step = step->parent)
            distance++;
        *levels = MIN(*levels, distance);
    }
    if (tree->kind == AST_FUNCTION && tree->call.filter != NULL)
        find_nearest_column(scope, tree->call.filter, levels);
    if (tree->kind == AST_FUNCTION)
        FOR_EACH (item, &tree->call.order_by)
            find_nearest_column(scope, item->expr, levels);
    FOR_EACH (argument, &tree->arguments)
        find_nearest_column(scope, *argument, levels);
}

/* An aggregate belongs to the innermost query whose columns it reads, unless it has OVER. */
static Scope *find_owner(Scope *scope, const AstExpr *call)
{
    size_t levels = SIZE_MAX;
    if (call->call.window == NULL)
        find_nearest_column(scope, call, &levels);
    for (; levels != SIZE_MAX && levels > 0; levels--)
        scope = scope->parent;
    return scope;
}

bool has_own_aggregate(Scope *scope, const AstExpr *tree)
{
    if (is_aggregate_call(tree))
        return find_owner(scope, tree) == scope;
    FOR_EACH (argument, &tree->arguments)
        if (has_own_aggregate(scope, *argument))
            return true;
    return false;
}

Status bind_aggregate(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const Scope *owner = find_owner(scope, tree);
    if (owner->grouping == NULL && owner != scope && owner->aggregable != NULL)
        binder->grouped_late = owner->aggregable;
    if (owner->grouping == NULL)
        return bind_error(binder, tree->position, GROUPING_ERROR,
                          "aggregate function %s is not allowed in %s", tree->name.text,
                          owner->clause);
    return bind_aggregate_call(binder, owner->grouping->input, owner->grouping->node, tree, out);
}

ColumnId grouping_add_key(Binder *binder, Grouping *grouping, const AstExpr *tree, const Expr *key)
{
    const ColumnId column = add_group_key(binder, grouping->node, key);
    /* A literal stays one wherever else it is written, since its type may depend on the place. */
    if (tree != NULL && (tree->arguments.count > 0 || tree->query != NULL))
        LIST_APPEND(binder->arena, &grouping->written_keys, (WrittenKey){tree, column});
    grouping->node->inputs.items[0] = grouping->input->rows->node;
    return column;
}

bool grouping_find_column(Binder *binder, const Grouping *grouping, ColumnId column, ColumnId *key)
{
    const Assignment *indexed =
        find_group_key(binder, grouping->node, plan_column_expr(binder->plan, column));
    if (indexed != NULL) {
        *key = indexed->column;
        return true;
    }
    FOR_EACH (assignment, &grouping->node->aggregate.keys) {
        if (assignment->expr->kind == EXPR_COLUMN && assignment->expr->column == column) {
            *key = assignment->column;
            return true;
        }
    }
    return false;
}

const Expr *grouping_find_tree(Binder *binder, Scope *scope, const AstExpr *tree)
{
    if (scope->grouping == NULL)
        return NULL;
    FOR_EACH (key, &scope->grouping->written_keys)
        if (trees_equal(scope, key->tree, tree))
            return plan_column_expr(binder->plan, key->column);
    return NULL;
}
