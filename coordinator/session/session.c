#include "common/memory.h"
#include "coordinator/admission/services.h"
#include "coordinator/monitor/monitor.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/rerun.h"
#include "coordinator/session/run.h"
#include "coordinator/session/session_settings.h"
#include "coordinator/session/timeouts.h"
#include "coordinator/session/transactions.h"
#include "coordinator/sql/parser.h"
#include "coordinator/upkeep/compactor.h"
#include "storage/transactions/transaction.h"

#include <stdio.h>

void command_tag_add_notice(CommandTag *tag, const char *notice)
{
    size_t used = 0;
    while (tag->notices[used] != '\0')
        used += strlen(tag->notices + used) + 1;
    if (notice != NULL && used + strlen(notice) + 1 < sizeof tag->notices)
        memcpy(tag->notices + used, notice, strlen(notice) + 1);
}

static Session *allocate_session(Instance *instance)
{
    Session *session = memory_allocate_zeroed(sizeof *session);
    session->instance = instance;
    session->csv_sources.context = session;
    session->csv_sources.save_pipe = saved_pipes_save;
    return session;
}

/* The list is in order of id, and a session takes the lowest that is free. */
static void join_instance(Session *session)
{
    Instance *instance = session->instance;
    pthread_mutex_lock(&instance->lock);
    session->settings = session->reset_settings = instance->settings;
    session->settings_version = instance->settings_version;
    session->serial = ++instance->last_serial;
    Session **link = &instance->sessions;
    for (session->id = 1; *link != NULL && (*link)->id == session->id; session->id++)
        link = &(*link)->next;
    session->next = *link;
    *link = session;
    pthread_mutex_unlock(&instance->lock);
}

static void leave_instance(Session *session)
{
    Instance *instance = session->instance;
    pthread_mutex_lock(&instance->lock);
    Session **link = &instance->sessions;
    while (*link != session)
        link = &(*link)->next;
    *link = session->next;
    pthread_mutex_unlock(&instance->lock);
}

Status session_open(Instance *instance, const SessionIdentity *identity, Session **out, Error *err)
{
    TRY(service_require(instance, identity->service, err));
    Session *session = allocate_session(instance);
    session->identity = *identity;
    session->identity.user = arena_format(&session->arena, "%s", identity->user);
    session->identity.program = arena_format(&session->arena, "%s", identity->program);
    session->identity.service = arena_format(&session->arena, "%s", identity->service);
    session->monitor = session_monitor_create(session);
    join_instance(session);
    *out = session;
    return STATUS_OK;
}

Status session_open_like(const Session *model, const char *program, Session **out, Error *err)
{
    const SessionIdentity identity = {
        .user = model->identity.user, .program = program, .service = model->identity.service};
    TRY(session_open(model->instance, &identity, out, err));
    Session *session = *out;
    session->settings = model->settings;
    session->settings_version = model->settings_version;
    session->set_at_start = model->set_at_start;
    session->set_by_statement = model->set_by_statement;
    return STATUS_OK;
}

Session *session_open_hidden(Instance *instance)
{
    Session *session = allocate_session(instance);
    session->identity = (SessionIdentity){.user = "", .program = "pxq", .service = "pxq"};
    session->monitor = session_monitor_create(session);
    return session;
}

void session_close(Session *session)
{
    transactions_roll_back(session);
    temporary_objects_destroy(session->instance->database, session->temporary);
    if (session->id != 0)
        leave_instance(session);
    session_monitor_destroy(session->monitor);
    csv_sources_destroy(&session->csv_sources);
    saved_pipes_discard(session);
    arena_destroy(&session->transaction_arena);
    arena_destroy(&session->queue_arena);
    arena_destroy(&session->arena);
    memory_free(session, sizeof *session);
}

const Settings *session_settings(const Session *session)
{
    return &session->settings;
}

uint32_t session_id(const Session *session)
{
    return session->id;
}

void session_cancel(Session *session)
{
    cluster_cancel(session->instance->cluster, &session->cancellation);
}

void session_kill(Session *session)
{
    session->is_killed = true;
    session_cancel(session);
}

void session_resume(Session *session)
{
    atomic_store(&session->cancellation.is_requested, false);
    if (session->is_killed)
        session_cancel(session);
}

static Status run_procedure(Session *session, Arena *arena, const Request *request, CommandTag *tag,
                            Error *err)
{
    Rerun rerun;
    rerun_begin(&rerun, session, arena, request);
    ProcedureCall call = {
        .session = session, .arena = arena, .sink = rerun.request.sink, .tag = tag};
    const Procedure *procedure = NULL;
    TRY(procedure_resolve(request->tree, &procedure, &call, err));
    for (;;) {
        TRY(transactions_enter(session, procedure->controls_transaction, err));
        (void)snprintf(tag->text, sizeof tag->text, "%s", procedure->tag);
        if (procedure->run(&call, err) == STATUS_OK)
            return STATUS_OK;
        /* A COMMIT that has failed has also ended its transaction. */
        if (procedure->controls_transaction || !rerun_is_due(&rerun, err))
            return STATUS_FAILED;
        rerun_undo(&rerun);
    }
}

static Status run_tree(Session *session, Arena *arena, const Request *request, CommandTag *tag,
                       Error *err)
{
    const AstStatement *tree = request->tree;
    if (tree->kind == AST_STATEMENT_EMPTY)
        return STATUS_OK;
    if (tree->kind != AST_STATEMENT_CALL) {
        TRY(transactions_enter(session, false, err));
        return statement_run(session, arena, request, tag, err);
    }
    session->is_in_block |= tree->opens_block;
    const Status status = run_procedure(session, arena, request, tag, err);
    /* Only packaged procedures stand in a block, so anything else has left it. */
    session->is_in_block &= strchr(tree->name.text, '.') != NULL;
    return status;
}

static Status check_alive(const Session *session, Error *err)
{
    if (session->is_killed)
        return error_set(err, SQLSTATE_ADMIN_SHUTDOWN,
                         "the session was ended by a shutdown or by KILL SESSION");
    return STATUS_OK;
}

static Status run_request(Session *session, Arena *arena, Request *request, CommandTag *tag,
                          Error *err)
{
    TRY(check_alive(session, err));
    if (request->tree == NULL) {
        AstStatement *tree = NULL;
        TRY(parse_statement(arena, request->sql, &tree, err));
        request->tree = tree;
    }
    TRY(timeout_start(session, err));
    const Status status = run_tree(session, arena, request, tag, err);
    const bool has_timed_out = timeout_stop(session);
    if (status == STATUS_OK || err->sqlstate != SQLSTATE_QUERY_CANCELED)
        return status;
    TRY(check_alive(session, err));
    if (has_timed_out)
        return error_set(err, SQLSTATE_QUERY_CANCELED, "the statement ran past statement_timeout");
    return status;
}

static Status try_request(Session *session, Request request, CommandTag *tag, bool *is_repeatable,
                          Error *err)
{
    *tag = (CommandTag){.text = ""};
    session_follow_system(session);
    Arena arena = {0};
    monitor_statement_begin(session->monitor, request.sql);
    const Status status = run_request(session, &arena, &request, tag, err);
    monitor_statement_end(session->monitor, status == STATUS_OK ? NULL : err);
    if (session->transaction != NULL)
        transaction_end_statement(session->transaction);
    *is_repeatable = request.tree != NULL && ast_is_repeatable(request.tree);
    arena_destroy(&arena);
    csv_sources_end_statement(&session->csv_sources);
    if (status != STATUS_OK) {
        session_fail(session);
        return STATUS_FAILED;
    }
    return request.is_batched ? STATUS_OK : session_end_batch(session, err);
}

static Status try_until_settled(Session *session, const Request *request, CommandTag *tag,
                                Error *err)
{
    const bool is_alone = !request->is_batched && transactions_are_unstarted(session);
    for (unsigned attempt = 1;; attempt++) {
        bool is_repeatable;
        if (try_request(session, *request, tag, &is_repeatable, err) == STATUS_OK)
            return STATUS_OK;
        if (!is_alone || !is_repeatable || !transactions_await_retry(session, err, attempt))
            return STATUS_FAILED;
    }
}

Status session_execute(Session *session, const Request *request, CommandTag *tag, Error *err)
{
    compactor_enter_statement(session->instance->compactor);
    const Status status = try_until_settled(session, request, tag, err);
    saved_pipes_discard(session);
    compactor_leave_statement(session->instance->compactor);
    return status;
}

Status session_describe(Session *session, Arena *arena, const AstStatement *tree,
                        Arguments *arguments, ResultColumns *columns, Error *err)
{
    *columns = (ResultColumns){0};
    if (tree->kind == AST_STATEMENT_EMPTY)
        return STATUS_OK;
    if (tree->kind != AST_STATEMENT_CALL) {
        TRY(transactions_enter(session, false, err));
        return statement_describe(session, arena, tree, arguments, columns, err);
    }
    const Procedure *procedure = NULL;
    TRY(procedure_resolve(tree, &procedure, &(ProcedureCall){0}, err));
    *columns = procedure->columns;
    return STATUS_OK;
}
