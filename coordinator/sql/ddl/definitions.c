#include "coordinator/sql/ddl/definitions.h"

#include "coordinator/sql/ast_build.h"
#include "coordinator/sql/ddl/alterations.h"
#include "coordinator/sql/ddl/attributes.h"
#include "coordinator/sql/ddl/columns.h"

static AstPersistence read_persistence(TokenReader *reader)
{
    if (reader_accept(reader, "global temp|temporary"))
        return AST_GLOBAL_TEMPORARY;
    if (reader_accept(reader, "local temp|temporary") || reader_accept(reader, "temp|temporary"))
        return AST_TEMPORARY;
    return AST_PERMANENT;
}

static AstOnCommit read_on_commit(TokenReader *reader)
{
    if (reader_accept(reader, "preserve rows"))
        return AST_ON_COMMIT_PRESERVE;
    if (reader_accept(reader, "delete rows"))
        return AST_ON_COMMIT_DELETE;
    reader_expect(reader, "drop");
    return AST_ON_COMMIT_DROP;
}

static void read_table_clauses(TokenReader *reader, AstDefinition *ddl)
{
    for (;;) {
        if (ddl->persistence != AST_PERMANENT && reader_accept(reader, "on commit"))
            ddl->on_commit = read_on_commit(reader);
        else if (reader_accept(reader, "disable row movement"))
            ddl->keeps_rows_in_place = true;
        else if (reader_accept(reader, "enable row movement"))
            ddl->keeps_rows_in_place = false;
        else if (!accept_attribute(reader) && !accept_partitioning(reader))
            return;
    }
}

/* The number of the last tokens of the statement that the words match, or 0. */
static size_t match_ending(const TokenReader *reader, const char *words, size_t count)
{
    TokenReader ending = *reader;
    ending.next = MAX(reader->tokens.count - 1, reader->next + count) - count;
    return reader_sees(&ending, words) ? count : 0;
}

static AstQuery *read_table_query(TokenReader *reader)
{
    Parser *parser = reader->parser;
    const size_t end = reader->tokens.count - 1 - match_ending(reader, "with data", 2) -
                       match_ending(reader, "with no data", 3);
    AstQuery *query = reader_parse_phrase(reader, TOKEN_START_QUERY, end).query;
    if (reader_accept(reader, "with data") || !reader_accept(reader, "with no data"))
        return query;
    const AstLimit none = {.count = ast_literal(parser, AST_NUMBER, query->position, text_of("0"))};
    return ast_add_clauses(parser, (AstWithList){0}, query, (AstOrderList){0}, none);
}

/* Whether the parenthesis that follows holds names without types. */
static bool sees_column_names(const TokenReader *reader)
{
    TokenReader ahead = *reader;
    const bool opens = reader_accept(&ahead, "(");
    reader_advance(&ahead);
    return opens && reader_sees(&ahead, ",|)");
}

static void read_create_table(TokenReader *reader, AstStatement *statement)
{
    statement->kind = AST_STATEMENT_CREATE_TABLE;
    statement->is_conditional = reader_accept(reader, "if not exists");
    statement->name = read_object_name(reader);
    const bool has_elements = !sees_column_names(reader) && reader_accept(reader, "(");
    if (has_elements && reader_sees(reader, "like"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "CREATE TABLE (LIKE ...)");
    if (reader_sees(reader, "partition of"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "PARTITION OF");
    if (has_elements) {
        do
            read_table_element(reader, &statement->definitions, &statement->ddl.constraints);
        while (reader_accept(reader, ","));
        if (statement->definitions.count == 0)
            reader_fail(reader);
        reader_expect(reader, ")");
    } else if (reader_sees(reader, "(")) {
        statement->columns = read_names_in_parentheses(reader);
    }
    read_table_clauses(reader, &statement->ddl);
    if (has_elements)
        return;
    reader_expect(reader, "as");
    statement->query = read_table_query(reader);
}

static void read_create_view(TokenReader *reader, AstStatement *statement)
{
    statement->kind = AST_STATEMENT_CREATE_VIEW;
    statement->name = read_object_name(reader);
    if (reader_sees(reader, "("))
        statement->columns = read_names_in_parentheses(reader);
    reader_expect(reader, "as");
    const size_t first = reader->next;
    statement->query =
        reader_parse_phrase(reader, TOKEN_START_QUERY, reader->tokens.count - 1).query;
    statement->text = reader_text_since(reader, first);
}

static AstIndexKey read_index_key(TokenReader *reader)
{
    const int32_t position = reader_peek(reader)->position;
    AstIndexKey key = {.column = reader_sees(reader, "(") ? (AstName){0} : read_name(reader)};
    key.is_descending = !reader_accept(reader, "asc") && reader_accept(reader, "desc");
    if (reader_sees(reader, "(|+|-|*|/"))
        parser_refuse(reader->parser, position, "an index on an expression");
    return key;
}

static void read_create_index(TokenReader *reader, AstStatement *statement)
{
    AstIndex *index = &statement->ddl.index;
    statement->kind = AST_STATEMENT_CREATE_INDEX;
    if (reader_sees(reader, "concurrently"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "CREATE INDEX CONCURRENTLY");
    statement->is_conditional = reader_accept(reader, "if not exists");
    if (statement->is_conditional || !reader_sees(reader, "on"))
        statement->name = read_object_name(reader);
    reader_expect(reader, "on");
    index->table = read_object_name(reader);
    reader_accept(reader, "using btree");
    reader_expect(reader, "(");
    do
        LIST_APPEND(reader->parser->arena, &index->keys, read_index_key(reader));
    while (reader_accept(reader, ","));
    reader_expect(reader, ")");
    accept_attributes(reader);
    index->is_local = reader_accept(reader, "local");
    index->is_global = !index->is_local && reader_accept(reader, "global");
    if (index->is_global)
        accept_partitioning(reader);
    accept_attributes(reader);
    if (reader_sees(reader, "where"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "a partial index");
}

static AstDatafile read_datafile(TokenReader *reader)
{
    const Token *path = reader_peek(reader);
    AstDatafile datafile = {.path = path->value, .position = path->position};
    if (path->kind != TOKEN_STRING)
        reader_fail(reader);
    reader_advance(reader);
    if (reader_accept(reader, "size"))
        datafile.size_bytes = read_size(reader);
    datafile.extends =
        !reader_accept(reader, "autoextend off") && reader_accept(reader, "autoextend on");
    return datafile;
}

static void read_create_tablespace(TokenReader *reader, AstStatement *statement)
{
    AstTablespace *tablespace = &statement->ddl.tablespace;
    statement->kind = AST_STATEMENT_CREATE_TABLESPACE;
    statement->is_conditional = reader_accept(reader, "if not exists");
    statement->name = read_name(reader);
    reader_expect(reader, "datafile|location");
    do
        LIST_APPEND(reader->parser->arena, &tablespace->datafiles, read_datafile(reader));
    while (reader_accept(reader, ","));
    for (;;) {
        if (reader_accept(reader, "minimum extent"))
            tablespace->minimum_extent_bytes = read_size(reader);
        else if (reader_accept(reader, "default storage"))
            statement->ddl.attributes.storage = read_storage(reader);
        else
            return;
    }
}

static void read_create(TokenReader *reader, AstStatement *statement)
{
    statement->replaces = reader_accept(reader, "or replace");
    statement->ddl.persistence = read_persistence(reader);
    const bool is_plain = !statement->replaces && statement->ddl.persistence == AST_PERMANENT;
    statement->ddl.index.is_unique = is_plain && reader_accept(reader, "unique index");
    if (statement->ddl.index.is_unique || (is_plain && reader_accept(reader, "index")))
        read_create_index(reader, statement);
    else if (is_plain && reader_accept(reader, "tablespace"))
        read_create_tablespace(reader, statement);
    else if (reader_accept(reader, "table"))
        read_create_table(reader, statement);
    else if (reader_accept(reader, "view"))
        read_create_view(reader, statement);
    else
        reader_fail(reader);
}

static void read_alter(TokenReader *reader, AstStatement *statement)
{
    const bool is_index = reader_accept(reader, "index");
    if (!is_index)
        reader_expect(reader, "table");
    statement->kind = is_index ? AST_STATEMENT_ALTER_INDEX : AST_STATEMENT_ALTER_TABLE;
    statement->is_conditional = reader_accept(reader, "if exists");
    statement->name = read_object_name(reader);
    if (is_index)
        read_index_alteration(reader);
    else
        read_table_alterations(reader);
}

static void read_objects(TokenReader *reader, AstStatement *statement, bool takes_several)
{
    do
        LIST_APPEND(reader->parser->arena, &statement->ddl.names, read_object_name(reader));
    while (takes_several && reader_accept(reader, ","));
    statement->name = statement->ddl.names.items[0];
}

static AstStatementKind read_dropped_kind(TokenReader *reader)
{
    if (reader_accept(reader, "view"))
        return AST_STATEMENT_DROP_VIEW;
    if (reader_accept(reader, "index"))
        return AST_STATEMENT_DROP_INDEX;
    if (reader_accept(reader, "tablespace"))
        return AST_STATEMENT_DROP_TABLESPACE;
    reader_expect(reader, "table");
    return AST_STATEMENT_DROP_TABLE;
}

/* Nothing dropped is kept, so PURGE and AND DATAFILES ask for nothing more. */
static void read_drop(TokenReader *reader, AstStatement *statement)
{
    const AstStatementKind kind = read_dropped_kind(reader);
    statement->kind = kind;
    statement->is_conditional = reader_accept(reader, "if exists");
    read_objects(reader, statement,
                 kind == AST_STATEMENT_DROP_TABLE || kind == AST_STATEMENT_DROP_INDEX);
    if (kind == AST_STATEMENT_DROP_TABLESPACE) {
        statement->ddl.cascades = reader_accept(reader, "including contents");
        reader_accept(reader, "and datafiles");
        return;
    }
    statement->ddl.cascades = accept_cascade(reader);
    if (kind == AST_STATEMENT_DROP_TABLE)
        reader_accept(reader, "purge");
}

static void read_truncate(TokenReader *reader, AstStatement *statement)
{
    statement->kind = AST_STATEMENT_TRUNCATE;
    reader_accept(reader, "table");
    read_objects(reader, statement, true);
    accept_storage_fate(reader);
    reader_accept(reader, "restart|continue identity");
    statement->ddl.cascades = accept_cascade(reader);
}

void definition_parse(Parser *parser)
{
    TokenReader reader = {.parser = parser};
    LIST_APPEND(parser->arena, &reader.tokens, (Token){.text = parser->token});
    reader_scan_rest(&reader);
    if (reader_accept(&reader, "create"))
        read_create(&reader, parser->statement);
    else if (reader_accept(&reader, "alter"))
        read_alter(&reader, parser->statement);
    else if (reader_accept(&reader, "drop"))
        read_drop(&reader, parser->statement);
    else if (reader_accept(&reader, "truncate"))
        read_truncate(&reader, parser->statement);
    if (!reader_is_at_end(&reader))
        reader_fail(&reader);
}
