#include "coordinator/admission/caching.h"

#include "common/hash.h"
#include "coordinator/px/plan_nodes.h"
#include "proto/external_scan.h"
#include "storage/table.h"

static void describe_table(ScanNode *scan)
{
    const TableColumnList *columns = &scan->table->columns;
    scan->table_id = scan->table->id;
    scan->table_row_bytes = scan->read_row_bytes = 0;
    FOR_EACH (column, columns)
        scan->table_row_bytes += column->statistics.stored_bytes;
    FOR_EACH (ordinal, &scan->ordinals)
        scan->read_row_bytes += table_column(scan->table, *ordinal)->statistics.stored_bytes;
}

/* The cache remembers how often a table is read. A set of files is known by its first, and
 * there are few such ids, so that this memory stays small. */
static void describe_files(ScanNode *scan, bool may_cache)
{
    enum { FILE_TABLE_IDS = 1024 };
    const char *path = scan->external->files.items[0].path;
    scan->table_id = UINT32_MAX - hash_to_range(hash_bytes(path, strlen(path)), FILE_TABLE_IDS);
    scan->external->may_cache = may_cache && !scan->external->gives_digests;
}

/* Files that are loaded or converted are seldom read again, and memory would grow with them. */
static bool copies_rows(const PlanNodeList *nodes)
{
    FOR_EACH (node, nodes)
        if ((*node)->kind == PLAN_EXPORT ||
            ((*node)->kind == PLAN_LOAD && (*node)->load.change == NULL))
            return true;
    return false;
}

void caching_prepare(Plan *plan, const Settings *settings)
{
    plan->options.prefers_direct_reads =
        plan->set_count > 0 && settings->degree_policy != POLICY_AUTO;
    const PlanNodeList nodes = plan_nodes(plan);
    const bool caches_files = settings->file_cache && !copies_rows(&nodes);
    FOR_EACH (node, &nodes) {
        if ((*node)->kind == PLAN_SCAN)
            describe_table(&(*node)->scan);
        if ((*node)->kind == PLAN_SCAN && (*node)->scan.external != NULL)
            describe_files(&(*node)->scan, caches_files);
        if ((*node)->kind == PLAN_LOAD && (*node)->load.change != NULL) {
            ScanNode *stored = &(*node)->load.change->stored;
            describe_table(stored);
            stored->read_row_bytes = stored->table_row_bytes;
        }
    }
}
