#include "coordinator/pgwire/client_commands.h"

#include "common/types/parse.h"
#include "coordinator/pgwire/portal.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "coordinator/sql/parser.h"

#include <inttypes.h>
#include <stdio.h>

typedef enum {
    COMMAND_CLOSE,
    COMMAND_CLOSE_ALL,
    COMMAND_DEALLOCATE,
    COMMAND_DEALLOCATE_ALL,
    COMMAND_DECLARE,
    COMMAND_DISCARD_ALL,
    COMMAND_FETCH,
    COMMAND_MOVE,
    COMMAND_REFUSED_OPTION,
    COMMAND_COUNT
} CommandId;

/* The places of arguments. */
enum { NAME = 0, COUNT = 1, QUERY = 1, HOLD = 2 };

/* The protocol takes these statements before a session sees them, so only a shell gets here. */
static Status refuse_without_client(ProcedureCall *call, Error *err)
{
    return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s needs a connection to pxq serve",
                     call->tag->text);
}

static Status refuse_option(ProcedureCall *call, Error *err)
{
    (void)error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "the cursor option \"%s\" is not supported", call->arguments[0]);
    return error_hint(err, "A cursor only moves forward. Ask for binary rows when binding FETCH.");
}

static const Procedure rows[] = {
    [COMMAND_CLOSE] = {"close", "CLOSE CURSOR", refuse_without_client, {"name"}, 1},
    [COMMAND_CLOSE_ALL] = {"close all", "CLOSE CURSOR ALL", refuse_without_client},
    [COMMAND_DEALLOCATE] = {"deallocate", "DEALLOCATE", refuse_without_client, {"name"}, 1},
    [COMMAND_DEALLOCATE_ALL] = {"deallocate all", "DEALLOCATE ALL", refuse_without_client},
    [COMMAND_DECLARE] =
        {"declare cursor", "DECLARE CURSOR", refuse_without_client, {"name", "query", "hold"}, 2},
    [COMMAND_DISCARD_ALL] = {"discard all", "DISCARD ALL", refuse_without_client},
    [COMMAND_FETCH] = {"fetch", "FETCH", refuse_without_client, {"name", "count"}, 1},
    [COMMAND_MOVE] = {"move", "MOVE", refuse_without_client, {"name", "count"}, 1},
    [COMMAND_REFUSED_OPTION] = {"cursor option", "", refuse_option, {"option", "name", "rest"}, 1},
};

const ProcedureFamily client_procedures = {rows, COUNT_OF(rows)};

static CommandId command_of(const AstStatement *tree)
{
    if (tree->kind != AST_STATEMENT_CALL)
        return COMMAND_COUNT;
    CommandId id = 0;
    while (id < COMMAND_COUNT && strcmp(rows[id].name, tree->name.text) != 0)
        id++;
    return id;
}

bool client_command_matches(const AstStatement *tree)
{
    return command_of(tree) < COMMAND_REFUSED_OPTION;
}

static Status resolve(const AstStatement *tree, ProcedureCall *call, Error *err)
{
    const Procedure *procedure;
    *call = (ProcedureCall){0};
    TRY(procedure_resolve(tree, &procedure, call, err));
    for (size_t place = 0; place < procedure->required_count; place++)
        TRY(procedure_argument(call, place, &call->arguments[place], err));
    return STATUS_OK;
}

/* What follows FOR in a DECLARE. */
typedef struct CursorQuery {
    Text sql;
    size_t offset; /* in the statement */
    AstStatement *tree;
    ResultColumns columns;
} CursorQuery;

static Status describe_query(Frontend *client, const AstStatement *declaration,
                             Arguments *arguments, CursorQuery *out, Error *err)
{
    const AstOption *query = &declaration->options.items[declaration->options.count - 1];
    *out = (CursorQuery){text_of(query->value), .offset = (size_t)query->name.position - 1};
    if (parse_statement(&client->arena, out->sql, &out->tree, err) != STATUS_OK)
        return error_shift(err, out->offset);
    if (out->tree->kind != AST_STATEMENT_QUERY || out->tree->explain != EXPLAIN_NONE)
        return error_at(err, query->name.position, SQLSTATE_SYNTAX_ERROR, "a cursor needs a query");
    if (session_describe(client->session, &client->arena, out->tree, arguments, &out->columns,
                         err) != STATUS_OK)
        return error_shift(err, out->offset);
    return STATUS_OK;
}

Status client_command_infer(Frontend *client, const AstStatement *tree, Arguments *arguments,
                            Error *err)
{
    ProcedureCall call;
    CursorQuery query;
    TRY(resolve(tree, &call, err));
    if (command_of(tree) != COMMAND_DECLARE)
        return STATUS_OK;
    return describe_query(client, tree, arguments, &query, err);
}

Status client_command_columns(Frontend *client, const AstStatement *tree, ResultColumns *columns,
                              Error *err)
{
    if (command_of(tree) != COMMAND_FETCH)
        return STATUS_OK;
    ProcedureCall call;
    Portal *cursor;
    TRY(resolve(tree, &call, err));
    TRY(portal_find(client, call.arguments[NAME], &cursor, err));
    *columns = cursor->shape.columns;
    return STATUS_OK;
}

static Status declare(Frontend *client, const Job *job, const ProcedureCall *call, Error *err)
{
    const bool is_holdable = call->arguments[HOLD] != NULL;
    if (session_transaction_state(client->session) == TRANSACTION_IDLE && !is_holdable &&
        !client->is_in_script)
        return error_set(err, SQLSTATE_NO_ACTIVE_TRANSACTION,
                         "a cursor needs BEGIN first, or WITH HOLD");
    /* Describing fills in the types that are missing, and running must not see them. */
    Arguments described = job->arguments;
    described.types = arena_copy(&client->arena, described.types, described.count * sizeof(Type));
    described.values = NULL;
    CursorQuery query;
    Portal *cursor;
    TRY(describe_query(client, job->tree, &described, &query, err));
    TRY(portal_create(client, call->arguments[NAME], NULL, &cursor, err));
    cursor->is_holdable = is_holdable;
    cursor->shape = (RowShape){result_columns_copy(&cursor->arena, query.columns),
                               .hides_modifiers = described.count > 0};
    const Job run = {.sql = query.sql, .tree = query.tree, .arguments = job->arguments};
    return portal_run_job(client, cursor, run, err) == STATUS_OK ? STATUS_OK
                                                                 : error_shift(err, query.offset);
}

static Status read_count(const char *text, uint64_t *out, Error *err)
{
    int64_t count = 1;
    *out = ALL_ROWS;
    if (text != NULL && strcmp(text, "all") == 0)
        return STATUS_OK;
    if (text != NULL && !parse_int64(text_of(text), &count))
        return error_set(err, SQLSTATE_SYNTAX_ERROR, "\"%s\" is not a count of rows", text);
    if (count <= 0)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "a cursor only moves forward, by at least one row");
    *out = (uint64_t)count;
    return STATUS_OK;
}

static Status fetch_rows(Frontend *client, const Job *job, CommandId id, const ProcedureCall *call,
                         Error *err)
{
    Portal *cursor;
    Fetch fetch = {0};
    TRY(read_count(call->arguments[COUNT], &fetch.limit, err));
    TRY(portal_find(client, call->arguments[NAME], &cursor, err));
    if (cursor->shape.columns.count == 0)
        return error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                         "portal \"%s\" has no result", cursor->name);
    const RowShape text = {cursor->shape.columns, NULL, cursor->shape.hides_modifiers};
    if (id == COMMAND_FETCH) {
        fetch.out = job->out;
        fetch.shape = job->shape != NULL ? job->shape : &text;
        TRY(data_rows_check_exact(fetch.shape, text.columns, err));
        if (job->shape == NULL)
            data_rows_describe(job->out->buffer, &text);
    }
    TRY(portal_fetch(client, cursor, &fetch, err));
    (void)snprintf(call->tag->text, sizeof call->tag->text, "%s %" PRIu64, rows[id].tag,
                   fetch.count);
    return STATUS_OK;
}

static Status discard_all(Frontend *client, Error *err)
{
    if (session_transaction_state(client->session) != TRANSACTION_IDLE)
        return error_set(err, SQLSTATE_ACTIVE_TRANSACTION,
                         "DISCARD ALL cannot run in a transaction");
    portals_close_all(client);
    prepared_close_all(client);
    Request request = {.sql = text_of("DISCARD TEMP"), .is_batched = true};
    TRY(session_execute(client->session, &request, &(CommandTag){.text = ""}, err));
    request.sql = text_of("RESET ALL");
    return session_execute(client->session, &request, &(CommandTag){.text = ""}, err);
}

Status client_command_run(Frontend *client, const Job *job, CommandTag *tag, Error *err)
{
    const CommandId id = command_of(job->tree);
    ProcedureCall call;
    Portal *cursor;
    Prepared *statement;
    TRY(resolve(job->tree, &call, err));
    TRY(transactions_enter(client->session, id == COMMAND_DISCARD_ALL, err));
    call.tag = tag;
    (void)snprintf(tag->text, sizeof tag->text, "%s", rows[id].tag);
    switch (id) {
    case COMMAND_CLOSE:
        TRY(portal_find(client, call.arguments[NAME], &cursor, err));
        portal_close(client, cursor->name);
        return STATUS_OK;
    case COMMAND_CLOSE_ALL:
        portals_close_all(client);
        return STATUS_OK;
    case COMMAND_DEALLOCATE:
        TRY(prepared_find(client, call.arguments[NAME], &statement, err));
        prepared_close(client, statement->name);
        return STATUS_OK;
    case COMMAND_DEALLOCATE_ALL:
        prepared_close_all(client);
        return STATUS_OK;
    case COMMAND_DECLARE:
        return declare(client, job, &call, err);
    case COMMAND_DISCARD_ALL:
        return discard_all(client, err);
    default:
        return fetch_rows(client, job, id, &call, err);
    }
}
