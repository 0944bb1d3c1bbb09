#include "coordinator/explain/explain.h"

#include "common/buffer.h"
#include "common/types/utf8.h"
#include "coordinator/explain/steps.h"

#include <inttypes.h>
#include <math.h>

static const double ns_per_ms = 1e6;

typedef enum {
    FIELD_ID,
    FIELD_OPERATION,
    FIELD_NAME,
    FIELD_ROWS,
    FIELD_ACTUAL_ROWS,
    FIELD_ACTUAL_TIME,
    FIELD_QUEUE,
    FIELD_IN_OUT,
    FIELD_DISTRIBUTION,
    FIELD_METHOD,
    FIELD_COUNT
} Field;

static const struct {
    const char *heading;
    bool is_number, is_measured, is_parallel;
} fields[FIELD_COUNT] = {
    [FIELD_ID] = {"Id", .is_number = true},
    [FIELD_OPERATION] = {"Operation"},
    [FIELD_NAME] = {"Name"},
    [FIELD_ROWS] = {"Rows", .is_number = true},
    [FIELD_ACTUAL_ROWS] = {"A-Rows", .is_number = true, .is_measured = true},
    [FIELD_ACTUAL_TIME] = {"A-Time (ms)", .is_number = true, .is_measured = true},
    [FIELD_QUEUE] = {"TQ", .is_parallel = true},
    [FIELD_IN_OUT] = {"IN-OUT", .is_parallel = true},
    [FIELD_DISTRIBUTION] = {"PQ Distrib", .is_parallel = true},
    [FIELD_METHOD] = {"Method", .is_measured = true},
};

typedef struct TableRow {
    const char *cells[FIELD_COUNT];
} TableRow;

typedef struct Report {
    const ExplainRequest *request;
    Arena *arena;
    StepList steps;
    NameList lines;
} Report;

static void add_line(Report *report, const char *line)
{
    LIST_APPEND(report->arena, &report->lines, line);
}

static void add_rule(Report *report, size_t length)
{
    add_line(report, memset(arena_allocate_zeroed(report->arena, length + 1), '-', length));
}

static void add_heading(Report *report, const char *heading)
{
    add_line(report, "");
    add_line(report, heading);
    add_rule(report, strlen(heading));
}

static const char *format_estimate(Arena *arena, double rows)
{
    static const char *const suffixes[] = {"", "K", "M", "G", "T", "P", "E"};
    size_t power = 0;
    for (; rows >= 100000 && power + 1 < COUNT_OF(suffixes); power++)
        rows /= 1000;
    return arena_format(arena, "%.5g%s", rows > 0 && rows < 1 ? 1 : round(rows), suffixes[power]);
}

static void fill_measurements(const Report *report, const Step *step, TableRow *row)
{
    const StepStatistics *steps = report->request->statistics->steps.items;
    /* These two emit nothing, so their rows are those that they take. */
    const bool is_sink = step->node->kind == PLAN_SEND || step->node->kind == PLAN_MATERIALIZE;
    const PlanNode *counted = is_sink ? step->node->inputs.items[0] : step->node;
    const StepStatistics *own = &steps[step->node->id];
    row->cells[FIELD_ACTUAL_ROWS] =
        arena_format(report->arena, "%" PRIu64, steps[counted->id].rows);
    row->cells[FIELD_ACTUAL_TIME] =
        step->is_operator ? arena_format(report->arena, "%.2f", (double)own->time_ns / ns_per_ms)
                          : "";
    row->cells[FIELD_METHOD] = step->is_operator && own->method != NULL ? own->method : "";
}

static TableRow row_of_step(const Report *report, size_t id)
{
    Arena *arena = report->arena;
    const Step *step = &report->steps.items[id];
    TableRow row = {{
        [FIELD_ID] = arena_format(arena, "%c%3zu", step->predicates.count > 0 ? '*' : ' ', id),
        [FIELD_OPERATION] = arena_format(arena, "%*s%s", (int)step->depth, "", step->operation),
        [FIELD_NAME] = step->name,
        [FIELD_ROWS] = format_estimate(arena, step->node->estimated_rows),
        [FIELD_QUEUE] = step->queue,
        [FIELD_IN_OUT] = step->in_out,
        [FIELD_DISTRIBUTION] = step->distribution,
    }};
    if (report->request->statistics != NULL)
        fill_measurements(report, step, &row);
    return row;
}

static bool shows_field(const Report *report, Field field)
{
    return (!fields[field].is_measured || report->request->statistics != NULL) &&
           (!fields[field].is_parallel || report->request->plan->set_count > 0);
}

static const char *format_row(const Report *report, const TableRow *row, const size_t *widths)
{
    Buffer line = {0};
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!shows_field(report, field))
            continue;
        const char *cell = row->cells[field];
        const int padding = (int)(widths[field] - utf8_length(text_of(cell)));
        const int before = fields[field].is_number ? padding : 0;
        buffer_format(&line, "|%s%*s%s%*s ", field == FIELD_ID ? "" : " ", before, "", cell,
                      padding - before, "");
    }
    const char *text = arena_format(report->arena, "%s|", buffer_string(&line));
    buffer_destroy(&line);
    return text;
}

static void add_table(Report *report)
{
    const size_t row_count = report->steps.count + 1;
    TableRow *rows = ARENA_ZEROED(report->arena, TableRow, row_count);
    for (Field field = 0; field < FIELD_COUNT; field++)
        rows[0].cells[field] = fields[field].heading;
    for (size_t id = 0; id < report->steps.count; id++)
        rows[id + 1] = row_of_step(report, id);

    size_t widths[FIELD_COUNT] = {0};
    for (Field field = 0; field < FIELD_COUNT; field++)
        for (size_t row = 0; row < row_count && shows_field(report, field); row++)
            widths[field] = MAX(widths[field], utf8_length(text_of(rows[row].cells[field])));

    const char *headings = format_row(report, &rows[0], widths);
    add_rule(report, strlen(headings));
    add_line(report, headings);
    add_rule(report, strlen(headings));
    for (size_t row = 1; row < row_count; row++)
        add_line(report, format_row(report, &rows[row], widths));
    add_rule(report, strlen(headings));
}

static void add_predicates(Report *report)
{
    const size_t first_line = report->lines.count;
    for (size_t id = 0; id < report->steps.count; id++) {
        const char *margin = arena_format(report->arena, "%4zu - ", id);
        FOR_EACH (predicate, &report->steps.items[id].predicates) {
            if (report->lines.count == first_line)
                add_heading(report, "Predicate Information (identified by operation id):");
            add_line(report, arena_format(report->arena, "%s%s", margin, *predicate));
            margin = "       ";
        }
    }
}

static const struct {
    char letter;
    const char *title;
} hint_outcomes[HINT_USED] = {
    [HINT_UNUSED] = {'U', "Unused"},
    [HINT_UNRESOLVED] = {'N', "Unresolved"},
    [HINT_SYNTAX_ERROR] = {'E', "Syntax error"},
};

/* Such as "U - Unused (1), E - Syntax error (2)", or NULL if every hint was used. */
static const char *count_hints_not_used(const Report *report, const DirectiveList *directives)
{
    const char *counts = NULL;
    for (HintOutcome outcome = 0; outcome < HINT_USED; outcome++) {
        size_t count = 0;
        FOR_EACH (directive, directives)
            count += directive->outcome == outcome;
        if (count == 0)
            continue;
        const char *item =
            arena_format(report->arena, "%c - %s (%zu)", hint_outcomes[outcome].letter,
                         hint_outcomes[outcome].title, count);
        counts = counts == NULL ? item : arena_format(report->arena, "%s, %s", counts, item);
    }
    return counts;
}

static void add_hint_report(Report *report)
{
    const DirectiveList *directives = &report->request->parallel->directives;
    const char *counts = count_hints_not_used(report, directives);
    if (counts == NULL)
        return;
    add_heading(report,
                "Hint Report (identified by operation id / Query Block Name / Object Alias):");
    add_line(report, arena_format(report->arena, "Total hints for statement: %zu (%s)",
                                  directives->count, counts));
    FOR_EACH (directive, directives)
        if (directive->outcome != HINT_USED)
            add_line(report, arena_format(report->arena, "   %c -  %s / %s",
                                          hint_outcomes[directive->outcome].letter, directive->text,
                                          directive->reason));
}

NameList explain_plan(const ExplainRequest *request)
{
    Report report = {.request = request,
                     .arena = request->plan->arena,
                     .steps =
                         plan_steps(request->plan, request->statement, request->creates_table)};
    add_table(&report);
    add_predicates(&report);
    add_hint_report(&report);
    add_heading(&report, "Note");
    add_line(&report, arena_format(report.arena, "   - %s", request->parallel->degree.note));
    if (request->statistics != NULL) {
        add_line(&report, "");
        add_line(&report, arena_format(report.arena, "Planning Time: %.3f ms",
                                       (double)request->planning_ns / ns_per_ms));
        add_line(&report, arena_format(report.arena, "Execution Time: %.3f ms",
                                       (double)request->execution_ns / ns_per_ms));
    }
    return report.lines;
}
