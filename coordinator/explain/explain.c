#include "coordinator/explain/explain.h"

#include "coordinator/explain/plan_lines.h"

static const double ns_per_ms = 1e6;

typedef struct Report {
    const ExplainRequest *request;
    Arena *arena;
    NameList lines;
} Report;

static void add_line(Report *report, const char *line)
{
    LIST_APPEND(report->arena, &report->lines, line);
}

static void add_heading(Report *report, const char *heading)
{
    plan_report_heading(report->arena, heading, &report->lines);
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

static void add_note(Report *report)
{
    add_heading(report, "Note");
    FOR_EACH (note, &report->request->parallel->degree.notes)
        add_line(report, arena_format(report->arena, "   - %s", *note));
}

static NameList write_section(const ExplainRequest *request, void (*add_section)(Report *report))
{
    Report report = {.request = request, .arena = request->plan->arena};
    add_section(&report);
    return report.lines;
}

PlanTable explain_table(const ExplainRequest *request)
{
    PlanTable table = plan_lines(request);
    table.hint_report = write_section(request, add_hint_report);
    table.note = write_section(request, add_note);
    return table;
}

NameList explain_plan(const ExplainRequest *request)
{
    Report report = {.request = request, .arena = request->plan->arena};
    const PlanTable table = explain_table(request);
    plan_table_format(report.arena, &table, SHOW_TYPICAL, &report.lines);
    LIST_EXTEND(report.arena, &report.lines, &request->advice);
    if (request->statistics != NULL) {
        add_line(&report, "");
        add_line(&report, arena_format(report.arena, "Planning Time: %.3f ms",
                                       (double)request->planning_ns / ns_per_ms));
        add_line(&report, arena_format(report.arena, "Execution Time: %.3f ms",
                                       (double)request->execution_ns / ns_per_ms));
    }
    return report.lines;
}
