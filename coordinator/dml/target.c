#include "coordinator/dml/target.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/row_id.h"
#include "coordinator/ddl/partitions/schemes.h"

Status target_open(Binder *binder, const AstStatement *tree, Target *target, BoundStatement *out)
{
    TRY(require_table(binder, &tree->name, out));
    *target = (Target){.table = out->table,
                       .tree = arena_copy(binder->arena, tree->dml.target, sizeof(AstTable))};
    target->tree->name = tree->name;
    TRY(bind_common_tables(binder, &target->with, &tree->dml.with));
    binder->changed.tree = target->tree;
    return STATUS_OK;
}

Relation target_scan(Binder *binder, const Table *table, BoundKind kind, Target *target,
                     BoundStatement *out)
{
    const Relation rows = scan_table(binder, table, table->name);
    *target = (Target){.table = table, .tree = ARENA_NEW(binder->arena, AstTable)};
    binder->changed.tree = target->tree;
    row_ids_note_scan(binder, target->tree, rows.node);
    target_attach(target, &rows);
    out->kind = kind;
    out->table = table;
    out->table_name = table->name;
    out->degree = table->degree;
    return rows;
}

void target_attach(Target *target, const Relation *from)
{
    target->columns =
        (NamedColumnList){.items = from->columns.items, .count = target->table->columns.count};
}

static const Expr *value_if(Binder *binder, const Expr *condition, const Expr *value)
{
    return expr_if(binder->arena, condition, value, expr_null(binder->arena, value->type));
}

/* Each row as it will be stored. It means nothing where the row is deleted. */
static ExprList new_row(Binder *binder, const Target *target, const RequestedChanges *changes)
{
    ExprList row = {0};
    FOR_EACH (old, &target->columns) {
        const size_t ordinal = row.count;
        const Expr *value = plan_column_expr(binder->plan, old->column);
        if (changes->updates != NULL && changes->updated[ordinal] != NULL)
            value = changes->updated[ordinal];
        if (changes->inserts)
            value = changes->updates == NULL ? changes->inserted[ordinal]
                                             : expr_if(binder->arena, changes->updates, value,
                                                       changes->inserted[ordinal]);
        LIST_APPEND(binder->arena, &row, value);
    }
    return row;
}

static ColumnId carry(Binder *binder, PlanNode **node, const Expr *value)
{
    return project_columns(binder, node, &(ExprList){.items = &value, .count = 1}).items[0];
}

static ChangeNode *make_change(Binder *binder, const Target *target, RequestedChanges *changes)
{
    const Table *table = target->table;
    const char *alias = target->tree->alias.name.text;
    ChangeNode *change = ARENA_NEW(binder->arena, ChangeNode);
    *change = (ChangeNode){.verb = changes->verb,
                           .deletes = changes->deletes != NULL,
                           .updates = changes->updates != NULL,
                           .inserts = changes->inserts,
                           .scanned_key = changes->updates != NULL ? binder->changed.address->column
                                                                   : binder->changed.id->column,
                           .stored = {.table = table,
                                      .table_name = table->name,
                                      .alias = alias != NULL ? alias : table->name,
                                      .extents = table->extents,
                                      .store = table->store}};
    change->stored.store.deleted = (RowSet){0}; /* no update reaches such a row */
    for (uint32_t ordinal = 0; change->updates && ordinal < table->columns.count; ordinal++)
        if (changes->updated[ordinal] != NULL)
            LIST_APPEND(binder->arena, &change->assigned, ordinal);
    if (change->deletes)
        change->deleted_id =
            carry(binder, &changes->node, value_if(binder, changes->deletes, binder->changed.id));
    if (change->updates)
        change->updated_address = carry(
            binder, &changes->node, value_if(binder, changes->updates, binder->changed.address));
    return change;
}

/* Leaves out of the plan each value that the step can fetch from the row's extent. */
static void drop_kept_values(LoadNode *load, const RequestedChanges *changes,
                             const ColumnList *inserted)
{
    ChangeNode *change = load->change;
    if (!change->updates)
        change->updated_address = change->deletes ? change->deleted_id : inserted->items[0];
    if (!change->deletes)
        change->deleted_id = change->updated_address;
    for (size_t ordinal = 0; ordinal < load->columns.count; ordinal++)
        if (!change->updates || changes->updated[ordinal] == NULL)
            load->columns.items[ordinal].source =
                change->inserts ? inserted->items[ordinal] : change->updated_address;
}

/* See BindCatalog.previewed_key. Rows that keep their key, or had none, are left out. */
static void preview_key(Binder *binder, const Target *target, const RequestedChanges *changes)
{
    Arena *arena = binder->arena;
    const Expr *never = expr_boolean(arena, false);
    const Expr *deletes = changes->deletes != NULL ? changes->deletes : never;
    const Expr *moves = never;
    ExprList values = {0};
    ExprList updated = {0};
    LIST_APPEND(arena, &values, value_if(binder, deletes, expr_boolean(arena, true)));
    FOR_EACH (ordinal, binder->catalog->previewed_key) {
        const Expr *old = plan_column_expr(binder->plan, target->columns.items[*ordinal].column);
        const Expr *value = old;
        if (changes->updates != NULL && changes->updated[*ordinal] != NULL)
            value = expr_if(arena, changes->updates, changes->updated[*ordinal], old);
        const Expr *differs = expr_compare(arena, COMPARE_NOT_EQUAL, old, value);
        moves = expr_or(arena, moves,
                        expr_coalesce(arena, differs, expr_not(arena, expr_is_null(arena, old))));
        LIST_APPEND(arena, &values, old);
        LIST_APPEND(arena, &updated, value);
    }
    LIST_EXTEND(arena, &values, &updated);
    LIST_APPEND(arena, &values, expr_or(arena, deletes, moves));
    PlanNode *node = changes->node;
    ColumnList columns = project_columns(binder, &node, &values);
    node =
        make_filter(binder, node, plan_column_expr(binder->plan, columns.items[--columns.count]));
    binder->plan->root = plan_node_new(binder->plan, PLAN_RESULT, node, NULL);
    binder->plan->root->outputs = columns;
}

Status target_change(Binder *binder, const Target *target, RequestedChanges changes)
{
    if (binder->catalog->previewed_key != NULL) {
        preview_key(binder, target, &changes);
        return STATUS_OK;
    }
    Arena *arena = binder->arena;
    ChangeNode *change = make_change(binder, target, &changes);
    const ExprList inserted_values = {changes.inserted,
                                      .count = changes.inserts ? target->columns.count : 0};
    const ColumnList inserted = project_columns(binder, &changes.node, &inserted_values);
    changes.inserted = column_exprs(binder, &inserted).items; /* a random value is drawn once */
    const NewRows rows = {changes.node, new_row(binder, target, &changes),
                          change->deletes ? expr_not(arena, changes.deletes)
                                          : expr_boolean(arena, true),
                          change->inserts ? NULL : &change->assigned};
    LoadNode *load;
    TRY(load_new_rows(binder, target->table, rows, &load));
    load->may_stay_loose = true;
    load->change = change;
    drop_kept_values(load, &changes, &inserted);
    if (changes.inserts)
        TRY(restrict_load_to_partition(binder, target->table, &target->tree->partition, load));
    return STATUS_OK;
}
