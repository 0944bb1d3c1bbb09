#include "coordinator/bind/subqueries/decorrelate.h"

#include "coordinator/bind/plan_build.h"

Correlation correlation_of(Binder *binder, const Rows *outer, const PlanNode *subquery,
                           int32_t position)
{
    const ColumnList free = free_columns(binder, subquery);
    return (Correlation){.binder = binder,
                         .outer = outer,
                         .columns = columns_given_by(binder, outer->base, &free),
                         .position = position};
}

static bool assignments_use_any(const AssignmentList *assignments, const ColumnList *columns)
{
    FOR_EACH (assignment, assignments)
        if (expr_uses_any(assignment->expr, columns))
            return true;
    return false;
}

bool node_is_correlated(const Correlation *correlation, const PlanNode *node)
{
    const ColumnList *columns = &correlation->columns;
    if (node->kind == PLAN_PROJECT)
        return assignments_use_any(&node->project, columns);
    if (node->kind == PLAN_AGGREGATE) {
        FOR_EACH (aggregate, &node->aggregate.aggregates)
            if (aggregate->argument != NULL && expr_uses_any(aggregate->argument, columns))
                return true;
        return assignments_use_any(&node->aggregate.keys, columns);
    }
    FOR_EACH (condition, &node->conditions)
        if (expr_uses_any(*condition, columns))
            return true;
    return false;
}

bool subtree_is_correlated(const Correlation *correlation, const PlanNode *node)
{
    if (node_is_correlated(correlation, node))
        return true;
    FOR_EACH (input, &node->inputs)
        if (subtree_is_correlated(correlation, *input))
            return true;
    return false;
}

Status decorrelate(const Correlation *correlation, PlanNode *subquery, Decorrelated *out)
{
    number_limited_rows(correlation, subquery);
    if (pull_up_conditions(correlation, subquery, out))
        return STATUS_OK;
    return push_down_domain(correlation, subquery, out);
}
