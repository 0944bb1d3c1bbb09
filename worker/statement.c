#include "common/clock.h"
#include "common/memory.h"
#include "proto/plan_codec.h"
#include "worker/exchange/exchange.h"
#include "worker/execution.h"
#include "worker/statement_life.h"

/* Only the first end counts: whatever fails after it is an echo. */
typedef enum { OUTCOME_RUNNING, OUTCOME_FAILED, OUTCOME_CANCELLED } Outcome;

typedef struct Task {
    Server server;
    PoolThread *thread;
    char padding[128]; /* keeps two servers off one cache line */
} Task;

struct Statement {
    Arena arena;
    const StatementHost *host;
    Transport *transport;
    uint64_t id, arrived_ns;
    Bell bell;
    StatementInfo info;
    Exchange *exchange;
    Execution *execution;
    LIST(Task) tasks;
    _Atomic Outcome outcome;
    Error failure; /* written by whoever set OUTCOME_FAILED, read when all threads have left */
    atomic_size_t running_tasks;
};

const StatementInfo *statement_info(const Statement *statement)
{
    return &statement->info;
}

uint64_t statement_id(const Statement *statement)
{
    return statement->id;
}

Exchange *statement_exchange(const Statement *statement)
{
    return statement->exchange;
}

static Status fail_if_ended(const Statement *statement, Error *err)
{
    if (LIKELY(atomic_load(&statement->outcome) == OUTCOME_RUNNING))
        return STATUS_OK;
    return error_set(err, SQLSTATE_QUERY_CANCELED, "the statement was cancelled");
}

Status statement_check(Statement *statement, Error *err)
{
    transport_poll(statement->transport);
    return fail_if_ended(statement, err);
}

uint64_t statement_epoch(const Statement *statement)
{
    return transport_epoch(statement->transport, statement->bell);
}

Status statement_sleep(Statement *statement, uint64_t epoch, Error *err)
{
    TRY(fail_if_ended(statement, err));
    transport_sleep(statement->transport, statement->bell, epoch);
    return fail_if_ended(statement, err);
}

void statement_signal(Statement *statement)
{
    transport_ring(statement->transport, statement->bell);
}

static bool end_with(Statement *statement, Outcome outcome)
{
    Outcome expected = OUTCOME_RUNNING;
    return atomic_compare_exchange_strong(&statement->outcome, &expected, outcome);
}

static void record_failure(Statement *statement, const Error *failure)
{
    if (end_with(statement, OUTCOME_FAILED))
        statement->failure = *failure;
}

void statement_deliver(Statement *statement, Message *message)
{
    Error err;
    if (message->header.kind == MESSAGE_CANCEL) {
        end_with(statement, OUTCOME_CANCELLED);
        message_release(message);
    } else if (exchange_deliver(statement->exchange, message, &err) != STATUS_OK) {
        record_failure(statement, &err);
    }
}

static void destroy(Statement *statement)
{
    if (statement->execution != NULL)
        execution_destroy(statement->execution);
    if (statement->exchange != NULL)
        exchange_destroy(statement->exchange);
    FOR_EACH (task, &statement->tasks) {
        arena_destroy(&task->server.arena);
        server_pool_release(statement->host->pool, task->thread);
    }
    arena_destroy(&statement->arena);
    memory_free(statement, sizeof(Statement));
}

static uint32_t number_in_set(const StatementInfo *info, const Server *server)
{
    uint32_t number = (uint32_t)server->index + 1;
    for (size_t index = 0; server->team != TEAM_COORDINATOR && index < info->worker_index; index++)
        number += info->plan->workers.items[index].server_count;
    return number;
}

void statement_measure(Statement *statement, Arena *arena, ServerStatisticsList *out)
{
    const uint32_t node_count = statement->info.plan->node_count;
    FOR_EACH (task, &statement->tasks) {
        Server *server = &task->server;
        StepProgress *progress = ARENA_ARRAY(arena, StepProgress, node_count);
        for (uint32_t node_id = 0; node_id < node_count; node_id++)
            progress[node_id] =
                execution_progress(statement->execution, server, node_id, statement->arrived_ns);
        ServerStatistics measured = {.statement_id = statement->id,
                                     .rank = statement->info.rank,
                                     .process = server->process,
                                     .team = server->team,
                                     .number = number_in_set(&statement->info, server),
                                     .progress = progress,
                                     .node_count = node_count};
        meter_read(&server->meter, arena, statement->arrived_ns, &measured);
        LIST_APPEND(arena, out, measured);
    }
}

static Message *write_report(Statement *statement)
{
    Report report = {.statistics.queues = exchange_statistics(statement->exchange)};
    report.traffic = exchange_traffic(statement->exchange);
    if (atomic_load(&statement->outcome) == OUTCOME_FAILED)
        report.failure = &statement->failure;
    for (uint32_t node_id = 0; node_id < statement->info.plan->node_count; node_id++)
        LIST_APPEND(&statement->arena, &report.statistics.steps,
                    execution_statistics(statement->execution, node_id));
    statement_measure(statement, &statement->arena, &report.statistics.servers);
    return report_encode(control_header(MESSAGE_REPORT, statement->info.rank, statement->id),
                         &report);
}

/* The report goes last, so the coordinator knows that files, memory and servers are free. */
static void conclude(Statement *statement)
{
    Transport *transport = statement->transport;
    statement->host->withdraw(statement->host->context, statement);
    Message *report = write_report(statement);
    destroy(statement);
    transport_send(transport, COORDINATOR_RANK, report);
}

static void serve(void *argument)
{
    Server *server = argument;
    Statement *statement = server->statement;
    Error err;
    meter_start(&server->meter);
    if (execution_serve(statement->execution, server, &err) != STATUS_OK) {
        record_failure(statement, &err);
        statement_signal(statement);
    }
    meter_stop(&server->meter);
    if (atomic_fetch_sub(&statement->running_tasks, 1) == 1)
        conclude(statement);
}

void statement_launch(Statement *statement)
{
    Task *tasks = statement->tasks.items;
    const size_t count = statement->tasks.count;
    atomic_store(&statement->running_tasks, count);
    for (size_t index = 0; index < count; index++)
        pool_thread_run(tasks[index].thread, serve, &tasks[index].server);
}

static StatementInfo describe(const StatementHost *host, const Plan *plan)
{
    StatementInfo info = {.plan = plan,
                          .rank = transport_rank(host->transport),
                          .worker_index = SIZE_MAX,
                          .directory = host->database.directory,
                          .temp_directory = host->database.temp_directory,
                          .is_durable = host->database.is_durable,
                          .cache = host->cache};
    info.team_sizes[TEAM_COORDINATOR] = info.rank == COORDINATOR_RANK;
    for (size_t index = 0; index < plan->workers.count; index++) {
        if (plan->workers.items[index].rank != info.rank)
            continue;
        info.worker_index = index;
        for (uint32_t set = 0; set < plan->set_count; set++)
            info.team_sizes[TEAM_SET_1 + set] = plan->workers.items[index].server_count;
    }
    return info;
}

static void add_task(Statement *statement, TeamId team, size_t index, PoolThread *thread)
{
    const Server server = {.statement = statement,
                           .team = team,
                           .index = index,
                           .process = pool_thread_process(thread),
                           .clock.times_every_lap = statement->info.plan->options.is_timed,
                           .meter.lock = PTHREAD_MUTEX_INITIALIZER};
    LIST_APPEND(&statement->arena, &statement->tasks, (Task){.server = server, .thread = thread});
}

static Status reserve_threads(Statement *statement, Error *err)
{
    ServerPool *pool = statement->host->pool;
    const size_t set_count = statement->info.plan->set_count;
    const size_t set_size = statement->info.team_sizes[TEAM_SET_1];
    PoolThread **servers = ARENA_ARRAY(&statement->arena, PoolThread *, set_count * set_size);
    TRY(server_pool_reserve(pool, set_count, set_size, servers, err));
    for (size_t set = 0; set < set_count; set++)
        for (size_t index = 0; index < set_size; index++)
            add_task(statement, (TeamId)(TEAM_SET_1 + set), index, servers[set * set_size + index]);
    if (statement->info.team_sizes[TEAM_COORDINATOR] > 0) {
        PoolThread *executor = NULL;
        TRY(server_pool_reserve_executor(pool, &executor, err));
        add_task(statement, TEAM_COORDINATOR, 0, executor);
    }
    if (statement->tasks.count == 0)
        return message_refuse(COORDINATOR_RANK, "plan", err);
    return STATUS_OK;
}

static void send_to_peer(void *context, uint32_t rank, Message *message)
{
    const Statement *statement = context;
    transport_send(statement->transport, rank, message);
}

static bool is_on_other_host(void *context, uint32_t rank)
{
    const Statement *statement = context;
    return !transport_shares_host(statement->transport, rank);
}

static void signal_threads(void *statement)
{
    statement_signal(statement);
}

static Status build(Statement *statement, const Message *start, Error *err)
{
    const Plan *plan = plan_borrow(start, transport_rank(statement->transport));
    if (plan == NULL) {
        Plan *decoded = NULL;
        TRY(plan_decode(&statement->arena, start, &decoded, err));
        plan = decoded;
    }
    statement->info = describe(statement->host, plan);
    statement->info.id = statement->id;
    TRY(reserve_threads(statement, err));
    const uint64_t limit_bytes = plan->options.memory_limit_bytes;
    memory_set_limit(limit_bytes != 0 ? limit_bytes : statement->host->default_memory_limit_bytes);
    const PeerLink link = {.statement_id = statement->id,
                           .rank = statement->info.rank,
                           .send = send_to_peer,
                           .signal = signal_threads,
                           .is_on_other_host = is_on_other_host,
                           .context = statement};
    statement->exchange = exchange_create(plan, &link);
    exchange_count_start(statement->exchange, start);
    statement->execution = execution_create(statement);
    return STATUS_OK;
}

Status statement_create(const StatementHost *host, const Message *start, Statement **out,
                        Error *err)
{
    Statement *statement = memory_allocate_zeroed(sizeof(Statement));
    statement->host = host;
    statement->arrived_ns = clock_now_ns();
    statement->transport = host->transport;
    statement->id = start->header.statement_id;
    statement->bell = transport_bell(PORT_WORKER, statement->id);
    if (build(statement, start, err) != STATUS_OK) {
        destroy(statement);
        return STATUS_FAILED;
    }
    *out = statement;
    return STATUS_OK;
}
