#include "coordinator/bind/rewrite.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/query.h"

static PlanNode *sort_by_keys(Binder *binder, PlanNode *scan, size_t key_count)
{
    PlanNode *sort = plan_node_new(binder->plan, PLAN_SORT, scan, NULL);
    sort->sort.window.limit = NO_LIMIT;
    for (size_t key = 0; key < key_count; key++)
        LIST_APPEND(binder->arena, &sort->sort.keys,
                    (SortKey){.column = scan->scan.columns.items[key]});
    return sort;
}

Status bind_rewrite(Binder *binder, const void *rows, BoundStatement *out)
{
    const Table *table = rows;
    PlanNode *scan = scan_table(binder, table, table->name).node;
    scan_add_column(binder, scan, ORDINAL_ROW_ID);
    TableColumnList columns = {0};
    LIST_EXTEND(binder->arena, &columns, &table->columns);
    LIST_APPEND(binder->arena, &columns, *table_column(table, ORDINAL_ROW_ID));

    const ExprList values = column_exprs(binder, &scan->scan.columns);
    PlanNode *input =
        table->index != NULL ? sort_by_keys(binder, scan, table->columns.count) : scan;
    LoadNode *load = make_load(binder, table->name, &columns, input, &values);
    load->keeps_ids = true;
    load->partitioning = table_partitioning(table);
    load->index_id = table->index != NULL ? table->index->id : 0;
    out->kind = BOUND_REWRITE;
    out->table_name = table->definition->name;
    out->table = table;
    out->degree = table->degree;
    return STATUS_OK;
}
