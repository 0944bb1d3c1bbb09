#include "coordinator/report/html_report.h"

#include "coordinator/report/advice.h"
#include "storage/export/json_writer.h"

#include <inttypes.h>
#include <math.h>

static const unsigned char page_html[] = {
#include "coordinator/report/page.html.bytes"
    0};
static const unsigned char page_css[] = {
#include "coordinator/report/page.css.bytes"
    0};
static const unsigned char page_js[] = {
#include "coordinator/report/page.js.bytes"
    0};

typedef struct Page {
    Arena *arena;
    Buffer text;
} Page;

/* Starts a value: a member of an object or, if `key` is NULL, an item of an array. */
static void start_value(Page *page, const char *key)
{
    if (strchr("[{", page->text.bytes[page->text.length - 1]) == NULL)
        buffer_append_string(&page->text, ",");
    if (key != NULL)
        buffer_format(&page->text, "\"%s\":", key);
}

static void open_with(Page *page, const char *key, const char *bracket)
{
    start_value(page, key);
    buffer_append_string(&page->text, bracket);
}

static void close_with(Page *page, const char *bracket)
{
    buffer_append_string(&page->text, bracket);
}

static void put_number(Page *page, const char *key, uint64_t number)
{
    start_value(page, key);
    buffer_format(&page->text, "%" PRIu64, number);
}

/* Within a script element, only "<" can start anything that ends it. */
static void put_string(Page *page, const char *key, const char *string)
{
    start_value(page, key);
    const Text quoted = json_string(page->arena, text_copy(page->arena, text_of(string)));
    for (const char *at = quoted.bytes; at < quoted.bytes + quoted.length; at++) {
        if (*at == '<')
            buffer_append_string(&page->text, "\\u003c");
        else
            buffer_append(&page->text, at, 1);
    }
}

static void put_strings(Page *page, const char *key, const NameList *strings)
{
    open_with(page, key, "[");
    FOR_EACH (string, strings)
        put_string(page, NULL, *string);
    close_with(page, "]");
}

/* Pairs of a thread's place in the list and its rows, for those that have run the step. */
static void put_queue_end(Page *page, const char *key, const ProfileThreadList *threads,
                          uint32_t step_id)
{
    open_with(page, key, "[");
    for (size_t index = 0; index < threads->count; index++) {
        const StepProgress *progress = &threads->items[index].statistics->progress[step_id];
        if (progress->starts == 0)
            continue;
        open_with(page, NULL, "[");
        put_number(page, NULL, index);
        put_number(page, NULL, progress->rows);
        close_with(page, "]");
    }
    close_with(page, "]");
}

static void put_line(Page *page, const Profile *profile, const ProfileThreadList *threads,
                     const PlanLine *line)
{
    static const double most_rows = 1e18;
    const StepOutline *step = &profile->outline->steps[line->node_id];
    open_with(page, NULL, "{");
    put_number(page, "depth", line->depth);
    put_string(page, "operation", line->operation);
    put_string(page, "name", line->name);
    put_string(page, "dfo", line->queue);
    put_string(page, "method", line->method);
    put_strings(page, "predicates", &line->predicates);
    put_number(page, "estimatedRows", (uint64_t)fmin(ceil(line->rows), most_rows));
    put_number(page, "rows", line->actual_rows);
    put_number(page, "timeNs", line->actual_ns);
    put_number(page, "memoryBytes", line->peak_bytes);
    put_number(page, "spilledBytes", line->spilled_bytes);
    if (line->is_operator && step->kind == PLAN_SEND) {
        open_with(page, "queue", "{");
        put_string(page, "distribution", line->distribution);
        put_string(page, "inOut", line->in_out);
        put_queue_end(page, "producers", threads, line->node_id);
        put_queue_end(page, "consumers", threads, step->parent_id);
        close_with(page, "}");
    }
    close_with(page, "}");
}

static void put_thread(Page *page, const ProfileThread *thread)
{
    const ServerStatistics *server = thread->statistics;
    const Timeline *timeline = &server->timeline;
    open_with(page, NULL, "{");
    put_string(page, "name", thread->name);
    put_number(page, "node", thread->node != NULL ? thread->node->instance : 0);
    put_string(page, "host", thread->node != NULL ? thread->node->host_name : "");
    put_number(page, "set", server->team);
    put_number(page, "startNs", timeline->start_ns);
    put_number(page, "elapsedNs", server->usage.elapsed_ns);
    put_number(page, "busyNs", thread_busy_ns(server));
    put_number(page, "cpuNs", server->usage.cpu_ns);
    put_number(page, "sliceNs", timeline->slice_ns);
    open_with(page, "pausePercents", "[");
    for (size_t slice = 0; slice < timeline->slice_count; slice++)
        for (PauseKind kind = 0; kind < PAUSE_KIND_COUNT; kind++)
            put_number(page, NULL, timeline->slices[slice].percents[kind]);
    close_with(page, "]}");
}

static void put_advice(Page *page, const Advice *advice)
{
    open_with(page, NULL, "{");
    put_string(page, "title", advice->title);
    if (advice->line_id != WHOLE_STATEMENT)
        put_number(page, "line", advice->line_id);
    put_string(page, "finding", advice->finding);
    put_string(page, "remedy", advice->remedy);
    close_with(page, "}");
}

static void put_facts(Page *page, const Monitored *execution)
{
    const StatementRecord *statement = execution->statement;
    const Text sql = statement->cursor->text;
    put_string(page, "sql", arena_string(page->arena, sql.bytes, sql.length));
    put_string(page, "sqlId", statement->sql_id.text);
    put_number(page, "executionId", execution_id_of(statement->key));
    put_number(page, "session", statement->session_id);
    put_string(page, "status", execution->status);
    if (statement->error_message != NULL)
        put_string(page, "error", statement->error_message);
    if (statement->has_ended)
        put_number(page, "rows", statement->row_count);
    put_number(page, "startedAtMs", (uint64_t)statement->started_at_us / 1000);
    put_number(page, "elapsedNs", execution->elapsed_ns);
    put_number(page, "queuedNs", execution->queued_ns);
    put_number(page, "dop", MAX(statement->dop, 1U));
}

static void put_execution(Page *page, const Profile *profile)
{
    const ProfileThreadList threads = profile_threads(profile);
    const AdviceList advice = advice_for(profile);
    open_with(page, NULL, "{");
    put_facts(page, &profile->execution);
    open_with(page, "advice", "[");
    FOR_EACH (item, &advice)
        put_advice(page, item);
    close_with(page, "]");
    open_with(page, "lines", "[");
    FOR_EACH (line, &profile->table.lines)
        put_line(page, profile, &threads, line);
    close_with(page, "]");
    open_with(page, "threads", "[");
    FOR_EACH (thread, &threads)
        put_thread(page, thread);
    close_with(page, "]}");
}

/* Copies the template up to the slot, and returns what follows that. */
static const char *copy_up_to(Page *page, const char *rest, const char *slot)
{
    const char *found = strstr(rest, slot);
    assert(found != NULL);
    buffer_append(&page->text, rest, (size_t)(found - rest));
    return found + strlen(slot);
}

char *html_report(const Observation *seen, const MonitoredList *executions)
{
    Page page = {.arena = seen->arena};
    const char *rest = copy_up_to(&page, (const char *)page_html, "{{page.css}}");
    buffer_append_string(&page.text, (const char *)page_css);
    rest = copy_up_to(&page, rest, "{{executions}}");
    buffer_append_string(&page.text, "[");
    FOR_EACH (execution, executions) {
        monitored_add_threads(seen, execution);
        const Profile profile = profile_of(seen->arena, seen->reader->instance->cluster, execution,
                                           &execution->statement->cursor->plan);
        put_execution(&page, &profile);
    }
    close_with(&page, "]");
    rest = copy_up_to(&page, rest, "{{page.js}}");
    buffer_append_string(&page.text, (const char *)page_js);
    buffer_append_string(&page.text, rest);
    char *html = arena_string(seen->arena, page.text.bytes, page.text.length);
    buffer_destroy(&page.text);
    return html;
}
