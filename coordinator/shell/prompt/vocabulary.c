#include "coordinator/shell/prompt/vocabulary.h"

#include "common/object_name.h"
#include "coordinator/bind/functions/function_list.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/tokens.h"
#include "coordinator/views/relations.h"
#include "storage/transactions/transaction.h"

#include <glob.h>

/* The parser knows these as plain words, by their place. */
static const char *const unreserved_keywords[] = {
    "add",       "begin",     "bigint",    "boolean",   "cascade",    "column",     "commit",
    "current",   "date",      "decimal",   "disable",   "double",     "enable",     "following",
    "force",     "function",  "index",     "integer",   "key",        "matched",    "numeric",
    "preceding", "range",     "rebuild",   "recursive", "references", "rename",     "reset",
    "rollback",  "savepoint", "schema",    "smallint",  "system",     "tablespace", "temporary",
    "text",      "timestamp", "unbounded", "vacuum",    "varchar"};

/* A look at the catalog: in the session's transaction, or else in one of its own. */
typedef struct Look {
    RowWriter writer;
    CatalogScan scan;
    bool owns_transaction;
} Look;

static void look_begin(Look *look, Session *session, Arena *arena)
{
    *look = (Look){.writer.arena = arena,
                   .scan = {.session = session, .writer = &look->writer},
                   .owns_transaction = session->transaction == NULL};
    if (look->owns_transaction)
        session->transaction =
            transaction_begin_with(session->instance->database, &session->temporary);
}

static void look_end(const Look *look)
{
    Session *session = look->scan.session;
    csv_sources_end_statement(&session->csv_sources); /* a view's query may read files */
    if (!look->owns_transaction)
        return;
    transaction_rollback(session->transaction);
    session->transaction = NULL;
}

/* A copy, since the catalog's own may go with the snapshot. */
static void add_name(Arena *arena, NameList *names, const char *name)
{
    LIST_APPEND(arena, names, arena_format(arena, "%s", identifier_quote_if_needed(arena, name)));
}

NameList vocabulary_relations(Session *session, Arena *arena, const char *schema,
                              bool includes_system)
{
    Look look;
    look_begin(&look, session, arena);
    NameList names = {0};
    const CatalogRelationList relations = list_relations(&look.scan);
    FOR_EACH (relation, &relations) {
        const bool is_users = relation->table != NULL || relation->definition != NULL;
        if (schema != NULL ? strcmp(relation->schema.name, schema) != 0
                           : !relation->is_visible || !(is_users || includes_system))
            continue;
        if (is_users)
            add_name(arena, &names, relation->name);
        else
            LIST_APPEND(arena, &names, relation->name);
    }
    const CatalogSchemaList schemas = list_schemas(&look.scan);
    FOR_EACH (known, &schemas)
        if (schema == NULL && includes_system)
            LIST_APPEND(arena, &names,
                        arena_format(arena, "%s.", identifier_quote_if_needed(arena, known->name)));
    look_end(&look);
    return names;
}

/* `wanted` is NULL for all tables. */
static NameList list_columns(Session *session, Arena *arena, const NameList *wanted)
{
    Look look;
    look_begin(&look, session, arena);
    NameList names = {0};
    const CatalogRelationList relations = list_relations(&look.scan);
    FOR_EACH (relation, &relations) {
        if (wanted != NULL ? !names_have(wanted, relation->name) : relation->table == NULL)
            continue;
        const TableColumnList columns = relation_columns(&look.scan, relation);
        FOR_EACH (column, &columns)
            add_name(arena, &names, column->name);
    }
    look_end(&look);
    return names;
}

NameList vocabulary_columns(Session *session, Arena *arena, const NameList *relations)
{
    return list_columns(session, arena, relations);
}

NameList vocabulary_all_columns(Session *session, Arena *arena)
{
    return list_columns(session, arena, NULL);
}

NameList vocabulary_functions(Session *session, Arena *arena)
{
    NameList names = {0};
    const FunctionEntryList entries = list_built_in_functions(arena);
    FOR_EACH (entry, &entries)
        LIST_APPEND(arena, &names, entry->name);
    Look look;
    look_begin(&look, session, arena);
    NameList stored = {0};
    transaction_list_entries(session->transaction, ENTRY_FUNCTION, arena, &stored);
    FOR_EACH (name, &stored)
        add_name(arena, &names, object_own_name(*name));
    look_end(&look);
    return names;
}

NameList vocabulary_parameters(Arena *arena)
{
    NameList names = {0};
    for (size_t index = 0; index < parameter_count; index++)
        LIST_APPEND(arena, &names, parameters[index].name);
    return names;
}

NameList vocabulary_keywords(Arena *arena)
{
    NameList names = {0};
    for (size_t index = 0; token_keyword_at(index) != NULL; index++)
        LIST_APPEND(arena, &names, token_keyword_at(index));
    for (size_t index = 0; index < COUNT_OF(unreserved_keywords); index++)
        LIST_APPEND(arena, &names, unreserved_keywords[index]);
    return names;
}

NameList vocabulary_files(Arena *arena, const char *start)
{
    NameList paths = {0};
    glob_t found = {0};
    if (glob(arena_format(arena, "%s*", start), GLOB_MARK, NULL, &found) == 0)
        for (size_t index = 0; index < found.gl_pathc; index++)
            LIST_APPEND(arena, &paths, arena_format(arena, "%s", found.gl_pathv[index]));
    globfree(&found);
    return paths;
}
