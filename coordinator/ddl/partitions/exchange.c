#include "coordinator/ddl/partitions/exchange.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/session/rewrite.h"
#include "partitioning/partitions/listing.h"

static Status check_columns(Binder *binder, const Table *table, const Table *other,
                            int32_t position)
{
    if (other->columns.count != table->columns.count)
        return bind_error(binder, position, DATATYPE_MISMATCH,
                          "table \"%s\" has %zu columns, but \"%s\" has %zu", other->name,
                          other->columns.count, table->name, table->columns.count);
    for (size_t ordinal = 0; ordinal < table->columns.count; ordinal++) {
        const TableColumn *own = &table->columns.items[ordinal];
        const TableColumn *theirs = &other->columns.items[ordinal];
        if (!type_equal(own->type, theirs->type))
            return bind_error(binder, position, DATATYPE_MISMATCH,
                              "column \"%s\" of table \"%s\" is of type %s, but must be %s",
                              theirs->name, other->name, type_name(theirs->type).text,
                              type_name(own->type).text);
    }
    return STATUS_OK;
}

/* A load of the keys alone, which writes nothing. */
static void bind_validation(Binder *binder, const Table *table, const Table *other, uint32_t tag)
{
    PartitionScheme *scheme =
        arena_copy(binder->arena, table->definition->partitioning, sizeof(PartitionScheme));
    scheme->keys.items =
        arena_copy(binder->arena, scheme->keys.items, scheme->keys.count * sizeof(PartitionKey));
    const Relation rows = scan_table(binder, other, other->name);
    TableColumnList columns = {0};
    ExprList values = {0};
    FOR_EACH (key, &scheme->keys) {
        LIST_APPEND(binder->arena, &columns, other->columns.items[key->ordinal]);
        LIST_APPEND(binder->arena, &values,
                    plan_column_expr(binder->plan, rows.columns.items[key->ordinal].column));
        key->ordinal = (uint32_t)columns.count - 1;
    }
    LoadNode *load = make_load(binder, table->name, &columns, rows.node, &values);
    load->partitioning = scheme;
    load->only_partition = tag;
    load->only_validates = true;
}

Status bind_exchange(Binder *binder, const Table *table, const AstAlteration *tree, uint32_t tag)
{
    BoundStatement found = {0};
    TRY(require_table(binder, &tree->other_table, &found));
    const Table *other = found.table;
    if (other->definition->partitioning != NULL)
        return bind_error(binder, tree->other_table.position, WRONG_OBJECT_TYPE,
                          "table \"%s\" is partitioned, so it cannot be exchanged", other->name);
    TRY(check_columns(binder, table, other, tree->other_table.position));
    if (!tree->skips_validation)
        bind_validation(binder, table, other, tag);
    return STATUS_OK;
}

static ExtentList extents_tagged(Arena *arena, const Table *table, uint32_t tag)
{
    return partition_extents(arena, &table->extents, &(TagList){&tag, 1, 1});
}

/* Files can change tables only if they have every column, or the tables agree on what the missing
 * ones hold. Loose rows are written out too, since a table's summary covers only its files. */
static Status write_out(Command *command, const char *name, uint32_t tag, bool needs_all_columns,
                        Error *err)
{
    const Table *table = transaction_find_table(command->session->transaction, name);
    const ExtentList extents = extents_tagged(command->arena, table, tag);
    ExtentList unfit = {0};
    FOR_EACH (extent, &extents) {
        bool is_unfit = extent->file_id == LOOSE_FILE_ID;
        for (size_t column = 0; needs_all_columns && column < table->columns.count; column++)
            is_unfit =
                is_unfit || table->store.layouts.items[extent->layout].places[column] == NO_SOURCE;
        if (is_unfit)
            LIST_APPEND(command->arena, &unfit, *extent);
    }
    if (unfit.count == 0)
        return STATUS_OK;
    return rewrite_rows(command->session, command->arena,
                        table_restrict_to_extents(command->arena, table, unfit), EDIT_EXCLUSIVE,
                        err);
}

typedef struct Place {
    const char *table_name;
    uint32_t tag;
} Place;

/* The extents of `from` replace those of `to`. They stay where they were too. */
static Status take_extents(Command *command, Place from, Place to, Error *err)
{
    Transaction *transaction = command->session->transaction;
    Arena *arena = command->arena;
    const Table *taker = transaction_find_table(transaction, to.table_name);
    TableEdit edit = {.kind = EDIT_EXCLUSIVE,
                      .donor = transaction_find_table(transaction, from.table_name),
                      .removed = extents_tagged(arena, taker, to.tag)};
    edit.adopted = extents_tagged(arena, edit.donor, from.tag);
    edit.removes_all = edit.donor == taker;
    FOR_EACH (extent, &edit.adopted)
        extent->partition = to.tag;
    return transaction_edit(transaction, arena, to.table_name, &edit, &command->row_count, err);
}

Status exchange_rows(Command *command, const char *other_name, uint32_t tag, Error *err)
{
    Transaction *transaction = command->session->transaction;
    if (command->bound.plan != NULL)
        TRY(command_load(command, &(TextList){0}, err));
    const Place partition = {command->bound.table_name, tag};
    const Place other = {other_name, 0};
    const bool needs_all_columns =
        !text_equal(transaction_find_definition(transaction, partition.table_name)->missing_values,
                    transaction_find_definition(transaction, other_name)->missing_values);
    TRY(write_out(command, partition.table_name, partition.tag, needs_all_columns, err));
    TRY(write_out(command, other.table_name, other.tag, needs_all_columns, err));
    /* The other table keeps the partition's extents under its tag until its own have gone. */
    const Place aside = {other_name, tag};
    TRY(take_extents(command, partition, aside, err));
    TRY(take_extents(command, other, partition, err));
    return take_extents(command, aside, other, err);
}
