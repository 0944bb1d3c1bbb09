#include "coordinator/ddl/indexes/uniqueness.h"

#include "common/types/duplicate_key.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"

typedef struct Check {
    const Table *table, *added;
    const IndexDefinition *index;
    Arena *arena;
} Check;

/* Keys that have only ever risen are the usual case, and need no search. */
static bool needs_check(const Table *table, const IndexDefinition *index)
{
    FOR_EACH (ordinal, &index->columns)
        if (table->columns.items[*ordinal].statistics.is_unique)
            return index->is_unique && index->is_unusable;
    return index->is_unique;
}

bool uniqueness_needs_check(const Table *table)
{
    FOR_EACH (index, &table->definition->indexes)
        if (needs_check(table, index))
            return true;
    return false;
}

/* Gives the key of one added row that another row has too. */
static Status bind_search(Binder *binder, const void *context, BoundStatement *out)
{
    const Check *check = context;
    Plan *plan = binder->plan;
    PlanNode *added = scan_table(binder, check->added, "new").node;
    PlanNode *all = scan_table(binder, check->table, check->table->name).node;
    ExprList conditions = {0};
    ColumnList keys = {0};
    FOR_EACH (ordinal, &check->index->columns) {
        LIST_APPEND(binder->arena, &keys, added->scan.columns.items[*ordinal]);
        LIST_APPEND(binder->arena, &conditions,
                    expr_compare(binder->arena, COMPARE_EQUAL,
                                 plan_column_expr(plan, added->scan.columns.items[*ordinal]),
                                 plan_column_expr(plan, all->scan.columns.items[*ordinal])));
    }
    LIST_APPEND(binder->arena, &conditions,
                expr_compare(binder->arena, COMPARE_NOT_EQUAL,
                             plan_column_expr(plan, scan_add_column(binder, added, ORDINAL_ROW_ID)),
                             plan_column_expr(plan, scan_add_column(binder, all, ORDINAL_ROW_ID))));
    PlanNode *first = make_limit(binder, make_join(binder, JOIN_SEMI, added, all, &conditions),
                                 (LimitNode){.limit = 1});
    plan->root = plan_node_new(plan, PLAN_RESULT, first, NULL);
    plan->root->outputs = keys;
    out->kind = BOUND_QUERY;
    return STATUS_OK;
}

static Status refuse_first_row(void *context, const Batch *rows, bool *is_done, Error *err)
{
    const Check *check = context;
    *is_done = true;
    KeyValue *keys = ARENA_ARRAY(check->arena, KeyValue, rows->column_count);
    for (size_t key = 0; key < rows->column_count; key++) {
        const TableColumn *column = &check->table->columns.items[check->index->columns.items[key]];
        keys[key] = (KeyValue){column->name, column->type, vector_value(&rows->columns[key], 0)};
    }
    return refuse_duplicate_key(check->arena, check->index->name, keys, rows->column_count, err);
}

/* The index's own load has compared the rows of one statement's files with each other. */
static bool is_one_load(const Table *table, const RowSet *added)
{
    FOR_EACH (extent, &table->extents)
        if (extent->file_id == LOOSE_FILE_ID ||
            extent->load_id != table->extents.items[0].load_id ||
            extent_stores_ids(&table->store, extent) || !row_set_contains(added, extent->least_id))
            return false;
    return true;
}

Status uniqueness_check(Session *session, Arena *arena, const Table *table, const RowSet *added,
                        Error *err)
{
    if (added->count == 0)
        return STATUS_OK;
    Check check = {table, table_restrict_to_rows(arena, table, added), .arena = arena};
    FOR_EACH (index, &table->definition->indexes) {
        check.index = index;
        if (index->is_unique && index->is_unusable) {
            error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                       "unique index \"%s\" is unusable, so table \"%s\" takes no new rows",
                       index->name, table->name);
            return error_hint(err, "Rebuild it with ALTER INDEX ... REBUILD, or drop it.");
        }
        if (needs_check(table, index) && !is_one_load(table, added))
            TRY(command_run_inner(session, arena, bind_search, refuse_first_row, &check, err));
    }
    return STATUS_OK;
}
