#include "coordinator/optimize/plan_copy.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "proto/steps/step.h"

typedef struct Mapping {
    Plan *plan;
    const ColumnMap *map;
} Mapping;

static const Expr *map_reference(void *context, const Expr *expr)
{
    const Mapping *mapping = context;
    if (expr->kind != EXPR_COLUMN)
        return NULL;
    const ColumnId column = column_map_find(mapping->map, expr->column);
    return column == expr->column ? expr : expr_column(mapping->plan->arena, column, expr->type);
}

const Expr *column_map_expr(Plan *plan, const ColumnMap *map, const Expr *expr)
{
    return expr_rewrite(plan->arena, expr, map_reference, &(Mapping){plan, map});
}

ColumnMap column_map_identity(Plan *plan)
{
    const size_t count = plan->columns.count;
    const ColumnMap map = {ARENA_ARRAY(plan->arena, ColumnId, count), count};
    for (size_t column = 0; column < count; column++)
        map.columns[column] = (ColumnId)column;
    return map;
}

static void rename_column(void *context, ColumnId *column)
{
    const Mapping *mapping = context;
    *column = column_map_find(mapping->map, *column);
}

static void rename_in_expr(void *context, const Expr **expr)
{
    const Mapping *mapping = context;
    *expr = column_map_expr(mapping->plan, mapping->map, *expr);
}

void column_map_node(Plan *plan, const ColumnMap *map, PlanNode *node)
{
    assert(node->filter_uses.count == 0 && node->kind != PLAN_SEND);
    plan_node_rewrite_columns(node, &(ColumnVisitor){.context = &(Mapping){plan, map},
                                                     .uses = rename_column,
                                                     .evaluates = rename_in_expr,
                                                     .defines = rename_column,
                                                     .mentions = rename_column,
                                                     .copies = plan->arena});
}

static PlanNode *copy_node(Plan *plan, const PlanNode *node, ColumnMap *map)
{
    PlanNode *copy = arena_copy(plan->arena, node, sizeof *node);
    copy->inputs = (PlanNodeList){0};
    FOR_EACH (input, &node->inputs)
        LIST_APPEND(plan->arena, &copy->inputs, copy_node(plan, *input, map));

    ColumnList defined = {0};
    plan_node_defined_columns(plan->arena, node, &defined);
    FOR_EACH (column, &defined) {
        map->columns[*column] = (ColumnId)plan->columns.count;
        LIST_APPEND(plan->arena, &plan->columns, plan->columns.items[*column]);
    }

    column_map_node(plan, map, copy);
    return copy;
}

PlanNode *plan_copy(Plan *plan, const PlanNode *subtree, ColumnMap *map)
{
    *map = column_map_identity(plan);
    return copy_node(plan, subtree, map);
}
