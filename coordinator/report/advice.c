#include "coordinator/report/advice.h"

#include "coordinator/explain/plan_lines.h"
#include "coordinator/report/advice_rules.h"

AdviceList advice_for(const Profile *profile)
{
    Adviser adviser = {.profile = profile, .arena = profile->arena};
    for (size_t index = 0; index < advice_rule_count; index++) {
        const AdviceRule *rule = adviser.rule = &advice_rules[index];
        if (rule->needs_complete_run && !profile->is_complete)
            continue;
        if (rule->check_statement != NULL)
            rule->check_statement(&adviser);
        FOR_EACH (line, &profile->table.lines)
            if (rule->check_step != NULL && line->is_operator)
                rule->check_step(&adviser, line->node_id);
    }
    return adviser.advice;
}

static void add_paragraph(Arena *arena, const char *text, NameList *out)
{
    enum { WIDTH = 94 };
    const char *margin = "   - ";
    while (*text != '\0') {
        size_t length = strnlen(text, WIDTH + 1);
        if (length > WIDTH) {
            const char *blank = memrchr(text, ' ', length);
            length = blank != NULL ? (size_t)(blank - text) : strcspn(text, " ");
        }
        LIST_APPEND(arena, out, arena_format(arena, "%s%.*s", margin, (int)length, text));
        text += length + strspn(text + length, " ");
        margin = "     ";
    }
}

void advice_format(const Profile *profile, NameList *out)
{
    Arena *arena = profile->arena;
    const AdviceList list = advice_for(profile);
    if (list.count > 0)
        plan_report_heading(arena, "Advice", out);
    FOR_EACH (advice, &list) {
        const char *place = advice->line_id != WHOLE_STATEMENT
                                ? arena_format(arena, " (line %zu)", advice->line_id)
                                : "";
        add_paragraph(arena,
                      arena_format(arena, "%s%s: %s %s", advice->title, place, advice->finding,
                                   advice->remedy),
                      out);
    }
}

/* Only this thread writes the record, so it needs no lock. */
NameList advice_for_explain(const Session *session, const ExplainRequest *request)
{
    Arena *arena = request->plan->arena;
    Monitored execution = {.statement = &session->monitor->statement};
    monitored_add_threads(&(Observation){.arena = arena}, &execution);
    const PlanTable table = plan_lines(request);
    const Profile profile = profile_of(arena, session->instance->cluster, &execution, &table);
    NameList lines = {0};
    advice_format(&profile, &lines);
    return lines;
}
