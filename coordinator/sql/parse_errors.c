/* parse_errors.c: tells a mistake in the text from SQL that pxq does not have. */
#include "common/types/scanner.h"
#include "common/types/utf8.h"
#include "coordinator/sql/parse_state.h"

#include <stdarg.h>
#include <stdio.h>

enum { QUOTED_CHARACTERS = 60 };

/* Applies where the grammar cannot take `word` after `previous`. NULL stands for any token. */
typedef struct MissingFeature {
    const char *previous, *word, *feature;
} MissingFeature;

static const MissingFeature missing_features[] = {
    {"alter", "view", "ALTER VIEW"},
    {"create", "recursive", "a recursive view"},
    {"conflict", "on", "ON CONFLICT ON CONSTRAINT"},
    {"", "comment", "COMMENT"},
    {"", "declare", "DECLARE"},
    {"", "grant", "GRANT"},
    {"", "lock", "LOCK TABLE"},
    {"", "prepare", "PREPARE"},
    {"", "reindex", "REINDEX"},
    {"", "rename", "RENAME without ALTER TABLE"},
    {"", "revoke", "REVOKE"},
    {"set", "local", "SET LOCAL"},
    {"", "whenever", "this form of WHENEVER"},
    {"", "summarize", "SUMMARIZE"},
    {"all", "by", "UNION BY NAME"},
    {"union", "by", "UNION BY NAME"},
    {"by", "distinct", "GROUP BY DISTINCT"},
    {"start", "with", "START WITH"},
    {"*", "rename", "RENAME after *"},
    {"glob", NULL, "GLOB"},
    {NULL, "glob", "GLOB"},
    {NULL, ":", "a parameter that is not written as $1"},
    {NULL, "=>", "a named argument"},
    {NULL, "anti", "ANTI JOIN"},
    {NULL, "asof", "ASOF JOIN"},
    {NULL, "collate", "a column's COLLATE clause"},
    {NULL, "connect", "CONNECT BY"},
    {NULL, "database", "a DATABASE statement"},
    {NULL, "cycle", "a CYCLE clause"},
    {NULL, "search", "a SEARCH clause"},
    {NULL, "deferrable", "a deferrable constraint"},
    {NULL, "deferred", "a deferred constraint"},
    {NULL, "bitmap", "a bitmap index"},
    {NULL, "include", "an index with INCLUDE"},
    {NULL, "subpartition", "a subpartition"},
    {"partition", "of", "PARTITION OF"},
    {"partition", "for", "PARTITION FOR"},
    {"insert", "all", "INSERT ALL"},
    {"insert", "first", "INSERT FIRST"},
    {"create", "unlogged", "an unlogged table"},
    {"(", "delete", "a change inside a query"},
    {"(", "insert", "a change inside a query"},
    {"(", "update", "a change inside a query"},
    {NULL, "compress", "COMPRESS"},
    {NULL, "nocompress", "NOCOMPRESS"},
    {NULL, "online", "ONLINE"},
    {NULL, "pctfree", "PCTFREE"},
    {"alter", "tablespace", "ALTER TABLESPACE"},
    {NULL, "exclude", "EXCLUDE"},
    {NULL, "for", "a FOR clause"},
    {NULL, "generated", "a generated column"},
    {NULL, "materialized", "a materialized view"},
    {"last", "over", "nth_value(...) FROM LAST"},
    {NULL, "pivot", "PIVOT"},
    {NULL, "positional", "POSITIONAL JOIN"},
    {NULL, "procedure", "a stored procedure"},
    {"alter", "schema", "ALTER SCHEMA"},
    {NULL, "authorization", "AUTHORIZATION"},
    {NULL, "semi", "SEMI JOIN"},
    {NULL, "sequence", "a sequence"},
    {NULL, "trigger", "a trigger"},
    {NULL, "unpivot", "UNPIVOT"},
};

void parser_fail(Parser *parser, int32_t position, SqlState sqlstate, const char *format, ...)
{
    if (parser->has_failed)
        return;
    char message[sizeof parser->err->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_fill(parser->err, position, sqlstate, "%s", message);
    parser->has_failed = true;
}

void parser_refuse(Parser *parser, int32_t position, const char *feature)
{
    parser_fail(parser, position, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported", feature);
}

static bool token_is(Text token, const char *word)
{
    return word == NULL || scan_is_word(token, word);
}

void parser_fail_at_token(Parser *parser, int32_t position)
{
    for (size_t index = 0; index < COUNT_OF(missing_features); index++) {
        const MissingFeature *missing = &missing_features[index];
        if (token_is(parser->previous_token, missing->previous) &&
            token_is(parser->token, missing->word)) {
            parser_refuse(parser, position, missing->feature);
            return;
        }
    }
    if (parser->token.length == 0)
        parser_fail(parser, position, SQLSTATE_SYNTAX_ERROR, "syntax error at end of input");
    else
        parser_fail(parser, position, SQLSTATE_SYNTAX_ERROR, "syntax error at or near \"%.*s\"",
                    (int)utf8_prefix_bytes(parser->token, QUOTED_CHARACTERS), parser->token.bytes);
}

void require_word(Parser *parser, AstName word, const char *expected)
{
    if (word.is_quoted || strcmp(word.text, expected) != 0)
        parser_fail(parser, word.position, SQLSTATE_SYNTAX_ERROR, "syntax error at or near \"%s\"",
                    word.text);
}

static bool may_have_plan(const AstStatement *statement)
{
    switch (statement->kind) {
    case AST_STATEMENT_CREATE_TABLE:
        return statement->query != NULL;
    case AST_STATEMENT_ALTER_TABLE:
    case AST_STATEMENT_ALTER_INDEX: {
        const AstAlterationKind kind = statement->ddl.alterations.items[0].kind;
        return kind == AST_ALTER_MOVE || kind == AST_ALTER_SPLIT_PARTITION ||
               kind == AST_ALTER_MERGE_PARTITIONS || kind == AST_ALTER_REBUILD;
    }
    case AST_STATEMENT_CREATE_INDEX:
    case AST_STATEMENT_QUERY:
    case AST_STATEMENT_INSERT:
    case AST_STATEMENT_UPDATE:
    case AST_STATEMENT_DELETE:
    case AST_STATEMENT_MERGE:
    case AST_STATEMENT_COPY_FROM:
    case AST_STATEMENT_COPY_TO:
        return true;
    default:
        return false;
    }
}

void check_explained(Parser *parser, int32_t position)
{
    if (parser->statement->explain != EXPLAIN_NONE && !may_have_plan(parser->statement))
        parser_fail(parser, position, SQLSTATE_SYNTAX_ERROR,
                    "this statement has no plan to explain");
}
