#include "proto/plan.h"
#include "common/expressions/walk.h"

ColumnId plan_add_column(Plan *plan, const char *name, Type type)
{
    LIST_APPEND(plan->arena, &plan->columns,
                (PlanColumn){.name = name, .type = type_in_zone(type, plan->zone)});
    return (ColumnId)(plan->columns.count - 1);
}

PlanNode *plan_node_new(Plan *plan, PlanKind kind, PlanNode *first, PlanNode *second)
{
    PlanNode *node = ARENA_NEW(plan->arena, PlanNode);
    node->kind = kind;
    if (first != NULL)
        LIST_APPEND(plan->arena, &node->inputs, first);
    if (second != NULL)
        LIST_APPEND(plan->arena, &node->inputs, second);
    return node;
}

const Expr *plan_column_expr(Plan *plan, ColumnId column)
{
    Expr *expr = ARENA_NEW(plan->arena, Expr);
    *expr = (Expr){.kind = EXPR_COLUMN, .type = plan_column_type(plan, column), .column = column};
    return expr;
}

AggregateKind aggregate_merge_kind(AggregateKind kind)
{
    return kind == AGGREGATE_COUNT_ROWS || kind == AGGREGATE_COUNT ? AGGREGATE_SUM_COUNTS : kind;
}

bool aggregate_ignores_repeats(AggregateKind kind)
{
    return kind == AGGREGATE_MIN || kind == AGGREGATE_MAX || kind == AGGREGATE_ANY ||
           kind == AGGREGATE_BIT_AND || kind == AGGREGATE_BIT_OR;
}

bool plan_node_is_volatile(const PlanNode *node)
{
    FOR_EACH (condition, &node->conditions)
        if (expr_is_volatile(*condition))
            return true;
    if (node->kind == PLAN_PROJECT)
        FOR_EACH (assignment, &node->project)
            if (expr_is_volatile(assignment->expr))
                return true;
    return false;
}
