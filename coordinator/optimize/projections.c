/* projections.c: removes projections that only rename, and folds others into their readers. */
#include "common/types/type_rules.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/plan_copy.h"

static bool is_rename(const Plan *plan, const Assignment *assignment)
{
    return assignment->expr->kind == EXPR_COLUMN &&
           type_equal(plan_column_type(plan, assignment->column),
                      plan_column_type(plan, assignment->expr->column));
}

static void take_renames(const Plan *plan, AssignmentList *assignments, ColumnMap *map)
{
    size_t kept = 0;
    FOR_EACH (assignment, assignments) {
        if (is_rename(plan, assignment))
            map->columns[assignment->column] = column_map_find(map, assignment->expr->column);
        else
            assignments->items[kept++] = *assignment;
    }
    assignments->count = kept;
}

static void drop_repeats(ColumnList *columns, bool *is_seen)
{
    size_t kept = 0;
    FOR_EACH (column, columns) {
        if (!is_seen[*column])
            columns->items[kept++] = *column;
        is_seen[*column] = true;
    }
    columns->count = kept;
    FOR_EACH (column, columns)
        is_seen[*column] = false;
}

static PlanNode *rename_subtree(Plan *plan, PlanNode *node, ColumnMap *map, bool *is_seen)
{
    FOR_EACH (input, &node->inputs)
        *input = rename_subtree(plan, *input, map, is_seen);
    if (node->kind == PLAN_PROJECT) {
        take_renames(plan, &node->project, map);
        if (node->project.count == 0)
            return node->inputs.items[0];
    }
    column_map_node(plan, map, node);
    if (node->kind != PLAN_RESULT)
        drop_repeats(&node->outputs, is_seen);
    return node;
}

void remove_renames(Optimizer *optimizer)
{
    Plan *plan = optimizer->plan;
    ColumnMap map = column_map_identity(plan);
    bool *is_seen = ARENA_ZEROED(optimizer->arena, bool, plan->columns.count);
    FOR_EACH (shared, &plan->shared)
        rename_subtree(plan, *shared, &map, is_seen);
    rename_subtree(plan, plan->root, &map, is_seen);
}

/* Returns false, with *expr spoilt, if it would grow too much. */
static bool inline_in_place(Optimizer *optimizer, const AssignmentList *lower, const Expr **expr)
{
    *expr = assignments_inline(optimizer, lower, *expr);
    return *expr != NULL;
}

static bool inline_all(Optimizer *optimizer, const AssignmentList *lower,
                       const AssignmentList *upper, AssignmentList *merged)
{
    LIST_EXTEND(optimizer->arena, merged, upper);
    FOR_EACH (assignment, merged)
        if (!inline_in_place(optimizer, lower, &assignment->expr))
            return false;
    return true;
}

static bool merge_into_project(Optimizer *optimizer, const AssignmentList *lower, PlanNode *node)
{
    AssignmentList merged = {0};
    if (!inline_all(optimizer, lower, &node->project, &merged))
        return false;
    LIST_EXTEND(optimizer->arena, &merged, lower);
    node->project = merged;
    return true;
}

static bool merge_into_aggregate(Optimizer *optimizer, const AssignmentList *lower, PlanNode *node)
{
    AggregateNode merged = {0};
    if (!inline_all(optimizer, lower, &node->aggregate.keys, &merged.keys))
        return false;
    LIST_EXTEND(optimizer->arena, &merged.aggregates, &node->aggregate.aggregates);
    FOR_EACH (aggregate, &merged.aggregates)
        if (aggregate->argument != NULL && !inline_in_place(optimizer, lower, &aggregate->argument))
            return false;
    node->aggregate = merged;
    return true;
}

PlanNode *merge_projections(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        *input = merge_projections(optimizer, *input);
    if (node->inputs.count != 1 || node->inputs.items[0]->kind != PLAN_PROJECT)
        return node;
    const PlanNode *lower = node->inputs.items[0];
    if ((node->kind == PLAN_PROJECT && merge_into_project(optimizer, &lower->project, node)) ||
        (node->kind == PLAN_AGGREGATE && merge_into_aggregate(optimizer, &lower->project, node)))
        node->inputs.items[0] = lower->inputs.items[0];
    return node;
}
