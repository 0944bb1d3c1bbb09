#include "coordinator/px/plan_nodes.h"

#include "common/object_name.h"

#include <strings.h>

static void append_subtree(Arena *arena, PlanNode *node, PlanNodeList *nodes)
{
    LIST_APPEND(arena, nodes, node);
    for (size_t turn = 0; turn < node->inputs.count; turn++)
        append_subtree(arena, plan_input_in_turn(node, turn), nodes);
}

PlanNodeList plan_nodes(const Plan *plan)
{
    PlanNodeList nodes = {0};
    FOR_EACH (shared, &plan->shared)
        append_subtree(plan->arena, *shared, &nodes);
    append_subtree(plan->arena, plan->root, &nodes);
    return nodes;
}

bool plan_node_is_named(const PlanNode *node, const char *name)
{
    if (node->kind == PLAN_LOAD && node->load.change != NULL)
        return strcasecmp(node->load.change->stored.alias, name) == 0;
    if (node->kind == PLAN_LOAD)
        return strcasecmp(object_own_name(node->load.table_name), name) == 0;
    if (node->kind != PLAN_SCAN)
        return false;
    return strcasecmp(
               object_own_name(node->scan.alias != NULL ? node->scan.alias : node->scan.table_name),
               name) == 0;
}

bool plan_leads_to_table(const PlanNode *node, const char *name)
{
    while (node->inputs.count == 1)
        node = node->inputs.items[0];
    return plan_node_is_named(node, name);
}

const PlanNode *plan_find_step(const Plan *plan, PlanKind kind)
{
    const PlanNode *node = plan->root;
    while (node->kind != kind)
        node = node->inputs.items[0];
    return node;
}
