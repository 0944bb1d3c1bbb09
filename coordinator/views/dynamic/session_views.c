/* Views of the session's own settings and last statement, and of the nodes. */
#include "coordinator/admission/admission.h"
#include "coordinator/views/view.h"

static const ViewColumn queue_columns[] = {
    {"dfo_number", TYPE_INTEGER}, {"tq_id", TYPE_INTEGER},    {"server_type", TYPE_TEXT},
    {"num_rows", TYPE_BIGINT},    {"bytes", TYPE_BIGINT},     {"open_time", TYPE_DOUBLE},
    {"avg_latency", TYPE_DOUBLE}, {"waits", TYPE_BIGINT},     {"timeouts", TYPE_BIGINT},
    {"process", TYPE_TEXT},       {"instance", TYPE_INTEGER},
};

static Status scan_queues(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    static const char *const roles[ROLE_COUNT] = {
        [ROLE_PRODUCER] = "Producer", [ROLE_CONSUMER] = "Consumer", [ROLE_RANGER] = "Ranger"};
    FOR_EACH (queue, &session->queues) {
        const uint32_t inst_id = cluster_instance_of(session->instance->cluster, queue->rank);
        rows_belong_to(writer, inst_id);
        put_exact(writer, 1); /* a statement has one DFO tree */
        put_exact(writer, queue->queue_id);
        put_text(writer, roles[queue->role]);
        put_exact(writer, queue->rows);
        put_exact(writer, queue->bytes);
        put_real(writer, (double)queue->open_ns / 1e9);
        put_real(writer, (double)queue->latency_ns / 1e6);
        put_exact(writer, queue->waits);
        put_exact(writer, 0); /* no wait has a time limit */
        put_text(writer, queue->process == PROCESS_COORDINATOR
                             ? "QC"
                             : arena_format(writer->arena, "P%03u", queue->process));
        put_exact(writer, inst_id);
    }
    return STATUS_OK;
}

static const ViewColumn traffic_columns[] = {
    {"instance", TYPE_INTEGER},
    [1 + TRAFFIC_ROW_MESSAGES] = {"row_messages", TYPE_BIGINT},
    [1 + TRAFFIC_ROW_BYTES] = {"row_bytes", TYPE_BIGINT},
    [1 + TRAFFIC_CONTROL_MESSAGES] = {"control_messages", TYPE_BIGINT},
    [1 + TRAFFIC_CONTROL_BYTES] = {"control_bytes", TYPE_BIGINT},
    [1 + TRAFFIC_RECEIVED_MESSAGES] = {"received_messages", TYPE_BIGINT},
    [1 + TRAFFIC_RECEIVED_BYTES] = {"received_bytes", TYPE_BIGINT},
    [1 + TRAFFIC_PEAK_BUFFER_BYTES] = {"peak_buffer_bytes", TYPE_BIGINT},
    [1 + TRAFFIC_COMPRESSED_MESSAGES] = {"compressed_messages", TYPE_BIGINT},
    [1 + TRAFFIC_SAVED_BYTES] = {"saved_bytes", TYPE_BIGINT},
    [1 + TRAFFIC_LENT_GRANULES] = {"lent_granules", TYPE_BIGINT},
    [1 + TRAFFIC_BORROWED_GRANULES] = {"borrowed_granules", TYPE_BIGINT},
};

static Status scan_traffic(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    FOR_EACH (node, &session->traffic) {
        const uint32_t inst_id = cluster_instance_of(session->instance->cluster, node->rank);
        rows_belong_to(writer, inst_id);
        put_exact(writer, inst_id);
        for (TrafficCounter counter = 0; counter < TRAFFIC_COUNTER_COUNT; counter++)
            put_exact(writer, node->counters[counter]);
    }
    return STATUS_OK;
}

static const ViewColumn node_columns[] = {
    {"inst_id", TYPE_INTEGER}, {"host_name", TYPE_TEXT}, {"pid", TYPE_INTEGER},
    {"cpus", TYPE_INTEGER},    {"status", TYPE_TEXT},
};

static const char *node_status(const AdmissionNode *node)
{
    if (node->is_lost)
        return "LOST";
    return node->is_active ? "ACTIVE" : "DRAINED";
}

static Status scan_nodes(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    const AdmissionNode *nodes = admission_nodes(session->instance->admission, writer->arena);
    FOR_EACH (worker, cluster_workers(session->instance->cluster)) {
        put_exact(writer, worker->inst_id);
        put_text(writer, worker->host_name);
        put_exact(writer, worker->pid);
        put_exact(writer, worker->cpus);
        put_text(writer, node_status(&nodes[worker->inst_id - 1]));
    }
    return STATUS_OK;
}

static const ViewColumn parameter_columns[] = {
    {"name", TYPE_TEXT},
    {"type", TYPE_INTEGER},
    {"value", TYPE_TEXT},
    {"display_value", TYPE_TEXT},
    {"isdefault", TYPE_TEXT},
    {"isses_modifiable", TYPE_TEXT},
    {"issys_modifiable", TYPE_TEXT},
    {"description", TYPE_TEXT},
};

static int oracle_type_of(const Parameter *parameter)
{
    enum { BOOLEAN = 1, STRING = 2, INTEGER = 3, BIG_INTEGER = 6 };
    if (parameter->unit == UNIT_CHOICE && strcmp(parameter->choices[0], "FALSE") == 0)
        return BOOLEAN;
    if (parameter->keyword != NULL)
        return STRING;
    return parameter->unit == UNIT_COUNT   ? INTEGER
           : parameter->unit == UNIT_BYTES ? BIG_INTEGER
                                           : STRING;
}

static Status scan_parameters(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    for (size_t index = 0; index < parameter_count; index++) {
        const Parameter *parameter = &parameters[index];
        const char *value = parameter_show(parameter, &session->settings, writer->arena);
        put_text(writer, parameter->name);
        put_exact(writer, oracle_type_of(parameter));
        put_text(writer, value);
        put_text(writer, value);
        put_text(writer, parameter_is_default(parameter, &session->settings) ? "TRUE" : "FALSE");
        const ParameterScope scope = parameter->scope;
        put_text(writer, scope == SCOPE_BOTH || scope == SCOPE_SESSION ? "TRUE" : "FALSE");
        put_text(writer, scope == SCOPE_BOTH || scope == SCOPE_SYSTEM ? "IMMEDIATE" : "FALSE");
        put_text(writer, parameter->summary);
    }
    return STATUS_OK;
}

static const SystemView rows[] = {
    {"v$parameter", parameter_columns, COUNT_OF(parameter_columns), scan_parameters,
     "Each parameter, with the session's value."},
    {"v$pq_tqstat", queue_columns, COUNT_OF(queue_columns), scan_queues,
     "Each table queue, role and process of the session's last parallel statement."},
    {"v$pq_traffic", traffic_columns, COUNT_OF(traffic_columns), scan_traffic,
     "Each node's messages, bytes and buffers in the session's last parallel statement."},
    {"v$px_node", node_columns, COUNT_OF(node_columns), scan_nodes,
     "Each worker: ACTIVE, DRAINED or LOST."},
};

const ViewFamily session_views = {rows, COUNT_OF(rows)};
