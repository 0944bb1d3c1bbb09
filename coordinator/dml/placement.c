#include "coordinator/dml/placement.h"

/* The column that tells which row a change is for. */
static ColumnId find_key(const ChangeNode *change)
{
    return change->updates ? change->updated_address : change->deleted_id;
}

/* Whether the node's rows come straight from the scan that identifies the changed rows. */
static bool stays_with_scan(const PlanNode *node, const ChangeNode *change)
{
    while (node->kind == PLAN_PROJECT || node->kind == PLAN_FILTER || node->kind == PLAN_JOIN)
        node = plan_input_in_turn(node, node->inputs.count - 1);
    return node->kind == PLAN_SCAN && !plan_scan_is_driven(node) &&
           column_position(&node->scan.columns, change->scanned_key) != SIZE_MAX;
}

Fragment change_place_input(Plan *plan, ChangeNode *change, Fragment input)
{
    const bool is_serial = input.site == SITE_ONE_SERVER;
    if (!change->updates && !change->deletes)
        return is_serial ? fragment_send(plan, input, DISTRIBUTE_ROUND_ROBIN) : input;
    if (!is_serial && fragment_is_together(plan, &input))
        return input;
    if (!is_serial && stays_with_scan(input.node, change)) {
        change->shares_extents = true;
        return input;
    }
    ExprList keys = {0};
    LIST_APPEND(plan->arena, &keys, plan_column_expr(plan, find_key(change)));
    input =
        fragment_send_hash(plan, input, keys, change->updates ? ADDRESS_ROW_BITS : ROW_BLOCK_BITS);
    input.node->inputs.items[0]->send.is_by_address = true;
    return input;
}

void change_note_order(const PlanNode *load)
{
    load->load.change->is_in_scan_order = stays_with_scan(load->inputs.items[0], load->load.change);
}
