/* sorts.c: fuses limits into sorts, drops sorts that nobody sees, and bounds scans by a top-N. */
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "proto/export_node.h"

typedef enum {
    ORDER_UNSEEN,
    ORDER_STORED, /* a load keeps it, though its servers write apart */
    ORDER_SEEN
} OrderUse;

static PlanNode *place(Optimizer *optimizer, PlanNode *node, OrderUse use);

static PlanNode *place_sort(Optimizer *optimizer, PlanNode *node, LimitNode window, OrderUse use)
{
    node->sort.window = window;
    node->sort.emits_in_order = use == ORDER_SEEN;
    node->inputs.items[0] = place(optimizer, node->inputs.items[0], ORDER_UNSEEN);
    return use == ORDER_UNSEEN && !sort_has_window(&node->sort) ? node->inputs.items[0] : node;
}

static PlanNode *place_limit(Optimizer *optimizer, PlanNode *node, OrderUse use)
{
    if (node->limit.limit == 0)
        return node_empty(optimizer, node);
    PlanNode **source = &node->inputs.items[0];
    while ((*source)->kind == PLAN_PROJECT)
        source = &(*source)->inputs.items[0];
    if ((*source)->kind == PLAN_SORT) {
        *source = place_sort(optimizer, *source, node->limit, use);
        return node->inputs.items[0];
    }
    *source = place(optimizer, *source, ORDER_SEEN);
    return node;
}

static OrderUse input_order_use(const PlanNode *node, OrderUse use)
{
    switch (node->kind) {
    case PLAN_RESULT:
        return ORDER_SEEN;
    case PLAN_LOAD:
        return ORDER_STORED;
    case PLAN_EXPORT:
        return node->export->target == EXPORT_TO_STREAM ? ORDER_SEEN : ORDER_STORED;
    case PLAN_FILTER:
    case PLAN_PROJECT:
        return use;
    default:
        return ORDER_UNSEEN;
    }
}

static PlanNode *place(Optimizer *optimizer, PlanNode *node, OrderUse use)
{
    if (node->kind == PLAN_LIMIT)
        return place_limit(optimizer, node, use);
    if (node->kind == PLAN_SORT)
        return place_sort(optimizer, node, (LimitNode){.limit = NO_LIMIT}, use);
    FOR_EACH (input, &node->inputs)
        *input = place(optimizer, *input, input_order_use(node, use));
    return node;
}

PlanNode *place_sorts(Optimizer *optimizer, PlanNode *node)
{
    return place(optimizer, node, ORDER_UNSEEN);
}

/* The scan whose rows stream up to the node, or NULL if they are held on the way. */
static PlanNode *streaming_scan(PlanNode *node)
{
    for (;;) {
        if (node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT)
            node = node->inputs.items[0];
        else if (node->kind == PLAN_JOIN && node->join.kind == JOIN_INNER)
            node = plan_input_in_turn(node, 1);
        else
            return node->kind == PLAN_SCAN ? node : NULL;
    }
}

PlanNode *add_top_n_filters(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        add_top_n_filters(optimizer, *input);
    if (node->kind != PLAN_SORT || node->sort.window.limit == NO_LIMIT ||
        node->sort.keys.count == 0)
        return node;
    const ColumnId column = node->sort.keys.items[0].column;
    PlanNode *scan = streaming_scan(node->inputs.items[0]);
    if (scan == NULL || !node_gives(scan, column) ||
        type_class(plan_column_type(optimizer->plan, column)) != CLASS_EXACT)
        return node;
    node->sort.filter_id = ++optimizer->plan->filter_count;
    LIST_APPEND(optimizer->arena, &scan->filter_uses, (FilterUse){node->sort.filter_id, column});
    return node;
}
