/* A peer's message may overtake the coordinator's START, or come after the statement has ended
 * here. STARTs come in order of id, so a message with a later id than the last START is early and
 * is kept, and any other that finds no statement is late and is dropped. */
#include "worker/service.h"

#include "common/memory.h"
#include "proto/plan_relay.h"
#include "worker/allocation.h"
#include "worker/statement_life.h"

#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum { MEMORY_PERCENT = 80, TERMINATION_GRACE_SECONDS = 10 };

struct Service {
    Topology topology;
    StatementHost host;
    sem_t is_told_to_stop;

    /* For the coordinator's messages, which come one at a time. */
    PlanRelay relay;
    Arena database_arena;
    bool is_broken; /* one made no sense, so every statement fails with `breakage` */
    Error breakage;

    pthread_mutex_t lock; /* for the rest, and held while a statement takes a message */
    Arena arena;
    LIST(Statement *) statements;
    uint64_t last_started_id;
    MessageQueue early_messages;
};

static MessageHeader reply_header(const Service *service, MessageKind kind, uint64_t id)
{
    return control_header(kind, transport_rank(service->host.transport), id);
}

/* The caller holds the lock. */
static void route_to_statement(Service *service, Message *message)
{
    const uint64_t id = message->header.statement_id;
    FOR_EACH (statement, &service->statements) {
        if (statement_id(*statement) == id) {
            statement_deliver(*statement, message);
            return;
        }
    }
    if (id > service->last_started_id)
        message_queue_push(&service->early_messages, message);
    else
        message_release(message);
}

/* `statement` is NULL if it could not be created. */
static void admit(Service *service, uint64_t id, Statement *statement)
{
    pthread_mutex_lock(&service->lock);
    service->last_started_id = id;
    if (statement != NULL)
        LIST_APPEND(&service->arena, &service->statements, statement);
    MessageQueue waiting = service->early_messages;
    service->early_messages = (MessageQueue){0};
    while (waiting.first != NULL)
        route_to_statement(service, message_queue_pop(&waiting));
    pthread_mutex_unlock(&service->lock);
}

static void withdraw(void *context, Statement *statement)
{
    Service *service = context;
    pthread_mutex_lock(&service->lock);
    size_t index = 0;
    while (service->statements.items[index] != statement)
        index++;
    service->statements.items[index] = service->statements.items[--service->statements.count];
    pthread_mutex_unlock(&service->lock);
}

static void start_statement(Service *service, const Message *start)
{
    const uint64_t id = start->header.statement_id;
    Statement *statement = NULL;
    Error err;
    if (!service->is_broken &&
        statement_create(&service->host, start, &statement, &err) == STATUS_OK) {
        admit(service, id, statement);
        statement_launch(statement);
        return;
    }
    admit(service, id, NULL);
    const Report report = {.failure = service->is_broken ? &service->breakage : &err};
    transport_send(service->host.transport, COORDINATOR_RANK,
                   report_encode(reply_header(service, MESSAGE_REPORT, id), &report));
}

static void introduce(const Service *service, uint64_t id)
{
    char host_name[HOST_NAME_MAX + 1] = "";
    gethostname(host_name, sizeof host_name);
    const NodeInfo info = {.host_name = host_name,
                           .pid = (uint32_t)getpid(),
                           .cpus = (uint32_t)service->topology.cpus.count};
    transport_send(service->host.transport, COORDINATOR_RANK,
                   node_info_encode(reply_header(service, MESSAGE_NODE_INFO, id), &info));
}

static void tell_state(Service *service, uint64_t id)
{
    Arena arena = {0};
    NodeState state = {.pid = (uint32_t)getpid(),
                       .pool = server_pool_snapshot(service->host.pool, &arena),
                       .memory_chunks = memory_tally(),
                       .buffers = message_tally()};
    if (service->host.cache != NULL)
        state.cache = extent_cache_statistics(service->host.cache, &arena);
    pthread_mutex_lock(&service->lock);
    FOR_EACH (statement, &service->statements)
        statement_measure(*statement, &arena, &state.running);
    pthread_mutex_unlock(&service->lock);
    transport_send(service->host.transport, COORDINATOR_RANK,
                   node_state_encode(reply_header(service, MESSAGE_NODE_STATE, id), &state));
    arena_destroy(&arena);
}

static void find_file(const Service *service, const Message *question)
{
    MessageHeader header = reply_header(service, MESSAGE_FILE_FOUND, question->header.statement_id);
    header.amount = access(question->body, R_OK) == 0 ? 0 : (uint64_t)errno;
    transport_send(service->host.transport, COORDINATOR_RANK, message_create(header, 0));
}

static void close_database(Service *service)
{
    if (service->host.cache != NULL)
        extent_cache_destroy(service->host.cache);
    service->host.cache = NULL;
    arena_destroy(&service->database_arena);
}

static Status use_database(Service *service, const Message *message, Error *err)
{
    close_database(service);
    TRY(database_info_decode(&service->database_arena, message, &service->host.database, err));
    service->host.cache = extent_cache_create(service->host.database.directory);
    return STATUS_OK;
}

static Status forget_files(Service *service, const Message *message, Error *err)
{
    Arena arena = {0};
    FileIds files;
    const Status status = file_ids_decode(&arena, message, &files, err);
    if (status == STATUS_OK && service->host.cache != NULL)
        extent_cache_forget(service->host.cache, files.ids, files.count);
    arena_destroy(&arena);
    return status;
}

static Status configure(Service *service, const Message *message, Error *err)
{
    Arena arena = {0};
    NodeOrders orders;
    const Status status = node_orders_decode(&arena, message, &orders, err);
    arena_destroy(&arena);
    TRY(status);
    server_pool_set_limits(service->host.pool, orders.pool);
    if (orders.is_drained && service->host.cache != NULL)
        extent_cache_empty(service->host.cache);
    return STATUS_OK;
}

static Status obey(Service *service, const Message *message, Error *err)
{
    switch (message->header.kind) {
    case MESSAGE_HELLO:
        introduce(service, message->header.statement_id);
        return STATUS_OK;
    case MESSAGE_ASK_STATE:
        tell_state(service, message->header.statement_id);
        return STATUS_OK;
    case MESSAGE_FIND_FILE:
        find_file(service, message);
        return STATUS_OK;
    case MESSAGE_USE_DATABASE:
        return use_database(service, message, err);
    case MESSAGE_FORGET_FILES:
        return forget_files(service, message, err);
    case MESSAGE_CONFIGURE:
        return configure(service, message, err);
    case MESSAGE_SHUT_DOWN:
        sem_post(&service->is_told_to_stop);
        return STATUS_OK;
    default:
        start_statement(service, message);
        return STATUS_OK;
    }
}

/* Takes the order. */
static void carry_out(Service *service, Message *order)
{
    service->is_broken |= obey(service, order, &service->breakage) != STATUS_OK;
    message_release(order);
}

static void handle_message(void *context, Message *message)
{
    Service *service = context;
    const MessageHeader header = message->header;
    /* The coordinator's own rank gets no relayed plan, and its messages come on many threads. */
    const bool uses_relay = transport_rank(service->host.transport) != COORDINATOR_RANK;
    if (header.kind > MESSAGE_PLAN) {
        pthread_mutex_lock(&service->lock);
        route_to_statement(service, message);
        pthread_mutex_unlock(&service->lock);
    } else if (uses_relay) {
        plan_relay_accept(&service->relay, service->host.transport, message);
    } else {
        carry_out(service, message);
    }
    if (!uses_relay || header.kind > MESSAGE_CANCEL)
        return;
    if (header.kind == MESSAGE_CANCEL)
        plan_relay_cancel(&service->relay, header.statement_id);
    for (Message *order; (order = plan_relay_next(&service->relay)) != NULL;)
        carry_out(service, order);
}

Status service_start(Transport *transport, uint32_t cpu_count, Service **out, Error *err)
{
    Topology topology;
    TRY(topology_open(transport, cpu_count, &topology, err));
    Service *service = memory_allocate_zeroed(sizeof(Service));
    service->topology = topology;
    service->host =
        (StatementHost){.transport = transport,
                        .pool = server_pool_create(&service->topology),
                        .default_memory_limit_bytes = allocation_memory_bytes() / 100 *
                                                      MEMORY_PERCENT / topology.host_workers,
                        .withdraw = withdraw,
                        .context = service};
    memory_set_limit(service->host.default_memory_limit_bytes);
    sem_init(&service->is_told_to_stop, false, 0);
    pthread_mutex_init(&service->lock, NULL);
    if (transport_listen(transport, PORT_WORKER, handle_message, service, err) != STATUS_OK) {
        service_destroy(service);
        return STATUS_FAILED;
    }
    *out = service;
    return STATUS_OK;
}

/* SIGALRM ends the process, unless the coordinator has stopped it by then. */
static void end_after_grace(int signal_number)
{
    (void)signal_number;
    alarm(TERMINATION_GRACE_SECONDS);
}

void service_wait(Service *service)
{
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = end_after_grace}, NULL);
    while (sem_wait(&service->is_told_to_stop) != 0)
        continue;
}

void service_destroy(Service *service)
{
    transport_stop_listening(service->host.transport, PORT_WORKER);
    server_pool_destroy(service->host.pool);
    close_database(service);
    message_queue_clear(&service->early_messages);
    plan_relay_destroy(&service->relay);
    topology_close(&service->topology);
    sem_destroy(&service->is_told_to_stop);
    pthread_mutex_destroy(&service->lock);
    arena_destroy(&service->arena);
    memory_free(service, sizeof(Service));
}
