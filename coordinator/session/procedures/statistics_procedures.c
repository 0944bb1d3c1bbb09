/* statistics_procedures.c: DBMS_STATS. Statistics always come from all of a table's rows, so there
 * is no gathering to tune. */
#include "common/types/parse.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "coordinator/upkeep/analysis.h"
#include "coordinator/views/owners.h"
#include "partitioning/partitions/listing.h"
#include "storage/transactions/transaction.h"

#include <strings.h>

enum { OWNER, TABLE, PARTITION, PERCENT, BLOCK_SAMPLE, METHOD, DEGREE, GRANULARITY, CASCADE };

/* A constant of the package, such as DBMS_STATS.AUTO_SAMPLE_SIZE, passes for any type. */
static Status check_type(const char *argument, TypeId type, Error *err)
{
    static const char package[] = "dbms_stats.";
    if (argument == NULL || strncasecmp(argument, package, strlen(package)) == 0)
        return STATUS_OK;
    Value value;
    return parse_value(text_of(argument), type_of(type), &value, err);
}

static Status check_partition(const ProcedureCall *call, const char *table_name, Error *err)
{
    const char *name = call->arguments[PARTITION];
    const Table *table = transaction_find_table(call->session->transaction, table_name);
    if (name == NULL || *name == '\0' || table == NULL)
        return STATUS_OK;
    const PartitionScheme *scheme = table_partitioning(table);
    const PartitionList partitions =
        scheme != NULL ? partitions_list(call->arena, scheme, &table->extents) : (PartitionList){0};
    if (partitions_find(&partitions, name) != NULL ||
        partitions_find(&partitions, name_of_argument(call->arena, name)) != NULL)
        return STATUS_OK;
    return error_set(err, SQLSTATE_UNDEFINED_OBJECT, "table \"%s\" has no partition \"%s\"",
                     table->name, name);
}

static Status gather_table_stats(ProcedureCall *call, Error *err)
{
    const char *name;
    TRY(procedure_argument(call, TABLE, &name, err));
    TRY(owned_table_name(call->session, call->arena, call->arguments[OWNER], name, &name, err));
    TRY(check_partition(call, name, err));
    TRY(check_type(call->arguments[PERCENT], TYPE_DOUBLE, err));
    TRY(check_type(call->arguments[BLOCK_SAMPLE], TYPE_BOOLEAN, err));
    TRY(check_type(call->arguments[DEGREE], TYPE_INTEGER, err));
    TRY(check_type(call->arguments[CASCADE], TYPE_BOOLEAN, err));
    TRY(transactions_allow_write(call->session, err));
    return analyze_table(call->session, call->arena, name, err);
}

static const Procedure procedures[] = {
    {.name = "dbms_stats.gather_table_stats",
     .tag = "CALL",
     .run = gather_table_stats,
     .parameters = {"ownname", "tabname", "partname", "estimate_percent", "block_sample",
                    "method_opt", "degree", "granularity", "cascade"},
     .required_count = 2},
};

const ProcedureFamily statistics_procedures = {procedures, COUNT_OF(procedures)};
