#include "coordinator/session/session.h"

#include "common/clock.h"
#include "common/memory.h"
#include "coordinator/bind/binder.h"
#include "coordinator/session/copy_out.h"
#include "coordinator/explain/explain.h"
#include "coordinator/optimize/optimizer.h"
#include "coordinator/sql/parser.h"
#include "coordinator/views/views.h"

#include <inttypes.h>

struct Session {
    Cluster *cluster;
    Database *database;
    Settings settings;
    Settings initial_settings; /* what SET ... DEFAULT restores */
    Cancellation cancellation;
    Arena queue_arena;
    QueueStatisticsList queues; /* of the last parallel statement */
};

/* A statement on its way through the session. */
typedef struct Command {
    Session *session;
    Arena arena;
    BoundStatement bound;
    const ResultSink *sink; /* NULL while rows are only counted */
    ParallelReport parallel;
    RunStatistics statistics;
    TableChange change;
    uint64_t row_count;
    uint64_t started_ns;
} Command;

typedef struct CommandKind {
    Status (*run)(Command *command, Error *err);
    const char *tag;
    bool counts_rows;
    const char *plan_title; /* the first line of its plan */
} CommandKind;

Session *session_create(Cluster *cluster, Database *database, const Settings *settings)
{
    Session *session = memory_allocate_zeroed(sizeof *session);
    session->cluster = cluster;
    session->database = database;
    session->settings = session->initial_settings = *settings;
    return session;
}

void session_destroy(Session *session)
{
    arena_destroy(&session->queue_arena);
    memory_free(session, sizeof *session);
}

void session_cancel(Session *session)
{
    cluster_cancel(session->cluster, &session->cancellation);
}

void session_resume(Session *session)
{
    atomic_store(&session->cancellation.is_requested, false);
}

static const Table *find_table(void *context, const char *name)
{
    const Session *session = context;
    return database_find_table(session->database, name);
}

static bool expand_view(void *context, Arena *arena, const char *name, ViewRows *out)
{
    const Session *session = context;
    const ViewSources sources = {cluster_workers(session->cluster), &session->settings,
                                 &session->queues};
    return view_expand(&sources, arena, name, out);
}

static Status dispatch(Command *command, ResultConsumer *consume, Error *err)
{
    Session *session = command->session;
    const RunRequest request = {command->bound.plan, consume, command, &session->cancellation};
    TRY(cluster_run(session->cluster, &request, &command->arena, &command->statistics, err));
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

static Status run_query(Command *command, Error *err)
{
    const ResultSink *sink = command->sink;
    if (sink == NULL)
        return dispatch(command, take_rows, err);
    const Plan *plan = command->bound.plan;
    const ColumnList *outputs = &plan->root->outputs;
    Type *types = ARENA_ARRAY(&command->arena, Type, outputs->count);
    for (size_t column = 0; column < outputs->count; column++)
        types[column] = plan_column_type(plan, outputs->items[column]);
    const ResultColumns columns = {
        .count = outputs->count, .names = command->bound.column_names.items, .types = types};
    TRY(sink->begin(sink->context, columns, err));
    TRY(dispatch(command, take_rows, err));
    return sink->end(sink->context, err);
}

static Status run_copy_to(Command *command, Error *err)
{
    CopyOut copy = {
        .arena = &command->arena, .path = command->bound.path, .options = command->bound.csv};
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

static Status commit(Command *command, Error *err)
{
    const Session *session = command->session;
    command->change.kind = change_kind(&command->bound);
    command->change.table_name = command->bound.table_name;
    command->change.columns = command->bound.columns;
    CommitResult result = {0};
    TRY(database_commit(session->database, &command->arena, &command->change, &result, err));
    if (result.freed_file_ids.count > 0)
        cluster_forget_files(session->cluster, result.freed_file_ids.items,
                             result.freed_file_ids.count);
    command->row_count = result.row_count;
    return STATUS_OK;
}

static Status take_files(void *context, const Batch *batch, bool *is_done, Error *err)
{
    (void)err;
    Command *command = context;
    *is_done = false;
    for (size_t row = 0; row < batch->row_count; row++)
        LIST_APPEND(&command->arena, &command->change.files,
                    text_copy(&command->arena, vector_value(&batch->columns[0], row).text));
    return STATUS_OK;
}

static Status run_load(Command *command, Error *err)
{
    Database *database = command->session->database;
    const FileRange files = database_reserve_files(database, command->parallel.degree.dop);
    PlanNode *load = command->bound.plan->root;
    while (load->kind != PLAN_LOAD)
        load = load->inputs.items[0];
    load->load.first_file_id = files.first;
    if (dispatch(command, take_files, err) == STATUS_OK && commit(command, err) == STATUS_OK)
        return STATUS_OK;
    database_discard_files(database, files);
    return STATUS_FAILED;
}

/* A result of one text column. */
static Status give_texts(Command *command, const ResultSink *sink, ResultColumns columns,
                         const NameList *texts, Error *err)
{
    const Type type = type_of(TYPE_TEXT);
    columns.count = 1;
    columns.types = &type;
    TRY(sink->begin(sink->context, columns, err));
    FOR_EACH (line, texts) {
        const Value value = {.text = text_copy(&command->arena, text_of(*line))};
        Vector vector = vector_from_values(&command->arena, CLASS_TEXT, &value, 1);
        const Batch batch = {.columns = &vector, .column_count = 1, .row_count = 1};
        TRY(sink->write(sink->context, &batch, err));
    }
    return sink->end(sink->context, err);
}

static Status run_show(Command *command, Error *err)
{
    const Parameter *parameter = NULL;
    TRY(parameter_find(command->bound.parameter_name, &parameter, err));
    const char *value = parameter_show(parameter, &command->session->settings, &command->arena);
    return give_texts(command, command->sink, (ResultColumns){.names = &parameter->name},
                      &(NameList){.items = &value, .count = 1}, err);
}

static Status run_set(Command *command, Error *err)
{
    Session *session = command->session;
    const Parameter *parameter = NULL;
    TRY(parameter_find(command->bound.parameter_name, &parameter, err));
    if (parameter->is_fixed_at_start) {
        error_fill(err, 0, SQLSTATE_CANT_CHANGE_PARAMETER, "parameter \"%s\" is fixed at start-up",
                   parameter->name);
        return error_hint(err, "Start pxq with --set %s=VALUE.", parameter->name);
    }
    const char *value = command->bound.parameter_value;
    if (value == NULL)
        value = parameter_show(parameter, &session->initial_settings, &command->arena);
    return parameter_set(parameter, &session->settings, value, err);
}

static const CommandKind command_kinds[] = {
    [BOUND_EMPTY] = {NULL, ""},
    [BOUND_QUERY] = {run_query, "SELECT", true, "SELECT STATEMENT"},
    [BOUND_CREATE_TABLE] = {commit, "CREATE TABLE"},
    [BOUND_CREATE_TABLE_AS] = {run_load, "SELECT", true, "CREATE TABLE STATEMENT"},
    [BOUND_DROP_TABLE] = {commit, "DROP TABLE"},
    [BOUND_INSERT] = {run_load, "INSERT 0", true, "INSERT STATEMENT"},
    [BOUND_COPY_FROM] = {run_load, "COPY", true, "COPY STATEMENT"},
    [BOUND_COPY_TO] = {run_copy_to, "COPY", true, "COPY STATEMENT"},
    [BOUND_SET] = {run_set, "SET"},
    [BOUND_SHOW] = {run_show, "SHOW"},
};

static Status run_explain(Command *command, const CommandKind *kind, Error *err)
{
    static const char *const column_name = "plan_table_output";
    const ResultSink *sink = command->sink;
    const uint64_t planned_ns = clock_now_ns();
    ExplainRequest request = {.plan = command->bound.plan,
                              .parallel = &command->parallel,
                              .statement = kind->plan_title,
                              .creates_table = command->bound.kind == BOUND_CREATE_TABLE_AS,
                              .planning_ns = planned_ns - command->started_ns};
    if (command->bound.explain == EXPLAIN_ANALYZE) {
        command->bound.plan->options.is_timed = true;
        command->sink = NULL;
        TRY(kind->run(command, err));
        request.statistics = &command->statistics;
        request.execution_ns = clock_now_ns() - planned_ns;
    }
    const NameList lines = explain_plan(&request);
    return give_texts(command, sink, (ResultColumns){.names = &column_name, .is_report = true},
                      &lines, err);
}

static Status prepare(Command *command, Text sql, Error *err)
{
    Session *session = command->session;
    AstStatement *tree = NULL;
    TRY(parse_statement(&command->arena, sql, &tree, err));
    const BindCatalog catalog = {session, find_table, expand_view};
    TRY(bind_statement(&command->arena, &catalog, tree, &command->bound, err));
    Plan *plan = command->bound.plan;
    if (plan == NULL)
        return STATUS_OK;
    optimize(plan,
             (OptimizerOptions){.skips_optional_rewrites = !session->settings.optimizer_rewrites});
    command->parallel = parallelize(plan, &command->bound.hints, cluster_workers(session->cluster),
                                    &session->settings);
    return STATUS_OK;
}

static Status execute(Command *command, Text sql, CommandTag *tag, Error *err)
{
    TRY(prepare(command, sql, err));
    const BoundStatement *bound = &command->bound;
    const bool skips_creation = bound->is_skipped && bound->kind == BOUND_CREATE_TABLE_AS;
    const CommandKind *kind = &command_kinds[skips_creation ? BOUND_CREATE_TABLE : bound->kind];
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

Status session_execute(Session *session, Text sql, const ResultSink *sink, CommandTag *tag,
                       Error *err)
{
    Command command = {.session = session, .sink = sink, .started_ns = clock_now_ns()};
    const Status status = execute(&command, sql, tag, err);
    arena_destroy(&command.arena);
    return status;
}
