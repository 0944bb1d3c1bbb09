#include "coordinator/optimize/nodes.h"

#include "common/expressions/walk.h"
#include "proto/steps/step.h"

enum { INLINING_MAX_GROWTH = 200 }; /* in expression nodes */

bool is_constant_comparison(const Expr *condition)
{
    const bool has_constants =
        condition->kind == EXPR_IN_LIST ||
        (condition->kind == EXPR_COMPARE && condition->arguments.items[1]->kind == EXPR_CONSTANT);
    return has_constants && condition->arguments.items[0]->kind == EXPR_COLUMN;
}

bool columns_add(Arena *arena, ColumnList *columns, ColumnId column)
{
    if (columns_contain(columns, column))
        return false;
    LIST_APPEND(arena, columns, column);
    return true;
}

ColumnId column_like(Optimizer *optimizer, ColumnId model)
{
    const PlanColumn *described = &optimizer->plan->columns.items[model];
    return plan_add_column(optimizer->plan, described->name, described->type);
}

ColumnId column_for(Optimizer *optimizer, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return column_like(optimizer, expr->column);
    return plan_add_column(optimizer->plan, NULL, expr->type);
}

const Expr *assignment_find(const AssignmentList *assignments, ColumnId column)
{
    FOR_EACH (assignment, assignments)
        if (assignment->column == column)
            return assignment->expr;
    return NULL;
}

static size_t expr_size(const Expr *expr)
{
    size_t size = 1;
    FOR_EACH (argument, &expr->arguments)
        size += expr_size(*argument);
    return size;
}

typedef struct Inlining {
    const AssignmentList *assignments;
    size_t growth, largest;
    bool is_volatile;
} Inlining;

static const Expr *inline_reference(void *context, const Expr *expr)
{
    Inlining *inlining = context;
    if (expr->kind != EXPR_COLUMN)
        return NULL;
    const Expr *definition = assignment_find(inlining->assignments, expr->column);
    if (definition != NULL) {
        const size_t growth = expr_size(definition) - 1;
        inlining->growth += growth;
        inlining->is_volatile |= expr_is_volatile(definition);
        inlining->largest = MAX(inlining->largest, growth);
    }
    return definition;
}

const Expr *assignments_inline(Optimizer *optimizer, const AssignmentList *assignments,
                               const Expr *expr)
{
    Inlining inlining = {.assignments = assignments};
    const Expr *inlined = expr_rewrite(optimizer->arena, expr, inline_reference, &inlining);
    const bool is_small = inlining.growth - inlining.largest <= INLINING_MAX_GROWTH;
    return is_small && !inlining.is_volatile ? inlined : NULL;
}

PlanNode *node_refresh_outputs(Optimizer *optimizer, PlanNode *node)
{
    ColumnList outputs = {0};
    if (node->kind != PLAN_AGGREGATE)
        LIST_EXTEND(optimizer->arena, &outputs, &node->inputs.items[0]->outputs);
    if (node->kind == PLAN_JOIN && join_gives_right_columns(node->join.kind))
        LIST_EXTEND(optimizer->arena, &outputs, &node->inputs.items[1]->outputs);
    plan_node_defined_columns(optimizer->arena, node, &outputs);
    node->outputs = outputs;
    return node;
}

PlanNode *node_filter(Optimizer *optimizer, PlanNode *input, ExprList conditions)
{
    if (conditions.count == 0)
        return input;
    PlanNode *filter = plan_node_new(optimizer->plan, PLAN_FILTER, input, NULL);
    LIST_EXTEND(optimizer->arena, &filter->conditions, &conditions);
    return node_refresh_outputs(optimizer, filter);
}

PlanNode *node_project(Optimizer *optimizer, PlanNode *input, AssignmentList assignments)
{
    if (assignments.count == 0)
        return input;
    PlanNode *project = plan_node_new(optimizer->plan, PLAN_PROJECT, input, NULL);
    project->project = assignments;
    return node_refresh_outputs(optimizer, project);
}

PlanNode *node_join(Optimizer *optimizer, JoinKind kind, PlanNode *left, PlanNode *right)
{
    PlanNode *join = plan_node_new(optimizer->plan, PLAN_JOIN, left, right);
    join->join.kind = kind;
    join->join.build_input = 1;
    return node_refresh_outputs(optimizer, join);
}

PlanNode *node_empty(Optimizer *optimizer, const PlanNode *node)
{
    PlanNode *empty = plan_node_new(optimizer->plan, PLAN_VALUES, NULL, NULL);
    LIST_EXTEND(optimizer->arena, &empty->outputs, &node->outputs);
    LIST_EXTEND(optimizer->arena, &empty->values.columns, &node->outputs);
    return empty;
}

PlanNode *node_single_row(Optimizer *optimizer)
{
    PlanNode *row = plan_node_new(optimizer->plan, PLAN_VALUES, NULL, NULL);
    row->values.row_count = 1;
    row->estimated_rows = 1;
    return row;
}

static bool comes_from(const Expr *expr, const PlanNode *input)
{
    return expr_has_columns(expr) && expr_uses_only(expr, &input->outputs);
}

bool join_key_of(const PlanNode *join, const Expr *condition, JoinKey *key)
{
    if (condition->kind != EXPR_COMPARE ||
        (condition->comparison != COMPARE_EQUAL && condition->comparison != COMPARE_NOT_DISTINCT))
        return false;
    for (size_t left = 0; left < 2; left++) {
        *key = (JoinKey){
            .sides = {condition->arguments.items[left], condition->arguments.items[1 - left]},
            .nulls_match = condition->comparison == COMPARE_NOT_DISTINCT};
        if (comes_from(key->sides[0], join->inputs.items[0]) &&
            comes_from(key->sides[1], join->inputs.items[1]))
            return true;
    }
    return false;
}

JoinKeyList join_equalities(Optimizer *optimizer, const PlanNode *join)
{
    JoinKeyList keys = {0};
    LIST_EXTEND(optimizer->arena, &keys, &join->join.keys);
    FOR_EACH (condition, &join->conditions) {
        JoinKey key;
        if (join_key_of(join, *condition, &key))
            LIST_APPEND(optimizer->arena, &keys, key);
    }
    return keys;
}
