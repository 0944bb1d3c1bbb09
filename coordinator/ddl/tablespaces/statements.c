#include "coordinator/ddl/tablespaces/statements.h"

#include "common/file.h"
#include "coordinator/bind/load.h"
#include "coordinator/ddl/tablespaces/tablespace.h"
#include "coordinator/px/declared_degree.h"
#include "coordinator/session/run.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/parser.h"

enum { MOST_DIRECTORIES = 64 }; /* each server of a load has a file open in each */

bool is_space_statement(const AstStatement *tree)
{
    return tree->kind == AST_STATEMENT_CREATE_TABLESPACE ||
           tree->kind == AST_STATEMENT_DROP_TABLESPACE ||
           (tree->kind == AST_STATEMENT_ALTER_TABLE &&
            tree->ddl.alterations.items[0].kind == AST_ALTER_ATTRIBUTES);
}

static void apply_storage(const AstStorage *clause, StorageClause *storage)
{
    const uint64_t given[] = {clause->initial_bytes, clause->next_bytes, clause->min_extents,
                              clause->max_extents};
    uint64_t *const kept[] = {&storage->initial_bytes, &storage->next_bytes, &storage->min_extents,
                              &storage->max_extents};
    for (size_t index = 0; index < COUNT_OF(given); index++)
        if (given[index] != 0)
            *kept[index] = given[index];
}

void apply_attributes(const AstAttributes *clauses, SegmentAttributes *attributes)
{
    if (clauses->tablespace.text != NULL)
        attributes->tablespace = clauses->tablespace.text;
    if (clauses->logging != AST_LOGGING_ABSENT)
        attributes->says_nologging = clauses->logging == AST_NOLOGGING;
    apply_storage(&clauses->storage, &attributes->storage);
}

Status bind_space_statement(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    if (tree->kind != AST_STATEMENT_ALTER_TABLE) {
        out->kind = tree->kind == AST_STATEMENT_CREATE_TABLESPACE ? BOUND_CREATE_TABLESPACE
                                                                  : BOUND_DROP_TABLESPACE;
        return STATUS_OK;
    }
    out->kind = BOUND_ALTER_ATTRIBUTES;
    const AstName *tablespace = &tree->ddl.attributes.tablespace;
    if (tablespace->text != NULL)
        return bind_refuse(binder, tablespace->position, "TABLESPACE without MOVE");
    out->is_skipped = tree->is_conditional && binder->catalog->find_table(binder->catalog->context,
                                                                          tree->name.text) == NULL;
    if (out->is_skipped)
        return STATUS_OK;
    TRY(require_table(binder, &tree->name, out));
    out->definition = *out->table->definition;
    apply_attributes(&tree->ddl.attributes, &out->definition.attributes);
    out->degree = out->table->degree;
    return tree->degree != NULL ? declared_degree_read(tree->degree, &out->degree, binder->err)
                                : STATUS_OK;
}

Status run_alter_attributes(Command *command, Error *err)
{
    const BoundStatement *bound = &command->bound;
    Transaction *transaction = command->session->transaction;
    TRY(transaction_redefine_table(transaction, bound->table_name, &bound->definition, NULL, err));
    return transaction_set_degree(transaction, bound->table_name, bound->degree, err);
}

static Status check_name(Command *command, const AstName *name, Error *err)
{
    if (name->text == NULL || tablespace_exists(command->session->transaction, name->text))
        return STATUS_OK;
    return error_at(err, name->position, SQLSTATE_UNDEFINED_OBJECT,
                    "tablespace \"%s\" does not exist", name->text);
}

static Status check_partitions(Command *command, const AstPartitionList *partitions, Error *err)
{
    FOR_EACH (partition, partitions)
        TRY(check_name(command, &partition->attributes.tablespace, err));
    return STATUS_OK;
}

Status check_named_tablespaces(Command *command, Error *err)
{
    const AstDefinition *ddl = &command->request->tree->ddl;
    FOR_EACH (name, &ddl->partitioning.tablespaces)
        TRY(check_name(command, name, err));
    FOR_EACH (alteration, &ddl->alterations)
        TRY(check_partitions(command, &alteration->partitions, err));
    TRY(check_partitions(command, &ddl->partitioning.partitions, err));
    return check_name(command, &ddl->attributes.tablespace, err);
}

const char *space_notice(const AstStatement *tree)
{
    const AstDefinition *ddl = &tree->ddl;
    bool has_sizes =
        ddl->attributes.storage.position != 0 || ddl->tablespace.minimum_extent_bytes != 0;
    FOR_EACH (datafile, &ddl->tablespace.datafiles)
        has_sizes |= datafile->size_bytes != 0;
    if (ddl->attributes.logging == AST_NOLOGGING)
        return has_sizes ? "STORAGE neither reserves nor limits space, and NOLOGGING leaves every "
                           "commit durable"
                         : "NOLOGGING changes nothing: loads bypass the log anyway, and every "
                           "commit is durable";
    return has_sizes ? "SIZE, MINIMUM EXTENT and STORAGE neither reserve nor limit space" : NULL;
}

static Status add_directory(Arena *arena, const AstDatafile *datafile, Tablespace *tablespace,
                            Error *err)
{
    TablespaceDirectory directory = {.size_bytes = datafile->size_bytes,
                                     .extends = datafile->extends};
    TRY(directory_create(datafile->path, err));
    /* The dot fails for a file that is not a directory. */
    TRY(path_resolve(arena, arena_format(arena, "%s/.", datafile->path), &directory.path, err));
    FOR_EACH (earlier, &tablespace->directories)
        if (strcmp(earlier->path, directory.path) == 0)
            return error_at(err, datafile->position, SQLSTATE_DUPLICATE_OBJECT,
                            "directory \"%s\" is named twice", directory.path);
    LIST_APPEND(arena, &tablespace->directories, directory);
    return STATUS_OK;
}

Status run_create_tablespace(Command *command, Error *err)
{
    const AstStatement *tree = command->request->tree;
    const AstTablespace *clauses = &tree->ddl.tablespace;
    Transaction *transaction = command->session->transaction;
    if (tablespace_exists(transaction, tree->name.text))
        return tree->is_conditional ? STATUS_OK
                                    : error_at(err, tree->name.position, SQLSTATE_DUPLICATE_OBJECT,
                                               "tablespace \"%s\" already exists", tree->name.text);
    if (clauses->datafiles.count > MOST_DIRECTORIES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a tablespace has at most %d directories", MOST_DIRECTORIES);
    Tablespace tablespace = {.name = tree->name.text,
                             .minimum_extent_bytes = clauses->minimum_extent_bytes};
    apply_storage(&tree->ddl.attributes.storage, &tablespace.storage);
    FOR_EACH (datafile, &clauses->datafiles) {
        if (*datafile->path == '\0')
            return error_at(err, datafile->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                            "a directory's name cannot be empty");
        TRY(add_directory(command->arena, datafile, &tablespace, err));
    }
    tablespace_write(transaction, &tablespace);
    return STATUS_OK;
}

/* What lies in a tablespace, as lists of names for DROP. */
typedef struct Tenants {
    Command *command;
    const char *tablespace;
    Buffer tables, indexes;
} Tenants;

/* Sets *is_inside if all of the object is in the tablespace. One that is partly in it is an error.
 */
static Status add_tenant(const Tenants *tenants, const char *name, const char *own_tablespace,
                         const PartitionScheme *scheme, Buffer *names, bool *is_inside, Error *err)
{
    *is_inside = strcmp(tablespace_or(own_tablespace, NULL), tenants->tablespace) == 0;
    bool has_part = *is_inside;
    if (scheme != NULL) {
        *is_inside |= scheme->interval.width == 0;
        FOR_EACH (partition, &scheme->partitions) {
            const bool is_here = strcmp(tablespace_or(partition->tablespace, own_tablespace),
                                        tenants->tablespace) == 0;
            has_part |= is_here;
            *is_inside &= is_here;
        }
    }
    if (!has_part)
        return STATUS_OK;
    if (!*is_inside || !tenants->command->request->tree->ddl.cascades) {
        error_fill(err, 0, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                   "tablespace \"%s\" holds %s\"%s\"", tenants->tablespace,
                   *is_inside ? "" : "part of ", name);
        return error_hint(err, "Move or drop it first%s.",
                          *is_inside ? ", or add INCLUDING CONTENTS" : "");
    }
    buffer_format(names, "%s%s", names->length > 0 ? ", " : "",
                  identifier_quote_stored(tenants->command->arena, name));
    return STATUS_OK;
}

static Status list_tenants(Tenants *tenants, Error *err)
{
    TableList tables = {0};
    transaction_list_tables(tenants->command->session->transaction, tenants->command->arena,
                            &tables);
    FOR_EACH (table, &tables) {
        const TableDefinition *definition = (*table)->definition;
        bool is_inside;
        TRY(add_tenant(tenants, definition->name, definition->attributes.tablespace,
                       definition->partitioning, &tenants->tables, &is_inside, err));
        if (is_inside)
            continue;
        FOR_EACH (index, &definition->indexes)
            TRY(add_tenant(tenants, index->name, index->attributes.tablespace, index->partitioning,
                           &tenants->indexes, &is_inside, err));
    }
    return STATUS_OK;
}

/* As statements, so that constraints are guarded as in any other drop. */
static Status drop_all(Command *command, const char *kind, Buffer *names, Error *err)
{
    if (names->length == 0)
        return STATUS_OK;
    const Text sql =
        text_of(arena_format(command->arena, "DROP %s %s", kind, buffer_string(names)));
    AstStatement *tree;
    TRY(parse_statement(command->arena, sql, &tree, err));
    CommandTag tag;
    if (statement_run(command->session, command->arena, &(Request){.sql = sql, .tree = tree}, &tag,
                      err) == STATUS_OK)
        return STATUS_OK;
    err->position = 0;
    return STATUS_FAILED;
}

static Status drop_tenants(Tenants *tenants, Error *err)
{
    TRY(list_tenants(tenants, err));
    TRY(drop_all(tenants->command, "TABLE", &tenants->tables, err));
    return drop_all(tenants->command, "INDEX", &tenants->indexes, err);
}

Status run_drop_tablespace(Command *command, Error *err)
{
    const AstStatement *tree = command->request->tree;
    Transaction *transaction = command->session->transaction;
    const char *name = tree->name.text;
    if (tree->is_conditional && !tablespace_exists(transaction, name))
        return STATUS_OK;
    TRY(check_name(command, &tree->name, err));
    if (strcmp(name, DEFAULT_TABLESPACE) == 0)
        return error_set(err, SQLSTATE_OBJECT_IN_USE, "the default tablespace cannot be dropped");
    Tenants tenants = {.command = command, .tablespace = name};
    const Status status = drop_tenants(&tenants, err);
    buffer_destroy(&tenants.tables);
    buffer_destroy(&tenants.indexes);
    if (status == STATUS_OK)
        transaction_put_entry(transaction, ENTRY_TABLESPACE, name, NULL);
    return status;
}
