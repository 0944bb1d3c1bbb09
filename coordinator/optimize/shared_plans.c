/* shared_plans.c: decides which shared subplans are materialised, and in what order. */
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/plan_copy.h"

/* Bounds how much a chain of subplans that each read the last one twice can grow. */
enum { CHEAP_PLAN_MAX_NODES = 16 };

typedef struct Ordering {
    Plan *plan;
    PlanNodeList ordered;
    uint32_t *positions; /* by old index: one more than the new index, or 0 until it is reached */
} Ordering;

static void order_read_plans(Ordering *ordering, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        order_read_plans(ordering, *input);
    if (node->kind != PLAN_SHARED_SCAN)
        return;
    const uint32_t index = node->shared_scan.index;
    if (ordering->positions[index] == 0) {
        PlanNode *shared = ordering->plan->shared.items[index];
        order_read_plans(ordering, shared);
        LIST_APPEND(ordering->plan->arena, &ordering->ordered, shared);
        ordering->positions[index] = (uint32_t)ordering->ordered.count;
    }
    node->shared_scan.index = ordering->positions[index] - 1;
}

void order_shared_plans(Optimizer *optimizer)
{
    Plan *plan = optimizer->plan;
    if (plan->shared.count == 0)
        return;
    Ordering ordering = {plan,
                         .positions = ARENA_ZEROED(plan->arena, uint32_t, plan->shared.count)};
    order_read_plans(&ordering, plan->root);
    plan->shared = ordering.ordered;
}

static void count_readers(const PlanNode *node, size_t *reader_counts)
{
    if (node->kind == PLAN_SHARED_SCAN)
        reader_counts[node->shared_scan.index]++;
    FOR_EACH (input, &node->inputs)
        count_readers(*input, reader_counts);
}

/* Whether running it again, under its reader's conditions, beats storing its rows. */
static bool is_cheap(const PlanNode *node, size_t *node_count)
{
    const bool is_cheap_kind = node->kind == PLAN_SCAN || node->kind == PLAN_VALUES ||
                               node->kind == PLAN_SERIES || node->kind == PLAN_SHARED_SCAN ||
                               node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT ||
                               node->kind == PLAN_UNION_ALL;
    if (!is_cheap_kind || ++*node_count > CHEAP_PLAN_MAX_NODES)
        return false;
    FOR_EACH (input, &node->inputs)
        if (!is_cheap(*input, node_count))
            return false;
    return true;
}

static PlanNode *inline_readers(Optimizer *optimizer, PlanNode *node, const size_t *reader_counts)
{
    FOR_EACH (input, &node->inputs)
        *input = inline_readers(optimizer, *input, reader_counts);
    if (node->kind != PLAN_SHARED_SCAN || node->shared_scan.is_pinned)
        return node;
    Plan *plan = optimizer->plan;
    PlanNode *body = plan->shared.items[node->shared_scan.index]->inputs.items[0];
    ColumnMap map = {0};
    if (reader_counts[node->shared_scan.index] > 1) {
        if (!is_cheap(body, &(size_t){0}))
            return node;
        body = plan_copy(plan, body, &map);
    }
    AssignmentList renames = {0};
    for (size_t index = 0; index < node->outputs.count; index++) {
        const ColumnId source = column_map_find(&map, node->shared_scan.sources.items[index]);
        LIST_APPEND(plan->arena, &renames,
                    (Assignment){node->outputs.items[index], plan_column_expr(plan, source)});
    }
    return node_project(optimizer, body, renames);
}

void inline_shared_plans(Optimizer *optimizer)
{
    Plan *plan = optimizer->plan;
    if (plan->shared.count == 0)
        return;
    size_t *reader_counts = ARENA_ZEROED(plan->arena, size_t, plan->shared.count);
    FOR_EACH (shared, &plan->shared)
        count_readers(*shared, reader_counts);
    count_readers(plan->root, reader_counts);
    FOR_EACH (shared, &plan->shared)
        inline_readers(optimizer, *shared, reader_counts);
    inline_readers(optimizer, plan->root, reader_counts);
    order_shared_plans(optimizer);
}
