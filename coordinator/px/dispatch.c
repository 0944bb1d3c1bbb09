/* Runs a plan. The protocol is in proto/control.h. Replies are only sorted into mailboxes as they
 * arrive; the thread that waits for them decodes them and runs the consumer. */
#include "coordinator/px/dispatch.h"

#include "coordinator/monitor/monitor.h"
#include "coordinator/monitor/watched_run.h"
#include "coordinator/px/cluster_state.h"
#include "coordinator/px/constant_row.h"
#include "proto/batch_codec.h"
#include "proto/control.h"
#include "proto/plan_codec.h"
#include "proto/plan_relay.h"

#include <stdlib.h>

typedef struct Run {
    Cluster *cluster;
    const RunRequest *request;
    Mailbox mailbox;
    LIST(uint32_t) ranks; /* that take part */
    size_t awaited_reports;
    bool *has_reported; /* by rank */
    uint64_t owed_credit;
    bool is_ending; /* CANCEL has gone out, and what comes now does not matter */
    Status status;
    Error *failure;
    Arena *arena;
    RunStatistics statistics;
    NodeTraffic own_traffic; /* the plans and reports */
    Arena scratch;
    WatchedRun watched;
} Run;

void cluster_cancel(Cluster *cluster, Cancellation *cancellation)
{
    atomic_store(&cancellation->is_requested, true);
    doorbell_ring(&cancellation->doorbell, UINT32_MAX);
    transport_ring_port(cluster->transport, PORT_COORDINATOR);
}

static void tell_participants(const Run *run, Message *message)
{
    FOR_EACH (rank, &run->ranks)
        transport_send(run->cluster->transport, *rank, message_retain(message));
    message_release(message);
}

/* `failure` is NULL for an end that is no error. Only the first call counts. */
static void end_early(Run *run, const Error *failure)
{
    if (run->is_ending)
        return;
    run->is_ending = true;
    if (failure != NULL) {
        run->status = STATUS_FAILED;
        *run->failure = *failure;
    }
    tell_participants(run,
                      message_create(order_header(MESSAGE_CANCEL, run->mailbox.statement_id), 0));
}

static Status take_result(Run *run, const Message *message, Error *err)
{
    const RunRequest *request = run->request;
    if (++run->owed_credit == RESULT_WINDOW / 2) {
        MessageHeader header = order_header(MESSAGE_RESULT_CREDIT, run->mailbox.statement_id);
        header.amount = run->owed_credit;
        run->owed_credit = 0;
        transport_send(run->cluster->transport, COORDINATOR_RANK, message_create(header, 0));
    }
    Batch batch;
    bool is_done = false;
    arena_reset(&run->scratch);
    TRY(batch_decode(&run->scratch, message_text(message), message->header.source,
                     request->plan->root->outputs.count, &batch, err));
    TRY(request->consume(request->context, &batch, &is_done, err));
    if (is_done)
        end_early(run, NULL);
    return STATUS_OK;
}

static void count_report(Run *run, const Message *message, NodeTraffic traffic)
{
    LIST_APPEND(run->arena, &run->statistics.traffic, traffic);
    if (traffic.rank == COORDINATOR_RANK)
        return;
    run->own_traffic.counters[TRAFFIC_RECEIVED_MESSAGES]++;
    run->own_traffic.counters[TRAFFIC_RECEIVED_BYTES] += sizeof(MessageHeader) + message->length;
}

static void send_counted(Run *run, uint32_t rank, Message *message)
{
    run->own_traffic.counters[TRAFFIC_CONTROL_MESSAGES]++;
    run->own_traffic.counters[TRAFFIC_CONTROL_BYTES] += sizeof(MessageHeader) + message->length;
    transport_send(run->cluster->transport, rank, message);
}

static void add_own_traffic(Run *run)
{
    FOR_EACH (node, &run->statistics.traffic)
        for (size_t index = 0; node->rank == COORDINATOR_RANK && index < TRAFFIC_COUNTER_COUNT;
             index++)
            node->counters[index] += run->own_traffic.counters[index];
}

static Status take_report(Run *run, const Message *message, Error *err)
{
    Report report;
    run->awaited_reports--;
    run->has_reported[message->header.source] = true;
    TRY(report_decode(run->arena, message, &report, err));
    if (report.failure != NULL)
        end_early(run, report.failure);
    const size_t step_count = MIN(report.statistics.steps.count, run->statistics.steps.count);
    for (size_t node_id = 0; node_id < step_count; node_id++) {
        const StepStatistics *part = &report.statistics.steps.items[node_id];
        StepStatistics *total = &run->statistics.steps.items[node_id];
        total->rows += part->rows;
        total->time_ns += part->time_ns;
        total->peak_bytes = MAX(total->peak_bytes, part->peak_bytes);
        total->spilled_bytes += part->spilled_bytes;
        total->empty_rows += part->empty_rows;
        total->bad_rows += part->bad_rows;
        if (total->method == NULL)
            total->method = part->method;
    }
    count_report(run, message, report.traffic);
    LIST_EXTEND(run->arena, &run->statistics.queues, &report.statistics.queues);
    if (run->request->monitor != NULL)
        monitor_report_servers(run->request->monitor, &report.statistics.servers);
    watched_run_add_report(&run->watched, run->arena, &report.statistics.servers);
    return STATUS_OK;
}

static bool takes_part(const Run *run, uint32_t rank)
{
    FOR_EACH (participant, &run->ranks)
        if (*participant == rank)
            return true;
    return false;
}

/* Even a rank that has reported fails the run, since its rows may not all have arrived. */
static Status take_loss(Run *run, uint32_t rank, Error *err)
{
    if (!takes_part(run, rank))
        return STATUS_OK;
    run->awaited_reports -= !run->has_reported[rank];
    if (!run->is_ending && run->request->has_lost_node != NULL)
        *run->request->has_lost_node = true;
    const ClusterWorker *worker =
        &run->cluster->workers.items[cluster_instance_of(run->cluster, rank) - 1];
    error_fill(err, 0, SQLSTATE_SERIALIZATION_FAILURE, "node %u was lost while the statement ran",
               worker->inst_id);
    error_fill_detail(err, "Its process %u on host %s has died or cannot be reached.", worker->pid,
                      worker->host_name);
    return error_hint(err, "Run the statement again. It will use the nodes that are left.");
}

static Status take_reply(Run *run, const Message *message, Error *err)
{
    if (message->header.kind == MESSAGE_NODE_LOST)
        return take_loss(run, message->header.source, err);
    if (message->header.kind == MESSAGE_REPORT)
        return take_report(run, message, err);
    return run->is_ending ? STATUS_OK : take_result(run, message, err);
}

Status cancellation_check(const Cancellation *cancellation, Error *err)
{
    if (cancellation != NULL && atomic_load(&cancellation->is_requested))
        return error_set(err, SQLSTATE_QUERY_CANCELED, "the statement was cancelled on request");
    return STATUS_OK;
}

static void sleep_for_reply(Run *run, uint64_t epoch)
{
    SessionMonitor *monitor = run->request->plan->set_count > 0 ? run->request->monitor : NULL;
    if (monitor != NULL)
        monitor_wait_begin(monitor, run->is_ending ? WAIT_SIGNAL_ACK : WAIT_EXECUTE_REPLY);
    mailbox_sleep(&run->mailbox, epoch);
    if (monitor != NULL)
        monitor_wait_end(monitor);
}

static void await_reports(Run *run)
{
    Error err;
    while (run->awaited_reports > 0) {
        const uint64_t epoch = mailbox_epoch(&run->mailbox);
        if (cancellation_check(run->request->cancellation, &err) != STATUS_OK)
            end_early(run, &err);
        Message *message = mailbox_take(&run->mailbox);
        if (message == NULL)
            sleep_for_reply(run, epoch);
        else if (take_reply(run, message, &err) != STATUS_OK)
            end_early(run, &err);
        message_release(message);
    }
}

static void list_remote_ranks(Run *run)
{
    const Plan *plan = run->request->plan;
    FOR_EACH (worker, &plan->workers)
        if (plan->set_count > 0 && worker->rank != COORDINATOR_RANK)
            LIST_APPEND(run->arena, &run->ranks, worker->rank);
}

/* Takes the message, for the first `count` of the run's ranks. */
static void send_plan(Run *run, Message *start, size_t count)
{
    Message *relayed = plan_relay_pack(start, run->ranks.items, count);
    if (relayed != NULL) {
        for (size_t index = 0; index < RELAY_FAN_OUT; index++)
            send_counted(run, run->ranks.items[index], message_retain(relayed));
        message_release(start);
        start = message_create(order_header(MESSAGE_START, relayed->header.statement_id), 0);
        message_release(relayed);
    }
    for (size_t index = 0; index < count; index++)
        send_counted(run, run->ranks.items[index], message_retain(start));
    message_release(start);
}

/* This rank comes last, since its START is carried out before the send returns. `plan_message` is
 * for the others, and is NULL if there are none. */
static void start(Run *run, Message *plan_message)
{
    Cluster *cluster = run->cluster;
    const size_t remote_count = run->ranks.count;
    LIST_APPEND(run->arena, &run->ranks, COORDINATOR_RANK);
    run->awaited_reports = run->ranks.count;
    run->has_reported = ARENA_ZEROED(run->arena, bool, transport_size(cluster->transport));

    pthread_mutex_lock(&cluster->order_lock);
    const uint64_t id = ++cluster->last_statement_id;
    mailbox_open(&run->mailbox, &cluster->mailroom, id);
    if (run->request->monitor != NULL)
        monitor_report_dispatch(run->request->monitor, id);
    watched_run_begin(&run->watched, run->request->watcher, run->request->plan, id);
    if (plan_message != NULL) {
        plan_message->header.statement_id = id;
        send_plan(run, plan_message, remote_count);
    }
    transport_send(cluster->transport, COORDINATOR_RANK,
                   plan_lend(run->request->plan, order_header(MESSAGE_START, id)));
    pthread_mutex_unlock(&cluster->order_lock);
}

static int compare_queue_statistics(const void *left_item, const void *right_item)
{
    const QueueStatistics *left = left_item;
    const QueueStatistics *right = right_item;
    const uint32_t left_key[] = {left->queue_id, left->role, left->rank, left->process};
    const uint32_t right_key[] = {right->queue_id, right->role, right->rank, right->process};
    for (size_t index = 0; index < COUNT_OF(left_key); index++)
        if (left_key[index] != right_key[index])
            return left_key[index] < right_key[index] ? -1 : 1;
    return 0;
}

Status cluster_run(Cluster *cluster, const RunRequest *request, Arena *arena,
                   RunStatistics *statistics, Error *err)
{
    Message *plan_message = NULL;
    TRY(cancellation_check(request->cancellation, err));
    Batch row;
    if (constant_row_find(request->plan, arena, &row))
        return constant_row_give(request, &row, arena, statistics, err);
    Run run = {.cluster = cluster, .request = request, .failure = err, .arena = arena};
    list_remote_ranks(&run);
    if (run.ranks.count > 0)
        TRY(plan_encode(request->plan, order_header(MESSAGE_START, 0), &plan_message, err));
    for (uint32_t node_id = 0; node_id < request->plan->node_count; node_id++)
        LIST_APPEND(arena, &run.statistics.steps, (StepStatistics){0});

    start(&run, plan_message);
    await_reports(&run);
    watched_run_end(&run.watched);
    mailbox_close(&run.mailbox);
    arena_destroy(&run.scratch);

    if (run.statistics.queues.count > 0)
        qsort(run.statistics.queues.items, run.statistics.queues.count, sizeof(QueueStatistics),
              compare_queue_statistics);
    add_own_traffic(&run);
    *statistics = run.statistics;
    return run.status;
}
