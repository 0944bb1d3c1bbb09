#include "coordinator/sql/qualified_names.h"

#include "common/object_name.h"

static const char information_schema[] = "information_schema";
static const char report_package[] = "dbms_xplan";
static const char monitor_package[] = "dbms_sql_monitor";
static const char task_package[] = "dbms_parallel_execute";

bool is_system_schema(const char *name)
{
    return strcmp(name, SYSTEM_SCHEMA) == 0 || strcmp(name, information_schema) == 0 ||
           strcmp(name, report_package) == 0 || strcmp(name, monitor_package) == 0 ||
           strcmp(name, task_package) == 0;
}

AstName qualified_name(Parser *parser, AstName schema, AstName name)
{
    name.schema = schema.text;
    name.position = schema.position;
    if (!is_system_schema(schema.text))
        name.text = object_name(parser->arena, schema.text, name.text);
    else if (strcmp(schema.text, SYSTEM_SCHEMA) != 0)
        name.text = arena_format(parser->arena, "%s.%s", schema.text, name.text);
    return name;
}

AstName column_qualifier(Parser *parser, AstName schema, AstName table)
{
    return is_system_schema(schema.text) ? table : qualified_name(parser, schema, table);
}

AstName writable_name(Parser *parser, AstName table)
{
    if (table.schema != NULL && is_system_schema(table.schema))
        parser_fail(parser, table.position, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "schema \"%s\" is read-only", table.schema);
    return table;
}

AstAlias default_alias(AstName table, AstAlias alias)
{
    if (alias.name.text == NULL && table.schema != NULL &&
        strcmp(table.schema, information_schema) == 0)
        alias.name = (AstName){.text = strchr(table.text, '.') + 1, .position = table.position};
    return alias;
}

void check_collation(Parser *parser, AstName collation)
{
    static const char *const by_bytes[] = {"default", "C", "POSIX", "c", "posix", "ucs_basic"};
    for (size_t index = 0; index < COUNT_OF(by_bytes); index++)
        if (strcmp(collation.text, by_bytes[index]) == 0)
            return;
    parser_fail(parser, collation.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                "collation \"%s\" is not supported: text compares by its bytes", collation.text);
}
