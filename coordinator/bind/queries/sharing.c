#include "coordinator/bind/queries/sharing.h"

#include "coordinator/bind/grouping_sets/grouping_sets.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/row_id.h"

void share_subtree(Binder *binder, PlanNode *node, ColumnList columns)
{
    Plan *plan = binder->plan;
    PlanNode scan = {.kind = PLAN_SHARED_SCAN, .outputs = columns};
    ColumnMap map;
    PlanNode *copy = plan_copy(plan, node, &map);
    scan.shared_scan = (SharedScanNode){.index = (uint32_t)plan->shared.count};
    FOR_EACH (column, &scan.outputs)
        LIST_APPEND(binder->arena, &scan.shared_scan.sources, column_map_find(&map, *column));
    LIST_APPEND(binder->arena, &plan->shared, plan_node_new(plan, PLAN_MATERIALIZE, copy, NULL));
    row_ids_forget_scans(binder, node);
    *node = scan;
}

static bool is_costly(const PlanNode *node)
{
    if (node->kind == PLAN_JOIN || node->kind == PLAN_AGGREGATE)
        return true;
    FOR_EACH (input, &node->inputs)
        if (is_costly(*input))
            return true;
    return false;
}

void share_if_costly(Binder *binder, PlanNode *node)
{
    if (is_costly(node) && free_columns(binder, node).count == 0)
        share_subtree(binder, node, given_columns(binder, node));
}

bool aggregate_may_vary(const Aggregate *aggregate)
{
    switch (aggregate->kind) {
    case AGGREGATE_SUM:
        return type_class(aggregate->argument->type) == CLASS_REAL;
    case AGGREGATE_ANY:
    case AGGREGATE_CONCATENATE:
    case AGGREGATE_PRODUCT:
    case AGGREGATE_MOMENTS:
    case AGGREGATE_COMOMENTS:
    case AGGREGATE_HIGHER_MOMENTS:
        return true;
    default:
        return false;
    }
}

static bool node_may_vary(const PlanNode *node)
{
    if (plan_node_is_volatile(node))
        return true;
    if (node->kind == PLAN_DRAW)
        return !node->draw.has_place;
    if (node->kind != PLAN_AGGREGATE)
        return node->kind == PLAN_WINDOW || node->kind == PLAN_LIMIT;
    FOR_EACH (aggregate, &node->aggregate.aggregates)
        if (aggregate_may_vary(aggregate))
            return true;
    return false;
}

static void share_varying_steps(Binder *binder, PlanNode *node)
{
    if (node_may_vary(node) && free_columns(binder, node).count == 0) {
        share_subtree(binder, node, given_columns(binder, node));
        return;
    }
    FOR_EACH (input, &node->inputs)
        share_varying_steps(binder, *input);
}

static size_t count_nodes(const PlanNode *node)
{
    size_t count = 1;
    FOR_EACH (input, &node->inputs)
        count += count_nodes(*input);
    return count;
}

Status duplicate_rows(Binder *binder, const Rows *rows, int32_t position, ColumnMap *map,
                      PlanNode **out)
{
    /* What a node and an entry of the map weigh, beside a column. */
    enum { COLUMNS_PER_NODE = 16, ENTRIES_PER_COLUMN = 32 };
    const size_t column_count = binder->plan->columns.count;
    share_varying_steps(binder, rows->is_base_open ? rows->base->inputs.items[0] : rows->base);
    *out = plan_copy(binder->plan, rows->base, map);
    expand_grouping_sets(binder, *out);
    const size_t weight = binder->plan->columns.count - column_count +
                          count_nodes(*out) * COLUMNS_PER_NODE + map->count / ENTRIES_PER_COLUMN;
    return charge_repeats(binder, weight, position);
}

static void find_readers(Binder *binder, PlanNode *node, PlanNodeList *readers)
{
    if (node->kind == PLAN_SHARED_SCAN)
        LIST_APPEND(binder->arena, &readers[node->shared_scan.index], node);
    FOR_EACH (input, &node->inputs)
        find_readers(binder, *input, readers);
}

static void inline_into(Binder *binder, PlanNode *reader, PlanNode *subplan)
{
    PlanNode *project = plan_node_new(binder->plan, PLAN_PROJECT, subplan, NULL);
    for (size_t index = 0; index < reader->outputs.count; index++) {
        const Expr *source =
            plan_column_expr(binder->plan, reader->shared_scan.sources.items[index]);
        LIST_APPEND(binder->arena, &project->project,
                    (Assignment){reader->outputs.items[index], source});
    }
    *reader = *project;
}

Status finish_plan(Binder *binder)
{
    Plan *plan = binder->plan;
    const PlanNodeList candidates = plan->shared;
    PlanNodeList *readers = ARENA_ZEROED(binder->arena, PlanNodeList, candidates.count + 1);
    find_readers(binder, plan->root, readers);
    for (size_t index = candidates.count; index-- > 0;)
        if (readers[index].count > 0)
            find_readers(binder, candidates.items[index], readers);

    plan->shared = (PlanNodeList){0};
    for (size_t index = 0; index < candidates.count; index++) {
        PlanNode *candidate = candidates.items[index];
        if (readers[index].count == 0)
            continue;
        if (readers[index].count == 1 && !readers[index].items[0]->shared_scan.is_pinned) {
            inline_into(binder, readers[index].items[0], candidate->inputs.items[0]);
            continue;
        }
        FOR_EACH (reader, &readers[index])
            (*reader)->shared_scan.index = (uint32_t)plan->shared.count;
        LIST_APPEND(binder->arena, &plan->shared, candidate);
        TRY(fill_outputs(binder, candidate));
    }
    return fill_outputs(binder, plan->root);
}
