#include "storage/cache/cache_policy.h"

enum { VERY_SMALL_PERCENT = 2 }; /* of the cache */

static void remember(const ScanProfile *scan, ReadHistory *history)
{
    uint64_t old_rows = 0;
    uint64_t new_rows = 0;
    uint64_t file_id_end = history->file_id_end;
    FOR_EACH (extent, &scan->node->extents) {
        *(extent->file_id < history->file_id_end ? &old_rows : &new_rows) += extent->row_count;
        file_id_end = MAX(file_id_end, extent->file_id + 1);
    }
    *history = (ReadHistory){.last_read = scan->statement_id,
                             .read_before = old_rows >= new_rows ? history->last_read : 0,
                             .file_id_end = file_id_end,
                             .statement_count = history->statement_count + 1};
}

CacheVerdict cache_policy_judge(const ScanProfile *scan, size_t capacity_bytes,
                                ReadHistory *history)
{
    if (scan->statement_id > history->last_read)
        remember(scan, history);
    const double capacity = (double)capacity_bytes;
    const double table_bytes = (double)scan->cacheable_rows * scan->node->table_row_bytes;
    const double column_bytes = (double)scan->cacheable_rows * scan->node->read_row_bytes;
    if (scan->prefers_direct && table_bytes > capacity / 100 * VERY_SMALL_PERCENT)
        return (CacheVerdict){.may_cache = false};
    if (table_bytes > capacity)
        return (CacheVerdict){.may_cache = column_bytes <= capacity};
    return (CacheVerdict){.may_cache = true, .horizon = history->read_before};
}
