/* Dispatch, the service and the exchange together, over the in-process transport. */
#include "common/memory.h"
#include "coordinator/px/dispatch.h"
#include "tests/unit/unit.h"
#include "worker/service.h"

#include <pthread.h>

enum { ROW_COUNT = 5000, SERVER_COUNT = 3, CLIENT_COUNT = 6, RUNS_PER_CLIENT = 20 };

#define ENDLESS (UINT64_C(1) << 50)

typedef struct Node {
    Transport *transport;
    Service *service;
    Cluster *cluster;
    size_t previous_memory_limit;
} Node;

typedef enum { READ_ALL, SAY_DONE, FAIL, CANCEL } Reaction;

typedef struct Client {
    Int128 sum;
    Cluster *cluster;
    size_t right_runs;
    uint64_t rows_by_role[ROLE_COUNT];
    Cancellation cancellation;
    Reaction reaction;
    Error err;
} Client;

static void node_start(Node *node)
{
    Error err;
    node->previous_memory_limit = memory_limit();
    CU_ASSERT_FATAL(transport_open(&node->transport, &err) == STATUS_OK);
    CU_ASSERT_FATAL(service_start(node->transport, 0, &node->service, &err) == STATUS_OK);
    CU_ASSERT_FATAL(cluster_open(node->transport, &node->cluster, &err) == STATUS_OK);
}

static void node_stop(Node *node)
{
    cluster_close(node->cluster);
    service_destroy(node->service);
    transport_close(node->transport, 0);
    memory_set_limit(node->previous_memory_limit);
}

static PlanNode *add_node(Plan *plan, PlanKind kind, PlanNode *input)
{
    PlanNode *node = plan_node_new(plan, kind, input, NULL);
    node->id = plan->node_count++;
    LIST_APPEND(plan->arena, &node->outputs, 0);
    return node;
}

static PlanNode *add_queue(Plan *plan, PlanNode *input, TeamId team, Distribution distribution)
{
    PlanNode *send = add_node(plan, PLAN_SEND, input);
    send->send = (SendNode){
        .queue_id = plan->queue_count++, .placement = {team, false}, .distribution = distribution};
    return add_node(plan, PLAN_RECEIVE, send);
}

/* The numbers from 1, through three queues. The second has one set on both of its sides. */
static Plan *series_plan(Arena *arena, uint64_t row_count)
{
    Plan *plan = ARENA_NEW(arena, Plan);
    *plan = (Plan){.arena = arena,
                   .set_count = 2,
                   .options = {.batch_rows = 50, .extent_rows = 200, .message_bytes = 64}};
    LIST_APPEND(arena, &plan->workers, (PlanWorker){0, SERVER_COUNT});
    PlanNode *node = add_node(plan, PLAN_SERIES, NULL);
    node->series = (SeriesNode){plan_add_column(plan, "i", type_of(TYPE_BIGINT)), 1, 1, row_count};
    node = add_queue(plan, node, TEAM_SET_1, DISTRIBUTE_ROUND_ROBIN);
    node = add_queue(plan, node, TEAM_SET_2, DISTRIBUTE_BROADCAST);
    node = add_queue(plan, node, TEAM_SET_2, DISTRIBUTE_QC_RANDOM);
    plan->root = add_node(plan, PLAN_RESULT, node);
    return plan;
}

static Status react(void *context, const Batch *batch, bool *is_done, Error *err)
{
    Client *client = context;
    for (size_t row = 0; row < batch->row_count; row++)
        client->sum += vector_value(&batch->columns[0], row).exact;
    *is_done = client->reaction == SAY_DONE;
    if (client->reaction == CANCEL)
        cluster_cancel(client->cluster, &client->cancellation);
    if (client->reaction == FAIL)
        return error_set(err, SQLSTATE_DISK_FULL, "no room for the result");
    return STATUS_OK;
}

static Status run(Client *client, Reaction reaction)
{
    *client = (Client){
        .cluster = client->cluster, .reaction = reaction, .right_runs = client->right_runs};
    Arena arena = {0};
    const RunRequest request = {.plan =
                                    series_plan(&arena, reaction == READ_ALL ? ROW_COUNT : ENDLESS),
                                react,
                                client,
                                &client->cancellation};
    RunStatistics statistics = {0};
    const Status status = cluster_run(client->cluster, &request, &arena, &statistics, &client->err);
    FOR_EACH (queue, &statistics.queues)
        client->rows_by_role[queue->role] += queue->rows;
    arena_destroy(&arena);
    return status;
}

static bool runs_right(Client *client, Reaction reaction)
{
    const Status status = run(client, reaction);
    switch (reaction) {
    case READ_ALL:
        return status == STATUS_OK && client->sum == ROW_COUNT * (ROW_COUNT + 1) / 2 &&
               client->rows_by_role[ROLE_PRODUCER] == (uint64_t)3 * ROW_COUNT &&
               client->rows_by_role[ROLE_CONSUMER] == (uint64_t)3 * ROW_COUNT;
    case SAY_DONE:
        return status == STATUS_OK && client->sum > 0;
    case FAIL:
        return status == STATUS_FAILED && client->err.sqlstate == SQLSTATE_DISK_FULL;
    default:
        return status == STATUS_FAILED && client->err.sqlstate == SQLSTATE_QUERY_CANCELED;
    }
}

static void *run_every_way(void *argument)
{
    Client *client = argument;
    for (size_t round = 0; round < RUNS_PER_CLIENT; round++) {
        const bool is_right = runs_right(client, (Reaction)(round % (CANCEL + 1)));
        client->right_runs += is_right;
    }
    return NULL;
}

UNIT_TEST(dispatch, statements_end_every_way_side_by_side)
{
    const size_t bytes_before = memory_in_use();
    Node node;
    node_start(&node);
    Client clients[CLIENT_COUNT];
    pthread_t threads[CLIENT_COUNT];
    for (size_t index = 0; index < CLIENT_COUNT; index++) {
        clients[index] = (Client){.cluster = node.cluster};
        pthread_create(&threads[index], NULL, run_every_way, &clients[index]);
    }
    for (size_t index = 0; index < CLIENT_COUNT; index++) {
        pthread_join(threads[index], NULL);
        CU_ASSERT_EQUAL(clients[index].right_runs, RUNS_PER_CLIENT);
    }
    node_stop(&node);
    CU_ASSERT_EQUAL(memory_in_use(), bytes_before);
}
