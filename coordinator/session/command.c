#include "coordinator/session/command.h"

#include "common/clock.h"
#include "coordinator/admission/caching.h"
#include "coordinator/bind/catalog/reports.h"
#include "coordinator/monitor/monitor.h"
#include "coordinator/optimize/optimizer.h"
#include "coordinator/px/calibration.h"
#include "coordinator/session/bind_catalog.h"

/* Beyond this, a server that gets few rows writes a file like the rest, and the order is kept. */
static const double most_loose_estimate = 4096;

BindCatalog command_catalog(const Command *command)
{
    BindCatalog catalog = session_bind_catalog(command->session);
    catalog.statement_start = command->started_at;
    if (command->request != NULL)
        catalog.arguments = command->request->arguments;
    catalog.previewed_key = command->previewed_key;
    return catalog;
}

void command_begin_inner(Command *command, Session *session, Arena *arena, CommandBinder *bind,
                         void *context)
{
    *command = (Command){.session = session,
                         .arena = arena,
                         .bind = bind,
                         .context = context,
                         .started_ns = clock_now_ns(),
                         .started_at = clock_wall_us()};
    admission_begin(session, arena, &command->ticket);
}

static Status bind_request(Command *command, Error *err)
{
    const BindCatalog catalog = command_catalog(command);
    return bind_statement(command->arena, &catalog, command->request->tree, &command->bound, err);
}

void command_begin(Command *command, Session *session, Arena *arena, const Request *request)
{
    command_begin_inner(command, session, arena, bind_request, NULL);
    command->request = request;
    command->sink = request->sink;
}

void command_end(Command *command)
{
    Database *database = command->session->instance->database;
    admission_end(&command->ticket);
    if (command->files.count > 0)
        database_discard_files(database, command->files);
    copy_upload_discard(&command->upload, database);
}

void command_restart(Command *command)
{
    const Command failed = *command;
    command->upload = (CopyUpload){0};
    command_end(command);
    command_begin(command, failed.session, failed.arena, failed.request);
    command->upload = failed.upload;
    command->started_ns = failed.started_ns;
    command->started_at = failed.started_at;
}

static Operation operation_of(BoundKind kind)
{
    switch (kind) {
    case BOUND_QUERY:
    case BOUND_COPY_TO:
        return OPERATION_QUERY;
    case BOUND_INSERT:
    case BOUND_UPDATE:
    case BOUND_DELETE:
    case BOUND_MERGE:
    case BOUND_UPSERT:
    case BOUND_COPY_FROM:
        return OPERATION_DML;
    default:
        return OPERATION_DDL;
    }
}

static ParallelRequest parallel_request(const Command *command)
{
    const Session *session = command->session;
    const BoundStatement *bound = &command->bound;
    const AdmissionScope *scope = &command->ticket.scope;
    /* COPY loads in parallel wherever DDL would. */
    const Operation operation =
        bound->kind == BOUND_COPY_FROM ? OPERATION_DDL : operation_of(bound->kind);
    return (ParallelRequest){.hints = &bound->hints,
                             .settings = &session->settings,
                             .workers = scope->workers,
                             .home_ranks = scope->home_ranks,
                             .home_count = scope->home_count,
                             .granted_dop = scope->granted_dop,
                             .downgrade_reason = scope->downgrade_reason,
                             .io = calibration_rates(session->transaction),
                             .load_operation = operation,
                             .operation_degree = bound->operation_degree,
                             .target_degree = bound->degree};
}

void command_plan(Command *command)
{
    const Settings *settings = &command->session->settings;
    Plan *plan = command->bound.plan;
    if (plan == NULL)
        return;
    optimize(plan, (OptimizerOptions){.skips_optional_rewrites = !settings->optimizer_rewrites,
                                      .hints = command->bound.hints});
    PlanNode *top = plan->root->inputs.items[0];
    if (command->bound.kind == BOUND_INSERT && top->kind == PLAN_LOAD)
        top->load.may_stay_loose &= top->inputs.items[0]->estimated_rows <= most_loose_estimate;
    if (operation_of(command->bound.kind) == OPERATION_DML &&
        command->bound.table->definition->indexes.count > 0)
        plan->indexed_table = command->bound.table_name;
    const ParallelRequest request = parallel_request(command);
    command->parallel = parallelize(plan, &request);
    caching_prepare(plan, settings);
}

ExplainRequest command_explain_request(const Command *command, const char *title)
{
    return (ExplainRequest){.plan = command->bound.plan,
                            .parallel = &command->parallel,
                            .statement = title,
                            .creates_table = command->bound.kind == BOUND_CREATE_TABLE_AS};
}

Status command_admit(Command *command, const char *title, Error *err)
{
    const bool is_inner = command->request == NULL;
    for (bool must_plan_again = command->bound.plan != NULL; must_plan_again;) {
        const ExplainRequest request = command_explain_request(command, title);
        if (!is_inner)
            monitor_report_plan(command->session->monitor, &request,
                                operation_of(command->bound.kind));
        TRY(admission_admit(&command->ticket, command->bound.plan,
                            command->parallel.is_subject_to_queue && !is_inner, &must_plan_again,
                            err));
        if (must_plan_again) {
            TRY(command->bind(command, err));
            command_plan(command);
        }
    }
    return STATUS_OK;
}

Status command_prepare(Command *command, Error *err)
{
    TRY(command->bind(command, err));
    command_plan(command);
    return command_admit(command, "", err);
}

Status command_dispatch(Command *command, ResultConsumer *consume, void *context, Error *err)
{
    Session *session = command->session;
    const bool is_inner = command->request == NULL;
    const RunRequest request = {command->bound.plan,
                                consume,
                                context,
                                &session->cancellation,
                                is_inner ? NULL : session->monitor,
                                &session->has_lost_node,
                                session->monitor};
    command->has_dispatched = true;
    TRY(cluster_run(session->instance->cluster, &request, command->arena, &command->statistics,
                    err));
    admission_end(&command->ticket);
    if (!is_inner)
        monitor_report_run(session->monitor, &command->statistics);
    if (request.plan->set_count > 0 && !is_inner) {
        arena_reset(&session->queue_arena);
        session->queues = (QueueStatisticsList){0};
        LIST_EXTEND(&session->queue_arena, &session->queues, &command->statistics.queues);
        session->traffic = (NodeTrafficList){0};
        LIST_EXTEND(&session->queue_arena, &session->traffic, &command->statistics.traffic);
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

ResultColumns command_result_columns(const Command *command)
{
    const Plan *plan = command->bound.plan;
    const ColumnList *outputs = &plan->root->outputs;
    Type *types = ARENA_ARRAY(command->arena, Type, outputs->count);
    for (size_t column = 0; column < outputs->count; column++)
        types[column] = plan_column_type(plan, outputs->items[column]);
    return (ResultColumns){.count = outputs->count,
                           .names = command->bound.column_names.items,
                           .types = types,
                           .is_report = command->request != NULL &&
                                        selects_only_report(command->request->tree),
                           .origins = command->bound.origins};
}

Status command_query(Command *command, Error *err)
{
    const ResultSink *sink = command->sink;
    if (sink == NULL)
        return command_dispatch(command, take_rows, command, err);
    TRY(sink->begin(sink->context, command_result_columns(command), err));
    TRY(command_dispatch(command, take_rows, command, err));
    return sink->end(sink->context, err);
}

Status command_bind_custom(Command *command, Error *err)
{
    const CustomPlan *query = command->context;
    const BindCatalog catalog = command_catalog(command);
    return bind_custom(command->arena, &catalog, query->bind, query->context, &command->bound, err);
}

Status command_run_inner(Session *session, Arena *arena, CustomBinder *bind,
                         ResultConsumer *consume, void *context, Error *err)
{
    Command command;
    command_begin_inner(&command, session, arena, command_bind_custom,
                        &(CustomPlan){bind, context});
    Status status = command_prepare(&command, err);
    if (status == STATUS_OK)
        status = command_dispatch(&command, consume, context, err);
    command_end(&command);
    return status;
}
