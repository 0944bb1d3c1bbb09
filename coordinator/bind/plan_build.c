#include "coordinator/bind/plan_build.h"

#include "common/expressions/column_index.h"
#include "coordinator/optimize/aggregates/aggregate_search.h"
#include "proto/steps/step.h"

#include <stdlib.h>

PlanNode *make_single_row(Binder *binder)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_VALUES, NULL, NULL);
    node->values.row_count = 1;
    node->values.values = ARENA_NEW(binder->arena, Value);
    return node;
}

PlanNode *make_filter(Binder *binder, PlanNode *input, const Expr *condition)
{
    if (expr_is_true(condition))
        return input;
    PlanNode *node = plan_node_new(binder->plan, PLAN_FILTER, input, NULL);
    expr_split_conjuncts(binder->arena, condition, &node->conditions);
    return node;
}

PlanNode *make_join(Binder *binder, JoinKind kind, PlanNode *left, PlanNode *right,
                    const ExprList *conditions)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_JOIN, left, right);
    node->join.kind = kind;
    node->join.build_input = 1;
    if (kind == JOIN_MARK)
        node->join.mark = plan_add_column(binder->plan, NULL, type_of(TYPE_BOOLEAN));
    if (conditions != NULL)
        FOR_EACH (condition, conditions)
            expr_split_conjuncts(binder->arena, *condition, &node->conditions);
    return node;
}

PlanNode *make_limit(Binder *binder, PlanNode *input, LimitNode window)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_LIMIT, input, NULL);
    node->limit = window;
    return node;
}

PlanNode *make_repeat(Binder *binder, PlanNode *input, const Expr *count)
{
    const ColumnList counts =
        project_columns(binder, &input, &(ExprList){.items = &count, .count = 1});
    PlanNode *node = plan_node_new(binder->plan, PLAN_REPEAT, input, NULL);
    node->repeat =
        (RepeatNode){counts.items[0], plan_add_column(binder->plan, NULL, type_of(TYPE_BIGINT))};
    return node;
}

static const char *name_of(const Binder *binder, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN ? binder->plan->columns.items[expr->column].name : NULL;
}

ColumnId add_assignment(Binder *binder, AssignmentList *assignments, const Expr *expr)
{
    const ColumnId column = plan_add_column(binder->plan, name_of(binder, expr), expr->type);
    LIST_APPEND(binder->arena, assignments, (Assignment){column, expr});
    return column;
}

static int compare_columns(const void *left, const void *right)
{
    const ColumnId first = *(const ColumnId *)left;
    const ColumnId second = *(const ColumnId *)right;
    return (first > second) - (first < second);
}

static void sort_columns(ColumnList *columns)
{
    if (columns->count > 0)
        qsort(columns->items, columns->count, sizeof(ColumnId), compare_columns);
}

static bool sorted_columns_have(const ColumnList *columns, ColumnId column)
{
    return columns->count > 0 && bsearch(&column, columns->items, columns->count, sizeof(ColumnId),
                                         compare_columns) != NULL;
}

ColumnList project_columns(Binder *binder, PlanNode **node, const ExprList *exprs)
{
    const ColumnList given = given_columns(binder, *node);
    AssignmentList assignments = {0};
    ColumnList columns = {0};
    ColumnIndex taken = column_index_of(binder->arena, &columns);
    FOR_EACH (item, exprs) {
        const Expr *expr = *item;
        const bool is_ready =
            expr->kind == EXPR_COLUMN && sorted_columns_have(&given, expr->column) &&
            type_equal(expr->type, plan_column_type(binder->plan, expr->column)) &&
            column_index_find(&taken, expr->column) == SIZE_MAX;
        LIST_APPEND(binder->arena, &columns,
                    is_ready ? expr->column : add_assignment(binder, &assignments, expr));
    }
    if (assignments.count > 0) {
        *node = plan_node_new(binder->plan, PLAN_PROJECT, *node, NULL);
        (*node)->project = assignments;
    }
    return columns;
}

ColumnList distinct_columns(Binder *binder, PlanNode **node, const ExprList *exprs)
{
    *node = plan_node_new(binder->plan, PLAN_AGGREGATE, *node, NULL);
    ColumnList columns = {0};
    FOR_EACH (expr, exprs)
        LIST_APPEND(binder->arena, &columns,
                    add_assignment(binder, &(*node)->aggregate.keys, *expr));
    return columns;
}

static StepIndex *index_of(Binder *binder, const PlanNode *node)
{
    if (binder->step_index.node != node)
        binder->step_index = (StepIndex){.node = node};
    return &binder->step_index;
}

const Assignment *find_group_key(Binder *binder, const PlanNode *node, const Expr *key)
{
    const size_t position =
        LIST_INDEX_FIND(binder->arena, &index_of(binder, node)->keys, &assignment_items,
                        &node->aggregate.keys, &(Assignment){.expr = key});
    return position != SIZE_MAX ? &node->aggregate.keys.items[position] : NULL;
}

ColumnId add_group_key(Binder *binder, PlanNode *node, const Expr *key)
{
    const Assignment *known = find_group_key(binder, node, key);
    if (known != NULL)
        return known->column;
    return add_assignment(binder, &node->aggregate.keys, key);
}

static Type aggregate_type(const Aggregate *aggregate)
{
    if (aggregate_is_count(aggregate))
        return type_of(TYPE_BIGINT);
    const Type type = aggregate->argument->type;
    return aggregate->kind == AGGREGATE_SUM ? type_of_sum(type) : type;
}

const Expr *add_aggregate(Binder *binder, PlanNode *node, Aggregate aggregate)
{
    const size_t known = LIST_INDEX_FIND(binder->arena, &index_of(binder, node)->aggregates,
                                         &aggregate_items, &node->aggregate.aggregates, &aggregate);
    if (known != SIZE_MAX)
        return plan_column_expr(binder->plan, node->aggregate.aggregates.items[known].column);
    aggregate.column = plan_add_column(binder->plan, NULL, aggregate_type(&aggregate));
    LIST_APPEND(binder->arena, &node->aggregate.aggregates, aggregate);
    return plan_column_expr(binder->plan, aggregate.column);
}

const Expr *count_or_zero(Binder *binder, ColumnId count)
{
    return expr_coalesce(binder->arena, plan_column_expr(binder->plan, count),
                         expr_constant(binder->arena, type_of(TYPE_BIGINT), (Value){.exact = 0}));
}

ExprList column_exprs(Binder *binder, const ColumnList *columns)
{
    ExprList exprs = {0};
    FOR_EACH (column, columns)
        LIST_APPEND(binder->arena, &exprs, plan_column_expr(binder->plan, *column));
    return exprs;
}

ExprList relation_exprs(Binder *binder, const Relation *relation)
{
    ExprList exprs = {0};
    FOR_EACH (named, &relation->columns)
        LIST_APPEND(binder->arena, &exprs, plan_column_expr(binder->plan, named->column));
    return exprs;
}

void relation_set_columns(Relation *relation, const ColumnList *columns)
{
    for (size_t index = 0; index < relation->columns.count; index++)
        relation->columns.items[index].column = columns->items[index];
}

static void append_given(Binder *binder, const PlanNode *node, ColumnList *columns)
{
    for (size_t index = 0; index < passed_input_count(node); index++)
        append_given(binder, node->inputs.items[index], columns);
    plan_node_defined_columns(binder->arena, node, columns);
}

ColumnList given_columns(Binder *binder, const PlanNode *node)
{
    ColumnList columns = {0};
    append_given(binder, node, &columns);
    sort_columns(&columns);
    return columns;
}

static void append_used_and_defined(Binder *binder, const PlanNode *node, ColumnList *used,
                                    ColumnList *defined)
{
    FOR_EACH (input, &node->inputs)
        append_used_and_defined(binder, *input, used, defined);
    plan_node_defined_columns(binder->arena, node, defined);
    /* The last round's rows are referred to as an outer query's columns are. */
    if (node->kind == PLAN_WORKING_SCAN)
        LIST_APPEND(binder->arena, used, node->shared_scan.index);
    if (node->kind == PLAN_RECURSION)
        LIST_APPEND(binder->arena, defined, node->union_all.recursion);
    /* A union uses only what its inputs give, and it may have thousands. */
    if (node->kind == PLAN_UNION_ALL)
        return;
    ColumnList own = {0};
    plan_node_used_columns(binder->arena, node, &own);
    LIST_EXTEND(binder->arena, used, &own);
}

ColumnList free_columns(Binder *binder, const PlanNode *node)
{
    ColumnList used = {0};
    ColumnList defined = {0};
    append_used_and_defined(binder, node, &used, &defined);
    sort_columns(&used);
    sort_columns(&defined);
    ColumnList columns = {0};
    FOR_EACH (column, &used)
        if (!sorted_columns_have(&defined, *column) && !sorted_columns_have(&columns, *column))
            LIST_APPEND(binder->arena, &columns, *column);
    return columns;
}

ColumnList columns_given_by(Binder *binder, const PlanNode *node, const ColumnList *columns)
{
    ColumnList found = {0};
    if (columns->count == 0)
        return found;
    const ColumnList given = given_columns(binder, node);
    FOR_EACH (column, columns)
        if (sorted_columns_have(&given, *column))
            LIST_APPEND(binder->arena, &found, *column);
    return found;
}

static Status fill_subtree(Binder *binder, PlanNode *node, size_t depth)
{
    TRY(limit_depth(binder, depth, 0));
    FOR_EACH (input, &node->inputs)
        TRY(fill_subtree(binder, *input, depth + 1));
    if (node->kind == PLAN_RESULT)
        return STATUS_OK;
    ColumnList outputs = {0};
    for (size_t index = 0; index < passed_input_count(node); index++)
        LIST_EXTEND(binder->arena, &outputs, &node->inputs.items[index]->outputs);
    plan_node_defined_columns(binder->arena, node, &outputs);
    node->outputs = outputs;
    return limit_joined_columns(binder, outputs.count, 0);
}

Status fill_outputs(Binder *binder, PlanNode *root)
{
    return fill_subtree(binder, root, 1);
}
