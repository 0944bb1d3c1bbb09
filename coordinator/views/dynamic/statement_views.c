/* Views of cursors, and of the executions that are monitored. */
#include "common/types/utf8.h"
#include "coordinator/monitor/monitored.h"

#include <math.h>

enum { NS_PER_MICROSECOND = 1000, SHORT_TEXT_CHARACTERS = 1000 };

static void put_sql_text(RowWriter *writer, const Cursor *cursor, size_t characters)
{
    put_text(writer, arena_string(writer->arena, cursor->text.bytes,
                                  utf8_prefix_bytes(cursor->text, characters)));
}

#define CURSOR_COLUMNS                                                           \
    {"sql_id", TYPE_TEXT}, {"sql_text", TYPE_TEXT}, {"sql_fulltext", TYPE_TEXT}, \
        {"plan_hash_value", TYPE_BIGINT}, {"executions", TYPE_BIGINT},           \
        {"px_servers_executions", TYPE_BIGINT}, {"elapsed_time", TYPE_BIGINT},   \
        {"cpu_time", TYPE_BIGINT},                                               \
    {                                                                            \
        "rows_processed", TYPE_BIGINT                                            \
    }

static const ViewColumn cursor_columns[] = {CURSOR_COLUMNS, {"child_number", TYPE_INTEGER}};
static const ViewColumn area_columns[] = {CURSOR_COLUMNS, {"version_count", TYPE_INTEGER}};

static void put_cursor(RowWriter *writer, const Cursor *cursor, const CursorTotals *totals)
{
    put_text(writer, cursor->sql_id.text);
    put_sql_text(writer, cursor, SHORT_TEXT_CHARACTERS);
    put_sql_text(writer, cursor, cursor->text.length);
    put_exact(writer, cursor->plan.hash);
    put_exact(writer, totals->executions);
    put_exact(writer, totals->server_executions);
    put_exact(writer, totals->elapsed_ns / NS_PER_MICROSECOND);
    put_exact(writer, totals->cpu_ns / NS_PER_MICROSECOND);
    put_exact(writer, totals->rows);
}

static void write_cursors(const Observation *seen, RowWriter *writer)
{
    for (const Cursor *cursor = seen->monitor->cursors.oldest; cursor != NULL;
         cursor = cursor->newer) {
        put_cursor(writer, cursor, &cursor->totals);
        put_exact(writer, cursor->child_number);
    }
}

/* A text shows the plan of its last child. */
static void write_areas(const Observation *seen, RowWriter *writer)
{
    const CursorCache *cache = &seen->monitor->cursors;
    for (const Cursor *last = cache->oldest; last != NULL; last = last->newer) {
        if (cursor_cache_child(cache, last->sql_id, last->child_number + 1) != NULL)
            continue;
        CursorTotals totals = {0};
        size_t child_count = 0;
        for (const Cursor *child = cursor_cache_child(cache, last->sql_id, 0); child != NULL;
             child = cursor_cache_child(cache, last->sql_id, child->child_number + 1)) {
            cursor_totals_add(&totals, &child->totals);
            child_count++;
        }
        put_cursor(writer, last, &totals);
        put_exact(writer, child_count);
    }
}

#define PROCESS_COLUMNS                                                                   \
    {"key", TYPE_BIGINT}, {"status", TYPE_TEXT}, {"sid", TYPE_INTEGER},                   \
        {"process_name", TYPE_TEXT}, {"sql_id", TYPE_TEXT}, {"sql_exec_id", TYPE_BIGINT}, \
    {                                                                                     \
        "sql_exec_start", TYPE_TIMESTAMP                                                  \
    }

static void put_process(const Observation *seen, RowWriter *writer, const Monitored *monitored,
                        const ServerStatistics *thread)
{
    enum { NUMBER_BITS = 17, TEAM_BITS = 2 };
    const StatementRecord *statement = monitored->statement;
    const bool is_server = thread->team != TEAM_COORDINATOR;
    observed_rank(seen, writer, thread->rank);
    put_exact(writer, (statement->key << TEAM_BITS | thread->team) << NUMBER_BITS |
                          (is_server ? thread->number : 0));
    put_text(writer, monitored->status);
    put_exact(writer,
              is_server ? server_sid(thread->rank, thread->process) : statement->session_id);
    /* Scripts know the coordinator's row by Oracle's name for it. */
    put_text(writer, is_server ? arena_format(seen->arena, "p%03u", thread->process) : "ora");
    put_text(writer, statement->sql_id.text);
    put_exact(writer, execution_id_of(statement->key));
    put_exact(writer, statement->started_at_us);
}

static const ViewColumn monitor_columns[] = {
    PROCESS_COLUMNS,
    {"elapsed_time", TYPE_BIGINT},
    {"cpu_time", TYPE_BIGINT},
    {"queuing_time", TYPE_BIGINT},
    {"px_server#", TYPE_INTEGER},
    {"px_server_set", TYPE_INTEGER},
    {"px_qcsid", TYPE_INTEGER},
    {"px_maxdop", TYPE_INTEGER},
    {"px_servers_requested", TYPE_INTEGER},
    {"px_servers_allocated", TYPE_INTEGER},
    {"sql_text", TYPE_TEXT},
    {"error_message", TYPE_TEXT},
};

static void put_coordinator(const Observation *seen, RowWriter *writer, const Monitored *monitored)
{
    const StatementRecord *statement = monitored->statement;
    const uint32_t planned = statement->dop * statement->set_count;
    const uint32_t requested = MAX(statement->grant.requested_servers, planned);
    const bool has_servers = requested > 0 && statement->statement_id != 0;
    put_process(seen, writer, monitored, &monitored->coordinator);
    put_exact(writer, monitored->elapsed_ns / NS_PER_MICROSECOND);
    put_exact(writer, (statement->session_cpu_ns + monitored->coordinator.usage.cpu_ns) /
                          NS_PER_MICROSECOND);
    put_exact(writer, monitored->queued_ns / NS_PER_MICROSECOND);
    put_null(writer);
    put_null(writer);
    put_null(writer);
    put_exact_if(writer, has_servers && planned > 0, statement->dop);
    put_exact_if(writer, requested > 0, requested);
    put_exact_if(writer, has_servers, planned);
    put_sql_text(writer, statement->cursor, SHORT_TEXT_CHARACTERS);
    put_text(writer, statement->error_message);
}

static void write_monitor(const Observation *seen, RowWriter *writer)
{
    const MonitoredList list = monitored_list(seen);
    FOR_EACH (monitored, &list) {
        monitored_add_threads(seen, monitored);
        put_coordinator(seen, writer, monitored);
        FOR_EACH (server, &monitored->servers) {
            put_process(seen, writer, monitored, server);
            put_exact(writer, server->usage.elapsed_ns / NS_PER_MICROSECOND);
            put_exact(writer, server->usage.cpu_ns / NS_PER_MICROSECOND);
            put_exact(writer, 0); /* servers are taken only after the queue */
            put_exact(writer, server->number);
            put_exact(writer, server->team);
            put_exact(writer, monitored->statement->session_id);
            put_nulls_to_end(writer, COUNT_OF(monitor_columns));
        }
    }
}

static const ViewColumn plan_columns[] = {
    PROCESS_COLUMNS,
    {"plan_line_id", TYPE_INTEGER},
    {"plan_operation", TYPE_TEXT},
    {"plan_options", TYPE_TEXT},
    {"plan_object_name", TYPE_TEXT},
    {"plan_cardinality", TYPE_BIGINT},
    {"starts", TYPE_BIGINT},
    {"output_rows", TYPE_BIGINT},
    {"workarea_max_mem", TYPE_BIGINT},
    {"workarea_max_tempseg", TYPE_BIGINT},
};

static void put_operation_and_options(RowWriter *writer, const char *line)
{
    static const char *const operations[] = {
        "BUFFER",       "COUNT",          "EXTERNAL TABLE ACCESS",
        "FIXED TABLE",  "HASH JOIN",      "HASH",
        "JOIN FILTER",  "LOAD AS SELECT", "MERGE JOIN",
        "NESTED LOOPS", "PX BLOCK",       "PX SEND",
        "SORT",         "STOPKEY FILTER", "TABLE ACCESS",
        "WINDOW"};
    size_t length = strlen(line);
    for (size_t index = COUNT_OF(operations); index-- > 0;)
        if (text_starts_with(text_of(line), text_of(operations[index])))
            length = strlen(operations[index]);
    put_text(writer, arena_string(writer->arena, line, length));
    put_text(writer, line[length] != '\0' ? line + length + 1 : NULL);
}

static StepProgress progress_at(const ServerStatistics *thread, uint32_t node_id)
{
    return node_id < thread->node_count ? thread->progress[node_id] : (StepProgress){0};
}

static void put_plan(const Observation *seen, RowWriter *writer, const Monitored *monitored,
                     const ServerStatistics *thread)
{
    static const double most_rows = 1e18;
    const StatementRecord *statement = monitored->statement;
    const PlanTable *plan = &statement->cursor->plan;
    for (size_t id = 0; id < plan->lines.count; id++) {
        const PlanLine *line = &plan->lines.items[id];
        const StepProgress own = progress_at(thread, line->node_id);
        put_process(seen, writer, monitored, thread);
        put_exact(writer, id);
        put_operation_and_options(writer, line->operation);
        put_text(writer, line->name[0] != '\0' ? line->name : NULL);
        put_exact(writer, (int64_t)fmin(ceil(line->rows), most_rows));
        put_exact(writer, own.starts);
        put_exact(writer, own.starts > 0 ? progress_at(thread, line->counted_node_id).rows : 0);
        put_exact_if(writer, line->is_operator && own.peak_bytes > 0, own.peak_bytes);
        put_exact_if(writer, line->is_operator && own.spilled_bytes > 0, own.spilled_bytes);
    }
}

static void write_plans(const Observation *seen, RowWriter *writer)
{
    const MonitoredList list = monitored_list(seen);
    FOR_EACH (monitored, &list) {
        monitored_add_threads(seen, monitored);
        put_plan(seen, writer, monitored, &monitored->coordinator);
        FOR_EACH (server, &monitored->servers)
            put_plan(seen, writer, monitored, server);
    }
}

DEFINE_OBSERVED_SCAN(cursors)
DEFINE_OBSERVED_SCAN(areas)
DEFINE_OBSERVED_SCAN(monitor)
DEFINE_OBSERVED_SCAN(plans)

static const SystemView rows[] = {
    {"v$sql", cursor_columns, COUNT_OF(cursor_columns), scan_cursors,
     "Each cursor: a statement's text with one plan."},
    {"v$sql_monitor", monitor_columns, COUNT_OF(monitor_columns), scan_monitor,
     "The coordinator (ora) and servers of each statement that is parallel or takes 5 s."},
    {"v$sql_plan_monitor", plan_columns, COUNT_OF(plan_columns), scan_plans,
     "Each plan line of each KEY of V$SQL_MONITOR, with its rows so far."},
    {"v$sqlarea", area_columns, COUNT_OF(area_columns), scan_areas,
     "The sums of the cursors of each text."},
};

const ViewFamily statement_views = {rows, COUNT_OF(rows)};
