#include "coordinator/ddl/indexes/entries.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/ddl/tablespaces/tablespace.h"

/* The columns start with the keys, and a local index's end with the partition. Sorting by that
 * first lets the load write one partition at a time. */
static PlanNode *sort_entries(Binder *binder, PlanNode *input, const ColumnList *columns,
                              size_t key_count, bool is_local)
{
    PlanNode *sort = plan_node_new(binder->plan, PLAN_SORT, input, NULL);
    sort->sort = (SortNode){.window.limit = NO_LIMIT, .is_for_index = true};
    if (is_local)
        LIST_APPEND(binder->arena, &sort->sort.keys,
                    (SortKey){.column = columns->items[columns->count - 1]});
    for (size_t key = 0; key < key_count; key++)
        LIST_APPEND(binder->arena, &sort->sort.keys, (SortKey){.column = columns->items[key]});
    return sort;
}

Status bind_index_entries(Binder *binder, const void *source, BoundStatement *out)
{
    Arena *arena = binder->arena;
    const Table *rows = ((const EntrySource *)source)->rows;
    const IndexDefinition *index = ((const EntrySource *)source)->index;
    PlanNode *scan = scan_table(binder, rows, rows->name).node;
    TableColumnList columns = {0};
    ColumnList sources = {0};
    for (uint32_t key = 0; key < index->columns.count; key++) {
        const uint32_t ordinal = rows->index != NULL ? key : index->columns.items[key];
        LIST_APPEND(arena, &columns, rows->columns.items[ordinal]);
        LIST_APPEND(arena, &sources, scan->scan.columns.items[ordinal]);
    }
    const size_t key_count = sources.count;
    const uint32_t extras[] = {ORDINAL_ROW_ID, ORDINAL_PARTITION};
    for (size_t extra = 0; extra < 1U + index->is_local; extra++) {
        LIST_APPEND(arena, &columns, *table_column(rows, extras[extra]));
        LIST_APPEND(arena, &sources, scan_add_column(binder, scan, extras[extra]));
    }
    PlanNode *sort = sort_entries(binder, scan, &sources, key_count, index->is_local);

    const ExprList values = column_exprs(binder, &sources);
    LoadNode *load = make_load(binder, index->name, &columns, sort, &values);
    load->keeps_ids = true;
    load->index_id = index->id != 0 ? index->id : UINT32_MAX; /* a new one gets its id later */
    load->is_unique = index->is_unique;
    load->tablespace = tablespace_or(index->attributes.tablespace, NULL);
    load->has_tags = index->is_local;
    load->partitioning = index->partitioning;
    out->kind = BOUND_REWRITE;
    out->table_name = rows->definition->name;
    out->degree = MAX(index->degree, 1U);
    return STATUS_OK;
}
