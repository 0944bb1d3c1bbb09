#include "coordinator/bind/rewrite.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/ddl/indexes/entries.h"

Status bind_rewrite(Binder *binder, const void *rows, BoundStatement *out)
{
    const Table *table = rows;
    if (table->index != NULL)
        return bind_index_entries(binder, &(EntrySource){table, table->index}, out);
    PlanNode *scan = scan_table(binder, table, table->name).node;
    scan_add_column(binder, scan, ORDINAL_ROW_ID);
    TableColumnList columns = {0};
    LIST_EXTEND(binder->arena, &columns, &table->columns);
    LIST_APPEND(binder->arena, &columns, *table_column(table, ORDINAL_ROW_ID));

    const ExprList values = column_exprs(binder, &scan->scan.columns);
    LoadNode *load = make_load(binder, table->name, &columns, scan, &values);
    load->keeps_ids = true;
    load->partitioning = table_partitioning(table);
    out->kind = BOUND_REWRITE;
    out->table_name = table->definition->name;
    out->table = table;
    out->degree = table->degree;
    return STATUS_OK;
}
