#include "partitioning/key_source.h"

#include "common/expressions/walk.h"
#include "partitioning/affinity.h"

static ExprList before_projection(Arena *arena, const ExprList *keys, const AssignmentList *project)
{
    ColumnList columns = {0};
    ExprList values = {0};
    FOR_EACH (assignment, project) {
        LIST_APPEND(arena, &columns, assignment->column);
        LIST_APPEND(arena, &values, assignment->expr);
    }
    ExprList earlier = {0};
    FOR_EACH (key, keys)
        LIST_APPEND(arena, &earlier, expr_substitute(arena, *key, &columns, &values));
    return earlier;
}

static bool gives_keys(const PlanNode *node, const ExprList *keys)
{
    FOR_EACH (key, keys)
        if (!expr_uses_only(*key, &node->outputs) || expr_is_volatile(*key))
            return false;
    return true;
}

/* An aggregate, a limit or a union would make its input's keys a poor guide to its own. */
static bool passes_keys_on(const PlanNode *node)
{
    return plan_treats_rows_alone(node) || node->kind == PLAN_JOIN || node->kind == PLAN_WINDOW ||
           node->kind == PLAN_SEND || node->kind == PLAN_RECEIVE;
}

KeySource key_source_find(Arena *arena, const PlanNode *node, const ExprList *keys)
{
    if (node->kind == PLAN_SERIES)
        return (KeySource){node, *keys, node->series.row_count};
    if (node->kind == PLAN_SCAN && node->scan.access == NULL && !plan_node_is_volatile(node))
        return (KeySource){node, *keys, extents_row_count(&node->scan.extents)};
    if (!passes_keys_on(node))
        return (KeySource){0};
    const ExprList earlier =
        node->kind == PLAN_PROJECT ? before_projection(arena, keys, &node->project) : *keys;
    FOR_EACH (input, &node->inputs)
        if (gives_keys(*input, &earlier))
            return key_source_find(arena, *input, &earlier);
    return (KeySource){0};
}
