/* owners.h: schemas as Oracle's views and packages know them. The OWNER of public is the session's
 * user, and that of any other schema is its name. */
#pragma once
#include "coordinator/views/view.h"
#include "storage/table.h"

/* `object` is a stored name. */
void put_owner(RowWriter *writer, const Session *session, const char *object);
/* Whether the USER_ views show it, as they do all that is in the current schema. */
bool is_in_user_views(Session *session, Arena *arena, const char *object);
/* The tables of an ALL_ or DBA_ view, or else those of a USER_ view. */
TableList list_owned_tables(Session *session, Arena *arena, bool has_all_owners);

/* Puts a view's rows about one table, with the owner as their first column if `has_owner`. */
typedef Status TableRows(Session *session, RowWriter *writer, const Table *table, bool has_owner,
                         Error *err);
MUST_CHECK Status scan_owned_tables(Session *session, RowWriter *writer, TableRows *put_rows,
                                    bool has_owner, Error *err);

/* These two make the USER_, ALL_ and DBA_ forms of such a view. */
#define DEFINE_OWNED_SCANS(name, put_rows)                                          \
    static Status scan_user_##name(Session *session, RowWriter *writer, Error *err) \
    {                                                                               \
        return scan_owned_tables(session, writer, put_rows, false, err);            \
    }                                                                               \
    static Status scan_all_##name(Session *session, RowWriter *writer, Error *err)  \
    {                                                                               \
        return scan_owned_tables(session, writer, put_rows, true, err);             \
    }
#define OWNED_VIEWS(name, columns, summary)                                           \
    {"user_" #name, (columns) + 1, COUNT_OF(columns) - 1, scan_user_##name, summary}, \
        {"all_" #name, columns, COUNT_OF(columns), scan_all_##name, summary},         \
    {                                                                                 \
        "dba_" #name, columns, COUNT_OF(columns), scan_all_##name, summary            \
    }

/* A package's argument that is a name as SQL would have it, or as the views show it. */
RETURNS_NONNULL const char *name_of_argument(Arena *arena, const char *argument);
/* The stored name for a package's owner and table. With no owner the search path decides. */
MUST_CHECK Status owned_table_name(Session *session, Arena *arena, const char *owner,
                                   const char *table, const char **out, Error *err);
