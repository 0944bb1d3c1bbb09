/* cluster.c: finding and losing workers, and the orders and questions that belong to no plan. */
#include "common/memory.h"
#include "coordinator/px/cluster_state.h"

static void tell_every_rank(Cluster *cluster, Message *message)
{
    pthread_mutex_lock(&cluster->order_lock);
    for (uint32_t rank = transport_size(cluster->transport); rank-- > 0;)
        transport_send(cluster->transport, rank, message_retain(message));
    pthread_mutex_unlock(&cluster->order_lock);
    message_release(message);
}

Status cluster_ask(Cluster *cluster, Message *question, AnswerReader *read, void *context,
                   Error *err)
{
    const uint32_t size = transport_size(cluster->transport);
    bool *is_settled = memory_allocate_zeroed(size * sizeof(bool));
    /* Statements are numbered upwards from 1, so the two never meet. */
    question->header.statement_id = UINT64_MAX - cluster->question_count++;
    Mailbox mailbox;
    mailbox_open(&mailbox, &cluster->mailroom, question->header.statement_id);
    tell_every_rank(cluster, question);
    Status status = STATUS_OK;
    for (uint32_t awaited = size; awaited > 0 && status == STATUS_OK;) {
        Message *answer = mailbox_await(&mailbox);
        awaited -= !is_settled[answer->header.source];
        is_settled[answer->header.source] = true;
        if (answer->header.kind != MESSAGE_NODE_LOST)
            status = read(context, answer, err);
        message_release(answer);
    }
    mailbox_close(&mailbox);
    memory_free(is_settled, size * sizeof(bool));
    return status;
}

/* Room for every rank's answer, by rank. */
typedef struct Answers {
    Arena *arena;
    void *items;
} Answers;

static Status read_node_info(void *context, const Message *answer, Error *err)
{
    const Answers *infos = context;
    return node_info_decode(infos->arena, answer, (NodeInfo *)infos->items + answer->header.source,
                            err);
}

static void tell_observer(const Cluster *cluster, uint32_t rank)
{
    if (cluster->loss_observer != NULL)
        cluster->loss_observer(cluster->loss_context,
                               &cluster->workers.items[cluster_instance_of(cluster, rank) - 1]);
}

/* The observer comes first, so that a statement which starts again is kept off the node. */
static void note_loss(void *context, uint32_t rank)
{
    Cluster *cluster = context;
    pthread_mutex_lock(&cluster->loss_lock);
    cluster->is_lost[rank] = true;
    tell_observer(cluster, rank);
    pthread_mutex_unlock(&cluster->loss_lock);
    mailroom_announce_loss(&cluster->mailroom, rank);
}

void cluster_observe_losses(Cluster *cluster, LossObserver *observer, void *context)
{
    pthread_mutex_lock(&cluster->loss_lock);
    cluster->loss_observer = observer;
    cluster->loss_context = context;
    FOR_EACH (worker, &cluster->workers)
        if (cluster->is_lost[worker->rank])
            tell_observer(cluster, worker->rank);
    pthread_mutex_unlock(&cluster->loss_lock);
}

static Status find_workers(Cluster *cluster, Error *err)
{
    const uint32_t size = transport_size(cluster->transport);
    NodeInfo *infos = ARENA_ZEROED(&cluster->arena, NodeInfo, size);
    cluster->is_lost = ARENA_ZEROED(&cluster->arena, bool, size);
    TRY(transport_listen(cluster->transport, PORT_COORDINATOR, mailroom_sort, &cluster->mailroom,
                         err));
    transport_on_loss(cluster->transport, note_loss, cluster);
    TRY(cluster_ask(cluster, message_create(order_header(MESSAGE_HELLO, 0), 0), read_node_info,
                    &(Answers){&cluster->arena, infos}, err));
    for (uint32_t rank = 0; rank < size; rank++) {
        if (infos[rank].host_name == NULL)
            return error_set(err, SQLSTATE_CONNECTION_FAILURE,
                             "rank %u was lost as the job was starting", rank);
        if (infos[rank].cpus > 0)
            LIST_APPEND(&cluster->arena, &cluster->workers,
                        (ClusterWorker){.inst_id = (uint32_t)cluster->workers.count + 1,
                                        .rank = rank,
                                        .host_name = infos[rank].host_name,
                                        .pid = infos[rank].pid,
                                        .cpus = infos[rank].cpus});
    }
    return STATUS_OK;
}

Status cluster_open(Transport *transport, Cluster **out, Error *err)
{
    Cluster *cluster = memory_allocate_zeroed(sizeof(Cluster));
    cluster->transport = transport;
    pthread_mutex_init(&cluster->order_lock, NULL);
    pthread_mutex_init(&cluster->loss_lock, NULL);
    mailroom_init(&cluster->mailroom, transport);
    if (find_workers(cluster, err) != STATUS_OK) {
        cluster_close(cluster);
        return STATUS_FAILED;
    }
    *out = cluster;
    return STATUS_OK;
}

void cluster_close(Cluster *cluster)
{
    tell_every_rank(cluster, message_create(order_header(MESSAGE_SHUT_DOWN, 0), 0));
    transport_on_loss(cluster->transport, NULL, NULL);
    transport_stop_listening(cluster->transport, PORT_COORDINATOR);
    mailroom_destroy(&cluster->mailroom);
    pthread_mutex_destroy(&cluster->loss_lock);
    pthread_mutex_destroy(&cluster->order_lock);
    arena_destroy(&cluster->arena);
    memory_free(cluster, sizeof(Cluster));
}

bool cluster_has_other_hosts(const Cluster *cluster)
{
    return transport_has_other_hosts(cluster->transport);
}

const ClusterWorkerList *cluster_workers(const Cluster *cluster)
{
    return &cluster->workers;
}

uint32_t cluster_instance_of(const Cluster *cluster, uint32_t rank)
{
    FOR_EACH (worker, &cluster->workers)
        if (worker->rank == rank)
            return worker->inst_id;
    return 0;
}

static Status read_node_state(void *context, const Message *answer, Error *err)
{
    const Answers *states = context;
    return node_state_decode(states->arena, answer,
                             (NodeState *)states->items + answer->header.source, err);
}

Status cluster_ask_state(Cluster *cluster, Arena *arena, NodeStateList *out, Error *err)
{
    const uint32_t size = transport_size(cluster->transport);
    NodeState *states = ARENA_ZEROED(arena, NodeState, size);
    TRY(cluster_ask(cluster, message_create(order_header(MESSAGE_ASK_STATE, 0), 0), read_node_state,
                    &(Answers){arena, states}, err));
    *out = (NodeStateList){.items = states, .capacity = size};
    for (uint32_t rank = 0; rank < size; rank++)
        if (states[rank].pid != 0)
            states[out->count++] = states[rank];
    return STATUS_OK;
}

void cluster_use_database(Cluster *cluster, const char *directory, bool is_durable,
                          const char *temp_directory)
{
    const DatabaseInfo info = {directory, temp_directory, is_durable};
    tell_every_rank(cluster, database_info_encode(order_header(MESSAGE_USE_DATABASE, 0), &info));
}

void cluster_forget_files(Cluster *cluster, const uint64_t *file_ids, size_t count)
{
    tell_every_rank(cluster, file_ids_encode(order_header(MESSAGE_FORGET_FILES, 0),
                                             (FileIds){file_ids, count}));
}

void cluster_configure(Cluster *cluster, uint32_t rank, const NodeOrders *orders)
{
    Message *message = node_orders_encode(order_header(MESSAGE_CONFIGURE, 0), orders);
    pthread_mutex_lock(&cluster->order_lock);
    transport_send(cluster->transport, rank, message);
    pthread_mutex_unlock(&cluster->order_lock);
}
