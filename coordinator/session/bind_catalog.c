#include "coordinator/session/bind_catalog.h"

#include "coordinator/bind/catalog/reports.h"
#include "coordinator/monitor/xplan.h"
#include "coordinator/report/sql_monitor.h"
#include "coordinator/session/command.h"
#include "coordinator/views/catalog_view.h"
#include "coordinator/views/views.h"

static const Table *find_table(void *context, const char *name)
{
    const Session *session = context;
    return transaction_find_table(session->transaction, name);
}

static const Table *outline_table(void *context, Arena *arena, const char *name)
{
    const Session *session = context;
    return transaction_outline_table(session->transaction, arena, name);
}

static const Table *find_index_owner(void *context, const char *index_name)
{
    const Session *session = context;
    return transaction_find_index_owner(session->transaction, index_name);
}

static const char *find_view(void *context, const char *name)
{
    const Session *session = context;
    return transaction_find_entry(session->transaction, ENTRY_VIEW, name);
}

static Status expand_view(void *context, Arena *arena, const char *name, ViewRows *out, Error *err)
{
    return catalog_expand(context, false, arena, name, out, err);
}

static Status write_report(void *context, Arena *arena, const AstStatement *call, NameList *out,
                           Error *err)
{
    const Session *session = context;
    if (is_monitor_function(call->name.text))
        return sql_monitor_report(session, arena, call, out, err);
    return xplan_report(session->monitor, arena, call, out, err);
}

static const char *find_function(void *context, const char *name)
{
    const Session *session = context;
    return transaction_find_entry(session->transaction, ENTRY_FUNCTION, name);
}

static bool has_schema(void *context, const char *name)
{
    const Session *session = context;
    return transaction_find_entry(session->transaction, ENTRY_SCHEMA, name) != NULL;
}

static void list_names(void *context, Arena *arena, CatalogNames kind, NameList *out)
{
    const Session *session = context;
    const bool wants_functions = kind == NAMES_OF_FUNCTIONS;
    transaction_list_entries(session->transaction, wants_functions ? ENTRY_FUNCTION : ENTRY_VIEW,
                             arena, out);
    if (wants_functions)
        return;
    TableList tables = {0};
    transaction_list_tables(session->transaction, arena, &tables);
    FOR_EACH (table, &tables)
        LIST_APPEND(arena, out, (*table)->name);
    for (size_t index = 0; view_at(index) != NULL; index++)
        LIST_APPEND(arena, out, view_at(index)->name);
}

static Status run_inner(void *context, Arena *arena, CustomBinder *bind, ResultConsumer *consume,
                        void *query, Error *err)
{
    return command_run_inner(context, arena, bind, consume, query, err);
}

BindCatalog session_bind_catalog(Session *session)
{
    return (BindCatalog){.context = session,
                         .zone = settings_zone(session_settings(session)),
                         .search_path = session->settings.search_path,
                         .user = session->identity.user,
                         .has_temporary = session->transaction != NULL &&
                                          transaction_has_temporary(session->transaction),
                         .has_schema = has_schema,
                         .csv_sources = &session->csv_sources,
                         .transaction_start = session->transaction_start,
                         .find_table = find_table,
                         .outline_table = outline_table,
                         .find_index_owner = find_index_owner,
                         .expand_view = expand_view,
                         .find_view = find_view,
                         .find_function = find_function,
                         .list_names = list_names,
                         .run_inner = run_inner,
                         .write_report = write_report};
}
