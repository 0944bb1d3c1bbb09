#include "coordinator/session/session_settings.h"

Status parameter_check_scope(const Parameter *parameter, ParameterScope wanted, Error *err)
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

static uint64_t bit_of(const Parameter *parameter)
{
    return UINT64_C(1) << (parameter - parameters);
}

static void copy_parameters(uint64_t chosen, Settings *target, const Settings *source)
{
    for (size_t index = 0; index < parameter_count; index++)
        if ((chosen & bit_of(&parameters[index])) != 0)
            parameter_copy(&parameters[index], target, source);
}

static Status find_for_session(const char *name, const Parameter **out, Error *err)
{
    TRY(parameter_find(name, out, err));
    return parameter_check_scope(*out, SCOPE_SESSION, err);
}

static Status assign(Session *session, const Parameter *parameter, const char *value, Error *err)
{
    if (value != NULL)
        return parameter_set(parameter, &session->settings, value, err);
    parameter_copy(parameter, &session->settings, &session->reset_settings);
    return STATUS_OK;
}

Status session_set(Session *session, const char *name, const char *value, Error *err)
{
    const Parameter *parameter = NULL;
    TRY(find_for_session(name, &parameter, err));
    TRY(assign(session, parameter, value, err));
    const uint64_t bit = bit_of(parameter);
    session->set_locally &= ~bit;
    session->set_by_statement =
        value != NULL ? session->set_by_statement | bit : session->set_by_statement & ~bit;
    return STATUS_OK;
}

Status session_set_at_start(Session *session, const char *name, const char *value, Error *err)
{
    const Parameter *parameter = NULL;
    TRY(find_for_session(name, &parameter, err));
    TRY(assign(session, parameter, value, err));
    parameter_copy(parameter, &session->reset_settings, &session->settings);
    session->set_at_start |= bit_of(parameter);
    return STATUS_OK;
}

Status session_set_local(Session *session, const char *name, const char *value, Error *err)
{
    const Parameter *parameter = NULL;
    TRY(find_for_session(name, &parameter, err));
    if ((session->set_locally & bit_of(parameter)) == 0)
        parameter_copy(parameter, &session->lasting_settings, &session->settings);
    session->set_locally |= bit_of(parameter);
    return assign(session, parameter, value, err);
}

void session_forget_local_settings(Session *session)
{
    if (session->set_locally != 0)
        copy_parameters(session->set_locally, &session->settings, &session->lasting_settings);
    session->set_locally = 0;
}

void session_reset_settings(Session *session)
{
    session->settings = session->reset_settings;
    session->set_by_statement = session->set_locally = 0;
}

static void take_system_settings(Session *session)
{
    session->settings_version = session->instance->settings_version;
    const Settings current = instance_settings(session->instance);
    const uint64_t unset = ~session->set_by_statement;
    copy_parameters(~session->set_at_start, &session->reset_settings, &current);
    copy_parameters(unset & session->set_locally, &session->lasting_settings,
                    &session->reset_settings);
    copy_parameters(unset & ~session->set_locally, &session->settings, &session->reset_settings);
}

void session_follow_system(Session *session)
{
    if (session->settings_version != session->instance->settings_version)
        take_system_settings(session);
}

void session_adopt_system_value(Session *session, const Parameter *parameter)
{
    const uint64_t others = ~bit_of(parameter);
    session->set_at_start &= others;
    session->set_by_statement &= others;
    session->set_locally &= others;
    take_system_settings(session);
}
