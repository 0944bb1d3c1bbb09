#include "coordinator/dml/placement.h"

/* Whether the node's rows are on the worker whose scan gave them the column. */
static bool stays_with_scan(const PlanNode *node, ColumnId column)
{
    while (node->kind == PLAN_PROJECT || node->kind == PLAN_FILTER || node->kind == PLAN_JOIN)
        node = plan_input_in_turn(node, node->inputs.count - 1);
    return node->kind == PLAN_SCAN && column_position(&node->scan.columns, column) != SIZE_MAX;
}

Fragment change_place_input(Plan *plan, ChangeNode *change, Fragment input)
{
    if (fragment_is_together(plan, &input) || (!change->updates && !change->deletes))
        return input;
    const ColumnId key = change->updates ? change->updated_address : change->deleted_id;
    if (stays_with_scan(input.node, key)) {
        change->shares_extents = true;
        return input;
    }
    ExprList keys = {0};
    LIST_APPEND(plan->arena, &keys, plan_column_expr(plan, key));
    input = fragment_send_hash(plan, input, keys, change->updates ? ADDRESS_ROW_BITS : ROW_BLOCK_BITS);
    input.node->inputs.items[0]->send.is_by_address = true;
    return input;
}
