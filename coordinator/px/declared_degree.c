#include "coordinator/px/declared_degree.h"

#include "coordinator/bind/catalog/names.h"
#include "coordinator/px/degree.h"
#include "coordinator/session/bind_catalog.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "storage/transactions/transaction.h"

#include <stdlib.h>

Status declared_degree_read(const char *clause, uint32_t *degree, Error *err)
{
    if (strcmp(clause, "parallel") == 0 || strcmp(clause, "default") == 0) {
        *degree = TABLE_DEGREE_DEFAULT;
        return STATUS_OK;
    }
    char *end = "";
    const uint64_t number = strcmp(clause, "noparallel") == 0 ? 1 : strtoull(clause, &end, 10);
    if (*end != '\0' || number < 1 || number > DEGREE_MAX)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the degree of parallelism must be from 1 to %d", DEGREE_MAX);
    *degree = (uint32_t)number;
    return STATUS_OK;
}

static Status run_alter_table(ProcedureCall *call, Error *err)
{
    const char *name;
    uint32_t degree;
    TRY(procedure_argument(call, 0, &name, err));
    TRY(declared_degree_read(call->arguments[1] != NULL ? call->arguments[1] : "default", &degree,
                             err));
    TRY(transactions_allow_write(call->session, err));
    const BindCatalog catalog = session_bind_catalog(call->session);
    const AstName written = {.text = name, .schema = call->arguments[2]};
    TRY(check_written_schema(&catalog, &written, err));
    name = resolve_name(call->arena, &catalog, NAMES_OF_RELATIONS, written).text;
    return transaction_set_degree(call->session->transaction, name, degree, err);
}

static const Procedure rows[] = {
    {"alter table parallel",
     "ALTER TABLE",
     run_alter_table,
     {"table", "degree", "schema"},
     .required_count = 2},
};

const ProcedureFamily degree_procedures = {rows, COUNT_OF(rows)};
