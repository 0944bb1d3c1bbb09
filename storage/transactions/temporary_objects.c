#include "storage/transactions/temporary_objects.h"

#include "common/object_name.h"
#include "storage/transactions/transaction_state.h"

Catalog *catalog_with_temporary(const Catalog *shared, const Catalog *temporary)
{
    Catalog *catalog = catalog_copy(shared);
    if (temporary != NULL)
        FOR_EACH (object, &temporary->objects)
            LIST_APPEND(&catalog->arena, &catalog->objects, object_retain(*object));
    return catalog;
}

Catalog *catalog_take_temporary(Catalog *catalog)
{
    Catalog *temporary = NULL;
    size_t kept = 0;
    FOR_EACH (object, &catalog->objects) {
        if (!object_is_temporary((*object)->description->name)) {
            catalog->objects.items[kept++] = *object;
            continue;
        }
        if (temporary == NULL)
            temporary = catalog_create(catalog->registry);
        LIST_APPEND(&temporary->arena, &temporary->objects, *object);
    }
    catalog->objects.count = kept;
    return temporary;
}

Transaction *transaction_begin_with(Database *database, TemporaryObjects **temporary)
{
    Transaction *transaction = transaction_begin(database);
    transaction->temporary = temporary;
    transaction->has_temporary = *temporary != NULL;
    if (*temporary != NULL) {
        Catalog *shared = transaction->snapshot;
        transaction->snapshot = catalog_with_temporary(shared, *temporary);
        catalog_release(shared);
    }
    return transaction;
}

bool transaction_has_temporary(const Transaction *transaction)
{
    return transaction->has_temporary;
}

void temporary_objects_destroy(Database *database, TemporaryObjects *temporary)
{
    if (temporary == NULL)
        return;
    catalog_release(temporary);
    database_free_files(database);
}
