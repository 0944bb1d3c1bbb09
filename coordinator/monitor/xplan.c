#include "coordinator/monitor/xplan.h"

#include "coordinator/explain/explain.h"
#include "coordinator/monitor/monitor_state.h"
#include "coordinator/session/procedures/procedure.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_EXPLAINED_PLANS = 64 };

struct ExplainedPlan {
    Arena arena; /* holds this too */
    ExplainedPlan *older;
    const char *statement_id; /* empty if it has none */
    PlanTable table;
};

static void remove_plan(ExplainedPlan **link)
{
    Arena arena = (*link)->arena;
    *link = (*link)->older;
    arena_destroy(&arena);
}

void xplan_store(SessionMonitor *session, const char *statement_id, const ExplainRequest *plan)
{
    const PlanTable table = explain_table(plan);
    Arena arena = {0};
    ExplainedPlan *stored = ARENA_NEW(&arena, ExplainedPlan);
    *stored = (ExplainedPlan){.arena = arena, .older = session->explained_plans};
    stored->statement_id =
        arena_format(&stored->arena, "%s", statement_id != NULL ? statement_id : "");
    stored->table = plan_table_copy(&stored->arena, &table);
    session->explained_plans = stored;

    size_t count = 1;
    for (ExplainedPlan **link = &stored->older; *link != NULL;) {
        if (strcmp((*link)->statement_id, stored->statement_id) == 0 ||
            ++count > MOST_EXPLAINED_PLANS)
            remove_plan(link);
        else
            link = &(*link)->older;
    }
}

void xplan_forget(SessionMonitor *session)
{
    while (session->explained_plans != NULL)
        remove_plan(&session->explained_plans);
}

static const struct {
    const char *word;
    unsigned parts;
    bool is_level;
} format_words[] = {
    {"basic", 0, true},
    {"serial", SHOW_TYPICAL & ~SHOW_PARALLEL, true},
    {"typical", SHOW_TYPICAL, true},
    {"all", SHOW_TYPICAL, true},
    {"advanced", SHOW_TYPICAL, true},
    {"rows", SHOW_ROWS, false},
    {"bytes", SHOW_BYTES, false},
    {"cost", SHOW_COST, false},
    {"parallel", SHOW_PARALLEL, false},
    {"partition", SHOW_PARTITIONS, false},
    {"predicate", SHOW_PREDICATES, false},
    {"hint_report", SHOW_HINT_REPORT, false},
    {"note", SHOW_NOTE, false},
};

static Status apply_format_word(const char *word, unsigned *parts, Error *err)
{
    const bool has_sign = *word == '+' || *word == '-';
    for (size_t index = 0; index < COUNT_OF(format_words); index++) {
        const unsigned named = format_words[index].parts;
        if (strcasecmp(word + has_sign, format_words[index].word) != 0 ||
            (has_sign && format_words[index].is_level))
            continue;
        if (format_words[index].is_level)
            *parts = named;
        else
            *parts = *word == '-' ? *parts & ~named : *parts | named;
        return STATUS_OK;
    }
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED, "plan format \"%s\" is not supported", word);
    return error_hint(err, "Use BASIC, SERIAL, TYPICAL, ALL or ADVANCED. EXPLAIN ANALYZE shows "
                           "actual rows and times.");
}

static Status parse_format(Arena *arena, const char *format, unsigned *parts, Error *err)
{
    *parts = SHOW_TYPICAL;
    char *rest = format != NULL ? arena_format(arena, "%s", format) : NULL;
    while (rest != NULL) {
        const char *word = strsep(&rest, " ,");
        if (*word != '\0')
            TRY(apply_format_word(word, parts, err));
    }
    return STATUS_OK;
}

static Status display(const SessionMonitor *session, Arena *arena, const char *table_name,
                      const char *statement_id, const char *format, NameList *out, Error *err)
{
    if (table_name != NULL && strcasecmp(table_name, "plan_table") != 0)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "a plan table other than PLAN_TABLE is not supported");
    unsigned parts = 0;
    TRY(parse_format(arena, format, &parts, err));
    const ExplainedPlan *plan = session->explained_plans;
    while (plan != NULL && statement_id != NULL && strcmp(plan->statement_id, statement_id) != 0)
        plan = plan->older;
    if (plan != NULL)
        plan_table_format(arena, &plan->table, parts, out);
    else if (statement_id != NULL)
        LIST_APPEND(
            arena, out,
            arena_format(arena, "Error: cannot fetch plan for statement_id '%s'", statement_id));
    else
        LIST_APPEND(arena, out, "Error: cannot fetch last explain plan from PLAN_TABLE");
    return STATUS_OK;
}

/* The lines do not refer to the cursor, which may go once the lock is let go. */
static void format_cursor(Arena *arena, const Cursor *cursor, unsigned parts, NameList *out)
{
    plan_report_heading(arena,
                        arena_format(arena, "SQL_ID  %s, child number %u", cursor->sql_id.text,
                                     cursor->child_number),
                        out);
    for (char *rest = arena_string(arena, cursor->text.bytes, cursor->text.length); rest != NULL;)
        LIST_APPEND(arena, out, strsep(&rest, "\n"));
    LIST_APPEND(arena, out, "");
    const PlanTable table = plan_table_copy(arena, &cursor->plan);
    plan_table_format(arena, &table, parts | SHOW_GRANULE_ACCESS, out);
}

static void format_children(const CursorCache *cache, Arena *arena, const char *sql_id,
                            uint32_t first, uint32_t last, unsigned parts, NameList *out)
{
    if (strlen(sql_id) != SQL_ID_LENGTH)
        return;
    SqlId id;
    memcpy(id.text, sql_id, sizeof id.text);
    for (const Cursor *child = cursor_cache_child(cache, id, first);
         child != NULL && child->child_number <= last;
         child = cursor_cache_child(cache, id, child->child_number + 1))
        format_cursor(arena, child, parts, out);
}

static Status display_cursor(const SessionMonitor *session, Arena *arena, const char *sql_id,
                             const char *child_number, const char *format, NameList *out,
                             Error *err)
{
    enum { MOST_DIGITS = 9 };
    unsigned parts = 0;
    TRY(parse_format(arena, format, &parts, err));
    uint32_t first = 0;
    uint32_t last = UINT32_MAX;
    if (child_number != NULL) {
        const size_t digits = strspn(child_number, "0123456789");
        if (digits == 0 || digits > MOST_DIGITS || child_number[digits] != '\0')
            return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "\"%s\" is not a child number",
                             child_number);
        first = last = (uint32_t)strtoul(child_number, NULL, 10);
    }
    NameList lines = {0};
    pthread_mutex_lock(&session->monitor->lock);
    if (sql_id != NULL)
        format_children(&session->monitor->cursors, arena, sql_id, first, last, parts, &lines);
    else if (session->previous_cursor != NULL)
        format_cursor(arena, session->previous_cursor, parts, &lines);
    pthread_mutex_unlock(&session->monitor->lock);

    /* The report starts at its first heading, without the blank line above it. */
    for (size_t index = 1; index < lines.count; index++)
        LIST_APPEND(arena, out, lines.items[index]);
    if (lines.count == 0)
        LIST_APPEND(arena, out,
                    sql_id != NULL
                        ? arena_format(arena, "NOTE: cannot fetch plan for SQL_ID: %s", sql_id)
                        : "NOTE: the session has run no statement that has a plan");
    return STATUS_OK;
}

Status xplan_report(const SessionMonitor *session, Arena *arena, const AstStatement *tree,
                    NameList *out, Error *err)
{
    static const Procedure of_plan = {.name = "dbms_xplan.display",
                                      .parameters = {"table_name", "statement_id", "format"}};
    static const Procedure of_cursor = {.name = "dbms_xplan.display_cursor",
                                        .parameters = {"sql_id", "cursor_child_no", "format"}};
    ProcedureCall call = {0};
    const char **arguments = call.arguments;
    if (strcmp(tree->name.text, of_plan.name) == 0) {
        TRY(procedure_place_arguments(&of_plan, tree, &call, err));
        return display(session, arena, arguments[0], arguments[1], arguments[2], out, err);
    }
    if (strcmp(tree->name.text, of_cursor.name) != 0)
        return error_at(err, tree->name.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "table function %s is not supported", tree->name.text);
    arguments[1] = "0"; /* the first child, unless NULL asks for all */
    TRY(procedure_place_arguments(&of_cursor, tree, &call, err));
    return display_cursor(session, arena, arguments[0], arguments[1], arguments[2], out, err);
}
