#include "coordinator/sql/qualified_names.h"

static const char information_schema[] = "information_schema";

void check_schema(Parser *parser, AstName schema)
{
    if (strcmp(schema.text, "public") != 0 && strcmp(schema.text, "pg_catalog") != 0 &&
        strcmp(schema.text, information_schema) != 0)
        parser_fail(parser, schema.position, SQLSTATE_INVALID_SCHEMA_NAME,
                    "schema \"%s\" does not exist", schema.text);
}

AstName qualified_name(Parser *parser, AstName schema, AstName name)
{
    const bool is_package = strcmp(schema.text, "dbms_xplan") == 0;
    if (!is_package)
        check_schema(parser, schema);
    name.schema = schema.text;
    name.position = schema.position;
    if (is_package || strcmp(schema.text, information_schema) == 0)
        name.text = arena_format(parser->arena, "%s.%s", schema.text, name.text);
    return name;
}

AstName writable_name(Parser *parser, AstName table)
{
    if (table.schema != NULL && strcmp(table.schema, "public") != 0)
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
