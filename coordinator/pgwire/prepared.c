#include "coordinator/pgwire/prepared.h"

#include "common/memory.h"
#include "coordinator/pgwire/client_commands.h"
#include "coordinator/pgwire/values/pg_types.h"
#include "coordinator/sql/parser.h"

ResultColumns result_columns_copy(Arena *arena, ResultColumns columns)
{
    const char **names = ARENA_ARRAY(arena, const char *, columns.count);
    for (size_t column = 0; column < columns.count; column++)
        names[column] = arena_string(arena, columns.names[column], strlen(columns.names[column]));
    columns.names = names;
    columns.types = arena_copy(arena, columns.types, columns.count * sizeof(Type));
    if (columns.origins != NULL)
        columns.origins = arena_copy(arena, columns.origins, columns.count * sizeof(ColumnOrigin));
    return columns;
}

/* The link that points to the statement, or the list's last. */
static Prepared **find_link(Frontend *client, const char *name)
{
    Prepared **link = &client->statements;
    while (*link != NULL && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

Status prepared_find(Frontend *client, const char *name, Prepared **out, Error *err)
{
    *out = *find_link(client, name);
    if (*out == NULL)
        return error_set(err, SQLSTATE_UNDEFINED_STATEMENT,
                         "prepared statement \"%s\" does not exist", name);
    return STATUS_OK;
}

void prepared_release(Prepared *statement)
{
    if (--statement->references > 0)
        return;
    Arena arena = statement->arena;
    arena_destroy(&arena);
}

void prepared_close(Frontend *client, const char *name)
{
    Prepared **link = find_link(client, name);
    Prepared *statement = *link;
    if (statement == NULL)
        return;
    *link = statement->next;
    client->statement_count--;
    prepared_release(statement);
}

void prepared_close_all(Frontend *client)
{
    while (client->statements != NULL)
        prepared_close(client, client->statements->name);
}

static Status declare_types(Arena *arena, const ParseRequest *request, Arguments *out, Error *err)
{
    *out = (Arguments){.count = request->oid_count,
                       .types = ARENA_ZEROED(arena, Type, request->oid_count)};
    for (size_t index = 0; index < out->count; index++) {
        const uint32_t oid = request->oids[index];
        if (oid != OID_UNSPECIFIED && oid != OID_UNKNOWN &&
            !pg_type_to_type(oid, &out->types[index]))
            return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                             "the type of parameter $%zu, with OID %u, is not supported", index + 1,
                             oid);
    }
    return STATUS_OK;
}

static void keep_parameters(Prepared *statement, const ParseRequest *request, Arguments described)
{
    const size_t count = statement->parameter_count = described.count;
    statement->declared_types = ARENA_ZEROED(&statement->arena, Type, count);
    statement->oids = ARENA_ARRAY(&statement->arena, uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        const bool is_declared =
            index < request->oid_count &&
            pg_type_to_type(request->oids[index], &statement->declared_types[index]);
        statement->oids[index] =
            is_declared ? request->oids[index] : pg_type_oid(described.types[index]);
    }
}

static Status check_single_statement(Text sql, Error *err)
{
    ScriptSplitter splitter = {0};
    size_t statement_count = 0;
    for (size_t length = 1; length > 0; sql = text_after(sql, length)) {
        length = script_next_statement(&splitter, sql);
        ScriptSplitter probe = {0};
        const Text body = {sql.bytes, length > 0 ? length - 1 : sql.length};
        if (script_next_statement(&probe, body) > 0 || !script_is_blank(&probe, body))
            statement_count++;
    }
    if (statement_count > 1)
        return error_set(err, SQLSTATE_SYNTAX_ERROR,
                         "a prepared statement cannot hold several statements");
    return STATUS_OK;
}

static Status prepare(Frontend *client, Prepared *statement, const ParseRequest *request,
                      Error *err)
{
    AstStatement *tree;
    Arguments arguments;
    ResultColumns columns = {0};
    if (parse_statement(&statement->arena, statement->sql, &tree, err) != STATUS_OK) {
        TRY(check_single_statement(statement->sql, err));
        return STATUS_FAILED;
    }
    TRY(declare_types(&client->arena, request, &arguments, err));
    TRY(client_command_matches(tree)
            ? client_command_infer(client, tree, &arguments, err)
            : session_describe(client->session, &client->arena, tree, &arguments, &columns, err));
    TRY(data_rows_check(&(RowShape){.columns = columns}, columns, err));
    statement->tree = tree;
    statement->columns = result_columns_copy(&statement->arena, columns);
    keep_parameters(statement, request, arguments);
    return STATUS_OK;
}

static Status make_room(Frontend *client, const ParseRequest *request, Error *err)
{
    if (*request->name == '\0')
        prepared_close(client, "");
    else if (*find_link(client, request->name) != NULL)
        return error_set(err, SQLSTATE_DUPLICATE_STATEMENT,
                         "prepared statement \"%s\" already exists", request->name);
    else if (client->statement_count >= FRONTEND_MAX_STATEMENTS)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a connection may have at most %d prepared statements",
                         FRONTEND_MAX_STATEMENTS);
    return memory_admit(request->sql.length + strlen(request->name), err);
}

Status prepared_create(Frontend *client, const ParseRequest *request, Error *err)
{
    TRY(make_room(client, request, err));
    Arena arena = {0};
    Prepared *statement = ARENA_NEW(&arena, Prepared);
    statement->name = arena_string(&arena, request->name, strlen(request->name));
    statement->sql = text_copy(&arena, request->sql);
    statement->arena = arena;
    statement->references = 1;
    if (prepare(client, statement, request, err) != STATUS_OK) {
        prepared_release(statement);
        return STATUS_FAILED;
    }
    statement->next = client->statements;
    client->statements = statement;
    client->statement_count++;
    return STATUS_OK;
}
