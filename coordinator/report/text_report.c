#include "coordinator/report/text_report.h"

#include "common/types/format.h"
#include "coordinator/report/advice.h"
#include "coordinator/report/amounts.h"

#include <ctype.h>
#include <inttypes.h>

enum { TIMELINE_COLUMNS = 40 };

static void add_fact(const Profile *profile, const char *name, const char *value, NameList *out)
{
    LIST_APPEND(profile->arena, out, arena_format(profile->arena, " %-16s: %s", name, value));
}

static void add_facts(const Profile *profile, NameList *out)
{
    Arena *arena = profile->arena;
    const Monitored *execution = &profile->execution;
    const StatementRecord *statement = execution->statement;
    char space[FORMAT_MAX_BYTES];
    const Text started =
        format_value(type_of(TYPE_TIMESTAMP), (Value){.exact = statement->started_at_us}, space);
    plan_report_heading(arena, "Global Information", out);
    add_fact(profile, "Status", execution->status, out);
    if (statement->error_message != NULL)
        add_fact(profile, "Error", statement->error_message, out);
    add_fact(profile, "Session", arena_format(arena, "%u", statement->session_id), out);
    add_fact(profile, "SQL ID", statement->sql_id.text, out);
    add_fact(profile, "SQL Execution ID",
             arena_format(arena, "%" PRIu64, execution_id_of(statement->key)), out);
    add_fact(profile, "Started (UTC)", arena_string(arena, started.bytes, started.length), out);
    add_fact(profile, "Duration", amount_of_time(arena, execution->elapsed_ns), out);
    add_fact(profile, "Queued", amount_of_time(arena, execution->queued_ns), out);
    add_fact(profile, "DOP", arena_format(arena, "%u", MAX(statement->dop, 1U)), out);
    if (statement->has_ended)
        add_fact(profile, "Rows", amount_of_rows(arena, statement->row_count), out);
}

static char mark_at(const ServerStatistics *thread, uint64_t time_ns)
{
    const Timeline *timeline = &thread->timeline;
    if (time_ns < timeline->start_ns || time_ns - timeline->start_ns >= thread->usage.elapsed_ns)
        return ' ';
    const size_t slice = (time_ns - timeline->start_ns) / MAX(timeline->slice_ns, 1U);
    unsigned waiting_percent = 0;
    for (PauseKind kind = 0; kind < PAUSE_KIND_COUNT && slice < timeline->slice_count; kind++)
        waiting_percent += timeline->slices[slice].percents[kind];
    return waiting_percent < 50 ? '#' : '.';
}

static const char *node_label(Arena *arena, const ProfileThread *thread)
{
    return thread->node != NULL ? arena_format(arena, "%u", thread->node->instance) : "";
}

static void add_servers(const Profile *profile, const ProfileThreadList *threads, NameList *out)
{
#define SERVER_ROW " %4s  %-6s  %3s  %10s  %10s  %10s  %s"
    Arena *arena = profile->arena;
    uint64_t span_ns = 0;
    FOR_EACH (thread, threads)
        span_ns = MAX(span_ns,
                      thread->statistics->timeline.start_ns + thread->statistics->usage.elapsed_ns);
    plan_report_heading(arena, "Servers", out);
    LIST_APPEND(arena, out,
                arena_format(arena, SERVER_ROW, "Node", "Server", "Set", "Busy", "Waiting", "CPU",
                             "Timeline (# busy, . waiting)"));
    FOR_EACH (thread, threads) {
        const ServerStatistics *server = thread->statistics;
        char marks[TIMELINE_COLUMNS + 1] = "";
        for (size_t column = 0; column < TIMELINE_COLUMNS; column++)
            marks[column] = mark_at(server, span_ns * (2 * column + 1) / 2 / TIMELINE_COLUMNS);
        const uint64_t busy_ns = thread_busy_ns(server);
        LIST_APPEND(
            arena, out,
            arena_format(arena, SERVER_ROW, node_label(arena, thread), thread->name,
                         thread->node != NULL ? arena_format(arena, "%u", server->team) : "",
                         amount_of_time(arena, busy_ns),
                         amount_of_time(arena, server->usage.elapsed_ns - busy_ns),
                         amount_of_time(arena, server->usage.cpu_ns), marks));
    }
#undef SERVER_ROW
}

#define QUEUE_ROW " %-8s  %-8s  %4s  %-6s  %15s"

static void add_queue_end(Arena *arena, const ProfileThreadList *threads, const char *queue,
                          const char *role, uint32_t step_id, NameList *out)
{
    FOR_EACH (thread, threads) {
        const StepProgress *progress = &thread->statistics->progress[step_id];
        if (progress->starts > 0)
            LIST_APPEND(arena, out,
                        arena_format(arena, QUEUE_ROW, queue, role, node_label(arena, thread),
                                     thread->name, amount_of_rows(arena, progress->rows)));
    }
}

static void add_queues(const Profile *profile, const ProfileThreadList *threads, NameList *out)
{
    Arena *arena = profile->arena;
    plan_report_heading(arena, "Table Queues", out);
    LIST_APPEND(arena, out,
                arena_format(arena, QUEUE_ROW, "Queue", "Role", "Node", "Server", "Rows"));
    for (size_t line_id = profile->table.lines.count; line_id-- > 0;) {
        const PlanLine *line = &profile->table.lines.items[line_id];
        const StepOutline *step = &profile->outline->steps[line->node_id];
        if (!line->is_operator || step->kind != PLAN_SEND)
            continue;
        add_queue_end(arena, threads, line->name, "Producer", line->node_id, out);
        add_queue_end(arena, threads, line->name, "Consumer", step->parent_id, out);
    }
}

/* Another user's text must not command the reader's terminal. */
static const char *without_controls(Arena *arena, const char *line)
{
    char *copy = arena_format(arena, "%s", line);
    for (char *at = copy; *at != '\0'; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    return copy;
}

void text_report(const Profile *profile, NameList *out)
{
    Arena *arena = profile->arena;
    NameList lines = {0};
    LIST_APPEND(arena, &lines, "SQL Monitoring Report");
    plan_report_heading(arena, "SQL Text", &lines);
    const Text sql = profile->execution.statement->cursor->text;
    for (char *rest = arena_string(arena, sql.bytes, sql.length); rest != NULL;)
        LIST_APPEND(arena, &lines, strsep(&rest, "\n"));
    add_facts(profile, &lines);
    advice_format(profile, &lines);
    LIST_APPEND(arena, &lines, "");
    plan_table_format(arena, &profile->table,
                      (SHOW_TYPICAL | SHOW_MEMORY) & ~(unsigned)(SHOW_BYTES | SHOW_COST), &lines);
    const ProfileThreadList threads = profile_threads(profile);
    if (threads.count > 0)
        add_servers(profile, &threads, &lines);
    if (profile->nodes.count > 0)
        add_queues(profile, &threads, &lines);
    FOR_EACH (line, &lines)
        LIST_APPEND(arena, out, without_controls(arena, *line));
}
