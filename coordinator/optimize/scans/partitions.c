/* partitions.c: takes from each scan the extents of partitions that its conditions rule out. */
#include "coordinator/optimize/passes.h"
#include "partitioning/partitions/listing.h"
#include "partitioning/partitions/pruning.h"

static void note_positions(ScanPartitions *read, const bool *is_wanted, size_t count)
{
    read->first = read->last = 0;
    read->is_all = true;
    for (uint32_t position = 1; position <= count; position++) {
        read->is_all &= is_wanted[position - 1];
        if (!is_wanted[position - 1])
            continue;
        read->first = read->first != 0 ? read->first : position;
        read->last = position;
    }
}

static void prune_scan(Arena *arena, PlanNode *node)
{
    ScanNode *scan = &node->scan;
    const PartitionScheme *scheme = scan->partitions.scheme;
    const PartitionList partitions =
        partitions_list(arena, scheme, &scan->partitions.table_extents);
    bool *is_wanted = partitions_tagged(arena, &partitions, &scan->partitions.named_tags);
    if (scan->partitions.named_tags.count == 0)
        memset(is_wanted, true, partitions.count);
    const ColumnList keys = scan_key_columns(arena, scan);
    prune_by_conditions(arena, scheme, &partitions, &keys, &node->conditions, is_wanted);
    note_positions(&scan->partitions, is_wanted, partitions.count);

    const uint32_t *places = partition_places(arena, &partitions, &scan->extents);
    ExtentList kept = {0};
    for (size_t index = 0; index < scan->extents.count; index++)
        if (is_wanted[places[index]])
            LIST_APPEND(arena, &kept, scan->extents.items[index]);
    scan->extents = kept;
}

PlanNode *prune_partitions(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        prune_partitions(optimizer, *input);
    if (node->kind == PLAN_SCAN && node->scan.partitions.scheme != NULL)
        prune_scan(optimizer->arena, node);
    return node;
}
