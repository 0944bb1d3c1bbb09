#include "coordinator/explain/index_steps.h"

#include "coordinator/optimize/scans/index_ranges.h"
#include "storage/table.h"

const char *scan_operation(Arena *arena, const PlanNode *node)
{
    const ScanNode *scan = &node->scan;
    if (scan->access != NULL && scan->access->is_local)
        return "TABLE ACCESS BY LOCAL INDEX ROWID";
    if (scan->access != NULL)
        return scan->partitions.scheme != NULL ? "TABLE ACCESS BY GLOBAL INDEX ROWID"
                                               : "TABLE ACCESS BY INDEX ROWID";
    if (scan->external != NULL)
        return "EXTERNAL TABLE ACCESS FULL";
    if (scan->table->index == NULL)
        return "TABLE ACCESS FULL";
    /* Its extents are in the first key's order, so a range of that skips all the others. */
    ColumnList first_key = {0};
    for (size_t position = 0; position < scan->ordinals.count; position++)
        if (scan->ordinals.items[position] == 0)
            LIST_APPEND(arena, &first_key, scan->columns.items[position]);
    return index_ranges_find(arena, &node->conditions, &first_key).key_count > 0
               ? "INDEX RANGE SCAN"
               : "INDEX FAST FULL SCAN";
}

const char *index_access_operation(const IndexAccess *access)
{
    return access->finds_one_row ? "INDEX UNIQUE SCAN" : "INDEX RANGE SCAN";
}
