#include "coordinator/session/run.h"

#include "common/clock.h"
#include "coordinator/admission/admission.h"
#include "coordinator/admission/caching.h"
#include "coordinator/bind/binder.h"
#include "coordinator/explain/explain.h"
#include "coordinator/monitor/xplan.h"
#include "coordinator/optimize/optimizer.h"
#include "coordinator/px/calibration.h"
#include "coordinator/px/declared_degree.h"
#include "coordinator/session/client_copy.h"
#include "coordinator/session/copy_out.h"
#include "coordinator/session/procedure.h"
#include "coordinator/session/transactions.h"
#include "coordinator/views/catalog_view.h"
#include "storage/transaction.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const plan_column_name = "plan_table_output";

/* A statement on its way through the session. */
typedef struct Command {
    Session *session;
    Arena *arena;
    const Request *request;
    BoundStatement bound;
    const ResultSink *sink; /* NULL while rows are only counted */
    AdmissionTicket ticket;
    ParallelReport parallel;
    RunStatistics statistics;
    TableChange change;
    CopyUpload upload;
    uint64_t row_count;
    uint64_t started_ns;
} Command;

typedef struct CommandKind {
    Status (*run)(Command *command, Error *err);
    const char *tag;
    const char *plan_title; /* the first line of its plan */
    bool counts_rows, writes;
} CommandKind;

static const Table *find_table(void *context, const char *name)
{
    const Session *session = context;
    return transaction_find_table(session->transaction, name);
}

static const char *find_view(void *context, const char *name)
{
    const Session *session = context;
    return transaction_find_entry(session->transaction, ENTRY_VIEW, name);
}

static Status expand_view(void *context, Arena *arena, const char *name, ViewRows *out, Error *err)
{
    return catalog_expand(context, false, arena, name, out, err);
}

static Status write_report(void *context, Arena *arena, const AstStatement *call, NameList *out,
                           Error *err)
{
    const Session *session = context;
    return xplan_report(session->monitor, arena, call, out, err);
}

BindCatalog session_bind_catalog(Session *session)
{
    return (BindCatalog){.context = session,
                         .zone = session_settings(session)->zone,
                         .find_table = find_table,
                         .expand_view = expand_view,
                         .find_view = find_view,
                         .write_report = write_report};
}

static BindCatalog catalog_of(const Command *command)
{
    BindCatalog catalog = session_bind_catalog(command->session);
    catalog.arguments = command->request->arguments;
    return catalog;
}

static Status bind(Command *command, Error *err)
{
    const BindCatalog catalog = catalog_of(command);
    return bind_statement(command->arena, &catalog, command->request->tree, &command->bound, err);
}

static ParallelRequest parallel_request(const Command *command)
{
    const Session *session = command->session;
    const BoundStatement *bound = &command->bound;
    const AdmissionScope *scope = &command->ticket.scope;
    const bool appends = bound->kind == BOUND_INSERT || bound->kind == BOUND_COPY_FROM;
    return (ParallelRequest){
        .hints = &bound->hints,
        .settings = &session->settings,
        .workers = scope->workers,
        .home_ranks = scope->home_ranks,
        .home_count = scope->home_count,
        .granted_dop = scope->granted_dop,
        .downgrade_reason = scope->downgrade_reason,
        .io = calibration_rates(session->transaction),
        .load_operation = bound->kind == BOUND_INSERT ? OPERATION_DML : OPERATION_DDL,
        .target_degree = appends ? bound->table->degree : command->change.degree};
}

/* Planning changes the bound plan in place, so each time starts from the syntax tree. */
static Status plan_statement(Command *command, Error *err)
{
    const Session *session = command->session;
    TRY(bind(command, err));
    if (command->request->tree->degree != NULL)
        TRY(declared_degree_read(command->request->tree->degree, &command->change.degree, err));
    Plan *plan = command->bound.plan;
    if (plan == NULL)
        return STATUS_OK;
    copy_upload_attach(&command->upload, command->arena, plan);
    optimize(plan,
             (OptimizerOptions){.skips_optional_rewrites = !session->settings.optimizer_rewrites,
                                .hints = command->bound.hints});
    const ParallelRequest request = parallel_request(command);
    command->parallel = parallelize(plan, &request);
    caching_prepare(plan, &session->settings);
    return STATUS_OK;
}

static ExplainRequest explain_request(const Command *command, const CommandKind *kind)
{
    return (ExplainRequest){.plan = command->bound.plan,
                            .parallel = &command->parallel,
                            .statement = kind->plan_title,
                            .creates_table = command->bound.kind == BOUND_CREATE_TABLE_AS};
}

static void report_plan(const Command *command, const CommandKind *kind)
{
    const ExplainRequest request = explain_request(command, kind);
    const Operation operation = request.creates_table ? OPERATION_DDL
                                : kind->writes        ? OPERATION_DML
                                                      : OPERATION_QUERY;
    monitor_report_plan(command->session->monitor, &request, operation);
}

/* Waits for servers, and leaves a plan that suits those granted. */
static Status admit(Command *command, const CommandKind *kind, Error *err)
{
    for (bool must_plan_again = command->bound.plan != NULL; must_plan_again;) {
        report_plan(command, kind);
        TRY(admission_admit(&command->ticket, command->bound.plan,
                            command->parallel.is_subject_to_queue, &must_plan_again, err));
        if (must_plan_again)
            TRY(plan_statement(command, err));
    }
    return STATUS_OK;
}

static Status dispatch(Command *command, ResultConsumer *consume, Error *err)
{
    Session *session = command->session;
    const RunRequest request = {command->bound.plan, consume, command, &session->cancellation,
                                session->monitor};
    TRY(cluster_run(session->instance->cluster, &request, command->arena, &command->statistics,
                    err));
    admission_end(&command->ticket);
    if (request.plan->set_count > 0) {
        arena_reset(&session->queue_arena);
        session->queues = (QueueStatisticsList){0};
        LIST_EXTEND(&session->queue_arena, &session->queues, &command->statistics.queues);
    }
    return STATUS_OK;
}

static Status take_rows(void *context, const Batch *batch, bool *is_done, Error *err)
{
    Command *command = context;
    *is_done = false;
    command->row_count += batch->row_count;
    const ResultSink *sink = command->sink;
    return sink != NULL ? sink->write(sink->context, batch, err) : STATUS_OK;
}

static ResultColumns result_columns(const Command *command)
{
    const Plan *plan = command->bound.plan;
    const ColumnList *outputs = &plan->root->outputs;
    Type *types = ARENA_ARRAY(command->arena, Type, outputs->count);
    for (size_t column = 0; column < outputs->count; column++)
        types[column] = plan_column_type(plan, outputs->items[column]);
    return (ResultColumns){.count = outputs->count,
                           .names = command->bound.column_names.items,
                           .types = types,
                           .origins = command->bound.origins};
}

static Status run_query(Command *command, Error *err)
{
    const ResultSink *sink = command->sink;
    if (sink == NULL)
        return dispatch(command, take_rows, err);
    TRY(sink->begin(sink->context, result_columns(command), err));
    TRY(dispatch(command, take_rows, err));
    return sink->end(sink->context, err);
}

static Status run_copy_to_client(Command *command, Error *err)
{
    CopyDownload download = {.channel = command->request->copy, .options = command->bound.csv};
    const ResultSink client = copy_download_sink(&download);
    command->sink = &client;
    const Status status = run_query(command, err);
    command->sink = NULL;
    copy_download_destroy(&download);
    return status;
}

static Status run_copy_to(Command *command, Error *err)
{
    if (command->bound.path == NULL)
        return run_copy_to_client(command, err);
    CopyOut copy = {
        .arena = command->arena, .path = command->bound.path, .options = command->bound.csv};
    const ResultSink file = copy_out_sink(&copy);
    command->sink = &file;
    const Status status = run_query(command, err);
    command->sink = NULL;
    copy_out_destroy(&copy);
    return status;
}

static ChangeKind change_kind(const BoundStatement *bound)
{
    if (bound->kind == BOUND_DROP_TABLE)
        return CHANGE_DROP;
    if (bound->kind == BOUND_INSERT || bound->kind == BOUND_COPY_FROM)
        return CHANGE_APPEND;
    return bound->table != NULL ? CHANGE_REPLACE : CHANGE_CREATE;
}

static Status stage_change(Command *command, Error *err)
{
    const Session *session = command->session;
    command->change.kind = change_kind(&command->bound);
    command->change.table_name = command->bound.table_name;
    command->change.columns = command->bound.columns;
    return transaction_change(session->transaction, command->arena, &command->change,
                              &command->row_count, err);
}

static Status stage_view(Command *command, Error *err)
{
    (void)err;
    transaction_put_entry(command->session->transaction, ENTRY_VIEW, command->bound.table_name,
                          command->bound.view_definition);
    return STATUS_OK;
}

static Status take_files(void *context, const Batch *batch, bool *is_done, Error *err)
{
    (void)err;
    Command *command = context;
    *is_done = false;
    for (size_t row = 0; row < batch->row_count; row++)
        LIST_APPEND(command->arena, &command->change.files,
                    text_copy(command->arena, vector_value(&batch->columns[0], row).text));
    return STATUS_OK;
}

static Status run_load(Command *command, Error *err)
{
    Database *database = command->session->instance->database;
    const FileRange files = database_reserve_files(database, command->parallel.degree.dop);
    PlanNode *load = command->bound.plan->root;
    while (load->kind != PLAN_LOAD)
        load = load->inputs.items[0];
    load->load.first_file_id = files.first;
    if (dispatch(command, take_files, err) == STATUS_OK && stage_change(command, err) == STATUS_OK)
        return STATUS_OK;
    database_discard_files(database, files);
    return STATUS_FAILED;
}

static const CommandKind command_kinds[] = {
    [BOUND_EMPTY] = {NULL, ""},
    [BOUND_QUERY] = {run_query, "SELECT", "SELECT STATEMENT", .counts_rows = true},
    [BOUND_CREATE_TABLE] = {stage_change, "CREATE TABLE", .writes = true},
    [BOUND_CREATE_TABLE_AS] = {run_load, "SELECT", "CREATE TABLE STATEMENT", .counts_rows = true,
                               .writes = true},
    [BOUND_DROP_TABLE] = {stage_change, "DROP TABLE", .writes = true},
    [BOUND_CREATE_VIEW] = {stage_view, "CREATE VIEW", .writes = true},
    [BOUND_DROP_VIEW] = {stage_view, "DROP VIEW", .writes = true},
    [BOUND_INSERT] = {run_load, "INSERT 0", "INSERT STATEMENT", .counts_rows = true,
                      .writes = true},
    [BOUND_COPY_FROM] = {run_load, "COPY", "COPY STATEMENT", .counts_rows = true, .writes = true},
    [BOUND_COPY_TO] = {run_copy_to, "COPY", "COPY STATEMENT", .counts_rows = true},
};

static Status run_explain(Command *command, const CommandKind *kind, Error *err)
{
    const ResultSink *sink = command->sink;
    const uint64_t planned_ns = clock_now_ns();
    ExplainRequest request = explain_request(command, kind);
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
    TRY(bind(command, err));
    TRY(transactions_allow_write(command->session, err));
    return copy_upload_receive(command->session, command->arena, request->copy, &command->bound,
                               &command->upload, err);
}

static Status execute(Command *command, CommandTag *tag, Error *err)
{
    TRY(receive_upload(command, err));
    TRY(plan_statement(command, err));
    const BoundStatement *bound = &command->bound;
    const bool skips_creation = bound->is_skipped && bound->kind == BOUND_CREATE_TABLE_AS;
    const CommandKind *kind = &command_kinds[skips_creation ? BOUND_CREATE_TABLE : bound->kind];
    const bool runs = bound->explain == EXPLAIN_NONE || bound->explain == EXPLAIN_ANALYZE;
    if (kind->writes && runs)
        TRY(transactions_allow_write(command->session, err));
    if (runs && !bound->is_skipped)
        TRY(admit(command, kind, err));
    if (bound->explain != EXPLAIN_NONE && !bound->is_skipped) {
        *tag = (CommandTag){"EXPLAIN"};
        return run_explain(command, kind, err);
    }
    if (kind->run != NULL && !bound->is_skipped)
        TRY(kind->run(command, err));
    if (kind->counts_rows)
        (void)snprintf(tag->text, sizeof tag->text, "%s %" PRIu64, kind->tag, command->row_count);
    else
        (void)snprintf(tag->text, sizeof tag->text, "%s", kind->tag);
    return STATUS_OK;
}

Status statement_run(Session *session, Arena *arena, const Request *request, CommandTag *tag,
                     Error *err)
{
    Command command = {.session = session,
                       .arena = arena,
                       .request = request,
                       .sink = request->sink,
                       .started_ns = clock_now_ns()};
    admission_begin(session, arena, &command.ticket);
    const Status status = execute(&command, tag, err);
    admission_end(&command.ticket);
    monitor_report_rows(session->monitor, command.row_count);
    copy_upload_discard(&command.upload, session->instance->database);
    return status;
}

Status statement_describe(Session *session, Arena *arena, const AstStatement *tree,
                          Arguments *arguments, ResultColumns *columns, Error *err)
{
    static const Type text_type = {.id = TYPE_TEXT};
    const Request request = {.tree = tree, .arguments = *arguments};
    Command command = {.session = session, .arena = arena, .request = &request};
    const BindCatalog catalog = catalog_of(&command);
    TRY(describe_statement(arena, &catalog, tree, arguments, &command.bound, err));
    if (command.bound.explain == EXPLAIN_STORE)
        return STATUS_OK;
    if (command.bound.explain != EXPLAIN_NONE)
        *columns = (ResultColumns){1, &plan_column_name, &text_type, .is_report = true};
    else if (command.bound.kind == BOUND_QUERY)
        *columns = result_columns(&command);
    return STATUS_OK;
}
