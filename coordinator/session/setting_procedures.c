/* SET, SHOW, RESET, ALTER SESSION and ALTER SYSTEM SET. */
#include "coordinator/px/degree.h"
#include "coordinator/session/procedure.h"
#include "storage/transaction.h"

#include <stdlib.h>

static Status check_scope(const Parameter *parameter, ParameterScope wanted, Error *err)
{
    if (parameter->scope == SCOPE_BOTH || parameter->scope == wanted)
        return STATUS_OK;
    if (parameter->scope == SCOPE_START) {
        error_fill(err, 0, SQLSTATE_CANT_CHANGE_PARAMETER, "parameter \"%s\" is fixed at start-up",
                   parameter->name);
        return error_hint(err, "Start pxq with --set %s=VALUE.", parameter->name);
    }
    const bool is_system = parameter->scope == SCOPE_SYSTEM;
    error_fill(err, 0, SQLSTATE_CANT_CHANGE_PARAMETER, "parameter \"%s\" belongs to %s",
               parameter->name, is_system ? "the whole system" : "each session");
    return error_hint(err, "Use ALTER %s SET.", is_system ? "SYSTEM" : "SESSION");
}

Status session_set(Session *session, const char *name, const char *value, Error *err)
{
    const Parameter *parameter = NULL;
    TRY(parameter_find(name, &parameter, err));
    TRY(check_scope(parameter, SCOPE_SESSION, err));
    if (value != NULL)
        return parameter_set(parameter, &session->settings, value, err);
    parameter_copy(parameter, &session->settings, &session->system_settings);
    return STATUS_OK;
}

static Status run_set(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, 0, &name, err));
    return session_set(call->session, name, call->arguments[1], err);
}

static Status run_set_time_zone(ProcedureCall *call, Error *err)
{
    return session_set(call->session, "timezone", call->arguments[0], err);
}

static Status run_reset_all(ProcedureCall *call, Error *err)
{
    (void)err;
    call->session->settings = call->session->system_settings;
    return STATUS_OK;
}

static Status show(ProcedureCall *call, const char *name, Error *err)
{
    const Parameter *parameter = NULL;
    TRY(parameter_find(name, &parameter, err));
    const char *value = parameter_show(parameter, &call->session->settings, call->arena);
    return result_give_texts(call->sink, call->arena, (ResultColumns){.names = &parameter->name},
                             &(NameList){.items = &value, .count = 1}, err);
}

static Status run_show(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, 0, &name, err));
    return show(call, name, err);
}

static Status run_show_isolation(ProcedureCall *call, Error *err)
{
    return show(call, "transaction_isolation", err);
}

static Status run_session_parallel(ProcedureCall *call, Error *err)
{
    const char *mode = call->arguments[0];
    const char *kind = call->arguments[1];
    const char *degree = call->arguments[2];
    ParallelSetting setting = {.mode = strcmp(mode, "force") == 0    ? PARALLEL_FORCED
                                       : strcmp(mode, "enable") == 0 ? PARALLEL_ENABLED
                                                                     : PARALLEL_DISABLED};
    if (degree != NULL) {
        char *end = NULL;
        setting.degree = strtoull(degree, &end, 10);
        if (*end != '\0' || setting.degree < 1 || setting.degree > DEGREE_MAX)
            return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "the degree of parallelism must be from 1 to %d", DEGREE_MAX);
    }
    call->session->settings.parallel[strcmp(kind, "query") == 0 ? OPERATION_QUERY
                                     : strcmp(kind, "dml") == 0 ? OPERATION_DML
                                                                : OPERATION_DDL] = setting;
    return STATUS_OK;
}

/* In a transaction of its own: no ROLLBACK takes back what other sessions already follow. */
static Status store_parameter(Instance *instance, const Parameter *parameter, const char *value,
                              Error *err)
{
    Settings trial = settings_defaults();
    TRY(parameter_set(parameter, &trial, value, err));
    Transaction *transaction = transaction_begin(instance->database);
    transaction_put_entry(transaction, ENTRY_PARAMETER, parameter->name, value);
    return transaction_commit(transaction, err);
}

static Status run_alter_system(ProcedureCall *call, Error *err)
{
    Instance *instance = call->session->instance;
    const char *name;
    const char *value = call->arguments[1];
    const char *scope = call->arguments[2] != NULL ? call->arguments[2] : "both";
    const Parameter *parameter = NULL;
    TRY(procedure_argument(call, 0, &name, err));
    TRY(parameter_find(name, &parameter, err));
    TRY(check_scope(parameter, SCOPE_SYSTEM, err));
    if (strcmp(scope, "memory") != 0)
        TRY(store_parameter(instance, parameter, value, err));
    if (strcmp(scope, "spfile") == 0)
        return STATUS_OK;
    TRY(instance_set(instance, parameter, value, err));
    const Settings settings = instance_settings(instance);
    parameter_copy(parameter, &call->session->settings, &settings);
    return STATUS_OK;
}

static const Type text_type = {.id = TYPE_TEXT};
#define ONE_TEXT(name)                             \
    {                                              \
        1, (const char *const[]){name}, &text_type \
    }

static const Procedure rows[] = {
    {"alter system",
     "ALTER SYSTEM",
     run_alter_system,
     {"name", "value", "scope"},
     .required_count = 1},
    {"reset all", "RESET", .run = run_reset_all},
    {"session parallel",
     "ALTER SESSION",
     run_session_parallel,
     {"mode", "kind", "degree"},
     .required_count = 2},
    {"set", "SET", run_set, {"name", "value"}, .required_count = 1},
    {"set time zone", "SET", run_set_time_zone, {"value"}, .required_count = 1},
    {"show", "SHOW", run_show, {"name"}, 1, .columns = ONE_TEXT("setting")},
    {"show isolation", "SHOW", run_show_isolation, .columns = ONE_TEXT("transaction_isolation")},
};

const ProcedureFamily setting_procedures = {rows, COUNT_OF(rows)};
