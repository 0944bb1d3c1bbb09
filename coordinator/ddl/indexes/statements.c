#include "coordinator/ddl/indexes/statements.h"

#include "coordinator/bind/catalog/view.h"
#include "coordinator/bind/load.h"
#include "coordinator/bind/scope.h"
#include "coordinator/ddl/constraints/links.h"
#include "coordinator/ddl/indexes/entries.h"
#include "coordinator/ddl/indexes/maintenance.h"
#include "coordinator/ddl/partitions/schemes.h"
#include "coordinator/ddl/tablespaces/statements.h"
#include "coordinator/px/declared_degree.h"
#include "coordinator/px/plan_nodes.h"
#include "coordinator/session/rewrite.h"
#include "partitioning/partitions/listing.h"
#include "storage/catalog/definition.h"

enum { MOST_INDEX_KEYS = 32 };

/* What happens to one index. */
typedef struct IndexChange {
    const Table *table;
    const char *old_name;   /* NULL for a new index */
    IndexDefinition *index; /* afterwards, or NULL; with id 0 if it starts again with no entries */
    bool keeps_definition;
    const Table *moved; /* the entries that a rebuild replaces, or NULL */
} IndexChange;

struct IndexStatement {
    LIST(IndexChange) changes;
};

static const Table *find_owner(const Binder *binder, const char *index_name)
{
    return binder->catalog->find_index_owner(binder->catalog->context, index_name);
}

static bool is_any_name(Binder *binder, const char *name)
{
    return is_name_taken(binder, name) || find_owner(binder, name) != NULL;
}

const char *index_invent_name(Binder *binder, const TableDefinition *definition,
                              const OrdinalList *columns, const char *suffix)
{
    const char *stem = definition->name;
    FOR_EACH (ordinal, columns)
        stem = arena_format(binder->arena, "%s_%s", stem, definition->columns.items[*ordinal].name);
    const char *name = arena_format(binder->arena, "%s_%s", stem, suffix);
    for (unsigned number = 1;
         is_any_name(binder, name) || definition_find_index(definition, name) != NULL ||
         definition_find_constraint(definition, name) != NULL;
         number++)
        name = arena_format(binder->arena, "%s_%s%u", stem, suffix, number);
    return name;
}

Status bind_index_columns(Binder *binder, const TableDefinition *definition,
                          const AstNameList *names, OrdinalList *out)
{
    if (names->count > MOST_INDEX_KEYS)
        return bind_error(binder, names->items[0].position, PROGRAM_LIMIT_EXCEEDED,
                          "an index has at most %d columns", MOST_INDEX_KEYS);
    return bind_column_names(binder, definition, names, out);
}

static Status bind_keys(Binder *binder, const Table *table, const AstIndex *tree, OrdinalList *out)
{
    AstNameList names = {0};
    FOR_EACH (key, &tree->keys)
        LIST_APPEND(binder->arena, &names, key->column);
    return bind_index_columns(binder, table->definition, &names, out);
}

static Status bind_index_partitioning(Binder *binder, const Table *table, const AstStatement *tree,
                                      IndexDefinition *index)
{
    index->is_local = tree->ddl.index.is_local;
    const PartitionScheme *scheme = table->definition->partitioning;
    if (index->is_local && scheme == NULL)
        return bind_error(binder, tree->ddl.index.table.position, WRONG_OBJECT_TYPE,
                          "a LOCAL index needs a partitioned table, and \"%s\" is not",
                          table->name);
    for (size_t key = 0; index->is_local && index->is_unique && key < scheme->keys.count; key++) {
        const uint32_t ordinal = scheme->keys.items[key].ordinal;
        if (ordinal_position(&index->columns, ordinal) == SIZE_MAX)
            return bind_error(binder, tree->ddl.index.table.position, INVALID_OBJECT_DEFINITION,
                              "a unique LOCAL index must have the partition key \"%s\"",
                              table->columns.items[ordinal].name);
    }
    const AstPartitioning *partitioning = &tree->ddl.partitioning;
    if (partitioning->method == AST_PARTITION_LIST || partitioning->interval != NULL)
        return bind_refuse(binder, partitioning->position, "an index by list or interval");
    TableDefinition entries = {
        .name = index->name,
        .columns = definition_index_columns(binder->arena, table->definition, index)};
    TRY(bind_partition_scheme(binder, partitioning, &entries));
    index->partitioning = entries.partitioning;
    return STATUS_OK;
}

/* The clause stays with the index, and gives this build its degree under any policy. */
static Status bind_degree(Binder *binder, const AstStatement *tree, IndexDefinition *index,
                          BoundStatement *out)
{
    if (tree->degree == NULL)
        return STATUS_OK;
    TRY(declared_degree_read(tree->degree, &index->degree, binder->err));
    out->operation_degree = index->degree;
    return STATUS_OK;
}

static Status plan_entries(Binder *binder, const Table *rows, const IndexDefinition *index,
                           BoundStatement *out)
{
    const BoundKind kind = out->kind;
    TRY(bind_index_entries(binder, &(EntrySource){rows, index}, out));
    out->kind = kind;
    return STATUS_OK;
}

static Status bind_create(Binder *binder, const AstStatement *tree, IndexChange *change,
                          BoundStatement *out)
{
    const AstName *name = &tree->name;
    out->is_skipped = name->text != NULL && tree->is_conditional && is_any_name(binder, name->text);
    if (out->is_skipped)
        return STATUS_OK;
    TRY(require_table(binder, &tree->ddl.index.table, out));
    if (name->text != NULL && find_owner(binder, name->text) != NULL)
        return bind_error(binder, name->position, DUPLICATE_TABLE, "index \"%s\" already exists",
                          name->text);
    if (name->text != NULL)
        TRY(refuse_taken_name(binder, name));
    const Table *table = change->table = out->table;
    IndexDefinition *index = change->index = ARENA_NEW(binder->arena, IndexDefinition);
    index->is_unique = tree->ddl.index.is_unique;
    TRY(bind_keys(binder, table, &tree->ddl.index, &index->columns));
    index->name = name->text != NULL
                      ? name->text
                      : index_invent_name(binder, table->definition, &index->columns, "idx");
    TRY(bind_index_partitioning(binder, table, tree, index));
    TRY(bind_degree(binder, tree, index, out));
    apply_attributes(&tree->ddl.attributes, &index->attributes);
    return plan_entries(binder, table, index, out);
}

/* Leaves change->table NULL for an index that is absent and may be. */
static Status find_index(Binder *binder, const AstName *name, bool may_be_absent,
                         IndexChange *change)
{
    *change = (IndexChange){.table = find_owner(binder, name->text), .old_name = name->text};
    if (change->table == NULL && is_name_taken(binder, name->text))
        return bind_error(binder, name->position, WRONG_OBJECT_TYPE, "\"%s\" is not an index",
                          name->text);
    if (change->table == NULL && !may_be_absent)
        return bind_error(binder, name->position, UNDEFINED_OBJECT, "index \"%s\" does not exist",
                          name->text);
    return STATUS_OK;
}

static Status find_partition_tag(Binder *binder, const Table *table, const IndexDefinition *index,
                                 const AstName *name, TagList *tags)
{
    Partition partition = {0};
    if (index->is_local)
        TRY(bind_partition_name(binder, table, name, &partition));
    const Partition *own = index->partitioning != NULL
                               ? partitions_find(&index->partitioning->partitions, name->text)
                               : NULL;
    if (!index->is_local && own == NULL)
        return bind_error(binder, name->position, UNDEFINED_OBJECT,
                          "index \"%s\" has no partition \"%s\"", index->name, name->text);
    LIST_APPEND(binder->arena, tags, own != NULL ? own->tag : partition.tag);
    return STATUS_OK;
}

/* Loose entries stay, so that a rebuild never clashes with their flush. */
static Status bind_rebuild(Binder *binder, const AstAlteration *tree, const Table *entries,
                           IndexChange *change, BoundStatement *out)
{
    IndexDefinition *index = change->index;
    TagList tags = {0};
    if (tree->names.count > 0)
        TRY(find_partition_tag(binder, change->table, index, tree->names.items, &tags));
    if (index->is_unusable) {
        index->id = 0;
        index->is_unusable = change->keeps_definition = false;
        return plan_entries(binder, change->table, index, out);
    }
    ExtentList extents = {0};
    FOR_EACH (extent, &entries->extents)
        if (extent->file_id != LOOSE_FILE_ID &&
            (tags.count == 0 || extent->partition == tags.items[0]))
            LIST_APPEND(binder->arena, &extents, *extent);
    change->moved = table_restrict_to_extents(binder->arena, entries, extents);
    TRY(plan_entries(binder, change->moved, index, out));
    PlanNode *scan = binder->plan->root;
    while (scan->kind != PLAN_SCAN)
        scan = scan->inputs.items[0];
    if (tags.count > 0)
        scan->scan.partitions = (ScanPartitions){
            .scheme = index->is_local ? table_partitioning(change->table) : index->partitioning,
            .table_extents = index->is_local ? change->table->extents : extents,
            .named_tags = tags};
    return STATUS_OK;
}

static Status bind_alter(Binder *binder, const AstStatement *tree, IndexChange *change,
                         BoundStatement *out)
{
    TRY(find_index(binder, &tree->name, tree->is_conditional, change));
    out->is_skipped = change->table == NULL;
    if (out->is_skipped)
        return STATUS_OK;
    const TableDefinition *definition = change->table->definition;
    const IndexDefinition *old = definition_find_index(definition, change->old_name);
    IndexDefinition *index = change->index = arena_copy(binder->arena, old, sizeof *old);
    TRY(bind_degree(binder, tree, index, out));
    const AstAlteration *alteration = tree->ddl.alterations.items;
    const AstAttributes *clauses = &tree->ddl.attributes;
    if (clauses->tablespace.text != NULL &&
        (alteration->kind != AST_ALTER_REBUILD || alteration->names.count > 0))
        return bind_refuse(binder, clauses->tablespace.position,
                           "TABLESPACE without a REBUILD of the whole index");
    if (alteration->names.count == 0)
        apply_attributes(clauses, &index->attributes);
    if (alteration->kind == AST_ALTER_REBUILD) {
        change->keeps_definition = index->degree == old->degree && !has_attributes(clauses);
        return bind_rebuild(binder, alteration,
                            change->table->indexes.items[old - definition->indexes.items], change,
                            out);
    }
    if (alteration->kind == AST_ALTER_RENAME)
        index->name = alteration->new_name.text;
    if (alteration->kind == AST_ALTER_UNUSABLE) {
        if (alteration->names.count > 0)
            return bind_refuse(binder, alteration->position, "making one partition UNUSABLE");
        index->id = 0;
        index->is_unusable = true;
    }
    return STATUS_OK;
}

static Status refuse_key_index(Binder *binder, const Table *table, const AstName *name)
{
    const ConstraintDefinition *key = definition_find_constraint(table->definition, name->text);
    if (key == NULL || !constraint_is_key(key))
        return STATUS_OK;
    error_fill(binder->err, name->position, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
               "index \"%s\" enforces a constraint of table \"%s\"", name->text, table->name);
    return error_hint(binder->err, "Use ALTER TABLE ... DROP CONSTRAINT.");
}

Status bind_index_statement(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    IndexStatement *statement = ARENA_NEW(binder->arena, IndexStatement);
    out->index_statement = statement;
    IndexChange change = {0};
    if (tree->kind == AST_STATEMENT_DROP_INDEX) {
        out->kind = BOUND_DROP_INDEX;
        out->cascades = tree->ddl.cascades;
        FOR_EACH (name, &tree->ddl.names) {
            TRY(find_index(binder, name, tree->is_conditional, &change));
            if (change.table == NULL)
                continue;
            TRY(refuse_key_index(binder, change.table, name));
            LIST_APPEND(binder->arena, &statement->changes, change);
        }
        return STATUS_OK;
    }
    const bool creates = tree->kind == AST_STATEMENT_CREATE_INDEX;
    out->kind = creates ? BOUND_CREATE_INDEX : BOUND_ALTER_INDEX;
    TRY((creates ? bind_create : bind_alter)(binder, tree, &change, out));
    LIST_APPEND(binder->arena, &statement->changes, change);
    return STATUS_OK;
}

static Status write_entries(Command *command, const IndexChange *change, TableEdit *edit,
                            Error *err)
{
    Transaction *transaction = command->session->transaction;
    *edit = (TableEdit){.kind = EDIT_EXCLUSIVE};
    if (change->moved != NULL) {
        const bool commutes =
            change->keeps_definition && transaction_claim(transaction, change->table->id);
        *edit = rewrite_edit(change->moved, commutes ? EDIT_MOVE : EDIT_EXCLUSIVE);
    }
    const PlanNodeList nodes = plan_nodes(command->bound.plan);
    FOR_EACH (node, &nodes)
        if ((*node)->kind == PLAN_LOAD)
            (*node)->load.index_id = change->index->id;
    return command_load(command, &edit->reports, err);
}

Status run_index_statement(Command *command, Error *err)
{
    Session *session = command->session;
    FOR_EACH (change, &command->bound.index_statement->changes) {
        const char *table_name = change->table->name;
        const bool builds = change->index != NULL && command->bound.plan != NULL;
        if (change->index != NULL && change->index->id == 0)
            change->index->id = transaction_new_id(session->transaction);
        TableEdit edit;
        if (builds)
            TRY(write_entries(command, change, &edit, err));
        if (!change->keeps_definition)
            TRY(index_define(session, command->arena, table_name, change->old_name, change->index,
                             err));
        if (change->index == NULL)
            TRY(links_require_keys(session->transaction, command->arena, change->table->id,
                                   command->bound.cascades, err));
        if (builds)
            TRY(transaction_edit(session->transaction, command->arena, table_name, &edit,
                                 &command->row_count, err));
    }
    return STATUS_OK;
}
