#include "coordinator/session/run.h"

#include "common/clock.h"
#include "common/descriptors.h"
#include "common/object_name.h"
#include "common/types/format.h"
#include "coordinator/ddl/alter/statement.h"
#include "coordinator/ddl/constraints/links.h"
#include "coordinator/ddl/drop_view.h"
#include "coordinator/ddl/indexes/statements.h"
#include "coordinator/ddl/partitions/operations.h"
#include "coordinator/ddl/tablespaces/statements.h"
#include "coordinator/dml/returning.h"
#include "coordinator/dml/run.h"
#include "coordinator/monitor/xplan.h"
#include "coordinator/report/advice.h"
#include "coordinator/session/command.h"
#include "coordinator/session/constant_insert.h"
#include "coordinator/session/copy/copy_out.h"
#include "coordinator/session/copy/csv_guesses.h"
#include "coordinator/session/copy/csv_outcome.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/rerun.h"
#include "coordinator/session/temporary.h"
#include "coordinator/session/transactions.h"
#include "coordinator/session/upkeep.h"

static const char *const plan_column_name = "plan_table_output";

typedef struct CommandKind {
    Status (*run)(Command *command, Error *err);
    const char *tag;
    const char *plan_title; /* the first line of its plan */
    bool counts_rows, writes;
} CommandKind;

static Status run_copy_to_client(Command *command, Error *err)
{
    CopyDownload download = {.channel = command->request->copy,
                             .options = command->bound.csv,
                             .cpu_count = session_settings(command->session)->cpu_count};
    const ResultSink client = copy_download_sink(&download);
    command->sink = &client;
    const Status status = command_query(command, err);
    command->sink = NULL;
    copy_download_destroy(&download);
    return status;
}

static Status run_copy_to(Command *command, Error *err)
{
    return (command->bound.path == NULL ? run_copy_to_client : run_export)(command, err);
}

static Status drop_tables(Command *command, Error *err)
{
    return links_drop_tables(command->session->transaction, command->arena,
                             &command->bound.table_names, command->bound.cascades, err);
}

static Status create_table(Command *command, Error *err)
{
    Transaction *transaction = command->session->transaction;
    BoundStatement *bound = &command->bound;
    if (bound->table != NULL)
        TRY(links_drop_tables(transaction, command->arena, &(NameList){&bound->table_name, 1, 1},
                              false, err));
    TRY(links_define_table(transaction, command->arena, NULL, &bound->definition, NULL,
                           bound->degree, err));
    temporary_note_creation(command->session, command->arena, bound->table_name, bound->on_commit);
    return STATUS_OK;
}

static Status stage_view(Command *command, Error *err)
{
    const char *name = command->bound.table_name;
    if (transaction_find_index_owner(command->session->transaction, name) != NULL)
        return error_set(err, SQLSTATE_DUPLICATE_TABLE, "index \"%s\" already exists", name);
    transaction_put_entry(command->session->transaction, ENTRY_VIEW, command->bound.table_name,
                          command->bound.view_definition);
    return STATUS_OK;
}

static Status drop_view(Command *command, Error *err)
{
    if (!command->bound.cascades)
        return stage_view(command, err);
    drop_view_and_readers(command);
    return STATUS_OK;
}

static Status run_load(Command *command, Error *err)
{
    TableEdit edit = {.kind = EDIT_CHANGE};
    TRY(command_load(command, &edit.reports, err));
    if (command->bound.kind == BOUND_CREATE_TABLE_AS)
        TRY(create_table(command, err));
    return command_edit(command, &edit, err);
}

static const CommandKind command_kinds[] = {
    [BOUND_EMPTY] = {NULL, ""},
    [BOUND_QUERY] = {command_query, "SELECT", "SELECT STATEMENT", .counts_rows = true},
    [BOUND_CREATE_TABLE] = {create_table, "CREATE TABLE", .writes = true},
    [BOUND_CREATE_TABLE_AS] = {run_load, "SELECT", "CREATE TABLE STATEMENT", .counts_rows = true,
                               .writes = true},
    [BOUND_DROP_TABLE] = {drop_tables, "DROP TABLE", .writes = true},
    [BOUND_CREATE_VIEW] = {stage_view, "CREATE VIEW", .writes = true},
    [BOUND_DROP_VIEW] = {drop_view, "DROP VIEW", .writes = true},
    [BOUND_INSERT] = {run_load, "INSERT 0", "INSERT STATEMENT", .counts_rows = true,
                      .writes = true},
    [BOUND_UPDATE] = {run_change, "UPDATE", "UPDATE STATEMENT", .counts_rows = true,
                      .writes = true},
    [BOUND_DELETE] = {run_change, "DELETE", "DELETE STATEMENT", .counts_rows = true,
                      .writes = true},
    [BOUND_MERGE] = {run_change, "MERGE", "MERGE STATEMENT", .counts_rows = true, .writes = true},
    [BOUND_UPSERT] = {run_change, "INSERT 0", "INSERT STATEMENT", .counts_rows = true,
                      .writes = true},
    [BOUND_TRUNCATE] = {run_truncate, "TRUNCATE TABLE", .writes = true},
    [BOUND_COPY_FROM] = {run_load, "COPY", "COPY STATEMENT", .counts_rows = true, .writes = true},
    [BOUND_ALTER_TABLE] = {run_table_alteration, "ALTER TABLE", .writes = true},
    [BOUND_PARTITION_OPERATION] = {run_partition_operation, "ALTER TABLE", "ALTER TABLE STATEMENT",
                                   .writes = true},
    [BOUND_CREATE_INDEX] = {run_index_statement, "CREATE INDEX", "CREATE INDEX STATEMENT",
                            .writes = true},
    [BOUND_ALTER_INDEX] = {run_index_statement, "ALTER INDEX", "ALTER INDEX STATEMENT",
                           .writes = true},
    [BOUND_DROP_INDEX] = {run_index_statement, "DROP INDEX", .writes = true},
    [BOUND_CREATE_TABLESPACE] = {run_create_tablespace, "CREATE TABLESPACE", .writes = true},
    [BOUND_DROP_TABLESPACE] = {run_drop_tablespace, "DROP TABLESPACE", .writes = true},
    [BOUND_ALTER_ATTRIBUTES] = {run_alter_attributes, "ALTER TABLE", .writes = true},
    [BOUND_COPY_TO] = {run_copy_to, "COPY", "COPY STATEMENT", .counts_rows = true},
};

static Status run_explain(Command *command, const CommandKind *kind, Error *err)
{
    const ResultSink *sink = command->sink;
    const uint64_t planned_ns = clock_now_ns();
    ExplainRequest request = command_explain_request(command, kind->plan_title);
    request.planning_ns = planned_ns - command->started_ns;
    if (command->bound.explain == EXPLAIN_STORE) {
        xplan_store(command->session->monitor, command->request->tree->statement_id, &request);
        return STATUS_OK;
    }
    if (command->bound.explain == EXPLAIN_ANALYZE) {
        command->bound.plan->options.is_timed = true;
        command->sink = NULL;
        TRY(kind->run(command, err));
        request.statistics = &command->statistics;
        request.execution_ns = clock_now_ns() - planned_ns;
        request.advice = advice_for_explain(command->session, &request);
    }
    const NameList lines = explain_plan(&request);
    return result_give_texts(sink, command->arena,
                             (ResultColumns){.names = &plan_column_name, .is_report = true}, &lines,
                             err);
}

/* The client is asked for its data only once the statement is known to be sound. */
static Status receive_upload(Command *command, Error *err)
{
    const Request *request = command->request;
    if (request->tree->kind != AST_STATEMENT_COPY_FROM || request->tree->text != NULL)
        return STATUS_OK;
    TRY(command->bind(command, err));
    TRY(transactions_allow_write(command->session, err));
    return copy_upload_receive(command->session, command->arena, request->copy, &command->bound,
                               &command->upload, err);
}

/* What has gone to a pipe or a device cannot be taken back. */
static bool writes_to_stream(const BoundStatement *bound)
{
    return bound->kind == BOUND_COPY_TO && bound->path != NULL && path_is_stream(bound->path);
}

static Status carry_out(Command *command, const CommandKind *kind, CsvGuesses *guesses, Error *err)
{
    const BoundStatement *bound = &command->bound;
    TRY(check_named_tablespaces(command, err));
    TableEdit edit = {.kind = EDIT_CHANGE};
    if (bound->kind == BOUND_INSERT && bound->explain == EXPLAIN_NONE &&
        constant_insert_rows(bound->plan, &edit.loose_rows))
        return command_edit(command, &edit, err);
    command_plan(command);
    if (bound->explain == EXPLAIN_NONE || bound->explain == EXPLAIN_ANALYZE) {
        const bool is_for_client = bound->kind == BOUND_COPY_TO && bound->path == NULL;
        TRY(csv_guesses_guard(guesses, command, is_for_client || writes_to_stream(bound), err));
        TRY(command_admit(command, kind->plan_title, err));
    }
    if (bound->explain != EXPLAIN_NONE)
        return run_explain(command, kind, err);
    return kind->run != NULL ? kind->run(command, err) : STATUS_OK;
}

/* Without printf, which would be a thirtieth of a single-row INSERT. */
static void write_tag(const CommandKind *kind, uint64_t row_count, CommandTag *tag)
{
    char *end = stpcpy(tag->text, kind->tag);
    if (!kind->counts_rows)
        return;
    char space[FORMAT_MAX_BYTES];
    const Text count = format_value(type_of(TYPE_BIGINT), (Value){.exact = row_count}, space);
    *end++ = ' ';
    *(char *)mempcpy(end, count.bytes, count.length) = '\0';
}

static Status execute(Command *command, CsvGuesses *guesses, CommandTag *tag, Error *err)
{
    TRY(command->bind(command, err));
    const BoundStatement *bound = &command->bound;
    const bool skips_creation = bound->is_skipped && bound->kind == BOUND_CREATE_TABLE_AS;
    const CommandKind *kind = &command_kinds[skips_creation ? BOUND_CREATE_TABLE : bound->kind];
    if (kind->writes && (bound->explain == EXPLAIN_NONE || bound->explain == EXPLAIN_ANALYZE))
        TRY(transactions_allow_write(command->session, err));
    const size_t savepoint = transaction_savepoint(command->session->transaction);
    if (!bound->is_skipped)
        TRY(carry_out(command, kind, guesses, err));
    if (kind->writes && bound->table_name != NULL)
        upkeep_note_change(command->session, bound->table_name);
    if (command->request->tree->dml.returning != NULL && bound->explain == EXPLAIN_NONE)
        TRY(run_returning(command, savepoint, err));
    if (bound->explain != EXPLAIN_NONE && !bound->is_skipped)
        *tag = (CommandTag){.text = "EXPLAIN"};
    else
        write_tag(kind, command->row_count, tag);
    return STATUS_OK;
}

/* Fails, with *err as it was, unless the statement should be bound and run again. */
static Status prepare_next_attempt(Command *command, Rerun *rerun, bool needs_survey, Error *err)
{
    Session *session = command->session;
    const bool has_written = writes_to_stream(&command->bound) && command->has_dispatched;
    const bool doubts_guesses =
        !rerun->has_given_rows && csv_guesses_may_be_at_fault(session, needs_survey, err);
    if (has_written || !(doubts_guesses || rerun_is_due(rerun, err)))
        return STATUS_FAILED;
    command_restart(command);
    rerun_undo(rerun);
    if (!doubts_guesses)
        return STATUS_OK;
    const Error failure = *err;
    bool has_changed;
    if (csv_guesses_settle(session, command->arena, &has_changed, err) != STATUS_OK)
        return rerun_is_due(rerun, err) ? STATUS_OK : STATUS_FAILED;
    *err = failure;
    return has_changed || needs_survey ? STATUS_OK : STATUS_FAILED;
}

static Status execute_until_settled(Command *command, Rerun *rerun, CommandTag *tag, Error *err)
{
    TRY(receive_upload(command, err));
    for (;;) {
        CsvGuesses guesses = {0};
        const Status status = execute(command, &guesses, tag, err);
        command->sink = command->request->sink;
        csv_guesses_destroy(&guesses);
        if (status == STATUS_OK)
            return STATUS_OK;
        TRY(prepare_next_attempt(command, rerun, guesses.needs_survey, err));
    }
}

/* Runs a statement that the session has made itself. */
static Status execute_own(Session *session, Arena *arena, const AstStatement *tree,
                          const char **table_name, Error *err)
{
    Command command;
    const Request request = {.sql = text_of(""), .tree = tree};
    command_begin(&command, session, arena, &request);
    const Status status = execute(&command, &(CsvGuesses){0}, &(CommandTag){.text = ""}, err);
    *table_name = command.bound.table_name;
    command_end(&command);
    return status;
}

static Status store_rejects(const Command *copy, Error *err)
{
    const char *name = csv_rejects_table(copy);
    if (name == NULL)
        return STATUS_OK;
    AstStatement *creation;
    TRY(csv_rejects_definition(copy->arena, name, &creation, err));
    TRY(execute_own(copy->session, copy->arena, creation, &name, err));
    return csv_store_rejects(copy, name, err);
}

Status statement_run(Session *session, Arena *arena, const Request *request, CommandTag *tag,
                     Error *err)
{
    Command command;
    Rerun rerun;
    rerun_begin(&rerun, session, arena, request);
    command_begin(&command, session, arena, &rerun.request);
    Status status = execute_until_settled(&command, &rerun, tag, err);
    if (status == STATUS_OK)
        status = store_rejects(&command, err);
    if (status == STATUS_OK && session->settings.client_min_messages == MESSAGES_NOTICE) {
        command_tag_add_notice(tag, space_notice(request->tree));
        csv_add_notices(&command, tag);
    }
    command_end(&command);
    monitor_report_rows(session->monitor, command.row_count);
    return status;
}

Status statement_run_on_tables(Session *session, Arena *arena, AstStatementKind kind,
                               const NameList *tables, Error *err)
{
    AstStatement tree = {.kind = kind, .ddl.cascades = kind == AST_STATEMENT_DROP_TABLE};
    FOR_EACH (table, tables)
        LIST_APPEND(arena, &tree.ddl.names,
                    (AstName){.text = *table, .schema = object_schema(arena, *table)});
    if (tree.ddl.names.count == 0)
        return STATUS_OK;
    tree.name = tree.ddl.names.items[0];
    return execute_own(session, arena, &tree, &(const char *){NULL}, err);
}

/* A client keeps the columns that it is told of, so they cannot rest on guesses. */
static Status bind_to_describe(Command *command, Arguments *arguments, Error *err)
{
    const AstStatement *tree = command->request->tree;
    const BindCatalog catalog = command_catalog(command);
    Session *session = command->session;
    Status status =
        describe_statement(command->arena, &catalog, tree, arguments, &command->bound, err);
    const bool must_settle = status == STATUS_OK
                                 ? command->bound.kind == BOUND_QUERY || arguments->count > 0
                                 : csv_guesses_may_be_at_fault(session, false, err);
    bool has_changed = false;
    Error failure;
    if (must_settle &&
        csv_guesses_settle(session, command->arena, &has_changed, &failure) != STATUS_OK) {
        *err = failure;
        status = STATUS_FAILED;
    } else if (has_changed) {
        status =
            describe_statement(command->arena, &catalog, tree, arguments, &command->bound, err);
    }
    csv_sources_end_statement(&session->csv_sources);
    return status;
}

Status statement_describe(Session *session, Arena *arena, const AstStatement *tree,
                          Arguments *arguments, ResultColumns *columns, Error *err)
{
    static const Type text_type = {.id = TYPE_TEXT};
    const Request request = {.tree = tree, .arguments = *arguments};
    Command command = {.session = session, .arena = arena, .request = &request};
    TRY(bind_to_describe(&command, arguments, err));
    if (tree->dml.returning != NULL && tree->explain == EXPLAIN_NONE)
        return statement_describe(session, arena, tree->dml.returning, arguments, columns, err);
    if (command.bound.explain == EXPLAIN_STORE)
        return STATUS_OK;
    if (command.bound.explain != EXPLAIN_NONE)
        *columns = (ResultColumns){1, &plan_column_name, &text_type, .is_report = true};
    else if (command.bound.kind == BOUND_QUERY)
        *columns = command_result_columns(&command);
    return STATUS_OK;
}
