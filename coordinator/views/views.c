#include "coordinator/views/views.h"

#include <strings.h>

typedef struct ViewColumn {
    const char *name;
    TypeId type;
} ViewColumn;

/* Takes a view's values, row by row and in the order of its columns. */
typedef struct RowWriter {
    Arena *arena;
    LIST(Value) values;
} RowWriter;

typedef struct SystemView {
    const char *name;
    const ViewColumn *columns;
    size_t column_count;
    void (*scan)(const ViewSources *sources, RowWriter *writer);
} SystemView;

static void put_count(RowWriter *writer, uint64_t count)
{
    LIST_APPEND(writer->arena, &writer->values, (Value){.exact = count});
}

static void put_real(RowWriter *writer, double real)
{
    LIST_APPEND(writer->arena, &writer->values, (Value){.real = real});
}

static void put_text(RowWriter *writer, const char *text)
{
    LIST_APPEND(writer->arena, &writer->values,
                (Value){.text = text_copy(writer->arena, text_of(text))});
}

static const ViewColumn queue_columns[] = {
    {"dfo_number", TYPE_INTEGER}, {"tq_id", TYPE_INTEGER},    {"server_type", TYPE_TEXT},
    {"num_rows", TYPE_BIGINT},    {"bytes", TYPE_BIGINT},     {"open_time", TYPE_DOUBLE},
    {"avg_latency", TYPE_DOUBLE}, {"waits", TYPE_BIGINT},     {"timeouts", TYPE_BIGINT},
    {"process", TYPE_TEXT},       {"instance", TYPE_INTEGER},
};

/* A coordinator that is no worker is instance 0. */
static uint32_t instance_of(const ClusterWorkerList *workers, uint32_t rank)
{
    FOR_EACH (worker, workers)
        if (worker->rank == rank)
            return worker->inst_id;
    return 0;
}

static void scan_queues(const ViewSources *sources, RowWriter *writer)
{
    static const char *const roles[ROLE_COUNT] = {
        [ROLE_PRODUCER] = "Producer", [ROLE_CONSUMER] = "Consumer", [ROLE_RANGER] = "Ranger"};
    FOR_EACH (queue, sources->queues) {
        put_count(writer, 1); /* a statement has one DFO tree */
        put_count(writer, queue->queue_id);
        put_text(writer, roles[queue->role]);
        put_count(writer, queue->rows);
        put_count(writer, queue->bytes);
        put_real(writer, (double)queue->open_ns / 1e9);
        put_real(writer, (double)queue->latency_ns / 1e6);
        put_count(writer, queue->waits);
        put_count(writer, 0); /* no wait has a time limit */
        put_text(writer, queue->process == PROCESS_COORDINATOR
                             ? "QC"
                             : arena_format(writer->arena, "P%03u", queue->process));
        put_count(writer, instance_of(sources->workers, queue->rank));
    }
}

static const ViewColumn node_columns[] = {
    {"inst_id", TYPE_INTEGER}, {"host_name", TYPE_TEXT}, {"pid", TYPE_INTEGER},
    {"cpus", TYPE_INTEGER},    {"status", TYPE_TEXT},
};

static void scan_nodes(const ViewSources *sources, RowWriter *writer)
{
    FOR_EACH (worker, sources->workers) {
        put_count(writer, worker->inst_id);
        put_text(writer, worker->host_name);
        put_count(writer, worker->pid);
        put_count(writer, worker->cpus);
        put_text(writer, "ACTIVE"); /* the loss of a worker ends the job */
    }
}

static const ViewColumn parameter_columns[] = {
    {"name", TYPE_TEXT},
    {"value", TYPE_TEXT},
    {"display_value", TYPE_TEXT},
    {"isdefault", TYPE_TEXT},
    {"isses_modifiable", TYPE_TEXT},
    {"description", TYPE_TEXT},
};

static void scan_parameters(const ViewSources *sources, RowWriter *writer)
{
    for (size_t index = 0; index < parameter_count; index++) {
        const Parameter *parameter = &parameters[index];
        const char *value = parameter_show(parameter, sources->settings, writer->arena);
        put_text(writer, parameter->name);
        put_text(writer, value);
        put_text(writer, value);
        put_text(writer, parameter_is_default(parameter, sources->settings) ? "TRUE" : "FALSE");
        put_text(writer, parameter->is_fixed_at_start ? "FALSE" : "TRUE");
        put_text(writer, parameter->summary);
    }
}

static const SystemView views[] = {
    {"v$parameter", parameter_columns, COUNT_OF(parameter_columns), scan_parameters},
    {"v$pq_tqstat", queue_columns, COUNT_OF(queue_columns), scan_queues},
    {"v$px_node", node_columns, COUNT_OF(node_columns), scan_nodes},
};

static void expand(const SystemView *view, const ViewSources *sources, Arena *arena, ViewRows *out)
{
    for (size_t column = 0; column < view->column_count; column++) {
        LIST_APPEND(arena, &out->column_names, view->columns[column].name);
        LIST_APPEND(arena, &out->column_types, type_of(view->columns[column].type));
    }
    RowWriter writer = {.arena = arena};
    view->scan(sources, &writer);
    assert(view->column_count > 0 && writer.values.count % view->column_count == 0);
    out->row_count = writer.values.count / view->column_count;
    out->values = writer.values.items;
}

bool view_expand(const ViewSources *sources, Arena *arena, const char *name, ViewRows *out)
{
    for (size_t index = 0; index < COUNT_OF(views); index++) {
        if (strcasecmp(views[index].name, name) == 0) {
            expand(&views[index], sources, arena, out);
            return true;
        }
    }
    return false;
}
