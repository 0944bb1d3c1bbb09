/* protobuf-c's fields are not const, hence the casts; packing only reads them. */
#include "proto/control.h"

#include "proto/control.pb-c.h"
#include "proto/protobuf.h"
#include "proto/server_codec.h"

MessageHeader control_header(MessageKind kind, uint32_t source, uint64_t statement_id)
{
    const bool is_for_coordinator = kind >= MESSAGE_NODE_INFO && kind <= MESSAGE_REPORT;
    return (MessageHeader){.statement_id = statement_id,
                           .source = source,
                           .port = is_for_coordinator ? PORT_COORDINATOR : PORT_WORKER,
                           .kind = (uint8_t)kind,
                           .is_urgent = kind <= MESSAGE_CANCEL};
}

Message *node_info_encode(MessageHeader header, const NodeInfo *info)
{
    Wire__NodeInfo wire = WIRE__NODE_INFO__INIT;
    wire.host_name = (char *)info->host_name;
    wire.pid = info->pid;
    wire.cpus = info->cpus;
    return protobuf_pack(header, &wire.base);
}

Status node_info_decode(Arena *arena, const Message *message, NodeInfo *out, Error *err)
{
    const Wire__NodeInfo *wire =
        protobuf_unpack(arena, &wire__node_info__descriptor, message_text(message));
    if (wire == NULL)
        return message_refuse(message->header.source, "description of itself", err);
    *out = (NodeInfo){.host_name = wire->host_name, .pid = wire->pid, .cpus = wire->cpus};
    return STATUS_OK;
}

Message *database_info_encode(MessageHeader header, const DatabaseInfo *info)
{
    Wire__Database wire = WIRE__DATABASE__INIT;
    wire.directory = (char *)info->directory;
    wire.temp_directory = (char *)info->temp_directory;
    wire.is_durable = info->is_durable;
    return protobuf_pack(header, &wire.base);
}

Status database_info_decode(Arena *arena, const Message *message, DatabaseInfo *out, Error *err)
{
    const Wire__Database *wire =
        protobuf_unpack(arena, &wire__database__descriptor, message_text(message));
    if (wire == NULL)
        return message_refuse(message->header.source, "database name", err);
    *out = (DatabaseInfo){.directory = wire->directory,
                          .temp_directory = wire->temp_directory,
                          .is_durable = wire->is_durable};
    return STATUS_OK;
}

Message *file_ids_encode(MessageHeader header, FileIds files)
{
    Wire__Files wire = WIRE__FILES__INIT;
    wire.n_ids = files.count;
    wire.ids = (uint64_t *)files.ids;
    return protobuf_pack(header, &wire.base);
}

Status file_ids_decode(Arena *arena, const Message *message, FileIds *out, Error *err)
{
    const Wire__Files *wire =
        protobuf_unpack(arena, &wire__files__descriptor, message_text(message));
    if (wire == NULL)
        return message_refuse(message->header.source, "list of files", err);
    *out = (FileIds){wire->ids, wire->n_ids};
    return STATUS_OK;
}

Message *node_orders_encode(MessageHeader header, const NodeOrders *orders)
{
    Wire__NodeOrders wire = WIRE__NODE_ORDERS__INIT;
    wire.min_servers = orders->pool.min_servers;
    wire.max_servers = orders->pool.max_servers;
    wire.idle_ns = orders->pool.idle_ns;
    wire.is_drained = orders->is_drained;
    return protobuf_pack(header, &wire.base);
}

Status node_orders_decode(Arena *arena, const Message *message, NodeOrders *out, Error *err)
{
    const Wire__NodeOrders *wire =
        protobuf_unpack(arena, &wire__node_orders__descriptor, message_text(message));
    if (wire == NULL || wire->min_servers > wire->max_servers || wire->idle_ns == 0)
        return message_refuse(message->header.source, "set of limits", err);
    *out = (NodeOrders){{wire->min_servers, wire->max_servers, wire->idle_ns}, wire->is_drained};
    return STATUS_OK;
}

static Wire__Failure *encode_failure(Arena *arena, const Error *failure)
{
    Wire__Failure *wire = protobuf_new(arena, &wire__failure__descriptor);
    wire->sqlstate = failure->sqlstate;
    wire->position = failure->position;
    wire->message = (char *)failure->message;
    wire->detail = (char *)failure->detail;
    wire->hint = (char *)failure->hint;
    return wire;
}

static const Error *decode_failure(Arena *arena, const Wire__Failure *wire)
{
    Error *failure = ARENA_NEW(arena, Error);
    error_fill(failure, wire->position,
               wire->sqlstate < SQLSTATE_COUNT ? wire->sqlstate : SQLSTATE_INTERNAL_ERROR, "%s",
               wire->message);
    error_fill_detail(failure, "%s", wire->detail);
    error_fill_hint(failure, "%s", wire->hint);
    return failure;
}

static void encode_queue(const QueueStatistics *queue, Wire__QueueStatistics *wire)
{
    wire->queue_id = queue->queue_id;
    wire->role = queue->role;
    wire->process = queue->process;
    wire->rows = queue->rows;
    wire->bytes = queue->bytes;
    wire->open_ns = queue->open_ns;
    wire->waits = queue->waits;
    wire->latency_ns = queue->latency_ns;
}

static QueueStatistics decode_queue(const Wire__QueueStatistics *wire, uint32_t rank)
{
    return (QueueStatistics){.queue_id = wire->queue_id,
                             .role = wire->role,
                             .rank = rank,
                             .process = wire->process,
                             .rows = wire->rows,
                             .bytes = wire->bytes,
                             .open_ns = wire->open_ns,
                             .waits = wire->waits,
                             .latency_ns = wire->latency_ns};
}

Message *report_encode(MessageHeader header, const Report *report)
{
    const RunStatistics *statistics = &report->statistics;
    Arena arena = {0};
    Wire__Report wire = WIRE__REPORT__INIT;
    if (report->failure != NULL)
        wire.failure = encode_failure(&arena, report->failure);
    wire.n_steps = statistics->steps.count;
    wire.steps = protobuf_new_list(&arena, &wire__step_statistics__descriptor, wire.n_steps);
    for (size_t index = 0; index < wire.n_steps; index++) {
        wire.steps[index]->rows = statistics->steps.items[index].rows;
        wire.steps[index]->time_ns = statistics->steps.items[index].time_ns;
        wire.steps[index]->method = (char *)statistics->steps.items[index].method;
        wire.steps[index]->peak_bytes = statistics->steps.items[index].peak_bytes;
        wire.steps[index]->spilled_bytes = statistics->steps.items[index].spilled_bytes;
        wire.steps[index]->empty_rows = statistics->steps.items[index].empty_rows;
        wire.steps[index]->bad_rows = statistics->steps.items[index].bad_rows;
    }
    wire.n_queues = statistics->queues.count;
    wire.queues = protobuf_new_list(&arena, &wire__queue_statistics__descriptor, wire.n_queues);
    for (size_t index = 0; index < wire.n_queues; index++)
        encode_queue(&statistics->queues.items[index], wire.queues[index]);
    wire.n_traffic = TRAFFIC_COUNTER_COUNT;
    wire.traffic = (uint64_t *)report->traffic.counters;
    wire.n_servers = statistics->servers.count;
    wire.servers = servers_encode(&arena, &statistics->servers);
    Message *message = protobuf_pack(header, &wire.base);
    arena_destroy(&arena);
    return message;
}

Status report_decode(Arena *arena, const Message *message, Report *out, Error *err)
{
    const uint32_t rank = message->header.source;
    const Wire__Report *wire =
        protobuf_unpack(arena, &wire__report__descriptor, message_text(message));
    if (wire == NULL || wire->n_traffic != TRAFFIC_COUNTER_COUNT)
        return message_refuse(rank, "report", err);
    *out = (Report){.failure = wire->failure != NULL ? decode_failure(arena, wire->failure) : NULL};
    out->traffic.rank = rank;
    memcpy(out->traffic.counters, wire->traffic, sizeof out->traffic.counters);
    for (size_t index = 0; index < wire->n_steps; index++) {
        const Wire__StepStatistics *step = wire->steps[index];
        LIST_APPEND(arena, &out->statistics.steps,
                    (StepStatistics){.rows = step->rows,
                                     .time_ns = step->time_ns,
                                     .method = step->method,
                                     .peak_bytes = step->peak_bytes,
                                     .spilled_bytes = step->spilled_bytes,
                                     .empty_rows = step->empty_rows,
                                     .bad_rows = step->bad_rows});
    }
    for (size_t index = 0; index < wire->n_queues; index++) {
        if (wire->queues[index]->role >= ROLE_COUNT)
            return message_refuse(rank, "report", err);
        LIST_APPEND(arena, &out->statistics.queues, decode_queue(wire->queues[index], rank));
    }
    return servers_decode(arena, wire->servers, wire->n_servers, rank, &out->statistics.servers,
                          err);
}
