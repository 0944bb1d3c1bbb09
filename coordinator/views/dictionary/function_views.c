/* V$FUNCTION: the built-in functions, and then those of CREATE FUNCTION. */
#include "common/object_name.h"
#include "coordinator/bind/functions/function_list.h"
#include "coordinator/views/view.h"
#include "storage/transactions/transaction.h"

static const ViewColumn function_columns[] = {
    {"func_id", TYPE_INTEGER}, {"name", TYPE_TEXT},        {"family", TYPE_TEXT},
    {"parameters", TYPE_TEXT}, {"description", TYPE_TEXT},
};

static Status scan_functions(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    FunctionEntryList entries = list_built_in_functions(writer->arena);
    NameList names = {0};
    transaction_list_entries(session->transaction, ENTRY_FUNCTION, writer->arena, &names);
    FOR_EACH (name, &names) {
        const char *statement = transaction_find_entry(session->transaction, ENTRY_FUNCTION, *name);
        LIST_APPEND(writer->arena, &entries,
                    (FunctionEntry){"User", object_own_name(*name), NULL, statement});
    }
    FOR_EACH (entry, &entries) {
        put_exact(writer, entry - entries.items + 1);
        put_text(writer, entry->name);
        put_text(writer, entry->family);
        put_text(writer, entry->parameters);
        put_text(writer, entry->summary);
    }
    return STATUS_OK;
}

static const SystemView rows[] = {
    {"v$function", function_columns, COUNT_OF(function_columns), scan_functions,
     "Each built-in and user function."},
};

const ViewFamily function_views = {rows, COUNT_OF(rows)};
