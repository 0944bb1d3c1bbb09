/* SET, SHOW, RESET, ALTER SESSION and ALTER SYSTEM SET. */
#include "coordinator/px/degree.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/session_settings.h"
#include "storage/transactions/transaction.h"

#include <stdlib.h>

static Status run_set(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, 0, &name, err));
    return session_set(call->session, name, call->arguments[1], err);
}

static Status run_set_local(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, 0, &name, err));
    return session_set_local(call->session, name, call->arguments[1], err);
}

static Status run_set_time_zone(ProcedureCall *call, Error *err)
{
    const char *name = call->arguments[0];
    return session_set(call->session, "timezone",
                       name != NULL && strcasecmp(name, "local") == 0 ? NULL : name, err);
}

static Status run_reset_all(ProcedureCall *call, Error *err)
{
    (void)err;
    session_reset_settings(call->session);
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

static Status run_set_config(ProcedureCall *call, Error *err)
{
    static const char *const column_name = "set_config";
    TRY(call->arguments[2] != NULL ? run_set_local(call, err) : run_set(call, err));
    const Parameter *parameter = NULL;
    TRY(parameter_find(call->arguments[0], &parameter, err));
    const char *value = parameter_show(parameter, &call->session->settings, call->arena);
    return result_give_texts(call->sink, call->arena, (ResultColumns){.names = &column_name},
                             &(NameList){.items = &value, .count = 1}, err);
}

static Status run_show_isolation(ProcedureCall *call, Error *err)
{
    return show(call, "transaction_isolation", err);
}

static const char read_only_name[] = "transaction_read_only";

/* Clients that choose among servers ask this. */
static Status run_show_read_only(ProcedureCall *call, Error *err)
{
    const char *name = read_only_name;
    const char *value =
        call->session->is_read_only || database_is_read_only(call->session->instance->database)
            ? "on"
            : "off";
    return result_give_texts(call->sink, call->arena, (ResultColumns){.names = &name},
                             &(NameList){.items = &value, .count = 1}, err);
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
    TRY(database_check_writable(instance->database, err));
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
    TRY(parameter_check_scope(parameter, SCOPE_SYSTEM, err));
    if (strcmp(scope, "memory") != 0)
        TRY(store_parameter(instance, parameter, value, err));
    if (strcmp(scope, "spfile") == 0)
        return STATUS_OK;
    TRY(instance_set(instance, parameter, value, err));
    session_adopt_system_value(call->session, parameter);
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
    {"set config",
     "SELECT 1",
     run_set_config,
     {"name", "value", "local"},
     2,
     .columns = ONE_TEXT("set_config")},
    {"set local", "SET", run_set_local, {"name", "value"}, .required_count = 1},
    {"set time zone", "SET", run_set_time_zone, {"value"}, .required_count = 1},
    {"show", "SHOW", run_show, {"name"}, 1, .columns = ONE_TEXT("setting")},
    {"show isolation", "SHOW", run_show_isolation, .columns = ONE_TEXT("transaction_isolation")},
    {"show read only", "SHOW", run_show_read_only, .columns = ONE_TEXT(read_only_name)},
};

const ProcedureFamily setting_procedures = {rows, COUNT_OF(rows)};
