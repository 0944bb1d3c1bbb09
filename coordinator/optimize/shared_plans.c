/* shared_plans.c: decides which shared subplans are materialised, and in what order. */
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/plan_copy.h"

/* Bounds how much a chain of subplans that each read the last one twice can grow. */
enum { CHEAP_PLAN_MAX_NODES = 16 };
/* Joins that give this many rows for each that they read are not worth storing. */
#define MULTIPLYING_FACTOR 2.0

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

typedef struct Survey {
    size_t node_count;
    double table_rows;
    bool has_joins, has_other_sources;
} Survey;

/* Whether the subtree is small, and only reads, computes, filters and joins rows. */
static bool is_repeatable(const PlanNode *node, Survey *survey)
{
    const bool is_other_source =
        node->kind == PLAN_VALUES || node->kind == PLAN_SERIES || node->kind == PLAN_SHARED_SCAN;
    const bool is_simple = is_other_source || node->kind == PLAN_SCAN ||
                           node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT ||
                           node->kind == PLAN_UNION_ALL || node->kind == PLAN_JOIN;
    if (!is_simple || plan_node_is_volatile(node) || ++survey->node_count > CHEAP_PLAN_MAX_NODES)
        return false;
    survey->has_other_sources |= is_other_source;
    survey->has_joins |= node->kind == PLAN_JOIN;
    if (node->kind == PLAN_SCAN)
        survey->table_rows += (double)node->scan.table->row_count;
    FOR_EACH (input, &node->inputs)
        if (!is_repeatable(*input, survey))
            return false;
    return true;
}

/* Whether running it again, under its reader's conditions and join filters, beats storing its
 * rows. Joins are planned on a copy, to tell how many those would be. */
static bool is_cheap(Optimizer *optimizer, const PlanNode *body)
{
    Survey survey = {0};
    if (!is_repeatable(body, &survey))
        return false;
    if (!survey.has_joins || survey.has_other_sources)
        return !survey.has_joins;
    PlanNode *trial = plan_copy(optimizer->plan, body, &(ColumnMap){0});
    trial = push_conditions(optimizer, note_scan_statistics(optimizer, trial), (ExprList){0});
    return order_joins(optimizer, trial)->estimated_rows > MULTIPLYING_FACTOR * survey.table_rows;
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
        if (!is_cheap(optimizer, body))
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
