/* V$SESSION_LONGOPS: the progress of long statements. */
#include "coordinator/monitor/monitored.h"
#include "coordinator/monitor/progress.h"

#include <inttypes.h>

enum { NS_PER_MICROSECOND = 1000, NS_PER_SECOND = 1000000000 };

static const ViewColumn operation_columns[] = {
    {"sid", TYPE_INTEGER},
    {"serial#", TYPE_INTEGER},
    {"opname", TYPE_TEXT},
    {"target", TYPE_TEXT},
    {"sofar", TYPE_BIGINT},
    {"totalwork", TYPE_BIGINT},
    {"units", TYPE_TEXT},
    {"start_time", TYPE_TIMESTAMP},
    {"last_update_time", TYPE_TIMESTAMP},
    {"time_remaining", TYPE_BIGINT},
    {"elapsed_seconds", TYPE_BIGINT},
    {"message", TYPE_TEXT},
    {"username", TYPE_TEXT},
    {"sql_id", TYPE_TEXT},
    {"sql_exec_start", TYPE_TIMESTAMP},
    {"sql_exec_id", TYPE_BIGINT},
};

static const char *const unit_names[] = {[WORK_ROWS] = "Rows",
                                         [WORK_BYTES] = "Bytes",
                                         [WORK_PARTITIONS] = "Partitions",
                                         [WORK_STATEMENTS] = "Statements"};

static const char *message_of(Arena *arena, const LongOperation *operation)
{
    if (operation->unit == WORK_STATEMENTS)
        return arena_format(arena, "%s: at place %" PRIu64, operation->name, operation->total);
    const bool has_target = operation->target != NULL;
    return arena_format(arena, "%s: %s%s%" PRIu64 " out of %" PRIu64 " %s done", operation->name,
                        has_target ? operation->target : "", has_target ? ": " : "",
                        operation->done, operation->total, unit_names[operation->unit]);
}

static void put_operation(RowWriter *writer, const LongOperation *operation)
{
    const OperationOwner *owner = &operation->owner;
    uint64_t left_ns = 0;
    const bool is_left_known = long_operation_time_left(operation, &left_ns);
    put_exact(writer, owner->session_id);
    put_exact(writer, owner->serial);
    put_text(writer, operation->name);
    put_text(writer, operation->target);
    put_exact(writer, operation->done);
    put_exact(writer, MIN(operation->total, (uint64_t)INT64_MAX));
    put_text(writer, unit_names[operation->unit]);
    put_exact(writer, operation->started_at_us);
    put_exact(writer,
              operation->started_at_us + (int64_t)(operation->elapsed_ns / NS_PER_MICROSECOND));
    put_exact_if(writer, is_left_known, (left_ns + NS_PER_SECOND - 1) / NS_PER_SECOND);
    put_exact(writer, operation->elapsed_ns / NS_PER_SECOND);
    put_text(writer, message_of(writer->arena, operation));
    put_text(writer, owner->user);
    put_text(writer, owner->sql_id.text);
    put_exact(writer, owner->started_at_us);
    put_exact_if(writer, owner->key != 0, execution_id_of(owner->key));
}

static void write_operations(const Observation *seen, RowWriter *writer)
{
    const LongOperationList operations = progress_of_all(seen);
    FOR_EACH (operation, &operations)
        put_operation(writer, operation);
}

DEFINE_OBSERVED_SCAN(operations)

static const SystemView rows[] = {
    {"v$session_longops", operation_columns, COUNT_OF(operation_columns), scan_operations,
     "The progress of each long step."},
};

const ViewFamily progress_views = {rows, COUNT_OF(rows)};
