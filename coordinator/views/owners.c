#include "coordinator/views/owners.h"

#include "common/types/utf8.h"
#include "coordinator/bind/catalog/names.h"
#include "coordinator/session/bind_catalog.h"
#include "storage/transactions/transaction.h"

#include <strings.h>

void put_owner(RowWriter *writer, const Session *session, const char *object)
{
    put_name(writer, object_is_in(object, PUBLIC_SCHEMA) ? session->identity.user
                                                         : object_schema(writer->arena, object));
}

bool is_in_user_views(Session *session, Arena *arena, const char *object)
{
    const BindCatalog catalog = session_bind_catalog(session);
    const char *schema = current_schema(arena, &catalog);
    return schema != NULL && object_is_in(object, schema);
}

TableList list_owned_tables(Session *session, Arena *arena, bool has_all_owners)
{
    TableList tables = {0};
    TableList shown = {0};
    transaction_list_tables(session->transaction, arena, &tables);
    FOR_EACH (table, &tables)
        if (has_all_owners || is_in_user_views(session, arena, (*table)->name))
            LIST_APPEND(arena, &shown, *table);
    return shown;
}

const char *name_of_argument(Arena *arena, const char *argument)
{
    const size_t length = strlen(argument);
    if (length > 2 && argument[0] == '"' && argument[length - 1] == '"')
        return arena_string(arena, argument + 1, length - 2);
    const Text lower = utf8_lower(arena, text_of(argument));
    return arena_string(arena, lower.bytes, lower.length);
}

/* Oracle's scripts mostly give USER, or the empty text that is NULL there. */
static bool is_unstated(const char *owner)
{
    return owner == NULL || *owner == '\0' || strcasecmp(owner, "user") == 0 ||
           strcasecmp(owner, "current_user") == 0;
}

Status owned_table_name(Session *session, Arena *arena, const char *owner, const char *table,
                        const char **out, Error *err)
{
    const BindCatalog catalog = session_bind_catalog(session);
    AstName name = {.text = table};
    if (!is_unstated(owner)) {
        name.schema = find_schema(&catalog, name_of_argument(arena, owner));
        if (name.schema == NULL)
            name.schema = find_schema(&catalog, owner);
        if (name.schema == NULL) {
            error_fill(err, 0, SQLSTATE_UNDEFINED_OBJECT, "owner \"%s\" has no tables", owner);
            return error_hint(err, "Give NULL, or the OWNER that ALL_TABLES shows.");
        }
    }
    *out = resolve_name(arena, &catalog, NAMES_OF_RELATIONS, name).text;
    if (transaction_find_table(session->transaction, *out) != NULL)
        return STATUS_OK;
    name.text = name_of_argument(arena, table);
    *out = resolve_name(arena, &catalog, NAMES_OF_RELATIONS, name).text;
    return STATUS_OK;
}

Status scan_owned_tables(Session *session, RowWriter *writer, TableRows *put_rows, bool has_owner,
                         Error *err)
{
    const TableList tables = list_owned_tables(session, writer->arena, has_owner);
    FOR_EACH (table, &tables)
        TRY(put_rows(session, writer, *table, has_owner, err));
    return STATUS_OK;
}
