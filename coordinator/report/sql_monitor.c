#include "coordinator/report/sql_monitor.h"

#include "coordinator/report/html_report.h"
#include "coordinator/report/text_report.h"
#include "coordinator/session/procedures/procedure.h"

#include <inttypes.h>
#include <strings.h>

enum { SQL_ID, SESSION_ID, SQL_EXEC_ID, REPORT_TYPE };

static const Procedure report_function = {.name = "dbms_sql_monitor.report_sql_monitor",
                                          .parameters = {[SQL_ID] = "sql_id",
                                                         [SESSION_ID] = "session_id",
                                                         [SQL_EXEC_ID] = "sql_exec_id",
                                                         [REPORT_TYPE] = "type"}};

static bool is_absent_or(const char *argument, const char *value)
{
    return argument == NULL || strcmp(argument, value) == 0;
}

static bool is_asked_for(const Observation *seen, const StatementRecord *statement,
                         const char *const *arguments)
{
    if (statement == &seen->reader->monitor->statement)
        return false;
    if (arguments[SQL_ID] == NULL && arguments[SESSION_ID] == NULL &&
        arguments[SQL_EXEC_ID] == NULL)
        return statement->session_id == seen->reader->id;
    return is_absent_or(arguments[SQL_ID], statement->sql_id.text) &&
           is_absent_or(arguments[SESSION_ID],
                        arena_format(seen->arena, "%u", statement->session_id)) &&
           is_absent_or(arguments[SQL_EXEC_ID],
                        arena_format(seen->arena, "%" PRIu64, execution_id_of(statement->key)));
}

/* The one that started last, or none. */
static MonitoredList find_execution(const Observation *seen, const char *const *arguments)
{
    const MonitoredList all = monitored_list(seen);
    MonitoredList found = {0};
    FOR_EACH (execution, &all)
        if (is_asked_for(seen, execution->statement, arguments) &&
            (found.count == 0 || execution->statement->key > found.items->statement->key))
            found = (MonitoredList){execution, 1, 1};
    return found;
}

static void add_text(const Observation *seen, const MonitoredList *found, NameList *out)
{
    if (found->count == 0) {
        LIST_APPEND(
            seen->arena, out,
            "NOTE: no such statement is monitored. The hint MONITOR makes sure that one is.");
        return;
    }
    monitored_add_threads(seen, found->items);
    const Profile profile = profile_of(seen->arena, seen->reader->instance->cluster, found->items,
                                       &found->items->statement->cursor->plan);
    text_report(&profile, out);
}

static void add_html(const Observation *seen, const MonitoredList *found, NameList *out)
{
    for (char *rest = html_report(seen, found); rest != NULL && *rest != '\0';)
        LIST_APPEND(seen->arena, out, strsep(&rest, "\n"));
}

static Status check_arguments(const char *const *arguments, Error *err)
{
    for (size_t place = SESSION_ID; place <= SQL_EXEC_ID; place++) {
        const char *number = arguments[place];
        if (number != NULL && number[strspn(number, "0123456789")] != '\0')
            return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "%s takes a whole number, not \"%s\"",
                             report_function.parameters[place], number);
    }
    const char *type = arguments[REPORT_TYPE];
    if (type == NULL || strcasecmp(type, "text") == 0 || strcasecmp(type, "html") == 0)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED, "report type \"%s\" is not supported", type);
    return error_hint(err, "Use TEXT or HTML.");
}

Status sql_monitor_report(const Session *session, Arena *arena, const AstStatement *tree,
                          NameList *out, Error *err)
{
    if (strcmp(tree->name.text, report_function.name) != 0)
        return error_at(err, tree->name.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "function %s is not supported", tree->name.text);
    ProcedureCall call = {0};
    TRY(procedure_place_arguments(&report_function, tree, &call, err));
    TRY(check_arguments(call.arguments, err));
    const char *type = call.arguments[REPORT_TYPE];
    Observation seen;
    TRY(observation_begin(session, arena, &seen, err));
    const MonitoredList found = find_execution(&seen, call.arguments);
    (type != NULL && strcasecmp(type, "html") == 0 ? add_html : add_text)(&seen, &found, out);
    observation_end(&seen);
    return STATUS_OK;
}
