/* CREATE SCHEMA, DROP SCHEMA and ALTER SESSION SET CURRENT_SCHEMA. */
#include "coordinator/bind/catalog/names.h"
#include "coordinator/session/bind_catalog.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/run.h"
#include "coordinator/session/transactions.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/qualified_names.h"
#include "storage/transactions/transaction.h"

enum { NAME, CONDITION, BEHAVIOR };

static bool is_stored(const ProcedureCall *call, const char *name)
{
    return transaction_find_entry(call->session->transaction, ENTRY_SCHEMA, name) != NULL;
}

static bool is_built_in(const char *name)
{
    return strcmp(name, PUBLIC_SCHEMA) == 0 || strcmp(name, TEMPORARY_SCHEMA) == 0 ||
           is_system_schema(name);
}

static Status run_create_schema(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, NAME, &name, err));
    if (is_stored(call, name) || is_built_in(name))
        return call->arguments[CONDITION] != NULL ? STATUS_OK
                                                  : error_set(err, SQLSTATE_DUPLICATE_SCHEMA,
                                                              "schema \"%s\" already exists", name);
    if (text_starts_with(text_of(name), text_of("pg_")))
        return error_set(err, SQLSTATE_RESERVED_NAME,
                         "schema names that start with pg_ are reserved");
    TRY(transactions_allow_write(call->session, err));
    transaction_put_entry(call->session->transaction, ENTRY_SCHEMA, name, "");
    return STATUS_OK;
}

static Status refuse_member(const char *stored, Error *err)
{
    error_fill(err, 0, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST, "the schema still holds \"%s\"",
               stored);
    return error_hint(err, "Say CASCADE to drop all that it holds.");
}

static Status drop_entries(ProcedureCall *call, const char *schema, EntryKind kind, bool cascades,
                           Error *err)
{
    NameList names = {0};
    transaction_list_entries(call->session->transaction, kind, call->arena, &names);
    FOR_EACH (name, &names) {
        if (!object_is_in(*name, schema))
            continue;
        if (!cascades)
            return refuse_member(*name, err);
        transaction_put_entry(call->session->transaction, kind, *name, NULL);
    }
    return STATUS_OK;
}

static Status drop_members(ProcedureCall *call, const char *schema, bool cascades, Error *err)
{
    TRY(drop_entries(call, schema, ENTRY_VIEW, cascades, err));
    TRY(drop_entries(call, schema, ENTRY_FUNCTION, cascades, err));
    TableList tables = {0};
    NameList names = {0};
    transaction_list_tables(call->session->transaction, call->arena, &tables);
    FOR_EACH (table, &tables)
        if (object_is_in((*table)->name, schema))
            LIST_APPEND(call->arena, &names, (*table)->name);
    if (names.count > 0 && !cascades)
        return refuse_member(names.items[0], err);
    return statement_run_on_tables(call->session, call->arena, AST_STATEMENT_DROP_TABLE, &names,
                                   err);
}

static Status run_drop_schema(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, NAME, &name, err));
    if (is_built_in(name))
        return error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE, "schema \"%s\" cannot be dropped",
                         name);
    if (!is_stored(call, name))
        return call->arguments[CONDITION] != NULL ? STATUS_OK : refuse_unknown_schema(name, 0, err);
    TRY(transactions_allow_write(call->session, err));
    TRY(drop_members(call, name, call->arguments[BEHAVIOR] != NULL, err));
    transaction_put_entry(call->session->transaction, ENTRY_SCHEMA, name, NULL);
    return STATUS_OK;
}

static Status run_set_schema(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, NAME, &name, err));
    const BindCatalog catalog = session_bind_catalog(call->session);
    const char *schema = find_schema(&catalog, name);
    if (schema == NULL)
        return refuse_unknown_schema(name, 0, err);
    return session_set(call->session, "search_path",
                       identifier_quote_if_needed(call->arena, schema), err);
}

static Status run_discard_temporary(ProcedureCall *call, Error *err)
{
    if (call->session->temporary == NULL)
        return STATUS_OK;
    return drop_members(call, TEMPORARY_SCHEMA, true, err);
}

static const Procedure rows[] = {
    {"create schema", "CREATE SCHEMA", run_create_schema, {"name", "if"}, .required_count = 1},
    {"discard temporary", "DISCARD TEMP", run_discard_temporary, .required_count = 0},
    {"drop schema", "DROP SCHEMA", run_drop_schema, {"name", "if", "cascade"}, .required_count = 1},
    {"set schema", "SET", run_set_schema, {"name"}, .required_count = 1},
};

const ProcedureFamily schema_procedures = {rows, COUNT_OF(rows)};
