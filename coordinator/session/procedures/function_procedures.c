/* CREATE FUNCTION and DROP FUNCTION. */
#include "coordinator/bind/catalog/names.h"
#include "coordinator/bind/functions/user_functions.h"
#include "coordinator/session/bind_catalog.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "storage/transactions/transaction.h"

enum { NAME, SCHEMA, CONDITION, DEFINITION };

static AstName written_name(const ProcedureCall *call)
{
    return (AstName){.text = call->arguments[NAME], .schema = call->arguments[SCHEMA]};
}

static bool function_exists(const ProcedureCall *call)
{
    return transaction_find_entry(call->session->transaction, ENTRY_FUNCTION,
                                  call->arguments[NAME]) != NULL;
}

static Status store(const ProcedureCall *call, const char *definition, Error *err)
{
    TRY(transactions_allow_write(call->session, err));
    transaction_put_entry(call->session->transaction, ENTRY_FUNCTION, call->arguments[NAME],
                          definition);
    return STATUS_OK;
}

static Status run_create_function(ProcedureCall *call, Error *err)
{
    const BindCatalog catalog = session_bind_catalog(call->session);
    AstName name = written_name(call);
    TRY(resolve_new_name(call->arena, &catalog, &name, err));
    call->arguments[NAME] = name.text;
    const char *condition = call->arguments[CONDITION];
    if (function_exists(call) && strcmp(condition, "if") == 0)
        return STATUS_OK;
    if (function_exists(call) && strcmp(condition, "replace") != 0)
        return error_set(err, SQLSTATE_DUPLICATE_FUNCTION, "function \"%s\" already exists",
                         call->arguments[NAME]);
    /* Stored first, so that a call of itself is seen for what it is. A failure undoes it. */
    TRY(store(call, call->arguments[DEFINITION], err));
    return check_user_function(call->arena, &catalog, name.text, err);
}

static Status run_drop_function(ProcedureCall *call, Error *err)
{
    const BindCatalog catalog = session_bind_catalog(call->session);
    call->arguments[NAME] =
        resolve_name(call->arena, &catalog, NAMES_OF_FUNCTIONS, written_name(call)).text;
    if (function_exists(call))
        return store(call, NULL, err);
    if (strcmp(call->arguments[CONDITION], "if") == 0)
        return STATUS_OK;
    return error_set(err, SQLSTATE_UNDEFINED_FUNCTION, "function \"%s\" does not exist",
                     call->arguments[NAME]);
}

#define ARGUMENTS .parameters = {"name", "schema", "condition", "definition"}, .required_count = 4

static const Procedure rows[] = {
    {"create function", "CREATE FUNCTION", run_create_function, ARGUMENTS},
    {"drop function", "DROP FUNCTION", run_drop_function, ARGUMENTS},
};

const ProcedureFamily function_procedures = {rows, COUNT_OF(rows)};
