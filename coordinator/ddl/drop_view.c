/* The catalog records no view's dependencies. A reader is a view that binds before the drop and
 * does not after it. */
#include "coordinator/ddl/drop_view.h"

#include "coordinator/bind/catalog/view.h"

static bool binds(const Command *command, const char *name)
{
    const char *definition =
        transaction_find_entry(command->session->transaction, ENTRY_VIEW, name);
    if (definition == NULL)
        return false;
    Arena scratch = {0};
    Error unused;
    const BindCatalog catalog = command_catalog(command);
    Binder binder = new_binder(&scratch, &catalog, catalog.arguments, &unused);
    const Status status = bind_view(&binder, name, definition, 0, &(Relation){0});
    arena_destroy(&scratch);
    return status == STATUS_OK;
}

void drop_view_and_readers(const Command *command)
{
    Transaction *transaction = command->session->transaction;
    NameList views = {0};
    NameList sound = {0};
    transaction_list_entries(transaction, ENTRY_VIEW, command->arena, &views);
    FOR_EACH (name, &views)
        if (binds(command, *name))
            LIST_APPEND(command->arena, &sound, *name);
    transaction_put_entry(transaction, ENTRY_VIEW, command->bound.table_name, NULL);
    FOR_EACH (name, &sound)
        if (!binds(command, *name))
            transaction_put_entry(transaction, ENTRY_VIEW, *name, NULL);
}
