/* file_scans.c: leaves each scan of Parquet files the files whose names pass its conditions, and
 * measures those if the plan has choices to make. */
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/scans/file_pruning.h"
#include "coordinator/optimize/statistics/file_statistics.h"
#include "proto/external_scan.h"

static bool needs_estimates(const PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        if (needs_estimates(*input))
            return true;
    return node->kind == PLAN_JOIN || node->kind == PLAN_SHARED_SCAN ||
           (node->kind == PLAN_AGGREGATE && node->aggregate.keys.count > 0);
}

static ExtentList extents_that_may_pass(Arena *arena, const PlanNode *node)
{
    const ScanNode *scan = &node->scan;
    const ExternalScan *external = scan->external;
    const bool *may_pass = NULL;
    for (size_t position = 0; position < scan->columns.count; position++)
        if (scan->ordinals.items[position] == scan->store.column_count)
            may_pass = files_that_may_pass(arena, &external->files, scan->columns.items[position],
                                           &node->conditions);
    if (may_pass == NULL)
        return scan->extents;
    ExtentList kept = {0};
    FOR_EACH (extent, &scan->extents)
        if (may_pass[external->places.items[extent->number].file])
            LIST_APPEND(arena, &kept, *extent);
    return kept;
}

PlanNode *prepare_file_scans(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        prepare_file_scans(optimizer, *input);
    ScanNode *scan = &node->scan;
    if (node->kind != PLAN_SCAN || scan->external == NULL || scan->external->gives_digests)
        return node;
    scan->extents = extents_that_may_pass(optimizer->arena, node);
    scan->table = table_restrict_to_extents(optimizer->arena, scan->table, scan->extents);
    if (needs_estimates(optimizer->plan->root))
        measure_files(optimizer->arena, scan, (Table *)scan->table);
    return node;
}
