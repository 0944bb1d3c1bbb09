/* Statements that end other sessions, or the job. */
#include "coordinator/session/procedures/procedure.h"

#include <stdlib.h>

static bool kill_session(Instance *instance, unsigned long id, unsigned long serial)
{
    pthread_mutex_lock(&instance->lock);
    Session *victim = instance->sessions;
    while (victim != NULL && (victim->id != id || victim->serial != serial))
        victim = victim->next;
    if (victim != NULL) {
        session_kill(victim);
        if (victim->identity.disconnect != NULL)
            victim->identity.disconnect(victim->identity.context);
    }
    pthread_mutex_unlock(&instance->lock);
    return victim != NULL;
}

static Status run_kill_session(ProcedureCall *call, Error *err)
{
    const char *argument;
    TRY(procedure_argument(call, 0, &argument, err));
    char *rest = NULL;
    const unsigned long id = strtoul(argument, &rest, 10);
    const bool has_serial = *rest == ',';
    const unsigned long serial = strtoul(rest + has_serial, &rest, 10);
    if (!has_serial || (*rest != '\0' && !text_starts_with(text_of(rest), text_of(",@"))))
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "a session is named as 'SID,SERIAL#', not '%s'", argument);
    if (id == call->session->id && serial == call->session->serial)
        return error_set(err, SQLSTATE_OBJECT_IN_USE, "a session cannot kill itself");
    if (!kill_session(call->session->instance, id, serial))
        return error_set(err, SQLSTATE_UNDEFINED_OBJECT, "there is no client session '%s'",
                         argument);
    return STATUS_OK;
}

static Status run_shutdown(ProcedureCall *call, Error *err)
{
    (void)err;
    instance_request_shutdown(call->session->instance);
    return STATUS_OK;
}

static const Procedure rows[] = {
    {"kill session", "ALTER SYSTEM", run_kill_session, {"session"}, .required_count = 1},
    {"shutdown", "SHUTDOWN", .run = run_shutdown},
};

const ProcedureFamily system_procedures = {rows, COUNT_OF(rows)};
