#include "coordinator/bind/grouping.h"

#include "coordinator/bind/arrays.h"
#include "coordinator/bind/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/subqueries/nullability.h"

typedef struct AggregateFunction {
    const char *name;
    AggregateKind kind;
    bool divides_by_count, takes_truth;
} AggregateFunction;

static const AggregateFunction aggregate_functions[] = {
    {"any_value", .kind = AGGREGATE_ANY},
    {"array_agg", .kind = AGGREGATE_CONCATENATE},
    {"avg", AGGREGATE_SUM, .divides_by_count = true},
    {"bool_and", AGGREGATE_MIN, .takes_truth = true},
    {"bool_or", AGGREGATE_MAX, .takes_truth = true},
    {"count", .kind = AGGREGATE_COUNT},
    {"max", .kind = AGGREGATE_MAX},
    {"min", .kind = AGGREGATE_MIN},
    {"string_agg", .kind = AGGREGATE_CONCATENATE},
    {"sum", .kind = AGGREGATE_SUM},
};

static const AggregateFunction *find_aggregate_function(const AstExpr *tree)
{
    if (tree->kind != AST_FUNCTION)
        return NULL;
    for (size_t index = 0; index < COUNT_OF(aggregate_functions); index++)
        if (strcmp(tree->name.text, aggregate_functions[index].name) == 0)
            return &aggregate_functions[index];
    return NULL;
}

bool is_aggregate_call(const AstExpr *tree)
{
    return find_aggregate_function(tree) != NULL && tree->call.window == NULL;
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

/* An aggregate belongs to the innermost query whose columns it reads. */
static Scope *find_owner(Scope *scope, const AstExpr *call)
{
    size_t levels = SIZE_MAX;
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

static Status require_number(Binder *binder, const AstExpr *call, const Expr **argument)
{
    if ((*argument)->type.id == TYPE_NULL)
        *argument = expr_cast(binder->arena, *argument, type_of(TYPE_INTEGER));
    if (type_is_number((*argument)->type))
        return STATUS_OK;
    return bind_error(binder, call->position, UNDEFINED_FUNCTION, "function %s(%s) does not exist",
                      call->name.text, type_name((*argument)->type).text);
}

static Status bind_argument(Binder *binder, Scope *scope, const AstExpr *call, AggregateKind kind,
                            const Expr **out)
{
    if (call->arguments.count != 1)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                          "function %s takes one argument", call->name.text);
    if (call->call.order_by.count > 0)
        return bind_refuse(binder, call->position, "ORDER BY in this function's arguments");
    if (kind == AGGREGATE_COUNT && call->arguments.items[0]->kind == AST_STAR)
        *out = expr_boolean(binder->arena, true);
    else
        TRY(bind_expr(binder, scope, call->arguments.items[0], out));
    if (kind == AGGREGATE_SUM)
        TRY(require_number(binder, call, out));
    if (kind == AGGREGATE_MIN || kind == AGGREGATE_MAX)
        TRY(require_order(binder, *out, call->position));
    if (call->call.filter == NULL)
        return STATUS_OK;
    const Expr *condition;
    TRY(bind_truth(binder, scope, call->call.filter, USE_CONDITION, "FILTER", &condition));
    *out = expr_if(binder->arena, condition, *out, expr_null(binder->arena, (*out)->type));
    return STATUS_OK;
}

static const Expr *add_simplest(Binder *binder, PlanNode *node, AggregateKind kind,
                                const Expr *argument, bool is_distinct)
{
    if (kind == AGGREGATE_COUNT && !is_distinct &&
        !may_be_null(binder, node->inputs.items[0], argument))
        return add_aggregate(binder, node, (Aggregate){.kind = AGGREGATE_COUNT_ROWS});
    is_distinct &= kind == AGGREGATE_COUNT || kind == AGGREGATE_SUM;
    return add_aggregate(
        binder, node, (Aggregate){.kind = kind, .argument = argument, .is_distinct = is_distinct});
}

Status bind_aggregate(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const Scope *owner = find_owner(scope, tree);
    if (owner->grouping == NULL && owner != scope && owner->may_aggregate)
        return bind_refuse(binder, tree->position,
                           "an aggregate over an outer query that is not otherwise grouped");
    if (owner->grouping == NULL)
        return bind_error(binder, tree->position, GROUPING_ERROR,
                          "aggregate function %s is not allowed in %s", tree->name.text,
                          owner->clause);
    const AggregateFunction *function = find_aggregate_function(tree);
    Scope *input = owner->grouping->input;
    PlanNode *node = owner->grouping->node;
    if (function->kind == AGGREGATE_CONCATENATE)
        return bind_list_aggregate(binder, input, node, tree, out);
    const Expr *argument;
    TRY(bind_argument(binder, input, tree, function->kind, &argument));
    if (function->takes_truth)
        TRY(build_condition(binder->arena, argument, function->name, tree->position, &argument,
                            binder->err));
    node->inputs.items[0] = input->rows->node;

    *out = add_simplest(binder, node, function->kind, argument, tree->call.is_distinct);
    if (function->divides_by_count) {
        const Expr *count =
            add_simplest(binder, node, AGGREGATE_COUNT, argument, tree->call.is_distinct);
        *out = expr_call(binder->arena, "/", *out, count);
    }
    return limit_columns(binder, node->aggregate.aggregates.count, tree->position);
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

bool grouping_find_column(const Grouping *grouping, ColumnId column, ColumnId *key)
{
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
