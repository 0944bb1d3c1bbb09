#include "coordinator/px/local_sorts.h"

#include "coordinator/px/plan_nodes.h"

static PlanNode *add_step(Plan *plan, PlanKind kind, PlanNode **input)
{
    PlanNode *step = plan_node_new(plan, kind, *input, NULL);
    LIST_EXTEND(plan->arena, &step->outputs, &(*input)->outputs);
    step->estimated_rows = (*input)->estimated_rows;
    return *input = step;
}

static void add_sort(Plan *plan, PlanNode **input, SortKeyList keys, bool emits_in_order)
{
    add_step(plan, PLAN_SORT, input)->sort =
        (SortNode){.keys = keys, .window.limit = NO_LIMIT, .emits_in_order = emits_in_order};
}

static ColumnId column_for(Plan *plan, PlanNode **input, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->column;
    const ColumnId column = plan_add_column(plan, NULL, expr->type);
    PlanNode *project = add_step(plan, PLAN_PROJECT, input);
    LIST_APPEND(plan->arena, &project->project, (Assignment){column, expr});
    LIST_APPEND(plan->arena, &project->outputs, column);
    return column;
}

static void sort_join_input(Plan *plan, PlanNode *join, size_t side)
{
    SortKeyList keys = {0};
    FOR_EACH (key, &join->join.keys)
        LIST_APPEND(
            plan->arena, &keys,
            (SortKey){.column = column_for(plan, &join->inputs.items[side], key->sides[side])});
    add_sort(plan, &join->inputs.items[side], keys, side == join->join.build_input);
    join->inputs.items[side]->sort.is_for_join = true;
}

void add_local_sorts(Plan *plan)
{
    const PlanNodeList nodes = plan_nodes(plan);
    FOR_EACH (node, &nodes) {
        for (size_t side = 0; (*node)->kind == PLAN_JOIN && (*node)->join.is_merge && side < 2;
             side++)
            sort_join_input(plan, *node, side);
    }
}
