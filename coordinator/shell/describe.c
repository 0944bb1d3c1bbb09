#include "coordinator/shell/describe.h"

#include <stdio.h>

/* $1 is a pattern for ILIKE, or NULL. */
#define IS_LIKE " ILIKE $1 ESCAPE '\\' "
#define MATCHES(name) "($1 IS NULL OR " name IS_LIKE ")"
#define MATCHES_IN_SCHEMA(schema, name)                                                 \
    "CASE WHEN $1 IS NULL THEN " schema " NOT IN ('pg_catalog', 'information_schema') " \
    "ELSE " name IS_LIKE "OR " schema " || '.' || " name IS_LIKE "END"
#define RELATIONS(kinds)                                                                   \
    "SELECT nspname AS \"schema\", relname AS name, "                                      \
    "CASE relkind WHEN 'v' THEN 'view' ELSE 'table' END AS type "                          \
    "FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace " \
    "WHERE relkind IN (" kinds ") AND " MATCHES_IN_SCHEMA("nspname", "relname") " ORDER BY 1, 2"

static const char *const list_queries[] = {
    [LIST_RELATIONS] = RELATIONS("'r', 'p', 'v'"),
    [LIST_TABLES] = RELATIONS("'r', 'p'"),
    [LIST_VIEWS] = RELATIONS("'v'"),
    [LIST_INDEXES] = "SELECT schemaname AS \"schema\", indexname AS name, tablename AS \"table\" "
                     "FROM pg_catalog.pg_indexes WHERE " MATCHES_IN_SCHEMA(
                         "schemaname", "indexname") " ORDER BY 1, 2",
    [LIST_SCHEMAS] = "SELECT nspname AS name FROM pg_catalog.pg_namespace "
                     "WHERE " MATCHES("nspname") " ORDER BY 1",
    [LIST_FUNCTIONS] = "SELECT name, parameters, description FROM v$function "
                       "WHERE " MATCHES("name") " ORDER BY name, func_id",
};

/* $1 is a relation's name. */
static const char columns_query[] =
    "SELECT attname AS \"column\", format_type(atttypid, atttypmod) AS type, "
    "CASE WHEN attnotnull THEN 'not null' ELSE '' END AS nullable, "
    "coalesce(adbin, '') AS \"default\" "
    "FROM pg_catalog.pg_attribute "
    "LEFT JOIN pg_catalog.pg_attrdef ON adrelid = attrelid AND adnum = attnum "
    "WHERE attrelid = to_regclass($1) AND attnum > 0 ORDER BY attnum";

static const char *const detail_queries[] = {
    "SELECT conname AS \"constraint\", pg_get_constraintdef(oid) AS definition "
    "FROM pg_catalog.pg_constraint WHERE conrelid = to_regclass($1) ORDER BY 1",

    "SELECT relname AS \"index\", pg_get_indexdef(indexrelid) AS definition "
    "FROM pg_catalog.pg_index JOIN pg_catalog.pg_class c ON c.oid = indexrelid "
    "WHERE indrelid = to_regclass($1) ORDER BY 1",

    "SELECT definition FROM (SELECT pg_get_viewdef(oid) AS definition FROM pg_catalog.pg_class "
    "WHERE oid = to_regclass($1)) v WHERE definition IS NOT NULL",
};

/* A result without rows prints nothing. `argument` may be NULL. */
static Status show_any_rows(Shell *shell, const char *query, const char *argument, Error *err)
{
    Type type = type_of(TYPE_TEXT);
    const Value value =
        argument != NULL ? (Value){.text = text_of(argument)} : (Value){.is_null = true};
    shell->printer.hides_empty_results = true;
    const Status status = shell_show(shell, query, (Arguments){1, &type, &value}, err);
    shell->printer.hides_empty_results = false;
    return status;
}

static void append_like_pattern(Buffer *out, const char *pattern)
{
    for (; *pattern != '\0'; pattern++) {
        if (strchr("%_\\", *pattern) != NULL)
            buffer_append_string(out, "\\");
        if (*pattern == '*' || *pattern == '?')
            buffer_append_string(out, *pattern == '*' ? "%" : "_");
        else if (*pattern != '"')
            buffer_append(out, pattern, 1);
    }
}

Status describe_list(Shell *shell, ListKind kind, const char *pattern, Error *err)
{
    Buffer like = {0};
    append_like_pattern(&like, pattern != NULL ? pattern : "");
    const Status status = show_any_rows(shell, list_queries[kind],
                                        pattern != NULL ? buffer_string(&like) : NULL, err);
    buffer_destroy(&like);
    if (status == STATUS_OK && shell->printer.row_count == 0)
        (void)fputs(pattern != NULL ? "Nothing matches.\n" : "There are none.\n", stderr);
    return status;
}

Status describe_relation(Shell *shell, const char *name, Error *err)
{
    TRY(show_any_rows(shell, columns_query, name, err));
    if (shell->printer.row_count == 0)
        return error_set(err, SQLSTATE_UNDEFINED_TABLE, "there is no table, view or index %s",
                         name);
    for (size_t index = 0; index < COUNT_OF(detail_queries); index++)
        TRY(show_any_rows(shell, detail_queries[index], name, err));
    return STATUS_OK;
}
