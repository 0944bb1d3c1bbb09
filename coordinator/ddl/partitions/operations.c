#include "coordinator/ddl/partitions/operations.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/rewrite.h"
#include "coordinator/ddl/partitions/changes.h"
#include "coordinator/ddl/partitions/dependents.h"
#include "coordinator/ddl/partitions/exchange.h"
#include "coordinator/ddl/tablespaces/statements.h"
#include "coordinator/px/declared_degree.h"
#include "coordinator/session/rewrite.h"
#include "partitioning/partitions/listing.h"

struct PartitionOperation {
    const AstAlteration *tree;
    PartitionChange change;
    SegmentAttributes attributes; /* the table's, afterwards */
    const Table *rows;            /* that it acts on */
};

bool is_partition_operation(const AstStatement *tree)
{
    return tree->kind == AST_STATEMENT_ALTER_TABLE &&
           is_partition_alteration(tree->ddl.alterations.items[0].kind);
}

static Status bind_move(Binder *binder, const PartitionOperation *operation, const Table *table,
                        BoundStatement *out)
{
    BoundStatement rewrite = {.plan = out->plan};
    TRY(bind_rewrite(binder, operation->rows, &rewrite));
    PlanNode *load = binder->plan->root->inputs.items[0];
    load->load.partitioning = operation->change.scheme;
    load->load.tablespace = operation->attributes.tablespace;
    PlanNode *scan = load;
    while (scan->kind != PLAN_SCAN)
        scan = scan->inputs.items[0];
    scan->scan.partitions.table_extents = table->extents;
    scan->scan.partitions.named_tags = operation->change.tags;
    return STATUS_OK;
}

Status bind_partition_operation(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_PARTITION_OPERATION;
    out->table_name = tree->name.text;
    out->is_skipped = tree->is_conditional && binder->catalog->find_table(binder->catalog->context,
                                                                          tree->name.text) == NULL;
    if (out->is_skipped)
        return STATUS_OK;
    TRY(require_table(binder, &tree->name, out));
    PartitionOperation *operation = ARENA_NEW(binder->arena, PartitionOperation);
    out->partition_operation = operation;
    operation->tree = &tree->ddl.alterations.items[0];
    if (operation->tree->invalidates_indexes)
        return bind_refuse(binder, operation->tree->position, "INVALIDATE INDEXES");
    const PartitionChange *change = &operation->change;
    TRY(bind_partition_change(binder, out->table, operation->tree, &tree->ddl.attributes,
                              &operation->change));
    operation->attributes = out->table->definition->attributes;
    if (operation->tree->kind == AST_ALTER_MOVE && operation->tree->names.count == 0)
        apply_attributes(&tree->ddl.attributes, &operation->attributes);
    operation->rows = table_restrict_to_extents(
        binder->arena, out->table,
        partition_extents(binder->arena, &out->table->extents, &change->tags));
    if (tree->degree != NULL)
        TRY(declared_degree_read(tree->degree, &out->operation_degree, binder->err));
    if (change->fate == ROWS_EXCHANGE)
        return bind_exchange(binder, out->table, operation->tree, change->tags.items[0]);
    if (change->fate == ROWS_MOVE && change->tags.count > 0)
        return bind_move(binder, operation, out->table, out);
    return STATUS_OK;
}

static Status edit_rows(Command *command, const PartitionOperation *operation, Error *err)
{
    Transaction *transaction = command->session->transaction;
    const Table *rows = operation->rows;
    TableEdit edit = {.kind = EDIT_EXCLUSIVE, .removed = rows->extents};
    if (operation->change.fate == ROWS_MOVE) {
        edit = rewrite_edit(rows, EDIT_EXCLUSIVE);
        TRY(command_load(command, &edit.reports, err));
    } else if (rows->definition->indexes.count > 0) {
        TRY(transaction_read_ids(transaction, command->arena, rows, &rows->extents, &edit.deleted,
                                 err));
    }
    return transaction_edit(transaction, command->arena, command->bound.table_name, &edit,
                            &command->row_count, err);
}

/* Even an unchanged scheme is staged, so that the operation conflicts with others' changes. */
static Status stage_scheme(Command *command, const PartitionScheme *scheme, Error *err)
{
    Transaction *transaction = command->session->transaction;
    const char *name = command->bound.table_name;
    TableDefinition definition = *transaction_find_definition(transaction, name);
    definition.partitioning = scheme;
    definition.attributes = command->bound.partition_operation->attributes;
    return transaction_redefine_table(transaction, name, &definition, NULL, err);
}

Status run_partition_operation(Command *command, Error *err)
{
    const PartitionOperation *operation = command->bound.partition_operation;
    const PartitionChange *change = &operation->change;
    const char *name = command->bound.table_name;
    if (change->fate == ROWS_EXCHANGE)
        TRY(exchange_rows(command, operation->tree->other_table.text, change->tags.items[0], err));
    else if (change->tags.count > 0)
        TRY(edit_rows(command, operation, err));
    TRY(stage_scheme(command, change->scheme, err));
    return update_dependents(command, name, operation->tree, change, err);
}
