/* vacuum.c: the statements that do at once what upkeep would put off. */
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "coordinator/upkeep/analysis.h"
#include "coordinator/upkeep/compactor.h"
#include "storage/transactions/transaction.h"

enum { TABLES, FULL, ANALYZE, OPTIONS };

typedef struct Vacuum {
    NameList tables;
    bool is_full, analyzes;
} Vacuum;

static NameList split_at_commas(Arena *arena, const char *list)
{
    NameList items = {0};
    while (list != NULL && *list != '\0') {
        const size_t length = strcspn(list, ",");
        LIST_APPEND(arena, &items, arena_string(arena, list, length));
        list += length + (list[length] == ',');
    }
    return items;
}

static Status list_tables(const ProcedureCall *call, NameList *out, Error *err)
{
    Transaction *transaction = call->session->transaction;
    const char *list = call->arguments[TABLES];
    if (list == NULL) {
        TableList tables = {0};
        transaction_list_tables(transaction, call->arena, &tables);
        FOR_EACH (table, &tables)
            LIST_APPEND(call->arena, out, arena_format(call->arena, "%s", (*table)->name));
        return STATUS_OK;
    }
    if (transaction_find_table(transaction, list) != NULL)
        LIST_APPEND(call->arena, out, list);
    else
        *out = split_at_commas(call->arena, list);
    FOR_EACH (name, out) {
        const Table *table;
        const char *dot =
            transaction_find_table(transaction, *name) == NULL ? strchr(*name, '.') : NULL;
        const char *schema =
            dot != NULL ? arena_string(call->arena, *name, (size_t)(dot - *name)) : NULL;
        TRY(procedure_find_table(call, schema, dot != NULL ? dot + 1 : *name, &table, err));
        *name = arena_format(call->arena, "%s", table->name);
    }
    return STATUS_OK;
}

static Status analyze_tables(const ProcedureCall *call, const NameList *tables, Error *err)
{
    TRY(transactions_allow_write(call->session, err));
    FOR_EACH (name, tables)
        TRY(analyze_table(call->session, call->arena, *name, err));
    return STATUS_OK;
}

static Status run_analyze(ProcedureCall *call, Error *err)
{
    NameList tables = {0};
    TRY(list_tables(call, &tables, err));
    return analyze_tables(call, &tables, err);
}

static Status vacuum_tables(const ProcedureCall *call, const Vacuum *vacuum, Error *err)
{
    TRY(transactions_step_outside(call->session, "VACUUM", err));
    FOR_EACH (name, &vacuum->tables)
        TRY(compactor_compact_now(call->session, *name,
                                  vacuum->is_full ? COMPACT_FULL : COMPACT_OWED, err));
    if (!vacuum->analyzes)
        return STATUS_OK;
    TRY(transactions_enter(call->session, false, err));
    return analyze_tables(call, &vacuum->tables, err);
}

static Status run_vacuum(ProcedureCall *call, Error *err)
{
    Vacuum vacuum = {.is_full = call->arguments[FULL] != NULL,
                     .analyzes = call->arguments[ANALYZE] != NULL};
    const NameList options = split_at_commas(call->arena, call->arguments[OPTIONS]);
    FOR_EACH (option, &options) {
        if (strcmp(*option, "full") == 0)
            vacuum.is_full = true;
        else if (strcmp(*option, "analyze") == 0)
            vacuum.analyzes = true;
        else
            return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                             "the VACUUM option \"%s\" is not supported", *option);
    }
    TRY(list_tables(call, &vacuum.tables, err));
    return vacuum_tables(call, &vacuum, err);
}

static Status run_compact_table(ProcedureCall *call, Error *err)
{
    Vacuum vacuum = {0};
    TRY(procedure_flag(call, FULL, &vacuum.is_full, err));
    TRY(list_tables(call, &vacuum.tables, err));
    return vacuum_tables(call, &vacuum, err);
}

static Status refuse_option(ProcedureCall *call, Error *err)
{
    return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "the option \"%s\" is not supported",
                     call->arguments[0]);
}

static const Procedure procedures[] = {
    {"analyze", "ANALYZE", run_analyze, .parameters = {"tables"}},
    {"dbms_space.compact_table", "CALL", run_compact_table, .parameters = {"table_name", "full"}},
    {"vacuum", "VACUUM", run_vacuum, .parameters = {"tables", "full", "analyze", "options"}},
    {"vacuum option", "VACUUM", refuse_option, .parameters = {"option", "rest"}},
};

const ProcedureFamily vacuum_procedures = {procedures, COUNT_OF(procedures)};
